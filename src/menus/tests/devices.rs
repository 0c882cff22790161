//! Tests of keyboard, mouse and gamepad input during gameplay, at several frame rates.

use bevy::{
    input::{
        ButtonState,
        keyboard::{Key, KeyboardInput},
    },
    prelude::*,
    window::{CursorGrabMode, WindowOccluded},
};
use proptest::{prelude::*, test_runner::RngSeed};

use crate::{
    diagnostic::InRange,
    grid::Angle,
    session::Mode,
    sim::{self, Command, Tick},
    store::Stick,
    support::TestGame,
    view::{Compose, Lens},
};

const FRAME_RATES: [u32; 3] = [30, 60, 240];

#[test]
fn max_speed_is_equal_for_keys_stick_and_diagonals() {
    let measure_distance = |keys: &[&str], stick: Vec2| {
        let mut harness = TestGame::start_in_level("yard");
        let start = harness.get_player_pose().position;
        keys.iter().for_each(|key| _ = harness.set_pressed(key, true));
        harness
            .set_stick_position(Stick::Left, stick)
            .run_frames(30)
            .get_player_pose()
            .position
            .distance(start)
    };
    let expected_distance = measure_distance(&["W"], Vec2::ZERO);
    assert!(expected_distance > 1.0);
    for (keys, stick) in [
        (&[][..], Vec2::Y),
        (&["W", "Arrow Up"], Vec2::Y),
        (&["W", "D"], Vec2::ZERO),
        (&[], Vec2::splat(0.707)),
        (&["W", "D"], Vec2::ONE),
    ] {
        assert!(
            (measure_distance(keys, stick) / expected_distance - 1.0).abs() < 0.01,
            "{keys:?} {stick}"
        );
    }
}

#[test]
fn mouse_turn_is_independent_of_frame_rate_and_event_count() {
    for fps in FRAME_RATES {
        for (frame_count, moves_per_frame) in [(1, 1), (10, 100), (125, 8)] {
            let mut harness = TestGame::start_in_level("yard");
            for _ in 0..frame_count {
                (0..moves_per_frame).for_each(|_| {
                    _ = harness.move_mouse(375.0 / (frame_count * moves_per_frame) as f32)
                });
                harness.set_fps(fps).run_frames(1);
            }
            assert_eq!(
                harness.run_frames(4).get_player_pose().angle,
                Angle::from_degrees(37.5),
                "{fps} {frame_count}"
            );
        }
    }
}

#[test]
fn tap_produces_one_action_at_any_frame_rate() {
    for fps in [240, 60, 20] {
        for name in ["E", "Mouse Right", "Pad A"] {
            let mut harness = TestGame::start_in_level("yard");
            harness
                .set_fps(fps)
                .set_pressed(name, true)
                .set_pressed(name, false)
                .set_pressed("Space", true)
                .set_pressed("Space", false);
            let commands = harness.run_frames(12).take_commands();
            assert_eq!(
                commands.iter().filter(|command| command.interact).count(),
                1,
                "{name} at {fps}"
            );
            assert_eq!(commands.iter().filter(|command| command.fire).count(), 1, "Space at {fps}");
        }
    }
}

#[test]
fn key_auto_repeat_produces_one_action() {
    let mut harness = TestGame::start_in_level("yard");
    (0..5).for_each(|_| _ = harness.set_pressed("E", true).run_frames(2));
    assert_eq!(harness.take_commands().iter().filter(|command| command.interact).count(), 1);
}

#[test]
fn focus_loss_pauses_and_click_resumes_without_firing() {
    let mut harness = TestGame::start_in_level("yard");
    harness.set_pressed("W", true).set_pressed("Mouse Left", true).run_frames(2);
    assert_ne!(harness.get_window_mut().cursor.grab_mode, CursorGrabMode::None);

    harness.set_focus(false).take_commands();
    assert_eq!(
        (harness.get_mode(), harness.get_window_mut().cursor.grab_mode),
        (Mode::Paused, CursorGrabMode::None)
    );
    assert!(harness.get_window_mut().cursor.visible);
    harness.tap_inputs("Pad A").run_seconds(1.0).set_focus(true).run_seconds(1.0);
    assert_eq!(
        harness.take_commands(),
        [],
        "neither unfocused gamepad input nor regaining focus may resume the game"
    );

    let commands = harness
        .move_cursor_to(IVec2::new(3, 3))
        .set_pressed("Mouse Left", true)
        .run_frames(10)
        .take_commands();
    assert!(
        !commands.is_empty()
            && commands.iter().all(|command| !command.fire && command.forward == 0)
    );
    assert_ne!(harness.get_window_mut().cursor.grab_mode, CursorGrabMode::None);
    assert!(
        harness
            .set_pressed("Mouse Left", false)
            .run_frames(1)
            .tap_inputs("Mouse Left")
            .take_commands()
            .iter()
            .any(|command| command.fire)
    );
}

#[test]
fn game_pauses_on_occlusion_or_active_gamepad_disconnect() {
    let mut harness = TestGame::start_in_level("yard");
    harness
        .send_event(WindowOccluded { window: Entity::PLACEHOLDER, occluded: true })
        .run_frames(1);
    assert_eq!(harness.get_mode(), Mode::Paused);

    let mut harness = TestGame::start_in_level("yard");
    assert_eq!(
        harness.disconnect_gamepad().run_frames(2).get_mode(),
        Mode::Playing,
        "disconnecting an unused gamepad must not pause"
    );

    let mut harness = TestGame::start_in_level("yard");
    harness
        .set_stick_position(Stick::Left, Vec2::Y)
        .set_pressed("Pad RT", true)
        .run_frames(2)
        .disconnect_gamepad()
        .run_frames(2)
        .take_commands();
    assert_eq!(harness.get_heading(), "Paused");
    let commands = harness.tap_inputs("Escape").run_frames(5).take_commands();
    assert!(
        !commands.is_empty()
            && commands.iter().all(|command| !command.fire && command.forward == 0)
    );
}

