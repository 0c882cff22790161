//! Fixed-point angles with exact wrapping and deterministic direction vectors.

use std::f32::consts::TAU;

use glam::Vec2;
use serde::{Deserialize, Serialize};

/// An angle in units of 1/65,536 of a turn. Zero is east and a quarter turn is south.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Angle(pub u16);

impl Angle {
    /// Angle units per degree.
    pub const PER_DEGREE: f32 = 65536.0 / 360.0;
    /// Angle units in 90°.
    pub const QUARTER: i16 = 1 << 14;

    /// Returns the angle nearest to `degrees`, which may be negative or above 360.
    pub fn from_degrees(degrees: f32) -> Self {
        Self((degrees * Self::PER_DEGREE).round() as i64 as u16)
    }

    /// Returns the angle in degrees, in `0.0..360.0`.
    pub fn degrees(self) -> f32 {
        f32::from(self.0) * (360.0 / 65536.0)
    }

    /// Returns the angle of `vector`.
    #[doc(alias = "from_vector")]
    pub fn of(vector: Vec2) -> Self {
        Self::from_degrees(libm::atan2f(vector.y, vector.x) * (360.0 / TAU))
    }

    /// Returns the unit direction vector, which is exact for the four axis directions.
    pub fn direction(self) -> Vec2 {
        let quadrant_angle = f32::from(self.0 % Self::QUARTER as u16);
        let (sin, cos) = libm::sincosf(quadrant_angle * (TAU / 65536.0));
        match self.0 / Self::QUARTER as u16 {
            0 => Vec2::new(cos, sin),
            1 => Vec2::new(-sin, cos),
            2 => Vec2::new(-cos, -sin),
            _ => Vec2::new(sin, -cos),
        }
    }

    /// Returns this angle rotated clockwise by `delta` units.
    #[doc(alias = "rotate")]
    pub fn turned(self, delta: i16) -> Self {
        Self(self.0.wrapping_add_signed(delta))
    }

    /// Returns the shortest signed rotation to `other`, positive clockwise.
    #[doc(alias = "angle_to")]
    pub fn turn_to(self, other: Self) -> i16 {
        other.0.wrapping_sub(self.0) as i16
    }
}
