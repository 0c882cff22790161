//! Builds strips from ray hits, and draws the opaque ones.

use fearless_simd::{Simd, f32x16, i32x16, mask32x16, prelude::*, u32x16};
use glam::Vec2;

use super::{
    Scene,
    atlas::TextureId,
    band::{Band, LANES, ROWS},
    compute_side_shade,
    cutouts::CutoutBuffer,
    light::LightField,
    mips::MipLevel,
    rays::{FixedPositions, LIGHT_SAMPLE_FRACTION},
    shading::{Fog, splat_channels},
    spans::Span,
    strip::{MIN_TEXEL_PIXELS, Strip, TileTarget},
    visibility::Visibility,
};
use crate::grid::{Hit, Tile};

/// Upper bound on the rounding error of a wall edge, in rows.
const EDGE_TOLERANCE_ROWS: f32 = 0.1;

/// One group of one layer of grates.
pub struct GrateStrip {
    pub group: usize,
    pub extent: StripExtent,
    pub strip: Strip,
    /// Depth of each column. Infinite in empty lanes.
    pub depths: [f32; LANES],
}

/// Vertical extent of a strip on either side of the horizon.
#[derive(Clone, Copy)]
pub struct StripExtent {
    /// Number of rows that all columns cover, and number of rows that any column may overlap.
    min_rows: u32,
    max_rows: u32,
    /// Depth of the farthest column minus depth of the nearest, in cells.
    pub depth_range: f32,
}

impl StripExtent {
    /// Returns whether the strip overlaps the bands `horizon_offset` rows from the horizon.
    #[inline]
    pub fn overlaps_band(self, horizon_offset: usize) -> bool {
        horizon_offset < self.max_rows as usize
    }

    /// Returns whether the strip fully covers the bands at `horizon_offset`.
    #[inline]
    pub fn covers_band(self, horizon_offset: usize) -> bool {
        self.count_covered_rows(horizon_offset) == ROWS
    }

    /// Returns the number of fully covered rows of the bands at `horizon_offset`, counted from the
    /// horizon.
    #[inline]
    pub fn count_covered_rows(self, horizon_offset: usize) -> usize {
        (self.min_rows as usize).saturating_sub(horizon_offset).min(ROWS)
    }
}

#[derive(Default)]
pub struct WallStrips {
    /// One strip per group.
    strips: Vec<Strip>,
    pub extents: Vec<StripExtent>,
    /// Sorted by layer, nearest first.
    pub grates: Vec<GrateStrip>,
}

impl WallStrips {
    #[inline(always)]
    pub fn build_strips<S: Simd>(&mut self, simd: S, builder: StripBuilder) {
        self.strips.clear();
        self.extents.clear();
        self.grates.clear();
        let visibility = builder.visibility;
        let layers = std::iter::once(&visibility.spans.walls).chain(&visibility.spans.grates);
        for (layer, spans) in layers.enumerate() {
            let (mut spans, mut group) = (&spans[..], 0);
            while let Some(first) = spans.first() {
                group = group.max(first.get_group_range().start);
                let (extent, strip, depths) = builder.build_strip(simd, group, spans);
                if layer == 0 {
                    self.strips.push(strip);
                    self.extents.push(extent);
                } else {
                    self.grates.push(GrateStrip { group, extent, strip, depths });
                }
                group += 1;
                spans = &spans
                    [spans.iter().take_while(|span| span.get_group_range().end <= group).count()..];
            }
        }
    }

