//! Creates tiles from regions of LDtk's tilesets.

use std::{collections::HashMap, path::Path, rc::Rc};

use glam::UVec2;

use super::schema::{TileRect, TilesetDefinition};
use crate::{
    content::level::editor::{
        build_error,
        limits::{MAX_TILES, create_count_budget},
        model::{EditorMap, ImageRegion, Properties, Property, Tile, TileImage, TileIndex},
        resolve_path, truncate_name,
    },
    diagnostic::{Budget, Fault},
};

/// Maximum number of enum tags of one tile that are considered as its class.
const MAX_TILE_TAGS: usize = 8;
/// Maximum length of the custom data of a tile or the documentation of a layer that is parsed.
const MAX_PROPERTY_TEXT_BYTES: usize = 2000;

/// Horizontal and vertical flips in bits 0 and 1, and the opacity.
pub(super) type TileStyle = (u8, u8);
pub(super) const PLAIN_STYLE: TileStyle = (0, u8::MAX);

struct Tileset<'s> {
    definition: &'s TilesetDefinition,
    path: Option<Rc<Path>>,
    /// By tile ID.
    tags: HashMap<u64, Vec<&'s str>>,
    /// By tile ID.
    properties: HashMap<u64, Properties>,
}

pub(super) struct TileCatalogue<'s> {
    /// By UID.
    tilesets: HashMap<i64, Tileset<'s>>,
    indices: HashMap<(TileRect, TileStyle), TileIndex>,
    budget: Budget,
}

impl<'s> TileCatalogue<'s> {
    pub fn new(definitions: &'s [TilesetDefinition]) -> Self {
        let tilesets = definitions.iter().map(|definition| {
            let mut tags = HashMap::<_, Vec<_>>::new();
            for tag in &definition.enum_tags {
                for &id in tag.tile_ids.iter().filter(|&&id| id < MAX_TILES) {
                    tags.entry(id).or_default().push(tag.enum_value_id.as_str());
                }
            }
            let custom_data = definition.custom_data.iter().take(MAX_TILES as usize);
            let properties =
                custom_data.map(|tile| (tile.tile_id, parse_property_text(&tile.data))).collect();
            let path =
                definition.rel_path.as_ref().map(|it| resolve_path(Path::new(""), it).into());
            (definition.uid, Tileset { definition, path, tags, properties })
        });
        let budget = create_count_budget(4 * MAX_TILES, "distinct tiles");
        Self { tilesets: tilesets.collect(), indices: HashMap::new(), budget }
    }

    /// Returns the size in pixels of one tile of the tileset `uid`.
    pub fn get_tile_size(&self, uid: i64) -> Option<u32> {
        Some(self.tilesets.get(&uid)?.definition.tile_grid_size.into())
    }

    /// Returns whether `rect` is in an image file, and not one of LDtk's built-in icons.
    pub fn has_image_file(&self, rect: &TileRect) -> bool {
        self.tilesets.get(&rect.tileset_uid).is_some_and(|tileset| tileset.path.is_some())
    }

    /// Returns the index in `map` of the tile that shows `rect`, adding it if necessary.
    pub fn intern_tile(
        &mut self,
        rect: TileRect,
        style: TileStyle,
        map: &mut EditorMap,
    ) -> Result<TileIndex, Fault> {
        if let Some(&index) = self.indices.get(&(rect, style)) {
            return Ok(index);
        }
        self.budget.consume(1)?;
        let index = map.add_tile(self.build_tile(rect, style));
        self.indices.insert((rect, style), index);
        Ok(index)
    }

    pub fn build_tile(&self, rect: TileRect, (flip_bits, opacity): TileStyle) -> Tile {
        let tileset = self.tilesets.get(&rect.tileset_uid);
        let Some(Tileset { definition, path: Some(path), tags, properties }) = tileset else {
            let message =
                format!("the tileset with the UID {} has no image file", rect.tileset_uid);
            let error = build_error(message, "LDtk's built-in icons are not part of the project");
            return Tile::new(String::new(), TileImage::Invalid(error));
        };
        let stride = (u32::from(definition.tile_grid_size) + u32::from(definition.spacing)).max(1);
        let [column, row] = [rect.x, rect.y]
            .map(|pixel| u64::from(pixel.saturating_sub(definition.padding.into()) / stride));
        let id = row * u64::from(definition.column_count) + column;
        let region = ImageRegion {
            path: path.clone(),
            origin: UVec2::new(rect.x, rect.y),
            size: Some(UVec2::new(rect.w, rect.h)),
            colour_key: None,
        };
        let tags = tags.get(&id).into_iter().flatten().take(MAX_TILE_TAGS);
        Tile {
            name: format!("{}_{id}", truncate_name(&definition.identifier)),
            classes: tags.map(|tag| truncate_name(tag)).collect(),
            properties: properties.get(&id).cloned().unwrap_or_default(),
            image: TileImage::Frames(vec![(region, 0)]),
            flips: [false, flip_bits & 1 != 0, flip_bits & 2 != 0],
            opacity,
        }
    }
}

/// Parses free text as a JSON object, or else as lines of `name = value` or `name: value`. Other
/// lines are prose, and are ignored.
pub(super) fn parse_property_text(text: &str) -> Properties {
    let text = &text[..text.floor_char_boundary(MAX_PROPERTY_TEXT_BYTES)];
    if let Ok(table) = serde_json::from_str::<toml::Table>(text) {
        let convert = |value| match value {
            toml::Value::String(text) => Property::Text(text),
            value => Property::Literal(value),
        };
        return table.into_iter().map(|(name, value)| (name, convert(value))).collect();
    }
    let pairs = text.lines().filter_map(|line| line.split_once(['=', ':']));
    let unquote = |value: &str| Property::Text(value.trim().trim_matches(['"', '\'']).into());
    pairs.map(|(name, value)| (name.trim().into(), unquote(value))).collect()
}
