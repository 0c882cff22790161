//! Per-tick player input, which is the simulation's only input.

use bevy::{ecs::system::SystemParam, prelude::*};
use serde::{Deserialize, Serialize};

use super::SimApp;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Actions>().register_resource::<CommandState>("orders");
}

/// Player input for one tick, from input devices, a replay or the bot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Command {
    /// Forward axis, from -127 (full speed backwards) to 127.
    pub forward: i8,
    /// Strafe axis, from -127 (full speed left) to 127.
    pub strafe: i8,
    /// Clockwise rotation, in [`Angle`](crate::grid::Angle) units.
    pub turn: i16,
    /// Whether the fire button is held.
    pub fire: bool,
    /// Whether the Use button was pressed.
    pub interact: bool,
    /// Whether the Reload button was pressed.
    pub reload: bool,
    /// The selected weapon slot, from 1 to 9, or 0 for none.
    pub slot: u8,
    /// Signed offset by which to cycle through the weapon list.
    pub cycle: i8,
    /// Whether aim assist is enabled. It affects hit detection, so replays must record it.
    pub aim_assist: bool,
    /// Bit mask of the held [`Actions`].
    pub actions: u32,
    /// Upward rotation of the view, in [`Pitch`](crate::grid::Pitch) units.
    #[serde(skip_serializing_if = "is_default")]
    pub pitch: i16,
    /// Whether shots are pitched towards a target above or below the crosshair.
    #[serde(skip_serializing_if = "is_default")]
    pub vertical_aim_assist: bool,
    /// Whether the player runs. It has no effect without [`Running`](super::Running).
    #[serde(skip_serializing_if = "is_default")]
    pub run: bool,
}

/// Omitting a field at its default keeps the state hashes of version 1 replays.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Command {
    /// The value of `forward` or `strafe` at full speed.
    pub const FULL: i8 = 127;

    /// Returns the movement input vector (x forwards, y right), clamped to length 1.
    pub fn motion(&self) -> Vec2 {
        (Vec2::new(self.forward.into(), self.strafe.into()) / f32::from(Self::FULL))
            .clamp_length_max(1.0)
    }
}

/// Input actions registered by plugins, with their default keys, in bit order.
#[derive(Resource, Clone, Debug, Default, Deref)]
pub struct Actions(Vec<(&'static str, KeyCode)>);

impl Actions {
    pub(super) fn register_action(&mut self, name: &'static str, key: KeyCode) {
        assert!(self.bit(name) == 0, "duplicate registration of action `{name}`");
        assert!(self.0.len() < u32::BITS as usize, "action `{name}` exceeds the limit of 32");
        self.0.push((name, key));
    }

    /// Returns the [`Command::actions`] mask for `name`, or 0 if `name` is not registered.
    pub fn bit(&self, name: &str) -> u32 {
        self.0
            .iter()
            .position(|&(action_name, _)| action_name == name)
            .map_or(0, |index| 1 << index)
    }
}

#[derive(Resource, Default, Serialize, Deserialize)]
pub(super) struct CommandState {
    #[serde(rename = "now")]
    current: Command,
    #[serde(skip)]
    previous_actions: u32,
}

impl CommandState {
    pub fn set_command(&mut self, command: Command) {
        *self = Self { current: command, previous_actions: self.current.actions };
    }
}

/// System parameter for reading the current [`Command`], and plugin actions by name.
#[derive(SystemParam)]
#[doc(alias = "input")]
pub struct Controls<'w> {
    command_state: Res<'w, CommandState>,
    actions: Res<'w, Actions>,
}

impl Controls<'_> {
    /// Returns whether `action` is held on this tick.
    pub fn held(&self, action: &str) -> bool {
        self.command_state.current.actions & self.actions.bit(action) != 0
    }

    /// Returns whether `action` is held on this tick and was not on the previous tick.
    pub fn pressed(&self, action: &str) -> bool {
        self.command_state.current.actions
            & !self.command_state.previous_actions
            & self.actions.bit(action)
            != 0
    }
}

impl std::ops::Deref for Controls<'_> {
    type Target = Command;

    fn deref(&self) -> &Command {
        &self.command_state.current
    }
}
