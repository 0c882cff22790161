//! Tests of loading the next level during the tally.

use std::sync::Arc;

use crate::{
    Game,
    content::{Content, Difficulty},
    diagnostic::Report,
    session::{Library, Preloader, Request, Route, Run, preload::PreloadKey},
    sim::{Outcome, Stage},
    support::{TestDirectory, TestGame},
};

fn load_content(last_level_name: &str) -> Arc<Content> {
    const MAP: &str = "map = '''\n1111\n1>X1\n1111\n'''";
    (Game::new().with_file("assets/campaign.toml", "levels = ['first', 'last']"))
        .with_file("levels/first.toml", MAP)
        .with_file("levels/last.toml", format!("name = '{last_level_name}'\n{MAP}"))
        .content(&[], &mut Report::default())
}

fn create_run(level: &str) -> Run {
    Run { route: Route::Level(level.into()), difficulty: Difficulty::Easy, seed: 3 }
}

fn has_preloaded_last_level(game: &TestGame) -> bool {
    let preloader = game.get_resource::<Preloader>();
    preloader.wait_for_job();
    preloader.has_job(&PreloadKey::Run(create_run("last")), game.get_resource::<Library>())
}

fn start_at_tally() -> TestGame {
    let mut game = TestGame::new(&Game::new(), load_content("Old"), TestDirectory::new());
    game.send_event(Request::NewGame(create_run("first"))).run_frames(1);
    game.app.insert_resource(Outcome::Exited);
    assert!(has_preloaded_last_level(game.run_frames(2)));
    game
}

#[test]
fn next_level_starts_from_preload_with_carry() {
    let mut game = start_at_tally();
    assert!(!has_preloaded_last_level(game.send_event(Request::Next).run_frames(1)));
    assert_eq!(game.get_level_name(), "Old");
    assert!(game.get_resource::<Stage>().carry.is_some());
}

#[test]
fn reloaded_library_discards_preload() {
    let mut game = start_at_tally();
    game.app.insert_resource(Library(load_content("New")));
    assert_eq!(game.send_event(Request::Next).run_frames(1).get_level_name(), "New");
}
