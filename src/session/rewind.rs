//! Rewinds the simulation by ten seconds after the player dies.
//!
//! Like a replay, the buffer stores periodic snapshots and the commands between them.

use std::collections::VecDeque;

use bevy::{ecs::system::RunSystemOnce, prelude::*};

use super::{
    FrameSet, InterfaceSound, Mode, Notice, PendingInput, Pilot, Run, control,
    driver::MAX_FRAME_DELTA,
};
use crate::{
    content::units::TICK_RATE,
    sim::{self, Cheats, Command, Outcome, Setup, Snapshot, Stage},
};

/// Number of ticks that one rewind undoes.
const REWIND_TICKS: usize = 10 * TICK_RATE as usize;
/// Interval between snapshots, in ticks.
const SNAPSHOT_INTERVAL_TICKS: usize = 5 * TICK_RATE as usize;

/// Time for which the simulation is suspended after a rewind, so that the player can get ready.
pub const RESUME_DELAY_SECONDS: f32 = 1.5;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<RewindBuffer>();
    let clear_system = clear_stale_history.run_if(resource_exists::<Stage>);
    app.add_systems(Update, clear_system.after(FrameSet::Requests).before(FrameSet::Ticks));
    let delay_system = advance_resume_delay.run_if(is_resume_delayed);
    app.add_systems(Update, delay_system.after(FrameSet::Input).before(FrameSet::Requests));
}

/// The recent simulation history that a rewind restores from.
#[derive(Resource, Default)]
pub struct RewindBuffer {
    /// Ordered from oldest to newest.
    segments: VecDeque<RewindSegment>,
    /// The [`Stage`] generation that `segments` belong to.
    stage_generation: u64,
    has_died: bool,
    /// The time left until the simulation resumes after a rewind.
    pub resume_delay_seconds: f32,
}

/// A snapshot, and the commands that followed it.
struct RewindSegment {
    snapshot: Snapshot,
    cheats: Cheats,
    commands: Vec<Command>,
}

impl RewindBuffer {
    /// Returns whether the player is dead and a snapshot exists to rewind to.
    pub fn is_available(&self) -> bool {
        self.has_died && !self.segments.is_empty()
    }

    /// Returns the number of buffered ticks, excluding the first `skip_count` segments.
    fn count_ticks(&self, skip_count: usize) -> usize {
        self.segments.iter().skip(skip_count).map(|segment| segment.commands.len()).sum()
    }

    /// Discards up to `REWIND_TICKS` of the newest ticks. Always keeps the oldest snapshot.
    fn discard_recent_ticks(&mut self) {
        let mut remaining_ticks = REWIND_TICKS;
        while self.segments.len() > 1
            && let Some(removed_segment) = self
                .segments
                .pop_back_if(|last_segment| last_segment.commands.len() < remaining_ticks)
        {
            // A snapshot is captured one tick after the previous segment's last command.
            remaining_ticks -= removed_segment.commands.len() + 1;
        }
        if let Some(last_segment) = self.segments.back_mut() {
            last_segment
                .commands
                .truncate(last_segment.commands.len().saturating_sub(remaining_ticks));
        }
    }
}

/// A run condition that is true while the simulation waits for the player after a rewind.
pub(super) fn is_resume_delayed(buffer: Res<RewindBuffer>, pilot: Option<Res<Pilot>>) -> bool {
    buffer.resume_delay_seconds > 0.0 && pilot.is_none()
}

/// Counts the delay down. Presses are discarded meanwhile, but the player can turn.
fn advance_resume_delay(
    (mut buffer, mut pending_input): (ResMut<RewindBuffer>, ResMut<PendingInput>),
    (mode, time): (Res<Mode>, Res<Time<Real>>),
) {
    if *mode == Mode::Playing {
        let elapsed = time.delta().min(MAX_FRAME_DELTA);
        buffer.resume_delay_seconds -= elapsed.as_secs_f32();
        pending_input.pressed = Command::default();
    }
}

/// Clears the buffer when the stage generation changes: after a load, a new level or a live reload.
fn clear_stale_history(mut buffer: ResMut<RewindBuffer>, stage: Res<Stage>) {
    if buffer.stage_generation != stage.get_generation() {
        *buffer = RewindBuffer { stage_generation: stage.get_generation(), ..default() };
    }
}

/// Appends `command`, whose tick has just run, or starts a new segment with a snapshot.
pub(super) fn record_tick(world: &mut World, command: Command) {
    if !world.contains_resource::<Run>() || world.resource::<RewindBuffer>().has_died {
        return;
    }
    let (outcome, cheats) = (*world.resource::<Outcome>(), *world.resource::<Cheats>());
    world.resource_scope(|world, mut buffer: Mut<RewindBuffer>| {
        buffer.has_died = outcome == Outcome::Died;
        // Commands do not encode `Cheats`, so a change to them also starts a new segment.
        let can_append = |last_segment: &RewindSegment| {
            last_segment.commands.len() < SNAPSHOT_INTERVAL_TICKS && last_segment.cheats == cheats
        };
        match buffer.segments.back_mut() {
            Some(last_segment) if can_append(last_segment) || outcome == Outcome::Died => {
                last_segment.commands.push(command)
            }
            _ if outcome == Outcome::Playing => {
                let snapshot = Snapshot::capture(world);
                buffer.segments.push_back(RewindSegment { snapshot, cheats, commands: Vec::new() });
            }
            _ => {}
        }
        if buffer.count_ticks(1) >= REWIND_TICKS {
            buffer.segments.pop_front();
        }
    });
}

pub(super) fn apply_rewind(world: &mut World) {
    world.resource_scope(|world, mut buffer: Mut<RewindBuffer>| {
        let is_current = |stage: &&Stage| stage.get_generation() == buffer.stage_generation;
        let can_rewind = buffer.is_available() && world.contains_resource::<Run>();
        let Some(stage) = world.get_resource().filter(is_current).filter(|_| can_rewind) else {
            return;
        };
        let setup = Setup::clone(stage);
        buffer.discard_recent_ticks();
        let Some(RewindSegment { snapshot, commands, .. }) = buffer.segments.back() else { return };
        if let Err(error) = snapshot.restore(world, &setup) {
            world.send_event(Notice::error(format!("Cannot rewind: {error}")));
            return;
        }
        commands.iter().for_each(|&command| sim::tick(world, command));
        (buffer.stage_generation, buffer.has_died) =
            (world.resource::<Stage>().get_generation(), false);
        buffer.resume_delay_seconds = RESUME_DELAY_SECONDS;
        world.run_system_once(control::give_control_to_player);
        world.send_event(InterfaceSound("rewind".into()));
    });
}
