//! Tests of the level previews.

use bevy::prelude::*;

use crate::{
    Game,
    colour::Rgb,
    diagnostic::Report,
    menus::ContentBlock,
    support::{TestDirectory, TestGame},
    view::{Film, Retouch},
};

#[test]
fn level_preview_runs_user_plugins() {
    const FILL_COLOUR: Rgb = Rgb::hex(0xff00ff);
    let fill_view = |mut film: ResMut<Film>| {
        let size = film.size();
        film.fill(IVec2::ZERO, size, FILL_COLOUR);
    };
    let game = Game::new()
        .with_plugin(move |app: &mut App| _ = app.add_systems(Retouch, fill_view))
        .with_file("assets/campaign.toml", "levels = ['first']")
        .with_file("levels/first.toml", "map = '''\n1111\n1>X1\n1111\n'''");
    let content = Report::require(|report| Some(game.content(&[], report))).unwrap();
    let mut game = TestGame::new(&game, content, TestDirectory::new());
    game.connect_gamepad().set_fps(60).set_focus(true).run_frames(1);
    game.activate_rows(&["Select level"]);
    game.wait_until(|game| matches!(game.get_page().blocks[0], ContentBlock::Image(_, Some(_))));
    let ContentBlock::Image(_, Some(image)) = &game.get_page().blocks[0] else { unreachable!() };
    assert!(image.pixels().all(|pixel| pixel.0 == FILL_COLOUR.rgba()));
}
