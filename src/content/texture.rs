//! Texture assets, generated or decoded lazily.

use std::sync::{Arc, OnceLock};

use image::RgbaImage;

use super::{
    SpriteSheet,
    resolution::{FrameDimensions, SharedMaxSide, reduce_frames},
    sprite_sheet::DEFAULT_FPS,
};
use crate::{
    art::{
        palette::Palette,
        texture::{Recipe, render_pattern},
    },
    colour::Rgb,
    raycast::Texture,
};

/// A named texture.
pub struct TextureAsset {
    source: TextureSource,
    palette: Arc<Palette>,
    fps: f32,
    cache: OnceLock<(Texture, Rgb)>,
}

pub(super) enum TextureSource {
    Recipe(Box<Recipe>, SharedMaxSide),
    Pattern(usize),
    File(SpriteSheet),
}

impl TextureAsset {
    /// Creates a texture. An image that states no frame rate inherits that of `overridden`.
    pub(super) fn new(
        source: TextureSource,
        palette: &Arc<Palette>,
        overridden: Option<&Self>,
    ) -> Self {
        let fps = match &source {
            TextureSource::Recipe(recipe, _) => recipe.get_fps(),
            TextureSource::File(SpriteSheet { fps: Some(fps), .. }) => *fps,
            _ => overridden
                .map(|previous| previous.fps)
                .filter(|&fps| fps > 0.0)
                .unwrap_or(DEFAULT_FPS),
        };
        Self { source, palette: palette.clone(), fps, cache: OnceLock::new() }
    }

    /// Renders all frames, without caching.
    pub(crate) fn render_frames(&self) -> Vec<RgbaImage> {
        match &self.source {
            TextureSource::Recipe(recipe, _) => recipe.render_frames(&self.palette),
            TextureSource::Pattern(index) => vec![render_pattern(*index, &self.palette)],
            TextureSource::File(sheet) => sheet.get_front_frames().to_vec(),
        }
    }

    /// Like [`Self::render_frames`], but shares the pixels of an image file.
    pub(crate) fn get_frames(&self) -> Arc<[RgbaImage]> {
        match &self.source {
            TextureSource::File(sheet) => sheet.get_front_frames(),
            _ => self.render_frames().into(),
        }
    }

    /// Returns the dimensions of a recipe's frames, or `None` for any other texture.
    pub(super) fn get_recipe_dimensions(&self) -> Option<FrameDimensions> {
        let TextureSource::Recipe(recipe, _) = &self.source else { return None };
        Some(FrameDimensions { size: recipe.get_size(), count: recipe.get_frame_count() })
    }

    /// Returns the cached raycaster texture.
    pub(crate) fn get_texture(&self) -> &Texture {
        &self.get_or_init_cache().0
    }

    /// Returns the average colour of the first frame.
    pub(crate) fn get_average_colour(&self) -> Rgb {
        self.get_or_init_cache().1
    }

    fn get_or_init_cache(&self) -> &(Texture, Rgb) {
        if let Some(cached) = self.cache.get() {
            return cached;
        }
        // Painting must not hold the lock: while it waits for its Rayon tasks, this thread can run
        // another task that needs the same texture.
        let frames = match &self.source {
            TextureSource::Recipe(_, max_side) => {
                reduce_frames(self.render_frames().into(), max_side.get_value())
            }
            _ => self.get_frames(),
        };
        self.cache.get_or_init(|| {
            let colour = frames.first().map(Rgb::average).unwrap_or_default();
            (Texture::new(frames, self.fps), colour)
        })
    }
}
