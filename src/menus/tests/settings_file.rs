//! Tests of reading, editing and backing up the settings file, including invalid files.

use std::{fs, path::PathBuf};

use bevy::prelude::*;

use super::simulated_input::parse_input;
use crate::{
    sim::Actions,
    store::{Action, Resolution, Settings},
    support::{TestDirectory, TestGame},
};

const SAMPLE_SETTINGS: &str = include_str!("settings.toml");

fn start_with_settings_file(contents: impl AsRef<[u8]>) -> TestGame {
    let home = TestDirectory::new();
    fs::create_dir(home.resolve_path("config")).unwrap();
    fs::write(home.resolve_path("config/settings.toml"), contents).unwrap();
    TestGame::start_at_title_in(home)
}

fn get_settings_path(harness: &TestGame, suffix: &str) -> PathBuf {
    harness.home.resolve_path(format!("config/settings.toml{suffix}"))
}

fn toggle_vsync(harness: &mut TestGame) -> &mut TestGame {
    harness.get_settings_mut().vsync ^= true;
    harness.run_seconds(1.0)
}

#[test]
fn first_release_settings_load_in_any_encoding_and_line_ending() {
    let mut harness = start_with_settings_file(SAMPLE_SETTINGS);
    let (loaded_settings, plugin_actions) =
        (harness.get_settings_mut().clone(), harness.get_resource::<Actions>());
    assert_eq!(
        (loaded_settings.resolution, *loaded_settings.field_of_view),
        (Resolution::Fixed(UVec2::new(640, 400)), 90.0)
    );
    assert_eq!(
        loaded_settings.inputs(Action::Weapon1, plugin_actions),
        [parse_input("Numpad 1"), parse_input("F1")]
    );
    assert_eq!(loaded_settings.inputs(Action::Reload, plugin_actions), []);
    assert_eq!(
        loaded_settings.inputs(Action::Use, plugin_actions),
        Settings::default().inputs(Action::Use, plugin_actions)
    );

    let utf16: Vec<u8> =
        format!("\u{feff}{SAMPLE_SETTINGS}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        SAMPLE_SETTINGS.into(),
        format!("\u{feff}{SAMPLE_SETTINGS}"),
        SAMPLE_SETTINGS.replace('\n', " \r\n"),
        SAMPLE_SETTINGS.to_lowercase(),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        let mut harness = start_with_settings_file(bytes);
        assert_eq!(
            (harness.get_error_text(), harness.get_settings_mut().clone()),
            (String::new(), loaded_settings.clone())
        );
    }
}

#[test]
fn invalid_settings_report_line_and_are_backed_up_before_overwrite() {
    for (line, expected_error, are_other_keys_loaded) in [
        ("bob = 7", "settings.toml:2:7: 7 is out of range", true),
        ("bob = nan", "settings.toml:2:7", true),
        (
            "minimpa = true",
            "settings.toml:2:1: unknown key `minimpa` (did you mean `minimap`?)",
            true,
        ),
        ("resolution = '9x9'", "settings.toml:2:14: `9x9` is not a resolution", true),
        (
            "[controls]\nfire = ['Spcae']",
            "settings.toml:3:9: `Spcae` is not a valid key or button name",
            true,
        ),
        ("[controls]\nfier = ['Space']", "settings.toml:3:1: unknown value `fier`", true),
        ("bob = 0,5", "settings.toml:2:", false),
    ] {
        let text = format!("captions = true\n{line}\n");
        let mut harness = start_with_settings_file(&text);
        assert!(harness.get_error_text().contains(expected_error), "{}", harness.get_error_text());
        assert_eq!(harness.get_settings_mut().captions, are_other_keys_loaded, "{line}");

        let mut harness = harness.restart_game();
        assert_eq!(
            fs::read_to_string(get_settings_path(&harness, "")).unwrap(),
            text,
            "the file must be unchanged until an option changes"
        );
        toggle_vsync(&mut harness);
        assert_eq!(fs::read_to_string(get_settings_path(&harness, ".1.bak")).unwrap(), text);
        assert_eq!(harness.restart_game().get_error_text(), "");
    }
}

#[test]
fn invalid_binding_does_not_affect_other_bindings() {
    let mut harness =
        start_with_settings_file("[controls]\nfire = ['Spcae']\nrelaod = ['T']\nuse = ['F']");
    assert_eq!(harness.get_error_text().lines().count(), 2);
    assert_eq!(
        harness.get_settings_mut().inputs(Action::Use, &Actions::default()),
        [parse_input("F")]
    );
}

#[test]
fn settings_backup_is_created_only_for_hand_edited_file() {
    let mut harness = start_with_settings_file(SAMPLE_SETTINGS);
    toggle_vsync(toggle_vsync(&mut harness));
    let mut harness = harness.restart_game();
    toggle_vsync(&mut harness);
    assert_eq!(fs::read_to_string(get_settings_path(&harness, ".1.bak")).unwrap(), SAMPLE_SETTINGS);
    assert!(!get_settings_path(&harness, ".2.bak").exists());
    let saved_text = fs::read_to_string(get_settings_path(&harness, "")).unwrap();
    assert!(
        saved_text.contains("\nshake = 0.4\n") && saved_text.contains("absent_plugin = [\"Z\"]")
    );
}

#[test]
fn settings_file_is_reloaded_on_focus_gain() {
    let mut harness = start_with_settings_file("captions = false");
    fs::write(get_settings_path(harness.set_focus(false), ""), "captions = true").unwrap();
    assert!(harness.set_focus(true).get_settings_mut().captions);
}

#[test]
fn settings_write_failure_is_reported_and_option_still_applies() {
    let home = TestDirectory::new();
    fs::write(home.resolve_path("config"), "a file in place of the config directory").unwrap();
    let mut harness = TestGame::start_at_title_in(home);
    toggle_vsync(&mut harness).set_focus(false).set_focus(true);
    assert!(
        harness.get_error_text().starts_with("Options not saved")
            && !harness.get_settings_mut().vsync
    );
}

#[test]
fn field_of_view_is_wider_only_without_settings_file() {
    let field_of_view = *TestGame::start_at_title().get_settings_mut().field_of_view;
    assert_eq!(field_of_view, 80.0);
    for text in ["captions = true", "version = 2"] {
        let mut harness = start_with_settings_file(text);
        toggle_vsync(&mut harness);
        assert_eq!(harness.restart_game().get_settings_mut().field_of_view.round(), 67.0, "{text}");
    }
}
