//! Fixed-point vertical angles.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::Angle;

/// An angle above the horizontal, in the units of [`Angle`]. It is negative below the horizontal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Pitch(pub i16);

impl Pitch {
    /// The maximum view pitch in each direction: 50°.
    pub const MAX: Self = Self((50.0 * Angle::PER_DEGREE) as i16);

    /// Returns the pitch nearest to `degrees`.
    pub fn from_degrees(degrees: f32) -> Self {
        Self(Angle::from_degrees(degrees).0 as i16)
    }

    /// Returns the pitch of a line that rises by `slope` cells per horizontal cell.
    pub fn from_slope(slope: f32) -> Self {
        Self(Angle::of(Vec2::new(1.0, slope)).0 as i16)
    }

    /// Returns the pitch in degrees.
    pub fn to_degrees(self) -> f32 {
        f32::from(self.0) / Angle::PER_DEGREE
    }

    /// Returns the unit direction: its horizontal length in x, and its rise in y.
    pub fn get_direction(self) -> Vec2 {
        Angle(self.0 as u16).direction()
    }

    /// Returns the rise per horizontal cell, which is the tangent.
    pub fn get_slope(self) -> f32 {
        let direction = self.get_direction();
        direction.y / direction.x
    }

    /// Returns this pitch raised by `delta` units, clamped to [`Pitch::MAX`] in each direction.
    pub fn add_clamped(self, delta: i16) -> Self {
        Self(self.0.saturating_add(delta).clamp(-Self::MAX.0, Self::MAX.0))
    }
}
