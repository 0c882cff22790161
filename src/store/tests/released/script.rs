//! The commands and the plugin with which the files in `files/` were recorded. Do not change them.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::sim::{Command, Controls, Phase, Player, Random, SimApp};

/// Returns the command for `tick`. Over 600 ticks, every field takes several values.
pub fn get_scripted_command(tick: u32, has_plugin: bool) -> Command {
    let step = (tick / 15).wrapping_mul(2_654_435_761).to_le_bytes();
    Command {
        forward: (step[3] / 2) as i8 - 20,
        strafe: (step[2] as i8).max(-127),
        turn: i16::from(step[1] as i8) * 6,
        fire: step[2] % 5 < 2,
        interact: step[3].is_multiple_of(3),
        reload: tick % 190 == 100,
        slot: if tick % 70 == 35 { 1 + (tick / 70 % 5) as u8 } else { 0 },
        cycle: [(200, 1), (410, -1)].iter().find(|row| row.0 == tick % 600).map_or(0, |row| row.1),
        aim_assist: step[1].is_multiple_of(2),
        actions: u32::from(has_plugin && step[3].is_multiple_of(4)),
        ..default()
    }
}

#[derive(Resource, Default, Serialize, Deserialize)]
struct RollCount(u32);

#[derive(Component, Serialize, Deserialize)]
struct LastRoll {
    value: u8,
}

/// Registers a resource, a component and an input action.
pub fn add_roll_plugin(app: &mut App) {
    app.register_resource::<RollCount>("roll_count").register_state::<LastRoll>("last_roll");
    app.register_action("roll", KeyCode::KeyL).add_rules(Phase::Steer, roll_die);
}

fn roll_die(
    mut commands: Commands,
    player: Query<Entity, With<Player>>,
    (mut random, mut roll_count): (ResMut<Random>, ResMut<RollCount>),
    controls: Controls,
) {
    if controls.pressed("roll") {
        roll_count.0 += 1;
        let value = rand::RngExt::random(&mut **random);
        commands.entity(player.single()).insert(LastRoll { value });
    }
}
