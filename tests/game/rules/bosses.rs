//! Boss phases and summoned actors.

use bevy::ecs::system::RunSystemOnce;
use raykeep::sim::{ActiveBoss, Body, Boss, Cheats, Summoned, Tally};

use super::*;

const ARENA: &str = "
111111111111
1..........1
1..........1
1>......x..1
1..........1
1..........1
111111111111";

fn create_boss_scene(name: &str) -> Scene {
    let mut scene = create_campaign_scene(ARENA, &format!("x = {{ actor = '{name}' }}"));
    scene.app.world_mut().resource_mut::<Cheats>().unhurt = true;
    scene
}

fn set_health_share(scene: &mut Scene, name: &str, share: f32) {
    let mut health = scene.get::<Health>(name).unwrap();
    health.lost = (*health.points as f32 * (1.0 - share)) as u32;
}

fn count_living_summons(scene: &mut Scene) -> usize {
    let world = scene.app.world_mut();
    world.query::<(&Summoned, &Health)>().iter(world).count()
}

fn get_active_title(scene: &mut Scene) -> Option<String> {
    let get_title = |active: ActiveBoss| active.find_boss().map(|(boss, _)| boss.title.clone());
    scene.app.world_mut().run_system_once(get_title)
}

#[test]
fn each_boss_starts_phases_at_two_thirds_and_one_third() {
    for name in ["master_gunner", "chaplain", "castellan"] {
        let mut scene = create_boss_scene(name);
        for (share, expected_count) in [(0.67, 0), (0.66, 1), (0.34, 1), (0.33, 2), (0.01, 2)] {
            set_health_share(&mut scene, name, share);
            scene = scene.wait(0.5).reloaded();
            assert_eq!(scene.get::<Boss>(name).unwrap().started_phases, expected_count, "{name}");
        }
    }
}

#[test]
fn phase_changes_components_and_keeps_health() {
    let mut scene = create_boss_scene("chaplain");
    assert!(scene.get::<Body>("chaplain").unwrap().hover.is_none());
    set_health_share(&mut scene, "chaplain", 0.5);
    assert!(scene.wait(2.0).get_elevation("chaplain") > 1.0);
    assert_eq!(scene.get::<Health>("chaplain").unwrap().share(), 0.5);
    assert_eq!(scene.messages, ["The Chaplain takes to the air"]);
}

#[test]
fn summons_respect_limit_die_with_boss_and_leave_tally_complete() {
    let mut scene = create_boss_scene("master_gunner");
    assert_eq!((get_active_title(&mut scene), count_living_summons(&mut scene)), (None, 0));
    assert_eq!(count_living_summons(scene.wait(1.0)), 2);
    assert_eq!(get_active_title(&mut scene).as_deref(), Some("The Master Gunner"));
    set_health_share(&mut scene, "master_gunner", 0.5);
    assert_eq!(count_living_summons(scene.wait(0.1)), 3);

    let mut health = scene.get::<Health>("master_gunner").unwrap();
    health.lost = *health.points - 1;
    let position = get_position(&mut scene, "master_gunner");
    set_position(&mut scene, "player", position.x, position.y - 0.7);
    scene.look_at(position.extend(0.5)).fire().wait(0.1);
    assert_eq!((get_active_title(&mut scene), count_living_summons(&mut scene)), (None, 0));
    let kills = scene.resource::<Tally>().kills;
    assert_eq!((kills.found, kills.total), (1, 1));
    assert!(scene.wait(22.0).all::<Summoned>().is_empty());
}

#[test]
fn castellan_is_not_boss_without_preset() {
    let mut scene = create_scene(&ARENA.replace('x', "C"));
    assert_eq!((get_active_title(scene.wait(1.0)), count_living_summons(&mut scene)), (None, 0));
}
