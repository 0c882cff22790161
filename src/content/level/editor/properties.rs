//! Converts custom properties to the keys of a native level.

use serde::de::DeserializeOwned;
use toml::{Table, Value};

use super::{
    classes::{is_misspelling, normalise_name},
    context::ImportContext,
    model::{Properties, Property},
    textures::Stamp,
};
use crate::{
    content::{
        document::{KeyPathError, deserialize_value, merge_tables},
        level::source_map::NamedSpan,
        sprite_sheet::is_image_path,
    },
    diagnostic::Fault,
};

/// Keys whose values keep their letter case: displayed text, and a level's name.
const TEXT_KEYS: [&str; 5] = ["name", "intro", "text", "title", "next_level"];
/// Maximum number of segments in a dotted name, and maximum depth of nested classes and lists.
const MAX_PROPERTY_DEPTH: usize = 8;
/// Maximum length of text that is parsed as a number or a list.
const MAX_LITERAL_BYTES: usize = 1000;
/// Estimated size of one TOML value.
const VALUE_BYTES: u64 = 100;
/// Maximum number of values in one table or component whose type is converted.
const MAX_COERCED_VALUES: usize = 8;

/// Which inherited properties get a warning when they do not apply.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum WarningScope {
    /// Those that resemble an applicable key. A tileset may be shared with other games.
    Misspelt,
    All,
}

impl ImportContext<'_, '_> {
    /// Merges `sources` in order into one table. Names become lower case, and dotted names nest.
    /// An unset value is the empty string, so that it still overrides an inherited value.
    pub fn convert_properties<'p>(
        &mut self,
        sources: impl IntoIterator<Item = &'p Properties>,
    ) -> Result<Table, Fault> {
        let mut table = Table::new();
        for properties in sources {
            self.merge_properties(&mut table, properties, 0)?;
        }
        Ok(table)
    }

    /// Converts the properties that a tile or an object inherits, and drops all but `keys`.
    pub fn convert_inherited_properties<'p>(
        &mut self,
        sources: impl IntoIterator<Item = &'p Properties>,
        keys: &[&str],
        scope: WarningScope,
        span: &NamedSpan,
    ) -> Result<Table, Fault> {
        let mut table = resolve_key_names(self.convert_properties(sources)?, keys);
        table.retain(|key, value| {
            let is_applicable = keys.contains(&key);
            if !is_applicable && !is_unset(value) && !self.has_reached_warning_limit() {
                let mut warning = Fault::from_unknown_name("property", key, keys);
                let is_misspelt = is_misspelling(key, keys);
                if !is_misspelt {
                    warning.hint = Some(format!("the properties here are {}", keys.join(", ")));
                }
                if (is_misspelt || scope == WarningScope::All) && self.is_first_occurrence(&warning)
                {
                    self.report_warning(span, warning);
                }
            }
            is_applicable
        });
        Ok(table)
    }

    fn merge_properties(
        &mut self,
        table: &mut Table,
        properties: &Properties,
        depth: usize,
    ) -> Result<(), Fault> {
        let mut sorted = Vec::new();
        for (name, property) in properties.iter() {
            let segment_count = name.split('.').take(MAX_PROPERTY_DEPTH).count() as u64;
            self.property_budget.consume(name.len() as u64 + VALUE_BYTES * (segment_count - 1))?;
            sorted.push((name, property));
        }
        sorted.sort_by_key(|&(name, _)| name);
        for (name, property) in sorted {
            let name = name.trim().to_lowercase().replace(' ', "_");
            let keys: Vec<&str> = name.splitn(MAX_PROPERTY_DEPTH, '.').collect();
            let value = self.convert_value(property, keys[keys.len() - 1], depth)?;
            merge_tables(table, nest_value(&keys, value));
        }
        Ok(())
    }

    fn convert_value(
        &mut self,
        property: &Property,
        key: &str,
        depth: usize,
    ) -> Result<Value, Fault> {
        self.property_budget.consume(VALUE_BYTES)?;
        if depth > MAX_PROPERTY_DEPTH {
            let message = format!("`{key}` exceeds the nesting limit of {MAX_PROPERTY_DEPTH}");
            return Err(Fault::new("", message));
        }
        Ok(match property {
            Property::Literal(value) => value.clone(),
            Property::Text(text) => {
                let item_count = text.matches([',', '[', '{']).count() as u64;
                self.property_budget.consume(text.len() as u64 + VALUE_BYTES * item_count)?;
                convert_text(text, key)
            }
            &Property::Tile(tile) => self.textures.render_tile(Stamp::new(tile), None)?.into(),
            Property::List(items) => {
                let values = items.iter().map(|item| self.convert_value(item, key, depth + 1));
                let mut values = values.collect::<Result<Vec<_>, _>>()?;
                values.retain(|value| !is_unset(value));
                values.into()
            }
            Property::Class { name, members } => {
                let (map, mut table) = (self.map, Table::new());
                for properties in map.class_defaults.get(name).into_iter().chain([members]) {
                    self.merge_properties(&mut table, properties, depth + 1)?;
                }
                table.into()
            }
        })
    }

    /// Deserializes `table`, reporting an error for each invalid key.
    pub fn deserialize_table<T: DeserializeOwned>(
        &mut self,
        table: Table,
        span: &NamedSpan,
    ) -> Option<T> {
        let (mut value, mut errors) = (Value::from(table), Vec::new());
        let mut result = deserialize_value(value.clone(), &mut errors);
        if !errors.is_empty() && !self.has_reached_error_limit() {
            coerce_values(&mut value, |value, errors| {
                deserialize_value::<T>(value.clone(), errors);
            });
            errors.clear();
            result = deserialize_value(value, &mut errors);
        }
        for KeyPathError { keys, error } in errors {
            self.report_error(span, error.with_context(format!("`{}`", keys.join("."))));
        }
        result
    }

    /// Converts the values in `components` to the types that the components declare.
    pub fn coerce_components(&self, components: &mut Table) {
        let registry = &self.content.vocabulary;
        for (name, value) in components.iter_mut() {
            if registry.iter_names().any(|known| known == name) {
                coerce_values(value, |value, errors| {
                    registry.deserialize_component(name, value, errors);
                    errors.iter_mut().for_each(|error| _ = error.keys.remove(0));
                });
            }
        }
    }
}

