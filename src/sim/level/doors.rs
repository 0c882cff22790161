//! Sliding doors, which never close on a body.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    content::{Doorway, Opens},
    grid::Cell,
    sim::{
        Crowd, Elevation, Map, Message, Phase, Player, Pose, SimApp, Sound, Stage, Used,
        player::VERTICAL_REACH,
    },
};

pub(super) fn plugin(app: &mut App) {
    app.register_state::<Door>("door").add_tick_event::<Knock>();
    app.add_rules(Phase::Doors, (handle_door_requests, animate_doors));
}

/// The runtime state of a door.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Door {
    /// The cell that contains the door.
    pub cell: Cell,
    /// The trigger that opens the door.
    pub opens: Opens,
    /// The required key, or `None` once unlocked. Unlocking is permanent.
    pub key: Option<String>,
    /// The current motion state.
    pub state: DoorState,
    /// The open fraction, from 0 (closed) to 1 (open).
    pub progress: f32,
    player_is_near: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    hold: Option<DoorHold>,
}

/// The position in which a trigger holds a door, regardless of the player and other actors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum DoorHold {
    Open,
    Shut,
}

/// The motion state of a door.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DoorState {
    /// Fully closed.
    Closed,
    /// Sliding open.
    Opening,
    /// Fully open. The value is the number of ticks for which the doorway has been unoccupied.
    Open(u32),
    /// Sliding closed.
    Closing,
}

/// A request to open the door in this cell, ignored if it is locked. Send it before
/// [`Phase::Doors`].
#[derive(Event, Clone, Copy, Debug)]
#[doc(alias = "open door request")]
pub struct Knock(pub Cell);

impl Door {
    pub(super) fn new(cell: Cell, doorway: &Doorway) -> Self {
        let (opens, key) = (doorway.opens, doorway.key.clone());
        let (state, hold) =
            (DoorState::Closed, (opens == Opens::Trigger).then_some(DoorHold::Shut));
        Self { cell, opens, key, state, progress: 0.0, player_is_near: false, hold }
    }

    /// Returns whether only a trigger can open the door.
    pub fn is_held_shut(&self) -> bool {
        self.hold == Some(DoorHold::Shut)
    }

    pub(in crate::sim) fn hold_open(&mut self) {
        (self.hold, self.key) = (Some(DoorHold::Open), None);
    }

    pub(in crate::sim) fn hold_shut(&mut self) {
        self.hold = Some(DoorHold::Shut);
    }

    /// Returns whether `state` is `Closed` or `Closing`.
    pub fn is_shutting(&self) -> bool {
        matches!(self.state, DoorState::Closed | DoorState::Closing)
    }

    fn transition_to(&mut self, state: DoorState) -> Sound {
        self.state = state;
        Sound::at(if self.is_shutting() { "door_close" } else { "door_open" }, self.cell.centre())
    }
}

fn handle_door_requests(
    mut doors: Query<&mut Door>,
    player: Query<(&Pose, Option<&Elevation>, &Player)>,
    (mut uses, mut knocks): (EventReader<Used>, EventReader<Knock>),
    (mut sounds, mut messages): (EventWriter<Sound>, EventWriter<Message>),
    (stage, crowd, map): (Res<Stage>, Res<Crowd>, Res<Map>),
) {
    let Ok((pose, elevation, player)) = player.get_single() else { return };
    let player_height = elevation.map_or(0.0, |elevation| elevation.height);
    let used_cell = uses.read().last().map(|used_cell| used_cell.cell);
    let mut requested_cells: Vec<Cell> = knocks.read().map(|knock| knock.0).collect();
    requested_cells.sort_unstable();
    let approach_radius = *stage.content.rules.door_approach;
    for mut door in &mut doors {
        let is_near = pose.position.distance_squared(door.cell.centre())
            <= approach_radius * approach_radius
            && (map.get_floor_height(door.cell) - player_height).abs() < VERTICAL_REACH;
        let has_just_arrived = is_near && !door.player_is_near;
        if is_near != door.player_is_near {
            door.player_is_near = is_near;
        }
        let is_used = used_cell == Some(door.cell);
        if let Some(hold) = door.hold {
            match (hold, door.is_shutting()) {
                (DoorHold::Open, true) => _ = sounds.send(door.transition_to(DoorState::Opening)),
                (DoorHold::Shut, false) if !crowd.is_occupied(door.cell) => {
                    sounds.send(door.transition_to(DoorState::Closing));
                }
                (DoorHold::Shut, true) if is_used => {
                    messages.send(Message("This door opens from elsewhere".into()));
                    sounds.send(Sound::at("door_locked", door.cell.centre()));
                }
                _ => {}
            }
            continue;
        }
        let is_requested = is_used || is_near && door.opens == Opens::Approach;
        if let Some(key) = &door.key {
            if is_requested && player.keys.contains(key) {
                door.key = None;
            } else {
                if is_used || is_requested && has_just_arrived {
                    messages.send(Message(format!("You need the {key} key")));
                    sounds.send(Sound::at("door_locked", door.cell.centre()));
                }
                continue;
            }
        }
        if door.is_shutting() {
            if is_requested || requested_cells.binary_search(&door.cell).is_ok() {
                sounds.send(door.transition_to(DoorState::Opening));
            }
        } else if is_used && door.opens == Opens::Use && !crowd.is_occupied(door.cell) {
            sounds.send(door.transition_to(DoorState::Closing));
        }
    }
}

fn animate_doors(
    mut doors: Query<&mut Door>,
    mut map: ResMut<Map>,
    mut sounds: EventWriter<Sound>,
    (stage, crowd): (Res<Stage>, Res<Crowd>),
) {
    let rules = &stage.content.rules;
    let step = 1.0 / rules.door_slide.ticks().max(1) as f32;
    for mut door in doors.iter_mut().filter(|door| door.state != DoorState::Closed) {
        let is_occupied = crowd.is_occupied(door.cell);
        match door.state {
            DoorState::Open(_) if door.hold.is_some() => {}
            DoorState::Open(_) if is_occupied || door.player_is_near => {
                door.state = DoorState::Open(0)
            }
            DoorState::Open(idle_ticks) if idle_ticks < rules.door_wait.ticks() => {
                door.state = DoorState::Open(idle_ticks + 1);
            }
            DoorState::Open(_) => _ = sounds.send(door.transition_to(DoorState::Closing)),
            DoorState::Closing if is_occupied => {
                sounds.send(door.transition_to(DoorState::Opening));
            }
            DoorState::Closing | DoorState::Closed => {
                door.progress = (door.progress - step).max(0.0);
                if door.progress == 0.0 {
                    door.state = DoorState::Closed;
                }
            }
            DoorState::Opening => {
                door.progress = (door.progress + step).min(1.0);
                if door.progress == 1.0 {
                    door.state = DoorState::Open(0);
                }
            }
        }
        map.set_door_progress(door.cell, door.progress);
    }
}

pub(super) fn sync_doors_to_map(doors: Query<&Door>, mut map: ResMut<Map>) {
    doors.iter().for_each(|door| map.set_door_progress(door.cell, door.progress));
}
