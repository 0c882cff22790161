//! Reads the keyboard, mouse, gamepads and touch screen once per frame, and accumulates the pending
//! input for the next tick.

mod cursor;
mod designer;
mod devices;
mod last_weapon;
mod map_control;
mod pending_input;
mod pointer;
mod prompts;
mod quick_keys;
mod signals;
pub(crate) mod touch;

use bevy::{ecs::system::SystemParam, prelude::*};
pub(crate) use designer::{CellProbe, INSPECTOR_KEY, is_designer_key};
pub(crate) use devices::{DeviceKind, DeviceState};
use map_control::MapControl;
pub(crate) use map_control::{FullMap, MapGesture};
pub(crate) use pointer::PointerQuirks;
pub(crate) use prompts::PromptFormatter;
pub use signals::Signals;

use crate::{
    session::{FrameSet, Mode, Pilot},
    sim::Outcome,
    store::Settings,
};

/// Registers the player input systems.
pub(crate) struct InputPlugin;

impl Plugin for InputPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Settings>()
            .configure_sets(Update, PlayerInputSet.in_set(FrameSet::Input));
        app.add_plugins((
            devices::plugin,
            pointer::plugin,
            touch::plugin,
            signals::plugin,
            pending_input::plugin,
            last_weapon::plugin,
            map_control::plugin,
            cursor::plugin,
            designer::plugin,
            quick_keys::plugin,
        ));
    }
}

/// The systems that update the pending input. Menus run after them, so the press that closes a menu
/// never reaches the simulation.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PlayerInputSet;

/// System parameter that reports whether the player controls the game. That excludes death, level
/// completion, menus and replay playback.
#[derive(SystemParam)]
pub(crate) struct ControlStatus<'w> {
    mode: Res<'w, Mode>,
    outcome: Res<'w, Outcome>,
    pilot: Option<Res<'w, Pilot>>,
}

impl ControlStatus<'_> {
    pub fn is_player_in_control(&self) -> bool {
        *self.mode == Mode::Playing && *self.outcome == Outcome::Playing && self.pilot.is_none()
    }

    fn is_watching_replay(&self) -> bool {
        *self.mode == Mode::Playing && self.pilot.is_some()
    }
}
