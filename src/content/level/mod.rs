//! Level loading. Each format produces a [`Draft`], which shared code validates and builds into a
//! [`Level`].

mod build;
mod cub;
mod draft;
mod editor;
mod export;
mod files;
mod heights;
mod image_store;
mod layout;
mod ldtk;
mod legend;
mod native;
mod scenery;
mod script;
mod selectors;
mod source_map;
mod symbols;
#[cfg(test)]
mod tests;
mod tiled;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use bevy::ecs::component::Component;
pub use draft::Draft;
pub use draft::Facing;
pub use draft::{Area, Paint, Placement, Start};
use glam::{UVec2, Vec2};
pub use heights::Stairs;
pub(crate) use image_store::sanitise_file_stem;
pub(crate) use layout::{MapRows, infer_panel_axis};
pub use legend::{CellKind, Legend};
pub use legend::{Doorway, Structure};
pub use legend::{Entry, Opens};
pub(crate) use scenery::{assemble_scenery, get_lock_colour, resolve_texture};
pub use script::{
    Condition, Consequence, FloorEffect, PlaneMove, Script, SurfaceChange, TagTargets, Trigger,
    TriggerAction, TriggerDefinition, TriggerEvent,
};
pub(crate) use script::{SurfaceState, TriggerRegistry, TriggerStep};
pub(super) use selectors::ProjectLevels;
pub(crate) use selectors::{append_level_selector, list_levels_in_file, split_level_selector};
use serde::{Deserialize, Serialize};
pub(crate) use source_map::{MapTextLayout, SourceMap};

use self::files::{LevelFiles, build_not_found_error};
use super::{Actor, Content, Difficulty, Figure, FileStamps, SpriteSheet, disk::get_extension};
use crate::{
    diagnostic::{Diagnostic, Fault, Report, SourceFile},
    grid::{Angle, Cell, Grid, Terrain},
    storage,
};

/// A position and heading.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[doc(alias = "transform")]
pub struct Pose {
    /// Position in cells.
    pub position: Vec2,
    /// Heading.
    pub angle: Angle,
}

impl Pose {
    /// Returns the cell that contains `position`.
    pub fn cell(&self) -> Cell {
        Cell::at(self.position)
    }
}

/// An actor that a level starts with.
#[derive(Clone, Debug, PartialEq)]
pub struct Spawn {
    /// The actor's components, with the level's overrides applied.
    pub actor: Arc<Actor>,
    /// The initial position and heading.
    pub pose: Pose,
    /// The easiest difficulty on which it appears.
    pub from: Difficulty,
    /// The hardest difficulty on which it appears.
    pub up_to: Difficulty,
}

impl Spawn {
    /// Returns whether the actor appears on `difficulty`.
    pub fn is_present_on(&self, difficulty: Difficulty) -> bool {
        (self.from..=self.up_to).contains(&difficulty)
    }
}

/// Images, keyed by the path that the level uses for them.
pub(crate) type LevelImages = BTreeMap<String, Arc<SpriteSheet>>;

/// A validated level. It is immutable during play: doors and push-walls are spawned as entities.
#[derive(Debug)]
pub struct Level {
    /// The source definition. Together with `images`, it is sufficient to rebuild the level.
    #[doc(alias = "definition")]
    pub draft: Draft,
    /// The images that the level refers to.
    pub(crate) images: LevelImages,
    /// Maps cells and keys to locations in the source file.
    pub(crate) source_map: SourceMap,
    /// The initial collision terrain.
    pub terrain: Terrain,
    /// The player's initial pose.
    pub start: Pose,
    /// The player's components, with the level's overrides applied.
    pub player: Actor,
    /// The actors to spawn, including deferred ones. An actor that the preset varies by difficulty
    /// has one entry for each version.
    pub spawns: Vec<Spawn>,
    /// The triggers, tags and floor effects.
    pub script: Script,
    /// Figures built from the level's sprite images, keyed by path.
    sprite_figures: BTreeMap<String, Arc<Figure>>,
    kind_indices: Grid<u16>,
    cell_kinds: Vec<CellKind>,
}

