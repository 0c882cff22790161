//! Level initialisation.

use bevy::prelude::*;

use super::{
    Body, Crowd, Id, Map, Paths, Random, Setup, Stage, ai, level, player, registry, state, triggers,
};

/// Resets `world` and spawns the initial state of the level in `setup`.
pub fn start_level(world: &mut World, setup: Setup) {
    reset_world(world, setup);
    let setup = Setup::clone(world.resource::<Stage>());
    world.insert_resource(Random::from_seed(setup.seed));
    player::spawn_player(world, &setup);
    level::spawn_structures(world, &setup.level);
    triggers::spawn_initial_actors(world, &setup);
    triggers::start_script(world, &setup.level.script);
}

/// Despawns all simulation entities, resets registered resources, and loads the terrain of `setup`.
pub(super) fn reset_world(world: &mut World, mut setup: Setup) {
    setup.content = setup.content.resolve_for_level(&setup.level, setup.difficulty);
    let stale_entities: Vec<Entity> =
        world.query_filtered::<Entity, With<Id>>().iter(world).collect();
    for entity in stale_entities {
        world.despawn(entity);
    }
    state::reset_resources(world);
    registry::clear_tick_events(world);
    let (width, height) = (setup.level.width(), setup.level.height());
    world.insert_resource(Crowd::new(width, height));
    world.insert_resource(Paths::new(
        width,
        height,
        Body::default().get_mobility(&setup.content.rules),
    ));
    world.insert_resource(ai::NoiseFloodFill::new(width, height));
    world.insert_resource(Map(setup.level.terrain.clone()));
    let stage = Stage::new(setup, world.get_resource());
    world.insert_resource(stage);
}
