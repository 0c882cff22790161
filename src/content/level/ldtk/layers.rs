//! Reads LDtk's IntGrid layers, tile layers and auto-layers.

use std::collections::{BTreeMap, HashMap};

use glam::{IVec2, Vec2, Vec4};
use serde_json::value::RawValue;

use super::{
    LevelReader,
    schema::{IntGridValue, LayerInstance, LayerKind, TileInstance, TileRect},
    tiles::{PLAIN_STYLE, parse_property_text},
};
use crate::{
    content::level::editor::{
        LayerRole, build_error,
        limits::{BYTES_PER_TILE, MAX_CELL_DISTANCE},
        model::{Layer, LayerContent, Tile, TileImage},
        normalise_name, truncate_name,
    },
    diagnostic::{Diagnostic, Fault},
    grid::Cell,
};

/// Maximum number of layers in a level.
const MAX_LAYERS: usize = 256;

impl LayerInstance<'_> {
    pub(super) fn get_offset(&self) -> IVec2 {
        IVec2::new(self.offset_x.into(), self.offset_y.into())
    }

    fn is_named_for_walls(&self) -> bool {
        matches!(self.kind, LayerKind::IntGrid | LayerKind::Tiles)
            && LayerRole::find_in_name(&self.identifier).first() == Some(&LayerRole::Walls)
    }
}

/// Returns the grid size of the layer that defines the walls.
pub(super) fn choose_grid_size(layers: &[LayerInstance]) -> Option<u16> {
    let int_grids = || layers.iter().filter(|layer| layer.kind == LayerKind::IntGrid);
    let layer = int_grids().chain(layers).find(|layer| layer.is_named_for_walls());
    Some(layer.or_else(|| int_grids().next())?.grid_size)
}

