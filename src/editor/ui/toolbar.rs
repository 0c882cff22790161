//! The row of tools and view switches.

use bevy_egui::egui::{Align, Layout, Ui};

use super::{
    EditorUi,
    command::{Command, LAYOUTS, TOOLS},
    icons::{self, Icon, add_icon_button, get_tool_icon},
};
use crate::editor::{
    Editor,
    tools::{Brush, Tool, ToolState},
};

/// The least width of the toolbar at which every tool has a label.
const MIN_LABELLED_WIDTH: f32 = 1080.0;

/// Returns how to use `tool` now.
pub fn get_tool_hint(tool: Tool, tools: &ToolState) -> &'static str {
    match (tool, &tools.brush) {
        (Tool::Select, _) => {
            "Click or drag to select. Drag the selection to move it. The wheel raises floors in 3D"
        }
        (Tool::Brush, Brush::Actor(_)) => {
            "Click to place the actor, and drag to turn it. Shift places it off centre"
        }
        (Tool::Brush, Brush::Paint(_)) => "Drag on the plan, or point at a face in 3D, to paint",
        (Tool::Brush, Brush::Cell(_)) => "Click or drag to build the chosen cell",
        (Tool::Rectangle, _) => "Drag to apply the palette's choice to a rectangle",
        (Tool::Room, _) => {
            "Drag from corner to corner. Start on a wall to share it. The map grows as needed"
        }
        (Tool::Fill, _) => {
            "Click to apply the palette's choice to every connected cell of the same kind"
        }
        (Tool::Stairs, _) => {
            "Drag from the bottom step to the top one. The steps fit a higher floor beyond it"
        }
        (Tool::Pick, _) => "Click a cell, a face or an actor to paint with it",
        (Tool::Link, _) if tools.link_switch.is_some() => {
            "Now click the target: a door to open, a floor to move or an actor to spawn"
        }
        (Tool::Link, _) => "Click the switch: a lever or other wall, a floor, an enemy or an item",
        (Tool::Paste, _) => "Click to paste. C rotates, Shift pastes again, and Escape cancels",
    }
}

impl EditorUi {
    pub(super) fn show_toolbar(&mut self, ui: &mut Ui, editor: &mut Editor) {
        let has_labels = ui.available_width() >= MIN_LABELLED_WIDTH;
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            for tool in TOOLS {
                let (command, is_selected) = (Command::SelectTool(tool), editor.tools.tool == tool);
                let label = if has_labels { command.get_label() } else { "" };
                let response = add_icon_button(ui, get_tool_icon(tool), label, is_selected);
                if command.add_tooltip(response, get_tool_hint(tool, &editor.tools)).clicked() {
                    self.run_command(command, editor);
                }
            }
            ui.separator();
            for (command, icon) in [
                (Command::Undo, icons::UNDO),
                (Command::Redo, icons::REDO),
                (Command::Rotate, icons::ROTATE),
            ] {
                self.add_command_icon(ui, (command, icon), false, editor);
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                for layout in LAYOUTS.into_iter().rev() {
                    let command = Command::SetLayout(layout);
                    if command
                        .add_tooltip(
                            ui.selectable_label(self.layout == layout, command.get_label()),
                            "",
                        )
                        .clicked()
                    {
                        self.run_command(command, editor);
                    }
                }
                ui.separator();
                let options = editor.view_options;
                self.add_command_icon(
                    ui,
                    (Command::ToggleLighting, icons::SUN),
                    options.is_full_bright,
                    editor,
                );
                self.add_command_icon(
                    ui,
                    (Command::ToggleCeilings, icons::ROOF),
                    options.hides_ceilings,
                    editor,
                );
            });
        });
    }

    fn add_command_icon(
        &mut self,
        ui: &mut Ui,
        (command, icon): (Command, Icon),
        is_selected: bool,
        editor: &mut Editor,
    ) {
        let button = ui.add_enabled_ui(command.is_enabled(editor), |ui| {
            add_icon_button(ui, icon, "", is_selected)
        });
        if command.add_tooltip(button.inner, "").clicked() {
            self.run_command(command, editor);
        }
    }
}
