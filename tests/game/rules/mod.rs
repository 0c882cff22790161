//! Simulation tests, each run in a small headless scene.

mod ai;
mod attacks;
mod bosses;
mod doors;
mod height_ai;
mod height_format;
mod height_movement;
mod height_shots;
mod height_soak;
mod infighting;
mod movement;
mod pickups;
mod power_ups;
mod presets;
mod properties;
mod push_walls;
mod shields;
mod triggers;
mod wanderers;
mod weapon_roles;
mod weapons;

use bevy::prelude::*;
use raykeep::{
    sim::{Health, Player, Pose, Senses},
    testing::Scene,
};

use crate::support::scenes::{build_level, create_scene, create_scene_with_legend};

fn get_position(scene: &mut Scene, kind: &str) -> Vec2 {
    scene.get::<Pose>(kind).unwrap().position
}

fn set_position(scene: &mut Scene, kind: &str, x: f32, y: f32) {
    scene.get::<Pose>(kind).unwrap().position = Vec2::new(x, y);
}

fn get_health_lost(scene: &mut Scene, kind: &str) -> u32 {
    scene.get::<Health>(kind).unwrap().lost
}

fn is_alive(scene: &mut Scene, kind: &str) -> bool {
    scene.get::<Health>(kind).is_some()
}

fn get_alert_flags(scene: &mut Scene) -> Vec<bool> {
    scene.all::<Senses>().iter().map(|senses| senses.alert).collect()
}

fn get_player(scene: &mut Scene) -> Player {
    scene.get::<Player>("player").unwrap().clone()
}

fn count_sounds(scene: &Scene, sound: &str) -> usize {
    scene.sounds.iter().filter(|name| *name == sound).count()
}

/// Ticks until `condition` holds and returns the tick count. Panics after `timeout_seconds`.
fn wait_until(
    scene: &mut Scene,
    timeout_seconds: u32,
    condition: impl Fn(&mut Scene) -> bool,
) -> u32 {
    (1..=timeout_seconds * 60)
        .find(|_| condition(scene.tick(default())))
        .expect("timed out waiting for `condition`")
}

/// Returns a scene for `map` under a ceiling 4 cells high, with the extra entries or tables in
/// `legend`. Floor heights: `q` 0.25, `r` 0.5, `u` 0.75, `y` 1, `T` 2 and `o` -1.
fn create_tall_scene(map: &str, legend: &str) -> Scene {
    let floors = [('q', 0.25), ('r', 0.5), ('u', 0.75), ('y', 1.0), ('T', 2.0), ('o', -1.0)]
        .map(|(symbol, height)| format!("{symbol} = {{ floor_height = {height:?} }}\n"));
    Scene::new(&format!("ceiling_height = 4\n{}", build_level(map, &(floors.concat() + legend))))
}

/// Returns a scene for `map` under the `campaign` preset, with every weapon, full ammunition, the
/// pistol in hand, and the extra entries or tables in `legend`.
fn create_campaign_scene(map: &str, legend: &str) -> Scene {
    Scene::new(&format!(
        "preset = 'campaign'
        ceiling_height = 4
        weapons = ['knife', 'pistol', 'chaingun', 'shotgun', 'launcher']
        player.arsenal.ammo = {{ bullets = 200, shells = 40, rockets = 15 }}
        {}",
        build_level(map, legend)
    ))
}

fn equip_weapon(scene: &mut Scene, name: &str) {
    scene.get::<raykeep::sim::Arsenal>("player").unwrap().held = name.into();
}
