//! Enemies' reactions to one another and to gunfire under the `campaign` preset.

use raykeep::sim::Provoked;

use super::*;

const CORRIDOR: &str = "\n11111111111\n1>...x..y.1\n11111111111";
/// A brute that stands in the line of fire of `y`.
const BYSTANDER: &str = "x = { actor = 'brute', with = { chase.speed = 0, senses.range = 0 } }\n";

#[test]
fn projectile_or_missed_shot_provokes_bystander_only_under_preset() {
    for shooter in [
        "y = { actor = 'warlock', facing = 'west', with = { stand = {}, missile.spread = 0 } }",
        "y = { actor = 'guard', facing = 'west', with = { stand = {}, gun.accuracy = 0 } }",
    ] {
        let legend = format!("{BYSTANDER}{shooter}");
        let mut scene = create_campaign_scene(CORRIDOR, &legend);
        assert!(get_health_lost(scene.wait(2.5), "brute") > 0);
        assert!(scene.get::<Provoked>("brute").is_some());
        assert_eq!(
            get_health_lost(create_scene_with_legend(CORRIDOR, &legend).wait(2.5), "brute"),
            0
        );
    }
}

#[test]
fn provoked_enemy_kills_rival_and_returns_to_player() {
    let legend = "x = { actor = 'brute', with.senses.range = 0 }
        y = { actor = 'guard', facing = 'west', with = { stand = {}, gun.accuracy = 0 } }";
    let mut scene = create_campaign_scene(CORRIDOR, legend);
    wait_until(&mut scene, 3, |scene| scene.get::<Provoked>("brute").is_some());
    let mut copy = scene.reloaded();
    let tick_count = wait_until(&mut scene, 8, |scene| !is_alive(scene, "guard"));
    assert_eq!(copy.wait(tick_count as f32 / 60.0).hash(), scene.hash());
    assert!(get_position(scene.wait(4.0), "brute").x < 4.0);
}

#[test]
fn player_hit_ends_provocation() {
    let legend =
        format!("{BYSTANDER}y = {{ actor = 'guard', facing = 'west', with.gun.accuracy = 0 }}");
    let mut scene = create_campaign_scene(CORRIDOR, &legend);
    wait_until(&mut scene, 3, |scene| scene.get::<Provoked>("brute").is_some());
    assert!(scene.fire().get::<Provoked>("brute").is_none());
}

#[test]
fn enemies_of_one_kind_do_not_hit_each_other() {
    let legend = "x = { actor = 'guard', with.senses.range = 0 }
        y = { actor = 'guard', facing = 'west', with = { stand = {}, gun.accuracy = 0 } }";
    let mut scene = create_campaign_scene(CORRIDOR, legend);
    assert_eq!(get_health_lost(scene.wait(3.0), "guard"), 0);
    assert!(count_sounds(&scene, "musket") > 0);
}

#[test]
fn ambusher_that_heard_shot_wakes_on_line_of_sight_from_behind() {
    let map = "\n11111111\n1<.....1\n1111.111\n1111x111\n11111111";
    let legend = "x = { actor = 'guard', facing = 'south', with.senses.ambush = true }";
    for (mut scene, fires, expected) in [
        (create_campaign_scene(map, legend), true, true),
        (create_campaign_scene(map, legend), false, false),
        (create_scene_with_legend(map, legend), true, false),
    ] {
        scene.tick(raykeep::sim::Command { fire: fires, ..default() }).wait(0.5);
        assert_eq!(get_alert_flags(&mut scene), [false]);
        let mut scene = scene.reloaded();
        set_position(&mut scene, "player", 4.5, 1.5);
        assert_eq!(get_alert_flags(scene.wait(0.5)), [expected]);
    }
}

#[test]
fn neighbour_notices_shot_from_any_side_and_stab_only_in_view() {
    let map = "\n111111\n1>x..1\n11.111\n11y111\n111111";
    for (weapon, facing, expected) in
        [("pistol", "south", true), ("knife", "south", false), ("knife", "north", true)]
    {
        let legend = format!(
            "x = {{ actor = 'guard', with.senses.range = 0 }}
            y = {{ actor = 'guard', facing = '{facing}', with.senses = {{ ambush = true, range = 0 }} }}"
        );
        let mut scene = create_campaign_scene(map, &legend);
        equip_weapon(&mut scene, weapon);
        assert_eq!(get_alert_flags(scene.fire())[1], expected, "{weapon}, {facing}");
    }
}
