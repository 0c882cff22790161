//! Runs a `TestGame` with live reload of a pack in its home directory.

use std::time::Duration;

use crate::{
    Game,
    content::Difficulty,
    diagnostic::Report,
    hud::Overlay,
    session::{ErrorList, LiveReload, Mode, Request, Route, Run},
    sim::Stage,
    support::{TestDirectory, TestGame},
};

pub const LEVEL_PATH: &str = "levels/test.toml";

impl TestGame {
    /// Starts the pack's `test` level or, like `play`, waits for a reload if the pack has errors.
    pub fn watch_pack(directory: TestDirectory) -> Self {
        Self::watch_level(directory, LEVEL_PATH)
    }

    pub fn watch_level(directory: TestDirectory, level: &str) -> Self {
        let (game, mut report) = (Game::new(), Report::default());
        let mut pack_directories = vec![directory.resolve_path("")];
        pack_directories.retain(|path| crate::content::Pack::is_pack_directory(path));
        let mut content = game.content(&pack_directories, &mut report);
        if !report.0.is_empty() {
            content = game.content(&[], &mut report);
        }
        let mut run = Some(Run {
            route: Route::Level(directory.resolve_path(level)),
            difficulty: Difficulty::Normal,
            seed: 1,
        });
        let initial_run =
            run.take_if(|run| report.0.is_empty() && run.setup(&content, None).is_ok());
        let live_reload = LiveReload::new(content.clone(), pack_directories).with_pending_run(run);
        let mut test_game = Self::new(&game, content, directory);
        test_game.app.insert_resource(live_reload);
        test_game.app.world_mut().send_event_batch(initial_run.map(Request::Play));
        test_game.set_frame_time(Duration::from_secs(1) / 30).run_frames(2);
        test_game
    }

    pub fn watch_level_text(level: &str) -> Self {
        Self::watch_pack(TestDirectory::with_file(LEVEL_PATH, level))
    }

    /// Writes `contents` to the file `name`, and waits until the game has reloaded.
    #[track_caller]
    pub fn write_and_reload(&mut self, name: &str, contents: impl AsRef<[u8]>) {
        let previous_serial = self.get_resource::<Stage>().get_generation();
        self.home.write_file(name, contents);
        self.wait_until(|harness| {
            harness.get_resource::<Stage>().get_generation() != previous_serial
        });
    }

    /// Returns the current level's name, or `None` on the title screen.
    pub fn get_playing_level_name(&self) -> Option<&str> {
        let stage = self.app.world().get_resource::<Stage>();
        stage
            .filter(|_| *self.get_resource::<Mode>() != Mode::Title)
            .map(|stage| &*stage.level.draft.name)
    }

    pub fn format_errors(&self) -> String {
        self.get_resource::<ErrorList>().to_string()
    }

    /// Returns the pixels of HUD row `y`.
    pub fn get_hud_row(&self, y: i32) -> Vec<u32> {
        let overlay = self.get_resource::<Overlay>();
        overlay.pixels().chunks(overlay.size().x as usize).nth(y as usize).unwrap().to_vec()
    }
}
