//! Tests of the brightness and crosshair settings.

use bevy::prelude::*;

use crate::{
    art::canvas::Canvas,
    diagnostic::InRange,
    hud::{draw_crosshair, style::INK},
    store::{CrosshairShape, Settings},
    support::TestGame,
    view::Film,
};

#[test]
fn brightness_changes_view_monotonically_without_accumulating() {
    let mut game = TestGame::start_in_level("yard");
    game.tap_inputs("Escape");
    let [dark, normal, bright, bright_again] = [-1.0, 0.0, 1.0, 1.0].map(|brightness| {
        game.get_settings_mut().brightness = InRange(brightness);
        game.run_frames(1).get_resource::<Film>().to_image()
    });
    assert!(bright == bright_again && dark.pixels().all(|pixel| pixel[3] == 255));
    for (lower, higher) in [(&dark, &normal), (&normal, &bright)] {
        assert!(lower != higher && lower.iter().zip(higher.iter()).all(|(low, high)| low <= high));
    }
}

#[test]
fn crosshair_shapes_differ_and_are_fully_outlined() {
    let mut images = Vec::new();
    for shape in CrosshairShape::ALL {
        let (mut canvas, mut settings) = (Canvas::new(UVec2::splat(21)), Settings::default());
        settings.crosshair = shape;
        draw_crosshair(&mut canvas, IVec2::splat(10), &settings);
        let image = canvas.to_image();
        for (x, y, _) in image.enumerate_pixels().filter(|it| it.2[3] > 0 && it.2.0 != INK.rgba()) {
            let neighbours = [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)];
            assert!(neighbours.iter().all(|&position| image[position][3] > 0), "{shape:?}");
        }
        assert!(!images.contains(&image), "{shape:?}");
        images.push(image);
    }
}
