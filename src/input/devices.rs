//! Per-frame state of the input devices, independent of bindings.

use bevy::{
    input::{
        InputSystem,
        keyboard::KeyboardInput,
        mouse::{MouseScrollUnit, MouseWheel},
    },
    prelude::*,
    window::{WindowFocused, WindowOccluded},
};
use leafwing_input_manager::plugin::InputManagerSystem;

use super::pointer::{PointerQuirks, WheelFilter};
use crate::store::{Input, Stick, Way};

/// Touchpad scroll distance equivalent to one wheel notch.
const PIXELS_PER_NOTCH: f32 = 60.0;
/// Maximum number of buffered wheel notches. Each frame consumes one.
const MAX_QUEUED_NOTCHES: f32 = 3.0;
/// Hysteresis thresholds (press, release) at which stick deflection counts as a button.
const STICK_THRESHOLDS: (f32, f32) = (0.6, 0.4);

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<DeviceState>().add_event::<WindowFocused>().add_event::<WindowOccluded>();
    let systems =
        (read_window_events, read_buttons, read_wheel, read_sticks, update_last_device).chain();
    app.add_systems(PreUpdate, systems.after(InputSystem).before(InputManagerSystem::Unify));
}

/// A kind of input device, which selects the text of button prompts.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum DeviceKind {
    #[default]
    Keyboard,
    Mouse,
    Gamepad,
    Touch,
}

/// The raw state of all inputs, for menus and rebinding.
#[derive(Resource, Default)]
pub(crate) struct DeviceState {
    /// Inputs pressed in this frame, including those already released.
    pub just_pressed: Vec<Input>,
    /// Inputs currently held.
    pub held: Vec<Input>,
    /// The most recently used kind of device.
    pub last_device: DeviceKind,
    /// The most recently used gamepad.
    pub active_gamepad: Option<Gamepad>,
    /// Whether `active_gamepad` was disconnected in this frame.
    pub gamepad_disconnected: bool,
    /// Whether [`Self::is_window_inactive`] became false in this frame.
    pub was_reactivated: bool,
    /// Whether the window is minimised or fully occluded.
    pub is_occluded: bool,
    /// Whether the window lost focus and has not regained it. Without a window manager, it may
    /// receive no focus events.
    is_unfocused: bool,
}

impl DeviceState {
    /// Returns whether the window is unfocused or occluded.
    pub fn is_window_inactive(&self) -> bool {
        self.is_unfocused || self.is_occluded
    }
}

/// Returns the horizontal and vertical axes of `stick`.
pub(super) fn get_stick_axes(stick: Stick) -> [GamepadAxisType; 2] {
    match stick {
        Stick::Left => [GamepadAxisType::LeftStickX, GamepadAxisType::LeftStickY],
        Stick::Right => [GamepadAxisType::RightStickX, GamepadAxisType::RightStickY],
    }
}

/// Returns the component of the stick `position` along `direction`, or 0 if it is negative.
pub(super) fn get_stick_deflection(position: Vec2, direction: Way) -> f32 {
    [position.y, -position.y, -position.x, position.x][direction as usize].max(0.0)
}

fn read_window_events(
    (mut focus_changes, mut occlusions): (EventReader<WindowFocused>, EventReader<WindowOccluded>),
    (mut mouse, touches): (ResMut<ButtonInput<MouseButton>>, Res<Touches>),
    mut devices: ResMut<DeviceState>,
    mut had_focus: Local<bool>,
) {
    let was_inactive = devices.is_window_inactive();
    // Without a window manager, a click produces no focus event.
    if mouse.get_just_pressed().next().is_some() || touches.any_just_pressed() {
        (devices.is_unfocused, devices.is_occluded) = (false, false);
    }
    for event in focus_changes.read() {
        // Some platforms send a focus-lost event to a new window before its first focus-gained
        // event.
        devices.is_unfocused = !event.focused && (*had_focus || devices.is_unfocused);
        devices.is_occluded &= !event.focused;
        *had_focus = event.focused;
    }
    devices.is_occluded =
        occlusions.read().last().map_or(devices.is_occluded, |event| event.occluded);
    devices.was_reactivated = was_inactive && !devices.is_window_inactive();
    // On focus loss, Bevy releases keys but not mouse buttons.
    if devices.is_window_inactive() {
        mouse.release_all();
    }
}

