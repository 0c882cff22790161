//! Draws the floors, ceilings and sky of a level with heights.
//!
//! In each band, fragments of the same plane in adjacent groups form a run, whose rows are drawn
//! by the row rasteriser. A run overdraws the faces next to it, because faces are drawn afterwards.

use std::ops::Range;

use fearless_simd::{Simd, f32x16, prelude::*, u32x16};

use super::{
    bins::BandBins,
    fragments::{Plane, PlaneFragment, PlaneKind},
    plane_light::PlaneLighting,
    rows::Coverage,
};
use crate::raycast::{
    Scene,
    band::{Band, PixelGroup, ROWS},
    cutouts::CutoutBuffer,
    light::{LightField, LightLayer},
    plane_rows::{MAX_SEGMENT_GROUPS, PlaneRow, RowRasteriser, compute_plane_rows},
    rays::FixedPositions,
    scenery::PlaneMaterial,
    shading::{Fog, ShadingGradient},
    sky::SkyProjection,
    visibility::Visibility,
};

/// Number of recent runs of a band that a fragment may extend.
const RUN_CANDIDATE_COUNT: usize = 6;

/// Fragments of one plane in consecutive groups of one band.
struct PlaneRun {
    plane: Plane,
    groups: Range<usize>,
    /// The index of each group's fragment.
    fragment_indices: [u32; MAX_SEGMENT_GROUPS],
    /// Bit mask of the groups whose tile may already hold the pixels of an earlier run.
    shared_tiles: u32,
}

#[derive(Default)]
pub struct PlaneRuns(BandBins<PlaneRun>);

impl PlaneRuns {
    pub fn build_runs(&mut self, visibility: &Visibility) {
        self.0.reset_bins(&visibility.projection);
        for (fragment_index, fragment) in (0..).zip(&visibility.fragments.planes) {
            for runs in self.0.get_bins_mut(fragment.coverage.bounds) {
                add_fragment(runs, fragment_index, fragment);
            }
        }
    }

    #[inline(always)]
    pub fn draw_planes<S: Simd>(
        &self,
        simd: S,
        scene: &Scene,
        (visibility, light, sky): (&Visibility, &LightField, &SkyProjection),
        band: &mut Band,
        cutouts: &CutoutBuffer,
    ) {
        let (runs, first_row) = (self.0.get_bin(band.first_row), band.first_row);
        if runs.is_empty() {
            return;
        }
        let (projection, atmosphere) = (&visibility.projection, &scene.scenery.atmosphere);
        let fog = Fog::from_atmosphere(atmosphere);
        let camera_position = FixedPositions::splat(simd, projection.position);
        let row_centres =
            f32x16::from_fn(simd, |lane| (lane % ROWS) as f32 + 0.5) + first_row as f32;
        let elevations = (row_centres - projection.horizon as f32).abs();
        let mut rasteriser = RowRasteriser::new(scene, visibility, sky, camera_position);
        let mut saved_pixels = [PixelGroup::default(); MAX_SEGMENT_GROUPS];
        let band = &mut band.reborrow();

        for run in runs.iter().filter(|run| !cutouts.covers_groups(run.groups.clone())) {
            let Plane { eye_distance, kind, material } = run.plane;
            let (depths, rows) = compute_plane_rows(projection, sky, elevations, eye_distance);
            if material == PlaneMaterial::Sky {
                let is_ground = kind == PlaneKind::Background && first_row >= projection.horizon;
                rasteriser.sky_shading =
                    sky.compute_shading(atmosphere, elevations, depths, is_ground);
            }
            let mut coverages = [&visibility.fragments.planes[0].coverage; MAX_SEGMENT_GROUPS];
            let coverages = &mut coverages[..run.groups.len()];
            for (coverage, &index) in coverages.iter_mut().zip(&run.fragment_indices) {
                *coverage = &visibility.fragments.planes[index as usize].coverage;
            }
            let layer = match kind {
                _ if !light.is_lit || material == PlaneMaterial::Sky => None,
                PlaneKind::Floor => Some(LightLayer::Floor),
                PlaneKind::Ceiling => Some(LightLayer::Ceiling),
                PlaneKind::Roof | PlaneKind::Background => None,
            };
            let lighting = PlaneLighting { visibility, light, layer, fog, first_row, depths };

            let mut offset = 0;
            while offset < coverages.len() {
                let (first_group, coverages) = (run.groups.start + offset, &coverages[offset..]);
                let (group_count, shading) = lighting.shade_segment(first_group, coverages);
                let segment = Segment {
                    groups: first_group..first_group + group_count,
                    coverages: &coverages[..group_count],
                    shared_tiles: run.shared_tiles >> offset & ((1 << group_count) - 1),
                    material,
                };
                rasteriser.begin_segment(segment.groups.clone());
                for row in &rows[get_covered_rows(segment.coverages, first_row)] {
                    let gradient = lighting.compute_gradient(&shading, first_group, row);
                    segment.draw_row(
                        simd,
                        &mut rasteriser,
                        (row, gradient),
                        band,
                        &mut saved_pixels,
                    );
                }
                offset += group_count;
            }
        }
    }
}

