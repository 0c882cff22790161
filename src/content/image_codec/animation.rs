//! Converts an animated GIF or WebP, in which each frame has its own duration, to a fixed rate.

use std::time::Duration;

use image::{Frames, RgbaImage};

use super::DecodeResult;
use crate::content::limits::{ANIMATION_PIXEL_BUDGET, MAX_ANIMATION_FRAMES};

/// Browsers show a frame with a duration of at most this many milliseconds for `DEFAULT_DURATION_MS`.
const MAX_IGNORED_DURATION_MS: u64 = 10;
const DEFAULT_DURATION_MS: u64 = 100;

/// Returns frames of equal duration, and their frame rate if there are several.
pub(super) fn collect_frames(frames: Frames) -> DecodeResult<(Vec<RgbaImage>, Option<f32>)> {
    let (mut images, mut durations) = (Vec::new(), Vec::new());
    let mut budget = ANIMATION_PIXEL_BUDGET;
    for frame in frames {
        if images.len() == MAX_ANIMATION_FRAMES {
            return Err(format!("it exceeds the limit of {MAX_ANIMATION_FRAMES} frames").into());
        }
        let frame = frame?;
        budget.consume(frame.buffer().pixels().len()).map_err(String::from)?;
        let duration_ms = Duration::from(frame.delay()).as_millis() as u64;
        let is_ignored = duration_ms <= MAX_IGNORED_DURATION_MS;
        durations.push(if is_ignored { DEFAULT_DURATION_MS } else { duration_ms });
        images.push(frame.into_buffer());
    }
    let pixel_count = images.first().ok_or("it has no frames")?.pixels().len() as u64;
    if images.len() == 1 {
        return Ok((images, None));
    }
    let max_count = images.len() as u64 + budget.get_remaining() / pixel_count;
    let repeats = compute_repeat_counts(&durations, max_count.min(MAX_ANIMATION_FRAMES as u64));
    let frames: Vec<RgbaImage> = (images.into_iter().zip(repeats))
        .flat_map(|(image, count)| std::iter::repeat_n(image, count as usize))
        .collect();
    let fps = 1000.0 * frames.len() as f32 / durations.iter().sum::<u64>() as f32;
    Ok((frames, Some(fps)))
}

/// Returns how often to repeat each frame to approximate `durations`: at least once, and at most
/// `max_count` times in total. `max_count` must be at least `durations.len()`.
fn compute_repeat_counts(durations: &[u64], max_count: u64) -> Vec<u64> {
    let mut period = durations.iter().copied().min().unwrap_or(DEFAULT_DURATION_MS);
    loop {
        let counts = durations.iter().map(|duration| ((duration + period / 2) / period).max(1));
        if counts.clone().sum::<u64>() <= max_count {
            return counts.collect();
        }
        period *= 2;
    }
}
