//! Tests of `raykeep play` that need no window.

use crate::support::{TestDirectory, assert_contains_all};

#[test]
fn play_exits_immediately_on_unknown_level_name() {
    let output = TestDirectory::new().run_cli(&["play", "gatehose"]);
    assert_eq!(output.exit_code, Some(1));
    assert_contains_all(&output.stderr, &["did you mean `gatehouse`?"]);
    assert!(!output.stderr.contains("window"));
}
