//! Tests of the death screen, and of resuming after a rewind.

use bevy::prelude::*;

use super::simulated_input::parse_input;
use crate::{
    hud::Overlay,
    session::Request,
    sim::{Outcome, Tick},
    store::Action,
    support::TestGame,
};

#[test]
fn death_screen_names_each_kind_of_killer() {
    let cases = [
        ("legend.e = { actor = 'hound', facing = 'west' }", "Killed by a hound."),
        ("legend.e = { actor = 'guard', facing = 'west' }", "Killed by a guard."),
        ("legend.e = { actor = 'warlock', facing = 'west' }", "Killed by a warlock's hex bolt."),
        ("legend.e = { actor = 'fireball', facing = 'west' }", "Killed by a fireball."),
        ("legend.e = { actor = 'powder_keg' }", "Blown up by a powder keg."),
        (
            "legend.e = { actor = 'pillar' }\nweapons = ['launcher']
            player.arsenal.ammo.rockets = 1",
            "Killed by your own rocket.",
        ),
        (
            "legend.e = { actor = 'bones' }
            areas = [{ from = [1, 1], to = [1, 1], floor_effect.damage = 50 }]",
            "Killed by the floor that you stood on.",
        ),
        (
            "legend.e = { actor = 'bones' }
            areas = [{ from = [1, 1], to = [1, 1], tag = 'press' }]
            triggers = [{ when.time = 0, actions = [
                { move_ceiling = { tag = 'press', to = 0, crush = 50 } },
            ] }]",
            "Crushed between floor and ceiling.",
        ),
    ];
    let mut game = TestGame::start_in_level("yard");
    for (keys, expected) in cases {
        let level = format!("player.health.points = 1\n{keys}\nmap = '''\n11111\n1>e.1\n11111'''");
        game.load_level_text(&level);
        if keys.contains("keg") || keys.contains("launcher") {
            game.set_pressed("Space", true).run_seconds(1.0).set_pressed("Space", false);
        }
        game.set_fps(4).wait_until(|game| !game.get_heading().is_empty());
        assert_eq!(game.get_page_text().trim_end(), expected);
    }
    let game = game.load_level_text("map = '''\n111\n1>1\n111'''").kill_player().run_seconds(1.5);
    assert_eq!(game.get_page_text(), "", "an unknown cause must not show the previous killer");
}

#[test]
fn death_screen_ignores_fire_inputs_until_deliberate_click() {
    let mut game = TestGame::start_in_level("yard");
    let row_centre = game.kill_player().run_seconds(2.0).get_row_rect("Retry").center();
    game.move_cursor_to(row_centre).run_seconds(1.0).tap_inputs("Mouse Left");
    // The player is still aiming and firing.
    for offset in 1..8 {
        game.move_cursor_to(row_centre + IVec2::X * offset).tap_inputs("Mouse Left");
        game.run_seconds(0.3);
    }
    game.run_seconds(1.0).tap_inputs("S,W,Space");
    assert_eq!(*game.get_resource::<Outcome>(), Outcome::Died);
    game.run_seconds(1.0).move_cursor_to(row_centre).tap_inputs("Mouse Left");
    assert_eq!(*game.get_resource::<Outcome>(), Outcome::Playing);
}

#[test]
fn death_screen_is_usable_when_gamepad_accept_button_fires() {
    let mut game = TestGame::start_in_level("yard");
    game.get_settings_mut().bind(Action::Fire, vec![parse_input("Pad A")], &default());
    assert_ne!(game.kill_player().run_seconds(2.0).tap_inputs("Pad A").get_heading(), "");
    assert_eq!(game.run_seconds(1.0).tap_inputs("Pad Down,Pad A").get_heading(), "");
}

#[test]
fn rewind_counts_down_before_resuming_and_discards_presses() {
    let mut game = TestGame::start_in_level("yard");
    let has_countdown =
        |game: &TestGame| game.get_resource::<Overlay>().to_image().get_pixel(240, 190)[3] > 0;
    game.kill_player().run_seconds(1.5).activate_rows(&["Rewind"]).take_commands();
    assert_eq!(game.tap_inputs("Space").run_seconds(1.0).take_commands(), []);
    assert!(has_countdown(&game));
    game.tap_inputs("Escape").run_seconds(2.0).tap_inputs("Escape");
    assert_eq!(game.take_commands(), [], "a pause must also pause the countdown");
    let commands = game.run_seconds(0.8).take_commands();
    assert!(!commands.is_empty() && commands.iter().all(|command| !command.fire));
    assert!(!has_countdown(&game));

    game.kill_player().run_seconds(1.5).activate_rows(&["Rewind"]).send_event(Request::Restart);
    assert!(game.run_frames(10).get_resource::<Tick>().0 > 5, "a restart must end the countdown");
}
