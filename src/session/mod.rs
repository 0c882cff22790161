//! The game session: level loading, saves, replay playback and the fixed-timestep loop.

mod control;
mod current_run;
mod death_cause;
mod demo;
mod driver;
mod editing;
mod frame_timer;
mod io_queue;
mod levels;
mod mods;
mod notices;
mod playback;
mod preload;
mod progress;
mod recording;
mod reload;
mod requests;
mod rewind;
mod saving;
mod settings_sync;
mod states;
mod story;
#[cfg(test)]
mod tests;
mod transfer;

use bevy::prelude::*;
pub(crate) use current_run::CurrentRun;
pub use current_run::Library;
pub(crate) use death_cause::DeathCause;
pub(crate) use demo::DemoPlugin;
pub(crate) use driver::PendingInput;
pub(crate) use driver::SimClock;
pub use driver::{AfterTick, Pilot};
pub(crate) use editing::{EditorActive, OpenEditor, Playtest, start_playtest};
pub(crate) use frame_timer::{FrameTimer, FrameTimes};
pub(crate) use io_queue::IoQueue;
pub(crate) use io_queue::flush_io_jobs;
pub(crate) use mods::{BasePacks, GameTitle, InstalledPacks, ModRequest};
pub use notices::{InterfaceSound, Notice};
pub use playback::Control;
pub(crate) use playback::{Playback, start_playback};
pub(crate) use preload::Preloader;
pub(crate) use progress::{ClosingPages, LevelCompletion};
pub(crate) use reload::{ErrorList, LiveReload};
pub use requests::Request;
pub(crate) use rewind::{RESUME_DELAY_SECONDS, RewindBuffer};
pub(crate) use saving::ThumbnailProvider;
pub use states::Mode;
pub(crate) use states::{LevelStatus, apply_state_transitions};
pub(crate) use story::{PendingPages, ResolvedPage};
pub(crate) use transfer::DownloadRequest;

pub use crate::store::{Route, Run};

/// Loads levels on [`Request`] and runs the simulation in real time.
pub(crate) struct SessionPlugin;

impl Plugin for SessionPlugin {
    fn build(&self, app: &mut App) {
        use FrameSet::*;
        app.configure_sets(Update, (Input, Requests, Ticks, Draw, Overlay).chain());
        app.add_plugins((
            states::plugin,
            notices::plugin,
            current_run::plugin,
            requests::plugin,
            preload::plugin,
            levels::plugin,
            driver::plugin,
            io_queue::plugin,
            saving::plugin,
            settings_sync::plugin,
            progress::plugin,
            rewind::plugin,
            frame_timer::plugin,
            recording::plugin,
        ));
        app.add_plugins((reload::plugin, playback::plugin));
        app.add_plugins((mods::plugin, transfer::plugin, story::plugin, death_cause::plugin));
    }
}

/// The system sets of the `Update` schedule, in execution order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FrameSet {
    /// Reads input devices and updates menus.
    Input,
    /// Handles [`Request`] events, such as level loads and saves.
    Requests,
    /// Runs the simulation ticks that are due.
    Ticks,
    /// Renders the 3D view.
    Draw,
    /// Draws the HUD and menus.
    Overlay,
}
