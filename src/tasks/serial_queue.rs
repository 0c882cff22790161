//! A queue of jobs that run one at a time, in submission order, on the [`IoTaskPool`].

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use bevy::tasks::IoTaskPool;

type Job<S> = Box<dyn FnOnce(&mut S) + Send>;

/// Runs jobs in submission order, each with exclusive access to a state `S`. Dropping the queue
/// completes them, so that no write is lost on exit.
///
/// A caller that must wait runs the remaining jobs itself, so it never depends on a free pool
/// thread.
pub(crate) struct SerialQueue<S> {
    shared: Arc<SharedQueue<S>>,
    capacity: usize,
}

struct SharedQueue<S> {
    jobs: Mutex<VecDeque<Job<S>>>,
    /// Locked from before a job is dequeued until it ends, which keeps the jobs in order.
    state: Mutex<S>,
}

impl<S: Send + 'static> SerialQueue<S> {
    /// Creates a queue in which up to `capacity` jobs can be pending.
    pub fn new(state: S, capacity: usize) -> Self {
        let shared = SharedQueue { jobs: Mutex::default(), state: Mutex::new(state) };
        Self { shared: Arc::new(shared), capacity }
    }

    /// Appends `job`. If that exceeds the capacity, blocks until the oldest pending job has run.
    pub fn submit_job(&self, job: impl FnOnce(&mut S) + Send + 'static) {
        let pending_job_count = {
            let mut jobs = lock_mutex(&self.shared.jobs);
            jobs.push_back(Box::new(job));
            jobs.len()
        };
        if pending_job_count > self.capacity {
            self.shared.run_next_job();
        } else {
            super::init_task_pools();
            let shared = self.shared.clone();
            IoTaskPool::get().spawn(async move { _ = shared.run_next_job() }).detach();
        }
    }
}

impl<S> SerialQueue<S> {
    /// Blocks until every submitted job has finished.
    pub fn flush_jobs(&self) {
        while self.shared.run_next_job() {}
    }
}

impl<S> Drop for SerialQueue<S> {
    fn drop(&mut self) {
        self.flush_jobs();
    }
}

impl<S> SharedQueue<S> {
    /// Waits for the running job, then runs the oldest pending one. Returns whether there was one.
    fn run_next_job(&self) -> bool {
        let mut state = lock_mutex(&self.state);
        let job = lock_mutex(&self.jobs).pop_front();
        job.map(|job| job(&mut state)).is_some()
    }
}

/// Locks `mutex` even if it is poisoned, so that a job that panics does not discard later jobs.
fn lock_mutex<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;

    use super::*;

    #[test]
    fn drop_completes_jobs_in_submission_order() {
        for capacity in [0, 3, 1000] {
            let (sender, receiver) = channel();
            let queue = SerialQueue::new(sender, capacity);
            for index in 0..500 {
                queue.submit_job(move |sender| sender.send(index).unwrap());
            }
            drop(queue);
            assert!(receiver.try_iter().eq(0..500), "capacity {capacity}");
        }
    }

    #[test]
    fn submit_job_returns_while_earlier_job_is_blocked() {
        let ((input_sender, input_receiver), (output_sender, output_receiver)) =
            (channel(), channel());
        let queue = SerialQueue::new(0, 2);
        queue.submit_job(move |value| *value = input_receiver.recv().unwrap());
        queue.submit_job(move |value| output_sender.send(*value).unwrap());
        input_sender.send(7).unwrap();
        assert_eq!(output_receiver.recv(), Ok(7));
    }
}
