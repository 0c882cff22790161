//! Incremental synthesis of an arrangement, in memory that does not grow with its duration.

use std::collections::BTreeMap;

use super::{
    Recipe,
    arrangement::Arrangement,
    notation::Note,
    reverb::RoomEffect,
    saturate_sample, seconds_to_samples,
    sequencer::{NoteKey, Track},
};

/// Capacity of the note cache during playback, in samples: 1.6 MB.
const PLAYBACK_CACHE_SAMPLES: usize = 400_000;
/// Capacity of the note cache when a whole clip is rendered, in samples: 32 MB.
const CLIP_CACHE_SAMPLES: usize = 8_000_000;
/// The number of synthesised samples after which [`SampleStream::mix_ahead`] returns.
const WORK_SLICE_SAMPLES: usize = 24_000;
/// The number of samples between checks for notes that are due.
const MIX_BLOCK_SAMPLES: usize = 256;
/// The number of played samples at which the mix buffer is compacted.
const COMPACTION_THRESHOLD_SAMPLES: usize = 16_384;
/// The typical peak of a mix, relative to the root sum of squares of its voices' volumes.
const CREST_FACTOR: f32 = 1.8;
/// Fraction of the gain reduction that the limiter releases per sample: about 60% in 0.4 s.
const LIMITER_RELEASE_RATE: f32 = 0.0001;
/// Time from the end of a clip that is played before its start, so that tails wrap round.
const PRE_ROLL_SECONDS: f32 = 12.0;

struct ScheduledNote {
    start_index: usize,
    track_index: usize,
    note: Note,
}

/// An infinite iterator over the samples of an arranged recipe, which repeats.
pub(crate) struct SampleStream<'a> {
    recipe: &'a Recipe,
    tracks: Vec<Track<'a>>,
    /// The notes of one pass, by start time.
    schedule: Vec<ScheduledNote>,
    /// Samples per pass.
    period: usize,
    /// The next note to mix, counted over all passes.
    next_note_index: usize,
    /// The next sample to return, counted over all passes. It is 64 bits wide on every target.
    position: u64,
    /// The sum of the mixed notes. `read_index` corresponds to `position`.
    mix_buffer: Vec<f32>,
    read_index: usize,
    note_cache: BTreeMap<(usize, NoteKey), Vec<f32>>,
    cached_sample_count: usize,
    cache_capacity: usize,
    input_gain: f32,
    room_effect: RoomEffect,
    limiter_gain: f32,
}

impl<'a> SampleStream<'a> {
    /// Creates a stream that begins `start_time` seconds into `arrangement`.
    pub(super) fn new(recipe: &'a Recipe, arrangement: Arrangement<'a>, start_time: f32) -> Self {
        let Arrangement { mut tracks, duration } = arrangement;
        let period = seconds_to_samples(duration).max(1);
        let mut schedule = Vec::new();
        for (track_index, track) in tracks.iter_mut().enumerate() {
            schedule.extend(std::mem::take(&mut track.notes).into_iter().map(|note| {
                let start_index = seconds_to_samples(note.start_time) % period;
                ScheduledNote { start_index, track_index, note }
            }));
        }
        schedule.sort_by_key(|scheduled| scheduled.start_index);
        let position = seconds_to_samples(start_time) % period;
        let power: f32 = tracks.iter().map(|track| track.voice.get_volume().powi(2)).sum();
        Self {
            recipe,
            next_note_index: schedule.partition_point(|note| note.start_index < position),
            tracks,
            schedule,
            period,
            position: position as u64,
            mix_buffer: Vec::new(),
            read_index: 0,
            note_cache: BTreeMap::new(),
            cached_sample_count: 0,
            cache_capacity: PLAYBACK_CACHE_SAMPLES,
            input_gain: 1.0 / (CREST_FACTOR * power.sqrt()).max(1e-6),
            room_effect: RoomEffect::new(*recipe.reverb, *recipe.room),
            limiter_gain: 1.0,
        }
    }

    /// Returns one pass of `arrangement` that loops without a discontinuity.
    pub(super) fn render_loop(recipe: &'a Recipe, arrangement: Arrangement<'a>) -> Vec<f32> {
        let start_time = (arrangement.duration - PRE_ROLL_SECONDS).max(0.0);
        let mut stream = Self::new(recipe, arrangement, start_time);
        stream.cache_capacity = CLIP_CACHE_SAMPLES;
        let (period, position) = (stream.period, stream.position as usize);
        stream.skip(period - position).take(period).collect()
    }

