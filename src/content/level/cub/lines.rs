//! Classifies each line as a header line or a map row. They may appear in any order.

use super::header::is_known_key;
use crate::{
    content::limits::MAP_SIDE,
    diagnostic::{Diagnostic, Place, SourceFile},
};

/// Maximum number of non-blank lines: the maximum map height, plus as many header lines.
const MAX_LINES: usize = 2 * MAP_SIDE as usize;

/// A line that is not blank.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    /// One-based line number.
    pub number: usize,
    /// The text, including indentation and excluding trailing whitespace.
    pub text: &'a str,
}

pub(super) struct ClassifiedLines<'a> {
    pub header_lines: Vec<Line<'a>>,
    pub map_rows: Vec<Line<'a>>,
}

#[derive(Clone, Copy, PartialEq)]
enum LineKind {
    Header,
    MapRow,
    /// For example `S 0 0 1` or `L 100`. Treated as a map row if adjacent to one.
    Ambiguous,
}

impl<'a> ClassifiedLines<'a> {
    pub fn classify_lines(source: &'a SourceFile) -> Result<Self, Diagnostic> {
        let lines = (1..)
            .zip(source.text.lines())
            .map(|(number, text)| Line { number, text: text.trim_end() });
        let lines: Vec<Line> =
            lines.filter(|line| !line.text.is_empty()).take(MAX_LINES + 1).collect();
        if lines.len() > MAX_LINES {
            let message =
                format!("the file has too many lines for the limit of {MAP_SIDE}x{MAP_SIDE} cells");
            return Err(Diagnostic::error(&source.path, message));
        }
        let mut kinds: Vec<LineKind> = lines.iter().map(|line| line.classify_line()).collect();
        let adjacent_pairs = (1..lines.len()).map(|index| (index - 1, index));
        for (from, to) in
            adjacent_pairs.clone().chain(adjacent_pairs.rev().map(|(above, below)| (below, above)))
        {
            let is_adjacent = lines[from].number.abs_diff(lines[to].number) == 1;
            if is_adjacent && (kinds[from], kinds[to]) == (LineKind::MapRow, LineKind::Ambiguous) {
                kinds[to] = LineKind::MapRow;
            }
        }
        let mut kinds = kinds.into_iter();
        let (map_rows, header_lines) =
            lines.into_iter().partition(|_| kinds.next() == Some(LineKind::MapRow));
        Ok(Self { header_lines, map_rows })
    }
}

impl<'a> Line<'a> {
    /// Splits the line into its key and value. The separating space is optional in `F220,100,0` and
    /// `EA./east.xpm`.
    pub fn split_key_value(self) -> (&'a str, &'a str) {
        let text = self.text.trim_start();
        let (letters, rest) =
            text.split_at(text.find(|c: char| !c.is_alphabetic()).unwrap_or(text.len()));
        let is_joined =
            is_known_key(letters) && rest.split(' ').next().is_some_and(is_header_value);
        let (key, value) = if is_joined {
            (letters, rest)
        } else {
            text.split_once(' ').unwrap_or(text.split_at(text.len()))
        };
        (key, value.trim_start())
    }

    /// Returns the location in `source` of `substring`, which must be a slice of this line.
    pub fn locate_substring(self, substring: &str, source: &SourceFile) -> Place {
        let offset = substring.as_ptr().addr() - self.text.as_ptr().addr();
        source.locate_line_column(
            self.number,
            self.text[..offset].chars().count() + 1,
            substring.chars().take(200).count(),
        )
    }

    fn classify_line(self) -> LineKind {
        let (key, value) = self.split_key_value();
        let count_bytes = |text: &str, class: fn(&u8) -> bool| text.bytes().filter(class).count();
        let is_word = |word: &str| word.len() > 1 && word.chars().all(char::is_alphabetic);
        let is_cells = key.len() > 2 && key.starts_with(['0', '1']);
        let has_words = !value.is_empty()
            && (is_word(key)
                || value.split(' ').any(is_header_value)
                || key == "#" && value.contains(char::is_alphabetic));
        // `S` is also a start, and `D` a door.
        let is_only_a_key = is_known_key(key) && !matches!(key, "S" | "D");
        let mostly_digits = 2 * count_bytes(self.text, u8::is_ascii_digit)
            >= count_bytes(self.text, u8::is_ascii_graphic);
        match key.starts_with(|c: char| c.is_ascii_digit()) {
            _ if is_cells => LineKind::MapRow,
            _ if is_only_a_key || has_words || key.starts_with("//") => LineKind::Header,
            true if mostly_digits && self.text.contains(['0', '1']) => LineKind::MapRow,
            false if value.is_empty() && (mostly_digits || matches!(key, "N" | "E" | "W")) => {
                LineKind::MapRow
            }
            _ => LineKind::Ambiguous,
        }
    }
}

/// Returns whether `word` is a path or part of a colour, and therefore not a sequence of cells.
fn is_header_value(word: &str) -> bool {
    word.contains(',') || is_path(word)
}

/// Returns whether `text` has letters and either a path separator or an extension.
pub(super) fn is_path(text: &str) -> bool {
    let is_extension =
        |(_, end): (&str, &str)| end.starts_with(char::is_alphabetic) && end.len() > 1;
    text.contains(['/', '\\']) && text.contains(char::is_alphabetic)
        || text.rsplit_once('.').is_some_and(is_extension)
}
