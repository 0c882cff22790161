//! Source files and locations within them.

use std::{fmt, ops::Range, sync::OnceLock};

use super::Diagnostic;

/// Characters shown on each side of an error, so that very long lines are truncated.
const SNIPPET_CONTEXT_CHARS: usize = 60;

/// A text file that diagnostics refer to.
#[derive(Debug, Default)]
pub struct SourceFile {
    /// The path shown in diagnostics.
    pub path: String,
    /// The decoded contents.
    pub text: String,
    line_starts: OnceLock<Vec<usize>>,
}

/// A source location: a span within one line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(alias = "source location")]
pub struct Place {
    /// One-based line number.
    pub line: usize,
    /// One-based column, in characters.
    pub column: usize,
    /// The text of the line, truncated around the error.
    pub snippet: String,
    /// Byte range of the error within `snippet`.
    #[doc(alias = "highlight")]
    pub marked: Range<usize>,
}

impl SourceFile {
    /// Wraps text that is already decoded.
    pub fn new(path: impl Into<String>, text: impl Into<String>) -> Self {
        Self { path: path.into(), text: text.into(), line_starts: OnceLock::new() }
    }

    /// Decodes `bytes` as UTF-8, or as UTF-16 if they start with its byte-order mark.
    pub fn decode_bytes(path: &str, bytes: &[u8]) -> Result<Self, Diagnostic> {
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        let source = Self::new(path, text);
        match source.text.find(char::REPLACEMENT_CHARACTER).filter(|_| malformed) {
            None => Ok(source),
            Some(offset) => Err(Diagnostic::error(path, "this file is not UTF-8 text")
                .at(source.locate_span(offset..offset + 1))
                .hint("save it again with the UTF-8 encoding")),
        }
    }

    /// Returns the source location of the byte range `span`.
    pub fn locate_span(&self, span: Range<usize>) -> Place {
        let start = self.text.floor_char_boundary(span.start);
        let end = self.text.ceil_char_boundary(span.end.min(self.text.len())).max(start);
        let line = self.get_line_starts().partition_point(|&line_start| line_start <= start);
        let column = self.text[self.get_line_starts()[line - 1]..start].chars().count() + 1;
        self.locate_line_column(
            line,
            column,
            self.text[start..end].chars().take(SNIPPET_CONTEXT_CHARS).count(),
        )
    }

    /// Returns the source location of `width` characters starting at `line` and `column`.
    pub fn locate_line_column(&self, line: usize, column: usize, width: usize) -> Place {
        let start = self.get_line_starts().get(line.saturating_sub(1)).copied();
        let end = self.get_line_starts().get(line).copied().unwrap_or(self.text.len());
        let text = self.text[start.unwrap_or(end)..end].trim_end_matches(['\r', '\n']);
        let preceding_count = column.saturating_sub(1);
        let skipped_count = preceding_count.saturating_sub(SNIPPET_CONTEXT_CHARS);
        let mut characters = text.chars().skip(skipped_count).map(super::report::sanitise_char);
        let mut snippet: String =
            characters.by_ref().take(preceding_count - skipped_count).collect();
        let highlight_start = snippet.len();
        snippet.extend(characters.by_ref().take(width.max(1)));
        let highlight = highlight_start..snippet.len();
        snippet.extend(characters.take(SNIPPET_CONTEXT_CHARS));
        Place { line, column, snippet, marked: highlight }
    }

    fn get_line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            [0].into_iter()
                .chain(self.text.match_indices('\n').map(|(offset, _)| offset + 1))
                .collect()
        })
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "line {}, column {}", self.line, self.column)
    }
}