    /// Mixes the notes that start within the next `sample_count` samples. Returns `true` if it
    /// stopped after one slice of work, so that the caller can yield and call it again.
    pub fn mix_ahead(&mut self, sample_count: usize) -> bool {
        let mut synthesised_count = 0;
        while let Some(offset) = self.get_next_note_offset().filter(|&next| next < sample_count) {
            synthesised_count += self.mix_next_note(offset);
            if synthesised_count >= WORK_SLICE_SAMPLES {
                return true;
            }
        }
        false
    }

    /// Returns the number of samples until the next note starts, or `None` if there are no notes.
    fn get_next_note_offset(&self) -> Option<usize> {
        let pass = self.next_note_index.checked_div(self.schedule.len())?;
        let start_index = self.schedule[self.next_note_index % self.schedule.len()].start_index;
        Some((pass as u64 * self.period as u64 + start_index as u64 - self.position) as usize)
    }

    /// Adds the next note to the mix, `offset` samples ahead. Returns the number of samples that it
    /// synthesised, which is 0 for a cached note.
    fn mix_next_note(&mut self, offset: usize) -> usize {
        let ScheduledNote { track_index, note, .. } =
            self.schedule[self.next_note_index % self.schedule.len()];
        self.next_note_index += 1;
        if self.cached_sample_count > self.cache_capacity {
            self.note_cache.clear();
            self.cached_sample_count = 0;
        }
        let mut synthesised_count = 0;
        let samples = self.note_cache.entry((track_index, note.get_key())).or_insert_with(|| {
            let samples = self.tracks[track_index].render_note(&note);
            synthesised_count = samples.len();
            samples
        });
        self.cached_sample_count += synthesised_count;
        let start_index = self.read_index + offset;
        self.mix_buffer.resize(self.mix_buffer.len().max(start_index + samples.len()), 0.0);
        for (output, sample) in self.mix_buffer[start_index..].iter_mut().zip(samples.iter()) {
            *output += sample * note.gain;
        }
        synthesised_count
    }

    /// Returns the next sample of the mix, before effects.
    fn read_dry_sample(&mut self) -> f32 {
        if self.read_index == COMPACTION_THRESHOLD_SAMPLES {
            self.mix_buffer.drain(..self.read_index.min(self.mix_buffer.len()));
            self.read_index = 0;
        }
        if self.read_index.is_multiple_of(MIX_BLOCK_SAMPLES) {
            while self.mix_ahead(MIX_BLOCK_SAMPLES) {}
        }
        let sample = self.mix_buffer.get(self.read_index).copied().unwrap_or(0.0);
        self.read_index += 1;
        self.position += 1;
        sample
    }
}

impl Iterator for SampleStream<'_> {
    type Item = f32;

    fn next(&mut self) -> Option<f32> {
        let mut sample = self.read_dry_sample() * self.input_gain;
        let drive = *self.recipe.drive;
        if drive > f32::EPSILON {
            sample = saturate_sample(sample * drive) / saturate_sample(drive);
        }
        sample = self.room_effect.process_sample(sample);
        // The peak of the whole piece is unknown, so a limiter replaces normalisation.
        self.limiter_gain += (1.0 - self.limiter_gain) * LIMITER_RELEASE_RATE;
        if sample.abs() * self.limiter_gain > 1.0 {
            self.limiter_gain = sample.abs().recip();
        }
        Some((sample * self.limiter_gain).clamp(-1.0, 1.0) * *self.recipe.volume)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (usize::MAX, None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 136 s of notes that seldom repeat, several times the capacity of the cache.
    fn create_long_recipe() -> Recipe {
        let text = (-12..20).fold(
            "voices.a.wave = 'triangle'\npatterns.p = 'C4 C#4 - D4 - - D#4 - - - C2 - C7 C2 C7 - -'"
                .to_owned(),
            |text, semitones| text + &format!("\n[[sections]]\ntranspose = {semitones}\na = 'p'"),
        );
        toml::from_str(&text).unwrap()
    }

    #[test]
    fn sample_stream_memory_stays_bounded_during_long_piece() {
        let recipe = create_long_recipe();
        let mut stream = recipe.open_stream(0.0).unwrap();
        for _ in 0..60 {
            stream.nth(24_000);
            let cached_count: usize = stream.note_cache.values().map(Vec::len).sum();
            assert!(cached_count + stream.mix_buffer.len() < PLAYBACK_CACHE_SAMPLES + 80_000);
        }
    }

    #[test]
    fn mix_ahead_returns_after_each_slice_and_leaves_output_unchanged() {
        let recipe = create_long_recipe();
        let mut stream = recipe.open_stream(0.0).unwrap();
        assert!(stream.mix_ahead(200_000));
        assert!(stream.cached_sample_count < 2 * WORK_SLICE_SAMPLES);
        while stream.mix_ahead(200_000) {}
        assert!(stream.take(250_000).eq(recipe.open_stream(0.0).unwrap().take(250_000)));
    }
}
