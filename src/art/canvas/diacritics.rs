//! Composition of a base letter with combining marks.

use glam::IVec2;

use super::glyph::Glyph;

pub(super) const CEDILLA: char = '\u{327}';
pub(super) const COMMA_BELOW: char = '\u{326}';
pub(super) const TURNED_COMMA_ABOVE: char = '\u{312}';
const OGONEK: char = '\u{328}';

/// Each mark above a letter, with its rows for a letter of even width and for one of odd width.
const MARKS_ABOVE: [(char, [&str; 2]); 12] = [
    ('\u{300}', ["#. .#", "#.. .#."]),           // Grave
    ('\u{301}', [".# #.", "..# .#."]),           // Acute, and Greek tonos
    ('\u{302}', [".##. #..#", ".#. #.#"]),       // Circumflex
    ('\u{303}', [".#.# #.#.", ".##.# #.##."]),   // Tilde
    ('\u{304}', ["####", "###"]),                // Macron
    ('\u{306}', ["#..# .##.", "#...# .###."]),   // Breve
    ('\u{307}', [".#", "#"]),                    // Dot
    ('\u{308}', ["#..#", "#.#"]),                // Diaeresis
    ('\u{309}', ["##. ..# .#.", "##. ..# .#."]), // Hook
    ('\u{30a}', [".#. #.# .#.", ".#. #.# .#."]), // Ring
    ('\u{30b}', [".#..# #..#.", ".#..# #..#."]), // Double acute
    ('\u{30c}', [".#.# ..#.", "#.# .#."]),       // Caron
];
/// Each mark below a letter, with its rows from the one under the letter.
const MARKS_BELOW: [(char, &str); 5] = [
    ('\u{323}', ". #"), // Dot
    (COMMA_BELOW, ".. .# #."),
    (CEDILLA, ".# ##"),
    (OGONEK, "#. ##"),
    ('\u{331}', "... ###"), // Macron
];
/// The highest row of a single mark, which keeps it inside the line.
const MIN_MARK_ROW: i32 = -2;

pub(super) fn is_mark_above(mark: char) -> bool {
    find_mark_above(mark, 0).is_some()
}

fn find_mark_above(mark: char, letter_width: i32) -> Option<Glyph> {
    let rows = match mark {
        TURNED_COMMA_ABOVE => ".# ##",
        _ => MARKS_ABOVE.iter().find(|entry| entry.0 == mark)?.1[letter_width as usize % 2],
    };
    Some(Glyph::parse_rows(rows))
}

/// Returns `letter` with `marks`, or `None` if a mark is unknown or they do not fit.
pub(super) fn add_marks(mut letter: Glyph, marks: &[char]) -> Option<Glyph> {
    let above_count = marks.iter().filter(|&&mark| is_mark_above(mark)).count();
    if above_count > 2 || marks.len() - above_count > 1 {
        return None;
    }
    // Shorten a capital or an ascender by one row for each mark above it.
    for _ in letter.get_vertical_bounds().0.max(0)..above_count as i32 {
        letter.remove_row();
    }
    let (letter_width, mut is_stacked) = (letter.width, false);
    for &mark in marks {
        let (top, bottom) = letter.get_vertical_bounds();
        let (glyph, y) = match find_mark_above(mark, letter_width) {
            Some(glyph) => {
                let y = top - 1 - glyph.get_vertical_bounds().1;
                let is_first = !std::mem::replace(&mut is_stacked, true);
                (glyph, if is_first { (y - 1).max(MIN_MARK_ROW) } else { y })
            }
            None => {
                let (_, rows) = MARKS_BELOW.iter().find(|entry| entry.0 == mark)?;
                (Glyph::parse_rows(rows), bottom + 1)
            }
        };
        letter.widen_to(glyph.width);
        let margin = letter.width - glyph.width;
        let x = if mark == OGONEK { margin } else { (margin + 1) / 2 };
        letter.overlay_glyph(&glyph, IVec2::new(x, y));
    }
    Some(letter)
}
