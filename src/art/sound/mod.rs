//! Sound effect and music synthesis from recipes.
//!
//! A recipe is a set of voices. Each plays once, at listed times or from a note sequence. The mix
//! passes through saturation and reverb, and is normalised to the recipe's `volume`.
//! A recipe with `sections` is long music, which is synthesised as it plays.

mod arrangement;
mod filter;
mod notation;
mod oscillator;
mod reverb;
mod sequencer;
mod stream;
mod voice;

use std::collections::BTreeMap;

use serde::Deserialize;

pub(crate) use self::stream::SampleStream;
use self::{
    arrangement::{Arrangement, Section},
    notation::Patterns,
    sequencer::Track,
    voice::Voice,
};
use crate::diagnostic::{Fault, InRange};

/// Sample rate of all synthesised audio, in Hz.
pub(crate) const SAMPLE_RATE: u32 = 24_000;
const MAX_VOICES: usize = 32;
const MAX_DURATION_SECONDS: f32 = 120.0;
/// Maximum total duration of a recipe's notes in seconds. Bounds the rendering time.
const MAX_NOTE_SECONDS: f32 = 1200.0;
const MAX_CAPTION_CHARS: usize = 60;

/// A buffer of mono audio samples.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    /// Sample values from -1 to 1.
    pub samples: Vec<f32>,
    /// Sample rate in Hz.
    pub sample_rate: u32,
}

impl Clip {
    /// A clip with no samples.
    pub(crate) const EMPTY: Self = Self { samples: Vec::new(), sample_rate: 1 };
}

/// Synthesis parameters of one sound, deserialised from `sounds/<name>.toml`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Recipe {
    /// Closed-caption text for the sound.
    pub caption: Option<String>,
    /// Peak amplitude after normalisation.
    volume: InRange<f32, 0, 1>,
    drive: InRange<f32, 0, 20>,
    reverb: InRange<f32, 0, 2>,
    /// Reverb decay time in seconds.
    room: InRange<f32, 0, 6>,
    /// Beats per minute.
    tempo: InRange<f32, 20, 600>,
    #[serde(rename = "loop")]
    loops: bool,
    voices: BTreeMap<String, Voice>,
    /// Named sequences that other sequences include.
    patterns: BTreeMap<String, String>,
    sections: Vec<Section>,
}

impl Default for Recipe {
    fn default() -> Self {
        Self {
            caption: None,
            volume: InRange(0.7),
            drive: InRange(0.0),
            reverb: InRange(0.0),
            room: InRange(0.6),
            tempo: InRange(120.0),
            loops: false,
            voices: BTreeMap::new(),
            patterns: BTreeMap::new(),
            sections: Vec::new(),
        }
    }
}

impl Recipe {
    /// Returns the first validation error, without rendering.
    pub fn validate_parameters(&self) -> Result<(), Fault> {
        if self.caption.as_ref().is_some_and(|text| text.chars().count() > MAX_CAPTION_CHARS) {
            let message = format!("`caption` must have at most {MAX_CAPTION_CHARS} characters");
            return Err(Fault::new("caption", message));
        }
        if self.has_sections() {
            Arrangement::new(self).map(drop)
        } else {
            self.build_tracks().map(drop)
        }
    }

    /// Synthesises the sound. The clip is empty if [`Recipe::validate_parameters`] fails.
    pub fn render_clip(&self) -> Clip {
        let samples = if self.has_sections() {
            Arrangement::new(self).map(|arrangement| SampleStream::render_loop(self, arrangement))
        } else {
            self.build_tracks().map(|tracks| self.mix_tracks(&tracks))
        };
        Clip { samples: samples.unwrap_or_default(), sample_rate: SAMPLE_RATE }
    }

    pub(crate) fn has_sections(&self) -> bool {
        !self.sections.is_empty()
    }

