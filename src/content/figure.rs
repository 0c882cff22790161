//! The sprites of one model, baked from its recipe or loaded from sprite sheets that override it.

use std::{
    collections::BTreeMap,
    fmt,
    sync::{Arc, Mutex, OnceLock, PoisonError, Weak},
};

use glam::UVec2;
use image::{RgbaImage, imageops};

use super::{
    SpriteSheet,
    resolution::{FrameDimensions, SharedMaxSide, reduce_image},
    sprite_sheet::DEFAULT_FPS,
};
use crate::{
    art::{model::Model, palette::Palette},
    grid::Angle,
    raycast::Sprite,
};

/// A reduced sheet is scaled back to its original size for the HUD, up to this many pixels a side.
const MAX_FRONT_IMAGE_SIDE: u32 = 1024;

/// A model's animations by name.
#[derive(Clone)]
#[doc(alias = "sprite set")]
pub struct Figure {
    /// Height of a frame, in cells.
    pub span: f32,
    animations: BTreeMap<String, Arc<Animation>>,
    instance: InstanceSlot,
}

/// The result of [`Figure::get_instance`], while anything holds it.
#[derive(Default)]
struct InstanceSlot(Mutex<Weak<Figure>>);

impl Clone for InstanceSlot {
    /// Returns an empty slot, because a cloned figure may be modified.
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// A sequence of frames, each with 1, 4 or 8 view angles. Sprites are generated lazily.
pub struct Animation {
    /// Number of frames.
    pub frames: u32,
    /// Number of view angles around the actor.
    pub views: u32,
    /// Frames per second.
    pub fps: f32,
    /// Whether the animation loops instead of stopping on its last frame.
    pub looped: bool,
    source: FrameSource,
    sprites: Vec<OnceLock<Sprite>>,
    front_images: Vec<OnceLock<RgbaImage>>,
}

#[derive(Clone)]
enum FrameSource {
    Baked { model: Arc<Model>, palette: Arc<Palette>, animation: String, max_side: SharedMaxSide },
    SpriteSheet(SpriteSheet),
}

impl Figure {
    pub(super) fn from_model(
        model: Model,
        palette: &Arc<Palette>,
        max_side: &SharedMaxSide,
    ) -> Self {
        let model = Arc::new(model);
        let animations = model.iter_animations().map(|(name, metadata)| {
            let (model, palette) = (model.clone(), palette.clone());
            let source = FrameSource::Baked {
                model,
                palette,
                animation: name.into(),
                max_side: max_side.clone(),
            };
            (
                name.into(),
                Animation::new(
                    metadata.frame_count,
                    metadata.view_count,
                    metadata.fps,
                    metadata.is_looping,
                    source,
                ),
            )
        });
        Self::new(model.get_frame_height(), animations.collect())
    }

    fn new(span: f32, animations: BTreeMap<String, Arc<Animation>>) -> Self {
        Self { span, animations, instance: InstanceSlot::default() }
    }

    /// Returns a copy with a sprite cache of its own, which is freed with the copy. Calls return the
    /// same copy for as long as it exists.
    pub(super) fn get_instance(&self) -> Arc<Self> {
        let mut slot = self.instance.0.lock().unwrap_or_else(PoisonError::into_inner);
        let instance = slot.upgrade().unwrap_or_else(|| {
            let animations = self.animations.iter().map(|(name, it)| {
                let source = it.source.clone();
                (name.clone(), Animation::new(it.frames, it.views, it.fps, it.looped, source))
            });
            Arc::new(Self::new(self.span, animations.collect()))
        });
        *slot = Arc::downgrade(&instance);
        instance
    }

    /// Creates a figure whose only animation, `idle`, is `sheet`.
    pub(crate) fn from_sprite_sheet(sheet: SpriteSheet) -> Self {
        let mut figure = Self::new_empty(None);
        figure.insert_sheet("idle", sheet, None, None);
        figure
    }

    /// Creates a figure with no animations, and the span of `overridden`.
    pub(super) fn new_empty(overridden: Option<&Self>) -> Self {
        Self::new(overridden.map_or(1.0, |figure| figure.span), BTreeMap::new())
    }

    /// Sets the animation `name` to `sheet`. An unstated frame rate or `looped` is inherited from
    /// that animation of `overridden`.
    pub(super) fn insert_sheet(
        &mut self,
        name: &str,
        sheet: SpriteSheet,
        looped: Option<bool>,
        overridden: Option<&Self>,
    ) {
        let inherited = overridden.and_then(|figure| figure.animation(name));
        let fps = sheet.fps.or(inherited.map(|animation| animation.fps)).unwrap_or(DEFAULT_FPS);
        let looped = (looped.or(inherited.map(|animation| animation.looped)))
            .unwrap_or(matches!(name, "idle" | "walk"));
        let (frame_count, view_count) = (sheet.get_frame_count(), sheet.get_view_count());
        let source = FrameSource::SpriteSheet(sheet);
        self.animations
            .insert(name.into(), Animation::new(frame_count, view_count, fps, looped, source));
    }

    /// Iterates over the dimensions of each animation.
    pub(super) fn iter_dimensions(&self) -> impl Iterator<Item = FrameDimensions> {
        self.animations.values().map(|animation| animation.get_dimensions())
    }

