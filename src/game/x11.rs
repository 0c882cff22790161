//! Detecting when X11 duplicates pointer events.

use bevy::{
    prelude::*,
    window::{CursorGrabMode, PrimaryWindow, RawHandleWrapper},
    winit::WinitWindows,
};
use winit::raw_window_handle::RawWindowHandle;

use crate::input::PointerQuirks;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(First, detect_pointer_quirks);
}

/// winit grabs the pointer with `owner_events`, so during a grab the server delivers each raw event
/// both to the grab and to the root window. Bevy discards the grab's result, so it is requested
/// again here: that is a no-op after a success, and a retry after a failure.
fn detect_pointer_quirks(
    window: Query<(Entity, &Window, &RawHandleWrapper), With<PrimaryWindow>>,
    winit_windows: NonSend<WinitWindows>,
    mut quirks: ResMut<PointerQuirks>,
) {
    let Ok((entity, window, handle)) = window.get_single() else { return };
    let Some(winit_window) = winit_windows.get_window(entity) else { return };
    let is_x11 = matches!(handle.window_handle, RawWindowHandle::Xlib(_) | RawWindowHandle::Xcb(_));
    quirks.may_duplicate_wheel = is_x11;
    quirks.duplicates_motion = is_x11
        && window.cursor.grab_mode != CursorGrabMode::None
        && winit_window.set_cursor_grab(winit::window::CursorGrabMode::Confined).is_ok();
}
