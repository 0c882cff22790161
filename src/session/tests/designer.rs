//! Tests of the designer's debug keys.

use bevy::prelude::*;

use crate::{
    grid::Cell,
    sim::{Health, Pose},
    support::{TestGame, live_reload::LEVEL_PATH},
};

#[test]
fn f6_toggles_noclip_and_moves_player_out_of_walls() {
    let mut game = TestGame::watch_level_text("map = '''\n1111111\n1>111.1\n1111111\n'''");
    game.hold_key(KeyCode::F6, 1).hold_key(KeyCode::KeyW, 30);
    assert_eq!(Cell::at(game.get_player_position()), Cell::new(4, 1));
    assert_eq!(Cell::at(game.hold_key(KeyCode::F6, 1).get_player_position()), Cell::new(5, 1));
}

const HOUND_LEVEL: &str =
    "map = '''\n1111111\n1>...e1\n1111111\n'''\nlegend.e = { actor = 'hound', facing = 'west' }";

#[test]
fn f7_toggles_invulnerability() {
    let mut game = TestGame::watch_level_text(HOUND_LEVEL);
    assert_eq!(
        game.hold_key(KeyCode::F7, 1).run_frames(120).get_player_component::<Health>().lost,
        0
    );
    assert!(game.hold_key(KeyCode::F7, 1).run_frames(90).get_player_component::<Health>().lost > 0);
}

#[test]
fn f8_enemy_freeze_persists_across_reload() {
    let mut game = TestGame::watch_level_text(HOUND_LEVEL);
    game.hold_key(KeyCode::F8, 1).write_and_reload(LEVEL_PATH, HOUND_LEVEL.replace("...e", "..e."));
    assert_eq!(
        game.run_frames(60).get_non_player_components::<Pose>()[0].position,
        Vec2::new(4.5, 1.5)
    );
    assert!(
        game.hold_key(KeyCode::F8, 1).run_frames(30).get_non_player_components::<Pose>()[0]
            .position
            .x
            < 4.0
    );
}

#[test]
fn f4_overlay_shows_cell_and_source_line() {
    let level = "map = '''\n1111\n1>.1\n1111\n'''";
    let read_overlay_pixels =
        |game: &TestGame| (165..200).flat_map(|y| game.get_hud_row(y)).collect::<Vec<u32>>();
    let mut game = TestGame::watch_level_text(level);
    let hidden = read_overlay_pixels(&game);
    let on_line_3 = read_overlay_pixels(game.hold_key(KeyCode::F4, 1));
    assert!(on_line_3 != hidden);
    game.write_and_reload(LEVEL_PATH, format!("\n{level}"));
    assert!(read_overlay_pixels(&game) != on_line_3);
    assert!(read_overlay_pixels(game.hold_key(KeyCode::F4, 1)) == hidden);
}
