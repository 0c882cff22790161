//! Room lighting. Lights are additive, so they are spaced apart, and dark areas get extra lamps.

use super::{KeepBuilder, room::Room};
use crate::{
    colour::Rgb,
    generator::{map_builder::AssetName, rect::compute_manhattan_distance},
    grid::Cell,
};

const MOONLIGHT_COLOUR: Rgb = Rgb::hex(0x90a8e0);
/// Props that emit light.
const LIGHT_PROPS: [AssetName; 3] = ["brazier", "candelabra", "mushrooms"];
/// A cell with two lights within this Manhattan distance gets no further light.
const BRIGHT_RADIUS: i32 = 4;
/// A cell at least this Manhattan distance from every light gets a lamp.
const MAX_LIGHT_DISTANCE: i32 = 6;
const MAX_EXTRA_LAMPS: usize = 3;

impl KeepBuilder {
    /// Adds `prop` at `cell`, unless it emits light and `cell` is already bright.
    pub fn add_prop(&mut self, cell: Cell, prop: AssetName) {
        if !LIGHT_PROPS.contains(&prop) {
            self.map.try_add_solid_prop(cell, prop);
        } else if !self.is_bright(cell) && self.map.try_add_solid_prop(cell, prop) {
            self.light_cells.push(cell);
        }
    }

    /// Adds the template's ceiling lamps to `room`, then extra lamps in the darkest cells.
    pub fn add_room_lights(&mut self, room: &Room) {
        let (floor, centre) = (room.floor, room.floor.get_centre());
        if room.template.ceiling == "sky" {
            return self.map.add_light(
                centre,
                MOONLIGHT_COLOUR,
                floor.get_width().max(floor.get_height()).min(12),
            );
        }
        if let Some(lamp) = &room.template.ceiling_lamp {
            let lamp_offset = |side: i32| if side >= 9 { side / 4 + 1 } else { 0 };
            let (x, y) = (lamp_offset(floor.get_width()), lamp_offset(floor.get_height()));
            for (x, y) in [(-x, -y), (x, y), (x, -y), (-x, y)] {
                let cell = Cell::new(centre.x + x, centre.y + y);
                if self.map.is_walkable(cell)
                    && !self.is_bright(cell)
                    && self.compute_light_distance(cell) > 0
                {
                    self.add_ceiling_lamp(cell, lamp);
                }
            }
        }
        for _ in 0..MAX_EXTRA_LAMPS {
            let walkable_cells =
                floor.shrink_by(1).iter_cells().filter(|&cell| self.map.is_walkable(cell));
            let darkest_cell = walkable_cells.max_by_key(|&cell| {
                (self.compute_light_distance(cell), -compute_manhattan_distance(cell, centre))
            });
            if let Some(cell) =
                darkest_cell.filter(|&cell| self.compute_light_distance(cell) == MAX_LIGHT_DISTANCE)
            {
                self.add_ceiling_lamp(cell, "lamp");
            }
        }
    }

    fn add_ceiling_lamp(&mut self, cell: Cell, lamp: AssetName) {
        self.map.add_passable_actor(cell, lamp);
        self.light_cells.push(cell);
    }

    fn is_bright(&self, cell: Cell) -> bool {
        self.light_cells
            .iter()
            .filter(|&&light| compute_manhattan_distance(light, cell) <= BRIGHT_RADIUS)
            .count()
            >= 2
    }

    /// Returns the Manhattan distance from `cell` to the nearest light, clamped to
    /// [`MAX_LIGHT_DISTANCE`].
    fn compute_light_distance(&self, cell: Cell) -> i32 {
        self.light_cells
            .iter()
            .map(|&light| compute_manhattan_distance(light, cell))
            .fold(MAX_LIGHT_DISTANCE, i32::min)
    }
}
