//! Selects the texture of a face fragment, and lights it.

use fearless_simd::{Simd, f32x16, prelude::*, u32x16};

use super::{
    Heightmap,
    faces::{FaceStrip, StripList},
    fragments::{FaceFragment, FaceId, FaceKind},
    rows::{Coverage, RowIntervals, RowProjector},
};
use crate::{
    grid::{Hit, Side, Tile},
    raycast::{
        atlas::TextureId,
        light::LightLayer,
        rays::{FixedPositions, LIGHT_SAMPLE_FRACTION},
        shading::ShadingRamp,
        spans::NEAR_CLIP_DISTANCE,
        strip::Strip,
        walls::{StripBuilder, select_texel_columns},
    },
};

/// Builds the strips of face fragments.
pub struct FaceBuilder<'a> {
    pub base: StripBuilder<'a>,
    pub heightmap: &'a Heightmap,
}

/// A textured face fragment that has not been lit.
struct TexturedFace<S: Simd> {
    strip: Strip,
    group: usize,
    rows: RowIntervals<S>,
    projector: RowProjector<S>,
    /// The RGB factor of each lane's face.
    shade: [f32x16<S>; 3],
}

impl FaceBuilder<'_> {
    /// Appends the strips of `fragment` to `output`. Light is linear between integer heights, so
    /// each such interval in which it varies becomes a separate strip.
    #[inline(always)]
    pub fn build_strips<S: Simd>(&self, simd: S, fragment: &FaceFragment, output: &mut StripList) {
        let StripBuilder { visibility, light, .. } = self.base;
        let face = self.apply_textures(simd, fragment);
        let (hits, lanes) = (fragment.load_hits(simd), face.rows.get_mask());
        let lit_lanes = lanes & (hits.ids & FaceId::UNLIT_FLAG).simd_eq(0);
        let zero = f32x16::splat(simd, 0.0);
        if !light.is_lit || lit_lanes.all_false() {
            let ambient = [zero + light.ambient.x, zero + light.ambient.y, zero + light.ambient.z];
            return self.push_strip(&face, fragment.coverage, ambient, None, output);
        }

        let camera_position = FixedPositions::splat(simd, visibility.projection.position);
        // The other lanes sample a point outside the map, which has only ambient light.
        let distance = lit_lanes.select(hits.distance * LIGHT_SAMPLE_FRACTION, zero - 2048.0);
        let positions = visibility.rays[face.group].compute_positions(camera_position, distance);
        let top = lanes.select(face.projector.unproject_row(face.rows.top), zero + f32::MIN);
        let bottom = lanes.select(face.projector.unproject_row(face.rows.bottom), zero + f32::MAX);
        let max_level = light.clamp_level(top.reduce_max().ceil());
        let min_level = light.clamp_level(bottom.reduce_min().floor());

        let mut upper_light = light.sample_layer(positions, LightLayer::Level(max_level));
        let mut remaining_rows = face.rows;
        for level in (min_level..max_level).rev() {
            let lower_light = light.sample_layer(positions, LightLayer::Level(level));
            let is_constant = lower_light[0].simd_eq(upper_light[0])
                & lower_light[1].simd_eq(upper_light[1])
                & lower_light[2].simd_eq(upper_light[2]);
            if is_constant.all_true() {
                continue;
            }
            let upper_row = face.projector.compute_boundary(zero + (level + 1) as f32);
            let lower_row = face.projector.compute_boundary(zero + level as f32);
            for (rows, ramp_end) in [
                (remaining_rows.clip_above(upper_row), None),
                (
                    remaining_rows.clip_below(upper_row).clip_above(lower_row),
                    Some((level, lower_light)),
                ),
            ] {
                if rows.get_mask().any_true() {
                    self.push_strip(&face, Coverage::new(rows), upper_light, ramp_end, output);
                }
            }
            (upper_light, remaining_rows) = (lower_light, remaining_rows.clip_below(lower_row));
        }
        if remaining_rows.get_mask().any_true() {
            self.push_strip(&face, Coverage::new(remaining_rows), upper_light, None, output);
        }
    }

    /// Appends the `coverage` of `face` under `light`. If `ramp_end` is set, it holds an integer
    /// height and the light there, and `light` applies one cell above it.
    #[inline(always)]
    fn push_strip<S: Simd>(
        &self,
        face: &TexturedFace<S>,
        coverage: Coverage,
        light: [f32x16<S>; 3],
        ramp_end: Option<(i32, [f32x16<S>; 3])>,
        output: &mut StripList,
    ) {
        let TexturedFace { projector, shade, group, .. } = *face;
        let (fog, depth) = (self.base.fog, projector.depth);
        let upper = [light[0] * shade[0], light[1] * shade[1], light[2] * shade[2]];
        let mut ramp_index = None;
        if let Some((level, light)) = ramp_end {
            let lower = [light[0] * shade[0], light[1] * shade[1], light[2] * shade[2]];
            let top = projector.project_height(f32x16::splat(depth.simd, (level + 1) as f32));
            let transmittance = fog.compute_transmittance(depth);
            ramp_index = Some(output.ramps.len() as u32);
            output.ramps.push(ShadingRamp::new(
                [upper, lower],
                transmittance,
                top,
                projector.rows_per_cell,
            ));
        }
        let strip = Strip { shading: fog.compute_shading(upper, depth), ..face.strip };
        output.push_strip(FaceStrip {
            strip,
            depths: depth.to_array(),
            coverage,
            group,
            ramp_index,
        });
    }

    #[inline(always)]
    fn apply_textures<S: Simd>(&self, simd: S, fragment: &FaceFragment) -> TexturedFace<S> {
        let StripBuilder { scene, visibility, .. } = self.base;
        let (hits, rows) = (fragment.load_hits(simd), fragment.coverage.load_intervals(simd));
        let (group, lanes, one) = (fragment.group, rows.get_mask(), f32x16::splat(simd, 1.0));
        let distance = lanes.select(hits.distance.max(NEAR_CLIP_DISTANCE), one);
        let (mut start, mut length, mut shade) = (u32x16::splat(simd, 0), one, [one; 3]);
        // The height of one top edge of the texture, and the height of one repetition.
        let (mut origin, mut period) = (one * visibility.projection.eye_height.ceil(), one);
        let mut pending_lanes = lanes;
        while let Some(first_lane) = pending_lanes.to_bitmask().lowest_one() {
            let id = FaceId(hits.ids[first_lane as usize]);
            let face_lanes = pending_lanes & hits.ids.simd_eq(id.0);
            pending_lanes &= !face_lanes;
            let last_lane = face_lanes.to_bitmask().highest_one().unwrap_or(first_lane);
            let lane = first_lane.midpoint(last_lane) as usize;
            let lane = if face_lanes.test(lane) { lane } else { first_lane as usize };

            let cell = self.heightmap.get_cell(id.get_cell_index());
            let (tile, face) = (scene.terrain.tile(cell), id.get_side());
            let hit = Hit { cell, tile, face, distance: distance[lane], across: hits.across[lane] };
            let mut texture_height = 1.0;
            if id.get_kind() == FaceKind::Panel && matches!(tile, Tile::Door(_) | Tile::Grate(_)) {
                let heights = scene.terrain.get_heights(cell);
                if matches!(tile, Tile::Door(_)) {
                    texture_height = (heights.ceiling - heights.floor).max(NEAR_CLIP_DISTANCE);
                }
                origin = face_lanes.select(one * (heights.floor + texture_height), origin);
                period = face_lanes.select(one * texture_height, period);
            }
            let texture_id = self.select_texture(&hit, id.get_kind());
            let mip = self.base.select_mip(texture_id, &hit, (group, lane), texture_height);
            start = face_lanes.select(select_texel_columns(mip, hits.across), start);
            length = face_lanes.select(one * mip.get_size().y, length);
            let face_shade = self.base.shade_face(&hit, face_lanes, distance, hits.across);
            for channel in 0..3 {
                shade[channel] = face_lanes.select(face_shade[channel], shade[channel]);
            }
        }

        let projector =
            RowProjector::new(&visibility.projection, visibility.compute_depths(group, distance));
        let rows_per_texel = projector.rows_per_cell * period / length;
        let texels_per_row = lanes.select(one / rows_per_texel, one * 0.0);
        let strip = Strip {
            start: start.to_array(),
            length: length.to_array(),
            top: projector.project_height(origin).to_array(),
            rows_per_texel: rows_per_texel.to_array(),
            texels_per_row: texels_per_row.to_array(),
            shading: Default::default(),
            max_texels_per_row: texels_per_row.reduce_max(),
        };
        TexturedFace { strip, group, rows, projector, shade }
    }

    #[inline(always)]
    fn select_texture(&self, hit: &Hit, kind: FaceKind) -> TextureId {
        let (terrain, scenery) = (self.base.scene.terrain, self.base.scene.scenery);
        if kind == FaceKind::Panel || hit.tile == Tile::Wall {
            return self.base.select_texture(hit);
        }
        let textures = scenery.get_face_textures(hit.cell);
        // By default, the faces above and below a doorway continue the adjacent wall.
        if !textures.has_explicit_side && matches!(hit.tile, Tile::Door(_) | Tile::Grate(_)) {
            for turn_count in [1, 3] {
                let wall = hit.cell.step(Side::ALL[(hit.face as usize + turn_count) % 4]);
                if terrain.tile(wall) == Tile::Wall {
                    return scenery.get_face_textures(wall).faces[hit.face as usize];
                }
            }
        }
        if kind == FaceKind::Lower { textures.floor_side } else { textures.ceiling_side }
    }
}
