//! SIMD operations that `glam` performs one lane at a time.

use glam::Vec4;

/// Rounds each of `values` down, and returns the result as floats and as integers. It is exact for
/// magnitudes below 2²². Unlike a saturating cast, it vectorises.
#[inline(always)]
pub(super) fn floor_lanes(values: Vec4) -> (Vec4, [i32; 4]) {
    /// Adding this rounds a float to an integer, and leaves that in the low bits of the sum.
    const ROUNDING_BIAS: f32 = 12_582_912.0;
    let rounded = values + ROUNDING_BIAS;
    let floored = Vec4::select((rounded - ROUNDING_BIAS).cmpgt(values), rounded - 1.0, rounded);
    let mut integers: [i32; 4] = bytemuck::cast(floored.to_array());
    for integer in &mut integers {
        *integer = integer.wrapping_sub(ROUNDING_BIAS.to_bits() as i32);
    }
    (floored - ROUNDING_BIAS, integers)
}

/// Returns the square root of each of `values`.
#[inline(always)]
pub(super) fn compute_square_roots(values: Vec4) -> Vec4 {
    let [x, y, z, w] = values.to_array();
    Vec4::new(x.sqrt(), y.sqrt(), z.sqrt(), w.sqrt())
}
