//! The session's Bevy states.
//!
//! Bevy applies a state change at the start of the next frame. [`apply_state_transitions`] also
//! applies it within the frame, so that a pause or a load adds no latency.

use bevy::{ecs::schedule::ExecutorKind, prelude::*, state::app::StatesPlugin};

use super::{FrameSet, Playback};
use crate::sim::Outcome;

pub(super) fn plugin(app: &mut App) {
    if !app.is_plugin_added::<StatesPlugin>() {
        app.add_plugins(StatesPlugin);
    }
    app.init_resource::<Mode>().init_state::<Mode>().init_state::<LevelStatus>();
    app.edit_schedule(StateTransition, |schedule| {
        _ = schedule.set_executor_kind(ExecutorKind::SingleThreaded)
    });
    // `OnExit` precedes `OnEnter`, whose systems therefore see the new mode in both places.
    for mode in [Mode::Title, Mode::Playing, Mode::Paused] {
        app.add_systems(OnExit(mode), copy_state_to_resource);
    }
    app.add_systems(Update, apply_state_transitions.before(FrameSet::Input));
}

/// The top-level application state, which determines what receives input.
///
/// It is both a resource and a Bevy state, and a write to either the resource or `NextState<Mode>`
/// updates the other. `OnEnter`, `OnExit` and `in_state` follow the resource at three points of a
/// frame: before [`FrameSet::Input`], after the requests, and before the menus are drawn.
#[derive(Resource, States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Mode {
    /// The title menus are open. A demo level may run behind them.
    #[default]
    Title,
    /// A game or a replay is running. The level may have ended: see [`Outcome`].
    Playing,
    /// A menu is open and the simulation is paused.
    Paused,
}

/// The player's [`Outcome`] as a Bevy state. A replay is always `InProgress`.
#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum LevelStatus {
    #[default]
    InProgress,
    Died,
    Exited,
}

fn copy_state_to_resource(state: Res<State<Mode>>, mut mode: ResMut<Mode>) {
    mode.set_if_neq(*state.get());
}

/// Runs the [`StateTransition`] schedule if [`Mode`] or [`LevelStatus`] has to change.
pub(crate) fn apply_state_transitions(world: &mut World) {
    let status = match world.resource::<Outcome>() {
        _ if world.contains_resource::<Playback>() => LevelStatus::InProgress,
        Outcome::Playing => LevelStatus::InProgress,
        Outcome::Died => LevelStatus::Died,
        Outcome::Exited => LevelStatus::Exited,
    };
    let mode = match world.resource::<NextState<Mode>>() {
        NextState::Pending(mode) => *mode,
        NextState::Unchanged => *world.resource::<Mode>(),
    };
    if *world.resource::<State<Mode>>() != mode || *world.resource::<State<LevelStatus>>() != status
    {
        world.insert_resource(NextState::Pending(mode));
        world.insert_resource(NextState::Pending(status));
        world.run_schedule(StateTransition);
    }
}
