//! Pauses the game on request, on focus loss and on gamepad disconnection.

use bevy::prelude::*;

use super::{MenuStack, navigation_input::MenuInputQueue};
use crate::{
    input::{DeviceState, Signals},
    session::{InterfaceSound, Mode, Notice},
    sim::Actions,
    store::{Action, Input, Settings},
};

pub(super) fn handle_pause_input(
    (signals, devices, settings, plugin_actions): (
        Signals,
        Res<DeviceState>,
        Res<Settings>,
        Res<Actions>,
    ),
    (mut mode, menu, mut queue): (ResMut<Mode>, Res<MenuStack>, ResMut<MenuInputQueue>),
    mut notices: EventWriter<Notice>,
    mut sounds: EventWriter<InterfaceSound>,
) {
    let is_playing = *mode == Mode::Playing && menu.is_empty();
    // In a menu, an input's navigation function takes precedence over its binding.
    let is_input_unclaimed = is_playing || queue.inputs.is_empty() && !menu.is_counting_down();

    // Escape and Start pause when they are unbound, so the menu is always reachable.
    let is_fallback_pause_input = |&input: &Input| {
        matches!(input, Input::Key(KeyCode::Escape) | Input::Pad(GamepadButtonType::Start))
            && settings.find_bound_actions(input, &plugin_actions).is_empty()
    };
    let is_pause_requested = is_input_unclaimed
        && (signals.tapped(Action::Pause)
            || devices.just_pressed.iter().any(is_fallback_pause_input));
    let is_inactive = devices.is_window_inactive();
    if is_playing && (is_pause_requested || is_inactive || devices.gamepad_disconnected) {
        *mode = Mode::Paused;
        queue.inputs.clear();
        if !is_inactive {
            sounds.send(InterfaceSound("menu_select".into()));
        }
        notices.send_batch(
            devices.gamepad_disconnected.then(|| Notice::info("The gamepad was disconnected")),
        );
    } else if is_pause_requested && *mode == Mode::Paused {
        *mode = Mode::Playing;
    }
}
