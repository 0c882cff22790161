//! Range-checked numeric types for data files.

pub use crate::diagnostic::Fraction;
use crate::diagnostic::InRange;

/// Simulation ticks per second.
pub const TICK_RATE: u32 = 60;

/// A duration in seconds.
pub type Seconds = InRange<f32, 0, 86_400>;
/// A distance in cells.
pub type Cells = InRange<f32, 0, 2048>;
/// An absolute floor or ceiling height, in cells.
pub type Height = InRange<f32, -32, 32>;
/// A speed in cells per second.
pub type Speed = InRange<f32, 0, 600>;
/// An angle in degrees.
pub type Degrees = InRange<f32, 0, 360>;
/// A multiplier.
pub type Factor = InRange<f32, 0, 16>;
/// Health, damage, ammunition or score.
pub type Points = InRange<u32, 0, 1_000_000>;
/// A count from 1 to 64, such as pellets per shot.
pub type Count = InRange<u32, 1, 64>;

impl Seconds {
    /// Converts to ticks, rounded to the nearest integer.
    pub fn ticks(self) -> u32 {
        (self.0 * TICK_RATE as f32 + 0.5) as u32
    }
}

impl Speed {
    /// Converts to cells per tick.
    pub fn per_tick(self) -> f32 {
        self.0 / TICK_RATE as f32
    }
}
