//! Distributes a frame's jobs between the calling thread and a thread pool.

use std::{num::NonZero, sync::Mutex, thread};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Minimum pixels per thread. Waking a thread costs about as much as drawing half this many.
const PIXELS_PER_THREAD: usize = 250_000;
/// Default thread limit. With more threads, drawing is bound by memory bandwidth.
const MAX_DEFAULT_THREADS: usize = 8;

/// Worker threads, each with a scratch buffer of type `T`.
#[derive(Default)]
pub struct WorkerPool<T> {
    /// Maximum thread count, or `None` until it is set or detected.
    max_threads: Option<NonZero<usize>>,
    /// Number of threads in use. Idle threads are kept, so one small frame does not rebuild the
    /// pool.
    active_thread_count: usize,
    scratch_buffers: Vec<T>,
    thread_pool: Option<ThreadPool>,
}

impl<T: Default + Send> WorkerPool<T> {
    /// Sets the maximum thread count. A `thread_count` of 0 selects it from the number of cores.
    pub fn set_max_threads(&mut self, thread_count: usize) {
        self.max_threads = NonZero::new(thread_count);
    }

    /// Sets the active thread count for a view of `pixel_count` pixels, growing the pool if
    /// necessary.
    pub fn resize_pool(&mut self, pixel_count: usize) {
        let max_threads = self.max_threads.get_or_insert_with(|| {
            let core_count = thread::available_parallelism().map_or(1, NonZero::get);
            NonZero::new(core_count.min(MAX_DEFAULT_THREADS))
                .expect("the core count must be at least 1")
        });
        let thread_count = (pixel_count / PIXELS_PER_THREAD).clamp(1, max_threads.get());
        self.active_thread_count = thread_count;
        if thread_count > self.scratch_buffers.len() {
            self.scratch_buffers.resize_with(thread_count, T::default);
            let pool_builder = ThreadPoolBuilder::new().thread_name(|n| format!("raycast {n}"));
            self.thread_pool = (thread_count > 1)
                .then(|| pool_builder.num_threads(thread_count - 1).build().ok())
                .flatten();
        }
    }

    /// Returns the thread count chosen by the last `resize_pool` call.
    pub fn get_thread_count(&self) -> usize {
        self.active_thread_count
    }

    /// Calls `run_job` on each of `jobs`. Idle threads take the next job from a shared queue.
    pub fn run_jobs<J>(
        &mut self,
        jobs: impl Iterator<Item = J> + Send,
        run_job: impl Fn(&mut T, J) + Sync,
    ) {
        let jobs = Mutex::new(jobs);
        let pop_job = || jobs.lock().expect("the job queue mutex must not be poisoned").next();
        let run_worker = |scratch: &mut T| {
            while let Some(job) = pop_job() {
                run_job(scratch, job);
            }
        };
        let (caller_scratch, worker_scratch) = self.scratch_buffers[..self.active_thread_count]
            .split_first_mut()
            .expect("resize_pool must be called before run_jobs");
        match self.thread_pool.as_ref().filter(|_| !worker_scratch.is_empty()) {
            None => run_worker(caller_scratch),
            Some(thread_pool) => thread_pool.in_place_scope(|scope| {
                for scratch in worker_scratch {
                    scope.spawn(|_| run_worker(scratch));
                }
                run_worker(caller_scratch);
            }),
        }
    }
}
