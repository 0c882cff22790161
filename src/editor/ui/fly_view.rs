//! The 3D view: flying, pointing, and the outlines over it.

use bevy_egui::egui::{
    Align2, Color32, Id, Painter, PointerButton, Pos2, Rect, Sense, Stroke, Ui, vec2,
};
use glam::{UVec2, Vec2, Vec3};

use super::{
    EditorUi, FrameInput,
    command::{FINE_HEIGHT_STEP, HEIGHT_STEP},
    palette::get_actor_colour,
    plan_overlay::draw_badge,
    theme,
    viewport::{ViewTarget, drive_tool, to_egui, to_glam},
};
use crate::{
    editor::{
        Editor,
        operations::Selection,
        preview::{ActorInstance, ActorSource, Face, FlyCamera},
        rect::CellRect,
        tools::{GestureKind, Pointer, Tool},
    },
    grid::{Cell, Side},
    raycast::Projection,
};

/// Cells per second, and the factor while Shift is held.
const FLIGHT_SPEED: f32 = 5.0;
const FAST_FLIGHT_FACTOR: f32 = 4.0;
const TURN_DEGREES_PER_POINT: f32 = 0.3;
/// The view is drawn at a fraction of its size if that has more pixels.
const MAX_VIEW_PIXELS: f32 = 600_000.0;
/// The depth at which outlines are clipped, and that within which invisible actors are marked.
const NEAR_DEPTH: f32 = 0.05;
const MAX_MARKER_DEPTH: f32 = 24.0;
/// The depth within which a marker shows its actor's name.
const MAX_LABEL_DEPTH: f32 = 5.0;
/// The most cells of a selection that are outlined individually.
const MAX_OUTLINED_CELLS: u32 = 1024;

#[derive(Default)]
pub struct FlyState {
    /// The camera and the preview's revision that the canvas shows.
    drawn_key: Option<(FlyCamera, u64)>,
    /// The screen position and the target of the last notch of the wheel. The target is kept until
    /// the pointer or the camera moves, because raising a surface moves it away from the pointer.
    wheel_target: Option<(Pos2, FlyCamera, Pointer)>,
}

/// Moves the camera in the held `direction`.
pub fn fly_camera(ui: &Ui, editor: &mut Editor, direction: Vec3) {
    let (seconds, modifiers) = ui.input(|it| (it.unstable_dt.min(0.05), it.modifiers));
    if direction != Vec3::ZERO && !modifiers.command {
        let speed = FLIGHT_SPEED * if modifiers.shift { FAST_FLIGHT_FACTOR } else { 1.0 };
        editor.fly_camera.move_by(direction * speed * seconds);
    }
}

/// The projection of the view, and where it is on the screen.
struct Screen {
    rect: Rect,
    projection: Projection,
}

impl Screen {
    fn new(rect: Rect, camera: FlyCamera) -> Self {
        let divisor = (rect.area() / MAX_VIEW_PIXELS).sqrt().ceil();
        let size = (to_glam(rect.size()) / divisor).round().as_uvec2().max(UVec2::ONE);
        Self { rect, projection: camera.compute_projection(size) }
    }

    fn get_scale(&self) -> Vec2 {
        to_glam(self.rect.size()) / self.projection.size.as_vec2()
    }

    /// Returns `point` as its offset to the right, its depth and its height.
    fn to_view_space(&self, point: Vec3) -> Vec3 {
        self.projection.to_view_space(point.truncate()).extend(point.z)
    }

    fn project_point(&self, view_point: Vec3) -> Pos2 {
        self.rect.min
            + to_egui(
                self.projection.project_point(view_point.truncate(), view_point.z)
                    * self.get_scale(),
            )
    }

    fn draw_line(&self, painter: &Painter, ends: [Vec3; 2], stroke: Stroke) {
        let [first, second] = ends.map(|point| self.to_view_space(point));
        let (near, far) = if first.y < second.y { (first, second) } else { (second, first) };
        if far.y > NEAR_DEPTH {
            let near = if near.y < NEAR_DEPTH {
                near.lerp(far, (NEAR_DEPTH - near.y) / (far.y - near.y))
            } else {
                near
            };
            painter.line_segment([near, far].map(|point| self.project_point(point)), stroke);
        }
    }

    fn locate_pointer(&self, editor: &Editor, position: Pos2) -> Option<Pointer> {
        let pixel = to_glam(position - self.rect.min) / self.get_scale();
        let (surface, instance) = editor.preview.pick_pixel(&self.projection, pixel);
        let (cell, position, face) = match (surface, instance) {
            (Some(hit), _) => (
                hit.cell,
                hit.point.truncate()
                    + get_normal(hit.face).map_or(Vec2::ZERO, |it| it.direction() * 0.2),
                hit.face,
            ),
            (None, instance) => (instance?.pose.cell(), instance?.pose.position, Face::Floor),
        };
        Some(Pointer {
            cell,
            position,
            face: Some(face),
            actor: instance.map(|it| it.source),
            is_modified: false,
        })
    }
}

