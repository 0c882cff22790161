//! The end of a long text reaches the screen, in the HUD and in menus.

use bevy::prelude::*;

use crate::{
    Game,
    art::canvas::font::get_glyph,
    diagnostic::Report,
    hud::Overlay,
    session::Notice,
    support::{TestDirectory, TestGame},
    view::Film,
};

/// More lines than any page holds, ending in a character that nothing else displays.
const LONG_TEXT: &str = "1\n2\n3\n4\n5\n6\n7\n8\n9\n★";
/// Wider than a menu row or the ammunition panel.
const LONG_NAME: &str = "Wwwwwwww Wwwwwwww Wwwwwwww Wwwwwwww ★";

/// Starts at the title screen. The campaign is the level `name`, with extra keys `level_keys`.
fn start_game(game: Game, name: &str, level_keys: &str, ending: &str) -> TestGame {
    let campaign = format!("levels = ['{name}']\nending = '''{ending}'''");
    let game = game.with_file("assets/campaign.toml", campaign).with_file(
        &format!("levels/{name}.toml"),
        format!("{level_keys}\nmap = \"1111\\n1>X1\\n1.11\\n1111\""),
    );
    let content = Report::require(|report| Some(game.content(&[], report))).unwrap();
    let mut game = TestGame::new(&game, content, TestDirectory::new());
    game.app.world_mut().resource_mut::<Film>().resize(UVec2::new(32, 20));
    game.set_fps(60).set_focus(true).run_frames(1);
    game
}

fn is_marker_displayed(game: &TestGame) -> bool {
    let (overlay, glyph) = (game.get_resource::<Overlay>(), get_glyph("★"));
    let (width, pixels) = (overlay.size().x as usize, overlay.pixels());
    pixels.windows(7 * width).any(|window| {
        (0..7).flat_map(|y| (0..7).map(move |x| IVec2::new(x, y))).all(|offset| {
            let [red, ..] = window[offset.y as usize * width + offset.x as usize].to_ne_bytes();
            glyph.contains_pixel(offset) == (red > 140)
        })
    })
}

/// Asserts that the marker is not on the first page, and appears on a later one.
fn assert_pages_to_marker(game: &mut TestGame) {
    assert!(!is_marker_displayed(game.run_frames(2)));
    assert!((0..15).any(|_| is_marker_displayed(game.run_seconds(1.0))));
}

#[test]
fn intro_and_notice_page_to_their_end() {
    let mut game = start_game(Game::new(), "hall", &format!("intro = '''{LONG_TEXT}'''"), "");
    assert_pages_to_marker(game.activate_rows(&["New game", "Normal"]));

    game.run_seconds(3.0).send_event(Notice { text: LONG_TEXT.into(), is_error: false });
    assert_pages_to_marker(&mut game);
}

#[test]
fn sign_pages_to_its_end_despite_later_messages() {
    let long_text = format!("A sign that is longer than the others\n{LONG_TEXT}");
    let signs = [&long_text, "a", "b", "c", "d", "e"]
        .map(|text| format!("{{ actor = 'sign', at = [1.5, 2.5], with.sign.text = {text:?} }}"));
    let mut game = start_game(Game::new(), "hall", &format!("actors = [{}]", signs.join(",")), "");
    game.activate_rows(&["New game", "Normal"]).set_pressed("D", true).run_seconds(1.0);
    assert_pages_to_marker(&mut game);
}

#[test]
fn weapon_title_wraps_above_panel() {
    let weapon = format!("extends = 'pistol'\ntitle = '{LONG_NAME}'");
    let mut game =
        start_game(Game::new().with_file("assets/weapons/pistol.toml", weapon), "hall", "", "");
    assert!(is_marker_displayed(game.activate_rows(&["New game", "Normal"]).run_frames(2)));
}

#[test]
fn menu_row_and_ending_page_to_their_end() {
    let mut game = start_game(Game::new(), LONG_NAME, "name = 'Hall'", LONG_TEXT);
    assert_pages_to_marker(game.activate_rows(&["Select level"]));
    game.tap_inputs("Enter").activate_rows(&["Normal"]).complete_level();
    assert_pages_to_marker(game.activate_rows(&["Continue"]));
}
