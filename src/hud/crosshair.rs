//! The crosshair. Its bright pixels have a dark outline, so it is visible on any background.

use bevy::prelude::*;

use super::style::{INK, PLAIN};
use crate::{
    art::canvas::Canvas,
    colour::Rgb,
    grid::Cell,
    store::{CrosshairColour, CrosshairShape, Settings},
};

/// Maximum distance of a bright pixel from the centre, on each axis.
const RADIUS: i32 = 6;

/// Draws the crosshair that `settings` select, aiming at the pixel `centre`.
pub(crate) fn draw_crosshair(canvas: &mut Canvas, centre: IVec2, settings: &Settings) {
    let pixels = (Cell::new(-RADIUS, -RADIUS).through(Cell::new(RADIUS, RADIUS)))
        .map(|Cell { x, y }| IVec2::new(x, y))
        .filter(|&offset| contains_pixel(settings.crosshair, offset));
    let pixels: Vec<IVec2> = pixels.map(|offset| centre + offset).collect();
    pixels.iter().for_each(|&pixel| canvas.fill(pixel - 1, IVec2::splat(3), INK));
    pixels.iter().for_each(|&pixel| canvas.dot(pixel, get_colour(settings.crosshair_colour)));
}

fn contains_pixel(shape: CrosshairShape, offset: IVec2) -> bool {
    let (distance, squared_length) = (offset.abs(), offset.length_squared());
    match shape {
        CrosshairShape::Cross => distance.min_element() == 0 && distance.max_element() >= 3,
        CrosshairShape::Dot => squared_length <= 1,
        CrosshairShape::Circle => squared_length == 0 || (32..=42).contains(&squared_length),
        CrosshairShape::Chevron => distance.x <= 4 && (0..=1).contains(&(offset.y - distance.x)),
        CrosshairShape::Off => false,
    }
}

fn get_colour(colour: CrosshairColour) -> Rgb {
    match colour {
        CrosshairColour::White => PLAIN.colour,
        CrosshairColour::Yellow => Rgb::hex(0xffe820),
        CrosshairColour::Green => Rgb::hex(0x48ff58),
        CrosshairColour::Cyan => Rgb::hex(0x40f0ff),
        CrosshairColour::Pink => Rgb::hex(0xff70f0),
    }
}
