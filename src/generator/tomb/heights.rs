//! The heights of a Tomb level: it descends from the entrance, and its chambers are vaulted.

use super::TombBuilder;
use crate::generator::{rect::Rect, terrain::STEPS_PER_CELL};

/// Cells walked from one flight of stairs to the next.
const FLIGHT_INTERVAL: i32 = 8;
/// The greatest depth below the entrance, in cells.
const MAX_DESCENT: i32 = 24;

impl TombBuilder {
    /// Requires `self.flood` to hold each cell's distance from the start.
    pub fn plan_heights(&mut self, chambers: &[Rect]) {
        let get_floor_steps =
            |distance: i32| -(distance / FLIGHT_INTERVAL).min(MAX_DESCENT) * STEPS_PER_CELL;
        let get_distance = |cell| self.flood.steps(cell).map_or(i32::MAX, |steps| steps as i32);
        for cell in self.interior.iter_cells() {
            self.map
                .terrain
                .set_floor(Rect::from_size(cell, 1, 1), get_floor_steps(get_distance(cell)));
        }
        for &chamber in chambers {
            let floor_steps = get_floor_steps(get_distance(chamber.get_centre()));
            self.map.terrain.set_floor(chamber, floor_steps);
            self.map.terrain.add_vault(chamber, floor_steps, 3, STEPS_PER_CELL);
        }
        self.vault.into_iter().for_each(|vault| self.map.terrain.keep_level(vault));
    }
}
