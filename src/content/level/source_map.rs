//! Maps a level's cells and keys to locations in its source file.

use std::{collections::BTreeMap, fmt::Display, ops::Range, path::PathBuf};

use crate::{
    content::{
        FileStamps,
        document::{KeyPathError, TomlDocument},
    },
    diagnostic::{Diagnostic, Fault, Place, SourceFile},
    grid::Cell,
};

/// The position of a map's symbols in a text file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MapTextLayout {
    /// One-based line number of row 0.
    pub line: usize,
    /// One-based column of the first cell in each row.
    pub column: usize,
    /// Characters from one cell to the next.
    pub stride: usize,
}

/// The name and source span of a layer or object in a map editor's file.
#[derive(Clone, Debug, Default)]
pub(super) struct NamedSpan {
    /// The name shown in diagnostics.
    pub name: String,
    /// Byte range in the file.
    pub span: Range<usize>,
}

impl NamedSpan {
    /// Returns a copy whose name also identifies `cell`.
    pub fn with_cell(&self, cell: Cell) -> Self {
        Self { name: format!("{}, cell {cell}", self.name), span: self.span.clone() }
    }

    pub fn build_diagnostic(&self, source: &SourceFile, error: &Fault) -> Diagnostic {
        Diagnostic::from_validation_error(&source.path, &error.clone().with_context(&self.name))
            .at(source.locate_span(self.span.clone()))
    }
}

/// Source spans of a level's elements in a map editor's file, where the map is not a text grid.
#[derive(Debug, Default)]
pub(super) struct EditorSpans {
    /// The layer reported for any cell that contains no object.
    pub layer: NamedSpan,
    /// Editor coordinates of the level's cell (0, 0).
    pub origin_cell: Cell,
    /// The last object in each cell.
    pub cells: BTreeMap<Cell, NamedSpan>,
    pub start: Option<NamedSpan>,
    /// In the order of the draft's actors.
    pub actors: Vec<NamedSpan>,
    /// The span reported for all other keys of the draft.
    pub settings: NamedSpan,
}

impl EditorSpans {
    fn get_cell_span(&self, cell: Cell) -> NamedSpan {
        let editor_cell = Cell::new(cell.x + self.origin_cell.x, cell.y + self.origin_cell.y);
        self.cells.get(&cell).unwrap_or(&self.layer).with_cell(editor_cell)
    }

    fn get_key_span(&self, keys: &[String]) -> &NamedSpan {
        let span = match keys {
            [key, ..] if key == "start" => self.start.as_ref(),
            [key, ..] if key == "legend" => Some(&self.layer),
            [key, index, ..] if key == "actors" => {
                index.parse().ok().and_then(|actor_index: usize| self.actors.get(actor_index))
            }
            _ => None,
        };
        span.unwrap_or(&self.settings)
    }
}

/// A level's source file, and the locations of its cells and keys in that file.
#[derive(Debug, Default)]
pub struct SourceMap {
    /// The file on disk, if there is one.
    pub file: Option<PathBuf>,
    /// Metadata of every file on disk that the level was loaded from.
    pub(crate) file_stamps: FileStamps,
    document: TomlDocument,
    map_layout: Option<MapTextLayout>,
    editor_spans: Option<EditorSpans>,
}

impl SourceMap {
    /// Creates a source map for a non-TOML file. `map_layout` locates the map if it is a text grid.
    pub fn new(source: SourceFile, map_layout: Option<MapTextLayout>) -> Self {
        Self::from_document(TomlDocument::from_non_toml(source), map_layout)
    }

    pub(super) fn from_document(document: TomlDocument, map_layout: Option<MapTextLayout>) -> Self {
        Self { document, map_layout, ..Self::default() }
    }

    pub(super) fn with_editor_spans(source: SourceFile, editor_spans: EditorSpans) -> Self {
        Self { editor_spans: Some(editor_spans), ..Self::new(source, None) }
    }

    /// Returns the path shown in diagnostics.
    pub fn get_path(&self) -> &str {
        &self.document.source.path
    }

    /// Returns the source location of the symbol for `cell`.
    pub fn locate_cell(&self, cell: Cell) -> Option<Place> {
        let map_layout = self.map_layout?;
        let (x, y) = (usize::try_from(cell.x).ok()?, usize::try_from(cell.y).ok()?);
        Some(self.document.source.locate_line_column(
            map_layout.line + y,
            map_layout.column + x * map_layout.stride,
            1,
        ))
    }

    /// Builds an error for `cell`. The message includes the coordinates if the cell has no symbol
    /// in the source.
    pub fn build_cell_error(&self, cell: Cell, message: impl Display) -> Diagnostic {
        let error = match (self.locate_cell(cell), &self.editor_spans) {
            (Some(location), _) => Diagnostic::error(self.get_path(), message).at(location),
            (None, Some(editor_spans)) => editor_spans
                .get_cell_span(cell)
                .build_diagnostic(&self.document.source, &Fault::new("", message.to_string())),
            (None, None) => Diagnostic::error(self.get_path(), format!("cell {cell}: {message}")),
        };
        Diagnostic { cell: Some(cell), ..error }
    }

    /// Builds an error that applies to the whole map.
    pub fn build_map_error(&self, message: impl Display) -> Diagnostic {
        let locate_map_key = || self.document.find_location(&["map".into()], "map");
        Diagnostic::error(self.get_path(), message)
            .at(locate_map_key().or_else(|| self.locate_cell(Cell::default())))
    }

    pub(super) fn build_diagnostic(&self, key_error: &KeyPathError) -> Diagnostic {
        match &self.editor_spans {
            Some(editor_spans) => editor_spans
                .get_key_span(&key_error.keys)
                .build_diagnostic(&self.document.source, &key_error.error),
            None => self.document.build_diagnostic(key_error),
        }
    }
}
