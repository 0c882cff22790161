//! Reads Tiled's objects and their templates.

use std::{path::Path, rc::Rc};

use glam::Vec2;

use super::{
    MapReader,
    element::{Element, ReadResult},
    tilesets::GidRanges,
};
use crate::content::level::{
    editor::{
        model::{Object, Properties, Shape, TileImage, TileIndex},
        resolve_path, truncate_name,
    },
    source_map::NamedSpan,
};

/// The attributes of an object that a template can supply. `None` means not specified.
#[derive(Default)]
pub(super) struct ObjectDefinition {
    name: Option<String>,
    class: Option<String>,
    size: Option<Vec2>,
    rotation: Option<f32>,
    /// Its size is in `size`. An object with no shape is a rectangle.
    shape: Option<Shape>,
    /// The tile and its tileset's index.
    tile: Option<(TileIndex, Option<usize>)>,
    properties: Properties,
}

impl MapReader<'_> {
    pub(super) fn read_object(
        &mut self,
        element: &Element,
        layer_offset: Vec2,
        gid_ranges: &GidRanges,
    ) -> ReadResult<Object> {
        let own = self.read_definition(element, Path::new(""), gid_ranges)?;
        let template = element.get_text("template").map(|path| self.load_template(path));
        let template = template.transpose()?.unwrap_or_default();
        let tile = own.tile.or(template.tile);
        let size = own.size.or(template.size);
        let shape = match (tile, own.shape.or_else(|| template.shape.clone())) {
            (Some(tile), _) => self.build_tile_shape(tile, size),
            (_, None) => Shape::Rectangle { top_left: Vec2::ZERO, size: size.unwrap_or_default() },
            (_, Some(Shape::Ellipse { .. })) => Shape::Ellipse { size: size.unwrap_or_default() },
            (_, Some(shape)) => shape,
        };
        let id = element.parse_integer("id", 0, u32::MAX)?.unwrap_or(0).to_string();
        let name = own.name.or_else(|| template.name.clone());
        let class = own.class.or_else(|| template.class.clone());
        let label = name.as_ref().or(class.as_ref()).map(|label| format!(" `{label:.60}`"));
        let span_name = format!("object {id}{}", label.unwrap_or_default());
        Ok(Object {
            span: NamedSpan { name: span_name, span: element.span.clone() },
            id,
            name: name.unwrap_or_default(),
            class: class.unwrap_or_default(),
            position: layer_offset + element.parse_point("x", "y")?,
            rotation: own.rotation.or(template.rotation).unwrap_or_default(),
            shape,
            has_fixed_size: false,
            tile: tile.map(|(index, _)| index),
            properties: vec![template.properties.clone(), own.properties],
        })
    }

    /// Returns the rectangle in which a tile object is drawn.
    fn build_tile_shape(
        &self,
        (tile, tileset): (TileIndex, Option<usize>),
        size: Option<Vec2>,
    ) -> Shape {
        let Some(tileset) = tileset.map(|index| &self.tilesets[index]) else { return Shape::Point };
        let tile_size = match &self.map.get_tile(tile).image {
            TileImage::Frames(frames) => frames[0].0.size,
            _ => None,
        };
        let tile_size = tile_size.unwrap_or(tileset.tile_size).as_vec2().max(Vec2::ONE);
        let size = size.unwrap_or(tile_size);
        Shape::Rectangle { top_left: (tileset.offset / tile_size - tileset.anchor) * size, size }
    }

    fn load_template(&mut self, reference: &str) -> ReadResult<Rc<ObjectDefinition>> {
        let path = resolve_path(Path::new(""), reference);
        if let Some(template) = self.templates.get(&path) {
            return Ok(template.clone());
        }
        let template = self.read_external_file(&path, "template", |reader, root, directory| {
            let gid_ranges = reader.read_tileset_references(root, directory)?;
            let object = root.find_child("object");
            let object = object.ok_or_else(|| root.build_error("this template has no object"))?;
            if object.get_text("template").is_some() {
                return Err(object.build_error("only a map's own objects can have a template"));
            }
            reader.read_definition(object, directory, &gid_ranges).map(Rc::new)
        })?;
        self.templates.insert(path, template.clone());
        Ok(template)
    }

    fn read_definition(
        &mut self,
        element: &Element,
        directory: &Path,
        gid_ranges: &GidRanges,
    ) -> ReadResult<ObjectDefinition> {
        let mut shape = None;
        for child in &element.children {
            shape = Some(match child.name.as_str() {
                "point" => Shape::Point,
                "ellipse" | "capsule" => Shape::Ellipse { size: Vec2::ZERO },
                "polygon" => Shape::Polygon(parse_vertices(child)?),
                "polyline" => Shape::Polyline(parse_vertices(child)?),
                "text" => Shape::Text,
                _ => continue,
            });
        }
        let gid = element.parse_integer("gid", 0, u32::MAX)?;
        Ok(ObjectDefinition {
            name: element.get_text("name").map(truncate_name),
            class: element.get_class().map(truncate_name),
            size: Some(element.parse_point("width", "height")?).filter(|&size| size != Vec2::ZERO),
            rotation: element.parse_number("rotation")?,
            shape,
            tile: gid.and_then(|gid| self.resolve_gid(gid, gid_ranges)),
            properties: self.read_properties(element, directory)?,
        })
    }
}

fn parse_vertices(shape: &Element) -> ReadResult<Rc<[Vec2]>> {
    let parse_vertex = |text: &str| {
        let (x, y) = text.split_once(',')?;
        Some(Vec2::new(x.parse().ok()?, y.parse().ok()?)).filter(|vertex| vertex.is_finite())
    };
    let vertices = shape.get_text("points").unwrap_or_default().split_whitespace();
    vertices
        .map(|text| {
            let build_error = || shape.build_error(format!("`{text:.40}` is not a point `x,y`"));
            parse_vertex(text).ok_or_else(build_error)
        })
        .collect()
}
