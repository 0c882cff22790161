//! Converting the mixer's output to a device's sample rate, channel count and sample type.

use bevy::math::Vec2;
use cpal::{FromSample, Sample};

use super::{MixerOutput, mixer::SAMPLE_RATE};

/// A linear resampler. At the mixer's own rate it passes samples through unchanged.
pub struct Resampler {
    source: MixerOutput,
    channel_count: usize,
    /// Source frames for each device frame.
    step: f64,
    /// The two source frames around the next device frame.
    frames: [Vec2; 2],
    /// The next device frame's offset from `frames[0]`, in source frames.
    phase: f64,
}

impl Resampler {
    /// Creates a resampler for a device with this `sample_rate` and `channel_count`.
    pub fn new(source: MixerOutput, sample_rate: u32, channel_count: u16) -> Self {
        Self {
            source,
            channel_count: channel_count.max(1).into(),
            step: f64::from(SAMPLE_RATE) / f64::from(sample_rate.max(1)),
            frames: [Vec2::ZERO; 2],
            phase: 2.0,
        }
    }

    /// Fills an interleaved `buffer`. Mono is the mean of left and right, and channels after the
    /// second are silent.
    pub fn fill_buffer<T: Sample + FromSample<f32>>(&mut self, buffer: &mut [T]) {
        for device_frame in buffer.chunks_mut(self.channel_count) {
            let frame = self.read_frame();
            match device_frame {
                [left, right, others @ ..] => {
                    (*left, *right) = (T::from_sample(frame.x), T::from_sample(frame.y));
                    others.fill(T::EQUILIBRIUM);
                }
                mono => mono.fill(T::from_sample(frame.x.midpoint(frame.y))),
            }
        }
    }

    fn read_frame(&mut self) -> Vec2 {
        while self.phase >= 1.0 {
            let mut read_sample = || self.source.next().unwrap_or_default();
            self.frames = [self.frames[1], Vec2::new(read_sample(), read_sample())];
            self.phase -= 1.0;
        }
        let frame = self.frames[0].lerp(self.frames[1], self.phase as f32);
        self.phase += self.step;
        frame
    }
}
