//! The output must not depend on the instruction set, the thread count or earlier frames, and
//! extreme inputs must still render.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
};

use fearless_simd::Level;
use glam::{UVec2, Vec2};

use super::fixtures::{RenderedFrame, TestLevel, VIEW_SIZE, build_noise_image};
use crate::{
    colour::Rgb,
    grid::Heights,
    raycast::{Atmosphere, Billboard, CellStyle, Light, Renderer, Scene, Sprite, Surface, Texture},
};

/// Runs `test` on a scene with every feature in view: first flat, then with heights.
fn run_with_full_scene(test: impl Fn(Scene)) {
    let texture = |seed| Texture::from_image(build_noise_image(64, 64, seed));
    let mut cutout_image = build_noise_image(48, 64, 0);
    cutout_image.pixels_mut().for_each(|texel| texel[3] = texel[1]);
    let map = "########### #..,.#....# #.,,.|..|.# #....D..,.# #..1.#....# ###########";
    let mut level = TestLevel::new(map, Some(&texture(1)), |symbol| {
        let face =
            if symbol == '|' { Texture::from_image(cutout_image.clone()) } else { texture(2) };
        let ceiling = if symbol == ',' { Surface::Sky } else { Surface::Colour(Rgb::WHITE) };
        CellStyle::new(face, Surface::Texture(texture(symbol as u32)), ceiling)
    });
    level.terrain.set_door_progress([5, 3].into(), 0.6);
    let (fog_colour, ambient) = (Rgb::hex(0x102030), Rgb::hex(0x607080));
    level.scenery.atmosphere = Atmosphere { fog_colour, ambient, ..Default::default() };
    let sprite = Sprite::new(&cutout_image);
    let positions = [(2.5, 3.2), (4.0, 2.0), (7.0, 2.5), (9.5, 3.5)].map(Vec2::from);
    let colour = Rgb::hex(0xffa060);
    let billboards = positions.map(|position| Billboard::new(position, &sprite));
    let lights = positions.map(|position| Light {
        position,
        height: 0.5,
        colour,
        radius: 4.0,
        intensity: 1.2,
    });
    for has_heights in [false, true] {
        if has_heights {
            level = level.with_heights(|cell| Heights {
                floor: ((cell.x * 3 + cell.y) % 4 - 2) as f32 / 8.0,
                ceiling: 1.0 + ((cell.x + cell.y * 2) % 3) as f32 * 0.7,
            });
        }
        test(Scene {
            billboards: &billboards,
            lights: &lights,
            ..level.build_scene(1.3, 2.7, 3.0)
        });
    }
}

#[cfg(target_arch = "x86_64")]
fn list_instruction_sets() -> Vec<Level> {
    let best = Level::new();
    let older = [best.as_sse4_2().map(Level::Sse4_2), best.as_avx2().map(Level::Avx2)];
    older.into_iter().flatten().chain([Level::baseline(), best]).collect()
}

#[cfg(not(target_arch = "x86_64"))]
fn list_instruction_sets() -> Vec<Level> {
    vec![Level::baseline(), Level::new()]
}

#[test]
fn output_is_identical_for_every_instruction_set() {
    run_with_full_scene(|scene| {
        for size in [UVec2::new(161, 99), VIEW_SIZE, UVec2::new(640, 720)] {
            let expected = RenderedFrame::render_at_size(&scene, size);
            for level in list_instruction_sets() {
                let mut renderer = Renderer::default();
                renderer.set_instruction_set(level);
                assert!(
                    RenderedFrame::render_with_renderer(&mut renderer, &scene, size) == expected,
                    "{level:?} at {size}"
                );
            }
        }
    });
}

#[test]
fn output_is_identical_for_every_thread_count() {
    run_with_full_scene(|scene| {
        let mut renderer = Renderer::default();
        let frames = [1, 2, 3, 8, 0].map(|thread_count| {
            renderer.set_max_threads(thread_count);
            RenderedFrame::render_with_renderer(&mut renderer, &scene, UVec2::new(1918, 1080))
        });
        assert!(frames.iter().all(|frame| *frame == frames[0]));
    });
}

#[test]
fn reused_renderer_matches_new_renderer_after_resize() {
    run_with_full_scene(|mut scene| {
        let mut renderer = Renderer::default();
        for size in
            [(1, 1), (7680, 9), (3, 4320), (160, 100), (9, 7), (8, 8), (9, 0), (0, 9), (7, 16)]
        {
            for horizon in [0.0, -0.5, 0.37, 9.0] {
                scene.camera.horizon = horizon;
                let expected = RenderedFrame::render_at_size(&scene, size.into());
                assert!(
                    RenderedFrame::render_with_renderer(&mut renderer, &scene, size.into())
                        == expected,
                    "{size:?}"
                );
            }
        }
    });
}

#[test]
fn renderer_fills_frame_for_non_finite_and_extreme_inputs() {
    run_with_full_scene(|scene| {
        let draw = |scene: &Scene| RenderedFrame::render_at_size(scene, UVec2::new(64, 40));
        for extreme_value in [f32::NAN, f32::INFINITY, -1e30, 3e9, 1e-30, 0.0, -1.0, 5.0] {
            let (light, billboard, camera) = (scene.lights[0], scene.billboards[0], scene.camera);
            let lights = [
                Light { position: Vec2::new(extreme_value, 2.0), ..light },
                Light { height: extreme_value, ..light },
                Light { radius: extreme_value, ..light },
                Light { intensity: extreme_value, ..light },
            ];
            let billboards = [
                Billboard { position: Vec2::new(extreme_value, 2.0), ..billboard },
                Billboard { scale: extreme_value, ..billboard },
                Billboard { elevation: extreme_value, ..billboard },
            ];
            draw(&Scene { lights: &lights, billboards: &billboards, time: extreme_value, ..scene });
            draw(&Scene { eye_height: extreme_value, ..scene });
            let mut cameras = [camera; 4];
            cameras[0].position.x = extreme_value;
            cameras[1].direction = Vec2::splat(extreme_value);
            cameras[2].field_of_view = extreme_value;
            cameras[3].horizon = extreme_value;
            for camera in cameras {
                draw(&Scene { camera, ..scene });
            }
        }
    });
}

thread_local! {
    static ALLOCATION_COUNT: Cell<usize> = const { Cell::new(0) };
}

struct CountingAllocator;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATION_COUNT.set(ALLOCATION_COUNT.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[test]
fn renderer_does_not_allocate_after_warm_up() {
    run_with_full_scene(|mut scene| {
        let (mut renderer, mut pixels) = (Renderer::default(), vec![0; 480 * 300]);
        let mut count_allocations_per_rotation = || {
            let initial_count = ALLOCATION_COUNT.get();
            for step in 0..12 {
                scene.camera.direction = Vec2::from_angle(step as f32 / 2.0);
                renderer.draw_scene(&scene, &mut pixels, VIEW_SIZE);
            }
            ALLOCATION_COUNT.get() - initial_count
        };
        assert!(count_allocations_per_rotation() > 0);
        assert_eq!(count_allocations_per_rotation(), 0);
    });
}
