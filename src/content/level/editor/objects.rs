//! Determines the class and the properties of each object.

use std::borrow::Cow;

use toml::Table;

use super::{
    build_error,
    classes::{Class, LayerRole, normalise_name},
    context::ImportContext,
    geometry::ObjectGeometry,
    model::{Layer, LayerContent, Object, Shape},
    properties::{WarningScope, expand_component_keys, remove_unset_values, resolve_key_names},
    structures::SURFACE_KEYS,
};
use crate::{content::document::merge_tables, diagnostic::Fault};

/// An object that creates something in the level.
pub(super) struct ClassifiedObject<'a> {
    pub object: Cow<'a, Object>,
    pub layer: &'a Layer,
    pub class: Class<'a>,
    pub geometry: ObjectGeometry,
}

/// Returns the objects of `layers` in order, without notes, paths and objects of unknown classes.
pub(super) fn classify_objects<'a>(
    layers: &[(&'a Layer, Option<LayerRole>)],
    context: &mut ImportContext<'a, '_>,
) -> Vec<ClassifiedObject<'a>> {
    let mut classified = Vec::new();
    for &(layer, role) in layers {
        let LayerContent::Objects(objects) = &layer.content else { continue };
        for object in objects {
            if let Some(class) = resolve_class(object, layer, role, context) {
                let geometry = ObjectGeometry::new(object, context.map.cell_size.as_vec2());
                classified.push(ClassifiedObject {
                    object: Cow::Borrowed(object),
                    layer,
                    class,
                    geometry,
                });
            }
        }
    }
    classified
}

/// Returns the class name of `object`, or else that of its tile.
fn get_class_name<'o>(object: &'o Object, context: &ImportContext<'o, '_>) -> &'o str {
    match object.tile {
        Some(tile) if object.class.is_empty() => {
            context.get_tile_class_name(context.map.get_tile(tile))
        }
        _ => &object.class,
    }
}

fn resolve_class<'a>(
    object: &'a Object,
    layer: &Layer,
    role: Option<LayerRole>,
    context: &mut ImportContext<'a, '_>,
) -> Option<Class<'a>> {
    let class_name = get_class_name(object, context);
    let has_class = !class_name.is_empty();
    let name = if has_class { class_name } else { &object.name };
    let is_path = object.shape.get_vertices().is_some();
    let is_region =
        matches!(object.shape, Shape::Rectangle { .. } | Shape::Ellipse { .. } | Shape::Polygon(_));
    // The bound keeps a template with very many properties from costing its size per instance.
    let sets_surfaces = || {
        let sources = object.properties.iter().chain(&layer.properties);
        let mut names = sources.flat_map(|source| source.iter().take(64)).map(|(name, _)| name);
        names.any(|name| {
            let name = normalise_name(name);
            SURFACE_KEYS.iter().any(|key| normalise_name(key) == name)
        })
    };
    match context.find_class(name) {
        _ if matches!(object.shape, Shape::Text) => {}
        _ if is_path && has_class && matches!(&*normalise_name(name), "path" | "patrol") => {}
        Some(class) if has_class || !is_path => return Some(class),
        None if has_class => report_unknown_class(object, name, context),
        _ if object.tile.is_some() => return Some(Class::PROP),
        _ if is_region && !is_path && role == Some(LayerRole::Walls) => return Some(Class::WALL),
        _ if is_region && sets_surfaces() => return Some(Class::Area(LayerRole::Floor)),
        _ if is_path => {}
        _ if name.is_empty() => {
            let hint = "give it the class `start`, `door` or an actor's name";
            let warning = build_error("this object has no class and is ignored", hint);
            context.report_warning(&object.span, warning);
        }
        _ => report_unknown_class(object, name, context),
    }
    None
}

fn report_unknown_class(object: &Object, name: &str, context: &mut ImportContext) {
    if !context.has_reached_error_limit() {
        let error = Fault::from_unknown_name("class", name, context.list_class_names());
        context.report_error(&object.span, error);
    }
}

impl ClassifiedObject<'_> {
    /// Merges the defaults of its class and the properties of its layer, its tile and itself.
    ///
    /// Inherited properties apply only if they are in `keys` or `components`. Its own are all
    /// kept, so that validation rejects unknown ones.
    pub fn convert_properties(
        &self,
        keys: &[&str],
        components: &[&str],
        context: &mut ImportContext,
    ) -> Result<Table, Fault> {
        let (map, span, keys) = (context.map, &self.object.span, [keys, components].concat());
        let tile = self.object.tile.map(|tile| map.get_tile(tile));
        let class_name = get_class_name(&self.object, context).to_owned();
        let inherited =
            map.class_defaults.get(&class_name).into_iter().chain(&self.layer.properties);
        let mut table =
            context.convert_inherited_properties(inherited, &keys, WarningScope::Misspelt, span)?;
        if self.class == Class::DOOR {
            // The height of a layer is not that of its doors' openings.
            table.remove("ceiling_height");
        }
        if let Some(tile) = tile {
            // The properties of a tile that has this class are all meant for this game.
            let scope = match context.find_class(context.get_tile_class_name(tile)) {
                Some(class) if class == self.class => WarningScope::All,
                _ => WarningScope::Misspelt,
            };
            let inherited =
                context.convert_inherited_properties([&tile.properties], &keys, scope, span)?;
            merge_tables(&mut table, inherited);
        }
        let own = resolve_key_names(context.convert_properties(&self.object.properties)?, &keys);
        merge_tables(&mut table, expand_component_keys(own, components));
        remove_unset_values(&mut table);
        Ok(table)
    }
}
