//! Composites the tiles that are stacked in a cell into one texture.

use std::{collections::HashMap, path::Path, rc::Rc};

use glam::{IVec2, UVec2, Vec4};
use image::RgbaImage;
use xxhash_rust::xxh3::xxh3_128;

use super::{
    limits::create_count_budget,
    model::{EditorMap, TileIndex},
    sampler::{MAX_FRAMES, Sampler, SourceImages},
};
use crate::{
    colour::Rgb,
    content::{
        SpriteSheet,
        level::{LevelFiles, image_store::ImageStore},
        limits::IMAGE_SIDE,
    },
    diagnostic::{Budget, Fault},
};

/// Maximum number of distinct stacks, including those that are later covered.
const MAX_STACKS: u64 = 1 << 20;
/// Maximum number of source pixels read while compositing.
const MAX_SAMPLES: u64 = 256 << 20;

/// One tile as it is drawn into one cell.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Stamp {
    pub tile: TileIndex,
    /// RGBA multiplier.
    pub tint: [u8; 4],
    /// The tile's top left pixel relative to the cell's, or `None` if it is scaled to the cell.
    pub offset: Option<IVec2>,
    /// Whether it repeats along each axis.
    pub repeats: [bool; 2],
}

impl Stamp {
    /// Creates an untinted stamp that fills its cell.
    pub fn new(tile: TileIndex) -> Self {
        Self { tile, tint: [255; 4], offset: None, repeats: [false; 2] }
    }

    pub fn with_tint(self, tint: Vec4) -> Self {
        Self { tint: (tint * 255.0).round().to_array().map(|channel| channel as u8), ..self }
    }
}

/// Identifies a sequence of stamps. Equal sequences have equal IDs, and the default is empty.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct StackId(u32);

impl StackId {
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

pub(super) struct TextureBuilder<'a> {
    pub image_store: ImageStore<'a>,
    map: &'a EditorMap,
    source_images: SourceImages,
    frames: HashMap<TileIndex, Result<Rc<[Sampler]>, Fault>>,
    is_opaque: HashMap<TileIndex, bool>,
    /// The lower stamps and the top stamp of each stack, indexed by its ID minus 1.
    stacks: Vec<(StackId, Stamp)>,
    stack_ids: HashMap<(StackId, Stamp), StackId>,
    paths_by_stack: HashMap<(StackId, Option<UVec2>, Option<Rgb>), String>,
    /// By image size, frame count and pixel hash.
    paths_by_content: HashMap<(UVec2, u32, u128), String>,
    stack_budget: Budget,
    sample_budget: Budget,
}

impl<'a> TextureBuilder<'a> {
    pub fn new(map: &'a EditorMap, files: &'a LevelFiles) -> Self {
        Self {
            image_store: ImageStore::new(files),
            map,
            source_images: SourceImages::default(),
            frames: HashMap::new(),
            is_opaque: HashMap::new(),
            stacks: Vec::new(),
            stack_ids: HashMap::new(),
            paths_by_stack: HashMap::new(),
            paths_by_content: HashMap::new(),
            stack_budget: create_count_budget(MAX_STACKS, "distinct stacks of tiles"),
            sample_budget: create_count_budget(MAX_SAMPLES, "pixels in its stacked tiles"),
        }
    }

    fn load_frames(&mut self, tile: TileIndex) -> Result<Rc<[Sampler]>, Fault> {
        let load =
            || self.source_images.load_frames(self.map.get_tile(tile), &mut self.image_store);
        self.frames.entry(tile).or_insert_with(load).clone()
    }

    /// Loads the image of `tile` and returns its size in pixels.
    pub fn load_tile_size(&mut self, tile: TileIndex) -> Result<UVec2, Fault> {
        Ok(self.load_frames(tile)?[0].size)
    }

    /// Returns whether `stamp` hides everything below it.
    pub fn is_opaque(&mut self, stamp: Stamp) -> Result<bool, Fault> {
        if stamp.offset.is_some() || stamp.tint[3] < u8::MAX {
            return Ok(false);
        } else if let Some(&is_opaque) = self.is_opaque.get(&stamp.tile) {
            return Ok(is_opaque);
        }
        let mut is_opaque = true;
        for frame in self.load_frames(stamp.tile)?.iter() {
            self.sample_budget.consume(u64::from(frame.size.x * frame.size.y))?;
            is_opaque &= iter_positions(frame.size).all(|at| frame.get_pixel(at)[3] == u8::MAX);
        }
        self.is_opaque.insert(stamp.tile, is_opaque);
        Ok(is_opaque)
    }

    /// Returns the stack that has `stamp` on top of `lower`.
    pub fn push_stamp(&mut self, mut lower: StackId, stamp: Stamp) -> Result<StackId, Fault> {
        if !lower.is_empty() && self.is_opaque(stamp)? {
            lower = StackId::default();
        }
        if let Some(&id) = self.stack_ids.get(&(lower, stamp)) {
            return Ok(id);
        }
        self.stack_budget.consume(1)?;
        self.stacks.push((lower, stamp));
        let id = StackId(self.stacks.len() as u32);
        self.stack_ids.insert((lower, stamp), id);
        Ok(id)
    }

    /// Renders one tile at `size`, or at its own size, and returns the image's path.
    pub fn render_tile(&mut self, stamp: Stamp, size: Option<UVec2>) -> Result<String, Fault> {
        let stack = self.push_stamp(StackId::default(), stamp)?;
        self.render_stack(stack, size, None)
    }

