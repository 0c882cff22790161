//! Imports the start, and actors with their patrols.

use std::collections::HashMap;

use glam::{UVec2, Vec2};
use toml::{Table, Value};

use super::{
    build_error,
    cell_grid::CellGrid,
    classes::{Class, normalise_name},
    context::ImportContext,
    geometry::ObjectGeometry,
    model::{LayerContent, Object, Shape, TileIndex},
    objects::ClassifiedObject,
    structures::{build_outside_error, list_covered_cells},
    textures::Stamp,
};
use crate::{
    content::{
        Draft, Facing, Parts, Start, document::merge_tables, level::source_map::EditorSpans,
        limits::IMAGE_SIDE,
    },
    diagnostic::{Fault, InRange},
    grid::{Angle, Cell},
};

/// Estimated size of one patrol vertex, including the return leg.
const PATROL_VERTEX_BYTES: u64 = 400;

/// Polylines and polygons, by ID and by normalised name.
type Paths<'a> = HashMap<String, &'a Object>;

pub(super) struct ActorImporter<'b> {
    objects: &'b [ClassifiedObject<'b>],
    grid: &'b CellGrid,
    draft: &'b mut Draft,
    spans: &'b mut EditorSpans,
}

impl<'b> ActorImporter<'b> {
    pub fn new(
        objects: &'b [ClassifiedObject<'b>],
        grid: &'b CellGrid,
        draft: &'b mut Draft,
        spans: &'b mut EditorSpans,
    ) -> Self {
        Self { objects, grid, draft, spans }
    }

    /// Adds the start and every actor to the draft.
    pub fn import_actors(mut self, context: &mut ImportContext) {
        let all_objects = context.map.layers.iter().flat_map(|layer| match &layer.content {
            LayerContent::Objects(objects) => objects.as_slice(),
            _ => &[],
        });
        let paths: Paths = all_objects
            .filter(|object| object.shape.get_vertices().is_some())
            .flat_map(|path| [(path.id.clone(), path), (normalise_name(&path.name), path)])
            .collect();
        let components: Vec<_> = context.content.vocabulary.iter_names().collect();
        for object in self.objects.iter().filter(|object| object.class.is_actor_or_start()) {
            if let Err(error) = self.import_actor(object, &paths, &components, context) {
                context.report_error(&object.object.span, error);
            }
        }
    }

    fn import_actor(
        &mut self,
        object: &ClassifiedObject,
        paths: &Paths,
        components: &[&str],
        context: &mut ImportContext,
    ) -> Result<(), Fault> {
        let span = &object.object.span;
        let mut table = match object.class {
            Class::Start => object.convert_properties(&["facing"], &[], context)?,
            _ => object.convert_properties(
                &["facing", "from", "up_to", "path"],
                components,
                context,
            )?,
        };
        let position = object.geometry.get_position();
        if !self.grid.contains_cell(Cell::at(position)) {
            return Err(build_outside_error());
        }
        let level_cell = self.grid.to_level_cell(Cell::at(position));
        self.spans.cells.insert(level_cell, span.clone());
        let position = self.move_clear_of_walls(position) - self.grid.origin_cell.corner();
        let mut placement = Table::from_iter([
            ("facing".into(), Facing(compute_heading(object, context)).into()),
            ("at".into(), position.to_array().to_vec().into()),
        ]);
        placement.extend(
            ["facing", "from", "up_to"].into_iter().filter_map(|key| table.remove_entry(key)),
        );
        let Class::Actor(name) = object.class else {
            if self.draft.start.is_some() {
                return Err(build_error("the map has more than one start", "delete all but one"));
            }
            placement.extend(table);
            let at = level_cell.centre().to_array().map(InRange);
            let start = context.deserialize_table(placement, span);
            self.draft.start = start.or(Some(Start { at, facing: Facing::default() }));
            self.spans.start = Some(span.clone());
            return Ok(());
        };

        self.check_single_cell(object, context)?;
        self.add_patrol(object, paths, &mut table, context)?;
        if let Some(tile) = object.object.tile.filter(|_| object.class == Class::PROP) {
            let mut sprite = build_prop_sprite(object, tile, context)?;
            merge_tables(&mut sprite, table);
            table = sprite;
        }
        context.coerce_components(&mut table);
        placement.extend([("actor".into(), name.into()), ("with".into(), table.into())]);
        if let Some(actor) = context.deserialize_table(placement, span) {
            self.draft.actors.push(actor);
            self.spans.actors.push(span.clone());
        }
        Ok(())
    }

    /// Warns if an actor's rectangle covers several cells, as if it were to fill them.
    fn check_single_cell(
        &self,
        actor: &ClassifiedObject,
        context: &mut ImportContext,
    ) -> Result<(), Fault> {
        let object = &actor.object;
        let is_box = matches!(object.shape, Shape::Rectangle { .. } | Shape::Ellipse { .. });
        if is_box && object.tile.is_none() && !object.has_fixed_size {
            let cell_count = list_covered_cells(actor, self.grid, context)?.len();
            if cell_count > 1 {
                let message =
                    format!("this object covers {cell_count} cells, but places only one actor");
                let hint = "it stands at the centre: use one object for each actor";
                context.report_warning(&object.span, build_error(message, hint));
            }
        }
        Ok(())
    }

    /// Sets `patrol.points` from the object that `path` refers to, or from the actor's own shape.
    fn add_patrol(
        &self,
        actor: &ClassifiedObject,
        paths: &Paths,
        table: &mut Table,
        context: &mut ImportContext,
    ) -> Result<(), Fault> {
        let path = match table.remove("path") {
            None if actor.object.shape.get_vertices().is_some() => &*actor.object,
            None => return Ok(()),
            Some(path) => *paths.get(&normalise_name(&path.to_string())).ok_or_else(|| {
                build_error(
                    format!("`path` is {path}, which is not a polyline or polygon"),
                    "set `path` to the ID or name of such an object",
                )
            })?,
        };
        let geometry = ObjectGeometry::new(path, context.map.cell_size.as_vec2());
        context.property_budget.consume(geometry.count_edges() * PATROL_VERTEX_BYTES)?;
        let cells = geometry.list_patrol_cells().into_iter();
        let points: Vec<_> = cells
            .map(|cell| self.grid.to_level_cell(cell))
            .map(|cell| vec![cell.x, cell.y])
            .collect();
        merge_tables(table, toml::toml! { patrol = { points = points } });
        Ok(())
    }

    /// Moves `position` to its cell's centre along each axis on which a body could touch a wall.
    fn move_clear_of_walls(&self, mut position: Vec2) -> Vec2 {
        let centre = Cell::at(position).centre();
        let direction = (position - centre).signum();
        let is_solid = |axes: Vec2| !self.grid.is_floor(Cell::at(centre + direction * axes));
        let (is_solid_x, is_solid_y) = (is_solid(Vec2::X), is_solid(Vec2::Y));
        let is_at_corner = !is_solid_x && !is_solid_y && is_solid(Vec2::ONE);
        if is_solid_x || is_at_corner {
            position.x = centre.x;
        }
        if is_solid_y || is_at_corner {
            position.y = centre.y;
        }
        position
    }
}

