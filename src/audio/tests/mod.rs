//! Tests of the mixer's output during gameplay, without an audio device.

mod music;
mod output;

use std::{
    sync::{Arc, LazyLock},
    time::{Duration, Instant},
};

use bevy::prelude::*;

use crate::{
    Game,
    audio::{Mixer, MixerOutput, SoundPlugin},
    content::{Content, units::Fraction},
    diagnostic::{InRange, Report},
    session::{AfterTick, InterfaceSound, Library, Mode, SessionPlugin},
    sim::{self, Command, Sound},
    store::Settings,
    testing::Scene,
};

/// The player is at (5.5, 3.5), facing east.
const SINGLE_ROOM_LEVEL: &str = "map = '''
1111111111111
1...........1
1...........1
1....>......1
1...........1
1...........1
1111111111111
'''";
const TWO_ROOM_LEVEL: &str = "map = '''
1111111
1..1..1
1.>U..1
1..1..1
1111111
'''";

/// Creates a game with constant-amplitude test sounds, so that signal levels are comparable.
fn create_game(hum_frequency: u32) -> Game {
    let tone =
        |frequency| format!("voices.a = {{ pitch = [{frequency}], sustain = 1, length = 4 }}");
    let game = Game::new()
        .with_file("assets/sounds/hum.toml", tone(hum_frequency))
        .with_file(
            "assets/sounds/hiss.toml",
            "voices.a = { wave = 'noise', sustain = 1, length = 4 }",
        )
        .with_file("assets/sounds/music_title.toml", tone(200))
        .with_file("assets/sounds/tune.toml", tone(600));
    (0..30).fold(game, |game, index| {
        game.with_file(&format!("assets/sounds/hum_{index}.toml"), tone(300 + index))
    })
}

fn load_content(game: &Game) -> Arc<Content> {
    Report::require(|report| Some(game.content(&[], report))).unwrap()
}

/// Starts `level` with the session and sound plugins, but without a `MixerOutput`.
fn create_scene_without_output(level: &str) -> Scene {
    static CONTENT: LazyLock<Arc<Content>> = LazyLock::new(|| load_content(&create_game(400)));
    let level = Report::require(|report| crate::content::Level::parse(level, &CONTENT, report));
    let setup = sim::Setup::new(CONTENT.clone(), Arc::new(level.unwrap()));
    let mut scene = Scene::start(&Game::new(), setup);
    (scene.app.init_resource::<Time<Real>>().init_resource::<Settings>())
        .init_resource::<bevy::app::MainScheduleOrder>()
        .add_plugins((SessionPlugin, SoundPlugin))
        .insert_resource(Library(CONTENT.clone()))
        .insert_resource(Mode::Playing);
    scene
}

struct AudioHarness {
    scene: Scene,
    output: MixerOutput,
}

impl AudioHarness {
    fn new(level: &str) -> Self {
        let scene = create_scene_without_output(level);
        let output = scene.resource::<Mixer>().decoder();
        let mut harness = Self { scene, output };
        harness.run_frame();
        harness
    }

    fn run_frame(&mut self) -> &mut Self {
        self.scene.app.world_mut().run_schedule(Update);
        self
    }

    fn set_resource(&mut self, resource: impl Resource) -> &mut Self {
        self.scene.app.insert_resource(resource);
        self.run_frame()
    }

    /// Runs one tick with `command`, and sends `sounds` in addition to the simulation's own.
    fn run_tick(&mut self, command: Command, sounds: impl IntoIterator<Item = Sound>) -> &mut Self {
        let world = self.scene.tick(command).app.world_mut();
        world.send_event_batch(sounds);
        world.run_schedule(AfterTick);
        self
    }

    fn play_sound(&mut self, sound: Sound) -> &mut Self {
        self.run_tick(default(), [sound])
    }

    fn record_output(&mut self, seconds: f32) -> Recording {
        let mut sample = || self.output.next().unwrap();
        Recording(
            (0..(seconds * 48_000.0) as usize).map(|_| Vec2::new(sample(), sample())).collect(),
        )
    }

    /// Records output until `predicate` holds, then returns the next 0.1 s. Clips render on another
    /// thread.
    fn wait_until(&mut self, predicate: impl Fn(&Recording) -> bool) -> Recording {
        let deadline = Instant::now() + Duration::from_secs(30);
        while !predicate(&self.record_output(0.05)) {
            assert!(Instant::now() < deadline, "timed out waiting for the expected audio");
            std::thread::sleep(Duration::from_millis(2));
        }
        self.record_output(0.1)
    }

    fn wait_until_audible(&mut self) -> Recording {
        self.wait_until(|recording| recording.measure_peak() > 0.0)
    }

    fn is_silent(&mut self) -> bool {
        self.record_output(0.02);
        self.record_output(0.1).measure_peak() == 0.0
    }
}

struct Recording(Vec<Vec2>);

impl Recording {
    fn measure_peak(&self) -> f32 {
        self.0.iter().fold(0.0, |peak, frame| frame.abs().max_element().max(peak))
    }

    /// Returns the mean absolute amplitude of the left and right channels.
    fn measure_levels(&self) -> Vec2 {
        self.0.iter().map(|frame| frame.abs()).sum::<Vec2>() / self.0.len() as f32
    }

    fn compute_deltas(&self) -> Self {
        Self(self.0.windows(2).map(|pair| pair[1] - pair[0]).collect())
    }

    fn measure_brightness(&self) -> f32 {
        self.compute_deltas().measure_levels().x / self.measure_levels().x
    }

    fn has_frequency(&self, frequency: f32) -> bool {
        let zero_crossings =
            self.0.windows(2).filter(|pair| pair[0].x < 0.0 && pair[1].x >= 0.0).count();
        (zero_crossings as f32 * 48_000.0 / self.0.len() as f32 / frequency - 1.0).abs() < 0.12
    }
}

#[test]
fn weapon_sound_plays_after_firing_then_ends() {
    let mut harness = AudioHarness::new(SINGLE_ROOM_LEVEL);
    assert!(harness.is_silent());
    harness
        .run_tick(Command { fire: true, ..default() }, [])
        .wait_until(|recording| recording.measure_peak() > 0.2);
    harness.wait_until(|recording| recording.measure_peak() == 0.0);
    assert!(harness.scene.sounds.contains(&"pistol".into()));
}

#[test]
fn panning_swaps_channels_when_player_turns_180_degrees() {
    let mut harness = AudioHarness::new(SINGLE_ROOM_LEVEL);
    let before = harness
        .play_sound(Sound::at("hum", Vec2::new(5.5, 5.5)))
        .wait_until_audible()
        .measure_levels();
    assert!(before.y > 3.0 * before.x && before.x > 0.0);
    harness.scene.face(180.0);
    let after = harness.run_tick(default(), []).wait_until_audible().measure_levels();
    assert!(after.x > 3.0 * after.y);
}

#[test]
fn gain_decreases_with_distance() {
    let level = |x| {
        AudioHarness::new(SINGLE_ROOM_LEVEL)
            .play_sound(Sound::at("hum", Vec2::new(x, 3.5)))
            .wait_until_audible()
            .measure_levels()
            .x
    };
    assert!(level(4.5) > 1.25 * level(1.5));
}

#[test]
fn closed_door_attenuates_and_filters_sound() {
    let mut harness = AudioHarness::new(TWO_ROOM_LEVEL);
    let closed = harness.play_sound(Sound::at("hiss", Vec2::new(5.5, 2.5))).wait_until_audible();
    harness.scene.interact().wait(1.5);
    let open = harness.run_tick(default(), []).wait_until_audible();
    assert!(open.measure_levels().x > 4.0 * closed.measure_levels().x);
    assert!(open.measure_brightness() > 1.5 * closed.measure_brightness());
}

#[test]
fn occluded_sound_is_louder_with_open_path() {
    let mut harness = AudioHarness::new(TWO_ROOM_LEVEL);
    let closed = harness
        .play_sound(Sound::at("hum", Vec2::new(4.2, 1.2)))
        .wait_until_audible()
        .measure_levels()
        .x;
    harness.scene.interact().wait(1.5);
    assert!(harness.run_tick(default(), []).wait_until_audible().measure_levels().x > 1.5 * closed);
}

#[test]
fn mixer_limits_voice_count_and_peak_under_load() {
    let mut harness = AudioHarness::new(SINGLE_ROOM_LEVEL);
    harness.run_tick(default(), vec![Sound::here("hum"); 1000]);
    assert_eq!(harness.scene.resource::<Mixer>().count_voices(), 4);
    for index in 0..30 {
        harness.play_sound(Sound::here(format!("hum_{index}")));
    }
    assert_eq!(harness.scene.resource::<Mixer>().count_voices(), 24);
    let peak = harness.wait_until(|recording| recording.measure_peak() > 0.9).measure_peak();
    assert!(peak <= 0.951, "{peak}");
}

#[test]
fn pause_suspends_effects_without_click_and_plays_interface_sounds() {
    let mut harness = AudioHarness::new(SINGLE_ROOM_LEVEL);
    let mut recording = harness.play_sound(Sound::here("hum")).wait_until_audible();
    let baseline_delta = recording.compute_deltas().measure_peak();
    recording.0.extend(harness.set_resource(Mode::Paused).record_output(5.0).0);
    assert!(harness.is_silent());
    recording.0.extend(harness.set_resource(Mode::Playing).record_output(0.1).0);
    assert!(recording.compute_deltas().measure_peak() < 1.2 * baseline_delta);
    assert!(
        harness.record_output(0.1).has_frequency(400.0),
        "sound must resume after a pause longer than its duration"
    );

    harness
        .set_resource(Mode::Paused)
        .scene
        .app
        .world_mut()
        .send_event(InterfaceSound("tune".into()));
    harness.run_frame().wait_until(|recording| recording.has_frequency(600.0));
}

#[test]
fn level_restart_stops_effects() {
    let mut harness = AudioHarness::new(SINGLE_ROOM_LEVEL);
    harness.play_sound(Sound::here("hum")).wait_until_audible();
    let setup = harness.scene.setup();
    sim::start_level(harness.scene.app.world_mut(), setup);
    assert!(harness.run_frame().is_silent());
}

#[test]
fn zero_volume_mutes_only_its_bus() {
    let mut harness = AudioHarness::new(&format!("music = 'tune'\n{SINGLE_ROOM_LEVEL}"));
    harness.play_sound(Sound::here("hum"));
    let settings_with_muted = |volume: fn(&mut Settings) -> &mut Fraction| {
        let mut settings = Settings::default();
        *volume(&mut settings) = InRange(0.0);
        settings
    };
    harness
        .set_resource(settings_with_muted(|config| &mut config.music_volume))
        .wait_until(|recording| recording.has_frequency(400.0));
    harness
        .set_resource(settings_with_muted(|config| &mut config.effects_volume))
        .wait_until(|recording| recording.has_frequency(600.0));
    assert!(
        harness.set_resource(settings_with_muted(|config| &mut config.master_volume)).is_silent()
    );
}

#[test]
fn level_audio_uses_content_of_current_setup() {
    for (level, sound) in [
        (format!("music = 'hum'\n{SINGLE_ROOM_LEVEL}"), None),
        (SINGLE_ROOM_LEVEL.into(), Some(Sound { name: "hum".into(), from: None })),
    ] {
        let mut harness = AudioHarness::new(&level);
        harness
            .run_tick(default(), sound.clone())
            .wait_until(|recording| recording.has_frequency(400.0));
        // Simulates a content reload, or loading a save whose pack is not installed.
        let setup =
            sim::Setup { content: load_content(&create_game(900)), ..harness.scene.setup() };
        sim::start_level(harness.scene.app.world_mut(), setup);
        harness
            .run_frame()
            .run_tick(default(), sound)
            .wait_until(|recording| recording.has_frequency(900.0));
    }
}

#[test]
fn mixer_without_output_retains_no_voices_or_entities() {
    let mut scene = create_scene_without_output(SINGLE_ROOM_LEVEL);
    let entity_count = scene.app.world().entities().len();
    for _ in 0..600 {
        let world = scene.fire().app.world_mut();
        world.run_schedule(AfterTick);
        world.run_schedule(Update);
    }
    assert!(scene.sounds.len() > 10);
    assert_eq!(scene.resource::<Mixer>().count_voices(), 0);
    assert_eq!(scene.app.world().entities().len(), entity_count);
}

#[test]
fn music_file_streams_in_stereo_and_loops_without_click() {
    let mut harness = AudioHarness::new(SINGLE_ROOM_LEVEL);
    let file = include_bytes!("../../content/sound/samples/tagged.flac");
    let content = load_content(&Game::new().with_file("assets/sounds/music_title.flac", file));
    harness.set_resource(Library(content)).set_resource(Mode::Title);
    // Output is pulled faster than real time, so retry until a recording has no underrun. Each
    // one spans a loop seam.
    let is_continuous_tone = |recording: &Recording| {
        let (levels, peak) = (recording.measure_levels(), recording.measure_peak());
        recording.has_frequency(440.0)
            && (levels.x / levels.y - 2.0).abs() < 0.01
            && recording.compute_deltas().measure_peak() < 0.06 * peak
    };
    let has_succeeded = (0..1000).any(|_| {
        std::thread::sleep(Duration::from_millis(30));
        is_continuous_tone(&harness.record_output(0.3))
    });
    assert!(has_succeeded);
}
