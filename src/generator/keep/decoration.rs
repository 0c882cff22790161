//! Room decoration: the objective, wall features and props.

use super::{KeepBuilder, room::Room, room_graph::RoomRole};
use crate::{
    colour::Rgb,
    generator::{
        enemies::choose_treasure,
        map_builder::{AssetName, CellKind},
        rect::compute_manhattan_distance,
    },
    grid::{Axis, Cell, Side},
};

const SECRET_LIGHT_COLOUR: Rgb = Rgb::hex(0xffd070);
/// Maximum number of emissive walls, and of niche props, per room. Bounds the level's actor count.
const MAX_FEATURES_PER_KIND: usize = 4;

impl KeepBuilder {
    pub fn decorate_room(&mut self, room: &Room) {
        if room.role == RoomRole::Secret {
            return self.populate_secret_room(room);
        }
        self.light_cells.clear();
        let objective_wall = self.add_objective(room);
        self.add_wall_features(room, objective_wall);
        self.add_room_props(room);
        self.add_clutter(room);
        self.add_room_lights(room);
    }

    /// Returns the free cells of `room` in random order.
    pub fn collect_free_cells(&mut self, room: &Room) -> Vec<Cell> {
        self.rng.collect_shuffled(room.floor.iter_cells().filter(|&cell| self.map.is_free(cell)))
    }

    /// Returns each walkable cell of `room` that is adjacent to a wall, with the side of that wall.
    pub fn find_wall_adjacent_cells(&self, room: &Room) -> Vec<(Cell, Side)> {
        let sides = room.floor.iter_cells().flat_map(|cell| Side::ALL.map(|side| (cell, side)));
        sides
            .filter(|&(cell, side)| self.map.is_walkable(cell) && self.map.is_wall(cell.step(side)))
            .collect()
    }

    /// Adds the objective of `room` (start, exit, key, weapon or chest) against a wall far from the
    /// entrance. Returns that wall if it was retextured.
    fn add_objective(&mut self, room: &Room) -> Option<Cell> {
        let (objective, backdrop) = match room.role {
            RoomRole::Start => (None, Some("sealed_gate")),
            RoomRole::Exit => (Some(CellKind::Exit), Some("exit_wall")),
            RoomRole::Key(key) => (Some(CellKind::Actor(key.get_actor_name())), None),
            RoomRole::Armoury(weapon) => (Some(CellKind::Actor(weapon)), None),
            RoomRole::Storeroom => (Some(CellKind::Actor("chest")), None),
            _ => return None,
        };
        let rank = |&(cell, side): &(Cell, Side)| {
            let cells_in_front =
                std::iter::successors(Some(cell), |cell| Some(cell.step(side.opposite())));
            let clearance =
                cells_in_front.take(4).take_while(|&cell| self.map.is_walkable(cell)).count()
                    as i32;
            let score = compute_manhattan_distance(cell, room.get_entrance())
                - 3 * compute_centre_offset(room, cell, side)
                + 3 * clearance;
            (self.map.can_block(cell) && clearance > 1, self.map.is_free(cell), score)
        };
        let (cell, side) = self
            .find_wall_adjacent_cells(room)
            .into_iter()
            .max_by_key(rank)
            .expect("room must have a wall-adjacent cell");
        self.map.set_cell(cell, objective.unwrap_or(CellKind::Start(side.opposite())));
        let front_cell = cell.step(side.opposite());
        [front_cell, front_cell.step(side.opposite())]
            .into_iter()
            .for_each(|cell| self.map.reserve_cell(cell));
        if matches!(room.role, RoomRole::Key(_)) {
            self.add_ambush(room, cell);
        }
        for flank in Side::ALL.into_iter().filter(|flank| flank.axis() != side.axis()) {
            self.add_prop(cell.step(flank), &self.theme.objective_light);
        }
        self.map.set_wall_texture(cell.step(side), backdrop?);
        Some(cell.step(side))
    }

