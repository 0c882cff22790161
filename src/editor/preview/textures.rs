//! Caches what is expensive to derive from a paint or an image path.

use std::{collections::HashMap, sync::Arc};

use image::imageops::{self, FilterType};

use crate::{
    colour::Rgb,
    content::{Content, Figure, LevelImages, Paint, is_image_path, resolve_texture},
    editor::files::LevelImageSource,
    raycast::Texture,
};

/// The side of a [`PlanTile`], in texels.
pub const TILE_SIDE: usize = 32;

/// A texture as the plan draws it.
pub struct PlanTile {
    pub texels: [u32; TILE_SIDE * TILE_SIDE],
    pub average: u32,
}

pub struct TextureCache {
    content: Arc<Content>,
    images: LevelImageSource,
    textures: HashMap<Paint, (Texture, Arc<PlanTile>)>,
    image_figures: HashMap<String, Option<Arc<Figure>>>,
}

impl TextureCache {
    pub fn new(content: Arc<Content>, images: LevelImageSource) -> Self {
        Self { content, images, textures: HashMap::new(), image_figures: HashMap::new() }
    }

    /// Returns the texture of `paint` and its tile. An undefined one is the texture `missing`.
    pub fn load_texture(&mut self, paint: &Paint) -> &(Texture, Arc<PlanTile>) {
        self.textures.entry(paint.clone()).or_insert_with(|| {
            let mut sheets = LevelImages::new();
            let is_defined = match paint {
                Paint::Image(path) => {
                    sheets.extend(self.images.load_image(path).map(|it| (path.clone(), it.into())));
                    !sheets.is_empty()
                }
                Paint::Texture(name) => self.content.textures.get(name).is_some(),
                Paint::Colour(_) | Paint::Sky => true,
            };
            let missing = Paint::Texture("missing".into());
            let texture =
                resolve_texture(if is_defined { paint } else { &missing }, &sheets, &self.content);
            let side = TILE_SIDE as u32;
            let image = match &texture.frames[0] {
                frame if frame.width().min(frame.height()) >= side => {
                    imageops::thumbnail(frame, side, side)
                }
                frame => imageops::resize(frame, side, side, FilterType::Nearest),
            };
            let tile = PlanTile {
                texels: std::array::from_fn(|index| {
                    u32::from_le_bytes(image[(index as u32 % side, index as u32 / side)].0)
                }),
                average: u32::from_le_bytes(Rgb::average(&image).rgba()),
            };
            (texture, Arc::new(tile))
        })
    }

    /// Returns a texture that [`Self::load_texture`] has loaded, or black.
    pub fn get_texture(&self, paint: &Paint) -> Texture {
        self.textures.get(paint).map_or_else(|| Texture::from_colour(Rgb::BLACK), |it| it.0.clone())
    }

    /// Returns the figure of `model`, which is a model's name or an image's path.
    pub fn load_figure(&mut self, model: &str) -> Option<Arc<Figure>> {
        if !is_image_path(model) {
            return self.content.models.get(model).cloned();
        }
        let load_figure = || {
            let mut sheet = self.images.load_image(model).ok()?;
            sheet.apply_sprite_colour_key();
            Some(Arc::new(Figure::from_sprite_sheet(sheet)))
        };
        self.image_figures.entry(model.into()).or_insert_with(load_figure).clone()
    }
}
