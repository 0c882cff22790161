//! The sRGB colour type of data files.

use std::{fmt, str::FromStr};

use glam::Vec3;
use serde::{Deserialize, Serialize};

/// Red, green and blue as sRGB bytes, written `"#rrggbb"`.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(try_from = "String", into = "String")]
pub struct Rgb(pub [u8; 3]);

impl Rgb {
    /// `#000000`.
    pub const BLACK: Self = Self([0; 3]);
    /// `#ffffff`.
    pub const WHITE: Self = Self([255; 3]);

    /// Creates a colour from a `0xRRGGBB` integer, such as `0x707070`.
    #[doc(alias = "from_hex")]
    pub const fn hex(rgb: u32) -> Self {
        let [_, r, g, b] = rgb.to_be_bytes();
        Self([r, g, b])
    }

    /// Returns the RGBA bytes, with alpha 255.
    pub const fn rgba(self) -> [u8; 4] {
        [self.0[0], self.0[1], self.0[2], 255]
    }

    /// Returns the channels normalised to the range 0 to 1.
    #[doc(alias = "to_normalised")]
    pub fn fractions(self) -> Vec3 {
        Vec3::from(self.0.map(f32::from)) / 255.0
    }

    /// Creates a colour from `channels` in the range 0 to 1, rounded to the nearest byte.
    pub fn from_fractions(channels: Vec3) -> Self {
        Self(channels.to_array().map(|channel| (channel * 255.0 + 0.5) as u8))
    }

    /// Returns the mean colour of the opaque pixels of `image`.
    pub fn average(image: &image::RgbaImage) -> Self {
        let opaque = image.pixels().filter(|pixel| pixel[3] >= 128);
        let (sum, count) = opaque.fold(([0u64; 3], 0), |(sum, count), pixel| {
            (std::array::from_fn(|channel| sum[channel] + u64::from(pixel[channel])), count + 1)
        });
        Self(sum.map(|channel| (channel / count.max(1)) as u8))
    }

    /// Interpolates linearly towards `other` by `amount`, from 0 to 1.
    #[doc(alias = "lerp")]
    pub fn mix(self, other: Self, amount: f32) -> Self {
        Self::from_fractions(self.fractions().lerp(other.fractions(), amount))
    }
}

impl FromStr for Rgb {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.trim()
            .strip_prefix('#')
            .filter(|digits| digits.len() == 6 && digits.bytes().all(|b| b.is_ascii_hexdigit()))
            .and_then(|digits| u32::from_str_radix(digits, 16).ok())
            .map(Self::hex)
            .ok_or_else(|| format!("`{text}` is not a colour: write six hex digits, as in #70a0c0"))
    }
}

impl fmt::Display for Rgb {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [r, g, b] = self.0;
        write!(f, "#{r:02x}{g:02x}{b:02x}")
    }
}

impl TryFrom<String> for Rgb {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Rgb> for String {
    fn from(colour: Rgb) -> Self {
        colour.to_string()
    }
}