/// Returns the direction of a tile's right edge, after its flips and the object's rotation.
fn compute_heading(actor: &ClassifiedObject, context: &ImportContext) -> Angle {
    let flips = actor.object.tile.map(|tile| context.map.get_tile(tile).flips);
    let quarter_turns = match flips.unwrap_or_default() {
        [false, false, _] => 0,
        [true, _, false] => 1,
        [false, true, _] => 2,
        [true, _, true] => 3,
    };
    Angle(actor.geometry.rotation.0.wrapping_add(quarter_turns * Angle::QUARTER as u16))
}

/// Returns the `sprite` component that shows `tile`, scaled as much as the object is.
fn build_prop_sprite(
    prop: &ClassifiedObject,
    tile: TileIndex,
    context: &mut ImportContext,
) -> Result<Table, Fault> {
    let tile_size = context.textures.load_tile_size(tile)?.as_vec2();
    let scale = match prop.object.shape {
        Shape::Rectangle { size, .. } if size.min_element() > 0.0 && size.is_finite() => {
            size / tile_size
        }
        _ => Vec2::ONE,
    };
    // A sprite has one scale, so a non-uniform one is applied to the image.
    let image_size = (tile_size * scale / scale.min_element()).round().as_uvec2();
    let image_size = image_size.clamp(UVec2::ONE, UVec2::splat(IMAGE_SIDE));
    let stamp = Stamp::new(tile).with_tint(prop.layer.tint);
    let path = context.textures.render_tile(stamp, Some(image_size))?;
    let mut components = Parts::from_sprite_image(&path).0;
    let scale = (f64::from(scale.y) * 64.0).round().clamp(1.0, 16.0 * 64.0) / 64.0;
    if scale != 1.0 {
        let scale = Value::from(scale);
        merge_tables(&mut components, toml::toml! { sprite = { scale = scale } });
    }
    Ok(components)
}
