//! Image files: one frame, a strip of frames, or a sheet with a row for each view.

use std::{borrow::Cow, sync::Arc};

use glam::UVec2;
use image::{ImageFormat, RgbaImage, imageops};

use super::{
    colour_key::{ColourKey, LOSSY_TOLERANCE},
    disk::get_extension,
    image_codec::{self, DecodedImage},
    limits::IMAGE_SIDE,
    resolution::{FrameDimensions, reduce_frames},
};
use crate::diagnostic::Diagnostic;

/// Frame rate of an animation that overrides no recipe.
pub(super) const DEFAULT_FPS: f32 = 8.0;
/// The valid numbers of drawn views. 3 are mirrored to give 4, and 5 to give 8.
pub(super) const DRAWN_VIEW_COUNTS: [u32; 5] = [1, 3, 4, 5, 8];

/// The frames of one animation. The name `guard.walk.4x8.png` specifies 4 frames (columns) and 8
/// views (rows). Clones share their pixels.
#[derive(Clone, Debug, PartialEq)]
pub struct SpriteSheet {
    /// Every frame of the first drawn view, then of the second, and so on.
    frames: Arc<[RgbaImage]>,
    drawn_view_count: u32,
    /// Size of a frame before [`Self::reduce_frames`].
    original_size: UVec2,
    /// The frame rate that the file or its layout states.
    pub fps: Option<f32>,
    /// The default tolerance of a colour key.
    key_tolerance: u8,
    /// The file, if a PNG of the frames would be far larger or lose their timing.
    source: Option<SheetFile>,
}

/// An image file that holds a [`SpriteSheet`].
#[derive(Clone, Debug, PartialEq)]
pub struct SheetFile {
    pub bytes: Arc<[u8]>,
    pub extension: &'static str,
    /// Numbers of columns and rows.
    pub grid: UVec2,
}

impl SpriteSheet {
    /// Creates a sheet from `frames` of equal size, listed view by view.
    pub(super) fn from_frames(frames: Vec<RgbaImage>, drawn_view_count: u32) -> Self {
        Self {
            original_size: frames[0].dimensions().into(),
            frames: frames.into(),
            drawn_view_count,
            fps: None,
            key_tolerance: 0,
            source: None,
        }
    }

    /// Wraps `image` as a sheet with one frame and one view.
    pub fn from_single_frame(image: RgbaImage) -> Self {
        Self::from_frames(vec![image], 1)
    }

    /// Divides each of `images` into `grid.x` frames and `grid.y` views. Their size must be a
    /// multiple of `grid`.
    pub(super) fn from_grid(images: Vec<RgbaImage>, grid: UVec2) -> Self {
        if grid == UVec2::ONE {
            return Self::from_frames(images, 1);
        }
        let (size, mut frames) = (UVec2::from(images[0].dimensions()) / grid, Vec::new());
        for row in 0..grid.y {
            for image in &images {
                let corners = (0..grid.x).map(|column| UVec2::new(column, row) * size);
                frames.extend(corners.map(|corner| crop_image(image, corner, size)));
            }
        }
        Self::from_frames(frames, grid.y)
    }

    /// Decodes the image file at `path`, and divides it as its name specifies.
    pub fn decode_file(path: &str, bytes: &[u8]) -> Result<Self, Diagnostic> {
        Self::decode_grid(path, bytes, parse_path_grid(path))
    }

    /// Decodes the image file at `path`, and divides it into `grid.x` frames and `grid.y` views.
    pub(super) fn decode_grid(path: &str, bytes: &[u8], grid: UVec2) -> Result<Self, Diagnostic> {
        let DecodedImage { frames, fps, is_lossy } = image_codec::decode_frames(path, bytes)?;
        let ((width, height), UVec2 { x: frame_count, y: view_count }) =
            (frames[0].dimensions(), grid);
        if frame_count == 0
            || !DRAWN_VIEW_COUNTS.contains(&view_count)
            || width % frame_count + height % view_count != 0
        {
            let message = format!(
                "{width}x{height} pixels are not {frame_count} frames of {view_count} views"
            );
            let hint = "use one column per frame and 1, 3, 4, 5 or 8 rows of views, all of equal \
                size, or describe the layout in NAME.sheet.toml";
            return Err(Diagnostic::error(path, message).hint(hint));
        }
        if fps.is_some() && frame_count > 1 {
            let message =
                format!("this image is animated, and its name specifies {frame_count} columns");
            return Err(Diagnostic::error(path, message).hint(format!("use `1x{view_count}`")));
        }
        let source = image_codec::detect_format(path, bytes)
            .filter(|_| is_lossy || fps.is_some())
            .and_then(|format: ImageFormat| {
                let bytes = image_codec::strip_metadata(path, bytes)?.into();
                Some(SheetFile { bytes, extension: format.extensions_str()[0], grid })
            });
        let key_tolerance = if is_lossy { LOSSY_TOLERANCE } else { 0 };
        Ok(Self { fps, key_tolerance, source, ..Self::from_grid(frames, grid) })
    }

