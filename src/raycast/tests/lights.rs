//! Coloured lights and their shadows.

use glam::Vec2;

use super::fixtures::{
    GREY, RED, RenderedFrame, TestLevel, VIEW_SIZE, build_image, build_room_map,
    compute_colour_difference,
};
use crate::{
    colour::Rgb,
    grid::Cell,
    raycast::{Billboard, Light, Renderer, Scene, Sprite},
};

const TWO_ROOMS: &str = "
    #########
    #...#...#
    #...D...#
    #...#...#
    #########";

fn build_dark_level(map: &str) -> TestLevel {
    let mut level = TestLevel::new_grey(map);
    level.scenery.atmosphere.ambient = Rgb::BLACK;
    level
}

fn build_red_light(x: f32, y: f32) -> Light {
    Light { position: Vec2::new(x, y), height: 0.5, colour: RED, radius: 6.0, intensity: 1.0 }
}

fn is_black(rendered: &RenderedFrame) -> bool {
    rendered.pixels.iter().all(|pixel| pixel & 0xff_ffff == 0)
}

#[test]
fn light_affects_floor_ceiling_walls_and_sprites_equally() {
    let level = build_dark_level(&build_room_map(5));
    let sprite = Sprite::new(&build_image(1, 4, |_, _| Some(GREY)));
    let scene = Scene {
        lights: &[build_red_light(4.0, 3.5)],
        billboards: &[Billboard::new(Vec2::new(4.0, 5.5), &sprite)],
        ..level.build_scene(1.0, 4.0, 0.0)
    };
    let rendered = RenderedFrame::render_scene(&scene);
    let floor_under_light = rendered.sample_world_point(&scene, 4.0, 3.5, 0.0);
    assert!(compute_colour_difference(floor_under_light, Rgb([128, 0, 0])) <= 2);
    for (x, y, height) in [(6.0, 3.5, 0.5), (4.0, 5.5, 0.5), (5.41, 4.91, 0.0), (5.41, 4.91, 1.0)] {
        let actual = rendered.sample_world_point(&scene, x, y, height);
        assert!(
            compute_colour_difference(actual, Rgb([101, 0, 0])) <= 2,
            "wrong colour {actual} at ({x}, {y})"
        );
    }
}

#[test]
fn light_and_shadow_edges_have_no_seams() {
    let level = build_dark_level(
        "########## #........# #........# #...#....# #........# #........# ##########",
    );
    let scene =
        Scene { lights: &[build_red_light(2.5, 3.5)], ..level.build_scene(8.5, 3.5, 180.0) };
    let rendered = RenderedFrame::render_scene(&scene);
    assert_eq!(
        rendered.sample_world_point(&scene, 5.5, 3.5, 0.0),
        Rgb::BLACK,
        "expected shadow behind the pillar"
    );
    for y in 196..300 {
        let differences = (1..480).map(|x| {
            compute_colour_difference(rendered.get_pixel(x, y), rendered.get_pixel(x - 1, y))
        });
        assert!(differences.max().unwrap() <= 3, "row {y} has a seam");
    }
    assert!(rendered.get_pixel(20, 200).0[0] > 30, "expected light outside the shadow");
}

#[test]
fn door_blocks_light_only_while_closed() {
    let mut level = build_dark_level(TWO_ROOMS);
    let mut renderer = Renderer::default();
    let mut sample_floor_near_door = |level: &TestLevel| {
        let scene =
            Scene { lights: &[build_red_light(5.5, 2.5)], ..level.build_scene(1.5, 2.5, 0.0) };
        let rendered = RenderedFrame::render_with_renderer(&mut renderer, &scene, VIEW_SIZE);
        (!is_black(&rendered)).then(|| rendered.sample_world_point(&scene, 3.5, 2.5, 0.0).0[0])
    };
    assert_eq!(sample_floor_near_door(&level), None);
    level.terrain.set_door_progress(Cell::new(4, 2), 1.0);
    assert!(sample_floor_near_door(&level).unwrap() > 95);
    level.terrain.set_door_progress(Cell::new(4, 2), 0.0);
    assert_eq!(sample_floor_near_door(&level), None);
}

#[test]
fn closed_door_is_lit_on_side_facing_light() {
    let level = build_dark_level(TWO_ROOMS);
    let rendered = RenderedFrame::render_scene(&Scene {
        lights: &[build_red_light(2.5, 2.5)],
        ..level.build_scene(1.5, 2.5, 0.0)
    });
    assert!(compute_colour_difference(rendered.get_centre_pixel(), Rgb([101, 0, 0])) <= 2);
}

#[test]
fn grate_does_not_block_light() {
    let level = build_dark_level(&TWO_ROOMS.replace('D', "|"));
    let scene = Scene { lights: &[build_red_light(5.5, 2.5)], ..level.build_scene(1.5, 2.5, 0.0) };
    assert!(
        RenderedFrame::render_scene(&scene).sample_world_point(&scene, 3.5, 2.5, 0.0).0[0] > 95
    );
}

#[test]
fn shadow_cache_matches_fresh_render_after_scene_changes() {
    let mut level = build_dark_level("######### #...#...# #...D.P.# #...#...# #.......# #########");
    let mut renderer = Renderer::default();
    let mut shift = Vec2::ZERO;
    for frame in 0..24_u16 {
        // Each input changes in a different frame, so that each is tested in isolation.
        let get_change_count = |phase: u16| f32::from((frame + phase) / 4);
        level.terrain.set_door_progress(Cell::new(4, 2), get_change_count(0) / 6.0);
        let new_shift = Vec2::Y * get_change_count(1) / 3.0;
        level.terrain.move_block(
            Cell::new(6, 2),
            std::mem::replace(&mut shift, new_shift),
            new_shift,
        );
        let lights = [
            build_red_light(7.5, 2.5),
            build_red_light(1.5 + get_change_count(2) / 3.0, 1.5),
            build_red_light(2.0, 3.0),
        ];
        let lights = &lights[..2 + get_change_count(3) as usize % 2];
        let scene = Scene { lights, ..level.build_scene(1.2, 3.5, 0.0) };
        let size = VIEW_SIZE / 3;
        assert!(
            RenderedFrame::render_with_renderer(&mut renderer, &scene, size)
                == RenderedFrame::render_at_size(&scene, size),
            "frame {frame}"
        );
    }
}

#[test]
fn lights_work_at_maximum_map_coordinates() {
    let level = build_dark_level(&build_room_map(1022));
    let light_positions =
        Cell::new(0, 0).through(Cell::new(99, 99)).map(|cell| cell.corner() * 10.0 + 25.0);
    let lights: Vec<_> = light_positions
        .map(|position| Light { radius: 3.0, ..build_red_light(position.x, position.y) })
        .collect();
    let scene = Scene { lights: &lights, ..level.build_scene(1013.0, 1015.0, 0.0) };
    let rendered = RenderedFrame::render_scene(&scene);
    assert!(
        compute_colour_difference(
            rendered.sample_world_point(&scene, 1015.0, 1015.0, 0.0),
            Rgb([128, 0, 0])
        ) <= 2
    );
    assert_eq!(rendered.get_centre_pixel(), Rgb::BLACK);
}
