//! Parses the keys and values of a `.cub` header.

use std::collections::{BTreeMap, BTreeSet};

use super::lines::{Line, is_path};
use crate::{
    colour::Rgb,
    content::limits::MAX_REPORTED_ERRORS,
    diagnostic::{Diagnostic, Report, SourceFile},
};

/// Keys of the cub3D specification. Each may appear once.
const STANDARD_KEYS: [&str; 7] = ["NO", "SO", "WE", "EA", "F", "C", "S"];
/// Common non-standard keys for door, floor and ceiling textures.
const EXTENSION_KEYS: [&str; 5] = ["D", "DR", "FL", "FT", "CE"];
/// Obsolete key for the window size, which is ignored.
const RESOLUTION_KEY: &str = "R";

pub(super) fn is_known_key(key: &str) -> bool {
    STANDARD_KEYS.contains(&key) || EXTENSION_KEYS.contains(&key) || key == RESOLUTION_KEY
}

/// The first line with each known key.
pub(super) struct Header<'a>(BTreeMap<&'a str, Line<'a>>);

impl<'a> Header<'a> {
    pub fn parse_lines(lines: &[Line<'a>], source: &SourceFile, report: &mut Report) -> Self {
        let (mut line_by_key, mut warned_keys) = (BTreeMap::<_, Line>::new(), BTreeSet::new());
        for &line in lines {
            let (key, _) = line.split_key_value();
            let build_error = |message: String| {
                Diagnostic::error(&source.path, message).at(line.locate_substring(key, source))
            };
            let duplicate_error = |first: &Line| {
                build_error(format!("`{key}` is given twice"))
                    .hint(format!("the first is on line {}", first.number))
            };
            match line_by_key.get(key) {
                _ if key == RESOLUTION_KEY || key.starts_with('#') || key.starts_with("//") => {}
                Some(first) if STANDARD_KEYS.contains(&key) => report.push(duplicate_error(first)),
                None if is_known_key(key) => _ = line_by_key.insert(key, line),
                _ if warned_keys.len() == MAX_REPORTED_ERRORS || !warned_keys.insert(key) => {}
                Some(first) => report.push(duplicate_error(first).warning()),
                None => {
                    let hint = format!(
                        "the keys are {} and {}, in upper case",
                        STANDARD_KEYS.join(" "),
                        EXTENSION_KEYS.join(" ")
                    );
                    report.push(
                        build_error(format!("unknown key `{key}`, which is ignored"))
                            .hint(hint)
                            .warning(),
                    );
                }
            }
        }
        Self(line_by_key)
    }

    pub fn get_line(&self, key: &str) -> Option<Line<'a>> {
        self.0.get(key).copied()
    }
}

/// Parses the colour of an `F` or `C` line. Returns `None` if the value is a file path.
pub(super) fn parse_colour(line: Line, source: &SourceFile) -> Result<Option<Rgb>, Diagnostic> {
    let (key, value) = line.split_key_value();
    let starts_as_colour = value.starts_with(|c: char| c.is_ascii_digit()) && value.contains(',');
    if is_path(value) && !starts_as_colour {
        return Ok(None);
    }
    let to_diagnostic = |field, message: String| {
        let hint = format!("write red, green and blue from 0 to 255, as in `{key} 220,100,0`");
        Diagnostic::error(&source.path, message).at(line.locate_substring(field, source)).hint(hint)
    };
    let parse_channel = |field: &str| -> Result<u8, String> {
        let digits = field.strip_prefix('-').unwrap_or(field);
        match !digits.is_empty() && digits.bytes().all(|digit| digit.is_ascii_digit()) {
            true => {
                field.parse().map_err(|_| format!("the `{key}` colour is out of range: {field}"))
            }
            false if field.is_empty() => {
                Err(format!("the `{key}` colour is malformed: a number is missing"))
            }
            false => Err(format!("the `{key}` colour is malformed: `{field}` is not an integer")),
        }
    };
    let fields: Vec<&str> = value.splitn(4, ',').map(str::trim).collect();
    let [red, green, blue] = <[&str; 3]>::try_from(fields)
        .map_err(|_| {
            to_diagnostic(
                value,
                format!("the `{key}` colour is malformed: expected three comma-separated integers"),
            )
        })?
        .map(|field| parse_channel(field).map_err(|message| to_diagnostic(field, message)));
    Ok(Some(Rgb([red?, green?, blue?])))
}