    /// Renders the non-empty `stack` over `background`, and returns the image's path. The default
    /// `size` is that of the largest stamp.
    pub fn render_stack(
        &mut self,
        stack: StackId,
        size: Option<UVec2>,
        background: Option<Rgb>,
    ) -> Result<String, Fault> {
        if let Some(path) = self.paths_by_stack.get(&(stack, size, background)) {
            return Ok(path.clone());
        }
        let (mut stamps, mut rest) = (Vec::new(), stack);
        while !rest.is_empty() {
            let (lower, stamp) = self.stacks[rest.0 as usize - 1];
            stamps.push((stamp, self.load_frames(stamp.tile)?));
            rest = lower;
        }
        stamps.reverse();
        // Designers lower a layer's opacity to see other layers, so it applies only within a stack.
        stamps[0].0.tint[3] = u8::MAX;
        let (image, frame_count) = self.composite_stamps(&stamps, size, background)?;
        let key = (image.dimensions().into(), frame_count, xxh3_128(&image));
        let name = Path::new(&self.map.get_tile(stamps[0].0.tile).name);
        let add_sheet = || {
            self.image_store
                .add_sheet(name, SpriteSheet::from_grid(vec![image], UVec2::new(frame_count, 1)))
        };
        let path = self.paths_by_content.entry(key).or_insert_with(add_sheet).clone();
        self.paths_by_stack.insert((stack, size, background), path.clone());
        Ok(path)
    }

    /// Returns the frames side by side, and their count.
    fn composite_stamps(
        &mut self,
        stamps: &[(Stamp, Rc<[Sampler]>)],
        size: Option<UVec2>,
        background: Option<Rgb>,
    ) -> Result<(RgbaImage, u32), Fault> {
        let cell_size = self.map.cell_size;
        let sizes = stamps.iter().map(|(stamp, frames)| match stamp.offset {
            Some(_) => cell_size,
            None => frames[0].size,
        });
        let size = size.unwrap_or_else(|| sizes.fold(UVec2::ONE, UVec2::max));
        // The shortest loop in which every animation completes, or else the longest animation.
        let lengths = || stamps.iter().map(|(_, frames)| frames.len());
        let longest = lengths().max().unwrap_or(1);
        let mut multiples = (longest..=MAX_FRAMES).step_by(longest);
        let frame_count = multiples.find(|count| lengths().all(|length| count % length == 0));
        let frame_count = (frame_count.unwrap_or(longest) as u32).min(IMAGE_SIDE / size.x);

        let pixel_count = u64::from(frame_count * size.x) * u64::from(size.y);
        self.sample_budget.consume(pixel_count * stamps.len() as u64)?;
        let reservation = self.image_store.reserve_pixels(Path::new(""), pixel_count);
        reservation.map_err(|error| Fault::new("", error.message))?;
        let image = RgbaImage::from_fn(frame_count * size.x, size.y, |x, y| {
            let (frame, position) = ((x / size.x) as usize, UVec2::new(x % size.x, y));
            let pixels = stamps.iter().filter_map(|(stamp, frames)| {
                sample_stamp(stamp, &frames[frame % frames.len()], position, size, cell_size)
            });
            let pixels = background.map(Rgb::rgba).into_iter().chain(pixels);
            pixels.reduce(blend_pixels).unwrap_or_default().into()
        });
        Ok((image, frame_count))
    }
}

/// Returns the tinted pixel of `stamp` at `position` in a texture of `texture_size`.
fn sample_stamp(
    stamp: &Stamp,
    frame: &Sampler,
    position: UVec2,
    texture_size: UVec2,
    cell_size: UVec2,
) -> Option<[u8; 4]> {
    let source = match stamp.offset {
        None => position * frame.size / texture_size,
        Some(offset) => {
            let unwrapped = (position * cell_size / texture_size).as_ivec2() - offset;
            let wrapped = unwrapped.rem_euclid(frame.size.as_ivec2());
            let is_inside = |axis: usize| stamp.repeats[axis] || wrapped[axis] == unwrapped[axis];
            (is_inside(0) && is_inside(1)).then_some(wrapped.as_uvec2())?
        }
    };
    let mut pixel = frame.get_pixel(source);
    if stamp.tint != [u8::MAX; 4] {
        for (channel, factor) in pixel.iter_mut().zip(stamp.tint) {
            *channel = ((u32::from(*channel) * u32::from(factor) + 127) / 255) as u8;
        }
    }
    Some(pixel)
}

/// Composites `upper` over `lower`. Both have straight alpha.
fn blend_pixels(lower: [u8; 4], upper: [u8; 4]) -> [u8; 4] {
    let upper_weight = u32::from(upper[3]) * 255;
    let lower_weight = u32::from(lower[3]) * (255 - u32::from(upper[3]));
    let total = upper_weight + lower_weight;
    if upper_weight == 0 {
        return lower;
    }
    let [red, green, blue] = [0, 1, 2].map(|channel| {
        let sum =
            u32::from(upper[channel]) * upper_weight + u32::from(lower[channel]) * lower_weight;
        ((sum + total / 2) / total) as u8
    });
    [red, green, blue, ((total + 127) / 255) as u8]
}

fn iter_positions(size: UVec2) -> impl Iterator<Item = UVec2> {
    (0..size.y).flat_map(move |y| (0..size.x).map(move |x| UVec2::new(x, y)))
}
