//! Tests of vertical look with the mouse, keys and a gamepad.

use bevy::{input::mouse::MouseMotion, prelude::*};

use crate::{
    sim::{Actions, ViewPitch},
    store::{Action, Input, Settings, Stick},
    support::TestGame,
};

fn get_pitch_degrees(game: &mut TestGame) -> f32 {
    let world = game.run_frames(2).app.world_mut();
    ViewPitch::get_pitch(world.query::<&ViewPitch>().get_single(world).ok()).to_degrees().round()
}

fn move_mouse_forwards(game: &mut TestGame, counts: f32) -> &mut TestGame {
    game.send_event(MouseMotion { delta: Vec2::new(0.0, -counts) })
}

fn is_vertical_assist_on(game: &mut TestGame) -> bool {
    game.run_frames(3).take_commands().last().unwrap().vertical_aim_assist
}

#[test]
fn mouse_pitches_view_to_limit_without_accumulating_excess() {
    let mut game = TestGame::start_in_level("yard");
    assert_eq!(get_pitch_degrees(move_mouse_forwards(&mut game, 1e6)), 50.0);
    assert!(get_pitch_degrees(move_mouse_forwards(&mut game, -100.0)) < 50.0);
    assert_eq!(get_pitch_degrees(game.tap_inputs("C")), 0.0);
    game.get_settings_mut().invert_look = true;
    assert_eq!(get_pitch_degrees(move_mouse_forwards(&mut game, 1e6)), -50.0);
    assert!(!is_vertical_assist_on(&mut game));
}

#[test]
fn keys_and_stick_pitch_view_and_gamepad_enables_vertical_assist() {
    let mut game = TestGame::start_in_level("yard");
    assert_eq!(get_pitch_degrees(game.set_pressed("K", true).run_seconds(1.0)), -50.0);
    game.set_pressed("K", false).set_stick_position(Stick::Right, Vec2::Y).run_seconds(1.5);
    assert_eq!(get_pitch_degrees(&mut game), 50.0);
    assert!(is_vertical_assist_on(&mut game));
}

#[test]
fn turning_look_off_levels_view_and_enables_vertical_assist() {
    let mut game = TestGame::start_in_level("yard");
    assert_ne!(get_pitch_degrees(move_mouse_forwards(&mut game, 200.0)), 0.0);
    game.get_settings_mut().vertical_look = false;
    assert_eq!(get_pitch_degrees(move_mouse_forwards(&mut game, 200.0)), 0.0);
    assert!(is_vertical_assist_on(&mut game));
}

#[test]
fn look_actions_omit_default_inputs_that_settings_file_uses() {
    let settings: Settings = toml::from_str("controls.reload = ['K']").unwrap();
    let actions = Actions::default();
    assert_eq!(settings.find_bound_actions(Input::Key(KeyCode::KeyK), &actions), [Action::Reload]);
    assert_eq!(settings.find_bound_actions(Input::Key(KeyCode::KeyI), &actions), [Action::LookUp]);
}
