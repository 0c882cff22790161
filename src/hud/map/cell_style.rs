//! The appearance of one cell of a map, which can be sampled at any rotation and scale.

use bevy::prelude::*;

use crate::{
    colour::Rgb,
    grid::{Axis, Panel, Side},
    hud::style::QUIET,
};

const FLOOR_COLOUR: Rgb = Rgb::hex(0x3c3a4c);
const LOW_FLOOR_COLOUR: Rgb = Rgb::hex(0x041c40);
const HIGH_FLOOR_COLOUR: Rgb = Rgb::hex(0xc8a868);
/// Height difference, in cells, at which a floor has half of the low or high colour.
const HALF_SHADE_HEIGHT: f32 = 2.0;

/// Returns the colour of a floor that is `relative_height` cells above the player's. It changes
/// fastest near 0, and never saturates.
pub fn compute_floor_colour(relative_height: f32) -> Rgb {
    let amount = relative_height.abs() / (relative_height.abs() + HALF_SHADE_HEIGHT);
    FLOOR_COLOUR
        .mix(if relative_height > 0.0 { HIGH_FLOOR_COLOUR } else { LOW_FLOOR_COLOUR }, amount)
}

pub struct CellStyle {
    pub fill: Rgb,
    /// The colour of the one-pixel line along each side, in the order of [`Side::ALL`].
    pub edges: [Option<Rgb>; 4],
    pub shape: Option<CellShape>,
}

/// Something that covers part of a cell.
pub enum CellShape {
    Door(Panel, Rgb),
    Grate(Axis),
    /// A moving push-wall, with the offset of its centre from the cell's.
    Block(Vec2, Rgb),
}

impl CellStyle {
    /// Returns the colour at `offset` from the cell's centre, on a map of `zoom` pixels per cell.
    #[inline]
    pub fn sample_colour(&self, offset: Vec2, zoom: f32) -> Rgb {
        let is_on_midline =
            |along: Axis| along.across().of(offset).abs() * zoom <= (zoom / 8.0).max(0.55);
        match self.shape {
            Some(CellShape::Door(panel, colour))
                if is_on_midline(panel.along)
                    && !panel.is_open_at(panel.along.of(offset) + 0.5) =>
            {
                return colour;
            }
            Some(CellShape::Grate(along))
                if is_on_midline(along) && ((along.of(offset) + 0.5) * zoom) as i32 % 2 == 0 =>
            {
                return QUIET.colour;
            }
            Some(CellShape::Block(centre, colour))
                if (offset - centre).abs().max_element() < 0.5 =>
            {
                return colour;
            }
            _ => {}
        }
        for (side, edge) in Side::ALL.iter().zip(&self.edges) {
            if let Some(colour) = *edge
                && (0.5 - offset.dot(side.direction())) * zoom < 1.0
            {
                return colour;
            }
        }
        self.fill
    }
}
