//! Helpers for the library's tests. The modules with a `path` are shared with `tests/game`.
#![allow(dead_code, reason = "some shared helpers are used only by `tests/game`")]

mod command_line;
#[path = "../../tests/game/support/directory.rs"]
mod directory;
#[path = "../../tests/game/support/docs.rs"]
pub mod docs;
pub mod fuzz;
mod game;
pub mod live_reload;
#[path = "../../tests/game/support/samples.rs"]
pub mod samples;
#[path = "../../tests/game/support/scenes.rs"]
pub mod scenes;

use command_line::{STDOUT_PREFIX, create_cli_command};
pub use directory::*;
pub use game::TestGame;

/// Multiplies `case_count` by the environment variable `RAYKEEP_FUZZ`, if it is set.
pub fn scale_case_count(case_count: u64) -> u64 {
    case_count * std::env::var("RAYKEEP_FUZZ").map_or(1, |multiplier| multiplier.parse().unwrap())
}
