//! Builds a level from a map editor's map. The Tiled and LDtk readers share all of this logic.

mod actors;
mod cell_grid;
mod classes;
mod context;
mod geometry;
pub(super) mod json;
pub(super) mod limits;
pub(super) mod model;
mod objects;
mod properties;
mod sampler;
mod structures;
mod textures;
mod tile_layers;

use std::path::{Component, Path, PathBuf};

use glam::{IVec2, UVec2};
use toml::Table;

pub(super) use self::classes::{LayerRole, normalise_name};
use self::{
    actors::ActorImporter,
    cell_grid::CellGrid,
    classes::Class,
    context::ImportContext,
    model::{EditorMap, Layer, LayerContent},
    objects::ClassifiedObject,
    properties::{expand_component_keys, remove_unset_values, resolve_key_names},
};
use super::{
    Draft, Level, LevelFiles, SourceMap,
    layout::check_map_size,
    source_map::{EditorSpans, NamedSpan},
};
use crate::{
    content::{Content, limits::MAX_REPORTED_ERRORS},
    diagnostic::{Fault, Report, SourceFile},
    grid::Cell,
};

/// The level keys that can be set as map properties.
const MAP_PROPERTY_KEYS: [&str; 16] = [
    "name",
    "intro",
    "par",
    "music",
    "preset",
    "weapons",
    "fog",
    "fog_colour",
    "ambient",
    "floor",
    "ceiling",
    "floor_height",
    "ceiling_height",
    "side",
    "sky",
    "player",
];

/// Builds the level that `map` describes. The spans in `map` refer to `source`.
pub(super) fn import_map(
    map: &EditorMap,
    source: SourceFile,
    files: &LevelFiles,
    content: &Content,
    report: &mut Report,
) -> Option<Level> {
    let initial_error_count = report.errors().count();
    let mut context = ImportContext::new(map, &source, files, content, report);
    let (draft, editor_spans) = build_draft(&mut context)?;
    let image_store = context.textures.image_store;
    let source_map = SourceMap::with_editor_spans(source, editor_spans);
    let level = image_store.build_level(draft, source_map, content, report);
    level.filter(|_| report.errors().count() == initial_error_count)
}

fn build_draft(context: &mut ImportContext) -> Option<(Draft, EditorSpans)> {
    let map = context.map;
    for (span, warning) in &map.warnings {
        context.report_warning(span, warning.clone());
    }
    let mut draft = parse_map_properties(context);
    let layers: Vec<_> =
        map.layers.iter().map(|layer| (layer, context.resolve_layer_role(layer))).collect();
    let mut objects = objects::classify_objects(&layers, context);

    let (origin_cell, size) = compute_bounds(map, &layers, &objects);
    if let Err(message) = check_map_size(size.x as usize, size.y as usize) {
        return context.reject_map(message, "remove outlying tiles, or reduce the layer offsets");
    }
    let mut grid = CellGrid::new(origin_cell, size);
    for &(layer, role) in &layers {
        if let Err(error) = tile_layers::import_layer(layer, role, &mut grid, &mut objects, context)
        {
            context.report_error(&layer.span, error);
            return None;
        }
    }
    let Some(wall_span) = find_wall_span(&layers, &objects) else {
        return context.reject_map("the map has no layer of walls", "name a layer `Walls`");
    };

    let mut spans = EditorSpans {
        layer: wall_span,
        origin_cell,
        settings: map.span.clone(),
        ..EditorSpans::default()
    };
    // Structures come first, because an actor's position depends on the adjacent walls.
    structures::import_regions(&objects, &mut grid, &mut spans, context);
    ActorImporter::new(&objects, &grid, &mut draft, &mut spans).import_actors(context);
    let Some(start) = &draft.start else {
        return context.reject_map("the map has no start", "add an object of the class `start`");
    };
    grid.mark_exterior(Cell::at(start.at.map(|coordinate| *coordinate).into()));
    let draft = grid.write_map(draft, context);
    Some((draft.map_err(|error| context.report_error(&map.span, error)).ok()?, spans))
}

