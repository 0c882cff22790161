//! Reads one level of an LDtk project into an [`EditorMap`].

mod entities;
mod layers;
mod schema;
mod tiles;

use std::{collections::HashMap, path::Path};

use glam::{UVec2, Vec2};
use serde::Deserialize;
use serde_json::value::RawValue;

use self::{
    schema::{Definitions, LayerDefinition, LevelHeader, Project},
    tiles::TileCatalogue,
};
use super::{
    Level, LevelFiles,
    editor::{
        self, build_error,
        json::{get_span, list_members, parse_fragment},
        limits::{LAYER_DATA_BUDGET, MAX_ELEMENTS, create_count_budget},
        model::EditorMap,
        resolve_path, truncate_name,
    },
    layout::check_map_size,
    source_map::NamedSpan,
};
use crate::{
    content::{Content, disk::get_extension, limits::IMAGE_SIDE},
    diagnostic::{Budget, Diagnostic, Fault, Report, SourceFile},
};

/// Maximum number of levels in a project.
const MAX_LEVELS: usize = 1000;
/// Pixels per cell if neither the level nor the project specifies it.
const DEFAULT_GRID_SIZE: u16 = 16;

/// Imports the level called `selector`, or else the first, from a `.ldtk` project. For a `.ldtkl`
/// file, imports that level from the project beside its directory.
pub(super) fn import_level(
    files: &LevelFiles,
    selector: Option<&str>,
    content: &Content,
    report: &mut Report,
) -> Option<Level> {
    let is_level_file = get_extension(files.level_path) == "ldtkl";
    let project_path = match is_level_file {
        true => files.get_directory().with_added_extension("ldtk"),
        false => files.level_path.into(),
    };
    let external_path = is_level_file.then_some(files.level_path);
    let files = files.with_level_path(&project_path);
    let (map, source) = report.ok(read_map(&files, selector, external_path))?;
    editor::import_map(&map, source, &files, content, report)
}

/// Returns the names that select the levels of the project in `source`, in the project's order.
pub(super) fn list_level_names(source: &SourceFile) -> Result<Vec<String>, Diagnostic> {
    let project = parse_project(source)?;
    Ok(list_levels(&project, source)?.into_iter().map(|(name, _)| name).collect())
}

fn parse_project(source: &SourceFile) -> Result<Project<'_>, Diagnostic> {
    let project: Project = parse_fragment(source, &source.text)?;
    if project.json_version.starts_with("0.") {
        let message = format!("this project is from LDtk {:.20}, before 1.0", project.json_version);
        let hint = "open it in a current LDtk and save it";
        return Err(Diagnostic::error(&source.path, message).hint(hint));
    }
    Ok(project)
}

/// Returns each level with its name: its identifier in lower case, after its world's if the
/// project has several worlds.
fn list_levels<'p, 's>(
    project: &'p Project<'s>,
    source: &SourceFile,
) -> Result<Vec<(String, &'p LevelHeader<'s>)>, Diagnostic> {
    let worlds = project.worlds.iter().map(|world| match project.worlds.len() {
        1 => (String::new(), &world.levels),
        _ => (truncate_name(&world.identifier) + "_", &world.levels),
    });
    let mut named = Vec::new();
    for (prefix, levels) in [(String::new(), &project.levels)].into_iter().chain(worlds) {
        if named.len() + levels.len() > MAX_LEVELS {
            let message = format!("this project exceeds the limit of {MAX_LEVELS} levels");
            return Err(Diagnostic::error(&source.path, message));
        }
        for level in levels {
            let identifier: String = parse_fragment(source, level.identifier.get())?;
            named.push((format!("{prefix}{}", truncate_name(&identifier)).to_lowercase(), level));
        }
    }
    if named.is_empty() {
        return Err(Diagnostic::error(&source.path, "this project has no levels"));
    }
    Ok(named)
}

