//! Tests of enemy attacks, damage and death.

use bevy::prelude::*;
use raykeep::{
    Game,
    content::Difficulty,
    sim::{Activity, Command, Doing, Finds, Hurt, Setup, Tally},
    testing::Scene,
};

use super::{
    build_level, count_sounds, create_scene, create_scene_with_legend, get_health_lost, get_player,
    is_alive, set_position, wait_until,
};

const ARENA_MAP: &str = "
    11111111111
    1.........1
    1.1.......1
    1>.....e..1
    1.........1
    1.........1
    1.........1
    11111111111";
const HIGH_HEALTH_PLAYER: &str = "[player]\nhealth = { points = 9000 }\narsenal = { ammo = { bullets = 900, shells = 40, rockets = 15 } }";

fn create_enemy_scene(actor: &str, components: &str) -> Scene {
    let enemy = format!("e = {{ actor = '{actor}', facing = 'west', with = {{ {components} }} }}");
    create_scene_with_legend(ARENA_MAP, &format!("{enemy}\n{HIGH_HEALTH_PLAYER}"))
}

fn wait_for_activity(scene: &mut Scene, kind: &str, state: Doing) -> u32 {
    wait_until(scene, 20, |scene| scene.get::<Activity>(kind).unwrap().doing == state)
}

const ENEMIES: [&str; 8] =
    ["guard", "hound", "marksman", "sergeant", "brute", "warlock", "skeleton", "castellan"];

#[test]
fn every_enemy_winds_up_before_dealing_damage() {
    for enemy in ENEMIES {
        let mut scene = create_enemy_scene(enemy, "");
        wait_for_activity(&mut scene, enemy, Doing::Aim);
        assert_eq!(get_health_lost(&mut scene, "player"), 0);
        assert!(wait_for_activity(&mut scene, enemy, Doing::Attack) >= 12, "{enemy}");
        wait_until(&mut scene, 20, |scene| get_health_lost(scene, "player") > 0);
    }
}

#[test]
fn every_weapon_kills_every_enemy() {
    for (enemy, weapon) in ENEMIES.into_iter().flat_map(|enemy| {
        ["knife", "pistol", "chaingun", "shotgun", "launcher"].map(|weapon| (enemy, weapon))
    }) {
        let target =
            format!("e = {{ actor = '{enemy}', with = {{ stand = true }} }}\n{HIGH_HEALTH_PLAYER}");
        let mut scene =
            Scene::new(&format!("weapons = ['{weapon}']\n{}", build_level(ARENA_MAP, &target)));
        set_position(&mut scene, "player", 6.4, 3.5);
        wait_until(&mut scene, 60, |scene| !is_alive(scene.fire(), enemy));
        assert_eq!(scene.resource::<Tally>().kills, Finds { found: 1, total: 1 });
        assert!(get_player(&mut scene).score > 0);
    }
}

#[test]
fn attack_interval_is_at_least_configured_delay() {
    let mut scene = create_enemy_scene("guard", "gun = { wind_up = 0.5, delay = 1 }");
    wait_for_activity(&mut scene, "guard", Doing::Attack);
    for _ in 0..5 {
        assert!(wait_for_activity(&mut scene, "guard", Doing::Aim) >= 60);
        assert_eq!(wait_for_activity(&mut scene, "guard", Doing::Attack), 30);
    }
}

#[test]
fn attack_is_cancelled_when_line_of_sight_is_lost() {
    let mut scene = create_enemy_scene("guard", "stand = true, gun = { accuracy = 1 }");
    wait_for_activity(&mut scene, "guard", Doing::Aim);
    set_position(&mut scene, "player", 1.5, 2.3);
    assert_eq!(count_sounds(scene.wait(5.0), "musket"), 0);
}

#[test]
fn flinch_interrupts_attack_wind_up() {
    let mut scene =
        create_enemy_scene("guard", "stand = true, health = { points = 900, flinch = 1 }");
    wait_for_activity(&mut scene, "guard", Doing::Aim);
    assert_eq!(scene.fire().get::<Activity>("guard").unwrap().doing, Doing::Pain);
    assert_eq!(count_sounds(scene.wait(1.0), "musket"), 0);
}

#[test]
fn melee_misses_when_player_leaves_range() {
    for steps_back in [false, true] {
        let mut scene = create_enemy_scene("brute", "");
        set_position(&mut scene, "player", 5.5, 3.5);
        wait_for_activity(&mut scene, "brute", Doing::Aim);
        scene.hold(Command { forward: -127 * i8::from(steps_back), ..default() }, 1.0);
        assert_eq!(get_health_lost(&mut scene, "player") == 0, steps_back);
    }
}

#[test]
fn projectile_misses_strafing_player() {
    for dodges in [false, true] {
        let mut scene =
            create_enemy_scene("warlock", "stand = true, missile = { strikes = 1, delay = 9 }");
        wait_for_activity(&mut scene, "warlock", Doing::Attack);
        scene.hold(Command { strafe: 127 * i8::from(dodges), ..default() }, 0.5).wait(4.0);
        assert_eq!(get_health_lost(&mut scene, "player") == 0, dodges);
        assert!(scene.actors("hex_bolt").is_empty());
    }
}

#[test]
fn enemy_hit_rate_increases_with_difficulty() {
    let [easy, normal, hard] = Difficulty::ALL.map(|difficulty| {
        let gunner =
            "stand = true, gun = { wind_up = 0.05, delay = 0, damage = 2, accuracy = 0.7 }";
        let setup = Setup { difficulty, ..create_enemy_scene("guard", gunner).setup() };
        let mut scene = Scene::start(&Game::new(), setup);
        (0..9000).filter(|_| !scene.tick(default()).events::<Hurt>().is_empty()).count()
    });
    assert!(0 < easy && easy < normal && normal < hard, "{easy}, {normal}, {hard}");
}

#[test]
fn spawn_is_skipped_below_minimum_difficulty() {
    let setup =
        create_scene_with_legend(ARENA_MAP, "e = { actor = 'guard', from = 'normal' }").setup();
    let guards = Difficulty::ALL.map(|difficulty| {
        Scene::start(&Game::new(), Setup { difficulty, ..setup.clone() }).actors("guard").len()
    });
    assert_eq!(guards, [0, 1, 1]);
}

#[test]
fn armour_reduces_damage_per_hit() {
    let [unarmoured, armoured] = [0, 4].map(|armour| {
        get_health_lost(
            create_enemy_scene("brute", &format!("health = {{ armour = {armour} }}")).fire(),
            "brute",
        )
    });
    assert_eq!(unarmoured - armoured, 4);
}

#[test]
fn dead_enemy_spawns_drops_and_stops_attacking() {
    let mut scene = create_scene("\n111111\n1>..a1\n111111");
    wait_until(&mut scene, 5, |scene| !is_alive(scene.fire(), "guard"));
    assert_eq!(scene.actors("spare_bullets").len(), 1);
    let shots = count_sounds(&scene, "musket");
    assert_eq!(count_sounds(scene.wait(5.0), "musket"), shots);
}
