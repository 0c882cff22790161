//! Procedural textures generated from recipes.
//!
//! A recipe composites layers into a height field. Each layer has a shape, optionally divided into
//! tiles such as bricks, a surface type and a ramp. The height field is then lit from the top left.

mod fragment;
mod height_field;
mod layer;
mod noise;
mod pattern;
mod rasteriser;
mod shape;
mod surface;
mod tiling;
mod voronoi;

use glam::UVec2;
use image::RgbaImage;
use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, Visitor},
};

use self::{height_field::HeightField, layer::Layer, rasteriser::LayerRasteriser};
use crate::{
    art::palette::Palette,
    diagnostic::{Fault, InRange},
};
pub use pattern::{PATTERN_COUNT, PATTERNS_PER_PALETTE, render_pattern};

const MAX_LAYERS: usize = 64;
/// Maximum number of distance tests over all layers and frames. Limits rendering to about one
/// second.
const MAX_DISTANCE_TESTS: u64 = 16_000_000;

/// Parameters of one procedural texture, deserialised from `textures/<name>.toml`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Recipe {
    size: [InRange<u32, 1, 1024>; 2],
    seed: u32,
    frames: InRange<u32, 1, 32>,
    fps: InRange<f32, 1, 60>,
    /// Number of quantised colours per ramp.
    shades: InRange<u8, 2, 255>,
    #[serde(deserialize_with = "deserialise_ordered_layers")]
    layers: Vec<(String, Layer)>,
}

impl Default for Recipe {
    fn default() -> Self {
        Self {
            size: [InRange(64); 2],
            seed: 0,
            frames: InRange(1),
            fps: InRange(10.0),
            shades: InRange(24),
            layers: Vec::new(),
        }
    }
}

impl Recipe {
    /// Returns the first validation error, without rendering.
    pub fn validate_parameters(&self, palette: &Palette) -> Result<(), Fault> {
        self.build_rasterisers(palette).map(drop)
    }

    /// Renders all frames. They are transparent if [`Recipe::validate_parameters`] fails.
    pub fn render_frames(&self, palette: &Palette) -> Vec<RgbaImage> {
        let rasterisers = self.build_rasterisers(palette).unwrap_or_default();
        let (static_layers, animated_layers) = rasterisers.split_at(
            rasterisers.iter().take_while(|rasteriser| !rasteriser.is_animated()).count(),
        );
        let mut background = HeightField::new(self.get_size(), *self.shades);
        let mut bands = Vec::new();
        for rasteriser in static_layers {
            rasteriser.draw_layer(&mut background, 0.0, &mut bands);
        }
        std::iter::repeat_n(background, *self.frames as usize)
            .enumerate()
            .map(|(frame, mut height_field)| {
                for rasteriser in animated_layers {
                    let phase = frame as f32 / *self.frames as f32;
                    rasteriser.draw_layer(&mut height_field, phase, &mut bands);
                }
                height_field.shade_image()
            })
            .collect()
    }

    /// Returns the animation rate in frames per second.
    pub fn get_fps(&self) -> f32 {
        *self.fps
    }

    pub fn get_frame_count(&self) -> u32 {
        *self.frames
    }

    pub fn get_size(&self) -> UVec2 {
        self.size.map(|side| *side).into()
    }

    fn build_rasterisers<'a>(
        &'a self,
        palette: &'a Palette,
    ) -> Result<Vec<LayerRasteriser<'a>>, Fault> {
        if !(1..=MAX_LAYERS).contains(&self.layers.len()) {
            return Err(Fault::new("layers", format!("expected 1 to {MAX_LAYERS} layers")));
        }
        let mut test_count = u64::from(self.get_size().element_product());
        let mut rasterisers = Vec::new();
        for (name, layer) in &self.layers {
            // The seed depends on the layer name, so adding a layer in a variant does not change
            // inherited layers.
            let seed = xxhash_rust::xxh3::xxh3_64_with_seed(name.as_bytes(), self.seed.into());
            let rasteriser = LayerRasteriser::new(layer, seed as u32, self.get_size(), palette)
                .map_err(|error| error.with_context(format!("layer `{name}`")))?;
            test_count += rasteriser.estimate_cost();
            if test_count * u64::from(*self.frames) > MAX_DISTANCE_TESTS {
                let message = format!(
                    "layer `{name}` exceeds the texture's limit of {MAX_DISTANCE_TESTS} painted texels"
                );
                let hint = "use fewer frames, copies or points, or a smaller size";
                return Err(Fault::new(name, message).hint(hint));
            }
            rasterisers.push(rasteriser);
        }
        Ok(rasterisers)
    }
}

/// Deserialises the `layers` table in file order. It is a table so that a variant can override a
/// layer by name.
fn deserialise_ordered_layers<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<(String, Layer)>, D::Error> {
    struct LayersVisitor;

    impl<'de> Visitor<'de> for LayersVisitor {
        type Value = Vec<(String, Layer)>;

        fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            f.write_str("a table of named layers")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            std::iter::from_fn(|| map.next_entry().transpose()).collect()
        }
    }

    deserializer.deserialize_map(LayersVisitor)
}
