//! Text styles, measurement, wrapping and drawing.

use glam::IVec2;

use super::{
    Canvas,
    font::{get_glyph, iter_clusters},
};
use crate::colour::Rgb;

const SHADOW_COLOUR: Rgb = Rgb::hex(0x0c0a14);

/// Horizontal alignment of a line of text relative to its anchor position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    /// The line starts at the anchor.
    Left,
    /// The line is centred on the anchor.
    Centre,
    /// The line ends at the anchor.
    Right,
}

/// A text style: colour gradient, scale, weight and alignment.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias = "TextStyle")]
pub struct Type {
    /// The gradient colour at the top of a glyph.
    pub colour: Rgb,
    /// The gradient colour at the baseline.
    #[doc(alias = "bottom_colour")]
    pub foot: Rgb,
    /// Canvas pixels per font pixel.
    pub scale: i32,
    /// Whether strokes are one font pixel wider.
    pub bold: bool,
    /// Horizontal alignment.
    pub align: Align,
}

impl Type {
    /// Creates a left-aligned, regular-weight style in one `colour`, at scale 1.
    pub const fn new(colour: Rgb) -> Self {
        Self { colour, foot: colour, scale: 1, bold: false, align: Align::Left }
    }

    /// Returns this style with a vertical gradient that ends in `foot` at the baseline.
    #[doc(alias = "with_gradient")]
    pub const fn fading_to(self, foot: Rgb) -> Self {
        Self { foot, ..self }
    }

    /// Returns this style with the given `scale`.
    pub const fn scaled(self, scale: i32) -> Self {
        Self { scale, ..self }
    }

    /// Returns this style with bold strokes.
    pub const fn bold(self) -> Self {
        Self { bold: true, ..self }
    }

    /// Returns this style with the alignment `align`.
    pub const fn aligned(self, align: Align) -> Self {
        Self { align, ..self }
    }

    /// Returns the line spacing in pixels. Capitals are 7 font pixels tall.
    pub const fn line_height(self) -> i32 {
        11 * self.scale
    }

    /// Returns the width of `text` as one line, in pixels.
    pub fn width(self, text: &str) -> i32 {
        let width = iter_clusters(text)
            .fold(0i32, |sum, (_, cluster)| sum.saturating_add(self.get_advance(cluster)));
        (width - self.scale).max(0)
    }

    /// Wraps `text` into lines at most `width` pixels wide, at word boundaries where possible.
    pub fn wrap(self, text: &str, width: i32) -> impl Iterator<Item = &str> {
        let mut remaining = text.trim_end();
        std::iter::from_fn(move || {
            let mut line_width = -self.scale;
            let overflow = iter_clusters(remaining).find(|&(byte_index, cluster)| {
                line_width += self.get_advance(cluster);
                cluster == "\n" || line_width > width && byte_index > 0
            });
            let end = match overflow {
                None => remaining.len(),
                Some((byte_index, "\n" | " ")) => byte_index,
                Some((byte_index, _)) => {
                    let fitting = &remaining[..byte_index];
                    let after_hyphen = fitting.rfind('-').map(|index| index + 1);
                    fitting.rfind(' ').or(after_hyphen).unwrap_or(byte_index)
                }
            };
            let (line, tail) = remaining.split_at(end);
            let has_line = !remaining.is_empty();
            remaining = tail.strip_prefix(['\n', ' ']).unwrap_or(tail);
            has_line.then_some(line)
        })
    }

    fn get_advance(self, cluster: &str) -> i32 {
        match get_glyph(cluster).width {
            0 => 0,
            width => (width + 1 + i32::from(self.bold)) * self.scale,
        }
    }
}

impl Canvas {
    /// Draws one line of `text` with a drop shadow. `position.y` is the top of the capitals.
    #[doc(alias = "draw_text")]
    pub fn text(&mut self, position: IVec2, text: &str, style: Type) {
        let align_offset = style.width(text) * style.align as i32 / 2;
        let row_colours: [Rgb; 7] =
            std::array::from_fn(|row| style.colour.mix(style.foot, row as f32 / 6.0));
        for is_shadow in [true, false] {
            let mut cursor = position - IVec2::X * align_offset + i32::from(is_shadow);
            for (_, cluster) in iter_clusters(text) {
                if cursor.x >= self.size().x {
                    break;
                }
                let glyph = get_glyph(cluster);
                for offset in glyph.iter_pixels() {
                    // Bold keeps the one-pixel gaps in accents, or a diaeresis would be a macron.
                    let is_widened = style.bold
                        && (offset.y > 0
                            || !glyph.contains_pixel(offset + IVec2::X * 2)
                            || glyph.contains_pixel(offset + IVec2::X));
                    let pixel_size = IVec2::new(1 + i32::from(is_widened), 1) * style.scale;
                    let colour = if is_shadow {
                        SHADOW_COLOUR
                    } else {
                        row_colours[offset.y.clamp(0, 6) as usize]
                    };
                    match pixel_size {
                        IVec2::ONE => self.dot(cursor + offset, colour),
                        _ => self.fill(cursor + offset * style.scale, pixel_size, colour),
                    }
                }
                cursor.x += style.get_advance(cluster);
            }
        }
    }
}
