//! The heights of a keep: storeys joined by stairs, vaulted ceilings, daises and balconies.

use super::{
    KeepBuilder,
    room::Room,
    room_graph::{RoomGraph, RoomRole},
};
use crate::{
    generator::{
        enemies::choose_treasure,
        rect::Rect,
        terrain::{Balcony, STEPS_PER_CELL},
    },
    grid::{Cell, Side},
};

/// The highest storey. Storeys are whole cells apart, so that wall textures meet the floor.
const MAX_STOREY: i32 = 3;
const MIN_BALCONY_LENGTH: usize = 6;
const MIN_DAIS_ROOM_SIDE: i32 = 7;

impl KeepBuilder {
    /// Plans the floor and ceiling of each of `rooms`, which are in the order of `graph`'s nodes.
    pub fn plan_heights(&mut self, rooms: &[Room], graph: &RoomGraph) {
        let mut storeys: Vec<i32> = Vec::new();
        for (room, node) in rooms.iter().zip(&graph.nodes) {
            let change = self.rng.choose_from_array([-1, 0, 0, 1])
                * i32::from(room.role != RoomRole::Secret);
            let storey =
                node.parent.map_or(1, |parent| (storeys[parent] + change).clamp(0, MAX_STOREY));
            storeys.push(storey);
            self.map.terrain.set_floor(room.region, storey * STEPS_PER_CELL);
            match room.role {
                RoomRole::Secret => self.map.terrain.keep_level(room.floor),
                _ => self.plan_room(room, storey * STEPS_PER_CELL),
            }
        }
    }

    fn plan_room(&mut self, room: &Room, floor_steps: i32) {
        if room.template.ceiling == "sky" {
            self.map.terrain.add_vault(room.floor, floor_steps, 1, STEPS_PER_CELL);
        } else {
            // The outer ring stays one cell high, or each portrait and torch would repeat up its wall.
            let tier_steps = self.rng.choose_from_array([2, 3, 4]);
            self.map.terrain.add_vault(room.floor.shrink_by(1), floor_steps, 3, tier_steps);
        }
        let has_balcony = room.role == RoomRole::Hall && self.try_add_balcony(room);
        if !has_balcony && room.floor.get_shorter_side() >= MIN_DAIS_ROOM_SIDE {
            let dais = Rect::from_size(room.floor.get_centre(), 1, 1).shrink_by(-1);
            let dais_steps = (room.floor.get_shorter_side() - 5) / 2;
            self.map.terrain.set_floor(dais, floor_steps + dais_steps.min(2));
        }
    }

    /// Adds a balcony with treasure along a wall of `room` that has no opening, if there is one.
    fn try_add_balcony(&mut self, room: &Room) -> bool {
        let corners = room.floor.get_corners();
        let wall_sides = [Side::North, Side::East, Side::South, Side::West];
        for index in self.rng.collect_shuffled(0..4) {
            let (wall, front) = (wall_sides[index], wall_sides[index].opposite());
            let edge = Rect::from_corners(corners[index], corners[(index + 1) % 4]);
            let cells: Vec<Cell> =
                edge.iter_cells().filter(|&cell| !self.map.is_wall(cell)).collect();
            let is_clear = |&cell: &Cell| {
                self.map.is_free(cell)
                    && self.map.is_wall(cell.step(wall))
                    && self.map.is_walkable(cell.step(front))
                    && cell
                        .neighbours()
                        .into_iter()
                        .all(|other| room.floor.contains_cell(other) || self.map.is_wall(other))
            };
            let is_contiguous = cells.array_windows().all(|[a, b]| a.neighbours().contains(b));
            if cells.len() >= MIN_BALCONY_LENGTH && is_contiguous && cells.iter().all(is_clear) {
                let entrance = cells[0].step(front);
                self.map.reserve_cell(entrance);
                self.map.add_passable_actor(cells[cells.len() - 1], choose_treasure(&mut self.rng));
                cells.iter().for_each(|&cell| self.map.exclude_cell(cell));
                let has_lift = self.rng.sample_chance(50);
                self.map.terrain.add_balcony(Balcony { entrance, cells, has_lift });
                return true;
            }
        }
        false
    }
}
