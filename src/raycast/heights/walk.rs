//! DDA traversal of the heightmap by sixteen rays at once.

use fearless_simd::{Simd, f32x16, i32x16, mask32x16, prelude::*, u32x16};
use glam::Vec2;

use super::heightmap::{CHUNK_SHIFT, Heightmap};
use crate::grid::{Cell, Side};

/// Maximum distance between grid lines. It is finite, so that zero times it is zero.
const MAX_DELTA_DISTANCE: f32 = 1e20;

/// The constants of the rays of one group. Each array holds the x axis, then the y axis.
pub struct RayConstants<S: Simd> {
    pub directions: [f32x16<S>; 2],
    /// The distance along the ray between consecutive grid lines.
    delta_distances: [f32x16<S>; 2],
    /// The offset along the axis from the origin to the first grid line, in cells.
    first_offsets: [f32x16<S>; 2],
    is_negative: [mask32x16<S>; 2],
    /// The change of the cell index when the ray crosses a grid line.
    index_steps: [i32x16<S>; 2],
    origin_cell: Cell,
}

/// The current cell of each ray.
#[derive(Clone, Copy)]
pub struct PacketWalk<S: Simd> {
    /// The number of grid lines crossed on each axis.
    pub line_counts: [f32x16<S>; 2],
    pub indices: u32x16<S>,
}

/// The entry of each ray into its current cell.
#[derive(Clone, Copy)]
pub struct PacketCrossing<S: Simd> {
    pub distance: f32x16<S>,
    is_x_axis: mask32x16<S>,
}

impl<S: Simd> RayConstants<S> {
    #[inline(always)]
    pub fn new(heightmap: &Heightmap, origin: Vec2, directions: [f32x16<S>; 2]) -> Self {
        let (simd, origin_cell) = (directions[0].simd, Cell::at(origin));
        let is_negative = [directions[0].simd_lt(0.0), directions[1].simd_lt(0.0)];
        let (mut delta_distances, mut first_offsets) = (directions, directions);
        let mut index_steps =
            [i32x16::splat(simd, 1), i32x16::splat(simd, heightmap.get_stride() as i32)];
        for axis in 0..2 {
            let offset = f32x16::splat(simd, (origin - origin_cell.corner())[axis]);
            delta_distances[axis] =
                (f32x16::splat(simd, 1.0) / directions[axis].abs()).min(MAX_DELTA_DISTANCE);
            first_offsets[axis] = is_negative[axis].select(offset, -offset + 1.0);
            index_steps[axis] = is_negative[axis].select(-index_steps[axis], index_steps[axis]);
        }
        Self { directions, delta_distances, first_offsets, is_negative, index_steps, origin_cell }
    }

    /// Returns the traversal state in the origin's cell, and a crossing at distance 0.
    #[inline(always)]
    pub fn start_walk(&self, heightmap: &Heightmap) -> (PacketWalk<S>, PacketCrossing<S>) {
        let simd = self.directions[0].simd;
        let zero = f32x16::splat(simd, 0.0);
        let indices = u32x16::splat(simd, heightmap.get_index(self.origin_cell));
        let crossing = PacketCrossing { distance: zero, is_x_axis: mask32x16::splat(simd, true) };
        (PacketWalk { line_counts: [zero; 2], indices }, crossing)
    }

    /// Returns the distance to the grid line on `axis` that follows `line_count` crossed lines.
    /// Nothing is accumulated, so the error does not grow along the ray.
    #[inline(always)]
    fn compute_line_distance(&self, axis: usize, line_count: f32x16<S>) -> f32x16<S> {
        (self.first_offsets[axis] + line_count) * self.delta_distances[axis]
    }

    /// Returns the [`Side`] discriminant of the face that each ray entered through.
    #[inline(always)]
    pub fn compute_sides(&self, crossing: PacketCrossing<S>) -> u32x16<S> {
        let zero = u32x16::splat(crossing.distance.simd, 0);
        crossing.is_x_axis.select(
            self.is_negative[0].select(zero + Side::East as u32, zero + Side::West as u32),
            self.is_negative[1].select(zero + Side::South as u32, zero + Side::North as u32),
        )
    }
}

