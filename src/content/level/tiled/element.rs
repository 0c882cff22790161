//! A tree of TMX elements. The XML and JSON parsers both produce it, so one reader serves both.

use std::ops::Range;

use glam::{Vec2, Vec4};

use crate::{
    colour::Rgb,
    content::level::editor::limits::{MAX_ELEMENTS, MAX_NESTING_DEPTH, create_count_budget},
    diagnostic::{Budget, Diagnostic, Fault, SourceFile},
};

/// Maximum number of attributes of one element.
const MAX_ELEMENT_ATTRIBUTES: usize = 64;
/// Maximum number of attributes in a map and the files that it refers to.
const MAX_TOTAL_ATTRIBUTES: u64 = 3_000_000;

#[derive(Default)]
pub(super) struct Element {
    pub name: String,
    /// Byte range of the opening tag or the JSON value.
    pub span: Range<usize>,
    pub attributes: Vec<(Box<str>, Box<str>)>,
    pub text: String,
    pub children: Vec<Element>,
}

/// An error that is located in the file that is being read.
pub(super) enum ReadError {
    InElement(Range<usize>, Fault),
    Located(Diagnostic),
}

pub(super) type ReadResult<T> = Result<T, ReadError>;

impl ReadError {
    /// Converts it to a diagnostic. `source` is the file that the element is in.
    pub fn locate_in(self, source: &SourceFile) -> Diagnostic {
        match self {
            Self::InElement(span, error) => {
                Diagnostic::from_validation_error(&source.path, &error).at(source.locate_span(span))
            }
            Self::Located(diagnostic) => diagnostic,
        }
    }
}

impl From<Diagnostic> for ReadError {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Located(diagnostic)
    }
}

/// Limits on the elements of all files of one map.
pub(super) struct ElementBudget {
    elements: Budget,
    attributes: Budget,
}

impl ElementBudget {
    pub fn new() -> Self {
        Self {
            elements: create_count_budget(MAX_ELEMENTS, "tags or JSON objects"),
            attributes: create_count_budget(MAX_TOTAL_ATTRIBUTES, "attributes"),
        }
    }

    /// Creates an element that has `depth` ancestors.
    pub fn create_element(
        &mut self,
        name: &str,
        span: Range<usize>,
        depth: usize,
    ) -> ReadResult<Element> {
        let element = Element { name: name.into(), span, ..Element::default() };
        if depth > MAX_NESTING_DEPTH {
            let message = format!("nesting exceeds the limit of {MAX_NESTING_DEPTH}");
            return Err(element.build_error(message));
        }
        self.elements.consume(1).map_err(|error| element.locate_error(error))?;
        Ok(element)
    }

    pub fn add_attribute(
        &mut self,
        element: &mut Element,
        name: &str,
        value: &str,
    ) -> ReadResult<()> {
        if element.attributes.len() == MAX_ELEMENT_ATTRIBUTES {
            let message = format!("this exceeds the limit of {MAX_ELEMENT_ATTRIBUTES} attributes");
            return Err(element.build_error(message));
        }
        self.attributes.consume(1).map_err(|error| element.locate_error(error))?;
        element.attributes.push((name.into(), value.into()));
        Ok(())
    }
}

impl Element {
    pub fn build_error(&self, message: impl Into<String>) -> ReadError {
        self.locate_error(Fault::new("", message))
    }

    pub fn locate_error(&self, error: impl Into<Fault>) -> ReadError {
        ReadError::InElement(self.span.clone(), error.into())
    }

