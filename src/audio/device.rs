//! Keeping an output stream open on the default audio device.
//!
//! Opening and closing a stream can block for seconds, so both run on the I/O task pool.

use std::{
    io::{self, Write},
    sync::{
        Arc, Mutex, MutexGuard, OnceLock, PoisonError,
        atomic::{AtomicBool, AtomicU32, Ordering},
    },
    time::Duration,
};

use bevy::{prelude::*, tasks::IoTaskPool};

use super::Mixer;

/// Interval between health checks, and so between attempts to open a device.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// Audio requested by each callback. Devices queue two periods and the mixer renders at most 5.3 ms
/// ahead, so the latency is at most 21.3 ms.
const MIN_PERIOD: Duration = Duration::from_millis(8);
/// The period is doubled, up to this, while a device underruns continually.
const MAX_PERIOD: Duration = Duration::from_millis(32);
/// Underruns in one `POLL_INTERVAL` that count as continual.
const MAX_UNDERRUN_COUNT: u32 = 10;
/// Consecutive health checks without a callback after which a stream is reopened.
const MAX_STALLED_POLL_COUNT: u32 = 3;
/// Maximum number of distinct warnings written to stderr by one process.
const MAX_WARNING_COUNT: usize = 8;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Last, poll_device.run_if(resource_exists::<AudioDevice>));
}

/// An open stream, which plays until it is dropped.
pub type AudioStream = Box<dyn Send>;

/// The platform's audio API.
pub trait AudioBackend: Send + 'static {
    /// Returns an identifier of the default output device, if there is one.
    fn get_default_device_id(&mut self) -> Option<String>;

    /// Starts playing `mixer` on the default device, with callbacks of about `period` each. The
    /// stream reports to `status`.
    fn open_stream(
        &mut self,
        mixer: &Mixer,
        period: Duration,
        status: Arc<StreamStatus>,
    ) -> Result<AudioStream, String>;
}

/// What a stream's callbacks report to the main thread.
#[derive(Default)]
pub struct StreamStatus {
    has_rendered: AtomicBool,
    underrun_count: AtomicU32,
    error: OnceLock<String>,
}

impl StreamStatus {
    /// Records that the device requested samples.
    pub fn record_callback(&self) {
        self.has_rendered.store(true, Ordering::Relaxed);
    }

    /// Records a buffer underrun, after which the stream continues.
    pub fn record_underrun(&self) {
        self.underrun_count.fetch_add(1, Ordering::Relaxed);
    }

    /// Records an `error` that requires a new stream. Only the first is kept.
    pub fn record_error(&self, error: impl ToString) {
        self.error.get_or_init(|| error.to_string());
    }
}

/// The connection to the default output device. Without this resource no device is opened.
#[derive(Resource)]
pub struct AudioDevice {
    /// `None` while a task owns the supervisor.
    supervisor: Arc<Mutex<Option<StreamSupervisor>>>,
    next_poll_time: Duration,
}

impl AudioDevice {
    /// Creates a connection through `backend`, which is opened in the next frame.
    pub fn new(backend: impl AudioBackend) -> Self {
        let supervisor =
            StreamSupervisor { backend: Box::new(backend), connection: None, warnings: Vec::new() };
        Self { supervisor: Arc::new(Mutex::new(Some(supervisor))), next_poll_time: Duration::ZERO }
    }

    /// Returns whether a task is checking, opening or closing the stream.
    #[cfg(test)]
    pub fn is_busy(&self) -> bool {
        lock_ignoring_poison(&self.supervisor).is_none()
    }
}

fn lock_ignoring_poison<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A failed stream is closed without waiting for the next poll, because its thread may be spinning.
fn poll_device(mut device: ResMut<AudioDevice>, mixer: Res<Mixer>, time: Res<Time<Real>>) {
    let is_due = time.elapsed() >= device.next_poll_time;
    let supervisor = lock_ignoring_poison(&device.supervisor)
        .take_if(|supervisor| is_due || supervisor.get_stream_error().is_some());
    let Some(mut supervisor) = supervisor else { return };
    if is_due {
        device.next_poll_time = time.elapsed() + POLL_INTERVAL;
    }
    let (slot, mixer) = (device.supervisor.clone(), mixer.clone());
    let task = IoTaskPool::get().spawn(async move {
        supervisor.close_failed_stream();
        if is_due {
            supervisor.ensure_stream(&mixer);
        }
        *lock_ignoring_poison(&slot) = Some(supervisor);
    });
    task.detach();
}

struct StreamSupervisor {
    backend: Box<dyn AudioBackend>,
    connection: Option<Connection>,
    /// The warnings already written to stderr.
    warnings: Vec<String>,
}

struct Connection {
    _stream: AudioStream,
    device_id: String,
    period: Duration,
    status: Arc<StreamStatus>,
    stalled_poll_count: u32,
}

impl StreamSupervisor {
    fn get_stream_error(&self) -> Option<&String> {
        self.connection.as_ref()?.status.error.get()
    }

    fn close_failed_stream(&mut self) {
        if let Some(error) = self.get_stream_error().cloned() {
            self.connection = None;
            self.warn_once(format!("the audio stream failed and will be reopened: {error}"));
        }
    }

    /// Opens a stream, unless a healthy one is open on the default device.
    fn ensure_stream(&mut self, mixer: &Mixer) {
        let device_id = self.backend.get_default_device_id();
        let period = match &mut self.connection {
            Some(open) if Some(&open.device_id) == device_id.as_ref() => {
                let Some(period) = open.check_health() else { return };
                period
            }
            _ => MIN_PERIOD,
        };
        // An exclusive device must be closed before it is reopened.
        self.connection = None;
        let Some(device_id) = device_id else { return };
        let status = Arc::<StreamStatus>::default();
        match self.backend.open_stream(mixer, period, status.clone()) {
            Ok(_stream) => {
                self.connection =
                    Some(Connection { _stream, device_id, period, status, stalled_poll_count: 0 });
            }
            Err(error) => self.warn_once(format!("cannot open the audio device: {error}")),
        }
    }

    fn warn_once(&mut self, message: String) {
        if self.warnings.len() < MAX_WARNING_COUNT && !self.warnings.contains(&message) {
            _ = writeln!(io::stderr(), "warning: {message}");
            self.warnings.push(message);
        }
    }
}

impl Connection {
    /// Resets the status counters. Returns the period to reopen with, if the stream must be replaced.
    fn check_health(&mut self) -> Option<Duration> {
        let has_rendered = self.status.has_rendered.swap(false, Ordering::Relaxed);
        let underrun_count = self.status.underrun_count.swap(0, Ordering::Relaxed);
        self.stalled_poll_count = if has_rendered { 0 } else { self.stalled_poll_count + 1 };
        if underrun_count >= MAX_UNDERRUN_COUNT && self.period < MAX_PERIOD {
            return Some(self.period * 2);
        }
        (self.stalled_poll_count >= MAX_STALLED_POLL_COUNT).then_some(self.period)
    }
}
