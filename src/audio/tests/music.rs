//! Tests of crossfades and of music that is synthesised as it plays.

use std::f32::consts::TAU;

use super::*;

/// 220 Hz for 4 s, then 880 Hz for 4 s.
const ARRANGED_TITLE: &str = "
tempo = 30
voices.a = { sustain = 1 }
sections = [{ a = 'A3 - - -' }, { a = 'A5 - - -' }]
";

impl Recording {
    /// Returns the DFT amplitude of the left channel at `frequency` Hz.
    fn measure_amplitude(&self, frequency: f32) -> f32 {
        let phasor = |(index, frame): (usize, &Vec2)| {
            Vec2::from_angle(TAU * frequency * index as f32 / 48_000.0) * frame.x
        };
        self.0.iter().enumerate().map(phasor).sum::<Vec2>().length() * 2.0 / self.0.len() as f32
    }
}

fn create_library(title_recipe: &str) -> Library {
    Library(load_content(&Game::new().with_file("assets/sounds/music_title.toml", title_recipe)))
}

impl AudioHarness {
    /// Runs a frame, and waits until the track that it selects has samples.
    fn wait_for_music(&mut self) -> &mut Self {
        let deadline = Instant::now() + Duration::from_secs(30);
        self.run_frame();
        while !self.scene.resource::<Mixer>().lock_state().music.is_ready() {
            assert!(Instant::now() < deadline, "timed out waiting for music");
            std::thread::sleep(Duration::from_millis(2));
        }
        self
    }

    /// Skips `delay` seconds, and returns the amplitudes of the title's and the level's tones.
    fn measure_tones(&mut self, delay: f32) -> Vec2 {
        self.record_output(delay);
        let recording = self.record_output(0.1);
        Vec2::new(recording.measure_amplitude(200.0), recording.measure_amplitude(600.0))
    }
}

#[test]
fn music_loops_and_crossfades_at_constant_power() {
    let mut harness = AudioHarness::new(&format!("music = 'tune'\n{SINGLE_ROOM_LEVEL}"));
    let before = harness.wait_for_music().measure_tones(2.0);
    let midpoint = harness.set_resource(Mode::Title).wait_for_music().measure_tones(0.55);
    let after = harness.measure_tones(5.0);
    assert!(before.x < 0.001 * before.y && after.y < 0.001 * after.x);
    let gains = midpoint / before.max(after);
    assert!(gains.abs_diff_eq(Vec2::splat(0.707), 0.03), "{gains}");
}

#[test]
fn track_selected_again_during_fade_out_returns_from_its_current_gain() {
    let mut harness = AudioHarness::new(&format!("music = 'tune'\n{SINGLE_ROOM_LEVEL}"));
    let full_level = harness.wait_for_music().measure_tones(2.0).y;
    harness.set_resource(Mode::Title).record_output(0.65);
    let gain = harness.set_resource(Mode::Playing).measure_tones(0.0).y / full_level;
    assert!((gain - 0.707).abs() < 0.03, "{gain}");
    assert!(harness.measure_tones(0.6).y > 0.99 * full_level);
}

#[test]
fn sections_stream_in_order_repeat_and_continue_after_reload() {
    let mut harness = AudioHarness::new(SINGLE_ROOM_LEVEL);
    harness.set_resource(create_library(ARRANGED_TITLE)).set_resource(Mode::Title);
    for frequency in [220.0, 880.0, 220.0, 880.0] {
        harness.wait_until(|recording| recording.has_frequency(frequency));
    }
    // An equal recipe in other content, as after loading a save, must not restart at 220 Hz.
    harness.set_resource(create_library(&format!("# Reloaded\n{ARRANGED_TITLE}")));
    for _ in 0..20 {
        std::thread::sleep(Duration::from_millis(10));
        assert!(harness.record_output(0.1).measure_amplitude(220.0) < 0.002);
    }
    let edited_recipe = ARRANGED_TITLE.replace("A5", "A6");
    harness.set_resource(create_library(&edited_recipe));
    harness.wait_until(|recording| recording.has_frequency(1760.0));
}

#[test]
fn boss_music_plays_from_waking_to_death_and_follows_restored_state() {
    let boss_level = SINGLE_ROOM_LEVEL.replace(">......1", ">....Z.1")
        + "\n[legend.Z]\nactor = 'guard'\nfacing = 'west'\n\
           with.'raykeep:boss' = { title = 'Boss', music = 'hum' }";
    let mut harness = AudioHarness::new(&format!("music = 'tune'\n{boss_level}"));
    let assert_music = |harness: &mut AudioHarness, frequency: f32| {
        harness.wait_for_music().record_output(1.3);
        assert!(harness.record_output(0.1).has_frequency(frequency), "expected {frequency} Hz");
        sim::Snapshot::capture(harness.scene.app.world_mut())
    };
    let asleep = assert_music(&mut harness, 600.0);
    harness.scene.wait(1.0);
    let awake = assert_music(&mut harness, 400.0);
    harness.scene.hold(Command { fire: true, ..default() }, 3.0);
    assert!(harness.scene.get::<sim::Dead>("guard").is_some());
    let dead = assert_music(&mut harness, 600.0);

    let setup = harness.scene.setup();
    for (snapshot, frequency) in
        [(&awake, 400.0), (&asleep, 600.0), (&awake, 400.0), (&dead, 600.0)]
    {
        snapshot.restore(harness.scene.app.world_mut(), &setup).unwrap();
        assert_music(&mut harness, frequency);
    }
}
