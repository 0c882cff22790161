//! The plan: panning, zooming and pointing.

use bevy_egui::egui::{CursorIcon, Id, Key, PointerButton, Pos2, Rect, Sense, Ui};

use super::{
    EditorUi, FrameInput,
    command::HEIGHT_STEP,
    plan_overlay::PlanOverlay,
    viewport::{ViewTarget, drive_tool, to_glam},
};
use crate::{
    editor::{
        Editor,
        preview::PlanCamera,
        tools::{Pointer, Tool},
    },
    grid::Cell,
};

/// The zoom factor of one notch of the wheel.
const ZOOM_STEP: f32 = 1.25;
/// The distance within which the pointer is over an actor, in cells.
const ACTOR_PICK_RADIUS: f32 = 0.45;

#[derive(Default)]
pub struct PlanState {
    /// The camera and the preview's revision that the canvas shows.
    drawn_key: Option<(PlanCamera, u64)>,
}

fn locate_pointer(editor: &Editor, rect: Rect, screen_position: Pos2) -> Option<Pointer> {
    let position = editor.plan_camera?.to_map(to_glam(screen_position - rect.center()));
    let actors =
        editor.preview.actors.iter().map(|it| (it.pose.position.distance(position), it.source));
    let nearest = actors.filter(|it| it.0 < ACTOR_PICK_RADIUS).min_by(|a, b| a.0.total_cmp(&b.0));
    Some(Pointer {
        cell: Cell::at(position),
        position,
        face: None,
        actor: nearest.map(|it| it.1),
        is_modified: false,
    })
}

impl EditorUi {
    pub(super) fn handle_plan_input(
        &mut self,
        ui: &Ui,
        rect: Rect,
        editor: &mut Editor,
        input: FrameInput,
    ) -> Option<Pointer> {
        let response = ui.interact(rect, Id::new("plan"), Sense::click_and_drag());
        let bounds = editor.get_model().get_bounds();
        let camera = editor
            .plan_camera
            .get_or_insert_with(|| PlanCamera::from_rect(bounds, to_glam(rect.size())));
        let (is_space_held, is_control_held) =
            ui.input(|it| (it.key_down(Key::Space), it.modifiers.command));
        if response.dragged() && (is_space_held || !response.dragged_by(PointerButton::Primary)) {
            camera.centre -= to_glam(response.drag_delta()) / camera.zoom;
            ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
            return None;
        }
        if let Some(position) = response.hover_pos().filter(|_| !is_control_held) {
            let pinch = ui.input(|it| it.multi_touch()).map_or(1.0, |touch| touch.zoom_delta);
            if input.wheel_notches != 0.0 || pinch != 1.0 {
                camera.zoom_at(
                    to_glam(position - rect.center()),
                    ZOOM_STEP.powf(input.wheel_notches) * pinch,
                );
            }
        }
        if is_space_held {
            return None;
        }
        let pointer = drive_tool(&response, editor, |editor, position| {
            locate_pointer(editor, rect, position)
        })?;
        if is_control_held && input.wheel_notches != 0.0 {
            editor.raise_pointed_plane(pointer, input.wheel_notches * HEIGHT_STEP);
        }
        let is_movable = pointer.actor.is_some()
            || editor.find_selection_at(pointer.cell).is_some_and(|it| !it.is_single_cell());
        ui.ctx().set_cursor_icon(match editor.tools.tool {
            Tool::Select if is_movable => CursorIcon::Move,
            Tool::Select => CursorIcon::Default,
            _ => CursorIcon::Crosshair,
        });
        Some(pointer)
    }

    pub(super) fn draw_plan(
        &mut self,
        ui: &Ui,
        rect: Rect,
        editor: &Editor,
        target: &mut ViewTarget,
    ) {
        let Some(camera) = editor.plan_camera else { return };
        let (painter, size) = (ui.painter_at(rect), to_glam(rect.size()).round().as_uvec2());
        let key = (&mut self.plan.drawn_key, (camera, editor.preview.revision));
        target.show_canvas(&painter, (rect, size), key, |canvas| {
            editor.preview.draw_plan(camera, canvas)
        });
        PlanOverlay { painter, rect, camera, editor }.draw_all(self.hovered, &mut self.thumbnails);
    }
}
