//! Reverb, implemented as a feedback delay network of four delay lines.

use glam::Vec4;

use super::{SAMPLE_RATE, filter::Filter, seconds_to_samples};

/// Delay lengths in samples. They are prime so that echoes do not coincide.
const DELAY_LENGTHS: [usize; 4] = [709, 941, 1259, 1567];
const DIFFUSER_LENGTHS: [usize; 3] = [67, 173, 281];
/// Cutoff of the high-pass filter that removes DC offset and rumble.
const HIGHPASS_CUTOFF_HZ: f32 = 25.0;

/// Adds reverb with `wet_gain` and a decay time of `decay_seconds`, and removes DC offset.
pub(super) fn apply_reverb(
    samples: &mut [f32],
    wet_gain: f32,
    decay_seconds: f32,
    is_looping: bool,
) {
    let mut effect = RoomEffect::new(wet_gain, decay_seconds);
    if is_looping {
        // Prime the reverb with the end of the loop, so that its tail continues into the start.
        for &dry in
            &samples[samples.len().saturating_sub(seconds_to_samples(decay_seconds + 0.5))..]
        {
            effect.process_sample(dry);
        }
    }
    for sample in samples {
        *sample = effect.process_sample(*sample);
    }
}

/// Reverb followed by the removal of DC offset.
pub(super) struct RoomEffect {
    reverb: Reverb,
    wet_gain: f32,
    highpass: Filter,
}

impl RoomEffect {
    pub fn new(wet_gain: f32, decay_seconds: f32) -> Self {
        let mut highpass = Filter::default();
        highpass.set_cutoff(HIGHPASS_CUTOFF_HZ, 1.4);
        Self { reverb: Reverb::new(decay_seconds), wet_gain, highpass }
    }

    #[inline]
    pub fn process_sample(&mut self, dry: f32) -> f32 {
        self.highpass.process_sample(dry + self.wet_gain * self.reverb.process_sample(dry))[2]
    }
}

struct DelayLine {
    samples: Vec<f32>,
    write_index: usize,
}

impl DelayLine {
    fn new(length: usize) -> Self {
        Self { samples: vec![0.0; length], write_index: 0 }
    }

    fn read_sample(&self) -> f32 {
        self.samples[self.write_index]
    }

    fn write_sample(&mut self, sample: f32) {
        self.samples[self.write_index] = sample;
        self.write_index =
            if self.write_index + 1 < self.samples.len() { self.write_index + 1 } else { 0 };
    }
}

struct Reverb {
    diffusers: [DelayLine; 3],
    delays: [DelayLine; 4],
    /// Feedback gain per pass through each delay line.
    feedback: Vec4,
    /// Low-pass-filtered output of each delay line, which models high-frequency absorption.
    lowpass_state: Vec4,
}

impl Reverb {
    fn new(decay_seconds: f32) -> Self {
        let feedback_gain =
            |length| libm::powf(0.001, length as f32 / SAMPLE_RATE as f32 / decay_seconds);
        Self {
            diffusers: DIFFUSER_LENGTHS.map(DelayLine::new),
            delays: DELAY_LENGTHS.map(DelayLine::new),
            feedback: DELAY_LENGTHS.map(feedback_gain).into(),
            lowpass_state: Vec4::ZERO,
        }
    }

    fn process_sample(&mut self, dry: f32) -> f32 {
        // The small offset keeps the decaying tail out of the subnormal range, where arithmetic is
        // slow.
        let mut input = dry + 1e-12;
        for diffuser in &mut self.diffusers {
            let stored = input + 0.6 * diffuser.read_sample();
            input = diffuser.read_sample() - 0.6 * stored;
            diffuser.write_sample(stored);
        }
        self.lowpass_state =
            self.lowpass_state.lerp(self.delays.each_ref().map(DelayLine::read_sample).into(), 0.6);
        let [a, b, c, d] = (self.lowpass_state * self.feedback * 0.5).to_array();
        let mixed = [a + b + c + d, a - b + c - d, a + b - c - d, a - b - c + d];
        for (delay, sample) in self.delays.iter_mut().zip(mixed) {
            delay.write_sample(input + sample);
        }
        0.5 * self.lowpass_state.element_sum()
    }
}
