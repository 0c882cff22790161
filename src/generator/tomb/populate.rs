//! Populates the Tomb with the key, lights, accent walls, enemies and supplies.

use super::{MIN_LOCKED_EXIT_SIDE, START_CELL, TombBuilder, WEAPON_UNLOCKS};
use crate::{
    generator::{
        enemies::{EnemyKind, SupplyBudget, choose_enemies, choose_treasure},
        map_builder::Key,
        rect::{Rect, compute_manhattan_distance},
    },
    grid::{Cell, Side},
};

/// Depth at which the enemy budget stops increasing.
const MAX_DIFFICULTY_DEPTH: u32 = 40;
/// Maps with more floor cells than this are subsampled, to stay within the actor limit.
const MAX_POPULATED_CELLS: usize = 60_000;
/// The minimum depth of each enemy kind.
const ENEMY_UNLOCKS: [(u32, EnemyKind); 6] = [
    (1, EnemyKind::Guard),
    (2, EnemyKind::Hound),
    (3, EnemyKind::Guard),
    (4, EnemyKind::Warlock),
    (6, EnemyKind::Brute),
    (8, EnemyKind::Marksman),
];

impl TombBuilder {
    pub fn populate_level(&mut self, chambers: &[Rect]) {
        let cells_by_distance = self.flood.reached().to_vec();
        self.map.add_light(START_CELL, self.theme.light_colour, 4);
        self.map.reserve_cell(cells_by_distance[1]);
        if let Some(weapon) = WEAPON_UNLOCKS.iter().find(|weapon| weapon.0 == self.depth) {
            self.map.add_passable_actor(cells_by_distance[1], weapon.2);
        }
        if self.interior.get_shorter_side() + 2 >= MIN_LOCKED_EXIT_SIDE {
            let detour = |cell: &&Cell| {
                compute_manhattan_distance(**cell, START_CELL)
                    .min(compute_manhattan_distance(**cell, self.interior.max))
            };
            let free_cells = cells_by_distance.iter().filter(|&&cell| self.map.is_free(cell));
            let key_cell =
                *free_cells.max_by_key(detour).expect("the carved path must have a free cell");
            self.map.add_passable_actor(key_cell, Key::Gold.get_actor_name());
        }
        chambers.iter().for_each(|&chamber| self.decorate_chamber(chamber));

        let stride = cells_by_distance.len().div_ceil(MAX_POPULATED_CELLS);
        let sampled_cells: Vec<Cell> = cells_by_distance.into_iter().step_by(stride).collect();
        sampled_cells.iter().for_each(|&cell| self.decorate_cell(cell));
        self.add_enemies_and_supplies(&sampled_cells);
    }

    fn decorate_chamber(&mut self, chamber: Rect) {
        let accent_wall = self.rng.choose_from_array(self.theme.accent_walls);
        for cell in chamber.shrink_by(-1).iter_cells() {
            if self.can_carve(cell) {
                self.map.set_wall_texture(cell, accent_wall);
            }
        }
        self.map.try_add_solid_prop(
            chamber.get_centre(),
            self.rng.choose_from_array(["sarcophagus", "sarcophagus", "statue"]),
        );
        let corners = self.rng.collect_shuffled(chamber.get_corners());
        if !corners.iter().any(|&corner| self.map.try_add_solid_prop(corner, self.theme.lamp)) {
            self.map.add_light(chamber.get_centre(), self.theme.light_colour, 4);
        }
        for &corner in &corners[2..] {
            self.map.try_add_solid_prop(corner, "urn");
        }
    }

    /// Randomly adds a light or treasure to a dead end, and an accent wall or bones to a corridor.
    fn decorate_cell(&mut self, cell: Cell) {
        if !self.map.is_free(cell) {
            return;
        }
        let wall = cell.step(self.rng.choose_from_array(Side::ALL));
        if self.rng.sample_chance(35)
            && compute_manhattan_distance(cell, START_CELL) > 2
            && compute_manhattan_distance(cell, self.interior.max) > 2
        {
            self.map.set_wall_texture(wall, self.rng.choose_from_array(self.theme.accent_walls));
        }
        if self.map.count_adjacent_walls(cell) == 3 {
            self.map.set_cell(cell, self.get_patterned_floor(2));
            match self.rng.sample_range(0..=9) {
                0..=3 => _ = self.map.try_add_solid_prop(cell, self.theme.lamp),
                4 => _ = self.map.try_add_solid_prop(cell, "urn"),
                5..=7 => self.map.add_passable_actor(cell, choose_treasure(&mut self.rng)),
                _ => {}
            }
        } else if self.rng.sample_chance(3) {
            self.map.add_passable_actor(cell, "bones");
        } else if cell.x % 6 == 3 && cell.y % 6 == 5 {
            self.map.add_passable_actor(cell, "lamp");
        }
    }

    /// Distributes enemies and supplies over `cells` in chunks, in order of distance from the
    /// start.
    fn add_enemies_and_supplies(&mut self, cells: &[Cell]) {
        const CHUNK_CELL_COUNT: usize = 40;
        let enemy_kinds: Vec<EnemyKind> = ENEMY_UNLOCKS
            .iter()
            .filter(|enemy| enemy.0 <= self.depth)
            .map(|enemy| enemy.1)
            .collect();
        let threat_budget = 3 + self.depth.min(MAX_DIFFICULTY_DEPTH) as i32 / 3;
        let mut supplies = SupplyBudget::default();
        supplies.has_shotgun = self.depth >= WEAPON_UNLOCKS[0].0;
        for chunk in cells.chunks(CHUNK_CELL_COUNT) {
            let mut free_cells = self.rng.collect_shuffled(chunk.iter().copied());
            free_cells.retain(|&cell| self.map.is_free(cell));
            let spawn_cells: Vec<Cell> =
                free_cells.iter().copied().filter(|&cell| self.is_safe_enemy_cell(cell)).collect();
            for (enemy, cell) in choose_enemies(&enemy_kinds, threat_budget, &mut self.rng)
                .into_iter()
                .zip(spawn_cells)
            {
                let sides = self.rng.collect_shuffled(Side::ALL).into_iter();
                let facing = sides.max_by_key(|&side| self.map.is_walkable(cell.step(side)));
                supplies.add_enemy(&mut self.map, enemy, cell, facing.unwrap_or(Side::North));
            }
            free_cells.retain(|&cell| self.map.is_free(cell));
            free_cells.sort_by_key(|&cell| self.map.count_adjacent_walls(cell));
            while let Some(cell) = free_cells.pop()
                && let Some(pickup) = supplies.take_next_pickup(&mut self.rng)
            {
                self.map.add_passable_actor(cell, pickup);
            }
        }
    }

    /// Returns whether `cell` is more than 5 cells from the start, and outside its row and column,
    /// so that an enemy there does not attack immediately.
    fn is_safe_enemy_cell(&self, cell: Cell) -> bool {
        compute_manhattan_distance(cell, START_CELL) > 5 && cell.x > 1 && cell.y > 1
    }
}
