//! Splits the view into bands of rows, and bands into tiles one SIMD vector wide.

use std::{iter, ops::Range};

use fearless_simd::{Simd, f32x16, prelude::*};

use super::Projection;

/// Number of columns in a group, which is the unit of SIMD drawing.
pub const LANES: usize = 16;
/// Number of rows in a band. The left and right endpoints of all its rows fill one vector.
pub const ROWS: usize = LANES / 2;

/// Prefetch distance, in groups.
const PREFETCH_GROUP_COUNT: usize = 8;

/// One row of a group.
pub type PixelGroup = [u32; LANES];

/// Returns a vector in which each lane holds its own index.
#[inline(always)]
pub fn get_lane_indices<S: Simd>(simd: S) -> f32x16<S> {
    f32x16::from_fn(simd, |lane| lane as f32)
}

/// Clamps each lane of `value` to the range from 0 to `max`.
#[inline(always)]
pub fn clamp_lanes<S: Simd>(value: f32x16<S>, max: impl SimdInto<f32x16<S>, S>) -> f32x16<S> {
    let (zero, max) = (f32x16::splat(value.simd, 0.0), max.simd_into(value.simd));
    // WebAssembly's `min` and `max` propagate NaN, for which x86 needs eight instructions each.
    if cfg!(target_arch = "wasm32") {
        let value = value.simd_gt(zero).select(value, zero);
        value.simd_lt(max).select(value, max)
    } else {
        value.max(zero).min(max)
    }
}

/// [`ROWS`] rows of pixels, padded to whole groups regardless of the view size.
pub struct Band<'a> {
    pixels: &'a mut [PixelGroup],
    group_count: usize,
    /// Screen row of the band's top. Negative if the band starts above the view.
    pub first_row: i32,
}

impl Band<'_> {
    /// Reborrows the band as a local value, so the optimiser knows that pixel stores cannot alias
    /// its fields.
    #[inline(always)]
    pub fn reborrow(&mut self) -> Band<'_> {
        Band { pixels: self.pixels, group_count: self.group_count, first_row: self.first_row }
    }

    #[inline(always)]
    pub fn get_row_mut(&mut self, row: usize, groups: Range<usize>) -> &mut [PixelGroup] {
        let run = &mut self.pixels[row * self.group_count..][..self.group_count][groups];
        run.iter().for_each(prefetch_pixels);
        run
    }

    #[inline(always)]
    pub fn get_group_mut(&mut self, row: usize, group: usize) -> &mut PixelGroup {
        assert!(row < ROWS && group < self.group_count);
        // SAFETY: `pixels` holds `ROWS * group_count` elements. The separate checks of `row` and
        // `group` above run once per tile, whereas a check of the index would run once per row.
        let pixels = unsafe { self.pixels.get_unchecked_mut(row * self.group_count + group) };
        prefetch_pixels(pixels);
        pixels
    }
}

/// Prefetches the group `PREFETCH_GROUP_COUNT` after `pixels`. The hardware prefetcher predicts
/// eight-row tiles poorly, so a view larger than the cache would stall on each tile.
#[inline(always)]
fn prefetch_pixels(pixels: &PixelGroup) {
    let _address = std::ptr::from_ref(pixels).wrapping_add(PREFETCH_GROUP_COUNT);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is valid for any address, and every x86-64 CPU supports it.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(_address.cast())
    }
}

/// A band above the horizon and the mirrored band below it. Both cover the same map area, so
/// ceiling and floor share most of their computation.
pub struct BandPair<'a> {
    /// Number of rows between the horizon and either band.
    pub horizon_offset: usize,
    /// The on-screen pixels of each band, upper band first.
    visible_slices: [Option<&'a mut [u32]>; 2],
}

/// Splits `pixels` into band pairs, ordered from the horizon outwards.
pub fn split_band_pairs<'a>(
    projection: &Projection,
    pixels: &'a mut [u32],
) -> impl Iterator<Item = BandPair<'a>> {
    let width = projection.size.x as usize;
    let split_row = projection.get_split_row();
    let off_screen_row_count = projection.horizon.abs_diff(split_row as i32) as usize;
    let (above, below) = pixels.split_at_mut(split_row * width);
    let (mut above, mut below) = (above.rchunks_mut(ROWS * width), below.chunks_mut(ROWS * width));
    iter::repeat_with(move || [above.next(), below.next()])
        .take_while(|visible_slices| visible_slices.iter().any(Option::is_some))
        .enumerate()
        .map(move |(pair_index, visible_slices)| BandPair {
            horizon_offset: off_screen_row_count + pair_index * ROWS,
            visible_slices,
        })
}

/// Scratch buffers for bands that are clipped by the edges of the view.
#[derive(Default)]
pub struct ScratchBands([Vec<PixelGroup>; 2]);

impl BandPair<'_> {
    /// Calls `draw` with the upper and lower band. An off-screen band is `None`.
    pub fn draw_bands(
        mut self,
        projection: &Projection,
        scratch: &mut ScratchBands,
        draw: impl FnOnce(&mut [Option<Band>; 2]),
    ) {
        let width = projection.size.x as usize;
        let group_count = width.div_ceil(LANES);
        let is_full_band = |slice: &[u32]| slice.len() == ROWS * group_count * LANES;
        let (horizon, horizon_offset) = (projection.horizon, self.horizon_offset as i32);
        let first_rows = [horizon - horizon_offset - ROWS as i32, horizon + horizon_offset];

        let mut bands = [None, None];
        for (side, (slice, scratch)) in
            self.visible_slices.iter_mut().zip(&mut scratch.0).enumerate()
        {
            scratch.resize(ROWS * group_count, PixelGroup::default());
            bands[side] = slice.as_deref_mut().map(|slice| {
                let pixels = if is_full_band(slice) { slice.as_chunks_mut().0 } else { scratch };
                Band { pixels, group_count, first_row: first_rows[side] }
            });
        }
        draw(&mut bands);

        for ((slice, scratch), first_row) in
            self.visible_slices.into_iter().zip(&scratch.0).zip(first_rows)
        {
            let Some(slice) = slice.filter(|slice| !is_full_band(slice)) else { continue };
            let scratch_rows = scratch.chunks(group_count).skip((-first_row).max(0) as usize);
            for (row, scratch_rows) in slice.chunks_mut(width).zip(scratch_rows) {
                row.copy_from_slice(&scratch_rows.as_flattened()[..width]);
            }
        }
    }
}
