//! Procedural menu graphics: images, the large font and frames, drawn at any size.

mod frames;
mod keep;
mod large_font;
mod lettering;
mod logo;
mod stencil;

pub(super) use frames::{
    draw_highlight, draw_image_placeholder, draw_panel, draw_progress_bar, draw_ribbon,
    draw_separator,
};
pub(super) use keep::render_dawn_scene;
pub(super) use large_font::{LARGE_CAP_HEIGHT, draw_large_text, measure_large_text};
pub(super) use logo::{LOGO_SIZE, render_logo};

use glam::IVec2;

use crate::colour::Rgb;

/// The colours of one material, from shadow to highlight, as in the palette.
type ColourRamp = [u32; 7];

const GOLD: ColourRamp = [0x281010, 0x602f10, 0x9c5d14, 0xd09420, 0xf0c238, 0xfde478, 0xfffbd6];
const STEEL: ColourRamp = [0x0f1220, 0x29324a, 0x4b5a74, 0x75869d, 0xa1b1c0, 0xcfdadf, 0xffffff];
const SLATE: ColourRamp = [0x0d0f1b, 0x1f2638, 0x374358, 0x556479, 0x78899a, 0xa3b1b9, 0xd5dcd8];
const RED: ColourRamp = [0x1b0616, 0x460c1f, 0x771426, 0xa8222b, 0xd04033, 0xec7449, 0xfdb583];
const DUSK: ColourRamp = [0x130e2e, 0x35204f, 0x693064, 0xa84663, 0xe0704f, 0xf9aa58, 0xffe6a4];

/// Returns the colour of `ramp` at `brightness` (0 to 1), quantised to half steps.
fn sample_ramp(ramp: ColourRamp, brightness: f32) -> Rgb {
    let half_steps = (brightness.clamp(0.0, 1.0) * 12.0).round() as usize;
    Rgb::hex(ramp[half_steps / 2]).mix(Rgb::hex(ramp[half_steps.div_ceil(2)]), 0.5)
}

/// Like `sample_ramp`, with chequerboard dithering at the boundaries between steps.
fn sample_ramp_dithered(ramp: ColourRamp, brightness: f32, position: IVec2) -> Rgb {
    sample_ramp(ramp, brightness + if (position.x + position.y) % 2 == 0 { 0.012 } else { -0.012 })
}

/// Returns a deterministic pseudo-random value from 0 to 1 for `position`.
fn hash_noise(position: IVec2) -> f32 {
    f32::from(xxhash_rust::xxh3::xxh3_64(bytemuck::bytes_of(&position.to_array())) as u8) / 255.0
}

/// Iterates over the pixel coordinates of a rectangle of `size`, in row-major order.
fn iter_pixels(size: IVec2) -> impl Iterator<Item = IVec2> {
    (0..size.y).flat_map(move |y| (0..size.x).map(move |x| IVec2::new(x, y)))
}
