//! Modal dialogs.

use std::path::{Path, PathBuf};

use bevy_egui::egui::{
    Align2, Area, Button, Color32, Context, DragValue, Frame, Grid, Id, Key, Order, RichText,
    ScrollArea, Sense, TextEdit, Ui,
    text::{CCursor, CCursorRange},
};

use super::{EditorUi, theme};
use crate::{
    content::{Pack, limits::MAP_SIDE, list_level_files},
    editor::{
        Editor, LevelSource,
        files::{ConflictChoice, list_recoverable_levels},
        rect::CellRect,
    },
    grid::Cell,
    platform::IS_BROWSER,
    storage,
};

const DIALOG_WIDTH: f32 = 470.0;
const HELP_ROWS: [(&str, &str); 14] = [
    ("Right-drag", "Pans the plan, and looks around in 3D"),
    ("Wheel", "Zooms the plan. In 3D, raises a floor or ceiling"),
    ("Shift+wheel", "In 3D, raises it by 1/16"),
    ("Ctrl+wheel", "On the plan, raises a floor"),
    ("W A S D, Q E", "Flies. Shift is faster"),
    ("G", "Puts the camera where the pointer is"),
    ("V B R M", "Select, Brush, Rectangle, Room"),
    ("F T I L", "Fill, Stairs, Pick, Link"),
    ("Arrows, C", "Moves and rotates the selection"),
    ("PageUp, PageDown", "Raises its floor, or with Shift its ceiling"),
    ("1 2 3 4", "Both views, the plan, 3D, the text"),
    ("F2", "Plays from the camera, and returns"),
    ("F3", "Sends the bot"),
    ("F4", "Plays from the start"),
];

