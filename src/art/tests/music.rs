//! Tests of patterns, sections and the built-in music.

use super::sounds::{get_error_message, measure_amplitude, measure_peak, render_recipe};
use crate::{
    art::sound::{Recipe, SAMPLE_RATE},
    testing::built_in_content,
};

/// Two sections of 1 s, each with a note at 0 s and at 0.5 s.
const TWO_SECTIONS: &str = "
voices.lead = { sustain = 1 }
voices.unused = {}
patterns.note = 'A4 -'
[[sections]]
lead = 'note note+12'
[[sections]]
transpose = 7
volume = 0.5
lead = 'note note-12'
";

#[test]
fn patterns_expand_to_same_samples_as_written_notes() {
    let written = render_recipe("voices.a.notes = 'C4 E4+G4 x D4 F#4+A4 x - . C3 E3+G3 x'");
    let expanded = render_recipe(
        "patterns = { motif = 'C4 | E4+G4 x', phrase = 'motif+2 - . motif-12' }\n\
         voices.a.notes = 'motif phrase'",
    );
    assert!(written == expanded);
}

#[test]
fn sections_play_in_order_with_transposition_and_volume() {
    let clip = render_recipe(TWO_SECTIONS);
    assert_eq!(clip.samples.len(), 2 * SAMPLE_RATE as usize);
    let level = measure_amplitude(&clip, 0.1, 440.0);
    assert!(level > 0.1);
    for (start, frequency, gain) in [(0.6, 880.0, 1.0), (1.1, 659.26, 0.5), (1.6, 329.63, 0.5)] {
        assert!((measure_amplitude(&clip, start, frequency) / level - gain).abs() < 0.02);
        assert!(measure_amplitude(&clip, start, 440.0) < 0.02 * level);
    }
}

#[test]
fn voice_with_own_notes_replaces_its_sequences_and_repeats() {
    let text = TWO_SECTIONS.replace("sustain = 1", "sustain = 1, notes = 'C6 - .'");
    let clip = render_recipe(&text);
    assert_eq!(clip.samples.len(), 2 * SAMPLE_RATE as usize);
    assert!(measure_amplitude(&clip, 1.6, 1046.5) > 0.1);
    assert!(measure_amplitude(&clip, 0.1, 440.0) < 0.01);
}

#[test]
fn stream_repeats_the_rendered_loop_from_any_start_time() {
    let recipe: Recipe = toml::from_str(&format!("reverb = 0.5\n{TWO_SECTIONS}")).unwrap();
    let clip = recipe.render_clip().samples;
    for start_time in [0.0, 1.0, 7.0] {
        let skip_count = (10.0 - start_time) as usize * SAMPLE_RATE as usize;
        let stream = recipe.open_stream(start_time).unwrap().skip(skip_count);
        assert!(stream.zip(&clip).all(|(actual, expected)| (actual - expected).abs() < 1e-4));
    }
}

#[test]
fn limiter_holds_dense_or_silent_sections_within_volume() {
    let render_peak = |voice: &str, notes: &str| {
        let text =
            format!("volume = 0.5\nvoices.a = {{ {voice} }}\nsections = [{{ a = '{notes}' }}]");
        let samples = render_recipe(&text).samples;
        assert!(samples.iter().all(|sample| sample.is_finite()));
        measure_peak(&samples)
    };
    assert!((0.49..=0.5).contains(&render_peak("sustain = 1", "C4+C4+C4+E4+G4+C5 -")));
    assert!(render_peak("volume = 0", "C4") < 1e-6 && render_peak("", ". .") < 1e-6);
}

#[test]
fn validate_parameters_rejects_invalid_patterns_and_sections_with_message() {
    let with_sections = |sections: &str| {
        format!(
            "voices = {{ a = {{}}, b.length = 30 }}\npatterns.p = 'C4 .'\nsections = [{sections}]"
        )
    };
    let nested_patterns: String = (0..7)
        .map(|index| format!("patterns.p{index} = '{}'\n", format!("p{} ", index + 1).repeat(50)))
        .collect();
    let chord = ["C4"; 500].join("+");
    for (text, expected) in [
        (with_sections("{ a = 'p' }, { a = 'q' }"), "section 2: voice `a`: unknown pattern `q`"),
        (with_sections("{ c = 'p' }"), "section 1: unknown voice `c`"),
        (with_sections("{ transpose = 1 }"), "at least one voice"),
        (with_sections("{ transpose = 25, a = 'p' }"), "out of range"),
        (with_sections("{ a = 'p+x' }"), "invalid transposition of pattern `p`"),
        (with_sections("{ a = 'p+100' }"), "leaves octaves 0 to 8"),
        (with_sections("{ a = 'p', b = '. . .' }"), "is not a multiple of"),
        (with_sections(&format!("{{ a = '{}' }}", "p ".repeat(1201))), "at most 600 seconds"),
        (with_sections("{ b = 'p' }"), "total note duration exceeds 16 seconds"),
        (with_sections(&format!("{{ a = '{chord}' }},").repeat(40)), "maximum of 16384"),
        ("patterns.p = 'C4 p'\nvoices.a.notes = 'p'".into(), "pattern `p` forms a cycle"),
        ("patterns.p = 'H4'\nvoices.a = {}".into(), "pattern `p`: invalid note name `H4`"),
        ("patterns.x = 'C4'\nvoices.a = {}".into(), "invalid pattern name `x`"),
        (format!("{nested_patterns}patterns.p7 = '.'\nvoices.a.notes = 'p0'"), "maximum of 4096"),
    ] {
        assert!(
            get_error_message(&text).contains(expected),
            "{expected}: {}",
            get_error_message(&text)
        );
    }
}

#[test]
fn built_in_music_lasts_two_minutes_without_silence_or_click_at_loop_point() {
    let content = built_in_content();
    let tracks: Vec<_> =
        content.sounds.iter().filter(|(name, _)| name.starts_with("music_")).collect();
    assert!(tracks.len() >= 9);
    for (name, sound) in tracks {
        assert!(sound.get_recipe().is_some_and(Recipe::has_sections), "{name} is not streamed");
        let samples = sound.render_clip().samples;
        assert!(samples.len() >= 120 * SAMPLE_RATE as usize, "{name} is too short");
        for (index, window) in
            samples.as_chunks::<{ 2 * SAMPLE_RATE as usize }>().0.iter().enumerate()
        {
            let peak = measure_peak(window);
            assert!((0.08..0.9).contains(&peak), "{name} peaks at {peak} after {} s", 2 * index);
        }
        let (start, end) = (&samples[..240], &samples[samples.len() - 240..]);
        let deltas: Vec<f32> =
            (start.windows(2).chain(end.windows(2))).map(|pair| pair[1] - pair[0]).collect();
        assert!((start[0] - end[239]).abs() <= measure_peak(&deltas), "{name} clicks as it loops");
    }
}
