//! Tests of lights in levels with heights.

use glam::{UVec2, Vec2, Vec3};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{
    fixtures::{GREY, RenderedFrame, TestLevel, build_image, build_room_map},
    height_reference::{ReferenceScene, Sample},
};
use crate::{
    colour::Rgb,
    grid::{Cell, Heights},
    raycast::{Billboard, Light, Renderer, Scene, Sprite},
};

/// Builds a grey room of 11x11 cells with no ambient light.
fn build_dark_room(get_heights: impl Fn(Cell) -> [f32; 2]) -> TestLevel {
    let mut level = TestLevel::new_grey(&build_room_map(11)).with_heights(|cell| {
        let [floor, ceiling] = get_heights(cell);
        Heights { floor, ceiling }
    });
    level.scenery.atmosphere.ambient = Rgb::BLACK;
    level
}

fn build_light(x: f32, y: f32, height: f32) -> Light {
    Light { position: Vec2::new(x, y), height, colour: Rgb::WHITE, radius: 8.0, intensity: 1.0 }
}

#[test]
fn light_on_steps_walls_and_ceiling_follows_three_dimensional_distance() {
    // The light sees every surface of a stepped bowl from above its centre.
    let get_ring = |cell: Cell| (cell.x - 6).abs().max((cell.y - 6).abs()) as f32;
    let level = build_dark_room(|cell| [get_ring(cell) * 0.25, 6.0]);
    let (light, is_sky) = (build_light(6.5, 6.5, 3.2), level.terrain.tiles().map(|_| false));
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    for size in [(160, 100), (96, 300), (480, 300)].map(UVec2::from).repeat(2) {
        let [x, y, degrees] = [11.0, 11.0, 360.0].map(|max| rng.random_range(2.0..max));
        let mut scene = level.build_scene(x, y, degrees);
        let lights = [light];
        scene.lights = &lights;
        scene.face_shader = Some(&|_, _| Vec3::ONE);
        scene.camera.horizon = rng.random_range(-0.3..0.5);
        let (frame, projection) =
            (RenderedFrame::render_at_size(&scene, size), scene.compute_projection(size));
        let reference = ReferenceScene {
            level: &level,
            is_sky: &is_sky,
            roofs: &is_sky.map(|_| 6.0),
            billboards: &[],
            projection,
            is_grate_opaque: |_| true,
        };
        for x in 0..size.x {
            let column = reference.build_column(f64::from(x) + 0.5);
            for y in 0..size.y {
                let Sample::Surface(hit) = column.trace_ray(f64::from(y) + 0.5) else {
                    panic!("the room is closed")
                };
                let position =
                    projection.position + projection.compute_ray(x as usize) * hit.depth as f32;
                let distance = position
                    .extend(hit.height as f32)
                    .distance(light.position.extend(light.height));
                let expected = 128.0 * (1.0 - (distance / light.radius).powi(2)).max(0.0).powi(2);
                let actual = f32::from(frame.get_pixel(x, y).0[0]);
                assert!(
                    (actual - expected).abs() <= 7.0,
                    "pixel ({x}, {y}) of {size} is {actual}, expected {expected} at {hit:?}"
                );
            }
        }
    }
}

/// Returns the brightness of the floor behind a low wall, and of the far wall above it.
fn measure_shadow(renderer: &mut Renderer, level: &TestLevel, light_height: f32) -> [u8; 2] {
    let lights = [build_light(7.5, 6.5, light_height)];
    let scene = Scene { lights: &lights, eye_height: 1.5, ..level.build_scene(11.2, 1.2, 90.0) };
    let frame = RenderedFrame::render_with_renderer(renderer, &scene, UVec2::new(240, 150));
    [(10.9, 0.0), (12.0, 3.5)]
        .map(|(x, height)| frame.sample_world_point(&scene, x, 6.5, height).0[0])
}

#[test]
fn low_wall_shadows_floor_behind_it_until_light_rises_or_wall_sinks() {
    let mut level = build_dark_room(|cell| [if cell.x == 9 { 1.0 } else { 0.0 }, 5.0]);
    let renderer = &mut Renderer::default();
    let [floor, wall] = measure_shadow(renderer, &level, 0.5);
    assert!(floor == 0 && wall > 20, "floor {floor}, wall {wall}");
    assert!(measure_shadow(renderer, &level, 4.5)[0] > 20);

    for cell in (1..12).map(|y| Cell::new(9, y)) {
        level.terrain.set_heights(cell, Heights { floor: 0.0, ceiling: 5.0 });
        level.heightmap.as_mut().unwrap().update_cell(&level.terrain, &level.scenery, cell);
    }
    assert!(measure_shadow(renderer, &level, 0.5)[0] > 60);
}

#[test]
fn sprite_is_lit_at_its_own_height() {
    let level = build_dark_room(|_| [0.0, 12.0]);
    let sprite = Sprite::new(&build_image(1, 1, |_, _| Some(GREY)));
    let lights = [build_light(10.5, 6.5, 0.5)];
    let billboards = [0.0, 4.0, 8.0]
        .map(|elevation| Billboard { elevation, ..Billboard::new(Vec2::new(10.5, 6.5), &sprite) });
    let scene = Scene {
        lights: &lights,
        billboards: &billboards,
        eye_height: 4.5,
        ..level.build_scene(1.2, 6.5, 0.0)
    };
    let frame = RenderedFrame::render_scene(&scene);
    for (height, expected) in [(0.5, 128), (4.5, 72), (8.5, 0)] {
        let actual = frame.sample_world_point(&scene, 10.5, 6.5, height).0[0];
        assert!(actual.abs_diff(expected) <= 2, "brightness {actual} at height {height}");
    }
}
