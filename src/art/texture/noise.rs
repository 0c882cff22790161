//! Seeded, tileable 2D noise.

use glam::{IVec2, UVec2, Vec2, Vec4};

use crate::art::simd::floor_lanes;

/// A hash-based random seed for a layer, instance or tile.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Seed(pub u32);

impl Seed {
    /// Derives an independent seed for `key`.
    #[inline]
    pub fn derive_seed(self, key: i32) -> Self {
        let hash = (self.0 ^ key as u32).wrapping_mul(0x9e37_79b1);
        let hash = (hash ^ hash >> 15).wrapping_mul(0x85eb_ca6b);
        Self(hash ^ hash >> 13)
    }

    /// Derives an independent seed for `cell`.
    #[inline]
    pub fn derive_for_cell(self, cell: IVec2) -> Self {
        self.derive_seed(cell.x.wrapping_add(cell.y.wrapping_mul(0x1_3c6f)))
    }

    /// Maps the seed to a value from 0 to 1.
    #[inline]
    pub fn to_unit_float(self) -> f32 {
        (self.0 >> 8) as f32 / (1 << 24) as f32
    }

    /// Maps the seed to a value from -1 to 1.
    #[inline]
    pub fn to_signed_float(self) -> f32 {
        self.to_unit_float() * 2.0 - 1.0
    }

    /// Maps the seed to a point in the unit square.
    pub fn to_unit_point(self) -> Vec2 {
        Vec2::new(self.derive_seed(1).to_unit_float(), self.derive_seed(2).to_unit_float())
    }

    /// Maps the seed to an index in `0..count`.
    pub fn to_index(self, count: usize) -> usize {
        (self.0 >> 8) as usize % count
    }
}

/// Value noise from about -1 to 1 that repeats every `period` texels.
#[derive(Clone, Copy)]
pub(super) struct Noise {
    seed: Seed,
    /// The period, which is a power of two, minus one.
    period_mask: IVec2,
}

impl Noise {
    pub fn new(seed: Seed, period: UVec2) -> Self {
        let period = UVec2::from(period.to_array().map(u32::next_power_of_two));
        Self { seed, period_mask: period.as_ivec2() - 1 }
    }

    /// Returns noise with the same period and `seed`.
    pub fn with_seed(self, seed: Seed) -> Self {
        Self { seed, ..self }
    }

    /// Returns noise with the same seed that repeats every `period` rows, a power of two.
    pub fn with_vertical_period(self, period: i32) -> Self {
        Self { period_mask: IVec2::new(self.period_mask.x, period - 1), ..self }
    }

    /// Derives independent noise with the same period for `key`.
    pub fn derive_noise(self, key: i32) -> Self {
        Self { seed: self.seed.derive_seed(key), ..self }
    }

    /// Samples value noise with features of `size` texels, a power of two.
    #[inline(always)]
    pub fn sample_smooth(self, point: Vec2, size: Vec2) -> f32 {
        sample_lattice(self.seed, point / size, self.get_cell_mask(size))
    }

    /// Sums up to four octaves of value noise, with features from `size`, a power of two, down to
    /// `size / 8` or 2 texels.
    pub fn sample_fractal(self, point: Vec2, size: Vec2) -> f32 {
        // Each SIMD lane computes one octave.
        let (position, mask) = (point / size, self.get_cell_mask(size));
        let ([left, right], ease_x) = locate_octave_cells(position.x, mask.x);
        let ([top, bottom], ease_y) = locate_octave_cells(position.y, mask.y);
        let mut seeds = [self.seed; 4];
        (1..4).for_each(|lane| seeds[lane] = seeds[lane - 1].derive_seed(1));
        let (top_left, bottom_left) =
            (sample_cells(seeds, left, top), sample_cells(seeds, left, bottom));
        let top = top_left + (sample_cells(seeds, right, top) - top_left) * ease_x;
        let bottom = bottom_left + (sample_cells(seeds, right, bottom) - bottom_left) * ease_x;
        let is_used = Vec4::splat(size.max_element()).cmpge(Vec4::new(0.0, 4.0, 8.0, 16.0));
        let weights = Vec4::select(is_used, Vec4::new(0.7, 0.38, 0.22, 0.12), Vec4::ZERO);
        let octaves = weights * (top + (bottom - top) * ease_y);
        octaves.x + octaves.y + octaves.z + octaves.w
    }

    /// Returns the number of lattice cells of `size` per period, minus one.
    #[inline(always)]
    fn get_cell_mask(self, size: Vec2) -> IVec2 {
        let get_exponent = |side: f32| (side.to_bits() >> 23) as i32 - 127;
        self.period_mask >> IVec2::new(get_exponent(size.x), get_exponent(size.y))
    }

    /// Returns an independent value from -1 to 1 for the texel at `point`.
    #[inline]
    pub fn sample_white(self, point: Vec2) -> f32 {
        self.seed.derive_for_cell(point.as_ivec2()).to_signed_float()
    }
}

/// Interpolates random lattice values at `position` with smoothstep. Cell coordinates wrap at
/// `cell_mask`.
#[inline]
fn sample_lattice(seed: Seed, position: Vec2, cell_mask: IVec2) -> f32 {
    let ([x, y, ..], ease) = split_lattice_positions(position.extend(0.0).extend(0.0));
    let [left, right] = [x & cell_mask.x, x.wrapping_add(1) & cell_mask.x];
    let [top, bottom] = [y & cell_mask.y, y.wrapping_add(1) & cell_mask.y];
    let corners = sample_cells([seed; 4], [left, right, left, right], [top, top, bottom, bottom]);
    let top = corners.x + (corners.y - corners.x) * ease.x;
    let bottom = corners.z + (corners.w - corners.z) * ease.x;
    top + (bottom - top) * ease.y
}

/// Returns the lattice cell of each of `positions`, and the smoothstep of its offset in that cell.
#[inline(always)]
fn split_lattice_positions(positions: Vec4) -> ([i32; 4], Vec4) {
    // The offset is a multiple of every period. Its rounding error is part of the released textures.
    let positions = positions + 4096.0;
    let (floored, cells) = floor_lanes(positions);
    let fraction = positions - floored;
    (cells, fraction * fraction * (3.0 - 2.0 * fraction))
}

/// Returns the wrapped lattice cells on each side of `position`, and the smoothstep between them,
/// for four octaves. `mask` wraps the first octave.
#[inline(always)]
fn locate_octave_cells(position: f32, mask: i32) -> ([[i32; 4]; 2], Vec4) {
    let (cells, ease) = split_lattice_positions(position * Vec4::new(1.0, 2.0, 4.0, 8.0));
    let masks = [mask, 2 * mask + 1, 4 * mask + 3, 8 * mask + 7];
    let wrap = |step: i32| std::array::from_fn(|lane| cells[lane].wrapping_add(step) & masks[lane]);
    ([wrap(0), wrap(1)], ease)
}

/// Returns the lattice value, from -1 to 1, of each lane of `seeds`, `columns` and `rows`.
#[inline(always)]
fn sample_cells(seeds: [Seed; 4], columns: [i32; 4], rows: [i32; 4]) -> Vec4 {
    let mut values = [0.0; 4];
    for (lane, value) in values.iter_mut().enumerate() {
        *value =
            seeds[lane].derive_for_cell(IVec2::new(columns[lane], rows[lane])).to_signed_float();
    }
    values.into()
}