    /// Returns the samples from `start_time` seconds on, or `None` unless the recipe is valid and
    /// has sections.
    pub(crate) fn open_stream(&self, start_time: f32) -> Option<SampleStream<'_>> {
        let arrangement = self.has_sections().then(|| Arrangement::new(self))?.ok()?;
        Some(SampleStream::new(self, arrangement, start_time))
    }

    /// Returns the first `duration` seconds of [`Recipe::open_stream`], with a fade-out.
    pub(crate) fn render_excerpt(&self, duration: f32) -> Option<Clip> {
        let mut samples: Vec<f32> =
            self.open_stream(0.0)?.take(seconds_to_samples(duration)).collect();
        apply_fade_out(&mut samples, 1.0);
        Some(Clip { samples, sample_rate: SAMPLE_RATE })
    }

    fn validate_voice_count(&self) -> Result<(), Fault> {
        if !(1..=MAX_VOICES).contains(&self.voices.len()) {
            return Err(Fault::new("voices", format!("expected 1 to {MAX_VOICES} voices")));
        }
        Ok(())
    }

    fn build_tracks(&self) -> Result<Vec<Track<'_>>, Fault> {
        self.validate_voice_count()?;
        let patterns = Patterns::parse_all(&self.patterns)?;
        let mut tracks = (self.voices.iter())
            .map(|(name, voice)| Track::new(name, voice, *self.tempo, &patterns))
            .collect::<Result<Vec<_>, _>>()?;
        let duration = self.compute_duration(&tracks);
        if duration > MAX_DURATION_SECONDS {
            return Err(Fault::new(
                "voices",
                format!("duration must be at most {MAX_DURATION_SECONDS} seconds"),
            ));
        }
        if self.loops {
            for track in &mut tracks {
                track.repeat_to_fill(duration)?;
            }
        }
        if tracks.iter().map(Track::sum_note_durations).sum::<f32>() > MAX_NOTE_SECONDS {
            let message = format!("total note duration exceeds {MAX_NOTE_SECONDS} seconds");
            return Err(Fault::new("voices", message));
        }
        Ok(tracks)
    }

    /// Returns the duration in seconds. In a loop, release tails wrap to the start and add no time.
    fn compute_duration(&self, tracks: &[Track]) -> f32 {
        if self.loops {
            tracks.iter().map(Track::get_period).fold(0.0, f32::max)
        } else {
            let reverb_tail = if *self.reverb > 0.0 { *self.room * 0.6 } else { 0.0 };
            tracks.iter().map(Track::get_end_time).fold(0.0, f32::max) + reverb_tail + 0.02
        }
    }

    fn mix_tracks(&self, tracks: &[Track]) -> Vec<f32> {
        let mut samples = vec![0.0; seconds_to_samples(self.compute_duration(tracks)).max(1)];
        for track in tracks {
            track.mix_into(&mut samples);
        }
        apply_saturation(&mut samples, *self.drive);
        reverb::apply_reverb(&mut samples, *self.reverb, *self.room, self.loops);
        if !self.loops {
            apply_fade_out(&mut samples, 0.02);
        }
        normalise_peak(&mut samples, *self.volume);
        samples
    }
}

fn seconds_to_samples(seconds: f32) -> usize {
    (seconds * SAMPLE_RATE as f32).round() as usize
}

/// Fades the last `duration` seconds of `samples` linearly to silence.
fn apply_fade_out(samples: &mut [f32], duration: f32) {
    let fade_samples = seconds_to_samples(duration);
    for (reverse_index, sample) in samples.iter_mut().rev().take(fade_samples).enumerate() {
        *sample *= reverse_index as f32 / fade_samples as f32;
    }
}

/// Scales `samples` so that the maximum amplitude equals `peak`.
fn normalise_peak(samples: &mut [f32], peak: f32) {
    let max_amplitude =
        samples.iter().fold(1e-9, |max_amplitude, sample| sample.abs().max(max_amplitude));
    for sample in samples {
        *sample = *sample / max_amplitude * peak;
    }
}

/// Soft-clips `samples` with input gain `drive`, which adds harmonics and perceived loudness.
fn apply_saturation(samples: &mut [f32], drive: f32) {
    if drive > 0.0 {
        normalise_peak(samples, drive);
        for sample in samples {
            *sample = saturate_sample(*sample);
        }
    }
}

fn saturate_sample(sample: f32) -> f32 {
    sample / (1.0 + sample * sample).sqrt()
}
