//! Computes the range of heights that a light reaches at each sample of a cell, and caches it under
//! a hash of all inputs, as `shadows` does for a flat level.

use glam::Vec2;

use super::shadows::{SAMPLES_PER_CELL, ShadowTracer, mix_hash};
use crate::{
    grid::{Cell, Crossing, RayWalk, Side, Tile},
    raycast::{Heightmap, Light, Scene, heights::UNBOUNDED},
};

/// Number of cells in the direct-mapped cache. A new entry evicts the one at its index.
const CELL_CAPACITY: usize = 1 << 16;
/// Number of partly lit cells whose ranges are kept. The oldest is replaced first.
const RANGES_CAPACITY: usize = 1 << 13;
/// The values of a cache entry that do not index its ranges.
const UNLIT: u16 = u16::MAX;
const UNOBSTRUCTED: u16 = u16::MAX - 1;
const UNOBSTRUCTED_RANGES: LitRanges = [[-UNBOUNDED; _], [UNBOUNDED; _]];
/// Minimum distance from a light to the floor and ceiling of its cell, in cells.
const MIN_PLANE_DISTANCE: f32 = 1.0 / 16.0;
/// The range of a sample that the light does not reach at any height.
const UNLIT_RANGE: [f32; 2] = [UNBOUNDED, -UNBOUNDED];

/// The minimum and the maximum lit height at each sample of a cell.
pub type LitRanges = [[f32; SAMPLES_PER_CELL]; 2];

/// Traces shadow rays from one light through a heightmap.
pub struct HeightShadowTracer<'a> {
    base: ShadowTracer<'a>,
    heightmap: &'a Heightmap,
    /// The light's height, moved into the open space of its cell.
    pub light_height: f32,
}

impl<'a> HeightShadowTracer<'a> {
    pub fn new(scene: &Scene<'a>, heightmap: &'a Heightmap, light: &Light) -> Self {
        let own = heightmap.get_geometry(Cell::at(light.position));
        let light_height =
            light.height.min(own.ceiling - MIN_PLANE_DISTANCE).max(own.floor + MIN_PLANE_DISTANCE);
        let mut base = ShadowTracer::new(scene.terrain, light);
        base.hash = mix_hash(base.hash, light_height.to_bits().into());
        base.min_cell.through(base.max_cell).for_each(|cell| {
            let geometry = heightmap.get_geometry(cell);
            let bits =
                u64::from(geometry.floor.to_bits()) << 32 | u64::from(geometry.ceiling.to_bits());
            base.hash = mix_hash(base.hash, bits);
        });
        Self { base, heightmap, light_height }
    }

    fn trace_cell(&self, cell: Cell) -> LitRanges {
        let own = self.heightmap.get_geometry(cell);
        let is_unobstructed = self.base.iter_cells_towards(cell).all(|between| {
            let other = self.heightmap.get_geometry(between);
            matches!(self.base.terrain.tile(between), Tile::Open)
                && other.floor <= own.floor.min(self.light_height)
                && other.ceiling >= own.ceiling.max(self.light_height)
        });
        if is_unobstructed {
            return UNOBSTRUCTED_RANGES;
        }
        let ranges = self.base.trace_samples(cell, |target| self.trace_ray(target));
        [ranges.map(|range| range[0]), ranges.map(|range| range[1])]
    }

    /// Returns the minimum and maximum height at `target` that has line of sight to the light.
    fn trace_ray(&self, target: Vec2) -> [f32; 2] {
        let (origin, direction) = (self.base.position, target - self.base.position);
        let mut walk = RayWalk::new(origin, direction);
        let mut entry = Crossing { cell: walk.cell, face: Side::West, distance: 0.0 };
        // The bounds on the ray's rise between the light and the target.
        let [mut min_rise, mut max_rise] = [-UNBOUNDED, UNBOUNDED];
        loop {
            let exit_distance = walk.side_distance.min_element().min(1.0);
            let hit = self.base.terrain.intersect_cell(origin, direction, entry, exit_distance);
            if hit.is_some_and(|hit| !matches!(hit.tile, Tile::Grate(_))) {
                return UNLIT_RANGE;
            }
            let geometry = self.heightmap.get_geometry(entry.cell);
            for distance in [entry.distance, exit_distance] {
                let scale = distance.max(1e-3).recip();
                min_rise = min_rise.max((geometry.floor - self.light_height) * scale);
                max_rise = max_rise.min((geometry.ceiling - self.light_height) * scale);
            }
            if min_rise >= max_rise {
                return UNLIT_RANGE;
            }
            if exit_distance >= 1.0 {
                return [self.light_height + min_rise, self.light_height + max_rise];
            }
            entry = walk.cross();
        }
    }
}

/// Most cells are unlit or unobstructed, so ranges are stored apart, for the others only.
#[derive(Default)]
pub struct HeightShadowCache {
    /// Each entry is a key whose low 16 bits are `UNLIT`, `UNOBSTRUCTED` or an index in `ranges`.
    cells: Vec<u64>,
    /// A ring buffer of ranges, each with the index in `cells` that refers to it.
    ranges: Vec<(usize, LitRanges)>,
    next_index: usize,
}

impl HeightShadowCache {
    /// Returns the heights that the light of `tracer` reaches in `cell`, if there are any.
    #[inline]
    pub fn get_lit_ranges(
        &mut self,
        tracer: &HeightShadowTracer,
        cell: Cell,
    ) -> Option<&LitRanges> {
        self.cells.resize(CELL_CAPACITY, 0);
        let cell_index = tracer.base.get_cache_index(cell) % CELL_CAPACITY;
        let key = tracer.base.hash & !0xffff;
        if self.cells[cell_index] & !0xffff != key {
            let value = self.store_ranges(cell_index, tracer.trace_cell(cell));
            self.cells[cell_index] = key | u64::from(value);
        }
        match self.cells[cell_index] as u16 {
            UNLIT => None,
            UNOBSTRUCTED => Some(&UNOBSTRUCTED_RANGES),
            index => Some(&self.ranges[usize::from(index)].1),
        }
    }

    /// Returns the value for `cells[cell_index]` that stands for `ranges`.
    fn store_ranges(&mut self, cell_index: usize, ranges: LitRanges) -> u16 {
        if ranges == UNOBSTRUCTED_RANGES {
            return UNOBSTRUCTED;
        } else if ranges[0] == [UNLIT_RANGE[0]; _] {
            return UNLIT;
        }
        let index = self.next_index;
        self.next_index = (index + 1) % RANGES_CAPACITY;
        self.ranges.resize(RANGES_CAPACITY, Default::default());
        let (evicted_index, _) = std::mem::replace(&mut self.ranges[index], (cell_index, ranges));
        if self.cells[evicted_index] as u16 == index as u16 {
            self.cells[evicted_index] = 0;
        }
        index as u16
    }
}
