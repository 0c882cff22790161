//! Bounds the memory that art takes, by halving the resolution of the largest frames.
//!
//! A frame is halved until neither side exceeds `max_side`, a power of two shared by a whole set.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use glam::UVec2;
use image::RgbaImage;

use super::{
    SpriteSheet,
    limits::{IMAGE_SIDE, MAX_ATLAS_TEXELS, MAX_RESIDENT_PIXELS},
};
use crate::raycast::Texture;

/// The size and number of some frames.
#[derive(Clone, Copy, Debug)]
pub(super) struct FrameDimensions {
    pub size: UVec2,
    pub count: u32,
}

impl FrameDimensions {
    /// A frame counts as at least this wide and high against a limit, because each has an overhead.
    const MIN_COUNTED_SIDE: u32 = 32;

    /// Returns the pixels that count against a limit.
    pub fn count_budget_pixels(self) -> u64 {
        Self { size: self.size.max(UVec2::splat(Self::MIN_COUNTED_SIDE)), ..self }.count_pixels()
    }

    pub fn count_pixels(self) -> u64 {
        u64::from(self.size.element_product()) * u64::from(self.count)
    }

    pub fn reduce_to(mut self, max_side: u32) -> Self {
        while self.size.max_element() > max_side {
            self.size = (self.size + 1) / 2;
        }
        self
    }
}

/// Returns the largest `max_side` at which the total `cost` of `frames` is at most `limit`.
pub(super) fn find_max_side(
    frames: &[FrameDimensions],
    cost: impl Fn(FrameDimensions) -> u64,
    limit: u64,
) -> u32 {
    let is_within_limit = |&max_side: &u32| {
        frames.iter().map(|frames| cost(frames.reduce_to(max_side))).sum::<u64>() <= limit
    };
    (0..=IMAGE_SIDE.ilog2()).rev().map(|exponent| 1 << exponent).find(is_within_limit).unwrap_or(1)
}

/// Halves `image` until neither side exceeds `max_side`. Returns `None` if it already fits.
pub(super) fn reduce_image(image: &RgbaImage, max_side: u32) -> Option<RgbaImage> {
    let halved = (image.width().max(image.height()) > max_side).then(|| halve_image(image))?;
    Some(reduce_image(&halved, max_side).unwrap_or(halved))
}

/// Averages each 2x2 block, weighted by alpha so that a keyed background does not tint edges.
fn halve_image(image: &RgbaImage) -> RgbaImage {
    let (width, height) = (image.width() as usize, image.height() as usize);
    let pixels = image.as_raw().as_chunks::<4>().0;
    RgbaImage::from_fn(image.width().div_ceil(2), image.height().div_ceil(2), |x, y| {
        let (left, top) = (2 * x as usize, 2 * y as usize);
        let (right, bottom) = ((left + 1).min(width - 1), (top + 1).min(height - 1));
        let (top, bottom) = (top * width, bottom * width);
        let (mut red, mut green, mut blue, mut total_weight) = (0, 0, 0, 0);
        for index in [top + left, top + right, bottom + left, bottom + right] {
            let [r, g, b, alpha] = pixels[index];
            // The 1 keeps the colour of transparent pixels, which a wall shows.
            let weight = 256 * alpha as u32 + 1;
            red += weight * r as u32;
            green += weight * g as u32;
            blue += weight * b as u32;
            total_weight += weight;
        }
        let average = |sum: u32| ((sum + total_weight / 2) / total_weight) as u8;
        [average(red), average(green), average(blue), (total_weight / 1024) as u8].into()
    })
}

/// The `max_side` of a set of recipes, which is known only once all of them are loaded.
#[derive(Clone, Default)]
pub(super) struct SharedMaxSide(Arc<OnceLock<u32>>);

impl SharedMaxSide {
    /// Sets the value at which `frames` hold at most `max_pixels`.
    pub fn fit_frames(&self, frames: &[FrameDimensions], max_pixels: u64) {
        self.0.get_or_init(|| find_max_side(frames, FrameDimensions::count_pixels, max_pixels));
    }

    pub fn get_value(&self) -> u32 {
        self.0.get().copied().unwrap_or(IMAGE_SIDE)
    }
}

/// Halves each of `frames`, which have one size, until neither side exceeds `max_side`.
pub(super) fn reduce_frames(frames: Arc<[RgbaImage]>, max_side: u32) -> Arc<[RgbaImage]> {
    let reduced: Option<_> = frames.iter().map(|frame| reduce_image(frame, max_side)).collect();
    reduced.unwrap_or(frames)
}

/// Reduces the largest of a level's `textures` until their mipmaps fit in [`MAX_ATLAS_TEXELS`].
pub(super) fn fit_atlas<K>(textures: &mut BTreeMap<K, Texture>) {
    let get_dimensions = |Texture { frames, .. }: &Texture| FrameDimensions {
        size: frames[0].dimensions().into(),
        count: frames.len() as u32,
    };
    let frames: Vec<_> = textures.values().map(get_dimensions).collect();
    let count_texels = |frames: FrameDimensions| {
        Texture::count_mipmap_texels(frames.size) * u64::from(frames.count)
    };
    let max_side = find_max_side(&frames, count_texels, MAX_ATLAS_TEXELS);
    for texture in textures.values_mut() {
        texture.frames = reduce_frames(texture.frames.clone(), max_side);
    }
}

/// Sprite sheets that together hold at most [`MAX_RESIDENT_PIXELS`].
pub(super) struct ResidentSheets<K> {
    pub sheets: BTreeMap<K, SpriteSheet>,
    pixel_count: u64,
    max_side: u32,
}

impl<K: Ord> ResidentSheets<K> {
    pub fn new() -> Self {
        Self { sheets: BTreeMap::new(), pixel_count: 0, max_side: IMAGE_SIDE }
    }

    /// Adds `sheet`, and reduces the sheets with the largest frames if the total requires it.
    pub fn insert_sheet(&mut self, key: K, mut sheet: SpriteSheet) {
        sheet.reduce_frames(self.max_side);
        self.pixel_count += sheet.get_stored_dimensions().count_pixels();
        self.sheets.insert(key, sheet);
        while self.pixel_count > MAX_RESIDENT_PIXELS && self.max_side > 1 {
            (self.max_side, self.pixel_count) = (self.max_side / 2, 0);
            for sheet in self.sheets.values_mut() {
                sheet.reduce_frames(self.max_side);
                self.pixel_count += sheet.get_stored_dimensions().count_pixels();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reduce_image_ignores_colour_of_transparent_pixels() {
        let pixels = [[255, 0, 255, 0], [10, 20, 30, 255], [7, 8, 9, 255]];
        let reduced = reduce_image(&RgbaImage::from_fn(3, 1, |x, _| pixels[x as usize].into()), 2);
        assert_eq!(reduced.unwrap().into_raw(), [10, 20, 30, 127, 7, 8, 9, 255]);
    }

    #[test]
    fn find_max_side_reduces_only_largest_frames() {
        let frames = [(4096, 4), (64, 100)]
            .map(|(side, count)| FrameDimensions { size: UVec2::splat(side), count });
        let find = |limit| find_max_side(&frames, FrameDimensions::count_pixels, limit);
        assert_eq!([65 << 20, 64 << 20, 16 << 20].map(find), [4096, 2048, 1024]);
        assert_eq!(frames[1].reduce_to(1024).size, UVec2::splat(64));
    }
}
