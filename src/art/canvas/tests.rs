//! Font coverage, wrapping and paging.

use std::collections::BTreeMap;

use glam::{IVec2, UVec2};
use proptest::prelude::*;
use unicode_normalization::UnicodeNormalization;

use super::{
    Canvas, Type,
    font::{get_glyph, iter_clusters, iter_missing_clusters},
};
use crate::colour::Rgb;

const STYLE: Type = Type::new(Rgb::WHITE);
const PUNCTUATION: &str = "«»‹›„“”‘’-–—…¡¿•§©®™№ªº€£";

fn list_letters(ranges: &[(char, char)]) -> String {
    let characters = ranges.iter().flat_map(|&(first, last)| first..=last);
    characters.filter(|character| character.is_alphanumeric()).collect()
}

/// Returns the Latin, Cyrillic and Greek letters. Letters of different scripts can share a glyph.
fn list_scripts() -> [String; 3] {
    [
        list_letters(&[('0', 'z'), ('À', 'ſ'), ('Ș', 'ț'), ('Ạ', 'ỹ')]).replace('Ð', "ƠơƯưẞ"),
        list_letters(&[('Ѐ', 'џ'), ('Ґ', 'ґ')]),
        list_letters(&[('Ά', 'Ά'), ('Έ', 'ώ')]),
    ]
}

fn render_line(text: &str) -> Canvas {
    let mut canvas = Canvas::new(UVec2::new(STYLE.width(text) as u32 + 2, 18));
    canvas.text(IVec2::new(0, 5), text, STYLE);
    canvas
}

#[test]
fn font_has_distinct_glyph_for_each_character_of_a_script() {
    for script in list_scripts() {
        let mut characters_by_glyph = BTreeMap::new();
        for (_, cluster) in iter_clusters(&format!("\u{fffd}{PUNCTUATION}{script}")) {
            let previous = characters_by_glyph.insert(get_glyph(cluster), cluster.to_owned());
            assert_eq!(previous, None, "same glyph as {cluster}");
        }
    }
}

#[test]
fn text_is_identical_in_both_normalisation_forms() {
    for script in list_scripts() {
        assert!(render_line(&script) == render_line(&script.nfd().collect::<String>()));
    }
}

#[test]
fn accent_is_drawn_above_capital_with_gap() {
    let glyph = get_glyph("É");
    let format_row = |y| -> String {
        (0..5).map(|x| if glyph.contains_pixel(IVec2::new(x, y)) { '#' } else { '.' }).collect()
    };
    let rows: Vec<String> = (-2..7).map(format_row).collect();
    assert_eq!(rows.join(" "), "...#. ..#.. ..... ##### #.... #.... ####. #.... #####");
}

#[test]
fn bold_diaeresis_differs_from_macron() {
    let [diaeresis, macron] = ["Ö", "Ō"].map(|text| {
        let mut canvas = Canvas::new(UVec2::splat(12));
        canvas.text(IVec2::new(0, 3), text, STYLE.bold());
        canvas
    });
    assert!(diaeresis != macron);
}

#[test]
fn formatting_characters_are_not_drawn_as_missing() {
    assert!(render_line("a\u{a0}b\tc\u{202f}d") == render_line("a b c d"));
    assert!(render_line("\u{feff}a\u{ad}♥\u{fe0f}\r") == render_line("a♥"));
}

#[test]
fn iter_missing_clusters_yields_only_undrawable_text() {
    let missing: Vec<&str> = iter_missing_clusters("за\u{301}мок 城\n🙂 e\u{35c}\u{7}").collect();
    assert_eq!(missing, ["城", "🙂", "e\u{35c}", "\u{7}"]);
}

#[test]
fn find_page_shows_every_line_in_order_then_ends() {
    let text = (0..200).map(|index| format!("слово{index} ")).collect::<String>();
    let mut pages: Vec<_> =
        (0..1000).map_while(|second| STYLE.find_page(&text, 150, 4, second as f32)).collect();
    let duration = pages.len();
    pages.dedup();
    let lines: Vec<&str> = pages.iter().flat_map(|page| page.lines.clone()).collect();
    assert_eq!(lines.join(" "), text.trim_end());
    assert_eq!(pages.iter().position(|page| !page.has_next_page), Some(pages.len() - 1));
    assert_eq!(STYLE.get_looping_page(&text, 150, 4, duration as f32), pages[0]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn wrap_keeps_all_text_within_width(text in "([aЖé\\- \n]|e\u{301}){0,80}", width in 10..90) {
        let lines: Vec<&str> = STYLE.wrap(&text, width).collect();
        prop_assert_eq!(lines.concat().replace(' ', ""), text.replace([' ', '\n'], ""));
        for line in lines {
            prop_assert!(STYLE.width(line) <= width);
            prop_assert_ne!(line.chars().next(), Some('\u{301}'));
        }
    }
}
