//! Grabs the cursor while the mouse controls the camera.

use bevy::{
    prelude::*,
    window::{CursorGrabMode, PrimaryWindow, WindowFocused},
};

use super::{ControlStatus, DeviceKind, DeviceState};
use crate::platform::Browser;

pub(super) fn plugin(app: &mut App) {
    match Browser::get() {
        Some(browser) => app.add_systems(
            PostUpdate,
            move |control_status: ControlStatus, devices: Res<DeviceState>| {
                browser.set_pointer_lock(should_grab_cursor(&control_status, &devices));
            },
        ),
        None => app.add_systems(PostUpdate, update_cursor_grab),
    };
}

fn should_grab_cursor(control_status: &ControlStatus, devices: &DeviceState) -> bool {
    control_status.is_player_in_control() && !devices.is_window_inactive()
}

/// Sets the cursor grab mode. X11 does not support `Locked` and macOS does not support `Confined`;
/// Bevy falls back from either to the other. It attempts a grab only when the mode changes, and
/// fails if the window is not yet mapped, so alternating the two modes forces a retry.
fn update_cursor_grab(
    mut window: Query<&mut Window, With<PrimaryWindow>>,
    (control_status, devices, mouse): (
        ControlStatus,
        Res<DeviceState>,
        Res<ButtonInput<MouseButton>>,
    ),
    mut focus_changes: EventReader<WindowFocused>,
) {
    let Ok(mut window) = window.get_single_mut() else { return };
    let should_retry = focus_changes.read().count() > 0 || mouse.just_pressed(MouseButton::Left);
    let mode = match window.cursor.grab_mode {
        _ if !should_grab_cursor(&control_status, &devices) => CursorGrabMode::None,
        _ if devices.last_device == DeviceKind::Touch => CursorGrabMode::None,
        CursorGrabMode::Locked if should_retry => CursorGrabMode::Confined,
        CursorGrabMode::Confined if !should_retry => CursorGrabMode::Confined,
        _ => CursorGrabMode::Locked,
    };
    if window.cursor.grab_mode != mode {
        window.cursor.grab_mode = mode;
        window.cursor.visible = mode == CursorGrabMode::None;
    }
}
