//! Footstep sounds, and the event for entering an actor's cell.

use bevy::prelude::*;

use crate::sim::{
    Activity, Doing, Elevation, Id, Map, Phase, Player, Pose, SimApp, Sound, Tick, in_order,
    is_playing,
};

/// Ticks between footstep sounds.
const FOOTSTEP_INTERVAL_TICKS: u32 = 22;
/// Maximum height above a cell's floor at which the player steps on it, in cells.
const MAX_TRIGGER_HEIGHT: f32 = 0.25;

pub(super) fn plugin(app: &mut App) {
    app.add_tick_event::<SteppedOn>().add_rules(Phase::Move, emit_step_events.run_if(is_playing));
}

/// Sent when the player reaches the floor of the cell of this actor. Read it in [`Phase::Touch`].
#[derive(Event, Clone, Copy, Debug)]
pub struct SteppedOn(pub Entity);

fn emit_step_events(
    mut player: Query<(&mut Player, &Pose, Option<&Elevation>, &Activity)>,
    others: Query<(&Id, Entity, &Pose), Without<Player>>,
    (mut steps, mut sounds): (EventWriter<SteppedOn>, EventWriter<Sound>),
    (map, now): (Res<Map>, Res<Tick>),
) {
    let Ok((mut player, pose, elevation, activity)) = player.get_single_mut() else { return };
    let elevation = elevation.copied().unwrap_or_default();
    let is_supported = elevation.velocity.is_none();
    if is_supported
        && activity.doing == Doing::Walk
        && now.0.wrapping_sub(activity.since.0) % FOOTSTEP_INTERVAL_TICKS
            == FOOTSTEP_INTERVAL_TICKS / 2
    {
        sounds.send(Sound::here("footstep"));
    }
    let is_on_cell_floor =
        elevation.height - map.get_floor_height(pose.cell()) <= MAX_TRIGGER_HEIGHT;
    if player.cell != pose.cell() && is_on_cell_floor {
        player.cell = pose.cell();
        let same_cell_actors = others.iter().filter(|(_, _, other)| other.cell() == player.cell);
        steps.send_batch(
            in_order(same_cell_actors, |row| row.0).into_iter().map(|row| SteppedOn(row.1)),
        );
    }
}
