//! Opening, losing and reopening the output stream, with a mock backend.

use std::{
    sync::{Arc, LazyLock, Mutex, MutexGuard, Weak},
    time::{Duration, Instant},
};

use crate::{
    Game,
    audio::{AudioBackend, AudioDevice, AudioStream, Mixer, MixerOutput, Resampler, StreamStatus},
    content::Content,
    diagnostic::Report,
    session::InterfaceSound,
    store::Settings,
    view::Film,
};
use bevy::{prelude::*, time::TimeUpdateStrategy};

const FRAME_TIME: Duration = Duration::from_millis(250);
const TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Default)]
struct MockState {
    default_device: Option<&'static str>,
    rejects_open: bool,
    is_stalled: bool,
    /// The device and the period in milliseconds of every `open_stream` call.
    open_calls: Vec<(&'static str, u128)>,
    output: Weak<Mutex<MixerOutput>>,
    status: Arc<StreamStatus>,
}

struct MockBackend(Arc<Mutex<MockState>>);

impl AudioBackend for MockBackend {
    fn get_default_device_id(&mut self) -> Option<String> {
        self.0.lock().unwrap().default_device.map(String::from)
    }

    fn open_stream(
        &mut self,
        mixer: &Mixer,
        period: Duration,
        status: Arc<StreamStatus>,
    ) -> Result<AudioStream, String> {
        let mut state = self.0.lock().unwrap();
        let device = state.default_device.ok_or("no device")?;
        state.open_calls.push((device, period.as_millis()));
        if state.rejects_open || state.output.strong_count() > 0 {
            return Err("the device is busy".into());
        }
        let output = Arc::new(Mutex::new(mixer.decoder()));
        (state.output, state.status) = (Arc::downgrade(&output), status);
        Ok(Box::new(output))
    }
}

/// The game at its title screen with the music muted.
struct Fixture {
    app: App,
    state: Arc<Mutex<MockState>>,
}

impl Fixture {
    fn new(default_device: Option<&'static str>) -> Self {
        static CONTENT: LazyLock<Arc<Content>> = LazyLock::new(|| {
            let tone = "voices.a = { pitch = [400], sustain = 1, length = 4 }";
            let game = Game::new()
                .with_file("assets/sounds/tone.toml", tone)
                .with_file("assets/sounds/music_title.toml", tone);
            Report::require(|report| Some(game.content(&[], report))).unwrap()
        });
        let state = Arc::new(Mutex::new(MockState { default_device, ..default() }));
        let mut app = Game::new().offscreen(CONTENT.clone());
        app.insert_resource(TimeUpdateStrategy::ManualDuration(FRAME_TIME));
        app.insert_resource(AudioDevice::new(MockBackend(state.clone())));
        app.world_mut().resource_mut::<Film>().resize(UVec2::new(32, 20));
        app.world_mut().resource_mut::<Settings>().music_volume.0 = 0.0;
        let mut fixture = Self { app, state };
        fixture.run_frames(1);
        fixture
    }

    fn lock_state(&self) -> MutexGuard<'_, MockState> {
        self.state.lock().unwrap()
    }

    fn run_frames(&mut self, frame_count: u32) {
        for _ in 0..frame_count {
            if let state = self.lock_state()
                && !state.is_stalled
            {
                state.status.record_callback();
            }
            self.app.update();
            wait_until(|| !self.app.world().resource::<AudioDevice>().is_busy());
        }
    }

    fn run_seconds(&mut self, seconds: u32) {
        self.run_frames(4 * seconds);
    }

    fn get_output(&self) -> Option<Arc<Mutex<MixerOutput>>> {
        self.lock_state().output.upgrade()
    }

    fn read_peak(&self) -> f32 {
        let output = self.get_output().expect("a stream is open");
        output.lock().unwrap().by_ref().take(4800).fold(0.0, f32::max)
    }

    fn send_tone(&mut self) {
        self.app.world_mut().send_event(InterfaceSound("tone".into()));
        self.run_frames(1);
    }

