//! Resampling of a clip to the mixer's sample rate.

use super::mixer::SAMPLE_RATE;
use crate::art::sound::Clip;

/// A playback position in a clip, in seconds.
#[derive(Clone, Copy, Default)]
pub(super) struct Playhead(f64);

impl Playhead {
    pub fn from_seconds(seconds: f64) -> Self {
        Self(seconds)
    }

    /// Returns the played fraction of `clip`. At 1 or more, the clip has ended or looped.
    pub fn get_progress(self, clip: &Clip) -> f32 {
        ((self.0 * f64::from(clip.sample_rate) + 1.0) / clip.samples.len() as f64) as f32
    }

    /// Returns the next sample of a non-looping `clip` played at `speed`.
    pub fn next_sample(&mut self, clip: &Clip, speed: f64) -> f32 {
        self.interpolate_and_advance(clip.sample_rate, speed, |index| clip.samples.get(index))
    }

    /// Returns the next sample of a looping `clip`.
    pub fn next_looping_sample(&mut self, clip: &Clip) -> f32 {
        self.interpolate_and_advance(clip.sample_rate, 1.0, |index| {
            clip.samples.get(index.checked_rem(clip.samples.len())?)
        })
    }

    /// Returns the Catmull-Rom interpolation of the four nearest samples, and advances by one
    /// output frame at `speed`.
    fn interpolate_and_advance<'a>(
        &mut self,
        clip_rate: u32,
        speed: f64,
        get_sample: impl Fn(usize) -> Option<&'a f32>,
    ) -> f32 {
        let position = self.0 * f64::from(clip_rate);
        self.0 += speed / f64::from(SAMPLE_RATE);
        let index = position as usize;
        let fraction = (position - index as f64) as f32;
        let taps = [index.saturating_sub(1), index, index + 1, index + 2]
            .map(|tap_index| get_sample(tap_index).copied().unwrap_or(0.0));
        interpolate_samples(taps, fraction)
    }
}

/// Returns the Catmull-Rom interpolation at `fraction` of the way from `b` to `c`.
pub(super) fn interpolate_samples([a, b, c, d]: [f32; 4], fraction: f32) -> f32 {
    let curve = 2.0 * a - 5.0 * b + 4.0 * c - d + fraction * (3.0 * (b - c) + d - a);
    b + 0.5 * fraction * (c - a + fraction * curve)
}
