//! Tests that the built-in and generated levels are completable.

use raykeep::testing::built_in_content;
use serde_json::Value;

use super::run_bot_cli;
use crate::support::TestDirectory;

#[track_caller]
fn assert_all_exited(results: &[Value], expected_count: usize) {
    let failed: Vec<&Value> =
        results.iter().filter(|result| result["ending"] != "exited").collect();
    assert!(failed.is_empty(), "{failed:#?}");
    assert_eq!(results.len(), expected_count);
}

#[test]
fn built_in_levels_pass_strict_check() {
    let content = built_in_content();
    let args: Vec<&str> = ["check", "--strict"].into_iter().chain(content.level_names()).collect();
    let output = TestDirectory::new().run_cli(&args);
    assert_eq!(output.exit_code, Some(0), "{}", output.stderr);
}

#[test]
fn bot_completes_campaign_in_order_on_easy() {
    let levels = &built_in_content().campaign.levels;
    let results = run_bot_cli(&TestDirectory::new(), "--campaign --difficulty easy");
    assert_all_exited(&results, levels.len());
    assert!(results.iter().zip(levels).all(|(result, name)| result["level"] == **name));
}

#[test]
fn bot_completes_labyrinth_and_campaign_in_crawl_mode() {
    let player = include_bytes!("../../../assets/actors/player.toml");
    let test_directory = TestDirectory::with_file(
        "assets/actors/player.toml",
        [b"crawl = {}\n", &player[..]].concat(),
    );
    assert_all_exited(&run_bot_cli(&test_directory, "labyrinth"), 1);
    let results = run_bot_cli(&test_directory, "--campaign --difficulty easy --pack .");
    assert_all_exited(&results, built_in_content().campaign.levels.len());
}

#[test]
fn bot_completes_sample_of_generated_levels() {
    for (generator_args, runs) in [("tomb", 40), ("tomb --size 24x24", 10), ("keep", 10)] {
        let args = format!("--generate {generator_args} --runs {runs} --difficulty easy");
        assert_all_exited(&run_bot_cli(&TestDirectory::new(), &args), runs);
    }
}
