//! Sound spatialisation: attenuation, panning and occlusion.

use std::f32::consts::FRAC_PI_4;

use bevy::prelude::*;

use crate::{
    grid::{Cell, EYE_HEIGHT, Flood, Terrain},
    sim::Pose,
};

/// Distance in cells beyond which a sound is inaudible.
pub(super) const MAX_AUDIBLE_DISTANCE: f32 = 28.0;
/// Distance in cells at which the gain is about 0.5.
const HALF_GAIN_DISTANCE: f32 = 7.0;
/// Maximum pan amount, where 1 would silence the opposite channel.
const STEREO_WIDTH: f32 = 0.8;
/// Distance from the source that the occlusion ray excludes, so that a door or wall does not
/// occlude its own sound.
const SOURCE_RADIUS: f32 = 0.75;

/// The stereo gains and low-pass filtering of a sound.
#[derive(Clone, Copy)]
pub(super) struct SpatialParams {
    /// Gains of the left and right channels.
    pub gains: Vec2,
    /// One-pole low-pass coefficient from 0 to 1, where 1 disables filtering.
    pub lowpass_coefficient: f32,
}

impl SpatialParams {
    /// Unity gain and no filtering, for the player's own sounds and the interface.
    pub const NON_SPATIAL: Self = Self { gains: Vec2::ONE, lowpass_coefficient: 1.0 };
}

/// Computes `SpatialParams` for the listener's current pose.
pub(super) struct Spatialiser<'a> {
    pose: Pose,
    terrain: &'a Terrain,
    /// Breadth-first search from the listener, expanded on demand for occluded sounds.
    flood: &'a mut Flood,
}

impl<'a> Spatialiser<'a> {
    pub fn new(pose: Pose, terrain: &'a Terrain, flood: &'a mut Flood) -> Self {
        flood.restart_from(Cell::at(pose.position));
        Self { pose, terrain, flood }
    }

    pub fn spatialise_source(&mut self, source: Vec2) -> SpatialParams {
        let offset = source - self.pose.position;
        let (direction, distance) = (offset.normalize_or_zero(), offset.length());
        let (gain, lowpass_coefficient) = if self.has_line_of_sight(direction, distance) {
            (compute_attenuation(distance), 1.0)
        } else {
            // Use the louder of the path around obstacles and transmission through the wall.
            let transmitted_gain = 0.35 * compute_attenuation(distance);
            let diffracted_gain = self
                .find_path_distance(source)
                .map_or(0.0, |path_distance| 0.8 * compute_attenuation(path_distance));
            if diffracted_gain > transmitted_gain {
                (diffracted_gain, 0.3)
            } else {
                (transmitted_gain, 0.08)
            }
        };

        let facing = self.pose.angle.direction();
        // Panning fades to the centre for sources within one cell.
        let bearing = direction * distance.min(1.0);
        let pan = FRAC_PI_4 * (1.0 + STEREO_WIDTH * bearing.dot(facing.perp()));
        // Stereo cannot encode front and back, so sources behind the listener are low-pass
        // filtered.
        let rear_factor = (-bearing.dot(facing)).max(0.0);
        SpatialParams {
            gains: Vec2::from_angle(pan) * std::f32::consts::SQRT_2 * gain,
            lowpass_coefficient: lowpass_coefficient * (1.0 - 0.55 * rear_factor),
        }
    }

    fn has_line_of_sight(&self, direction: Vec2, distance: f32) -> bool {
        let ray_length = distance.min(MAX_AUDIBLE_DISTANCE) - SOURCE_RADIUS;
        let to_ear_position = |position: Vec2| {
            position.extend(self.terrain.get_floor_height(Cell::at(position)) + EYE_HEIGHT)
        };
        let end_position = self.pose.position + direction * ray_length;
        ray_length <= 0.0
            || self
                .terrain
                .is_clear_3d(to_ear_position(self.pose.position), to_ear_position(end_position))
    }

    /// Returns the path length in cells to `source`, through tiles that propagate sound.
    fn find_path_distance(&mut self, source: Vec2) -> Option<f32> {
        let (source_cell, terrain) = (Cell::at(source), self.terrain);
        self.flood.expand_until(
            |flood| {
                flood.steps(source_cell).is_some()
                    || flood.get_frontier_distance() > Some(MAX_AUDIBLE_DISTANCE as u32)
            },
            |nearer, farther| terrain.can_carry_sound(farther, nearer),
        );
        self.flood.steps(source_cell).map(|steps| steps as f32)
    }
}

fn compute_attenuation(distance: f32) -> f32 {
    (1.0 - (distance / MAX_AUDIBLE_DISTANCE).powi(2)).max(0.0)
        / (1.0 + distance / HALF_GAIN_DISTANCE)
}