    /// Returns the width of the widest frame, in cells.
    pub(crate) fn compute_max_width(&self) -> f32 {
        let sizes = self.iter_dimensions().map(|frames| frames.size.as_vec2());
        self.span * sizes.map(|size| size.x / size.y).fold(0.0, f32::max)
    }

    /// Returns the animation named `name`.
    #[doc(alias = "get_animation")]
    pub fn animation(&self, name: &str) -> Option<&Animation> {
        self.animations.get(name).map(Arc::as_ref)
    }

    /// Returns the animation named `name`, falling back to `idle` and then to the first animation.
    #[doc(alias = "get_animation_or_fallback")]
    pub fn nearest(&self, name: &str) -> Option<&Animation> {
        (self.animation(name).or_else(|| self.animation("idle")))
            .or_else(|| Some(self.iter_animations().next()?.1))
    }

    /// Renders the front view of the first frame, cropped to its opaque pixels. Returns `None` if
    /// it is fully transparent.
    pub(crate) fn render_portrait(&self) -> Option<RgbaImage> {
        let image = self.nearest("idle")?.image(0, 0);
        let opaque = image.enumerate_pixels().filter(|pixel| pixel.2[3] >= 128);
        let pixel_bounds = opaque.map(|(x, y, _)| (UVec2::new(x, y), UVec2::new(x + 1, y + 1)));
        let (min, max) = pixel_bounds.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        Some(imageops::crop_imm(&image, min.x, min.y, max.x - min.x, max.y - min.y).to_image())
    }

    /// Iterates over `(name, animation)` pairs.
    pub(crate) fn iter_animations(&self) -> impl Iterator<Item = (&str, &Animation)> {
        self.animations.iter().map(|(name, animation)| (name.as_str(), animation.as_ref()))
    }
}

impl fmt::Debug for Figure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list().entries(self.animations.keys()).finish()
    }
}

impl Animation {
    fn new(
        frame_count: u32,
        view_count: u32,
        fps: f32,
        looped: bool,
        source: FrameSource,
    ) -> Arc<Self> {
        let sprites = (0..frame_count * view_count).map(|_| OnceLock::new()).collect();
        let front_images = (0..frame_count).map(|_| OnceLock::new()).collect();
        Arc::new(Self {
            frames: frame_count,
            views: view_count,
            fps,
            looped,
            source,
            sprites,
            front_images,
        })
    }

    /// Returns the original frame size, and the number of frames in all views.
    fn get_dimensions(&self) -> FrameDimensions {
        let size = match &self.source {
            FrameSource::Baked { model, .. } => model.get_frame_size(),
            FrameSource::SpriteSheet(sheet) => sheet.get_dimensions().size,
        };
        FrameDimensions { size, count: self.frames * self.views }
    }

    /// Returns the duration of one cycle, in seconds.
    pub(crate) fn get_duration_seconds(&self) -> f32 {
        self.frames as f32 / self.fps
    }

    /// Returns the index of the frame shown `seconds` after the start.
    pub(crate) fn get_frame_index(&self, seconds: f32) -> u32 {
        let frame = (seconds * self.fps) as u32;
        if self.looped { frame % self.frames } else { frame.min(self.frames - 1) }
    }

    /// Returns the view index for an actor rotated clockwise by `relative_angle` from facing the
    /// camera.
    pub(crate) fn get_view_index(&self, relative_angle: Angle) -> u32 {
        match self.views {
            8 => u32::from(relative_angle.turned(Angle::QUARTER / 4).0) >> 13,
            4 => match relative_angle.direction() {
                facing if facing.x >= 0.75 => 0,
                facing if facing.x <= -0.75 => 2,
                facing if facing.y > 0.0 => 1,
                _ => 3,
            },
            _ => 0,
        }
    }

    /// Renders `frame` from `view` into a new image, without caching.
    #[doc(alias = "render_frame")]
    pub fn image(&self, frame: u32, view: u32) -> RgbaImage {
        match &self.source {
            FrameSource::Baked { model, palette, animation, .. } => {
                model.bake_frame(palette, animation, frame, view)
            }
            FrameSource::SpriteSheet(sheet) => sheet.get_frame(frame, view).into_owned(),
        }
    }

    /// Returns the cached front view of `frame`, for the HUD.
    pub(crate) fn get_front_image(&self, frame: u32) -> &RgbaImage {
        self.front_images[frame as usize].get_or_init(|| {
            let image = self.image(frame, 0);
            let size = self.get_dimensions().reduce_to(MAX_FRONT_IMAGE_SIDE).size;
            match size == image.dimensions().into() {
                true => image,
                false => imageops::resize(&image, size.x, size.y, imageops::FilterType::Nearest),
            }
        })
    }

    /// Returns the cached raycaster sprite for `frame` and `view`.
    pub(crate) fn get_sprite(&self, frame: u32, view: u32) -> &Sprite {
        self.sprites[(frame * self.views + view) as usize].get_or_init(|| match &self.source {
            FrameSource::Baked { max_side, .. } => {
                let image = self.image(frame, view);
                Sprite::new(&reduce_image(&image, max_side.get_value()).unwrap_or(image))
            }
            FrameSource::SpriteSheet(sheet) => Sprite::new(&sheet.get_frame(frame, view)),
        })
    }
}
