//! The commands of the menus and the keyboard that act on the selection or on files.

use std::path::{Path, PathBuf};

use glam::{IVec2, Vec2};
use toml::Table;

use super::{
    Editor, LevelSource,
    document::CellType,
    files::AssetKind,
    operations::{Clip, Plane, Selection, get_position},
    preview::FlyCamera,
    rect::{CellRect, to_vector, translate_cell},
    tools::{Brush, Tool},
};
use crate::{
    content::{Paint, Pose, is_image_path, is_level_file, is_sound_file},
    diagnostic::Diagnostic,
    grid::{Angle, Cell, EYE_HEIGHT, Side},
    platform::Browser,
    storage,
};

/// The greatest distance from which the camera looks at a cell that it goes to, in cells.
const VIEWING_DISTANCE: usize = 3;

#[derive(Clone)]
pub enum Clipboard {
    Cells(Clip),
    /// An element of `actors`.
    Actor(Table),
}

impl Editor {
    pub(super) fn undo_step(&mut self) {
        let label = self.document.history.get_undo_label();
        self.document.undo_step();
        self.status = label.map(|label| Ok(format!("Undone: {label}")));
        self.follow_document();
    }

    pub(super) fn redo_step(&mut self) {
        let label = self.document.history.get_redo_label();
        self.document.redo_step();
        self.status = label.map(|label| Ok(format!("Redone: {label}")));
        self.follow_document();
    }

    pub(super) fn copy_selection(&mut self) {
        let model = self.get_model();
        self.clipboard = Some(match self.selection {
            Some(Selection::Cells(rect)) => Clipboard::Cells(Clip::new(model, rect)),
            Some(Selection::Actor(index)) => {
                Clipboard::Actor(model.definitions.clone_element("actors", index))
            }
            None => return,
        });
        self.status = Some(Ok("Copied".into()));
    }

    pub(super) fn delete_selection(&mut self) {
        match self.selection.take() {
            Some(Selection::Cells(rect)) => {
                self.apply_change("Delete", |edit| edit.clear_region(rect))
            }
            Some(Selection::Actor(index)) => {
                self.apply_change("Delete", |edit| edit.set_element("actors", index, None))
            }
            None => {}
        }
    }

    /// Turns what is being pasted, or else the selection, 90° clockwise.
    pub(super) fn rotate_selection(&mut self) {
        match (&mut self.clipboard, self.selection) {
            (Some(Clipboard::Cells(clip)), _) if self.tools.tool == Tool::Paste => {
                clip.quarter_turn_count = (clip.quarter_turn_count + 1) % 4;
            }
            (_, Some(Selection::Actor(index))) => {
                self.apply_change("Rotate", |edit| edit.turn_actor(index))
            }
            (_, Some(Selection::Cells(rect))) => {
                // Rounding towards zero returns the rectangle to its position after two turns.
                let size = rect.get_size().as_ivec2();
                let corner =
                    translate_cell(rect.min, IVec2::new(size.x - size.y, size.y - size.x) / 2);
                let rect = self.apply_edit("Rotate", |edit| edit.move_region(rect, 1, corner));
                self.selection = rect.map(Selection::Cells).or(self.selection);
            }
            (_, None) => {}
        }
    }

    /// Moves the selection by `offset` cells.
    pub(super) fn move_selection(&mut self, offset: IVec2) {
        match self.selection {
            Some(Selection::Actor(index)) => {
                let Some(position) = self.get_actor_position(index) else { return };
                self.apply_edit("Move", |edit| edit.move_actor(index, position + offset.as_vec2()));
            }
            Some(Selection::Cells(rect)) => {
                let (entry, corner) =
                    (self.get_model().get_cell_entry(rect.min), rect.translate(offset).min);
                let is_actor = rect.is_single_cell() && (entry.actor.is_some() || entry.start);
                let rect = self.apply_edit("Move", |edit| match is_actor {
                    true => {
                        edit.move_cell_actor(rect.min, corner).map(|()| CellRect::from_cell(corner))
                    }
                    false => edit.move_region(rect, 0, corner),
                });
                self.selection = rect.map(Selection::Cells).or(self.selection);
            }
            None => {}
        }
    }

    pub(super) fn raise_selection(&mut self, plane: Plane, distance: f32) {
        if let Some(Selection::Cells(rect)) = self.selection {
            self.raise_cells(rect, plane, distance);
        }
    }

    pub(super) fn raise_cells(&mut self, rect: CellRect, plane: Plane, distance: f32) {
        let label = if plane == Plane::Floor { "Floor height" } else { "Ceiling height" };
        self.apply_change(label, |edit| edit.raise_plane(rect, plane, distance));
    }

    pub(super) fn get_actor_position(&self, index: usize) -> Option<Vec2> {
        Some(get_position(self.get_model().definitions.actors.get(index)?.as_ref()?.at))
    }

