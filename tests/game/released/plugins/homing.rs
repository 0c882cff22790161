//! An actor behaviour and a weapon effect: a wisp that veers towards the player, and a frost pistol
//! that slows whatever it hits.
//!
//! `cargo run --release --example homing -- play wisps`

use std::process::ExitCode;

use bevy::prelude::*;
use raykeep::{
    Game,
    content::{
        Part,
        units::{Degrees, Fraction, Seconds, Speed, TICK_RATE},
    },
    grid::Angle,
    sim::{Body, Mover, Phase, Player, Pose, Senses, SimApp},
};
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
    game().run()
}

fn game() -> Game {
    Game::new()
        .with_plugin(plugin)
        .with_file("assets/actors/wisp.toml", WISP)
        .with_file("assets/weapons/frost_pistol.toml", FROST_PISTOL)
        .with_file("levels/wisps.toml", LEVEL)
}

fn plugin(app: &mut App) {
    app.register_part::<Homing>().register_part::<Chill>();
    // A later rule overrides an earlier one, so the chill slows every kind of mover.
    app.add_rules(Phase::Decide, (home_in, chill));
}

/// Flies straight on, and turns towards the player only so fast.
#[derive(Component, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Homing {
    speed: Speed,
    /// In a second.
    turn: Degrees,
}

impl Part for Homing {
    const NAME: &'static str = "homing";
}

/// Moves at a share of its usual pace for a while.
#[derive(Component, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Chill {
    pace: Fraction,
    lasts: Seconds,
    /// State rather than a parameter, so files may leave it out.
    #[serde(default)]
    ticks: u32,
}

impl Part for Chill {
    const NAME: &'static str = "chill";
}

fn home_in(
    mut actors: Query<(Mover, &Homing, &Senses), Without<Player>>,
    player: Query<&Pose, With<Player>>,
) {
    let target = player.single().position;
    for (mut mover, homing, _) in actors.iter_mut().filter(|(_, _, senses)| senses.alert) {
        let wanted = mover.pose.angle.turn_to(Angle::of(target - mover.pose.position));
        let most = (*homing.turn * Angle::PER_DEGREE / TICK_RATE as f32) as i16;
        let heading = mover.pose.angle.turned(wanted.clamp(-most, most));
        mover.walk(heading.direction(), homing.speed);
    }
}

fn chill(mut commands: Commands, mut actors: Query<(Entity, &mut Chill, &mut Body)>) {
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
    use raykeep::{sim::Health, testing::Scene};

    use super::*;

    fn flown_in_a_second(scene: &mut Scene) -> f32 {
        let before = scene.get::<Pose>("wisp").unwrap().position;
        scene.wait(1.0).get::<Pose>("wisp").unwrap().position.distance(before)
    }

    #[test]
    fn the_wisp_curves_round_and_bites() {
        let mut scene = Scene::in_game(&game(), LEVEL);
        assert!(scene.wait(0.7).get::<Pose>("wisp").unwrap().position.y < 1.6);
        assert!(scene.wait(5.0).get::<Health>("player").unwrap().lost > 0);
    }

    #[test]
    fn frost_slows_it_for_a_while_and_survives_a_save() {
        let mut scene = Scene::in_game(&game(), LEVEL);
        assert!(flown_in_a_second(scene.fire()) < 0.7);
        let mut loaded = scene.reloaded();
        assert_eq!(loaded.wait(1.0).hash(), scene.wait(1.0).hash());
        assert!(flown_in_a_second(&mut loaded) > 2.0);
    }
}