impl<'s> LevelReader<'s> {
    /// Returns the layers, bottom first.
    pub(super) fn parse_layers(
        &mut self,
        json: Option<&'s RawValue>,
    ) -> Result<Vec<LayerInstance<'s>>, Diagnostic> {
        let layers = self.parse_items::<LayerInstance>(json)?;
        if layers.len() > MAX_LAYERS {
            let error = Fault::new("", format!("it exceeds the limit of {MAX_LAYERS} layers"));
            return Err(self.locate_error(&self.map.span, error));
        }
        Ok(layers.into_iter().rev().map(|(layer, json)| LayerInstance { json, ..layer }).collect())
    }

    pub(super) fn read_layers(&mut self, layers: &[LayerInstance<'s>]) -> Result<(), Diagnostic> {
        let locate = |reader: &Self, layer, error| {
            reader.locate_error(&reader.build_layer(layer).span, error)
        };
        // IntGrid values come first, because auto-layers at any depth texture their walls.
        let has_wall_layer = layers.iter().any(LayerInstance::is_named_for_walls);
        for layer in layers.iter().filter(|layer| layer.kind == LayerKind::IntGrid) {
            self.read_int_grid(layer, has_wall_layer)
                .map_err(|error| locate(self, layer, error))?;
        }
        for layer in layers {
            self.read_tiles(layer).map_err(|error| locate(self, layer, error))?;
        }
        self.read_entity_layers(layers)
    }

    /// Returns an empty layer with the name, properties and opacity of `instance`.
    pub(super) fn build_layer(&self, instance: &LayerInstance) -> Layer {
        let definition = self.layer_definitions.get(&instance.layer_def_uid);
        let documentation = definition.and_then(|definition| definition.doc.as_deref());
        Layer {
            span: self.build_span(format!("layer `{:.60}`", instance.identifier), instance.json),
            names: vec![truncate_name(&instance.identifier)],
            properties: documentation.map(parse_property_text).into_iter().collect(),
            tint: Vec4::new(1.0, 1.0, 1.0, instance.opacity.unwrap_or(1.0).clamp(0.0, 1.0)),
            is_overlay: false,
            content: LayerContent::Cells(Vec::new()),
        }
    }

    /// Adds one layer per value that occurs in `instance`, because each can have its own role.
    fn read_int_grid(
        &mut self,
        instance: &LayerInstance,
        has_wall_layer: bool,
    ) -> Result<(), Fault> {
        let definition = self.layer_definitions.get(&instance.layer_def_uid).copied();
        let values = definition.iter().flat_map(|definition| &definition.int_grid_values);
        let values: HashMap<_, _> = values.map(|value| (value.value, value)).collect();
        let groups = definition.iter().flat_map(|definition| &definition.int_grid_values_groups);
        let groups: HashMap<_, _> = groups.map(|group| (group.uid, &group.identifier)).collect();
        let template = self.build_layer(instance);
        for (number, cells) in self.sample_int_grid(instance)? {
            let value = values.get(&number).ok_or_else(|| {
                let message = format!("cell {} has the undefined value {number}", cells[0]);
                build_error(message, "open the project in LDtk and save it")
            })?;
            if self.map.layers.len() >= MAX_LAYERS * MAX_LAYERS {
                let limit = MAX_LAYERS * MAX_LAYERS;
                return Err(Fault::new("", format!("it exceeds the limit of {limit} values")));
            }
            let group = value.group_uid.and_then(|uid| groups.get(&uid)?.as_deref());
            let names = value.identifier.as_deref().into_iter().chain(group).map(truncate_name);
            let mut names: Vec<_> = names.chain(template.names.clone()).collect();
            names.extend((!has_wall_layer).then(|| "wall".into()));
            let tile = self.map.add_tile(self.build_value_tile(value));
            let mut span = template.span.clone();
            span.name += &format!(", value {number}");
            self.map.layers.push(Layer {
                span,
                names,
                properties: template.properties.clone(),
                content: LayerContent::Cells(cells.into_iter().map(|cell| (cell, tile)).collect()),
                ..template
            });
        }
        Ok(())
    }

    /// Returns the cells of the level by the non-zero value at their centre.
    fn sample_int_grid(
        &mut self,
        instance: &LayerInstance,
    ) -> Result<BTreeMap<u32, Vec<Cell>>, Fault> {
        let value_count = instance.int_grid_csv.len() as u64;
        let cell_count = u64::from(instance.column_count) * u64::from(instance.row_count);
        if value_count != cell_count {
            let message = format!("`intGridCsv` has {value_count} values for {cell_count} cells");
            return Err(Fault::new("", message));
        }
        let size = self.map.size.unwrap_or_default().as_ivec2();
        self.layer_budget.consume((size.x * size.y) as u64 * BYTES_PER_TILE)?;
        let (cell_size, offset) = (self.map.cell_size.as_ivec2(), instance.get_offset());
        let grid_size = IVec2::splat(instance.grid_size.max(1).into());
        let mut cells = BTreeMap::<_, Vec<_>>::new();
        for cell in Cell::default().through(Cell::new(size.x - 1, size.y - 1)) {
            let centre = IVec2::new(cell.x, cell.y) * cell_size + cell_size / 2;
            let [column, row] = (centre - offset).div_euclid(grid_size).to_array().map(i64::from);
            let column_count = i64::from(instance.column_count);
            let index = usize::try_from(row * column_count + column).ok();
            let index = index.filter(|_| (0..column_count).contains(&column));
            if let Some(&value @ 1..) = index.and_then(|index| instance.int_grid_csv.get(index)) {
                cells.entry(value).or_default().push(cell);
            }
        }
        let is_aligned = grid_size % cell_size == IVec2::ZERO && offset % cell_size == IVec2::ZERO;
        if !is_aligned && instance.int_grid_csv.iter().any(|&value| value != 0) {
            let message = format!(
                "its grid size {} and offset {offset} are not multiples of the cell size {}, \
                 so each cell takes the value at its centre",
                grid_size.x, cell_size.x
            );
            let warning = build_error(message, "give it the grid of the layer of walls");
            self.map.warnings.push((self.build_layer(instance).span, warning));
        }
        Ok(cells)
    }

    fn build_value_tile(&self, value: &IntGridValue) -> Tile {
        let mut tile = match value.tile.filter(|rect| self.tiles.has_image_file(rect)) {
            Some(rect) => self.tiles.build_tile(rect, PLAIN_STYLE),
            None => Tile::new(format!("value_{}", value.value), TileImage::Colour(value.color)),
        };
        tile.classes.splice(..0, value.identifier.as_deref().map(truncate_name));
        tile
    }

    /// Adds the tiles that were placed by hand or by rules, if there are any.
    fn read_tiles(&mut self, instance: &LayerInstance) -> Result<(), Fault> {
        let tiles = instance.grid_tiles.iter().chain(&instance.auto_layer_tiles);
        let tileset_uid = instance.tileset_uid.unwrap_or(-1);
        let size = self.tiles.get_tile_size(tileset_uid).unwrap_or(instance.grid_size.into());
        // The pivot aligns a tile with its cell if their sizes differ.
        let definition = self.layer_definitions.get(&instance.layer_def_uid);
        let pivot = definition.map_or(Vec2::ZERO, |it| Vec2::new(it.tile_pivot_x, it.tile_pivot_y));
        let shift =
            pivot.clamp(Vec2::ZERO, Vec2::ONE) * (f32::from(instance.grid_size) - size as f32);
        let offset = instance.get_offset() + shift.round().as_ivec2();
        let mut sprites = Vec::new();
        for &TileInstance { px, src: [x, y], flip_bits, opacity } in tiles {
            let rect = TileRect { tileset_uid, x, y, w: size, h: size };
            let style = (flip_bits & 3, (opacity.unwrap_or(1.0) * 255.0).round() as u8);
            let limit = IVec2::splat(100 * MAX_CELL_DISTANCE);
            let position = IVec2::from(px).clamp(-limit, limit) + offset;
            sprites.push((position, self.tiles.intern_tile(rect, style, &mut self.map)?));
        }
        if sprites.is_empty() {
            return Ok(());
        }
        let mut layer = self.build_layer(instance);
        layer.is_overlay = instance.kind != LayerKind::Tiles;
        let name = normalise_name(&instance.identifier);
        let is_background = ["bg", "background", "ground"].iter().any(|it| name.starts_with(it));
        layer.names.extend(is_background.then(|| "floor".into()));
        if instance.kind == LayerKind::IntGrid {
            // They already apply to the cells that have a value.
            layer.properties.clear();
        }
        self.map.layers.push(Layer { content: LayerContent::Sprites(sprites), ..layer });
        Ok(())
    }
}
