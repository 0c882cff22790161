//! Rasterisation of one layer into the height field.

use glam::{IVec2, UVec2, Vec2};
use rayon::prelude::*;

use super::{
    fragment::{Fragment, FragmentBand, blend_fragments},
    height_field::HeightField,
    layer::{BlendMode, Layer},
    noise::{Noise, Seed},
    shape::{Bounds, Shape},
    surface::{SurfaceInput, approximate_sine},
    tiling::{TileCache, TileSample, Tiling},
};
use crate::{
    art::palette::{Palette, Ramp},
    diagnostic::Fault,
};

const MAX_INSTANCES: usize = 4096;
const MAX_ACCENTS: usize = 16;
/// Number of texels from which a shape instance is rasterised on several threads.
const MIN_PARALLEL_TEXELS: i32 = 1 << 19;
/// Number of rows in each task of a parallel rasterisation.
const ROWS_PER_BAND: i32 = 8;

/// A layer prepared for drawing, with its ramps resolved and its instances positioned.
pub(super) struct LayerRasteriser<'a> {
    layer: &'a Layer,
    /// The layer's ramp, then its accents.
    ramps: Vec<&'a Ramp>,
    shape: Shape<'a>,
    tiling: Option<Tiling>,
    instances: Vec<ShapeInstance>,
    noise: Noise,
    rough_size: Vec2,
    patch_size: Vec2,
    texture_size: UVec2,
}

/// The offset, mirroring and seed of one instance of the shape.
struct ShapeInstance {
    offset: Vec2,
    is_mirrored: bool,
    seed: Seed,
}

/// The random properties that all texels of a tile share.
struct TileStyle {
    seed: Seed,
    ramp_index: u8,
    slope: Vec2,
    tone_variation: f32,
    pulse: f32,
}

impl<'a> LayerRasteriser<'a> {
    pub fn new(
        layer: &'a Layer,
        seed: u32,
        texture_size: UVec2,
        palette: &'a Palette,
    ) -> Result<Self, Fault> {
        if layer.accents.len() > MAX_ACCENTS {
            return Err(Fault::new("accents", format!("expected at most {MAX_ACCENTS} accents")));
        }
        if layer.ramp.is_none() && matches!(layer.blend, BlendMode::Dye | BlendMode::Light) {
            return Err(Fault::new("blend", "this blend mode requires a `ramp`"));
        }
        let ramp_names = layer.ramp.iter().chain(&layer.accents);
        let seed = Seed(seed).derive_seed(layer.seed as i32);
        let texture_bounds = Bounds { min: Vec2::ZERO, size: texture_size.as_vec2() };
        let shape = Shape::from_layer(layer, texture_bounds)?;
        let round_to_power_of_two = |length: f32| (length as u32).next_power_of_two() as f32;
        Ok(Self {
            layer,
            ramps: ramp_names.map(|name| palette.get_ramp(name)).collect::<Result<_, _>>()?,
            tiling: Tiling::from_layer(layer, &shape),
            shape,
            instances: build_instances(layer, texture_bounds, seed)?,
            noise: Noise::new(seed, texture_size),
            rough_size: Vec2::splat(
                layer.rough_size.map_or(4.0, |size| round_to_power_of_two(*size)),
            ),
            patch_size: layer
                .patch_size
                .map_or([16.0; 2], |size| size.map(|side| round_to_power_of_two(*side)))
                .into(),
            texture_size,
        })
    }

    /// Returns whether the layer changes between frames.
    pub fn is_animated(&self) -> bool {
        self.layer.surface.is_animated() || *self.layer.pulse != 0.0
    }

    /// Estimates the number of distance tests per frame.
    pub fn estimate_cost(&self) -> u64 {
        let texel_counts = self.instances.iter().map(|instance| {
            let (min, max) = self.compute_texel_bounds(instance);
            (max - min).max(IVec2::ONE).as_u64vec2().element_product()
        });
        texel_counts.sum::<u64>() * self.shape.estimate_cost()
    }

    /// Draws every instance into `height_field` at animation `phase` (0 to 1). `bands` is scratch
    /// memory.
    pub fn draw_layer(
        &self,
        height_field: &mut HeightField<'a>,
        phase: f32,
        bands: &mut Vec<FragmentBand>,
    ) {
        for instance in &self.instances {
            let (min, max) = self.compute_texel_bounds(instance);
            let size = (max - min).max(IVec2::ONE);
            let band_height =
                if size.element_product() < MIN_PARALLEL_TEXELS { size.y } else { ROWS_PER_BAND };
            let band_count = (size.y as usize).div_ceil(band_height as usize);
            bands.resize_with(bands.len().max(band_count), FragmentBand::default);
            let rasterise_band = |(index, band): (usize, &mut FragmentBand)| {
                let top = min.y + index as i32 * band_height;
                let bounds =
                    [IVec2::new(min.x, top), IVec2::new(max.x, max.y.min(top + band_height))];
                self.rasterise_band(bounds, instance, height_field, phase, band);
            };
            match &mut bands[..band_count] {
                [band] => rasterise_band((0, band)),
                bands => bands.par_iter_mut().enumerate().for_each(rasterise_band),
            }
            blend_fragments(height_field, self.layer, &self.ramps, &bands[..band_count]);
        }
    }

