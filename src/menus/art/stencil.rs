//! Binary pixel masks, and drawing them with outlines and bevels.

use glam::{IVec2, Vec2};

use super::{ColourRamp, iter_pixels, sample_ramp};
use crate::{art::canvas::Canvas, colour::Rgb};

/// A binary mask of the pixels inside a shape.
pub(super) struct Stencil {
    size: IVec2,
    mask: Vec<bool>,
}

impl Stencil {
    pub fn new(size: IVec2, is_inside: impl FnMut(IVec2) -> bool) -> Self {
        Self { size, mask: iter_pixels(size).map(is_inside).collect() }
    }

    pub fn contains_pixel(&self, position: IVec2) -> bool {
        self.get_index(position).is_some_and(|index| self.mask[index])
    }

    pub fn iter_set_pixels(&self) -> impl Iterator<Item = IVec2> {
        iter_pixels(self.size).filter(|&position| self.contains_pixel(position))
    }

    /// Adds a calligraphic stroke between `from` and `to`, extending `brush_offset` to each side.
    pub fn add_stroke(&mut self, from: Vec2, to: Vec2, brush_offset: Vec2) {
        let (length_steps, width_steps) =
            ((from.distance(to) * 2.0) as i32 + 1, (brush_offset.length() * 4.0) as i32);
        for step in iter_pixels(IVec2::new(length_steps, width_steps) + 1) {
            let centre = from.lerp(to, step.x as f32 / length_steps as f32);
            let position =
                centre + brush_offset * (2.0 * step.y as f32 / width_steps.max(1) as f32 - 1.0);
            // Set 2x2 pixels per sample, so that thin strokes have no gaps.
            for corner in iter_pixels(IVec2::splat(2)) {
                if let Some(index) = self.get_index(position.as_ivec2() + corner) {
                    self.mask[index] = true;
                }
            }
        }
    }

    /// Fills the shape dilated by `dilation[0]` up and left, and by `dilation[1]` down and right.
    pub fn draw_outline(
        &self,
        canvas: &mut Canvas,
        origin: IVec2,
        dilation: [IVec2; 2],
        colour: Rgb,
    ) {
        let [low, high] = dilation;
        self.iter_set_pixels()
            .for_each(|position| canvas.fill(origin + position - low, low + high + 1, colour));
    }

    /// Draws the shape with a bevel `bevel` pixels wide, lit from the top left. `face_brightness`
    /// returns the brightness of the flat area.
    pub fn draw_bevelled(
        &self,
        canvas: &mut Canvas,
        ramp: ColourRamp,
        bevel: i32,
        face_brightness: impl Fn(IVec2) -> f32,
    ) {
        for position in self.iter_set_pixels() {
            let neighbours = iter_pixels(IVec2::splat(2 * bevel + 1)).map(|offset| offset - bevel);
            let outside_offsets = neighbours
                .filter(|&offset| !self.contains_pixel(position + offset))
                .map(|offset| offset.as_vec2());
            let edge_normal: Vec2 =
                outside_offsets.map(|offset| offset / offset.length().powi(3)).sum();
            let edge_light = edge_normal.clamp_length_max(1.6).dot(Vec2::new(-0.14, -0.19));
            canvas.dot(position, sample_ramp(ramp, face_brightness(position) + edge_light));
        }
    }

    fn get_index(&self, position: IVec2) -> Option<usize> {
        let is_within = position.cmpge(IVec2::ZERO).all() && position.cmplt(self.size).all();
        is_within.then(|| (position.y * self.size.x + position.x) as usize)
    }
}