pub enum Dialog {
    /// The search text, and the section, label and name of each level.
    Open(String, Vec<(&'static str, String, PathBuf)>),
    SaveAs {
        name: String,
        directory: String,
    },
    /// The path of a file to add.
    Import(String),
    /// The cells to add on the north, west, east and south sides.
    Resize([i32; 4]),
    Help,
}

impl Dialog {
    pub fn create_open(editor: &mut Editor) -> Self {
        editor.flush_files();
        let environment = &editor.environment;
        let to_row = |section, path: PathBuf| {
            (section, path.file_name().unwrap_or_default().to_string_lossy().into_owned(), path)
        };
        let unsaved = list_recoverable_levels(&environment.recovery_directory).into_iter();
        let mut rows: Vec<_> = unsaved.map(|path| to_row("With unsaved work", path)).collect();
        let packs =
            editor.workspace.pack.clone().into_iter().chain([environment.find_default_pack()]);
        let mut packs: Vec<PathBuf> = packs
            .filter_map(|pack| storage::canonicalise_path(&Pack::find_root(&pack).ok()?))
            .collect();
        packs.dedup();
        let files = packs.iter().flat_map(|pack| list_level_files(&pack.join("levels")));
        rows.extend(files.map(|path| to_row("Your levels", path)));
        let names = environment.library.level_names().into_iter();
        rows.extend(names.map(|name| to_row("The game's levels", name.into())));
        Self::Open(String::new(), rows)
    }

    pub fn create_save_as(editor: &Editor) -> Self {
        let path = &editor.file.path;
        let directory = match editor.workspace.pack {
            Some(_) => path.parent().unwrap_or(path).to_owned(),
            None => editor.environment.find_default_pack().join("levels"),
        };
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into();
        Self::SaveAs { name, directory: directory.to_string_lossy().into() }
    }
}

/// Shows a centred window over a veil that blocks the pointer. `show_contents` returns whether the
/// dialog is finished.
fn show_modal(context: &Context, title: &str, show_contents: impl FnOnce(&mut Ui) -> bool) -> bool {
    let screen = context.screen_rect();
    Area::new(Id::new("veil")).order(Order::Middle).fixed_pos(screen.min).show(context, |ui| {
        ui.painter().rect_filled(screen, 0.0, Color32::from_black_alpha(150));
        ui.allocate_rect(screen, Sense::click_and_drag());
    });
    let area = Area::new(Id::new(title))
        .order(Order::Foreground)
        .anchor(Align2::CENTER_CENTER, [0.0, -20.0]);
    let show_window = |ui: &mut Ui| {
        ui.set_width(DIALOG_WIDTH);
        ui.spacing_mut().item_spacing.y = 8.0;
        ui.label(RichText::new(title).heading().color(theme::ACCENT));
        show_contents(ui)
    };
    area.show(context, |ui| Frame::window(ui.style()).show(ui, show_window).inner).inner
}

/// Adds a text field that has the focus unless another does.
fn add_focused_field(ui: &mut Ui, text: &mut String, hint: &str) {
    let mut output =
        TextEdit::singleline(text).hint_text(hint).desired_width(f32::INFINITY).show(ui);
    if ui.memory(|memory| memory.focused().is_none()) {
        output.response.request_focus();
        output.state.cursor.set_char_range(Some(CCursorRange::two(
            CCursor::new(0),
            CCursor::new(text.chars().count()),
        )));
        output.state.store(ui.ctx(), output.response.id);
    }
}

/// Adds the button `label`, which Enter also presses, and Cancel. Returns `Some(true)` if the first
/// was chosen, and `Some(false)` for the second.
fn add_buttons(ui: &mut Ui, label: &str, is_enabled: bool) -> Option<bool> {
    let row = ui.horizontal(|ui| {
        let button = Button::new(RichText::new(label).color(theme::BACKGROUND)).fill(theme::ACCENT);
        let is_accepted = ui.add_enabled(is_enabled, button).clicked()
            || is_enabled && ui.input(|it| it.key_pressed(Key::Enter));
        (ui.button("Cancel").clicked() || is_accepted).then_some(is_accepted)
    });
    row.inner
}

impl EditorUi {
    pub(super) fn show_dialog(&mut self, context: &Context, editor: &mut Editor) {
        if editor.file.conflict.is_some() {
            show_modal(context, "The file changed on disk", |ui| show_conflict(ui, editor));
            return;
        }
        let is_finished = match &mut self.dialog {
            None => return,
            Some(Dialog::Open(search, rows)) => {
                show_modal(context, "Open a level", |ui| show_open(ui, search, rows, editor))
            }
            Some(Dialog::SaveAs { name, directory }) => {
                show_modal(context, "Save the level", |ui| {
                    show_save_as(ui, name, directory, editor)
                })
            }
            Some(Dialog::Resize(margins)) => {
                show_modal(context, "Resize the map", |ui| show_resize(ui, margins, editor))
            }
            Some(Dialog::Import(path)) => {
                show_modal(context, "Add an image, sound or level", |ui| {
                    ui.label("Drop the file on the window, or give its path.");
                    add_focused_field(ui, path, "Path");
                    let path = Path::new(path.trim().trim_matches('"'));
                    add_buttons(ui, "Add", storage::has_entry(path))
                        .inspect(|&is_accepted| _ = is_accepted.then(|| editor.import_file(path)))
                        .is_some()
                })
            }
            Some(Dialog::Help) => show_modal(context, "Mouse and keys", |ui| {
                Grid::new("help").spacing([16.0, 4.0]).show(ui, |ui| {
                    for (keys, meaning) in HELP_ROWS {
                        ui.colored_label(theme::ACCENT, keys);
                        ui.label(meaning);
                        ui.end_row();
                    }
                });
                ui.button("Close").clicked()
            }),
        };
        self.dialog.take_if(|_| is_finished || context.input(|it| it.key_pressed(Key::Escape)));
    }
}

fn show_conflict(ui: &mut Ui, editor: &mut Editor) -> bool {
    ui.label("Another program has changed this level, and you have unsaved changes here. The version that you do not choose is kept beside the level, as a .bak file.");
    ui.horizontal(|ui| {
        for (label, choice) in [
            ("Keep my version", ConflictChoice::KeepEditorVersion),
            ("Use the file's version", ConflictChoice::UseDiskVersion),
        ] {
            if ui.button(label).clicked() {
                editor.file.resolve_conflict(&editor.document, choice);
            }
        }
    });
    false
}

fn show_open(
    ui: &mut Ui,
    search: &mut String,
    rows: &[(&'static str, String, PathBuf)],
    editor: &mut Editor,
) -> bool {
    add_focused_field(
        ui,
        search,
        if IS_BROWSER { "Search" } else { "Search, or the path of a level or pack" },
    );
    let query = search.trim().trim_matches('"');
    let matches: Vec<_> =
        rows.iter().filter(|row| row.1.to_lowercase().contains(&query.to_lowercase())).collect();
    let mut chosen = None;
    ScrollArea::vertical().max_height(260.0).auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        for section in matches.chunk_by(|a, b| a.0 == b.0) {
            ui.colored_label(theme::MUTED, section[0].0);
            for (_, label, path) in section {
                if ui.selectable_label(false, label).on_hover_text(path.to_string_lossy()).clicked()
                {
                    chosen = Some(path.clone());
                }
            }
        }
    });
    let typed = storage::has_entry(query.as_ref())
        .then(|| query.into())
        .or(matches.first().map(|row| row.2.clone()));
    let answer = add_buttons(ui, "Open", typed.is_some());
    let chosen = chosen.or(typed.filter(|_| answer == Some(true)));
    chosen.clone().inspect(|path| editor.open_level(&LevelSource::Named(path.clone())));
    chosen.is_some() || answer.is_some()
}

fn show_save_as(
    ui: &mut Ui,
    name: &mut String,
    directory: &mut String,
    editor: &mut Editor,
) -> bool {
    ui.colored_label(theme::MUTED, "Name");
    add_focused_field(ui, name, "");
    if !IS_BROWSER {
        ui.colored_label(theme::MUTED, "Directory");
        ui.add(TextEdit::singleline(directory).desired_width(f32::INFINITY));
    }
    let stem = name.trim().trim_end_matches(".toml");
    let path = Path::new(directory.trim()).join(format!("{stem}.toml"));
    let error = if stem.is_empty()
        || stem.starts_with('~')
        || stem.contains(|it: char| r#"./\#:*?"<>|"#.contains(it))
    {
        Some(r#"A name needs a character, and cannot have any of . / \ # : * ? " < > |"#)
    } else {
        (path != editor.file.path && storage::has_entry(&path))
            .then_some("A level of this name exists already")
    };
    ui.colored_label(theme::ERROR, error.unwrap_or_default());
    let answer = add_buttons(ui, "Save", error.is_none());
    if answer == Some(true) {
        editor.save_level(storage::make_absolute(&path).unwrap_or(path));
    }
    answer.is_some()
}

fn show_resize(ui: &mut Ui, margins: &mut [i32; 4], editor: &mut Editor) -> bool {
    ui.label("Cells to add on each side. A negative number crops. The map also grows when you draw beyond it.");
    ui.horizontal(|ui| {
        for (label, margin) in ["North", "West", "East", "South"].into_iter().zip(&mut *margins) {
            ui.label(label);
            ui.add(DragValue::new(margin).speed(0.2).range(-(MAP_SIDE as i32)..=MAP_SIDE as i32));
        }
    });
    let (old, [north, west, east, south]) = (editor.get_model().get_bounds(), *margins);
    let bounds = CellRect {
        min: Cell::new(-west, -north),
        max: Cell::new(old.max.x + east, old.max.y + south),
    };
    let (old_size, size) = (old.get_size(), bounds.get_size().as_ivec2());
    let is_valid = size.min_element() >= 1 && size.max_element() <= MAP_SIDE as i32;
    let text = format!(
        "{}×{} becomes {}×{}. The limit is {MAP_SIDE}×{MAP_SIDE}",
        old_size.x, old_size.y, size.x, size.y
    );
    ui.colored_label(if is_valid { theme::MUTED } else { theme::ERROR }, text);
    let answer = add_buttons(ui, "Resize", is_valid);
    if answer == Some(true) {
        editor.apply_edit("Resize", |edit| edit.resize_map(bounds));
    }
    answer.is_some()
}
