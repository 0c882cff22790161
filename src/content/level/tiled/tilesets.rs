//! Reads tilesets, and resolves global tile IDs to tiles.

use std::{collections::HashMap, path::Path, rc::Rc};

use glam::{UVec2, Vec2};

use super::{
    MapReader,
    element::{Element, ReadResult},
};
use crate::{
    content::{
        level::editor::{
            build_error,
            model::{ImageRegion, Properties, Tile, TileImage, TileIndex},
            resolve_path, truncate_name,
        },
        limits::IMAGE_SIDE,
    },
    diagnostic::Fault,
};

/// The diagonal, horizontal and vertical flip flags of a global tile ID.
const FLIP_BITS: [u32; 3] = [1 << 29, 1 << 31, 1 << 30];
/// Excludes the flip flags and bit 28, which rotates a tile only on a hexagonal map.
const GID_MASK: u32 = (1 << 28) - 1;

/// The index of a tileset, the ID of a tile in it and the tile's flips.
pub(super) type TileKey = (usize, u32, [bool; 3]);

/// The first global ID and the index of each tileset that one file refers to, in ascending order.
pub(super) type GidRanges = Vec<(u32, usize)>;

pub(super) struct Tileset {
    pub name: String,
    /// The point of a tile object that its position gives, as a fraction of its size.
    pub anchor: Vec2,
    /// Drawing offset in pixels.
    pub offset: Vec2,
    pub tile_size: UVec2,
    /// Whether tile layers draw its tiles at the size of a cell.
    pub is_scaled_to_grid: bool,
    sheet: Option<Sheet>,
    definitions: HashMap<u32, TileDefinition>,
}

/// The image from which a tileset's tiles are cut.
struct Sheet {
    image: ImageRegion,
    column_count: u32,
    tile_count: u32,
    margin: u32,
    spacing: u32,
}

struct TileDefinition {
    class: Option<String>,
    properties: Properties,
    image: Option<ImageRegion>,
    /// Tile IDs and durations in milliseconds.
    animation: Vec<(u32, u32)>,
}

impl MapReader<'_> {
    /// Reads the tilesets of a map or a template that is in `directory`.
    pub(super) fn read_tileset_references(
        &mut self,
        owner: &Element,
        directory: &Path,
    ) -> ReadResult<GidRanges> {
        let mut ranges = GidRanges::new();
        for reference in owner.iter_children("tileset") {
            let first_gid = reference.require_integer("firstgid", 1, u32::MAX)?;
            let index = match reference.get_text("source").map(|it| resolve_path(directory, it)) {
                None => self.read_tileset(reference, directory)?,
                Some(path) if self.tileset_indices.contains_key(&path) => {
                    self.tileset_indices[&path]
                }
                Some(path) => {
                    let index = self.read_external_file(&path, "tileset", Self::read_tileset)?;
                    self.tileset_indices.insert(path, index);
                    index
                }
            };
            ranges.push((first_gid, index));
        }
        ranges.sort_by_key(|&(first_gid, _)| first_gid);
        Ok(ranges)
    }

    /// Appends a tileset and returns its index.
    fn read_tileset(&mut self, element: &Element, directory: &Path) -> ReadResult<usize> {
        self.tileset_budget.consume(1).map_err(|error| element.locate_error(error))?;
        let tile_size = UVec2::new(
            element.require_integer("tilewidth", 0, u32::MAX)?,
            element.require_integer("tileheight", 0, u32::MAX)?,
        );
        let sheet = read_image(element, directory)?;
        let sheet = sheet.map(|image| read_sheet(element, image, tile_size)).transpose()?;
        let mut definitions = HashMap::new();
        for tile in element.iter_children("tile") {
            let id = tile.require_integer("id", 0, u32::MAX)?;
            definitions.insert(id, self.read_tile_definition(tile, directory)?);
        }
        let tile_count = sheet.as_ref().map_or(definitions.len() as u32, |sheet| sheet.tile_count);
        self.tile_budget.consume(tile_count).map_err(|error| element.locate_error(error))?;

        let alignment = element.get_text("objectalignment").filter(|&it| it != "unspecified");
        let find_anchor = |low: &str, high: &str| match alignment.unwrap_or("bottomleft") {
            alignment if alignment.contains(low) => 0.0,
            alignment if alignment.contains(high) => 1.0,
            _ => 0.5,
        };
        let offset = element.find_child("tileoffset").map(|offset| offset.parse_point("x", "y"));
        self.tilesets.push(Tileset {
            name: truncate_name(element.get_text("name").unwrap_or_default()),
            anchor: Vec2::new(find_anchor("left", "right"), find_anchor("top", "bottom")),
            offset: offset.transpose()?.unwrap_or_default(),
            tile_size,
            is_scaled_to_grid: element.get_text("tilerendersize") == Some("grid"),
            sheet,
            definitions,
        });
        Ok(self.tilesets.len() - 1)
    }

    fn read_tile_definition(&self, tile: &Element, directory: &Path) -> ReadResult<TileDefinition> {
        let parse = |name| tile.parse_integer(name, 0, u32::MAX);
        let origin = UVec2::new(parse("x")?.unwrap_or(0), parse("y")?.unwrap_or(0));
        let size = parse("width")?.zip(parse("height")?).map(UVec2::from);
        let frames = tile.iter_children("animation").flat_map(|it| it.iter_children("frame"));
        let read_frame = |frame: &Element| {
            let parse = |name| frame.require_integer(name, 0, u32::MAX);
            Ok((parse("tileid")?, parse("duration")?))
        };
        Ok(TileDefinition {
            class: tile.get_class().map(truncate_name),
            properties: self.read_properties(tile, directory)?,
            image: read_image(tile, directory)?.map(|image| ImageRegion { origin, size, ..image }),
            animation: frames.map(read_frame).collect::<ReadResult<_>>()?,
        })
    }

    /// Returns the tile that `gid` refers to and its tileset's index, or `None` for no tile.
    pub(super) fn resolve_gid(
        &mut self,
        gid: u32,
        ranges: &GidRanges,
    ) -> Option<(TileIndex, Option<usize>)> {
        let (number, flips) = (gid & GID_MASK, FLIP_BITS.map(|bit| gid & bit != 0));
        if number == 0 {
            return None;
        }
        let range = ranges[..ranges.partition_point(|&(first_gid, _)| first_gid <= number)].last();
        let key = range.map(|&(first_gid, tileset)| (tileset, number - first_gid, flips));
        let valid_key = key.filter(|&(tileset, id, _)| self.tilesets[tileset].contains_tile(id));
        let index = *self.tile_indices.entry(valid_key).or_insert_with(|| {
            self.map.add_tile(match key {
                Some((tileset, id, flips)) => {
                    Tile { flips, ..self.tilesets[tileset].build_tile(id) }
                }
                None => {
                    let message = format!("no tileset contains the tile ID {number}");
                    Tile::new(String::new(), TileImage::Invalid(build_tile_error(message)))
                }
            })
        });
        Some((index, key.map(|(tileset, ..)| tileset)))
    }
}