fn convert_text(text: &str, key: &str) -> Value {
    match text.trim() {
        "" => "".into(),
        _ if TEXT_KEYS.contains(&key) => text.replace("\r\n", "\n").into(),
        path if is_image_path(path) => path.replace('\\', "/").into(),
        // A new property has the type string, and designers often leave it so.
        text => parse_literal(&text.to_lowercase()),
    }
}

fn parse_literal(text: &str) -> Value {
    let literal = (text.len() < MAX_LITERAL_BYTES).then(|| text.parse().ok()).flatten();
    literal.unwrap_or_else(|| text.into())
}

/// Replaces each part of `root` that `validate` rejects with an equivalent that it accepts:
/// comma-separated text with a list, `3.0` with `3`, or a number with text.
fn coerce_values(root: &mut Value, validate: impl Fn(&Value, &mut Vec<KeyPathError>)) {
    let list_invalid_keys = |root: &Value| {
        let mut errors = Vec::new();
        validate(root, &mut errors);
        errors.into_iter().map(|error| error.keys).collect::<Vec<_>>()
    };
    for keys in list_invalid_keys(root).into_iter().take(MAX_COERCED_VALUES) {
        let mut coerced = root.clone();
        let Some(value) = keys.iter().try_fold(&mut coerced, |value, key| value.get_mut(key))
        else {
            continue;
        };
        *value = match &*value {
            Value::String(text) if text.len() < MAX_LITERAL_BYTES => {
                let items = text.split([',', ' ', '\n', '\r']).filter(|item| !item.is_empty());
                Value::Array(items.map(parse_literal).collect())
            }
            Value::Float(number) if number.fract() == 0.0 => Value::Integer(*number as i64),
            Value::Integer(number) => number.to_string().into(),
            _ => continue,
        };
        if !list_invalid_keys(&coerced).iter().any(|invalid| invalid.starts_with(&keys)) {
            *root = coerced;
        }
    }
}

/// Returns the table in which `value` is at the path `keys`, which must not be empty.
fn nest_value(keys: &[&str], value: Value) -> Table {
    let wrap = |value, key: &&str| Table::from_iter([(key.to_string(), value)]);
    wrap(keys[1..].iter().rfold(value, |value, key| wrap(value, key).into()), &keys[0])
}

/// Renames each key that differs from one of `known_keys` only in its separators.
pub(super) fn resolve_key_names(table: Table, known_keys: &[&str]) -> Table {
    let mut resolved = Table::new();
    for (key, value) in table {
        let normalised = normalise_name(&key);
        let is_equivalent =
            |known: &&str| known.chars().filter(|&c| c != '_').eq(normalised.chars());
        let known = known_keys.iter().copied().find(|&known| known == key);
        let key = known.or_else(|| known_keys.iter().copied().find(is_equivalent)).unwrap_or(&key);
        merge_tables(&mut resolved, nest_value(&[key], value));
    }
    resolved
}

/// Nests each key that starts with one of `components` and an underscore, since an LDtk field name
/// cannot contain a dot. `health_points` becomes `health.points`, and `__` nests further.
pub(super) fn expand_component_keys(table: Table, components: &[&str]) -> Table {
    let mut expanded = Table::new();
    for (key, value) in table {
        let splits = components.iter().filter_map(|&component| {
            Some((component, key.strip_prefix(component)?.strip_prefix('_')?))
        });
        let keys = match splits.max_by_key(|(component, _)| component.len()) {
            Some((component, rest)) if !components.contains(&&*key) => {
                let fields = rest.trim_start_matches('_').splitn(MAX_PROPERTY_DEPTH, "__");
                [component].into_iter().chain(fields).collect()
            }
            _ => vec![&*key],
        };
        merge_tables(&mut expanded, nest_value(&keys, value));
    }
    expanded
}

/// Removes unset values, and the tables that contained nothing else.
pub(super) fn remove_unset_values(table: &mut Table) {
    table.retain(|_, value| match value {
        Value::Table(inner) if !inner.is_empty() => {
            remove_unset_values(inner);
            !inner.is_empty()
        }
        _ => !is_unset(value),
    });
}

fn is_unset(value: &Value) -> bool {
    value.as_str() == Some("")
}
