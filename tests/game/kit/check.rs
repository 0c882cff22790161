//! Tests of the text output, JSON output and exit codes of `raykeep check`.

use serde_json::json;

use crate::support::{ROOM_LEVEL, TestDirectory, assert_contains_all};

const UNFRAMED_DOOR_LEVEL: &str = "map = '''\n11111\n1>D.1\n1..X1\n11111\n'''\n";
const UNREACHABLE_EXIT_LEVEL: &str = "map = '''\n111111\n1>GgX1\n111111\n'''\n";

#[test]
fn check_passes_valid_level_without_diagnostics() {
    let output = TestDirectory::with_file("room.toml", ROOM_LEVEL).run_cli(&[
        "check",
        "--strict",
        "room.toml",
    ]);
    assert_eq!(
        (output.exit_code, &*output.stdout, &*output.stderr),
        (Some(0), "room.toml: ok\n", "")
    );
}

#[test]
fn check_json_includes_size_and_start() {
    let directory = TestDirectory::with_file("room.toml", ROOM_LEVEL.replace('>', "v"));
    let start = json!({ "x": 1.5, "y": 1.5, "angle": 90.0 });
    let expected = json!({
        "path": "room.toml", "ok": true, "width": 5, "height": 3, "start": start, "diagnostics": []
    });
    assert_eq!(directory.run_check_json("room.toml"), [expected]);
}

#[test]
fn check_reports_unreachable_exit_at_its_source_location() {
    let directory = TestDirectory::with_file("locked.toml", UNREACHABLE_EXIT_LEVEL);
    let output = directory.run_cli(&["check", "locked.toml"]);
    assert_eq!(
        (output.exit_code, &*output.stdout),
        (Some(1), "locked.toml: failed, 1 error, 1 warning\n")
    );
    assert_contains_all(
        &output.stderr,
        &["the exit cannot be reached", "locked.toml:3:5", "1>GgX1", "`gold`"],
    );
    let error = &directory.run_check_json("locked.toml")[0]["diagnostics"][1];
    assert_eq!(
        [&error["severity"], &error["line"], &error["column"]],
        [&json!("error"), &json!(3), &json!(5)]
    );
}

#[test]
fn check_fails_on_warnings_only_with_strict() {
    let directory = TestDirectory::with_file("door.toml", UNFRAMED_DOOR_LEVEL);
    let non_strict_output = directory.run_cli(&["check", "door.toml"]);
    assert_eq!(
        (non_strict_output.exit_code, &*non_strict_output.stdout),
        (Some(0), "door.toml: ok, 1 warning\n")
    );
    assert_eq!(directory.run_cli(&["check", "--strict", "door.toml"]).exit_code, Some(1));
}

#[test]
fn check_continues_after_invalid_path() {
    let output = TestDirectory::with_file("room.toml", ROOM_LEVEL).run_cli(&[
        "check",
        "gone.toml",
        "gatehose",
        "room.toml",
    ]);
    assert_eq!(output.exit_code, Some(1));
    assert_contains_all(
        &output.stdout,
        &["gone.toml: failed", "gatehose: failed", "room.toml: ok"],
    );
    assert_contains_all(&output.stderr, &["cannot read this file", "did you mean `gatehouse`?"]);
}

#[test]
fn check_uses_pack_definitions_for_each_level() {
    let directory = TestDirectory::with_file("pack/assets/actors/cask.toml", "extends = 'barrel'");
    directory
        .write_file("pack/levels/a.toml", format!("{ROOM_LEVEL}legend.'.' = {{ actor = 'cask' }}"));
    directory
        .write_file("pack/levels/b.toml", UNREACHABLE_EXIT_LEVEL)
        .write_file("pack/levels/.b.toml", "an editor's file");
    for path in ["pack", "pack/levels"] {
        let results: Vec<_> =
            directory.run_check_json(path).iter().map(|level| level["ok"].clone()).collect();
        assert_eq!(results, [true, false]);
    }
    assert_eq!(directory.run_check_json("pack/levels/a.toml")[0]["ok"], true);
}

#[test]
fn invalid_definition_is_reported_once_and_fails_every_level() {
    let directory = TestDirectory::with_file("pack/assets/actors/cask.toml", "extends = 'barrle'");
    assert_eq!(directory.run_cli(&["check", "pack"]).stdout, "pack: failed, 1 error\n");
    directory
        .write_file("pack/levels/a.toml", ROOM_LEVEL)
        .write_file("pack/levels/b.toml", ROOM_LEVEL);
    let output = directory.run_cli(&["check", "pack"]);
    assert_eq!(output.stdout.matches("failed").count(), 2);
    assert_eq!(output.stderr.matches("did you mean `barrel`?").count(), 1);
}

#[test]
fn check_fails_on_directory_without_levels() {
    let output = TestDirectory::with_file("empty/notes.txt", "").run_cli(&["check", "empty"]);
    assert_eq!(output.exit_code, Some(1));
    assert_contains_all(&output.stderr, &["no level files found in this directory"]);
}

#[test]
fn check_without_path_is_usage_error() {
    assert_eq!(TestDirectory::new().run_cli(&["check"]).exit_code, Some(2));
}
