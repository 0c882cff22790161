//! Actor AI: perception and movement components. An actor definition may combine any of them.

mod cover;
mod flow_field;
mod infighting;
mod pursue;
mod roam;
mod senses;

use bevy::prelude::*;
pub use cover::TakeCover;
pub(super) use cover::can_walk_straight;
pub use flow_field::Paths;
pub use infighting::Provoked;
pub(super) use infighting::Rivalry;
pub use pursue::{Chase, Flee, KeepDistance, Stand};
pub use roam::{Patrol, Wander};
pub(super) use senses::NoiseFloodFill;
pub use senses::Senses;

pub(super) fn plugin(app: &mut App) {
    // Pursuit systems run after roaming systems, so they override them once an actor is alert.
    app.add_plugins((
        senses::plugin,
        flow_field::plugin,
        roam::plugin,
        pursue::plugin,
        cover::plugin,
        infighting::plugin,
    ));
}
