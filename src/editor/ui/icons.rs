//! Icons, drawn as lines on a 16 by 16 grid.

use bevy_egui::egui::{Button, Color32, Painter, Pos2, Response, Shape, Stroke, Ui, vec2};

use crate::editor::tools::Tool;

/// Polylines, each a list of alternating x and y coordinates.
pub type Icon = &'static [&'static [u8]];

pub const UNDO: Icon = &[&[6, 2, 2, 6, 6, 10], &[2, 6, 11, 6, 14, 8, 14, 12, 11, 14, 7, 14]];
pub const REDO: Icon = &[&[10, 2, 14, 6, 10, 10], &[14, 6, 5, 6, 2, 8, 2, 12, 5, 14, 9, 14]];
pub const ROTATE: Icon =
    &[&[14, 11, 10, 14, 5, 14, 2, 10, 2, 6, 5, 2, 10, 2, 14, 6], &[14, 1, 14, 6, 9, 6]];
pub const SUN: Icon = &[
    &[8, 5, 10, 6, 11, 8, 10, 10, 8, 11, 6, 10, 5, 8, 6, 6, 8, 5],
    &[8, 0, 8, 2],
    &[8, 14, 8, 16],
    &[0, 8, 2, 8],
    &[14, 8, 16, 8],
    &[2, 2, 4, 4],
    &[14, 2, 12, 4],
    &[2, 14, 4, 12],
    &[14, 14, 12, 12],
];
pub const ROOF: Icon = &[&[3, 9, 3, 14, 13, 14, 13, 9], &[1, 6, 8, 1, 15, 6]];

pub fn get_tool_icon(tool: Tool) -> Icon {
    match tool {
        Tool::Select | Tool::Paste => &[&[3, 1, 3, 13, 6, 10, 9, 15, 11, 14, 8, 9, 13, 9, 3, 1]],
        Tool::Brush => &[&[14, 1, 6, 8, 8, 10, 15, 2, 14, 1], &[6, 8, 3, 10, 1, 15, 6, 13, 8, 10]],
        Tool::Rectangle => {
            &[&[1, 3, 15, 3, 15, 13, 1, 13, 1, 3], &[1, 9, 7, 3], &[3, 13, 13, 3], &[9, 13, 15, 7]]
        }
        Tool::Room => &[&[
            6, 15, 1, 15, 1, 1, 15, 1, 15, 15, 10, 15, 10, 12, 12, 12, 12, 4, 4, 4, 4, 12, 6, 12,
            6, 15,
        ]],
        Tool::Fill => &[
            &[5, 1, 12, 8, 6, 14, 1, 9, 7, 3],
            &[1, 9, 11, 9],
            &[14, 10, 13, 13, 14, 14, 15, 13, 14, 10],
        ],
        Tool::Stairs => &[&[1, 14, 1, 10, 5, 10, 5, 6, 10, 6, 10, 2, 15, 2, 15, 14, 1, 14]],
        Tool::Pick => {
            &[&[9, 5, 2, 12, 1, 15, 4, 14, 11, 7], &[7, 3, 13, 9], &[9, 4, 13, 1, 15, 3, 12, 7]]
        }
        Tool::Link => {
            &[&[1, 10, 6, 10, 6, 15, 1, 15, 1, 10], &[6, 10, 14, 2], &[8, 2, 14, 2, 14, 8]]
        }
    }
}

fn draw_icon(painter: &Painter, icon: Icon, centre: Pos2, colour: Color32) {
    let corner = painter.round_pos_to_pixel_center(centre - vec2(8.0, 8.0));
    for line in icon {
        let points = line.chunks(2).map(|point| corner + vec2(point[0].into(), point[1].into()));
        painter.add(Shape::line(points.collect(), Stroke::new(1.2_f32, colour)));
    }
}

/// Adds a button with `icon` before `label`, which may be empty.
pub fn add_icon_button(ui: &mut Ui, icon: Icon, label: &str, is_selected: bool) -> Response {
    let text = if label.is_empty() { String::new() } else { format!("   {label}") };
    let response = ui.add(Button::new(text).min_size(vec2(28.0, 26.0)).selected(is_selected));
    let colour = ui.style().interact_selectable(&response, is_selected).text_color();
    draw_icon(ui.painter(), icon, response.rect.left_center() + vec2(14.0, 0.0), colour);
    response
}
