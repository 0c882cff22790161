//! Draws the keep for the logo and the ending screen.

use glam::{IVec2, UVec2, Vec2};

use super::{
    DUSK, GOLD, RED, SLATE, hash_noise, iter_pixels, sample_ramp, sample_ramp_dithered,
    stencil::Stencil,
};
use crate::{art::canvas::Canvas, hud::style::INK};

/// Each tower's (centre x, half width, height), ordered back to front.
const TOWERS: [(f32, f32, f32); 6] = [
    (0.0, 58.0, 36.0),
    (0.0, 13.0, 74.0),
    (-27.0, 9.0, 58.0),
    (27.0, 9.0, 58.0),
    (-54.0, 8.0, 46.0),
    (54.0, 8.0, 46.0),
];

/// Draws the keep at `scale`, with the centre of its base at `base_centre`.
pub(super) fn draw_keep(canvas: &mut Canvas, base_centre: Vec2, scale: f32) {
    let to_canvas =
        |x: f32, height: f32| (base_centre + Vec2::new(x, -height) * scale).round().as_ivec2();
    let pole = to_canvas(0.0, 90.0);
    canvas.fill(pole, IVec2::new(1, to_canvas(0.0, 70.0).y - pole.y), INK);
    for x in 1..(15.0 * scale) as i32 {
        let (wave, remaining) = ((x as f32 / scale * 0.55).sin(), 1.0 - x as f32 / scale / 17.0);
        let top = pole + IVec2::new(x, (wave * 1.2 + (1.0 - remaining) * 3.0 * scale) as i32);
        let flag_column_size = IVec2::new(1, (remaining * 7.0 * scale) as i32 + 1);
        canvas.fill(top - IVec2::Y, flag_column_size + IVec2::new(1, 2), INK);
        canvas.fill(top, flag_column_size, sample_ramp(GOLD, 0.7 + wave * 0.15));
    }
    for (centre_x, half_width, height) in TOWERS {
        let (origin, end) = (
            to_canvas(centre_x - half_width - 2.0, height),
            to_canvas(centre_x + half_width + 2.0, 0.0),
        );
        draw_tower(canvas, origin, end - origin, scale);
        if half_width < 20.0 {
            draw_window(
                canvas,
                to_canvas(centre_x, height - 15.0),
                (half_width * scale / 4.5) as i32,
            );
        }
    }
}

fn draw_tower(canvas: &mut Canvas, origin: IVec2, size: IVec2, scale: f32) {
    let to_pixels = |length: f32| ((length * scale).round() as i32).max(1);
    let (crenel_size, parapet, overhang) = (to_pixels(4.0), to_pixels(10.0), to_pixels(2.0));
    let segment_count = ((size.x / crenel_size) | 1).max(3);
    let outline = Stencil::new(size, |position| match position.y {
        y if y < crenel_size => position.x * segment_count / size.x % 2 == 0,
        y if y < parapet => true,
        _ => (overhang..size.x - overhang).contains(&position.x),
    });
    outline.draw_outline(canvas, origin, [IVec2::ONE; 2], INK);
    for position in outline.iter_set_pixels() {
        let staggered_x = position.x + position.y / 3 * 3;
        let is_mortar = position.y % 3 == 2 || staggered_x % 6 == 0;
        let stone_noise = if is_mortar {
            -0.08
        } else {
            hash_noise(IVec2::new(staggered_x / 6, position.y / 3)) * 0.1
        };
        let side_shading = 0.36 - 0.3 * position.x as f32 / size.x as f32;
        let overhang_shadow = if (parapet..parapet + 2).contains(&position.y) { -0.2 } else { 0.0 };
        let base_shadow = ((position.y - size.y) as f32 / scale / 40.0 + 1.0).max(0.0) * 0.25;
        let colour = match outline.contains_pixel(position - IVec2::Y) {
            true => sample_ramp(SLATE, side_shading + stone_noise + overhang_shadow - base_shadow),
            false => sample_ramp(RED, 0.85),
        };
        canvas.dot(origin + position, colour);
    }
}

fn draw_window(canvas: &mut Canvas, top: IVec2, half_width: i32) {
    let size = IVec2::new(2 * half_width.max(1), 3 * half_width + 3);
    let origin = top - IVec2::X * size.x / 2;
    let arch =
        Stencil::new(size, |position| position.y > 0 || (1..size.x - 1).contains(&position.x));
    arch.draw_outline(canvas, origin, [IVec2::ONE; 2], INK);
    for position in arch.iter_set_pixels() {
        canvas.dot(
            origin + position,
            sample_ramp(GOLD, 0.6 + 0.4 * position.y as f32 / size.y as f32),
        );
    }
}

/// Renders a sunrise behind the keep on a new canvas of `size` pixels.
pub fn render_dawn_scene(size: UVec2) -> Canvas {
    let mut canvas = Canvas::new(size);
    let extent = size.as_vec2();
    let (sun, base_centre) = (extent * Vec2::new(0.7, 0.7), extent * Vec2::new(0.32, 0.88));
    for position in iter_pixels(canvas.size()) {
        let sun_offset = position.as_vec2() - sun;
        let ray = if (sun_offset.to_angle() * 13.0).sin() > 0.2 { 0.06 } else { 0.0 };
        let glow = 0.88 - (sun_offset * Vec2::new(0.45, 1.0)).length() / extent.y * 0.75;
        let brightness = if sun_offset.length() < extent.y * 0.16 { 1.0 } else { glow + ray };
        let is_star = glow < 0.25 && hash_noise(position) == 1.0;
        canvas.dot(
            position,
            sample_ramp_dithered(DUSK, if is_star { 0.9 } else { brightness }, position),
        );
    }
    let draw_ridge = |canvas: &mut Canvas, brightness: f32, height: &dyn Fn(f32) -> f32| {
        for x in 0..canvas.size().x {
            let top = IVec2::new(x, (height(x as f32 / extent.x) * extent.y) as i32);
            canvas.fill(top, IVec2::new(1, canvas.size().y), sample_ramp(DUSK, brightness));
            canvas.dot(top, sample_ramp(DUSK, brightness + 0.17));
        }
    };
    draw_ridge(&mut canvas, 0.42, &|x| {
        0.72 + (x * 14.0).sin().abs() * 0.05 + (x * 47.0).sin() * 0.01
    });
    draw_ridge(&mut canvas, 0.2, &|x| 0.83 + (x * 9.0).cos() * 0.03 + (x * 31.0).sin() * 0.012);
    draw_keep(&mut canvas, base_centre, extent.y / 125.0);
    draw_ridge(&mut canvas, 0.0, &|x| 0.82 + ((x - 0.32) * 1.1).powi(2).min(0.12));
    canvas
}
