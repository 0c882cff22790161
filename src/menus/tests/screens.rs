//! Tests of menu navigation with each device and at various window sizes.

use bevy::prelude::*;

use super::simulated_input::Device;
use crate::{
    content::Difficulty,
    hud::Overlay,
    menus::MenuStack,
    session::{Mode, Playback, Route, Run, start_playback},
    sim::Tick,
    store::{GameKind, Recorder, Replay, SaveSlots, Slot, UserDirectories},
    support::TestGame,
    view::Layout,
};

const DEVICES_AND_PAUSE_INPUTS: [(Device, &str); 3] =
    [(Device::Keyboard, "Escape"), (Device::Mouse, "Mouse Middle"), (Device::Pad, "Pad Start")];

#[test]
fn each_device_navigates_from_title_through_game_to_quit() {
    for (device, pause_input) in DEVICES_AND_PAUSE_INPUTS {
        let mut harness = TestGame::start_at_title();
        harness.activate_rows_with(
            device,
            &["Options", "Controls", "Back", "Interface", "Minimap", "Back", "Back"],
        );
        assert!(!harness.get_settings_mut().minimap, "{device:?}");
        harness.activate_rows_with(device, &["New game", "Hard"]);
        assert_eq!(
            (harness.get_mode(), harness.get_resource::<Run>().difficulty),
            (Mode::Playing, Difficulty::Hard)
        );
        assert!(
            harness
                .run_frames(5)
                .take_commands()
                .iter()
                .rev()
                .take(5)
                .all(|command| !command.fire && !command.interact)
        );

        harness.tap_inputs(pause_input).activate_rows_with(
            device,
            &["Save game", "Slot 2", "Back", "Leave for title", "Leave"],
        );
        assert!(
            harness
                .flush_writes()
                .get_resource::<SaveSlots>()
                .get_summary(Slot::Numbered(2))
                .is_some()
        );
        assert_eq!(harness.app.should_exit(), None);
        assert_eq!(
            harness.activate_rows_with(device, &["Quit"]).app.should_exit(),
            Some(AppExit::Success)
        );
    }
}

#[test]
fn menu_plays_sound_on_move_select_and_back() {
    let mut harness = TestGame::start_at_title();
    harness.tap_inputs("Arrow Down,Enter,Escape,Escape");
    assert_eq!(harness.sounds, ["menu_move", "menu_select", "menu_back"]);
}

#[test]
fn held_direction_repeats_only_if_pressed_after_menu_opens() {
    let mut harness = TestGame::start_in_level("yard");
    assert_eq!(
        harness
            .set_pressed("S", true)
            .run_frames(2)
            .set_pressed("Escape", true)
            .run_frames(60)
            .get_selected_row()
            .label,
        "Resume"
    );
    assert_eq!(
        harness.set_pressed("Arrow Down", true).run_frames(20).get_selected_row().label,
        "Save game"
    );
    assert_eq!(harness.run_frames(12).get_selected_row().label, "Options");
}

#[test]
fn save_overwrite_requires_confirmation_and_continue_loads_it() {
    let mut harness = TestGame::start_in_level("yard");
    harness.tap_inputs("Escape").activate_rows(&["Save game", "Slot 1"]).flush_writes();
    assert_eq!(harness.get_selected_row().value, "yard");
    assert!(
        harness.get_page_text().starts_with("(picture)\nyard\nNormal"),
        "{}",
        harness.get_page_text()
    );
    let path = Slot::Numbered(1).path(harness.get_resource::<UserDirectories>());
    let original_bytes = std::fs::read(&path).unwrap();

    let saved_pose = harness
        .tap_inputs("Escape,Escape")
        .set_pressed("W", true)
        .run_frames(20)
        .tap_inputs("Escape")
        .get_player_pose();
    assert_eq!(harness.activate_rows(&["Save game", "Slot 1"]).get_heading(), "Overwrite?");
    harness.tap_inputs("Enter").flush_writes();
    assert_eq!(
        std::fs::read(&path).unwrap(),
        original_bytes,
        "the default selection must be Cancel"
    );
    harness.activate_rows(&["Slot 1", "Overwrite"]).flush_writes();

    let mut harness = harness.restart_game();
    assert_eq!(harness.get_selected_row().label, "Continue");
    assert_eq!(
        harness.set_pressed("Enter", true).set_fps(240).run_frames(1).get_player_pose(),
        saved_pose
    );
}

#[test]
fn load_screen_marks_corrupt_save_and_reports_error() {
    let mut harness = TestGame::start_in_level("yard");
    let path =
        Slot::Auto(GameKind::Level).path(harness.flush_writes().get_resource::<UserDirectories>());
    std::fs::write(path, "not a save").unwrap();
    let mut harness = harness.restart_game();
    assert!(harness.activate_rows(&["Load game"]).get_row("Chosen level").has_warning);
    harness.activate_rows(&["Slot 3", "Chosen level"]);
    assert_eq!((harness.get_heading(), harness.get_error_text().lines().count()), ("Load game", 1));
}

