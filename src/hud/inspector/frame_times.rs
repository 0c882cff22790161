//! The inspector's frame time history.

use std::collections::VecDeque;

use bevy::prelude::*;

use super::{StatRow, is_open};
use crate::{
    art::canvas::{Canvas, Type},
    hud::style::{BRASS, DIM, INK, PLAIN},
    session::{FrameTimer, FrameTimes},
};

/// The graph's height in pixels.
pub const GRAPH_HEIGHT: i32 = 36;
/// Capacity of the history, in frames.
const MAX_FRAME_COUNT: usize = 112;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<FrameTimeHistory>().add_systems(Last, record_frame_times.run_if(is_open));
}

#[derive(Resource, Default)]
pub struct FrameTimeHistory {
    /// Oldest first.
    frames: VecDeque<FrameTimes>,
}

fn record_frame_times(mut history: ResMut<FrameTimeHistory>, stopwatch: Res<FrameTimer>) {
    if history.frames.len() == MAX_FRAME_COUNT {
        history.frames.pop_front();
    }
    history.frames.push_back(stopwatch.latest_times);
}

impl FrameTimeHistory {
    fn compute_mean(&self, get_time: fn(&FrameTimes) -> f32) -> f32 {
        self.frames.iter().map(get_time).sum::<f32>() / self.frames.len().max(1) as f32
    }

    fn find_max_frame_time(&self) -> f32 {
        self.frames.iter().map(|frame| frame.total_ms).fold(0.0, f32::max)
    }

    pub fn build_stat_rows(&self) -> [StatRow; 3] {
        [
            ("Frame", format!("{:.1} ms", self.compute_mean(|frame| frame.total_ms)), PLAIN),
            ("Worst", format!("{:.1} ms", self.find_max_frame_time()), PLAIN),
            (
                "3D view",
                format!("{:.2} ms", self.compute_mean(|frame| frame.view_ms)),
                Type::new(BRASS),
            ),
        ]
    }

    /// Draws one bar per frame, with the 3D view's time at its base. Bars are scaled to the maximum
    /// frame time.
    pub fn draw_graph(&self, canvas: &mut Canvas, corner: IVec2, width: i32) {
        canvas.fill(corner, IVec2::new(width, GRAPH_HEIGHT), INK);
        let max_frame_time = self.find_max_frame_time();
        for (x, frame) in (0..width).rev().zip(self.frames.iter().rev()) {
            for (time, colour) in [(frame.total_ms, DIM), (frame.view_ms, BRASS)] {
                let height =
                    ((time / max_frame_time * GRAPH_HEIGHT as f32).ceil() as i32).min(GRAPH_HEIGHT);
                canvas.fill(
                    corner + IVec2::new(x, GRAPH_HEIGHT - height),
                    IVec2::new(1, height),
                    colour,
                );
            }
        }
    }
}
