//! The `cells` tiling: a Voronoi diagram of a jittered grid.

use glam::{IVec2, Vec2, Vec4};

use super::{noise::Seed, tiling::TileSample};
use crate::art::simd::compute_square_roots;

/// The sites of a 3×3 block of grid cells, which include the nearest site of each point in the
/// central cell.
#[derive(Clone, Copy)]
pub(super) struct SiteBlock {
    /// The central cell.
    pub cell: Vec2,
    positions: [Vec2; 9],
    seeds: [Seed; 9],
    /// The nearest site of the last sample, and the x and y of the other eight.
    nearest_index: usize,
    other_coordinates: [[Vec4; 2]; 2],
}

impl SiteBlock {
    /// Creates the block around `cell`. `compute_site` returns the position and seed of a cell's site.
    pub fn new(cell: Vec2, compute_site: impl Fn(IVec2) -> (Vec2, Seed)) -> Self {
        let sites: [_; 9] = std::array::from_fn(|index| {
            compute_site(cell.as_ivec2() + IVec2::new(index as i32 % 3 - 1, index as i32 / 3 - 1))
        });
        let mut block = Self {
            cell,
            positions: sites.map(|site| site.0),
            seeds: sites.map(|site| site.1),
            nearest_index: 0,
            other_coordinates: Default::default(),
        };
        block.set_nearest_index(4);
        block
    }

    fn set_nearest_index(&mut self, nearest_index: usize) {
        for index in 0..8 {
            let position = self.positions[index + usize::from(index >= nearest_index)];
            let [x, y] = &mut self.other_coordinates[index / 4];
            (x[index % 4], y[index % 4]) = position.into();
        }
        self.nearest_index = nearest_index;
    }

    /// Returns the tile at `point`, with its corners rounded by `corner_radius`.
    #[inline]
    pub fn sample_tile(&mut self, point: Vec2, corner_radius: f32) -> TileSample {
        // Adjacent texels usually have the same nearest site.
        let get_squared_distance = |index: usize| point.distance_squared(self.positions[index]);
        let last_distance = Vec4::splat(get_squared_distance(self.nearest_index));
        let is_farther = |[x, y]: [Vec4; 2]| {
            let (x, y) = (point.x - x, point.y - y);
            (x * x + y * y).cmpgt(last_distance)
        };
        if !(is_farther(self.other_coordinates[0]) & is_farther(self.other_coordinates[1])).all() {
            let distances = (0..9).map(|index| (index, get_squared_distance(index)));
            let nearest = distances.min_by(|a, b| a.1.total_cmp(&b.1));
            self.set_nearest_index(nearest.map_or(0, |(index, _)| index));
        }
        let offset = point - self.positions[self.nearest_index];
        let compute_edge_distances = |[x, y]: [Vec4; 2]| {
            let (x, y) = (point.x - x, point.y - y);
            let (delta_x, delta_y) = (x - offset.x, y - offset.y);
            let separation = compute_square_roots(delta_x * delta_x + delta_y * delta_y);
            let distances =
                ((x + offset.x) * delta_x + (y + offset.y) * delta_y) / (2.0 * separation);
            // Coincident sites have no edge between them.
            Vec4::select(distances.is_nan_mask(), Vec4::MAX, distances)
        };
        let first = compute_edge_distances(self.other_coordinates[0]);
        let second = compute_edge_distances(self.other_coordinates[1]);
        let depth = if corner_radius == 0.0 {
            first.min(second).min_element()
        } else {
            let fold = |a, b| compute_smooth_minimum(a, b, corner_radius);
            let depth = first.to_array().into_iter().fold(f32::MAX, fold);
            second.to_array().into_iter().fold(depth, fold)
        };
        TileSample { seed: self.seeds[self.nearest_index], depth, offset, is_vertical: false }
    }
}

/// Returns the minimum of `a` and `b`, smoothed where they differ by less than `radius`.
#[inline]
fn compute_smooth_minimum(a: f32, b: f32, radius: f32) -> f32 {
    let (minimum, blend) = (if b < a { b } else { a }, radius - (a - b).abs());
    if blend > 0.0 { minimum - blend * blend / (4.0 * radius.max(0.01)) } else { minimum }
}
