//! Reads the pixels of a tile from its tileset's image, without copying them.

use std::{collections::HashMap, path::Path, rc::Rc};

use glam::UVec2;
use image::RgbaImage;

use super::{
    build_error,
    model::{ImageRegion, Tile, TileImage},
};
use crate::{
    colour::Rgb,
    content::{level::image_store::ImageStore, sprite_sheet::DEFAULT_FPS},
    diagnostic::Fault,
};

/// Maximum number of frames of an animated texture.
pub(super) const MAX_FRAMES: usize = 64;

/// One frame of a tile, with its flips and colour key applied.
#[derive(Clone)]
pub(super) struct Sampler {
    image: Rc<RgbaImage>,
    origin: UVec2,
    /// After a diagonal flip. Neither side is 0.
    pub size: UVec2,
    flips: [bool; 3],
    colour_key: Option<Rgb>,
}

impl Sampler {
    /// Returns the pixel at `position`, which must be less than `self.size`.
    pub fn get_pixel(&self, position: UVec2) -> [u8; 4] {
        let [is_transposed, is_mirrored_x, is_mirrored_y] = self.flips;
        let x = if is_mirrored_x { self.size.x - 1 - position.x } else { position.x };
        let y = if is_mirrored_y { self.size.y - 1 - position.y } else { position.y };
        let (x, y) = if is_transposed { (y, x) } else { (x, y) };
        let [red, green, blue, alpha] = self.image[(self.origin.x + x, self.origin.y + y)].0;
        let is_keyed = self.colour_key == Some(Rgb([red, green, blue]));
        [red, green, blue, if is_keyed { 0 } else { alpha }]
    }
}

/// Decoded source images by path.
#[derive(Default)]
pub(super) struct SourceImages(HashMap<Rc<Path>, Result<Rc<RgbaImage>, Fault>>);

impl SourceImages {
    /// Returns the frames of `tile`, resampled to [`DEFAULT_FPS`]. There is at least one.
    pub fn load_frames(
        &mut self,
        tile: &Tile,
        image_store: &mut ImageStore,
    ) -> Result<Rc<[Sampler]>, Fault> {
        let frames = match &tile.image {
            TileImage::Frames(frames) => frames,
            TileImage::Invalid(error) => return Err(error.clone()),
            TileImage::Colour(colour) => {
                let image = Rc::new(RgbaImage::from_pixel(1, 1, colour.rgba().into()));
                let (origin, size) = (UVec2::ZERO, UVec2::ONE);
                let sampler = Sampler { image, origin, size, flips: tile.flips, colour_key: None };
                return Ok(Rc::new([sampler]));
            }
        };
        let total_ms: u64 = frames.iter().map(|&(_, duration_ms)| u64::from(duration_ms)).sum();
        let frame_count = match (total_ms as f32 / 1000.0 * DEFAULT_FPS).round() as usize {
            _ if total_ms == 0 => 1,
            count => count.max(frames.len()).min(MAX_FRAMES) as u64,
        };
        let (mut index, mut end_ms) = (0, u64::from(frames[0].1));
        let samplers = (0..frame_count).map(|frame| {
            let time_ms = total_ms * (2 * frame + 1) / (2 * frame_count);
            while end_ms <= time_ms && index + 1 < frames.len() {
                index += 1;
                end_ms += u64::from(frames[index].1);
            }
            self.create_sampler(&frames[index].0, tile, image_store)
        });
        samplers.collect()
    }

    fn create_sampler(
        &mut self,
        region: &ImageRegion,
        tile: &Tile,
        image_store: &mut ImageStore,
    ) -> Result<Sampler, Fault> {
        let load_image = || {
            let path = image_store.files.get_directory().join(&region.path);
            let bytes = image_store.files.read_bytes(&path);
            let image = bytes.and_then(|bytes| image_store.decode_image(&path, &bytes));
            image.map(Rc::new).map_err(|error| error.to_validation_error(""))
        };
        let image = self.0.entry(region.path.clone()).or_insert_with(load_image).clone()?;
        let image_size = UVec2::from(image.dimensions());
        let size = region.size.unwrap_or(image_size);
        if size.min_element() == 0 || region.origin.saturating_add(size).cmpgt(image_size).any() {
            let path = region.path.display();
            return Err(build_error(
                format!("tile `{}` is outside the bounds of {path}", tile.name),
                "if the image has changed its size, open the map in its editor and save it",
            ));
        }
        let size = if tile.flips[0] { UVec2::new(size.y, size.x) } else { size };
        let ImageRegion { origin, colour_key, .. } = *region;
        Ok(Sampler { image, origin, size, flips: tile.flips, colour_key })
    }
}
