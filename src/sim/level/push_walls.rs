//! Push-walls: secret walls that slide once when used.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    grid::{Cell, Side, Square, Tile},
    sim::{Crowd, Id, Map, Message, Phase, SimApp, Sound, Stage, Tally, Used, in_order},
};

pub(super) fn plugin(app: &mut App) {
    app.register_state::<PushWall>("push_wall")
        .add_rules(Phase::Doors, (activate_push_walls, move_push_walls));
}

/// The runtime state of a push-wall. A non-open tile or a higher floor stops it permanently; a body
/// only pauses it.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct PushWall {
    /// The initial cell.
    pub home: Cell,
    /// The push direction, or `None` if not yet pushed.
    pub heading: Option<Side>,
    /// Whether the wall has stopped permanently.
    pub stopped: bool,
    travelled: f32,
}

impl PushWall {
    pub(super) fn new(home: Cell) -> Self {
        Self { home, heading: None, stopped: false, travelled: 0.0 }
    }

    /// Returns whether the position and travel distance are valid on a map of `size` cells.
    pub(in crate::sim) fn is_in_bounds(&self, size: Vec2) -> bool {
        let is_on_map =
            |position: Vec2| position.cmpge(Vec2::ZERO).all() && position.cmple(size - 1.0).all();
        (0.0..=64.0).contains(&self.travelled)
            && is_on_map(self.home.corner())
            && is_on_map(self.home.corner() + self.shift())
    }

    /// Returns the offset from `home`, in cells.
    #[doc(alias = "offset")]
    pub fn shift(&self) -> Vec2 {
        self.heading.map_or(Vec2::ZERO, |heading| heading.direction() * self.travelled)
    }
}

fn activate_push_walls(
    mut uses: EventReader<Used>,
    mut walls: Query<&mut PushWall>,
    (map, crowd, mut tally): (Res<Map>, Res<Crowd>, ResMut<Tally>),
    (mut sounds, mut messages): (EventWriter<Sound>, EventWriter<Message>),
) {
    for used in uses.read() {
        let heading = used.face.opposite();
        let next = used.cell.step(heading);
        if let Some(mut wall) = walls
            .iter_mut()
            .find(|candidate| candidate.home == used.cell && candidate.heading.is_none())
            && map.can_push_into(wall.home, next)
            && !crowd.is_occupied(next)
        {
            wall.heading = Some(heading);
            tally.secrets.increment_found_if(true);
            sounds.send_batch([Sound::at("push_wall", used.cell.centre()), Sound::here("secret")]);
            messages.send(Message("You found a secret".into()));
        }
    }
}

fn move_push_walls(
    mut walls: Query<(&Id, &mut PushWall)>,
    (mut map, crowd, stage): (ResMut<Map>, Res<Crowd>, Res<Stage>),
) {
    let rules = &stage.content.rules;
    let moving = walls.iter_mut().filter(|(_, wall)| wall.heading.is_some() && !wall.stopped);
    for (_, mut wall) in in_order(moving, |row| row.0) {
        let Some(heading) = wall.heading else { continue };
        let whole_cells = wall.travelled.floor();
        if wall.travelled == whole_cells {
            let next = Cell::at(wall.home.centre() + wall.shift()).step(heading);
            wall.stopped = whole_cells >= f32::from(*rules.push_distance)
                || !map.can_push_into(wall.home, next);
            if wall.stopped || crowd.is_occupied(next) {
                continue;
            }
        }
        let travelled = (wall.travelled + rules.push_speed.per_tick()).min(whole_cells + 1.0);
        let shift = heading.direction() * travelled;
        // Test slightly ahead, so that rounding error cannot leave the wall overlapping a body.
        let ahead =
            Square { centre: wall.home.centre() + shift + heading.direction() * 0.001, half: 0.5 };
        if !crowd.any_within(ahead, |other| other.solid) {
            map.move_block(wall.home, wall.shift(), shift);
            wall.travelled = travelled;
        }
    }
}

pub(super) fn sync_push_walls_to_map(walls: Query<&PushWall>, mut map: ResMut<Map>) {
    // A wall may occupy another wall's `home`, so clear all home cells before inserting any wall.
    let pushed = || walls.iter().filter(|wall| wall.heading.is_some());
    pushed().for_each(|wall| map.set(wall.home, Tile::Open));
    pushed().for_each(|wall| map.move_block(wall.home, wall.shift(), wall.shift()));
}
