//! State-variable and formant filters.

use std::f32::consts::PI;

use glam::Vec3;
use serde::Deserialize;

use super::{SAMPLE_RATE, voice::find_segment};

/// A two-pole state-variable filter that stays stable under fast cutoff modulation.
#[derive(Clone, Copy, Default)]
pub(super) struct Filter {
    gain: f32,
    damping: f32,
    state: [f32; 2],
}

impl Filter {
    /// Sets the cutoff to `frequency` Hz. A `damping` of 1.4 gives a flat response; lower values
    /// resonate.
    pub fn set_cutoff(&mut self, frequency: f32, damping: f32) {
        self.gain = libm::tanf(PI * (frequency / SAMPLE_RATE as f32).min(0.48));
        self.damping = damping;
    }

    /// Filters one `input` sample and returns the `[low-pass, band-pass, high-pass]` outputs.
    pub fn process_sample(&mut self, input: f32) -> [f32; 3] {
        let Self { gain, damping, state } = *self;
        let high =
            (input - (damping + gain) * state[0] - state[1]) / (1.0 + gain * (damping + gain));
        let band = gain * high + state[0];
        let low = gain * band + state[1];
        self.state = [gain * high + band, gain * band + low];
        [low, band, high]
    }
}

/// A vowel sequence, stored as the first three formant frequencies of each vowel in Hz.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Vowels(Vec<Vec3>);

impl TryFrom<String> for Vowels {
    type Error = &'static str;

    fn try_from(letters: String) -> Result<Self, Self::Error> {
        const ERROR_MESSAGE: &str = "expected 1 to 16 of the letters a, e, i, o and u";
        let formants = |letter| match letter {
            'a' => Ok(Vec3::new(730.0, 1120.0, 2450.0)),
            'e' => Ok(Vec3::new(530.0, 1800.0, 2500.0)),
            'i' => Ok(Vec3::new(300.0, 2250.0, 3000.0)),
            'o' => Ok(Vec3::new(520.0, 850.0, 2400.0)),
            'u' => Ok(Vec3::new(320.0, 800.0, 2250.0)),
            _ => Err(ERROR_MESSAGE),
        };
        match letters.len() {
            1..=16 => letters.chars().map(formants).collect::<Result<_, _>>().map(Self),
            _ => Err(ERROR_MESSAGE),
        }
    }
}

/// Three parallel band-pass filters, one per formant.
#[derive(Default)]
pub(super) struct FormantFilter([Filter; 3]);

impl FormantFilter {
    /// Filters `block` with the formants of `vowels` interpolated at `progress` (0 to 1). A
    /// `tract_scale` above 1 lowers the formants.
    pub fn process_block(
        &mut self,
        block: &mut [f32],
        vowels: &Vowels,
        progress: f32,
        tract_scale: f32,
    ) {
        let (from, to, fraction) = find_segment(&vowels.0, progress);
        let formants = from.lerp(to, fraction) / tract_scale.max(0.25);
        for (filter, frequency) in self.0.iter_mut().zip(formants.to_array()) {
            filter.set_cutoff(frequency, 0.14);
        }
        for sample in block {
            let [first, second, third] =
                self.0.each_mut().map(|filter| filter.process_sample(*sample)[1]);
            *sample = first - 0.9 * second + 0.6 * third;
        }
    }
}
