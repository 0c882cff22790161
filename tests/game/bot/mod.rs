//! Tests of `raykeep bot`.

mod campaign;
mod command;

use serde_json::Value;

use crate::support::TestDirectory;

/// Runs `raykeep bot --json` with `args` and returns the parsed output lines.
fn run_bot_cli(test_directory: &TestDirectory, args: &str) -> Vec<Value> {
    let output = test_directory
        .run_cli(&["bot", "--json"].into_iter().chain(args.split(' ')).collect::<Vec<_>>());
    assert!(!output.stdout.is_empty(), "{output:?}");
    output.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
