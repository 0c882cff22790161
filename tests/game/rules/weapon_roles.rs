//! Under the `campaign` preset, each weapon clears one kind of encounter sooner than any other.

use raykeep::{
    grid::Angle,
    sim::{Cheats, Command},
};

use super::*;

const WEAPONS: [&str; 5] = ["knife", "pistol", "chaingun", "shotgun", "launcher"];
const TIMEOUT_TICKS: u32 = 6 * 60;

/// Returns the ticks that a stationary player with perfect aim needs to kill every enemy with
/// `weapon`. A run in which the player's own blast hurts the player counts as `TIMEOUT_TICKS`.
fn measure_clear_ticks(map: &str, legend: &str, weapon: &str) -> u32 {
    let mut scene = create_campaign_scene(map, legend);
    scene.app.world_mut().resource_mut::<Cheats>().frozen = true;
    equip_weapon(&mut scene, weapon);
    let is_cleared = |_: &u32| {
        let (pose, world) = (scene.pose(), scene.app.world_mut());
        let mut enemies = world.query_filtered::<&Pose, (With<Health>, Without<Player>)>();
        let offsets = enemies.iter(world).map(|enemy| enemy.position - pose.position);
        let Some(offset) = offsets.min_by(|a, b| a.length().total_cmp(&b.length())) else {
            return true;
        };
        let turn = pose.angle.turn_to(Angle::of(offset));
        scene.tick(Command {
            turn,
            fire: true,
            aim_assist: true,
            vertical_aim_assist: true,
            ..default()
        });
        false
    };
    let tick_count = (0..TIMEOUT_TICKS).find(is_cleared);
    tick_count.filter(|_| get_health_lost(&mut scene, "player") == 0).unwrap_or(TIMEOUT_TICKS)
}

fn assert_fastest(expected_weapon: &str, map: &str, legend: &str) {
    let mut results = WEAPONS.map(|weapon| (measure_clear_ticks(map, legend, weapon), weapon));
    results.sort_unstable();
    assert!(results[0].1 == expected_weapon && results[0].0 < results[1].0, "{results:?}");
}

#[test]
fn knife_is_fastest_against_unaware_brute() {
    assert_fastest("knife", "\n1111\n1>x1\n1111", "x = { actor = 'brute' }");
}

#[test]
fn pistol_is_fastest_against_distant_marksmen() {
    let map = "
        11111111111111111111111111111111
        1.............................m1
        1..............................1
        1..............................1
        1..............................1
        1.............................m1
        1..............................1
        1>.............................1
        1..............................1
        1.............................m1
        1..............................1
        1..............................1
        1..............................1
        1.............................m1
        11111111111111111111111111111111";
    assert_fastest("pistol", map, "");
}

#[test]
fn chaingun_is_fastest_against_scattered_bats() {
    let map = "\n1111111\n1x...x1\n1.....1\n1x.>.x1\n1.....1\n1x...x1\n1111111";
    assert_fastest("chaingun", map, "x = { actor = 'bat' }");
}

#[test]
fn shotgun_is_fastest_against_close_alert_skeleton() {
    let legend = "x = { actor = 'skeleton', with.senses.alert = true }";
    assert_fastest("shotgun", "\n11111\n1>.x1\n11111", legend);
}

#[test]
fn launcher_is_fastest_against_formation_behind_shield() {
    let map = "\n111111111\n1.....a.1\n1>....xa1\n1.....a.1\n111111111";
    assert_fastest("launcher", map, "x = { actor = 'shieldbearer', facing = 'west' }");
}

#[test]
fn every_weapon_has_pickup() {
    for weapon in WEAPONS {
        let level =
            build_level("\n1111\n1>x1\n1111", &format!("x = {{ actor = '{weapon}_pickup' }}"));
        let mut scene = Scene::new(&format!("weapons = []\n{level}"));
        assert_eq!(scene.walk(0.5).get::<raykeep::sim::Arsenal>("player").unwrap().held, weapon);
    }
}
