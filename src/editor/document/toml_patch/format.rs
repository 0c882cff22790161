//! Formats TOML values in the style of the built-in levels.

use serde::Serialize;
use toml::{Table, Value};

/// Serializes `value`, with the shortest spelling of each number. See [`shorten_numbers`].
pub fn to_value(value: &impl Serialize) -> Value {
    let mut value = Value::try_from(value).expect("a level definition should serialize to TOML");
    shorten_numbers(&mut value);
    value
}

/// Like [`to_value`], for a struct.
pub fn to_table(value: &impl Serialize) -> Table {
    if let Value::Table(table) = to_value(value) { table } else { Table::new() }
}

/// Rounds each float to the shortest decimal with the same `f32` value, and makes whole ones
/// integers.
fn shorten_numbers(value: &mut Value) {
    match value {
        Value::Float(number) if number.fract() == 0.0 && number.abs() < 1e15 => {
            *value = Value::Integer(*number as i64);
        }
        Value::Float(number) => *number = (*number as f32).to_string().parse().unwrap_or(*number),
        Value::Array(items) => items.iter_mut().for_each(shorten_numbers),
        Value::Table(table) => table.iter_mut().for_each(|(_, child)| shorten_numbers(child)),
        _ => {}
    }
}

/// Formats `value` on one line.
pub fn format_value(value: &Value) -> String {
    match value {
        // Every JSON escape is a TOML escape.
        Value::String(text) => {
            serde_json::Value::from(text.as_str()).to_string().replace('\x7f', "\\u007f")
        }
        Value::Array(items) => format_list(items.iter().map(format_value).collect(), false),
        Value::Table(table) => {
            format_list(table.iter().map(|(key, value)| format_pair(&[key], value)).collect(), true)
        }
        _ => value.to_string(),
    }
}

/// Joins `items` into an inline table or an array.
pub fn format_list(items: Vec<String>, is_table: bool) -> String {
    match is_table {
        true if items.is_empty() => "{}".into(),
        true => format!("{{ {} }}", items.join(", ")),
        false => format!("[{}]", items.join(", ")),
    }
}

/// Formats a dotted key.
pub fn format_key(keys: &[&str]) -> String {
    let format_segment = |key: &&str| toml_edit::Key::new(*key).display_repr().into_owned();
    keys.iter().map(format_segment).collect::<Vec<_>>().join(".")
}

pub fn format_pair(keys: &[&str], value: &Value) -> String {
    format!("{} = {}", format_key(keys), format_value(value))
}
