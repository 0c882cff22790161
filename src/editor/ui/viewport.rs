//! What the plan and the 3D view share: a canvas, and the handling of the primary button.

use bevy_egui::egui::{
    self, Color32, Painter, PointerButton, Pos2, Rect, Response, TextureId, pos2,
};
use glam::{UVec2, Vec2};

use crate::{
    art::canvas::Canvas,
    editor::{Editor, tools::Pointer},
};

/// A canvas, and the texture that shows it.
pub struct ViewTarget<'a> {
    canvas: &'a mut Canvas,
    texture_id: TextureId,
    /// Whether the canvas has changed, so that it must be uploaded.
    pub is_redrawn: bool,
}

impl<'a> ViewTarget<'a> {
    pub fn new(canvas: &'a mut Canvas, texture_id: TextureId) -> Self {
        Self { canvas, texture_id, is_redrawn: false }
    }

    /// Shows the canvas in `rect`. It is first resized and drawn again if `key`, which holds every
    /// input of `draw`, differs from `drawn_key`.
    pub(super) fn show_canvas<K: PartialEq>(
        &mut self,
        painter: &Painter,
        (rect, size): (Rect, UVec2),
        (drawn_key, key): (&mut Option<K>, K),
        draw: impl FnOnce(&mut Canvas),
    ) {
        if drawn_key.as_ref() != Some(&key) || self.canvas.size().as_uvec2() != size {
            self.canvas.resize(size);
            draw(self.canvas);
            (*drawn_key, self.is_redrawn) = (Some(key), true);
        }
        painter.image(
            self.texture_id,
            rect,
            Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)),
            Color32::WHITE,
        );
    }
}

pub(super) fn to_glam(vector: egui::Vec2) -> Vec2 {
    Vec2::new(vector.x, vector.y)
}

pub(super) fn to_egui(vector: Vec2) -> egui::Vec2 {
    egui::vec2(vector.x, vector.y)
}

/// Passes the primary button to the current tool, and returns what the pointer is over. `locate`
/// finds that for a screen position.
pub(super) fn drive_tool(
    response: &Response,
    editor: &mut Editor,
    locate: impl Fn(&Editor, Pos2) -> Option<Pointer>,
) -> Option<Pointer> {
    let (position, is_pressed, is_down, is_modified) = response.ctx.input(|it| {
        (
            it.pointer.interact_pos(),
            it.pointer.primary_pressed(),
            it.pointer.primary_down(),
            it.modifiers.shift,
        )
    });
    let is_held = response.is_pointer_button_down_on();
    let is_released = response.clicked() || response.drag_stopped_by(PointerButton::Primary);
    let locate = |editor: &Editor| Some(Pointer { is_modified, ..locate(editor, position?)? });
    if !(is_held || is_released || response.hovered()) {
        return None;
    }
    match locate(editor) {
        Some(pointer) if is_pressed => editor.press_pointer(pointer),
        Some(pointer) => editor.drag_pointer(pointer),
        None => {}
    }
    if !is_down {
        editor.release_pointer();
    }
    locate(editor)
}
