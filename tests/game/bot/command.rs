//! Tests of the `raykeep bot` subcommand.

use super::run_bot_cli;
use crate::support::{ROOM_LEVEL, TestDirectory, assert_contains_all, scenes::build_bot_level};

const GUARDED_EXIT_MAP: &str = "\n1111111111\n1>...e..X1\n1111111111";

#[test]
fn bot_command_prints_report_and_returns_zero_on_success() {
    let output = TestDirectory::with_file("hall.toml", build_bot_level("", GUARDED_EXIT_MAP))
        .run_cli(&["bot", "hall.toml"]);
    assert_eq!(output.exit_code, Some(0), "{output:?}");
    let rows: Vec<Vec<&str>> =
        output.stdout.lines().map(|text| text.split_whitespace().collect()).collect();
    let column = |name| rows[1][rows[0].iter().position(|&text| text == name).unwrap()];
    assert_eq!(["level", "finished", "kills"].map(column), ["hall.toml", "1/1", "1/1"]);
}

#[test]
fn bot_command_reports_failure_cell_and_cause() {
    let test_directory =
        TestDirectory::with_file("locked.toml", build_bot_level("", "\n111111\n1>.GX1\n111111"));
    let output = test_directory.run_cli(&["bot", "locked.toml", "--runs", "12"]);
    assert_eq!(output.exit_code, Some(1));
    let expected_line = "seed 0: found no way on at (1, 1) after 0:10: it cannot get the gold key";
    assert_contains_all(&output.stdout, &["0/12", expected_line, "in all: 12 found no way on"]);
}

#[test]
fn bot_command_reproduces_batch_run_from_seed() {
    let test_directory =
        TestDirectory::with_file("hall.toml", build_bot_level("", GUARDED_EXIT_MAP));
    let batch_results =
        run_bot_cli(&test_directory, &format!("hall.toml --runs 3 --seed {}", u64::MAX));
    assert_eq!(batch_results[2..], run_bot_cli(&test_directory, "hall.toml --seed 1"));
}

#[test]
fn campaign_run_carries_ammo_and_stops_at_first_failure() {
    let test_directory = TestDirectory::with_file(
        "assets/campaign.toml",
        "levels = ['one', 'two', 'three', 'four']",
    );
    test_directory.write_file("levels/one.toml", build_bot_level("", "\n111111\n1>aaX1\n111111"));
    test_directory
        .write_file("levels/two.toml", ROOM_LEVEL)
        .write_file("levels/four.toml", ROOM_LEVEL);
    test_directory.write_file("levels/three.toml", ROOM_LEVEL.replace('X', "."));
    let results = run_bot_cli(&test_directory, "--campaign --pack .");
    let outcomes: Vec<_> = results.iter().map(|attempt| &attempt["ending"]).collect();
    assert_eq!(outcomes, ["exited", "exited", "no_way"]);
    assert_eq!(results[1]["ammo"]["bullets"], 140);
}

#[test]
fn bot_recording_passes_replay_verification() {
    for level_args in [&["labyrinth"][..], &["--tomb", "3"]] {
        let test_directory = TestDirectory::new();
        let output = test_directory
            .run_cli(&[&["bot", "--difficulty", "easy", "--record", "run"], level_args].concat());
        assert_eq!(output.exit_code, Some(0), "{output:?}");
        let output = test_directory.run_cli(&["replay", "run", "--verify"]);
        assert_eq!(output.exit_code, Some(0), "{output:?}");
    }
}

#[test]
fn bot_command_rejects_invalid_arguments() {
    for args in [
        "",
        "gatehouse --runs 0",
        "gatehouse --runs 2 --record run",
        "gatehouse --size 20x20",
        "--generate keep --size 3x3",
        "--tomb 2 --campaign",
    ] {
        let args: Vec<&str> = ["bot"].into_iter().chain(args.split_whitespace()).collect();
        assert_eq!(TestDirectory::new().run_cli(&args).exit_code, Some(2), "{args:?}");
    }
}
