//! Tests that the examples in the guide and the reference work.

use crate::support::{
    TestDirectory,
    docs::{GUIDE, REFERENCE, iter_code_blocks, parse_example_path},
};

/// Writes each TOML example and runs each shell command in `page`. Asserts that the pack passes
/// `check` after every example.
fn run_examples(page: &str) -> TestDirectory {
    let directory = TestDirectory::new();
    let run = |args: &[&str]| {
        let output = directory.run_cli(args);
        assert_eq!(output.exit_code, Some(0), "{args:?}: {}", output.stderr);
    };
    for (language, text) in iter_code_blocks(page) {
        if language == "toml" {
            directory.write_file(&format!("mypack/{}", parse_example_path(text)), text);
            run(&["check", "--strict", "mypack"]);
        }
        for line in text.lines().filter(|_| language == "sh") {
            match &line.split(' ').collect::<Vec<_>>()[1..] {
                ["play", level] => run(&["shot", level, "-o", "view.png"]),
                // `export` is slow, and is tested separately.
                ["export", _] => {}
                args => run(args),
            }
        }
    }
    directory
}

#[test]
fn guide_examples_produce_level_that_bot_completes() {
    assert_eq!(
        run_examples(GUIDE).run_cli(&["bot", "mypack/levels/first.toml"]).exit_code,
        Some(0)
    );
}

#[test]
fn reference_examples_load_without_diagnostics() {
    let directory = run_examples(REFERENCE);
    assert_eq!(directory.run_check_json("mypack").len(), 1);
    directory.write_file("a.toml", "map = '''\n11111\n1>D.1\n1..X1\n11111\n'''");
    let page = include_str!("../../../docs/checking.md");
    let (_, json) = iter_code_blocks(page).find(|block| block.0 == "json").unwrap();
    assert_eq!(directory.run_cli(&["check", "--json", "a.toml"]).stdout, json);
}

#[test]
fn heights_examples_produce_level_that_passes_check() {
    let directory = run_examples(include_str!("../../../docs/heights.md"));
    assert_eq!(directory.run_check_json("mypack").len(), 1);
}

#[test]
fn story_examples_produce_campaign_that_bot_completes() {
    let output = run_examples(include_str!("../../../docs/story.md")).run_cli(&[
        "bot",
        "--campaign",
        "mypack",
    ]);
    let levels = output.stdout.lines().skip(1).filter_map(|row| row.split(' ').next());
    assert_eq!(
        levels.collect::<Vec<_>>(),
        ["bridge", "hoard", "gatehouse", "ramparts"],
        "{output:?}"
    );
}