    /// Replaces the contents of `band` with the fragments of `instance` from `min` to `max`.
    fn rasterise_band(
        &self,
        [min, max]: [IVec2; 2],
        instance: &ShapeInstance,
        height_field: &HeightField,
        phase: f32,
        band: &mut FragmentBand,
    ) {
        let mut tile_cache = TileCache::default();
        let mut style = self.compute_tile_style(instance.seed, phase);
        band.fragments.clear();
        band.base_height = f32::MIN;
        for y in min.y..max.y {
            for position in (min.x..max.x).map(|x| IVec2::new(x, y)) {
                if let Some(fragment) = self.compute_fragment(
                    position,
                    instance,
                    height_field,
                    phase,
                    &mut tile_cache,
                    &mut style,
                ) {
                    let base_height = height_field.texels[fragment.texel_index as usize].height;
                    band.base_height = band.base_height.max(base_height);
                    band.fragments.push(fragment);
                }
            }
        }
    }

    /// Returns the minimum and exclusive maximum texel coordinates that `instance` can affect.
    fn compute_texel_bounds(&self, instance: &ShapeInstance) -> (IVec2, IVec2) {
        let Bounds { mut min, size } = self.shape.bounds;
        min += instance.offset;
        if instance.is_mirrored {
            min.x = self.texture_size.x as f32 - min.x - size.x;
        }
        let margin = *self.layer.rough;
        let (min, max) =
            ((min - margin).floor().as_ivec2(), (min + size + margin).ceil().as_ivec2());
        if self.layer.scatter.is_some() {
            // Scattered instances wrap at the texture edges.
            (min, max)
        } else {
            (min.max(IVec2::ZERO), max.min(self.texture_size.as_ivec2()))
        }
    }

    fn compute_fragment(
        &self,
        position: IVec2,
        instance: &ShapeInstance,
        height_field: &HeightField,
        phase: f32,
        tile_cache: &mut TileCache,
        style: &mut TileStyle,
    ) -> Option<Fragment> {
        let layer = self.layer;
        let point = position.as_vec2() + 0.5;
        let mirrored_x =
            if instance.is_mirrored { self.texture_size.x as f32 - point.x } else { point.x };
        let local_point = Vec2::new(mirrored_x, point.y) - instance.offset;
        let (tile, bitmap_tone) =
            self.sample_tile(point, local_point, instance.seed, tile_cache)?;

        let (texel_index, bounds) = (height_field.get_wrapped_index(position), self.shape.bounds);
        let vertical_fraction = ((local_point.y - bounds.min.y) / bounds.size.y).clamp(0.0, 1.0);
        let patch_depth = self.compute_patch_depth(
            point,
            vertical_fraction,
            height_field.texels[texel_index].height,
        );
        if patch_depth <= 0.0 {
            return None;
        }
        let TileSample { seed, is_vertical, .. } = tile;
        let surface_input = SurfaceInput {
            point,
            seed,
            noise: self.noise.with_seed(seed),
            is_vertical,
            vertical_fraction,
            phase,
        };
        let (detail, grain) =
            (layer.surface.sample_detail(&surface_input), layer.grain.map_or(1.0, |grain| *grain));
        let depth = tile.depth.min(patch_depth) - detail.erosion * grain;
        if depth <= 0.0 {
            return None;
        }

        let bevel_fraction = (depth / *layer.bevel).min(1.0);
        let bevel_profile = (bevel_fraction * (2.0 - bevel_fraction)).sqrt();
        if style.seed != seed {
            *style = self.compute_tile_style(seed, phase);
        }
        Some(Fragment {
            texel_index: texel_index as u32,
            ramp_index: style.ramp_index,
            tone: *layer.tone
                + bitmap_tone
                + detail.tone * grain
                + style.tone_variation
                + *layer.fade[0] * (1.0 - vertical_fraction)
                + *layer.fade[1] * vertical_fraction
                + *layer.core * bevel_fraction
                + style.pulse,
            height: (*layer.raise + style.slope.dot(tile.offset)) * bevel_profile
                + detail.height * grain,
            opacity: (depth / *layer.soft).min(1.0)
                * layer.opacity.map_or(1.0, |fraction| *fraction),
        })
    }

