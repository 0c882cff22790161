//! Moves the player between the centres of adjacent cells.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::Crawl;
use crate::{
    grid::{Angle, Cell, Side, Square},
    sim::{Body, Cheats, Controls, Crowd, Map, Player, Pose, PowerUps, Stage, Tick, VerticalSpan},
};

/// Number of ticks for which a key press is buffered while a step or turn ends, or a door opens.
const INPUT_BUFFER_TICKS: u32 = 26;
/// Number of ticks that another actor may block a step before the step is cancelled.
const BLOCKED_TIMEOUT_TICKS: u32 = 6;
/// Fraction of full speed at which the last step ends, and the deceleration distance in cells.
const FINAL_SPEED_FRACTION: f32 = 0.3;
const BRAKING_DISTANCE: f32 = 0.3;

/// Step state. Directions are relative to the player: east is forwards and south is right.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct StepState {
    #[serde(rename = "goal")]
    target_cell: Option<Cell>,
    #[serde(rename = "held")]
    held_direction: Option<Side>,
    /// The direction of an unprocessed key press, and the tick at which it expires.
    #[serde(rename = "tap")]
    buffered_input: Option<(Side, Tick)>,
}

pub(super) fn update_step(
    mut player: Query<(Entity, &mut Crawl, &Pose, &mut Body), With<Player>>,
    power_ups: Query<&PowerUps>,
    (controls, now, cheats): (Controls, Res<Tick>, Res<Cheats>),
    (map, crowd, stage): (Res<Map>, Res<Crowd>, Res<Stage>),
) {
    let Ok((entity, mut crawl, pose, mut body)) = player.get_single_mut() else { return };
    let speed_multiplier = PowerUps::combine_factors(power_ups.get(entity).ok()).speed;
    let (speed, is_turning, current_cell) =
        (crawl.speed.per_tick() * speed_multiplier, crawl.turning.is_in_progress(), pose.cell());
    let StepState { target_cell, held_direction, buffered_input } = &mut crawl.stepping;

    let motion = controls.motion();
    let input_direction = (motion.length() > 0.5).then(|| Side::nearest(Angle::of(motion)));
    if std::mem::replace(held_direction, input_direction) != input_direction {
        *buffered_input = input_direction
            .map(|direction| (direction, *now + INPUT_BUFFER_TICKS))
            .or(*buffered_input);
    }
    buffered_input.take_if(|buffered_input| *now > buffered_input.1);

    // A teleporter may have moved the player away from `target_cell`.
    let is_adjacent = |target_cell: Cell| {
        target_cell == current_cell || current_cell.neighbours().contains(&target_cell)
    };
    target_cell.take_if(|target_cell| {
        target_cell.centre() == pose.position
            || body.stuck > BLOCKED_TIMEOUT_TICKS
            || !is_adjacent(*target_cell)
    });
    if let Some(direction) = buffered_input
        .map(|buffered_input| buffered_input.0)
        .or(input_direction)
        .filter(|_| target_cell.is_none() && !is_turning)
    {
        let next_cell =
            current_cell.step(Side::nearest(pose.angle.turned(direction.angle().0 as i16)));
        let square = Square { centre: next_cell.centre(), half: body.half() };
        let mobility = body.get_mobility(&stage.content.rules);
        let bottom = map.get_floor_height(current_cell).max(map.get_floor_height(next_cell));
        let span = VerticalSpan { bottom, top: bottom + mobility.height };
        let is_occupied = crowd.any_within(square, |other| {
            other.solid && other.entity != entity && other.span.overlaps(span)
        });
        if cheats.ghost
            || map.fits(square)
                && map.can_traverse(current_cell, next_cell, mobility)
                && !is_occupied
        {
            (*target_cell, *buffered_input) = (Some(next_cell), None);
        }
    }

    let direction = target_cell.unwrap_or(current_cell).centre() - pose.position;
    let has_next_step = input_direction.is_some() || buffered_input.is_some();
    let speed_factor = if has_next_step {
        1.0
    } else {
        (FINAL_SPEED_FRACTION + direction.length() / BRAKING_DISTANCE).min(1.0)
    };
    // Divides the remaining distance over whole ticks, so that continuous movement does not stutter
    // at each cell.
    let remaining_ticks = (direction.length() / (speed * speed_factor)).round().max(1.0);
    body.step = direction / remaining_ticks;
}
