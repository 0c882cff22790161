//! Property tests: invariants that hold for any command sequence.

use proptest::{prelude::*, test_runner::RngSeed};
use raykeep::{
    Game,
    sim::{Body, Command, Map, Pose, Setup},
    testing::Scene,
};

use super::create_scene_with_legend;

/// A compact map with doors, a push-wall, props and several enemy types.
const MIXED_FEATURES_MAP: &str = "
    1111111111111
    1.n.1.h.1.w.1
    1.>.D.k.U...1
    1g..1.n.1b..1
    11P111D111G11
    1...1.a.|.B.1
    1.n.U.l.1.m.1
    1111111111111";

/// Panics if any body overlaps solid terrain.
pub fn assert_no_wall_overlap(scene: &mut Scene) {
    let world = scene.app.world_mut();
    for (pose, body) in world.query::<(&Pose, &Body)>().iter(world) {
        assert!(
            world.resource::<Map>().fits(body.square(pose)),
            "body overlaps a wall at {pose:?}"
        );
    }
}

fn create_mixed_scene(seed: u64) -> Scene {
    let setup =
        create_scene_with_legend(MIXED_FEATURES_MAP, "[player]\nhealth = { points = 9000 }")
            .setup();
    Scene::start(&Game::new(), Setup { seed, ..setup })
}

/// Returns a strategy for command sequences in which each command repeats for 1 to 49 ticks, like
/// human input.
fn generate_commands() -> impl Strategy<Value = Vec<Command>> {
    let command = (any::<[i8; 2]>(), -900..900i16, any::<[bool; 2]>(), 0..4u8).prop_map(
        |([forward, strafe], turn, [fire, interact], slot)| Command {
            forward,
            strafe,
            turn,
            fire: fire && slot == 0,
            interact,
            slot,
            ..Command::default()
        },
    );
    let held = (command, 1..50usize).prop_map(|(command, ticks)| vec![command; ticks]);
    prop::collection::vec(held, 20..60).prop_map(|runs| runs.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn random_commands_never_move_body_into_wall(seed: u64, commands in generate_commands()) {
        let mut scene = create_mixed_scene(seed);
        commands.into_iter().for_each(|command| assert_no_wall_overlap(scene.tick(command)));
    }

    #[test]
    fn state_hash_depends_only_on_seed_and_commands(seed: u64, commands in generate_commands()) {
        let [mut first, mut second, mut other] = [seed, seed, !seed].map(create_mixed_scene);
        for command in commands {
            prop_assert_eq!(first.tick(command).hash(), second.tick(command).hash());
            other.tick(command);
        }
        prop_assert_ne!(first.all::<Pose>(), other.all::<Pose>());
    }
}
