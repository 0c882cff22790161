//! Imports the objects that cover cells: walls, doors, push-walls, grates and areas.

use toml::{Table, Value};

use super::{
    build_error,
    cell_grid::CellGrid,
    classes::{Class, LayerRole},
    context::ImportContext,
    objects::ClassifiedObject,
    textures::Stamp,
};
use crate::{
    content::{Content, level::source_map::EditorSpans},
    diagnostic::Fault,
    grid::Cell,
};

/// The legend keys that modify a structure.
pub(super) const DETAIL_KEYS: [&str; 7] =
    ["opens", "key", "jamb", "east", "south", "west", "north"];
/// The legend keys that any layer, tile or region can set.
pub(super) const HEIGHT_KEYS: [&str; 3] = ["floor_height", "ceiling_height", "side"];
/// The legend keys that do not depend on the cell's structure.
pub(super) const SURFACE_KEYS: [&str; 5] =
    ["floor", "ceiling", "floor_height", "ceiling_height", "side"];
/// Maximum number of cells of one object for which diagnostics name that object.
const MAX_NAMED_CELLS: usize = 16;

/// Returns the subset of [`DETAIL_KEYS`] that applies to the structure `key`.
pub(super) fn list_detail_keys(key: &str) -> &'static [&'static str] {
    match key {
        "door" => &["opens", "key", "jamb"],
        "wall" | "push_wall" => &["east", "south", "west", "north"],
        _ => &[],
    }
}

/// Splits legend keys into those of the structure and the [`SURFACE_KEYS`]. A door keeps its
/// `ceiling_height`, which is the height of its opening.
pub(super) fn split_table(table: Table) -> [Table; 2] {
    let is_door = table.contains_key("door");
    let (surfaces, structure) = table.into_iter().partition(|(key, _)| {
        SURFACE_KEYS.contains(&key.as_str()) && !(is_door && key == "ceiling_height")
    });
    [structure, surfaces]
}

/// Returns the texture that the default legend gives the structure `key` with these `details`.
pub(super) fn get_default_texture(key: &str, details: &Table, content: &Content) -> String {
    let lock = details.get("key").and_then(Value::as_str);
    let entries = || content.legend.values();
    let entries_with_lock = entries().filter(|entry| entry.key.as_deref() == lock);
    let mut paints = entries_with_lock.chain(entries()).flat_map(|entry| entry.iter_paints());
    let paint = paints.find(|&(paint_key, _)| paint_key == key);
    paint.map_or_else(|| key.into(), |(_, paint)| paint.to_string())
}

/// Applies every object that is not an actor or the start to `grid`, in order.
pub(super) fn import_regions(
    objects: &[ClassifiedObject],
    grid: &mut CellGrid,
    spans: &mut EditorSpans,
    context: &mut ImportContext,
) {
    for object in objects.iter().filter(|object| !object.class.is_actor_or_start()) {
        if let Err(error) = import_region(object, grid, spans, context) {
            context.report_error(&object.object.span, error);
        }
    }
}

fn import_region(
    object: &ClassifiedObject,
    grid: &mut CellGrid,
    spans: &mut EditorSpans,
    context: &mut ImportContext,
) -> Result<(), Fault> {
    let span = &object.object.span;
    let (role, key) = match object.class {
        Class::Structure(key) => (LayerRole::Walls, key),
        Class::Area(role) => (role, role.get_keyword()),
        _ => (LayerRole::Ceiling, "ceiling"),
    };
    let keys = [list_detail_keys(key), &SURFACE_KEYS, &["texture"]].concat();
    let mut table = object.convert_properties(&keys, &[], context)?;
    let cells = list_covered_cells(object, grid, context)?;
    let texture = table.remove("texture").or((object.class == Class::Sky).then(|| "sky".into()));
    let has_texture = texture.is_some() || table.contains_key(key);
    table.extend(texture.map(|texture| (key.into(), texture)));
    let tile = object.object.tile.filter(|_| !has_texture);
    let stamp = tile.map(|tile| Stamp::new(tile).with_tint(object.layer.tint));
    tile.map(|tile| context.textures.load_tile_size(tile)).transpose()?;

    let is_structure = role == LayerRole::Walls;
    let copies_wall = object.class == Class::PUSH_WALL && !has_texture;
    if is_structure && !has_texture {
        let wall = grid.get_structure(cells[0]).and_then(|below| below.get("wall")).cloned();
        let default_texture = || get_default_texture(key, &table, context.content).into();
        let texture = wall.filter(|_| copies_wall).unwrap_or_else(default_texture);
        table.insert(key.into(), texture);
    }
    let [structure, surfaces] = split_table(table);
    if !is_structure && let Some(unknown) = structure.keys().next() {
        return Err(Fault::from_unknown_name("property", unknown, keys));
    }
    let ids = [structure, surfaces].map(|table| grid.add_table(table, span, context));
    let [Some(structure), Some(surfaces)] = ids else { return Ok(()) };
    for &cell in &cells {
        if is_structure {
            let is_wall = grid.get_structure(cell).is_some_and(|below| below.contains_key("wall"));
            if !(is_wall && (copies_wall || stamp.is_some())) {
                grid.clear_stack(cell, role);
            }
            grid.set_structure(cell, structure);
        }
        grid.merge_surfaces(cell, surfaces)?;
        if let Some(stamp) = stamp {
            grid.push_stamp(cell, role, stamp, &mut context.textures)?;
        }
    }
    if is_structure {
        let named_cells = cells.iter().take(MAX_NAMED_CELLS);
        spans.cells.extend(named_cells.map(|&cell| (grid.to_level_cell(cell), span.clone())));
    }
    Ok(())
}

/// Returns the cells of the map that `object` covers, or else the one at its position.
pub(super) fn list_covered_cells(
    object: &ClassifiedObject,
    grid: &CellGrid,
    context: &mut ImportContext,
) -> Result<Vec<Cell>, Fault> {
    let geometry = &object.geometry;
    context.cell_budget.consume(geometry.count_edges())?;
    let mut cells = Vec::new();
    for cell in grid.clip_rectangle(geometry.compute_cell_bounds()) {
        context.cell_budget.consume(geometry.count_edges())?;
        cells.extend(geometry.covers_cell(cell).then_some(cell));
    }
    let position_cell = Cell::at(geometry.get_position());
    if cells.is_empty() && grid.contains_cell(position_cell) {
        cells.push(position_cell);
    }
    if cells.is_empty() { Err(build_outside_error()) } else { Ok(cells) }
}

pub(super) fn build_outside_error() -> Fault {
    build_error("this object is outside the map", "move it inside the walls")
}
