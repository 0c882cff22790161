//! Rasterises one row of floor or ceiling with one material.

use std::ops::Range;

use fearless_simd::{Simd, f32x16, prelude::*, u32x16};
use glam::{IVec2, Vec2};

use super::{
    Projection, Scene,
    band::{LANES, PixelGroup, ROWS, get_lane_indices},
    block_sampler::BlockSampler,
    rays::{FRACTION_BITS, FixedPositions, extract_fraction},
    scenery::PlaneMaterial,
    shading::{Shading, ShadingGradient},
    sky::SkyProjection,
    texels::gather_texels,
    visibility::Visibility,
};

/// Maximum number of groups in a segment.
pub const MAX_SEGMENT_GROUPS: usize = 16;
/// Maximum width of a lit multi-group segment, in cells.
pub const MAX_LIT_SEGMENT_WIDTH: f32 = 0.75;
/// Up to this width in cells, light is assumed to be linear along a segment. A wider segment must
/// be linear to within `MAX_RELATIVE_LIGHT_ERROR`.
pub const MAX_UNCHECKED_SEGMENT_WIDTH: f32 = 0.2;
const MAX_RELATIVE_LIGHT_ERROR: f32 = 1.0 / 100.0;
/// Precision of stored light values.
const LIGHT_QUANTISATION_STEP: f32 = 1.0 / 256.0;
/// A group that spans more cells than this samples its light per pixel.
pub const MAX_INTERPOLATION_WIDTH: f32 = 0.5;
/// Maximum floor depth in cells. Positions at this distance still fit in fixed point.
const FAR_CLIP_DISTANCE: f32 = 2048.0;

/// Values that are constant along a row.
pub struct PlaneRow {
    /// The lane that holds this row in the band's per-row vectors.
    pub index: usize,
    pub depth: f32,
    /// Map-space step between adjacent pixels, in 2⁻³² cells.
    pub step: IVec2,
    /// Size of one pixel on the map, in cells. It selects the mip level.
    pub pixel_footprint: f32,
    /// Texel row of the panorama.
    pub sky_row: u32,
}

/// Returns the depths and rows of a plane `eye_distance` above or below the eye. `elevations` holds
/// each row's distance from the horizon twice: for the left endpoints, then for the right ones.
#[inline(always)]
pub fn compute_plane_rows<S: Simd>(
    projection: &Projection,
    sky: &SkyProjection,
    elevations: f32x16<S>,
    eye_distance: f32,
) -> (f32x16<S>, [PlaneRow; ROWS]) {
    let depths = (f32x16::splat(elevations.simd, eye_distance * projection.focal_length.y)
        / elevations)
        .min(FAR_CLIP_DISTANCE);
    // A pixel's footprint is much deeper than it is wide. The geometric mean balances blur against
    // aliasing.
    let pixel_footprints = depths / (elevations * projection.focal_length.x).sqrt();
    let lateral_step =
        projection.direction.perp() * (1u64 << 32) as f32 / projection.focal_length.x;
    let rows = std::array::from_fn(|row| PlaneRow {
        depth: depths[row],
        step: (lateral_step * depths[row]).as_ivec2(),
        pixel_footprint: pixel_footprints[row],
        sky_row: sky.get_texel_row(elevations[row]),
        index: row,
    });
    (depths, rows)
}

/// Returns `left` in the lanes of the left endpoints, and `right` in those of the right endpoints.
#[inline(always)]
pub fn splat_endpoints<S: Simd>(simd: S, left: f32, right: f32) -> f32x16<S> {
    let is_left = get_lane_indices(simd).simd_lt(ROWS as f32);
    is_left.select(f32x16::splat(simd, left), f32x16::splat(simd, right))
}

/// Returns whether interpolating the RGB light at each row's `endpoints` gives the `interior`
/// light, which is sampled a third of the way from each endpoint.
#[inline(always)]
pub fn is_light_linear<S: Simd>(endpoints: [f32x16<S>; 3], interior: [f32x16<S>; 3]) -> bool {
    for (sampled, near) in interior.into_iter().zip(endpoints) {
        let far = near.rotate_elements_left::<ROWS>();
        let error = (near + (far - near) * (1.0 / 3.0) - sampled).abs();
        if error.simd_gt(sampled * MAX_RELATIVE_LIGHT_ERROR + LIGHT_QUANTISATION_STEP).any_true() {
            return false;
        }
    }
    true
}