fn read_buttons(
    (keys, mut key_events): (Res<ButtonInput<KeyCode>>, EventReader<KeyboardInput>),
    mouse: Res<ButtonInput<MouseButton>>,
    gamepad_buttons: Res<ButtonInput<GamepadButton>>,
    devices: ResMut<DeviceState>,
) {
    let is_inactive = devices.is_window_inactive();
    let DeviceState { just_pressed, held, active_gamepad, .. } = devices.into_inner();
    just_pressed.clear();
    // Events preserve the order of key presses within a long frame. Auto-repeat events are ignored.
    for key_event in key_events.read() {
        let key = Input::Key(key_event.key_code);
        if !key_event.state.is_pressed() {
            held.retain(|&other| other != key);
        } else if !held.contains(&key) {
            held.push(key);
            just_pressed.push(key);
        }
    }
    just_pressed.extend(mouse.get_just_pressed().copied().map(Input::Mouse));
    held.retain(|input| matches!(input, Input::Tilt(..)));
    held.extend(keys.get_pressed().copied().map(Input::Key));
    held.extend(mouse.get_pressed().copied().map(Input::Mouse));
    // Gamepad input is delivered regardless of focus, so ignore it while the window is inactive.
    if !is_inactive {
        let to_input = |button: &GamepadButton| Input::Pad(button.button_type);
        just_pressed.extend(gamepad_buttons.get_just_pressed().map(to_input));
        held.extend(gamepad_buttons.get_pressed().map(to_input));
        *active_gamepad = gamepad_buttons
            .get_just_pressed()
            .next()
            .map(|button| button.gamepad)
            .or(*active_gamepad);
    }
}

fn read_wheel(
    mut wheel_events: EventReader<MouseWheel>,
    mut devices: ResMut<DeviceState>,
    (quirks, time): (Res<PointerQuirks>, Res<Time<Real>>),
    (mut notches, mut filter): (Local<f32>, Local<WheelFilter>),
) {
    for wheel_event in wheel_events.read() {
        if quirks.may_duplicate_wheel && filter.is_duplicate(wheel_event.y, time.elapsed()) {
            continue;
        }
        let notch_size =
            if wheel_event.unit == MouseScrollUnit::Pixel { PIXELS_PER_NOTCH } else { 1.0 };
        *notches =
            (*notches + wheel_event.y / notch_size).clamp(-MAX_QUEUED_NOTCHES, MAX_QUEUED_NOTCHES);
    }
    filter.expire_unpaired_event(time.elapsed());
    if notches.abs() >= 1.0 {
        devices.just_pressed.push(if *notches > 0.0 { Input::WheelUp } else { Input::WheelDown });
        *notches -= notches.signum();
    }
}

fn read_sticks(
    gamepads: Res<Gamepads>,
    axis_values: Res<Axis<GamepadAxis>>,
    mut devices: ResMut<DeviceState>,
) {
    devices.gamepad_disconnected =
        devices.active_gamepad.take_if(|gamepad| !gamepads.contains(*gamepad)).is_some();
    for (stick, direction) in Input::iter_stick_directions() {
        let input = Input::Tilt(stick, direction);
        let was_held = devices.held.contains(&input);
        let threshold = if was_held { STICK_THRESHOLDS.1 } else { STICK_THRESHOLDS.0 };
        let get_position = |gamepad| {
            get_stick_axes(stick)
                .map(|axis| axis_values.get(GamepadAxis::new(gamepad, axis)).unwrap_or(0.0))
        };
        match gamepads.iter().find(|&gamepad| {
            !devices.is_window_inactive()
                && get_stick_deflection(get_position(gamepad).into(), direction) > threshold
        }) {
            None => devices.held.retain(|&other| other != input),
            Some(_) if was_held => {}
            Some(gamepad) => {
                devices.just_pressed.push(input);
                devices.held.push(input);
                devices.active_gamepad = Some(gamepad);
            }
        }
    }
}

pub(super) fn update_last_device(mut devices: ResMut<DeviceState>, touches: Res<Touches>) {
    devices.last_device = match devices.just_pressed.last() {
        _ if touches.any_just_pressed() => DeviceKind::Touch,
        None => return,
        Some(Input::Key(_)) => DeviceKind::Keyboard,
        Some(input) if input.is_on_pad() => DeviceKind::Gamepad,
        Some(_) => DeviceKind::Mouse,
    };
}
