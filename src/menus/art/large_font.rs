//! The large font: the pixel font scaled 2x, with smoothed corners and thickened stems.

use glam::IVec2;

use super::stencil::Stencil;
use crate::{
    art::canvas::{
        Canvas, Type,
        font::{get_glyph, iter_clusters},
    },
    colour::Rgb,
    hud::style::INK,
};

/// Height of a capital letter, in pixels.
pub const LARGE_CAP_HEIGHT: i32 = 14;
/// Rows of the small font above the capitals, which accents can occupy.
const ACCENT_ROWS: i32 = 4;
const BASE_STYLE: Type = Type::new(Rgb::WHITE);

/// Returns the width of one line of `text`, in pixels.
pub fn measure_large_text(text: &str) -> i32 {
    2 * BASE_STYLE.width(text) + iter_clusters(text).count() as i32
}

/// Draws one line of `text` in the colours of `style`. `position` is the top centre of the
/// capitals.
pub fn draw_large_text(canvas: &mut Canvas, position: IVec2, text: &str, style: Type) {
    let mut cursor = position - IVec2::new(measure_large_text(text) / 2, 2 * ACCENT_ROWS);
    for (_, cluster) in iter_clusters(text) {
        let glyph = build_glyph(cluster);
        glyph.draw_outline(canvas, cursor, [IVec2::ONE, IVec2::new(1, 2)], INK);
        for pixel in glyph.iter_set_pixels() {
            let gradient_fraction =
                ((pixel.y - 2 * ACCENT_ROWS) as f32 / LARGE_CAP_HEIGHT as f32).clamp(0.0, 1.0);
            let edge_highlight = if glyph.contains_pixel(pixel - IVec2::Y) { 0.0 } else { 0.3 };
            canvas.dot(
                cursor + pixel,
                style.colour.mix(style.foot, gradient_fraction * (1.0 - edge_highlight)),
            );
        }
        cursor.x += measure_large_text(cluster) + 2;
    }
}

/// Returns the shape of one line of `text`, and the centre of its baseline in that shape.
pub(super) fn build_text_stencil(text: &str) -> (Stencil, IVec2) {
    let (mut glyphs, mut width) = (Vec::new(), 0);
    for (_, cluster) in iter_clusters(text) {
        glyphs.push((IVec2::X * width, build_glyph(cluster)));
        width += measure_large_text(cluster) + 2;
    }
    let stencil = Stencil::new(IVec2::new(width, 2 * (ACCENT_ROWS + 11)), |position| {
        glyphs.iter().any(|(origin, glyph)| glyph.contains_pixel(position - *origin))
    });
    (stencil, IVec2::new(width / 2, 2 * ACCENT_ROWS + LARGE_CAP_HEIGHT))
}

fn build_glyph(cluster: &str) -> Stencil {
    let glyph = get_glyph(cluster);
    let size = IVec2::new(glyph.width + 2, ACCENT_ROWS + 11);
    let base_glyph =
        Stencil::new(size, |position| glyph.contains_pixel(position - IVec2::Y * ACCENT_ROWS));
    // Fill a quadrant of an empty pixel if it lies in the inner corner of a diagonal.
    let doubled = Stencil::new(size * 2, |position| {
        let (pixel, quadrant) = (position / 2, position % 2 * 2 - 1);
        let is_set = |x, y| base_glyph.contains_pixel(pixel + quadrant * IVec2::new(x, y));
        is_set(0, 0) || is_set(1, 0) && is_set(0, 1) && !is_set(1, 1)
    });
    Stencil::new(size * 2, |position| {
        doubled.contains_pixel(position) || doubled.contains_pixel(position - IVec2::X)
    })
}