#[test]
fn resume_runs_no_ticks_for_paused_time() {
    let mut harness = TestGame::start_in_level("yard");
    let tick_before_resume = *harness.tap_inputs("Escape").run_seconds(2.0).get_resource::<Tick>();
    harness.set_fps(5).set_pressed("Escape", true).run_frames(1);
    assert_eq!(
        (harness.get_mode(), *harness.get_resource::<Tick>()),
        (Mode::Playing, tick_before_resume)
    );
}

#[test]
fn bindings_use_physical_key_codes() {
    let get_forward_axis = |key_code, letter: &str| {
        let (logical_key, window) = (Key::Character(letter.into()), Entity::PLACEHOLDER);
        let key_event =
            KeyboardInput { key_code, logical_key, state: ButtonState::Pressed, window };
        TestGame::start_in_level("yard").send_event(key_event).run_frames(1).take_commands()[0]
            .forward
    };
    assert_eq!(
        (get_forward_axis(KeyCode::KeyW, "z"), get_forward_axis(KeyCode::KeyZ, "w")),
        (Command::FULL, 0)
    );
}

#[test]
fn stick_drift_is_ignored_in_game_and_menus() {
    let mut harness = TestGame::start_in_level("yard");
    let start = harness.get_player_pose();
    harness
        .set_stick_position(Stick::Left, Vec2::new(0.12, -0.17))
        .set_stick_position(Stick::Right, Vec2::new(0.2, 0.0));
    assert_eq!(harness.run_seconds(2.0).get_player_pose(), start);
    assert_eq!(harness.tap_inputs("Pad Start").run_seconds(2.0).get_selected_row().label, "Resume");
}

#[test]
fn camera_interpolation_is_uniform_at_144_fps() {
    let mut harness = TestGame::start_in_level("yard");
    harness.set_pressed("W", true).run_frames(20);
    let frame_time = std::time::Duration::from_secs(1) / 144;
    harness.app.insert_resource(bevy::time::TimeUpdateStrategy::ManualDuration(frame_time));
    let positions: Vec<f32> =
        (0..72).map(|_| harness.run_frames(1).get_resource::<Lens>().camera.position.x).collect();
    let mean_step = (positions[71] - positions[0]) / 71.0;
    assert!(
        positions.windows(2).all(|pair| ((pair[1] - pair[0]) / mean_step - 1.0).abs() < 0.01),
        "{positions:?}"
    );
}

#[test]
fn mouse_sensitivity_scales_turn_angle() {
    let mut harness = TestGame::start_in_level("yard");
    harness.get_settings_mut().mouse_sensitivity = InRange(2.5);
    assert_eq!(
        harness.move_mouse(180.0).run_frames(2).get_player_pose().angle,
        Angle::from_degrees(45.0)
    );
}

#[test]
fn rendering_is_throttled_when_idle_and_stops_when_occluded() {
    #[derive(Resource, Default)]
    struct DrawCount(u32);
    let count_draws = |harness: &mut TestGame, seconds| {
        harness.run_seconds(1.0).app.insert_resource(DrawCount(0));
        harness.run_seconds(seconds).get_resource::<DrawCount>().0
    };
    let mut harness = TestGame::start_in_level("yard");
    harness
        .app
        .init_resource::<DrawCount>()
        .add_systems(Compose, |mut draw_count: ResMut<DrawCount>| draw_count.0 += 1);
    assert_eq!(count_draws(&mut harness, 2.0), 20);
    assert!((1..=2).contains(&count_draws(harness.tap_inputs("Escape"), 6.0)));

    harness.app.insert_resource(DrawCount(0));
    assert_eq!(
        harness.tap_inputs("Arrow Down").get_resource::<DrawCount>().0,
        2,
        "a key press must end the idle state immediately"
    );
    harness.send_event(WindowOccluded { window: Entity::PLACEHOLDER, occluded: true });
    assert_eq!(count_draws(&mut harness, 6.0), 0);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 6,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// Each step changes one input and then runs for 1/30 second.
    #[test]
    fn state_hash_is_equal_at_30_60_and_240_fps(
        steps in prop::collection::vec((0..9usize, any::<bool>(), -200..200i16), 30..50),
    ) {
        const INPUTS: [&str; 9] = ["W", "A", "D", "Space", "E", "Q", "3", "Wheel Up", "Left Stick Down"];
        let hashes = FRAME_RATES.map(|fps| {
            let mut harness = TestGame::start_in_level("yard");
            let hashes = steps.iter().map(|&(input, is_down, turn)| {
                harness.set_fps(fps).set_pressed(INPUTS[input], is_down).move_mouse(turn.into()).run_frames(fps / 30);
                sim::state_hash(harness.app.world_mut())
            });
            hashes.collect::<Vec<u64>>()
        });
        prop_assert_eq!(&hashes[0], &hashes[1]);
        prop_assert_eq!(&hashes[0], &hashes[2]);
    }
}
