//! Tests of push-walls.

use raykeep::{
    sim::{Finds, PushWall, Tally},
    testing::Scene,
};

use super::{create_scene, properties::assert_no_wall_overlap, set_position};

fn create_push_wall_scene(cells_behind: &str) -> Scene {
    create_scene(&format!("\n11111111\n1>P{cells_behind}1\n11111111"))
}

fn get_wall_offset(scene: &mut Scene) -> f32 {
    scene.all::<PushWall>()[0].shift().x
}

fn get_secret_counts(scene: &Scene) -> Finds {
    scene.resource::<Tally>().secrets
}

#[test]
fn push_wall_slides_two_cells_stays_solid_and_counts_once() {
    let mut scene = create_push_wall_scene("....");
    assert_eq!(get_secret_counts(&scene), Finds { found: 0, total: 1 });
    scene.interact();
    for _ in 0..300 {
        assert_no_wall_overlap(scene.walk(1.0 / 60.0).interact());
    }
    assert_eq!(get_wall_offset(&mut scene), 2.0);
    assert!((3.69..=3.75).contains(&scene.pose().position.x));
    assert_eq!(get_secret_counts(&scene), Finds { found: 1, total: 1 });
}

#[test]
fn push_wall_stops_at_wall_or_door() {
    for cells_behind in [".1..", ".U..", ".P.."] {
        assert_eq!(
            get_wall_offset(create_push_wall_scene(cells_behind).interact().wait(4.0)),
            1.0,
            "{cells_behind}"
        );
    }
}

#[test]
fn blocked_push_succeeds_after_obstacle_is_destroyed() {
    let mut scene = create_push_wall_scene("b...");
    assert_eq!(get_wall_offset(scene.interact().wait(1.0)), 0.0);
    assert_eq!(get_secret_counts(&scene).found, 0);

    set_position(&mut scene, "player", 5.5, 1.5);
    scene.face(180.0).fire().face(0.0);
    set_position(&mut scene, "player", 1.5, 1.5);
    assert_eq!(get_wall_offset(scene.wait(1.0).interact().wait(4.0)), 2.0);
    assert_eq!(get_secret_counts(&scene).found, 1);
}

#[test]
fn push_wall_pauses_while_body_blocks_it() {
    let mut scene = create_push_wall_scene("...b");
    scene.interact().wait(0.2);
    set_position(&mut scene, "barrel", 3.9, 1.5);
    assert_no_wall_overlap(scene.wait(3.0));
    assert!(get_wall_offset(&mut scene) < 0.7);
    set_position(&mut scene, "barrel", 6.5, 1.5);
    assert_eq!(get_wall_offset(scene.wait(3.0)), 2.0);
}
