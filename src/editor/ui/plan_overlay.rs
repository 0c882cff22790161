//! What is drawn over the plan's cells: doors, actors, links, findings, the bot's route and tools.

use bevy_egui::egui::{Align2, Color32, Painter, Pos2, Rect, Shape, Stroke, Vec2, vec2};

use super::{
    findings::get_severity_colour,
    palette::get_actor_colour,
    theme,
    thumbnails::Thumbnails,
    viewport::{to_egui, to_glam},
};
use crate::{
    content::{Opens, get_lock_colour},
    editor::{
        Editor,
        commands::Clipboard,
        files::AssetKind,
        operations::{Clip, Selection},
        preview::PlanCamera,
        rect::CellRect,
        tools::{GestureKind, Pointer, Tool},
    },
    grid::{Angle, Cell, Side, Tile},
};

/// The least zoom, in pixels per cell, at which each detail is drawn.
const MIN_PANEL_ZOOM: f32 = 4.0;
const MIN_SPRITE_ZOOM: f32 = 13.0;
/// The most actors, and cells of a paste, that are drawn individually.
const MAX_DRAWN_ITEMS: usize = 4096;

pub struct PlanOverlay<'a> {
    pub painter: Painter,
    pub rect: Rect,
    pub camera: PlanCamera,
    pub editor: &'a Editor,
}

pub fn draw_arrowhead(painter: &Painter, centre: Pos2, angle: Angle, radius: f32, colour: Color32) {
    let forward = to_egui(angle.direction()) * radius;
    let points = vec![
        centre + forward,
        centre - forward * 0.7 - forward.rot90() * 0.75,
        centre - forward * 0.7 + forward.rot90() * 0.75,
    ];
    painter.add(Shape::convex_polygon(points, colour, (1.0, Color32::BLACK)));
}

/// Draws `text` on a dark background.
pub fn draw_badge(
    painter: &Painter,
    position: Pos2,
    anchor: Align2,
    text: String,
    colour: Color32,
) {
    let galley = painter.layout_no_wrap(text, theme::SMALL_FONT, colour);
    let rect = anchor.anchor_size(position, galley.size() + vec2(6.0, 4.0));
    painter.rect_filled(rect, 3.0, Color32::from_black_alpha(215));
    painter.galley(rect.min + vec2(3.0, 2.0), galley, colour);
}

