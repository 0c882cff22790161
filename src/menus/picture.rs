//! Scales a texture for display on a story page.

use std::sync::Arc;

use bevy::prelude::*;
use image::{Rgba, RgbaImage};

use crate::content::TextureAsset;

/// Maximum samples along each side of a reduced pixel. It makes the cost of scaling independent of
/// the source size, unlike the filters of the `image` crate.
const MAX_SAMPLES_PER_SIDE: u32 = 4;

/// The most recently scaled picture, with its texture and size limit.
#[derive(Default)]
pub(super) struct PictureCache(Option<(Arc<TextureAsset>, IVec2, RgbaImage)>);

impl PictureCache {
    /// Returns the first frame of `texture`, scaled to fit `max_size`.
    pub fn get_scaled_picture(
        &mut self,
        texture: &Arc<TextureAsset>,
        max_size: IVec2,
    ) -> RgbaImage {
        self.0.take_if(|(cached, size, _)| !Arc::ptr_eq(cached, texture) || *size != max_size);
        let (.., image) = self.0.get_or_insert_with(|| {
            let image = scale_to_fit(&texture.get_frames()[0], max_size.as_uvec2());
            (texture.clone(), max_size, image)
        });
        image.clone()
    }
}

/// Scales `source` to fit `max_size` with its aspect ratio. Enlarges only by whole factors.
fn scale_to_fit(source: &RgbaImage, max_size: UVec2) -> RgbaImage {
    let source_size = UVec2::from(source.dimensions());
    let scale = (max_size.as_vec2() / source_size.as_vec2()).min_element();
    let scale = if scale < 1.0 { scale } else { scale.floor() };
    let size = (source_size.as_vec2() * scale).round().as_uvec2().clamp(UVec2::ONE, max_size);
    let side = ((1.0 / scale).ceil() as u32).clamp(1, MAX_SAMPLES_PER_SIDE);
    RgbaImage::from_fn(size.x, size.y, |x, y| {
        let mut sum = UVec4::ZERO;
        for index in 0..side * side {
            let sample = UVec2::new(x, y) * side + UVec2::new(index % side, index / side);
            let texel = (2 * sample + 1) * source_size / (2 * side * size);
            sum += UVec4::from(source[(texel.x, texel.y)].0.map(u32::from));
        }
        Rgba((sum / (side * side)).to_array().map(|channel| channel as u8))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scale_to_fit_keeps_aspect_ratio_and_enlarges_by_whole_factors() {
        let get_scaled_size = |width, height| {
            scale_to_fit(&RgbaImage::new(width, height), UVec2::new(300, 100)).dimensions()
        };
        assert_eq!(get_scaled_size(40, 30), (120, 90));
        assert_eq!(get_scaled_size(1600, 800), (200, 100));
        assert_eq!(get_scaled_size(4096, 1), (300, 1));
    }

    #[test]
    fn scale_to_fit_averages_reduced_pixels() {
        let stripes = RgbaImage::from_fn(8, 8, |x, _| Rgba([(x % 2 * 200) as u8, 0, 0, 255]));
        let scaled = scale_to_fit(&stripes, UVec2::splat(2));
        assert!(scaled.pixels().all(|pixel| pixel.0 == [100, 0, 0, 255]));
    }
}
