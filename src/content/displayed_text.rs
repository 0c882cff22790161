//! Finds the characters in a data file's on-screen text that the font lacks.

use toml::{Table, Value};
use unicode_normalization::UnicodeNormalization;

use super::{
    document::{KeyPathError, TomlDocument},
    limits::MAX_REPORTED_ERRORS,
};
use crate::{
    art::canvas::font::iter_missing_clusters,
    diagnostic::{Fault, Report, SourceFile},
};

/// The keys whose values are displayed, at the top level of a file.
const TOP_LEVEL_KEYS: [&str; 4] = ["author", "caption", "intro", "name"];
/// The keys whose values are displayed, at any depth, which includes plugins' components.
const NESTED_KEYS: [&str; 7] =
    ["description", "ending", "key", "message", "objective", "text", "title"];
/// Maximum number of distinct characters that one message names.
const MAX_NAMED_CHARACTERS: usize = 100;

/// Returns an error for each displayed string in `table` that has characters which the font lacks.
pub(super) fn find_missing_glyphs(table: &Table) -> Vec<KeyPathError> {
    let mut errors = Vec::new();
    for (key, value) in table {
        collect_errors(key, value, TOP_LEVEL_KEYS.contains(&key.as_str()), &mut errors);
    }
    errors
}

/// Reports the errors of [`find_missing_glyphs`] in the TOML file `source` as warnings.
pub(super) fn report_missing_glyphs(source: SourceFile, report: &mut Report) {
    let document = TomlDocument::new(source);
    let errors = find_missing_glyphs(&document.parse_table(report).unwrap_or_default());
    report.0.extend(errors.iter().map(|error| document.build_diagnostic(error).warning()));
}

fn collect_errors(key: &str, value: &Value, is_displayed: bool, errors: &mut Vec<KeyPathError>) {
    let first_index = errors.len();
    match value {
        _ if first_index >= MAX_REPORTED_ERRORS => {}
        Value::String(text) if is_displayed || NESTED_KEYS.contains(&key) => {
            errors.extend(validate_text(text).err().map(|error| KeyPathError::new(&[], error)));
        }
        Value::Table(table) => {
            table.iter().for_each(|(key, value)| collect_errors(key, value, false, errors));
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate().filter(|(_, item)| item.is_table()) {
                collect_errors(&index.to_string(), item, false, errors);
            }
        }
        _ => {}
    }
    errors[first_index..].iter_mut().for_each(|error| error.keys.insert(0, key.into()));
}

fn validate_text(text: &str) -> Result<(), Fault> {
    let mut names = Vec::new();
    let mut clusters = Vec::new();
    for cluster in iter_missing_clusters(text) {
        if clusters.len() == MAX_NAMED_CHARACTERS {
            names.push("and more".into());
            break;
        } else if !clusters.contains(&cluster) {
            clusters.push(cluster);
            let characters: String = cluster.chars().take(5).nfc().collect();
            let format_code = |character| format!("U+{:04X}", u32::from(character));
            let codes: Vec<String> = characters.chars().map(format_code).collect();
            names.push(format!("`{characters}` ({})", codes.join(" ")));
        }
    }
    names.is_empty().ok_or_else(|| {
        Fault::new(text, format!("the font has no glyph for {}", names.join(", ")))
            .hint("each is drawn as a box; the font covers Latin, Cyrillic and Greek")
    })
}
