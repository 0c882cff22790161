//! The level's text, which can be edited when nothing else can.

use bevy_egui::egui::{
    Align, Frame, Id, Rect, ScrollArea, TextEdit, Ui,
    text::{CCursor, CCursorRange},
    vec2,
};

use super::{EditorUi, theme};
use crate::editor::Editor;

/// egui lays out a text whole after each keystroke.
const MAX_TEXT_BYTES: usize = 256 << 10;

impl EditorUi {
    pub(super) fn show_text_view(&mut self, ui: &mut Ui, editor: &mut Editor) {
        let source = editor.document.get_text().clone();
        if source.len() > MAX_TEXT_BYTES {
            let message = format!(
                "This level's text exceeds {} KB. Open it in a text editor: each save there shows here.",
                MAX_TEXT_BYTES >> 10
            );
            ui.centered_and_justified(|ui| ui.label(message));
            return;
        }
        // The field has no carriage returns, so that a new line gets the file's terminator.
        let is_crlf = source.contains("\r\n")
            && source.matches('\n').count() == source.matches("\r\n").count();
        let mut text = if is_crlf { source.replace("\r\n", "\n") } else { source.to_string() };
        ScrollArea::both().auto_shrink(false).drag_to_scroll(false).show(ui, |ui| {
            let mut lay_out = |ui: &Ui, text: &str, _| {
                ui.fonts(|it| it.layout_no_wrap(text.into(), theme::BODY_FONT, theme::TEXT))
            };
            let field =
                TextEdit::multiline(&mut text).id(Id::new("level_text")).code_editor().frame(false);
            let field = field.desired_width(f32::INFINITY).layouter(&mut lay_out);
            let mut output = Frame::none().inner_margin(8.0).show(ui, |ui| field.show(ui)).inner;
            if let Some(line) = self.requested_line.take() {
                let index = output
                    .galley
                    .text()
                    .split_inclusive('\n')
                    .take(line - 1)
                    .flat_map(str::chars)
                    .count();
                let length =
                    output.galley.text().lines().nth(line - 1).map_or(0, |it| it.chars().count());
                output.state.cursor.set_char_range(Some(CCursorRange::two(
                    CCursor::new(index + length),
                    CCursor::new(index),
                )));
                output.state.store(ui.ctx(), output.response.id);
                output.response.request_focus();
                let top_left = output.galley_pos
                    + output.galley.pos_from_ccursor(CCursor::new(index)).min.to_vec2();
                ui.scroll_to_rect(
                    Rect::from_min_size(top_left, vec2(1.0, 14.0)),
                    Some(Align::Center),
                );
            }
            if output.response.changed() {
                editor
                    .document
                    .replace_text("Text", &if is_crlf { text.replace('\n', "\r\n") } else { text });
                editor.follow_document();
            }
        });
    }
}
