//! Writes the player's files in order on the I/O task pool, so that no frame blocks on a write.

use async_channel::{Receiver, Sender};
use bevy::{ecs::system::RunSystemOnce, prelude::*};

use super::FrameSet;
use crate::tasks::SerialQueue;

/// Capacity of the job queue. `submit_job` blocks when it is full.
const MAX_QUEUED_JOBS: usize = 8;

pub(super) fn plugin(app: &mut App) {
    let (sender, completions) = async_channel::unbounded();
    app.insert_resource(IoQueue { jobs: SerialQueue::new(sender, MAX_QUEUED_JOBS), completions });
    app.add_systems(Update, apply_completions.before(FrameSet::Input));
}

/// A command that delivers the result of a finished job.
type Completion = Box<dyn FnOnce(&mut World) + Send>;

/// The queue of file operations. Dropping it completes them, so no save is lost on exit.
#[derive(Resource)]
pub(crate) struct IoQueue {
    jobs: SerialQueue<Sender<Completion>>,
    completions: Receiver<Completion>,
}

impl IoQueue {
    /// Runs `job` after all earlier jobs. At the start of a later frame, the system `on_complete`
    /// runs once with the job's result as its `In` parameter.
    pub fn submit_job<T: Send + 'static, M>(
        &self,
        job: impl FnOnce() -> T + Send + 'static,
        on_complete: impl IntoSystem<T, (), M> + Send + 'static,
    ) {
        self.jobs.submit_job(|sender| {
            let result = job();
            _ = sender.try_send(Box::new(|world| world.run_system_once_with(result, on_complete)));
        });
    }
}

/// Blocks until every submitted job has finished, and runs their `on_complete` systems.
pub fn flush_io_jobs(world: &mut World) {
    world.resource::<IoQueue>().jobs.flush_jobs();
    world.run_system_once(apply_completions);
}

fn apply_completions(mut commands: Commands, queue: Res<IoQueue>) {
    while let Ok(completion) = queue.completions.try_recv() {
        commands.add(completion);
    }
}
