//! Tests of the bot on levels with dropped goals, narrow gaps and heights.

use super::{assert_bot_exits, run_bot};
use crate::{
    Game,
    bot::{Bot, PlayStyle, TrialOutcome},
    sim::Outcome,
    support::scenes::build_bot_level,
    testing::Scene,
};

/// The boss `Z` is out of sight of the start and of the cells marked `??`.
const BOSS_MAP: &str = "
    111111111
    1>....??1
    1.1111111
    1.1.....1
    1...1..Z1
    111.....1
    111111111";

const HEIGHT_LEGEND: &str = "u.floor_height = 0.25\nh.floor_height = 0.5\np.floor_height = -1\n\
    Y = { actor = 'gold_key', floor_height = 0.5 }\nQ = { actor = 'coins', floor_height = -1 }\n\
    T = { actor = 'guard', floor_height = 2, facing = 'west', with.chase = false }\n";

fn start_height_level(map: &str) -> Scene {
    Scene::new(&(build_bot_level("ceiling_height = 4", map) + HEIGHT_LEGEND))
}

#[test]
fn bot_kills_each_boss_phase_and_takes_last_drop() {
    for (exit_cells, last_drop) in [("GX", "gold_key"), ("..", "exit")] {
        let define_phase =
            |drop| format!("extends = 'guard'\ngun.damage = 1\ndrops.actors = ['{drop}']");
        let game = Game::new()
            .with_file("assets/actors/first_phase.toml", define_phase("second_phase"))
            .with_file("assets/actors/second_phase.toml", define_phase("third_phase"))
            .with_file("assets/actors/third_phase.toml", define_phase(last_drop));
        let level =
            build_bot_level("", &BOSS_MAP.replace("??", exit_cells)) + "Z.actor = 'first_phase'";
        let trial = run_bot(&mut Scene::in_game(&game, &level), PlayStyle::Direct);
        assert_eq!(
            (trial.outcome, trial.tally.kills.found),
            (TrialOutcome::Exited, 3),
            "{trial:?}"
        );
    }
}

#[test]
fn bot_re_enters_cell_in_which_exit_is_dropped() {
    let urn = "{ actor = 'urn', at = [1.7, 1.5], with = { body.size = 0.1, drops.actors = ['exit'] }, facing = 'west' }";
    assert_bot_exits(&format!("start.at = [1.3, 1.5]\nactors = [{urn}]"), "\n1111\n1..1\n1111");
}

#[test]
fn bot_passes_gap_on_cell_boundary() {
    for prop in ["candelabra", "armchair"] {
        let props =
            [1.5, 2.5].map(|y| format!("{{ actor = '{prop}', at = [3.5, {y}] }}")).join(",");
        assert_bot_exits(&format!("actors = [{props}]"), "\n1111111\n1>....1\n1....X1\n1111111");
    }
}

#[test]
fn bot_climbs_for_key_before_one_way_drop() {
    let mut scene = start_height_level("\n1111111111111\n1Yu...>uh.GX1\n1111111111111");
    let trial = run_bot(&mut scene, PlayStyle::Direct);
    assert_eq!(trial.outcome, TrialOutcome::Exited, "{trial:?}");
}

#[test]
fn bot_drops_towards_key_that_exit_requires() {
    let mut scene = start_height_level("\n111111111111\n1>uh...g.GX1\n111111111111");
    let trial = run_bot(&mut scene, PlayStyle::Direct);
    assert_eq!(trial.outcome, TrialOutcome::Exited, "{trial:?}");
}

#[test]
fn bot_leaves_treasure_in_pit_with_no_way_out() {
    for play_style in [PlayStyle::Direct, PlayStyle::Thorough] {
        let mut scene = start_height_level("\n11111111\n1>pQp.X1\n1.ppp.p1\n1.....p1\n11111111");
        let trial = run_bot(&mut scene, play_style);
        assert_eq!(
            (trial.outcome, trial.tally.treasure.found),
            (TrialOutcome::Exited, 0),
            "{trial:?}"
        );
    }
}

#[test]
fn bot_pitches_view_to_shoot_enemy_on_tower() {
    let mut scene = start_height_level("\n11111111111\n1>......T.1\n1........X1\n11111111111");
    let (mut bot, mut pitch, mut max_pitch) =
        (Bot::new(scene.app.world_mut(), PlayStyle::Direct), 0, 0);
    while bot.get_outcome(scene.app.world()).is_none() {
        let mut command = bot.compute_command(scene.app.world());
        command.vertical_aim_assist = false;
        pitch += command.pitch;
        max_pitch = max_pitch.max(pitch);
        scene.tick(command);
    }
    assert_eq!(*scene.resource::<Outcome>(), Outcome::Exited);
    assert_eq!(scene.resource::<crate::sim::Tally>().kills.found, 1);
    assert!(crate::grid::Pitch(max_pitch).to_degrees() > 10.0, "{max_pitch}");
}
