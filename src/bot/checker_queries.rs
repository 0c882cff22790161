//! Asks the checker for routes from the current state of the world.

use bevy::prelude::*;

use super::context::BotContext;
use crate::{
    checker::{self, Condition, OptionalGoal, Progress, RouteSegment},
    grid::Tile,
    sim::{Bounty, ScriptState, Tick, roles},
};

pub(super) fn find_tagged_actor(context: &BotContext, spawn: usize) -> Option<Entity> {
    context
        .index
        .tagged_actors
        .get(&spawn)
        .copied()
        .filter(|&entity| context.activities.contains(entity))
}

/// Returns whether the actor of `spawn` has appeared, and has been killed, collected or removed.
pub(super) fn is_gone(context: &BotContext, state: &ScriptState, spawn: usize) -> bool {
    let level = &context.stage.level;
    let was_destructible = roles::is_destructible(&*level.spawns[spawn].actor);
    (!level.script.is_deferred(spawn) || state.has_spawned(spawn))
        && find_tagged_actor(context, spawn)
            .is_none_or(|entity| was_destructible && !context.targets.contains(entity))
}

/// Returns the checker's route to an exit.
pub(super) fn compute_route(context: &BotContext, state: &ScriptState) -> Vec<RouteSegment> {
    let (level, difficulty) = (&context.stage.level, context.stage.difficulty);
    call_with_progress(context, state, |progress| {
        // The triggers that fire on the first tick have yet to run, and the checker predicts them.
        let progress = (context.now > Tick(1)).then_some(progress);
        checker::find_route(level, context.get_content(), difficulty, progress)
    })
}

/// Returns a goal that satisfies `is_allowed` and may add to the tally, and the route to it.
pub(super) fn compute_optional_route(
    context: &BotContext,
    state: &ScriptState,
    is_allowed: impl Fn(&OptionalGoal) -> bool,
) -> Option<(OptionalGoal, Vec<RouteSegment>)> {
    let enemies = context.targets.iter().filter(|target| target.components.contains::<Bounty>());
    let treasures = context.pickups.iter().filter(|(_, pickup)| pickup.treasure);
    let poses = enemies.map(|enemy| enemy.pose).chain(treasures.map(|(pose, _)| pose));
    let mut targets: Vec<Vec2> = poses.map(|pose| pose.position).collect();
    targets.sort_by(|a, b| a.distance(context.position).total_cmp(&b.distance(context.position)));
    call_with_progress(context, state, |progress| {
        checker::find_optional_route(&context.stage, progress, &targets, is_allowed)
    })
}

/// Calls `query` with the current state of the world.
fn call_with_progress<T>(
    context: &BotContext,
    state: &ScriptState,
    query: impl FnOnce(Progress) -> T,
) -> T {
    let (level, arsenal) = (&context.stage.level, context.avatar.arsenal);
    let is_present = |spawn| {
        (!level.script.is_deferred(spawn) || state.has_spawned(spawn)) && !state.was_removed(spawn)
    };
    let evaluate_condition = |condition: Condition| {
        Some(match condition {
            Condition::Armed => context.is_armed(),
            Condition::HasKey(name) => context.avatar.player.keys.contains(name),
            Condition::HasWeapon(name) => arsenal?.weapons.iter().any(|weapon| weapon == name),
            Condition::HasAmmo(kind) => arsenal?.rounds(kind) > 0,
            Condition::Vacant(cell) => context.map.tile(cell) == Tile::Open,
            Condition::Pushed(home) => context
                .push_walls
                .iter()
                .any(|(_, wall)| wall.home == home && wall.heading.is_some()),
            Condition::Flag(name) => state.is_flag_set(name),
            Condition::Fired(index) => state.has_fired(index),
            Condition::Released(cell) => !context.get_door(cell)?.is_held_shut(),
            Condition::Unlocked(cell) => context.get_door(cell)?.key.is_none(),
            Condition::Present(spawn) => is_present(spawn),
            Condition::Absent(spawn) => {
                let body =
                    find_tagged_actor(context, spawn).and_then(|it| context.bodies.get(it).ok());
                body.is_none_or(|(_, _, extent)| !extent.body.solid)
            }
            Condition::Consumed(spawn) => is_present(spawn) && is_gone(context, state, spawn),
            Condition::Gone(spawn) => is_gone(context, state, spawn),
            Condition::Collected(_)
            | Condition::Exited
            | Condition::Entered(_)
            | Condition::Passage(..) => return None,
        })
    };
    query(Progress {
        position: context.position,
        terrain: &context.map,
        evaluate_condition: &evaluate_condition,
    })
}
