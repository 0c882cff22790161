//! Note sequencing: the timing and pitch of each note of a voice.

use super::{
    notation::{MAX_NOTES, Note, Patterns, create_note_limit_error},
    seconds_to_samples,
    voice::{Voice, semitones_to_ratio},
};
use crate::diagnostic::Fault;

/// Times that differ by less than this many seconds are equal.
const TIME_TOLERANCE: f32 = 0.002;

/// Pitch and duration in samples. Notes of one voice with equal keys have equal samples.
pub(super) type NoteKey = (Option<i32>, usize);

impl Note {
    pub fn get_key(&self) -> NoteKey {
        (self.semitone, seconds_to_samples(self.duration))
    }
}

/// The scheduled notes of one voice.
pub(super) struct Track<'a> {
    pub name: &'a str,
    pub voice: &'a Voice,
    pub notes: Vec<Note>,
    /// Duration of the sequence in seconds, including rests. `None` if there is no sequence.
    sequence_duration: Option<f32>,
}

impl<'a> Track<'a> {
    pub fn new_silent(name: &'a str, voice: &'a Voice) -> Self {
        Self { name, voice, notes: Vec::new(), sequence_duration: None }
    }

    /// Creates the track that the voice's own `notes` or `at` describe.
    pub fn new(
        name: &'a str,
        voice: &'a Voice,
        tempo: f32,
        patterns: &Patterns,
    ) -> Result<Self, Fault> {
        let mut track = Self::new_silent(name, voice);
        let duration = voice.length.map_or(0.2, |length| *length);
        let make_note = |start_time| Note { start_time, duration, semitone: None, gain: 1.0 };
        match (&voice.notes, &voice.at) {
            (Some(_), Some(_)) => {
                let error = Fault::new("at", "cannot set both `notes` and `at`");
                return Err(track.add_context(error));
            }
            (Some(text), None) => track.set_sequence(text, tempo, patterns, 0)?,
            (None, Some(start_times)) if start_times.len() > MAX_NOTES => {
                return Err(track.add_context(create_note_limit_error("at", MAX_NOTES)));
            }
            (None, Some(start_times)) => {
                track.notes.extend(start_times.iter().map(|start_time| make_note(**start_time)));
            }
            (None, None) => track.notes.push(make_note(0.0)),
        }
        Ok(track)
    }

    /// Replaces the notes with those of `text`, `transposition` semitones higher.
    pub fn set_sequence(
        &mut self,
        text: &str,
        tempo: f32,
        patterns: &Patterns,
        transposition: i32,
    ) -> Result<(), Fault> {
        let step_duration = 60.0 / tempo / self.voice.steps.map_or(2.0, |steps| f32::from(*steps));
        let sequence = (patterns.parse_sequence(text, step_duration, transposition))
            .map_err(|error| self.add_context(error))?;
        self.sequence_duration = Some(sequence.get_duration());
        self.notes = sequence.notes;
        if let Some(length) = self.voice.length {
            self.notes.iter_mut().for_each(|note| note.duration = *length);
        }
        Ok(())
    }

    fn add_context(&self, error: Fault) -> Fault {
        error.with_context(format!("voice `{}`", self.name))
    }

    /// Returns the time at which the last release ends, in seconds.
    pub fn get_end_time(&self) -> f32 {
        let note_off_time =
            self.notes.iter().map(|note| note.start_time + note.duration).fold(0.0, f32::max);
        note_off_time + self.voice.get_release_time()
    }

    /// Returns the loop period of the track in seconds.
    pub fn get_period(&self) -> f32 {
        self.sequence_duration.unwrap_or_else(|| self.get_end_time())
    }

    /// Returns the total duration of all notes in seconds, including releases.
    pub fn sum_note_durations(&self) -> f32 {
        self.notes.iter().map(|note| note.duration + self.voice.get_release_time()).sum()
    }

    /// Repeats the sequence to fill `loop_duration` seconds, which must be a multiple of its
    /// duration.
    pub fn repeat_to_fill(&mut self, loop_duration: f32) -> Result<(), Fault> {
        let Some(sequence_duration) = self.sequence_duration else { return Ok(()) };
        let repeat_count = (loop_duration / sequence_duration).round();
        if (repeat_count * sequence_duration - loop_duration).abs() > TIME_TOLERANCE {
            let message = format!(
                "loop duration {loop_duration:.2} s is not a multiple of the `notes` duration {sequence_duration:.2} s"
            );
            let error = Fault::new(self.name, message).hint("count the steps in each bar");
            return Err(self.add_context(error));
        }
        self.repeat_until(loop_duration, MAX_NOTES)
    }

    /// Repeats the sequence, and drops the notes that would start at or after `end_time`.
    pub fn repeat_until(&mut self, end_time: f32, max_notes: usize) -> Result<(), Fault> {
        let Some(sequence_duration) = self.sequence_duration else { return Ok(()) };
        let offset_note = |repetition| {
            move |note: &Note| Note {
                start_time: note.start_time + repetition as f32 * sequence_duration,
                ..*note
            }
        };
        self.notes = (0..(end_time / sequence_duration).ceil() as usize)
            .flat_map(|repetition| self.notes.iter().map(offset_note(repetition)))
            .take_while(|note| note.start_time < end_time - TIME_TOLERANCE)
            .take(max_notes + 1)
            .collect();
        self.validate_note_count(max_notes)
    }

    /// Appends the notes of `part`, delayed by `delay` seconds and scaled by `gain`.
    pub fn append_notes(
        &mut self,
        part: &Track,
        delay: f32,
        gain: f32,
        max_notes: usize,
    ) -> Result<(), Fault> {
        self.notes.extend(part.notes.iter().map(|note| Note {
            start_time: note.start_time + delay,
            gain: note.gain * gain,
            ..*note
        }));
        self.validate_note_count(max_notes)
    }

    fn validate_note_count(&self, max_notes: usize) -> Result<(), Fault> {
        if self.notes.len() > max_notes {
            return Err(self.add_context(create_note_limit_error(self.name, max_notes)));
        }
        Ok(())
    }

    /// Synthesises `note`, without its gain.
    pub fn render_note(&self, note: &Note) -> Vec<f32> {
        let pitch = note.semitone.map(|semitone| 440.0 * semitones_to_ratio(semitone as f32));
        let seed = xxhash_rust::xxh3::xxh3_64(self.name.as_bytes());
        self.voice.render_note(pitch, note.duration, seed)
    }

    /// Synthesises the notes and adds them to `output`, wrapping at its end.
    pub fn mix_into(&self, output: &mut [f32]) {
        let mut notes = self.notes.clone();
        notes.sort_by_key(Note::get_key);
        for identical_notes in notes.chunk_by(|a, b| a.get_key() == b.get_key()) {
            let samples = self.render_note(&identical_notes[0]);
            for note in identical_notes {
                let start_index = seconds_to_samples(note.start_time) % output.len();
                for (sample, output_index) in
                    samples.iter().zip((start_index..output.len()).chain((0..output.len()).cycle()))
                {
                    output[output_index] += sample * note.gain;
                }
            }
        }
    }
}
