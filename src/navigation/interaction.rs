//! Finds the positions on a [`NavMesh`] from which the agent starts, collects an item or pushes a
//! wall.

use glam::Vec2;

use super::{NavMesh, PatchIndex};
use crate::{
    grid::{Angle, Cell, Side, Square, Terrain, Tile},
    sim::{PICKUP_RANGE, Pose, Used, VerticalSpan, can_reach_pickup},
};

/// Length in cells of each simulated move out of an obstacle, and the maximum number of moves.
const SEPARATION_STEP: f32 = 0.02;
const MAX_SEPARATION_STEP_COUNT: usize = 64;
/// Distance in cells that an interaction position keeps from the sides of its patch.
const POSITION_INSET: f32 = 0.01;
/// Part of the `use_reach` rule, in cells, that is reserved for positioning error.
const USE_REACH_MARGIN: f32 = 0.12;

impl NavMesh {
    /// Returns the patch that contains `position`.
    pub fn find_patch(&self, position: Vec2) -> Option<PatchIndex> {
        self.get_cell_patches(Cell::at(position))
            .find(|&index| self.get_patches()[index].contains_point(position))
    }

    /// Returns the patches at which an agent at `position` joins the mesh, each with the point of
    /// entry. There are several only if it overlaps an obstacle, which it can leave on any side.
    pub fn find_entries(&self, terrain: &Terrain, position: Vec2) -> Vec<(PatchIndex, Vec2)> {
        let position = if self.agent.is_crawling { Cell::at(position).centre() } else { position };
        let get_entry = |point| Some((self.find_patch(point)?, point));
        let is_free = |entry: &(PatchIndex, Vec2)| !self.get_patches()[entry.0].is_obstructed;
        let mut entries = self.find_supporting_ledges(terrain, position);
        entries.extend(get_entry(position).filter(|_| entries.is_empty()));
        if entries.first().is_some_and(is_free) {
            return entries;
        }
        let can_move = |from: Square, to: Square| {
            let elevation = terrain.get_clearance_under(from).floor;
            self.agent.mobility.can_enter(elevation, terrain.get_clearance_under(to))
                && !(self.iter_obstacles(Cell::at(to.centre)))
                    .any(|obstacle| obstacle.bounds.blocks_move(from, to))
        };
        for index in (0..8).step_by(if self.agent.is_crawling { 2 } else { 1 }) {
            let step = Angle(index << 13).direction() * SEPARATION_STEP;
            let points = std::iter::successors(Some(position), |&point| {
                Some(terrain.slide(self.agent.get_bounds_at(point), step, can_move))
                    .filter(|&next| next != point)
            });
            entries
                .extend(points.take(MAX_SEPARATION_STEP_COUNT).filter_map(get_entry).find(is_free));
        }
        entries
    }

    /// Like [`Self::find_entries`], for an agent that teleports to `destination`.
    pub fn find_arrival_entries(
        &self,
        terrain: &Terrain,
        destination: Cell,
    ) -> Vec<(PatchIndex, Vec2)> {
        match terrain.tile(destination) {
            Tile::Wall | Tile::Grate(_) => Vec::new(),
            _ => self.find_entries(terrain, destination.centre()),
        }
    }

    /// Returns the whole-cell patches on which an agent at `position` stands, if its centre is beyond
    /// their edge and over a lower floor.
    fn find_supporting_ledges(&self, terrain: &Terrain, position: Vec2) -> Vec<(PatchIndex, Vec2)> {
        let bounds = self.agent.get_bounds_at(position);
        let floor = terrain.get_clearance_under(bounds).floor;
        let is_ledge = |&cell: &Cell| {
            terrain.get_floor_height(cell) == floor
                && terrain.get_floor_height(Cell::at(position)) < floor
        };
        let patches =
            bounds.cells().filter(is_ledge).filter_map(|cell| self.get_whole_cell_patch(cell));
        patches.map(|patch| (patch, position)).collect()
    }

    /// Returns the patches from which the agent collects an item at `item`, each with the position
    /// at which it does so.
    pub fn find_pickup_positions(&self, terrain: &Terrain, item: Vec2) -> Vec<(PatchIndex, Vec2)> {
        let item_cell = Cell::at(item);
        let is_level = |cell| terrain.get_floor_height(cell) == terrain.get_floor_height(item_cell);
        let area = Square { centre: item, half: PICKUP_RANGE - POSITION_INSET };
        let is_isolated = |_: &PatchIndex| item == item_cell.centre() || area.cells().all(is_level);
        if let Some(patch) = self.get_whole_cell_patch(item_cell).filter(is_isolated) {
            return vec![(patch, item_cell.centre())];
        }
        let can_collect = |&(patch, position): &(PatchIndex, Vec2)| {
            let bottom = self.get_patches()[patch].clearance.floor;
            let span = VerticalSpan { bottom, top: bottom + self.agent.mobility.height };
            area.overlaps(Square { centre: position, half: 0.0 })
                && can_reach_pickup(
                    terrain,
                    position,
                    span,
                    item.extend(terrain.get_floor_height(item_cell)),
                )
        };
        self.iter_nearest_positions(area, item).filter(can_collect).collect()
    }

    /// Returns the patches from which Use, with a reach of `use_reach` cells, pushes the wall in
    /// `wall` towards `heading`, each with the position at which it does so.
    pub fn find_push_positions(
        &self,
        terrain: &Terrain,
        (wall, heading): (Cell, Side),
        use_reach: f32,
    ) -> Vec<(PatchIndex, Vec2)> {
        let front = wall.step(heading.opposite());
        let max_distance = use_reach - USE_REACH_MARGIN;
        let can_push = |&(_, position): &(PatchIndex, Vec2)| {
            let angle = Angle::of(get_push_aim(wall, heading, position) - position);
            let is_aligned = !self.agent.is_crawling || angle == heading.angle();
            is_aligned
                && Used::by(Pose { position, angle }, terrain, max_distance)
                    .is_some_and(|used| (used.cell, used.face) == (wall, heading.opposite()))
        };
        let front_position = self.get_whole_cell_patch(front).map(|patch| (patch, front.centre()));
        if let Some(front_position) = front_position.filter(can_push) {
            return vec![front_position];
        }
        let area = Square { centre: front.centre(), half: 1.0 };
        let face_centre = (wall.centre() + front.centre()) / 2.0;
        self.iter_nearest_positions(area, face_centre).filter(can_push).collect()
    }

    /// Iterates over the patches in the cells that `area` overlaps, each with the position nearest
    /// to `target` at which the agent can stop.
    fn iter_nearest_positions(
        &self,
        area: Square,
        target: Vec2,
    ) -> impl Iterator<Item = (PatchIndex, Vec2)> {
        area.cells().flat_map(|cell| self.get_cell_patches(cell)).filter_map(move |index| {
            let patch = &self.get_patches()[index];
            let centre = patch.get_cell().centre();
            if self.agent.is_crawling {
                return patch.contains_point(centre).then_some((index, centre));
            }
            // A whole-cell patch includes positions at which the box would overlap a wall.
            let wall_inset = if patch.is_whole_cell() { self.agent.half_width } else { 0.0 };
            Some((index, patch.clamp_point(target, wall_inset + POSITION_INSET)))
        })
    }
}

/// Returns the point to face from `position` in order to push the wall in `wall` towards `heading`.
pub(crate) fn get_push_aim(wall: Cell, heading: Side, position: Vec2) -> Vec2 {
    let face_centre = wall.centre() - heading.direction() * 0.5;
    let extent = heading.axis().across().unit() * 0.3;
    position.clamp(face_centre - extent, face_centre + extent)
}
