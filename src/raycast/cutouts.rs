//! Draws alpha-tested geometry (grates and sprites) into a buffer, and composites it over a band.
//!
//! Sprites are drawn front to back, so covered tiles are rejected early however many overlap. The
//! pass precedes the band's walls, floor and ceiling, which then skip the covered tiles too.

use std::ops::Range;

use fearless_simd::{Simd, f32x16, mask32x16, prelude::*, u32x16};

use super::{
    band::{Band, LANES, PixelGroup, ROWS},
    heights::write_tile_depths,
    strip::{Strip, TileTarget},
    visibility::Visibility,
    walls::{GrateStrip, WallStrips},
};

/// The bit of a buffered pixel that is set if a sprite drew it, and clear if a grate did. A pixel
/// that neither drew is zero.
const SPRITE_BIT: u32 = 1 << 31;

type DepthTile = [[f32; LANES]; ROWS];
type PixelTile = [PixelGroup; ROWS];

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum TileState {
    Empty,
    /// The pixels are valid.
    HasPixels,
    /// The pixels and depths are valid.
    HasDepths,
}

/// The grates and sprites of one band.
#[derive(Default)]
pub struct CutoutBuffer {
    /// It is empty if the band has no cutouts.
    states: Vec<TileState>,
    pixels: Vec<PixelTile>,
    /// The depths of opaque surfaces and grates.
    depths: Vec<DepthTile>,
    /// An upper bound on those depths in each column, or 0 where sprites cover the column.
    column_max_depths: Vec<[f32; LANES]>,
    /// A bit set of the groups that sprites cover.
    covered_groups: Vec<u64>,
}

impl CutoutBuffer {
    /// Marks the band as having no cutouts.
    #[inline]
    pub fn clear_tiles(&mut self) {
        self.states.clear();
        self.covered_groups.clear();
    }

    /// Returns whether sprites cover every pixel of the tiles of `groups`.
    #[inline(always)]
    pub fn covers_groups(&self, groups: Range<usize>) -> bool {
        self.find_open_group(groups.start) >= groups.end
    }

    /// Returns the first group at or after `group` that sprites do not cover.
    #[inline(always)]
    pub fn find_open_group(&self, mut group: usize) -> usize {
        while let Some(word) = self.covered_groups.get(group / 64) {
            let run_length = (word >> (group % 64)).trailing_ones() as usize;
            group += run_length;
            if run_length == 0 || !group.is_multiple_of(64) {
                break;
            }
        }
        group
    }

    /// Copies the drawn pixels to `band`.
    #[inline(always)]
    pub fn composite_tiles<S: Simd>(&self, simd: S, band: &mut Band) {
        let mut band = band.reborrow();
        for (group, (&state, tile)) in self.states.iter().zip(&self.pixels).enumerate() {
            if self.covers_groups(group..group + 1) {
                for (row, &pixels) in tile.iter().enumerate() {
                    *band.get_group_mut(row, group) = pixels;
                }
            } else if state != TileState::Empty {
                for (row, &pixels) in tile.iter().enumerate() {
                    let (pixels, output) =
                        (u32x16::simd_from(simd, pixels), band.get_group_mut(row, group));
                    let background = u32x16::simd_from(simd, *output);
                    *output =
                        (pixels.simd_eq(0).select(background, pixels) | SPRITE_BIT).to_array();
                }
            }
        }
    }
}

/// The alpha-tested pass over the band at `first_row`. Draw all grates before any sprite.
pub struct CutoutPass<'a> {
    pub first_row: i32,
    pub buffer: &'a mut CutoutBuffer,
    visibility: &'a Visibility,
}

impl<'a> CutoutPass<'a> {
    /// Starts a pass on `buffer`, whose tiles must have been cleared.
    #[inline]
    pub fn new(first_row: i32, buffer: &'a mut CutoutBuffer, visibility: &'a Visibility) -> Self {
        let group_count = visibility.depths.len();
        buffer.states.resize(group_count, TileState::Empty);
        buffer.pixels.resize(group_count, PixelTile::default());
        buffer.depths.resize(group_count, DepthTile::default());
        buffer.column_max_depths.clone_from(&visibility.depths);
        buffer.covered_groups.resize(group_count.div_ceil(64), 0);
        for (group, &bottom) in visibility.background_bottoms.iter().enumerate() {
            if bottom > first_row as f32 {
                buffer.column_max_depths[group] = [f32::MAX; LANES];
            }
        }
        Self { first_row, buffer, visibility }
    }

    /// Returns the columns of `group` in which a pixel at `depth` may be visible.
    #[inline(always)]
    pub fn find_open_lanes<S: Simd>(&self, group: usize, depth: f32x16<S>) -> mask32x16<S> {
        depth.simd_lt(self.buffer.column_max_depths[group])
    }

    /// Draws `strip` behind all earlier sprites, in the tile of `group`, where `depth` is less than
    /// that of the surfaces and grates.
    #[inline(always)]
    pub fn draw_sprite<S: Simd>(
        &mut self,
        group: usize,
        strip: &Strip,
        texels: &[u32],
        depth: f32x16<S>,
    ) {
        let cursor = strip.compute_cursor::<S, false>(depth.simd, self.first_row);
        // On a flat level, a wall has one depth for the whole column.
        let required_state =
            if self.visibility.has_heights() { TileState::HasDepths } else { TileState::HasPixels };
        self.initialise_tile(depth.simd, group, required_state);
        let lanes = self.find_open_lanes(group, depth);
        let CutoutBuffer { states, pixels, depths, .. } = self.buffer;
        let depths = (states[group] == TileState::HasDepths).then_some(&depths[group]);
        let target = SpriteTile { pixels: &mut pixels[group], depths, depth, lanes };
        if lanes.any_true() && strip.draw_tile::<S, _, false>(texels, cursor, target) {
            self.update_coverage(depth.simd, group);
        }
    }

