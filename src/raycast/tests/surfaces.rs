//! Walls, doors, floors, ceilings, sky, fog and the camera.

use glam::{UVec2, Vec2, Vec3};

use super::fixtures::{
    BLUE, GREEN, GREY, RED, RenderedFrame, TestLevel, VIEW_SIZE, build_image, build_noise_image,
    build_room_map, build_solid_style, build_textured_style, compute_colour_difference,
};
use crate::{
    colour::Rgb,
    grid::{Cell, Hit, Side},
    raycast::{Camera, CellStyle, Renderer, Scene, Surface, Texture, compute_side_shade},
};

const CORRIDOR: &str = "
    #######
    #..D..1
    #######";

/// Builds a texture that is red on the left and blue on the right.
fn build_two_colour_texture() -> Texture {
    Texture::from_image(build_image(2, 1, |x, _| Some([RED, BLUE][x as usize])))
}

/// Returns `scene` with a face shader that does not darken north and south faces.
fn disable_side_shading(scene: Scene) -> Scene {
    Scene { face_shader: Some(&|_, _| Vec3::ONE), ..scene }
}

#[test]
fn wall_texture_is_not_mirrored_on_any_face() {
    let level = TestLevel::new(&build_room_map(3), None, |_| {
        build_textured_style(build_two_colour_texture(), GREY)
    });
    for side in Side::ALL {
        let frame = RenderedFrame::render_scene(&disable_side_shading(level.build_scene(
            2.5,
            2.5,
            side.angle().degrees(),
        )));
        assert_eq!(
            [frame.get_pixel(230, 150), frame.get_pixel(250, 150)],
            [RED, BLUE],
            "direction {side:?}"
        );
    }
}

#[test]
fn faces_use_own_texture_with_north_and_south_darkened() {
    let faces = [RED, GREEN, BLUE, Rgb::WHITE].map(Texture::from_colour);
    let level = TestLevel::new(&build_room_map(3), None, |_| CellStyle {
        faces: faces.clone(),
        ..build_solid_style(GREY, GREY)
    });
    let actual = Side::ALL.map(|face| {
        RenderedFrame::render_scene(&level.build_scene(2.5, 2.5, face.opposite().angle().degrees()))
    });
    let expected = [RED, Rgb([0, 139, 0]), BLUE, Rgb([139; 3])];
    assert_eq!(actual.map(|frame| frame.get_centre_pixel()), expected);
}

#[test]
fn face_shader_gain_above_one_brightens_wall() {
    let level = TestLevel::new_grey(&build_room_map(3));
    let shader = |hit: &Hit, camera: &Camera| {
        let faces_camera = hit.face.direction().dot(camera.direction) < -0.9;
        if faces_camera { Vec3::new(1.25, 1.25, 2.0) } else { compute_side_shade(hit) }
    };
    let frame = RenderedFrame::render_scene(&Scene {
        face_shader: Some(&shader),
        ..level.build_scene(1.1, 2.5, 0.0)
    });
    assert_eq!(frame.get_centre_pixel(), Rgb([160, 160, 255]));
    assert_eq!(frame.get_pixel(0, 150), Rgb([70; 3]));
}

#[test]
fn animated_texture_wraps_after_last_frame() {
    let frames = [RED, GREEN, BLUE].map(|colour| build_image(4, 4, |_, _| Some(colour)));
    let texture = Texture::new(frames, 2.0);
    let surface = Surface::Texture(texture.clone());
    let level = TestLevel::new(&build_room_map(3), None, |_| {
        CellStyle::new(texture.clone(), surface.clone(), surface.clone())
    });
    for (time, colour) in [(0.0, RED), (0.6, GREEN), (1.4, BLUE), (1.5, RED)] {
        let frame =
            RenderedFrame::render_scene(&Scene { time, ..level.build_scene(1.5, 2.5, 0.0) });
        assert_eq!(
            [frame.get_centre_pixel(), frame.get_pixel(240, 299)],
            [colour; 2],
            "at {time} s"
        );
    }
}

