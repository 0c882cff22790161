//! Measures the duration of each stage of a frame.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bevy::{
    prelude::*,
    utils::{Duration, Instant},
};

use super::FrameSet;

pub(super) fn plugin(app: &mut App) {
    let timer =
        FrameTimer { latest_times: default(), lap_start: Instant::now(), upload_nanos: default() };
    app.insert_resource(timer).add_systems(
        Update,
        (
            (|mut timer: ResMut<FrameTimer>| _ = timer.finish_lap()).before(FrameSet::Input),
            (|mut timer: ResMut<FrameTimer>| timer.latest_times.simulation_ms = timer.finish_lap())
                .after(FrameSet::Ticks)
                .before(FrameSet::Draw),
            (|mut timer: ResMut<FrameTimer>| timer.latest_times.view_ms = timer.finish_lap())
                .after(FrameSet::Draw)
                .before(FrameSet::Overlay),
            finish_frame.after(FrameSet::Overlay),
        ),
    );
}

/// The stage durations of one frame, in milliseconds.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FrameTimes {
    /// Total frame time, including Bevy's overhead and the wait for vsync.
    pub total_ms: f32,
    /// Input, loading and simulation ticks.
    pub simulation_ms: f32,
    pub view_ms: f32,
    pub hud_ms: f32,
    /// Texture uploads to the GPU.
    pub upload_ms: f32,
}

#[derive(Resource)]
pub(crate) struct FrameTimer {
    /// The latest measurement of each stage.
    pub latest_times: FrameTimes,
    lap_start: Instant,
    /// Atomic because uploads run in the render world, which has only shared access to this
    /// resource.
    upload_nanos: AtomicU64,
}

impl FrameTimer {
    pub fn measure_upload(&self, upload: impl FnOnce()) {
        let start = Instant::now();
        upload();
        self.upload_nanos.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
    }

    fn finish_lap(&mut self) -> f32 {
        let start = std::mem::replace(&mut self.lap_start, Instant::now());
        to_millis(self.lap_start - start)
    }
}

fn finish_frame(mut timer: ResMut<FrameTimer>, time: Res<Time<Real>>) {
    timer.latest_times.hud_ms = timer.finish_lap();
    timer.latest_times.upload_ms =
        to_millis(Duration::from_nanos(timer.upload_nanos.swap(0, Relaxed)));
    timer.latest_times.total_ms = to_millis(time.delta());
}

fn to_millis(duration: Duration) -> f32 {
    duration.as_secs_f32() * 1000.0
}
