//! Stable entity ids and actor spawning.

use std::sync::Arc;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::elevation::{get_rest_elevation, needs_elevation};
use crate::{
    content::{Actor, limits::ACTORS},
    grid::Mobility,
    sim::{Activity, Body, CeilingMount, Map, Pose, ProjectileArc, SimApp, Stage, Tally, Tick},
};

/// Entity count at which `spawn_actor` fails: `ACTORS` each for initial actors, doors and runtime
/// spawns.
pub(in crate::sim) const MAX_ENTITIES: usize = 3 * ACTORS;

pub(super) fn plugin(app: &mut App) {
    app.register_resource::<LastId>("last_id")
        .register_state::<Kind>("kind")
        .register_state::<Pose>("pose");
}

/// A stable identifier for a simulation entity. Unlike `Entity`, it is identical across runs and
/// after a load, so components store it and systems sort by it.
#[derive(
    Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Id(pub u32);

/// The name of the definition from which an actor was spawned.
#[derive(Component, Clone, Debug, Deref, PartialEq, Eq, Serialize, Deserialize)]
pub struct Kind(Arc<str>);

#[derive(Resource, Default, Serialize, Deserialize)]
struct LastId(u32);

/// Returns `rows` sorted by `id`. Use it wherever iteration order is observable, as in sampling the
/// RNG or sending damage, because query order changes after a load.
#[doc(alias = "sort_by_id")]
pub fn in_order<T>(rows: impl IntoIterator<Item = T>, id: impl Fn(&T) -> &Id) -> Vec<T> {
    let mut rows: Vec<T> = rows.into_iter().collect();
    // Rows arrive in long sorted runs, which the stable sort merges efficiently.
    rows.sort_by_key(|row| *id(row));
    rows
}

/// Spawns the actor definition `name` at `pose`. Returns `None` if `name` is undefined or the
/// entity limit is reached.
pub fn spawn_actor<'w>(world: &'w mut World, name: &str, pose: Pose) -> Option<EntityWorldMut<'w>> {
    let actor = world.resource::<Stage>().content.actors.get(name)?.clone();
    let id = world.component_id::<Id>()?;
    let sim_archetypes = world.archetypes().iter().filter(|archetype| archetype.contains(id));
    let entity_count: usize = sim_archetypes.map(|archetype| archetype.len()).sum();
    (entity_count < MAX_ENTITIES).then(|| spawn_from_definition(world, &actor, pose))
}

pub(in crate::sim) fn spawn_from_definition<'w>(
    world: &'w mut World,
    actor: &Actor,
    mut pose: Pose,
) -> EntityWorldMut<'w> {
    let (map, body) = (world.resource::<Map>(), actor.get::<Body>());
    if let Some(body) = body {
        pose.position = map.nearest_fit(body.square(&pose));
        // A body that overlaps a ledge starts beside it, not on top of it.
        let (square, step_height) =
            (body.square(&pose), *world.resource::<Stage>().content.rules.step_height);
        let mobility = Mobility { height: *body.height, step_height };
        let floor = map.get_floor_height(pose.cell());
        if map.has_heights() && !mobility.can_enter(floor, map.get_clearance_under(square)) {
            pose.position = map.find_nearby_headroom(square, mobility.height);
        }
    }
    let is_hanging = actor.get::<CeilingMount>().is_some();
    let is_arcing = actor.get::<ProjectileArc>().is_some();
    let elevation = (is_arcing || needs_elevation(map, body))
        .then(|| get_rest_elevation(map, &pose, body, is_hanging));
    world.resource_mut::<Tally>().add_to_totals(actor);
    let (id, activity) = (allocate_id(world), Activity::new_idle(*world.resource::<Tick>()));
    let mut entity = world.spawn((id, Kind(actor.name.clone()), pose, activity));
    if let Some(elevation) = elevation {
        entity.insert(elevation);
    }
    actor.insert_components(&mut entity);
    entity
}

pub(in crate::sim) fn allocate_id(world: &mut World) -> Id {
    let mut last_id = world.resource_mut::<LastId>();
    last_id.0 = last_id.0.wrapping_add(1);
    Id(last_id.0)
}
