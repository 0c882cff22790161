//! Surface materials of model parts.

use glam::{IVec3, Vec2, Vec3};
use serde::Deserialize;

use super::{noise, units::BoundedVec3};
use crate::diagnostic::{Fraction, InRange};

/// A palette ramp, and the shading parameters that select a colour from it.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(super) struct Material {
    pub ramp: String,
    /// Ramp position of a surface under neutral lighting.
    pub tone: Fraction,
    /// Scale factor from lighting to ramp offset.
    pub contrast: InRange<f32, 0, 3>,
    /// Specular strength.
    pub gloss: Fraction,
    /// Strength of the environment reflection (bright sky, dark horizon).
    pub metal: Fraction,
    /// Whether the material is emissive. It is brightest where it faces the camera.
    pub glow: bool,
    /// Range of the emitted light on other parts, in model units.
    pub halo: InRange<f32, 0, 1000>,
    /// Noise amplitude (`mottle`) and noise scale per axis (`grain`). Anisotropic scales produce
    /// wood grain, fur and folds.
    mottle: Fraction,
    grain: BoundedVec3,
    pattern: Option<Pattern>,
    /// Period of the pattern in model units.
    pitch: InRange<f32, 1, 1000>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Pattern {
    Planks,
    Bands,
    Bricks,
    Mail,
    Quilt,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            ramp: "stone".to_owned(),
            tone: InRange(0.5),
            contrast: InRange(1.0),
            gloss: InRange(0.0),
            metal: InRange(0.0),
            glow: false,
            halo: InRange(0.0),
            mottle: InRange(0.0),
            grain: BoundedVec3(Vec3::splat(3.0)),
            pattern: None,
            pitch: InRange(6.0),
        }
    }
}

impl Material {
    /// Returns the tone offset at the part-local `point` with texture coordinates `uv`. Pattern
    /// seams are `pixel_size` wide.
    pub(super) fn sample_texture(&self, point: Vec3, uv: Vec2, pixel_size: f32) -> f32 {
        let mottle_offset = if self.mottle.0 > 0.0 {
            let point = point / self.grain.0.max(Vec3::splat(0.1));
            (noise::sample_value_noise(point) + 0.5 * noise::sample_value_noise(point * 2.3))
                * self.mottle.0
        } else {
            0.0
        };
        let seam_width = pixel_size / self.pitch.0;
        mottle_offset
            + self.pattern.map_or(0.0, |pattern| pattern.sample_tone(uv / self.pitch.0, seam_width))
    }
}

impl Pattern {
    fn sample_tone(self, uv: Vec2, seam_width: f32) -> f32 {
        // A dark seam followed by a highlighted edge.
        let groove = |coordinate: f32| match coordinate.rem_euclid(1.0) / seam_width {
            ..1.0 => -0.22,
            ..2.0 => 0.05,
            _ => 0.0_f32,
        };
        let tint = |x: f32, y: f32| {
            0.06 * noise::sample_white_noise(Vec3::new(x, y, 0.0).floor().as_ivec3())
        };
        let stagger = 0.5 * uv.y.floor();
        match self {
            Self::Planks => groove(uv.x) + tint(uv.x, 0.0),
            Self::Bands => groove(-uv.y),
            Self::Bricks => {
                let brick_x = uv.x / 2.0 + stagger;
                (groove(-uv.y) + groove(brick_x.rem_euclid(1.0).min(0.45) * 2.0)).max(-0.22)
                    + tint(brick_x, uv.y)
            }
            Self::Mail => {
                let checker_cell = (uv * 2.0).floor().extend(0.0).as_ivec3() & IVec3::ONE;
                if checker_cell.x == checker_cell.y { 0.09 } else { -0.11 }
            }
            Self::Quilt => 0.6 * groove(uv.x + uv.y).min(groove(uv.x - uv.y)),
        }
    }
}
