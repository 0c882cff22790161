//! Oscillators: the signal sources of voices.

use std::{collections::VecDeque, f32::consts::TAU};

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use serde::Deserialize;

use super::SAMPLE_RATE;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Waveform {
    #[default]
    Sine,
    Triangle,
    Saw,
    Square,
    /// A pulse wave with a 20% duty cycle.
    Pulse,
    /// A Karplus-Strong plucked string.
    Pluck,
    Noise,
    /// Random impulses, at an average rate per second equal to the pitch.
    Crackle,
}

pub(super) struct Oscillator {
    waveform: Waveform,
    /// Phase in cycles, from 0 to 1.
    phase: f32,
    modulator_phase: f32,
    /// Delay line of the `Pluck` waveform.
    delay_line: VecDeque<f32>,
}

impl Oscillator {
    pub fn new(waveform: Waveform, phase: f32) -> Self {
        Self { waveform, phase, modulator_phase: 0.0, delay_line: VecDeque::new() }
    }

    /// Returns the next sample at `frequency` Hz. `Sine` is phase-modulated by a sine at `ratio`
    /// times `frequency`, with an amplitude of `depth` radians.
    #[inline]
    pub fn next_sample(
        &mut self,
        frequency: f32,
        [ratio, depth]: [f32; 2],
        rng: &mut ChaCha8Rng,
    ) -> f32 {
        let phase_increment = (frequency / SAMPLE_RATE as f32).clamp(1e-5, 0.48);
        let phase = self.phase;
        self.phase = wrap_phase(phase + phase_increment);
        let pulse = |width: f32| {
            sample_sawtooth(wrap_phase(phase + width), phase_increment)
                - sample_sawtooth(phase, phase_increment)
        };
        match self.waveform {
            Waveform::Sine if ratio == 0.0 => sample_sine(phase),
            Waveform::Sine => {
                self.modulator_phase = wrap_phase(self.modulator_phase + phase_increment * ratio);
                sample_sine(phase + depth / TAU * sample_sine(self.modulator_phase))
            }
            Waveform::Triangle => 1.0 - 4.0 * (wrap_phase(phase + 0.25) - 0.5).abs(),
            Waveform::Saw => sample_sawtooth(phase, phase_increment),
            Waveform::Square => pulse(0.5),
            Waveform::Pulse => pulse(0.2),
            Waveform::Pluck => self.next_pluck_sample(1.0 / phase_increment, rng),
            Waveform::Noise => rng.random_range(-1.0..1.0),
            Waveform::Crackle if rng.random::<f32>() < phase_increment => {
                rng.random_range(-1.0..1.0)
            }
            Waveform::Crackle => 0.0,
        }
    }

    /// Returns the next Karplus-Strong sample: an excitation circulating in a low-pass-filtered
    /// delay line of `period` samples.
    fn next_pluck_sample(&mut self, period: f32, rng: &mut ChaCha8Rng) -> f32 {
        // Averaging two adjacent samples shortens the delay by half a sample.
        let delay_samples = period + 0.5;
        if self.delay_line.is_empty() {
            let length = delay_samples.ceil() as usize;
            let excitation =
                |index| index as f32 / length as f32 - 0.5 + rng.random_range(-0.2..0.2);
            self.delay_line = (0..length).map(excitation).collect();
        }
        let fractional_delay = (self.delay_line.len() as f32 - delay_samples).clamp(0.0, 1.0);
        let [first, second, third] = [0, 1, 2].map(|index| self.delay_line[index]);
        self.delay_line.pop_front();
        self.delay_line.push_back(0.5 * (first + second + fractional_delay * (third - first)));
        first
    }
}

/// Returns the fractional part of a small `phase`, without the library call of `f32::fract`.
fn wrap_phase(phase: f32) -> f32 {
    if phase < 1.0 { phase } else { phase - phase as i32 as f32 }
}

/// Returns the sine of `phase`, which is in cycles.
pub(super) fn sample_sine(phase: f32) -> f32 {
    libm::sinf(phase * TAU)
}

/// Returns a sawtooth sample, anti-aliased by PolyBLEP over one sample on each side of the
/// discontinuity.
fn sample_sawtooth(phase: f32, phase_increment: f32) -> f32 {
    let blep_after = (1.0 - phase / phase_increment).max(0.0);
    let blep_before = (1.0 - (1.0 - phase) / phase_increment).max(0.0);
    2.0 * phase - 1.0 + blep_after * blep_after - blep_before * blep_before
}