#[test]
fn door_texture_slides_between_jambs() {
    let mut level = TestLevel::new(CORRIDOR, None, |symbol| match symbol {
        'D' => CellStyle {
            jamb: Some(Texture::from_colour(GREEN)),
            ..build_textured_style(build_two_colour_texture(), GREY)
        },
        _ => build_solid_style(Rgb::WHITE, GREY),
    });
    let sample_doorway = |level: &TestLevel| {
        let scene = disable_side_shading(level.build_scene(1.5, 1.5, 0.0));
        let frame = RenderedFrame::render_scene(&scene);
        assert_eq!(frame.sample_world_point(&scene, 3.25, 1.0, 0.5), GREEN, "jamb colour");
        assert_eq!(
            frame.sample_world_point(&scene, 2.9, 1.0, 0.5),
            Rgb::WHITE,
            "wall colour next to the jamb"
        );
        [1.3, 1.7].map(|y| frame.sample_world_point(&scene, 3.5, y, 0.5))
    };
    assert_eq!(sample_doorway(&level), [RED, BLUE]);
    level.terrain.set_door_progress(Cell::new(3, 1), 0.5);
    assert_eq!(sample_doorway(&level), [Rgb::WHITE, RED]);
}

#[test]
fn push_wall_keeps_texture_when_moved() {
    let mut level = TestLevel::new("####### #.P...# #######", None, |symbol| {
        build_solid_style(if symbol == 'P' { RED } else { GREY }, GREY)
    });
    level.terrain.move_block(Cell::new(2, 1), Vec2::ZERO, Vec2::X * 1.5);
    let (_, size) = RenderedFrame::render_scene(&level.build_scene(1.5, 1.5, 0.0))
        .find_colour_bounds(RED)
        .unwrap();
    assert_eq!(size.y, 150, "expected the face at depth 2");
}

#[test]
fn plane_materials_change_at_cell_boundaries() {
    let level = TestLevel::new("###### #..,.# ######", None, |symbol| match symbol {
        ',' => CellStyle::new(
            build_two_colour_texture(),
            Surface::Texture(build_two_colour_texture()),
            Surface::Colour(GREEN),
        ),
        _ => build_solid_style(Rgb::WHITE, GREY),
    });
    let scene = level.build_scene(1.5, 1.5, 0.0);
    let frame = RenderedFrame::render_scene(&scene);
    let sample_along_x =
        |height| [2.97, 3.03, 3.95, 4.05].map(|x| frame.sample_world_point(&scene, x, 1.5, height));
    assert_eq!(sample_along_x(0.0), [GREY, RED, BLUE, GREY]);
    assert_eq!(sample_along_x(1.0), [GREY, GREEN, GREEN, GREY]);
}

fn build_sky_level() -> TestLevel {
    let quarters = [RED, GREEN, BLUE, Rgb::WHITE];
    let sky = Texture::from_image(build_image(48, 4, |x, _| Some(quarters[x as usize / 12])));
    let map = "######### #,,,,,,.# #,,,,,,.# #,,,,,,.# #,,,,,,.# #,,,,,,.# #########";
    TestLevel::new(map, Some(&sky), |symbol| match symbol {
        ',' => CellStyle { ceiling: Surface::Sky, ..build_solid_style(GREY, GREY) },
        _ => build_solid_style(GREY, Rgb::BLACK),
    })
}

#[test]
fn sky_depends_on_camera_direction_but_not_position() {
    let level = build_sky_level();
    for (x, y) in [(3.5, 3.5), (4.2, 3.1)] {
        let actual = [45.0, 135.0, 225.0, 315.0]
            .map(|a| RenderedFrame::render_scene(&level.build_scene(x, y, a)).get_pixel(240, 0));
        assert_eq!(actual, [RED, GREEN, BLUE, Rgb::WHITE]);
    }
    let scene = level.build_scene(5.5, 3.5, 0.0);
    let frame = RenderedFrame::render_scene(&scene);
    assert_eq!([frame.get_pixel(230, 0), frame.get_pixel(250, 0)], [Rgb::WHITE, RED]);
    assert_eq!(
        frame.sample_world_point(&scene, 7.1, 3.5, 1.0),
        Rgb::BLACK,
        "expected a ceiling, not sky"
    );
}

#[test]
fn fog_blends_to_fog_colour_and_affects_sky_only_if_enabled() {
    let mut level = build_sky_level();
    level.scenery.atmosphere.fog_distance = 4.0;
    level.scenery.atmosphere.fog_colour = Rgb([0, 0, 200]);
    let render_at_depth = |level: &TestLevel, depth: f32| {
        RenderedFrame::render_scene(&level.build_scene(8.0 - depth, 3.5, 0.0))
    };
    assert_eq!(render_at_depth(&level, 2.0).get_centre_pixel(), Rgb([64, 64, 164]));
    assert_eq!(
        render_at_depth(&level, 6.0).get_centre_pixel(),
        Rgb([18, 18, 190]),
        "minimum transmittance is 36/256"
    );
    assert_eq!(render_at_depth(&level, 6.0).get_pixel(250, 75), RED);
    level.scenery.atmosphere.fog_on_sky = true;
    assert!(
        compute_colour_difference(
            render_at_depth(&level, 6.0).get_pixel(250, 75),
            Rgb([128, 0, 100])
        ) <= 2
    );
}

