//! The Tomb's 8×8 floor and ceiling textures. Each blends a base tone with a function of x and y.

use glam::IVec2;
use image::{Rgba, RgbaImage};

use super::noise::Seed;
use crate::{art::palette::Palette, colour::Rgb};

const PATTERN_SIZE: u32 = 8;

/// The background and inlay ramp names of each palette.
const PALETTES: [[&str; 2]; 3] =
    [["sandstone", "clay"], ["slate", "teal"], ["brick_green", "brass"]];

/// Base tone functions of a texel's x and y: a bevelled slab, small bricks and noise.
const BASE_TONES: [fn(u32, u32) -> f32; 3] = [
    |x, y| match (x, y) {
        (7, _) | (_, 7) => 0.3,
        (0, _) | (_, 0) => 0.62,
        _ => 0.52,
    },
    |x, y| if y % 4 == 3 || (x + y / 4 * 4) % 8 == 7 { 0.34 } else { 0.55 },
    |x, y| 0.48 + 0.08 * Seed(1).derive_for_cell(IVec2::new(x as i32, y as i32)).to_signed_float(),
];

const INLAY_FUNCTIONS: [fn(u32, u32) -> u32; 8] = [
    |x, y| x ^ y,
    |x, y| x + y,
    |x, y| x | y,
    |x, y| x.abs_diff(y),
    |x, y| x * y,
    |x, y| x & y,
    |x, y| x.checked_rem(y).unwrap_or(0),
    |x, y| x.checked_div(y).unwrap_or(7),
];

/// Number of patterns per palette. Palette `p` starts at index `p * PATTERNS_PER_PALETTE`.
pub const PATTERNS_PER_PALETTE: usize = INLAY_FUNCTIONS.len() * 2 * BASE_TONES.len();
/// Total number of patterns.
pub const PATTERN_COUNT: usize = PALETTES.len() * PATTERNS_PER_PALETTE;

/// Renders one of the Tomb's 8×8 textures. `index` wraps at [`PATTERN_COUNT`].
///
/// `index = 48 × palette + 6 × function + 3 × ceiling + base`, so each group of six is a matching
/// set for one level: three floors, then three darker ceilings.
pub fn render_pattern(index: usize, palette: &Palette) -> RgbaImage {
    let base = BASE_TONES[index % 3];
    let is_ceiling = index % 6 >= 3;
    let function = INLAY_FUNCTIONS[index / 6 % INLAY_FUNCTIONS.len()];
    let [background, inlay] = PALETTES[index / PATTERNS_PER_PALETTE % PALETTES.len()]
        .map(|name| palette.get_ramp(name).ok());
    RgbaImage::from_fn(PATTERN_SIZE, PATTERN_SIZE, |x, y| {
        let inlay_weight = (function(x, y) % PATTERN_SIZE) as f32 / (PATTERN_SIZE - 1) as f32;
        let tone = base(x, y) - 0.1 * inlay_weight - if is_ceiling { 0.12 } else { -0.04 };
        let [background, inlay] = [background, inlay]
            .map(|ramp| ramp.map_or(Rgb::BLACK, |ramp| ramp.sample_colour(tone)));
        Rgba(background.mix(inlay, 0.8 * inlay_weight).rgba())
    })
}
