//! Parses Tiled's JSON files into the elements of the equivalent XML.

use serde::Deserialize;

use super::element::{Element, ElementBudget, ReadResult};
use crate::{
    content::level::editor::json::{get_span, list_members, parse_fragment},
    diagnostic::SourceFile,
};

/// The attribute that holds a property's JSON type. The members of a class value have no other.
pub(super) const JSON_TYPE: &str = "jsontype";

#[derive(Deserialize)]
struct Vertex {
    x: f32,
    y: f32,
}

/// Returns the root element of `source`. Its name is its `type`, or else `default_name`.
pub(super) fn parse_document(
    source: &SourceFile,
    default_name: &str,
    budget: &mut ElementBudget,
) -> ReadResult<Element> {
    let mut root = Converter { source, budget }.convert_object(default_name, &source.text, 0)?;
    root.name = root.get_text("type").unwrap_or(default_name).into();
    Ok(root)
}

struct Converter<'a> {
    source: &'a SourceFile,
    budget: &'a mut ElementBudget,
}

impl Converter<'_> {
    fn create_element(&mut self, name: &str, json: &str, depth: usize) -> ReadResult<Element> {
        self.budget.create_element(name, get_span(self.source, json), depth)
    }

    fn convert_object(&mut self, name: &str, json: &str, depth: usize) -> ReadResult<Element> {
        let mut element = self.create_element(name, json, depth)?;
        for (key, value) in list_members(self.source, json)? {
            self.convert_member(&mut element, &key.to_lowercase(), value, depth + 1)?;
        }
        if name == "layer" {
            element.name = match element.get_text("type") {
                Some("tilelayer") => "layer".into(),
                Some(kind @ ("objectgroup" | "imagelayer" | "group")) => kind.into(),
                _ => {
                    let message = "a layer's `type` is tilelayer, objectgroup, imagelayer or group";
                    return Err(element.build_error(message));
                }
            };
        }
        Ok(element)
    }

    /// Converts the array `json` to one element called `name` per item.
    fn convert_items(&mut self, name: &str, json: &str, depth: usize) -> ReadResult<Vec<Element>> {
        let items = list_members(self.source, json)?.into_iter();
        items.map(|(_, item)| self.convert_object(name, item, depth)).collect()
    }

    /// Converts an object or array of bare values to one element called `name` per value.
    fn convert_values(&mut self, name: &str, json: &str, depth: usize) -> ReadResult<Vec<Element>> {
        let members = list_members(self.source, json)?;
        let convert = |(key, value): (String, &str)| {
            let mut element = self.create_element(name, value, depth)?;
            self.budget.add_attribute(&mut element, "name", &key)?;
            self.convert_member(&mut element, "value", value, depth + 1)?;
            Ok(element)
        };
        members.into_iter().map(convert).collect()
    }

    fn convert_member(
        &mut self,
        parent: &mut Element,
        key: &str,
        json: &str,
        depth: usize,
    ) -> ReadResult<()> {
        let first_byte = json.as_bytes()[0];
        if key == "value" {
            let json_type = match first_byte {
                b'{' => "class",
                b'[' => "list",
                _ => "string",
            };
            self.budget.add_attribute(parent, JSON_TYPE, json_type)?;
        }
        let (name, children) = match (key, first_byte) {
            ("properties" | "members", b'[') => {
                ("properties", self.convert_items("property", json, depth)?)
            }
            ("properties" | "value", b'{') => {
                ("properties", self.convert_values("property", json, depth)?)
            }
            ("animation", b'[') => (key, self.convert_items("frame", json, depth)?),
            ("values", b'[') => (key, self.convert_values("item", json, depth)?),
            ("point" | "ellipse" | "capsule", b't') | ("text", b'{') => (key, Vec::new()),
            ("value", b'[') => {
                parent.children.extend(self.convert_items("item", json, depth)?);
                return Ok(());
            }
            ("tiles", b'{') => {
                let message = "this tileset has the JSON layout of Tiled 1.1: save it again";
                return Err(parent.build_error(message));
            }
            ("layers" | "tilesets" | "objects" | "tiles" | "chunks" | "propertytypes", b'[') => {
                parent.children.extend(self.convert_items(&key[..key.len() - 1], json, depth)?);
                return Ok(());
            }
            ("tileoffset" | "tileset" | "object", b'{') => {
                parent.children.push(self.convert_object(key, json, depth)?);
                return Ok(());
            }
            ("polygon" | "polyline", b'[') => {
                let vertices: Vec<Vertex> = parse_fragment(self.source, json)?;
                let points: String = vertices.iter().map(|v| format!("{},{} ", v.x, v.y)).collect();
                let mut shape = self.create_element(key, json, depth)?;
                self.budget.add_attribute(&mut shape, "points", &points)?;
                parent.children.push(shape);
                return Ok(());
            }
            // The text between the brackets is the CSV encoding.
            ("data", b'[') => {
                parent.text = json[1..json.len() - 1].into();
                return Ok(());
            }
            ("data", b'"') => {
                parent.text = parse_fragment(self.source, json)?;
                return Ok(());
            }
            (_, b'"') => {
                let text: String = parse_fragment(self.source, json)?;
                return self.budget.add_attribute(parent, key, &text);
            }
            (_, b'[' | b'{' | b'n') => return Ok(()),
            _ => return self.budget.add_attribute(parent, key, json),
        };
        let child = self.create_element(name, json, depth)?;
        parent.children.push(Element { children, ..child });
        Ok(())
    }
}
