//! Tests of input rebinding.

use crate::{session::Mode, store::Settings, support::TestGame};

fn open_bindings_page(action: &str) -> TestGame {
    let mut harness = TestGame::start_in_level("yard");
    harness.tap_inputs("Escape").activate_rows(&["Options", "Controls", action]);
    harness
}

const CLOSE_MENUS_INPUTS: &str = "Escape,Escape,Escape,Escape";

#[test]
fn rebinding_accepts_key_mouse_wheel_gamepad_and_stick_inputs() {
    for name in ["Enter", "Mouse Left", "Mouse Forward", "Wheel Up", "Pad B", "Right Stick Down"] {
        let mut harness = open_bindings_page("Reload");
        assert_eq!(harness.activate_rows(&["Add"]).tap_inputs(name).get_row(name).label, name);
        let commands = harness.tap_inputs(CLOSE_MENUS_INPUTS).tap_inputs(name).take_commands();
        assert!(commands.iter().any(|command| command.reload), "{name}");
    }
}

#[test]
fn plugin_action_binding_persists_after_restart() {
    let mut harness = open_bindings_page("Wave Flag");
    harness.activate_rows(&["Q", "Add"]).tap_inputs("Pad Y");
    let mut harness = harness.restart_game();
    harness.activate_rows(&["New game", "Normal"]).take_commands();
    assert!(harness.tap_inputs("Q").take_commands().iter().all(|command| command.actions == 0));
    assert!(harness.tap_inputs("Pad Y").take_commands().iter().any(|command| command.actions != 0));
}

#[test]
fn binding_conflict_warns_on_both_actions_until_removed() {
    let mut harness = open_bindings_page("Fire");
    assert_eq!(
        harness.activate_rows(&["Add"]).tap_inputs("E").get_row("E").hint,
        "E is also bound to Use."
    );
    for key in ["F3", "F6"] {
        assert!(
            harness.activate_rows(&["Add"]).tap_inputs(key).get_row(key).hint.contains("designer")
        );
        harness.activate_rows(&[key]);
    }
    harness.activate_rows(&["Back"]);
    assert!(
        harness.get_row("Fire").has_warning
            && harness.get_row("Use").has_warning
            && !harness.get_row("Reload").has_warning
    );
    assert!(!harness.activate_rows(&["Use", "E", "Back"]).get_row("Fire").has_warning);
    assert_eq!(
        *harness.activate_rows(&["Reset controls", "Reset"]).get_settings_mut(),
        Settings::default()
    );
}

#[test]
fn binding_capture_adds_nothing_on_escape_timeout_or_duplicate() {
    let mut harness = open_bindings_page("Fire");
    harness
        .activate_rows(&["Add"])
        .tap_inputs("Escape")
        .activate_rows(&["Add"])
        .run_seconds(5.5)
        .activate_rows(&["Add"])
        .tap_inputs("Space");
    assert_eq!(harness.get_selected_row().label, "Add");
    assert_eq!(*harness.get_settings_mut(), Settings::default());
}

#[test]
fn escape_and_start_open_menu_when_pause_is_unbound() {
    let mut harness = open_bindings_page("Pause");
    harness.activate_rows(&["Escape", "Mouse Middle", "Pad Start"]).tap_inputs(CLOSE_MENUS_INPUTS);
    assert_eq!(harness.tap_inputs("Mouse Middle").get_mode(), Mode::Playing);
    assert_eq!(harness.tap_inputs("Escape").get_mode(), Mode::Paused);
    assert_eq!(harness.tap_inputs("Escape,Pad Start").get_mode(), Mode::Paused);
}
