//! Parameters of one texture layer. `docs/textures.md` documents each key.

use serde::Deserialize;

use super::{surface::Surface, tiling::TilingPattern};
use crate::diagnostic::{Fraction, InRange};

/// A position or offset in texels, which may be outside the texture.
pub(super) type Coordinate = InRange<f32, -2048, 2048>;
type Length = InRange<f32, 0, 256>;
/// An offset along a ramp, whose total length is 1.
type ToneOffset = InRange<f32, -2, 2>;

/// How a layer is combined with the existing texels that it covers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum BlendMode {
    /// Replaces the texels, with heights relative to their maximum. Without a ramp, only adds tone
    /// and height.
    #[default]
    Cover,
    /// Recolours the texels and preserves their height detail.
    Dye,
    /// Makes the texels transparent.
    Clear,
    /// Adds coloured light to the texels.
    Light,
}

/// One texture layer. The keys are not nested, so that a variant can override each independently.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Layer {
    // Shape: at most one. With none the layer fills the texture.
    pub rect: Option<[Coordinate; 4]>,
    pub arch: Option<[Coordinate; 4]>,
    pub oval: Option<[Coordinate; 4]>,
    pub polygon: Option<Vec<Coordinate>>,
    pub lines: Option<Vec<Vec<Coordinate>>>,
    pub pixels: Option<String>,

    // Outline
    pub width: Option<Length>,
    pub taper: Fraction,
    pub hollow: Option<Length>,
    pub corner: Length,
    pub rough: Length,
    pub rough_size: Option<Length>,
    pub soft: Length,
    pub patches: Option<[Fraction; 2]>,
    pub patch_size: Option<[Length; 2]>,
    pub creep: InRange<f32, -1, 1>,

    // Instancing
    pub at: Option<Vec<[Coordinate; 2]>>,
    pub repeat: Option<[InRange<u32, 1, 256>; 2]>,
    pub step: Option<[Coordinate; 2]>,
    pub scatter: Option<InRange<u32, 0, 4096>>,
    pub within: Option<[Coordinate; 4]>,
    pub mirror: bool,

    // Tiling
    pub lay: Option<TilingPattern>,
    pub count: Option<[InRange<u16, 1, 256>; 2]>,
    pub joint: Option<Length>,
    pub stagger: Option<Fraction>,
    pub uneven: Fraction,

    // Height
    pub raise: InRange<f32, -64, 64>,
    pub bevel: Length,
    pub tilt: InRange<f32, 0, 4>,

    // Colour
    pub blend: BlendMode,
    pub ramp: Option<String>,
    pub accents: Vec<String>,
    pub accent_share: Option<Fraction>,
    pub opacity: Option<Fraction>,
    pub tone: ToneOffset,
    pub vary: Fraction,
    pub fade: [ToneOffset; 2],
    pub core: ToneOffset,
    pub pulse: ToneOffset,
    pub surface: Surface,
    pub grain: Option<InRange<f32, 0, 8>>,
    pub shine: InRange<f32, -1, 2>,
    pub seed: u32,
}
