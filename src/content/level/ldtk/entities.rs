//! Reads LDtk's entities, and the fields of entities and levels.

use std::{collections::HashSet, path::Path};

use glam::Vec2;
use serde_json::value::RawValue;

use super::{
    LevelReader,
    schema::{EntityInstance, EntityReference, FieldInstance, GridPoint, LayerInstance, TileRect},
    tiles::PLAIN_STYLE,
};
use crate::{
    content::level::editor::{
        json::parse_fragment,
        model::{Layer, LayerContent, Object, Properties, Property, Shape},
        normalise_name, resolve_path, truncate_name,
    },
    diagnostic::{Diagnostic, Fault},
    grid::Cell,
};

/// The grid in which the `Point` fields of an entity are given.
#[derive(Clone, Copy)]
struct PointGrid {
    offset: Vec2,
    cell_size: f32,
}

impl PointGrid {
    /// Returns the centre of `point` in pixels.
    fn locate_point(self, point: &GridPoint) -> Vec2 {
        self.offset + (Vec2::new(point.cx, point.cy) + 0.5) * self.cell_size
    }
}

/// The UIDs of the definitions that have each trait.
struct DefinitionTraits {
    resizable_entities: HashSet<i64>,
    looping_paths: HashSet<i64>,
}

impl EntityInstance<'_> {
    fn get_size(&self) -> Vec2 {
        Vec2::new(self.width, self.height)
    }

    fn get_centre(&self, layer: &LayerInstance) -> Vec2 {
        let pivot_position = layer.get_offset().as_vec2() + Vec2::from(self.px);
        pivot_position + (0.5 - Vec2::from(self.pivot)) * self.get_size()
    }
}

