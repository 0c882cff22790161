//! Story pages, notes, episodes and named exits, through the menus of the whole game.

mod pages;
mod progression;

use bevy::prelude::*;

use crate::{
    Game,
    diagnostic::Report,
    support::{TestDirectory, TestGame},
    view::Film,
};

/// Returns a level named `name` with the extra `keys`, in which walking forward reaches the exit.
fn build_level(name: &str, keys: &str) -> String {
    format!("name = '{name}'\nmap = \"1111\\n1>X1\\n1111\"\n{keys}")
}

/// Returns a game with `campaign`, and a level for each name and extra keys in `levels`.
fn build_game(campaign: &str, levels: &[(&str, &str)]) -> Game {
    let game = Game::new().with_file("assets/campaign.toml", campaign);
    levels.iter().fold(game, |game, (name, keys)| {
        game.with_file(&format!("levels/{name}.toml"), build_level(name, keys))
    })
}

fn start_game(game: &Game, home: TestDirectory) -> TestGame {
    let content = Report::require(|report| Some(game.content(&[], report))).unwrap();
    let mut game = TestGame::new(game, content, home);
    game.app.world_mut().resource_mut::<Film>().resize(UVec2::new(32, 20));
    game.connect_gamepad().set_fps(60).set_focus(true).run_frames(1);
    game
}

impl TestGame {
    /// Presses Enter until the open story pages close, and returns their headings.
    fn read_pages(&mut self) -> Vec<String> {
        let mut headings = Vec::new();
        loop {
            let is_last = self.run_seconds(0.5).get_selected_row().label == "Continue";
            headings.push(self.get_heading().into());
            self.tap_inputs("Enter");
            if is_last {
                return headings;
            }
            assert!(headings.len() < 100, "the pages did not close: {headings:?}");
        }
    }
}
