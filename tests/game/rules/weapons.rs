//! Tests of the player's weapons.

use bevy::prelude::*;
use raykeep::{
    diagnostic::InRange,
    sim::{Arsenal, Command, Dead, Fired, Handling, Health, Outcome},
    testing::Scene,
};

use super::{
    build_level, count_sounds, create_scene, create_scene_with_legend, get_health_lost, is_alive,
    set_position,
};

const SHOOTING_RANGE_MAP: &str = "
    1111111111111111
    1..............1
    1>............t1
    1..............1
    1111111111111111";

fn create_scene_with_weapon(weapon: &str, map: &str) -> Scene {
    let ammo = "[player]\narsenal = { ammo = { shells = 20, rockets = 10 } }";
    Scene::new(&format!("weapons = ['{weapon}']\n{}", build_level(map, ammo)))
}

fn get_arsenal(scene: &mut Scene) -> Arsenal {
    scene.get::<Arsenal>("player").unwrap().clone()
}

/// Holds Fire for `ticks` ticks and returns the tick indices on which a shot was fired.
fn collect_shot_ticks(scene: &mut Scene, ticks: u32) -> Vec<u32> {
    (0..ticks).filter(|_| !scene.fire().events::<Fired>().is_empty()).collect()
}

#[test]
fn held_fire_repeats_at_cooldown_interval() {
    for (weapon, ticks) in [("knife", 18), ("pistol", 24), ("chaingun", 7)] {
        let expected: Vec<u32> = (0..100).step_by(ticks).collect();
        assert_eq!(
            collect_shot_ticks(&mut create_scene_with_weapon(weapon, SHOOTING_RANGE_MAP), 100),
            expected,
            "{weapon}"
        );
    }
}

#[test]
fn slot_and_cycle_inputs_select_only_owned_weapons() {
    let mut scene = create_scene(SHOOTING_RANGE_MAP);
    for (slot, held) in [(1, "knife"), (3, "chaingun"), (4, "chaingun"), (2, "pistol")] {
        assert_eq!(get_arsenal(scene.tick(Command { slot, ..default() })).held, held);
    }
    for (cycle, held) in [(1, "chaingun"), (1, "knife"), (-1, "chaingun")] {
        assert_eq!(get_arsenal(scene.tick(Command { cycle, ..default() })).held, held);
    }
}

#[test]
fn weapon_switch_does_not_shorten_cooldown() {
    let mut scene = create_scene(SHOOTING_RANGE_MAP);
    scene.fire().tick(Command { slot: 3, ..default() });
    assert_eq!(collect_shot_ticks(&mut scene, 24), [22]);
}

#[test]
fn knife_range_is_limited_and_pistol_range_is_unlimited() {
    for (weapon, x, expected_hit) in
        [("knife", 13.0, true), ("knife", 12.8, false), ("pistol", 1.5, true)]
    {
        let mut scene = create_scene_with_weapon(weapon, SHOOTING_RANGE_MAP);
        set_position(&mut scene, "player", x, 2.5);
        assert_eq!(get_health_lost(scene.fire(), "barrel") > 0, expected_hit, "{weapon} from {x}");
    }
}

#[test]
fn hitscan_hits_only_nearest_unoccluded_target() {
    let mut row = create_scene("\n1111111\n1b>.bb1\n1111111");
    row.fire().wait(1.0);
    let barrels = row.actors("barrel").into_iter();
    let broken: Vec<bool> =
        barrels.map(|entity| row.app.world().get::<Dead>(entity).is_some()).collect();
    assert_eq!(broken, [false, true, false]);

    for (barrier, is_occluding) in [('1', true), ('U', true), ('P', true), ('|', false)] {
        let mut scene = create_scene(&format!("\n1111111\n1>.{barrier}.b1\n1111111"));
        assert_eq!(is_alive(scene.fire(), "barrel"), is_occluding, "{barrier}");
    }
}

#[test]
fn aim_assist_hits_target_within_small_angle() {
    let map = SHOOTING_RANGE_MAP.replace('t', "e");
    for (aim_assist, degrees, expected_hit) in
        [(false, 1.8, false), (true, 1.8, true), (true, 4.0, false)]
    {
        let mut scene =
            create_scene_with_legend(&map, "e = { actor = 'guard', with = { senses = false } }");
        scene.face(degrees).tick(Command { fire: true, aim_assist, ..default() });
        assert_eq!(
            get_health_lost(&mut scene, "guard") > 0,
            expected_hit,
            "{aim_assist} at {degrees}"
        );
    }
}