    /// Returns the sheet as a file with no metadata. A PNG is reduced to the size limit of an image.
    pub fn encode_file(&self) -> SheetFile {
        self.source.clone().unwrap_or_else(|| {
            let (grid, mut sheet) = (self.get_file_grid(), self.clone());
            while (sheet.get_stored_dimensions().size * grid).max_element() > IMAGE_SIDE {
                sheet.reduce_frames(sheet.get_stored_dimensions().size.max_element() - 1);
            }
            let bytes = match &*sheet.frames {
                [only_frame] => image_codec::encode_png(only_frame),
                frames => image_codec::encode_png(&join_frames(frames, grid.y)),
            };
            SheetFile { bytes: bytes.into(), extension: "png", grid }
        })
    }

    /// Returns the end of the name of the file from [`Self::encode_file`], such as `4x8.png`.
    pub(super) fn format_file_suffix(&self) -> String {
        let extension = self.source.as_ref().map_or("png", |source| source.extension);
        match self.get_file_grid() {
            UVec2::ONE => extension.into(),
            UVec2 { x, y } => format!("{x}x{y}.{extension}"),
        }
    }

    fn get_file_grid(&self) -> UVec2 {
        let frame_grid = UVec2::new(self.get_frame_count(), self.drawn_view_count);
        self.source.as_ref().map_or(frame_grid, |source| source.grid)
    }

    /// Discards the original file, so that [`Self::encode_file`] encodes the frames.
    pub fn without_source(self) -> Self {
        Self { source: None, ..self }
    }

    /// Makes a magenta background transparent, if the sheet has no transparency of its own.
    pub(crate) fn apply_sprite_colour_key(&mut self) {
        ColourKey::SpriteDefault
            .apply_to_frames(Arc::make_mut(&mut self.frames), self.key_tolerance);
    }

    /// Halves the frames until neither side exceeds `max_side`.
    pub fn reduce_frames(&mut self, max_side: u32) {
        self.frames = reduce_frames(self.frames.clone(), max_side);
    }

    pub fn get_original_size(&self) -> UVec2 {
        self.original_size
    }

    pub fn get_frame_count(&self) -> u32 {
        self.frames.len() as u32 / self.drawn_view_count
    }

    /// Returns the number of views, including mirrored ones: 1, 4 or 8.
    pub fn get_view_count(&self) -> u32 {
        self.drawn_view_count.next_power_of_two()
    }

    /// Returns the original size, and the number of frames in all views.
    pub(super) fn get_dimensions(&self) -> FrameDimensions {
        let count = self.get_frame_count() * self.get_view_count();
        FrameDimensions { size: self.original_size, count }
    }

    /// Like [`Self::get_dimensions`], with the size after any reduction.
    pub(super) fn get_stored_dimensions(&self) -> FrameDimensions {
        FrameDimensions { size: self.frames[0].dimensions().into(), ..self.get_dimensions() }
    }

    /// Returns the pixels that count against a limit. A retained file counts one for each byte.
    pub(super) fn count_budget_pixels(&self) -> u64 {
        let source_bytes = self.source.as_ref().map_or(0, |source| source.bytes.len() as u64);
        self.get_dimensions().count_budget_pixels().max(source_bytes)
    }

    /// Returns every frame of the first view.
    pub fn get_front_frames(&self) -> Arc<[RgbaImage]> {
        match self.drawn_view_count {
            1 => self.frames.clone(),
            _ => self.frames[..self.get_frame_count() as usize].into(),
        }
    }

    /// Returns `frame` seen from `view`. A view that is not drawn mirrors its opposite.
    pub fn get_frame(&self, frame: u32, view: u32) -> Cow<'_, RgbaImage> {
        let get_drawn = |view: u32| &self.frames[(view * self.get_frame_count() + frame) as usize];
        match view < self.drawn_view_count {
            true => Cow::Borrowed(get_drawn(view)),
            false => Cow::Owned(imageops::flip_horizontal(get_drawn(self.get_view_count() - view))),
        }
    }
}

pub(super) fn crop_image(image: &RgbaImage, corner: UVec2, size: UVec2) -> RgbaImage {
    imageops::crop_imm(image, corner.x, corner.y, size.x, size.y).to_image()
}

/// Arranges `frames`, given in row-major order, in one image with `row_count` rows.
pub(crate) fn join_frames(frames: &[RgbaImage], row_count: u32) -> RgbaImage {
    let (column_count, (width, height)) = (frames.len() as u32 / row_count, frames[0].dimensions());
    let mut sheet = RgbaImage::new(width * column_count, height * row_count);
    for (index, frame) in (0..).zip(frames) {
        let (x, y) = (index % column_count * width, index / column_count * height);
        imageops::replace(&mut sheet, frame, x.into(), y.into());
    }
    sheet
}

/// Parses a file name segment such as `4x8` into numbers of columns and rows.
pub(super) fn parse_grid_size(segment: &str) -> Option<UVec2> {
    let (column_count, row_count) = segment.split_once('x')?;
    Some(UVec2::new(column_count.parse().ok()?, row_count.parse().ok()?))
}

/// Returns the numbers of columns and rows that the file name in `path` specifies.
pub(super) fn parse_path_grid(path: &str) -> UVec2 {
    path.rsplit('.').nth(1).and_then(parse_grid_size).unwrap_or(UVec2::ONE)
}

/// Returns whether `path` has the extension of a readable image format.
pub(crate) fn is_image_path(path: &str) -> bool {
    ["png", "jpg", "jpeg", "jfif", "gif", "webp", "bmp", "tga", "xpm"]
        .contains(&&*get_extension(path))
}