    /// Draws the walls over the floor or ceiling of `band`, which is `horizon_offset` rows from the
    /// horizon.
    #[inline(always)]
    pub fn draw_walls<S: Simd>(
        &self,
        simd: S,
        texels: &[u32],
        band: &mut Band,
        horizon_offset: usize,
        cutouts: &CutoutBuffer,
    ) {
        let (first_row, band) = (band.first_row, &mut band.reborrow());
        let mut overlapping_groups = (0..self.strips.len()).filter(|&group| {
            self.extents[group].overlaps_band(horizon_offset)
                && !cutouts.covers_groups(group..group + 1)
        });
        let Some(mut group) = overlapping_groups.next() else { return };
        let mut cursor = self.strips[group].compute_cursor::<S, false>(simd, first_row);
        loop {
            let next = overlapping_groups.next();
            let next_cursor =
                self.strips[next.unwrap_or(group)].compute_cursor::<S, false>(simd, first_row);
            let (strip, extent) = (&self.strips[group], self.extents[group]);
            if extent.covers_band(horizon_offset) {
                strip.draw_tile::<S, _, false>(texels, cursor, WallTile::<true> { band, group });
            } else {
                strip.draw_tile::<S, _, false>(texels, cursor, WallTile::<false> { band, group });
            }
            let Some(next) = next else { return };
            (group, cursor) = (next, next_cursor);
        }
    }
}

/// Writes opaque pixels to one tile of a band.
pub struct WallTile<'a, 'b, const IS_FULL: bool> {
    pub band: &'a mut Band<'b>,
    pub group: usize,
}

impl<S: Simd, const IS_FULL: bool> TileTarget<S> for WallTile<'_, '_, IS_FULL> {
    const IS_ALPHA_TESTED: bool = false;
    const IS_FULL: bool = IS_FULL;

    #[inline(always)]
    fn write_row(&mut self, row: usize, pixels: u32x16<S>, inside: mask32x16<S>) {
        let destination = self.band.get_group_mut(row, self.group);
        let background = u32x16::simd_from(pixels.simd, *destination);
        *destination = if IS_FULL { pixels } else { inside.select(pixels, background) }.to_array();
    }
}

/// Builds strips.
#[derive(Clone, Copy)]
pub struct StripBuilder<'a> {
    pub scene: &'a Scene<'a>,
    pub visibility: &'a Visibility,
    pub light: &'a LightField,
    pub fog: Fog,
}

