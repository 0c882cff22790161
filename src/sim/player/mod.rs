//! Player systems: movement, interaction, weapons and pickups.

mod armour;
mod arsenal;
mod carry;
mod footsteps;
mod hitscan;
mod interaction;
mod location;
mod look;
mod movement;
mod pickups;
mod power_ups;
mod targeting;

use std::collections::BTreeSet;

pub use armour::{Armour, ArmourPickup};
pub use arsenal::{Arsenal, Fired, Handling};
use bevy::prelude::*;
pub use carry::Carry;
pub use footsteps::SteppedOn;
pub use hitscan::Aim;
pub use interaction::Used;
pub(crate) use interaction::VERTICAL_REACH;
pub use location::{PlayerLocation, PlayerLocator};
pub use look::ViewPitch;
pub use movement::{Running, Walk};
pub(crate) use pickups::{PICKUP_RANGE, can_reach_pickup};
pub use pickups::{PickedUp, Pickup};
pub use power_ups::{PowerUp, PowerUpFactors, PowerUps};
use serde::{Deserialize, Serialize};

use super::{Body, Elevation, Map, Pose, Setup, SimApp, actors};
use crate::grid::{Cell, Square};

pub(super) fn plugin(app: &mut App) {
    app.register_state::<Player>("player");
    app.add_plugins((
        movement::plugin,
        look::plugin,
        interaction::plugin,
        footsteps::plugin,
        pickups::plugin,
        arsenal::plugin,
        hitscan::plugin,
        armour::plugin,
        power_ups::plugin,
    ));
}

/// Marks the player's actor, and stores the collected keys and score.
#[derive(Component, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Player {
    /// The names of the collected keys.
    pub keys: BTreeSet<String>,
    /// The accumulated score.
    pub score: u32,
    /// The cell occupied on the previous tick.
    cell: Cell,
}

/// Moves the player to the nearest valid position if inside a wall or out of bounds, and onto the
/// floor there.
pub(crate) fn resolve_player_collision(world: &mut World) {
    let mut player = world.query_filtered::<(Entity, &Pose, Option<&Body>), With<Player>>();
    let Ok((entity, &pose, body)) = player.get_single(world) else { return };
    let square = body.cloned().unwrap_or_default().square(&pose);
    let position = world.resource::<Map>().nearest_fit(square);
    let mut player = world.entity_mut(entity);
    player.insert(Pose { position, ..pose });
    if player.contains::<Elevation>() {
        let floor = player
            .world()
            .resource::<Map>()
            .get_clearance_under(Square { centre: position, ..square })
            .floor;
        player.insert(Elevation::from_height(floor));
    }
}

pub(super) fn spawn_player(world: &mut World, setup: &Setup) {
    let level = &setup.level;
    let mut player = actors::spawn_from_definition(world, &level.player, level.start);
    // Start with an invalid cell, so that `SteppedOn` is sent for the spawn cell.
    player.insert(Player { cell: Cell::new(-1, -1), ..default() });
    if let Some(mut arsenal) = player.get_mut::<Arsenal>() {
        *arsenal = Arsenal::from_level(level, &setup.content);
    }
    if let Some(carry) = &setup.carry {
        carry.apply_to_player(&mut player, &setup.content);
    }
}
