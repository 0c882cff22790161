//! The notation of note sequences, such as `D4 - F4+A4 . x theme+12`.

use std::{collections::BTreeMap, ops::RangeInclusive};

use crate::diagnostic::Fault;

/// Maximum number of notes, and of steps, in one sequence.
pub(super) const MAX_NOTES: usize = 4096;
const MAX_PATTERN_DEPTH: usize = 8;
/// `Cb0` to `B#8`, in semitones above A4.
const PITCH_RANGE: RangeInclusive<i32> = -58..=51;
/// Gain of an `o` hit relative to an `x` hit.
const SOFT_HIT_GAIN: f32 = 0.45;

#[derive(Clone, Copy)]
pub(super) struct Note {
    /// Note-on time in seconds.
    pub start_time: f32,
    /// Time from note-on to note-off in seconds.
    pub duration: f32,
    /// Pitch in semitones above A4. `None` uses the voice's `pitch` curve.
    pub semitone: Option<i32>,
    pub gain: f32,
}

enum Token<'a> {
    Hold,
    Rest,
    Hit { gain: f32 },
    Chord(Vec<i32>),
    Pattern { name: &'a str, transposition: i8 },
}

/// The notes of a sequence, with its patterns expanded.
#[derive(Default)]
pub(super) struct Sequence {
    pub notes: Vec<Note>,
    step_count: usize,
    step_duration: f32,
    /// Index of the first note that a `-` extends.
    chord_start: usize,
}

impl Sequence {
    /// Returns the duration in seconds, including rests.
    pub fn get_duration(&self) -> f32 {
        self.step_count as f32 * self.step_duration
    }

    /// Appends one step that starts a note at each of `pitches`. With none, it is a rest.
    fn push_step(&mut self, pitches: impl IntoIterator<Item = Option<i32>>, gain: f32) {
        let (start_time, duration) = (self.get_duration(), self.step_duration);
        self.chord_start = self.notes.len();
        self.notes.extend(pitches.into_iter().map(|semitone| Note {
            start_time,
            duration,
            semitone,
            gain,
        }));
        self.step_count += 1;
    }

    fn hold_chord(&mut self) {
        for note in &mut self.notes[self.chord_start..] {
            note.duration += self.step_duration;
        }
        self.step_count += 1;
    }
}

/// A recipe's named sequences, each tokenised once.
pub(super) struct Patterns<'a>(BTreeMap<&'a str, Vec<Token<'a>>>);

impl<'a> Patterns<'a> {
    pub fn parse_all(sources: &'a BTreeMap<String, String>) -> Result<Self, Fault> {
        // The names come first, because a pattern may refer to any other.
        let mut patterns = Self(sources.keys().map(|name| (name.as_str(), Vec::new())).collect());
        for (name, text) in sources {
            if !is_pattern_name(name) {
                return Err(Fault::new(name, format!("invalid pattern name `{name}`")).hint(
                    "start with a lowercase letter, continue with letters, digits or `_`, and avoid `x` and `o`",
                ));
            }
            let tokens = (patterns.tokenise_sequence(text))
                .map_err(|error| error.with_context(format!("pattern `{name}`")))?;
            patterns.0.insert(name, tokens);
        }
        Ok(patterns)
    }

    /// Parses `text` into notes, `transposition` semitones higher than written.
    pub fn parse_sequence(
        &self,
        text: &str,
        step_duration: f32,
        transposition: i32,
    ) -> Result<Sequence, Fault> {
        let mut sequence = Sequence { step_duration, ..Sequence::default() };
        self.expand_tokens(&self.tokenise_sequence(text)?, transposition, 0, &mut sequence)?;
        Ok(sequence)
    }

