//! 2D drawing for the HUD, menus and maps. All drawing is clipped to the canvas bounds.

mod diacritics;
pub(crate) mod font;
mod glyph;
mod paging;
#[cfg(test)]
mod tests;
mod text;

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, UVec2};
use image::RgbaImage;
pub(crate) use paging::TextPage;
pub use text::{Align, Type};

use crate::colour::Rgb;

/// A row-major pixel buffer, top row first. The byte order of each pixel is R, G, B, A.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Canvas {
    size: UVec2,
    cache_lines: Vec<CacheLine>,
}

/// Aligns pixel storage to 64 bytes, so that no SIMD store of the raycaster crosses a cache line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u32; 16]);

impl Canvas {
    /// Creates a transparent canvas of `size` pixels.
    pub fn new(size: UVec2) -> Self {
        let pixel_count = size.x as usize * size.y as usize;
        Self { size, cache_lines: vec![CacheLine::default(); pixel_count.div_ceil(16)] }
    }

    /// Resizes the canvas and clears it. Does nothing if `size` is unchanged.
    pub fn resize(&mut self, size: UVec2) {
        if size != self.size {
            *self = Self::new(size);
        }
    }

    /// Returns the width and height in pixels.
    pub fn size(&self) -> IVec2 {
        self.size.as_ivec2()
    }

    /// Returns the pixels in row-major order.
    pub fn pixels(&self) -> &[u32] {
        &bytemuck::cast_slice(&self.cache_lines)[..self.size.x as usize * self.size.y as usize]
    }

    /// Returns the pixels in row-major order, mutably.
    pub fn pixels_mut(&mut self) -> &mut [u32] {
        &mut bytemuck::cast_slice_mut(&mut self.cache_lines)
            [..self.size.x as usize * self.size.y as usize]
    }

    /// Copies the pixels into a new image.
    pub fn to_image(&self) -> RgbaImage {
        RgbaImage::from_raw(self.size.x, self.size.y, bytemuck::cast_slice(self.pixels()).to_vec())
            .expect("pixel count must equal width * height")
    }

    /// Sets every pixel to transparent.
    pub fn clear(&mut self) {
        self.pixels_mut().fill(0);
    }

    /// Sets the pixel at `position` to `colour`.
    #[inline]
    #[doc(alias = "set_pixel")]
    pub fn dot(&mut self, position: IVec2, colour: Rgb) {
        if (position.x as u32) < self.size.x && (position.y as u32) < self.size.y {
            let index = position.y as usize * self.size.x as usize + position.x as usize;
            self.pixels_mut()[index] = u32::from_ne_bytes(colour.rgba());
        }
    }

    /// Fills the rectangle of `size` whose top-left pixel is `corner`.
    #[doc(alias = "fill_rect")]
    pub fn fill(&mut self, corner: IVec2, size: IVec2, colour: Rgb) {
        self.iter_clipped_rows(corner, size)
            .for_each(|row| row.fill(u32::from_ne_bytes(colour.rgba())));
    }

    /// Alpha-blends `colour` over a rectangle, with an `opacity` from 0 to 1.
    #[doc(alias = "blend_rect")]
    pub fn veil(&mut self, corner: IVec2, size: IVec2, colour: Rgb, opacity: f32) {
        let blend = |pixel: u32| {
            let [r, g, b, a] = pixel.to_ne_bytes();
            let alpha = opacity + f32::from(a) / 255.0 * (1.0 - opacity);
            let Rgb([r, g, b]) = Rgb([r, g, b]).mix(colour, opacity / alpha.max(f32::EPSILON));
            u32::from_ne_bytes([r, g, b, (alpha * 255.0 + 0.5) as u8])
        };
        // Adjacent destination pixels are usually equal, so the last blend result is cached.
        let mut cached_blend = (0, blend(0));
        for pixel in self.iter_clipped_rows(corner, size).flatten() {
            if *pixel != cached_blend.0 {
                cached_blend = (*pixel, blend(*pixel));
            }
            *pixel = cached_blend.1;
        }
    }

    /// Draws a rectangle's border: `light` on the top and left edges, `shadow` on the bottom and
    /// right.
    #[doc(alias = "draw_border")]
    pub fn bevel(&mut self, corner: IVec2, size: IVec2, light: Rgb, shadow: Rgb) {
        let (horizontal_size, vertical_size) = (IVec2::new(size.x, 1), IVec2::new(1, size.y));
        self.fill(corner + IVec2::Y * (size.y - 1), horizontal_size, shadow);
        self.fill(corner + IVec2::X * (size.x - 1), vertical_size, shadow);
        self.fill(corner, horizontal_size - IVec2::X, light);
        self.fill(corner, vertical_size - IVec2::Y, light);
    }

    /// Draws a line between `from` and `to`, inclusive.
    #[doc(alias = "draw_line")]
    pub fn line(&mut self, from: IVec2, to: IVec2, colour: Rgb) {
        let delta = to.as_vec2() - from.as_vec2();
        let step_count = delta.abs().max_element().max(1.0);
        for step in 0..=step_count as u32 {
            self.dot(
                (from.as_vec2() + delta * (step as f32 / step_count) + 0.5).floor().as_ivec2(),
                colour,
            );
        }
    }

    /// Draws the opaque pixels of `image` with its top left at `corner`.
    #[doc(alias = "blit")]
    pub fn image(&mut self, corner: IVec2, image: &RgbaImage) {
        for (x, y, &image::Rgba([r, g, b, alpha])) in image.enumerate_pixels() {
            if alpha >= 128 {
                self.dot(corner + UVec2::new(x, y).as_ivec2(), Rgb([r, g, b]));
            }
        }
    }

    fn iter_clipped_rows(
        &mut self,
        corner: IVec2,
        size: IVec2,
    ) -> impl Iterator<Item = &mut [u32]> {
        let min_corner = corner.clamp(IVec2::ZERO, self.size());
        let max_corner = corner.saturating_add(size).clamp(min_corner, self.size());
        let width = self.size.x.max(1) as usize;
        let rows = self.pixels_mut().chunks_exact_mut(width);
        (rows.skip(min_corner.y as usize).take((max_corner.y - min_corner.y) as usize))
            .map(move |row| &mut row[min_corner.x as usize..max_corner.x as usize])
    }
}
