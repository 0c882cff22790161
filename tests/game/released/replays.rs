//! Tests that the executable verifies the released replays.

use crate::support::TestDirectory;

#[test]
fn replays_pass_verify_command() {
    for name in ["arena", "campaign", "tomb", "pack"] {
        let path =
            format!("{}/tests/game/released/files/{name}.replay", env!("CARGO_MANIFEST_DIR"));
        let output = TestDirectory::new().run_cli(&["replay", "--verify", &path]);
        assert!(output.exit_code == Some(0) && output.stderr.is_empty(), "{name}: {output:?}");
    }
}
