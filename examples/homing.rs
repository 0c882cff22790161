//! An actor behaviour and a weapon effect: a wisp that veers towards the player, and a frost pistol
//! that slows whatever it hits.
//!
//! `cargo run --release --example homing -- play wisps`

use std::process::ExitCode;

use bevy::prelude::*;
use raykeep::prelude::*;
use serde::{Deserialize, Serialize};

const WISP: &str = r##"
extends = "hound"
sprite = { model = "hex_bolt", lift = 0.25, bright = true }
light = { colour = "#b070ff", radius = 3 }
health = { points = 60, flinch = 0 }
chase = false
homing = { speed = 2.5, turn = 90 }
"##;

const FROST_PISTOL: &str = r#"
extends = "pistol"
title = "Frost Pistol"
on_hit = { chill = { pace = 0.25, lasts = 2 } }
"#;

const LEVEL: &str = r##"
name = "Wisps"
ambient = "#606880"
weapons = ["frost_pistol"]
map = '''
555555555555
5..........5
5>......w..5
5..........5
5..........5
555555555555
'''
[legend]
w = { actor = "wisp", facing = "north", with = { senses = { cone = 360 } } }
"##;

fn main() -> ExitCode {
    build_game().run()
}

fn build_game() -> Game {
    Game::new()
        .with_plugin(plugin)
        .with_file("assets/actors/wisp.toml", WISP)
        .with_file("assets/weapons/frost_pistol.toml", FROST_PISTOL)
        .with_file("levels/wisps.toml", LEVEL)
}

fn plugin(app: &mut App) {
    app.register_part::<Homing>().register_part::<Chill>();
    // Later systems override earlier ones, so `apply_chill` scales the step of every movement
    // component.
    app.add_rules(Phase::Decide, (steer_towards_player, apply_chill));
}

/// Moves forwards and steers towards the player at a limited turn rate.
#[derive(Component, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Homing {
    speed: Speed,
    /// The maximum turn rate, in degrees per second.
    turn: Degrees,
}

impl Part for Homing {
    const NAME: &'static str = "homing";
}

/// Multiplies movement speed by `pace` for `lasts` seconds.
#[derive(Component, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Chill {
    pace: Fraction,
    lasts: Seconds,
    /// Elapsed ticks. This is runtime state, so data files may omit it.
    #[serde(default)]
    ticks: u32,
}

impl Part for Chill {
    const NAME: &'static str = "chill";
}

fn steer_towards_player(
    mut actors: Query<(Mover, &Homing, &Senses), Without<Player>>,
    player: Query<&Pose, With<Player>>,
) {
    let target = player.single().position;
    for (mut mover, homing, _) in actors.iter_mut().filter(|(_, _, senses)| senses.alert) {
        let desired_turn = mover.pose.angle.turn_to(Angle::of(target - mover.pose.position));
        let max_turn = (*homing.turn * Angle::PER_DEGREE / TICK_RATE as f32) as i16;
        let heading = mover.pose.angle.turned(desired_turn.clamp(-max_turn, max_turn));
        mover.walk(heading.direction(), homing.speed);
    }
}

fn apply_chill(mut commands: Commands, mut actors: Query<(Entity, &mut Chill, &mut Body)>) {
    for (entity, mut chill, mut body) in &mut actors {
        body.step *= *chill.pace;
        chill.ticks += 1;
        if chill.ticks >= chill.lasts.ticks() {
            commands.entity(entity).remove::<Chill>();
        }
    }
}

#[cfg(test)]
mod tests {
    use raykeep::testing::Scene;

    use super::*;

    fn measure_distance_per_second(scene: &mut Scene) -> f32 {
        let before = scene.get::<Pose>("wisp").unwrap().position;
        scene.wait(1.0).get::<Pose>("wisp").unwrap().position.distance(before)
    }

    #[test]
    fn homing_wisp_turns_towards_player_and_deals_damage() {
        let mut scene = Scene::in_game(&build_game(), LEVEL);
        assert!(scene.wait(0.7).get::<Pose>("wisp").unwrap().position.y < 1.6);
        assert!(scene.wait(5.0).get::<Health>("player").unwrap().lost > 0);
    }

    #[test]
    fn chill_slows_target_until_expiry_and_persists_after_reload() {
        let mut scene = Scene::in_game(&build_game(), LEVEL);
        assert!(measure_distance_per_second(scene.fire()) < 0.7);
        let mut loaded = scene.reloaded();
        assert_eq!(loaded.wait(1.0).hash(), scene.wait(1.0).hash());
        assert!(measure_distance_per_second(&mut loaded) > 2.0);
    }
}
