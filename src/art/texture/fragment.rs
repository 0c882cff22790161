//! Blending of a layer's fragments into the height field.

use super::{
    height_field::{HeightField, Texel},
    layer::{BlendMode, Layer},
};
use crate::art::palette::Ramp;

/// Fraction of the underlying tone that the `Dye` blend mode removes.
const DYE_TONE_ATTENUATION: f32 = 0.3;

/// The contribution of one shape instance to one texel.
pub(super) struct Fragment {
    pub texel_index: u32,
    /// Index into the layer's ramp and accents.
    pub ramp_index: u8,
    pub tone: f32,
    pub height: f32,
    pub opacity: f32,
}

/// The fragments of consecutive rows of one shape instance.
#[derive(Default)]
pub(super) struct FragmentBand {
    pub fragments: Vec<Fragment>,
    /// The maximum height of the texels under `fragments`.
    pub base_height: f32,
}

/// Blends the `bands` of one instance of `layer`, whose ramp and accents are `ramps`.
pub(super) fn blend_fragments<'a>(
    height_field: &mut HeightField<'a>,
    layer: &Layer,
    ramps: &[&'a Ramp],
    bands: &[FragmentBand],
) {
    let ramp_ids: Vec<_> = ramps.iter().map(|ramp| height_field.intern_ramp(ramp)).collect();
    let light_colours: Vec<_> = (ramps.iter().filter(|_| layer.blend == BlendMode::Light))
        .map(|ramp| ramp.sample_colour(0.6).fractions())
        .collect();
    let base_height = bands.iter().map(|band| band.base_height).fold(f32::MIN, f32::max);
    let shine = *layer.shine;
    for band in bands {
        for &Fragment { texel_index, ramp_index, tone, height, opacity } in &band.fragments {
            let texel = &mut height_field.texels[texel_index as usize];
            let ramp_id = ramp_ids.get(usize::from(ramp_index)).copied();
            match layer.blend {
                BlendMode::Cover if ramp_id.is_none() => {
                    texel.tone += tone * opacity;
                    texel.height += height * opacity;
                }
                BlendMode::Cover => {
                    let height = base_height + height;
                    *texel = Texel { ramp_id, tone, height, shine, ..Texel::TRANSPARENT };
                }
                BlendMode::Dye => {
                    texel.apply_dye(ramp_id, opacity);
                    texel.tone += (tone - DYE_TONE_ATTENUATION * texel.tone) * opacity;
                    texel.height += height * opacity;
                    texel.shine += (shine - texel.shine) * opacity;
                }
                BlendMode::Light => {
                    texel.light += light_colours[usize::from(ramp_index)] * tone * opacity * opacity
                }
                BlendMode::Clear => *texel = Texel::TRANSPARENT,
            }
        }
    }
}
