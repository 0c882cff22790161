//! Tests of the Run and Last Weapon actions, and of the default bindings of added actions.

use super::simulated_input::parse_input;
use crate::{
    sim::{Actions, Arsenal},
    store::{Action, Settings},
    support::TestGame,
};

#[test]
fn run_input_sets_command_and_always_run_inverts_it() {
    let mut game = TestGame::start_in_level("yard");
    for (always_run, input) in [(false, "Shift Left"), (false, "Pad LT"), (true, "Shift Left")] {
        game.get_settings_mut().always_run = always_run;
        for is_held in [true, false] {
            let commands = game.set_pressed(input, is_held).run_frames(3).take_commands();
            assert_eq!(commands.last().unwrap().run, is_held != always_run, "{input}");
        }
    }
}

#[test]
fn last_weapon_alternates_between_two_most_recent_weapons() {
    let mut game = TestGame::start_in_level("yard");
    let held_weapons = ["Pad Y", "1", "3", "Pad Y", "Pad Y"]
        .map(|input| game.tap_inputs(input).get_player_component::<Arsenal>().held);
    assert_eq!(held_weapons, ["pistol", "knife", "chaingun", "knife", "chaingun"]);
}

#[test]
fn added_actions_omit_default_inputs_that_plugins_or_stored_bindings_use() {
    let game = TestGame::start_at_title();
    let (key, plugin_actions) = (parse_input("Q"), game.get_resource::<Actions>());
    let defaults = Settings::default();
    assert_eq!(defaults.find_bound_actions(key, &Actions::default()), [Action::LastWeapon]);
    assert_eq!(defaults.find_bound_actions(key, plugin_actions), [Action::Plugin(0)]);

    let text = "controls.fire = ['Pad LT']\nplugin_controls.absent = ['Shift Left']";
    let settings: Settings = toml::from_str(text).unwrap();
    let rewritten: Settings = toml::from_str(&toml::to_string(&settings).unwrap()).unwrap();
    assert_eq!(rewritten.inputs(Action::Run, plugin_actions), [parse_input("Shift Right")]);
}
