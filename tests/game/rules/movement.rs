//! Tests of body movement and collision.

use bevy::prelude::*;
use raykeep::{sim::Command, testing::Scene};

use super::{
    create_scene, create_scene_with_legend, get_position, properties::assert_no_wall_overlap,
    set_position,
};

const ROOM_MAP: &str = "
    111111111
    1.......1
    1.>.....1
    1.......1
    1.......1
    1.......1
    111111111";

fn make_move_command(forward: i8, strafe: i8) -> Command {
    Command { forward, strafe, ..default() }
}

fn measure_distance_per_second(command: Command) -> f32 {
    let mut scene = create_scene(ROOM_MAP);
    let start = scene.pose().position;
    scene.hold(command, 1.0).pose().position.distance(start)
}

#[test]
fn max_speed_is_three_cells_per_second_including_diagonals() {
    for command in
        [make_move_command(127, 0), make_move_command(0, 127), make_move_command(127, 127)]
    {
        assert!((measure_distance_per_second(command) - 3.0).abs() < 0.01, "{command:?}");
    }
    assert!((measure_distance_per_second(make_move_command(64, 0)) - 1.5).abs() < 0.02);
}

#[test]
fn body_slides_along_wall_on_collision() {
    let end = create_scene(ROOM_MAP).face(-45.0).walk(2.0).pose().position;
    assert!((1.25..1.31).contains(&end.y) && end.x > 6.5, "{end}");
}

#[test]
fn diagonal_movement_into_corner_does_not_jitter() {
    let mut scene = create_scene(ROOM_MAP);
    let settled = scene.face(-130.0).walk(2.0).pose();
    for _ in 0..60 {
        assert_eq!(scene.tick(make_move_command(127, 0)).pose(), settled);
    }
}

#[test]
fn fast_body_does_not_tunnel_through_wall_door_or_grate() {
    for barrier in ["1", "U", "|"] {
        let map = format!("\n1111111\n1>.{barrier}..1\n1111111");
        let mut scene = create_scene_with_legend(&map, "[player]\nwalk = { speed = 100 }");
        assert!((2.25..=2.75).contains(&scene.walk(1.0).pose().position.x), "{barrier}");
    }
}

#[test]
fn body_corner_does_not_penetrate_wall_end() {
    let mut scene = create_scene(
        "
        11111111
        1......1
        1>..11.1
        1......1
        11111111",
    );
    // The bounding box extends 0.1 cells into the wall's row.
    set_position(&mut scene, "player", 1.5, 3.15);
    for (command, expected_x_range) in
        [(make_move_command(127, 0), 3.69..3.751), (make_move_command(127, 127), 5.0..7.0)]
    {
        for _ in 0..90 {
            assert_no_wall_overlap(scene.tick(command));
        }
        assert!(expected_x_range.contains(&scene.pose().position.x), "{:?}", scene.pose());
    }
}

#[test]
fn barrel_blocks_movement_until_destroyed() {
    let mut scene = create_scene("\n1111111\n1>.b..1\n1111111");
    assert!(scene.walk(2.0).pose().position.x <= 3.0);
    assert!(scene.fire().walk(2.0).pose().position.x > 5.0);
}

#[test]
fn opposing_actors_in_corridor_do_not_deadlock() {
    let mut scene: Scene = create_scene_with_legend(
        "
        11111111111
        1e.......f1
        11111111111
        1>111111111
        11111111111",
        "e = { actor = 'guard', with = { patrol = { points = [[9, 1]] } } }
         f = { actor = 'hound', with = { patrol = { points = [[1, 1]] } } }",
    );
    scene.wait(4.5);
    assert!(get_position(&mut scene, "guard").x + 0.5 <= get_position(&mut scene, "hound").x);
    scene.wait(8.0);
    assert!(get_position(&mut scene, "guard").x > 9.0 && get_position(&mut scene, "hound").x < 2.0);
}

#[test]
fn run_command_multiplies_speed_only_with_run_component() {
    let run = Command { run: true, ..make_move_command(127, 0) };
    assert!((measure_distance_per_second(run) - 3.0).abs() < 0.01);
    for (command, expected_distance) in [(run, 4.8), (Command { run: false, ..run }, 3.0)] {
        let mut scene = create_scene_with_legend(ROOM_MAP, "[player]\nrun = {}");
        let distance = scene.hold(command, 1.0).pose().position.x - 2.5;
        assert!((distance - expected_distance).abs() < 0.01, "{distance}");
    }
}
