//! Draws the vertical faces and grates of a level with heights.

use fearless_simd::{Simd, f32x16, mask32x16, prelude::*, u32x16};

use super::{
    Heightmap,
    bins::BandBins,
    face_builder::FaceBuilder,
    rows::{Coverage, RowIntervals},
};
use crate::raycast::{
    band::{Band, LANES, ROWS},
    cutouts::{CutoutBuffer, CutoutPass},
    shading::{ShadingGradient, ShadingRamp},
    strip::{Strip, StripCursor, TileTarget},
    walls::{StripBuilder, WallTile},
};

/// A strip whose texture repeats vertically, clipped to `coverage`.
pub(super) struct FaceStrip {
    pub strip: Strip,
    pub depths: [f32; LANES],
    pub coverage: Coverage,
    pub group: usize,
    /// Index in [`StripList::ramps`], if the light varies with height.
    pub ramp_index: Option<u32>,
}

#[derive(Default)]
pub(super) struct StripList {
    strips: Vec<FaceStrip>,
    pub ramps: Vec<ShadingRamp>,
    /// The indices of the strips that overlap each band.
    bins: BandBins<u32>,
}

impl StripList {
    #[inline(always)]
    pub fn push_strip(&mut self, strip: FaceStrip) {
        for bin in self.bins.get_bins_mut(strip.coverage.bounds) {
            bin.push(self.strips.len() as u32);
        }
        self.strips.push(strip);
    }

    /// Draws the part of `face` that lies in the band at `first_row`.
    #[inline(always)]
    fn draw_tile<S: Simd, T: TileTarget<S>>(
        &self,
        simd: S,
        (face, first_row): (&FaceStrip, i32),
        (texels, cursor): (&[u32], StripCursor<S>),
        target: T,
    ) {
        let RowIntervals { top, bottom } = face.coverage.load_intervals(simd);
        let rows = RowIntervals { top: top - first_row as f32, bottom: bottom - first_row as f32 };
        let (strip, bounds) = (&face.strip, face.coverage.get_band_rows(first_row));
        match face.ramp_index {
            None => {
                strip.draw_tile::<S, _, true>(texels, cursor, ClippedTile { target, rows, bounds });
            }
            Some(index) => {
                let gradient =
                    self.ramps[index as usize].start_gradient(simd, &strip.shading, first_row);
                let target = RampTile { target, gradient };
                strip.draw_tile::<S, _, true>(
                    texels,
                    cursor,
                    ClippedTile { target, rows, bounds: 0..bounds.end },
                );
            }
        }
    }
}

#[derive(Default)]
pub struct FaceStrips {
    opaque: StripList,
    grates: StripList,
}

impl FaceStrips {
    #[inline(always)]
    pub fn build_strips<S: Simd>(&mut self, simd: S, base: StripBuilder, heightmap: &Heightmap) {
        let (visibility, builder) = (base.visibility, FaceBuilder { base, heightmap });
        for (list, fragments) in [
            (&mut self.opaque, &visibility.fragments.faces),
            (&mut self.grates, &visibility.fragments.grates),
        ] {
            list.strips.clear();
            list.ramps.clear();
            list.bins.reset_bins(&visibility.projection);
            for fragment in fragments {
                builder.build_strips(simd, fragment, list);
            }
        }
    }

    pub fn has_grates(&self) -> bool {
        !self.grates.strips.is_empty()
    }

    /// Draws the opaque faces over the planes of `band`.
    #[inline(always)]
    pub fn draw_faces<S: Simd>(
        &self,
        simd: S,
        texels: &[u32],
        band: &mut Band,
        cutouts: &CutoutBuffer,
    ) {
        let (list, first_row, band) = (&self.opaque, band.first_row, &mut band.reborrow());
        let mut faces = list
            .bins
            .get_bin(first_row)
            .iter()
            .map(|&index| &list.strips[index as usize])
            .filter(|face| !cutouts.covers_groups(face.group..face.group + 1));
        let Some(mut face) = faces.next() else { return };
        let mut cursor = face.strip.compute_cursor::<S, true>(simd, first_row);
        loop {
            let (next, group) = (faces.next(), face.group);
            let next_cursor = next.unwrap_or(face).strip.compute_cursor::<S, true>(simd, first_row);
            if face.coverage.covers_band(first_row) {
                list.draw_tile(
                    simd,
                    (face, first_row),
                    (texels, cursor),
                    WallTile::<true> { band, group },
                );
            } else {
                list.draw_tile(
                    simd,
                    (face, first_row),
                    (texels, cursor),
                    WallTile::<false> { band, group },
                );
            }
            let Some(next) = next else { return };
            (face, cursor) = (next, next_cursor);
        }
    }

    #[inline(always)]
    pub fn draw_grates<S: Simd>(&self, simd: S, texels: &[u32], cutout_pass: &mut CutoutPass) {
        let (list, first_row) = (&self.grates, cutout_pass.first_row);
        for &index in list.bins.get_bin(first_row) {
            let face = &list.strips[index as usize];
            let depth = f32x16::simd_from(simd, face.depths);
            let tile = cutout_pass.get_grate_tile(face.group, depth);
            let cursor = face.strip.compute_cursor::<S, true>(simd, first_row);
            list.draw_tile(simd, (face, first_row), (texels, cursor), tile);
        }
    }
}

/// Restricts `target` to `rows`, which are relative to the top of the tile.
struct ClippedTile<S: Simd, T> {
    target: T,
    rows: RowIntervals<S>,
    /// The rows that may be covered. Texels for the others need not be loaded.
    bounds: std::ops::Range<usize>,
}

impl<S: Simd, T: TileTarget<S>> TileTarget<S> for ClippedTile<S, T> {
    const IS_ALPHA_TESTED: bool = T::IS_ALPHA_TESTED;
    const IS_FULL: bool = T::IS_FULL;
    const APPLIES_SHADING: bool = T::APPLIES_SHADING;

    #[inline(always)]
    fn get_row_bounds(&self) -> std::ops::Range<usize> {
        if T::IS_FULL { 0..ROWS } else { self.bounds.clone() }
    }

    #[inline(always)]
    fn write_row(&mut self, row: usize, pixels: u32x16<S>, _inside: mask32x16<S>) {
        self.target.write_row(row, pixels, self.rows.contains_row(row as f32));
    }
}

/// Shades each row with the next value of `gradient`, and passes it to `target`.
struct RampTile<S: Simd, T> {
    target: T,
    gradient: ShadingGradient<S>,
}

impl<S: Simd, T: TileTarget<S>> TileTarget<S> for RampTile<S, T> {
    const IS_ALPHA_TESTED: bool = T::IS_ALPHA_TESTED;
    const IS_FULL: bool = T::IS_FULL;
    const APPLIES_SHADING: bool = true;

    #[inline(always)]
    fn write_row(&mut self, row: usize, texels: u32x16<S>, inside: mask32x16<S>) {
        let pixels = u32x16::simd_from(texels.simd, self.gradient.shade_next_group(texels));
        let is_opaque = texels.cast_signed().simd_lt(0);
        let inside = if T::IS_ALPHA_TESTED { inside & is_opaque } else { inside };
        self.target.write_row(row, pixels, inside);
    }
}
