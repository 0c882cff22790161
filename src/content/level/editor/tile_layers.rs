//! Applies tile layers and image layers to the cell grid.

use std::{borrow::Cow, collections::HashMap};

use glam::{IVec2, UVec2, Vec3};
use toml::Table;

use super::{
    build_error,
    cell_grid::{CellGrid, TableId},
    classes::{Class, LayerRole, is_misspelling, normalise_name},
    context::ImportContext,
    geometry::ObjectGeometry,
    limits::MAX_CELL_DISTANCE,
    model::{Layer, LayerContent, Object, TileImage, TileIndex},
    objects::ClassifiedObject,
    properties::{WarningScope, remove_unset_values},
    structures::{DETAIL_KEYS, HEIGHT_KEYS, get_default_texture, list_detail_keys, split_table},
    textures::Stamp,
};
use crate::{
    content::{document::merge_tables, level::source_map::NamedSpan, limits::ACTORS},
    diagnostic::Fault,
    grid::Cell,
};

/// What one tile does on one layer.
#[derive(Clone, Copy, Default)]
struct TileEffect<'a> {
    /// The actor or start that it places.
    actor: Option<Class<'a>>,
    /// The structure that it builds, and whether that is a plain wall.
    structure: Option<(TableId, bool)>,
    surfaces: TableId,
    /// The surface that it textures, and its image's size.
    image: Option<(LayerRole, UVec2)>,
}

struct LayerImporter<'a, 'r, 'b> {
    layer: &'a Layer,
    role: Option<LayerRole>,
    effects: HashMap<TileIndex, TileEffect<'a>>,
    has_ignored_tiles: bool,
    grid: &'b mut CellGrid,
    objects: &'b mut Vec<ClassifiedObject<'a>>,
    context: &'b mut ImportContext<'a, 'r>,
}

/// Applies `layer` to `grid`, and appends the actors that its tiles place to `objects`. Fails only
/// if a limit is exceeded.
pub(super) fn import_layer<'a>(
    layer: &'a Layer,
    role: Option<LayerRole>,
    grid: &mut CellGrid,
    objects: &mut Vec<ClassifiedObject<'a>>,
    context: &mut ImportContext<'a, '_>,
) -> Result<(), Fault> {
    let effects = HashMap::new();
    let mut importer =
        LayerImporter { layer, role, effects, has_ignored_tiles: false, grid, objects, context };
    match &layer.content {
        LayerContent::Objects(_) => return Ok(()),
        LayerContent::Cells(cells) => {
            for &(cell, tile) in cells {
                let effect = importer.get_effect(tile, cell);
                importer.apply_effect(effect, cell, importer.build_stamp(tile))?;
            }
        }
        LayerContent::Sprites(sprites) => {
            for &(position, tile) in sprites {
                importer.draw_sprite(position, tile, [false; 2])?;
            }
        }
        &LayerContent::Image { position, tile, repeats, is_visible } => {
            if matches!(role, Some(LayerRole::Floor | LayerRole::Ceiling)) {
                importer.draw_sprite(position, tile, repeats)?;
            } else if is_visible {
                let message = "this image layer is not a floor or a ceiling, so it is ignored";
                let hint = "put `floor` or `ceiling` in its name, or hide it";
                importer.context.report_warning(&layer.span, build_error(message, hint));
            }
        }
    }
    if importer.has_ignored_tiles {
        let message = "the layer name matches no role, so its tiles without a class are ignored";
        let hint = "its name or its group's name must contain `wall`, `floor` or `ceiling`";
        importer.context.report_warning(&layer.span, build_error(message, hint));
    }
    Ok(())
}

impl<'a> LayerImporter<'a, '_, '_> {
    fn build_stamp(&self, tile: TileIndex) -> Stamp {
        let opacity = f32::from(self.context.map.get_tile(tile).opacity) / 255.0;
        Stamp::new(tile).with_tint(self.layer.tint * Vec3::ONE.extend(opacity))
    }