fn get_normal(face: Face) -> Option<Side> {
    match face {
        Face::Wall(side) | Face::Panel(side) | Face::FloorSide(side) | Face::CeilingSide(side) => {
            Some(side)
        }
        Face::Floor | Face::Ceiling | Face::Top => None,
    }
}

impl EditorUi {
    pub(super) fn handle_fly_input(
        &mut self,
        ui: &Ui,
        rect: Rect,
        editor: &mut Editor,
        input: FrameInput,
    ) -> Option<Pointer> {
        let response = ui.interact(rect, Id::new("fly"), Sense::click_and_drag());
        if response.dragged_by(PointerButton::Secondary) {
            editor.fly_camera.turn_by(to_glam(response.drag_delta()) * TURN_DEGREES_PER_POINT);
        } else if response.dragged_by(PointerButton::Middle) {
            let delta = to_glam(response.drag_delta()) * 0.02;
            editor.fly_camera.move_by(Vec3::new(-delta.x, 0.0, delta.y));
        }
        editor.fly_camera.clamp_to_map(editor.get_model().symbols.size());
        let locate = |editor: &Editor, position| {
            Screen::new(rect, editor.fly_camera).locate_pointer(editor, position)
        };
        let pointer = drive_tool(&response, editor, locate);
        let (position, target) = (response.hover_pos(), &mut self.fly.wheel_target);
        target.take_if(|(old, camera, _)| {
            position.is_none_or(|it| it.distance(*old) > 4.0)
                || *camera != editor.fly_camera
                || response.clicked()
        });
        let pointer = target.map(|it| it.2).or(pointer)?;
        if let Some(position) = position.filter(|_| input.wheel_notches != 0.0) {
            let step =
                if ui.input(|it| it.modifiers.shift) { FINE_HEIGHT_STEP } else { HEIGHT_STEP };
            *target = Some((position, editor.fly_camera, pointer));
            editor.raise_pointed_plane(pointer, input.wheel_notches * step);
        }
        Some(pointer)
    }

    pub(super) fn draw_fly_view(
        &mut self,
        ui: &Ui,
        rect: Rect,
        editor: &mut Editor,
        target: &mut ViewTarget,
    ) {
        editor.fly_camera.clamp_to_map(editor.get_model().symbols.size());
        let (painter, camera) = (ui.painter_at(rect), editor.fly_camera);
        let screen = Screen::new(rect, camera);
        let key = (&mut self.fly.drawn_key, (camera, editor.preview.revision));
        target.show_canvas(&painter, (rect, screen.projection.size), key, |canvas| {
            editor.preview.draw_view(camera, canvas)
        });
        let overlay = FlyOverlay { painter, screen, editor };
        overlay.draw_all(self.hovered);
        if rect.width() > 420.0 {
            let hint = "Right-drag look · WASD fly · Q E down, up · Wheel raises";
            draw_badge(
                &overlay.painter,
                rect.left_bottom() + vec2(4.0, -4.0),
                Align2::LEFT_BOTTOM,
                hint.into(),
                theme::MUTED,
            );
        }
    }
}

struct FlyOverlay<'a> {
    painter: Painter,
    screen: Screen,
    editor: &'a Editor,
}

