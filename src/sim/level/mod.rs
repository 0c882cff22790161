//! Dynamic level geometry and level progress tracking.

mod doors;
mod explored;
mod map;
mod notes;
mod outcome;
mod push_walls;
mod signs;
mod tally;

use bevy::prelude::*;

pub use doors::{Door, DoorState, Knock};
pub use explored::Explored;
pub use map::Map;
pub(super) use map::sync_map;
#[cfg(test)]
pub(crate) use notes::Note;
pub use notes::ShowPage;
pub use outcome::{Exit, NextLevel, Outcome, exit_level, is_playing};
pub use push_walls::PushWall;
pub use signs::Sign;
pub use tally::{Finds, Tally};

use super::actors::allocate_id;
use crate::content::{Level, Structure};

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((
        doors::plugin,
        push_walls::plugin,
        tally::plugin,
        signs::plugin,
        notes::plugin,
        outcome::plugin,
        explored::plugin,
    ));
}

pub(super) fn spawn_structures(world: &mut World, level: &Level) {
    for (cell, structure) in level.structures() {
        match structure {
            Structure::Door(doorway) => {
                let id = allocate_id(world);
                world.spawn((id, Door::new(cell, doorway)));
            }
            Structure::PushWall(_) => {
                let id = allocate_id(world);
                world.spawn((id, PushWall::new(cell)));
                world.resource_mut::<Tally>().secrets.total += 1;
            }
            _ => {}
        }
    }
}
