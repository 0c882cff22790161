//! A game with no window, a temporary home directory and a manually advanced clock.
//!
//! Test modules add the methods that only they need in `impl TestGame` blocks of their own.

use std::{sync::Arc, time::Duration};

use bevy::{
    ecs::event::ManualEventReader,
    input::{
        ButtonState,
        keyboard::{Key, KeyboardInput},
    },
    prelude::*,
    time::TimeUpdateStrategy,
};

use super::TestDirectory;
use crate::{
    Game,
    content::Content,
    session::{ErrorList, InterfaceSound, Mode, Notice, flush_io_jobs},
    sim::{self, Player, Pose, Stage},
    store::UserDirectories,
};

pub struct TestGame {
    pub app: App,
    /// The root of the app's `UserDirectories`, and of any other file that a test writes.
    pub home: TestDirectory,
    /// Every notice so far.
    pub notices: Vec<Notice>,
    /// The name of every interface sound so far.
    pub sounds: Vec<String>,
    notice_reader: ManualEventReader<Notice>,
    sound_reader: ManualEventReader<InterfaceSound>,
}

impl TestGame {
    /// Builds the whole of `game` in `home`, which may hold files from an earlier run. Runs no frame.
    pub fn new(game: &Game, content: Arc<Content>, home: TestDirectory) -> Self {
        let mut app = game.offscreen(content);
        app.insert_resource(UserDirectories::from_root(home.get_root()));
        Self::from_app(app, home)
    }

    /// Wraps `app`, which needs at least `SessionPlugin`.
    pub fn from_app(app: App, home: TestDirectory) -> Self {
        let (notice_reader, sound_reader) = default();
        Self { app, home, notices: Vec::new(), sounds: Vec::new(), notice_reader, sound_reader }
    }

    /// Exits the app, waits for its pending file writes, and returns its home directory.
    pub fn quit_app(mut self) -> TestDirectory {
        self.set_frame_time(Duration::ZERO).send_event(AppExit::Success).run_frames(1);
        flush_io_jobs(self.app.world_mut());
        self.home
    }

    /// Sets the time by which each later frame advances the clock.
    pub fn set_frame_time(&mut self, frame_time: Duration) -> &mut Self {
        self.app.insert_resource(TimeUpdateStrategy::ManualDuration(frame_time));
        self
    }

    pub fn run_frames(&mut self, frame_count: u32) -> &mut Self {
        for _ in 0..frame_count {
            self.app.update();
            self.collect_events();
        }
        self
    }

    /// Appends the new events to `notices` and `sounds`.
    pub fn collect_events(&mut self) -> &mut Self {
        let world = self.app.world();
        self.notices.extend(self.notice_reader.read(world.resource()).cloned());
        self.sounds.extend(self.sound_reader.read(world.resource()).map(|sound| sound.0.clone()));
        self
    }

    pub fn send_event(&mut self, event: impl Event) -> &mut Self {
        self.app.world_mut().send_event(event);
        self
    }

    /// Blocks until pending saves and records are written, then runs one frame.
    pub fn flush_writes(&mut self) -> &mut Self {
        flush_io_jobs(self.app.world_mut());
        self.run_frames(1)
    }

    /// Runs frames until `condition` holds. Panics after 2,000 frames, far more than a passing test
    /// needs.
    #[track_caller]
    pub fn wait_until(&mut self, condition: impl Fn(&mut Self) -> bool) {
        for _ in 0..2000 {
            if condition(self.run_frames(1)) {
                return;
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        panic!(
            "timeout: the condition was still false after 2000 frames. Errors: {}",
            self.app
                .world()
                .get_resource::<ErrorList>()
                .map_or_default(|errors| errors.to_string())
        );
    }

    pub fn hold_key(&mut self, key_code: KeyCode, frame_count: u32) -> &mut Self {
        for (state, frame_count) in
            [(ButtonState::Pressed, frame_count), (ButtonState::Released, 1)]
        {
            let (logical_key, window) = (Key::Dead(None), Entity::PLACEHOLDER);
            self.send_event(KeyboardInput { key_code, logical_key, state, window });
            self.run_frames(frame_count);
        }
        self
    }

    pub fn get_resource<R: Resource>(&self) -> &R {
        self.app.world().resource()
    }

    /// Returns the player's component `T`.
    pub fn get_player_component<T: Component + Clone>(&mut self) -> T {
        let world = self.app.world_mut();
        world.query_filtered::<&T, With<Player>>().single(world).clone()
    }

    /// Returns the component `T` of every non-player entity that has one.
    pub fn get_non_player_components<T: Component + Clone>(&mut self) -> Vec<T> {
        let world = self.app.world_mut();
        world.query_filtered::<&T, Without<Player>>().iter(world).cloned().collect()
    }

    pub fn get_mode(&self) -> Mode {
        *self.get_resource()
    }

    pub fn get_player_pose(&mut self) -> Pose {
        self.get_player_component()
    }

    pub fn get_player_position(&mut self) -> Vec2 {
        self.get_player_component::<Pose>().position
    }

    pub fn get_level_name(&self) -> &str {
        &self.get_resource::<Stage>().level.draft.name
    }

    pub fn compute_state_hash(&mut self) -> u64 {
        sim::state_hash(self.app.world_mut())
    }

    pub fn get_error_text(&self) -> String {
        self.notices
            .iter()
            .filter(|notice| notice.is_error)
            .map(|notice| notice.text.clone() + "\n")
            .collect()
    }

    /// Like [`Self::get_error_text`], but also clears the notices.
    pub fn drain_errors(&mut self) -> String {
        let errors = self.get_error_text();
        self.notices.clear();
        errors
    }

    #[track_caller]
    pub fn expect_error(&mut self, expected_message: &str) {
        let errors = self.drain_errors();
        assert!(
            errors.contains(expected_message),
            "expected an error containing `{expected_message}`, found: {errors}"
        );
    }
}
