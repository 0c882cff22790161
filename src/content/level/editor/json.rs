//! Parses JSON one fragment at a time, so that every value keeps its location in the file.

use std::{fmt, ops::Range};

use serde::{
    Deserialize, Deserializer,
    de::{Error, MapAccess, SeqAccess, Visitor},
};
use serde_json::{error::Category, value::RawValue};

use super::limits::MAX_ELEMENTS;
use crate::diagnostic::{Diagnostic, SourceFile};

/// Deserializes `fragment`, which must be a slice of `source.text`.
pub fn parse_fragment<'s, T: Deserialize<'s>>(
    source: &SourceFile,
    fragment: &'s str,
) -> Result<T, Diagnostic> {
    serde_json::from_str(fragment).map_err(|error| {
        let preceding_lines = fragment.split_inclusive('\n').take(error.line().saturating_sub(1));
        let line_offset: usize = preceding_lines.map(str::len).sum();
        let offset =
            get_span(source, fragment).start + line_offset + error.column().saturating_sub(1);
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        let (prefix, hint) = match error.classify() {
            Category::Data => ("unexpected JSON value", "open the file in its editor and save it"),
            Category::Eof => ("not valid JSON", "the file may be truncated"),
            _ => ("not valid JSON", "JSON allows no comments and no trailing commas"),
        };
        Diagnostic::error(&source.path, format!("{prefix}: {cause}"))
            .at(source.locate_span(offset..offset + 1))
            .hint(hint)
    })
}

/// Returns the byte range of `fragment`, which must be a slice of `source.text`.
pub fn get_span(source: &SourceFile, fragment: &str) -> Range<usize> {
    let span = source.text.substr_range(fragment).expect("`fragment` is a slice of `source.text`");
    span.start..span.end
}

/// Returns the unparsed members of the object or array `fragment`. Array items have empty keys.
pub fn list_members<'s>(
    source: &SourceFile,
    fragment: &'s str,
) -> Result<Vec<(String, &'s str)>, Diagnostic> {
    parse_fragment(source, fragment).map(|Members(members)| members)
}

#[derive(Default)]
struct Members<'s>(Vec<(String, &'s str)>);

impl<'s> Members<'s> {
    fn push_member<E: Error>(&mut self, key: String, value: &'s RawValue) -> Result<(), E> {
        if self.0.len() as u64 == MAX_ELEMENTS {
            return Err(E::custom(format!("it exceeds the limit of {MAX_ELEMENTS} members")));
        }
        self.0.push((key, value.get()));
        Ok(())
    }
}

impl<'s> Deserialize<'s> for Members<'s> {
    fn deserialize<D: Deserializer<'s>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'s> Visitor<'s> for Members<'s> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object or an array")
    }

    fn visit_seq<A: SeqAccess<'s>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(value) = items.next_element()? {
            self.push_member::<A::Error>(String::new(), value)?;
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'s>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = entries.next_entry()? {
            self.push_member::<A::Error>(key, value)?;
        }
        Ok(self)
    }
}
