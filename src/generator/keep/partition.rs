//! Binary space partitioning of the map into regions. The border cells of each region are its
//! walls.

use crate::{
    generator::{rect::Rect, rng::GeneratorRng},
    grid::{Cell, Grid, Side},
};

const MIN_REGION_SIDE: i32 = 7;
const DEFAULT_MAX_REGION_SIDE: i32 = 15;
/// Map area divided by the maximum region area on large maps. Limits the region count to about
/// 1,000.
const MAP_TO_REGION_AREA_RATIO: i32 = 500;

pub(super) struct Partition {
    pub regions: Vec<Rect>,
    /// Adjacency list: for each region, the regions that a straight corridor can connect it to.
    pub adjacency: Vec<Vec<usize>>,
}

impl Partition {
    pub fn split_map(bounds: Rect, rng: &mut GeneratorRng) -> Self {
        let max_side = DEFAULT_MAX_REGION_SIDE
            .max((bounds.get_width() * bounds.get_height() / MAP_TO_REGION_AREA_RATIO).isqrt());
        let min_side = MIN_REGION_SIDE.max(max_side / 2);
        let (mut regions, mut pending) = (Vec::new(), vec![bounds]);
        while let Some(rect) = pending.pop() {
            let length = rect.get_width().max(rect.get_height());
            if length < 2 * min_side || length <= max_side && rng.sample_chance(60) {
                regions.push(rect);
                continue;
            }
            // An odd length has a centre row for a door or a centre prop.
            let split_offset =
                (rng.sample_range(min_side..=length - min_side) | 1).min(length - min_side);
            let (mut first_half, mut second_half) = (rect, rect);
            if rect.get_width() == length {
                (first_half.max.x, second_half.min.x) =
                    (rect.min.x + split_offset - 1, rect.min.x + split_offset);
            } else {
                (first_half.max.y, second_half.min.y) =
                    (rect.min.y + split_offset - 1, rect.min.y + split_offset);
            }
            pending.extend([first_half, second_half]);
        }
        Self { adjacency: find_neighbours(bounds, &regions), regions }
    }
}

fn find_neighbours(bounds: Rect, regions: &[Rect]) -> Vec<Vec<usize>> {
    let mut region_indices =
        Grid::filled(bounds.get_width() as u32, bounds.get_height() as u32, None);
    for (region_index, rect) in regions.iter().enumerate() {
        rect.shrink_by(1).iter_cells().for_each(|cell| region_indices[cell] = Some(region_index));
    }
    let step_past_walls = |cell: Cell, side| cell.step(side).step(side).step(side);
    let neighbours_of = |(region_index, rect): (usize, &Rect)| {
        let mut adjacent: Vec<usize> = (rect.shrink_by(1).iter_cells())
            .flat_map(|cell| Side::ALL.map(|side| step_past_walls(cell, side)))
            .filter_map(|cell| {
                region_indices.get(cell).copied()?.filter(|&other| other != region_index)
            })
            .collect();
        adjacent.sort_unstable();
        adjacent.dedup();
        adjacent
    };
    regions.iter().enumerate().map(neighbours_of).collect()
}