/// Builds a draft with an empty map from the map's custom properties.
fn parse_map_properties(context: &mut ImportContext) -> Draft {
    let map = context.map;
    let table = context.convert_properties(&map.properties);
    let table = table.map_err(|error| context.report_error(&map.span, error)).unwrap_or_default();
    let table = resolve_key_names(table, &MAP_PROPERTY_KEYS);
    let mut table = expand_component_keys(table, &["player"]);
    remove_unset_values(&mut table);
    let mut unknown_count = 0;
    table.retain(|key, _| {
        let is_known = MAP_PROPERTY_KEYS.contains(&key);
        if !is_known && unknown_count < MAX_REPORTED_ERRORS {
            unknown_count += 1;
            let warning = Fault::from_unknown_name("property", key, MAP_PROPERTY_KEYS);
            context.report_warning(&map.span, warning);
        }
        is_known
    });
    if let Some(toml::Value::Table(player)) = table.get_mut("player") {
        let names: Vec<_> = context.content.vocabulary.iter_names().collect();
        *player = expand_component_keys(std::mem::replace(player, Table::new()), &names);
        context.coerce_components(player);
    }
    table.entry("name").or_insert_with(|| map.default_title.clone().into());
    context.deserialize_table(table, &map.span).unwrap_or_default()
}

/// Returns the editor coordinates of the level's first cell, and the level's size in cells.
///
/// The bounds include tiles that an offset moves off a finite map, which the editor still shows.
fn compute_bounds(
    map: &EditorMap,
    layers: &[(&Layer, Option<LayerRole>)],
    objects: &[ClassifiedObject],
) -> (Cell, UVec2) {
    let map_corners = map.size.into_iter().flat_map(|size| [IVec2::ZERO, size.as_ivec2() - 1]);
    let tiles = layers.iter().flat_map(|(layer, role)| match &layer.content {
        LayerContent::Cells(cells) if role.is_some() => cells.as_slice(),
        _ => &[],
    });
    let wall_corners = objects
        .iter()
        .filter(|object| map.size.is_none() && object.class == Class::WALL)
        .flat_map(|object| object.geometry.compute_cell_bounds());
    let cells = tiles.map(|&(cell, _)| cell).chain(wall_corners);
    let points = cells.map(|cell| IVec2::new(cell.x, cell.y)).chain(map_corners);
    let (min, max) = points
        .map(|point| (point, point))
        .reduce(|(min, max), (point, _)| (min.min(point), max.max(point)))
        .unwrap_or_default();
    (Cell::new(min.x, min.y), (max - min + 1).as_uvec2())
}

/// Returns the span of the first layer or object that defines walls.
fn find_wall_span(
    layers: &[(&Layer, Option<LayerRole>)],
    objects: &[ClassifiedObject],
) -> Option<NamedSpan> {
    let wall_layer = layers.iter().find(|(layer, role)| {
        let has_tiles = matches!(layer.content, LayerContent::Cells(_) | LayerContent::Sprites(_));
        *role == Some(LayerRole::Walls) && has_tiles && !layer.is_overlay
    });
    let find_wall_object = || objects.iter().find(|object| object.class == Class::WALL);
    let layer = wall_layer.map(|&(layer, _)| layer).or_else(|| Some(find_wall_object()?.layer));
    Some(layer?.span.clone())
}

/// Joins `reference`, as an editor's file spells it, to `directory` and removes `.` and `..`
/// components where possible.
pub(super) fn resolve_path(directory: &Path, reference: &str) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in directory.join(reference.trim().replace('\\', "/")).components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if resolved.file_name().is_some() => _ = resolved.pop(),
            _ => resolved.push(component),
        }
    }
    resolved
}

/// Returns the first 200 bytes of `name`, which bounds the cost of copying it to every instance.
pub(super) fn truncate_name(name: &str) -> String {
    name[..name.floor_char_boundary(200)].into()
}

pub(super) fn build_error(message: impl Into<String>, hint: impl Into<String>) -> Fault {
    Fault::new("", message).hint(hint)
}