    /// Returns a target that draws a grate at `depth` in the tile of `group`.
    #[inline(always)]
    pub fn get_grate_tile<S: Simd>(&mut self, group: usize, depth: f32x16<S>) -> GrateTile<'_, S> {
        self.initialise_tile(depth.simd, group, TileState::HasDepths);
        let CutoutBuffer { pixels, depths, .. } = self.buffer;
        GrateTile { pixels: &mut pixels[group], depths: &mut depths[group], depth }
    }

    /// Draws the grates that overlap this band, which is `horizon_offset` rows from the horizon.
    #[inline(always)]
    pub fn draw_grates<S: Simd>(
        &mut self,
        simd: S,
        walls: &WallStrips,
        texels: &[u32],
        horizon_offset: usize,
    ) {
        for GrateStrip { group, extent, strip, depths } in &walls.grates {
            if extent.overlaps_band(horizon_offset) {
                let cursor = strip.compute_cursor::<S, false>(simd, self.first_row);
                let target = self.get_grate_tile(*group, f32x16::simd_from(simd, *depths));
                strip.draw_tile::<S, _, false>(texels, cursor, target);
            }
        }
    }

    #[inline(always)]
    fn initialise_tile<S: Simd>(&mut self, simd: S, group: usize, state: TileState) {
        let Self { buffer, visibility, first_row } = self;
        if buffer.states[group] != TileState::Empty {
            return;
        }
        (buffer.states[group], buffer.pixels[group]) = (state, PixelTile::default());
        let depths = &mut buffer.depths[group];
        if visibility.has_heights() {
            write_tile_depths(simd, visibility, (group, *first_row), depths);
            let mut max_depths = f32x16::splat(simd, 0.0);
            for &row in &*depths {
                max_depths = max_depths.max(row);
            }
            buffer.column_max_depths[group] = max_depths.to_array();
        } else if state == TileState::HasDepths {
            *depths = [visibility.depths[group]; ROWS];
        }
    }

    /// Closes the columns of `group` that sprites cover, and the group if that is all of them.
    #[inline(always)]
    fn update_coverage<S: Simd>(&mut self, simd: S, group: usize) {
        let CutoutBuffer { pixels, column_max_depths, covered_groups, .. } = self.buffer;
        let mut common_bits = u32x16::splat(simd, SPRITE_BIT);
        for &row in &pixels[group] {
            common_bits &= u32x16::simd_from(simd, row);
        }
        let is_covered = common_bits.cast_signed().simd_lt(0);
        let limits = is_covered.select(f32x16::splat(simd, 0.0), f32x16::splat(simd, f32::MAX));
        column_max_depths[group] = limits.min(column_max_depths[group]).to_array();
        covered_groups[group / 64] |= u64::from(is_covered.all_true()) << (group % 64);
    }
}

struct SpriteTile<'a, S: Simd> {
    pixels: &'a mut PixelTile,
    /// It is `None` if `lanes` is the whole depth test.
    depths: Option<&'a DepthTile>,
    depth: f32x16<S>,
    lanes: mask32x16<S>,
}

impl<S: Simd> TileTarget<S> for SpriteTile<'_, S> {
    const IS_ALPHA_TESTED: bool = true;

    #[inline(always)]
    fn accepts_any_lane(&self, lanes: mask32x16<S>) -> bool {
        (lanes & self.lanes).any_true()
    }

    #[inline(always)]
    fn write_row(&mut self, row: usize, pixels: u32x16<S>, inside: mask32x16<S>) {
        let stored = u32x16::simd_from(pixels.simd, self.pixels[row]);
        let is_nearer = match self.depths {
            Some(depths) => self.depth.simd_lt(depths[row]),
            None => self.lanes,
        };
        let is_visible = inside & is_nearer & stored.cast_signed().simd_ge(0);
        // `SPRITE_BIT` makes a sprite's pixel the greater. Selecting from `stored` would compile to
        // a masked store, which is slow on some processors.
        self.pixels[row] = stored.max(pixels & is_visible.to_vector().cast_unsigned()).to_array();
    }
}

pub struct GrateTile<'a, S: Simd> {
    pixels: &'a mut PixelTile,
    depths: &'a mut DepthTile,
    depth: f32x16<S>,
}

impl<S: Simd> TileTarget<S> for GrateTile<'_, S> {
    const IS_ALPHA_TESTED: bool = true;

    #[inline(always)]
    fn write_row(&mut self, row: usize, pixels: u32x16<S>, inside: mask32x16<S>) {
        let (simd, stored_depth) = (pixels.simd, self.depths[row]);
        let is_visible =
            inside & pixels.cast_signed().simd_lt(0) & self.depth.simd_lt(stored_depth);
        let stored = u32x16::simd_from(simd, self.pixels[row]);
        self.pixels[row] = (is_visible.select(pixels, stored) & !SPRITE_BIT).to_array();
        let depth = is_visible.select(self.depth, f32x16::splat(simd, f32::INFINITY));
        self.depths[row] = depth.min(stored_depth).to_array();
    }
}
