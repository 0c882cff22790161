//! Tests of the bot's combat and health management.

use super::{assert_bot_exits, run_bot};
use crate::{
    bot::{PlayStyle, TrialOutcome},
    sim::Health,
    support::scenes::build_bot_level,
    testing::Scene,
};

#[test]
fn bot_kills_each_enemy_type_and_survives() {
    for movement_mode in ["", "player = { crawl = true }"] {
        let trial = assert_bot_exits(
            movement_mode,
            "
            1111111111111111111111111
            1.....1.....1.....1.....1
            1>..e.D...d.D...w.D...BX1
            1.....1.....1.....1.....1
            1111111111111111111111111",
        );
        assert_eq!(trial.tally.kills.found, 4);
    }
}

#[test]
fn bot_kills_castellan_to_obtain_key() {
    assert_bot_exits(
        "player = { health = { points = 200 } }",
        "
        11111111111111111
        1a...........a111
        1...o.....o...111
        1>.........C..GX1
        1...o.....o...111
        1a.r.......r.a111
        11111111111111111",
    );
}

#[test]
fn bot_uses_knife_without_firearms() {
    let trial = assert_bot_exits("weapons = ['knife']", "\n1111111111\n1>....e.X1\n1111111111");
    assert_eq!((trial.tally.kills.found, trial.tally.shots_fired), (1, 0));
}

#[test]
fn bot_detours_for_health_only_when_damaged() {
    let level = build_bot_level(
        "",
        "
        111111111
        1>.....X1
        1.1111111
        1......r1
        111111111",
    );
    let health_after = |lost| {
        let mut scene = Scene::new(&level);
        scene.get::<Health>("player").unwrap().lost = lost;
        run_bot(&mut scene, PlayStyle::Direct).health
    };
    assert_eq!((health_after(5), health_after(60)), (95, 65));
}

#[test]
fn trial_reports_cause_of_death() {
    let keys = "weapons = []\nplayer = { health = { points = 5 } }";
    let mut scene = Scene::new(&build_bot_level(keys, "\n11111111\n1>...dX1\n11111111"));
    let trial = run_bot(&mut scene, PlayStyle::Direct);
    assert_eq!(trial.outcome, TrialOutcome::Died);
    assert!(trial.cause.unwrap().starts_with("killed by the hound at "));
}
