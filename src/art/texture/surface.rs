//! Procedural surface detail for materials such as stone, wood and flame.

use glam::{Vec2, Vec2Swizzles, vec2};
use serde::Deserialize;

use super::noise::{Noise, Seed};

/// The procedural material type of a layer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Surface {
    #[default]
    Plain,
    Speckle,
    Stone,
    Strata,
    Marble,
    Wood,
    Metal,
    Folds,
    Blades,
    Dunes,
    Clouds,
    Water,
    Stream,
    Flame,
    Embers,
}

/// The per-texel inputs of `Surface::sample_detail`.
pub(super) struct SurfaceInput {
    pub point: Vec2,
    /// Per-tile seed, so that the pattern is discontinuous across joints.
    pub seed: Seed,
    /// Noise with `seed` and the texture's period.
    pub noise: Noise,
    pub is_vertical: bool,
    /// Vertical position within the shape, from 0 (top) to 1 (bottom).
    pub vertical_fraction: f32,
    /// Animation phase, from 0 to 1.
    pub phase: f32,
}

/// The tone and height offsets that a surface adds to a texel.
#[derive(Default)]
pub(super) struct SurfaceDetail {
    pub tone: f32,
    pub height: f32,
    /// Inset of the shape's outline, in texels.
    pub erosion: f32,
}

impl Surface {
    pub fn is_animated(self) -> bool {
        matches!(self, Self::Water | Self::Stream | Self::Flame | Self::Embers)
    }

    #[inline]
    pub fn sample_detail(self, input: &SurfaceInput) -> SurfaceDetail {
        let SurfaceInput { point, phase, noise, .. } = *input;
        let value_noise =
            |key, width, height| noise.derive_noise(key).sample_smooth(point, vec2(width, height));
        let white_noise = noise.sample_white(point);
        let (tone, height) = match self {
            Self::Plain => (0.0, 0.0),
            Self::Speckle => (
                0.035 * white_noise
                    + 0.025 * value_noise(1, 2.0, 2.0)
                    + 0.025 * value_noise(2, 8.0, 8.0),
                0.0,
            ),
            Self::Stone => {
                let fractal_noise = noise.sample_fractal(point, vec2(16.0, 8.0));
                // Quantising the noise creates height steps that resemble chisel marks when lit.
                let height = 0.45 * fractal_noise + 0.2 * round_small(fractal_noise * 2.5);
                let pit = if white_noise > 0.96 { -0.07 } else { 0.0 };
                (0.04 * value_noise(9, 8.0, 8.0) + 0.022 * white_noise + pit, height)
            }
            Self::Strata => {
                let warped_point = point + Vec2::Y * 2.0 * value_noise(1, 16.0, 16.0);
                let strata_noise = noise.sample_smooth(warped_point, vec2(32.0, 2.0));
                (
                    0.035 * strata_noise + 0.025 * white_noise + 0.03 * value_noise(2, 16.0, 8.0),
                    0.3 * value_noise(3, 8.0, 4.0),
                )
            }
            Self::Marble => {
                let turbulence = noise.sample_fractal(point, Vec2::splat(16.0));
                let vein = 1.0
                    - approximate_sine(
                        (point.x + point.y) / 64.0 + 0.3 * turbulence + input.seed.to_unit_float(),
                    )
                    .abs();
                (0.06 * turbulence + 0.02 - 0.17 * vein.powi(5), 0.0)
            }
            Self::Wood => {
                let point = if input.is_vertical { point } else { point.yx() };
                let rings = approximate_sine(
                    point.x / 4.0 + 1.1 * noise.sample_smooth(point, vec2(8.0, 32.0)),
                );
                let fibre = noise.derive_noise(1).sample_smooth(point, vec2(1.0, 16.0));
                (
                    0.03 * rings - 0.035 * rings.min(0.0).powi(4)
                        + 0.05 * fibre
                        + 0.01 * white_noise,
                    0.0,
                )
            }
            Self::Metal => (
                0.035 * value_noise(1, 16.0, 16.0)
                    + 0.025 * value_noise(2, 1.0, 8.0)
                    + 0.012 * white_noise,
                0.2 * value_noise(3, 4.0, 4.0),
            ),
            Self::Folds => {
                let fold =
                    approximate_sine(point.x / (32.0 / 3.0) + 0.3 * value_noise(1, 8.0, 32.0));
                (0.05 * fold + 0.012 * white_noise, fold * (0.4 + 0.6 * input.vertical_fraction))
            }
            Self::Blades => (
                0.1 * value_noise(1, 1.0, 2.0)
                    + 0.07 * noise.sample_fractal(point, Vec2::splat(16.0)),
                0.4 * value_noise(2, 2.0, 4.0),
            ),
            Self::Dunes => {
                let ripple = approximate_sine(
                    point.y / (64.0 / 7.0) + point.x / 32.0 + 0.7 * value_noise(1, 16.0, 16.0),
                );
                (0.03 * white_noise + 0.03 * value_noise(2, 16.0, 16.0), 0.55 * ripple)
            }
            Self::Clouds => (0.1 * noise.sample_fractal(point, vec2(64.0, 16.0)), 0.0),
            Self::Water => {
                let distortion = vec2(
                    approximate_sine(phase + value_noise(1, 16.0, 16.0)),
                    approximate_sine(phase + value_noise(2, 16.0, 16.0) + 0.25),
                );
                let fractal_noise = noise.sample_fractal(point + 1.6 * distortion, vec2(8.0, 8.0));
                (
                    0.04 * fractal_noise + 0.2 * (1.0 - 1.6 * fractal_noise.abs()).max(0.0).powi(5),
                    0.0,
                )
            }
            Self::Stream => (0.25 * sample_scrolling_noise(input, 1.0, vec2(1.0, 8.0)), 0.0),
            Self::Flame => {
                let flame_noise = sample_scrolling_noise(input, -1.0, vec2(4.0, 8.0))
                    + 0.6 * sample_scrolling_noise(input, -1.0, vec2(2.0, 4.0));
                return SurfaceDetail {
                    erosion: (0.6 + flame_noise) * 2.0 * (1.05 - input.vertical_fraction),
                    ..SurfaceDetail::default()
                };
            }
            Self::Embers => (
                0.14 * approximate_sine(phase + 1.2 * value_noise(1, 16.0, 16.0))
                    + 0.05 * white_noise,
                0.0,
            ),
        };
        SurfaceDetail { tone, height, erosion: 0.0 }
    }
}

/// Samples noise that scrolls one period per animation loop: down, or up if `direction` is
/// negative.
fn sample_scrolling_noise(input: &SurfaceInput, direction: f32, size: Vec2) -> f32 {
    const PERIOD_TEXELS: i32 = 32;
    let noise = input.noise.with_vertical_period(PERIOD_TEXELS);
    noise
        .sample_smooth(input.point - Vec2::Y * direction * input.phase * PERIOD_TEXELS as f32, size)
}

/// Rounds `value`, which is within the range of `i32`, without the library call of `f32::round`.
fn round_small(value: f32) -> f32 {
    (value + 0.5_f32.next_down().copysign(value)) as i32 as f32
}

/// Returns a fast parabolic approximation of the sine of `phase`, which is in cycles.
pub(super) fn approximate_sine(phase: f32) -> f32 {
    let shifted = phase + 1024.0;
    let ramp = 1.0 - 2.0 * (shifted - shifted as i32 as f32);
    4.0 * ramp * (1.0 - ramp.abs())
}
