//! Turns the heights that a generator asks for into terrain that can be walked in both directions.
//!
//! Heights are counted in steps. Where a floor is more than one step below a neighbour, it is
//! raised into stairs that lead down from that neighbour.

use std::collections::BinaryHeap;

use super::{map_builder::CellKind, rect::Rect};
use crate::{
    content::{Area, units::Height},
    diagnostic::InRange,
    grid::{Cell, Grid},
};

/// Steps in one cell of height. A body climbs one at a time under the built-in rules.
pub(super) const STEPS_PER_CELL: i32 = 4;
/// A map with more cells stays flat, since its areas would exceed the limits of a level file.
const MAX_TERRAIN_CELLS: usize = 400 * 400;

#[derive(Clone, Copy, Default)]
struct CellPlan {
    /// The lowest floor height.
    floor: i32,
    /// The lowest ceiling height, if more than the usual headroom is needed.
    ceiling: Option<i32>,
    /// Whether the floor must be level with all of its neighbours.
    is_level: bool,
}

/// A walkway one cell above its room, which is entered at one end and can be left by a drop.
pub(super) struct Balcony {
    /// The cell in front of the first of `cells`.
    pub entrance: Cell,
    pub cells: Vec<Cell>,
    /// Whether the first of `cells` is a lift, rather than the first step of a stair.
    pub has_lift: bool,
}

pub(super) struct TerrainPlan {
    cells: Grid<CellPlan>,
    balconies: Vec<Balcony>,
}

impl TerrainPlan {
    /// Creates a flat plan of the size of `map`.
    pub fn new(map: &Grid<CellKind>) -> Self {
        Self { cells: map.map(|_| CellPlan::default()), balconies: Vec::new() }
    }

    pub fn set_floor(&mut self, rect: Rect, floor_steps: i32) {
        rect.iter_cells().for_each(|cell| self.cells[cell].floor = floor_steps);
    }

    pub fn keep_level(&mut self, rect: Rect) {
        rect.iter_cells().for_each(|cell| self.cells[cell].is_level = true);
    }

    /// Raises the ceiling of `rect` in up to `tier_count` rings of `tier_steps` each, starting from
    /// one cell above `floor_steps`.
    pub fn add_vault(&mut self, rect: Rect, floor_steps: i32, tier_count: i32, tier_steps: i32) {
        for tier in 0..tier_count.min((rect.get_shorter_side() + 1) / 2) {
            let ceiling = floor_steps + STEPS_PER_CELL + (tier + 1) * tier_steps;
            rect.shrink_by(tier)
                .iter_cells()
                .for_each(|cell| self.cells[cell].ceiling = Some(ceiling));
        }
    }

    pub fn add_balcony(&mut self, balcony: Balcony) {
        self.balconies.push(balcony);
    }

    /// Returns areas that give every open cell of `map` its floor and ceiling height, and adds the
    /// lifts to `map`.
    pub fn apply_to_map(&self, map: &mut Grid<CellKind>) -> Vec<Area> {
        if map.values().len() > MAX_TERRAIN_CELLS {
            return Vec::new();
        }
        let floors = self.compute_floors(map);
        for balcony in self.balconies.iter().filter(|balcony| balcony.has_lift) {
            map[balcony.cells[0]] = CellKind::Lift(floors[balcony.cells[1]]);
        }
        let mut heights = map.map(|_| None);
        for (cell, _) in map.iter().filter(|&(cell, _)| is_open(map, cell)) {
            let highest_floor =
                iter_neighbours(map, cell).map(|other| floors[other]).fold(floors[cell], i32::max);
            let ceiling =
                self.cells[cell].ceiling.unwrap_or(i32::MIN).max(highest_floor + STEPS_PER_CELL);
            heights[cell] = Some((floors[cell], ceiling));
        }
        merge_into_areas(heights)
    }

    fn compute_floors(&self, map: &Grid<CellKind>) -> Grid<i32> {
        let mut floors = self.cells.map(|plan| plan.floor);
        let is_grate = |cell: Cell| matches!(map[cell], CellKind::Grate(_));
        let is_level = |cell: Cell| {
            self.cells[cell].is_level
                || matches!(
                    map[cell],
                    CellKind::Door(_)
                        | CellKind::LockedDoor(_)
                        | CellKind::TriggerDoor(_)
                        | CellKind::PushWall(_)
                        | CellKind::Exit
                )
        };
        // Dijkstra's algorithm, from the highest floors down.
        let open_cells = map.iter().map(|(cell, _)| cell).filter(|&cell| is_open(map, cell));
        let mut queue: BinaryHeap<_> =
            open_cells.map(|cell| (floors[cell], cell.x, cell.y)).collect();
        while let Some((floor, x, y)) = queue.pop() {
            let cell = Cell::new(x, y);
            // A window looks down from the higher room, and needs no stairs.
            if floor < floors[cell] || is_grate(cell) {
                continue;
            }
            for other in iter_neighbours(map, cell) {
                let min_floor =
                    floor - i32::from(!(is_level(cell) || is_level(other) || is_grate(other)));
                if floors[other] < min_floor {
                    floors[other] = min_floor;
                    queue.push((min_floor, other.x, other.y));
                }
            }
        }
        for Balcony { entrance, cells, has_lift } in &self.balconies {
            for (step, &cell) in (1..).zip(cells) {
                let rise = if *has_lift { (step - 1) * STEPS_PER_CELL } else { step };
                floors[cell] = floors[*entrance] + rise.min(STEPS_PER_CELL);
            }
        }
        floors
    }
}

pub(super) fn steps_to_height(steps: i32) -> Height {
    InRange(steps as f32 / STEPS_PER_CELL as f32)
}

fn is_open(map: &Grid<CellKind>, cell: Cell) -> bool {
    !matches!(map.get(cell), None | Some(CellKind::Wall(_) | CellKind::Lever))
}

/// Iterates over the open cells among the eight around `cell` that no wall separates from it.
fn iter_neighbours(map: &Grid<CellKind>, cell: Cell) -> impl Iterator<Item = Cell> {
    Rect::from_size(cell, 1, 1).shrink_by(-1).iter_cells().filter(move |&other| {
        other != cell
            && Rect::from_corners(cell, other).iter_cells().all(|corner| is_open(map, corner))
    })
}

/// Covers the cells that are not flat with rectangles of equal `(floor, ceiling)`, greedily.
fn merge_into_areas(mut heights: Grid<Option<(i32, i32)>>) -> Vec<Area> {
    let mut areas = Vec::new();
    for from in Rect::from_size(Cell::default(), heights.width() as i32, heights.height() as i32)
        .iter_cells()
    {
        let Some((floor, ceiling)) = heights[from].filter(|&pair| pair != (0, STEPS_PER_CELL))
        else {
            continue;
        };
        let is_equal = |x: i32, y: i32| heights.get(Cell::new(x, y)) == Some(&heights[from]);
        let max_x = (from.x..).take_while(|&x| is_equal(x, from.y)).last().unwrap_or(from.x);
        let max_y = (from.y..)
            .take_while(|&y| (from.x..=max_x).all(|x| is_equal(x, y)))
            .last()
            .unwrap_or(from.y);
        let to = Cell::new(max_x, max_y);
        from.through(to).for_each(|cell| heights[cell] = None);
        areas.push(Area {
            from,
            to,
            floor_height: Some(steps_to_height(floor)),
            ceiling_height: Some(steps_to_height(ceiling)),
            ..Area::default()
        });
    }
    areas
}
