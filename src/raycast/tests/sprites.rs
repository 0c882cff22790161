//! Billboards and grates.

use glam::{UVec2, Vec2};

use super::fixtures::{
    BLUE, GREEN, GREY, RED, RenderedFrame, TestLevel, build_image, build_room_map,
    build_solid_style, build_textured_style,
};
use crate::{
    colour::Rgb,
    raycast::{Billboard, Scene, Sprite, Texture},
};

fn build_square_sprite(colour: Rgb) -> Sprite {
    Sprite::new(&build_image(64, 64, |_, _| Some(colour)))
}

fn build_billboard(x: f32, y: f32, sprite: &Sprite) -> Billboard<'_> {
    Billboard::new(Vec2::new(x, y), sprite)
}

#[test]
fn sprite_bounds_follow_aspect_ratio_scale_and_elevation() {
    let level = TestLevel::new_grey(&build_room_map(9));
    let banner = Sprite::new(&build_image(30, 90, |_, _| Some(RED)));
    let billboards =
        [Billboard { scale: 0.6, elevation: 0.3, ..build_billboard(3.5, 5.5, &banner) }];
    let frame = RenderedFrame::render_scene(&Scene {
        billboards: &billboards,
        ..level.build_scene(1.5, 5.5, 0.0)
    });
    assert_eq!(frame.find_colour_bounds(RED), Some((UVec2::new(225, 90), UVec2::new(30, 90))));
}

#[test]
fn sprite_alpha_below_128_is_transparent() {
    let level = TestLevel::new_grey(&build_room_map(9));
    let mut image = build_image(2, 1, |_, _| Some(RED));
    (image[(0, 0)][3], image[(1, 0)][3]) = (127, 128);
    let sprite = Sprite::new(&image);
    let frame = RenderedFrame::render_scene(&Scene {
        billboards: &[build_billboard(4.5, 5.5, &sprite)],
        ..level.build_scene(1.5, 5.5, 0.0)
    });
    assert_eq!([frame.get_pixel(239, 150), frame.get_pixel(240, 150)], [GREY, RED]);
}

#[test]
fn sprite_size_is_correct_down_to_depth_zero() {
    let level = TestLevel::new_grey(&build_room_map(70));
    let sprite = build_square_sprite(RED);
    for depth in [64.0, 20.0, 3.0, 1.0, 0.3, 0.01, 1e-4, 1e-6, 0.0] {
        let billboards = [build_billboard(2.0 + depth, 35.0, &sprite)];
        let frame = RenderedFrame::render_scene(&Scene {
            billboards: &billboards,
            ..level.build_scene(2.0, 35.0, 0.0)
        });
        let expected = Vec2::splat(300.0 / depth).min(frame.size.as_vec2());
        assert!(
            frame.find_colour_bounds(RED).unwrap().1.as_vec2().abs_diff_eq(expected, 1.0),
            "depth {depth}"
        );
    }
    let scene = Scene {
        billboards: &[build_billboard(2.001, 35.0, &sprite)],
        ..level.build_scene(2.0, 35.0, 0.0)
    };
    let red = u32::from_le_bytes(RED.rgba());
    assert!(
        RenderedFrame::render_at_size(&scene, UVec2::new(3840, 2160))
            .pixels
            .iter()
            .all(|&pixel| pixel == red)
    );
}

#[test]
fn sprite_at_view_edge_is_clipped_per_column() {
    let level = TestLevel::new_grey(&build_room_map(9));
    let sprite = build_square_sprite(RED);
    let cells_per_column = 2.0 / (240.0 / 0.66);
    for side in [-1.0, 1.0] {
        for visible_columns in [20, 9, 8, 1, 0] {
            let lateral_offset = (240 + 75 - visible_columns) as f32 * cells_per_column * side;
            let billboards = [build_billboard(3.5, 5.5 + lateral_offset, &sprite)];
            let frame = RenderedFrame::render_scene(&Scene {
                billboards: &billboards,
                ..level.build_scene(1.5, 5.5, 0.0)
            });
            assert_eq!(
                frame.find_colour_bounds(RED).map_or(0, |(_, size)| size.x),
                visible_columns
            );
        }
    }
}

