//! SIMD gathers of texels, or other `u32` values, for sixteen pixels at once.

use std::hint::black_box;

use fearless_simd::{Simd, prelude::*, u32x4, u32x8, u32x16};

use super::band::LANES;

/// Maximum number of texels that [`gather_runs`] loads per lane.
const MAX_RUN_LENGTH: usize = 4;

/// Loads the texel at each lane of `index`. Out-of-range indices are clamped to the last texel.
#[inline(always)]
pub fn gather_texels<S: Simd>(texels: &[u32], index: u32x16<S>) -> u32x16<S> {
    let max_index = texels.len().checked_sub(1).expect("texels must not be empty");
    let (simd, index) = (index.simd, index.min(max_index as u32));
    // Forces the indices into memory, because extracting them from a register lane by lane is
    // slower.
    let index = black_box(&index).as_array();
    // SAFETY: every index is at most `max_index`. One vector clamp is cheaper than a bounds check
    // per lane.
    u32x16::from_fn(simd, |lane| unsafe { *texels.get_unchecked(index[lane] as usize) })
}

/// Loads `N` consecutive texels at each lane of `index`, transposed: vector `i` holds texel `i` of
/// every lane. Out-of-range indices are clamped to the last run.
#[inline(always)]
pub fn gather_runs<S: Simd, const N: usize>(texels: &[u32], index: u32x16<S>) -> [u32x16<S>; N] {
    if N == 1 {
        return [gather_texels(texels, index); N];
    }
    let max_index = texels
        .len()
        .checked_sub(MAX_RUN_LENGTH)
        .expect("texels must be padded to at least MAX_RUN_LENGTH");
    let (simd, index) = (index.simd, index.min(max_index as u32));
    let index = black_box(&index).as_array();
    // SAFETY: every index is at most `max_index`, so the whole run lies inside `texels`.
    let run = |lane: usize| unsafe {
        let run = texels.as_ptr().add(index[lane] as usize).cast::<[u32; MAX_RUN_LENGTH]>().read();
        u32x4::simd_from(simd, run)
    };
    // The order of the runs in each row, and the shuffles below, depend on the register width.
    let is_one_register = S::u32s::LEN == LANES;
    let (row_step, run_step) = if is_one_register { (4, 1) } else { (1, 4) };
    let mut rows = [u32x16::splat(simd, 0); 4];
    for (row_index, row) in rows.iter_mut().enumerate() {
        let lane = |run: usize| row_index * row_step + run * run_step;
        *row = run(lane(0)).combine(run(lane(1))).combine(run(lane(2)).combine(run(lane(3))));
    }
    let ((first, second), (third, fourth)) = if is_one_register {
        let ((a, b), (c, d)) = (rows[0].deinterleave(rows[1]), rows[2].deinterleave(rows[3]));
        let ((first, third), (second, fourth)) = (a.deinterleave(c), b.deinterleave(d));
        ((first, second), (third, fourth))
    } else {
        let ((a, b), (c, d)) =
            (interleave_quarters(rows[0], rows[2]), interleave_quarters(rows[1], rows[3]));
        (interleave_quarters(a, c), interleave_quarters(b, d))
    };
    let mut result = [first; N];
    result.copy_from_slice(&[first, second, third, fourth][..N]);
    result
}

/// Interleaves each quarter of `a` and `b` independently, which is efficient on narrow registers.
#[inline(always)]
fn interleave_quarters<S: Simd>(a: u32x16<S>, b: u32x16<S>) -> (u32x16<S>, u32x16<S>) {
    #[inline(always)]
    fn interleave_half<S: Simd>(a: u32x8<S>, b: u32x8<S>) -> (u32x8<S>, u32x8<S>) {
        let (left, right) =
            (a.split().0.interleave(b.split().0), a.split().1.interleave(b.split().1));
        (left.0.combine(right.0), left.1.combine(right.1))
    }
    let (left, right) =
        (interleave_half(a.split().0, b.split().0), interleave_half(a.split().1, b.split().1));
    (left.0.combine(right.0), left.1.combine(right.1))
}
