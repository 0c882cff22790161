//! Tests of the ten-second rewind after death.

use super::*;
use crate::{session::RewindBuffer, sim::Cheats};

/// Plays until the player dies at tick `DEATH`. Returns the session and the state hash after each
/// tick.
fn play_until_death<const DEATH: u32>(
    before_tick: fn(&mut TestGame, usize),
) -> (TestGame, Vec<u64>) {
    let mut test_session = TestGame::start_session_in(
        TestDirectory::new(),
        built_in_content(),
        kill_player_at_tick::<DEATH>,
    );
    let mut hashes = vec![test_session.start_level(ARENA_LEVEL).compute_state_hash()];
    for command in generate_random_commands(0, DEATH as usize - 1) {
        before_tick(&mut test_session, hashes.len());
        hashes.push(test_session.run_commands(&[command]).compute_state_hash());
    }
    assert!(!test_session.get_resource::<RewindBuffer>().is_available());
    // Ticks after death do not count towards the ten-second window.
    assert_eq!(
        *test_session.run_commands(&build_fire_commands(700)).get_resource::<Outcome>(),
        Outcome::Died
    );
    assert!(test_session.get_resource::<RewindBuffer>().is_available());
    (test_session, hashes)
}

fn assert_rewinds_to<const DEATH: u32>(tick: usize) {
    let (mut test_session, hashes) = play_until_death::<DEATH>(|_, _| {});
    assert_eq!(test_session.send_request(Request::Rewind).get_resource::<Tick>().0 as usize, tick);
    assert_eq!(test_session.compute_state_hash(), hashes[tick]);
    assert!(!test_session.get_resource::<RewindBuffer>().is_available());
}

#[test]
fn rewind_restores_ten_seconds_earlier_or_level_start() {
    assert_rewinds_to::<90>(1);
    // These cases cover death ticks and target ticks on both sides of a snapshot boundary.
    assert_rewinds_to::<901>(301);
    assert_rewinds_to::<902>(302);
    assert_rewinds_to::<904>(304);
    assert_rewinds_to::<1500>(900);
}

#[test]
fn rewind_is_repeatable_and_requires_death() {
    let (mut test_session, hashes) = play_until_death::<1000>(|_, _| {});
    test_session.send_request(Request::Rewind).run_commands(&build_fire_commands(600));
    assert_eq!(test_session.send_request(Request::Rewind).compute_state_hash(), hashes[400]);
    let alive_hash = test_session.run_commands(&[Command::default(); 700]).compute_state_hash();
    assert_eq!(*test_session.get_resource::<Outcome>(), Outcome::Playing);
    assert_eq!(
        test_session.send_request(Request::Rewind).compute_state_hash(),
        alive_hash,
        "rewind must have no effect while the player is alive"
    );
}

#[test]
fn rewind_preserves_cheat_toggled_during_play() {
    let (mut test_session, hashes) = play_until_death::<800>(|test_session, tick| {
        test_session.app.world_mut().resource_mut::<Cheats>().frozen = tick >= 100;
    });
    assert_eq!(test_session.send_request(Request::Rewind).compute_state_hash(), hashes[200]);
}

#[test]
fn rewind_stops_at_last_load() {
    let (mut test_session, hashes) = play_until_death::<800>(|test_session, tick| {
        if tick == 700 {
            test_session
                .send_request(Request::Save(Slot::Quick))
                .send_request(Request::Load(Slot::Quick));
        }
    });
    assert_eq!(test_session.send_request(Request::Rewind).compute_state_hash(), hashes[700]);
    assert!(
        !test_session
            .run_commands(&build_fire_commands(100))
            .send_request(Request::Restart)
            .get_resource::<RewindBuffer>()
            .is_available()
    );
}
