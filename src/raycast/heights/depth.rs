//! Reconstructs the per-pixel depths of a tile from its fragments, to clip sprites and grates.

use fearless_simd::{Simd, f32x16, prelude::*};

use super::{
    fragments::{PlaneFragment, PlaneKind},
    rows::Coverage,
};
use crate::raycast::{
    band::{LANES, ROWS},
    visibility::Visibility,
};

type DepthTile = [[f32; LANES]; ROWS];

/// Fills `tile` with the depths of the opaque surfaces of `group` in the band at `first_row`. The
/// depth of the background is `f32::MAX`.
#[inline(always)]
pub fn write_tile_depths<S: Simd>(
    simd: S,
    visibility: &Visibility,
    (group, first_row): (usize, i32),
    tile: &mut DepthTile,
) {
    let (planes, faces) = visibility.fragments.get_group(group);
    let projection = &visibility.projection;
    *tile = [[f32::MAX; LANES]; ROWS];
    for PlaneFragment { plane, coverage, .. } in planes {
        if plane.kind == PlaneKind::Background {
            continue;
        }
        for row in coverage.get_band_rows(first_row) {
            let elevation = ((first_row + row as i32 - projection.horizon) as f32 + 0.5).abs();
            let depth = plane.eye_distance * projection.focal_length.y / elevation;
            write_row_depths(tile, coverage, (first_row, row), f32x16::splat(simd, depth));
        }
    }
    for face in faces {
        for row in face.coverage.get_band_rows(first_row) {
            let depths = visibility.compute_depths(group, face.load_hits(simd).distance);
            write_row_depths(tile, &face.coverage, (first_row, row), depths);
        }
    }
}

#[inline(always)]
fn write_row_depths<S: Simd>(
    tile: &mut DepthTile,
    coverage: &Coverage,
    (first_row, row): (i32, usize),
    depths: f32x16<S>,
) {
    let lanes = coverage.load_intervals(depths.simd).contains_row((first_row + row as i32) as f32);
    // Selecting from `tile` would compile to a masked store, which is slow on some processors.
    tile[row] =
        lanes.select(depths, f32x16::splat(depths.simd, f32::MAX)).min(tile[row]).to_array();
}
