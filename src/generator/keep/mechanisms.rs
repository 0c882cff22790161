//! The triggers of a keep: dead ends that a lever opens, and ambushes at keys.

use super::{KeepBuilder, room::Room};
use crate::{
    content::Difficulty,
    generator::{
        enemies::EnemyKind,
        map_builder::{CellKind, format_gate_tag},
        rect::compute_manhattan_distance,
    },
    grid::{Angle, Cell, Side},
};

/// The easiest difficulty on which each enemy of an ambush appears.
const AMBUSHERS: [Difficulty; 2] = [Difficulty::Easy, Difficulty::Normal];
/// Minimum Manhattan distance from a key to the enemies that taking it spawns.
const MIN_AMBUSH_DISTANCE: i32 = 4;
/// The most triggers in a level, which keeps the checker's proof of a large map quick.
const MAX_TRIGGERS: usize = 24;

impl KeepBuilder {
    /// Makes the door in `door_cell` one that a lever on a wall of `room` opens, if a wall is free.
    pub fn add_lever(&mut self, room: &Room, door_cell: Cell) {
        let is_usable = |&(cell, side): &(Cell, Side)| {
            let wall = cell.step(side);
            self.map.is_free(cell)
                && wall.neighbours().iter().filter(|&&other| !self.map.is_wall(other)).count() == 1
        };
        let candidates = self.find_wall_adjacent_cells(room).into_iter().filter(is_usable);
        // Near the door, so that the player sees what the lever does.
        let nearest = candidates
            .min_by_key(|&(cell, _)| (compute_manhattan_distance(cell, door_cell) - 3).abs());
        let Some((cell, side)) = nearest.filter(|_| self.map.count_triggers() < MAX_TRIGGERS)
        else {
            return;
        };
        let trigger_index = self.map.count_triggers();
        self.map.set_cell(door_cell, CellKind::TriggerDoor(trigger_index));
        self.map.set_cell(cell.step(side), CellKind::Lever);
        self.map.reserve_cell(cell);
        let (lever, gate) =
            (self.map.tag_cell(cell.step(side), "lever"), format_gate_tag(trigger_index));
        self.map.add_trigger(toml::toml! {
            when = { "use" = lever }
            actions = [{ open = gate }]
        });
    }

    /// Adds enemies to `room` that appear when the player reaches the key in `key_cell`.
    pub fn add_ambush(&mut self, room: &Room, key_cell: Cell) {
        let mut cells = self.collect_free_cells(room);
        cells.retain(|&cell| compute_manhattan_distance(cell, key_cell) >= MIN_AMBUSH_DISTANCE);
        if cells.len() < AMBUSHERS.len() {
            return;
        }
        let trap = self.map.tag_cell(key_cell, "trap");
        let ambush = format!("{trap}_enemies");
        for (cell, difficulty) in cells.into_iter().zip(AMBUSHERS) {
            let facing = Side::nearest(Angle::of(key_cell.centre() - cell.centre()));
            let placement = self.supplies.add_enemy(
                &mut self.map,
                (EnemyKind::Guard, difficulty),
                cell,
                facing,
            );
            (placement.tag, placement.deferred) = (Some(ambush.clone()), true);
        }
        self.map.add_trigger(toml::toml! {
            when = { enter = trap }
            actions = [{ sound = "teleport" }, { spawn = ambush }, { message = "An ambush!" }]
        });
    }
}
