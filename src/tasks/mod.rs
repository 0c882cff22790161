//! Background work on Bevy's task pools.
//!
//! In a browser, a task runs on the only thread, between frames, and its handle returns no result.
//! So results travel through channels, and nothing here waits for a task that has not started.

mod serial_queue;

use async_channel::{Receiver, TryRecvError};
use bevy::{
    core::TaskPoolOptions,
    tasks::{AsyncComputeTaskPool, futures_lite},
    utils::Duration,
};
pub(crate) use serial_queue::SerialQueue;

/// Creates the global task pools, unless they exist. A headless app has no `TaskPoolPlugin`, and
/// other apps call this before adding it.
pub(crate) fn init_task_pools() {
    static INIT: std::sync::Once = std::sync::Once::new();
    INIT.call_once(|| {
        let mut options = TaskPoolOptions::default();
        // With one thread, checking a large reloaded level would stall sprite baking.
        options.async_compute.min_threads = 2;
        options.create_default_pools();
    });
}

/// Runs `future` on the [`AsyncComputeTaskPool`]. The process does not wait for it on exit.
pub(crate) fn spawn_detached(future: impl Future<Output = ()> + Send + 'static) {
    init_task_pools();
    AsyncComputeTaskPool::get().spawn(future).detach();
}

/// Suspends the calling task for `duration`, without blocking its thread.
pub(crate) async fn sleep(duration: Duration) {
    futures_timer::Delay::new(duration).await;
}

/// Lets other tasks run. In a browser it also lets a frame run, which takes a timer.
pub(crate) async fn yield_now() {
    if cfg!(target_arch = "wasm32") {
        sleep(Duration::ZERO).await;
    } else {
        futures_lite::future::yield_now().await;
    }
}

/// A handle to the result of a job on the [`AsyncComputeTaskPool`].
pub(crate) struct BackgroundTask<T>(Receiver<T>);

/// The error of a [`BackgroundTask`] whose job panicked, or whose result was already taken.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct TaskFailed;

impl<T: Send + 'static> BackgroundTask<T> {
    /// Starts `job`. Dropping the handle discards its result.
    pub fn spawn(job: impl FnOnce() -> T + Send + 'static) -> Self {
        let (sender, receiver) = async_channel::bounded(1);
        spawn_detached(async move { _ = sender.try_send(job()) });
        Self(receiver)
    }

    /// Takes the job's result, or returns `None` while it is running.
    pub fn poll_result(&self) -> Option<Result<T, TaskFailed>> {
        match self.0.try_recv() {
            Ok(value) => Some(Ok(value)),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Closed) => Some(Err(TaskFailed)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wait_for_result<T: Send + 'static>(task: &BackgroundTask<T>) -> Result<T, TaskFailed> {
        loop {
            match task.poll_result() {
                Some(result) => return result,
                None => bevy::tasks::block_on(sleep(Duration::from_millis(1))),
            }
        }
    }

    #[test]
    fn background_task_returns_result_after_job_finishes() {
        let (sender, receiver) = async_channel::bounded(1);
        let task = BackgroundTask::spawn(move || receiver.recv_blocking().unwrap());
        assert_eq!(task.poll_result(), None);
        sender.try_send(7).unwrap();
        assert_eq!(wait_for_result(&task), Ok(7));
    }

    #[test]
    fn background_task_reports_panic_as_failure() {
        let task = BackgroundTask::<()>::spawn(|| panic!("expected panic"));
        assert_eq!(wait_for_result(&task), Err(TaskFailed));
    }
}
