//! Camera and face shading for crawl mode: the camera is at the back of the cell, and side passages
//! are brightened.

use std::sync::Arc;

use bevy::prelude::*;

use super::Crawl;
use crate::{
    grid::{Hit, Terrain, Tile},
    raycast::Camera,
    sim::{Player, Stage},
    view::Lens,
};

/// Upward offset of the horizon, as a fraction of the view height.
const HORIZON_OFFSET: f32 = 0.06;
/// Distance of the camera behind the player, in cells, so that an adjacent wall does not fill the
/// view.
const CAMERA_BACK_OFFSET: f32 = 0.36;
/// Fog distance for levels without fog, which is needed to darken floor and sky towards the
/// horizon.
const DEFAULT_FOG_DISTANCE: f32 = 14.0;
/// Shade factors for walls at a grazing angle, and for camera-facing walls in side passages.
const SIDE_WALL_SHADE: f32 = 0.7;
const PASSAGE_WALL_SHADE: f32 = 1.25;

pub(super) fn configure_lens(
    mut lens: ResMut<Lens>,
    crawl_player: Query<(), (With<Player>, With<Crawl>)>,
    stage: Res<Stage>,
) {
    if crawl_player.is_empty() {
        return;
    }
    let Lens { camera, atmosphere, face_shader, .. } = &mut *lens;
    camera.position -= camera.direction * CAMERA_BACK_OFFSET;
    camera.horizon -= HORIZON_OFFSET;
    atmosphere.fog_on_sky = true;
    if atmosphere.fog_distance == 0.0 {
        atmosphere.fog_distance = DEFAULT_FOG_DISTANCE;
    }
    let level = stage.level.clone();
    *face_shader = Some(Arc::new(move |hit, camera| {
        Vec3::splat(compute_face_shade(&level.terrain, hit, camera))
    }));
}

/// Returns the shade factor of `hit`. It is continuous in the camera pose, so it does not flicker
/// during a step or turn.
fn compute_face_shade(terrain: &Terrain, hit: &Hit, camera: &Camera) -> f32 {
    let facing = hit.face.direction().dot(camera.direction).min(0.0).powi(2);
    let lateral_distance =
        hit.face.axis().across().of(hit.cell.centre() - camera.position).abs().min(1.0);
    let is_passage = terrain.tile(hit.cell.step(hit.face).step(hit.face)) != Tile::Open;
    SIDE_WALL_SHADE
        .lerp(if is_passage { 1.0.lerp(PASSAGE_WALL_SHADE, lateral_distance) } else { 1.0 }, facing)
}
