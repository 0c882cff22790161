//! Quarter turns, from keys, a stick or the mouse.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::Crawl;
use crate::{
    grid::{Angle, Side},
    sim::{Controls, Player, Pose},
};

/// Turn input that triggers a quarter turn: one tick of a key, and more than accidental mouse
/// motion.
const TURN_THRESHOLD: u16 = (2.5 * Angle::PER_DEGREE) as u16;
/// Number of ticks without turn input that end a gesture. A slow frame causes a few such ticks even
/// while a key is held.
const GESTURE_TIMEOUT_TICKS: u8 = 5;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct TurnState {
    #[serde(rename = "swing")]
    animation: Option<TurnAnimation>,
    /// Accumulated turn input that has not been applied.
    #[serde(rename = "lean")]
    pending_turn: i16,
    /// Whether the current gesture started `animation`. If so, further input is ignored until the
    /// animation ends.
    #[serde(rename = "is_spent")]
    is_gesture_consumed: bool,
    #[serde(rename = "quiet")]
    idle_ticks: u8,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct TurnAnimation {
    from: Angle,
    to: Side,
    #[serde(rename = "ticks")]
    elapsed_ticks: u32,
}

impl TurnState {
    pub fn is_in_progress(&self) -> bool {
        self.animation.is_some()
    }

    fn accumulate_input(&mut self, turn: i16) {
        self.idle_ticks = if turn == 0 { self.idle_ticks.saturating_add(1) } else { 0 };
        if self.idle_ticks >= GESTURE_TIMEOUT_TICKS {
            self.is_gesture_consumed = false;
            self.pending_turn = if self.pending_turn.unsigned_abs() < TURN_THRESHOLD {
                0
            } else {
                self.pending_turn
            };
        } else if !self.is_gesture_consumed || !self.is_in_progress() {
            self.pending_turn = self.pending_turn.saturating_add(turn);
        }
    }
}

pub(super) fn update_turn(
    mut player: Query<(&mut Crawl, &mut Pose), With<Player>>,
    controls: Controls,
) {
    let Ok((mut crawl, mut pose)) = player.get_single_mut() else { return };
    let duration_ticks = crawl.turn.ticks().max(1);
    let turn_state = &mut crawl.turning;
    turn_state.accumulate_input(controls.turn);
    if !turn_state.is_in_progress() {
        let mut to = Side::nearest(pose.angle);
        if turn_state.pending_turn.unsigned_abs() >= TURN_THRESHOLD {
            to =
                Side::nearest(to.angle().turned(turn_state.pending_turn.signum() * Angle::QUARTER));
            (turn_state.pending_turn, turn_state.is_gesture_consumed) = (0, true);
        }
        turn_state.animation = (to.angle() != pose.angle).then_some(TurnAnimation {
            from: pose.angle,
            to,
            elapsed_ticks: 0,
        });
    }
    let Some(animation) = &mut turn_state.animation else { return };
    animation.elapsed_ticks = animation.elapsed_ticks.saturating_add(1);
    let progress = (animation.elapsed_ticks as f32 / duration_ticks as f32).min(1.0);
    let eased = progress * progress * (3.0 - 2.0 * progress);
    pose.angle = animation
        .from
        .turned((f32::from(animation.from.turn_to(animation.to.angle())) * eased) as i16);
    turn_state.animation.take_if(|animation| animation.elapsed_ticks >= duration_ticks);
}
