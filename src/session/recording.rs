//! Records a replay while a [`Recorder`] resource exists.

use bevy::prelude::*;

use super::{Notice, Run};
use crate::{
    sim::{self, Command},
    store::Recorder,
};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Last, finish_recording_on_exit.run_if(on_event::<AppExit>()));
}

/// Runs one tick, and records it if a [`Run`] exists. The title screen demo has none.
pub(super) fn run_recorded_tick(world: &mut World, command: Command) {
    if !(world.contains_resource::<Recorder>() && world.contains_resource::<Run>()) {
        return sim::tick(world, command);
    }
    world.resource_scope(|world, mut recorder: Mut<Recorder>| recorder.tick(world, command));
    if world.resource::<Recorder>().has_failed()
        && let Some(Err(error)) =
            world.remove_resource::<Recorder>().map(|recorder| recorder.finish(world))
    {
        world.send_event(Notice::error(format!("Recording has stopped: {error}")));
    }
}

pub(super) fn write_checkpoint(world: &mut World) {
    if world.contains_resource::<Recorder>() {
        world.resource_scope(|world, mut recorder: Mut<Recorder>| recorder.write_checkpoint(world));
    }
}

fn finish_recording_on_exit(world: &mut World) {
    if let Some(Err(error)) =
        world.remove_resource::<Recorder>().map(|recorder| recorder.finish(world))
    {
        // The window is closed, so log the error instead of sending a `Notice`.
        error!("the recording is truncated: {error}");
    }
}
