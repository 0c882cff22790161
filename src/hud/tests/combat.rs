//! Tests of the boss bar and of the armour and power-up gauges.

use super::*;
use crate::{colour::Rgb, sim::Boss};

fn start_with_actor(entry: &str) -> OffscreenGame {
    let scene = create_scene_with_legend("\n11111\n1>x.1\n11111", &format!("x = {entry}"));
    OffscreenGame::new(&Game::new(), scene.setup())
}

fn count_overlay_pixels(game: &mut OffscreenGame, Rgb([red, green, blue]): Rgb) -> usize {
    let image = game.run_frames(12).get_resource::<Overlay>().to_image();
    image.pixels().filter(|pixel| pixel.0 == [red, green, blue, 255]).count()
}

#[test]
fn boss_bar_length_follows_health() {
    let mut game = start_with_actor(
        "{ actor = 'target', with = { senses.cone = 360, health.points = 100, boss.title = 'Target' } }",
    );
    let full_count = count_overlay_pixels(&mut game, BLOOD);
    let world = game.0.world_mut();
    world.query_filtered::<&mut Health, With<Boss>>().single_mut(world).lost = 50;
    assert!(full_count > 400);
    assert_eq!(count_overlay_pixels(&mut game, BLOOD), full_count / 2);
}

#[test]
fn gauge_appears_after_pickup() {
    for (actor, colour) in [("cuirass", 0x98b8e0), ("haste_elixir", 0x80f070)] {
        let mut game = start_with_actor(&format!("{{ actor = '{actor}' }}"));
        assert_eq!(count_overlay_pixels(&mut game, Rgb::hex(colour)), 0);
        game.send_key(KeyCode::KeyW, ButtonState::Pressed);
        assert!(count_overlay_pixels(game.run_frames(6), Rgb::hex(colour)) > 60);
    }
}