pub struct RowRasteriser<'a, S: Simd> {
    scene: &'a Scene<'a>,
    visibility: &'a Visibility,
    sky: &'a SkyProjection,
    /// Sky shading, one lane per row.
    pub sky_shading: Shading,
    camera_position: FixedPositions<S>,
    groups: Range<usize>,
    /// The panorama row in `sky_texels`. It is cached because consecutive screen rows often share
    /// it.
    cached_sky_row: Option<u32>,
    sky_texels: [u32x16<S>; MAX_SEGMENT_GROUPS],
}

impl<'a, S: Simd> RowRasteriser<'a, S> {
    #[inline(always)]
    pub fn new(
        scene: &'a Scene<'a>,
        visibility: &'a Visibility,
        sky: &'a SkyProjection,
        camera_position: FixedPositions<S>,
    ) -> Self {
        let sky_texels = [u32x16::splat(camera_position.x.simd, 0); _];
        Self {
            scene,
            visibility,
            sky,
            sky_shading: Shading::default(),
            camera_position,
            groups: 0..0,
            cached_sky_row: None,
            sky_texels,
        }
    }

    /// Starts a segment that covers `groups`, and invalidates the sky cache.
    #[inline(always)]
    pub fn begin_segment(&mut self, groups: Range<usize>) {
        (self.groups, self.cached_sky_row) = (groups, None);
    }

    /// Returns the fixed-point map position of the segment's first pixel in `row`.
    #[inline(always)]
    pub fn compute_row_start(&self, row: &PlaneRow) -> [i32; 2] {
        self.visibility.rays[self.groups.start]
            .compute_first_position(self.camera_position, row.depth)
    }

    /// Fills `output` with `material`. `start` is the fixed-point map position of the first pixel.
    #[inline(always)]
    pub fn draw_row(
        &mut self,
        material: PlaneMaterial,
        row: &PlaneRow,
        start: [i32; 2],
        mut gradient: ShadingGradient<S>,
        output: &mut [PixelGroup],
    ) {
        let (simd, Scene { scenery, time, .. }) = (self.camera_position.x.simd, self.scene);
        let texels = &scenery.atlas.texels[..];
        match material {
            PlaneMaterial::Colour(colour) if gradient.is_constant => {
                output.fill(gradient.shade_next_group(u32x16::splat(simd, colour)))
            }
            PlaneMaterial::Colour(colour) => {
                for pixels in output {
                    *pixels = gradient.shade_next_group(u32x16::splat(simd, colour));
                }
            }
            PlaneMaterial::Sky => {
                if self.cached_sky_row.replace(row.sky_row) != Some(row.sky_row) {
                    let columns = &self.sky.column_starts[self.groups.clone()];
                    for (cached_texels, &columns) in self.sky_texels.iter_mut().zip(columns) {
                        *cached_texels =
                            gather_texels(texels, u32x16::simd_from(simd, columns) + row.sky_row);
                    }
                }
                let shading = self.sky_shading.broadcast_lane(row.index);
                for (pixels, &texels) in output.iter_mut().zip(&self.sky_texels) {
                    *pixels = shading.shade_texels(texels).to_array();
                }
            }
            PlaneMaterial::Texture(texture_id) => {
                let mip = scenery
                    .atlas
                    .get_frame(texture_id, *time)
                    .select_level(Vec2::splat(row.pixel_footprint));
                if let Some(sampler) =
                    BlockSampler::<S, LANES>::new(simd, texels, mip, start, row.step)
                {
                    return sampler.draw_row(gradient, output);
                }
                if let Some(sampler) =
                    BlockSampler::<S, { LANES / 2 }>::new(simd, texels, mip, start, row.step)
                {
                    return sampler.draw_row(gradient, output);
                }
                for (index, rays) in
                    output.iter_mut().zip(&self.visibility.rays[self.groups.start..])
                {
                    let positions = rays
                        .compute_positions(self.camera_position, f32x16::splat(simd, row.depth));
                    let texel_x =
                        (extract_fraction(positions.x) * mip.width as i32) >> FRACTION_BITS;
                    let texel_y =
                        (extract_fraction(positions.y) * mip.height as i32) >> FRACTION_BITS;
                    let offset = (texel_x * mip.get_stride() as i32 + texel_y).cast_unsigned();
                    *index = (offset + mip.get_column_start(0)).to_array();
                }
                // A separate loop lets the loads pipeline without arithmetic between them.
                for pixels in output {
                    *pixels = gradient
                        .shade_next_group(gather_texels(texels, u32x16::simd_from(simd, *pixels)));
                }
            }
        }
    }
}
