//! Limiting the window's size to the monitor at start-up, and to the GPU's maximum afterwards.

use bevy::{
    prelude::*, render::renderer::RenderDevice, window::PrimaryWindow, winit::WinitWindows,
};

use crate::{platform::IS_BROWSER, view::LayoutSet};

/// Maximum initial size as a fraction of the monitor's, which leaves space for panels and borders.
const MAX_MONITOR_FRACTION: f32 = 0.9;

pub(super) fn plugin(app: &mut App) {
    // A page sets the size of its canvas.
    let fit_window = fit_window_to_monitor.run_if(|| !IS_BROWSER).in_set(WindowSizeSet);
    app.add_systems(First, (fit_window, clamp_window_to_texture_limit.after(WindowSizeSet)));
    app.configure_sets(First, WindowSizeSet.before(LayoutSet));
}

/// The systems that set the window's size.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct WindowSizeSet;

/// The initial size is in logical pixels, so at a large scale factor it can exceed the monitor.
/// This runs once, before the full-screen setting is applied.
fn fit_window_to_monitor(
    mut window: Query<(Entity, &mut Window), With<PrimaryWindow>>,
    winit_windows: NonSend<WinitWindows>,
    mut is_done: Local<bool>,
) {
    let Ok((entity, mut window)) = window.get_single_mut() else { return };
    let Some(winit_window) = winit_windows.get_window(entity).filter(|_| !*is_done) else { return };
    *is_done = true;
    // On Wayland a window has no monitor until it has been drawn.
    let monitor = winit_window.current_monitor();
    let Some(monitor) = monitor.or_else(|| winit_window.available_monitors().next()) else {
        return;
    };
    let monitor_size = monitor.size().to_logical::<f32>(monitor.scale_factor());
    let max_size = Vec2::new(monitor_size.width, monitor_size.height) * MAX_MONITOR_FRACTION;
    let mut size = winit_window.inner_size().to_logical::<f32>(winit_window.scale_factor());
    let ratio = (max_size / Vec2::new(size.width, size.height)).min_element();
    // A monitor whose size is unknown reports 0 or 1 pixels.
    if ratio >= 1.0 || max_size.min_element() < 1.0 {
        return;
    }
    (size.width, size.height) = ((size.width * ratio).round(), (size.height * ratio).round());
    // A size that applies immediately is returned instead of being sent as an event.
    if let Some(applied) = winit_window.request_inner_size(size) {
        window.resolution.set_physical_resolution(applied.width, applied.height);
    }
}

/// wgpu panics on a surface larger than the maximum texture size, which is commonly 16384.
fn clamp_window_to_texture_limit(
    mut window: Query<&mut Window, With<PrimaryWindow>>,
    device: Res<RenderDevice>,
) {
    let Ok(mut window) = window.get_single_mut() else { return };
    let size = window.physical_size().min(UVec2::splat(device.limits().max_texture_dimension_2d));
    if size != window.physical_size() {
        window.resolution.set_physical_resolution(size.x, size.y);
    }
}
