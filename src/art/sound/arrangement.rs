//! Long music: a list of sections, each of which gives some of the voices a sequence.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Recipe, notation::Patterns, sequencer::Track};
use crate::diagnostic::{Fault, Fraction, InRange};

const MAX_DURATION_SECONDS: f32 = 600.0;
const MAX_NOTES_PER_VOICE: usize = 16_384;
/// Maximum total duration of the notes in seconds. Bounds the time to render the whole piece.
const MAX_NOTE_SECONDS: f32 = 6000.0;
/// Maximum number of notes that sound at once, on average. Bounds the cost of playback.
const MAX_MEAN_POLYPHONY: f32 = 32.0;

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub(super) struct Section {
    /// Semitones added to every named note.
    #[serde(default)]
    transpose: InRange<i32, -24, 24>,
    volume: Option<Fraction>,
    /// Sequences by voice name.
    #[serde(flatten)]
    sequences: BTreeMap<String, String>,
}

/// The notes of all sections of a recipe.
pub(super) struct Arrangement<'a> {
    pub tracks: Vec<Track<'a>>,
    /// Duration of one pass in seconds.
    pub duration: f32,
}

impl<'a> Arrangement<'a> {
    pub fn new(recipe: &'a Recipe) -> Result<Self, Fault> {
        recipe.validate_voice_count()?;
        let patterns = Patterns::parse_all(&recipe.patterns)?;
        let tracks = recipe.voices.iter().map(|(name, voice)| Track::new_silent(name, voice));
        let mut arrangement = Self { tracks: tracks.collect(), duration: 0.0 };
        for (index, section) in recipe.sections.iter().enumerate() {
            (arrangement.append_section(section, recipe, &patterns))
                .map_err(|error| error.with_context(format!("section {}", index + 1)))?;
        }
        // A voice's own timing replaces its sequences in the sections, so that a recipe that
        // extends an arranged one can rewrite or add a voice.
        for (track, (name, voice)) in arrangement.tracks.iter_mut().zip(&recipe.voices) {
            if voice.notes.is_some() || voice.at.is_some() {
                let mut own_track = Track::new(name, voice, *recipe.tempo, &patterns)?;
                own_track.repeat_until(arrangement.duration, MAX_NOTES_PER_VOICE)?;
                *track = own_track;
            }
        }
        let max_note_seconds = MAX_NOTE_SECONDS.min(MAX_MEAN_POLYPHONY * arrangement.duration);
        if arrangement.tracks.iter().map(Track::sum_note_durations).sum::<f32>() > max_note_seconds
        {
            let message = format!("total note duration exceeds {max_note_seconds:.0} seconds");
            return Err(Fault::new("sections", message));
        }
        Ok(arrangement)
    }

    fn append_section(
        &mut self,
        section: &Section,
        recipe: &Recipe,
        patterns: &Patterns,
    ) -> Result<(), Fault> {
        let mut parts = Vec::new();
        for (name, text) in &section.sequences {
            let index = (self.tracks.iter().position(|track| track.name == name))
                .ok_or_else(|| Fault::from_unknown_name("voice", name, recipe.voices.keys()))?;
            let mut part = Track::new_silent(self.tracks[index].name, self.tracks[index].voice);
            part.set_sequence(text, *recipe.tempo, patterns, *section.transpose)?;
            parts.push((index, part));
        }
        let duration = (parts.iter().map(|(_, part)| part.get_period()).reduce(f32::max))
            .ok_or_else(|| Fault::new("sections", "expected notes for at least one voice"))?;
        if self.duration + duration > MAX_DURATION_SECONDS {
            let message = format!("duration must be at most {MAX_DURATION_SECONDS} seconds");
            return Err(Fault::new("sections", message));
        }
        let gain = section.volume.map_or(1.0, |volume| *volume);
        for (index, mut part) in parts {
            part.repeat_to_fill(duration)?;
            self.tracks[index].append_notes(&part, self.duration, gain, MAX_NOTES_PER_VOICE)?;
        }
        self.duration += duration;
        Ok(())
    }
}
