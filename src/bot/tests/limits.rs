//! Tests that the bot is deterministic and stays within human input and perception limits.

use crate::{
    bot::{PlayStyle, Trial},
    grid::Angle,
    sim::{self, Command, Setup},
    support::scenes::build_bot_level,
    testing::Scene,
};

const COMBAT_MAP: &str = "
    111111111111111
    1>..e.1...d...1
    1.....D..o..w.1
    1.....1.......1
    11111111111D111
    1X..e.......111
    111111111111111";

fn record_bot_commands(scene: &mut Scene) -> Vec<Command> {
    let mut commands = Vec::new();
    Trial::run_level(scene.app.world_mut(), PlayStyle::Direct, |world, command| {
        commands.push(command);
        sim::tick(world, command);
    });
    commands
}

#[test]
fn replayed_bot_commands_reproduce_state_hash() {
    let (mut original, mut replayed) = (
        Scene::new(&build_bot_level("", COMBAT_MAP)),
        Scene::new(&build_bot_level("", COMBAT_MAP)),
    );
    for command in record_bot_commands(&mut original) {
        replayed.tick(command);
    }
    assert_eq!(replayed.hash(), original.hash());
}

#[test]
fn bot_commands_are_determined_by_seed() {
    let with_seed = |seed| {
        let mut scene = Scene::new(&build_bot_level("", COMBAT_MAP));
        let setup = Setup { seed, ..scene.setup() };
        sim::start_level(scene.app.world_mut(), setup);
        record_bot_commands(&mut scene)
    };
    assert!(with_seed(1) == with_seed(1));
    assert!(with_seed(1) != with_seed(2));
}

#[test]
fn bot_turn_rate_and_acceleration_are_limited() {
    let commands = record_bot_commands(&mut Scene::new(&build_bot_level("", COMBAT_MAP)));
    let turns: Vec<f32> =
        commands.iter().map(|command| f32::from(command.turn) / Angle::PER_DEGREE).collect();
    assert!(turns.iter().any(|turn| turn.abs() > 2.0));
    assert!(turns.iter().all(|turn| turn.abs() <= 6.0));
    assert!(turns.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.75));
}

#[test]
fn bot_fires_only_after_reaction_delay() {
    let first_shot = record_bot_commands(&mut Scene::new(&build_bot_level("", COMBAT_MAP)))
        .iter()
        .position(|command| command.fire);
    assert!((14..40).contains(&first_shot.unwrap()), "{first_shot:?}");
}

#[test]
fn bot_ignores_idle_enemy_outside_fov() {
    let commands = record_bot_commands(&mut Scene::new(&build_bot_level(
        "",
        "\n1111111111\n1e..>...X1\n1111111111",
    )));
    assert!(commands.iter().all(|command| !command.fire && command.turn == 0));
}