impl<S: Simd> PacketWalk<S> {
    /// Returns the crossing through which each ray leaves its current cell.
    #[inline(always)]
    pub fn compute_exit(&self, rays: &RayConstants<S>) -> PacketCrossing<S> {
        let x = rays.compute_line_distance(0, self.line_counts[0]);
        let y = rays.compute_line_distance(1, self.line_counts[1]);
        PacketCrossing { distance: x.min(y), is_x_axis: x.simd_lt(y) }
    }

    /// Advances the rays in `lanes` to their next cells.
    #[inline(always)]
    pub fn cross_line(&mut self, rays: &RayConstants<S>, lanes: mask32x16<S>) -> PacketCrossing<S> {
        let crossing = self.compute_exit(rays);
        let [x, y] = self.line_counts;
        self.line_counts = [
            (lanes & crossing.is_x_axis).select(x + 1.0, x),
            (lanes & !crossing.is_x_axis).select(y + 1.0, y),
        ];
        let step = crossing.is_x_axis.select(rays.index_steps[0], rays.index_steps[1]);
        self.indices = (self.indices.cast_signed() + (step & lanes.to_vector())).cast_unsigned();
        crossing
    }

    /// Returns the horizontal texture coordinate of the latest `crossing`, as in
    /// [`Hit::across`](crate::grid::Hit::across).
    #[inline(always)]
    pub fn compute_across(&self, rays: &RayConstants<S>, crossing: PacketCrossing<S>) -> f32x16<S> {
        let PacketCrossing { distance, is_x_axis } = crossing;
        let next_line = is_x_axis.select(
            rays.first_offsets[1] + self.line_counts[1],
            rays.first_offsets[0] + self.line_counts[0],
        );
        let speed = is_x_axis.select(rays.directions[1], rays.directions[0]).abs();
        let remainder = next_line - speed * distance;
        let is_reversed = rays.is_negative[0] ^ rays.is_negative[1] ^ is_x_axis;
        is_reversed.select(-remainder + 1.0, remainder)
    }

    /// Returns the chunk that contains each ray's cell, and the line counts at its far edges.
    #[inline(always)]
    pub fn locate_chunks(&self, rays: &RayConstants<S>) -> ChunkLocation<S> {
        let (mut chunks, mut edge_line_counts) = ([self.indices; 2], self.line_counts);
        let last_offset = (1 << CHUNK_SHIFT) - 1;
        for (axis, origin) in [rays.origin_cell.x, rays.origin_cell.y].into_iter().enumerate() {
            let count: i32x16<S> = self.line_counts[axis].to_int();
            let coordinate = rays.is_negative[axis].select(-count, count) + (origin + 1);
            let remainder = rays.is_negative[axis].select(coordinate, !coordinate) & last_offset;
            chunks[axis] = (coordinate >> CHUNK_SHIFT).cast_unsigned();
            edge_line_counts[axis] += remainder.to_float::<f32x16<S>>();
        }
        let exit_distance = (rays.compute_line_distance(0, edge_line_counts[0]))
            .min(rays.compute_line_distance(1, edge_line_counts[1]));
        ChunkLocation { chunks, edge_line_counts, exit_distance }
    }

    /// Advances the rays in `lanes` to the last cell that they visit in their chunks.
    #[inline(always)]
    pub fn skip_chunks(
        &mut self,
        rays: &RayConstants<S>,
        location: &ChunkLocation<S>,
        lanes: mask32x16<S>,
    ) {
        for axis in 0..2 {
            let travel = location.exit_distance * rays.directions[axis].abs();
            let count = (travel - rays.first_offsets[axis]).ceil();
            let count = count.min(location.edge_line_counts[axis]).max(self.line_counts[axis]);
            let count = lanes.select(count, self.line_counts[axis]);
            let steps = (count - self.line_counts[axis]).to_int::<i32x16<S>>();
            self.indices =
                (self.indices.cast_signed() + steps * rays.index_steps[axis]).cast_unsigned();
            self.line_counts[axis] = count;
        }
    }
}

/// The chunk that each ray is in.
pub struct ChunkLocation<S: Simd> {
    /// The chunk's column and row.
    pub chunks: [u32x16<S>; 2],
    edge_line_counts: [f32x16<S>; 2],
    /// The distance at which the ray leaves the chunk.
    pub exit_distance: f32x16<S>,
}