impl StripBuilder<'_> {
    /// Builds the extent, strip and depths of `group` from the leading `spans` that overlap it.
    #[inline(always)]
    fn build_strip<S: Simd>(
        &self,
        simd: S,
        group: usize,
        spans: &[Span],
    ) -> (StripExtent, Strip, [f32; LANES]) {
        let (projection, zero) = (&self.visibility.projection, f32x16::splat(simd, 0.0));
        let (mut start, mut length, mut distance) = (u32x16::splat(simd, 0), zero + 1.0, zero);
        let mut shade = [zero; 3];
        for span in spans.iter().take_while(|span| span.get_group_range().start <= group) {
            let (lanes, (distances, across)) =
                (span.compute_lane_mask(simd, group), span.interpolate_hits(simd, group));
            let middle_column = (span.columns[0].max(group * LANES))
                .midpoint(span.columns[1].min((group + 1) * LANES - 1));
            let lane = middle_column % LANES;
            let hit = Hit { distance: distances[lane], ..span.hits[0] };
            let mip = self.select_mip(self.select_texture(&hit), &hit, (group, lane), 1.0);
            start = lanes.select(select_texel_columns(mip, across), start);
            length = lanes.select(f32x16::splat(simd, mip.get_size().y), length);
            distance = lanes.select(distances, distance);
            let shades = self.shade_face(&span.hits[0], lanes, distances, across);
            for channel in 0..3 {
                shade[channel] = lanes.select(shades[channel], shade[channel]);
            }
        }

        let is_visible = distance.simd_gt(0.0);
        let depth = is_visible
            .select(self.visibility.compute_depths(group, distance), zero + f32::INFINITY);
        let camera_position = FixedPositions::splat(simd, projection.position);
        let light = self.light.sample_positions(
            self.visibility.rays[group]
                .compute_positions(camera_position, distance * LIGHT_SAMPLE_FRACTION),
        );
        let light = [light[0] * shade[0], light[1] * shade[1], light[2] * shade[2]];
        let rows = f32x16::splat(simd, projection.focal_length.y) / depth;
        let texels_per_row =
            is_visible.select(length * depth * projection.focal_length.y.recip(), zero);
        let strip = Strip {
            start: start.to_array(),
            length: length.to_array(),
            top: (rows * -0.5 + projection.horizon as f32).to_array(),
            rows_per_texel: (rows / length).to_array(),
            texels_per_row: texels_per_row.to_array(),
            shading: self.fog.compute_shading(light, depth.min(f32::MAX)),
            max_texels_per_row: texels_per_row.reduce_max(),
        };
        let (min_depth, max_depth) = (depth.reduce_min(), depth.reduce_max());
        let extent = StripExtent {
            min_rows: (0.5 * projection.focal_length.y / max_depth + 0.5 - EDGE_TOLERANCE_ROWS)
                as u32,
            max_rows: (0.5 * projection.focal_length.y / min_depth + 0.5 + EDGE_TOLERANCE_ROWS)
                as u32,
            depth_range: max_depth - min_depth,
        };
        (extent, strip, depth.to_array())
    }

    /// Returns the RGB shade of the `lanes` that hit the same face as `hit`, each at its own
    /// `distances` and `across` value.
    #[inline(always)]
    pub fn shade_face<S: Simd>(
        &self,
        hit: &Hit,
        lanes: mask32x16<S>,
        distances: f32x16<S>,
        across: f32x16<S>,
    ) -> [f32x16<S>; 3] {
        let mut shade = splat_channels(across.simd, compute_side_shade(hit).into());
        if let Some(shader) = self.scene.face_shader {
            for lane in (0..LANES).filter(|lane| lanes.to_bitmask() >> lane & 1 == 1) {
                let hit = Hit { distance: distances[lane], across: across[lane], ..*hit };
                (shade[0][lane], shade[1][lane], shade[2][lane]) =
                    shader(&hit, &self.scene.camera).into();
            }
        }
        shade
    }

    /// Returns the texture of the wall, door, grate or push-wall face of `hit`.
    #[inline(always)]
    pub fn select_texture(&self, hit: &Hit) -> TextureId {
        let scenery = self.scene.scenery;
        let (source_cell, jamb) = match hit.tile {
            Tile::Block(block) => (block.home(hit.cell), None),
            Tile::Wall => (hit.cell, scenery.get_face_textures(hit.cell.step(hit.face)).jamb),
            _ => (hit.cell, None),
        };
        jamb.unwrap_or(scenery.get_face_textures(source_cell).faces[hit.face as usize])
    }

    /// Selects the mip level of a texture that is `texture_height` cells tall, for the `hit` of the
    /// ray in `lane` of `group`.
    #[inline(always)]
    pub fn select_mip(
        &self,
        texture_id: TextureId,
        hit: &Hit,
        (group, lane): (usize, usize),
        texture_height: f32,
    ) -> MipLevel {
        let (Scene { scenery, time, .. }, projection) = (self.scene, &self.visibility.projection);
        let ray = projection.compute_ray(group * LANES + lane);
        let scale = Vec2::new(hit.face.axis().of(ray).abs(), texture_height);
        (scenery.atlas.get_frame(texture_id, *time))
            .select_level(MIN_TEXEL_PIXELS * hit.distance / (projection.focal_length * scale))
    }
}

/// Returns the index of the top texel of the column of `mip` at each texture coordinate `across`.
#[inline(always)]
pub fn select_texel_columns<S: Simd>(mip: MipLevel, across: f32x16<S>) -> u32x16<S> {
    let column = (across * mip.get_size().x).min(mip.get_size().x - 1.0).max(0.0);
    column.to_int::<i32x16<S>>().cast_unsigned() * mip.get_stride() + mip.get_column_start(0)
}
