//! Enemy perception, paths, flight and cover on terrain.

use bevy::prelude::*;
use raykeep::{
    grid::Cell,
    sim::{Elevation, Senses},
    testing::Scene,
};

use super::{
    create_scene_with_legend, create_tall_scene, get_alert_flags, get_health_lost, get_position,
    is_alive, wait_until,
};

const TOWER_START: &str = "'>' = { start = true, floor_height = 1 }\n";

fn alert_actor(scene: &mut Scene, kind: &str) {
    scene.get::<Senses>(kind).unwrap().alert = true;
}

fn wait_until_hurt(scene: &mut Scene, timeout_seconds: u32) {
    wait_until(scene, timeout_seconds, |scene| get_health_lost(scene, "player") > 0);
}

#[test]
fn raised_floor_blocks_sight_and_closed_opening_blocks_noise() {
    for (middle, expected) in [('r', [true, true]), ('y', [false, true]), ('c', [false, false])] {
        let map = format!("\n1111111\n1<.{middle}.a1\n1111111");
        let mut scene = create_tall_scene(&map, "c = { floor_height = 4 }");
        let alerts = [get_alert_flags(scene.wait(0.3))[0], get_alert_flags(scene.fire())[0]];
        assert_eq!(alerts, expected, "{middle}");
    }
}

#[test]
fn hound_takes_stairs_to_player_on_ledge() {
    let map = "
        11111111
        1>yy..h1
        1u111..1
        1rq....1
        11111111";
    let mut scene = create_tall_scene(map, TOWER_START);
    alert_actor(&mut scene, "hound");
    wait_until_hurt(&mut scene, 8);
    assert!(scene.get_elevation("hound") >= 0.75);
}

#[test]
fn tall_body_takes_detour_around_low_passage() {
    let map = "
        1111111
        1>.c.e1
        1.111.1
        1.....1
        1111111";
    for (height, expected_row) in [(0.75, 1), (1.5, 3)] {
        let legend =
            format!("c.ceiling_height = 1\ne = {{ actor = 'hound', with.body.height = {height} }}");
        let mut scene = create_tall_scene(map, &legend);
        alert_actor(&mut scene, "hound");
        wait_until(&mut scene, 5, |scene| get_position(scene, "hound").x < 3.5);
        assert_eq!(get_position(&mut scene, "hound").y as i32, expected_row);
    }
}

#[test]
fn gunner_shoots_from_ledge_and_hound_drops_from_it() {
    for (kind, expected_height) in [("guard", 2.0), ("warlock", 2.0), ("hound", 0.0)] {
        let legend = format!("e = {{ actor = '{kind}', facing = 'west', floor_height = 2 }}");
        let mut scene = create_tall_scene("\n111111111111\n1>......TTe1\n111111111111", &legend);
        alert_actor(&mut scene, kind);
        wait_until_hurt(&mut scene, 15);
        assert_eq!(scene.wait(4.0).get_elevation(kind), expected_height, "{kind}");
    }
}

#[test]
fn wanderer_stays_on_platform() {
    let map = "
        111111
        1>...1
        1.ye.1
        1.yy.1
        1....1
        111111";
    let mut scene = create_tall_scene(map, "e = { actor = 'wanderer', floor_height = 1 }");
    assert_eq!(scene.wait(30.0).get_elevation("wanderer"), 1.0);
    assert_ne!(get_position(&mut scene, "wanderer"), Vec2::new(3.5, 2.5));
}

#[test]
fn bat_flies_over_wall_and_pit_and_through_window() {
    let legend = "e = { actor = 'bat' }\nc = { floor_height = 1.5, ceiling_height = 2 }";
    let mut scene = create_tall_scene("\n11111111111\n1>.c.oo.Te1\n11111111111", legend);
    alert_actor(&mut scene, "bat");
    wait_until_hurt(&mut scene, 12);
}

#[test]
fn bat_hovers_on_flat_level_and_falls_when_shot() {
    let mut scene = create_scene_with_legend("\n111111\n1>..e1\n111111", "e = { actor = 'bat' }");
    assert_eq!(scene.wait(0.2).get_elevation("bat"), 0.35);
    assert!(!is_alive(scene.fire(), "bat"));
    assert_eq!(scene.wait(0.5).get_elevation("bat"), 0.0);
}

#[test]
fn sentry_fires_over_low_wall_and_crouches_out_of_line_of_fire() {
    let map = "
        1111111111
        1>....r..1
        1.......e1
        1111111111";
    let mut scene = create_tall_scene(map, "e = { actor = 'sentry', facing = 'west' }");
    let is_crouching = |scene: &mut Scene| scene.get::<Elevation>("sentry").unwrap().crouch > 0.37;
    wait_until(&mut scene, 8, is_crouching);
    assert_eq!(Cell::at(get_position(&mut scene, "sentry")), Cell::new(7, 1));
    assert_eq!(get_health_lost(scene.fire(), "sentry"), 0);
    assert_eq!(scene.reloaded().wait(0.5).hash(), scene.wait(0.5).hash());

    scene.sounds.clear();
    wait_until(&mut scene, 4, |scene| scene.sounds.iter().any(|name| name == "musket"));
    assert_eq!(get_health_lost(scene.fire(), "sentry"), 20);
}
