//! The current terrain of the level.

use bevy::{ecs::system::RunSystemOnce, prelude::*};

use super::{doors::sync_doors_to_map, push_walls::sync_push_walls_to_map};
use crate::{grid::Terrain, sim::triggers::sync_heights_to_map};

/// The current collision map. The door and push-wall systems update it.
#[derive(Resource, Deref, DerefMut)]
pub struct Map(pub(in crate::sim) Terrain);

/// Updates `Map` to match the restored doors, push-walls, floors and ceilings.
pub(in crate::sim) fn sync_map(world: &mut World) {
    world.run_system_once(sync_heights_to_map);
    world.run_system_once(sync_doors_to_map);
    world.run_system_once(sync_push_walls_to_map);
}