#[test]
fn tomb_starts_with_displayed_or_entered_seed() {
    let mut harness = TestGame::start_at_title();
    let page_text = harness.activate_rows(&["The Tomb"]).get_page_text();
    let run = harness.activate_rows(&["Descend", "Easy"]).get_resource::<Run>().clone();
    assert!(
        page_text.contains(&format!("\n{}\nDeepest on Easy: None yet", run.seed)),
        "{page_text}"
    );
    assert_eq!(run.route, Route::Tomb { depth: 1 });
    assert!(harness.tap_inputs("Escape").get_page_text().contains(&format!("Seed {}", run.seed)));

    harness.activate_rows(&["Leave for title", "Leave", "The Tomb"]);
    assert!(harness.get_page_text().contains("Deepest on Easy: 1"));
    // Enter all digits in one frame, with one extra digit that overflows `u64`.
    for digit in format!("{}9", u64::MAX).chars().map(String::from) {
        harness.set_pressed(&digit, true).set_pressed(&digit, false);
    }
    assert!(harness.run_frames(1).get_error_text().contains("maximum seed"));
    assert!(
        harness
            .tap_inputs("Backspace,Numpad 4,Enter")
            .get_page_text()
            .contains("18446744073709551614")
    );

    harness
        .activate_rows_with(Device::Pad, &["Enter a seed"])
        .tap_inputs("Pad Up,Pad A,Pad Left,Pad A,Pad Down,Pad Right,Pad A");
    assert_eq!(harness.activate_rows(&["Descend", "Normal"]).get_resource::<Run>().seed, 98);
}

#[test]
fn selected_row_is_visible_at_any_window_size() {
    let paths: [&[&str]; 6] = [
        &["Select level"],
        &["New game"],
        &["Load game"],
        &["The Tomb"],
        &["Options", "Display"],
        &["Options", "Controls"],
    ];
    let mut harness = TestGame::start_at_title();
    for window in [[1, 1], [700, 3], [160, 100], [320, 200], [400, 900], [5120, 1440]] {
        let layout = Layout::new(window.into(), &harness.get_settings_mut());
        harness.app.insert_resource(layout);
        for path in paths {
            for _ in 0..harness.activate_rows(path).get_page().rows.len() {
                let label = harness
                    .set_pressed("S", true)
                    .set_pressed("S", false)
                    .run_frames(1)
                    .get_selected_row()
                    .label
                    .clone();
                let (row, screen) =
                    (harness.get_row_rect(&label), harness.get_resource::<Overlay>().size());
                let is_inside = row.min.min_element() >= 0 && row.max.cmple(screen).all();
                assert!(is_inside || window[1] < 100, "{label} at {row:?} in {window:?}");
            }
            path.iter().for_each(|_| _ = harness.tap_inputs("Escape"));
        }
    }
}

#[test]
fn scroll_bar_drag_reaches_end_of_list() {
    let mut harness = TestGame::start_at_title();
    let first_row_rect = harness.activate_rows(&["Options", "Controls"]).get_row_rect("Forward");
    assert_eq!(harness.get_resource::<MenuStack>().get_row_rect("Reset controls"), None);
    let scroll_bar_position = IVec2::new(first_row_rect.max.x + 5, first_row_rect.min.y + 2);
    harness
        .move_cursor_to(scroll_bar_position)
        .set_pressed("Mouse Left", true)
        .run_frames(1)
        .move_cursor_to(scroll_bar_position.with_y(290));
    assert!(harness.get_resource::<MenuStack>().get_row_rect("Reset controls").is_some());
}

/// Records 20 seconds without input, and starts playback of that replay.
fn start_test_playback() -> TestGame {
    let mut harness = TestGame::start_in_level("yard");
    let path = harness.home.resolve_path("walk.replay");
    harness.app.insert_resource(Recorder::create(&path).unwrap());
    harness.run_seconds(20.0);
    let mut harness = harness.restart_game();
    start_playback(harness.app.world_mut(), Replay::from_file(&path).unwrap()).unwrap();
    harness
}

#[test]
fn playback_bar_hides_when_idle_unless_paused() {
    let is_bar_visible = |harness: &TestGame| {
        harness.get_resource::<Overlay>().to_image().get_pixel(240, 239)[3] > 0
    };
    let mut harness = start_test_playback();
    assert!(is_bar_visible(harness.run_seconds(2.0)));
    assert!(!is_bar_visible(harness.run_seconds(2.0)));
    assert!(is_bar_visible(harness.tap_inputs("Arrow Right")));
    assert!(is_bar_visible(harness.tap_inputs("Space").run_seconds(5.0)));
}

#[test]
fn playback_responds_to_keyboard_gamepad_and_mouse() {
    let mut harness = start_test_playback();
    let paused_state = *harness.run_frames(2).tap_inputs("Space").get_resource::<Playback>();
    assert!(paused_state.is_paused);
    let skipped_state =
        *harness.run_seconds(1.0).tap_inputs("Arrow Right,Pad Up").get_resource::<Playback>();
    assert_eq!((skipped_state.position, skipped_state.speed), (paused_state.position + 300, 2.0));
    assert_eq!(harness.tap_inputs("Home").get_resource::<Playback>().position, Tick(0));
    let seek_position = harness
        .move_cursor_to(IVec2::new(240, 239))
        .tap_inputs("Mouse Left")
        .get_resource::<Playback>()
        .position;
    assert!((seek_position.seconds() - 10.0).abs() < 0.2, "{seek_position:?}");
    assert_eq!(
        harness.tap_inputs("Escape").activate_rows(&["Leave for title"]).get_heading(),
        "Raykeep"
    );
}