    /// Draws `tile` unscaled into every cell that it overlaps. Its class and properties apply to
    /// the cell at its centre and to the cells whose centre it covers.
    fn draw_sprite(
        &mut self,
        position: IVec2,
        tile: TileIndex,
        repeats: [bool; 2],
    ) -> Result<(), Fault> {
        let cell_size = self.context.map.cell_size.as_ivec2();
        let find_cell = |pixel: IVec2| {
            Cell::new(pixel.x.div_euclid(cell_size.x), pixel.y.div_euclid(cell_size.y))
        };
        let effect = self.get_effect(tile, find_cell(position));
        let size = effect.image.map_or(cell_size, |(_, size)| size.as_ivec2());
        let (mut min, mut max) = (find_cell(position), find_cell(position + size - 1));
        if repeats[0] {
            (min.x, max.x) = (-2 * MAX_CELL_DISTANCE, 2 * MAX_CELL_DISTANCE);
        }
        if repeats[1] {
            (min.y, max.y) = (-2 * MAX_CELL_DISTANCE, 2 * MAX_CELL_DISTANCE);
        }
        for cell in self.grid.clip_rectangle([min, max]) {
            self.context.cell_budget.consume(1)?;
            let corner = IVec2::new(cell.x, cell.y).as_i64vec2() * cell_size.as_i64vec2();
            let unwrapped = position.as_i64vec2() - corner;
            let wrapped = -(-unwrapped).rem_euclid(size.as_i64vec2());
            let offset = IVec2::from([0, 1].map(|axis| match repeats[axis] {
                true => wrapped[axis] as i32,
                false => unwrapped[axis] as i32,
            }));
            let centre = cell_size / 2 - offset;
            let covers_centre =
                (0..2).all(|axis| repeats[axis] || (0..size[axis]).contains(&centre[axis]));
            let effect = match covers_centre || cell == find_cell(position + size / 2) {
                true => effect,
                false => TileEffect { image: effect.image, ..TileEffect::default() },
            };
            let offset = (offset != IVec2::ZERO || size != cell_size).then_some(offset);
            self.apply_effect(effect, cell, Stamp { offset, repeats, ..self.build_stamp(tile) })?;
        }
        Ok(())
    }

    fn apply_effect(
        &mut self,
        effect: TileEffect<'a>,
        cell: Cell,
        stamp: Stamp,
    ) -> Result<(), Fault> {
        if let Some(class) = effect.actor {
            return self.add_actor(class, cell, stamp.tile);
        }
        let textures = &mut self.context.textures;
        if let Some((structure, is_plain_wall)) = effect.structure {
            // A partly transparent tile is a decal on the door or wall below it.
            let is_decal = is_plain_wall
                && effect.image.is_some()
                && self.grid.get_structure(cell).is_some()
                && !textures.is_opaque(stamp)?;
            if !is_decal {
                self.grid.set_structure(cell, structure);
            }
        }
        self.grid.merge_surfaces(cell, effect.surfaces)?;
        let role = match effect.image {
            Some((LayerRole::Walls, _)) if self.grid.get_structure(cell).is_none() => {
                self.layer.is_overlay.then_some(LayerRole::Floor)
            }
            image => image.map(|(role, _)| role),
        };
        role.map_or(Ok(()), |role| self.grid.push_stamp(cell, role, stamp, textures))
    }

    fn add_actor(&mut self, class: Class<'a>, cell: Cell, tile: TileIndex) -> Result<(), Fault> {
        if self.objects.len() > 2 * ACTORS {
            return Err(Fault::new("", format!("the level exceeds the limit of {ACTORS} actors")));
        }
        let cell_size = self.context.map.cell_size.as_vec2();
        let object = Object {
            span: self.layer.span.with_cell(cell),
            position: cell.centre() * cell_size,
            tile: Some(tile),
            ..Object::default()
        };
        let geometry = ObjectGeometry::new(&object, cell_size);
        let object = Cow::Owned(object);
        self.objects.push(ClassifiedObject { object, layer: self.layer, class, geometry });
        Ok(())
    }

