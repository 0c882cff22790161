//! Intersection of the player's shots with bodies, and aim assist.

use bevy::prelude::*;

use crate::{
    grid::{Pitch, Terrain},
    sim::{BodyExtent, Health, Id, Player, Pose, VerticalSpan},
};

pub(super) type TargetQuery<'w, 's> = Query<
    'w,
    's,
    (Entity, &'static Id, &'static Pose, BodyExtent),
    (With<Health>, Without<Player>),
>;

/// The path of a shot. Distances along it are horizontal.
#[derive(Clone, Copy)]
pub(super) struct ShotRay {
    pub origin: Vec3,
    /// The horizontal unit direction.
    pub direction: Vec2,
    /// The rise per horizontal cell.
    pub slope: f32,
}

impl ShotRay {
    pub fn get_direction_3d(self) -> Vec3 {
        self.direction.extend(self.slope)
    }

    pub fn get_point(self, distance: f32) -> Vec3 {
        self.origin + self.get_direction_3d() * distance
    }

    /// Converts `length` along the ray to a horizontal distance.
    pub fn to_horizontal_distance(self, length: f32) -> f32 {
        length / (1.0 + self.slope * self.slope).sqrt()
    }

    /// Returns the distances of `position` along the ray and from it, in the floor plane.
    fn project_position(self, position: Vec2) -> (f32, f32) {
        let offset = position - self.origin.truncate();
        (offset.dot(self.direction), offset.perp_dot(self.direction).abs())
    }

    /// Returns the first distance from `near` to `far` at which the ray's height is within `span`.
    fn clip_to_span(self, near: f32, far: f32, span: VerticalSpan) -> Option<f32> {
        let near_height = self.get_point(near).z;
        let nearest_height = near_height.max(span.bottom).min(span.top);
        if nearest_height == near_height {
            return Some(near);
        }
        let distance = (nearest_height - self.origin.z) / self.slope;
        (near..=far).contains(&distance).then_some(distance)
    }

    /// Returns the best point of a body at `position` that is visible from the ray's origin.
    fn find_visible_point(self, map: &Terrain, position: Vec2, span: VerticalSpan) -> Option<Vec3> {
        let ray_height = self.get_point(self.origin.truncate().distance(position)).z;
        let points = span.get_aim_heights(ray_height).map(|height| position.extend(height));
        points.into_iter().find(|&point| map.is_clear_3d(self.origin, point))
    }

    /// Returns the nearest target that the ray hits within `max_distance`, and its distance. Falls
    /// back to the nearest visible non-static target within `assist` cells of the ray per cell of
    /// distance.
    pub fn find_nearest_target(
        self,
        targets: &TargetQuery,
        map: &Terrain,
        max_distance: f32,
        assist: f32,
    ) -> Option<(Entity, f32)> {
        let hits = targets.iter().filter_map(|(entity, id, pose, extent)| {
            let (forward_distance, lateral_distance) = self.project_position(pose.position);
            let (radius, margin) = (extent.body.half(), assist * forward_distance);
            if forward_distance <= 0.0 || lateral_distance > radius + margin {
                return None;
            }
            let half_chord =
                (radius * radius - lateral_distance * lateral_distance).max(0.0).sqrt();
            let (near, far) =
                ((forward_distance - half_chord).max(0.0), forward_distance + half_chord);
            let span = extent.get_span();
            let direct_distance =
                self.clip_to_span(near, far, span).filter(|_| lateral_distance <= radius);
            let distance = direct_distance.unwrap_or(near);
            let is_hit = distance <= max_distance
                && (direct_distance.is_some()
                    || !extent.body.fixed
                        && span.get_distance(self.get_point(near).z) <= margin
                        && self.find_visible_point(map, pose.position, span).is_some());
            is_hit.then_some((direct_distance.is_none(), distance, *id, entity))
        });
        let nearest =
            hits.min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)).then(a.2.cmp(&b.2)));
        nearest.map(|(_, distance, _, entity)| (entity, distance))
    }

    /// Returns the point to which vertical aim assist pitches the shot: on the nearest visible
    /// target along the heading, at any pitch up to [`Pitch::MAX`]. Static bodies are targeted only
    /// if no other is, and non-solid bodies only if `is_hitscan`. `range` is measured along the
    /// shot, and `assist` widens non-static targets as in [`ShotRay::find_nearest_target`].
    pub fn find_assisted_point(
        self,
        targets: &TargetQuery,
        map: &Terrain,
        (range, assist): (f32, f32),
        is_hitscan: bool,
    ) -> Option<Vec3> {
        let max_slope = Pitch::MAX.get_slope();
        let candidates = targets.iter().filter_map(|(_, id, pose, extent)| {
            let (forward_distance, lateral_distance) = self.project_position(pose.position);
            let (body, radius) = (extent.body, extent.body.half());
            let margin = if body.fixed { 0.0 } else { assist * forward_distance };
            if forward_distance <= 0.0
                || lateral_distance > radius + margin
                || !(is_hitscan || body.solid)
            {
                return None;
            }
            let point = self.find_visible_point(map, pose.position, extent.get_span())?;
            let is_reachable = point.distance(self.origin) - radius <= range
                && (point.z - self.origin.z).abs() <= max_slope * (forward_distance + radius);
            // The bit patterns of positive floats have the same order as their values.
            is_reachable.then_some(((body.fixed, forward_distance.to_bits(), *id), point))
        });
        candidates.min_by_key(|candidate| candidate.0).map(|(_, point)| point)
    }
}
