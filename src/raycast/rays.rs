//! Packets of sixteen rays, and fixed-point map positions along them.

use fearless_simd::{Simd, f32x16, i32x16, prelude::*};
use glam::Vec2;

use super::{Projection, band::LANES};
use crate::grid::Cell;

/// Number of fractional bits in a fixed-point coordinate.
pub const FRACTION_BITS: u32 = 16;
const UNITS_PER_CELL: f32 = (1 << FRACTION_BITS) as f32;
/// Fraction of the hit distance at which a face's light is sampled, so that the sample lies in
/// front of the face.
pub const LIGHT_SAMPLE_FRACTION: f32 = 511.0 / 512.0;

/// The rays of sixteen screen columns.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct RayPacket {
    /// The x and y components, in fixed-point units.
    directions: [[f32; LANES]; 2],
}

impl RayPacket {
    /// Computes the rays of `columns`, as [`Projection::compute_ray`] does.
    #[inline(always)]
    pub fn from_columns<S: Simd>(projection: &Projection, columns: f32x16<S>) -> Self {
        let lateral_offset =
            (columns + (0.5 - projection.size.x as f32 / 2.0)) * projection.focal_length.x.recip();
        let (forward, right) =
            (projection.direction * UNITS_PER_CELL, projection.direction.perp() * UNITS_PER_CELL);
        let (x, y) = (lateral_offset * right.x + forward.x, lateral_offset * right.y + forward.y);
        Self { directions: [x.to_array(), y.to_array()] }
    }

    #[inline(always)]
    pub fn compute_lengths<S: Simd>(&self, simd: S) -> f32x16<S> {
        let (x, y) = self.load_directions(simd);
        (x * x + y * y).sqrt() / UNITS_PER_CELL
    }

    /// Returns the x and y components, in cells.
    #[inline(always)]
    pub fn get_directions<S: Simd>(&self, simd: S) -> [f32x16<S>; 2] {
        let (x, y) = self.load_directions(simd);
        [x / UNITS_PER_CELL, y / UNITS_PER_CELL]
    }

    /// Returns the fixed-point position of the first ray at `depth` from `origin`.
    #[inline(always)]
    pub fn compute_first_position<S: Simd>(
        &self,
        origin: FixedPositions<S>,
        depth: f32,
    ) -> [i32; 2] {
        let [x, y] = [self.directions[0][0], self.directions[1][0]];
        [origin.x[0].wrapping_add((depth * x) as i32), origin.y[0].wrapping_add((depth * y) as i32)]
    }

    /// Returns the position of each ray at `depth` from `origin`.
    #[inline(always)]
    pub fn compute_positions<S: Simd>(
        &self,
        origin: FixedPositions<S>,
        depth: f32x16<S>,
    ) -> FixedPositions<S> {
        let (x, y) = self.load_directions(depth.simd);
        FixedPositions {
            x: (depth * x).to_int::<i32x16<S>>() + origin.x,
            y: (depth * y).to_int::<i32x16<S>>() + origin.y,
        }
    }

    #[inline(always)]
    fn load_directions<S: Simd>(&self, simd: S) -> (f32x16<S>, f32x16<S>) {
        (f32x16::simd_from(simd, self.directions[0]), f32x16::simd_from(simd, self.directions[1]))
    }
}

/// Sixteen map positions in fixed point, whose precision is uniform across a large map.
#[derive(Clone, Copy)]
pub struct FixedPositions<S: Simd> {
    pub x: i32x16<S>,
    pub y: i32x16<S>,
}

impl<S: Simd> FixedPositions<S> {
    /// Broadcasts `point` to every lane.
    #[inline(always)]
    pub fn splat(simd: S, point: Vec2) -> Self {
        let fixed = (point * UNITS_PER_CELL).as_ivec2();
        Self { x: i32x16::splat(simd, fixed.x), y: i32x16::splat(simd, fixed.y) }
    }

    /// Returns the cell column and cell row of each position.
    #[inline(always)]
    pub fn get_cells(self) -> [i32x16<S>; 2] {
        [self.x >> FRACTION_BITS, self.y >> FRACTION_BITS]
    }

    /// Returns the minimum and maximum cell of the positions' bounding box.
    #[inline(always)]
    pub fn compute_cell_bounds(self) -> [Cell; 2] {
        let [x, y] = self.get_cells();
        [Cell::new(x.reduce_min(), y.reduce_min()), Cell::new(x.reduce_max(), y.reduce_max())]
    }
}

/// Returns the fractional part of fixed-point `coordinates`.
#[inline(always)]
pub fn extract_fraction<S: Simd>(coordinates: i32x16<S>) -> i32x16<S> {
    coordinates & ((1 << FRACTION_BITS) - 1)
}