    /// Applies the template's feature textures to every second wall cell, symmetrically about each
    /// wall's centre.
    fn add_wall_features(&mut self, room: &Room, excluded_wall: Option<Cell>) {
        let mut emissive_walls = Vec::new();
        for (cell, side) in self.find_wall_adjacent_cells(room) {
            let (wall, offset) =
                (cell.step(side), compute_centre_offset(room, cell, side) as usize);
            let feature_index = offset / 2 + usize::from(side.axis() == Axis::X);
            let is_pillar = self.map.count_adjacent_walls(wall) < 2;
            let features = &room.template.features;
            if offset % 2 == 0 && !is_pillar && Some(wall) != excluded_wall && !features.is_empty()
            {
                let feature = &features[feature_index % features.len()];
                match self.theme.glows.get(feature) {
                    Some(&colour) => emissive_walls.push((cell, wall, feature, colour)),
                    None => self.map.set_wall_texture(wall, feature),
                }
            }
        }
        let selected_walls = emissive_walls
            .iter()
            .step_by(emissive_walls.len().div_ceil(MAX_FEATURES_PER_KIND).max(1));
        for &(cell, wall, feature, colour) in selected_walls {
            self.map.set_wall_texture(wall, feature);
            self.map.add_light(cell, colour, 4);
            self.light_cells.push(cell);
        }
    }

    /// Adds a centre prop, and one kind of prop in the niches or, if there are none, near the
    /// corners.
    fn add_room_props(&mut self, room: &Room) {
        let floor = room.floor;
        if let Some(centrepiece) = self.rng.choose_from_slice(&room.template.centre) {
            self.add_prop(floor.get_centre(), centrepiece);
        }
        let Some(prop) = self.rng.choose_from_slice(&room.template.corners) else { return };
        let niches: Vec<Cell> = floor
            .iter_cells()
            .filter(|&cell| self.map.is_free(cell) && self.map.count_adjacent_walls(cell) == 3)
            .collect();
        let stride = niches.len().div_ceil(MAX_FEATURES_PER_KIND).max(1);
        let mut prop_cells: Vec<Cell> = niches.into_iter().step_by(stride).collect();
        if prop_cells.is_empty() {
            let rings = (floor.get_shorter_side() / 7..floor.get_shorter_side() / 2)
                .map(|margin| floor.shrink_by(margin).get_corners());
            let has_space = |corners: &[Cell; 4]| {
                corners.iter().filter(|&&cell| self.map.can_block(cell)).count() >= 3
            };
            prop_cells.extend(rings.into_iter().find(has_space).into_iter().flatten());
        }
        prop_cells.into_iter().for_each(|cell| self.add_prop(cell, prop));
    }

    fn add_clutter(&mut self, room: &Room) {
        let mut cells = self.collect_free_cells(room);
        // Keep clutter away from doorways, where an exploding keg would hit the player.
        cells.retain(|&cell| {
            self.map.count_adjacent_walls(cell) > 0
                && room.doorways.iter().all(|&door| compute_manhattan_distance(cell, door) > 2)
        });
        let Some(&cluster_centre) =
            cells.iter().max_by_key(|&&cell| self.map.count_adjacent_walls(cell))
        else {
            return;
        };
        let scattered_cells =
            cells.split_off(cells.len() - (cells.len() / 5).min(MAX_FEATURES_PER_KIND + 2));
        cells.sort_by_key(|&cell| compute_manhattan_distance(cell, cluster_centre));
        for &cell in cells.iter().take(3).chain(&scattered_cells) {
            if let Some(prop) = self.rng.choose_from_slice(&room.template.clutter) {
                self.add_prop(cell, prop);
            }
        }
    }

    fn populate_secret_room(&mut self, room: &Room) {
        let weapons: [AssetName; 3] = ["launcher_pickup", "shotgun_pickup", "chaingun_pickup"];
        let pickups = [
            self.rng.choose_from_array(weapons),
            "potion",
            self.rng.choose_from_array(["chest", "crown"]),
            choose_treasure(&mut self.rng),
        ];
        for (cell, pickup) in self.collect_free_cells(room).into_iter().zip(pickups) {
            self.map.add_passable_actor(cell, pickup);
        }
        self.map.add_light(room.floor.get_centre(), SECRET_LIGHT_COLOUR, 4);
    }
}

/// Returns the distance of `cell` from the room's centre, measured along the wall on `side`.
fn compute_centre_offset(room: &Room, cell: Cell, side: Side) -> i32 {
    match side.axis() {
        Axis::X => (cell.y - room.floor.get_centre().y).abs(),
        Axis::Y => (cell.x - room.floor.get_centre().x).abs(),
    }
}
