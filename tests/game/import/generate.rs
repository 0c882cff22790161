//! Tests of `raykeep generate`.

use crate::support::{TestDirectory, assert_contains_all};

#[test]
fn generate_command_is_deterministic_and_overwrites_only_with_force() {
    let test_directory = TestDirectory::new();
    let run = |seed, extra_args: &[&str]| {
        test_directory
            .run_cli(&[&["generate", "--seed", seed, "-o", "a.toml"], extra_args].concat())
    };
    assert_eq!([(); 2].map(|()| run("1", &["--style", "keep"]).exit_code), [Some(0); 2]);
    assert_contains_all(&run("2", &["--style", "keep"]).stderr, &["exists already"]);
    assert_eq!(run("2", &["--depth", "3", "--force"]).exit_code, Some(0));
    let text = std::fs::read_to_string(test_directory.resolve_path("a.toml")).unwrap();
    assert_contains_all(&text, &["The Tomb, depth 3", "master_gunner"]);
    for invalid_args in
        [&["--size", "7x8"][..], &["--size", "1025x8"], &["--style", "keep", "--depth", "2"]]
    {
        assert_eq!(run("1", invalid_args).exit_code, Some(2), "{invalid_args:?}");
    }
}
