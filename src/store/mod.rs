//! Persistent storage: settings, saves and replays.

mod chunks;
mod directories;
mod embedded;
mod pack_directory;
mod progression;
mod records;
mod replay;
mod rotation;
mod run;
mod save;
mod settings;
mod slots;
mod stored_pack;
#[cfg(test)]
mod tests;
mod version_1;

pub use directories::UserDirectories;
pub(crate) use progression::ReturnPoint;
pub(crate) use records::{LevelRecord, Records};
pub use replay::Recorder;
pub(crate) use replay::format_tick;
pub(crate) use replay::{Replay, ReplayPlayer};
pub(crate) use run::CampaignPosition;
pub use run::{Route, Run};
pub(crate) use save::RunState;
pub(crate) use save::SaveGame;
pub use settings::*;
pub use slots::SaveId;
pub use slots::{GameKind, Slot};
pub(crate) use slots::{SaveSlots, SaveSummary};
