//! Draws the floors, ceilings and sky of a flat level.
//!
//! Each row has a constant depth, so it maps to a straight line on the map. Bands are split into
//! segments short enough that light and materials can be derived from the two endpoints of each
//! row. The endpoints of all rows fill one vector.

use std::ops::Range;

use fearless_simd::{Simd, f32x16, prelude::*, u32x16};

use super::{
    Scene,
    band::{Band, LANES, PixelGroup, ROWS},
    cutouts::CutoutBuffer,
    light::LightField,
    material_lookup::{self, PixelMaterials},
    plane_rows::{
        MAX_INTERPOLATION_WIDTH, MAX_LIT_SEGMENT_WIDTH, MAX_SEGMENT_GROUPS,
        MAX_UNCHECKED_SEGMENT_WIDTH, PlaneRow, RowRasteriser, compute_plane_rows, is_light_linear,
        splat_endpoints,
    },
    rays::{FixedPositions, LIGHT_SAMPLE_FRACTION, RayPacket},
    shading::{Fog, Shading, ShadingGradient, splat_channels},
    sky::SkyProjection,
    visibility::Visibility,
    walls::StripExtent,
};
use crate::grid::EYE_HEIGHT;

/// Maximum width of an unlit multi-group segment, in cells.
const MAX_UNLIT_SEGMENT_WIDTH: f32 = 1.0;

/// Draws the floor and ceiling of a band pair. Row indices increase away from the horizon.
pub struct PlanePass<'a, S: Simd> {
    simd: S,
    scene: &'a Scene<'a>,
    visibility: &'a Visibility,
    light: &'a LightField,
    sky: &'a SkyProjection,
    fog: Fog,
    camera_position: FixedPositions<S>,
    /// Rows between the horizon and the bands.
    horizon_offset: usize,
    /// Depth of each row, stored twice: for the left endpoints, then for the right endpoints.
    depths: f32x16<S>,
    /// Sky shading, one lane per row.
    sky_shading: Shading,
    rows: [PlaneRow; ROWS],
}

/// A range of groups in which floor and ceiling are visible.
struct BandSegment<S: Simd> {
    groups: Range<usize>,
    /// Map positions of each row's endpoints.
    endpoints: FixedPositions<S>,
    /// Ceiling and floor material indices, or `None` for a single group with several materials.
    materials: Option<[u16; 2]>,
    /// RGB light at each row's endpoints.
    light: [f32x16<S>; 3],
}

