//! Interpolates the accumulated light at map positions.

use fearless_simd::{Simd, f32x16, i32x16, prelude::*, u32x16};
use glam::{Vec3, Vec3A};

use super::{BITS_PER_CHANNEL, FULL_BRIGHTNESS, LightField, LightLayer};
use crate::raycast::{
    rays::{FRACTION_BITS, FixedPositions, extract_fraction},
    shading::splat_channels,
    texels::gather_runs,
};

impl LightField {
    /// Returns the RGB light at `positions` of a flat scene.
    #[inline(always)]
    pub fn sample_positions<S: Simd>(&self, positions: FixedPositions<S>) -> [f32x16<S>; 3] {
        self.sample_layer(positions, LightLayer::Floor)
    }

    /// Returns the index in `patch_indices` of the cell at each of `positions`.
    #[inline(always)]
    pub(super) fn compute_cell_indices<S: Simd>(&self, positions: FixedPositions<S>) -> u32x16<S> {
        let ([x, y], min_cell, size) =
            (positions.get_cells(), self.bounds[0], self.get_grid_size().as_uvec2());
        let x = (x - min_cell.x).cast_unsigned().min(size.x);
        let y = (y - min_cell.y).cast_unsigned().min(size.y);
        y * (size.x + 1) + x
    }

    /// Returns the bilinearly interpolated RGB light at `positions`, each within its own `patch`.
    #[inline(always)]
    pub(super) fn interpolate_patches<S: Simd>(
        &self,
        positions: FixedPositions<S>,
        patch: u32x16<S>,
    ) -> [f32x16<S>; 3] {
        let mut light = splat_channels(patch.simd, self.ambient);
        let ((east, weight_x), (south, weight_y)) =
            (split_half_cell(positions.x), split_half_cell(positions.y));
        let corners =
            gather_runs::<S, 4>(self.samples.as_flattened(), patch << 4 | south << 3 | east << 2);
        for (shift, light) in
            [2 * BITS_PER_CHANNEL, BITS_PER_CHANNEL, 0].into_iter().zip(&mut light)
        {
            let mut levels = [weight_x; 4];
            for (level, corner) in levels.iter_mut().zip(corners) {
                *level = (corner >> shift & ((1 << BITS_PER_CHANNEL) - 1)).cast_signed().to_float();
            }
            let north = (levels[1] - levels[0]) * weight_x + levels[0];
            let south = (levels[3] - levels[2]) * weight_x + levels[2];
            *light = ((south - north) * weight_y + north) / FULL_BRIGHTNESS;
        }
        light
    }

    /// Returns the RGB light at `point`.
    #[inline(always)]
    pub fn sample_point<S: Simd>(&self, simd: S, point: Vec3) -> Vec3A {
        if !self.level_ranges.is_empty() {
            return self.sample_levels(simd, point);
        }
        let [red, green, blue] =
            self.sample_positions(FixedPositions::splat(simd, point.truncate()));
        Vec3A::new(red[0], green[0], blue[0])
    }
}

/// Returns the half of the cell (0 or 1) that contains each of `coordinates`, and the interpolation
/// weight (0 to 1) within it.
#[inline(always)]
fn split_half_cell<S: Simd>(coordinates: i32x16<S>) -> (u32x16<S>, f32x16<S>) {
    let weight =
        extract_fraction(coordinates << 1).to_float::<f32x16<S>>() / (1 << FRACTION_BITS) as f32;
    ((extract_fraction(coordinates) >> (FRACTION_BITS - 1)).cast_unsigned(), weight)
}
