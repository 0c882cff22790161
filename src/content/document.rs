//! TOML deserialization, and mapping of errors to a line and column.

use std::{ops::Range, path::Path, sync::OnceLock};

use serde::de::DeserializeOwned;
use serde_path_to_error::Segment;
use toml::{
    Spanned, Table, Value,
    de::{DeTable, DeValue},
};

use super::{
    borrowed_toml::BorrowedToml,
    limits::MAX_PARSE_MEMORY_BYTES,
    parse_errors::{convert_serde_error, get_syntax_hint},
    toml_size,
};
use crate::diagnostic::{Diagnostic, Fault, Place, Report, SourceFile};

/// Maximum number of invalid keys that are reported and skipped to find further errors.
const MAX_SKIPPED_KEYS: usize = 40;
/// Maximum total of values deserialized across retries. Each skipped key restarts deserialization.
const MAX_DESERIALIZED_VALUES: usize = 3_000_000;

/// A validation error and its key path. Array elements are keyed by zero-based index.
#[derive(Clone, Debug)]
pub(super) struct KeyPathError {
    pub keys: Vec<String>,
    pub error: Fault,
}

impl KeyPathError {
    pub fn new(keys: &[&str], error: Fault) -> Self {
        Self { keys: keys.iter().map(|&key| key.into()).collect(), error }
    }

    /// Prepends `keys` to the key path.
    pub fn with_key_prefix(mut self, keys: &[&str]) -> Self {
        self.keys.splice(..0, keys.iter().map(|&key| key.into()));
        self
    }
}

/// Deserializes `value` as a `T`. Each invalid key is appended to `errors` and removed before a
/// retry, so one call reports all errors.
pub(super) fn deserialize_value<T: DeserializeOwned>(
    mut value: Value,
    errors: &mut Vec<KeyPathError>,
) -> Option<T> {
    for skipped_count in
        0..(MAX_DESERIALIZED_VALUES / toml_size::count_values(&value)).clamp(1, MAX_SKIPPED_KEYS)
    {
        let serde_error = match serde_path_to_error::deserialize(BorrowedToml::Value(&value)) {
            Ok(deserialized) => return Some(deserialized),
            Err(serde_error) => serde_error,
        };
        let keys: Vec<String> = (serde_error.path().iter())
            .filter_map(|segment| match segment {
                Segment::Seq { index } => Some(index.to_string()),
                Segment::Map { key } | Segment::Enum { variant: key } => Some(key.clone()),
                Segment::Unknown => None,
            })
            .collect();
        let message = serde_error.inner().message();
        let removed = remove_key(&mut value, &keys);
        // Do not report a field that is missing only because an earlier retry removed it.
        let is_under_key_path = |error: &KeyPathError| error.keys.starts_with(&keys);
        if !(skipped_count > 0
            && message.starts_with("missing field")
            && errors.iter().any(is_under_key_path))
        {
            errors.push(KeyPathError { keys, error: convert_serde_error(message) });
        }
        if !removed {
            break;
        }
    }
    None
}

/// Like [`deserialize_value`], but copies `table` only if it has an error.
pub(super) fn deserialize_table<T: DeserializeOwned>(
    table: &Table,
    errors: &mut Vec<KeyPathError>,
) -> Option<T> {
    let result = serde_path_to_error::deserialize(BorrowedToml::Table(table));
    result.ok().or_else(|| deserialize_value(table.clone().into(), errors))
}

/// Deserializes `value` as a `T`, skipping its invalid keys.
pub(crate) fn deserialize_leniently<T: DeserializeOwned>(value: &Value) -> Option<T> {
    value.clone().try_into().ok().or_else(|| deserialize_value(value.clone(), &mut Vec::new()))
}

/// Returns whether parsing `text` as TOML would exceed the memory limit.
pub(crate) fn exceeds_parse_memory(text: &str) -> bool {
    toml_size::estimate_parse_memory(text) > MAX_PARSE_MEMORY_BYTES
}

/// Deserializes `text`, the contents of `path`, as a `T`. Invalid keys are reported and skipped.
pub(crate) fn read_toml<T: DeserializeOwned>(
    path: &Path,
    text: &str,
    report: &mut Report,
) -> Option<T> {
    let (document, mut errors) =
        (TomlDocument::new(SourceFile::new(path.to_string_lossy(), text)), Vec::new());
    let value = deserialize_value(document.parse_table(report)?.into(), &mut errors);
    errors.iter().for_each(|error| report.push(document.build_diagnostic(error)));
    value
}

/// Removes the innermost table key on the path `keys`. Returns whether a key was removed.
fn remove_key(value: &mut Value, keys: &[String]) -> bool {
    let Some((key, rest)) = keys.split_first() else { return false };
    match value {
        Value::Table(table) => {
            table.get_mut(key).is_some_and(|child_value| remove_key(child_value, rest))
                || table.remove(key).is_some()
        }
        Value::Array(items) => key
            .parse()
            .ok()
            .and_then(|index: usize| items.get_mut(index))
            .is_some_and(|item| remove_key(item, rest)),
        _ => false,
    }
}

/// Merges `overrides` into `base`: tables merge recursively, and other values are replaced.
pub(super) fn merge_tables(base: &mut Table, overrides: Table) {
    for (key, value) in overrides {
        match (base.get_mut(&key), value) {
            (Some(Value::Table(child_value)), Value::Table(value)) => {
                merge_tables(child_value, value)
            }
            (_, value) => drop(base.insert(key, value)),
        }
    }
}

