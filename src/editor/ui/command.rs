//! Every command, with its label, its shortcut and what it does.

use bevy_egui::egui::{Button, Context, Key, KeyboardShortcut, Modifiers, Response, Ui};

use super::{EditorUi, ViewLayout, dialogs::Dialog, theme};
use crate::{
    editor::{
        Editor, LevelSource,
        operations::{Plane, Selection},
        state::{GameRequest, PlaytestStart},
        tools::Tool,
    },
    grid::{Cell, Side},
    platform::{Browser, IS_BROWSER},
};

/// The change in height for one key press or notch of the wheel, in cells.
pub const HEIGHT_STEP: f32 = 0.25;
pub const FINE_HEIGHT_STEP: f32 = 0.0625;
pub const TOOLS: [Tool; 8] = [
    Tool::Select,
    Tool::Brush,
    Tool::Rectangle,
    Tool::Room,
    Tool::Fill,
    Tool::Stairs,
    Tool::Pick,
    Tool::Link,
];
pub const LAYOUTS: [ViewLayout; 4] =
    [ViewLayout::Both, ViewLayout::Plan, ViewLayout::Fly, ViewLayout::Text];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    New,
    Open,
    Save,
    SaveAs,
    Revert,
    ImportFile,
    ExportPack,
    Close,
    Undo,
    Redo,
    Cut,
    Copy,
    Paste,
    Delete,
    SelectAll,
    Cancel,
    Rotate,
    Move(Side),
    Raise(Plane),
    Lower(Plane),
    Resize,
    SelectTool(Tool),
    SetLayout(ViewLayout),
    FitPlan,
    MoveCamera,
    ToggleCeilings,
    ToggleLighting,
    Play,
    PlayFromStart,
    RunBot,
    Help,
}

impl Command {
    /// Returns the label, and the shortcut if there is one.
    fn describe(self) -> (&'static str, Option<KeyboardShortcut>) {
        let with = |modifiers, key| Some(KeyboardShortcut::new(modifiers, key));
        let (plain, control) =
            (|key| with(Modifiers::NONE, key), |key| with(Modifiers::COMMAND, key));
        let control_shift = |key| with(Modifiers::COMMAND | Modifiers::SHIFT, key);
        match self {
            // A browser keeps Ctrl+N for itself.
            Self::New => ("New level", control(Key::N).filter(|_| !IS_BROWSER)),
            Self::Open => ("Open…", control(Key::O)),
            Self::Save => ("Save", control(Key::S)),
            Self::SaveAs => ("Save as…", control_shift(Key::S)),
            Self::Revert => ("Revert to saved", None),
            Self::ImportFile => ("Add an image, sound or level…", None),
            Self::ExportPack if IS_BROWSER => ("Download the pack as a zip", None),
            Self::ExportPack => ("Write the pack as a zip", None),
            Self::Close => ("Close the editor", None),
            Self::Undo => ("Undo", control(Key::Z)),
            Self::Redo => ("Redo", control_shift(Key::Z)),
            Self::Cut => ("Cut", control(Key::X)),
            Self::Copy => ("Copy", control(Key::C)),
            Self::Paste => ("Paste", control(Key::V)),
            Self::Delete => ("Delete", plain(Key::Delete)),
            Self::SelectAll => ("Select all", control(Key::A)),
            Self::Cancel => ("Cancel, or select nothing", plain(Key::Escape)),
            Self::Rotate => ("Rotate clockwise", plain(Key::C)),
            Self::Move(side) => (
                "Move",
                plain(
                    [Key::ArrowRight, Key::ArrowDown, Key::ArrowLeft, Key::ArrowUp][side as usize],
                ),
            ),
            Self::Raise(Plane::Floor) => ("Raise the floor", plain(Key::PageUp)),
            Self::Lower(Plane::Floor) => ("Lower the floor", plain(Key::PageDown)),
            Self::Raise(Plane::Ceiling) => {
                ("Raise the ceiling", with(Modifiers::SHIFT, Key::PageUp))
            }
            Self::Lower(Plane::Ceiling) => {
                ("Lower the ceiling", with(Modifiers::SHIFT, Key::PageDown))
            }
            Self::Resize => ("Resize the map…", None),
            Self::SelectTool(Tool::Select) => ("Select", plain(Key::V)),
            Self::SelectTool(Tool::Brush) => ("Brush", plain(Key::B)),
            Self::SelectTool(Tool::Rectangle) => ("Rectangle", plain(Key::R)),
            Self::SelectTool(Tool::Room) => ("Room", plain(Key::M)),
            Self::SelectTool(Tool::Fill) => ("Fill", plain(Key::F)),
            Self::SelectTool(Tool::Stairs) => ("Stairs", plain(Key::T)),
            Self::SelectTool(Tool::Pick) => ("Pick", plain(Key::I)),
            Self::SelectTool(Tool::Link) => ("Link", plain(Key::L)),
            Self::SelectTool(Tool::Paste) => ("Paste", None),
            Self::SetLayout(ViewLayout::Both) => ("Both", plain(Key::Num1)),
            Self::SetLayout(ViewLayout::Plan) => ("Plan", plain(Key::Num2)),
            Self::SetLayout(ViewLayout::Fly) => ("3D", plain(Key::Num3)),
            Self::SetLayout(ViewLayout::Text) => ("Text", plain(Key::Num4)),
            Self::FitPlan => ("Fit the plan", plain(Key::Home)),
            Self::MoveCamera => ("Camera to the pointer or selection", plain(Key::G)),
            Self::ToggleCeilings => ("Hide ceilings", plain(Key::H)),
            Self::ToggleLighting => ("No fog or darkness", plain(Key::N)),
            Self::Play => ("Play from the camera", plain(Key::F2)),
            Self::PlayFromStart => ("Play from the start", plain(Key::F4)),
            Self::RunBot => ("Send the bot", plain(Key::F3)),
            Self::Help => ("Mouse and keys", plain(Key::F1)),
        }
    }

