//! Test helpers. `src/support/mod.rs` compiles the same submodules into the library's tests.
#![allow(dead_code, reason = "some helpers are used only by the library's tests")]

mod directory;
pub mod docs;
pub mod samples;
pub mod scenes;

use std::process::Command;

pub use directory::*;

/// Text on the stdout of [`create_cli_command`] that the game did not print.
const STDOUT_PREFIX: &str = "";

/// Returns a command that runs the `raykeep` executable.
fn create_cli_command() -> Command {
    Command::new(env!("CARGO_BIN_EXE_raykeep"))
}
