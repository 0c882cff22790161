//! Going between the game and the editor, and the checker and the bot in the background.

use std::time::Duration;

use bevy::prelude::*;

use super::ROOM_TEXT;
use crate::{
    Game,
    bot::TrialOutcome,
    content::Difficulty,
    editor::{Editor, document::CellType, proof::Verdict, state::GameRequest},
    grid::{Cell, Side, Tile},
    session::{EditorActive, Mode, OpenEditor, Request, Route, Run},
    sim::{Map, Tick},
    support::{TestDirectory, TestGame},
    testing::built_in_content,
};

impl TestGame {
    fn get_editor(&mut self) -> Mut<'_, Editor> {
        self.app.world_mut().resource_mut()
    }

    fn is_editing(&self) -> bool {
        self.app.world().contains_resource::<EditorActive>()
    }

    fn wait_for_verdict(&mut self) -> Verdict {
        self.wait_until(|game| {
            let editor = game.get_editor();
            editor.proof.is_current(&editor.document)
        });
        self.get_editor().proof.result.as_ref().unwrap().verdict
    }
}

/// Plays `text` from a file, and opens the editor with its key.
fn start_editing(text: &str) -> TestGame {
    let home = TestDirectory::with_file("room.toml", text);
    let run = Run {
        route: Route::Level(home.resolve_path("room.toml")),
        difficulty: Difficulty::Normal,
        seed: 1,
    };
    let mut game = TestGame::new(&Game::new(), built_in_content(), home);
    game.set_frame_time(Duration::from_millis(50)).send_event(Request::Play(run));
    game.wait_until(|game| game.get_mode() == Mode::Playing);
    game.hold_key(KeyCode::F2, 1);
    assert!(game.is_editing());
    game
}

#[test]
fn toggle_key_plays_unsaved_level_from_camera_and_returns() {
    let mut game = start_editing(ROOM_TEXT);
    let tick = *game.get_resource::<Tick>();
    assert_eq!(*game.hold_key(KeyCode::Escape, 2).get_resource::<Tick>(), tick);
    assert_eq!(game.get_editor().fly_camera.position, Vec3::new(1.5, 1.5, 0.5));
    game.get_editor().apply_edit("Test", |edit| {
        edit.build_cells(&[Cell::new(2, 2)], &CellType::Wall.create_entry())
    });
    game.get_editor().place_camera(Vec2::new(4.5, 1.5), Side::South.angle());

    game.hold_key(KeyCode::F2, 1);
    assert_eq!((game.is_editing(), game.get_mode()), (false, Mode::Playing));
    assert_eq!(game.get_player_pose(), game.get_editor().fly_camera.get_pose());
    assert_eq!(game.get_resource::<Map>().tile(Cell::new(2, 2)), Tile::Wall);
    let position = game.hold_key(KeyCode::KeyW, 4).get_player_position();
    game.hold_key(KeyCode::F2, 1);
    assert!(position.y > 1.6 && game.get_editor().fly_camera.position.truncate() == position);
    assert_eq!(game.get_editor().document.history.get_undo_label(), Some("Test"));

    // Leaving a playtest returns to the editor, and closing the editor to the title.
    game.hold_key(KeyCode::F2, 1).send_event(Request::Title).run_frames(2);
    assert!(game.is_editing());
    game.get_editor().game_requests.push(GameRequest::Close);
    game.run_frames(3);
    assert_eq!((game.is_editing(), game.get_mode()), (false, Mode::Title));
    assert!(game.send_event(OpenEditor).run_frames(1).is_editing());
}

#[test]
fn checker_follows_edits_and_invalid_level_is_not_played() {
    let mut game = start_editing(ROOM_TEXT);
    assert_eq!(game.wait_for_verdict(), Verdict::Proved);
    let wall_cells = [1, 2, 3].map(|y| Cell::new(3, y));
    game.get_editor()
        .apply_edit("Test", |edit| edit.build_cells(&wall_cells, &CellType::Wall.create_entry()));
    assert_eq!(game.wait_for_verdict(), Verdict::Unproved);
    game.get_editor().apply_edit("Test", |edit| edit.build_cells(&[Cell::new(0, 2)], &default()));
    assert_eq!(game.wait_for_verdict(), Verdict::Invalid);
    assert_eq!(
        game.get_editor().proof.result.as_ref().unwrap().report.0[0].cell,
        Some(Cell::new(0, 2))
    );
    assert!(game.hold_key(KeyCode::F2, 1).is_editing());
    assert!(game.get_editor().status.clone().unwrap().unwrap_err().contains("the map is open"));
}

#[test]
fn bot_reports_route_time_and_damage_positions() {
    let mut game = start_editing(
        "map = '''\n1111111111\n1>.~~~~.X1\n1111111111\n'''\nlegend.'~'.floor_effect.damage = 10",
    );
    game.get_editor().game_requests.push(GameRequest::RunBot);
    game.wait_until(|game| game.get_editor().bot_report.is_some());
    let report = game.get_editor().bot_report.take().unwrap();
    assert_eq!(report.trial.outcome, TrialOutcome::Exited);
    assert!(report.trial.seconds > 1.0 && report.route.last().unwrap().x > 7.5);
    assert_eq!(
        report.damage_marks.iter().map(|mark| mark.1).sum::<u32>(),
        100 - report.trial.health
    );
    assert!(
        !report.damage_marks.is_empty()
            && report.damage_marks.iter().all(|mark| (2.5..7.5).contains(&mark.0.x))
    );
}

#[test]
fn toggle_key_is_left_to_open_inspector() {
    let mut game = start_editing(ROOM_TEXT);
    game.hold_key(KeyCode::F2, 1).hold_key(KeyCode::F3, 1);
    assert!(!game.hold_key(KeyCode::F2, 1).is_editing());
    assert!(game.hold_key(KeyCode::F3, 1).hold_key(KeyCode::F2, 1).is_editing());
}
