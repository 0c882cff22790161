//! Positions the camera of a level that is drawn but not played.

use bevy::prelude::*;

use crate::{
    grid::Pitch,
    sim::{Elevation, Map, Player, Pose, ViewPitch},
};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Viewpoint {
    pub pose: Pose,
    pub pitch: Pitch,
}

impl Viewpoint {
    /// Moves the player to this viewpoint, standing on the floor of its cell.
    pub fn place_player(&self, world: &mut World) {
        let floor_height = world.resource::<Map>().get_floor_height(self.pose.cell());
        let player = world.query_filtered::<Entity, With<Player>>().single(world);
        let components = (self.pose, ViewPitch(self.pitch), Elevation::from_height(floor_height));
        world.entity_mut(player).insert(components);
    }
}