/// A TOML file.
#[derive(Debug, Default)]
pub(super) struct TomlDocument {
    pub source: SourceFile,
    /// Parse tree with byte spans, built lazily when a diagnostic needs a source location.
    span_tree: OnceLock<Option<Spanned<DeValue<'static>>>>,
}

impl TomlDocument {
    pub fn new(source: SourceFile) -> Self {
        Self { source, span_tree: OnceLock::new() }
    }

    /// Wraps a non-TOML file, for which every key lookup returns `None`.
    pub fn from_non_toml(source: SourceFile) -> Self {
        Self { source, span_tree: OnceLock::from(None) }
    }

    pub fn parse_table(&self, report: &mut Report) -> Option<Table> {
        if exceeds_parse_memory(&self.source.text) {
            let limit_message = format!(
                "parsing this file would exceed the memory limit of {} MB",
                MAX_PARSE_MEMORY_BYTES >> 20
            );
            return report.ok(Err(Diagnostic::error(&self.source.path, limit_message)));
        }
        let table = self.source.text.parse().ok();
        if table.is_none() {
            let mut errors = DeTable::parse_recoverable(&self.source.text).1;
            // Numeric overflow is detected only on conversion to `Table`, not by the syntax pass.
            errors.extend(self.source.text.parse::<Table>().err().filter(|_| errors.is_empty()));
            let mut last_line = 0;
            for error in errors.iter().take(MAX_SKIPPED_KEYS) {
                let location = self.source.locate_span(error.span().unwrap_or_default());
                if std::mem::replace(&mut last_line, location.line) != location.line {
                    let hint = get_syntax_hint(&location.snippet);
                    let message = format!("not valid TOML: {}", error.message());
                    report.push(
                        Diagnostic::error(&self.source.path, message).at(location).hint(hint),
                    );
                }
            }
        }
        table
    }

    pub fn build_diagnostic(&self, key_error: &KeyPathError) -> Diagnostic {
        Diagnostic::from_validation_error(&self.source.path, &key_error.error)
            .at(self.find_location(&key_error.keys, &key_error.error.about))
    }

    /// Returns the location of the key or string `subject` under `keys`, falling back to the
    /// longest prefix of `keys` that exists in the file.
    pub fn find_location(&self, keys: &[String], subject: &str) -> Option<Place> {
        let mut value = self.get_span_tree()?;
        let mut span = value.span();
        for key in keys {
            let Some((key_span, child_value)) = get_child(value, key) else {
                return Some(self.source.locate_span(span));
            };
            let is_scalar = !child_value.get_ref().is_table() && key != subject;
            (value, span) = (child_value, if is_scalar { child_value.span() } else { key_span });
        }
        Some(self.source.locate_span(find_span(value, subject).unwrap_or(span)))
    }

    /// Returns whether the invalid value is defined in this file, as opposed to a file that it
    /// extends.
    pub fn contains_error(&self, KeyPathError { keys, error }: &KeyPathError) -> bool {
        let value = self
            .get_span_tree()
            .and_then(|root| keys.iter().try_fold(root, |node, key| Some(get_child(node, key)?.1)));
        value.is_some_and(|value| {
            !value.get_ref().is_table()
                || keys.last() == Some(&error.about)
                || find_span(value, &error.about).is_some()
        })
    }

    /// Returns the byte range of the value of the top-level `key`.
    pub fn get_value_span(&self, key: &str) -> Option<Range<usize>> {
        Some(get_child(self.get_span_tree()?, key)?.1.span())
    }

    fn get_span_tree(&self) -> Option<&Spanned<DeValue<'static>>> {
        let parse = || {
            let root = DeTable::parse(&self.source.text).ok()?;
            Some(into_owned_tree(Spanned::new(0..0, DeValue::Table(root.into_inner()))))
        };
        self.span_tree.get_or_init(parse).as_ref()
    }
}

/// Copies the keys, strings and spans of `value` into a tree that does not borrow the source text.
fn into_owned_tree(value: Spanned<DeValue>) -> Spanned<DeValue<'static>> {
    let span = value.span();
    let owned_key = |key: Spanned<std::borrow::Cow<str>>| {
        Spanned::new(key.span(), key.into_inner().into_owned().into())
    };
    let value = match value.into_inner() {
        DeValue::Table(table) => DeValue::Table(
            table.into_iter().map(|(k, v)| (owned_key(k), into_owned_tree(v))).collect(),
        ),
        DeValue::Array(items) => DeValue::Array(items.into_iter().map(into_owned_tree).collect()),
        DeValue::String(text) => DeValue::String(text.into_owned().into()),
        _ => DeValue::Boolean(false),
    };
    Spanned::new(span, value)
}

type SpannedValue = Spanned<DeValue<'static>>;

fn get_child<'a>(value: &'a SpannedValue, key: &str) -> Option<(Range<usize>, &'a SpannedValue)> {
    match value.get_ref() {
        DeValue::Table(table) => {
            table.get_key_value(key).map(|(key, child_value)| (key.span(), child_value))
        }
        DeValue::Array(items) => items.get(key.parse::<usize>().ok()?).map(|v| (v.span(), v)),
        _ => None,
    }
}

fn find_span(value: &SpannedValue, subject: &str) -> Option<Range<usize>> {
    match value.get_ref() {
        DeValue::String(text) => (text == subject).then(|| value.span()),
        DeValue::Array(items) => items.iter().find_map(|item| find_span(item, subject)),
        DeValue::Table(table) => {
            (table.values().find_map(|child_value| find_span(child_value, subject)))
                .or_else(|| Some(table.get_key_value(subject)?.0.span()))
        }
        _ => None,
    }
}
