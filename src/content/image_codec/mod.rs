//! Decoding image files, and encoding PNG.

mod animation;
mod metadata;
mod xpm;

use std::{error::Error, io::Cursor};

use image::{
    AnimationDecoder, DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits, RgbaImage,
    codecs::{gif::GifDecoder, webp::WebPDecoder},
    metadata::Orientation,
};
use image_extras::xpm::XpmDecoder;

pub(super) use self::metadata::strip_metadata;
use super::{disk::get_extension, limits::IMAGE_SIDE};
use crate::diagnostic::Diagnostic;

/// The readable formats, for messages.
pub(super) const IMAGE_FORMAT_NAMES: &str = "PNG, JPEG, GIF, WebP, BMP, TGA or XPM";
/// Maximum bytes that a decoder allocates for its own buffers.
const MAX_DECODER_BYTES: u64 = 256 << 20;

type DecodeResult<T> = Result<T, Box<dyn Error>>;

/// The contents of an image file.
pub(super) struct DecodedImage {
    /// One or more frames of equal size and duration.
    pub frames: Vec<RgbaImage>,
    /// The frame rate, if the file is animated.
    pub fps: Option<f32>,
    /// Whether compression has altered the colours.
    pub is_lossy: bool,
}

/// Detects the format from `bytes`. Only TGA, which has no signature, depends on `path`. Returns
/// `None` for XPM and for unsupported formats.
pub(super) fn detect_format(path: &str, bytes: &[u8]) -> Option<ImageFormat> {
    use ImageFormat::{Bmp, Gif, Jpeg, Png, Tga, WebP};
    let format = image::guess_format(bytes).ok();
    (format.filter(|format| [Png, Jpeg, Gif, WebP, Bmp].contains(format)))
        .or_else(|| (get_extension(path) == "tga").then_some(Tga))
}

/// Decodes every frame of the image file `bytes`, read from `path`.
pub(super) fn decode_frames(path: &str, bytes: &[u8]) -> Result<DecodedImage, Diagnostic> {
    let result = match detect_format(path, bytes) {
        Some(format) => decode_format(format, bytes),
        None => decode_xpm(bytes),
    };
    result.map_err(|error| Diagnostic::error(path, format!("cannot read this image: {error}")))
}

/// Decodes the first frame of the image file `bytes`, read from `path`.
pub(crate) fn decode_image(path: &str, bytes: &[u8]) -> Result<RgbaImage, Diagnostic> {
    Ok(decode_frames(path, bytes)?.frames.swap_remove(0))
}

/// Encodes `image` as PNG.
pub(crate) fn encode_png(image: &RgbaImage) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image
        .write_to(&mut file, ImageFormat::Png)
        .expect("PNG encoding of a non-empty image should succeed");
    file.into_inner()
}

fn decode_xpm(bytes: &[u8]) -> DecodeResult<DecodedImage> {
    let normalised = xpm::normalise_xpm(bytes)
        .ok_or_else(|| format!("it is not a {IMAGE_FORMAT_NAMES} file"))?;
    let image = decode_still(XpmDecoder::new(Cursor::new(normalised))?, Orientation::NoTransforms)?;
    Ok(DecodedImage { frames: vec![image], fps: None, is_lossy: false })
}

fn decode_format(format: ImageFormat, bytes: &[u8]) -> DecodeResult<DecodedImage> {
    let (mut frames, fps) = match format {
        ImageFormat::Gif => decode_animation(GifDecoder::new(Cursor::new(bytes))?)?,
        ImageFormat::WebP if WebPDecoder::new(Cursor::new(bytes))?.has_animation() => {
            let mut decoder = WebPDecoder::new(Cursor::new(bytes))?;
            decoder.set_background_color([0; 4].into())?;
            decode_animation(decoder)?
        }
        _ => {
            let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder()?;
            (vec![decode_still(decoder, read_orientation(format, bytes))?], None)
        }
    };
    // Many programs write 32-bit files in these formats, and leave the fourth byte at zero.
    if matches!(format, ImageFormat::Bmp | ImageFormat::Tga)
        && frames[0].pixels().all(|pixel| pixel[3] == 0)
    {
        frames[0].pixels_mut().for_each(|pixel| pixel[3] = u8::MAX);
    }
    let is_lossy = format == ImageFormat::Jpeg
        || format == ImageFormat::WebP
            && metadata::iter_webp_chunks(bytes).any(|chunk| chunk.starts_with(b"VP8 "));
    Ok(DecodedImage { frames, fps, is_lossy })
}

/// Returns the EXIF orientation of a JPEG or WebP file. Invalid EXIF data is ignored.
fn read_orientation(format: ImageFormat, bytes: &[u8]) -> Orientation {
    let read =
        || ImageReader::with_format(Cursor::new(bytes), format).into_decoder()?.orientation();
    match format {
        ImageFormat::Jpeg | ImageFormat::WebP => read().unwrap_or(Orientation::NoTransforms),
        _ => Orientation::NoTransforms,
    }
}

fn decode_still(decoder: impl ImageDecoder, orientation: Orientation) -> DecodeResult<RgbaImage> {
    check_dimensions(&decoder)?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    Ok(image.into_rgba8())
}

fn decode_animation<'a>(
    mut decoder: impl ImageDecoder + AnimationDecoder<'a>,
) -> DecodeResult<(Vec<RgbaImage>, Option<f32>)> {
    check_dimensions(&decoder)?;
    // A GIF frame may be larger than the canvas.
    let mut limits = Limits::default();
    limits.max_alloc = Some(MAX_DECODER_BYTES);
    decoder.set_limits(limits)?;
    animation::collect_frames(decoder.into_frames())
}

fn check_dimensions(decoder: &impl ImageDecoder) -> Result<(), String> {
    let (width, height) = decoder.dimensions();
    if width.max(height) > IMAGE_SIDE || width.min(height) == 0 {
        let limit = format!("1x1 to {IMAGE_SIDE}x{IMAGE_SIDE}");
        return Err(format!("it is {width}x{height}, and the limit is {limit}"));
    }
    Ok(())
}
