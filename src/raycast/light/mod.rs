//! Accumulates point lights over the visible cells, once per frame.

mod height_shadows;
mod layers;
mod sampling;
mod shadows;

use fearless_simd::{Simd, f32x16, i32x16, mask32x16, prelude::*};
use glam::{IVec2, Vec2, Vec3A};
use height_shadows::{HeightShadowCache, HeightShadowTracer};
pub use layers::LightLayer;
use shadows::{SAMPLES_PER_CELL, ShadowCache, ShadowTracer, get_sample_offset};

use super::{Light, Scene, heights::UNBOUNDED, visibility::Visibility};
use crate::grid::{Cell, Tile};

/// Maximum distance from the camera at which point lights have an effect, in cells.
const MAX_LIGHT_DISTANCE: f32 = 64.0;
/// Length in cells of the fade-out that ends at `MAX_LIGHT_DISTANCE`.
const FADE_DISTANCE: f32 = 16.0;
/// Bits per colour channel in a packed sample, and the value that represents full brightness.
const BITS_PER_CHANNEL: u32 = 10;
const FULL_BRIGHTNESS: f32 = 256.0;

/// Patch indices for a cell that no light has visited, and for an invisible cell. Both patches hold
/// only ambient light.
const UNVISITED_PATCH: u32 = 0;
const INVISIBLE_PATCH: u32 = 1;
/// Number of leading ambient patches: those two, and the ceiling layer of the second.
const AMBIENT_PATCH_COUNT: usize = 3;

/// The RGB light of one cell, sampled at the corners of each quadrant. This allows both smooth
/// interpolation and discontinuities at walls and doors.
type LightPatch = [[f32; SAMPLES_PER_CELL]; 3];

#[derive(Default)]
pub struct LightField {
    pub ambient: Vec3A,
    /// Whether any point light reaches a visible cell.
    pub is_lit: bool,
    /// Minimum and maximum cell of the bounding box of the cells that may have patches.
    bounds: [Cell; 2],
    /// Each cell's index into `patches`. An extra last row and column represent all out-of-bounds
    /// cells.
    patch_indices: Vec<u32>,
    patches: Vec<LightPatch>,
    /// The accumulated patches, with each sample packed into one `u32`.
    samples: Vec<[u32; SAMPLES_PER_CELL]>,
    shadows: ShadowCache,
    /// With heights, each cell's lowest level in the high 16 bits and its level count in the low 16
    /// bits. It is empty for a flat scene.
    level_ranges: Vec<u32>,
    /// The minimum and maximum level at which any light has an effect.
    level_bounds: [i32; 2],
    height_shadows: HeightShadowCache,
}

impl LightField {
    /// Computes the light of the visible cells and of the cells at `sprite_positions`, since a
    /// visible sprite can be in an occluded cell.
    #[inline(always)]
    pub fn accumulate_lights<S: Simd>(
        &mut self,
        simd: S,
        scene: &Scene,
        visibility: &Visibility,
        sprite_positions: impl Iterator<Item = Vec2> + Clone,
    ) {
        self.ambient = scene.scenery.atmosphere.ambient.fractions().into();
        self.is_lit = false;
        if scene.lights.is_empty() {
            return;
        }
        let camera_position = visibility.projection.position;
        // With heights, the light at the camera needs levels as a sprite does.
        let sprite_positions = sprite_positions.chain(scene.heightmap.map(|_| camera_position));
        let [min_corner, max_corner] = (sprite_positions.clone())
            .fold(visibility.bounds, |[min_corner, max_corner], sprite| {
                [min_corner.min(sprite), max_corner.max(sprite)]
            });
        self.bounds = [
            (min_corner - 0.25).max(camera_position - MAX_LIGHT_DISTANCE),
            (max_corner + 0.25).min(camera_position + MAX_LIGHT_DISTANCE),
        ]
        .map(Cell::at);
        self.patch_indices.clear();
        self.patch_indices
            .resize((self.get_grid_size() + 1).element_product() as usize, UNVISITED_PATCH);
        self.level_ranges.clear();
        if scene.heightmap.is_some() {
            self.level_ranges.resize(self.patch_indices.len(), 0);
            self.update_level_bounds(scene);
        }
        self.patches.clear();
        for _ in 0..AMBIENT_PATCH_COUNT {
            self.allocate_patch();
        }
        for position in sprite_positions {
            if let Some(cell_index) = self.get_cell_index(Cell::at(position))
                && self.patch_indices[cell_index] == UNVISITED_PATCH
            {
                self.allocate_cell(scene, (Cell::at(position), cell_index), true);
            }
        }
        for light in scene.lights {
            let radius = light.radius.min(Light::MAX_RADIUS);
            if visibility.intersects_circle(light.position, radius)
                && light.position.distance(camera_position) < MAX_LIGHT_DISTANCE + radius
                && light.radius > 0.0
                && light.intensity > 0.0
                && visibility.is_potentially_visible(
                    light.position,
                    radius + 1.0,
                    light.height + radius,
                )
            {
                self.add_light(simd, scene, visibility, &Light { radius, ..*light });
            }
        }

        self.samples.clear();
        for patch in &self.patches {
            let mut packed = i32x16::splat(simd, 0);
            for &channel in patch {
                let level = (f32x16::simd_from(simd, channel) * FULL_BRIGHTNESS + 0.5)
                    .min(((1 << BITS_PER_CHANNEL) - 1) as f32);
                packed = packed << BITS_PER_CHANNEL | level.to_int::<i32x16<S>>();
            }
            self.samples.push(packed.cast_unsigned().to_array());
        }
    }

