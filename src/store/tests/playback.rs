//! Tests of replay playback: pause, speed and seeking.

use super::{replays::add_diverging_rule, *};
use crate::{
    session::{Control, Playback},
    store::{Records, Replay},
};

/// Records 900 ticks with the plugin `rules`, and starts playback in an unmodified game. Returns
/// that session and the recorded state hash after each tick.
fn record_and_start_playback(rules: fn(&mut App)) -> (TestGame, Vec<u64>) {
    let mut test_session =
        TestGame::start_session_in(TestDirectory::new(), built_in_content(), rules);
    let path = test_session.start_recording();
    let mut hashes = vec![test_session.start_level(ARENA_LEVEL).compute_state_hash()];
    hashes.extend(
        generate_random_commands(5, 900)
            .into_iter()
            .map(|command| test_session.run_commands(&[command]).compute_state_hash()),
    );
    let mut viewer = test_session.restart_app();
    session::start_playback(viewer.app.world_mut(), Replay::from_file(&path).unwrap()).unwrap();
    (viewer, hashes)
}

/// Runs `frame_count` frames of 100 ms, and returns the playback position in ticks.
fn advance_playback(viewer: &mut TestGame, frame_count: u32) -> u32 {
    (0..frame_count).for_each(|_| _ = viewer.run_frame(Duration::from_micros(100_001)));
    viewer.get_resource::<Playback>().position.0
}

#[test]
fn playback_supports_pause_speed_change_and_restart_at_end() {
    let (mut viewer, hashes) = record_and_start_playback(|_| {});
    let mut apply_controls = |controls: &[Control], frame_count| {
        controls.iter().for_each(|&control| _ = viewer.send_request(Request::Replay(control)));
        let position = advance_playback(&mut viewer, frame_count);
        assert_eq!(viewer.compute_state_hash(), hashes[position as usize]);
        position
    };
    assert_eq!(apply_controls(&[], 10), 60);
    assert_eq!(apply_controls(&[Control::TogglePause], 10), 60);
    assert_eq!(apply_controls(&[Control::TogglePause, Control::Slower], 10), 90);
    assert_eq!(apply_controls(&[Control::Faster; 9], 1), 90 + 96);
    assert_eq!(apply_controls(&[], 20), 900);
    assert_eq!(apply_controls(&[Control::TogglePause], 1), 96);
    assert_eq!(viewer.notices, []);
}

#[test]
fn seek_restores_exact_recorded_state() {
    let (mut viewer, hashes) = record_and_start_playback(|_| {});
    for (control, tick) in [
        (Control::Seek(0.9), 810),
        (Control::Skip(-8.5), 300),
        (Control::Skip(-0.1), 294),
        (Control::Skip(f32::MAX), 900),
        (Control::Skip(-99.0), 0),
    ] {
        assert_eq!(
            viewer.send_request(Request::Replay(control)).compute_state_hash(),
            hashes[tick]
        );
        assert_eq!(viewer.get_resource::<Playback>().position, Tick(tick as u32));
    }
}

#[test]
fn diverged_playback_resyncs_at_next_snapshot_with_notice() {
    let (mut viewer, hashes) = record_and_start_playback(add_diverging_rule);
    assert_eq!(advance_playback(&mut viewer, 80), 480);
    assert!(
        viewer.get_resource::<Playback>().is_desynced && viewer.compute_state_hash() != hashes[480]
    );
    assert_eq!(advance_playback(&mut viewer, 30), 660);
    assert!(
        !viewer.get_resource::<Playback>().is_desynced
            && viewer.compute_state_hash() == hashes[660]
    );
    assert!(viewer.notices[0].text.contains("resynchronises"));
}

#[test]
fn playback_sets_no_records_and_ends_on_load() {
    let mut player = TestGame::start_session();
    let path = player.start_recording();
    player.start_level(CORRIDOR_LEVEL).walk_to_exit();
    let _home = player.quit_app();

    let mut viewer = TestGame::start_session_with_level(ARENA_LEVEL);
    let records = viewer.get_resource::<Records>().clone();
    session::start_playback(viewer.app.world_mut(), Replay::from_file(&path).unwrap()).unwrap();
    advance_playback(viewer.send_request(Request::Replay(Control::Faster)), 20);
    assert_eq!(
        (viewer.get_resource::<Outcome>(), viewer.get_resource::<Records>()),
        (&Outcome::Exited, &records)
    );
    viewer.send_request(Request::Continue).run_frame(Duration::from_micros(100_001));
    assert_eq!((viewer.get_level_name(), viewer.get_resource::<Tick>().0), ("Arena", 6));
    assert!(!viewer.app.world().contains_resource::<Playback>());
}
