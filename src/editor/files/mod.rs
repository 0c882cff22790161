//! The editor's files: the level, its recovery file and its pack.

mod images;
mod level_file;
mod opening;
mod recovery;
mod workspace;

pub use images::LevelImageSource;
pub use level_file::{ConflictChoice, LevelFile};
pub use opening::{LevelSource, OpenedLevel, open_level};
pub use recovery::list_recoverable_levels;
pub use workspace::{AssetKind, Environment, Workspace};

/// The outcome of a file operation, for the status line.
pub type StatusMessage = Result<String, String>;
