//! Named definitions, one per file, with inheritance through `extends`.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use serde::de::DeserializeOwned;
use toml::{Table, Value};

use super::{
    CAMPAIGN_KEY, PackFile,
    displayed_text::find_missing_glyphs,
    document::{KeyPathError, TomlDocument, deserialize_table, merge_tables},
    limits::{DIRECTORY_VALUE_BUDGET, MAX_REPORTED_ERRORS},
    toml_size,
};
use crate::{
    diagnostic::{Diagnostic, Fault, Report, Severity},
    storage,
};

/// Maximum length of an `extends` chain. A longer chain is reported as a cycle.
const MAX_INHERITANCE_DEPTH: usize = 16;

/// All definitions of one kind, sorted by name.
#[derive(Debug)]
#[doc(alias = "asset registry")]
pub struct Catalogue<T> {
    kind: &'static str,
    entries: BTreeMap<String, Arc<T>>,
    /// Names of all files in the directory, including those that failed to load.
    file_names: BTreeSet<String>,
    /// Each recipe's source table and the entry built from it, for reuse on reload.
    recipe_cache: BTreeMap<String, (Arc<Table>, Arc<T>)>,
}

impl<T> Clone for Catalogue<T> {
    fn clone(&self) -> Self {
        let Self { kind, entries, file_names, recipe_cache } = self;
        Self {
            kind,
            entries: entries.clone(),
            file_names: file_names.clone(),
            recipe_cache: recipe_cache.clone(),
        }
    }
}

impl<T> Catalogue<T> {
    pub(super) fn new<'a>(kind: &'static str, files: impl Iterator<Item = &'a PackFile>) -> Self {
        Self {
            kind,
            entries: BTreeMap::new(),
            recipe_cache: BTreeMap::new(),
            file_names: files.map(|file| file.get_name().into()).collect(),
        }
    }

    pub(super) fn insert(&mut self, name: &str, entry: T) {
        self.entries.insert(name.into(), Arc::new(entry));
    }

    pub(super) fn replace_entries(&mut self, entries: &BTreeMap<String, Arc<T>>) {
        self.entries.extend(entries.clone());
    }

    /// Inserts the entry that `build_entry` builds from `recipe`. If `recipe` is unchanged in
    /// `previous`, reuses that entry and its cached images or samples.
    pub(super) fn insert_from_recipe(
        &mut self,
        recipe: Definition,
        previous: Option<&Self>,
        build_entry: impl FnOnce(&Definition) -> Option<T>,
    ) {
        let name = recipe.file.get_name();
        let cached = previous
            .and_then(|old| old.recipe_cache.get(name))
            .filter(|old| *old.0 == recipe.table);
        if let Some(entry) =
            cached.map(|old| old.1.clone()).or_else(|| build_entry(&recipe).map(Arc::new))
        {
            self.entries.insert(name.into(), entry.clone());
            self.recipe_cache.insert(name.into(), (Arc::new(recipe.table), entry));
        }
    }

    /// Returns the definition named `name`.
    pub fn get(&self, name: &str) -> Option<&Arc<T>> {
        self.entries.get(&*storage::normalise_name(name))
    }

    /// Returns the definition named `name`, or an error that suggests the most similar name.
    pub fn require(&self, name: &str) -> Result<&Arc<T>, Fault> {
        self.get(name).ok_or_else(|| match self.file_names.contains(name) {
            true => Fault::new(
                name,
                format!("the file of the {} `{name}` could not be used", self.kind),
            )
            .hint("fix the errors in that file, and check its extension"),
            false => Fault::from_unknown_name(self.kind, name, self.entries.keys()),
        })
    }

    /// Iterates over `(name, definition)` pairs.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Arc<T>)> {
        self.entries.iter().map(|(name, entry)| (name.as_str(), entry))
    }
}

/// A TOML file merged with the values that it inherits through `extends`.
#[derive(Clone)]
pub(super) struct Definition<'a> {
    pub file: &'a PackFile,
    /// This file's document, followed by that of each ancestor.
    documents: Vec<Arc<TomlDocument>>,
    pub table: Table,
}

