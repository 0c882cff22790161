//! The bitmap font. Each line of `font.txt` lists characters, then the rows of their shared glyph.
//! Accented letters that it does not list are composed from their canonical decomposition.

use std::{collections::BTreeMap, sync::LazyLock};

use unicode_normalization::{
    UnicodeNormalization,
    char::{canonical_combining_class, compose},
};

use super::{
    diacritics::{CEDILLA, COMMA_BELOW, TURNED_COMMA_ABOVE, add_marks, is_mark_above},
    glyph::Glyph,
};

static FONT: LazyLock<BTreeMap<char, Glyph>> = LazyLock::new(|| {
    let lines = include_str!("font.txt").lines().filter_map(|line| line.split_once(' '));
    (lines.chain([(" ", "...")]))
        .flat_map(|(characters, rows)| {
            let glyph = Glyph::parse_rows(rows);
            characters.chars().map(move |character| (character, glyph))
        })
        .collect()
});

/// Iterates over the byte index and text of each cluster: a character and its combining marks.
pub(crate) fn iter_clusters(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_base =
        |character: char| character.is_ascii() || canonical_combining_class(character) == 0;
    let mut start = 0;
    std::iter::from_fn(move || {
        let remaining = &text[start..];
        let next_base = remaining.char_indices().skip(1).find(|&(_, character)| is_base(character));
        let cluster = &remaining[..next_base.map_or(remaining.len(), |(index, _)| index)];
        start += cluster.len();
        (!cluster.is_empty()).then_some((start - cluster.len(), cluster))
    })
}

/// Returns the glyph of `cluster`, or that of U+FFFD if the font lacks it.
pub(crate) fn get_glyph(cluster: &str) -> Glyph {
    find_glyph(cluster).unwrap_or_else(|| FONT[&char::REPLACEMENT_CHARACTER])
}

/// Iterates over the clusters of `text` that the font lacks.
pub(crate) fn iter_missing_clusters(text: &str) -> impl Iterator<Item = &str> {
    iter_clusters(text).map(|(_, cluster)| cluster).filter(|cluster| find_glyph(cluster).is_none())
}

fn find_glyph(cluster: &str) -> Option<Glyph> {
    let first = cluster.chars().next()?;
    if first.len_utf8() == cluster.len() {
        if let Some(&glyph) = FONT.get(&first) {
            return Some(glyph);
        } else if is_invisible(first) {
            return Some(Glyph::default());
        } else if first.is_whitespace() {
            return Some(FONT[&' ']);
        }
    }
    // No letter has this many marks, so a longer cluster fails without being normalised whole.
    let mut decomposed = cluster.chars().take(5).nfd();
    let (mut base, mut marks) = (decomposed.next()?, Vec::new());
    for mark in decomposed {
        match compose(base, mark).filter(|composed| FONT.contains_key(composed)) {
            Some(composed) => base = composed,
            // Latvian letters are encoded with a cedilla but written with a comma.
            None if mark == CEDILLA && base == 'g' => marks.push(TURNED_COMMA_ABOVE),
            None if mark == CEDILLA && "GKkLlNnRr".contains(base) => marks.push(COMMA_BELOW),
            None => marks.push(mark),
        }
    }
    let base = match (base, marks.iter().copied().any(is_mark_above)) {
        ('i' | 'і', true) => 'ı',
        ('j' | 'ј', true) => 'ȷ',
        _ => base,
    };
    add_marks(*FONT.get(&base)?, &marks)
}

/// Returns whether `character` is a carriage return, soft hyphen, zero-width or direction mark,
/// variation selector or byte-order mark.
fn is_invisible(character: char) -> bool {
    matches!(
        character,
        '\r' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}'
    )
}
