//! Resolves the images that a header refers to, with placeholders for those that fail to load.

use std::{collections::HashMap, path::PathBuf};

use image::RgbaImage;

use super::{
    header::{Header, parse_colour},
    lines::Line,
    map::CellType,
};
use crate::{
    content::{
        Draft, Entry, Facing, Opens, Paint, Parts, SpriteSheet, image_codec::IMAGE_FORMAT_NAMES,
        level::image_store::ImageStore,
    },
    diagnostic::{Diagnostic, Report, SourceFile},
    storage,
};

/// Number of parent directories of the map that are searched. Paths are relative to the original
/// game's working directory.
const MAX_PARENT_DIRECTORIES: usize = 4;

pub(super) struct CubTextures<'a> {
    pub image_store: ImageStore<'a>,
    pub floor: Paint,
    pub ceiling: Paint,
    /// Wall surfaces visible when facing north, south, west and east.
    walls: [Paint; 4],
    door: Paint,
    sprite: Option<String>,
}

impl<'a> CubTextures<'a> {
    pub(crate) fn load_from_header(
        header: &Header,
        source: &SourceFile,
        image_store: ImageStore<'a>,
        report: &mut Report,
    ) -> Self {
        let mut resolver =
            TextureResolver { header, source, image_store, report, cache: HashMap::new() };
        let walls = ["NO", "SO", "WE", "EA"].map(|key| {
            resolver.warn_if_missing(key);
            resolver.resolve_texture(&[key]).unwrap_or(Paint::Texture("stone".into()))
        });
        let defaults = Draft::default();
        let floor = resolver.resolve_surface(&["FL", "FT"], "F").unwrap_or(defaults.floor);
        let ceiling = resolver.resolve_surface(&["CE"], "C").unwrap_or(defaults.ceiling);
        let door =
            resolver.resolve_texture(&["D", "DR"]).unwrap_or(Paint::Texture("door_iron".into()));
        let sprite =
            header.get_line("S").and_then(|line| resolver.load_image(line, apply_black_colour_key));
        Self { image_store: resolver.image_store, floor, ceiling, walls, door, sprite }
    }

    pub fn build_legend_entry(&self, cell_type: CellType) -> Entry {
        let mut entry = Entry::default();
        // A camera facing north sees the south face of a wall.
        let [south, north, east, west] = &self.walls;
        match cell_type {
            CellType::Outside => entry.outside = true,
            CellType::Floor => {}
            CellType::Wall => {
                let face_override = |face: &Paint| (face != south).then(|| face.clone());
                entry.wall = Some(south.clone());
                (entry.north, entry.east, entry.west) =
                    (face_override(north), face_override(east), face_override(west));
            }
            CellType::Door => {
                (entry.door, entry.jamb) = (Some(self.door.clone()), Some(south.clone()));
                entry.opens = Some(Opens::Use);
            }
            CellType::Sprite => {
                entry.actor = Some("prop".into());
                entry.with =
                    self.sprite.as_deref().map(Parts::from_sprite_image).unwrap_or_default();
            }
            CellType::Start(side) => {
                (entry.start, entry.facing) = (true, Some(Facing(side.angle())))
            }
        }
        entry
    }
}

struct TextureResolver<'a, 'f> {
    header: &'a Header<'a>,
    source: &'a SourceFile,
    image_store: ImageStore<'f>,
    report: &'a mut Report,
    /// Results keyed by the path in the header, because walls often share a texture.
    cache: HashMap<&'a str, Option<String>>,
}

impl TextureResolver<'_, '_> {
    fn warn_if_missing(&mut self, key: &str) {
        if self.header.get_line(key).is_none() {
            let message = format!("there is no `{key}` line, so a placeholder is used");
            self.report.push(Diagnostic::error(&self.source.path, message).warning());
        }
    }

    /// Resolves a floor or ceiling from one of `texture_keys`, falling back to the colour or
    /// texture of `key`.
    fn resolve_surface(&mut self, texture_keys: &[&str], key: &str) -> Option<Paint> {
        let header_colour = self
            .header
            .get_line(key)
            .and_then(|line| self.report.ok(parse_colour(line, self.source)));
        let texture = self.resolve_texture(texture_keys);
        if texture_keys.iter().all(|key| self.header.get_line(key).is_none()) {
            self.warn_if_missing(key);
        }
        texture
            .or_else(|| header_colour?.map(Paint::Colour).or_else(|| self.resolve_texture(&[key])))
    }

    /// Resolves the texture of the first of `keys` present in the header.
    fn resolve_texture(&mut self, keys: &[&str]) -> Option<Paint> {
        let line = keys.iter().find_map(|key| self.header.get_line(key))?;
        let (_, path) = line.split_key_value();
        if !self.cache.contains_key(path) {
            let name = self.load_image(line, |image| image);
            self.cache.insert(path, name);
        }
        self.cache[path].clone().map(Paint::Image)
    }

    /// Loads the image that `line` refers to into the image store, or reports a warning.
    fn load_image(&mut self, line: Line, preprocess: fn(RgbaImage) -> RgbaImage) -> Option<String> {
        let (key, value) = line.split_key_value();
        let (problem, hint) = match self.find_image_file(value) {
            _ if value.is_empty() => {
                (format!("`{key}` has no image path"), format!("write `{key} ./wall.xpm`"))
            }
            None => {
                let hint = format!(
                    "searched the map's directory and {MAX_PARENT_DIRECTORIES} parent directories"
                );
                (format!("cannot find the image `{value}`"), hint)
            }
            Some((path, bytes)) => match bytes
                .and_then(|bytes| self.image_store.decode_image(&path, &bytes))
            {
                Ok(image) => {
                    return Some(
                        self.image_store
                            .add_sheet(&path, SpriteSheet::from_single_frame(preprocess(image))),
                    );
                }
                Err(error) => (
                    format!("{}: {}", error.path, error.message),
                    format!("a texture is a {IMAGE_FORMAT_NAMES} file"),
                ),
            },
        };
        let warning =
            Diagnostic::error(&self.source.path, format!("{problem}, so a placeholder is used"));
        self.report
            .push(warning.at(line.locate_substring(value, self.source)).hint(hint).warning());
        None
    }

    /// Finds the file for `value` in the nearest directory. The path may contain spaces or be
    /// followed by other words.
    fn find_image_file(&self, value: &str) -> Option<(PathBuf, Result<Vec<u8>, Diagnostic>)> {
        let files = self.image_store.files;
        let first_word = value.split_once(' ').map(|(first, _)| first);
        let names = [value]
            .into_iter()
            .chain(first_word)
            .map(|name| name.trim_matches('"').replace('\\', "/"));
        let mut paths = names.flat_map(|name| {
            (0..=MAX_PARENT_DIRECTORIES).map(move |parent_count| {
                files
                    .get_directory()
                    .join("../".repeat(parent_count))
                    .join(name.trim_start_matches("./"))
            })
        });
        paths.find_map(|path| {
            let bytes = files.read_bytes(&path);
            (bytes.is_ok() || storage::is_file(&path)).then_some((path, bytes))
        })
    }
}

/// Makes the black pixels of a fully opaque `image` transparent. cub3D has no alpha channel and
/// uses black as a colour key.
fn apply_black_colour_key(mut image: RgbaImage) -> RgbaImage {
    if image.pixels().all(|pixel| pixel[3] == u8::MAX) {
        image.pixels_mut().filter(|pixel| pixel.0[..3] == [0; 3]).for_each(|pixel| pixel[3] = 0);
    }
    image
}