    pub fn iter_children<'e>(&'e self, name: &'e str) -> impl Iterator<Item = &'e Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub fn find_child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }

    /// Returns the attribute `name`, unless it is absent or empty.
    pub fn get_text(&self, name: &str) -> Option<&str> {
        let (_, value) = self.attributes.iter().rfind(|(key, _)| &**key == name)?;
        Some(&**value).filter(|value| !value.is_empty())
    }

    /// Returns the class of a tile or an object. Tiled 1.9 calls it `class`, and others `type`.
    pub fn get_class(&self) -> Option<&str> {
        self.get_text("class").or_else(|| self.get_text("type"))
    }

    fn parse_attribute<T>(
        &self,
        name: &str,
        expected: impl FnOnce() -> String,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> ReadResult<Option<T>> {
        let Some(text) = self.get_text(name) else { return Ok(None) };
        parse(text.trim()).map(Some).ok_or_else(|| {
            let (element, expected) = (&self.name, expected());
            self.build_error(format!("`{name}` of this {element} is `{text:.40}`, not {expected}"))
        })
    }

    pub fn parse_number(&self, name: &str) -> ReadResult<Option<f32>> {
        let parse = |text: &str| text.parse().ok().filter(|number: &f32| number.is_finite());
        self.parse_attribute(name, || "a number".into(), parse)
    }

    /// Parses two numeric attributes that default to 0.
    pub fn parse_point(&self, x_name: &str, y_name: &str) -> ReadResult<Vec2> {
        let parse = |name| self.parse_number(name).map(Option::unwrap_or_default);
        Ok(Vec2::new(parse(x_name)?, parse(y_name)?))
    }

    pub fn parse_integer<T>(&self, name: &str, min: T, max: T) -> ReadResult<Option<T>>
    where
        T: Copy + Into<i64> + TryFrom<i64>,
    {
        let (min, max): (i64, i64) = (min.into(), max.into());
        self.parse_attribute(
            name,
            || format!("an integer from {min} to {max}"),
            |text| parse_integer(text).filter(|n| (min..=max).contains(n))?.try_into().ok(),
        )
    }

    pub fn require_integer<T>(&self, name: &str, min: T, max: T) -> ReadResult<T>
    where
        T: Copy + Into<i64> + TryFrom<i64>,
    {
        let build_error = || self.build_error(format!("this {} has no `{name}`", self.name));
        self.parse_integer(name, min, max)?.ok_or_else(build_error)
    }

    pub fn parse_flag(&self, name: &str) -> ReadResult<Option<bool>> {
        let parse = |text: &str| match &*text.to_lowercase() {
            "1" | "true" => Some(true),
            "0" | "false" => Some(false),
            _ => None,
        };
        self.parse_attribute(name, || "0, 1, true or false".into(), parse)
    }

    /// Parses a colour attribute, and returns the colour and its alpha.
    pub fn parse_colour(&self, name: &str) -> ReadResult<Option<(Rgb, u8)>> {
        self.parse_attribute(name, || "a colour such as #70a0c0".into(), parse_colour)
    }

    /// Returns the product of `tintcolor` and `opacity`.
    pub fn parse_tint(&self) -> ReadResult<Vec4> {
        let (colour, alpha) = self.parse_colour("tintcolor")?.unwrap_or((Rgb::WHITE, u8::MAX));
        let opacity = self.parse_number("opacity")?.unwrap_or(1.0).clamp(0.0, 1.0);
        let [red, green, blue] = colour.0.map(f32::from);
        Ok(Vec4::new(red, green, blue, f32::from(alpha) * opacity) / 255.0)
    }
}

/// Parses an integer, also in the forms `64.0` and `6.4e1` that JSON writers produce.
pub(super) fn parse_integer(text: &str) -> Option<i64> {
    let parse_float = || text.parse().ok().filter(|number: &f64| number.fract() == 0.0);
    text.parse().ok().or_else(|| Some(parse_float()? as i64))
}

/// Parses `#RRGGBB` or `#AARRGGBB`, with an optional `#`.
pub(super) fn parse_colour(text: &str) -> Option<(Rgb, u8)> {
    let digits = text.trim_start_matches('#');
    let value = u32::from_str_radix(digits, 16).ok()?;
    match digits.len() {
        6 => Some((Rgb::hex(value), u8::MAX)),
        8 => Some((Rgb::hex(value & 0xff_ffff), (value >> 24) as u8)),
        _ => None,
    }
}
