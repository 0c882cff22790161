//! Removes comments and metadata from image files, since they may name an author or a location.

use image::{ImageFormat, metadata::Orientation};

use super::{decode_image, detect_format, encode_png, read_orientation, xpm::normalise_xpm};

/// Returns an image file that decodes to the same frames as `bytes`, read from `path`, and holds
/// nothing else. Returns `None` if `bytes` is not an image.
pub(in crate::content) fn strip_metadata(path: &str, bytes: &[u8]) -> Option<Vec<u8>> {
    let Some(format) = detect_format(path, bytes) else { return normalise_xpm(bytes) };
    let exif = build_exif(read_orientation(format, bytes));
    match format {
        ImageFormat::Png => strip_png(bytes),
        ImageFormat::Jpeg => strip_jpeg(bytes, exif),
        ImageFormat::WebP => Some(strip_webp(bytes, exif)),
        ImageFormat::Gif => strip_gif(bytes),
        // BMP and TGA allow data between their sections, and are seldom compressed.
        _ => decode_image(path, bytes).ok().as_ref().map(encode_png),
    }
}

/// Returns EXIF data whose only field is `orientation`, or `None` if that is the default.
fn build_exif(orientation: Orientation) -> Option<Vec<u8>> {
    const HEADER_AND_TAG: &[u8] = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0";
    (orientation != Orientation::NoTransforms)
        .then(|| [HEADER_AND_TAG, &[orientation.to_exif()], &[0; 6]].concat())
}

fn strip_png(bytes: &[u8]) -> Option<Vec<u8>> {
    let (signature, mut chunks) = bytes.split_at_checked(8)?;
    let mut stripped = signature.to_vec();
    while let Some(&length) = chunks.first_chunk()
        && let Some(chunk) =
            chunks.split_off(..(u32::from_be_bytes(length) as usize).saturating_add(12))
    {
        if matches!(&chunk[4..8], b"IHDR" | b"PLTE" | b"tRNS" | b"IDAT" | b"IEND") {
            stripped.extend(chunk);
        }
    }
    Some(stripped)
}

fn strip_jpeg(bytes: &[u8], exif: Option<Vec<u8>>) -> Option<Vec<u8>> {
    const END_OF_IMAGE: u8 = 0xd9;
    const START_OF_SCAN: u8 = 0xda;
    /// Size of an `APP0` or `APP14` segment with no thumbnail. They identify the colour space.
    const MAX_COLOUR_SEGMENT_BYTES: usize = 18;
    // In scan data, 0xff is followed by a stuffed zero, a restart marker or padding.
    let find_marker = |data: &[u8]| {
        data.windows(2)
            .position(|pair| pair[0] == 0xff && !matches!(pair[1], 0 | 0xd0..=0xd7 | 0xff))
    };
    let (signature, mut rest) = bytes.split_at_checked(2)?;
    let mut stripped = signature.to_vec();
    if let Some(exif) = exif {
        stripped.extend([&[0xff, 0xe1, 0, exif.len() as u8 + 8][..], b"Exif\0\0", &exif].concat());
    }
    while let Some(offset) = find_marker(rest)
        && let [_, marker, high, low, ..] = rest[offset..]
        && marker != END_OF_IMAGE
        && let Some((segment, remainder)) =
            rest[offset..].split_at_checked(2 + usize::from(u16::from_be_bytes([high, low])))
    {
        rest = remainder;
        match marker {
            0xe0 | 0xee if segment.len() <= MAX_COLOUR_SEGMENT_BYTES => stripped.extend(segment),
            0xe0..=0xef | 0xfe => {}
            _ => stripped.extend(segment),
        }
        if marker == START_OF_SCAN {
            stripped.extend(rest.split_off(..find_marker(rest).unwrap_or(rest.len()))?);
        }
    }
    stripped.extend([0xff, END_OF_IMAGE]);
    Some(stripped)
}

/// Iterates over the top-level chunks of a WebP file, each with its header and padding.
pub(super) fn iter_webp_chunks(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = bytes.get(12..).unwrap_or_default();
    std::iter::from_fn(move || {
        let length = u32::from_le_bytes(*rest.get(4..)?.first_chunk()?) as usize;
        rest.split_off(..length.saturating_add(8 + length % 2).min(rest.len()))
    })
}

fn strip_webp(bytes: &[u8], exif: Option<Vec<u8>>) -> Vec<u8> {
    const ALPHA_AND_ANIMATION_FLAGS: u8 = 0x12;
    const EXIF_FLAG: u8 = 0x08;
    let mut body = b"WEBP".to_vec();
    for chunk in iter_webp_chunks(bytes) {
        match chunk.split_at(4) {
            (b"VP8X", [_, _, _, _, flags, rest @ ..]) => {
                let flags =
                    flags & ALPHA_AND_ANIMATION_FLAGS | exif.as_ref().map_or(0, |_| EXIF_FLAG);
                body.extend([&chunk[..8], &[flags], rest].concat());
            }
            (b"VP8 " | b"VP8L" | b"ALPH" | b"ANIM" | b"ANMF", _) => body.extend(chunk),
            _ => {}
        }
    }
    let build_chunk =
        |tag: &[u8], data: &[u8]| [tag, &(data.len() as u32).to_le_bytes(), data].concat();
    body.extend(exif.iter().flat_map(|exif| build_chunk(b"EXIF", exif)));
    build_chunk(b"RIFF", &body)
}

fn strip_gif(bytes: &[u8]) -> Option<Vec<u8>> {
    let get_palette_bytes = |flags: u8| if flags & 0x80 == 0 { 0 } else { 6 << (flags & 7) };
    let (header, mut rest) = bytes.split_at_checked(13 + get_palette_bytes(*bytes.get(10)?))?;
    let mut stripped = header.to_vec();
    loop {
        // Of the extensions, only graphic control (0xf9) affects the frames.
        let (mut length, is_needed) = match *rest {
            [b'!', label, ..] => (2, label == 0xf9),
            [b',', _, _, _, _, _, _, _, _, flags, ..] => (11 + get_palette_bytes(flags), true),
            _ => break,
        };
        while let Some(&sub_block_length @ 1..) = rest.get(length) {
            length += 1 + usize::from(sub_block_length);
        }
        let block = rest.split_off(..rest.len().min(length + 1))?;
        if is_needed {
            stripped.extend(block);
        }
    }
    stripped.push(b';');
    Some(stripped)
}