impl Tileset {
    fn contains_tile(&self, id: u32) -> bool {
        self.sheet.as_ref().is_some_and(|sheet| id < sheet.tile_count)
            || self.definitions.contains_key(&id)
    }

    fn build_tile(&self, id: u32) -> Tile {
        let definition = self.definitions.get(&id);
        let animation = definition.map(|definition| definition.animation.as_slice());
        let animation = animation.filter(|frames| frames.iter().any(|&(_, duration)| duration > 0));
        let frames: Result<_, _> = (animation.unwrap_or(&[(id, 0)]).iter())
            .map(|&(id, duration)| Ok((self.find_region(id)?, duration)))
            .collect();
        let name = format!("{}_{id}", self.name.replace(['.', '/', '\\'], "_"));
        Tile {
            classes: definition.and_then(|it| it.class.clone()).into_iter().collect(),
            properties: definition.map(|it| it.properties.clone()).unwrap_or_default(),
            ..Tile::new(name, frames.map_or_else(TileImage::Invalid, TileImage::Frames))
        }
    }

    fn find_region(&self, id: u32) -> Result<ImageRegion, Fault> {
        let own_image = self.definitions.get(&id).and_then(|definition| definition.image.clone());
        match (own_image, &self.sheet) {
            (Some(image), _) => Ok(image),
            _ if !self.contains_tile(id) => {
                Err(build_tile_error(format!("the tileset `{}` has no tile {id}", self.name)))
            }
            (None, Some(sheet)) if sheet.column_count > 0 => {
                let stride = self.tile_size.saturating_add(UVec2::splat(sheet.spacing));
                let position = UVec2::new(id % sheet.column_count, id / sheet.column_count);
                let origin =
                    position.saturating_mul(stride).saturating_add(UVec2::splat(sheet.margin));
                Ok(ImageRegion { origin, size: Some(self.tile_size), ..sheet.image.clone() })
            }
            _ => Err(build_error(
                format!("tile {id} of the tileset `{}` has no image file", self.name),
                "assign an image to the tile in Tiled",
            )),
        }
    }
}

fn build_tile_error(message: String) -> Fault {
    build_error(message, "replace the tile in Tiled")
}

/// Reads the image of a tileset, a tile or an image layer.
pub(super) fn read_image(owner: &Element, directory: &Path) -> ReadResult<Option<ImageRegion>> {
    let (reference, colour_key) = match owner.find_child("image") {
        Some(image) => (image.get_text("source"), image.parse_colour("trans")?),
        None => (owner.get_text("image"), owner.parse_colour("transparentcolor")?),
    };
    Ok(reference.map(|reference| ImageRegion {
        path: Rc::from(resolve_path(directory, reference)),
        origin: UVec2::ZERO,
        size: None,
        colour_key: colour_key.map(|(colour, _)| colour),
    }))
}

fn read_sheet(tileset: &Element, image: ImageRegion, tile_size: UVec2) -> ReadResult<Sheet> {
    let margin = tileset.parse_integer("margin", 0, IMAGE_SIDE)?.unwrap_or(0);
    let spacing = tileset.parse_integer("spacing", 0, IMAGE_SIDE)?.unwrap_or(0);
    // Older files give the image's size instead of `columns` and `tilecount`.
    let count_tiles = |side: &str, tile_length: u32| -> ReadResult<u32> {
        let image_length = match tileset.find_child("image") {
            Some(image) => image.require_integer(side, 0, IMAGE_SIDE)?,
            None => tileset.require_integer(&format!("image{side}"), 0, IMAGE_SIDE)?,
        };
        let stride = tile_length.saturating_add(spacing).max(1);
        Ok((image_length + spacing).saturating_sub(margin) / stride)
    };
    let column_count = tileset.parse_integer("columns", 0, IMAGE_SIDE)?;
    let column_count = column_count.map_or_else(|| count_tiles("width", tile_size.x), Ok)?;
    let tile_count = match tileset.parse_integer("tilecount", 0, u32::MAX)? {
        Some(tile_count) => tile_count,
        None => column_count * count_tiles("height", tile_size.y)?,
    };
    Ok(Sheet { image, column_count, tile_count, margin, spacing })
}
