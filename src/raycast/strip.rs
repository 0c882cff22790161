//! A group of adjacent texel columns, scaled to screen rows. Walls, grates and sprites are all
//! drawn as strips.
//!
//! A pixel column samples one texel column, which is contiguous in memory. Each lane therefore
//! loads a short run of texels once, shades it once, and selects from it for several rows.

use std::ops::Range;

use fearless_simd::{Simd, f32x16, i32x16, mask32x16, prelude::*, u32x16};

use super::{
    band::{LANES, ROWS, clamp_lanes},
    shading::Shading,
    texels::gather_runs,
};

/// Minimum on-screen texel size in pixels. Below it, the next smaller mip level is used.
pub const MIN_TEXEL_PIXELS: f32 = 0.75;

#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct Strip {
    /// The index of each column's top texel.
    pub start: [u32; LANES],
    /// Number of texels in each column.
    pub length: [f32; LANES],
    /// Screen y of each column's top edge, in pixels.
    pub top: [f32; LANES],
    pub rows_per_texel: [f32; LANES],
    pub texels_per_row: [f32; LANES],
    pub shading: Shading,
    /// Maximum of `texels_per_row`.
    pub max_texels_per_row: f32,
}

/// Destination for the pixels of one tile of a strip.
pub trait TileTarget<S: Simd> {
    /// Whether the alpha test is enabled. If so, transparent texels are written as zero and all
    /// others as opaque pixels.
    const IS_ALPHA_TESTED: bool;
    /// Whether every pixel of the tile is written, regardless of the `inside` mask.
    const IS_FULL: bool = false;
    /// Whether the target receives unshaded texels and shades them itself.
    const APPLIES_SHADING: bool = false;

    /// Returns the rows that must be written. Others may be written too.
    #[inline(always)]
    fn get_row_bounds(&self) -> Range<usize> {
        0..ROWS
    }

    /// Returns false if nothing in `lanes` can be written. Called only with the alpha test.
    #[inline(always)]
    fn accepts_any_lane(&self, _lanes: mask32x16<S>) -> bool {
        true
    }

    /// Writes one row. Lanes outside the `inside` mask hold unspecified values.
    fn write_row(&mut self, row: usize, pixels: u32x16<S>, inside: mask32x16<S>);
}

/// The sampling position of a strip at the top row of a tile.
#[derive(Clone, Copy)]
pub struct StripCursor<S: Simd> {
    /// Screen row.
    row: i32,
    /// Each column's texel at `row`: its offset from the column's top, and its index in the texel
    /// array.
    texel_row: i32x16<S>,
    index: u32x16<S>,
}

/// If `REPEATS` is set, each column repeats its texels above and below. Otherwise it is clamped.
impl Strip {
    /// Computes the sampling position at `row`. All drawing depends on it, so calling it early
    /// hides its latency.
    #[inline(always)]
    pub fn compute_cursor<S: Simd, const REPEATS: bool>(
        &self,
        simd: S,
        row: i32,
    ) -> StripCursor<S> {
        let texel_offset =
            -self.compute_top_offset(simd, row) * f32x16::simd_from(simd, self.texels_per_row);
        let length = f32x16::simd_from(simd, self.length);
        let (texel_row, wrapped_row) = if REPEATS {
            let texel_row = texel_offset.floor();
            // Unlike a division, the reciprocal does not wait for `texel_row`.
            let repeat_count = ((texel_row + 0.5) * length.recip()).floor();
            (texel_row, texel_row - repeat_count * length)
        } else {
            let texel_row = clamp_lanes(texel_offset, length - 1.0);
            (texel_row, texel_row)
        };
        let index =
            u32x16::simd_from(simd, self.start) + wrapped_row.to_int::<i32x16<S>>().cast_unsigned();
        StripCursor { row, texel_row: texel_row.to_int(), index }
    }

    /// Returns the distance in rows from the centre of `row` down to the top of each column.
    #[inline(always)]
    fn compute_top_offset<S: Simd>(&self, simd: S, row: i32) -> f32x16<S> {
        f32x16::simd_from(simd, self.top) - (row as f32 + 0.5)
    }

    /// Writes [`ROWS`] rows to `target`, starting at `cursor`. Returns false if none was written.
    #[inline(always)]
    pub fn draw_tile<S: Simd, T: TileTarget<S>, const REPEATS: bool>(
        &self,
        texels: &[u32],
        cursor: StripCursor<S>,
        target: T,
    ) -> bool {
        if self.max_texels_per_row <= 1.0 / 7.0 {
            self.draw_texel_runs::<S, T, REPEATS, 2, 8>(texels, cursor, target)
        } else if self.max_texels_per_row <= 3.0 / 7.0 {
            self.draw_texel_runs::<S, T, REPEATS, 4, 8>(texels, cursor, target)
        } else if self.max_texels_per_row <= 1.0 {
            self.draw_texel_runs::<S, T, REPEATS, 4, 4>(texels, cursor, target)
        } else {
            self.draw_texel_runs::<S, T, REPEATS, 1, 1>(texels, cursor, target)
        }
    }

    /// Draws `SPAN` rows from each run of `RUN` texels.
    #[inline(always)]
    fn draw_texel_runs<
        S: Simd,
        T: TileTarget<S>,
        const REPEATS: bool,
        const RUN: usize,
        const SPAN: usize,
    >(
        &self,
        texels: &[u32],
        mut cursor: StripCursor<S>,
        mut target: T,
    ) -> bool {
        let mut has_written = false;
        let simd = cursor.texel_row.simd;
        let length = f32x16::simd_from(simd, self.length);
        let rows_per_texel = f32x16::simd_from(simd, self.rows_per_texel);
        for span in 0..ROWS / SPAN {
            let StripCursor { row, texel_row, index } = cursor;
            cursor = self.compute_cursor::<S, REPEATS>(simd, row + SPAN as i32);
            let row_bounds = target.get_row_bounds();
            if (span + 1) * SPAN <= row_bounds.start || span * SPAN >= row_bounds.end {
                continue;
            }
            let top = self.compute_top_offset(simd, row);
            let bottom = top + length * rows_per_texel;
            let mut colours = gather_runs::<S, RUN>(texels, index);
            if T::IS_ALPHA_TESTED {
                let mut alphas = colours[0];
                for &colour in &colours[1..] {
                    alphas |= colour;
                }
                if !target.accepts_any_lane(alphas.cast_signed().simd_lt(0)) {
                    continue;
                }
            }
            has_written = true;
            let mut texel_start_rows = [top; RUN];
            for i in 0..RUN {
                let opaque = (colours[i].cast_signed() >> 31).cast_unsigned();
                if !T::APPLIES_SHADING {
                    colours[i] = self.shading.shade_texels(colours[i]);
                }
                if T::IS_ALPHA_TESTED {
                    colours[i] &= opaque;
                }
                texel_start_rows[i] +=
                    (texel_row.to_float::<f32x16<S>>() + i as f32) * rows_per_texel;
            }

            for row in 0..SPAN {
                let y = row as f32;
                let mut pixels = colours[0];
                for i in 1..RUN {
                    // Evaluated at compile time: skips texels that `row` cannot reach.
                    if (i - 1) * (SPAN - 1) < row * (RUN - 1) {
                        pixels = texel_start_rows[i].simd_le(y).select(colours[i], pixels);
                    }
                }
                target.write_row(span * SPAN + row, pixels, top.simd_le(y) & bottom.simd_gt(y));
            }
        }
        has_written
    }
}