    /// Returns the tile sample and bitmap tone at `point` (texture space), which is `local_point`
    /// in shape space.
    fn sample_tile(
        &self,
        point: Vec2,
        local_point: Vec2,
        seed: Seed,
        cache: &mut TileCache,
    ) -> Option<(TileSample, f32)> {
        let (mut depth, tone) = self.shape.sample_depth_and_tone(local_point, seed);
        if let Some(thickness) = self.layer.hollow {
            depth = depth.min(*thickness - depth);
        }
        let rough = *self.layer.rough;
        if depth + rough <= 0.0 {
            return None;
        }
        let bounds = self.shape.bounds;
        let mut tile = self.tiling.as_ref().map_or(
            TileSample {
                seed,
                depth,
                offset: local_point - bounds.get_centre(),
                is_vertical: bounds.size.y >= bounds.size.x,
            },
            |tiling| tiling.sample_tile(local_point, seed, cache),
        );
        tile.depth = tile.depth.min(depth);
        // Edge noise has no effect at depths beyond `edge_width`.
        let edge_width = 1.5 * rough + self.layer.bevel.max(*self.layer.soft);
        if rough > 0.0 && tile.depth < edge_width {
            tile.depth += rough
                * self
                    .noise
                    .derive_noise(tile.seed.0 as i32)
                    .sample_fractal(point, self.rough_size);
        }
        (tile.depth > 0.0).then_some((tile, tone))
    }

    /// Returns the signed distance of `point` inside the layer's noise patches.
    fn compute_patch_depth(&self, point: Vec2, vertical_fraction: f32, base_height: f32) -> f32 {
        let Some([top, bottom]) = self.layer.patches else { return f32::MAX };
        let coverage =
            *top + (*bottom - *top) * vertical_fraction - *self.layer.creep * base_height;
        let field = self.noise.sample_fractal(point, self.patch_size) + 1.6 * (coverage - 0.5);
        field * self.patch_size.min_element() / 2.0
    }

    fn compute_tile_style(&self, seed: Seed, phase: f32) -> TileStyle {
        TileStyle {
            seed,
            ramp_index: self.choose_ramp(seed) as u8,
            slope: (seed.derive_seed(3).to_unit_point() - 0.5) * *self.layer.tilt,
            tone_variation: *self.layer.vary * seed.derive_seed(4).to_signed_float(),
            pulse: *self.layer.pulse * approximate_sine(phase + seed.to_unit_float()),
        }
    }

    fn choose_ramp(&self, tile_seed: Seed) -> usize {
        let fraction = self.layer.accent_share.map_or(0.25, |fraction| *fraction);
        if self.ramps.len() > 1 && tile_seed.derive_seed(5).to_unit_float() < fraction {
            1 + tile_seed.derive_seed(6).to_index(self.ramps.len() - 1)
        } else {
            0
        }
    }
}

fn build_instances(
    layer: &Layer,
    texture_bounds: Bounds,
    seed: Seed,
) -> Result<Vec<ShapeInstance>, Fault> {
    let origins: Vec<Vec2> = match (layer.scatter, &layer.at) {
        (Some(_), Some(_)) => {
            return Err(Fault::new("scatter", "cannot set both `at` and `scatter`"));
        }
        (Some(count), None) => {
            let area = layer.within.map_or(texture_bounds, Bounds::from);
            let random_origin = |index: i32| {
                (area.min + seed.derive_seed(!index).to_unit_point() * area.size).floor()
            };
            (0..*count as i32).map(random_origin).collect()
        }
        (None, Some(positions)) => positions.iter().map(|[x, y]| Vec2::new(**x, **y)).collect(),
        (None, None) => vec![Vec2::ZERO],
    };
    let repeat = UVec2::from(layer.repeat.map_or([1, 1], |repeat| repeat.map(|n| *n)));
    let step =
        layer.step.map_or(texture_bounds.size / repeat.as_vec2(), |[x, y]| Vec2::new(*x, *y));
    let mirror_flags: &[bool] = if layer.mirror { &[false, true] } else { &[false] };
    if origins.len() * repeat.element_product() as usize * mirror_flags.len() > MAX_INSTANCES {
        return Err(Fault::new("repeat", format!("expected at most {MAX_INSTANCES} copies")));
    }
    let grid_cells = (0..repeat.element_product()).map(|n| UVec2::new(n % repeat.x, n / repeat.x));
    Ok(origins
        .into_iter()
        .flat_map(|origin| {
            grid_cells.clone().map(move |grid_cells| origin + grid_cells.as_vec2() * step)
        })
        .flat_map(|offset| mirror_flags.iter().map(move |&is_mirrored| (offset, is_mirrored)))
        .zip(0..)
        .map(|((offset, is_mirrored), index)| ShapeInstance {
            offset,
            is_mirrored,
            seed: seed.derive_seed(index),
        })
        .collect())
}