    pub fn get_label(self) -> &'static str {
        self.describe().0
    }

    pub fn format_shortcut(self, context: &Context) -> String {
        self.describe().1.map_or_default(|shortcut| context.format_shortcut(&shortcut))
    }

    /// Adds a tooltip with the label, the shortcut and `description`, which may be empty.
    pub fn add_tooltip(self, response: Response, description: &str) -> Response {
        response.on_hover_ui(|ui| {
            ui.horizontal(|ui| {
                ui.strong(self.get_label());
                ui.colored_label(theme::ACCENT, self.format_shortcut(ui.ctx()));
            });
            if !description.is_empty() {
                ui.label(description);
            }
        })
    }

    pub fn is_enabled(self, editor: &Editor) -> bool {
        match self {
            Self::Undo => editor.document.history.get_undo_label().is_some(),
            Self::Redo => editor.document.history.get_redo_label().is_some(),
            Self::Revert => editor.file.has_unsaved_changes(&editor.document),
            Self::Paste => editor.clipboard.is_some(),
            Self::Rotate => editor.selection.is_some() || editor.tools.tool == Tool::Paste,
            Self::Cut | Self::Copy | Self::Delete | Self::Move(_) => editor.selection.is_some(),
            Self::Raise(_) | Self::Lower(_) => {
                matches!(editor.selection, Some(Selection::Cells(_)))
            }
            Self::RunBot => editor.bot_task.is_none(),
            _ => true,
        }
    }
}

impl EditorUi {
    /// Runs the commands whose shortcuts were pressed. While text is being typed, `has_keyboard` is
    /// false and only those that act on files do.
    pub(super) fn handle_shortcuts(
        &mut self,
        context: &Context,
        editor: &mut Editor,
        has_keyboard: bool,
    ) {
        use Command::*;
        // A shortcut also matches with Shift held, so its Shift variant comes first. The game reads
        // the key of `Play`, because it works in both directions.
        let mut commands = vec![SaveAs, Save, Open, New, Help, RunBot, PlayFromStart];
        if has_keyboard {
            commands.extend([Redo, Undo, Cut, Copy, Paste, Delete, SelectAll, Rotate]);
            // Escape is not consumed, because it also closes menus.
            if context.input(|input| input.key_pressed(Key::Escape)) {
                self.run_command(Cancel, editor);
            }
            commands.extend([FitPlan, MoveCamera, ToggleCeilings, ToggleLighting]);
            commands.extend(
                [Plane::Ceiling, Plane::Floor].into_iter().flat_map(|it| [Raise(it), Lower(it)]),
            );
            commands.extend(
                Side::ALL
                    .map(Move)
                    .into_iter()
                    .chain(TOOLS.map(SelectTool))
                    .chain(LAYOUTS.map(SetLayout)),
            );
        }
        let aliases =
            [(Redo, Modifiers::COMMAND, Key::Y), (Delete, Modifiers::NONE, Key::Backspace)];
        let aliases = aliases
            .map(|(command, modifiers, key)| (command, KeyboardShortcut::new(modifiers, key)));
        let shortcuts =
            commands.into_iter().filter_map(|command| Some((command, command.describe().1?)));
        for (command, shortcut) in shortcuts.chain(aliases.into_iter().filter(|_| has_keyboard)) {
            for _ in 0..context
                .input_mut(|it| it.count_and_consume_key(shortcut.modifiers, shortcut.logical_key))
            {
                self.run_command(command, editor);
            }
        }
    }