    #[inline(always)]
    fn add_light<S: Simd>(
        &mut self,
        simd: S,
        scene: &Scene,
        visibility: &Visibility,
        light: &Light,
    ) {
        let colour = Vec3A::from(light.colour.fractions()) * light.intensity.min(1000.0);
        let min_cell = Cell::at((light.position - light.radius).max(self.bounds[0].corner()));
        let max_cell = Cell::at((light.position + light.radius).min(self.bounds[1].corner()));
        let (mut flat_tracer, mut height_tracer) = (None, None);
        for cell in min_cell.through(max_cell) {
            let Some(cell_index) = self.get_cell_index(cell) else { continue };
            let offset_to_cell = ((cell.centre() - light.position).abs() - 0.5).max(Vec2::ZERO);
            if self.patch_indices[cell_index] == INVISIBLE_PATCH
                || offset_to_cell.length_squared() >= light.radius * light.radius
            {
                continue;
            }
            if self.patch_indices[cell_index] == UNVISITED_PATCH {
                let is_wall = matches!(scene.terrain.tile(cell), Tile::Wall);
                if is_wall || !visibility.is_potentially_visible(cell.centre(), 0.71, -UNBOUNDED) {
                    self.patch_indices[cell_index] = INVISIBLE_PATCH;
                    continue;
                }
                self.allocate_cell(scene, (cell, cell_index), false);
            }
            if let Some(heightmap) = scene.heightmap {
                let tracer = height_tracer
                    .get_or_insert_with(|| HeightShadowTracer::new(scene, heightmap, light));
                self.add_to_layers(
                    simd,
                    (heightmap, tracer),
                    visibility,
                    (cell, cell_index),
                    (light, colour),
                );
                continue;
            }
            let tracer = flat_tracer.get_or_insert_with(|| ShadowTracer::new(scene.terrain, light));
            let lit_mask = self.shadows.get_lit_mask(tracer, cell);
            if lit_mask == 0 {
                continue;
            }
            self.is_lit = true;
            let [falloff, fade] = compute_attenuation(simd, visibility, light, cell);
            let strength = mask32x16::from_bitmask(simd, lit_mask.into())
                .select(falloff * falloff * fade, f32x16::splat(simd, 0.0));
            accumulate_patch(
                &mut self.patches[self.patch_indices[cell_index] as usize],
                strength,
                colour,
            );
        }
    }

    #[inline(always)]
    fn allocate_cell(
        &mut self,
        scene: &Scene,
        (cell, cell_index): (Cell, usize),
        has_sprite: bool,
    ) {
        self.patch_indices[cell_index] = self.allocate_patch();
        if let Some(heightmap) = scene.heightmap {
            self.allocate_layers((scene, heightmap), (cell, cell_index), has_sprite);
        }
    }

    #[inline(always)]
    fn allocate_patch(&mut self) -> u32 {
        self.patches.push(self.ambient.to_array().map(|channel| [channel; SAMPLES_PER_CELL]));
        self.patches.len() as u32 - 1
    }

    #[inline(always)]
    fn get_grid_size(&self) -> IVec2 {
        let [min_cell, max_cell] = self.bounds;
        IVec2::new(max_cell.x - min_cell.x, max_cell.y - min_cell.y) + 1
    }

    #[inline(always)]
    fn get_cell_index(&self, cell: Cell) -> Option<usize> {
        let (min_cell, size) = (self.bounds[0], self.get_grid_size().as_uvec2());
        let (x, y) =
            (cell.x.wrapping_sub(min_cell.x) as u32, cell.y.wrapping_sub(min_cell.y) as u32);
        (x < size.x && y < size.y).then(|| (y * (size.x + 1) + x) as usize)
    }
}

/// Returns two factors for each sample of `cell`: 1 - (distance / radius)² for the horizontal
/// distance to `light`, and the fade-out with distance from the camera.
#[inline(always)]
fn compute_attenuation<S: Simd>(
    simd: S,
    visibility: &Visibility,
    light: &Light,
    cell: Cell,
) -> [f32x16<S>; 2] {
    let squared_light_distances = compute_squared_distances(simd, cell, light.position);
    let camera_distances =
        compute_squared_distances(simd, cell, visibility.projection.position).sqrt();
    [
        (squared_light_distances * -light.radius.powi(2).recip() + 1.0).max(0.0),
        ((-camera_distances + MAX_LIGHT_DISTANCE) / FADE_DISTANCE).max(0.0).min(1.0),
    ]
}

#[inline(always)]
fn accumulate_patch<S: Simd>(patch: &mut LightPatch, strength: f32x16<S>, colour: Vec3A) {
    for (sum, colour) in patch.iter_mut().zip(colour.to_array()) {
        *sum = (strength * colour + f32x16::simd_from(strength.simd, *sum)).to_array();
    }
}

/// Returns the squared distance from `point` to each sample of `cell`.
#[inline(always)]
fn compute_squared_distances<S: Simd>(simd: S, cell: Cell, point: Vec2) -> f32x16<S> {
    let corner = cell.corner() - point;
    let x = f32x16::from_fn(simd, |sample| get_sample_offset(sample).x) + corner.x;
    let y = f32x16::from_fn(simd, |sample| get_sample_offset(sample).y) + corner.y;
    x * x + y * y
}
