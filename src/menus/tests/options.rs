//! Tests of the option rows and their effects.

use bevy::prelude::*;

use super::simulated_input::Device;
use crate::{
    store::Settings,
    support::TestGame,
    view::{Lens, Sway},
};

#[test]
fn every_option_is_editable_and_persists_after_restart() {
    let mut harness = TestGame::start_at_title();
    harness.activate_rows(&["Options"]);
    for group in ["Display", "Sound", "Play", "Interface", "Comfort"] {
        for _ in 1..harness.activate_rows(&[group]).get_page().rows.len() {
            let previous_value = harness.get_selected_row().value.clone();
            if harness.tap_inputs("Arrow Left").get_selected_row().value == previous_value {
                harness.tap_inputs("Arrow Right");
            }
            harness.tap_inputs("Arrow Down");
        }
        harness.tap_inputs("Escape");
    }
    let changed_settings = harness.get_settings_mut().clone();
    let [actual, defaults] = [&changed_settings, &Settings::default()]
        .map(|settings| toml::Table::try_from(settings).unwrap());
    let unchanged_keys: Vec<&String> =
        actual.keys().filter(|&key| actual[key] == defaults[key]).collect();
    assert_eq!(unchanged_keys, ["version", "controls"]);

    let mut harness = harness.restart_game();
    assert_eq!(
        (harness.get_settings_mut().clone(), harness.get_error_text()),
        (changed_settings, String::new())
    );
    assert_eq!(
        *harness.activate_rows(&["Options", "Reset options", "Reset"]).get_settings_mut(),
        Settings::default()
    );
}

#[test]
fn comfort_options_reach_zero_and_field_of_view_applies_immediately() {
    let mut harness = TestGame::start_in_level("yard");
    assert_ne!(**harness.set_pressed("W", true).run_frames(20).get_resource::<Sway>(), Vec2::ZERO);
    harness.tap_inputs("Escape").activate_rows(&["Options", "Comfort"]);
    for label in ["Bob", "Shake", "Flashes"] {
        harness
            .select_row(Device::Keyboard, label)
            .set_pressed("Arrow Left", true)
            .run_frames(90)
            .set_pressed("Arrow Left", false);
        assert_eq!(harness.get_selected_row().value, "Off");
    }
    assert_eq!([*harness.get_settings_mut().shake, *harness.get_settings_mut().flashes], [0.0; 2]);
    assert_eq!(**harness.get_resource::<Sway>(), Vec2::ZERO);

    harness
        .tap_inputs("Escape")
        .activate_rows(&["Display"])
        .select_row(Device::Keyboard, "Field of view");
    assert_eq!(harness.tap_inputs("Arrow Right").get_resource::<Lens>().camera.field_of_view, 85.0);
}

#[test]
fn slider_tracks_drag_outside_its_row() {
    let mut harness = TestGame::start_at_title();
    let row_rect = harness.activate_rows(&["Options", "Sound"]).get_row_rect("Music");
    harness.move_cursor_to(row_rect.min + 3).tap_inputs("Mouse Left");
    assert_eq!(
        *harness.get_settings_mut().music_volume,
        0.6,
        "clicking the label must not move the slider"
    );
    harness
        .move_cursor_to(IVec2::new(row_rect.max.x - 86, row_rect.center().y))
        .set_pressed("Mouse Left", true)
        .run_frames(1);
    assert_eq!(*harness.get_settings_mut().music_volume, 0.5);
    harness.move_cursor_to(IVec2::new(0, row_rect.min.y - 8));
    assert_eq!(
        (*harness.get_settings_mut().music_volume, *harness.get_settings_mut().effects_volume),
        (0.0, 1.0)
    );
}
