//! Reading and writing the native TOML format.

use std::{fmt::Write, path::Path};

use toml::Value;

use super::{Draft, Level, MapTextLayout, SourceMap, layout::MapRows};
use crate::{
    content::{
        Content, SpriteSheet,
        document::{TomlDocument, deserialize_value as read_value},
    },
    diagnostic::{Diagnostic, Report, SourceFile},
};

pub(super) fn parse_level(
    source: SourceFile,
    load_image: &dyn Fn(&str) -> Result<SpriteSheet, Diagnostic>,
    content: &Content,
    report: &mut Report,
) -> Option<Level> {
    let document = TomlDocument::new(source);
    let mut errors = Vec::new();
    let draft = read_value::<Draft>(document.parse_table(report)?.into(), &mut errors);
    errors.iter().for_each(|error| report.push(document.build_diagnostic(error)));
    let mut draft = draft?;
    if draft.name.is_empty() {
        let stem = Path::new(&document.source.path).file_stem().unwrap_or_default();
        draft.name = stem.to_string_lossy().into();
    }
    let map = locate_map_text(&document, &draft.map);
    let source_map = SourceMap::from_document(document, map);
    Level::from_draft(draft, source_map, load_image, content, report).filter(|_| errors.is_empty())
}

/// Returns the source position of the map's first cell, if `map` is a multi-line string.
fn locate_map_text(document: &TomlDocument, map: &str) -> Option<MapTextLayout> {
    let span = document.get_value_span("map")?;
    let literal = &document.source.text[span.clone()];
    let contents = literal.strip_prefix("'''").or_else(|| literal.strip_prefix("\"\"\""))?;
    let rows = MapRows::from_text(map);
    // TOML trims a newline immediately after the opening delimiter.
    let first_line =
        document.source.locate_span(span).line + usize::from(contents.starts_with(['\r', '\n']));
    Some(MapTextLayout {
        line: first_line + rows.leading_blank_lines,
        column: rows.indent + 1,
        stride: 1,
    })
}

impl Draft {
    /// Serializes the level as TOML formatted for manual editing, omitting default values.
    pub(crate) fn to_toml(&self) -> String {
        let to_table = |draft: &Self| {
            toml::Table::try_from(draft).expect("`Draft` should serialize to a TOML table")
        };
        let defaults = to_table(&Self::default());
        let (mut scalars, mut arrays, mut sections) = (String::new(), String::new(), String::new());
        for (key, value) in to_table(self).iter().filter(|&(k, v)| defaults.get(k) != Some(v)) {
            let _ = match value {
                Value::String(map) if key == "map" && is_valid_toml_literal(map) => {
                    writeln!(scalars, "map = '''\n{}\n'''", map.trim_end_matches('\n'))
                }
                Value::Array(items) if items.iter().any(Value::is_table) => {
                    let lines: String = items.iter().map(|item| format!("    {item},\n")).collect();
                    writeln!(arrays, "{key} = [\n{lines}]")
                }
                Value::Table(entries) => {
                    let format_entry = |(key, value): (&String, &Value)| {
                        format!("{} = {value}\n", Value::from(key.as_str()))
                    };
                    write!(
                        sections,
                        "\n[{key}]\n{}",
                        entries.iter().map(format_entry).collect::<String>()
                    )
                }
                _ => writeln!(scalars, "{key} = {value}"),
            };
        }
        scalars + &arrays + &sections
    }
}

fn is_valid_toml_literal(text: &str) -> bool {
    !text.contains("'''")
        && !text.replace("\r\n", "\n").contains(|c: char| c.is_control() && c != '\n')
}
