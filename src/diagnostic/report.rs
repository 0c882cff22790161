//! Diagnostics and their formatting.

use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use serde::Serialize;

use super::{Fault, Place};
use crate::grid::Cell;

/// The severity of a diagnostic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The file is unusable.
    Error,
    /// The file is usable, but probably contains a mistake.
    Warning,
}

/// An error or warning in one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Whether this is an error or a warning.
    pub severity: Severity,
    /// The file path.
    pub path: String,
    /// Description of the problem.
    pub message: String,
    /// A suggested fix.
    pub hint: Option<String>,
    /// The source location.
    #[doc(alias = "location")]
    pub place: Option<Box<Place>>,
    /// The map cell that it refers to.
    pub cell: Option<Cell>,
}

impl Diagnostic {
    /// Creates an error for the file at `path`.
    pub fn error(path: impl fmt::Display, message: impl fmt::Display) -> Self {
        let (path, message) = (sanitise_text(path), sanitise_text(message));
        Self { severity: Severity::Error, path, message, hint: None, place: None, cell: None }
    }

    /// Converts `error` to a diagnostic for the file at `path`.
    pub(crate) fn from_validation_error(path: &str, error: &Fault) -> Self {
        Self { hint: error.hint.as_ref().map(sanitise_text), ..Self::error(path, &error.message) }
    }

    /// Converts to a validation error at the key or name `subject` of the file that refers to this
    /// one.
    pub(crate) fn to_validation_error(&self, subject: &str) -> Fault {
        Fault { hint: self.hint.clone(), ..Fault::new(subject, &self.message) }
            .with_context(&self.path)
    }

    /// Lowers the severity to a warning.
    #[doc(alias = "into_warning")]
    pub fn warning(self) -> Self {
        Self { severity: Severity::Warning, ..self }
    }

    /// Sets the source location.
    #[doc(alias = "with_location")]
    pub fn at(self, location: impl Into<Option<Place>>) -> Self {
        Self { place: location.into().map(Box::new), ..self }
    }

    /// Sets the suggested fix.
    #[doc(alias = "with_hint")]
    pub fn hint(self, hint: impl fmt::Display) -> Self {
        Self { hint: Some(sanitise_text(hint)), ..self }
    }

    /// Formats the diagnostic for a terminal, with an underlined source snippet and ANSI colours.
    pub(crate) fn render_for_terminal(&self) -> String {
        let level = if self.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(level.primary_title(&self.message));
        group = match &self.place {
            None => group.element(Origin::path(&self.path)),
            Some(location) => {
                // The renderer derives the column from the snippet, so pad the truncated prefix
                // with spaces.
                let truncated_columns = location
                    .column
                    .saturating_sub(1 + location.snippet[..location.marked.start].chars().count());
                let annotation = AnnotationKind::Primary.span(
                    location.marked.start + truncated_columns
                        ..location.marked.end + truncated_columns,
                );
                let snippet = Snippet::source(" ".repeat(truncated_columns) + &location.snippet);
                group.element(
                    snippet.path(&self.path).line_start(location.line).annotation(annotation),
                )
            }
        };
        let hint = self.hint.iter().map(|hint| Level::HELP.message(hint));
        Renderer::styled().render(&[group.elements(hint)])
    }
}

/// One line: `path:line:column: message (hint)`.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.path)?;
        if let Some(location) = &self.place {
            write!(f, ":{}:{}", location.line, location.column)?;
        }
        write!(f, ": {}", self.message)?;
        self.hint.iter().try_for_each(|hint| write!(f, " ({hint})"))
    }
}

impl std::error::Error for Diagnostic {}

/// The diagnostics collected in one run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report(pub Vec<Diagnostic>);

impl Report {
    /// Appends `diagnostic`.
    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.0.push(diagnostic);
    }

    /// Returns the `Ok` value, or records the error and returns `None`.
    pub fn ok<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|error| self.push(error)).ok()
    }

    /// Iterates over the diagnostics with error severity.
    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.0.iter().filter(|diagnostic| diagnostic.severity == Severity::Error)
    }

    /// Runs `load` with a new report. Returns the report as `Err` if `load` returns `None` or
    /// reports an error.
    pub fn require<T>(load: impl FnOnce(&mut Self) -> Option<T>) -> Result<T, Self> {
        let mut report = Self::default();
        load(&mut report).filter(|_| report.errors().next().is_none()).ok_or(report)
    }
}

impl From<Diagnostic> for Report {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|diagnostic| writeln!(f, "{diagnostic}"))
    }
}

/// Makes untrusted `text` safe for a terminal: one line of at most 2000 characters, with no control
/// codes.
pub fn sanitise_text(text: impl fmt::Display) -> String {
    text.to_string().chars().take(2000).map(sanitise_char).collect()
}

pub(super) fn sanitise_char(character: char) -> char {
    let is_bidi_control = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    match character {
        '\t' | '\n' => ' ',
        _ if character.is_control() || is_bidi_control => char::REPLACEMENT_CHARACTER,
        _ => character,
    }
}