/// Appends `fragment` to the run of `runs` that it continues, or starts a new run.
#[inline]
fn add_fragment(runs: &mut Vec<PlaneRun>, fragment_index: u32, fragment: &PlaneFragment) {
    let PlaneFragment { plane, group, .. } = *fragment;
    let first_candidate = runs.len().saturating_sub(RUN_CANDIDATE_COUNT);
    let (mut continued_index, mut is_shared) = (None, false);
    for (index, run) in runs.iter_mut().enumerate().skip(first_candidate).rev() {
        if run.groups.end > group {
            // Both are marked, because either run may be drawn first.
            run.shared_tiles |= 1 << (group - run.groups.start);
            is_shared = true;
        } else if run.groups.end == group
            && run.plane == plane
            && run.groups.len() < MAX_SEGMENT_GROUPS
        {
            continued_index = Some(index);
        }
    }
    let index = continued_index.unwrap_or_else(|| {
        runs.push(PlaneRun {
            plane,
            groups: group..group,
            fragment_indices: [0; _],
            shared_tiles: 0,
        });
        runs.len() - 1
    });
    let run = &mut runs[index];
    run.fragment_indices[run.groups.len()] = fragment_index;
    run.shared_tiles |= u32::from(is_shared) << run.groups.len();
    run.groups.end += 1;
}

/// Returns the rows of the band at `first_row` that any of `coverages` may cover.
#[inline(always)]
fn get_covered_rows(coverages: &[&Coverage], first_row: i32) -> Range<usize> {
    let rows = coverages.iter().map(|coverage| coverage.get_band_rows(first_row));
    rows.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default()
}

/// The part of a run that shares one shading gradient per row.
struct Segment<'a> {
    groups: Range<usize>,
    coverages: &'a [&'a Coverage],
    shared_tiles: u32,
    material: PlaneMaterial,
}

impl Segment<'_> {
    /// Draws `row` of the segment. In shared tiles, the pixels outside the segment are preserved.
    #[inline(always)]
    fn draw_row<S: Simd>(
        &self,
        simd: S,
        rasteriser: &mut RowRasteriser<S>,
        (row, gradient): (&PlaneRow, ShadingGradient<S>),
        band: &mut Band,
        saved_pixels: &mut [PixelGroup; MAX_SEGMENT_GROUPS],
    ) {
        let screen_row = (band.first_row + row.index as i32) as f32;
        let output = band.get_row_mut(row.index, self.groups.clone());
        for index in iter_set_bits(self.shared_tiles) {
            saved_pixels[index] = output[index];
        }
        let start = rasteriser.compute_row_start(row);
        rasteriser.draw_row(self.material, row, start, gradient, output);
        for index in iter_set_bits(self.shared_tiles) {
            let lanes = self.coverages[index].load_intervals(simd).contains_row(screen_row);
            let saved = u32x16::simd_from(simd, saved_pixels[index]);
            output[index] = lanes.select(u32x16::simd_from(simd, output[index]), saved).to_array();
        }
    }
}

#[inline(always)]
fn iter_set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = bits.lowest_one()?;
        bits &= bits - 1;
        Some(index as usize)
    })
}
