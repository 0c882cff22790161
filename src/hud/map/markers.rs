//! The symbols on a map: locked doors, switches, the player and north.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::MapProjection;
use crate::{
    art::canvas::{Align, Canvas, Type, font::iter_clusters},
    colour::Rgb,
    content::get_lock_colour,
    hud::style::{DIM, INK, PLAIN},
    sim::{Door, Explored, ScriptState, Stage},
};

/// The rows of a 5x5 icon, with the leftmost pixel in bit 4.
pub type Icon = [u8; 5];

pub const LOCK_ICON: Icon = [0b01110, 0b01010, 0b11111, 0b11011, 0b11111];
pub const BARRED_ICON: Icon = [0b10001, 0b01010, 0b00100, 0b01010, 0b10001];
pub const SWITCH_ICON: Icon = [0b00011, 0b00011, 0b00100, 0b01000, 0b11111];
const USED_SWITCH_ICON: Icon = [0b11000, 0b11000, 0b00100, 0b00010, 0b11111];
pub const BARRED_COLOUR: Rgb = Rgb::hex(0xff9850);
pub const SWITCH_COLOUR: Rgb = Rgb::hex(0x58ff78);
/// Minimum width of a canvas on which a lock is labelled with its key's initial.
const MIN_LABELLED_WIDTH: i32 = 160;

#[derive(SystemParam)]
pub struct MechanismMarkers<'w, 's> {
    stage: Res<'w, Stage>,
    explored: Res<'w, Explored>,
    doors: Query<'w, 's, &'static Door>,
    script_states: Query<'w, 's, &'static ScriptState>,
}

impl MechanismMarkers<'_, '_> {
    /// Marks the locked doors and the switches that the player has seen.
    pub fn draw_markers(&self, canvas: &mut Canvas, projection: MapProjection) {
        for door in self.doors.iter().filter(|door| self.explored.contains(door.cell)) {
            let pixel = projection.to_pixel(door.cell.centre());
            if door.is_held_shut() {
                draw_icon(canvas, pixel, BARRED_ICON, BARRED_COLOUR);
            } else if let Some(key) = &door.key {
                let colour = get_lock_colour(Some(key));
                draw_icon(canvas, pixel, LOCK_ICON, colour);
                if canvas.size().x >= MIN_LABELLED_WIDTH {
                    let initial = iter_clusters(key).next().unwrap_or_default().1.to_uppercase();
                    canvas.fill(pixel + IVec2::new(4, -4), IVec2::new(7, 9), INK);
                    canvas.text(pixel + IVec2::new(5, -3), &initial, Type::new(colour));
                }
            }
        }

        let (level, Some(state)) = (&self.stage.level, self.script_states.iter().next()) else {
            return;
        };
        // Used switches are drawn first, because a switch may also have an unused trigger.
        for is_used in [true, false] {
            let triggers =
                level.script.triggers.iter().enumerate().filter(|(index, trigger)| {
                    is_used == (state.has_fired(*index) && !trigger.repeat)
                });
            let tags = triggers.filter_map(|(_, trigger)| trigger.get_switch_tag());
            for &cell in tags.flat_map(|tag| &level.script.get_targets(tag).cells) {
                if self.explored.contains(cell) && level.has_switch_texture(cell) {
                    let (icon, colour) = match is_used {
                        true => (USED_SWITCH_ICON, DIM.mix(Rgb::WHITE, 0.3)),
                        false => (SWITCH_ICON, SWITCH_COLOUR),
                    };
                    draw_icon(canvas, projection.to_pixel(cell.centre()), icon, colour);
                }
            }
        }
    }
}

/// Draws `icon` on a dark square around `centre`.
pub fn draw_icon(canvas: &mut Canvas, centre: IVec2, icon: Icon, colour: Rgb) {
    canvas.fill(centre - 3, IVec2::splat(7), INK);
    for (y, row) in (-2..).zip(icon) {
        for x in (-2..=2).filter(|x| row >> (2 - x) & 1 == 1) {
            canvas.dot(centre + IVec2::new(x, y), colour);
        }
    }
}

pub fn draw_player_arrow(canvas: &mut Canvas, centre: IVec2, direction: Vec2) {
    let to_pixel = |forward: f32, lateral: f32| {
        centre + direction.rotate(Vec2::new(forward, lateral)).round().as_ivec2()
    };
    for lateral in (-5..=5).map(|lateral| lateral as f32) {
        let tail = to_pixel(-1.0 - lateral.abs() * 0.4, lateral * 0.55);
        canvas.line(tail, to_pixel(4.0, 0.0), PLAIN.colour);
    }
}

/// Draws "N" at `distance` pixels to the north of `centre`.
pub fn draw_north_label(canvas: &mut Canvas, centre: IVec2, distance: f32, rotation: Vec2) {
    let position = centre + (rotation.rotate(Vec2::NEG_Y) * distance).round().as_ivec2();
    canvas.text(position - IVec2::Y * 3, "N", PLAIN.aligned(Align::Centre));
}