    fn assert_tone_plays(&mut self) {
        self.send_tone();
        wait_until(|| self.read_peak() > 0.1);
    }
}

fn wait_until(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < TIMEOUT, "timed out");
        std::thread::sleep(Duration::from_millis(1));
    }
}

#[test]
fn healthy_stream_opens_once_with_8_ms_period() {
    let mut fixture = Fixture::new(Some("speakers"));
    fixture.assert_tone_plays();
    fixture.run_seconds(10);
    assert_eq!(fixture.lock_state().open_calls, [("speakers", 8)]);
}

#[test]
fn failed_stream_closes_immediately_and_reopens_without_stale_sounds() {
    let mut fixture = Fixture::new(Some("speakers"));
    fixture.assert_tone_plays();
    fixture.lock_state().rejects_open = true;
    fixture.lock_state().status.record_error("disconnected");
    fixture.run_frames(1);
    assert!(fixture.get_output().is_none());

    fixture.send_tone();
    fixture.run_seconds(10);
    assert_eq!(fixture.lock_state().open_calls.len(), 1 + 10, "one attempt a second");

    fixture.lock_state().rejects_open = false;
    fixture.run_seconds(1);
    assert_eq!(fixture.read_peak(), 0.0);
    fixture.assert_tone_plays();
}

#[test]
fn stream_follows_default_device() {
    let mut fixture = Fixture::new(None);
    for device in [Some("speakers"), Some("headset"), None, Some("speakers")] {
        fixture.lock_state().default_device = device;
        fixture.run_seconds(1);
        assert_eq!(fixture.get_output().is_some(), device.is_some());
    }
    fixture.assert_tone_plays();
    assert_eq!(fixture.lock_state().open_calls, [("speakers", 8), ("headset", 8), ("speakers", 8)]);
}

#[test]
fn stalled_stream_reopens_after_three_seconds() {
    let mut fixture = Fixture::new(Some("speakers"));
    fixture.lock_state().is_stalled = true;
    fixture.run_seconds(2);
    assert_eq!(fixture.lock_state().open_calls.len(), 1);
    fixture.run_seconds(1);
    assert_eq!(fixture.lock_state().open_calls.len(), 2);
}

#[test]
fn period_grows_only_under_continual_underruns() {
    let mut fixture = Fixture::new(Some("speakers"));
    for (underrun_count, expected) in [(9, 8), (9, 8), (10, 16), (50, 32), (50, 32)] {
        (0..underrun_count).for_each(|_| fixture.lock_state().status.record_underrun());
        fixture.run_seconds(1);
        assert_eq!(fixture.lock_state().open_calls.last(), Some(&("speakers", expected)));
    }
}

#[test]
fn resampler_preserves_pitch_for_any_rate_and_channel_count() {
    for (sample_rate, channel_count) in [(48_000, 2), (44_100, 1), (96_000, 6)] {
        let mut fixture = Fixture::new(None);
        let output = fixture.app.world().resource::<Mixer>().decoder();
        let resampler = Mutex::new(Resampler::new(output, sample_rate, channel_count));
        let read_half_second = || {
            let mut buffer = vec![1i16; sample_rate as usize / 2 * usize::from(channel_count)];
            resampler.lock().unwrap().fill_buffer(&mut buffer);
            buffer
        };
        fixture.send_tone();
        wait_until(|| read_half_second().iter().any(|&sample| sample > 3000));

        let buffer = read_half_second();
        let frames: Vec<&[i16]> = buffer.chunks(channel_count.into()).collect();
        let cycle_count = frames.windows(2).filter(|it| it[0][0] < 0 && it[1][0] >= 0).count();
        assert!(cycle_count.abs_diff(200) <= 1, "{cycle_count} cycles at {sample_rate} Hz");
        assert!(frames.iter().all(|frame| frame.iter().skip(2).all(|&sample| sample == 0)));
    }
}
