//! Converts the player's command into rotation and movement.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    content::{
        Part,
        units::{Factor, Speed},
    },
    diagnostic::InRange,
    sim::{Body, Controls, Phase, Player, Pose, SimApp, is_playing},
};

pub(super) fn plugin(app: &mut App) {
    app.register_part::<Walk>().register_part::<Running>();
    app.add_rules(Phase::Steer, apply_movement_input.run_if(is_playing));
}

/// Enables continuous player rotation and movement.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Walk {
    /// The maximum speed in any direction, in cells per second.
    pub speed: Speed,
}

impl Default for Walk {
    fn default() -> Self {
        Self { speed: InRange(3.0) }
    }
}

impl Part for Walk {
    const NAME: &'static str = "walk";
}

/// Lets a player with [`Walk`] move faster while [`Command::run`](crate::sim::Command::run) is set.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Running {
    /// The multiplier of [`Walk::speed`].
    pub factor: Factor,
}

impl Default for Running {
    fn default() -> Self {
        Self { factor: InRange(1.6) }
    }
}

impl Part for Running {
    const NAME: &'static str = "raykeep:run";
}

fn apply_movement_input(
    mut player: Query<(&Walk, Option<&Running>, &mut Pose, &mut Body), With<Player>>,
    controls: Controls,
) {
    let Ok((walk, running, mut pose, mut body)) = player.get_single_mut() else { return };
    pose.angle = pose.angle.turned(controls.turn);
    body.step = pose.angle.direction().rotate(controls.motion()) * walk.speed.per_tick();
    if let Some(running) = running.filter(|_| controls.run) {
        body.step *= *running.factor;
    }
}
