//! Corridors between rooms. A corridor stays within its two regions, so it cannot bypass a lock.

use super::{
    KeepBuilder,
    room::Room,
    room_graph::{ConnectionKind, RoomEdge},
};
use crate::{
    generator::{
        map_builder::CellKind,
        rect::{Rect, compute_manhattan_distance},
    },
    grid::{Axis, Cell, Side},
};

/// A corridor of at least this many cells gets a lamp.
const MIN_LIT_CORRIDOR_LENGTH: usize = 4;

/// A candidate opening through the walls of two adjacent regions.
#[derive(Clone, Copy)]
struct WallOpening {
    /// The cell in the first region's wall.
    wall_cell: Cell,
    /// The direction from the first region to the second.
    direction: Side,
}

impl WallOpening {
    /// Returns the cell `steps` cells from `wall_cell` along `direction`. Step 1 is the second
    /// region's wall.
    fn get_cell_at(self, steps: i32) -> Cell {
        Cell::at(self.wall_cell.centre() + self.direction.direction() * steps as f32)
    }

    /// Returns the parallel openings on both sides.
    fn get_adjacent(self) -> [Self; 2] {
        let sides = match self.direction.axis() {
            Axis::X => [Side::North, Side::South],
            Axis::Y => [Side::West, Side::East],
        };
        sides.map(|side| Self { wall_cell: self.wall_cell.step(side), ..self })
    }

    /// Returns the distance of `cell` from the opening's axis.
    fn compute_lateral_offset(self, cell: Cell) -> i32 {
        match self.direction.axis() {
            Axis::X => (cell.y - self.wall_cell.y).abs(),
            Axis::Y => (cell.x - self.wall_cell.x).abs(),
        }
    }
}

impl KeepBuilder {
    /// Builds the connection `edge`, and returns the cell of its door or opening.
    pub fn connect_rooms(&mut self, rooms: &mut [Room], edge: &RoomEdge) -> Cell {
        let [from, to] = rooms
            .get_disjoint_mut([edge.from, edge.to])
            .expect("edge must connect two distinct rooms");
        let opening = self.find_best_opening(from, to);
        let cell_kind = match edge.kind {
            ConnectionKind::Window => {
                self.add_window(opening);
                return opening.wall_cell;
            }
            ConnectionKind::PushWall => {
                self.carve_secret_room(to, opening);
                CellKind::PushWall(
                    from.template.cracked.as_ref().unwrap_or(&self.theme.secret.wall),
                )
            }
            ConnectionKind::LockedDoor(key) => CellKind::LockedDoor(key),
            ConnectionKind::Door => CellKind::Door(&self.theme.door),
            ConnectionKind::Arch => CellKind::Floor,
        };
        self.map.set_cell(opening.wall_cell, cell_kind);
        self.map.set_cell(opening.get_cell_at(1), CellKind::Floor);
        self.carve_corridor(from, opening.get_cell_at(-1), opening.direction.opposite());
        self.carve_corridor(to, opening.get_cell_at(2), opening.direction);
        (0..=1).for_each(|steps| self.map.reserve_cell(opening.get_cell_at(steps)));
        opening.wall_cell
    }

    /// Returns the opening best aligned with the centres of `from` and `to`.
    fn find_best_opening(&self, from: &Room, to: &Room) -> WallOpening {
        let (from_interior, to_interior) = (from.region.shrink_by(1), to.region.shrink_by(1));
        let openings = (from
            .region
            .iter_cells()
            .filter(|&cell| !from_interior.contains_cell(cell)))
        .flat_map(|wall_cell| Side::ALL.map(|direction| WallOpening { wall_cell, direction }))
        .filter(|opening| {
            from_interior.contains_cell(opening.get_cell_at(-1))
                && to_interior.contains_cell(opening.get_cell_at(2))
        });
        let alignment_cost = |opening: &WallOpening| {
            let room_cost = |room: &Room| {
                let offset = opening.compute_lateral_offset(room.floor.get_centre());
                let half_extent = opening
                    .compute_lateral_offset(room.floor.min)
                    .max(opening.compute_lateral_offset(room.floor.max))
                    - offset;
                // Penalise a corridor one cell outside the room, which would remove part of its
                // wall.
                match offset - half_extent {
                    _ if offset == 0 => 0,
                    1 => 12,
                    0 => 6 + offset,
                    2.. => 8,
                    _ => 2 + offset,
                }
            };
            room_cost(from) + room_cost(to)
        };
        openings.min_by_key(alignment_cost).expect("adjacent regions must have an opening")
    }

    /// Carves from `cell` along `direction`, then towards the centre of `room`, until it reaches a
    /// walkable cell.
    fn carve_corridor(&mut self, room: &mut Room, mut cell: Cell, mut direction: Side) {
        let (centre, mut carved_cells) = (room.floor.get_centre(), Vec::new());
        while !self.map.is_walkable(cell) {
            self.map.set_cell(cell, CellKind::Floor);
            carved_cells.push(cell);
            if compute_manhattan_distance(cell.step(direction), centre)
                > compute_manhattan_distance(cell, centre)
            {
                let is_closer = |side: &Side| {
                    compute_manhattan_distance(cell.step(*side), centre)
                        < compute_manhattan_distance(cell, centre)
                };
                direction = Side::ALL.into_iter().find(is_closer).unwrap_or(direction);
            }
            cell = cell.step(direction);
        }
        if carved_cells.len() >= MIN_LIT_CORRIDOR_LENGTH {
            self.map.add_passable_actor(carved_cells[carved_cells.len() / 2], "lamp");
        }
        carved_cells
            .into_iter()
            .chain([cell, cell.step(direction)])
            .for_each(|cell| self.map.reserve_cell(cell));
        room.doorways.push(cell);
    }

    /// Adds a grate up to three cells wide, where the cells behind both walls are walkable.
    fn add_window(&mut self, opening: WallOpening) {
        for pane in opening.get_adjacent().into_iter().chain([opening]) {
            if self.map.is_walkable(pane.get_cell_at(-1))
                && self.map.is_walkable(pane.get_cell_at(2))
            {
                self.map.set_cell(pane.wall_cell, CellKind::Grate(&self.theme.window));
                self.map.set_cell(pane.get_cell_at(1), CellKind::Floor);
                (1..=2).for_each(|steps| self.map.reserve_cell(pane.get_cell_at(steps)));
            }
        }
    }

    /// Carves a room directly behind the push-wall, wide enough to pass the push-wall at its final
    /// position.
    fn carve_secret_room(&mut self, room: &mut Room, opening: WallOpening) {
        let interior = room.region.shrink_by(1);
        let [left, right] = opening.get_adjacent().map(|adjacent| {
            if interior.contains_cell(adjacent.get_cell_at(2)) { adjacent } else { opening }
        });
        room.floor = Rect::from_corners(left.get_cell_at(1), right.get_cell_at(5));
        self.map.fill_rect(room.floor, CellKind::Floor);
        self.add_room_surfaces(room);
        Rect::from_corners(left.get_cell_at(1), right.get_cell_at(3))
            .iter_cells()
            .for_each(|cell| self.map.reserve_cell(cell));
        if let Some(end_texture) = room.template.features.first() {
            Rect::from_corners(left.get_cell_at(6), right.get_cell_at(6))
                .iter_cells()
                .for_each(|cell| self.map.set_wall_texture(cell, end_texture));
        }
    }
}