impl Definition<'_> {
    /// Passes the merged table to `deserialize`, and reports its errors against this file.
    pub fn deserialize_with<T>(
        &self,
        report: &mut Report,
        deserialize: impl FnOnce(Table, &mut Vec<KeyPathError>) -> Option<T>,
    ) -> Option<T> {
        self.report_errors_of(report, |errors| deserialize(self.table.clone(), errors))
    }

    /// Calls `deserialize`, and reports its errors and the table's warnings against this file.
    fn report_errors_of<T>(
        &self,
        report: &mut Report,
        deserialize: impl FnOnce(&mut Vec<KeyPathError>) -> Option<T>,
    ) -> Option<T> {
        let mut errors = Vec::new();
        let value = deserialize(&mut errors);
        self.report_errors(errors, report);
        self.report_diagnostics(find_missing_glyphs(&self.table), Severity::Warning, report);
        value
    }

    /// Deserializes the table as a `T` and reports any error from `validate`.
    pub fn deserialize_validated<T: DeserializeOwned>(
        &self,
        report: &mut Report,
        validate: impl FnOnce(&T) -> Result<(), Fault>,
    ) -> Option<T> {
        self.report_errors_of(report, |errors| {
            let value = deserialize_table(&self.table, errors)?;
            // Keep an invalid value, to avoid cascading errors in files that refer to it.
            errors.extend(validate(&value).err().map(|error| KeyPathError::new(&[], error)));
            Some(value)
        })
    }

    /// Reports each error once, against the file that defines the value, however many files extend
    /// it.
    pub fn report_errors(
        &self,
        errors: impl IntoIterator<Item = KeyPathError>,
        report: &mut Report,
    ) {
        self.report_diagnostics(errors, Severity::Error, report);
    }

    fn report_diagnostics(
        &self,
        errors: impl IntoIterator<Item = KeyPathError>,
        severity: Severity,
        report: &mut Report,
    ) {
        for error in errors.into_iter().take(MAX_REPORTED_ERRORS) {
            let defining_document =
                self.documents.iter().find(|document| document.contains_error(&error));
            let diagnostic =
                defining_document.unwrap_or(&self.documents[0]).build_diagnostic(&error);
            let diagnostic = Diagnostic { severity, ..diagnostic };
            if !report
                .0
                .iter()
                .rev()
                .take(10 * MAX_REPORTED_ERRORS)
                .any(|reported| *reported == diagnostic)
            {
                report.push(diagnostic);
            }
        }
    }
}

/// Resolves the highest-layer definition of each name in `files`, which must be ordered lowest
/// layer first.
pub(super) fn load_definitions<'a>(
    files: impl Iterator<Item = &'a PackFile>,
    report: &mut Report,
) -> Vec<Definition<'a>> {
    let mut layers: Vec<Definition> = Vec::new();
    let mut by_name: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    let mut budget = DIRECTORY_VALUE_BUDGET;
    let mut check_value_limit = |table: &Table, file: &PackFile, report: &mut Report| {
        let result = budget.consume(toml_size::count_table_values(table));
        report
            .ok(result.map_err(|error| Diagnostic::error(file.get_display_path(), error)))
            .is_some()
    };
    for file in files.filter(|file| file.get_extension() == "toml") {
        if let Some(document) = report.ok(file.read_text()).map(TomlDocument::new)
            && let Some(table) = document.parse_table(report)
        {
            if !check_value_limit(&table, file, report) {
                return Vec::new();
            }
            by_name.entry(file.get_name()).or_default().push(layers.len());
            layers.push(Definition { file, documents: vec![Arc::new(document)], table });
        }
    }
    let mut resolved: Vec<Definition> = Vec::new();
    // A table that inherits nothing is moved instead of copied, once no other file needs it.
    let mut pending_moves = Vec::new();
    for &top_index in by_name.values().filter_map(|layers| layers.last()) {
        let Definition { file, ref documents, ref table } = layers[top_index];
        if !table.contains_key("extends") {
            if !check_value_limit(table, file, report) {
                return Vec::new();
            }
            pending_moves.push((top_index, resolved.len()));
            resolved.push(Definition { file, documents: documents.clone(), table: Table::new() });
            continue;
        }
        match resolve_inheritance(&layers, &by_name, top_index, 0) {
            Ok(definition) if !check_value_limit(&definition.table, definition.file, report) => {
                return Vec::new();
            }
            Ok(definition) => resolved.push(definition),
            Err((index, error)) => {
                layers[index].report_errors([KeyPathError::new(&["extends"], error)], report)
            }
        }
    }
    for (layer_index, resolved_index) in pending_moves {
        resolved[resolved_index].table = std::mem::take(&mut layers[layer_index].table);
    }
    resolved
}

fn resolve_inheritance<'a>(
    layers: &[Definition<'a>],
    by_name: &BTreeMap<&str, Vec<usize>>,
    index: usize,
    depth: usize,
) -> Result<Definition<'a>, (usize, Fault)> {
    let mut derived = layers[index].clone();
    let parent = match derived.table.remove("extends") {
        None => return Ok(derived),
        Some(Value::String(parent)) => storage::normalise_name(&parent).into_owned(),
        Some(_) => return Err((index, Fault::new("", "`extends` must be a quoted name"))),
    };
    if depth == MAX_INHERITANCE_DEPTH {
        let message =
            format!("`extends` forms a cycle, or exceeds a depth of {MAX_INHERITANCE_DEPTH}");
        return Err((index, Fault::new(parent, message)));
    }
    // A file that extends its own name inherits from the same name in a lower layer.
    let is_own_name = parent == layers[index].file.get_name();
    let base = (by_name.get(parent.as_str()))
        .and_then(|indices| indices.iter().rfind(|&&layer| !is_own_name || layer < index))
        .ok_or_else(|| {
            let other_names = by_name.keys().filter(|&&name| name != parent);
            (index, Fault::from_unknown_name("definition", &parent, other_names))
        })?;
    let Definition { mut table, documents, .. } =
        resolve_inheritance(layers, by_name, *base, depth + 1)?;
    // A campaign has either `levels` or `episodes`, so each replaces the other.
    let campaign_keys = ["levels", "episodes"];
    if derived.file.key == CAMPAIGN_KEY
        && campaign_keys.iter().any(|&key| derived.table.contains_key(key))
    {
        table.retain(|key, _| !campaign_keys.contains(&key));
    }
    merge_tables(&mut table, derived.table);
    Ok(Definition { file: derived.file, documents: [derived.documents, documents].concat(), table })
}