impl Level {
    /// Returns the width in cells.
    pub fn width(&self) -> u32 {
        self.kind_indices.width()
    }

    /// Returns the height in cells.
    pub fn height(&self) -> u32 {
        self.kind_indices.height()
    }

    /// Returns the width and height in cells.
    pub fn size(&self) -> UVec2 {
        self.kind_indices.size()
    }

    /// Iterates over the actors that are present when the level starts on `difficulty`.
    pub fn spawns_on(&self, difficulty: Difficulty) -> impl Iterator<Item = &Spawn> {
        self.spawns.iter().enumerate().filter_map(move |(index, spawn)| {
            (spawn.is_present_on(difficulty) && !self.script.is_deferred(index)).then_some(spawn)
        })
    }

    /// Returns the structure, floor and ceiling of `cell`.
    #[doc(alias = "get_cell_kind")]
    pub fn kind(&self, cell: Cell) -> &CellKind {
        &self.cell_kinds[usize::from(self.get_kind_index(cell))]
    }

    /// Returns the index of the initial kind of `cell`, which is also its style in the scenery.
    pub(crate) fn get_kind_index(&self, cell: Cell) -> u16 {
        self.kind_indices.get(cell).copied().unwrap_or(layout::OUTSIDE_KIND_INDEX)
    }

