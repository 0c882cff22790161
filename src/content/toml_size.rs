//! Estimates the memory use of TOML before it is allocated. A small file can expand to a large
//! tree.

use toml::Value;

// Measured parser memory per syntax element.
const BYTES_PER_INPUT_BYTE: usize = 6;
const BYTES_PER_TOKEN: usize = 50;
const BYTES_PER_ELEMENT: usize = 200;
const BYTES_PER_KEY: usize = 500;
const BYTES_PER_ARRAY: usize = 500;
const BYTES_PER_TABLE: usize = 600;

/// Estimates the memory needed to parse `text`, in bytes.
pub(super) fn estimate_parse_memory(text: &str) -> usize {
    let (mut rest, mut bytes, mut in_number) = (text, text.len() * BYTES_PER_INPUT_BYTE, false);
    let mut previous = ' ';
    while let Some(character) = rest.chars().next() {
        let length = match character {
            '#' => rest.find(['\r', '\n']).unwrap_or(rest.len()),
            '"' | '\'' => measure_string_literal(rest, character),
            _ => character.len_utf8(),
        };
        bytes += match character {
            // A number has one decimal point. Any other dot creates a table, as in `a.b = 1`.
            '.' if previous.is_ascii_digit() && !in_number => 2 * BYTES_PER_TOKEN,
            '.' => BYTES_PER_KEY + BYTES_PER_TABLE,
            '{' => BYTES_PER_TABLE,
            '[' if previous == '\n' => BYTES_PER_KEY + BYTES_PER_TABLE,
            '[' => BYTES_PER_ARRAY,
            '=' => BYTES_PER_KEY,
            ',' => BYTES_PER_ELEMENT,
            ']' | '}' | '\n' | '\r' | '"' | '\'' | '#' => BYTES_PER_TOKEN,
            ' ' | '\t' if !matches!(previous, ' ' | '\t') => BYTES_PER_TOKEN,
            _ => 0,
        };
        in_number = character == '.' || in_number && !",=\n".contains(character);
        (previous, rest) = (character, &rest[length..]);
    }
    bytes
}

/// Returns the byte length of the string literal at the start of `text`. An unterminated
/// single-line literal ends at the newline.
fn measure_string_literal(text: &str, quote: char) -> usize {
    let triple_quote = if quote == '"' { "\"\"\"" } else { "'''" };
    let delimiter = if text.starts_with(triple_quote) { triple_quote } else { &triple_quote[..1] };
    let mut characters = text.char_indices().skip(delimiter.len());
    while let Some((offset, character)) = characters.next() {
        match character {
            '\\' if quote == '"' => _ = characters.next(),
            '\n' if delimiter != triple_quote => return offset,
            _ if character == quote && text[offset..].starts_with(delimiter) => {
                return offset + delimiter.len();
            }
            _ => {}
        }
    }
    text.len()
}

/// Counts the values in `value` recursively. Each 32 bytes of a string count as one more value.
pub(super) fn count_values(value: &Value) -> usize {
    1 + match value {
        Value::String(text) => text.len() / 32,
        Value::Array(items) => items.iter().map(count_values).sum(),
        Value::Table(table) => count_table_values(table),
        _ => 0,
    }
}

pub(super) fn count_table_values(table: &toml::Table) -> usize {
    table.iter().map(|(key, value)| key.len() / 32 + count_values(value)).sum()
}
