//! Reads Tiled's custom properties.

use std::path::Path;

use super::{
    MapReader,
    element::{Element, ReadResult, parse_colour, parse_integer},
    json::JSON_TYPE,
};
use crate::content::{
    level::editor::{
        model::{Properties, Property},
        resolve_path,
    },
    sprite_sheet::is_image_path,
};

impl MapReader<'_> {
    /// Reads the properties of `owner`. `directory` is that of the file that contains it.
    pub(super) fn read_properties(
        &self,
        owner: &Element,
        directory: &Path,
    ) -> ReadResult<Properties> {
        self.read_members(owner, "", directory)
    }

    /// Returns the class defaults and then the properties of a map or a layer.
    pub(super) fn read_properties_with_defaults(
        &self,
        owner: &Element,
    ) -> ReadResult<Vec<Properties>> {
        let defaults = owner.get_text("class").and_then(|name| self.map.class_defaults.get(name));
        let own = self.read_properties(owner, Path::new(""))?;
        Ok(defaults.cloned().into_iter().chain([own]).filter(|it| !it.is_empty()).collect())
    }

    /// `class_name` is the class that declares the members' types, or empty.
    fn read_members(
        &self,
        owner: &Element,
        class_name: &str,
        directory: &Path,
    ) -> ReadResult<Properties> {
        let list = owner.find_child("properties").unwrap_or(owner);
        let read_member = |member: &Element| {
            let name = member.get_text("name").unwrap_or_default();
            Ok((name.into(), self.read_value(member, class_name, directory)?))
        };
        list.iter_children("property").map(read_member).collect()
    }

    fn read_value(
        &self,
        property: &Element,
        class_name: &str,
        directory: &Path,
    ) -> ReadResult<Property> {
        let name = property.get_text("name").unwrap_or_default();
        let declared = self.custom_types.member_types.get(class_name).and_then(|it| it.get(name));
        let kind = property.get_text("type").or(declared.map(|(kind, _)| kind.as_str()));
        let kind = kind.or_else(|| property.get_text(JSON_TYPE)).unwrap_or("string");
        let custom_type = property.get_text("propertytype");
        let custom_type = custom_type.or(declared.map(|(_, name)| name.as_str())).unwrap_or("");
        let attribute = property.get_text("value").or_else(|| property.get_text("default"));
        let text = attribute.unwrap_or(&property.text);
        let build_error = || {
            let message = format!("the {kind} property `{name:.60}` has the value `{text:.40}`");
            property.build_error(message)
        };
        let parse_int = || parse_integer(text.trim()).ok_or_else(build_error);
        Ok(match kind {
            "class" => Property::Class {
                name: custom_type.into(),
                members: self.read_members(property, custom_type, directory)?,
            },
            "list" => {
                let items = property.iter_children("item");
                let items = items.map(|item| self.read_value(item, "", directory));
                Property::List(items.collect::<ReadResult<_>>()?)
            }
            _ if text.trim().is_empty() => Property::Text(String::new()),
            "int" => match self.custom_types.enums.get(custom_type) {
                Some(enum_type) => {
                    let number = parse_int()?;
                    let names: Vec<_> = match enum_type.is_flags {
                        true => (enum_type.values.iter().take(32).enumerate())
                            .filter(|(bit, _)| number >> bit & 1 == 1)
                            .map(|(_, name)| name.as_str())
                            .collect(),
                        false => {
                            vec![enum_type.values.get(number as usize).ok_or_else(build_error)?]
                        }
                    };
                    Property::Text(names.join(", "))
                }
                None => Property::Literal(parse_int()?.into()),
            },
            "object" => match parse_int()? {
                0 => Property::Text(String::new()),
                id => Property::Literal(id.into()),
            },
            "float" => {
                Property::Literal(text.trim().parse::<f64>().map_err(|_| build_error())?.into())
            }
            "bool" => Property::Literal(match &*text.trim().to_lowercase() {
                "true" | "1" => true.into(),
                "false" | "0" => false.into(),
                _ => return Err(build_error()),
            }),
            "color" => {
                Property::Text(parse_colour(text.trim()).ok_or_else(build_error)?.0.to_string())
            }
            "file" if is_image_path(text.trim()) => {
                Property::Text(resolve_path(directory, text).to_string_lossy().into())
            }
            // Without a project, a colour in a JSON class value has no declared type.
            _ => match parse_colour(text).filter(|_| text.len() == 9 && text.starts_with('#')) {
                Some((colour, _)) => Property::Text(colour.to_string()),
                None => Property::Text(text.into()),
            },
        })
    }
}
