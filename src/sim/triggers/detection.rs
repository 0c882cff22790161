//! Tests each trigger's event at the end of a tick, and schedules the actions of those that fire.

use std::collections::{BTreeMap, BTreeSet};

use bevy::{
    ecs::system::{SystemParam, SystemState},
    prelude::*,
};

use super::{ScriptState, SpawnIndex, execution::Teleported, state::TriggerRun};
use crate::{
    content::{Condition, Consequence, Trigger},
    grid::{Cell, EYE_HEIGHT, Impact, ImpactSurface, Tile},
    sim::{
        Body, Controls, Elevation, Health, Map, Pickup, PlayerLocation, PlayerLocator, Pose, Sound,
        Stage, Tick, Used, player::VERTICAL_REACH,
    },
};

/// Minimum half-width of an actor for the Use action, in cells.
const MIN_USE_HALF_WIDTH: f32 = 0.35;
/// Depth behind an impact, in cells, at which the cell that was hit is sampled.
const IMPACT_SAMPLE_DEPTH: f32 = 0.005;

/// Sent when the player's shot or projectile hits a wall or an actor directly.
#[derive(Event, Clone, Copy, Debug)]
pub(in crate::sim) enum ShotHit {
    Wall(Cell),
    Actor(Entity),
}

impl ShotHit {
    /// Returns the event for an `impact` of the ray from `origin` along `direction`, if it is with
    /// a wall, door or push-wall.
    pub fn from_impact(impact: Impact, origin: Vec3, direction: Vec3) -> Option<Self> {
        let point = origin + direction * impact.distance;
        let sample =
            point.truncate() + direction.truncate().normalize_or_zero() * IMPACT_SAMPLE_DEPTH;
        (impact.surface == ImpactSurface::Wall).then(|| Self::Wall(Cell::at(sample)))
    }
}

