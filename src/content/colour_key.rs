//! Colour keys: the background colour of an image with no transparency of its own.

use image::RgbaImage;
use serde::Deserialize;

use crate::colour::Rgb;

const MAGENTA: Rgb = Rgb::hex(0xff00ff);
/// Default difference allowed in each channel, if compression has altered the colours.
pub(super) const LOSSY_TOLERANCE: u8 = 64;

/// Which colour is made transparent.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub(super) enum ColourKey {
    None,
    /// Magenta, if every pixel is opaque and some have another colour.
    SpriteDefault,
    /// The colour of the top left pixel of the first frame.
    Corner,
    Colour(Rgb),
}

impl TryFrom<String> for ColourKey {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.as_str() {
            "none" => Ok(Self::None),
            "corner" => Ok(Self::Corner),
            _ => text.parse().map(Self::Colour).map_err(|_| {
                format!(
                    "expected a colour such as \"#ff00ff\", \"corner\" or \"none\", found `{text}`"
                )
            }),
        }
    }
}

impl ColourKey {
    /// Makes transparent the pixels of `frames` whose channels are within `tolerance` of the key.
    pub fn apply_to_frames(self, frames: &mut [RgbaImage], tolerance: u8) {
        let is_match = |pixel: &[u8; 4], Rgb([r, g, b]): Rgb| {
            pixel[0].abs_diff(r) <= tolerance
                && pixel[1].abs_diff(g) <= tolerance
                && pixel[2].abs_diff(b) <= tolerance
        };
        let mut pixels = frames.iter().flat_map(|frame| frame.as_raw().as_chunks::<4>().0);
        let key = match self {
            Self::None => None,
            Self::SpriteDefault => (pixels.clone().all(|pixel| pixel[3] == u8::MAX)
                && !pixels.all(|pixel| is_match(pixel, MAGENTA)))
            .then_some(MAGENTA),
            Self::Corner => pixels.next().map(|&[r, g, b, _]| Rgb([r, g, b])),
            Self::Colour(colour) => Some(colour),
        };
        let Some(key) = key else { return };
        for pixel in frames.iter_mut().flat_map(|frame| frame.as_chunks_mut::<4>().0) {
            if is_match(pixel, key) {
                pixel[3] = 0;
            }
        }
    }
}
