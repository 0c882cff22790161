//! Computes which samples of a cell a light reaches, and caches the results of the shadow rays.
//!
//! The cache key is a hash of all inputs: the light's position and radius, and the tiles in range.
//! No invalidation is needed: when a light or a door moves, the key changes.

use glam::Vec2;

use crate::{
    grid::{Cell, Terrain, Tile},
    raycast::Light,
};

/// Sample points per cell: the four corners of each quadrant. Quadrants and corners are both in
/// row-major order.
pub const SAMPLES_PER_CELL: usize = 16;
/// Number of entries in the direct-mapped cache. A new entry evicts the one at its index.
const CACHE_CAPACITY: usize = 1 << 16;
/// Distance in cells by which a shadow ray stops before its target, so that points on walls do not
/// shadow themselves.
const SHADOW_BIAS: f32 = 1.0 / 128.0;

/// Returns the position of `sample` relative to its cell's corner.
#[inline(always)]
pub fn get_sample_offset(sample: usize) -> Vec2 {
    let half = |bit: usize| (sample >> bit & 1) as f32 * 0.5;
    Vec2::new(half(0) + half(2), half(1) + half(3))
}

/// Traces shadow rays from one light through the terrain.
pub struct ShadowTracer<'a> {
    pub terrain: &'a Terrain,
    pub position: Vec2,
    /// Minimum and maximum cell of the light's bounding box.
    pub min_cell: Cell,
    pub max_cell: Cell,
    pub hash: u64,
}

/// Direct-mapped cache. Each entry is a key whose low 16 bits are replaced by the mask of lit
/// samples.
#[derive(Default)]
pub struct ShadowCache(Vec<u64>);

impl ShadowCache {
    /// Returns the mask of the samples of `cell` that the light of `tracer` reaches.
    #[inline]
    pub fn get_lit_mask(&mut self, tracer: &ShadowTracer, cell: Cell) -> u16 {
        self.0.resize(CACHE_CAPACITY, 0);
        let entry = &mut self.0[tracer.get_cache_index(cell) % CACHE_CAPACITY];
        let key = tracer.hash & !0xffff;
        if *entry & !0xffff != key {
            *entry = key | u64::from(tracer.trace_cell(cell));
        }
        *entry as u16
    }
}

impl<'a> ShadowTracer<'a> {
    pub fn new(terrain: &'a Terrain, light: &Light) -> Self {
        let Light { position, radius, .. } = *light;
        let (min_cell, max_cell) = (Cell::at(position - radius), Cell::at(position + radius));
        let pack_bits =
            |point: Vec2| u64::from(point.x.to_bits()) << 32 | u64::from(point.y.to_bits());
        let mut hash = mix_hash(mix_hash(1, pack_bits(position)), radius.to_bits().into());
        min_cell.through(max_cell).for_each(|cell| {
            let tile_key = match terrain.tile(cell) {
                Tile::Open | Tile::Grate(_) => 0,
                Tile::Wall => 1,
                Tile::Door(panel) => pack_bits(Vec2::new(panel.progress, 1.0)) + panel.along as u64,
                Tile::Block(block) => pack_bits(block.square(cell).centre),
            };
            hash = mix_hash(hash, tile_key);
        });
        Self { terrain, position, min_cell, max_cell, hash }
    }

    /// Returns the unreduced cache index of `cell`. One light's indices are contiguous, for locality.
    #[inline]
    pub fn get_cache_index(&self, cell: Cell) -> usize {
        let width = self.max_cell.x - self.min_cell.x + 1;
        self.hash as u16 as usize
            + ((cell.y - self.min_cell.y) * width + cell.x - self.min_cell.x) as usize
    }

    /// Iterates over the bounding box of `cell` and the light's cell.
    pub fn iter_cells_towards(&self, cell: Cell) -> impl Iterator<Item = Cell> {
        let light_cell = Cell::at(self.position);
        Cell::new(light_cell.x.min(cell.x), light_cell.y.min(cell.y))
            .through(Cell::new(light_cell.x.max(cell.x), light_cell.y.max(cell.y)))
    }

    fn trace_cell(&self, cell: Cell) -> u16 {
        if self
            .iter_cells_towards(cell)
            .all(|between| matches!(self.terrain.tile(between), Tile::Open))
        {
            return u16::MAX;
        }
        let samples =
            self.trace_samples(cell, |target| self.terrain.is_clear(self.position, target));
        samples.iter().rev().fold(0, |mask, &is_lit| mask << 1 | u16::from(is_lit))
    }

    /// Returns the result of `trace_ray` for the ray target of each sample of `cell`.
    pub fn trace_samples<T: Copy>(
        &self,
        cell: Cell,
        trace_ray: impl Fn(Vec2) -> T,
    ) -> [T; SAMPLES_PER_CELL] {
        // Only a door can make the lighting differ between the two sides of a midline.
        let door_normal = match self.terrain.tile(cell) {
            Tile::Door(panel) => panel.along.across().unit(),
            _ => Vec2::ZERO,
        };
        let mut cached_results = [None; 9];
        std::array::from_fn(|sample| {
            let offset = get_sample_offset(sample);
            // Samples on a door's midline are offset into their own quadrants.
            let quadrant_centre = get_sample_offset(sample & 12) + 0.25;
            let is_on_midline = offset.dot(door_normal) == 0.5;
            let midline_offset = if is_on_midline {
                (quadrant_centre - offset) * door_normal * 16.0 * SHADOW_BIAS
            } else {
                Vec2::ZERO
            };
            // Other samples share one ray with the samples at the same position.
            let grid_index = (offset.y * 6.0 + offset.x * 2.0) as usize;
            let point = cell.corner() + offset + midline_offset;
            let trace = || trace_ray(point + (self.position - point).clamp_length_max(SHADOW_BIAS));
            if is_on_midline {
                trace()
            } else {
                *cached_results[grid_index].get_or_insert_with(trace)
            }
        })
    }
}

pub fn mix_hash(hash: u64, value: u64) -> u64 {
    (hash ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
}