type TaggedActorData = (
    (Entity, &'static SpawnIndex, &'static Pose),
    (Option<&'static Health>, Option<&'static Body>, Option<&'static Elevation>),
);

/// The simulation state that conditions depend on.
#[derive(SystemParam)]
pub(super) struct ConditionInputs<'w, 's> {
    states: Query<'w, 's, (Entity, &'static ScriptState)>,
    actors: Query<'w, 's, TaggedActorData>,
    player: PlayerLocator<'w, 's>,
    controls: Controls<'w>,
    stage: Res<'w, Stage>,
    map: Res<'w, Map>,
    now: Res<'w, Tick>,
    uses: Res<'w, Events<Used>>,
    shot_hits: Res<'w, Events<ShotHit>>,
    teleports: Res<'w, Events<Teleported>>,
}

struct ConditionEvaluator<'a, 'w, 's> {
    inputs: &'a ConditionInputs<'w, 's>,
    state: &'a ScriptState,
    player: PlayerLocation,
    /// The entity and health of each tagged actor that is present, by spawn index. A corpse has no
    /// health.
    actors: BTreeMap<usize, (Entity, Option<&'a Health>)>,
}

impl ConditionEvaluator<'_, '_, '_> {
    fn is_condition_met(&self, trigger_index: usize, trigger: &Trigger) -> bool {
        let ConditionInputs { stage, now, uses, shot_hits, teleports, .. } = self.inputs;
        let (state, script) = (self.state, &stage.level.script);
        let has_cell = |tag, cell| script.get_targets(tag).contains_cell(cell);
        let is_inside = |tag| has_cell(tag, self.player.pose.cell());
        let was_inside = |tag| state.player_cell.is_some_and(|cell| has_cell(tag, cell));
        let iter_entities = |tag| {
            let spawn_indices = script.get_targets(tag).spawn_indices.iter();
            spawn_indices.filter_map(|index| Some(self.actors.get(index)?.0))
        };
        let iter_spawns = |tag| {
            let spawn_indices = script.get_targets(tag).spawn_indices.iter();
            (spawn_indices.map(|&index| (index, &stage.level.spawns[index])))
                .filter(|(_, spawn)| spawn.is_present_on(stage.difficulty))
        };
        let iter_mortal_indices = |tag| {
            iter_spawns(tag).filter_map(|(index, it)| it.actor.get::<Health>().map(|_| index))
        };
        let has_spawned =
            |index| !script.is_deferred(index) || state.spawned_actors.contains(&index);
        let get_health = |index| self.actors.get(&index).and_then(|(_, health)| *health);
        match &trigger.condition {
            Condition::Use(tag) => {
                uses.iter_current_update_events().any(|used| has_cell(tag, used.cell))
                    || self.inputs.controls.interact
                        && iter_entities(tag).any(|entity| self.is_in_use_range(entity))
            }
            Condition::Shoot(tag) => shot_hits.iter_current_update_events().any(|hit| match *hit {
                ShotHit::Wall(cell) => has_cell(tag, cell),
                ShotHit::Actor(target) => iter_entities(tag).any(|entity| entity == target),
            }),
            Condition::Enter(tag) => {
                let is_teleport = |it: &Consequence| matches!(it, Consequence::Teleport(_));
                // Otherwise a pair of teleporters would return the player at once.
                is_inside(tag)
                    && !was_inside(tag)
                    && (teleports.is_empty() || !trigger.consequences.iter().any(is_teleport))
            }
            Condition::Leave(tag) => was_inside(tag) && !is_inside(tag),
            Condition::Inside(tag) => is_inside(tag),
            Condition::Death(tag) => {
                iter_mortal_indices(tag).all(|it| has_spawned(it) && get_health(it).is_none())
            }
            Condition::Pickup(tag) => iter_spawns(tag).any(|(index, spawn)| {
                has_spawned(index)
                    && !self.actors.contains_key(&index)
                    && !state.removed_actors.contains(&index)
                    && spawn.actor.get::<Pickup>().is_some()
            }),
            Condition::HealthBelow { tag, share } => iter_mortal_indices(tag).any(|index| {
                has_spawned(index)
                    && !state.removed_actors.contains(&index)
                    && get_health(index).is_none_or(|health| health.share() < **share)
            }),
            Condition::Time(time) => {
                **now >= state.fire_ticks.get(&trigger_index).copied().unwrap_or_default() + *time
            }
            Condition::Flag(name) => state.is_flag_set(name),
            Condition::Unknown => false,
        }
    }

    /// Returns whether the player faces the actor `entity`, within reach and with line of sight.
    fn is_in_use_range(&self, entity: Entity) -> bool {
        let Ok(((_, _, pose), (_, body, elevation))) = self.inputs.actors.get(entity) else {
            return false;
        };
        let (offset, direction) =
            (pose.position - self.player.pose.position, self.player.pose.angle.direction());
        let half_width = body.map_or(0.0, Body::half).max(MIN_USE_HALF_WIDTH);
        let reach = *self.inputs.stage.content.rules.use_reach + half_width;
        let height = elevation.map_or(0.0, |elevation| elevation.height);
        (-half_width..=reach).contains(&offset.dot(direction))
            && offset.perp_dot(direction).abs() <= half_width
            && (height - self.player.span.bottom).abs() < VERTICAL_REACH
            && (self.inputs.map).is_clear_3d(
                self.player.get_eye_position(),
                pose.position.extend(height + EYE_HEIGHT),
            )
    }
}

pub(super) fn fire_triggers(world: &mut World, inputs: &mut SystemState<ConditionInputs>) {
    let inputs = inputs.get(world);
    let (Some((entity, state)), Some(player)) =
        (inputs.states.iter().next(), inputs.player.get_location())
    else {
        return;
    };
    let actors = (inputs.actors.iter())
        .map(|((entity, index, _), (health, ..))| (index.0, (entity, health)))
        .collect();
    let evaluator = ConditionEvaluator { inputs: &inputs, state, player, actors };
    let (mut fired_indices, mut released_indices) = (Vec::new(), Vec::new());
    let (level, now) = (inputs.stage.level.clone(), *inputs.now);
    for (index, trigger) in level.script.triggers.iter().enumerate() {
        if state.is_running(index) || !trigger.repeat && state.has_fired(index) {
            continue;
        }
        let is_active = trigger.requires.iter().all(|flag| state.is_flag_set(flag))
            && !trigger.unless.iter().any(|flag| state.is_flag_set(flag))
            && trigger.event.is_active(world, evaluator.is_condition_met(index, trigger));
        match (is_active, state.latched_triggers.contains(&index)) {
            (true, false) => fired_indices.push(index),
            (false, true) => released_indices.push(index),
            _ => {}
        }
    }
    let player_cell = Some(player.pose.cell());
    // Unchanged state is not hashed again.
    if fired_indices.is_empty() && released_indices.is_empty() && state.player_cell == player_cell {
        return;
    }

    let mut state = world.get_mut::<ScriptState>(entity).expect("`entity` should have the state");
    state.player_cell = player_cell;
    released_indices.iter().for_each(|index| _ = state.latched_triggers.remove(index));
    let mut switch_tags = BTreeSet::new();
    for index in fired_indices {
        let trigger = &level.script.triggers[index];
        let is_first_run = state.fire_ticks.insert(index, now).is_none();
        state.runs.insert(index, TriggerRun { next_step: 0, resume_tick: now, is_first_run });
        let is_paced = trigger.condition.is_momentary()
            || matches!(trigger.condition, Condition::Time(_))
            || trigger.has_delay();
        if trigger.repeat && !is_paced {
            state.latched_triggers.insert(index);
        }
        switch_tags.extend(trigger.get_switch_tag());
    }
    for &tag in &switch_tags {
        if !state.surfaces.active_switches.remove(tag) {
            state.surfaces.active_switches.insert(tag.into());
        }
    }
    let mut cells = switch_tags.iter().flat_map(|tag| &level.script.get_targets(tag).cells);
    if cells.any(|&cell| level.terrain.tile(cell) == Tile::Wall) {
        world.send_event(Sound::here("switch"));
    }
}