    /// Returns the effect of `tile`. Diagnostics name `cell`, the first in which it occurs.
    fn get_effect(&mut self, tile: TileIndex, cell: Cell) -> TileEffect<'a> {
        if let Some(&effect) = self.effects.get(&tile) {
            return effect;
        }
        let span = self.layer.span.with_cell(cell);
        let effect = self.build_effect(tile, &span).unwrap_or_else(|error| {
            if self.context.is_first_occurrence(&error) {
                self.context.report_error(&span, error);
            }
            self.build_placeholder_effect(&span)
        });
        self.effects.insert(tile, effect);
        effect
    }

    /// Returns the effect of an invalid tile, which avoids cascading errors.
    fn build_placeholder_effect(&mut self, span: &NamedSpan) -> TileEffect<'a> {
        let is_wall = self.role == Some(LayerRole::Walls) && !self.layer.is_overlay;
        let table = is_wall.then(|| toml::toml! { wall = "#000000" });
        let structure = table.and_then(|table| self.grid.add_table(table, span, self.context));
        TileEffect { structure: structure.map(|id| (id, true)), ..TileEffect::default() }
    }

    fn build_effect(
        &mut self,
        index: TileIndex,
        span: &NamedSpan,
    ) -> Result<TileEffect<'a>, Fault> {
        let (map, content) = (self.context.map, self.context.content);
        let tile = map.get_tile(index);
        let class_name = self.context.get_tile_class_name(tile);
        let class = self.context.find_class(class_name);
        if class.is_some_and(Class::is_actor_or_start) {
            return Ok(TileEffect { actor: class, ..TileEffect::default() });
        }
        let is_overlay = self.layer.is_overlay;
        let role = self.role.or(match class {
            Some(Class::Area(role)) => Some(role),
            Some(Class::Sky) => Some(LayerRole::Ceiling),
            _ => (class.is_some() || is_overlay).then_some(LayerRole::Walls),
        });
        let structure_key = match (role, class) {
            (Some(LayerRole::Walls), Some(Class::Structure(key))) => Some(key),
            (Some(LayerRole::Walls), _) if !is_overlay => Some("wall"),
            _ => None,
        };
        let is_sky = class == Some(Class::Sky) && role == Some(LayerRole::Ceiling);
        if !is_sky && structure_key.is_none_or(|key| key == "wall") && role.is_some() {
            self.check_unused_class(class_name, class, span);
        }

        let mut table = self.convert_tile_properties(index, structure_key, span)?;
        self.has_ignored_tiles |= role.is_none() && table.is_empty();
        let paint_key = structure_key.or(role.map(LayerRole::get_keyword));
        let mut effect = TileEffect::default();
        match (&tile.image, role.zip(paint_key)) {
            (_, None) => {}
            _ if is_sky => _ = table.insert("ceiling".into(), "sky".into()),
            (TileImage::Colour(_), Some((_, "door" | "push_wall" | "grate"))) => {}
            (TileImage::Colour(colour), Some((_, key))) => {
                let name = class_name.to_lowercase();
                let is_texture = content.textures.get(&name).is_some();
                table.insert(key.into(), if is_texture { name } else { colour.to_string() }.into());
            }
            (_, Some((role, _))) => {
                effect.image = Some((role, self.context.textures.load_tile_size(index)?));
            }
        }
        if let Some(key) = structure_key {
            let texture = get_default_texture(key, &table, content);
            table.entry(key).or_insert(texture.into());
        }
        let [structure, surfaces] = split_table(table);
        effect.surfaces = self.grid.add_table(surfaces, span, self.context).unwrap_or_default();
        if let Some(key) = structure_key {
            let Some(id) = self.grid.add_table(structure, span, self.context) else {
                return Ok(self.build_placeholder_effect(span));
            };
            effect.structure = Some((id, key == "wall"));
        }
        Ok(effect)
    }

    /// Merges the defaults of the tile's class, the layer's properties and the tile's own.
    fn convert_tile_properties(
        &mut self,
        index: TileIndex,
        structure_key: Option<&str>,
        span: &NamedSpan,
    ) -> Result<Table, Fault> {
        let (map, context) = (self.context.map, &mut *self.context);
        let tile = map.get_tile(index);
        let defaults = map.class_defaults.get(context.get_tile_class_name(tile));
        let keys = [structure_key.map_or(&[][..], list_detail_keys), &HEIGHT_KEYS].concat();
        let inherited = defaults.into_iter().chain(&self.layer.properties);
        let mut table =
            context.convert_inherited_properties(inherited, &keys, WarningScope::Misspelt, span)?;
        if structure_key == Some("door") {
            // The height of a layer of walls is not that of its doors' openings.
            table.remove("ceiling_height");
        }

        // Validation rejects a detail of another structure, such as `key` on a wall.
        let keys = [structure_key.map_or(&[][..], |_| &DETAIL_KEYS), &HEIGHT_KEYS].concat();
        let scope = match structure_key {
            None | Some("wall") => WarningScope::Misspelt,
            Some(_) => WarningScope::All,
        };
        let own = context.convert_inherited_properties([&tile.properties], &keys, scope, span)?;
        merge_tables(&mut table, own);
        remove_unset_values(&mut table);
        Ok(table)
    }

    /// Warns if a tile that is only a texture has a class that suggests another intent.
    fn check_unused_class(&mut self, name: &str, class: Option<Class>, span: &NamedSpan) {
        let context = &mut *self.context;
        let misplaced = |role: &str| {
            let message = format!("the class `{name}` has no effect on this layer");
            build_error(message, format!("move the tile to a layer with `{role}` in its name"))
        };
        let warning = match class {
            Some(Class::Sky) => misplaced("ceiling"),
            Some(Class::Structure(key)) if key != "wall" && self.role == Some(LayerRole::Floor) => {
                misplaced("wall")
            }
            Some(_) => return,
            None if name.is_empty() || context.has_reached_warning_limit() => return,
            None if !LayerRole::find_in_name(name).is_empty() => return,
            None if normalise_name(name).contains("door") => build_error(
                format!("unknown class `{name}`"),
                "a door has the class `door`, and a locked one also the property `key`",
            ),
            None if is_misspelling(name, &context.list_class_names()) => {
                Fault::from_unknown_name("class", name, context.list_class_names())
            }
            None => return,
        };
        if context.is_first_occurrence(&warning) {
            context.report_warning(span, warning);
        }
    }
}
