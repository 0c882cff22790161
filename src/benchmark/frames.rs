//! Benchmarks the renderer.

use std::hint::black_box;

use bevy::prelude::*;
use serde::Serialize;

use super::{BenchmarkCase, PassTimings, measure_ms};
use crate::view::{self, Film, Viewpoint};

/// Rendering times, in milliseconds per frame, and the conditions that they were measured in.
#[derive(Clone, Copy, Serialize)]
pub struct FrameTiming {
    #[serde(rename = "ms_per_frame")]
    pub mean_ms: f64,
    /// The frame time of the slowest pose.
    pub worst_ms: f64,
    /// The time to clear the frame buffer, as a baseline.
    #[serde(rename = "fill_ms")]
    pub clear_ms: f64,
    pub width: i32,
    pub height: i32,
    pub threads: usize,
    #[serde(rename = "poses")]
    pub pose_count: usize,
}

/// Measures frame times by repeatedly rendering the view from each of `poses`.
pub fn measure_frames(
    world: &mut World,
    case: Option<BenchmarkCase>,
    poses: &[Viewpoint],
) -> FrameTiming {
    case.inspect(|case| case.animate_lights(world));
    let mut run_pass = || {
        let time_frame = |viewpoint: &Viewpoint| {
            viewpoint.place_player(world);
            measure_ms(|| view::draw(world))
        };
        poses.iter().map(time_frame).collect()
    };
    // Warm-up pass: the first pass also bakes the assets that become visible.
    run_pass();
    let frame_timings = PassTimings::measure_passes(250.0, run_pass);

    let mut frame_buffer = world.resource_mut::<Film>();
    let clear_timings = PassTimings::measure_passes(10.0, || {
        vec![measure_ms(|| black_box(&mut frame_buffer.canvas).clear())]
    });
    FrameTiming {
        mean_ms: frame_timings.mean_ms,
        worst_ms: frame_timings.get_worst_ms(),
        clear_ms: clear_timings.mean_ms,
        width: frame_buffer.canvas.size().x,
        height: frame_buffer.canvas.size().y,
        threads: frame_buffer.renderer.threads(),
        pose_count: poses.len(),
    }
}
