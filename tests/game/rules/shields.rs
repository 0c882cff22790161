//! The shieldbearer's shield.

use raykeep::{
    sim::{Activity, Command, Doing},
    testing::Scene,
};

use super::*;

const LEGEND: &str = "s = { actor = 'shieldbearer', facing = 'west', with.health.points = 500 }
    z = { actor = 'shieldbearer', facing = 'east' }
    Y = { start = true, floor_height = 1.5 }";
const CORRIDOR: &str = "\n11111111\n1>...s.1\n11111111";

#[test]
fn shield_blocks_frontal_shot_and_alerts_bearer() {
    let legend = "s = { actor = 'shieldbearer', facing = 'west', with.senses.range = 0, with.senses.ambush = true }";
    let mut scene = create_campaign_scene(CORRIDOR, legend);
    assert_eq!(get_health_lost(scene.fire(), "shieldbearer"), 0);
    assert_eq!(
        (count_sounds(&scene, "shield_block"), get_alert_flags(&mut scene)),
        (1, vec![true])
    );
}

#[test]
fn shield_does_not_block_shot_from_behind_or_above() {
    let mut scene = create_campaign_scene(&CORRIDOR.replace('s', "z"), LEGEND);
    assert_eq!(get_health_lost(scene.fire(), "shieldbearer"), 20);
    let mut scene = create_campaign_scene(&CORRIDOR.replace('>', "Y"), LEGEND);
    scene.look_at(Vec3::new(5.5, 1.5, 0.5)).fire();
    assert_eq!(get_health_lost(&mut scene, "shieldbearer"), 20);
}

#[test]
fn shield_does_not_block_blast() {
    let mut scene = create_campaign_scene(CORRIDOR, LEGEND);
    equip_weapon(&mut scene, "launcher");
    assert!(get_health_lost(scene.fire().wait(1.0), "shieldbearer") > 90);
}

#[test]
fn shield_is_lowered_during_attack() {
    let mut scene = create_campaign_scene(CORRIDOR, LEGEND);
    let is_aiming =
        |scene: &mut Scene| scene.get::<Activity>("shieldbearer").unwrap().doing == Doing::Aim;
    wait_until(&mut scene, 5, is_aiming);
    assert_eq!(get_health_lost(scene.fire(), "shieldbearer"), 20);
}

#[test]
fn circle_strafing_outpaces_turn_rate() {
    let map = "\n1111111\n1.....1\n1.....1\n1.....1\n1>.s..1\n1.....1\n1.....1\n1.....1\n1111111";
    let legend =
        "s = { actor = 'shieldbearer', facing = 'west', with = { chase = false, melee = false } }";
    let mut scene = create_campaign_scene(map, legend);
    set_position(&mut scene, "player", 2.2, 4.5);
    let command = Command { strafe: Command::FULL, turn: -400, fire: true, ..default() };
    assert_eq!(get_health_lost(scene.hold(command, 0.5), "shieldbearer"), 0);
    assert!(get_health_lost(scene.hold(command, 1.2), "shieldbearer") > 0);
}
