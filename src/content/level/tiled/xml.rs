//! Parses Tiled's XML files.

use std::{fmt::Display, ops::Range};

use quick_xml::{
    Reader, XmlVersion,
    escape::unescape,
    events::{BytesStart, Event},
};

use super::element::{Element, ElementBudget, ReadError, ReadResult};
use crate::diagnostic::Fault;

/// Returns the root element of the document `text`.
pub(super) fn parse_document(text: &str, budget: &mut ElementBudget) -> ReadResult<Element> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let mut open_elements: Vec<Element> = Vec::new();
    loop {
        let start = reader.buffer_position() as usize;
        let event = reader.read_event().map_err(|error| build_error(start..start + 1, error))?;
        let span = start..reader.buffer_position() as usize;
        let content = match event {
            Event::Start(tag) => {
                open_elements.push(parse_tag(&tag, span, open_elements.len(), budget)?);
                continue;
            }
            Event::End(_) => {
                let element = open_elements.pop().unwrap_or_default();
                match open_elements.last_mut() {
                    Some(parent) => parent.children.push(element),
                    None => return Ok(element),
                }
                continue;
            }
            Event::Text(content) => content.xml10_content(),
            Event::CData(content) => content.xml10_content(),
            Event::GeneralRef(_) => {
                unescape(&text[span.clone()]).map_err(|error| build_error(span, error))?
            }
            Event::Eof => {
                let Some(element) = open_elements.pop() else {
                    return Err(build_error(span, "there is no root element"));
                };
                let message = format!("not valid XML: this `<{}>` is never closed", element.name);
                let error = Fault::new("", message).hint("the file may be truncated");
                return Err(element.locate_error(error));
            }
            _ => continue,
        };
        if let Some(element) = open_elements.last_mut() {
            element.text += &content;
        }
    }
}

fn parse_tag(
    tag: &BytesStart,
    span: Range<usize>,
    depth: usize,
    budget: &mut ElementBudget,
) -> ReadResult<Element> {
    let mut element = budget.create_element(tag.local_name().into_inner(), span.clone(), depth)?;
    for attribute in tag.attributes() {
        let attribute = attribute.map_err(|error| build_error(span.clone(), error))?;
        let value = attribute.normalized_value(XmlVersion::Implicit1_0);
        let value = value.map_err(|error| build_error(span.clone(), error))?;
        budget.add_attribute(&mut element, attribute.key.local_name().into_inner(), &value)?;
    }
    Ok(element)
}

fn build_error(span: Range<usize>, cause: impl Display) -> ReadError {
    ReadError::InElement(span, Fault::new("", format!("not valid XML: {cause}")))
}