    /// Returns the cells of the selection, or the cell of its actor.
    pub(super) fn get_selected_rect(&self) -> Option<CellRect> {
        match self.selection? {
            Selection::Cells(rect) => Some(rect),
            Selection::Actor(index) => {
                Some(CellRect::from_cell(Cell::at(self.get_actor_position(index)?)))
            }
        }
    }

    /// Centres the plan on `cell`, and points the camera at it from the most open side.
    pub(super) fn go_to_cell(&mut self, cell: Cell) {
        if let Some(camera) = &mut self.plan_camera {
            (camera.centre, camera.zoom) = (cell.centre(), camera.zoom.max(12.0));
        }
        let find_viewpoint = |side: Side| {
            let cells = std::iter::successors(Some(cell.step(side)), |cell| Some(cell.step(side)));
            let is_floor = |cell: &Cell| self.get_model().get_cell_type(*cell) == CellType::Floor;
            (cells.take(VIEWING_DISTANCE).take_while(is_floor).last().unwrap_or(cell), side)
        };
        let get_distance = |&(viewpoint, _): &(Cell, Side)| {
            (to_vector(viewpoint) - to_vector(cell)).length_squared()
        };
        let (viewpoint, side) = Side::ALL
            .map(find_viewpoint)
            .into_iter()
            .max_by_key(get_distance)
            .unwrap_or((cell, Side::West));
        self.place_camera(viewpoint.centre(), side.opposite().angle());
    }

    /// Stands the camera on the floor at `position`.
    pub(super) fn place_camera(&mut self, position: Vec2, angle: Angle) {
        let eye_height = self.preview.get_heights(Cell::at(position)).floor + EYE_HEIGHT;
        self.fly_camera = FlyCamera::from_pose(Pose { position, angle }, eye_height);
    }

    pub(super) fn save_level(&mut self, path: PathBuf) {
        self.file.save_document(&self.document, path);
    }

    pub(super) fn open_level(&mut self, source: &LevelSource) {
        if let Err(report) = self.switch_level(source) {
            self.show_errors("The level cannot be opened", &report);
        }
    }

    pub(super) fn revert_level(&mut self) {
        self.document.replace_text("Revert", &self.file.get_saved_text());
        self.follow_document();
    }

    /// Handles a file that was dropped on the window: an image, a sound or a level.
    pub(super) fn import_file(&mut self, path: &Path) {
        let name = path.to_string_lossy();
        let kind = match self.open_palette {
            _ if is_level_file(path) || storage::is_directory(path) => {
                return self.open_level(&LevelSource::Named(path.into()));
            }
            _ if is_sound_file(&name) => AssetKind::Sound,
            _ if !is_image_path(&name) => {
                self.status =
                    Some(Err(format!("{name} is not an image, a sound, a level or a pack")));
                return;
            }
            Some(AssetKind::Actor) => AssetKind::Actor,
            _ => AssetKind::Texture,
        };
        let result = self.workspace.import_asset(path, kind);
        self.follow_workspace();
        if let Ok(name) = &result {
            self.open_palette = Some(kind);
            match kind {
                AssetKind::Texture => {
                    self.tools.select_brush(Brush::Paint(Paint::Texture(name.clone())))
                }
                AssetKind::Actor => self.tools.select_brush(Brush::Actor(name.clone())),
                AssetKind::Sound => {}
            }
        }
        self.status = Some(
            result.map(|name| format!("Added `{name}` to the pack")).map_err(|it| it.to_string()),
        );
    }

    /// Saves the level, and writes its pack as a zip. A browser downloads it.
    pub(super) fn export_pack(&mut self) {
        self.save_level(self.file.path.clone());
        self.flush_files();
        if !self.file.has_unsaved_changes(&self.document) && self.file.is_on_disk {
            self.workspace.reload_content();
            self.status = Some(self.write_pack_archive().map_err(|error| error.to_string()));
        }
    }

    fn write_pack_archive(&self) -> Result<String, Diagnostic> {
        // In the mods directory, the zip would be listed as a second copy of the pack.
        let beside_pack = self.workspace.pack.as_deref().and_then(Path::parent);
        let mods_directory = storage::canonicalise_path(&self.environment.mods_directory);
        let directory = beside_pack
            .filter(|&it| Some(it) != mods_directory.as_deref() && Browser::get().is_none());
        let path = self
            .workspace
            .export_archive(directory.unwrap_or(&self.environment.recovery_directory))?;
        let Some(browser) = Browser::get() else { return Ok(format!("Wrote {}", path.display())) };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        browser.download_file(&name, &storage::read_file(&path, u64::from(u32::MAX))?);
        storage::remove_file(&path).map(|()| format!("Downloaded {name}"))
    }
}
