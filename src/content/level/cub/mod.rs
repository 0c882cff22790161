//! Imports cub3D `.cub` files: a header of textures and colours, and a map of `0`, `1` and `N S E
//! W`.
//!
//! Each cub3D project extends the format differently, so unknown keys and symbols are warnings, not
//! errors.

mod header;
mod lines;
mod map;
mod textures;

use self::{header::Header, lines::ClassifiedLines, map::CubMap, textures::CubTextures};
use super::{Draft, Level, LevelFiles, SourceMap, image_store::ImageStore};
use crate::{
    content::Content,
    diagnostic::{InRange, Report, SourceFile},
};

/// Tab width in columns, matching the editors used at 42.
const TAB_WIDTH: usize = 4;

pub(super) fn import_level(
    files: &LevelFiles,
    content: &Content,
    report: &mut Report,
) -> Option<Level> {
    let source = normalise_whitespace(report.ok(files.read_text(files.level_path))?);
    let initial_error_count = report.errors().count();
    let lines = report.ok(ClassifiedLines::classify_lines(&source))?;
    let header = Header::parse_lines(&lines.header_lines, &source, report);
    let map = report.ok(CubMap::parse_rows(&lines.map_rows, &source))?;
    let textures = CubTextures::load_from_header(&header, &source, ImageStore::new(files), report);
    let has_sprite = header.get_line("S").is_some();

    let source_map = SourceMap::new(source, Some(map.text_layout));
    let cells = map.classify_cells(has_sprite, &source_map, report)?;
    let CubTextures { floor, ceiling, .. } = &textures;
    let (floor, ceiling) = (floor.clone(), ceiling.clone());
    let draft = Draft {
        name: files.get_default_title(),
        fog: InRange(0.0),
        floor,
        ceiling,
        ..Draft::default()
    };
    let draft = draft.with_map(&cells, |&cell| textures.build_legend_entry(cell))?;
    let level = textures.image_store.build_level(draft, source_map, content, report);
    level.filter(|_| report.errors().count() == initial_error_count)
}

/// Expands tabs to spaces and converts line endings to LF, so that each character is one column.
fn normalise_whitespace(source: SourceFile) -> SourceFile {
    let (mut text, mut column) = (String::with_capacity(source.text.len()), 0);
    let mut characters = source.text.chars().peekable();
    while let Some(character) = characters.next() {
        let (replacement, repeat_count) = match character {
            '\r' if characters.peek() == Some(&'\n') => continue,
            '\r' | '\n' => ('\n', 1),
            '\t' => (' ', TAB_WIDTH - column % TAB_WIDTH),
            _ if character.is_whitespace() => (' ', 1),
            _ => (character, 1),
        };
        text.extend(std::iter::repeat_n(replacement, repeat_count));
        column = if replacement == '\n' { 0 } else { column + repeat_count };
    }
    SourceFile::new(source.path, text)
}
