//! The scenes and timers of `raykeep bench`, which a web page runs too.

mod cases;
mod frames;
mod poses;
mod terrain;
mod ticks;

pub(crate) use cases::BenchmarkCase;
pub(crate) use frames::{FrameTiming, measure_frames};
pub(crate) use poses::generate_poses;
pub(crate) use ticks::{TickTiming, build_level_text, measure_ticks};

/// Returns the TOML `map` entry of a `side` by `side` level, with the character `symbol(x, y)` in
/// each cell.
fn build_square_map(side: i32, symbol: impl Fn(i32, i32) -> char) -> String {
    let row = |y| (0..side).map(|x| symbol(x, y)).chain(['\n']).collect::<String>();
    format!("map = '''\n{}'''\n", (0..side).map(row).collect::<String>())
}

/// Runs `work` and returns its duration in milliseconds.
fn measure_ms(work: impl FnOnce()) -> f64 {
    let start = bevy::utils::Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1000.0
}

/// Timings of one sequence of steps, aggregated over several passes.
struct PassTimings {
    /// The mean step time of the fastest pass.
    mean_ms: f64,
    /// The minimum time of each step over all passes.
    min_step_ms: Vec<f64>,
}

impl PassTimings {
    /// Calls `run_pass`, which returns each step's time, at least five times and for at least
    /// `min_duration_ms`.
    fn measure_passes(min_duration_ms: f64, mut run_pass: impl FnMut() -> Vec<f64>) -> Self {
        let mut timings = Self { mean_ms: f64::MAX, min_step_ms: Vec::new() };
        let (mut pass_count, mut elapsed_ms) = (0, 0.0);
        while pass_count < 5 || elapsed_ms < min_duration_ms {
            let mut times = Vec::new();
            elapsed_ms += measure_ms(|| times = run_pass());
            pass_count += 1;
            timings.mean_ms = timings.mean_ms.min(times.iter().sum::<f64>() / times.len() as f64);
            timings.min_step_ms.resize(times.len(), f64::MAX);
            timings
                .min_step_ms
                .iter_mut()
                .zip(times)
                .for_each(|(min_ms, time)| *min_ms = min_ms.min(time));
        }
        timings
    }

    /// Returns the maximum of the per-step minimum times.
    fn get_worst_ms(&self) -> f64 {
        self.min_step_ms.iter().copied().fold(0.0, f64::max)
    }
}
