//! Deterministic 3D noise.

use glam::{IVec3, Vec3, Vec4};

use crate::art::simd::floor_lanes;

/// Hashes `key` to a value from -1 to 1.
#[inline]
pub(super) fn sample_white_noise(key: IVec3) -> f32 {
    let [x, y, z] = key.as_uvec3().to_array();
    let mut bits =
        x.wrapping_mul(0x9e37_79b1) ^ y.wrapping_mul(0x85eb_ca77) ^ z.wrapping_mul(0xc2b2_ae3d);
    bits = (bits ^ bits >> 15).wrapping_add(0x27d4_eb2f).wrapping_mul(0x2c1b_3c6d);
    bits = (bits ^ bits >> 13).wrapping_mul(0x297a_2d39);
    (bits >> 8) as f32 / (1 << 23) as f32 - 1.0
}

/// Hashes `key_x` and `key_y` to a vector with components from -1 to 1.
pub(super) fn sample_white_noise_vector(key_x: i32, key_y: i32) -> Vec3 {
    Vec3::from([0, 1, 2].map(|axis| sample_white_noise(IVec3::new(key_x, key_y, axis))))
}

/// Returns value noise from -1 to 1 at `point`, with a lattice spacing of 1.
#[inline(always)]
pub(super) fn sample_value_noise(point: Vec3) -> f32 {
    let (floored, [x, y, z, _]) = floor_lanes(point.extend(0.0));
    let t = point.extend(0.0) - floored;
    let t = t * t * (3.0 - 2.0 * t);
    // The lanes are the four edges along x of the lattice cell.
    let (corner, mut ends) = (IVec3::new(x, y, z), [[0.0; 4]; 2]);
    for (x, values) in (0..).zip(&mut ends) {
        for (lane, value) in (0..).zip(values) {
            *value = sample_white_noise(corner.wrapping_add(IVec3::new(x, lane & 1, lane >> 1)));
        }
    }
    let (start, end) = (Vec4::from(ends[0]), Vec4::from(ends[1]));
    let edges = start + (end - start) * t.x;
    let lerp = |a: f32, b: f32, t: f32| a + (b - a) * t;
    lerp(lerp(edges.x, edges.y, t.y), lerp(edges.z, edges.w, t.y), t.z)
}