#[test]
fn magazine_reloads_when_empty_or_on_reload_input() {
    let mut scene = create_scene(SHOOTING_RANGE_MAP);
    let pistol = scene.setup().content.weapons.get("pistol").unwrap().clone();
    let (magazine, before) = (*pistol.magazine, get_arsenal(&mut scene).rounds("bullets"));
    let fired = collect_shot_ticks(&mut scene, magazine * 24 + pistol.reload.ticks() + 1);
    assert_eq!(fired.last(), Some(&(magazine * 24 + pistol.reload.ticks())));
    assert_eq!(get_arsenal(&mut scene).rounds("bullets"), before - magazine - 1);
    assert_eq!(get_arsenal(&mut scene).loaded("pistol", &pistol), Some(magazine - 1));

    let reload = Command { reload: true, ..default() };
    assert_eq!(get_arsenal(scene.tick(reload)).handling, Handling::Reloading);
    assert_eq!(get_arsenal(scene.wait(2.0)).loaded("pistol", &pistol), Some(magazine));
    assert_eq!(get_arsenal(scene.tick(reload)).handling, Handling::Ready);
}

#[test]
fn weapon_falls_back_to_knife_without_ammunition() {
    let mut scene = create_scene(SHOOTING_RANGE_MAP);
    scene.get::<Arsenal>("player").unwrap().ammo.insert("bullets".into(), InRange(1));
    scene.hold(Command { fire: true, ..default() }, 2.0);
    assert_eq!((count_sounds(&scene, "pistol"), count_sounds(&scene, "dry_fire")), (1, 1));
    assert_eq!(get_arsenal(&mut scene).held, "knife");
}

#[test]
fn shotgun_damage_decreases_with_distance() {
    let [near, far] = [13.5, 6.5].map(|x| {
        let mut scene = create_scene_with_weapon("shotgun", SHOOTING_RANGE_MAP);
        set_position(&mut scene, "player", x, 2.5);
        get_health_lost(scene.fire(), "barrel")
    });
    assert!(0 < far && far * 2 < near, "{near} and {far}");
}

#[test]
fn rocket_has_travel_time_and_blast_damages_nearby_player() {
    let mut far = create_scene_with_weapon("launcher", SHOOTING_RANGE_MAP);
    assert_eq!(get_health_lost(far.fire().wait(0.5), "barrel"), 0);
    assert!(get_health_lost(far.wait(2.0), "barrel") > 50 && far.actors("rocket").is_empty());
    assert_eq!(get_health_lost(&mut far, "player"), 0);

    let mut near = create_scene_with_weapon("launcher", "\n1111\n1>.1\n1111");
    assert!(get_health_lost(near.fire().wait(1.0), "player") > 0);
}

#[test]
fn explosives_chain_in_sequence_and_walls_block_blasts() {
    let mut scene = create_scene(
        "
        1111111111111
        1>...k.k.k.t1
        1111111111111
        1111111t11111
        1111111111111",
    );
    assert_eq!(count_sounds(scene.fire().wait(0.2), "explosion"), 1);
    assert_eq!(count_sounds(scene.wait(1.0), "explosion"), 3);
    let [_, exposed, occluded] = &scene.all::<Health>()[..] else { panic!("expected 3 actors") };
    assert!(exposed.lost > 0 && occluded.lost == 0);
}

#[test]
fn dead_player_ignores_move_and_fire_input() {
    let mut scene =
        create_scene_with_legend("\n11111\n1>k.1\n11111", "[player]\nhealth = { points = 5 }");
    scene.fire().wait(1.0);
    assert_eq!(*scene.resource::<Outcome>(), Outcome::Died);
    let death_pose = scene.pose();
    assert_eq!(
        scene.hold(Command { forward: 127, turn: 99, fire: true, ..default() }, 1.0).pose(),
        death_pose
    );
    assert_eq!(count_sounds(&scene, "pistol"), 1);
}
