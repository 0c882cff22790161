//! The replay playback bar and its input handling.

use bevy::prelude::*;

use super::{
    MenuStack, art,
    navigation_input::{MenuInput, MenuInputQueue},
    page_layout::make_rect,
    text::draw_prompts,
};
use crate::{
    art::canvas::{Align, Type},
    hud::{
        Overlay,
        style::{ALARM, BRASS, PLAIN, QUIET, plate},
    },
    input::{DeviceKind, DeviceState},
    session::{Control, Playback, Request},
    store::Way,
    view::Layout,
};

const BAR_SIZE: IVec2 = IVec2::new(300, 43);
/// Seek distance for one press of left or right.
const SKIP_SECONDS: f32 = 5.0;
/// Time without input after which the bar is hidden.
const AUTO_HIDE_SECONDS: f32 = 3.0;

/// Seconds of playback since the last input.
#[derive(Resource, Default)]
pub(super) struct IdleTimer(f32);

/// Returns the bar's rectangle, directly above the HUD panel.
fn get_bar_rect(layout: &Layout) -> IRect {
    let screen_size = layout.hud.as_ivec2();
    let size = BAR_SIZE.min(screen_size);
    make_rect(IVec2::new((screen_size.x - size.x) / 2, (screen_size.y - size.y - 39).max(0)), size)
}

fn get_track_rect(bar: IRect) -> IRect {
    make_rect(bar.min + IVec2::new(8, 18), IVec2::new(bar.width() - 16, 7))
}

pub(super) fn handle_playback_input(
    (playback, queue, menu): (Option<Res<Playback>>, Res<MenuInputQueue>, Res<MenuStack>),
    (layout, time, mut idle_timer): (Res<Layout>, Res<Time<Real>>, ResMut<IdleTimer>),
    mut requests: EventWriter<Request>,
) {
    let Some(playback) = playback.filter(|_| menu.screens.is_empty()) else {
        return idle_timer.0 = 0.0;
    };
    let is_idle = queue.inputs.is_empty() && !playback.is_paused && !playback.is_desynced;
    idle_timer.0 = if is_idle { idle_timer.0 + time.delta_seconds() } else { 0.0 };
    let track = get_track_rect(get_bar_rect(&layout));
    for &menu_input in &queue.inputs {
        requests.send(Request::Replay(match menu_input {
            MenuInput::Click(position) | MenuInput::Drag(position)
                if track.inflate(5).contains(position) =>
            {
                Control::Seek(
                    ((position.x - track.min.x) as f32 / track.width().max(1) as f32)
                        .clamp(0.0, 1.0),
                )
            }
            MenuInput::Accept | MenuInput::Click(_) => Control::TogglePause,
            MenuInput::Move(Way::Up) | MenuInput::Scroll(..0) => Control::Faster,
            MenuInput::Move(Way::Down) | MenuInput::Scroll(_) => Control::Slower,
            MenuInput::Move(Way::Left) => Control::Skip(-SKIP_SECONDS),
            MenuInput::Move(Way::Right) => Control::Skip(SKIP_SECONDS),
            MenuInput::Jump(isize::MIN) => Control::Seek(0.0),
            MenuInput::Jump(isize::MAX) => Control::Seek(1.0),
            MenuInput::Jump(row_delta) => Control::Skip(row_delta.signum() as f32 * 60.0),
            MenuInput::Digit(tenths) => Control::Seek(f32::from(tenths) / 10.0),
            _ => continue,
        }));
    }
}

pub(super) fn draw_playback_bar(
    mut overlay: ResMut<Overlay>,
    (playback, menu, idle_timer): (Option<Res<Playback>>, Res<MenuStack>, Res<IdleTimer>),
    (layout, devices): (Res<Layout>, Res<DeviceState>),
) {
    let Some(playback) =
        playback.filter(|_| menu.screens.is_empty() && idle_timer.0 < AUTO_HIDE_SECONDS)
    else {
        return;
    };
    let (bar, track) = (get_bar_rect(&layout), get_track_rect(get_bar_rect(&layout)));
    plate(&mut overlay, bar.min, bar.size());
    let progress = playback.position.seconds() / playback.length.seconds().max(f32::EPSILON);
    art::draw_progress_bar(&mut overlay, track.min, track.size(), progress);

    let y = bar.min.y + 7;
    let icon = if playback.is_paused { "||" } else { "▶" };
    overlay.text(track.min.with_y(y), icon, Type::new(BRASS));
    overlay.text(track.min.with_y(y) + IVec2::X * 10, &format!("{}×", playback.speed), PLAIN);
    let (state, style) = if playback.is_desynced {
        ("Differs from the recording", ALARM)
    } else {
        ("Replay", QUIET)
    };
    overlay.text(bar.center().with_y(y), state, style.aligned(Align::Centre));
    let time = format!("{} / {}", playback.position.clock(), playback.length.clock());
    overlay.text(track.max.with_y(y), &time, PLAIN.aligned(Align::Right));

    let [pause_key, seek_key, speed_key, menu_key] = match devices.last_device {
        DeviceKind::Keyboard => ["Space", "← →", "↑ ↓", "Esc"],
        DeviceKind::Mouse => ["Click", "Drag", "Wheel", "Middle"],
        DeviceKind::Gamepad => ["A", "← →", "↑ ↓", "Start"],
        DeviceKind::Touch => ["Tap", "Drag", "", ""],
    };
    let toggle_label = if playback.is_paused { "Play" } else { "Pause" };
    let prompt_list =
        [(pause_key, toggle_label), (seek_key, "Seek"), (speed_key, "Speed"), (menu_key, "Menu")];
    let prompt_list: Vec<_> = prompt_list.into_iter().filter(|(key, _)| !key.is_empty()).collect();
    draw_prompts(&mut overlay, bar.center().with_y(bar.min.y + 29), &prompt_list);
}
