//! The menu bar and the status line.

use bevy_egui::egui::{Align, Button, ComboBox, Label, Layout, RichText, Ui, menu};

use super::{
    EditorUi,
    command::{Command, LAYOUTS},
    theme,
    toolbar::get_tool_hint,
};
use crate::{
    content::Difficulty,
    editor::{Editor, operations::Plane},
};

impl EditorUi {
    pub(super) fn show_menu_bar(&mut self, ui: &mut Ui, editor: &mut Editor) {
        use Command::*;
        let (floor, ceiling) = (Plane::Floor, Plane::Ceiling);
        let menus: [(&str, &[&[Command]]); 5] = [
            ("File", &[&[New, Open], &[Save, SaveAs, Revert], &[ImportFile, ExportPack], &[Close]]),
            (
                "Edit",
                &[
                    &[Undo, Redo],
                    &[Cut, Copy, Paste, Delete, SelectAll, Rotate],
                    &[Raise(floor), Lower(floor), Raise(ceiling), Lower(ceiling)],
                    &[Resize],
                ],
            ),
            (
                "View",
                &[
                    &LAYOUTS.map(SetLayout),
                    &[FitPlan, MoveCamera],
                    &[ToggleCeilings, ToggleLighting],
                ],
            ),
            ("Test", &[&[Play, PlayFromStart, RunBot]]),
            ("Help", &[&[Help]]),
        ];
        menu::bar(ui, |ui| {
            ui.spacing_mut().button_padding.x = 6.0;
            for (title, groups) in menus {
                ui.menu_button(title, |ui| {
                    ui.set_min_width(290.0);
                    for (index, group) in groups.iter().enumerate() {
                        if index > 0 {
                            ui.separator();
                        }
                        group.iter().for_each(|&command| self.add_menu_item(ui, command, editor));
                    }
                });
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.reset_style();
                let label = RichText::new("▶ Play").color(theme::BACKGROUND);
                let response = ui.add(Button::new(label).fill(theme::ACCENT));
                if Play
                    .add_tooltip(response, "The same key returns. Unsaved changes are played too.")
                    .clicked()
                {
                    self.run_command(Play, editor);
                }
                let combo = ComboBox::from_id_salt("difficulty")
                    .width(70.0)
                    .selected_text(editor.difficulty.name());
                let combo = combo.show_ui(ui, |ui| {
                    for difficulty in Difficulty::ALL {
                        ui.selectable_value(&mut editor.difficulty, difficulty, difficulty.name());
                    }
                });
                combo.response.on_hover_text("The difficulty for you and for the bot");
                ui.centered_and_justified(|ui| show_file_name(ui, editor));
            });
        });
    }

    pub(super) fn show_status_line(&mut self, ui: &mut Ui, editor: &Editor) {
        ui.horizontal(|ui| {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let size = editor.get_model().symbols.size();
                ui.colored_label(theme::MUTED, format!("map {}×{}", size.x, size.y));
                if let Some(pointer) = self.hovered {
                    let heights = editor.preview.get_heights(pointer.cell);
                    let text = match editor.get_model().get_cell_type(pointer.cell).is_solid() {
                        true => format!("{} ", pointer.cell),
                        false => format!(
                            "{}  floor {}  ceiling {} ",
                            pointer.cell, heights.floor, heights.ceiling
                        ),
                    };
                    ui.label(text);
                }
                let text = match &editor.status {
                    Some(Ok(message)) => RichText::new(message).color(theme::SUCCESS),
                    Some(Err(message)) => RichText::new(message).color(theme::ERROR),
                    None => RichText::new(get_tool_hint(editor.tools.tool, &editor.tools))
                        .color(theme::MUTED),
                };
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.add(Label::new(text).truncate())
                });
            });
        });
    }
}

fn show_file_name(ui: &mut Ui, editor: &Editor) {
    let name = editor.file.path.file_name().unwrap_or_default().to_string_lossy();
    let text = match editor.file.has_unsaved_changes(&editor.document) || !editor.file.is_on_disk {
        true => RichText::new(format!("{name} • unsaved")).color(theme::ACCENT),
        false => RichText::new(name).color(theme::MUTED),
    };
    ui.add(Label::new(text).truncate()).on_hover_text(editor.file.path.to_string_lossy());
}
