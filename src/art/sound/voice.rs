//! A synthesiser voice: its parameters, and the rendering of one note.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::Deserialize;

use super::{
    SAMPLE_RATE, apply_saturation,
    filter::{Filter, FormantFilter, Vowels},
    normalise_peak,
    oscillator::{Oscillator, Waveform, sample_sine},
    seconds_to_samples,
};
use crate::diagnostic::{Fraction, InRange};

pub(super) type Seconds = InRange<f32, 0, 30>;
type Hertz = InRange<f32, 1, 11_000>;

/// Number of samples between updates of pitch and filter parameters.
const CONTROL_BLOCK_SAMPLES: usize = 16;
/// Minimum attack and release time, which prevents clicks.
const MIN_FADE_SECONDS: f32 = 0.0005;

/// Evenly spaced frequency keyframes in Hz, interpolated exponentially.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "Vec<Hertz>")]
struct FrequencyCurve(Vec<f32>);

impl TryFrom<Vec<Hertz>> for FrequencyCurve {
    type Error = &'static str;

    fn try_from(points: Vec<Hertz>) -> Result<Self, Self::Error> {
        match points.len() {
            1..=16 => Ok(Self(points.iter().map(|point| **point).collect())),
            _ => Err("expected 1 to 16 frequencies"),
        }
    }
}

impl FrequencyCurve {
    fn sample_frequency(&self, progress: f32) -> f32 {
        let (from, to, fraction) = find_segment(&self.0, progress);
        from * libm::powf(to / from, fraction)
    }
}

/// Returns the two `points` adjacent to `progress` (0 to 1), and the interpolation fraction between
/// them.
pub(super) fn find_segment<T: Copy>(points: &[T], progress: f32) -> (T, T, f32) {
    let last_index = points.len() - 1;
    let position = progress * last_index as f32;
    (points[position as usize], points[(position as usize + 1).min(last_index)], position.fract())
}

/// Parameters of one voice. `docs/sounds.md` documents each key.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Voice {
    // Timing
    pub at: Option<Vec<Seconds>>,
    pub notes: Option<String>,
    pub steps: Option<InRange<u8, 1, 16>>,
    pub length: Option<Seconds>,

    // Source
    wave: Waveform,
    pitch: Option<FrequencyCurve>,
    sweep: Option<Seconds>,
    detune: InRange<f32, 0, 24>,
    fm: [InRange<f32, 0, 20>; 2],
    vibrato: [InRange<f32, 0, 200>; 2],
    rasp: Fraction,
    breath: Fraction,

    // Filters
    lowpass: Option<FrequencyCurve>,
    bandpass: Option<FrequencyCurve>,
    highpass: Option<FrequencyCurve>,
    resonance: Fraction,
    vowels: Option<Vowels>,
    throat: Option<InRange<f32, 0, 3>>,
    drive: InRange<f32, 0, 20>,

    // Amplitude envelope
    volume: Option<InRange<f32, 0, 4>>,
    attack: Seconds,
    decay: Option<Seconds>,
    sustain: Fraction,
    release: Option<Seconds>,
    tremolo: [InRange<f32, 0, 200>; 2],
}

impl Voice {
    /// Returns the time from note-off to silence, in seconds.
    pub fn get_release_time(&self) -> f32 {
        self.release.map_or(0.02, |release| release.max(MIN_FADE_SECONDS))
    }

    /// Returns the peak amplitude of each note.
    pub fn get_volume(&self) -> f32 {
        self.volume.map_or(1.0, |volume| *volume)
    }

