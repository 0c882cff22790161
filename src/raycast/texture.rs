//! Texture and sprite images for the raycaster.

use std::sync::Arc;

use glam::UVec2;
use image::{Rgba, RgbaImage};

use super::{
    block_sampler::BLOCK_SIZE,
    mips::{TrimmedMip, build_mip_chain},
};
use crate::colour::Rgb;

/// A static or animated texture for walls, floors, ceilings or the sky. It is scaled to one cell,
/// regardless of its size. Clones share their pixel data.
#[derive(Clone, Debug)]
pub struct Texture {
    pub(crate) frames: Arc<[RgbaImage]>,
    pub(super) frames_per_second: f32,
}

impl Texture {
    /// Creates a looping animation from `frames`.
    ///
    /// # Panics
    /// If `frames` is empty or a frame has no pixels.
    pub fn new(frames: impl Into<Arc<[RgbaImage]>>, frames_per_second: f32) -> Self {
        let frames = frames.into();
        assert!(!frames.is_empty() && frames.iter().all(|frame| !frame.is_empty()));
        Self { frames, frames_per_second }
    }

    /// Creates a static texture from `image`.
    pub fn from_image(image: RgbaImage) -> Self {
        Self::new(vec![image], 0.0)
    }

    /// Returns the texels that the mipmaps of one frame of `size` take in the atlas.
    pub fn count_mipmap_texels(size: UVec2) -> u64 {
        let sum_padded_levels = |side: u32| -> u64 {
            let sides =
                std::iter::successors(Some(side), |&side| (side > 1).then(|| side.div_ceil(2)));
            sides.map(|side| u64::from(side) + BLOCK_SIZE as u64 - 1).sum()
        };
        sum_padded_levels(size.x) * sum_padded_levels(size.y)
    }

    /// Creates a 1x1 texture of `colour`.
    pub fn from_colour(colour: Rgb) -> Self {
        Self::from_image(RgbaImage::from_pixel(1, 1, Rgba(colour.rgba())))
    }
}

/// The image of a [`Billboard`](super::Billboard). Texels with alpha below 128 are transparent.
#[derive(Debug)]
pub struct Sprite {
    pub(super) texels: Vec<u32>,
    /// Mip chain, largest level first.
    pub(super) mips: Vec<TrimmedMip>,
    /// Height of the untrimmed image, in texels.
    pub(super) height: f32,
    /// Width divided by height.
    pub(super) aspect_ratio: f32,
}

impl Sprite {
    /// Builds the mip chain of `image`.
    ///
    /// # Panics
    /// If `image` has no pixels.
    pub fn new(image: &RgbaImage) -> Self {
        assert!(!image.is_empty());
        let mut texels = Vec::new();
        let mips = build_mip_chain(image, &mut texels);
        texels.shrink_to_fit();
        let (width, height) = (image.width() as f32, image.height() as f32);
        Self { texels, mips, height, aspect_ratio: width / height }
    }
}
