//! The inspector overlay.

use bevy::prelude::*;

use super::OffscreenGame;
use crate::{
    Game,
    hud::{Overlay, inspector::Inspector},
    support::scenes::create_scene,
    view::{Film, Lens},
};

/// Creates a game in which the centre ray crosses four grid lines and the far wall fills the view.
fn create_game() -> OffscreenGame {
    let open_rows = "1....1\n".repeat(4);
    OffscreenGame::new(
        &Game::new(),
        create_scene(&format!("111111\n{open_rows}1>...1\n{open_rows}111111")).setup(),
    )
}

/// Returns the pixels of the inspector's map, which do not depend on frame times.
fn capture_inspector_map(game: &OffscreenGame) -> Vec<u8> {
    image::imageops::crop_imm(&game.get_resource::<Overlay>().to_image(), 8, 8, 112, 112)
        .to_image()
        .to_vec()
}

#[test]
fn f3_toggles_inspector_visibility() {
    let mut game = create_game();
    let closed_image = capture_inspector_map(&game);
    assert!(
        capture_inspector_map(game.tap_key(KeyCode::F3)).chunks(4).all(|pixel| pixel[3] == 255)
    );
    assert!(capture_inspector_map(game.tap_key(KeyCode::F3)) == closed_image);
}

#[test]
fn centre_ray_steps_by_one_crossing_and_wraps() {
    let mut game = create_game();
    let mut map_images = vec![capture_inspector_map(game.tap_key(KeyCode::F3))];
    for crossing_count in 0..4 {
        let next = capture_inspector_map(game.tap_key(KeyCode::PageDown));
        assert_eq!(game.get_resource::<Inspector>().crossing_count, Some(crossing_count));
        assert!(!map_images.contains(&next));
        map_images.push(next);
    }
    assert!(capture_inspector_map(game.tap_key(KeyCode::PageDown)) == map_images[0]);
    assert!(capture_inspector_map(game.tap_key(KeyCode::PageUp)) == map_images[4]);
}

#[test]
fn inspector_switches_apply_only_while_open() {
    let mut game = create_game();
    let measure_fisheye = |game: &OffscreenGame| {
        let depths = game.get_resource::<Film>().renderer.depths();
        depths[0] - depths[depths.len() / 2]
    };
    assert!(measure_fisheye(game.tap_key(KeyCode::F1)) < 0.01);
    assert!(measure_fisheye(game.tap_key(KeyCode::F3).tap_key(KeyCode::F1)) > 0.5);
    assert!(!game.tap_key(KeyCode::F2).get_resource::<Lens>().switches.sprite_sorting);
    assert!(measure_fisheye(game.tap_key(KeyCode::F3)) < 0.01);
    assert!(game.get_resource::<Lens>().switches.sprite_sorting);
}
