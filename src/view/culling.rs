//! Groups nearby actors into clusters with bounding boxes, so that a frame can cull a whole cluster
//! with one test.

use bevy::prelude::*;

use super::Prepare;
use crate::{
    raycast::PendingFrame,
    sim::{Elevation, Glow, Look, Player, Pose, Stage, Tick},
};

/// Actors per cluster. A level lists its actors in row-major order, so consecutive actors are
/// usually close together.
const CLUSTER_SIZE: usize = 32;
/// Maximum distance between an actor's interpolated and latest position, in cells.
const INTERPOLATION_MARGIN: f32 = 1.0;

pub(super) fn plugin(app: &mut App) {
    let is_stale = resource_changed::<Tick>.or_else(resource_changed::<Stage>);
    app.init_resource::<CullingList>().add_systems(Prepare, rebuild_culling_list.run_if(is_stale));
}

/// All non-player actors that have a sprite or a light, as of the last tick.
#[derive(Resource, Default)]
pub(super) struct CullingList {
    entries: Vec<CullingEntry>,
    /// Minimum and maximum corner of each cluster's bounding box, including sprite and light radii.
    cluster_bounds: Vec<[Vec2; 2]>,
}

struct CullingEntry {
    entity: Entity,
    position: Vec2,
    /// Bounding radius of its sprite and light, in cells.
    radius: f32,
    /// An upper bound on the height of its sprite and light.
    top: f32,
}

impl CullingList {
    /// Yields the actors whose sprite or light may be visible in `pending_frame`.
    pub fn iter_visible(&self, pending_frame: &PendingFrame) -> impl Iterator<Item = Entity> {
        (self.entries.chunks(CLUSTER_SIZE).zip(&self.cluster_bounds))
            .filter(|(_, bounds)| pending_frame.is_box_visible(**bounds))
            .flat_map(|(entries, _)| entries)
            .filter(|entry| {
                pending_frame.is_cylinder_visible(entry.position, entry.radius, entry.top)
            })
            .map(|entry| entry.entity)
    }
}

fn rebuild_culling_list(
    culling_list: ResMut<CullingList>,
    actors: Query<(Entity, &Pose, Option<&Elevation>, AnyOf<(&Look, &Glow)>), Without<Player>>,
    stage: Res<Stage>,
    mut max_sprite_size: Local<Vec2>,
) {
    if stage.is_changed() {
        *max_sprite_size = (stage.level.iter_figures(&stage.content))
            .map(|figure| Vec2::new(figure.compute_max_width(), figure.span))
            .fold(Vec2::ZERO, Vec2::max);
    }
    let CullingList { entries, cluster_bounds } = culling_list.into_inner();
    entries.clear();
    actors.iter().for_each(|(entity, pose, elevation, (look, glow))| {
        let sprite_radius = look.map_or(0.0, |look| *look.scale * max_sprite_size.x / 2.0);
        let radius = glow.map_or(sprite_radius, |glow| glow.radius.max(sprite_radius))
            + INTERPOLATION_MARGIN;
        let top = elevation.map_or(0.0, |elevation| elevation.height)
            + look.map_or(0.0, |look| *look.lift + *look.scale * max_sprite_size.y)
            + radius;
        entries.push(CullingEntry { entity, position: pose.position, radius, top });
    });
    cluster_bounds.clear();
    cluster_bounds.extend(entries.chunks(CLUSTER_SIZE).map(|entries| {
        entries.iter().fold([Vec2::MAX, Vec2::MIN], |[min_corner, max_corner], entry| {
            [
                min_corner.min(entry.position - entry.radius),
                max_corner.max(entry.position + entry.radius),
            ]
        })
    }));
}
