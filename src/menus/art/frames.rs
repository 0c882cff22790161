//! Draws the menu panel and its decorations.

use glam::IVec2;

use super::{GOLD, RED, SLATE, hash_noise, iter_pixels, sample_ramp};
use crate::{
    art::canvas::Canvas,
    colour::Rgb,
    hud::style::{BRASS, DARK_BRASS, DIM, INK, IRON},
};

const BRICK_SIZE: IVec2 = IVec2::new(30, 13);

/// Draws a dark brick panel with a brass border.
pub fn draw_panel(canvas: &mut Canvas, origin: IVec2, size: IVec2) {
    canvas.veil(origin + 4, size, INK, 0.5);
    canvas.fill(origin, size, IRON.mix(INK, 0.5));
    for cell in iter_pixels(size / BRICK_SIZE + IVec2::new(2, 1)) {
        let start = cell * BRICK_SIZE - IVec2::X * (cell.y % 2 * BRICK_SIZE.x / 2);
        let (brick_min, brick_max) = (start.max(IVec2::ZERO), (start + BRICK_SIZE - 1).min(size));
        let brick_colour = IRON.mix(INK, 0.35 * hash_noise(cell));
        canvas.fill(origin + brick_min, brick_max - brick_min, brick_colour);
        canvas.fill(
            origin + brick_min,
            (brick_max - brick_min).min(IVec2::new(BRICK_SIZE.x, 1)),
            brick_colour.mix(DIM, 0.13),
        );
    }
    let (light, dark) = (sample_ramp(GOLD, 0.7), sample_ramp(GOLD, 0.25));
    let middle = BRASS.mix(DARK_BRASS, 0.45);
    for (inset, (top, bottom)) in
        (0..).zip([(INK, INK), (light, dark), (middle, middle), (dark, light), (INK, INK)])
    {
        canvas.bevel(origin + inset, size - 2 * inset, top, bottom);
    }
    for corner_index in iter_pixels(IVec2::splat(2)) {
        let ornament_origin = origin - 2 + corner_index * (size - 6);
        canvas.fill(ornament_origin, IVec2::splat(10), middle);
        canvas.bevel(ornament_origin, IVec2::splat(10), INK, INK);
        canvas.bevel(ornament_origin + 1, IVec2::splat(8), light, dark);
        canvas.fill(ornament_origin + 3, IVec2::splat(4), sample_ramp(RED, 0.5));
        canvas.bevel(
            ornament_origin + 3,
            IVec2::splat(4),
            sample_ramp(RED, 0.8),
            sample_ramp(RED, 0.2),
        );
    }
}

/// Draws a red heading banner with forked tails.
pub fn draw_ribbon(canvas: &mut Canvas, origin: IVec2, size: IVec2) {
    const TAIL_LENGTH: i32 = 16;
    /// Overlap between each tail and the banner, in pixels.
    const TAIL_OVERLAP: i32 = 8;
    for y in 0..size.y - 2 {
        let centre_distance = (2 * y + 3 - size.y).abs() / 2;
        let tail_length = TAIL_LENGTH - (size.y / 2 - centre_distance) * 2 / 3;
        let is_border = centre_distance > size.y / 2 - 3;
        let colour = if y == 0 {
            INK
        } else if is_border {
            DARK_BRASS
        } else {
            sample_ramp(RED, 0.25)
        };
        for left in [-tail_length, size.x - TAIL_OVERLAP] {
            let (start, width) = (origin + IVec2::new(left, y + 4), tail_length + TAIL_OVERLAP);
            canvas.fill(start - IVec2::X, IVec2::new(width + 2, 2), INK);
            canvas.fill(start, IVec2::new(width, 1), colour);
        }
    }
    for y in 0..size.y {
        let colour = match y {
            1 => sample_ramp(GOLD, 0.7),
            _ if y == size.y - 2 => sample_ramp(GOLD, 0.35),
            _ => sample_ramp(RED, 0.5 - 0.28 * y as f32 / size.y as f32),
        };
        canvas.fill(origin + IVec2::Y * y, IVec2::new(size.x, 1), colour);
    }
    canvas.bevel(origin, size, INK, INK);
}

/// Draws the selected row's background, which fades out at both ends.
pub fn draw_highlight(canvas: &mut Canvas, origin: IVec2, size: IVec2) {
    for x in 0..size.x {
        let opacity = ((x.min(size.x - 1 - x) / 3 + 1) as f32 / 7.0).min(1.0);
        let top = origin + IVec2::X * x;
        canvas.veil(top, IVec2::new(1, size.y), sample_ramp(RED, 0.25), opacity);
        canvas.veil(top, IVec2::ONE, sample_ramp(RED, 0.5), opacity);
        canvas.veil(top + IVec2::Y * (size.y - 1), IVec2::ONE, sample_ramp(RED, 0.42), opacity);
    }
}

/// Draws a progress bar filled to `fraction` (0 to 1) of its width.
pub fn draw_progress_bar(canvas: &mut Canvas, origin: IVec2, size: IVec2, fraction: f32) {
    canvas.fill(origin, size, INK);
    canvas.bevel(origin, size, Rgb::BLACK, DIM);
    let fill_width = ((size.x - 2) as f32 * fraction.clamp(0.0, 1.0)).round() as i32;
    for y in 1..size.y - 1 {
        let colour = sample_ramp(GOLD, 0.95 - 0.75 * y as f32 / size.y as f32);
        canvas.fill(origin + IVec2::new(1, y), IVec2::new(fill_width, 1), colour);
    }
}

/// Draws a portcullis pattern in place of a missing image.
pub fn draw_image_placeholder(canvas: &mut Canvas, origin: IVec2, size: IVec2) {
    for position in iter_pixels(size) {
        let (tile_x, tile_y) = ((position.x + 10) % 16, (position.y + 10) % 20);
        let brightness = match (tile_x, tile_y) {
            (1..=2, 1..=2) => 0.42,
            (0, _) => 0.25,
            (1..=2, _) | (4.., 0) => 0.17,
            (3, _) | (_, 1..=2) => 0.08,
            _ => continue,
        };
        canvas.dot(origin + position, sample_ramp(SLATE, brightness));
    }
}

/// Draws a horizontal line of `width` pixels with a diamond at its centre.
pub fn draw_separator(canvas: &mut Canvas, start: IVec2, width: i32) {
    canvas.fill(start, IVec2::new(width, 1), DARK_BRASS);
    canvas.fill(start + IVec2::Y, IVec2::new(width, 1), INK);
    for offset in iter_pixels(IVec2::new(9, 5)).map(|position| position - IVec2::new(4, 2)) {
        if offset.x.abs() + 2 * offset.y.abs() <= 4 {
            canvas.dot(start + IVec2::X * (width / 2) + offset, BRASS);
        }
    }
}