    /// Renders one note held for `duration` seconds. `pitch` is in Hz; `None` uses the voice's
    /// `pitch` curve.
    pub fn render_note(&self, pitch: Option<f32>, duration: f32, seed: u64) -> Vec<f32> {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut samples = vec![0.0; seconds_to_samples(duration + self.get_release_time())];
        let mut oscillators = [0.0, 0.37].map(|phase| Oscillator::new(self.wave, phase));
        let oscillator_count = if *self.detune > 0.0 { 2 } else { 1 };
        let ratios = [1.0, semitones_to_ratio(*self.detune)];
        let [mut lowpass, mut bandpass, mut highpass] = [Filter::default(); 3];
        let mut formant_filter = FormantFilter::default();
        let mut pitch_jitter = 0.0;

        for (index, block) in samples.chunks_mut(CONTROL_BLOCK_SAMPLES).enumerate() {
            let time = (index * CONTROL_BLOCK_SAMPLES) as f32 / SAMPLE_RATE as f32;
            let progress = (time / self.sweep.map_or(duration, |sweep| *sweep)).min(1.0);
            let sample_curve = |curve: &Option<FrequencyCurve>| {
                curve.as_ref().map(|curve| curve.sample_frequency(progress))
            };
            pitch_jitter += 0.2 * (rng.random_range(-1.0..1.0) - pitch_jitter);
            let vibrato_offset = match *self.vibrato[1] {
                0.0 => 0.0,
                depth => depth * sample_sine(*self.vibrato[0] * time) * (time * 6.0).min(1.0),
            };
            let frequency = pitch.or(sample_curve(&self.pitch)).unwrap_or(440.0)
                * semitones_to_ratio(vibrato_offset + 12.0 * *self.rasp * pitch_jitter);
            // The FM index follows the amplitude envelope, as in bells and brass instruments.
            let fm = [*self.fm[0], *self.fm[1] * self.compute_envelope(time, duration).sqrt()];

            for sample in block.iter_mut() {
                for (oscillator, ratio) in oscillators.iter_mut().zip(ratios).take(oscillator_count)
                {
                    *sample += oscillator.next_sample(frequency * ratio, fm, &mut rng);
                }
                if *self.breath > 0.0 {
                    *sample += *self.breath * (rng.random_range(-1.0..1.0) - *sample);
                }
            }
            if let Some(vowels) = &self.vowels {
                formant_filter.process_block(
                    block,
                    vowels,
                    progress,
                    self.throat.map_or(1.0, |size| *size),
                );
            }
            let filters = [
                (&mut lowpass, &self.lowpass),
                (&mut bandpass, &self.bandpass),
                (&mut highpass, &self.highpass),
            ];
            for (output_index, (filter, curve)) in filters.into_iter().enumerate() {
                if let Some(cutoff) = sample_curve(curve) {
                    filter.set_cutoff(cutoff, 1.4 - 1.35 * *self.resonance);
                    block
                        .iter_mut()
                        .for_each(|sample| *sample = filter.process_sample(*sample)[output_index]);
                }
            }
        }

        apply_saturation(&mut samples, *self.drive);
        for (index, sample) in samples.iter_mut().enumerate() {
            *sample *= self.compute_envelope(index as f32 / SAMPLE_RATE as f32, duration);
        }
        // Filter gain varies widely, so normalise to make `volume` alone determine the mix level.
        normalise_peak(&mut samples, self.get_volume());
        samples
    }

    fn compute_envelope(&self, time: f32, duration: f32) -> f32 {
        let attack = self.attack.max(MIN_FADE_SECONDS);
        let decay = self.decay.map_or(duration, |decay| *decay).max(MIN_FADE_SECONDS);
        let level = if time < attack {
            time / attack
        } else if *self.sustain == 1.0 {
            1.0
        } else {
            // Exponential decay to 1% in `decay` seconds.
            let decay_exponent = (4.6 * (time - attack) / decay).min(20.0);
            *self.sustain + (1.0 - *self.sustain) * libm::expf(-decay_exponent)
        };
        let release_gain = (1.0 - (time - duration) / self.get_release_time()).clamp(0.0, 1.0);
        // Most voices have no tremolo, and its sine would be a large share of their cost.
        let tremolo_depth = match self.tremolo[1].min(1.0) {
            0.0 => 0.0,
            depth => depth * (0.5 - 0.5 * sample_sine(*self.tremolo[0] * time + 0.25)),
        };
        level * release_gain * release_gain * (1.0 - tremolo_depth)
    }
}

/// Converts an interval in `semitones` to a frequency ratio.
pub(super) fn semitones_to_ratio(semitones: f32) -> f32 {
    libm::exp2f(semitones / 12.0)
}
