//! Draws the logo: the title in gold blackletter over a sword, the keep and a sunburst.

use std::f32::consts::PI;

use glam::{IVec2, Vec2};

use super::{
    GOLD, RED, STEEL, iter_pixels, keep::draw_keep, lettering::build_title_stencil, sample_ramp,
    sample_ramp_dithered, stencil::Stencil,
};
use crate::{art::canvas::Canvas, hud::style::INK, session::GameTitle};

/// The logo's size in pixels at scale 1.
pub const LOGO_SIZE: Vec2 = Vec2::new(290.0, 143.0);
/// The baseline origin of the first glyph.
const BASELINE: Vec2 = Vec2::new(27.0, 114.0);
/// The space for a title other than the built-in one.
const MAX_TITLE_SIZE: Vec2 = Vec2::new(280.0, 84.0);
const BRUSH_OFFSET: Vec2 = Vec2::new(3.6, -2.7);
const SUN_CENTRE: Vec2 = Vec2::new(145.0, 92.0);
const SUN_RADIUS: f32 = 82.0;

/// A glyph's advance width and stroke polylines, with y upwards from the baseline.
type StrokeGlyph = (f32, &'static [&'static [(i8, i8)]]);

const GLYPH_E: StrokeGlyph =
    (27.0, &[&[(21, 7), (12, 1), (4, 7), (4, 23), (14, 30), (21, 20), (5, 12)]]);
const TITLE_GLYPHS: [StrokeGlyph; 7] = [
    (
        55.0,
        &[
            &[(-2, 42), (7, 52), (13, 46), (13, 12), (6, 5)],
            &[(-2, 0), (6, 6), (15, 1), (21, 6)],
            &[(13, 43), (27, 53), (37, 44), (37, 37), (16, 26)],
            &[(23, 29), (30, 25), (39, 5), (44, 1), (50, 6)],
            &[(4, 28), (9, 31)],
        ],
    ),
    (
        33.0,
        &[
            &[(4, 22), (4, 24), (13, 30), (21, 24), (21, 5), (25, 1), (29, 5)],
            &[(20, 20), (4, 11), (4, 6), (10, 1), (20, 8)],
        ],
    ),
    (
        35.0,
        &[
            &[(0, 26), (4, 30), (7, 26), (7, 7), (13, 2), (23, 9)],
            &[(19, 27), (22, 30), (25, 26), (25, -9), (15, -18), (5, -12)],
        ],
    ),
    (
        35.0,
        &[
            &[(13, 50), (5, 43), (5, 5), (8, 1), (11, 4)],
            &[(6, 21), (17, 30), (23, 24), (8, 14)],
            &[(14, 17), (17, 14), (23, 4), (27, 1), (31, 5)],
        ],
    ),
    GLYPH_E,
    GLYPH_E,
    (
        30.0,
        &[
            &[(0, 26), (4, 30), (7, 26), (7, -17), (4, -20)],
            &[(7, 23), (17, 30), (25, 24), (25, 8), (16, 1), (3, 6)],
        ],
    ),
];

/// Renders the logo of the game `title` on a new canvas of `LOGO_SIZE * scale` pixels.
pub fn render_logo(title: &str, scale: f32) -> Canvas {
    let mut canvas = Canvas::new((LOGO_SIZE * scale).as_uvec2());
    draw_sunburst(&mut canvas, scale);
    draw_keep(&mut canvas, Vec2::new(SUN_CENTRE.x, 104.0) * scale, scale);
    draw_sword(&mut canvas, scale);
    let letters = match title {
        GameTitle::BUILT_IN => build_blackletter_stencil(canvas.size(), scale),
        _ => {
            let anchor = (Vec2::new(SUN_CENTRE.x, BASELINE.y) * scale).as_ivec2();
            build_title_stencil(title, canvas.size(), anchor, MAX_TITLE_SIZE * scale)
        }
    };
    draw_title_text(&mut canvas, &letters, scale);
    canvas
}

/// Rasterises the shape defined by `is_inside`, which takes unscaled logo coordinates.
fn rasterise_shape(canvas: &Canvas, scale: f32, is_inside: impl Fn(Vec2) -> bool) -> Stencil {
    Stencil::new(canvas.size(), |position| is_inside((position.as_vec2() + 0.5) / scale))
}

