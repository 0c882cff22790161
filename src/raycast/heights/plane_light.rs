//! Splits a run of a plane into segments along which its light can be interpolated.

use fearless_simd::{Simd, f32x16, prelude::*, u16x32};

use super::rows::Coverage;
use crate::raycast::{
    band::{LANES, ROWS},
    light::{LightField, LightLayer},
    plane_rows::{
        MAX_INTERPOLATION_WIDTH, MAX_LIT_SEGMENT_WIDTH, MAX_UNCHECKED_SEGMENT_WIDTH, PlaneRow,
        is_light_linear, splat_endpoints,
    },
    rays::{FixedPositions, RayPacket},
    shading::{Fog, Shading, ShadingGradient, splat_channels},
    visibility::Visibility,
};

/// Distance in rows from the edge of a fragment to the nearest point at which light is sampled. It
/// exceeds half a row, so that rounding cannot move the sample into the adjacent cell.
const SAMPLE_INSET_ROWS: f32 = 0.52;

/// The shading of the rows of one segment.
pub enum SegmentShading<S: Simd> {
    /// Constant along each row, with one lane per row.
    PerRow(Shading),
    /// The shadings of the left endpoints and then the right endpoints, and the weights between.
    Interpolated(Shading, [u16x32<S>; 2]),
    /// Sampled at every pixel. The segment is one group.
    PerPixel,
}

/// Lights one plane in one band.
pub struct PlaneLighting<'a, S: Simd> {
    pub visibility: &'a Visibility,
    pub light: &'a LightField,
    /// The layer to sample, or `None` if the plane receives only ambient light.
    pub layer: Option<LightLayer>,
    pub fog: Fog,
    pub first_row: i32,
    /// Depth of each row, stored twice: for the left endpoints, then for the right endpoints.
    pub depths: f32x16<S>,
}

impl<S: Simd> PlaneLighting<'_, S> {
    /// Returns the group count and shading of the segment that starts at `first_group`. `coverages`
    /// holds the remaining fragments of the run.
    #[inline(always)]
    pub fn shade_segment(
        &self,
        first_group: usize,
        coverages: &[&Coverage],
    ) -> (usize, SegmentShading<S>) {
        let Self { fog, depths, first_row, .. } = *self;
        if self.layer.is_none() {
            let shading =
                fog.compute_shading(splat_channels(depths.simd, self.light.ambient), depths);
            return (coverages.len(), SegmentShading::PerRow(shading));
        }
        let rows = coverages[0].get_band_rows(first_row);
        let max_depth = depths[rows.start].max(depths[rows.end - 1]);
        let group_width = max_depth * LANES as f32 / self.visibility.projection.focal_length.x;
        if group_width > MAX_INTERPOLATION_WIDTH {
            return (1, SegmentShading::PerPixel);
        }
        let candidates = coverages.iter().take((MAX_LIT_SEGMENT_WIDTH / group_width) as usize);
        let mut group_count =
            candidates.take_while(|coverage| coverage.covers_band(first_row)).count();
        if group_count == 0 {
            return (1, self.shade_partial_tile(first_group, coverages[0]));
        }
        loop {
            let (left, span) = ((first_group * LANES) as f32, (group_count * LANES - 1) as f32);
            let light = self.sample_endpoints([left, left + span], depths);
            if group_count == 1
                || group_width * group_count as f32 <= MAX_UNCHECKED_SEGMENT_WIDTH
                || is_light_linear(
                    light,
                    self.sample_endpoints([left + span / 3.0, left + span * 2.0 / 3.0], depths),
                )
            {
                let weights = ShadingGradient::compute_weights(depths.simd, group_count);
                return (
                    group_count,
                    SegmentShading::Interpolated(fog.compute_shading(light, depths), weights),
                );
            }
            group_count /= 2;
        }
    }

    /// Shades a tile that `coverage` covers in part. Each endpoint is moved to the nearest point of
    /// the fragment, because the plane's light is undefined outside it.
    #[inline(always)]
    fn shade_partial_tile(&self, group: usize, coverage: &Coverage) -> SegmentShading<S> {
        let Self { depths, first_row, .. } = *self;
        let (simd, horizon) = (depths.simd, self.visibility.projection.horizon as f32);
        let intervals = coverage.load_intervals(simd);
        let band_top = f32x16::splat(simd, first_row as f32);
        let lanes = intervals
            .clip_below(band_top)
            .clip_above(band_top + ROWS as f32)
            .get_mask()
            .to_bitmask();
        let (Some(left), Some(right)) = (lanes.lowest_one(), lanes.highest_one()) else {
            return SegmentShading::PerRow(Shading::default());
        };
        let (left, right) = (left as usize, right as usize);
        let row_centres = f32x16::from_fn(simd, |lane| (lane % ROWS) as f32 + 0.5) + band_top;
        let top = splat_endpoints(simd, intervals.top[left], intervals.top[right]);
        let bottom = splat_endpoints(simd, intervals.bottom[left], intervals.bottom[right]);
        let clamped_rows = row_centres.max(top + SAMPLE_INSET_ROWS).min(bottom - SAMPLE_INSET_ROWS);
        let clamped_depths = depths * (row_centres - horizon) / (clamped_rows - horizon);

        let rows = coverage.get_band_rows(first_row);
        let row_bits = ((1 << rows.end) - (1 << rows.start)) * (1 + (1 << ROWS));
        if (clamped_depths - depths).abs().simd_gt(MAX_INTERPOLATION_WIDTH).to_bitmask() & row_bits
            != 0
        {
            return SegmentShading::PerPixel;
        }
        let columns = [(group * LANES + left) as f32, (group * LANES + right) as f32];
        SegmentShading::Interpolated(
            self.fog.compute_shading(self.sample_endpoints(columns, clamped_depths), depths),
            ShadingGradient::compute_lane_weights(simd, [left, right]),
        )
    }

    /// Returns the gradient of `row` of the segment that starts at `first_group`.
    #[inline(always)]
    pub fn compute_gradient(
        &self,
        shading: &SegmentShading<S>,
        first_group: usize,
        row: &PlaneRow,
    ) -> ShadingGradient<S> {
        let simd = self.depths.simd;
        match shading {
            SegmentShading::PerRow(shading) => {
                ShadingGradient::new_constant(simd, &shading.broadcast_lane(row.index))
            }
            SegmentShading::Interpolated(shadings, weights) => {
                ShadingGradient::from_lanes(shadings, [row.index, row.index + ROWS], *weights)
            }
            SegmentShading::PerPixel => {
                let depth = f32x16::splat(simd, row.depth);
                // The sample is slightly nearer, so that it lies in the fragment's own cell.
                let light = self.sample_rays(&self.visibility.rays[first_group], depth * 0.9999);
                ShadingGradient::new_constant(simd, &self.fog.compute_shading(light, depth))
            }
        }
    }

    #[inline(always)]
    fn sample_endpoints(&self, [left, right]: [f32; 2], depths: f32x16<S>) -> [f32x16<S>; 3] {
        let columns = splat_endpoints(depths.simd, left, right);
        self.sample_rays(&RayPacket::from_columns(&self.visibility.projection, columns), depths)
    }

    #[inline(always)]
    fn sample_rays(&self, rays: &RayPacket, depths: f32x16<S>) -> [f32x16<S>; 3] {
        let origin = FixedPositions::splat(depths.simd, self.visibility.projection.position);
        let layer = self.layer.unwrap_or(LightLayer::Floor);
        self.light.sample_layer(rays.compute_positions(origin, depths), layer)
    }
}
