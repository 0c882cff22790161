//! The fixed-timestep loop, which converts variable frame times into simulation ticks.

use bevy::{
    ecs::schedule::{ExecutorKind, ScheduleLabel},
    prelude::*,
    utils::Duration,
};

use super::{FrameSet, Mode, recording, rewind};
use crate::{
    content::units::TICK_RATE,
    sim::{Command, Stage},
};

/// Upper bound on a frame's delta time, so that a long stall does not cause a burst of ticks.
pub(super) const MAX_FRAME_DELTA: Duration = Duration::from_millis(250);

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<SimClock>().init_resource::<PendingInput>();
    app.edit_schedule(AfterTick, |schedule| {
        _ = schedule.set_executor_kind(ExecutorKind::SingleThreaded)
    });
    let system = advance_clock.pipe(run_ticks).run_if(resource_exists::<Stage>);
    app.add_systems(Update, system.run_if(not(rewind::is_resume_delayed)).in_set(FrameSet::Ticks));
}

/// The schedule that runs after each real-time tick. Its systems may read the tick's events, but
/// must not modify simulation state.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct AfterTick;

/// The speed and time accumulator of the fixed-timestep loop.
#[derive(Resource, Debug)]
pub struct SimClock {
    /// Simulated seconds per real second.
    pub speed: f32,
    /// Accumulated time not yet simulated, in ticks. It is also the interpolation factor between
    /// the previous and the latest tick.
    pub tick_fraction: f64,
}

impl Default for SimClock {
    fn default() -> Self {
        Self { speed: 1.0, tick_fraction: 0.0 }
    }
}

/// A command source that replaces player input while this resource exists. Returning `None`
/// suspends the simulation for that frame.
#[derive(Resource)]
#[doc(alias = "command source")]
pub struct Pilot(pub Box<dyn FnMut(&mut World) -> Option<Command> + Send + Sync>);

/// Player input that no tick has consumed yet.
#[derive(Resource, Clone, Copy, Debug, Default)]
pub struct PendingInput {
    /// Inputs currently held. Only the movement, `fire`, `run`, `aim_assist` and `actions` fields are
    /// read.
    pub held: Command,
    /// Inputs pressed since the last tick, including those already released.
    pub pressed: Command,
    /// Accumulated rotation, in `Angle` units. The camera applies it before the next tick.
    pub turn_delta: f64,
    /// Accumulated upward rotation, in `Pitch` units. The camera applies it before the next tick.
    pub pitch_delta: f64,
}

impl PendingInput {
    /// Returns the next tick's command. Clears `pressed`, and keeps the rounding remainder in
    /// `turn_delta`.
    fn take_command(&mut self) -> Command {
        let (held, pressed) = (self.held, std::mem::take(&mut self.pressed));
        let merge_axis = |held: i8, pressed: i8| if held == 0 { pressed } else { held };
        let turn = self.turn_delta.round() as i16;
        self.turn_delta -= f64::from(turn);
        let pitch = self.pitch_delta.round() as i16;
        self.pitch_delta -= f64::from(pitch);
        Command {
            forward: merge_axis(held.forward, pressed.forward),
            strafe: merge_axis(held.strafe, pressed.strafe),
            turn,
            fire: held.fire || pressed.fire,
            pitch,
            aim_assist: held.aim_assist,
            vertical_aim_assist: held.vertical_aim_assist,
            run: held.run,
            actions: held.actions | pressed.actions,
            ..pressed
        }
    }
}

/// Adds the frame's time to the clock, and returns the number of ticks that are due.
fn advance_clock(
    mut clock: ResMut<SimClock>,
    (mode, time): (Res<Mode>, Res<Time<Real>>),
    mut was_paused: Local<bool>,
) -> u32 {
    let is_paused = *mode == Mode::Paused;
    // Skip the first frame after a pause too, because its delta includes paused time.
    if std::mem::replace(&mut *was_paused, is_paused) || is_paused {
        return 0;
    }
    let elapsed = time.delta().min(MAX_FRAME_DELTA);
    clock.tick_fraction += elapsed.as_secs_f64() * f64::from(clock.speed) * f64::from(TICK_RATE);
    let due_tick_count = clock.tick_fraction as u32;
    clock.tick_fraction -= f64::from(due_tick_count);
    due_tick_count
}

fn run_ticks(In(due_tick_count): In<u32>, world: &mut World) {
    for _ in 0..due_tick_count {
        let command = if world.contains_resource::<Pilot>() {
            world.resource_scope(|world, mut pilot: Mut<Pilot>| (pilot.0)(world))
        } else {
            Some(world.resource_mut::<PendingInput>().take_command())
        };
        let Some(command) = command else {
            // While suspended, render the latest tick instead of interpolating between two.
            world.resource_mut::<SimClock>().tick_fraction = 1.0;
            return;
        };
        recording::run_recorded_tick(world, command);
        rewind::record_tick(world, command);
        world.run_schedule(AfterTick);
        if *world.resource::<Mode>() == Mode::Paused {
            return;
        }
    }
}
