//! Starts and restarts levels. That replaces the simulation state, so it needs the whole world.

use std::sync::Arc;

use bevy::{ecs::system::RunSystemOnce, prelude::*};

use super::{
    Control, CurrentRun, LevelStatus, Library, Notice, Preloader, control, playback,
    preload::{PreloadKey, PreloadStatus},
    saving,
};
use crate::{
    content::Content,
    sim::{self, Carry, Setup, Stage},
    store::{CampaignPosition, GameKind, Run, RunState, Slot},
};

const MAX_REPORTED_ERRORS: usize = 3;

pub(super) fn plugin(app: &mut App) {
    app.add_event::<LevelStarted>();
    app.add_systems(OnEnter(LevelStatus::Exited), preload_next_level);
}

/// Sent when a run enters a level. A restart or a load does not send it.
#[derive(Event)]
pub(super) struct LevelStarted(pub RunState);

pub(super) fn start_run(world: &mut World, run: Run, kind: GameKind) {
    let content = world.resource::<Library>().0.clone();
    let run_state = RunState::from_run(run, kind, &content);
    start_run_level(world, run_state, &content, None);
}

fn start_run_level(
    world: &mut World,
    mut run_state: RunState,
    content: &Arc<Content>,
    carry: Option<Carry>,
) {
    let key = PreloadKey::Run(run_state.run.clone());
    let status = world.resource_mut::<Preloader>().take_level(&key, content);
    let result = match status {
        PreloadStatus::Loaded(setup) => Ok(Setup { carry, ..setup }),
        // The definitions stored in a save may lack those that a built-in level has since gained.
        _ => run_state.run.setup(content, carry.clone()).or_else(|report| {
            run_state.run.setup(world.resource::<Library>(), carry).map_err(|_| report)
        }),
    };
    match result {
        Ok(setup) => {
            run_state.campaign_position = CampaignPosition::find(&run_state.run.route, content);
            let autosave = Slot::Auto(run_state.kind);
            sim::start_level(world, setup);
            world.run_system_once_with(run_state.clone(), control::resume_run);
            world.send_event(LevelStarted(run_state));
            saving::save_game(world, autosave);
        }
        Err(report) => {
            world.send_event_batch(report.errors().take(MAX_REPORTED_ERRORS).map(Notice::error));
        }
    }
}

/// Restarts from the in-memory [`Setup`], because a level loaded from a save may have no source
/// file.
pub(super) fn restart_level(world: &mut World) {
    if world.contains_resource::<Run>() {
        sim::start_level(world, Setup::clone(world.resource::<Stage>()));
        world.run_system_once(control::give_control_to_player);
    } else {
        playback::apply_control(world, Control::Seek(0.0));
    }
}

pub(super) fn start_next_level(world: &mut World) {
    match world.run_system_once(find_next_level) {
        Some((run_state, content)) => {
            let carry = Carry::of(world);
            start_run_level(world, run_state, &content, carry);
        }
        None => world.run_system_once(control::return_to_title),
    }
}

fn find_next_level(current_run: CurrentRun) -> Option<(RunState, Arc<Content>)> {
    Some((current_run.find_next_state()?, current_run.get_campaign_content()?.clone()))
}

/// Loads the next level while the player reads the tally.
fn preload_next_level(current_run: CurrentRun, mut preloader: ResMut<Preloader>) {
    if let Some((run_state, content)) = find_next_level(current_run) {
        preloader.preload_run(run_state.run, &content);
    }
}