    pub(super) fn add_menu_item(&mut self, ui: &mut Ui, command: Command, editor: &mut Editor) {
        let history = &editor.document.history;
        let step_label = match command {
            Command::Undo => history.get_undo_label(),
            Command::Redo => history.get_redo_label(),
            _ => None,
        };
        let label = step_label
            .map_or(command.get_label().into(), |step| format!("{}: {step}", command.get_label()));
        let button = Button::new(label).shortcut_text(command.format_shortcut(ui.ctx()));
        if ui.add_enabled(command.is_enabled(editor), button).clicked() {
            ui.close_menu();
            self.run_command(command, editor);
        }
    }

    pub(super) fn run_command(&mut self, command: Command, editor: &mut Editor) {
        match command {
            _ if !command.is_enabled(editor) => {}
            Command::New => editor.open_level(&LevelSource::New),
            Command::Open => self.dialog = Some(Dialog::create_open(editor)),
            Command::Save if !editor.file.needs_name => editor.save_level(editor.file.path.clone()),
            Command::Save | Command::SaveAs => self.dialog = Some(Dialog::create_save_as(editor)),
            Command::Revert => editor.revert_level(),
            Command::ImportFile => match Browser::get() {
                Some(browser) => browser
                    .request_file("image/*,audio/*,.tga,.xpm,.toml,.cub,.tmx,.tmj,.ldtk,.zip"),
                None => self.dialog = Some(Dialog::Import(String::new())),
            },
            Command::ExportPack => editor.export_pack(),
            Command::Close => editor.game_requests.push(GameRequest::Close),
            Command::Undo => editor.undo_step(),
            Command::Redo => editor.redo_step(),
            Command::Cut => {
                editor.copy_selection();
                editor.delete_selection();
            }
            Command::Copy => editor.copy_selection(),
            Command::Paste => editor.tools.select_tool(Tool::Paste),
            Command::Delete => editor.delete_selection(),
            Command::SelectAll => {
                editor.selection = Some(Selection::Cells(editor.get_model().get_bounds()))
            }
            Command::Cancel => {
                let tools = &mut editor.tools;
                if tools.gesture.take().is_none() && tools.link_switch.take().is_none() {
                    editor.selection.take_if(|_| tools.tool == Tool::Select);
                    tools.select_tool(Tool::Select);
                }
            }
            Command::Rotate => editor.rotate_selection(),
            Command::Move(side) => editor.move_selection(side.direction().as_ivec2()),
            Command::Raise(plane) => editor.raise_selection(plane, HEIGHT_STEP),
            Command::Lower(plane) => editor.raise_selection(plane, -HEIGHT_STEP),
            Command::Resize => self.dialog = Some(Dialog::Resize([0; 4])),
            Command::SelectTool(tool) => editor.tools.select_tool(tool),
            Command::SetLayout(layout) => self.layout = layout,
            Command::FitPlan => editor.plan_camera = None,
            Command::MoveCamera => match (self.hovered, editor.get_selected_rect()) {
                (Some(pointer), _) => {
                    let position = pointer.position.floor() + 0.5;
                    editor.place_camera(position, editor.fly_camera.angle);
                }
                (None, Some(rect)) => editor.go_to_cell(Cell::at(rect.get_centre())),
                (None, None) => {}
            },
            Command::ToggleCeilings => editor.view_options.hides_ceilings ^= true,
            Command::ToggleLighting => editor.view_options.is_full_bright ^= true,
            Command::Play => editor.game_requests.push(GameRequest::Play(PlaytestStart::Camera)),
            Command::PlayFromStart => {
                editor.game_requests.push(GameRequest::Play(PlaytestStart::LevelStart))
            }
            Command::RunBot => editor.game_requests.push(GameRequest::RunBot),
            Command::Help => self.dialog = Some(Dialog::Help),
        }
        editor.follow_document();
    }
}
