//! Projects, shades and draws the visible billboards.

use std::{cmp::Reverse, ops::Range};

use fearless_simd::{Simd, f32x16, i32x16, prelude::*};
use glam::{Vec2, Vec3A};

use super::{
    Billboard, Scene,
    band::{LANES, ROWS, get_lane_indices},
    cutouts::CutoutPass,
    light::LightField,
    mips::{TrimmedMip, compute_mip_index},
    shading::{Fog, Shading},
    spans::NEAR_CLIP_DISTANCE,
    strip::{MIN_TEXEL_PIXELS, Strip},
    visibility::Visibility,
};

/// A billboard projected to screen space.
struct ProjectedBillboard {
    /// Index in `Scene::billboards`.
    scene_index: usize,
    depth: f32,
    /// Screen position of the trimmed sprite's top-left corner, in pixels.
    corner: Vec2,
    /// Screen size of the trimmed sprite, in pixels.
    size: Vec2,
    /// The groups that it overlaps.
    groups: std::range::Range<usize>,
    /// Index of the mip level for `size`.
    mip_index: usize,
    /// Texels per pixel, and its reciprocal.
    density: Vec2,
    texel_size: Vec2,
    shading: Shading,
}

impl ProjectedBillboard {
    /// Returns the rows of the band at `first_row`, from the billboard's top, if the two overlap.
    #[inline(always)]
    fn find_band_rows(&self, first_row: i32) -> Option<Range<f32>> {
        let first_row = first_row as f32;
        let rows = first_row - self.corner.y..first_row + ROWS as f32 - self.corner.y;
        (rows.end >= 0.0 && rows.start <= self.size.y).then_some(rows)
    }
}

/// The visible billboards in occlusion order, front to back.
#[derive(Default)]
pub struct VisibleBillboards(Vec<ProjectedBillboard>);

impl VisibleBillboards {
    pub fn project_billboards(&mut self, scene: &Scene, visibility: &Visibility) {
        self.0.clear();
        let projection = &visibility.projection;
        for (scene_index, billboard) in scene.billboards.iter().enumerate() {
            let Billboard { position, sprite, scale, elevation, .. } = *billboard;
            let extent = Vec2::new(sprite.aspect_ratio, 1.0) * scale;
            if !visibility.intersects_circle(position, extent.x) {
                continue;
            }
            let view_position = projection.to_view_space(position);
            let depth = view_position.y.max(NEAR_CLIP_DISTANCE);
            let size = extent * (projection.focal_length.y / depth);
            let top =
                projection.project_point(Vec2::new(view_position.x, depth), elevation + scale);
            let corner = top - Vec2::new(size.x / 2.0, 0.0);
            let groups = visibility.get_group_range(corner.x..corner.x + size.x);
            let is_drawable = size.is_finite() && corner.is_finite() && scale > 0.0;
            if view_position.y >= 0.0
                && is_drawable
                && visibility.is_depth_visible(groups, depth, corner.y)
            {
                let mip_index = compute_mip_index(sprite.height * MIN_TEXEL_PIXELS / size.y);
                let mip_index = (mip_index as usize).min(sprite.mips.len() - 1);
                let trimmed_mip = &sprite.mips[mip_index];
                let (corner, size) = (corner + size * trimmed_mip.corner, size * trimmed_mip.size);
                self.0.push(ProjectedBillboard {
                    scene_index,
                    depth,
                    corner,
                    size,
                    groups: visibility.get_group_range(corner.x..corner.x + size.x).into(),
                    mip_index,
                    density: trimmed_mip.mip.get_size() / size,
                    texel_size: size / trimmed_mip.mip.get_size(),
                    shading: Shading::default(),
                });
            }
        }
        // The bit patterns of positive floats have the same order as their values.
        let depth_key =
            |depth: f32| if scene.switches.sprite_sorting { depth.to_bits() } else { 0 };
        self.0.sort_unstable_by_key(|projected| {
            (depth_key(projected.depth), Reverse(projected.scene_index))
        });
    }

