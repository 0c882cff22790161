//! Fits a published game's title into the logo.

use glam::{IVec2, Vec2};

use super::{
    LARGE_CAP_HEIGHT, large_font::build_text_stencil, measure_large_text, stencil::Stencil,
};
use crate::art::canvas::Type;

/// Maximum magnification of the large font.
const MAX_ZOOM: f32 = 3.0;
const MAX_LINE_COUNT: usize = 3;
/// Distance between baselines, in pixels of the large font.
const LINE_PITCH: i32 = LARGE_CAP_HEIGHT + 6;

/// Returns `title` as a stencil of `size` pixels, wrapped and magnified to fill `area` pixels. The
/// centre of the last baseline is at `anchor`. Text past three lines is omitted.
pub(super) fn build_title_stencil(title: &str, size: IVec2, anchor: IVec2, area: Vec2) -> Stencil {
    let compute_zoom = |lines: &[&str]| {
        let width = lines.iter().map(|line| measure_large_text(line) + 2).max().unwrap_or(1);
        let extent = IVec2::new(width, lines.len() as i32 * LINE_PITCH).as_vec2();
        (area / extent).min_element().min(MAX_ZOOM)
    };
    let style = Type::new(crate::colour::Rgb::WHITE);
    let max_width = (area.x / 2.3) as i32;
    let longest_word = title.split(' ').map(|word| style.width(word)).max().unwrap_or(0);
    let lines = (longest_word.clamp(1, max_width)..=max_width)
        .map(|width| style.wrap(title, width).take(MAX_LINE_COUNT + 1).collect::<Vec<_>>())
        .filter(|lines| lines.len() <= MAX_LINE_COUNT)
        .max_by(|first, second| compute_zoom(first).total_cmp(&compute_zoom(second)))
        .unwrap_or_else(|| style.wrap(title, max_width).take(MAX_LINE_COUNT).collect());
    // Half steps keep the strokes even, because the large font doubles its pixels.
    let zoom = (compute_zoom(&lines) * 2.0).floor().max(2.0) / 2.0;
    let stencils: Vec<(Stencil, IVec2)> =
        lines.iter().rev().map(|line| build_text_stencil(line)).collect();
    Stencil::new(size, |position| {
        let offset = ((position - anchor).as_vec2() / zoom).floor().as_ivec2();
        (0..).zip(&stencils).any(|(index, (stencil, origin))| {
            stencil.contains_pixel(*origin + offset + IVec2::Y * index * LINE_PITCH)
        })
    })
}
