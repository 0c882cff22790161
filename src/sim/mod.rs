//! The deterministic simulation. It needs no window, runs at 60 ticks per second, and takes one
//! [`Command`] per tick. The same [`Setup`] and commands produce the same [`state_hash`] on every
//! machine.
//!
//! Call [`start_level`], then [`tick`]. To add a rule, see [`SimApp`].

mod actors;
mod ai;
mod cheats;
mod clock;
mod combat;
mod command;
mod decoder;
mod feedback_events;
mod level;
mod player;
mod registry;
mod snapshot;
mod stage;
mod start;
mod state;
mod triggers;

pub use actors::*;
pub use ai::*;
use bevy::{
    ecs::schedule::{ExecutorKind, ScheduleLabel},
    prelude::*,
};
pub use cheats::Cheats;
pub use clock::{Random, Tick};
pub use combat::*;
pub use command::{Actions, Command, Controls};
pub(crate) use decoder::BoundedDecoder;
pub use feedback_events::{Effect, Message, Sound};
pub use level::*;
pub use player::*;
pub use registry::SimApp;
pub(crate) use registry::get_component_registry;
pub(crate) use snapshot::Snapshot;
pub use stage::{Setup, Stage};
pub use start::start_level;
pub use state::state_hash;
pub use triggers::{ScriptState, SpawnIndex};

pub use crate::content::Pose;

/// Registers all built-in simulation systems and state.
pub(crate) struct SimPlugin;

impl Plugin for SimPlugin {
    fn build(&self, app: &mut App) {
        use Phase::*;
        // Multi-threaded executor overhead exceeds the run time of a whole tick.
        app.edit_schedule(TickSchedule, |schedule| {
            schedule.set_executor_kind(ExecutorKind::SingleThreaded).configure_sets(
                (Begin, Steer, Sense, Attack, Decide, Doors, Move, Touch, Shoot, Harm, Aftermath)
                    .chain(),
            );
        });
        app.configure_sets(
            TickSchedule,
            (Sense, Attack, Decide).run_if(|cheats: Res<Cheats>| !cheats.frozen),
        );
        app.add_plugins((
            state::plugin,
            clock::plugin,
            command::plugin,
            feedback_events::plugin,
            cheats::plugin,
            // Before `actors`, so that the spatial index includes the results of actions.
            triggers::plugin,
            actors::plugin,
            level::plugin,
            player::plugin,
            ai::plugin,
            combat::plugin,
        ));
    }
}

/// The schedule that runs once per simulation tick.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TickSchedule;

/// The system sets of a tick, in execution order. Within a phase, systems run in registration
/// order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    /// Increments [`Tick`], runs trigger actions and rebuilds the spatial index of bodies.
    Begin,
    /// Applies the player's turn, movement and use input.
    Steer,
    /// Runs enemy line-of-sight checks.
    Sense,
    /// Advances enemy attacks through wind-up and strikes.
    Attack,
    /// Computes actor movement. A later system overrides an earlier one.
    Decide,
    /// Updates doors, push-walls, floors and ceilings.
    Doors,
    /// Moves bodies and resolves collisions.
    Move,
    /// Handles player contact with pickups, exits and other floor triggers.
    Touch,
    /// Updates player weapons, projectiles and fuses. The last phase that may send [`Damage`].
    Shoot,
    /// Applies [`Damage`] events.
    Harm,
    /// Tests trigger events, and handles [`Hurt`] and [`Died`] events.
    Aftermath,
}

/// Runs one tick with `command` as input. Requires a prior call to [`start_level`].
pub fn tick(world: &mut World, command: Command) {
    registry::clear_tick_events(world);
    world.resource_mut::<command::CommandState>().set_command(command);
    world.run_schedule(TickSchedule);
}
