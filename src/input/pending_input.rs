//! Converts action states into the pending input for the next tick.

use bevy::prelude::*;

use super::{ControlStatus, DeviceKind, DeviceState, MapControl, PlayerInputSet, Signals};
use crate::{
    grid::{Angle, Pitch},
    session::PendingInput,
    sim::{Actions, Command, ViewPitch},
    store::{Action, Settings},
};

/// Rotation per mouse count at sensitivity 1, in degrees.
const DEGREES_PER_MOUSE_COUNT: f64 = 0.1;
/// Upper bound on the frame delta used for turning, so that a stall with a key held does not cause
/// a large rotation.
const MAX_TURN_DELTA_SECONDS: f64 = 0.25;
/// Pitch rate of a key or stick, as a fraction of its turn rate.
const PITCH_RATE_FACTOR: f64 = 0.6;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(
        Update,
        (update_pending_input, update_pending_pitch, super::last_weapon::select_last_weapon)
            .chain()
            .in_set(PlayerInputSet),
    );
}

fn update_pending_input(
    (signals, control_status): (Signals, ControlStatus),
    (settings, plugin_actions, time): (Res<Settings>, Res<Actions>, Res<Time<Real>>),
    mut pending_input: ResMut<PendingInput>,
    map_control: MapControl,
    mut suppressed: Local<Command>,
) {
    let mut held = build_command(|action| signals.strength(action), &plugin_actions);
    let mut pressed = build_command(|action| signals.tapped(action).into(), &plugin_actions);
    if map_control.is_open() {
        // These inputs zoom the map.
        pressed.cycle = 0;
    }
    if !control_status.is_player_in_control() || map_control.is_panning() {
        *suppressed = held;
        (pending_input.held, pending_input.pressed) = default();
        return;
    }
    // A button still held from a menu is suppressed until it is released or pressed again.
    suppressed.fire &= held.fire && !pressed.fire;
    suppressed.actions &= held.actions & !pressed.actions;
    held.run ^= settings.always_run;
    held.fire &= !suppressed.fire;
    held.actions &= !suppressed.actions;
    pending_input.held = Command { aim_assist: settings.aim_assist, ..held };
    pending_input.pressed = merge_presses(pending_input.pressed, pressed);

    let get_rotation = |action| compute_action_rotation(&signals, action, &settings, &time);
    pending_input.turn_delta += get_rotation(Action::TurnRight) - get_rotation(Action::TurnLeft)
        + compute_mouse_rotation(signals.get_mouse_delta().x, &settings);
}

fn update_pending_pitch(
    (signals, control_status, devices): (Signals, ControlStatus, Res<DeviceState>),
    (settings, time): (Res<Settings>, Res<Time<Real>>),
    (view_pitch, map_control): (Query<&ViewPitch>, MapControl),
    mut pending_input: ResMut<PendingInput>,
) {
    if !control_status.is_player_in_control() || map_control.is_panning() {
        return;
    }
    let is_imprecise = matches!(devices.last_device, DeviceKind::Gamepad | DeviceKind::Touch);
    pending_input.held.vertical_aim_assist =
        !settings.vertical_look || settings.aim_assist && is_imprecise;

    let get_rotation = |action| compute_action_rotation(&signals, action, &settings, &time);
    let sign = if settings.invert_look { -1.0 } else { 1.0 };
    let action_rotation =
        (get_rotation(Action::LookUp) - get_rotation(Action::LookDown)) * PITCH_RATE_FACTOR;
    let rotation = action_rotation - compute_mouse_rotation(signals.get_mouse_delta().y, &settings);
    let current = f64::from(ViewPitch::get_pitch(view_pitch.get_single().ok()).0);
    let target = match settings.vertical_look && !signals.tapped(Action::CentreView) {
        true => current + pending_input.pitch_delta + rotation * sign,
        false => 0.0,
    };
    let limit = f64::from(Pitch::MAX.0);
    pending_input.pitch_delta = target.clamp(-limit, limit) - current;
}

/// Returns this frame's rotation from the key or stick bound to `action`, in `Angle` units.
fn compute_action_rotation(
    signals: &Signals,
    action: Action,
    settings: &Settings,
    time: &Time<Real>,
) -> f64 {
    // A quadratic response curve gives finer aim at small stick deflections.
    let rate = f64::from(signals.strength(action)).powi(2) * f64::from(*settings.turn_speed);
    rate * time.delta_seconds_f64().min(MAX_TURN_DELTA_SECONDS) * f64::from(Angle::PER_DEGREE)
}

/// Returns the rotation from `counts` of mouse motion, in `Angle` units.
fn compute_mouse_rotation(counts: f32, settings: &Settings) -> f64 {
    let degrees =
        f64::from(counts) * DEGREES_PER_MOUSE_COUNT * f64::from(*settings.mouse_sensitivity);
    degrees * f64::from(Angle::PER_DEGREE)
}

/// Builds a command, without `turn`, from the action values that `get_strength` returns.
fn build_command(get_strength: impl Fn(Action) -> f32, plugin_actions: &Actions) -> Command {
    let is_down = |action| get_strength(action) > 0.5;
    let get_axis = |negative, positive| {
        ((get_strength(positive) - get_strength(negative)) * f32::from(Command::FULL)).round()
    };
    Command {
        forward: get_axis(Action::Backward, Action::Forward) as i8,
        strafe: get_axis(Action::StrafeLeft, Action::StrafeRight) as i8,
        fire: is_down(Action::Fire),
        run: is_down(Action::Run),
        interact: is_down(Action::Use),
        reload: is_down(Action::Reload),
        slot: Action::weapons().find(|&(action, _)| is_down(action)).map_or(0, |(_, slot)| slot),
        cycle: i8::from(is_down(Action::NextWeapon)) - i8::from(is_down(Action::PreviousWeapon)),
        actions: (0..plugin_actions.len())
            .map(|bit| u32::from(is_down(Action::Plugin(bit))) << bit)
            .sum(),
        ..default()
    }
}

/// Merges the `current` frame's presses into the `previous` ones that no tick has consumed.
fn merge_presses(previous: Command, current: Command) -> Command {
    Command {
        forward: if current.forward == 0 { previous.forward } else { current.forward },
        strafe: if current.strafe == 0 { previous.strafe } else { current.strafe },
        fire: previous.fire || current.fire,
        interact: previous.interact || current.interact,
        reload: previous.reload || current.reload,
        slot: if current.slot == 0 { previous.slot } else { current.slot },
        cycle: previous.cycle.saturating_add(current.cycle),
        actions: previous.actions | current.actions,
        ..previous
    }
}
