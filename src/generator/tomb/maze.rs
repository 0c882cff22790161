//! Tomb layout: walls, chambers, the vault and the paths that connect them.

use super::{MIN_LOCKED_EXIT_SIDE, START_CELL, TombBuilder, WEAPON_UNLOCKS};
use crate::{
    colour::Rgb,
    generator::{
        map_builder::{CellKind, Key},
        rect::{Rect, compute_manhattan_distance},
    },
    grid::{Cell, Side},
};

/// Minimum side length, in cells, of a map with a secret vault.
const MIN_VAULT_MAP_SIDE: i32 = 14;

impl TombBuilder {
    /// Randomises the interior walls. A bias towards even rows and columns produces corridors
    /// instead of noise.
    pub fn scatter_walls(&mut self) {
        for cell in self.interior.iter_cells() {
            if !self.rng.sample_chance([92, 52, 4][(cell.x % 2 + cell.y % 2) as usize]) {
                self.map.set_cell(cell, CellKind::Floor);
            }
        }
    }

    /// Carves burial chambers, at most one per block of a coarse grid, and returns their bounds.
    pub fn carve_chambers(&mut self) -> Vec<Rect> {
        let pitch = 8.max(self.interior.get_width() * self.interior.get_height() / 30_000) / 2 * 2;
        let count_blocks = |length: i32| (length + 3) / pitch;
        let blocks = Rect::from_size(
            Cell::default(),
            count_blocks(self.interior.get_width()),
            count_blocks(self.interior.get_height()),
        );
        let mut chambers = Vec::new();
        for block in blocks.iter_cells() {
            let [width, height, x, y] =
                [[3, 5], [3, 5], [1, 3], [1, 3]].map(|n| self.rng.choose_from_array(n));
            let min = Cell::new(block.x * pitch + x, block.y * pitch + y);
            let chamber = Rect::from_size(min, width, height);
            if self.interior.shrink_by(1).contains_cell(chamber.max)
                && min != START_CELL
                && self.depth > 1
            {
                self.map.fill_rect(chamber, self.get_patterned_floor(2));
                chambers.push(chamber);
            }
        }
        chambers
    }

    /// Builds the exit in the south-east corner, and returns the cell at which path carving must
    /// start.
    pub fn build_exit(&mut self) -> Cell {
        let exit = self.interior.max;
        self.map.set_cell(exit, CellKind::Exit);
        self.map.set_wall_texture(exit.step(Side::East), "exit_wall");
        let exit_approach = if self.interior.get_shorter_side() + 2 < MIN_LOCKED_EXIT_SIDE {
            exit.step(self.rng.choose_from_array([Side::North, Side::West]))
        } else {
            let door = exit.step(Side::West);
            self.map.set_cell(door, CellKind::LockedDoor(Key::Gold));
            let north_wall = Rect::from_corners(door.step(Side::North), exit.step(Side::North));
            self.map.fill_rect(north_wall, CellKind::Wall(self.theme.wall));
            door.step(Side::West)
        };
        self.map.set_cell(exit_approach, self.get_patterned_floor(1));
        self.map.reserve_cell(exit_approach);
        exit_approach
    }

    /// Builds a vault with pickups behind a push-wall, in the north-east or south-west corner.
    pub fn build_vault(&mut self) {
        if self.interior.get_shorter_side() + 2 < MIN_VAULT_MAP_SIDE {
            return;
        }
        let (corner, is_north_east) = (self.interior.max, self.rng.sample_chance(50));
        // Vault coordinates are offsets from the corner: parallel to the outer wall, and inwards
        // from it.
        let vault_cell = |parallel_offset: i32, inward_offset: i32| match is_north_east {
            true => Cell::new(corner.x - parallel_offset, 1 + inward_offset),
            false => Cell::new(1 + inward_offset, corner.y - parallel_offset),
        };
        let vault = Rect::from_corners(vault_cell(0, 0), vault_cell(4, 2));
        self.map.fill_rect(vault, CellKind::Wall(self.theme.wall));
        self.map.fill_rect(
            Rect::from_corners(vault_cell(0, 0), vault_cell(3, 1)),
            self.get_patterned_floor(2),
        );
        self.map.set_cell(vault_cell(4, 0), CellKind::PushWall(self.theme.secret_wall));
        self.map.set_cell(vault_cell(5, 0), CellKind::Floor);
        self.map.reserve_cell(vault_cell(5, 0));
        self.map.add_light(vault_cell(5, 0), self.theme.light_colour, 2);
        self.map.add_light(vault_cell(1, 0), Rgb::hex(0xffd050), 3);
        (0..2).for_each(|inward_offset| {
            self.map.set_wall_texture(vault_cell(-1, inward_offset), "gilded")
        });
        let ammo = if self.depth > WEAPON_UNLOCKS[2].0 { "rockets" } else { "shells" };
        for (cell, pickup) in
            [(vault_cell(0, 0), "chest"), (vault_cell(0, 1), "potion"), (vault_cell(1, 1), ammo)]
        {
            self.map.add_passable_actor(cell, pickup);
        }
        self.vault = Some(vault);
    }

    /// Carves a path from `exit_approach` to the start, then connects every isolated region.
    pub fn connect_regions(&mut self, exit_approach: Cell) {
        self.flood.restart_from(START_CELL);
        self.carve_path_from(exit_approach, self.get_patterned_floor(1));
        let facing = if self.map.is_walkable(START_CELL.step(Side::East)) {
            Side::East
        } else {
            Side::South
        };
        self.map.set_cell(START_CELL, CellKind::Start(facing));
        self.map.set_wall_texture(START_CELL.step(facing.opposite()), "sealed_gate");
        for cell in self.interior.iter_cells() {
            self.flood.spread(|_, to| self.map.is_walkable(to));
            if self.map.is_walkable(cell)
                && self.flood.steps(cell).is_none()
                && self.can_carve(cell)
            {
                self.carve_path_from(cell, CellKind::Floor);
                self.flood.reach(cell, 0);
            }
        }
        self.flood.restart_from(START_CELL);
        self.flood.spread(|_, to| self.map.is_walkable(to));
    }

    /// Replaces the start and the exit with openings in the outer wall.
    pub fn open_doorways(&mut self) {
        for (cell, side) in [(START_CELL, Side::West), (self.interior.max, Side::East)] {
            let passage = Rect::from_corners(cell, cell.step(side));
            self.map.fill_rect(passage, self.get_patterned_floor(1));
            self.map.terrain.set_floor(passage, 0);
        }
    }

    pub fn can_carve(&self, cell: Cell) -> bool {
        self.interior.contains_cell(cell)
            && !self.vault.is_some_and(|vault| vault.contains_cell(cell))
    }

    /// Carves a random walk north or west from `cell` until it meets a reachable cell.
    fn carve_path_from(&mut self, mut cell: Cell, floor: CellKind) {
        while self.flood.steps(cell).is_none() {
            let mut candidates = [cell.step(Side::North), cell.step(Side::West)];
            // Weight each axis by its remaining distance, or an elongated map would end in one
            // straight corridor.
            if self.rng.sample_range(1..=compute_manhattan_distance(cell, START_CELL))
                > cell.y - START_CELL.y
            {
                candidates.reverse();
            }
            let candidate = candidates.into_iter().find(|&candidate| self.can_carve(candidate));
            cell =
                candidate.expect("a non-start cell must have a carvable north or west neighbour");
            if self.map.is_wall(cell) || floor != CellKind::Floor && self.map.is_free(cell) {
                self.map.set_cell(cell, floor);
            }
        }
    }
}
