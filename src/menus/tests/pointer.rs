//! Duplicated pointer events, absolute pointers, and the migration of stored sensitivities.

use std::fs;

use crate::{
    grid::Angle,
    input::PointerQuirks,
    support::{TestDirectory, TestGame},
};
use bevy::{input::mouse::MouseMotion, prelude::*};

const X11_QUIRKS: PointerQuirks =
    PointerQuirks { duplicates_motion: true, may_duplicate_wheel: true };
const VERSION_1_FACTOR: f32 = if cfg!(target_os = "linux") { 2.0 } else { 1.0 };

fn start_on_x11() -> TestGame {
    let mut harness = TestGame::start_in_level("yard");
    harness.app.insert_resource(X11_QUIRKS);
    harness
}

fn start_with_settings(text: &str) -> TestGame {
    let home = TestDirectory::new();
    fs::create_dir(home.resolve_path("config")).unwrap();
    fs::write(home.resolve_path("config/settings.toml"), text).unwrap();
    TestGame::start_at_title_in(home)
}

/// Runs a frame with one raw event and one cursor event.
fn move_pointer(harness: &mut TestGame, report: Vec2, position: Vec2) {
    harness.send_event(MouseMotion { delta: report });
    harness
        .send_event(CursorMoved { window: Entity::PLACEHOLDER, position, delta: None })
        .run_frames(1);
}

fn assert_angle(harness: &mut TestGame, degrees: f32) {
    assert_eq!(harness.run_frames(4).get_player_pose().angle, Angle::from_degrees(degrees));
}

fn count_wheel_steps(harness: &mut TestGame) -> u32 {
    harness.run_frames(5).take_commands().iter().map(|it| u32::from(it.cycle.unsigned_abs())).sum()
}

#[test]
fn duplicated_motion_counts_once_even_across_frames() {
    let mut harness = start_on_x11();
    harness.move_mouse(100.0).move_mouse(100.0).move_mouse(100.0).run_frames(1).move_mouse(100.0);
    assert_angle(harness.move_mouse(250.0).move_mouse(250.0), 45.0);
}

#[test]
fn absolute_pointer_turns_by_cursor_distance_until_relative_motion_resumes() {
    // A remote desktop reports pixels, and a tablet 65536 units across the screen.
    for units_per_pixel in [1.0, 34.0] {
        let mut harness = TestGame::start_in_level("yard");
        for x in (300..=750).step_by(10) {
            let position = Vec2::new(x as f32, 200.0);
            let y = if x % 20 == 0 { 1.0 } else { 0.0 };
            move_pointer(&mut harness, position * Vec2::new(1.0, y) * units_per_pixel, position);
        }
        assert_angle(&mut harness, 45.0);
        assert_angle(harness.move_mouse(-225.0), 22.5);
    }
}

#[test]
fn fast_relative_motion_counts_fully_at_window_edge() {
    let mut harness = TestGame::start_in_level("yard");
    move_pointer(&mut harness, Vec2::ZERO, Vec2::ONE);
    for step in 1..=6 {
        let position = (Vec2::new(450.0, 40.0) * step as f32).min(Vec2::new(959.0, 599.0));
        move_pointer(&mut harness, Vec2::new(450.0, 40.0), position);
    }
    assert_angle(&mut harness, 270.0);
}

#[test]
fn wheel_button_press_and_release_count_as_one_notch() {
    let mut harness = start_on_x11();
    assert_eq!(
        count_wheel_steps(harness.set_pressed("Wheel Up", true).set_pressed("Wheel Up", true)),
        1
    );
    harness
        .set_pressed("Wheel Down", true)
        .run_frames(1)
        .set_fps(5)
        .set_pressed("Wheel Down", true)
        .run_frames(1);
    assert_eq!(count_wheel_steps(harness.set_fps(60)), 1, "a slow frame between them");
}

#[test]
fn wheel_axis_counts_every_notch() {
    let mut harness = start_on_x11();
    assert_eq!(count_wheel_steps(harness.set_pressed("Wheel Up", true).run_seconds(0.3)), 1);
    assert_eq!(
        count_wheel_steps(harness.set_pressed("Wheel Up", true).set_pressed("Wheel Up", true)),
        2
    );
}

#[test]
fn version_1_sensitivity_is_migrated_exactly_once() {
    for (text, stored) in [
        ("mouse_sensitivity = 1.35", 1.35),
        ("mouse_sensitivity = 20", 20.0),
        ("version = 1\nmouse_sensitivity = 3", 3.0),
        ("captions = true", 1.0),
        ("", 1.0),
    ] {
        let mut harness = start_with_settings(text);
        for changes_option in [false, true, true, false] {
            assert_eq!(
                *harness.get_settings_mut().mouse_sensitivity,
                stored * VERSION_1_FACTOR,
                "{text}"
            );
            assert_eq!(harness.get_error_text(), "");
            if changes_option {
                harness.get_settings_mut().vsync ^= true;
            }
            harness = harness.restart_game();
        }
    }
}

#[test]
fn version_1_sensitivity_keeps_its_range() {
    let mut harness = start_with_settings("mouse_sensitivity = 30");
    assert!(
        harness.get_error_text().contains("30 is out of range"),
        "{}",
        harness.get_error_text()
    );
    assert_eq!(*harness.get_settings_mut().mouse_sensitivity, VERSION_1_FACTOR);
}

#[test]
fn current_and_absent_settings_are_not_migrated() {
    assert_eq!(*TestGame::start_at_title().get_settings_mut().mouse_sensitivity, 1.0);
    for version in [2, 3] {
        let mut harness =
            start_with_settings(&format!("version = {version}\nmouse_sensitivity = 3"));
        assert_eq!(*harness.get_settings_mut().mouse_sensitivity, 3.0);
        assert_eq!(harness.get_error_text().is_empty(), version == 2);
    }
}
