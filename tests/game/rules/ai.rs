//! Tests of enemy perception and movement.

use bevy::prelude::*;
use raykeep::{
    sim::{Command, Health},
    testing::Scene,
};

use super::{
    build_level, create_scene, create_scene_with_legend, get_alert_flags, get_position,
    set_position, wait_until,
};

/// Returns a legend entry for a guard without a gun and with the extra `components`.
fn define_unarmed_guard(facing: &str, components: &str) -> String {
    format!(
        "e = {{ actor = 'guard', facing = '{facing}', with = {{ gun = false, {components} }} }}"
    )
}

fn get_guard_distance(scene: &mut Scene) -> f32 {
    get_position(scene, "guard").distance(scene.pose().position)
}

#[test]
fn sight_is_limited_by_cone_walls_and_doors() {
    let cases = [('.', "west", true), ('|', "west", true), ('.', "east", false)];
    for (barrier, facing, expected_alert) in
        cases.into_iter().chain([('1', "west", false), ('U', "west", false)])
    {
        let map = format!("\n11111111\n1>.{barrier}..e1\n11111111");
        assert_eq!(
            get_alert_flags(
                create_scene_with_legend(&map, &define_unarmed_guard(facing, "")).wait(1.0)
            ),
            [expected_alert],
            "{barrier}"
        );
    }
}

const ROOMS_MAP: &str = "
    111111111111
    1<...1...U.1
    1....1.e.1e1
    1........111
    111111111111";

#[test]
fn noise_propagates_around_corners_but_not_closed_doors() {
    let mut scene = create_scene_with_legend(ROOMS_MAP, &define_unarmed_guard("east", ""));
    assert_eq!(get_alert_flags(scene.wait(1.0)), [false, false]);
    assert_eq!(get_alert_flags(scene.fire()), [true, false]);
}

#[test]
fn noise_does_not_alert_actors_out_of_range() {
    let (wall, floor) = ("1".repeat(65), ".".repeat(60));
    let mut scene = create_scene_with_legend(
        &format!("\n{wall}\n1<e{floor}e1\n{wall}"),
        &define_unarmed_guard("east", ""),
    );
    set_position(&mut scene, "guard", 6.5, 1.5);
    assert_eq!(get_alert_flags(scene.fire().wait(1.0)), [true, false]);
}

#[test]
fn knife_attack_does_not_alert_actors() {
    let mut scene = Scene::new(&format!(
        "weapons = ['knife']\n{}",
        build_level(ROOMS_MAP, &define_unarmed_guard("east", ""))
    ));
    assert_eq!(get_alert_flags(scene.fire().wait(1.0)), [false, false]);
}

#[test]
fn ambush_actor_is_alerted_by_sight_but_not_noise() {
    let mut scene = create_scene_with_legend(
        ROOMS_MAP,
        &define_unarmed_guard("east", "senses = { ambush = true }"),
    );
    assert_eq!(get_alert_flags(scene.fire().wait(1.0)), [false, false]);
    set_position(&mut scene, "player", 8.7, 2.5);
    assert!(get_alert_flags(scene.wait(0.2))[0]);
}

#[test]
fn chase_avoids_obstacles_and_opens_only_unlocked_doors() {
    for (door, expected_arrival) in [('U', true), ('D', true), ('G', false)] {
        let map = format!(
            "
            11111111111
            1>..1.....1
            1...1.111.1
            1.t.{door}.t1e.1
            1...1.11111
            11111111111"
        );
        let chaser_legend =
            define_unarmed_guard("east", "senses = { alert = true }, chase = { within = 1 }");
        assert_eq!(
            get_guard_distance(create_scene_with_legend(&map, &chaser_legend).wait(20.0)) <= 1.0,
            expected_arrival,
            "{door}"
        );
    }
}

#[test]
fn chase_group_passes_one_door_without_deadlock() {
    let mut scene = create_scene_with_legend(
        "
        111111111111111
        1........1eeee1
        1>.......Ueeee1
        1........1eeee1
        111111111111111",
        &define_unarmed_guard("west", "senses = { alert = true }, chase = { within = 1 }"),
    );
    scene.wait(30.0);
    for guard in scene.actors("guard") {
        assert!(scene.app.world().get::<raykeep::sim::Pose>(guard).unwrap().position.x < 9.0);
    }
}

#[test]
fn patrol_loops_waypoints_at_constant_speed() {
    let mut scene = create_scene_with_legend(
        "
        11111111
        1e...1>1
        1....111
        1....111
        11111111",
        &define_unarmed_guard(
            "east",
            "patrol = { speed = 1.2, points = [[4, 1], [4, 3], [1, 1]] }",
        ),
    );
    let mut visited_waypoints = Vec::new();
    for _ in 0..900 {
        let before = get_position(&mut scene, "guard");
        let after = get_position(scene.tick(default()), "guard");
        assert!((after.distance(before) - 0.02).abs() < 1e-4);
        let points = [Vec2::new(4.5, 1.5), Vec2::new(4.5, 3.5), Vec2::splat(1.5)];
        visited_waypoints.extend(points.iter().position(|point| point.distance(after) < 0.021));
    }
    visited_waypoints.dedup();
    assert_eq!(visited_waypoints, [2, 0, 1, 2, 0, 1, 2]);
}

const CORRIDOR_MAP: &str = "\n11111111111111111\n1>..e...........1\n11111111111111111";

#[test]
fn stand_keeps_alert_actor_stationary() {
    let mut scene = create_scene_with_legend(
        CORRIDOR_MAP,
        &define_unarmed_guard("west", "chase = { within = 1 }, stand = true"),
    );
    assert_eq!(get_guard_distance(scene.wait(3.0)), 3.0);
    assert_eq!(get_alert_flags(&mut scene), [true]);
}

#[test]
fn keep_distance_retreats_to_configured_distance() {
    let mut scene = create_scene(&CORRIDOR_MAP.replace('e', "m"));
    let distance = *scene.get::<raykeep::sim::KeepDistance>("marksman").unwrap().distance;
    wait_until(&mut scene, 8, |scene| get_position(scene, "marksman").x >= 1.5 + distance);
}

#[test]
fn flee_starts_only_at_health_threshold() {
    let components = "chase = { within = 2 }, flee = { below = 0.5 }, health = { points = 100 }";
    let mut scene =
        create_scene_with_legend(CORRIDOR_MAP, &define_unarmed_guard("west", components));
    assert!(get_guard_distance(scene.wait(3.0)) <= 2.0);
    scene.get::<Health>("guard").unwrap().lost = 50;
    assert!(get_guard_distance(scene.hold(Command::default(), 4.0)) > 8.0);
}