/// Builds a level with one red wall, two cells from the camera.
fn build_red_wall_level() -> TestLevel {
    let map = "#### #..# #..# #..1 #..# #..# ####";
    TestLevel::new(map, None, |symbol| {
        build_solid_style(if symbol == '1' { RED } else { GREY }, GREY)
    })
}

#[test]
fn wall_size_is_constant_across_aspect_ratios() {
    let level = build_red_wall_level();
    for width in [480, 576, 640, 840, 1280] {
        let frame = RenderedFrame::render_at_size(
            &level.build_scene(1.0, 3.5, 0.0),
            UVec2::new(width, 360),
        );
        let corner = UVec2::new(width / 2 - 109, 90);
        assert_eq!(
            frame.find_colour_bounds(RED),
            Some((corner, UVec2::new(218, 180))),
            "{width} wide"
        );
    }
}

#[test]
fn horizon_shifts_image_and_wider_field_of_view_shrinks_it() {
    let test_level = build_red_wall_level();
    let mut scene = test_level.build_scene(1.0, 3.5, 0.0);
    let baseline = RenderedFrame::render_scene(&scene);
    scene.camera.horizon = 0.1;
    assert_eq!(
        RenderedFrame::render_scene(&scene).pixels[30 * 480..],
        baseline.pixels[..270 * 480]
    );
    scene.camera.field_of_view = 2.0 * 1.1_f32.atan().to_degrees();
    assert_eq!(
        RenderedFrame::render_scene(&scene).find_colour_bounds(RED).unwrap().1,
        UVec2::new(110, 90)
    );
}

#[test]
fn flat_wall_depth_is_constant_only_with_fisheye_correction() {
    let level = TestLevel::new_grey(&build_room_map(9));
    let mut scene = level.build_scene(8.0, 5.5, 0.0);
    let mut renderer = Renderer::default();
    let mut get_edge_and_centre_depths = |scene: &Scene| {
        RenderedFrame::render_with_renderer(&mut renderer, scene, VIEW_SIZE);
        assert_eq!(renderer.depths().len(), 480);
        [0, 240].map(|x| (renderer.depths()[x] * 10.0).round())
    };
    assert_eq!(get_edge_and_centre_depths(&scene), [20.0, 20.0]);
    scene.switches.fisheye_correction = false;
    assert_eq!(get_edge_and_centre_depths(&scene), [24.0, 20.0]);
}

#[test]
fn mipmaps_prevent_aliasing_on_distant_surfaces() {
    let texture = Texture::from_image(build_noise_image(256, 256, 0));
    let floor = Surface::Texture(texture.clone());
    let level = TestLevel::new(&build_room_map(30), None, |_| {
        CellStyle::new(texture.clone(), floor.clone(), floor.clone())
    });
    let [before, after] = [0.0, 0.02]
        .map(|step| RenderedFrame::render_scene(&level.build_scene(2.0 + step, 2.0 + step, 0.0)));
    // The far wall, the far floor, and the left wall at a grazing angle.
    for (left, top, right, bottom) in
        [(250, 146, 470, 154), (250, 157, 470, 175), (170, 146, 220, 154)]
    {
        let area = || (top..bottom).flat_map(|y| (left..right).map(move |x| (x, y)));
        let total_difference: u32 = area()
            .map(|(x, y)| {
                u32::from(compute_colour_difference(before.get_pixel(x, y), after.get_pixel(x, y)))
            })
            .sum();
        // Point sampling without mipmaps would change each pixel by about 130.
        assert!(
            total_difference < 5 * area().count() as u32,
            "aliasing in the area at ({left}, {top})"
        );
    }
}

#[test]
fn texture_with_extreme_aspect_ratio_covers_one_cell() {
    for (width, height) in [(4096, 2), (2, 4096), (300, 170)] {
        let corners = [[RED, GREEN], [BLUE, Rgb::WHITE]];
        let colour = |x, y| Some(corners[(y * 2 / height) as usize][(x * 2 / width) as usize]);
        let texture = Texture::from_image(build_image(width, height, colour));
        let level = TestLevel::new(&build_room_map(3), None, |_| {
            build_textured_style(texture.clone(), GREY)
        });
        let frame = RenderedFrame::render_scene(&level.build_scene(2.5, 2.5, 0.0));
        let actual = [100, 200].map(|y| [180, 300].map(|x| frame.get_pixel(x, y)));
        assert_eq!(actual, corners, "{width}x{height}");
    }
}
