//! Spawning, removing and modifying tagged actors.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::execution::ActionExecutor;
use crate::{
    content::{Level, Parts},
    sim::{
        Bounty, Dead, Dying, Effect, Pickup, Setup, Stage, Tally, actors::spawn_from_definition,
    },
};

/// The index in [`Level::spawns`] of a tagged actor, on a level with triggers.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SpawnIndex(pub usize);

/// Spawns the actors that are present when the level of `setup` starts.
pub(in crate::sim) fn spawn_initial_actors(world: &mut World, setup: &Setup) {
    for (spawn_index, spawn) in setup.level.spawns.iter().enumerate() {
        if spawn.is_present_on(setup.difficulty) && !setup.level.script.is_deferred(spawn_index) {
            spawn_level_actor(world, &setup.level, spawn_index);
        }
    }
}

fn spawn_level_actor(world: &mut World, level: &Level, spawn_index: usize) {
    let spawn = &level.spawns[spawn_index];
    let mut entity = spawn_from_definition(world, &spawn.actor, spawn.pose);
    if !level.script.is_empty() && level.script.is_tagged(spawn_index) {
        entity.insert(SpawnIndex(spawn_index));
    }
}

/// Returns the entity of each actor with `tag` and whether it is alive, by spawn index.
fn find_actors(executor: &mut ActionExecutor, tag: &str) -> BTreeMap<usize, (Entity, bool)> {
    let spawn_indices = &executor.level.script.get_targets(tag).spawn_indices;
    let mut actors = executor.world.query::<(&SpawnIndex, Entity, Has<Dying>, Has<Dead>)>();
    (actors.iter(executor.world))
        .filter(|(index, ..)| spawn_indices.binary_search(&index.0).is_ok())
        .map(|(index, entity, is_dying, is_dead)| (index.0, (entity, !is_dying && !is_dead)))
        .collect()
}

pub(super) fn spawn_deferred_actors(executor: &mut ActionExecutor, tag: &str) {
    let (level, difficulty) = (executor.level, executor.world.resource::<Stage>().difficulty);
    let present_actors = find_actors(executor, tag);
    for &spawn_index in &level.script.get_targets(tag).spawn_indices {
        let spawn = &level.spawns[spawn_index];
        if !spawn.is_present_on(difficulty) || !level.script.is_deferred(spawn_index) {
            continue;
        }
        match present_actors.get(&spawn_index) {
            Some((_, true)) => continue,
            // Replacing the corpse bounds the entity count of a repeating trigger.
            Some(&(corpse, false)) => _ = executor.world.despawn(corpse),
            None => {}
        }
        spawn_level_actor(executor.world, level, spawn_index);
        executor.world.send_event(Effect::at("glint", spawn.pose.position));
        let mut state = executor.get_state_mut();
        state.spawned_actors.insert(spawn_index);
        state.removed_actors.remove(&spawn_index);
    }
}

pub(super) fn remove_actors(executor: &mut ActionExecutor, tag: &str) {
    for (spawn_index, (entity, is_alive)) in find_actors(executor, tag) {
        executor.world.despawn(entity);
        executor.get_state_mut().removed_actors.insert(spawn_index);
        // The tally stays completable.
        let (actor, mut tally) =
            (&executor.level.spawns[spawn_index].actor, executor.world.resource_mut::<Tally>());
        let is_kill = is_alive && actor.get::<Bounty>().is_some();
        let is_treasure = actor.get::<Pickup>().is_some_and(|pickup| pickup.treasure);
        tally.kills.total = tally.kills.total.saturating_sub(is_kill.into());
        tally.treasure.total = tally.treasure.total.saturating_sub(is_treasure.into());
    }
}

pub(super) fn modify_actors(executor: &mut ActionExecutor, tag: &str, overrides: &Parts) {
    let content = executor.world.resource::<Stage>().content.clone();
    for (spawn_index, (entity, is_alive)) in find_actors(executor, tag) {
        if is_alive {
            let (actor, mut entity) =
                (&executor.level.spawns[spawn_index].actor, executor.world.entity_mut(entity));
            actor.modify_entity(&mut entity, overrides, &content.vocabulary);
        }
    }
}
