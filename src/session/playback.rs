//! Replay playback.

use bevy::prelude::*;

use super::{
    FrameSet, Library, Mode, Notice, Pilot, Preloader, Run, SimClock,
    preload::{PreloadKey, PreloadStatus},
};
use crate::{
    content::units::TICK_RATE,
    diagnostic::Diagnostic,
    sim::{Command, Setup, Stage, Tick},
    store::{Replay, ReplayPlayer},
};

const MIN_PLAYBACK_SPEED: f32 = 0.125;
const MAX_PLAYBACK_SPEED: f32 = 16.0;
/// How long before a change of level the next one starts to load.
const PRELOAD_TICK_COUNT: usize = 10 * TICK_RATE as usize;

pub(super) fn plugin(app: &mut App) {
    let system = preload_next_level.run_if(resource_exists::<Playback>);
    app.add_systems(Update, system.after(FrameSet::Requests).before(FrameSet::Ticks));
}

/// A playback command for the current replay.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias = "playback command")]
pub enum Control {
    /// Pauses or resumes playback. At the end of the replay, restarts it.
    TogglePause,
    /// Doubles the playback speed, up to 16.
    Faster,
    /// Halves the playback speed, down to 0.125.
    Slower,
    /// Seeks by this many seconds, backwards if negative.
    Skip(f32),
    /// Seeks to this fraction of the replay's length, from 0 to 1.
    Seek(f32),
}

/// Replay playback state. It exists only during playback, which suppresses the death and tally
/// screens.
#[derive(Resource, Clone, Copy, Debug, PartialEq)]
pub struct Playback {
    /// Current position in ticks, counted across all levels of the replay.
    pub position: Tick,
    /// Total length in ticks.
    pub length: Tick,
    /// Whether playback is paused. It pauses automatically at the end.
    pub is_paused: bool,
    /// Simulated seconds per real second.
    pub speed: f32,
    /// Whether the simulation has diverged from the recording. The next snapshot resynchronises it.
    pub is_desynced: bool,
}

impl Playback {
    /// Applies a pause or speed `control`. Returns the tick to seek to, if `control` requires it.
    fn apply_control(&mut self, control: Control) -> Option<Tick> {
        let mut target_tick = None;
        match control {
            Control::TogglePause => {
                target_tick = (self.is_paused && self.position == self.length).then_some(0.0);
                self.is_paused ^= true;
            }
            Control::Faster => self.speed = (self.speed * 2.0).min(MAX_PLAYBACK_SPEED),
            Control::Slower => self.speed = (self.speed / 2.0).max(MIN_PLAYBACK_SPEED),
            Control::Skip(seconds) => {
                target_tick = Some(self.position.0 as f32 + seconds * TICK_RATE as f32)
            }
            Control::Seek(fraction) => target_tick = Some(fraction * self.length.0 as f32),
        }
        target_tick.map(|tick| Tick(tick.round() as u32))
    }
}

/// Starts playback of `replay`, replacing the current game. On error, `world` is unchanged.
pub fn start_playback(world: &mut World, replay: Replay) -> Result<(), Diagnostic> {
    let (length, library) = (replay.get_duration(), world.resource::<Library>().0.clone());
    let player = ReplayPlayer::start_playback(replay, world, library)?;
    world.send_event_batch(player.get_warnings().iter().map(Notice::error));
    world.insert_resource(player);
    // A keyframe index of another replay would match.
    world.insert_resource(Preloader::default());
    let playback =
        Playback { position: Tick(0), length, is_paused: false, speed: 1.0, is_desynced: false };
    world.insert_resource(playback);
    world.insert_resource(SimClock::default());
    world.insert_resource(Pilot(Box::new(read_next_command)));
    world.remove_resource::<Run>();
    world.insert_resource(Mode::Playing);
    Ok(())
}

pub(super) fn apply_control(world: &mut World, control: Control) {
    let Some(mut playback) = world.get_resource_mut::<Playback>() else { return };
    let (target_tick, speed) = (playback.apply_control(control), playback.speed);
    world.resource_mut::<SimClock>().speed = speed;
    if let Some(target_tick) = target_tick {
        with_replay_player(world, |player, world| player.seek_to_tick(world, target_tick));
    }
}

fn preload_next_level(
    (mut player, mut preloader): (ResMut<ReplayPlayer>, ResMut<Preloader>),
    (library, stage): (Res<Library>, Res<Stage>),
) {
    let Some(index) = player.find_level_change(PRELOAD_TICK_COUNT) else { return };
    let key = PreloadKey::Keyframe(index);
    if !preloader.has_job(&key, &library) {
        preloader.start_job(key, &library, player.create_level_loader(index, Setup::clone(&stage)));
    } else if let PreloadStatus::Loaded(setup) = preloader.take_level(&key, &library) {
        player.supply_level(index, setup);
    }
}

fn read_next_command(world: &mut World) -> Option<Command> {
    if world.get_resource::<Playback>()?.is_paused {
        return None;
    }
    let command = with_replay_player(world, ReplayPlayer::next_command).flatten();
    world.resource_mut::<Playback>().is_paused = command.is_none();
    command
}

/// Runs `operation` on the [`ReplayPlayer`], updates [`Playback`], and reports divergence or an
/// error as a [`Notice`].
fn with_replay_player<T>(
    world: &mut World,
    operation: impl FnOnce(&mut ReplayPlayer, &mut World) -> Result<T, Diagnostic>,
) -> Option<T> {
    world.resource_scope(|world, mut player: Mut<ReplayPlayer>| {
        let warning_count = player.get_warnings().len();
        let result = operation(&mut player, world);
        world.send_event_batch(player.get_warnings()[warning_count..].iter().map(Notice::error));
        let mut playback = world.resource_mut::<Playback>();
        (playback.position, playback.is_desynced) = (player.get_position(), player.is_diverged());
        if player.take_divergence().is_some() {
            world.send_event(Notice::info(
                "This replay was made under other rules, so it resynchronises at each snapshot",
            ));
        }
        result.map_err(|error| world.send_event(Notice::error(error))).ok()
    })
}
