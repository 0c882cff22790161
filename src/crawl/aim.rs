//! Auto-aim for crawl mode, in which enemies move freely but the player faces only four directions.

use bevy::prelude::*;

use super::Crawl;
use crate::{
    grid::Angle,
    sim::{Aim, Arsenal, BodyExtent, Controls, Health, Id, Map, Player, Pose, Senses, Stage},
};

/// Maximum auto-aim angle to each side. The four headings overlap slightly, so every direction is
/// covered.
const MAX_AIM_ANGLE: u16 = (46.0 * Angle::PER_DEGREE) as u16;
/// Auto-aim range in cells, for weapons with no `range`.
const DEFAULT_AIM_RANGE: f32 = 20.0;

/// Aims at the nearest enemy in front of the player, or else at the nearest other creature. Fixed
/// bodies are never targeted.
pub(super) fn aim_at_nearest_target(
    player: Query<(&Pose, BodyExtent, &Arsenal), (With<Player>, With<Crawl>)>,
    targets: Query<(&Id, &Pose, BodyExtent, Has<Senses>), (With<Health>, Without<Player>)>,
    (controls, map, stage): (Controls, Res<Map>, Res<Stage>),
    mut aims: EventWriter<Aim>,
) {
    let Some((player_pose, player_extent, arsenal)) =
        player.get_single().ok().filter(|_| controls.fire)
    else {
        return;
    };
    let weapon = stage.content.weapons.get(&arsenal.held);
    let range = weapon.and_then(|weapon| weapon.range).map_or(DEFAULT_AIM_RANGE, |range| *range);
    let eye = player_extent.get_eye_position(player_pose);
    let candidates = targets.iter().filter_map(|(&id, pose, extent, is_enemy)| {
        let (body, offset) = (extent.body, pose.position - player_pose.position);
        let is_visible = |height| map.is_clear_3d(eye, pose.position.extend(height));
        let is_target = !body.fixed
            && offset.length() <= range + body.half()
            && player_pose.angle.turn_to(Angle::of(offset)).unsigned_abs() <= MAX_AIM_ANGLE
            && extent.get_span().get_aim_heights(eye.z).into_iter().any(is_visible);
        // The bit patterns of non-negative floats have the same order as their values.
        is_target.then(|| ((!is_enemy, offset.length().to_bits(), id), offset))
    });
    aims.send_batch(
        candidates.min_by_key(|target| target.0).map(|(_, offset)| Aim(Angle::of(offset))),
    );
}
