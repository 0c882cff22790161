//! The commands that a session accepts, and their dispatch.

use bevy::{ecs::system::RunSystemOnce, prelude::*};

use super::{
    Control, FrameSet, apply_state_transitions, control, levels, playback, recording, rewind,
    saving,
};
use crate::store::{GameKind, Route, Run, SaveId, Slot};

pub(super) fn plugin(app: &mut App) {
    app.add_event::<Request>();
    app.add_systems(
        Update,
        (handle_requests, apply_state_transitions).chain().in_set(FrameSet::Requests),
    );
}

/// A session command, sent by menus, key bindings or the command line.
#[derive(Event, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Request {
    /// Starts a new campaign and overwrites the campaign autosave.
    NewGame(Run),
    /// Starts a single level or the Tomb. The campaign autosave is unchanged.
    Play(Run),
    /// Restarts the current level with the inventory that the player entered it with.
    Restart,
    /// Starts the next level with the player's current inventory.
    Next,
    /// Returns to the title screen.
    Title,
    /// Saves the game to the slot. The file is written in the background.
    Save(Slot),
    /// Loads the save in the slot.
    Load(Slot),
    /// Loads any save, including the archived ones of a slot.
    LoadFile(SaveId),
    /// Loads the most recent save.
    Continue,
    /// Rewinds ten seconds, if a rewind is available.
    Rewind,
    /// Controls replay playback.
    Replay(Control),
}

/// An exclusive system, because most requests capture or replace the simulation state, and each
/// must see the effects of the previous one.
pub(super) fn handle_requests(world: &mut World) {
    let requests: Vec<Request> = world.resource_mut::<Events<Request>>().drain().collect();
    for request in requests {
        recording::write_checkpoint(world);
        match request {
            Request::NewGame(run) => levels::start_run(world, run, GameKind::Campaign),
            Request::Play(run @ Run { route: Route::Tomb { .. }, .. }) => {
                levels::start_run(world, run, GameKind::Tomb)
            }
            Request::Play(run) => levels::start_run(world, run, GameKind::Level),
            Request::Restart => levels::restart_level(world),
            Request::Next => levels::start_next_level(world),
            Request::Title => world.run_system_once(control::return_to_title),
            Request::Save(slot) => saving::save_game(world, slot),
            Request::Load(slot) => saving::load_game(world, Some(slot.into())),
            Request::LoadFile(id) => saving::load_game(world, Some(id)),
            Request::Continue => saving::load_game(world, None),
            Request::Rewind => rewind::apply_rewind(world),
            Request::Replay(control) => playback::apply_control(world, control),
        }
    }
}
