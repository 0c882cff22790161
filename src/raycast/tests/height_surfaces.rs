//! Tests of the textures of steps, lintels and the skyline.

use super::fixtures::{
    BLUE, GREEN, GREY, RED, RenderedFrame, TestLevel, build_image, build_noise_image,
    build_room_map, build_solid_style, compute_colour_difference,
};
use crate::{
    colour::Rgb,
    grid::{Heights, Pitch},
    raycast::{CellStyle, Scene, Surface, Texture},
};

fn build_sky_style(wall: Rgb) -> CellStyle {
    CellStyle { ceiling: Surface::Sky, ..build_solid_style(wall, GREY) }
}

#[test]
fn lintel_continues_adjacent_wall_unless_side_is_set() {
    for (side, expected) in [(None, RED), (Some(Texture::from_colour(GREEN)), GREEN)] {
        let level = TestLevel::new("######## #....D.# ########", None, |symbol| match symbol {
            'D' => CellStyle { side: side.clone(), ..build_solid_style(BLUE, GREY) },
            _ => build_solid_style(RED, GREY),
        })
        .with_heights(|cell| Heights { floor: 0.0, ceiling: if cell.x == 5 { 1.0 } else { 3.0 } });
        let scene = level.build_scene(1.5, 1.5, 0.0);
        let frame = RenderedFrame::render_scene(&scene);
        let actual = [0.9, 1.1].map(|height| frame.sample_world_point(&scene, 5.0, 1.5, height));
        assert_eq!(actual, [BLUE, expected]);
    }
}

#[test]
fn tower_shows_above_low_wall_and_outside_cells_are_invisible() {
    let (map, sky) = ("############## #...1...2.333# ##############", Texture::from_colour(BLUE));
    let level = TestLevel::new(map, Some(&sky), |symbol| match symbol {
        '1' => build_sky_style(RED),
        '2' => build_sky_style(GREEN),
        _ => CellStyle { is_outside: symbol == '3', ..build_sky_style(GREY) },
    })
    .with_heights(|cell| {
        let ceiling = match cell.x {
            8 => 3.0,
            10..=12 => 9.0,
            _ => 1.0,
        };
        Heights { floor: 0.0, ceiling }
    });
    let scene = level.build_scene(1.5, 1.5, 0.0);
    let frame = RenderedFrame::render_scene(&scene);
    let actual = [(4.0, 0.95), (4.0, 1.05), (8.0, 2.95), (8.0, 3.05)]
        .map(|(x, height)| frame.sample_world_point(&scene, x, 1.5, height));
    assert_eq!(actual, [RED, GREEN, GREEN, BLUE]);
}

#[test]
fn mipmaps_prevent_aliasing_on_distant_steps() {
    let checkerboard = Texture::from_image(build_image(64, 64, |x, y| {
        Some(if (x + y) % 2 == 0 { Rgb::WHITE } else { Rgb::BLACK })
    }));
    let surface = Surface::Texture(checkerboard.clone());
    let level = TestLevel::new(&build_room_map(40), None, |_| {
        CellStyle::new(checkerboard.clone(), surface.clone(), surface.clone())
    })
    .with_heights(|cell| Heights { floor: cell.x as f32 / 4.0, ceiling: 22.0 });
    let scene = Scene {
        eye_height: 12.0,
        face_shader: Some(&|_, _| glam::Vec3::ONE),
        ..level.build_scene(1.5, 20.3, 7.0)
    };
    let frame = RenderedFrame::render_scene(&scene);
    for (x, y) in (0..frame.size.x).flat_map(|x| (0..frame.size.y).map(move |y| (x, y))) {
        assert!(compute_colour_difference(frame.get_pixel(x, y), GREY) <= 1, "pixel ({x}, {y})");
    }
}

#[test]
fn sky_above_panorama_fades_to_one_colour_without_streaks() {
    let sky = Texture::from_image(build_noise_image(96, 8, 0));
    let flat = TestLevel::new(&build_room_map(3), Some(&sky), |_| build_sky_style(GREY));
    let mut scene = flat.build_scene(2.5, 2.5, 0.0);
    scene.camera.horizon = scene.camera.compute_horizon_offset(Pitch::MAX);
    let frame = RenderedFrame::render_scene(&scene);
    let (top_rows, bottom_rows) = frame.pixels.split_at(frame.pixels.len() / 2);
    assert!(top_rows.iter().all(|&pixel| pixel == top_rows[0]));
    assert!(bottom_rows.iter().any(|&pixel| pixel != top_rows[0]));
}