    pub fn iter_positions(&self, scene: &Scene) -> impl Iterator<Item = Vec2> + Clone {
        self.0.iter().map(|projected| scene.billboards[projected.scene_index].position)
    }

    /// Returns whether any billboard may overlap the band at `first_row`.
    #[inline]
    pub fn overlaps_band(&self, first_row: i32) -> bool {
        self.0.iter().any(|projected| projected.find_band_rows(first_row).is_some())
    }

    #[inline(always)]
    pub fn compute_shading<S: Simd>(&mut self, simd: S, scene: &Scene, light: &LightField) {
        let fog = Fog::from_atmosphere(&scene.scenery.atmosphere);
        for projected in &mut self.0 {
            let billboard = &scene.billboards[projected.scene_index];
            let (light, transmittance) = if billboard.full_bright {
                (Vec3A::ONE, 1.0)
            } else {
                let transmittance =
                    fog.compute_transmittance(f32x16::splat(simd, projected.depth))[0];
                let centre = billboard.position.extend(billboard.elevation + billboard.scale / 2.0);
                (light.sample_point(simd, centre), transmittance)
            };
            let (tint, tint_factor) = billboard.tint.unwrap_or_default();
            let bias =
                (fog.colour * (1.0 - transmittance)).lerp(tint.fractions().into(), tint_factor);
            projected.shading =
                Shading::new_uniform(simd, light * transmittance * (1.0 - tint_factor), bias);
        }
    }

    #[inline(always)]
    pub fn draw_billboards<S: Simd>(
        &self,
        simd: S,
        scene: &Scene,
        visibility: &Visibility,
        cutout_pass: &mut CutoutPass,
    ) {
        for projected in &self.0 {
            let ProjectedBillboard { depth, corner, groups, density, texel_size, .. } = *projected;
            let Some(rows) = projected.find_band_rows(cutout_pass.first_row) else { continue };
            if cutout_pass.buffer.covers_groups(groups.into()) {
                continue;
            }
            let sprite = scene.billboards[projected.scene_index].sprite;
            let TrimmedMip { mip, opaque_ranges, .. } = &sprite.mips[projected.mip_index];
            let opaque_columns =
                find_opaque_columns(opaque_ranges, rows.start * density.y..rows.end * density.y);
            let mut groups = visibility.get_group_range(
                corner.x + opaque_columns.start * texel_size.x
                    ..corner.x + opaque_columns.end * texel_size.x,
            );
            while let group = cutout_pass.buffer.find_open_group(groups.start)
                && group < groups.end
            {
                groups.start = group + 1;
                let u = (get_lane_indices(simd) + ((group * LANES) as f32 + 0.5 - corner.x))
                    * density.x;
                let inside = u.simd_ge(opaque_columns.start) & u.simd_lt(opaque_columns.end);
                let depths =
                    inside.select(f32x16::splat(simd, depth), f32x16::splat(simd, f32::MAX));
                if cutout_pass.find_open_lanes(group, depths).all_false() {
                    continue;
                }
                let column = u.to_int::<i32x16<S>>().cast_unsigned();
                let strip = Strip {
                    start: (column * mip.get_stride() + mip.get_column_start(0)).to_array(),
                    length: [mip.height as f32; LANES],
                    top: [corner.y; LANES],
                    rows_per_texel: [texel_size.y; LANES],
                    texels_per_row: [density.y; LANES],
                    shading: projected.shading,
                    max_texels_per_row: density.y,
                };
                cutout_pass.draw_sprite(group, &strip, &sprite.texels, depths);
            }
        }
    }
}

/// Returns the range of texel columns that covers all `opaque_ranges` in `rows`.
#[inline]
fn find_opaque_columns(opaque_ranges: &[Range<u32>], rows: Range<f32>) -> Range<f32> {
    let end = ((rows.end + 1.0) as u32 as usize).min(opaque_ranges.len());
    let rows = &opaque_ranges[(rows.start as u32 as usize).min(end)..end];
    let (start, end) = (rows.iter().filter(|row| !row.is_empty()))
        .fold((u32::MAX, 0), |(start, end), row| (row.start.min(start), row.end.max(end)));
    start as f32..end as f32
}
