//! Tests of the bot: navigation, combat, input limits and whole levels.

mod campaign;
mod combat;
mod limits;
mod navigation;
mod optional_goals;
mod progression;
mod soak;

use crate::{
    bot::{PlayStyle, Trial, TrialOutcome},
    sim,
    support::scenes::build_bot_level,
    testing::Scene,
};

fn run_bot(scene: &mut Scene, play_style: PlayStyle) -> Trial {
    Trial::run_level(scene.app.world_mut(), play_style, sim::tick)
}

/// Runs the bot on the level and asserts that it reaches the exit.
#[track_caller]
fn assert_bot_exits(keys: &str, map: &str) -> Trial {
    let trial = run_bot(&mut Scene::new(&build_bot_level(keys, map)), PlayStyle::Direct);
    assert_eq!(trial.outcome, TrialOutcome::Exited, "{trial:?}");
    trial
}
