//! Reads Tiled's layers, and flattens groups into them.

use std::{collections::BTreeSet, path::Path};

use glam::{IVec2, Vec2, Vec4};

use super::{
    MapReader,
    element::{Element, ReadResult},
    layer_data::decode_gids,
    parse_grid_size,
    tilesets::{GidRanges, read_image},
};
use crate::{
    content::level::{
        editor::{
            build_error,
            limits::MAX_CELL_DISTANCE,
            model::{Layer, LayerContent, Properties, Tile, TileImage},
            truncate_name,
        },
        source_map::NamedSpan,
    },
    grid::Cell,
};

/// Maximum number of layers and groups. Each layer copies the names of its groups.
const MAX_LAYERS: usize = 10_000;

/// What a layer inherits from the groups that contain it.
#[derive(Clone)]
pub(super) struct GroupStyle {
    /// In pixels.
    offset: Vec2,
    tint: Vec4,
    is_visible: bool,
    /// Innermost first.
    names: Vec<String>,
    /// Outermost first.
    properties: Vec<Properties>,
}

impl Default for GroupStyle {
    fn default() -> Self {
        let (names, properties) = Default::default();
        Self { offset: Vec2::ZERO, tint: Vec4::ONE, is_visible: true, names, properties }
    }
}

impl MapReader<'_> {
    /// Appends the layers of a map or a group.
    pub(super) fn read_layers(
        &mut self,
        parent: &Element,
        parent_style: &GroupStyle,
        gid_ranges: &GidRanges,
    ) -> ReadResult<()> {
        for element in &parent.children {
            let kind = match element.name.as_str() {
                "group" => "group",
                "layer" | "objectgroup" | "imagelayer" => "layer",
                _ => continue,
            };
            if self.map.layers.len() == MAX_LAYERS {
                let message = format!("the map exceeds the limit of {MAX_LAYERS} layers");
                return Err(element.build_error(message));
            }
            let name = format!("{kind} `{:.60}`", element.get_text("name").unwrap_or_default());
            let span = NamedSpan { name, span: element.span.clone() };
            let style = self.read_style(element, parent_style, &span)?;
            let content = match element.name.as_str() {
                "group" => {
                    self.read_layers(element, &style, gid_ranges)?;
                    continue;
                }
                "layer" => self.read_tile_layer(element, style.offset, gid_ranges, &span)?,
                "objectgroup" => {
                    let objects = element.iter_children("object");
                    let objects = objects.map(|it| self.read_object(it, style.offset, gid_ranges));
                    LayerContent::Objects(objects.collect::<ReadResult<_>>()?)
                }
                _ => match self.read_image_layer(element, &style)? {
                    Some(content) => content,
                    None => continue,
                },
            };
            let GroupStyle { names, properties, tint, .. } = style;
            self.map.layers.push(Layer {
                span,
                names,
                properties,
                tint,
                is_overlay: false,
                content,
            });
        }
        Ok(())
    }

    fn read_style(
        &mut self,
        element: &Element,
        parent: &GroupStyle,
        span: &NamedSpan,
    ) -> ReadResult<GroupStyle> {
        if let Some(mode) = element.get_text("mode").filter(|&mode| mode != "normal") {
            let message = format!("the blend mode `{mode:.40}` is drawn as `normal`");
            self.add_warning(span, message, "apply it to the tileset's image instead");
        }
        for name in ["parallaxx", "parallaxy"] {
            if element.parse_number(name)?.is_some_and(|factor| factor != 1.0) {
                self.add_warning(span, "the parallax factor is ignored".into(), "set it to 1");
                break;
            }
        }
        let own_names = ["class", "name"].into_iter().filter_map(|key| element.get_text(key));
        let max_offset = Vec2::splat(MAX_CELL_DISTANCE as f32);
        let offset = parent.offset + element.parse_point("offsetx", "offsety")?;
        if offset.abs().cmpgt(max_offset).any() {
            let message = format!("the offset exceeds the limit of {MAX_CELL_DISTANCE} pixels");
            return Err(element.build_error(message));
        }
        Ok(GroupStyle {
            offset,
            tint: parent.tint * element.parse_tint()?,
            is_visible: parent.is_visible && element.parse_flag("visible")? != Some(false),
            names: own_names.map(truncate_name).chain(parent.names.iter().cloned()).collect(),
            properties: [parent.properties.clone(), self.read_properties_with_defaults(element)?]
                .concat(),
        })
    }

    fn add_warning(&mut self, span: &NamedSpan, message: String, hint: &str) {
        self.map.warnings.push((span.clone(), build_error(message, hint)));
    }

    fn read_tile_layer(
        &mut self,
        layer: &Element,
        offset: Vec2,
        gid_ranges: &GidRanges,
        span: &NamedSpan,
    ) -> ReadResult<LayerContent> {
        // XML has the data in a child element, and JSON in the layer itself.
        let data = layer.find_child("data").unwrap_or(layer);
        let mut blocks = Vec::new();
        for chunk in data.iter_children("chunk") {
            let parse = |name| chunk.require_integer(name, -MAX_CELL_DISTANCE, MAX_CELL_DISTANCE);
            blocks.push((chunk, IVec2::new(parse("x")?, parse("y")?), parse_grid_size(chunk)?));
        }
        if blocks.is_empty() && (self.map.size.is_some() || !data.text.trim().is_empty()) {
            blocks.push((data, IVec2::ZERO, parse_grid_size(layer)?));
        }

        let cell_size = self.map.cell_size.as_vec2();
        let (mut cells, mut used_tilesets) = (Vec::new(), BTreeSet::new());
        for (block, origin, size) in blocks {
            let cell_count = u64::from(size.x * size.y);
            let gids = decode_gids(block, data, cell_count, &mut self.layer_budget)?;
            // Caches the result for a run of equal IDs.
            let mut previous = (0, None);
            for (index, gid) in (0u32..).zip(gids) {
                if gid != previous.0 {
                    let tile = self.resolve_gid(gid, gid_ranges).map(|(tile, tileset)| {
                        used_tilesets.extend(tileset);
                        let tile_offset = tileset.map(|index| self.tilesets[index].offset);
                        let shift = (offset + tile_offset.unwrap_or_default()) / cell_size;
                        let limit = Vec2::splat(MAX_CELL_DISTANCE as f32);
                        (tile, origin + (shift + 0.5).floor().clamp(-limit, limit).as_ivec2())
                    });
                    previous = (gid, tile);
                }
                if let Some((tile, origin)) = previous.1 {
                    let (x, y) = ((index % size.x) as i32, (index / size.x) as i32);
                    cells.push((Cell::new(origin.x + x, origin.y + y), tile));
                }
            }
        }
        used_tilesets.into_iter().for_each(|index| self.check_alignment(index, offset, span));
        cells.shrink_to_fit();
        Ok(LayerContent::Cells(cells))
    }

    /// Warns if Tiled draws the tiles of a tileset across cell boundaries on this layer.
    fn check_alignment(&mut self, tileset_index: usize, layer_offset: Vec2, span: &NamedSpan) {
        let (tileset, cell_size) = (&self.tilesets[tileset_index], self.map.cell_size);
        let offset = layer_offset + tileset.offset;
        let (name, size) = (&tileset.name, tileset.tile_size);
        let (message, hint) = if (offset / cell_size.as_vec2()).fract() != Vec2::ZERO {
            (
                format!("the offset of {offset} pixels is rounded to whole cells"),
                "make the layer's, groups' and tileset's offsets multiples of the tile size",
            )
        } else if size.cmpgt(cell_size).any() && !tileset.is_scaled_to_grid {
            (
                format!(
                    "the tiles of `{name}` are larger than a cell, at up to {}x{} pixels, \
                     and each is scaled to its own cell",
                    size.x, size.y
                ),
                "to see the same in Tiled, set the tileset's Tile Render Size to Map Grid Size",
            )
        } else {
            return;
        };
        if self.map.warnings.len() < MAX_LAYERS {
            self.add_warning(span, message, hint);
        }
    }

    fn read_image_layer(
        &mut self,
        layer: &Element,
        style: &GroupStyle,
    ) -> ReadResult<Option<LayerContent>> {
        let Some(image) = read_image(layer, Path::new(""))? else { return Ok(None) };
        let name = truncate_name(&image.path.file_prefix().unwrap_or_default().to_string_lossy());
        let parse_repeat = |name| layer.parse_flag(name).map(Option::unwrap_or_default);
        Ok(Some(LayerContent::Image {
            position: style.offset.round().as_ivec2(),
            tile: self.map.add_tile(Tile::new(name, TileImage::Frames(vec![(image, 0)]))),
            repeats: [parse_repeat("repeatx")?, parse_repeat("repeaty")?],
            is_visible: style.is_visible,
        }))
    }
}
