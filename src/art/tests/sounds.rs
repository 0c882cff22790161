//! Tests of sound recipes and the built-in sounds.

use std::f32::consts::TAU;

use glam::Vec2;
use proptest::{prelude::*, test_runner::RngSeed};

use crate::{
    art::sound::{Clip, Recipe},
    testing::built_in_content,
};

pub(super) fn render_recipe(text: &str) -> Clip {
    let recipe: Recipe = toml::from_str(text).unwrap();
    recipe.validate_parameters().unwrap();
    recipe.render_clip()
}

pub(super) fn get_error_message(text: &str) -> String {
    match toml::from_str::<Recipe>(text) {
        Ok(recipe) => recipe.validate_parameters().unwrap_err().message,
        Err(error) => error.to_string(),
    }
}

/// Returns the DFT amplitude at `frequency` Hz over the 0.25 s window that begins at `start`
/// seconds.
pub(super) fn measure_amplitude(clip: &Clip, start: f32, frequency: f32) -> f32 {
    let rate = clip.sample_rate as f32;
    let window = &clip.samples[(start * rate) as usize..][..clip.sample_rate as usize / 4];
    let phasor = |(index, &sample): (usize, &f32)| {
        Vec2::from_angle(TAU * frequency * index as f32 / rate) * sample
    };
    window.iter().enumerate().map(phasor).sum::<Vec2>().length() * 2.0 / window.len() as f32
}

pub(super) fn measure_peak(samples: &[f32]) -> f32 {
    samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak))
}

#[test]
fn built_in_effects_are_audible_without_clipping_dc_offset_or_clicks() {
    for (name, sound) in
        built_in_content().sounds.iter().filter(|(name, _)| !name.starts_with("music_"))
    {
        let samples = sound.render_clip().samples;
        assert!(
            (0.15..0.96).contains(&measure_peak(&samples)),
            "{name} peaks at {}",
            measure_peak(&samples)
        );
        let dc_offset = samples.iter().sum::<f32>() / samples.len() as f32;
        assert!(dc_offset.abs() < 0.001, "{name} has DC offset {dc_offset}");

        let (start, end) = (&samples[..240], &samples[samples.len() - 240..]);
        assert!(
            start[0].abs() < 0.001 && measure_peak(end) < 0.01,
            "{name} has a non-zero start or end"
        );
    }
}

/// The checksums are the sums of the absolute 16-bit samples that the release exports.
#[test]
fn released_recipes_render_released_samples() {
    for (name, expected) in [
        ("pistol", 23_241_578),
        ("secret", 70_637_601),
        ("warlock_alert", 93_177_679),
        ("exit", 210_589_387),
    ] {
        let clip = built_in_content().sounds.get(name).unwrap().render_clip();
        let magnitudes = clip.samples.iter().map(|sample| (sample.abs() * 32767.0) as u64);
        assert_eq!(magnitudes.sum::<u64>(), expected, "{name}");
    }
}

#[test]
fn render_clip_matches_note_frequency_and_timing_for_each_waveform() {
    for waveform in ["sine", "triangle", "saw", "square", "pulse", "pluck"] {
        let clip = render_recipe(&format!(
            "voices.a = {{ wave = '{waveform}', sustain = 1, notes = 'A4 - | . . | C#5 - . .' }}"
        ));
        for (start, frequency) in [(0.0, 440.0), (1.0, 554.37)] {
            let [flat, exact, sharp] =
                [0.993, 1.0, 1.007].map(|ratio| measure_amplitude(&clip, start, frequency * ratio));
            assert!(exact > 0.05 && exact > flat && exact > sharp, "{waveform} at {frequency}");
        }
        assert!(
            measure_amplitude(&clip, 0.7, 440.0) < 0.001,
            "{waveform} is not silent during a rest"
        );
    }
}

#[test]
fn sawtooth_at_high_frequency_does_not_alias() {
    let clip =
        render_recipe("voices.a = { wave = 'saw', pitch = [3100], sustain = 1, length = 0.5 }");
    // The seventh harmonic (21,700 Hz) would alias to 2,300 Hz at 1/7 of the fundamental's
    // amplitude.
    assert!(measure_amplitude(&clip, 0.1, 2300.0) < measure_amplitude(&clip, 0.1, 3100.0) / 100.0);
}

#[test]
fn looping_clip_repeats_short_sequences_and_wraps_tails() {
    let clip = render_recipe(
        "loop = true\n\
         voices.beat = { notes = 'A4 .', sustain = 1 }\n\
         voices.last = { notes = '. . . . . . . E5', sustain = 1, length = 0.6 }",
    );
    assert_eq!(clip.samples.len(), 2 * clip.sample_rate as usize);
    assert!(measure_amplitude(&clip, 1.5, 440.0) > 0.2);
    assert!(
        measure_amplitude(&clip, 0.0, 659.26) > 0.2 && measure_amplitude(&clip, 1.0, 659.26) < 0.01
    );
}

#[test]
fn validate_parameters_rejects_invalid_recipe_with_message() {
    let overlong_notes = format!("voices.a = {{ length = 30, notes = '{}' }}", "x ".repeat(100));
    for (text, expected) in [
        ("", "1 to 32 voices"),
        ("voices.lute.notes = 'C4 H4'", "voice `lute`: invalid note name `H4`"),
        ("voices.a.notes = ' | '", "is empty"),
        ("voices.a = { notes = 'x', at = [0] }", "both `notes` and `at`"),
        ("voices.a.pitch = []", "1 to 16 frequencies"),
        ("voices.a.pitch = [inf]", "out of range"),
        ("voices.a.vowels = 'ah'", "letters a, e, i, o and u"),
        ("loop = true\nvoices.a.notes = 'x . x'\nvoices.b.notes = 'x .'", "is not a multiple of"),
        (&format!("voices.a.notes = '{}'", "x ".repeat(1000)), "at most 120 seconds"),
        (&overlong_notes, "exceeds 1200 seconds"),
    ] {
        assert!(get_error_message(text).contains(expected), "{text}: {}", get_error_message(text));
    }
}

/// Recipe keys with boundary values.
const BOUNDARY_VALUE_KEYS: &[&str] = &[
    "wave = 'pluck'",
    "wave = 'crackle'",
    "wave = 'pulse'",
    "pitch = [1, 11000]",
    "pitch = [11000, 1]",
    "length = 0",
    "sweep = 0",
    "decay = 0",
    "release = 0",
    "attack = 30",
    "at = []",
    "notes = '- .'",
    "notes = 'B8+Cb0'",
    "steps = 16",
    "detune = 24",
    "fm = [20, 20]",
    "vibrato = [200, 200]",
    "rasp = 1",
    "lowpass = [1, 11000]",
    "bandpass = [11000]",
    "resonance = 1",
    "vowels = 'i'",
    "throat = 0",
    "drive = 20",
    "volume = 0",
    "tremolo = [200, 200]",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(300) })]

    #[test]
    fn render_clip_with_boundary_values_stays_within_full_scale(
        keys in proptest::sample::subsequence(BOUNDARY_VALUE_KEYS, 0..7),
        (loops, room) in (any::<bool>(), 0..2),
    ) {
        let text = format!("loop = {loops}\nreverb = 2\nroom = {room}\n[voices.a]\n{}", keys.join("\n"));
        // Skip inputs with a duplicate key, which are invalid TOML.
        let recipe = toml::from_str::<Recipe>(&text);
        prop_assume!(recipe.is_ok());
        prop_assert!(recipe.unwrap().render_clip().samples.iter().all(|sample| sample.abs() <= 1.0));
    }
}
