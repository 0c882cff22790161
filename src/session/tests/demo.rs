//! Tests of the attract-mode demo on the title screen.

use std::time::Duration;

use bevy::{prelude::*, time::TimeUpdateStrategy};

use crate::{
    Game,
    content::Difficulty,
    diagnostic::Report,
    session::{self, DemoPlugin, Mode, Pilot, Preloader, Request, Route, Run},
    sim::Stage,
    store::{Records, UserDirectories},
    support::{TestDirectory, scenes::build_bot_level},
};

/// Creates an app at the title screen, with `row` as the first level's map row and user files in
/// `test_directory`.
fn create_title_app(row: &str, test_directory: &TestDirectory) -> App {
    let build_named_level =
        |name, row| build_bot_level(&format!("name = '{name}'"), &format!("111111\n{row}\n111111"));
    let game = (Game::new().with_plugin(|app: &mut App| _ = app.add_plugins(DemoPlugin)))
        .with_file("assets/campaign.toml", "levels = ['one', 'two', 'last']")
        .with_file("levels/one.toml", build_named_level("One", row))
        .with_file("levels/two.toml", build_named_level("Two", "1>..X1"))
        .with_file("levels/last.toml", build_named_level("Last", "1>..X1"));
    let mut app = game.offscreen(game.content(&[], &mut Report::default()));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(250)));
    app.insert_resource(UserDirectories::from_root(test_directory.resolve_path("")));
    app
}

/// Runs `app` for `seconds` and returns the names of the levels shown, in order.
fn collect_level_names(app: &mut App, seconds: u32) -> Vec<String> {
    let frames = (0..seconds * 4).filter_map(|_| {
        app.update();
        app.world().resource::<Preloader>().wait_for_job();
        Some(app.world().get_resource::<Stage>()?.level.draft.name.clone())
    });
    let mut names: Vec<String> = frames.collect();
    names.dedup();
    names
}

#[test]
fn demo_cycles_first_levels_without_writing_data() {
    let test_directory = TestDirectory::new();
    let mut app = create_title_app("1>..X1", &test_directory);
    assert_eq!(collect_level_names(&mut app, 13)[..3], ["One", "Two", "One"]);
    session::flush_io_jobs(app.world_mut());
    assert_eq!(*app.world().resource::<Mode>(), Mode::Title);
    assert!(*app.world().resource::<Records>() == Records::default());
    assert!(!test_directory.resolve_path("data").exists());
}

#[test]
fn demo_skips_unsolvable_level() {
    assert_eq!(
        collect_level_names(&mut create_title_app("1>.GX1", &TestDirectory::new()), 18)[..2],
        ["One", "Two"]
    );
}

#[test]
fn demo_stops_on_play_request_and_resumes_on_title() {
    let test_directory = TestDirectory::new();
    let mut app = create_title_app("1>..X1", &test_directory);
    assert_eq!(collect_level_names(&mut app, 1), ["One"]);
    let run = Run { route: Route::Level("last".into()), difficulty: Difficulty::Easy, seed: 0 };
    app.world_mut().send_event(Request::Play(run));
    assert_eq!(collect_level_names(&mut app, 2), ["Last"]);
    assert!(!app.world().contains_resource::<Pilot>());
    app.world_mut().send_event(Request::Title);
    assert_eq!(collect_level_names(&mut app, 1).last().unwrap(), "Two");
    session::flush_io_jobs(app.world_mut());
}