fn draw_sunburst(canvas: &mut Canvas, scale: f32) {
    let is_within_radius = |position: Vec2, radius: f32| {
        position.distance(SUN_CENTRE) < radius && position.y < SUN_CENTRE.y + 26.0
    };
    // Angular distance from the nearest ray: 0 at its centre, 1 midway to the next.
    let ray_distance = |position: Vec2| {
        (((position - SUN_CENTRE).to_angle() / PI * 14.0).rem_euclid(1.0) * 2.0 - 1.0).abs()
    };
    let rim = rasterise_shape(canvas, scale, |position| {
        let spike = if position.y < SUN_CENTRE.y {
            (ray_distance(position) * 22.0 - 13.0).max(0.0)
        } else {
            0.0
        };
        is_within_radius(position, SUN_RADIUS + spike)
            && !is_within_radius(position, SUN_RADIUS - 4.0)
    });
    for position in iter_pixels(canvas.size()) {
        let logo_position = (position.as_vec2() + 0.5) / scale;
        if is_within_radius(logo_position, SUN_RADIUS) {
            let glow = 1.0 - logo_position.distance(SUN_CENTRE - Vec2::Y * 30.0) / SUN_RADIUS;
            let ray = if ray_distance(logo_position) > 0.5 { 0.25 } else { 0.0 };
            let fade = ((logo_position.y - 70.0) / 40.0).clamp(0.0, 1.0);
            canvas.dot(
                position,
                sample_ramp_dithered(RED, (0.1 + glow * 0.8 + ray) * (1.0 - fade), position),
            );
        }
    }
    rim.draw_outline(canvas, IVec2::ZERO, [IVec2::ONE; 2], INK);
    rim.draw_bevelled(canvas, GOLD, 1, |position| 0.55 - position.y as f32 / scale / 400.0);
}

fn draw_sword(canvas: &mut Canvas, scale: f32) {
    const CENTRE_Y: f32 = 128.0;
    let axis_distance = |position: Vec2| (position.y - CENTRE_Y).abs();
    let blade = rasterise_shape(canvas, scale, |position| {
        position.x > 40.0 && axis_distance(position) < ((287.0 - position.x) / 5.0).min(4.5)
    });
    let grip = rasterise_shape(canvas, scale, |position| {
        (10.0..40.0).contains(&position.x) && axis_distance(position) < 3.0
    });
    let hilt = rasterise_shape(canvas, scale, |position| {
        let guard = (position.x - 39.0 - axis_distance(position).powi(2) / 40.0).abs() < 2.6
            && axis_distance(position) < 11.0;
        guard || (position.x - 9.0).abs() + axis_distance(position) < 7.0
    });
    for part in [&blade, &grip, &hilt] {
        part.draw_outline(canvas, IVec2::ZERO, [IVec2::ONE, IVec2::new(1, 2)], INK);
    }
    let specular =
        |position: IVec2| ((position.x + position.y * 2) as f32 / scale / 14.0).sin() * 0.09;
    let is_upper = |position: IVec2| position.y as f32 + 0.5 < CENTRE_Y * scale;
    blade.draw_bevelled(canvas, STEEL, 1, |position| {
        specular(position) + if is_upper(position) { 0.72 } else { 0.42 }
    });
    grip.draw_bevelled(canvas, RED, 1, |position| {
        if (position.x + position.y) % 4 == 0 { 0.15 } else { 0.42 }
    });
    hilt.draw_bevelled(canvas, GOLD, 2, |_| 0.55);
}

fn build_blackletter_stencil(size: IVec2, scale: f32) -> Stencil {
    let mut letters = Stencil::new(size, |_| false);
    let mut cursor = BASELINE;
    for (width, paths) in TITLE_GLYPHS {
        let to_canvas = |(x, y): (i8, i8)| (cursor + Vec2::new(x.into(), (-y).into())) * scale;
        for segment in paths.iter().flat_map(|path| path.windows(2)) {
            letters.add_stroke(to_canvas(segment[0]), to_canvas(segment[1]), BRUSH_OFFSET * scale);
        }
        cursor.x += width;
    }
    letters
}

fn draw_title_text(canvas: &mut Canvas, letters: &Stencil, scale: f32) {
    let extrusion = IVec2::new(1, (3.0 * scale) as i32);
    letters.draw_outline(canvas, IVec2::ZERO, [IVec2::splat(2), extrusion + 2], INK);
    letters.draw_outline(canvas, IVec2::ZERO, [IVec2::ZERO, extrusion], sample_ramp(GOLD, 0.12));
    // Approximate a metallic reflection: a bright sky above a dark horizon.
    letters.draw_bevelled(canvas, GOLD, 2, |position| {
        match BASELINE.y - position.y as f32 / scale {
            height @ 15.0.. => (0.55 + (height - 15.0) / 55.0).min(0.84),
            height => (0.42 + (15.0 - height) / 70.0).min(0.62),
        }
    });
}
