//! A canvas with a map-to-pixel transform and drawing primitives.

use std::ops::{Deref, DerefMut};

use glam::{IVec2, Vec2};

use crate::{
    art::canvas::{Align, Canvas, Type},
    colour::Rgb,
    grid::Cell,
};

/// Width in pixels of the border around the map, which contains the rulers.
pub(super) const MARGIN: i32 = 60;
pub(super) const BACKGROUND_COLOUR: Rgb = Rgb::hex(0x12101a);
pub(super) const MUTED_COLOUR: Rgb = Rgb::hex(0x8c88a0);
pub(super) const START_COLOUR: Rgb = Rgb::hex(0x68e878);
pub(super) const EXIT_COLOUR: Rgb = Rgb::hex(0x70d8ff);
pub(super) const ENEMY_COLOUR: Rgb = Rgb::hex(0xe84840);
pub(super) const SECRET_COLOUR: Rgb = Rgb::hex(0xe070f0);
pub(super) const PATROL_COLOUR: Rgb = Rgb::hex(0xf09080);

pub(super) struct MapCanvas {
    canvas: Canvas,
    /// Side length of a cell, in pixels.
    pub cell_size: i32,
}

impl Deref for MapCanvas {
    type Target = Canvas;

    fn deref(&self) -> &Canvas {
        &self.canvas
    }
}

impl DerefMut for MapCanvas {
    fn deref_mut(&mut self) -> &mut Canvas {
        &mut self.canvas
    }
}

impl MapCanvas {
    pub fn new(size: IVec2, cell_size: i32) -> Self {
        let mut canvas = Canvas::new(size.as_uvec2());
        canvas.fill(IVec2::ZERO, size, BACKGROUND_COLOUR);
        Self { canvas, cell_size }
    }

    /// Converts `point` from map coordinates to pixel coordinates.
    pub fn map_to_pixel(&self, point: Vec2) -> IVec2 {
        (point * self.cell_size as f32).as_ivec2() + MARGIN
    }

    /// Draws column and row indices at the smallest interval at which the labels fit.
    pub fn draw_rulers(&mut self, map_size: IVec2) {
        let style = Type::new(MUTED_COLOUR).scaled(2);
        let label_width = style.width(&"0".repeat(map_size.max_element().to_string().len())) + 12;
        let mut strides = [1, 2, 5, 10, 20].into_iter();
        let stride =
            strides.find(|stride| stride * self.cell_size >= label_width).unwrap_or(50) as usize;
        for x in (0..map_size.x).step_by(stride) {
            let position = IVec2::new(self.map_to_pixel(Cell::new(x, 0).centre()).x, MARGIN);
            self.text(position - IVec2::Y * 24, &x.to_string(), style.aligned(Align::Centre));
            self.fill(position - IVec2::Y * 6, IVec2::new(1, 4), MUTED_COLOUR);
        }
        for y in (0..map_size.y).step_by(stride) {
            let position = IVec2::new(MARGIN, self.map_to_pixel(Cell::new(0, y).centre()).y);
            self.text(position - IVec2::new(10, 7), &y.to_string(), style.aligned(Align::Right));
            self.fill(position - IVec2::X * 6, IVec2::new(4, 1), MUTED_COLOUR);
        }
    }

    pub fn draw_disc(&mut self, centre: IVec2, radius: i32, colour: Rgb) {
        for y in -radius..=radius {
            let half_width = (radius * radius + radius - y * y).isqrt();
            self.fill(
                centre + IVec2::new(-half_width, y),
                IVec2::new(2 * half_width + 1, 1),
                colour,
            );
        }
    }

    /// Draws a line `width` pixels wide.
    pub fn draw_line(&mut self, from: IVec2, to: IVec2, width: i32, colour: Rgb) {
        let steps = (to - from).abs().max_element().max(1);
        for step in 0..=steps {
            self.fill(from + (to - from) * step / steps - width / 2, IVec2::splat(width), colour);
        }
    }

    /// Draws an arrowhead whose tip is at `centre + direction`.
    pub fn draw_arrowhead(&mut self, centre: IVec2, direction: Vec2, colour: Rgb) {
        let extent = direction.length() as i32 + 2;
        for offset in Cell::new(-extent, -extent).through(Cell::new(extent, extent)) {
            let point = offset.corner() / direction.length_squared();
            let (axial, lateral) = (point.dot(direction), point.perp_dot(direction).abs());
            if lateral * 2.2 < 1.0 - axial && axial > -0.35 - lateral * 0.5 {
                self.dot(centre + IVec2::new(offset.x, offset.y), colour);
            }
        }
    }

    /// Draws the outline of a rectangle, `width` pixels wide.
    pub fn draw_outline(&mut self, corner: IVec2, size: IVec2, width: i32, colour: Rgb) {
        (0..width).for_each(|inset| self.bevel(corner + inset, size - 2 * inset, colour, colour));
    }

    /// Draws a circular badge that contains `label`, a letter or a number.
    pub fn draw_badge(&mut self, centre: IVec2, label: &str, colour: Rgb) {
        self.draw_disc(centre, 15, BACKGROUND_COLOUR);
        self.draw_disc(centre, 13, colour);
        self.draw_disc(centre, 11, colour.mix(BACKGROUND_COLOUR, 0.7));
        let style = Type::new(Rgb::WHITE).scaled(2).aligned(Align::Centre);
        self.text(centre + IVec2::new(1, -6), label, style);
    }
}
