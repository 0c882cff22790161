//! Tests of door triggers, locks and collision safety.

use bevy::prelude::*;
use raykeep::{
    sim::{Command, Door, DoorState, Knock, Wander},
    testing::Scene,
};

use super::{
    count_sounds, create_scene, create_scene_with_legend, get_position, is_alive,
    properties::assert_no_wall_overlap, set_position, wait_until,
};

fn create_corridor_scene(door: char) -> Scene {
    create_scene(&format!("\n1111111111\n1>..{door}...b1\n1111111111"))
}

fn get_door(scene: &mut Scene) -> Door {
    scene.all::<Door>().remove(0)
}

#[test]
fn door_opens_on_approach_and_closes_after_three_seconds() {
    let mut scene = create_corridor_scene('D');
    set_position(&mut scene, "player", 3.25, 1.5);
    assert_eq!(get_door(scene.wait(1.0)).state, DoorState::Closed);
    set_position(&mut scene, "player", 3.35, 1.5);
    assert_eq!(get_door(scene.wait(0.1)).state, DoorState::Opening);
    assert_eq!(get_door(scene.wait(10.0)).progress, 1.0);

    set_position(&mut scene, "player", 1.5, 1.5);
    let ticks = wait_until(&mut scene, 5, |scene| get_door(scene).state == DoorState::Closing);
    assert!((180..=182).contains(&ticks), "{ticks}");
    assert_eq!(get_door(scene.wait(1.0)).state, DoorState::Closed);
    assert_eq!((count_sounds(&scene, "door_open"), count_sounds(&scene, "door_close")), (1, 1));
}

#[test]
fn use_toggles_door_only_in_range() {
    let mut scene = create_corridor_scene('U');
    assert_eq!(get_door(scene.interact().wait(1.0)).progress, 0.0);
    assert!(scene.sounds.is_empty());
    assert_eq!(get_door(scene.walk(2.0)).progress, 0.0);
    assert_eq!(get_door(scene.interact().wait(1.0)).progress, 1.0);
    assert_eq!(get_door(scene.interact().wait(1.0)).progress, 0.0);
}

#[test]
fn hitscan_passes_only_open_part_of_door() {
    for (y, is_open) in [(1.3, true), (1.7, false)] {
        let mut scene = create_corridor_scene('U');
        set_position(&mut scene, "player", 3.5, y);
        set_position(&mut scene, "barrel", 8.5, y);
        scene.interact();
        wait_until(&mut scene, 1, |scene| get_door(scene).progress > 0.45);
        assert_eq!(is_alive(scene.fire(), "barrel"), !is_open, "{y}");
    }
}

#[test]
fn repeated_use_never_closes_door_on_player() {
    for hundredths in (370..=530).step_by(4) {
        let x = hundredths as f32 / 100.0;
        for forward in [0, 20, -20] {
            let mut scene = create_corridor_scene('U');
            set_position(&mut scene, "player", 3.5, 1.5);
            scene.interact().wait(0.5);
            set_position(&mut scene, "player", x, 1.5);
            scene.face(if x < 4.5 { 0.0 } else { 180.0 });
            for _ in 0..45 {
                assert_no_wall_overlap(scene.tick(Command {
                    interact: true,
                    forward,
                    ..default()
                }));
            }
        }
    }
}

#[test]
fn door_stays_open_until_overlapping_body_leaves() {
    for x in [4.5, 5.2, 3.8] {
        let mut scene = create_scene_with_legend(
            "
            111111111
            1...1...1
            1>..U.e.1
            1...1...1
            111111111",
            "e = { actor = 'wanderer', with = { wander = { speed = 0 } } }",
        );
        set_position(&mut scene, "player", 3.5, 2.5);
        scene.interact().wait(0.5);
        set_position(&mut scene, "player", 1.5, 1.5);
        set_position(&mut scene, "wanderer", x, 2.5);
        assert_eq!(get_door(scene.wait(6.0)).progress, 1.0, "{x}");

        *scene.get::<Wander>("wanderer").unwrap() = Wander::default();
        wait_until(&mut scene, 60, |scene| {
            assert_no_wall_overlap(scene);
            get_door(scene).state == DoorState::Closed
        });
        assert!((get_position(&mut scene, "wanderer").x - 4.5).abs() >= 0.75);
    }
}

#[test]
fn closing_door_reopens_for_body_but_not_corpse() {
    for is_dead in [false, true] {
        let mut scene = create_corridor_scene('U');
        set_position(&mut scene, "player", 3.5, 1.5);
        scene.interact().wait(0.5).tick(Command { fire: is_dead, ..default() }).interact();
        assert_eq!(get_door(&mut scene).state, DoorState::Closing);
        set_position(&mut scene, "barrel", 5.1, 1.3);
        assert_eq!(get_door(scene.wait(1.0)).progress, if is_dead { 0.0 } else { 1.0 });
    }
}

#[test]
fn locked_door_reports_required_key_and_opens_only_with_it() {
    for (lock, matching_key, other_key, name) in
        [('G', 'g', 's', "gold"), ('S', 's', 'g', "silver")]
    {
        let mut scene =
            create_scene(&format!("\n111111111\n1{matching_key}.>{other_key}.{lock}.1\n111111111"));
        scene.walk(2.0);
        let cell = get_door(&mut scene).cell;
        scene.app.world_mut().send_event(Knock(cell));
        assert_eq!(get_door(scene.wait(1.0)).progress, 0.0);
        assert_eq!(scene.messages.last().unwrap(), &format!("You need the {name} key"));
        assert_eq!(
            (count_sounds(&scene, "door_locked"), count_sounds(&scene, "door_open")),
            (1, 0)
        );

        scene.face(180.0).walk(2.0).face(0.0).walk(3.0);
        assert!(scene.pose().position.x > 7.0);
    }
}