    fn tokenise_sequence<'t>(&self, text: &'t str) -> Result<Vec<Token<'t>>, Fault> {
        let words = text.split_whitespace().filter(|&word| word != "|").take(MAX_NOTES + 1);
        let tokens = words.map(|word| self.parse_token(word)).collect::<Result<Vec<_>, _>>()?;
        if tokens.is_empty() {
            return Err(Fault::new("notes", "`notes` is empty"));
        }
        Ok(tokens)
    }

    fn parse_token<'t>(&self, word: &'t str) -> Result<Token<'t>, Fault> {
        let (name, suffix) = word.split_at(word.find(['+', '-']).unwrap_or(word.len()));
        match word {
            "-" => Ok(Token::Hold),
            "." => Ok(Token::Rest),
            "x" => Ok(Token::Hit { gain: 1.0 }),
            "o" => Ok(Token::Hit { gain: SOFT_HIT_GAIN }),
            _ if self.0.contains_key(name) => {
                let transposition = if suffix.is_empty() { Ok(0) } else { suffix.parse() };
                let transposition = transposition.map_err(|_| {
                    Fault::new(word, format!("invalid transposition of pattern `{name}`"))
                        .hint(format!("write semitones, as in {name}+12 or {name}-5"))
                })?;
                Ok(Token::Pattern { name, transposition })
            }
            _ if is_pattern_name(name) && !self.0.is_empty() => {
                Err(Fault::from_unknown_name("pattern", name, self.0.keys()))
            }
            chord => (chord.split('+').take(MAX_NOTES + 1))
                .map(|name| parse_note_name(name).ok_or_else(|| create_invalid_note_error(name)))
                .collect::<Result<_, _>>()
                .map(Token::Chord),
        }
    }

    fn expand_tokens(
        &self,
        tokens: &[Token],
        transposition: i32,
        depth: usize,
        sequence: &mut Sequence,
    ) -> Result<(), Fault> {
        for token in tokens {
            match *token {
                Token::Hold => sequence.hold_chord(),
                Token::Rest => sequence.push_step([], 0.0),
                Token::Hit { gain } => sequence.push_step([None], gain),
                Token::Chord(ref semitones) => {
                    let pitches = semitones.iter().map(|semitone| semitone + transposition);
                    if !pitches.clone().all(|pitch| PITCH_RANGE.contains(&pitch)) {
                        let message = format!(
                            "a transposition by {transposition} semitones leaves octaves 0 to 8"
                        );
                        return Err(Fault::new(format!("{transposition:+}"), message));
                    }
                    sequence.push_step(pitches.map(Some), 1.0);
                }
                Token::Pattern { name, .. } if depth == MAX_PATTERN_DEPTH => {
                    let message = format!(
                        "pattern `{name}` forms a cycle, or exceeds a depth of {MAX_PATTERN_DEPTH}"
                    );
                    return Err(Fault::new(name, message));
                }
                Token::Pattern { name, transposition: offset } => {
                    let transposition = transposition + i32::from(offset);
                    self.expand_tokens(&self.0[name], transposition, depth + 1, sequence)?;
                }
            }
            if sequence.notes.len().max(sequence.step_count) > MAX_NOTES {
                return Err(create_note_limit_error("notes", MAX_NOTES));
            }
        }
        Ok(())
    }
}

pub(super) fn create_note_limit_error(error_key: &str, max_notes: usize) -> Fault {
    Fault::new(error_key, format!("note count exceeds the maximum of {max_notes} per voice"))
}

fn is_pattern_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_lowercase())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !matches!(name, "x" | "o")
}

/// Parses a note `name` such as `F#3` or `Bb5` into semitones above A4.
fn parse_note_name(name: &str) -> Option<i32> {
    let (letter, accidental, octave) = match *name.as_bytes() {
        [letter, octave] => (letter, 0, octave),
        [letter, b'#', octave] => (letter, 1, octave),
        [letter, b'b', octave] => (letter, -1, octave),
        _ => return None,
    };
    let semitones_above_c =
        b"C D EF G A B".iter().position(|&candidate| candidate == letter)? as i32;
    let octave = char::from(octave).to_digit(9)? as i32;
    Some(semitones_above_c + accidental - 9 + 12 * (octave - 4))
}

fn create_invalid_note_error(name: &str) -> Fault {
    let name: String = name.chars().take(16).collect();
    Fault::new(&name, format!("invalid note name `{name}`"))
        .hint("write notes as C4, F#3 or Bb5; `-` holds, `.` rests, `x` and `o` hit")
}
