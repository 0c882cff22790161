//! `raykeep new` and `raykeep export`.

use std::fs;

use crate::support::{TestDirectory, assert_contains_all};

#[test]
fn starter_pack_passes_strict_check_and_bot_run() {
    let directory = TestDirectory::new();
    assert_contains_all(
        &directory.run_cli(&["new", "my päck"]).stdout,
        &["raykeep play \"my päck"],
    );
    for command in [&["check", "--strict", "my päck"][..], &["bot", "my päck/levels/first.toml"]]
    {
        let output = directory.run_cli(command);
        assert_eq!(output.exit_code, Some(0), "{output:?}");
    }
}

#[test]
fn new_writes_nothing_on_file_conflict() {
    let directory = TestDirectory::with_file("pack/levels/first.toml", "my work");
    let output = directory.run_cli(&["new", "pack"]);
    assert_eq!(output.exit_code, Some(1));
    assert_contains_all(&output.stderr, &["first.toml", "exists already"]);
    assert_eq!(fs::read(directory.resolve_path("pack/levels/first.toml")).unwrap(), b"my work");
    assert!(!directory.resolve_path("pack/assets").exists());
}

#[test]
fn new_is_idempotent_and_preserves_unrelated_files() {
    let directory = TestDirectory::with_file("notes.txt", "mine");
    assert_eq!([(); 2].map(|()| directory.run_cli(&["new", "."]).exit_code), [Some(0); 2]);
    assert_eq!(directory.run_cli(&["new", "notes.txt"]).exit_code, Some(1));
    assert_eq!(fs::read(directory.resolve_path("notes.txt")).unwrap(), b"mine");
}

#[test]
fn export_writes_nothing_on_file_conflict() {
    let directory = TestDirectory::with_file("pack/assets/rules.toml", "my work");
    assert_eq!(directory.run_cli(&["export", "pack"]).exit_code, Some(1));
    assert_eq!(fs::read(directory.resolve_path("pack/assets/rules.toml")).unwrap(), b"my work");
    assert!(!directory.resolve_path("pack/levels").exists());
}
