//! Converts TOML parser and serde errors into messages with hints for level designers.

use crate::diagnostic::{Fault, find_closest_name};

/// For each type: prefixes of serde's name for it, its user-facing name, and a syntax hint.
const TYPE_DESCRIPTIONS: [(&[&str], &str, &str); 6] = [
    (&["f32", "f64"], "a number", "as in 2.5, with no quotes"),
    (&["u8", "u16", "u32", "u64", "usize", "i32"], "a whole number", "as in 3, with no quotes"),
    (&["a string"], "text", "between quotes"),
    (&["a boolean"], "true or false", "in lower case, with no quotes"),
    (&["a sequence", "an array"], "a list", "between [ and ], with commas"),
    (&["struct ", "a map"], "a table", "as { key = value }"),
];

pub(super) fn convert_serde_error(message: &str) -> Fault {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let name = quoted.next().unwrap_or_default();
    let build_error = |message: String, hint: String| Fault::new(name, message).hint(hint);
    if message.starts_with("unknown field") {
        Fault::from_unknown_name("key", name, quoted)
    } else if message.starts_with("unknown variant") {
        let variants: Vec<&str> = quoted.collect();
        let choices = variants.join(", ");
        let hint = match find_closest_name(name, &variants) {
            Some(suggestion) => format!("did you mean `{suggestion}`? The choices are {choices}"),
            None => format!("the choices are {choices}"),
        };
        build_error(format!("unknown value `{name}`"), hint)
    } else if message.starts_with("missing field") {
        build_error(format!("the key `{name}` is missing"), format!("add `{name} = ...`"))
    } else if message.ends_with(", expected a character") {
        // The usual cause is a top-level key written after the `[legend]` header.
        let symbol = message.split('"').nth(1).unwrap_or_default();
        Fault::new(symbol, format!("the symbol `{symbol}` is not one character"))
            .hint("if it is a key of the level, move it above `[legend]`")
    } else if let Some((_, expected)) = message.rsplit_once(", expected ")
        && let Some((_, description, syntax)) = TYPE_DESCRIPTIONS
            .iter()
            .find(|row| row.0.iter().any(|prefix| expected.starts_with(prefix)))
    {
        match expected.strip_prefix("an array of length ") {
            Some(length) => build_error(
                format!("this must be a list of {length}"),
                format!("write it {syntax}"),
            ),
            None if message.starts_with("invalid value") => build_error(
                format!("{name} is out of range"),
                "use a smaller, non-negative number".into(),
            ),
            None => {
                build_error(format!("this must be {description}"), format!("write it {syntax}"))
            }
        }
    } else if let Some((message, hint)) =
        message.rsplit_once(": ").filter(|_| !message.starts_with("invalid"))
    {
        // This crate's `Deserialize` errors have the form `message: hint`.
        build_error(message.into(), hint.into())
    } else {
        Fault::new(name, message)
    }
}

pub(super) fn get_syntax_hint(line: &str) -> &'static str {
    if line.contains(['“', '”', '‘', '’']) {
        "use straight quotes, not a word processor's curly ones"
    } else if line.contains(|c: char| c.is_whitespace() && c != ' ') {
        "this line contains non-standard whitespace: replace it with an ASCII space"
    } else if line.contains(char::REPLACEMENT_CHARACTER) {
        "save the file as plain text, with LF or CRLF at the ends of lines"
    } else if line.starts_with("```") {
        "remove the ``` lines that were copied with the example"
    } else if line.contains('\\') {
        "write a path with / or between 'single quotes', since \\ starts an escape in \"double\" ones"
    } else {
        "each line is `key = value`, with text in quotes and a map between two '''"
    }
}