impl<'a, S: Simd> PlanePass<'a, S> {
    #[inline(always)]
    pub fn new(
        simd: S,
        scene: &'a Scene<'a>,
        (visibility, light, sky): (&'a Visibility, &'a LightField, &'a SkyProjection),
        horizon_offset: usize,
    ) -> Self {
        let (projection, atmosphere) = (&visibility.projection, &scene.scenery.atmosphere);
        let elevations =
            f32x16::from_fn(simd, |lane| (lane % ROWS) as f32) + (horizon_offset as f32 + 0.5);
        let (depths, rows) = compute_plane_rows(projection, sky, elevations, EYE_HEIGHT);
        let (fog, camera_position) =
            (Fog::from_atmosphere(atmosphere), FixedPositions::splat(simd, projection.position));
        let sky_shading = sky.compute_shading(atmosphere, elevations, depths, false);
        Self {
            simd,
            scene,
            visibility,
            light,
            sky,
            fog,
            camera_position,
            horizon_offset,
            depths,
            sky_shading,
            rows,
        }
    }

    /// Draws both `bands` wherever the walls with these `extents` do not cover them.
    #[inline(always)]
    pub fn draw_planes(
        &self,
        extents: &[StripExtent],
        bands: &mut [Option<Band>; 2],
        cutouts: &[CutoutBuffer; 2],
    ) {
        let Self { horizon_offset, light: &LightField { is_lit, .. }, .. } = *self;
        if let Some(colours) = self.scene.scenery.get_uniform_colours().filter(|_| !is_lit) {
            return self.draw_solid_colours(colours, extents, bands);
        }
        let max_width = if is_lit { MAX_LIT_SEGMENT_WIDTH } else { MAX_UNLIT_SEGMENT_WIDTH };
        let mut max_group_count =
            ((max_width / self.compute_group_width(0)) as usize).clamp(1, MAX_SEGMENT_GROUPS);
        if !is_lit && self.scene.scenery.has_uniform_materials {
            max_group_count = MAX_SEGMENT_GROUPS;
        }
        // Light must not be interpolated across the base of a wall.
        let can_join = |extent: &&StripExtent| {
            !if is_lit {
                extent.overlaps_band(horizon_offset)
            } else {
                extent.covers_band(horizon_offset)
            }
        };
        let mut rasteriser =
            RowRasteriser::new(self.scene, self.visibility, self.sky, self.camera_position);
        rasteriser.sky_shading = self.sky_shading;
        let mut group = 0;
        let is_open = |&group: &usize| {
            !extents[group].covers_band(horizon_offset)
                && cutouts.iter().any(|cutouts| !cutouts.covers_groups(group..group + 1))
        };
        while let Some(open_group) = (group..extents.len()).find(is_open) {
            group = open_group;
            let mut group_count =
                extents[group..].iter().take(max_group_count).take_while(can_join).count().max(1);
            let segment = loop {
                if let Some(segment) = self.try_build_segment(group..group + group_count) {
                    break segment;
                }
                group_count /= 2;
            };
            let groups = segment.groups.clone();
            let [upper, lower] = &mut *bands;
            let open_bands = [
                upper.as_mut().filter(|_| !cutouts[0].covers_groups(groups.clone())),
                lower.as_mut().filter(|_| !cutouts[1].covers_groups(groups.clone())),
            ];
            self.draw_segment(&segment, &extents[groups], &mut rasteriser, open_bands);
            group += group_count;
        }
    }

    /// Fast path for unlit solid `colours`: each row has one colour, so one vector shades all rows.
    #[inline(always)]
    fn draw_solid_colours(
        &self,
        colours: [u32; 2],
        extents: &[StripExtent],
        bands: &mut [Option<Band>; 2],
    ) {
        let Self { simd, fog, depths, horizon_offset, .. } = *self;
        let colours = u32x16::from_fn(simd, |lane| colours[lane / ROWS]);
        let shaded = fog
            .compute_shading(splat_channels(simd, self.light.ambient), depths)
            .shade_texels(colours)
            .to_array();
        for (side, band) in bands.iter_mut().enumerate() {
            let Some(mut band) = band.as_mut().map(Band::reborrow) else { continue };
            let rows: [u32x16<S>; ROWS] = std::array::from_fn(|row| {
                u32x16::splat(simd, shaded[if side == 0 { ROWS - 1 - row } else { ROWS + row }])
            });
            for (group, _) in
                extents.iter().enumerate().filter(|(_, extent)| !extent.covers_band(horizon_offset))
            {
                for (row, pixels) in rows.iter().enumerate() {
                    *band.get_group_mut(row, group) = pixels.to_array();
                }
            }
        }
    }

    /// Builds one segment from `groups`. Returns `None` if there are several and their materials
    /// differ or their light is not linear.
    #[inline(always)]
    fn try_build_segment(&self, groups: Range<usize>) -> Option<BandSegment<S>> {
        let Self {
            visibility: Visibility { projection, depths: wall_depths, .. },
            camera_position,
            depths,
            ..
        } = *self;
        let [left, right] = [groups.start * LANES, groups.end * LANES - 1].map(|x| x as i32 as f32);
        let rays = RayPacket::from_columns(projection, splat_endpoints(self.simd, left, right));
        let endpoints = rays.compute_positions(camera_position, depths);
        let materials = material_lookup::find_uniform_materials(self.scene, endpoints);
        if materials.is_none() && groups.len() > 1 {
            return None;
        }
        // An endpoint occluded by a wall uses the light at the base of that wall.
        let wall_depths = splat_endpoints(
            self.simd,
            wall_depths[groups.start][0],
            wall_depths[groups.end - 1][LANES - 1],
        );
        let light =
            self.light.sample_positions(rays.compute_positions(
                camera_position,
                depths.min(wall_depths * LIGHT_SAMPLE_FRACTION),
            ));

        let width = self.compute_group_width(0) * groups.len() as i32 as f32;
        if self.light.is_lit && groups.len() > 1 && width > MAX_UNCHECKED_SEGMENT_WIDTH {
            let third = (right - left) / 3.0;
            let interior_rays = RayPacket::from_columns(
                projection,
                splat_endpoints(self.simd, left + third, right - third),
            );
            let interior_positions = interior_rays.compute_positions(camera_position, depths);
            if !is_light_linear(light, self.light.sample_positions(interior_positions)) {
                return None;
            }
        }
        Some(BandSegment { groups, endpoints, materials, light })
    }

    #[inline(always)]
    fn draw_segment(
        &self,
        segment: &BandSegment<S>,
        extents: &[StripExtent],
        rasteriser: &mut RowRasteriser<S>,
        [mut upper, mut lower]: [Option<&mut Band>; 2],
    ) {
        let Self { simd, visibility, light, fog, horizon_offset, .. } = *self;
        let BandSegment { groups, endpoints, .. } = segment;
        let first_row = extents
            .iter()
            .map(|extent| extent.count_covered_rows(horizon_offset))
            .min()
            .unwrap_or(0);
        let has_depth_discontinuity = extents[0].overlaps_band(horizon_offset)
            && extents[0].depth_range > MAX_INTERPOLATION_WIDTH;
        let is_lit_by_pixel = light.is_lit
            && (has_depth_discontinuity
                || self.compute_group_width(first_row) > MAX_INTERPOLATION_WIDTH);
        let shadings = fog.compute_shading(segment.light, self.depths);
        let weights = ShadingGradient::compute_weights(simd, groups.len());
        rasteriser.begin_segment(groups.clone());

        for row @ &PlaneRow { index, .. } in &self.rows[first_row..] {
            let depth = f32x16::splat(simd, row.depth);
            let positions =
                visibility.rays[groups.start].compute_positions(self.camera_position, depth);
            let gradient = match is_lit_by_pixel {
                true => ShadingGradient::new_constant(
                    simd,
                    &fog.compute_shading(light.sample_positions(positions), depth),
                ),
                false => ShadingGradient::from_lanes(&shadings, [index, index + ROWS], weights),
            };
            let start = [endpoints.x[index], endpoints.y[index]];
            let outputs = [
                upper.as_mut().map(|band| band.get_row_mut(ROWS - 1 - index, groups.clone())),
                lower.as_mut().map(|band| band.get_row_mut(index, groups.clone())),
            ];
            if let Some(materials) = segment.materials {
                let mut previous: Option<(u16, &[PixelGroup])> = None;
                for (material_index, output) in materials.into_iter().zip(outputs) {
                    let Some(output) = output else { continue };
                    match previous {
                        // A floor with the ceiling's material is a copy of the ceiling row.
                        Some((ceiling, drawn_pixels)) if ceiling == material_index => {
                            output.copy_from_slice(drawn_pixels)
                        }
                        _ => rasteriser.draw_row(
                            self.scene.scenery.materials[usize::from(material_index)],
                            row,
                            start,
                            gradient,
                            output,
                        ),
                    }
                    previous = Some((material_index, output));
                }
                continue;
            }
            let visible_mask = depth.simd_lt(visibility.depths[groups.start]);
            let pixel_materials =
                PixelMaterials::gather_materials(self.scene.scenery, positions, visible_mask);
            for (side, output) in outputs.into_iter().enumerate() {
                let Some([output]) = output else { continue };
                let mut material_masks = pixel_materials.split_by_material(side);
                while let Some((material_index, lanes)) = material_masks.pop_material() {
                    let mut drawn_pixels = [*output];
                    rasteriser.draw_row(
                        self.scene.scenery.materials[usize::from(material_index)],
                        row,
                        start,
                        gradient,
                        &mut drawn_pixels,
                    );
                    *output = lanes
                        .select(
                            u32x16::simd_from(simd, drawn_pixels[0]),
                            u32x16::simd_from(simd, *output),
                        )
                        .to_array();
                }
            }
        }
    }

    /// Returns the width of one group at `row`, in cells.
    #[inline(always)]
    fn compute_group_width(&self, row: usize) -> f32 {
        self.rows[row].depth * LANES as f32 / self.visibility.projection.focal_length.x
    }
}
