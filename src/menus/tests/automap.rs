//! Tests of the full-screen map's controls and markers.

use bevy::prelude::*;

use crate::{
    colour::Rgb,
    content::get_lock_colour,
    hud::{MapView, Minimap, Overlay, style::BLOOD},
    support::TestGame,
};

const SWITCH_COLOUR: Rgb = Rgb::hex(0x58ff78);

/// Returns the pixels of `colour` in the middle of the map, away from the legend and the panels.
fn find_map_pixels(game: &TestGame, colour: Rgb) -> Vec<UVec2> {
    let image = game.get_resource::<Overlay>().to_image();
    let pixels = image.enumerate_pixels().filter(|&(x, y, pixel)| {
        pixel.0 == colour.rgba() && (140..340).contains(&x) && (40..240).contains(&y)
    });
    pixels.map(|(x, y, _)| UVec2::new(x, y)).collect()
}

#[test]
fn each_device_pans_and_zooms_map_without_affecting_player() {
    let mut game = TestGame::start_in_level("yard");
    let pose = game.get_player_pose();
    for (fire, direction, zoom_in, zoom_out) in [
        ("Space", Some("D"), "Equal", "Minus"),
        ("Mouse Left", None, "Wheel Up", "Wheel Down"),
        ("Pad RT", Some("Left Stick Right"), "Pad Up", "Pad RB"),
    ] {
        game.tap_inputs("Tab").set_pressed(fire, true).run_frames(1);
        match direction {
            Some(input) => game.tap_inputs(input),
            None => game.move_mouse(-10.0).run_frames(1),
        };
        let view = game.set_pressed(fire, false).run_frames(1).get_resource::<MapView>();
        assert!(view.offset.x > 0.3 && view.offset.y == 0.0, "{fire}: {}", view.offset);
        let zooms = [zoom_in, zoom_out]
            .map(|input| game.tap_inputs(input).get_resource::<MapView>().zoom.round());
        assert_eq!(zooms, [8.0, 6.0], "{zoom_in}");
        assert_eq!(game.tap_inputs("Tab").get_resource::<MapView>().offset, Vec2::ZERO);
    }
    assert_eq!(game.get_player_pose(), pose);
    assert!(game.take_commands().iter().all(|command| !command.fire && command.cycle == 0));
}

#[test]
fn panned_map_stays_within_level_and_returns_to_walking_player() {
    let mut game = TestGame::start_in_level("yard");
    game.tap_inputs("Tab").set_pressed("Space", true).move_mouse(-1e6).run_frames(1);
    let offset = game.set_pressed("Space", false).run_seconds(0.3).get_resource::<MapView>().offset;
    assert_eq!(offset, Vec2::X * 8.5);
    assert!(game.set_pressed("W", true).run_seconds(0.8).get_resource::<MapView>().offset.x < 0.1);
}

#[test]
fn rotated_map_shows_what_is_ahead_above_player() {
    let mut game = TestGame::start_in_level("yard");
    let level = "legend.e = { actor = 'guard', with.senses = false }
        map = '''\n11111111\n1>....e1\n11111111'''";
    game.load_level_text(level).run_seconds(1.0).tap_inputs("Tab");
    let north_up_position = find_map_pixels(&game, BLOOD)[0];
    let rotated_position = find_map_pixels(game.tap_inputs("M"), BLOOD)[0];
    assert_eq!([north_up_position, rotated_position], [[269, 124], [239, 94]].map(UVec2::from));
    let minimap = game.tap_inputs("Tab").get_resource::<Minimap>().to_image();
    assert_eq!(minimap[(40, 15)].0, BLOOD.rgba());
}

#[test]
fn map_marks_only_seen_locks_and_visible_switches() {
    let mut game = TestGame::start_in_level("yard");
    let mut count_pixels = |row: &str, wall: &str, colour| {
        let level = format!(
            "legend.w = {{ wall = '{wall}', tag = 'switch' }}
            triggers = [{{ when.use = 'switch', actions = [{{ message = 'Done' }}] }}]
            map = '''\n1111111\n{row}\n1111111'''"
        );
        game.load_level_text(&level).tap_inputs("E").run_seconds(1.0).tap_inputs("Tab");
        let pixel_count = find_map_pixels(&game, colour).len();
        game.tap_inputs("Tab");
        pixel_count
    };
    assert!(count_pixels("1>..w11", "lever", SWITCH_COLOUR) > 0);
    assert_eq!(count_pixels("1>w1111", "lever", SWITCH_COLOUR), 0, "used");
    assert_eq!(count_pixels("1>..S.w", "lever", SWITCH_COLOUR), 0, "unseen");
    assert_eq!(count_pixels("1>..w11", "stone", SWITCH_COLOUR), 0, "disguised");
    let gold = get_lock_colour(Some("gold"));
    // The door's panel alone has 12 pixels.
    assert!(count_pixels("1>..G.w", "lever", gold) > 20);
    assert_eq!(count_pixels("1>.S.Gw", "lever", gold), 0);
}
