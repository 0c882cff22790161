//! Tests of the bot's navigation and failure reporting.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{assert_bot_exits, run_bot};
use crate::{
    Game,
    bot::{PlayStyle, TrialOutcome},
    content::Part,
    grid::Cell,
    sim::{Phase, Player, Pose, SimApp, SteppedOn},
    support::scenes::build_bot_level,
    testing::Scene,
};

/// Level settings for walk mode and crawl mode. The bot must finish in both.
const MOVEMENT_MODES: [&str; 2] = ["", "player = { crawl = true }"];

#[test]
fn bot_collects_keys_and_opens_every_door_type() {
    for movement_mode in MOVEMENT_MODES {
        let trial = assert_bot_exits(
            movement_mode,
            "
            11111111111
            1s.U.>.G.X1
            11111.11111
            1g.S..D...1
            11111111111",
        );
        assert!(trial.seconds < 20.0, "{trial:?}");
    }
}

#[test]
fn bot_pushes_wall_that_blocks_exit() {
    for movement_mode in MOVEMENT_MODES {
        let trial = assert_bot_exits(
            movement_mode,
            "
            1111111
            1>.P..1
            1111.11
            1111X11
            1111111",
        );
        assert_eq!(trial.tally.secrets.found, 1);
    }
}

#[test]
fn bot_chooses_push_direction_that_keeps_exit_reachable() {
    // Pushing east is nearer, but would stop the wall on the only cell adjacent to the exit.
    assert_bot_exits(
        "",
        "
        11111111
        1...1111
        1.1.1111
        1>.P..X1
        111.1111
        111.1111
        11111111",
    );
}

#[test]
fn bot_avoids_pillars_and_destroys_barrels() {
    for movement_mode in MOVEMENT_MODES {
        let trial = assert_bot_exits(
            movement_mode,
            "
            1111111111
            1>.o..1111
            1.....b.X1
            1111111111",
        );
        assert_eq!(trial.tally.shots_fired, 0, "expected 0 shots to destroy a barrel");
    }
}

#[test]
fn bot_exits_start_cell_shared_with_static_body() {
    assert_bot_exits(
        "start = { at = [2.02, 1.5] }\nactors = [{ actor = 'plant', at = [2.5, 1.5] }]",
        "
        111111
        1...X1
        1....1
        111111",
    );
}

#[test]
fn bot_reroutes_when_static_body_blocks_start_cell() {
    assert_bot_exits(
        "start = { at = [5.5, 2.9] }\nactors = [{ actor = 'flag', at = [5.5, 2.5] }]",
        "
        1111111
        1X....1
        1.111.1
        1.111.1
        1.111.1
        1.111.1
        1.111.1
        1.111.1
        1.....1
        1111111",
    );
}

#[test]
fn bot_exits_gap_between_static_bodies() {
    let obstacles =
        "{ actor = 'candelabra', at = [3.5, 1.5] }, { actor = 'candelabra', at = [3.5, 2.5] }";
    assert_bot_exits(
        &format!("start = {{ at = [3.4, 1.91] }}\nactors = [{obstacles}]"),
        "
        11111
        1X..1
        1...1
        11111",
    );
}

#[test]
fn bot_shoots_blocking_explosive_from_safe_distance() {
    for movement_mode in MOVEMENT_MODES {
        let trial = assert_bot_exits(movement_mode, "\n11111111111\n1.....>k.X1\n11111111111");
        assert_eq!(trial.tally.damage_taken, 0);
    }
}

#[test]
fn bot_kills_actor_that_drops_key() {
    assert_bot_exits(
        "",
        "
        11111111111
        1X.G.>.1..1
        11111..D.K1
        11111111111",
    );
}

#[test]
fn bot_passes_wanderer_in_narrow_corridor() {
    for movement_mode in MOVEMENT_MODES {
        assert_bot_exits(movement_mode, "\n111111111\n1>..nn.X1\n111111111");
    }
}

#[test]
fn bot_finds_optional_secret_only_in_thorough_mode() {
    let level = build_bot_level(
        "",
        "
        11111111111111
        1X.>.....P..11
        1111111111c111
        11111111111111",
    );
    let run_with_style = |play_style| {
        let trial = run_bot(&mut Scene::new(&level), play_style);
        (trial.outcome, trial.tally.secrets.found, trial.tally.treasure.found)
    };
    assert_eq!(run_with_style(PlayStyle::Direct), (TrialOutcome::Exited, 0, 0));
    assert_eq!(run_with_style(PlayStyle::Thorough), (TrialOutcome::Exited, 1, 1));
}

#[test]
fn trial_reports_cause_of_unreachable_exit() {
    for (row, cause) in [
        ("1>....1", "the level has no exit"),
        ("1>.G.X1", "it cannot get the gold key"),
        ("1>.#.X1", "the exit is cut off"),
    ] {
        let mut scene = Scene::new(&build_bot_level("", &format!("1111111\n{row}\n1111111")));
        let trial = run_bot(&mut scene, PlayStyle::Direct);
        assert_eq!((trial.outcome, trial.cause.as_deref()), (TrialOutcome::NoWay, Some(cause)));
    }
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Trapdoor {
    to: Cell,
}

impl Part for Trapdoor {
    const NAME: &'static str = "trapdoor";

    fn leads_to(&self) -> Option<Cell> {
        Some(self.to)
    }
}

fn register_trapdoors(app: &mut App) {
    let teleport_player = |mut steps: EventReader<SteppedOn>,
                           trapdoors: Query<&Trapdoor>,
                           mut player: Query<&mut Pose, With<Player>>| {
        for trapdoor in trapdoors.iter_many(steps.read().map(|step| step.0)) {
            player.single_mut().position = trapdoor.to.centre();
        }
    };
    app.register_part::<Trapdoor>().add_rules(Phase::Touch, teleport_player);
}

#[test]
fn bot_collects_key_before_one_way_teleporter() {
    let map = "
        1111111111111111111111111
        1g..................>..T1
        1111111111111111111111111
        1...G.X111111111111111111
        1111111111111111111111111";
    let trapdoor = "T = { actor = 'sign', with = { trapdoor = { to = [1, 3] } } }";
    for movement_mode in MOVEMENT_MODES {
        let game = Game::new().with_plugin(register_trapdoors);
        let trial = run_bot(
            &mut Scene::in_game(&game, &(build_bot_level(movement_mode, map) + trapdoor)),
            PlayStyle::Direct,
        );
        assert_eq!(trial.outcome, TrialOutcome::Exited, "{trial:?}");
    }
}