impl FlyOverlay<'_> {
    fn draw_all(&self, hovered: Option<Pointer>) {
        let editor = self.editor;
        editor
            .preview
            .actors
            .iter()
            .filter(|it| it.figure.is_none())
            .for_each(|it| self.draw_marker(it));
        let get_anchor = |position: Vec2| {
            position.extend(editor.preview.get_heights(Cell::at(position)).floor + 0.5)
        };
        for link in editor
            .preview
            .links
            .iter()
            .filter(|it| Some(it.trigger_index) == editor.selected_trigger)
        {
            self.screen.draw_line(
                &self.painter,
                [link.from, link.to].map(get_anchor),
                Stroke::new(1.5_f32, theme::LINK),
            );
        }
        editor.selection.inspect(|&selection| {
            self.draw_selection(selection, Stroke::new(1.5_f32, theme::ACCENT))
        });
        editor
            .tools
            .link_switch
            .inspect(|&switch| self.draw_selection(switch, Stroke::new(1.5_f32, theme::LINK)));
        let stroke = Stroke::new(1.0_f32, Color32::WHITE);
        match (editor.tools.gesture, editor.tools.tool, hovered) {
            (Some(gesture), Tool::Rectangle | Tool::Room | Tool::Stairs, _)
                if gesture.kind == GestureKind::Draw =>
            {
                self.draw_selection(Selection::Cells(gesture.get_rect()), stroke)
            }
            (
                None,
                Tool::Select | Tool::Pick | Tool::Link,
                Some(Pointer { actor: Some(source), .. }),
            ) => self.draw_actor_box(source, stroke),
            (.., Some(Pointer { cell, face: Some(face), .. })) => {
                self.draw_face(cell, face, stroke)
            }
            _ => {}
        }
    }

    /// Returns whether nothing hides `point`, which may lie on a surface.
    fn is_visible(&self, point: Vec3) -> bool {
        let eye = self.editor.fly_camera.position;
        self.screen.to_view_space(point).y > NEAR_DEPTH
            && self.editor.preview.cast_ray(eye, point - eye).is_none_or(|hit| hit.distance > 0.98)
    }

    /// Marks an actor that has no sprite, such as a light or the start.
    fn draw_marker(&self, instance: &ActorInstance) {
        let point = instance.pose.position.extend(
            self.editor.preview.get_pick_bottom(instance) + instance.get_pick_size().y / 2.0,
        );
        let view_point = self.screen.to_view_space(point);
        if (0.5..MAX_MARKER_DEPTH).contains(&view_point.y) && self.is_visible(point) {
            let (name, colour) = if instance.is_start {
                ("start", theme::SUCCESS)
            } else {
                (&*instance.actor.name, get_actor_colour(&instance.actor))
            };
            let centre = self.screen.project_point(view_point);
            let radius = (24.0 / view_point.y).clamp(2.0, 6.0);
            self.painter.circle(centre, radius, colour, (1.0, Color32::BLACK));
            if view_point.y < MAX_LABEL_DEPTH {
                draw_badge(
                    &self.painter,
                    centre - vec2(0.0, 8.0),
                    Align2::CENTER_BOTTOM,
                    name.into(),
                    colour,
                );
            }
        }
    }

    fn draw_actor_box(&self, source: ActorSource, stroke: Stroke) {
        let Some(instance) = self.editor.preview.actors.iter().find(|it| it.source == source)
        else {
            return;
        };
        let (size, bottom) = (
            instance.get_pick_size(),
            instance.pose.position.extend(self.editor.preview.get_pick_bottom(instance)),
        );
        if self.is_visible(bottom + Vec3::Z * size.y / 2.0) {
            let corners = [Vec3::new(-size.x, 0.0, size.y), Vec3::new(size.x, 0.0, 0.0)];
            let [min, max] = corners.map(|offset| {
                self.screen.project_point(self.screen.to_view_space(bottom) + offset)
            });
            self.painter.rect_stroke(Rect::from_min_max(min, max), 2.0, stroke);
        }
    }

    fn get_face_corners(&self, cell: Cell, face: Face) -> [Vec3; 4] {
        let [bottom, top] = self.editor.preview.get_face_extent(cell, face);
        let Some(side) = get_normal(face) else {
            return [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y]
                .map(|offset| (cell.corner() + offset).extend(top));
        };
        let centre = cell.centre()
            + side.direction() * if matches!(face, Face::Panel(_)) { 0.0 } else { 0.5 };
        let [left, right] = [-0.5, 0.5].map(|offset| centre + side.direction().perp() * offset);
        [left.extend(bottom), right.extend(bottom), right.extend(top), left.extend(top)]
    }

    fn draw_face(&self, cell: Cell, face: Face, stroke: Stroke) {
        let corners = self.get_face_corners(cell, face);
        (0..4).for_each(|index| {
            self.screen.draw_line(&self.painter, [corners[index], corners[(index + 1) % 4]], stroke)
        });
    }

    fn draw_selection(&self, selection: Selection, stroke: Stroke) {
        let rect = match selection {
            Selection::Actor(index) => {
                return self.draw_actor_box(ActorSource::Placement(index), stroke);
            }
            Selection::Cells(rect) => rect,
        };
        let around_camera = CellRect::from_cell(self.editor.fly_camera.get_pose().cell())
            .expand(MAX_OUTLINED_CELLS.isqrt() as i32 / 2);
        let is_small = rect.get_size().element_product() <= MAX_OUTLINED_CELLS;
        let model = self.editor.get_model();
        for cell in (if is_small { Some(rect) } else { rect.intersect(around_camera) })
            .into_iter()
            .flat_map(CellRect::iter_cells)
        {
            let cell_type = model.get_cell_type(cell);
            let walls = Side::ALL.into_iter().filter(|&side| {
                cell_type.is_solid() && !model.get_cell_type(cell.step(side)).is_solid()
            });
            for face in walls.map(Face::Wall).chain((!cell_type.is_solid()).then_some(Face::Floor))
            {
                if self
                    .is_visible(self.get_face_corners(cell, face).into_iter().sum::<Vec3>() / 4.0)
                {
                    self.draw_face(cell, face, stroke);
                }
            }
        }
    }
}
