//! Reads Tiled maps, tilesets, templates and projects, as XML or JSON, into an [`EditorMap`].

mod element;
mod json;
mod layer_data;
mod layers;
mod objects;
mod project;
mod properties;
mod tilesets;
mod xml;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    rc::Rc,
};

use glam::UVec2;

use self::{
    element::{Element, ElementBudget, ReadResult},
    layers::GroupStyle,
    objects::ObjectDefinition,
    project::CustomTypes,
    tilesets::{TileKey, Tileset},
};
use super::{
    Level, LevelFiles,
    editor::{
        self,
        limits::{LAYER_DATA_BUDGET, MAX_TILES, create_byte_budget, create_count_budget},
        model::{EditorMap, TileIndex},
    },
    layout::check_map_size,
    source_map::NamedSpan,
};
use crate::{
    content::{Content, limits::IMAGE_SIDE},
    diagnostic::{Budget, Diagnostic, Report, SourceFile},
};

/// Maximum number of tilesets that a map and its templates refer to.
const MAX_TILESETS: u64 = 256;

pub(super) fn import_level(
    files: &LevelFiles,
    content: &Content,
    report: &mut Report,
) -> Option<Level> {
    let source = report.ok(files.read_text(files.level_path))?;
    let mut reader = MapReader::new(files);
    let root = reader.parse_document(&source, "map");
    let root = report.ok(root.map_err(|error| error.locate_in(&source)))?;
    reader.load_project(report);
    let map = report.ok(reader.read_map(root).map_err(|error| error.locate_in(&source)))?;
    editor::import_map(&map, source, files, content, report)
}

/// Paths in its fields and methods are relative to the map's directory.
struct MapReader<'a> {
    files: &'a LevelFiles<'a>,
    map: EditorMap,
    custom_types: CustomTypes,
    tilesets: Vec<Tileset>,
    tileset_indices: HashMap<PathBuf, usize>,
    /// `None` is the key of all invalid tiles.
    tile_indices: HashMap<Option<TileKey>, TileIndex>,
    templates: HashMap<PathBuf, Rc<ObjectDefinition>>,
    element_budget: ElementBudget,
    file_budget: Budget,
    layer_budget: Budget,
    tileset_budget: Budget,
    tile_budget: Budget,
}

impl<'a> MapReader<'a> {
    fn new(files: &'a LevelFiles) -> Self {
        Self {
            files,
            map: EditorMap { default_title: files.get_default_title(), ..EditorMap::default() },
            custom_types: CustomTypes::default(),
            tilesets: Vec::new(),
            tileset_indices: HashMap::new(),
            tile_indices: HashMap::new(),
            templates: HashMap::new(),
            element_budget: ElementBudget::new(),
            file_budget: create_byte_budget("the map's tilesets and templates"),
            layer_budget: LAYER_DATA_BUDGET,
            tileset_budget: create_count_budget(MAX_TILESETS, "tilesets"),
            tile_budget: create_count_budget(MAX_TILES, "tiles in its tilesets"),
        }
    }

    /// Parses `source` as XML or JSON, whichever it contains, and checks its root's name.
    fn parse_document(&mut self, source: &SourceFile, root_name: &str) -> ReadResult<Element> {
        let root = match source.text.trim_start().chars().next() {
            Some('<') => xml::parse_document(&source.text, &mut self.element_budget)?,
            Some('{') => json::parse_document(source, root_name, &mut self.element_budget)?,
            _ => {
                let error = Diagnostic::error(&source.path, "this is not a Tiled XML or JSON file");
                let hint = "Tiled's formats are .tmx, .tsx and .tx, or .tmj, .tsj and .tj";
                return Err(error.hint(hint).into());
            }
        };
        if root.name != root_name {
            let message = format!("expected a Tiled `{root_name}`, found `{:.40}`", root.name);
            return Err(root.build_error(message));
        }
        Ok(root)
    }

    /// Parses the file at `path`, and calls `read` with its root element and its directory.
    fn read_external_file<T>(
        &mut self,
        path: &Path,
        root_name: &str,
        read: impl FnOnce(&mut Self, &Element, &Path) -> ReadResult<T>,
    ) -> Result<T, Diagnostic> {
        let source = self.files.read_text(&self.files.get_directory().join(path))?;
        let reservation = self.file_budget.consume(source.text.len() as u64);
        reservation.map_err(|error| Diagnostic::error(&source.path, error))?;
        let root = self.parse_document(&source, root_name);
        root.and_then(|root| read(self, &root, path.parent().unwrap_or(path)))
            .map_err(|error| error.locate_in(&source))
    }

    fn read_map(mut self, root: Element) -> ReadResult<EditorMap> {
        if let Some(orientation) = root.get_text("orientation").filter(|&it| it != "orthogonal") {
            let message =
                format!("this map is {orientation}, and a level needs an orthogonal grid");
            return Err(root.build_error(message));
        }
        self.map.span = NamedSpan { name: "the map".into(), span: root.span.clone() };
        self.map.cell_size = UVec2::new(
            root.require_integer("tilewidth", 1, IMAGE_SIDE)?,
            root.require_integer("tileheight", 1, IMAGE_SIDE)?,
        );
        if root.parse_flag("infinite")? != Some(true) {
            self.map.size = Some(parse_grid_size(&root)?);
        }
        self.map.background = root.parse_colour("backgroundcolor")?.map(|(colour, _)| colour);
        self.map.properties = self.read_properties_with_defaults(&root)?;
        let gid_ranges = self.read_tileset_references(&root, Path::new(""))?;
        self.read_layers(&root, &GroupStyle::default(), &gid_ranges)?;
        Ok(self.map)
    }
}

/// Parses the `width` and `height` of a map, layer or chunk, in cells.
fn parse_grid_size(element: &Element) -> ReadResult<UVec2> {
    let width = element.require_integer("width", 1, u32::MAX)?;
    let height = element.require_integer("height", 1, u32::MAX)?;
    check_map_size(width as usize, height as usize).map_err(|error| element.build_error(error))?;
    Ok(UVec2::new(width, height))
}
