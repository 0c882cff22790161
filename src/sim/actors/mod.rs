//! Components common to all actors: identity, collision body and appearance.

mod appearance;
mod body;
mod elevation;
mod flight;
mod identity;
mod motion;
pub(crate) mod roles;
mod spatial_index;

pub use appearance::{Activity, Doing, Glow, Look};
use bevy::prelude::*;
pub use body::{Body, Mover, MoverItem};
pub use elevation::{BodyExtent, BodyExtentItem, CeilingMount, Elevation, Landed, VerticalSpan};
pub(crate) use elevation::{compute_rest_span, get_rest_elevation};
pub use identity::{Id, Kind, in_order, spawn_actor};
pub(super) use identity::{MAX_ENTITIES, allocate_id, spawn_from_definition};
pub use spatial_index::{Crowd, Occupant};

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((
        identity::plugin,
        spatial_index::plugin,
        body::plugin,
        elevation::plugin,
        flight::plugin,
        motion::plugin,
        appearance::plugin,
    ));
}