impl PlanOverlay<'_> {
    fn to_screen(&self, position: glam::Vec2) -> Pos2 {
        self.rect.center() + to_egui(self.camera.to_view(position))
    }

    fn to_screen_rect(&self, rect: CellRect) -> Rect {
        Rect::from_min_max(
            self.to_screen(rect.min.corner()),
            self.to_screen(rect.max.corner() + 1.0),
        )
    }

    pub fn draw_all(&self, hovered: Option<Pointer>, thumbnails: &mut Thumbnails) {
        let half_size = to_glam(self.rect.size()) / 2.0;
        let [min, max] = [-half_size, half_size].map(|offset| Cell::at(self.camera.to_map(offset)));
        let visible = CellRect { min, max }.expand(1);
        if let Some(rect) = visible
            .intersect(self.editor.get_model().get_bounds())
            .filter(|_| self.camera.zoom >= MIN_PANEL_ZOOM)
        {
            rect.iter_cells().for_each(|cell| self.draw_panel(cell));
        }
        self.draw_bot_route();
        self.draw_actors(visible, thumbnails);
        self.draw_links();
        self.draw_camera();
        for diagnostic in
            self.editor.proof.result.iter().flat_map(|it| it.report.0.iter().take(MAX_DRAWN_ITEMS))
        {
            let Some(cell) = diagnostic.cell else { continue };
            let (centre, colour) =
                (self.to_screen(cell.centre()), get_severity_colour(diagnostic.severity));
            let radius = (self.camera.zoom * 0.7).max(7.0);
            self.painter.circle_stroke(centre, radius, (2.0, colour));
            self.painter.circle_filled(centre + vec2(radius, -radius) * 0.75, 6.0, colour);
            self.painter.text(
                centre + vec2(radius, -radius) * 0.75,
                Align2::CENTER_CENTER,
                "!",
                theme::SMALL_FONT,
                Color32::BLACK,
            );
        }
        self.editor.selection.inspect(|&selection| self.draw_selection(selection, theme::ACCENT));
        self.draw_tool(hovered);
    }

    /// Draws the door, grate or push-wall in `cell`, if there is one.
    fn draw_panel(&self, cell: Cell) {
        let (axis, thickness) = match self.editor.preview.get_tile(cell) {
            Tile::Open | Tile::Wall => return,
            Tile::Block(_) => {
                let rect = self.to_screen_rect(CellRect::from_cell(cell)).shrink(1.0);
                self.painter.rect_stroke(rect, 0.0, (2.0, theme::LINK));
                return;
            }
            Tile::Door(panel) => (panel.along, 0.36),
            Tile::Grate(axis) => (axis, 0.14),
        };
        let entry = self.editor.get_model().get_cell_entry(cell);
        let colour = match entry.opens {
            Some(Opens::Trigger) => theme::LINK,
            _ if entry.door.is_none() => theme::MUTED,
            _ => theme::to_color(get_lock_colour(entry.key.as_deref())),
        };
        let size = to_egui(axis.unit() + axis.across().unit() * thickness) * self.camera.zoom;
        self.painter.rect(
            Rect::from_center_size(self.to_screen(cell.centre()), size),
            1.0,
            colour,
            (1.0, Color32::BLACK),
        );
    }

    fn draw_actors(&self, visible: CellRect, thumbnails: &mut Thumbnails) {
        let (zoom, actors) = (self.camera.zoom, self.editor.preview.actors.iter());
        for instance in
            actors.filter(|it| visible.contains_cell(it.pose.cell())).take(MAX_DRAWN_ITEMS)
        {
            let (centre, colour) =
                (self.to_screen(instance.pose.position), get_actor_colour(&instance.actor));
            if instance.is_start {
                draw_arrowhead(
                    &self.painter,
                    centre,
                    instance.pose.angle,
                    (zoom * 0.45).max(5.0),
                    theme::SUCCESS,
                );
                continue;
            }
            if instance.actor.has_component("senses") && zoom >= MIN_SPRITE_ZOOM {
                let ring_colour = if instance.is_deferred { theme::CAMERA } else { colour };
                self.painter.circle(
                    centre,
                    zoom * 0.5,
                    Color32::from_black_alpha(150),
                    (1.5, ring_colour),
                );
                let tip = centre + to_egui(instance.pose.angle.direction()) * zoom * 0.62;
                draw_arrowhead(&self.painter, tip, instance.pose.angle, zoom * 0.2, ring_colour);
            }
            let rect = Rect::from_center_size(centre, Vec2::splat(zoom * 0.85));
            if zoom < MIN_SPRITE_ZOOM
                || !thumbnails.draw_asset(
                    &self.painter,
                    rect,
                    AssetKind::Actor,
                    &instance.actor.name,
                )
            {
                self.painter.rect_filled(
                    Rect::from_center_size(centre, Vec2::splat((zoom * 0.45).max(2.0))),
                    if zoom < MIN_SPRITE_ZOOM { 0.0 } else { zoom },
                    colour,
                );
            }
        }
    }

    fn draw_arrow(&self, from: Pos2, to: Pos2, stroke: Stroke) {
        self.painter.line_segment([from, to], (stroke.width + 2.0, Color32::from_black_alpha(140)));
        self.painter.line_segment([from, to], stroke);
        self.painter.circle_filled(from, 3.0, stroke.color);
        draw_arrowhead(
            &self.painter,
            to - (to - from).normalized() * 6.0,
            Angle::of(to_glam(to - from)),
            6.5,
            stroke.color,
        );
    }

    fn draw_links(&self) {
        for link in self.editor.preview.links.iter().take(MAX_DRAWN_ITEMS) {
            let is_selected = self.editor.selected_trigger == Some(link.trigger_index);
            let [from, to] = [link.from, link.to].map(|position| self.to_screen(position));
            if is_selected || self.camera.zoom >= MIN_SPRITE_ZOOM {
                let width: f32 = if is_selected { 2.5 } else { 1.0 };
                self.draw_arrow(from, to, Stroke::new(width, theme::LINK));
            } else {
                self.painter.line_segment([from, to], (1.0, theme::LINK.gamma_multiply(0.5)));
            }
        }
    }

    fn draw_camera(&self) {
        let pose = self.editor.fly_camera.get_pose();
        let centre = self.to_screen(pose.position);
        let [left, right] = [-42.0, 42.0].map(|degrees| {
            centre + to_egui(Angle::from_degrees(pose.angle.degrees() + degrees).direction()) * 30.0
        });
        self.painter.add(Shape::convex_polygon(
            vec![centre, left, right],
            theme::CAMERA.gamma_multiply(0.25),
            Stroke::NONE,
        ));
        self.painter.add(Shape::line(vec![left, centre, right], (1.0, theme::CAMERA)));
        self.painter.circle_filled(centre, 3.0, theme::CAMERA);
    }

    fn draw_bot_route(&self) {
        let Some(report) = &self.editor.bot_report else { return };
        let opacity = if report.snapshot.is_current(&self.editor.document) { 1.0 } else { 0.4 };
        // A longer step is a teleport.
        for points in report.route.chunk_by(|a, b| a.distance(*b) < 1.5) {
            let points = points.iter().map(|&point| self.to_screen(point)).collect();
            self.painter.add(Shape::line(points, (2.0, theme::CAMERA.gamma_multiply(opacity))));
        }
        for &(position, amount) in &report.damage_marks {
            let (centre, colour) = (self.to_screen(position), theme::ERROR.gamma_multiply(opacity));
            self.painter.circle_filled(centre, 3.0 + (amount as f32).sqrt().min(8.0) / 2.0, colour);
            draw_badge(
                &self.painter,
                centre - vec2(0.0, 7.0),
                Align2::CENTER_BOTTOM,
                format!("-{amount}"),
                colour,
            );
        }
    }

    fn draw_selection(&self, selection: Selection, colour: Color32) {
        match selection {
            Selection::Cells(rect) => {
                _ = self.painter.rect(
                    self.to_screen_rect(rect),
                    0.0,
                    colour.gamma_multiply(0.12),
                    (2.0, colour),
                )
            }
            Selection::Actor(index) => {
                let position = self.editor.get_actor_position(index).unwrap_or_default();
                self.painter.circle_stroke(
                    self.to_screen(position),
                    self.camera.zoom * 0.5 + 3.0,
                    (2.0, colour),
                );
            }
        }
    }

    fn draw_dragged_rect(&self, rect: CellRect) {
        let (screen_rect, size) = (self.to_screen_rect(rect), rect.get_size());
        self.painter.rect(screen_rect, 0.0, Color32::from_white_alpha(14), (1.5, Color32::WHITE));
        draw_badge(
            &self.painter,
            screen_rect.left_top() - vec2(0.0, 2.0),
            Align2::LEFT_BOTTOM,
            format!("{}×{}", size.x, size.y),
            Color32::WHITE,
        );
    }

    fn draw_clip(&self, clip: &Clip, corner: Cell) {
        if clip.rect.get_size().element_product() as usize <= MAX_DRAWN_ITEMS {
            for (from, to) in clip.iter_cell_pairs(corner) {
                let opacity = if clip.source.get_cell_type(from).is_solid() { 0.6 } else { 0.15 };
                self.painter.rect_filled(
                    self.to_screen_rect(CellRect::from_cell(to)),
                    0.0,
                    theme::ACCENT.gamma_multiply(opacity),
                );
            }
        }
        self.draw_dragged_rect(CellRect::from_size(corner, clip.get_size()));
    }

    /// Previews what the current tool will do.
    fn draw_tool(&self, hovered: Option<Pointer>) {
        let (editor, tools) = (self.editor, &self.editor.tools);
        if let Some(switch) = tools.link_switch {
            self.draw_selection(switch, theme::LINK);
            let from = match switch {
                Selection::Cells(rect) => Some(rect.get_centre()),
                Selection::Actor(index) => editor.get_actor_position(index),
            };
            if let Some((from, pointer)) = from.zip(hovered) {
                self.draw_arrow(
                    self.to_screen(from),
                    self.to_screen(pointer.position),
                    Stroke::new(2.0_f32, theme::LINK),
                );
            }
        }
        match (tools.gesture, tools.tool, hovered, &editor.clipboard) {
            (Some(gesture), ..) if gesture.kind == GestureKind::Move => match editor.selection {
                Some(Selection::Cells(rect)) => self.draw_clip(
                    &Clip::new(editor.get_model(), rect),
                    rect.translate(gesture.get_offset()).min,
                ),
                _ => {
                    _ = self.painter.circle_stroke(
                        self.to_screen(gesture.current.snap_position()),
                        self.camera.zoom * 0.5,
                        (2.0, Color32::WHITE),
                    )
                }
            },
            (Some(gesture), Tool::Select | Tool::Rectangle | Tool::Room | Tool::Stairs, ..) => {
                self.draw_dragged_rect(gesture.get_rect());
                if tools.tool == Tool::Room && gesture.get_rect().get_size().min_element() >= 3 {
                    self.painter.rect_stroke(
                        self.to_screen_rect(gesture.get_rect().expand(-1)),
                        0.0,
                        (1.0, Color32::WHITE),
                    );
                } else if tools.tool == Tool::Stairs && !gesture.get_rect().is_single_cell() {
                    let (rect, up) = (
                        gesture.get_rect(),
                        Side::nearest(Angle::of(gesture.get_offset().as_vec2())),
                    );
                    let half_run = up.direction() * rect.get_size().as_vec2() * 0.45;
                    let [from, to] = [-half_run, half_run]
                        .map(|offset| self.to_screen(rect.get_centre() + offset));
                    self.draw_arrow(from, to, Stroke::new(2.0_f32, Color32::WHITE));
                }
            }
            (_, Tool::Paste, Some(pointer), Some(Clipboard::Cells(clip))) => {
                self.draw_clip(clip, pointer.get_paste_corner(clip))
            }
            (_, _, Some(pointer), _) => {
                _ = self.painter.rect_stroke(
                    self.to_screen_rect(CellRect::from_cell(pointer.cell)),
                    0.0,
                    (1.0, Color32::WHITE),
                )
            }
            _ => {}
        }
    }
}