    /// Looks up `model` in the level's sprite images, then in the pack's models.
    pub(crate) fn find_figure<'a>(
        &'a self,
        model: &str,
        content: &'a Content,
    ) -> Option<&'a Arc<Figure>> {
        self.sprite_figures.get(model).or_else(|| content.models.get(model))
    }

    /// Iterates over the figures of the level and of the pack.
    pub(crate) fn iter_figures<'a>(
        &'a self,
        content: &'a Content,
    ) -> impl Iterator<Item = &'a Figure> {
        self.sprite_figures
            .values()
            .chain(content.models.iter().map(|(_, figure)| figure))
            .map(Arc::as_ref)
    }

    /// Iterates over every cell and its structure, in row-major order.
    pub fn structures(&self) -> impl Iterator<Item = (Cell, &Structure)> {
        self.kind_indices
            .iter()
            .map(|(cell, &kind)| (cell, &self.cell_kinds[usize::from(kind)].structure))
    }

    /// Returns whether both levels have the same terrain, player, weapons, spawns, door locks and
    /// triggers. Appearance is ignored.
    pub(crate) fn has_same_initial_state(&self, other: &Self) -> bool {
        fn iter_door_locks(level: &Level) -> impl Iterator<Item = (Opens, &Option<String>)> {
            level.structures().filter_map(|(_, structure)| match structure {
                Structure::Door(door) => Some((door.opens, &door.key)),
                _ => None,
            })
        }
        self.terrain == other.terrain
            && (&self.player, &self.draft.weapons) == (&other.player, &other.draft.weapons)
            && self.spawns == other.spawns
            && self.script.has_same_logic(&other.script)
            && iter_door_locks(self).eq(iter_door_locks(other))
    }

    /// Returns a warning for each of the level's texts that has characters which the font lacks.
    pub(crate) fn find_missing_glyphs(&self) -> impl Iterator<Item = Diagnostic> {
        let table = toml::Table::try_from(&self.draft).unwrap_or_default();
        let errors = super::displayed_text::find_missing_glyphs(&table).into_iter();
        errors.map(|error| self.source_map.build_diagnostic(&error).warning())
    }

    /// Builds a diagnostic at the first string in the source file that `error` is about.
    pub(crate) fn locate_error(&self, error: Fault) -> Diagnostic {
        self.source_map.build_diagnostic(&super::document::KeyPathError::new(&[], error))
    }

    /// Parses a native-format level from `text`. It cannot refer to image files.
    pub fn parse(text: &str, content: &Content, report: &mut Report) -> Option<Self> {
        Self::parse_with_images(text, &|path| Err(build_not_found_error(path)), content, report)
    }

    /// Parses a native-format level from `text`, resolving its image paths with `load_image`.
    pub(crate) fn parse_with_images(
        text: &str,
        load_image: &dyn Fn(&str) -> Result<SpriteSheet, Diagnostic>,
        content: &Content,
        report: &mut Report,
    ) -> Option<Self> {
        native::parse_level(SourceFile::new("level.toml", text), load_image, content, report)
    }

    /// Parses a native-format level from `source`, which need not be on disk.
    pub(crate) fn parse_source(
        source: SourceFile,
        load_image: &dyn Fn(&str) -> Result<SpriteSheet, Diagnostic>,
        content: &Content,
        report: &mut Report,
    ) -> Option<Self> {
        native::parse_level(source, load_image, content, report)?
            .without_external_paths(content, report)
    }

    /// Loads `path_or_name` as a file path, falling back to the pack's level of that name.
    pub(crate) fn load_by_path_or_name(
        path_or_name: &Path,
        content: &Content,
        report: &mut Report,
    ) -> Option<Self> {
        let (level, file_stamps) =
            FileStamps::record_reads(|| Self::resolve_and_load(path_or_name, content, report));
        let mut level = level?.without_external_paths(content, report)?;
        level.source_map.file_stamps = file_stamps;
        Some(level)
    }

    fn resolve_and_load(
        path_or_name: &Path,
        content: &Content,
        report: &mut Report,
    ) -> Option<Self> {
        let name = path_or_name.to_string_lossy();
        let (_, selector) = content.split_level_name(&name);
        match content.find_level_file(&name).filter(|_| !storage::is_file(path_or_name)) {
            Some(file) => match file.get_disk_path() {
                Some(path) => Self::load_from_disk(path, selector, content, report),
                None => Self::load_by_extension(
                    &LevelFiles::new(file.key.as_ref(), Some(&content.pack)),
                    selector,
                    content,
                    report,
                ),
            },
            None if path_or_name.extension().is_none() && !storage::has_entry(path_or_name) => {
                let error = Fault::from_unknown_name("level", &name, content.level_names());
                report.ok(Err(Diagnostic::from_validation_error(&name, &error)))
            }
            None => {
                let (path, selector) = split_level_selector(path_or_name);
                Self::load_from_disk(&path, selector, content, report)
            }
        }
    }

    fn load_from_disk(
        path: &Path,
        selector: Option<&str>,
        content: &Content,
        report: &mut Report,
    ) -> Option<Self> {
        let mut level =
            Self::load_by_extension(&LevelFiles::new(path, None), selector, content, report)?;
        level.source_map.file = Some(PathBuf::from(path));
        Some(level)
    }

    /// `selector` names one level of a file that holds several.
    fn load_by_extension(
        files: &LevelFiles,
        selector: Option<&str>,
        content: &Content,
        report: &mut Report,
    ) -> Option<Self> {
        match get_extension(files.level_path).as_str() {
            "toml" => native::parse_level(
                report.ok(files.read_text(files.level_path))?,
                &|name| files.load_image(name),
                content,
                report,
            ),
            "cub" => cub::import_level(files, content, report),
            "tmx" | "tmj" | "json" => tiled::import_level(files, content, report),
            "ldtk" | "ldtkl" => ldtk::import_level(files, selector, content, report),
            _ => {
                let error =
                    Diagnostic::error(files.level_path.display(), "this is not a level file");
                report
                    .ok(Err(error.hint("expected the extension .toml, .cub, .tmx, .tmj or .ldtk")))
            }
        }
    }
}

/// Returns whether `path` has a level extension: `toml`, `cub`, `tmx`, `tmj` or `ldtk`.
pub(crate) fn is_level_file(path: &Path) -> bool {
    matches!(get_extension(path).as_str(), "toml" | "cub" | "tmx" | "tmj" | "ldtk")
}
