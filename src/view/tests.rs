//! Frame-by-frame tests of the view on levels with heights.

use bevy::{input::ButtonState, prelude::*};
use image::RgbaImage;

use super::{EyeHeight, Film, HorizonOffset, Lens};
use crate::{
    Game,
    diagnostic::InRange,
    grid::{Cell, Heights, Pitch},
    hud::tests::OffscreenGame,
    session::{PendingInput, SimClock},
    sim::{Elevation, Map, Player},
    store::Settings,
    support::TestDirectory,
    testing::Scene,
};

/// A staircase of eight steps of 0.25 that ends in a drop of 2 cells.
const STAIRS_LEVEL: &str = "ceiling_height = 4
map = '''
1111111111111111111
1>................1
1111111111111111111
'''
[[areas]]
from = [2, 1]
to = [9, 1]
stairs = { up = 'east', rise = 0.25 }";

/// A red floor, blue ceiling and green step, with no fog.
const STEP_LEVEL: &str = "fog = 0
floor = '#ff0000'
ceiling = '#0000ff'
ceiling_height = 2
map = '''
1111111
1>..s.1
1111111
'''
[legend]
s = { floor_height = 1, side = '#00ff00' }";
const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

fn start_game(level: &str, bob: f32) -> OffscreenGame {
    let mut game = OffscreenGame::new(&Game::new(), Scene::new(level).setup());
    let mut settings = game.0.world_mut().resource_mut::<Settings>();
    (settings.bob, settings.field_of_view) =
        (InRange(bob), InRange(crate::raycast::Camera::CLASSIC_FIELD_OF_VIEW));
    game.0.world_mut().resource_mut::<Film>().resize(UVec2::new(32, 20));
    game
}

/// Walks up the stairs and off their end. Returns the eye height and the body's elevation of each
/// frame.
fn record_stair_walk(bob: f32) -> Vec<(f32, Elevation)> {
    let mut game = start_game(STAIRS_LEVEL, bob);
    game.send_key(KeyCode::KeyW, ButtonState::Pressed);
    Vec::from_fn(330, |_| {
        let world = game.run_frames(1).0.world_mut();
        let elevation = *world.query_filtered::<&Elevation, With<Player>>().single(world);
        (world.resource::<EyeHeight>().0, elevation)
    })
}

fn get_centre_pixel(image: &RgbaImage) -> [u8; 4] {
    image.get_pixel(image.width() / 2, image.height() / 2).0
}

#[test]
fn eye_rises_smoothly_on_stairs() {
    let frames = record_stair_walk(0.0);
    let fall_start = frames.iter().position(|(_, elevation)| elevation.velocity.is_some()).unwrap();
    for pair in frames[..fall_start].windows(2) {
        let rise = pair[1].0 - pair[0].0;
        assert!((-1e-4..0.05).contains(&rise), "the eye rose {rise} in one frame");
    }
    assert!((frames[fall_start].0 - 2.5).abs() < 0.05, "{:?}", frames[fall_start]);
}

#[test]
fn eye_dips_on_landing_unless_bob_is_disabled() {
    for (bob, expected_range) in [(1.0, 0.2..0.4), (0.0, 0.499..0.501)] {
        let frames = record_stair_walk(bob);
        let min_height = frames.iter().map(|frame| frame.0).fold(f32::MAX, f32::min);
        assert!(expected_range.contains(&min_height), "minimum {min_height} with bob {bob}");
        assert_eq!(frames.last().unwrap().0, 0.5);
    }
}

#[test]
fn pending_pitch_shears_view_before_next_tick_and_keeps_crosshair_centred() {
    let mut game = start_game(STEP_LEVEL, 0.0);
    let world = game.0.world_mut();
    world.resource_mut::<PendingInput>().pitch_delta = Pitch::from_degrees(45.0).0.into();
    super::draw(world);
    let horizon = world.resource::<Lens>().camera.horizon;
    assert!((horizon - 1.0).abs() < 0.02, "horizon {horizon}");
    assert_eq!(horizon, world.resource::<HorizonOffset>().0);
    assert_eq!(get_centre_pixel(&world.resource::<Film>().to_image()), BLUE);
}

