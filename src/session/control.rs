//! One-shot systems that transfer control between the player, a replay and the title screen.

use bevy::prelude::*;

use super::{Mode, PendingInput, Pilot, Playback, SimClock, current_run::RecordEligibility};
use crate::store::{CampaignPosition, ReplayPlayer, ReturnPoint, Run, RunState};

/// Installs `run_state` for the level that is already loaded, and gives control to the player.
pub(super) fn resume_run(
    In(run_state): In<RunState>,
    mut commands: Commands,
    playback: Option<Res<Playback>>,
) {
    match run_state.campaign_position {
        Some(position) => commands.insert_resource(position),
        None => commands.remove_resource::<CampaignPosition>(),
    }
    match run_state.return_point {
        Some(return_point) => commands.insert_resource(return_point),
        None => commands.remove_resource::<ReturnPoint>(),
    }
    commands.insert_resource(run_state.run);
    commands.insert_resource(run_state.kind);
    commands.insert_resource(RecordEligibility(run_state.counts_for_records));
    give_control_to_player(commands, playback);
}

/// Stops playback, removes any [`Pilot`], clears pending input and sets [`Mode::Playing`].
pub(super) fn give_control_to_player(mut commands: Commands, playback: Option<Res<Playback>>) {
    if playback.is_some() {
        stop_playback(&mut commands);
    }
    commands.remove_resource::<Pilot>();
    commands.insert_resource(PendingInput::default());
    commands.insert_resource(Mode::Playing);
}

/// Ends the run or the replay, and sets [`Mode::Title`].
pub(super) fn return_to_title(mut commands: Commands, playback: Option<Res<Playback>>) {
    if playback.is_some() {
        stop_playback(&mut commands);
    }
    commands.remove_resource::<Run>();
    commands.insert_resource(Mode::Title);
}

fn stop_playback(commands: &mut Commands) {
    commands.remove_resource::<Playback>();
    commands.remove_resource::<ReplayPlayer>();
    commands.remove_resource::<Pilot>();
    commands.insert_resource(SimClock::default());
}