#[test]
fn near_sprite_occludes_far_sprite_only_with_sorting() {
    let level = TestLevel::new_grey(&build_room_map(9));
    let (red, blue) = (build_square_sprite(RED), build_square_sprite(BLUE));
    let billboards = [build_billboard(3.5, 5.5, &red), build_billboard(5.5, 5.5, &blue)];
    let mut scene = Scene { billboards: &billboards, ..level.build_scene(1.5, 5.5, 0.0) };
    assert_eq!(RenderedFrame::render_scene(&scene).get_centre_pixel(), RED);
    scene.switches.sprite_sorting = false;
    assert_eq!(RenderedFrame::render_scene(&scene).get_centre_pixel(), BLUE);
}

#[test]
fn wall_partially_occludes_sprite() {
    let level = TestLevel::new_grey("###### #.#..# #....# ######");
    let sprite = build_square_sprite(RED);
    let frame = RenderedFrame::render_scene(&Scene {
        billboards: &[build_billboard(4.5, 2.0, &sprite)],
        ..level.build_scene(1.5, 2.0, 0.0)
    });
    assert_eq!(frame.find_colour_bounds(RED), Some((UVec2::new(240, 100), UVec2::new(50, 100))));
}

#[test]
fn grates_and_sprites_are_depth_sorted() {
    // The nearer grate has a bar across its top quarter, and the farther one fills its top half.
    let bar =
        |colour, rows| Texture::from_image(build_image(1, 4, |_, y| (y < rows).then_some(colour)));
    let mut level = TestLevel::new("######## #..|.;.# ########", None, |symbol| match symbol {
        '|' => build_textured_style(bar(GREEN, 1), GREY),
        ';' => build_textured_style(bar(BLUE, 2), GREY),
        _ => build_solid_style(GREY, GREY),
    });
    level.terrain.set([5, 1].into(), level.terrain.tile([3, 1].into()));
    let sprite = build_square_sprite(RED);
    let sample_centre_column = |x: f32| {
        let frame = RenderedFrame::render_scene(&Scene {
            billboards: &[build_billboard(x, 1.5, &sprite)],
            ..level.build_scene(1.5, 1.5, 0.0)
        });
        [105, 140, 160].map(|y| frame.get_pixel(240, y))
    };
    assert_eq!(sample_centre_column(3.0), [RED, RED, RED]);
    assert_eq!(sample_centre_column(4.0), [GREEN, RED, RED]);
    assert_eq!(sample_centre_column(6.0), [GREEN, BLUE, RED]);
}

#[test]
fn sprite_shading_applies_fog_light_full_bright_and_tint() {
    let mut level = TestLevel::new_grey(&build_room_map(9));
    level.scenery.atmosphere.fog_distance = 4.0;
    level.scenery.atmosphere.ambient = Rgb([255, 128, 255]);
    let sprite = build_square_sprite(Rgb([200; 3]));
    let render_centre_pixel = |billboard| {
        RenderedFrame::render_scene(&Scene {
            billboards: &[billboard],
            ..level.build_scene(1.5, 5.5, 0.0)
        })
        .get_centre_pixel()
    };
    let billboard = build_billboard(3.5, 5.5, &sprite);
    assert_eq!(render_centre_pixel(billboard), Rgb([100, 50, 100]));
    assert_eq!(render_centre_pixel(Billboard { full_bright: true, ..billboard }), Rgb([200; 3]));
    assert_eq!(
        render_centre_pixel(Billboard { tint: Some((RED, 0.5)), ..billboard }),
        Rgb([178, 25, 50])
    );
}
