//! Shots, projectiles and blasts in three dimensions.

use bevy::prelude::*;
use raykeep::{
    sim::{Command, Effect, Elevation, Health},
    testing::Scene,
};

use super::{build_level, create_scene, create_tall_scene, get_health_lost, is_alive, wait_until};

/// A target on a floor 2 cells high, centred at `TOWER_TARGET`.
const TOWER_MAP: &str = "\n111111111\n1>.....e1\n111111111";
const TOWER_LEGEND: &str =
    "e = { actor = 'barrel', floor_height = 2, with.health.points = 1000 }\n";
const TOWER_TARGET: Vec3 = Vec3::new(7.5, 1.5, 2.4);
const LAUNCHER: &str = "[player.arsenal]\nweapons = ['launcher']\nammo.rockets = 9";

fn build_assisted_fire() -> Command {
    Command { fire: true, vertical_aim_assist: true, ..default() }
}

#[test]
fn shot_follows_crosshair() {
    for (height, expected) in [(0.5, 0), (TOWER_TARGET.z, 20), (3.2, 0)] {
        let mut scene = create_tall_scene(TOWER_MAP, TOWER_LEGEND);
        scene.look_at(Vec3 { z: height, ..TOWER_TARGET }).fire();
        assert_eq!(get_health_lost(&mut scene, "barrel"), expected, "height {height}");
    }
}

#[test]
fn vertical_assist_aims_shots_rockets_and_crawl_mode() {
    for player in ["", LAUNCHER] {
        let mut scene = create_tall_scene(TOWER_MAP, &format!("{TOWER_LEGEND}{player}"));
        let lost = get_health_lost(scene.tick(build_assisted_fire()).wait(1.0), "barrel");
        assert!(lost == 20 || lost > 110, "{lost}");
    }
    let legend = "e = { actor = 'guard', floor_height = 2 }\n[player]\ncrawl = true";
    assert_eq!(get_health_lost(create_tall_scene(TOWER_MAP, legend).fire(), "guard"), 20);
}

#[test]
fn vertical_assist_ignores_occluded_target() {
    let mut scene = create_tall_scene("\n1111111\n1>.T.t1\n1111111", "");
    assert_eq!(get_health_lost(scene.tick(build_assisted_fire()), "barrel"), 0);
}

#[test]
fn shot_passes_through_slit_and_over_low_wall() {
    let mut scene = create_tall_scene(
        "\n1111111\n1>rc.t1\n1111111",
        "c = { floor_height = 0.25, ceiling_height = 0.625 }",
    );
    assert_eq!(get_health_lost(scene.fire(), "barrel"), 20);
    assert_eq!(get_health_lost(scene.wait(0.5).set_pitch(-3.0).fire(), "barrel"), 20);
}

#[test]
fn level_shot_passes_under_lamp_and_aimed_shot_breaks_it() {
    let mut scene = create_scene("\n1111111\n1>.l.t1\n1111111");
    assert_eq!(get_health_lost(scene.fire().wait(0.5).tick(build_assisted_fire()), "barrel"), 40);
    assert!(is_alive(&mut scene, "lamp"));
    assert!(!is_alive(scene.wait(0.5).look_at(Vec3::new(3.5, 1.5, 0.8)).fire(), "lamp"));
}

#[test]
fn lamp_hangs_from_tall_ceiling_and_falls_when_broken() {
    let mut scene = create_tall_scene("\n1111111\n1>...l1\n1111111", "");
    assert_eq!(scene.get_elevation("lamp"), 3.0);
    assert_eq!(scene.tick(build_assisted_fire()).wait(1.0).get_elevation("lamp"), 0.0);
}

#[test]
fn missed_shot_marks_floor_and_ceiling_but_not_sky() {
    let find_spark = |keys: &str, degrees: f32| {
        let mut scene =
            Scene::new(&format!("{keys}\n{}", build_level("\n111111\n1>...1\n111111", "")));
        scene
            .set_pitch(degrees)
            .fire()
            .events::<Effect>()
            .pop()
            .map(|spark| spark.position.extend(spark.height))
    };
    assert!(find_spark("", -45.0).unwrap().distance(Vec3::new(2.0, 1.5, 0.0)) < 0.15);
    assert!(find_spark("", 45.0).unwrap().distance(Vec3::new(2.0, 1.5, 1.0)) < 0.15);
    assert_eq!(find_spark("ceiling = 'sky'", 45.0), None);
}

#[test]
fn rocket_passes_over_body_in_pit() {
    let legend = format!("e = {{ actor = 'barrel', floor_height = -1 }}\n{LAUNCHER}");
    let mut scene = create_tall_scene("\n1111111111\n1>.e....a1\n1111111111", &legend);
    scene.fire().wait(1.0);
    assert!(is_alive(&mut scene, "barrel") && !is_alive(&mut scene, "guard"));
}

#[test]
fn blast_falls_off_with_height_and_is_blocked_by_raised_floor() {
    let measure_damage = |middle: char, floor: f32| {
        let legend = format!(
            "e = {{ actor = 'barrel', floor_height = {floor:?}, with.health.points = 1000 }}"
        );
        let mut scene =
            create_tall_scene(&format!("\n1111111111\n1>....k{middle}e1\n1111111111"), &legend);
        get_health_lost(scene.fire().wait(0.5), "barrel")
    };
    assert!((1..measure_damage('.', 0.0)).contains(&measure_damage('.', 1.0)));
    assert_eq!(measure_damage('T', 0.0), 0);
}

#[test]
fn grenade_arcs_and_hits_player_from_any_height() {
    for floor in [-1.0, 0.0, 2.0] {
        let legend = format!(
            "e = {{ actor = 'grenadier', facing = 'west', floor_height = {floor:?}, with.chase = false }}\nf.floor_height = {:?}",
            f32::min(floor, 0.0)
        );
        let mut scene = create_tall_scene("\n111111111\n1>fffffe1\n111111111", &legend);
        wait_until(&mut scene, 3, |scene| !scene.actors("grenade").is_empty());
        let mut heights = Vec::new();
        while let Some(elevation) = scene.get::<Elevation>("grenade") {
            heights.push(elevation.height);
            scene.tick(default());
        }
        let chord_middle = f32::midpoint(heights[0], heights[heights.len() - 1]);
        assert!(heights[heights.len() / 2] > chord_middle + 0.2, "floor {floor}: {heights:?}");
        assert!(scene.get::<Health>("player").unwrap().lost > 22, "floor {floor}");
    }
}
