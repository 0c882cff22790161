//! Applies the window settings and controls the frame rate.

use std::sync::Mutex;

use bevy::{
    app::SubApp,
    prelude::*,
    render::RenderApp,
    time::TimeReceiver,
    utils::{Duration, Instant},
    window::{PresentMode, PrimaryWindow, WindowMode},
    winit::{UpdateMode, WinitSettings},
};

use super::idle::IdleState;
use crate::{
    input::DeviceState,
    platform::{Browser, IS_BROWSER},
    session::Mode,
    store::Settings,
};

/// Frame rate limit while the game is paused.
const MAX_PAUSED_FPS: u32 = 60;
/// Update intervals while idle. Keyboard and mouse events wake the event loop immediately, but
/// gamepads and live reload are polled.
const IDLE_INTERVAL_WITH_GAMEPAD: Duration = Duration::from_millis(50);
const IDLE_INTERVAL: Duration = Duration::from_millis(200);

pub(super) struct DisplayPlugin;

impl Plugin for DisplayPlugin {
    fn build(&self, app: &mut App) {
        app.add_systems(
            PostUpdate,
            (apply_window_settings.run_if(resource_changed::<Settings>), set_update_mode),
        );
        // A browser's only thread must not sleep.
        if !IS_BROWSER {
            // Sleep before time and input are sampled, so that the limiter adds no input latency.
            app.add_systems(First, limit_frame_rate.before(bevy::time::TimeSystem));
        }
    }

    /// Wraps the render sub-app in one that runs it only when `IdleState::should_draw` is set. Bevy
    /// otherwise renders on every update, and clears a window that no camera draws to.
    fn cleanup(&self, app: &mut App) {
        let renderer = Mutex::new(app.remove_sub_app(RenderApp));
        let mut wrapper_app = SubApp::new();
        wrapper_app.set_extract(move |main_world, _| {
            let Ok(mut renderer) = renderer.lock() else { return };
            if !main_world.resource::<Events<AppExit>>().is_empty() {
                // Destroying a Wayland surface after the event loop has exited is a use after free.
                *renderer = None;
            }
            if let (true, Some(renderer)) =
                (main_world.resource::<IdleState>().should_draw, &mut *renderer)
            {
                renderer.extract(main_world);
                renderer.update();
            }
        });
        app.insert_sub_app(RenderApp, wrapper_app);
        // `Time` would otherwise be driven by the render app, and stop when rendering is skipped.
        app.world_mut().remove_resource::<TimeReceiver>();
    }
}

fn apply_window_settings(
    settings: Res<Settings>,
    mut window: Query<&mut Window, With<PrimaryWindow>>,
) {
    if let Some(browser) = Browser::get() {
        return browser.set_full_screen(settings.full_screen);
    }
    for mut window in &mut window {
        window.mode = if settings.full_screen {
            WindowMode::BorderlessFullscreen
        } else {
            WindowMode::Windowed
        };
        window.present_mode =
            if settings.vsync { PresentMode::AutoVsync } else { PresentMode::AutoNoVsync };
    }
}

fn set_update_mode(
    mut winit: ResMut<WinitSettings>,
    (idle_state, devices, gamepads): (Res<IdleState>, Res<DeviceState>, Res<Gamepads>),
) {
    let must_poll_gamepad = gamepads.iter().next().is_some() && !devices.is_window_inactive();
    let mode = match idle_state.is_idle {
        true => UpdateMode::reactive_low_power(if must_poll_gamepad {
            IDLE_INTERVAL_WITH_GAMEPAD
        } else {
            IDLE_INTERVAL
        }),
        false => UpdateMode::Continuous,
    };
    *winit = WinitSettings { focused_mode: mode, unfocused_mode: mode };
}

fn limit_frame_rate(
    settings: Res<Settings>,
    mode: Res<Mode>,
    mut next_frame_time: Local<Option<Instant>>,
) {
    let fps_limits = [*settings.frame_cap, if *mode == Mode::Paused { MAX_PAUSED_FPS } else { 0 }];
    let Some(fps_limit) = fps_limits.into_iter().filter(|&fps_limit| fps_limit > 0).min() else {
        return;
    };
    let now = Instant::now();
    // Schedule from this frame's deadline, so that oversleeping does not lower the frame rate.
    let start = next_frame_time.map_or(now, |next_frame_time| next_frame_time.max(now));
    std::thread::sleep(start - now);
    *next_frame_time = Some(start + Duration::from_secs(1) / fps_limit);
}
