//! Design and balance invariants of the built-in campaign, measured with seeded bot runs.

use std::{path::Path, sync::Arc};

use super::run_bot;
use crate::{
    Game,
    bot::{PlayStyle, Trial, TrialOutcome},
    content::{Difficulty, Level},
    diagnostic::Report,
    sim::{Boss, Carry, Setup, Tally},
    testing::{Scene, built_in_content},
};

/// The number of attempts within which the bot must finish a level.
const MAX_ATTEMPT_COUNT: u64 = 6;
/// The number of runs of an episode whose figures are averaged on normal.
const RUN_COUNT: u64 = 3;

/// Returns a setup for the level `name` without carry-over, as in level select.
fn load_setup(name: &str, difficulty: Difficulty) -> Setup {
    let content = built_in_content();
    let level =
        Report::require(|report| Level::load_by_path_or_name(Path::new(name), &content, report));
    Setup { difficulty, ..Setup::new(content, Arc::new(level.unwrap())) }
}

/// Returns the names of the campaign's levels, followed by those of its secret levels.
fn list_level_names() -> Vec<String> {
    let content = built_in_content();
    content.campaign.levels.iter().chain(&content.story.secret_levels).cloned().collect()
}

/// Returns the level names of each episode.
fn list_episodes() -> Vec<Vec<String>> {
    let content = built_in_content();
    let indices = 0..content.story.episodes.len();
    indices.map(|index| content.get_episode_levels(index).to_vec()).collect()
}

/// Plays `level_names` in order with carry-over, and returns the finished attempt at each. After a
/// death the level restarts with the next seed. Any other failure fails the test.
fn play_levels(level_names: &[String], difficulty: Difficulty, run_index: u64) -> Vec<Trial> {
    let (mut trials, mut carry) = (Vec::new(), None);
    for name in level_names {
        let setup = Setup { carry, ..load_setup(name, difficulty) };
        let mut seeds = run_index * MAX_ATTEMPT_COUNT..(run_index + 1) * MAX_ATTEMPT_COUNT;
        let finished_attempt = seeds.find_map(|seed| {
            let mut scene = Scene::start(&Game::new(), Setup { seed, ..setup.clone() });
            let trial = run_bot(&mut scene, PlayStyle::Direct);
            match trial.outcome {
                TrialOutcome::Exited => Some((trial, Carry::of(scene.app.world_mut()))),
                TrialOutcome::Died => None,
                _ => panic!("{name}, {difficulty:?}, seed {seed}: {trial:?}"),
            }
        });
        let Some((trial, next_carry)) = finished_attempt else {
            panic!("{name}, {difficulty:?}: the bot died in all {MAX_ATTEMPT_COUNT} attempts");
        };
        trials.push(trial);
        carry = next_carry;
    }
    trials
}

/// Returns the fraction of the duration of `runs` for which ammunition was below half.
fn compute_low_ammo_share(runs: &[Vec<Trial>]) -> f32 {
    let trials = || runs.iter().flatten();
    let low_ammo_seconds: f32 = trials().map(|trial| trial.seconds * trial.low_ammo_share).sum();
    low_ammo_seconds / trials().map(|trial| trial.seconds).sum::<f32>()
}

#[test]
fn campaign_has_three_episodes_that_each_end_with_a_phased_boss() {
    let episodes = list_episodes();
    assert_eq!(episodes.iter().map(Vec::len).collect::<Vec<_>>(), [4, 4, 4]);
    assert_eq!(built_in_content().story.secret_levels.len(), 1);
    for name in episodes.iter().map(|level_names| &level_names[3]) {
        let level = load_setup(name, Difficulty::Normal).level;
        let mut bosses = level.spawns.iter().filter_map(|spawn| spawn.actor.get::<Boss>());
        assert!(bosses.any(|boss| boss.phases.len() >= 2), "{name} has no boss with 2 phases");
    }
}

#[test]
fn idle_player_at_start_takes_no_damage() {
    for name in list_level_names() {
        let mut scene = Scene::start(&Game::new(), load_setup(&name, Difficulty::Hard));
        assert_eq!(scene.wait(30.0).resource::<Tally>().damage_taken, 0, "{name}");
    }
}

#[test]
fn each_level_allows_every_kill_secret_and_treasure() {
    for name in list_level_names() {
        let mut scene = Scene::start(&Game::new(), load_setup(&name, Difficulty::Easy));
        let trial = run_bot(&mut scene, PlayStyle::Thorough);
        assert_eq!(trial.outcome, TrialOutcome::Exited, "{name}: {trial:?}");
        let Tally { kills, secrets, treasure, .. } = trial.tally;
        assert!(secrets.total >= 3, "{name}: {trial:?}");
        for finds in [kills, secrets, treasure] {
            assert_eq!(finds.found, finds.total, "{name}: {trial:?}");
        }
    }
}

#[test]
fn each_level_is_completable_without_carry_over_on_each_difficulty() {
    for name in list_level_names() {
        for difficulty in [Difficulty::Easy, Difficulty::Normal, Difficulty::Hard] {
            let trials = play_levels(std::slice::from_ref(&name), difficulty, 0);
            assert!(trials[0].tally.kills.found > 0, "{name}, {difficulty:?}: {trials:?}");
        }
    }
}

#[test]
fn normal_campaign_lasts_40_minutes_with_rising_damage_and_scarce_ammunition() {
    let mut mean_seconds = 0.0;
    for level_names in list_episodes() {
        let runs: Vec<Vec<Trial>> = (0..RUN_COUNT)
            .map(|run_index| play_levels(&level_names, Difficulty::Normal, run_index))
            .collect();
        let seconds: f32 = runs.iter().flatten().map(|trial| trial.seconds).sum();
        mean_seconds += seconds / RUN_COUNT as f32;

        // Adjacent levels differ by less than the variance of so few runs, so compare those that
        // are two apart.
        let damage = [0, 1, 2, 3]
            .map(|index| runs.iter().map(|run| run[index].tally.damage_taken).sum::<u32>());
        assert!(damage[0] < damage[2] && damage[1] < damage[3], "{level_names:?}: {damage:?}");

        let low_ammo_share = compute_low_ammo_share(&runs);
        assert!(low_ammo_share >= 0.5, "{level_names:?}: low_ammo_share is {low_ammo_share}");
    }
    assert!(mean_seconds >= 40.0 * 60.0, "the campaign takes {mean_seconds} s");
}

#[test]
fn ammunition_is_scarce_on_hard() {
    for level_names in list_episodes() {
        let runs = [play_levels(&level_names, Difficulty::Hard, 0)];
        let low_ammo_share = compute_low_ammo_share(&runs);
        assert!(low_ammo_share >= 0.5, "{level_names:?}: low_ammo_share is {low_ammo_share}");
    }
}