/// Returns the map and the file that its spans refer to.
fn read_map(
    files: &LevelFiles,
    selector: Option<&str>,
    external_path: Option<&Path>,
) -> Result<(EditorMap, SourceFile), Diagnostic> {
    let source = files.read_text(files.level_path)?;
    let project = parse_project(&source)?;
    let definitions: Definitions = parse_fragment(&source, project.defs.get())?;
    let levels = list_levels(&project, &source)?;
    let selector = selector.unwrap_or(&levels[0].0);
    let Some((_, header)) = levels.iter().find(|(name, _)| *name == selector.to_lowercase()) else {
        let error = Fault::from_unknown_name("level", selector, levels.iter().map(|(it, _)| it));
        return Err(Diagnostic::from_validation_error(&source.path, &error));
    };
    let grid_size = project.default_grid_size.unwrap_or(DEFAULT_GRID_SIZE);
    let listed_path =
        header.external_rel_path.as_deref().filter(|_| header.layer_instances.is_none());
    let listed_path = listed_path.map(|path| resolve_path(Path::new(""), path));
    let listed_path = listed_path.map(|path| files.get_directory().join(path));
    let Some(path) = external_path.or(listed_path.as_deref()) else {
        let map = LevelReader::new(&source, &definitions).read_level(header, grid_size)?;
        return Ok((map, source));
    };
    let source = files.read_text(path)?;
    let header = parse_fragment(&source, &source.text)?;
    let map = LevelReader::new(&source, &definitions).read_level(&header, grid_size)?;
    Ok((map, source))
}

struct LevelReader<'s> {
    /// The file that contains the level.
    source: &'s SourceFile,
    definitions: &'s Definitions,
    /// By UID.
    layer_definitions: HashMap<i64, &'s LayerDefinition>,
    map: EditorMap,
    tiles: TileCatalogue<'s>,
    /// The centre of each entity in pixels, by IID.
    entity_positions: HashMap<String, Vec2>,
    element_budget: Budget,
    layer_budget: Budget,
}

impl<'s> LevelReader<'s> {
    fn new(source: &'s SourceFile, definitions: &'s Definitions) -> Self {
        Self {
            source,
            definitions,
            layer_definitions: definitions.layers.iter().map(|layer| (layer.uid, layer)).collect(),
            map: EditorMap::default(),
            tiles: TileCatalogue::new(&definitions.tilesets),
            entity_positions: HashMap::new(),
            element_budget: create_count_budget(MAX_ELEMENTS, "layers, entities and field values"),
            layer_budget: LAYER_DATA_BUDGET,
        }
    }

    fn read_level(
        mut self,
        header: &LevelHeader<'s>,
        default_grid_size: u16,
    ) -> Result<EditorMap, Diagnostic> {
        let identifier: String = parse_fragment(self.source, header.identifier.get())?;
        let span = self.build_span(format!("level `{identifier:.60}`"), header.identifier.get());
        self.map.span = span.clone();
        let layers = self.parse_layers(header.layer_instances)?;
        let grid_size = u32::from(layers::choose_grid_size(&layers).unwrap_or(default_grid_size));
        if !(1..=IMAGE_SIDE).contains(&grid_size) {
            let message = format!("the grid size is {grid_size}, not from 1 to {IMAGE_SIDE}");
            return Err(self.locate_error(&span, Fault::new("", message)));
        }
        let [width, height] =
            [header.px_wid, header.px_hei].map(|px| px.div_ceil(grid_size).max(1));
        check_map_size(width as usize, height as usize)
            .map_err(|message| self.locate_error(&span, Fault::new("", message)))?;
        self.map.default_title = truncate_name(&identifier).replace('_', " ");
        self.map.cell_size = UVec2::splat(grid_size);
        self.map.size = Some(UVec2::new(width, height));
        self.map.background = header.background;
        if header.bg_rel_path.is_some() {
            let hint = "paint the floor on a tile layer, or set a field called `floor`";
            let warning = build_error("the background image is ignored", hint);
            self.map.warnings.push((span, warning));
        }
        self.read_layers(&layers)?;
        self.map.properties = vec![self.read_level_fields(header.field_instances)?];
        Ok(self.map)
    }

    /// Returns the items of the array `json`, each deserialized and as text.
    fn parse_items<T: Deserialize<'s>>(
        &mut self,
        json: Option<&'s RawValue>,
    ) -> Result<Vec<(T, &'s str)>, Diagnostic> {
        let items = list_members(self.source, json.map_or("[]", RawValue::get))?;
        let reservation = self.element_budget.consume(items.len() as u64);
        reservation.map_err(|error| self.locate_error(&self.map.span, error.into()))?;
        items.into_iter().map(|(_, item)| Ok((parse_fragment(self.source, item)?, item))).collect()
    }

    fn build_span(&self, name: String, json: &str) -> NamedSpan {
        NamedSpan { name, span: get_span(self.source, json) }
    }

    fn locate_error(&self, span: &NamedSpan, error: Fault) -> Diagnostic {
        span.build_diagnostic(self.source, &error)
    }
}
