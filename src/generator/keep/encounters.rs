//! Enemy and pickup placement for each room.

use super::{KeepBuilder, room::Room, room_graph::RoomRole};
use crate::{
    content::{Difficulty, Parts},
    generator::{
        enemies::{EnemyKind, choose_enemies, choose_treasure},
        rect::{Rect, compute_manhattan_distance},
    },
    grid::{Angle, Cell, Side},
};

/// Minimum Manhattan distance from a room's entrance to an enemy spawn.
const MIN_ENEMY_ENTRANCE_DISTANCE: i32 = 3;
const MAX_SUPPLIES_PER_ROOM: usize = 4;

impl KeepBuilder {
    pub fn populate_room(&mut self, room: &Room) {
        self.supplies.has_shotgun |= matches!(room.role, RoomRole::Armoury(_));
        let mut spawn_cells = self.collect_free_cells(room);
        let is_small = spawn_cells.len() < 20;
        spawn_cells.retain(|&cell| {
            compute_manhattan_distance(cell, room.get_entrance()) >= MIN_ENEMY_ENTRANCE_DISTANCE
        });
        spawn_cells.sort_by_key(|&cell| {
            room.doorways.iter().all(|&door| compute_manhattan_distance(cell, door) > 2)
        });
        let mut enemies = self.choose_room_enemies(room, is_small).into_iter().peekable();
        if let Some(patrol_route) = self.choose_patrol_route(room)
            && let Some(patroller) =
                enemies.next_if(|&(enemy, _)| matches!(enemy, EnemyKind::Guard | EnemyKind::Hound))
        {
            self.add_patrolling_enemy(room, patroller, patrol_route);
            spawn_cells.retain(|&cell| self.map.is_free(cell));
        }
        for (enemy, cell) in enemies.zip(spawn_cells.into_iter().rev()) {
            self.add_stationary_enemy(room, enemy, cell);
        }
        self.add_pickups(room);
    }

    /// Chooses the enemies of `room`. The threat budget increases with progress, peaks in key and
    /// exit rooms, and is zero in some rooms.
    fn choose_room_enemies(&mut self, room: &Room, is_small: bool) -> Vec<(EnemyKind, Difficulty)> {
        let base_threat = 4 + room.progress / 18 - 2 * i32::from(is_small);
        let threat_budget = match room.role {
            RoomRole::Start | RoomRole::Secret => 0,
            RoomRole::Exit => base_threat + 6,
            RoomRole::Key(_) => base_threat + 3,
            RoomRole::Gallery | RoomRole::Storeroom => {
                self.rng.choose_from_array([0, 3, base_threat - 1])
            }
            RoomRole::Hall | RoomRole::Armoury(_) => base_threat + self.rng.sample_range(-1..=1),
        };
        let is_unlocked = |enemy: &EnemyKind| enemy.get_threat() <= 2 + room.progress / 12;
        let mut enemy_kinds =
            self.rng.collect_shuffled(self.theme.enemies.iter().copied().filter(is_unlocked));
        // Limit each room to two random enemy kinds, so that encounters differ between rooms.
        enemy_kinds.truncate(2);
        enemy_kinds
            .extend((threat_budget < 9 || enemy_kinds.is_empty()).then_some(EnemyKind::Guard));
        choose_enemies(&enemy_kinds, threat_budget, &mut self.rng)
    }

    /// Returns the outermost walkable ring of `room` with 50% probability, if its corners are free.
    fn choose_patrol_route(&mut self, room: &Room) -> Option<Rect> {
        let rings =
            (0..room.floor.get_shorter_side() / 2).map(|margin| room.floor.shrink_by(margin));
        let mut walkable_rings =
            rings.filter(|&ring| iter_border_cells(ring).all(|cell| self.map.is_walkable(cell)));
        walkable_rings.next().filter(|ring| {
            ring.get_corners().iter().all(|&cell| self.map.is_free(cell))
                && self.rng.sample_chance(50)
        })
    }

    /// Adds `enemy` with a clockwise patrol of `patrol_route`, starting at the corner farthest from
    /// the entrance.
    fn add_patrolling_enemy(
        &mut self,
        room: &Room,
        enemy: (EnemyKind, Difficulty),
        patrol_route: Rect,
    ) {
        let mut corners = patrol_route.get_corners();
        let start_index = (0..4)
            .max_by_key(|&index| compute_manhattan_distance(corners[index], room.get_entrance()))
            .unwrap_or(0);
        corners.rotate_left(start_index);
        let points = corners.map(|cell| vec![cell.x, cell.y]).to_vec();
        let placement =
            self.supplies.add_enemy(&mut self.map, enemy, corners[0], Side::ALL[start_index]);
        placement.with = Parts(toml::toml! { patrol = { points = points } });
        iter_border_cells(patrol_route).for_each(|cell| self.map.reserve_cell(cell));
    }

    /// Adds `enemy` at `cell`, facing the entrance (65%) or a random side. An enemy in a niche gets
    /// `ambush`.
    fn add_stationary_enemy(&mut self, room: &Room, enemy: (EnemyKind, Difficulty), cell: Cell) {
        let entrance_side = Side::nearest(Angle::of(room.get_entrance().centre() - cell.centre()));
        let preferred_side = if self.rng.sample_chance(65) {
            entrance_side
        } else {
            self.rng.choose_from_array(Side::ALL)
        };
        let mut sides = [preferred_side, entrance_side].into_iter().chain(Side::ALL);
        let facing =
            sides.find(|&side| self.map.is_walkable(cell.step(side))).unwrap_or(preferred_side);
        let is_in_niche = self.map.count_adjacent_walls(cell) == 3;
        let placement = self.supplies.add_enemy(&mut self.map, enemy, cell, facing);
        if is_in_niche {
            placement.with = Parts(toml::toml! { senses = { ambush = true } });
        }
    }

    /// Adds supplies and treasure, preferring corners and niches to reward exploration.
    fn add_pickups(&mut self, room: &Room) {
        let mut pickups: Vec<_> =
            std::iter::from_fn(|| self.supplies.take_next_pickup(&mut self.rng))
                .take(MAX_SUPPLIES_PER_ROOM)
                .collect();
        let treasure_count = match room.role {
            RoomRole::Storeroom => 2,
            RoomRole::Start | RoomRole::Secret => 0,
            _ => self.rng.choose_from_array([0, 0, 1]),
        };
        pickups.extend((0..treasure_count).map(|_| choose_treasure(&mut self.rng)));
        let mut free_cells = self.collect_free_cells(room);
        free_cells.sort_by_key(|&cell| self.map.count_adjacent_walls(cell));
        for (pickup, cell) in pickups.into_iter().zip(free_cells.into_iter().rev()) {
            self.map.add_passable_actor(cell, pickup);
        }
    }
}

fn iter_border_cells(rect: Rect) -> impl Iterator<Item = Cell> {
    rect.iter_cells().filter(move |&cell| !rect.shrink_by(1).contains_cell(cell))
}