#[test]
fn moving_floor_is_interpolated_between_ticks() {
    let mut game = start_game(STEP_LEVEL, 0.0);
    let heights = Heights { floor: 0.125, ceiling: 2.0 };
    game.0.world_mut().resource_mut::<Map>().set_heights(Cell::new(4, 1), heights);
    let world = game.run_frames(1).0.world_mut();
    world.resource_mut::<Film>().resize(UVec2::new(32, 200));
    let step_row_counts = [0.0, 0.5, 1.0].map(|tick_fraction| {
        world.resource_mut::<SimClock>().tick_fraction = tick_fraction;
        super::draw(world);
        let image = world.resource::<Film>().to_image();
        (0..200).filter(|&y| image.get_pixel(16, y).0 == GREEN).count()
    });
    assert_eq!(step_row_counts, [80, 45, 10]);
}

#[test]
fn sprite_stands_on_its_floor_and_is_hidden_by_step() {
    let render =
        |actors: &str| Scene::new(&format!("actors = [{actors}]\n{STEP_LEVEL}")).picture(80, 100);
    let (empty, on_step) = (render(""), render("{ actor = 'crate', at = [4.3, 1.5] }"));
    let changed_rows = (0..100).filter(|&y| on_step.get_pixel(40, y) != empty.get_pixel(40, y));
    // The step's top edge is 0.5 above the eye and 2.5 away, which is row 30.
    assert_eq!(changed_rows.max(), Some(29));
    assert!(render("{ actor = 'crate', at = [5.5, 1.5] }") == empty);
}

#[test]
fn shot_pitch_looks_up_and_down_and_rejects_excess() {
    let directory = TestDirectory::with_file("step.toml", STEP_LEVEL);
    let run_shot = |pitch| {
        directory.run_cli(&[
            "shot",
            "step.toml",
            "-o",
            "out.png",
            "--size",
            "64x40",
            "--pitch",
            pitch,
        ])
    };
    for (pitch, expected) in [("45", BLUE), ("0", GREEN), ("-45", RED)] {
        assert_eq!(run_shot(pitch).exit_code, Some(0));
        let image = image::open(directory.resolve_path("out.png")).unwrap().into_rgba8();
        assert_eq!(get_centre_pixel(&image), expected, "pitch {pitch}");
    }
    let output = run_shot("90");
    assert_eq!(output.exit_code, Some(2));
    assert!(output.stderr.contains("outside -80 to 80"), "{}", output.stderr);
}

#[test]
fn eye_stays_at_constant_height_above_lift_between_ticks() {
    let level = "ceiling_height = 9\nmap = '''\n111\n1E1\n111'''
        legend.E = { start = true, lift = 6 }";
    let mut game = start_game(level, 0.0);
    let world = game.run_frames(90).0.world_mut();
    let floor = world.resource::<Map>().get_floor_height(Cell::new(1, 1));
    assert!(floor > 1.0);
    for tick_fraction in [0.0, 0.25, 1.0] {
        world.resource_mut::<SimClock>().tick_fraction = tick_fraction;
        super::draw(world);
        let expected = floor - (1.0 - tick_fraction as f32) * 1.5 / 60.0 + 0.5;
        let eye_height = world.resource::<EyeHeight>().0;
        assert!((eye_height - expected).abs() < 1e-3, "{eye_height}, expected {expected}");
    }
}

#[test]
fn surface_change_is_drawn_and_undone_by_restart() {
    let level = format!(
        "{STEP_LEVEL}
        [[areas]]\nfrom = [4, 1]\nto = [4, 1]\ntag = 'step'
        [[triggers]]\nwhen.time = 0.5\nactions = [{{ surface = {{ tag = 'step', side = '#0000ff' }} }}]"
    );
    let mut game = start_game(&level, 0.0);
    let setup = crate::sim::Setup::clone(game.0.world().resource::<crate::sim::Stage>());
    for (frame_count, expected) in [(1, GREEN), (40, BLUE), (1, GREEN)] {
        let film = game.run_frames(frame_count).0.world().resource::<Film>();
        assert_eq!(get_centre_pixel(&film.to_image()), expected);
        if expected == BLUE {
            crate::sim::start_level(game.0.world_mut(), setup.clone());
        }
    }
}
