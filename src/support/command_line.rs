//! Runs the command line from the library's tests.
//!
//! Cargo builds no executable for those tests, so the test binary runs itself as a child process
//! and takes the role of `main`.

use std::{
    env,
    process::{self, Command, ExitCode},
};

use crate::Game;

/// What the test runner prints before it calls [`run_main`].
pub const STDOUT_PREFIX: &str = "\nrunning 1 test\n";
/// The argument after which the game's own arguments begin.
const PROGRAM_NAME: &str = "raykeep";

/// Returns a command that runs the game's command line with the arguments that are added to it.
pub fn create_cli_command() -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["support::command_line::run_main", "--exact", "--ignored"]);
    command.args(["--quiet", "--nocapture", "--", PROGRAM_NAME]);
    command
}

#[test]
#[ignore = "not a test: the entry point of `create_cli_command`"]
fn run_main() {
    let args: Vec<_> = env::args_os().skip_while(|arg| arg != PROGRAM_NAME).collect();
    if !args.is_empty() {
        process::exit(i32::from(Game::new().run_with_args(args) != ExitCode::SUCCESS));
    }
}
