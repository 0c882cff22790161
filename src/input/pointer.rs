//! Filtering raw pointer events: duplicates from X11, and absolute positions reported as motion.

use bevy::utils::Duration;

use bevy::{
    input::{InputSystem, mouse::MouseMotion},
    prelude::*,
    window::PrimaryWindow,
};

/// An absolute report is a screen position in pixels or finer units, so on each axis it is at least
/// the cursor's position in the window. These fractions of that position are the thresholds for
/// entering and for leaving absolute mode.
const ABSOLUTE_ENTRY_RATIO: f32 = 0.9;
const ABSOLUTE_EXIT_RATIO: f32 = 0.5;
/// Raw motion up to `factor * cursor distance + margin` is consistent with a relative device.
const RELATIVE_MOTION_FACTOR: f32 = 2.0;
const RELATIVE_MOTION_MARGIN: f32 = 16.0;
/// Maximum delay between the press and the release of an X11 wheel button.
const WHEEL_RELEASE_TIMEOUT: Duration = Duration::from_millis(100);

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<PointerQuirks>().init_resource::<PointerMotion>();
    app.add_event::<CursorMoved>().add_systems(PreUpdate, read_pointer_motion.after(InputSystem));
}

/// Which pointer events the window system currently duplicates.
#[derive(Resource, Clone, Copy, Default)]
pub struct PointerQuirks {
    /// Every raw motion event is delivered twice, as on X11 during a pointer grab.
    pub duplicates_motion: bool,
    /// A wheel that is reported as buttons sends an event on both press and release, as on X11.
    pub may_duplicate_wheel: bool,
}

/// The pointer's filtered motion in this frame.
#[derive(Resource, Default)]
pub(super) struct PointerMotion {
    /// Motion rightwards and downwards: counts for a relative device, physical pixels for an absolute
    /// one.
    pub delta: Vec2,
    /// The last raw event, if its duplicate has yet to arrive.
    unpaired_report: Option<Vec2>,
    /// The cursor's last position in the window, in physical pixels.
    cursor_position: Option<Vec2>,
    /// Whether raw events hold positions, as from a tablet, a virtual machine or a remote desktop.
    is_absolute: bool,
}

fn read_pointer_motion(
    (mut raw_events, mut cursor_events): (EventReader<MouseMotion>, EventReader<CursorMoved>),
    window: Query<&Window, With<PrimaryWindow>>,
    quirks: Res<PointerQuirks>,
    mut motion: ResMut<PointerMotion>,
) {
    let (mut raw_sum, mut last_report) = (Vec2::ZERO, None);
    for &MouseMotion { delta } in raw_events.read() {
        if motion.unpaired_report.take() != Some(delta) {
            motion.unpaired_report = quirks.duplicates_motion.then_some(delta);
            (raw_sum, last_report) = (raw_sum + delta, Some(delta));
        }
    }

    let scale_factor = window.get_single().map_or(1.0, Window::scale_factor);
    let has_cursor_moved = !cursor_events.is_empty();
    let (mut cursor_delta, mut cursor_distance) = (Vec2::ZERO, 0.0);
    for event in cursor_events.read() {
        let position = event.position * scale_factor;
        let step = position - motion.cursor_position.replace(position).unwrap_or(position);
        cursor_delta += step;
        cursor_distance += step.length();
    }

    // No event identifies its device, so the mode is inferred by comparing the two event streams.
    if let (Some(report), Some(position)) = (last_report, motion.cursor_position) {
        let position = position.max(Vec2::ZERO);
        motion.is_absolute = if motion.is_absolute {
            // An axis that has not changed is reported as 0.
            (report.cmpge(position * ABSOLUTE_EXIT_RATIO) | report.cmpeq(Vec2::ZERO)).all()
        } else {
            let max_relative = RELATIVE_MOTION_FACTOR * cursor_distance + RELATIVE_MOTION_MARGIN;
            has_cursor_moved
                && report.cmpgt(position * ABSOLUTE_ENTRY_RATIO).all()
                && raw_sum.length() > max_relative
        };
    }
    motion.delta = if motion.is_absolute { cursor_delta } else { raw_sum };
}

/// Drops the second event of each press and release pair of an X11 wheel button.
///
/// A wheel that is reported as a scroll axis sends one identical event for each notch. Events are
/// therefore paired only until one proves to have no duplicate.
#[derive(Default)]
pub(super) struct WheelFilter {
    /// The delta and arrival time of the last event, if its duplicate has yet to arrive.
    unpaired_event: Option<(f32, Duration)>,
    is_scroll_axis: bool,
}

impl WheelFilter {
    /// Records an event of `delta` lines at time `now`, and returns whether to drop it.
    pub fn is_duplicate(&mut self, delta: f32, now: Duration) -> bool {
        if self.is_scroll_axis || delta.abs() != 1.0 {
            return false;
        }
        let is_duplicate = self.unpaired_event.take().is_some_and(|(first, _)| first == delta);
        self.unpaired_event = (!is_duplicate).then_some((delta, now));
        is_duplicate
    }

    /// Call after each frame's events, so that a slow frame cannot separate a pair.
    pub fn expire_unpaired_event(&mut self, now: Duration) {
        let expired = self.unpaired_event.take_if(|(_, time)| now - *time > WHEEL_RELEASE_TIMEOUT);
        self.is_scroll_axis |= expired.is_some();
    }
}
