//! `raykeep replay --time`: logs frame times measured in the windowed game.

use bevy::prelude::*;

use super::context::print_line;
use crate::session::{FrameTimer, FrameTimes, Playback};

/// Interval between log lines, in seconds.
const LOG_INTERVAL_SECONDS: f32 = 60.0;

pub(super) fn plugin(app: &mut App) {
    print_line("Milliseconds a frame, as mean/99th percentile/worst");
    app.add_systems(Last, log_frame_times);
}

fn log_frame_times(
    (frame_timer, playback): (Res<FrameTimer>, Option<Res<Playback>>),
    (mut frames, mut elapsed): (Local<Vec<FrameTimes>>, Local<f32>),
    mut exit: EventWriter<AppExit>,
) {
    frames.push(frame_timer.latest_times);
    *elapsed += frame_timer.latest_times.total_ms / 1000.0;
    let is_finished = playback.is_none_or(|playback| playback.position == playback.length);
    if is_finished || *elapsed >= LOG_INTERVAL_SECONDS {
        let stages: [(&str, fn(&FrameTimes) -> f32); 5] = [
            ("rules", |frame| frame.simulation_ms),
            ("view", |frame| frame.view_ms),
            ("hud", |frame| frame.hud_ms),
            ("upload", |frame| frame.upload_ms),
            ("whole", |frame| frame.total_ms),
        ];
        let stages = stages
            .map(|(name, get_time)| format_statistics(name, frames.iter().map(get_time).collect()));
        print_line(format!("{} frames: {}", frames.len(), stages.join("  ")));
        (*frames, *elapsed) = default();
    }
    exit.send_batch(is_finished.then_some(AppExit::Success));
}

fn format_statistics(name: &str, mut times: Vec<f32>) -> String {
    times.sort_by(f32::total_cmp);
    let mean = times.iter().sum::<f32>() / times.len() as f32;
    let (percentile_99, max) = (times[times.len() * 99 / 100], times[times.len() - 1]);
    format!("{name} {mean:.3}/{percentile_99:.3}/{max:.2}")
}
