//! Idle detection, which skips ticks and rendering to reduce CPU usage.

use bevy::{
    prelude::*,
    utils::Duration,
    window::{RequestRedraw, WindowClosing, WindowResized},
};

use crate::{
    editor::EditorUiSet,
    input::DeviceState,
    menus::MenuStack,
    session::{ErrorList, FrameSet, Mode, Notice, Playback},
    sim::Stage,
    store::Settings,
    view::Layout,
};

/// Time without activity after which the game becomes idle.
const IDLE_TIMEOUT: Duration = Duration::from_millis(500);
/// Redraw interval while idle, for expiring notices and windows that were occluded.
const IDLE_REDRAW_INTERVAL: Duration = Duration::from_secs(3);

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<IdleState>();
    app.add_systems(Update, update_idle_state.after(FrameSet::Requests).before(FrameSet::Ticks));
    app.configure_sets(
        Update,
        FrameSet::Ticks.run_if(|idle_state: Res<IdleState>| !idle_state.is_idle),
    );
    app.configure_sets(
        Update,
        (FrameSet::Draw, FrameSet::Overlay, EditorUiSet)
            .run_if(|idle_state: Res<IdleState>| idle_state.should_draw),
    );
}

#[derive(Resource, Default)]
pub(super) struct IdleState {
    /// Whether the game is idle, so that the update rate can be reduced.
    pub is_idle: bool,
    /// Whether this frame is rendered.
    pub should_draw: bool,
    last_activity_time: Duration,
    last_draw_time: Duration,
}

fn update_idle_state(
    mut idle_state: ResMut<IdleState>,
    (mode, playback, menu, devices): (
        Res<Mode>,
        Option<Res<Playback>>,
        Res<MenuStack>,
        Res<DeviceState>,
    ),
    (stage, settings, layout, errors): (
        Option<Res<Stage>>,
        Res<Settings>,
        Res<Layout>,
        Res<ErrorList>,
    ),
    (mut notices, mut cursor_moves): (EventReader<Notice>, EventReader<CursorMoved>),
    (mut resize_events, mut close_events): (EventReader<WindowResized>, EventReader<WindowClosing>),
    (mut touches, time): (EventReader<TouchInput>, Res<Time<Real>>),
    mut redraw_requests: EventReader<RequestRedraw>,
) {
    let is_inactive = devices.is_window_inactive();
    let is_static =
        is_inactive || *mode == Mode::Paused || playback.is_some_and(|resource| resource.is_paused);
    let event_count = notices.read().count()
        + resize_events.read().count()
        + close_events.read().count()
        + redraw_requests.read().count();
    let has_input = cursor_moves.read().count() + touches.read().count() > 0
        || !(devices.just_pressed.is_empty() && devices.held.is_empty());
    let has_changed = stage.is_some_and(|resource| resource.is_changed())
        || settings.is_changed()
        || layout.is_changed()
        || errors.is_changed()
        || devices.was_reactivated;
    let now = time.elapsed();
    if !is_static || event_count > 0 || has_input || has_changed || menu.is_counting_down() {
        idle_state.last_activity_time = now;
    }
    idle_state.is_idle = now - idle_state.last_activity_time > IDLE_TIMEOUT;
    idle_state.should_draw = !idle_state.is_idle
        || !devices.is_occluded && now - idle_state.last_draw_time > IDLE_REDRAW_INTERVAL;
    if idle_state.should_draw {
        idle_state.last_draw_time = now;
    }
}