impl<'s> LevelReader<'s> {
    pub(super) fn read_entity_layers(
        &mut self,
        layers: &[LayerInstance<'s>],
    ) -> Result<(), Diagnostic> {
        let mut entity_layers = Vec::new();
        for layer in layers {
            let entities = self.parse_items::<EntityInstance>(layer.entity_instances)?;
            let positions = entities.iter().map(|(it, _)| (it.iid.clone(), it.get_centre(layer)));
            self.entity_positions.extend(positions);
            entity_layers.extend((!entities.is_empty()).then_some((layer, entities)));
        }
        let entities = || self.definitions.entities.iter();
        let resizable = entities().filter(|entity| entity.resizable_x || entity.resizable_y);
        let looping = entities()
            .flat_map(|entity| &entity.field_defs)
            .filter(|field| field.editor_display_mode.as_deref() == Some("PointPathLoop"));
        let traits = DefinitionTraits {
            resizable_entities: resizable.map(|entity| entity.uid).collect(),
            looping_paths: looping.map(|field| field.uid).collect(),
        };
        for (layer, entities) in entity_layers {
            let objects = entities.into_iter().map(|(entity, json)| {
                self.read_entity(&EntityInstance { json, ..entity }, layer, &traits)
            });
            let content = LayerContent::Objects(objects.collect::<Result<_, _>>()?);
            self.map.layers.push(Layer { content, ..self.build_layer(layer) });
        }
        Ok(())
    }

    fn read_entity(
        &mut self,
        entity: &EntityInstance<'s>,
        layer: &LayerInstance,
        traits: &DefinitionTraits,
    ) -> Result<Object, Diagnostic> {
        let (position, size) = (entity.get_centre(layer), entity.get_size());
        let cell = Cell::at(position / self.map.cell_size.as_vec2());
        let span_name = format!("entity `{:.60}` at {cell}", entity.identifier);
        let is_resizable = entity.def_uid.is_some_and(|it| traits.resizable_entities.contains(&it));
        let mut object = Object {
            span: self.build_span(span_name, entity.json),
            class: match &*normalise_name(&entity.identifier) {
                "player" | "playerstart" => "start".into(),
                _ => truncate_name(&entity.identifier),
            },
            position,
            shape: Shape::Rectangle { top_left: -size / 2.0, size },
            has_fixed_size: !is_resizable,
            tile: entity.tile.map(|rect| self.find_tile(rect)).transpose()?.flatten(),
            ..Object::default()
        };
        let offset = layer.get_offset().as_vec2();
        let grid = PointGrid { offset, cell_size: layer.grid_size.into() };
        let mut properties = Vec::new();
        for (field, _) in self.parse_items::<FieldInstance>(entity.field_instances)? {
            let name = normalise_name(&field.identifier);
            if matches!(&*name, "path" | "patrol") && field.type_name.contains("Point") {
                let points = self.parse_points(&field)?;
                let vertices = points.iter().map(|point| grid.locate_point(point) - position);
                let vertices = [Vec2::ZERO].into_iter().chain(vertices).collect();
                let is_loop = field.def_uid.is_some_and(|it| traits.looping_paths.contains(&it));
                if !points.is_empty() {
                    object.shape = if is_loop { Shape::Polygon } else { Shape::Polyline }(vertices);
                }
                continue;
            }
            match self.read_field(&field, grid)? {
                Property::Text(class) if matches!(&*name, "actor" | "class" | "type") => {
                    object.class =
                        if class.is_empty() { object.class } else { truncate_name(&class) }
                }
                property => properties.push((field.identifier, property)),
            }
        }
        object.properties.push(properties.into());
        Ok(object)
    }

    fn parse_points(&mut self, field: &FieldInstance<'s>) -> Result<Vec<GridPoint>, Diagnostic> {
        match field.value {
            Some(json) if field.type_name == "Point" => {
                Ok(vec![parse_fragment(self.source, json.get())?])
            }
            json => {
                let points = self.parse_items::<Option<GridPoint>>(json)?;
                Ok(points.into_iter().filter_map(|(point, _)| point).collect())
            }
        }
    }

    pub(super) fn read_level_fields(
        &mut self,
        json: Option<&'s RawValue>,
    ) -> Result<Properties, Diagnostic> {
        let grid = PointGrid { offset: Vec2::ZERO, cell_size: self.map.cell_size.x as f32 };
        let fields = self.parse_items::<FieldInstance>(json)?.into_iter();
        let read_field = |(field, _): (FieldInstance<'s>, _)| {
            let property = self.read_field(&field, grid)?;
            Ok((field.identifier, property))
        };
        fields.map(read_field).collect()
    }

    fn read_field(
        &mut self,
        field: &FieldInstance<'s>,
        grid: PointGrid,
    ) -> Result<Property, Diagnostic> {
        let Some(item_type) = field.type_name.strip_prefix("Array<") else {
            return self.read_value(&field.type_name, field.value, grid);
        };
        let items = self.parse_items::<Option<&RawValue>>(field.value)?.into_iter();
        let item_type = truncate_name(item_type.trim_end_matches('>'));
        let items = items.map(|(item, _)| self.read_value(&item_type, item, grid));
        let items: Vec<_> = items.collect::<Result<_, _>>()?;
        // LDtk writes an empty array for a field that was never set.
        Ok(if items.is_empty() { Property::Text(String::new()) } else { Property::List(items) })
    }

    fn read_value(
        &mut self,
        type_name: &str,
        json: Option<&'s RawValue>,
        grid: PointGrid,
    ) -> Result<Property, Diagnostic> {
        let (source, cell_size) = (self.source, self.map.cell_size.as_vec2());
        let Some(json) = json.map(RawValue::get) else { return Ok(Property::Text(String::new())) };
        let convert_position = |position: Vec2| {
            let cell = Cell::at(position / cell_size);
            Property::Literal(vec![cell.x, cell.y].into())
        };
        Ok(match type_name {
            "Int" | "Float" => Property::Literal(match parse_fragment::<f64>(source, json)? {
                number if type_name == "Int" => (number as i64).into(),
                number => number.into(),
            }),
            "Bool" => Property::Literal(parse_fragment::<bool>(source, json)?.into()),
            "Point" => convert_position(grid.locate_point(&parse_fragment(source, json)?)),
            "Tile" => {
                let rect = parse_fragment(source, json)?;
                self.find_tile(rect)?.map_or(Property::Text(String::new()), Property::Tile)
            }
            "EntityRef" => {
                let EntityReference { entity_iid } = parse_fragment(source, json)?;
                convert_position(*self.entity_positions.get(&entity_iid).ok_or_else(|| {
                    let error = Fault::new("", "the entity that it refers to is not in this level");
                    self.locate_error(&self.build_span("field value".into(), json), error)
                })?)
            }
            _ => {
                let text: String = parse_fragment(source, json)?;
                Property::Text(match type_name {
                    "FilePath" => resolve_path(Path::new(""), &text).to_string_lossy().into(),
                    _ if type_name.contains("Enum") => convert_to_snake_case(&text),
                    _ => text,
                })
            }
        })
    }

    /// Returns the tile that shows `rect`, or `None` for one of LDtk's built-in icons.
    fn find_tile(&mut self, rect: TileRect) -> Result<Option<u32>, Diagnostic> {
        if !self.tiles.has_image_file(&rect) {
            return Ok(None);
        }
        let tile = self.tiles.intern_tile(rect, PLAIN_STYLE, &mut self.map);
        tile.map(Some).map_err(|error| self.locate_error(&self.map.span, error))
    }
}

/// Converts an enum value such as `GoldKey` to `gold_key`.
fn convert_to_snake_case(name: &str) -> String {
    let mut converted = String::new();
    for (previous, character) in ['_'].into_iter().chain(name.chars()).zip(name.chars()) {
        converted.extend((previous.is_lowercase() && character.is_uppercase()).then_some('_'));
        converted.extend(character.to_lowercase());
    }
    converted
}
