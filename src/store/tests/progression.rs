//! Tests of level progression and records.

use super::*;
use crate::{
    session::{LevelCompletion, Mode},
    sim::{Carry, Cheats, Health},
    store::Records,
};

/// Returns a session at the start of a campaign of two corridor levels.
fn start_campaign_session() -> TestGame {
    let game = Game::new().with_file("assets/campaign.toml", "levels = ['one', 'two']");
    let game = game
        .with_file("levels/one.toml", CORRIDOR_LEVEL)
        .with_file("levels/two.toml", CORRIDOR_LEVEL);
    let mut test_session =
        TestGame::start_session_in(TestDirectory::new(), load_content(&game, &[]), |_| {});
    test_session.start_route(Route::Level("one".into()));
    test_session
}

fn get_carry_over(test_session: &mut TestGame) -> Carry {
    Carry::of(test_session.app.world_mut()).unwrap()
}

#[test]
fn campaign_carries_player_state_across_levels_until_end() {
    let mut test_session = start_campaign_session();
    let world = test_session.app.world_mut();
    world.query_filtered::<&mut Health, With<Player>>().single_mut(world).lost = 40;
    let carried_state = get_carry_over(test_session.walk_to_exit());
    assert!(
        test_session.get_resource::<LevelCompletion>().has_next_level && carried_state.score() > 0
    );
    assert!(!test_session.get_resource::<Records>().has_reached("two"));

    assert_eq!(get_carry_over(test_session.send_request(Request::Next)), carried_state);
    assert_eq!(
        get_carry_over(test_session.walk_to_exit().send_request(Request::Restart)),
        carried_state
    );
    let mut test_session = test_session.restart_app();
    assert_eq!(get_carry_over(test_session.send_request(Request::Continue)), carried_state);
    assert!(
        test_session.get_level_name() == "two"
            && test_session.get_resource::<Records>().has_reached("two")
    );

    let finish = *test_session.walk_to_exit().get_resource::<LevelCompletion>();
    assert_eq!((finish.has_next_level, finish.result.score), (false, carried_state.score()));
    assert_eq!(*test_session.send_request(Request::Next).get_resource::<Mode>(), Mode::Title);
}

#[test]
fn records_store_best_tally_per_level_and_difficulty() {
    let mut test_session = start_campaign_session();
    let first = *test_session
        .run_commands(&build_fire_commands(60))
        .walk_to_exit()
        .get_resource::<LevelCompletion>();
    assert!(first.is_recorded && first.previous_best.is_none() && first.result.treasure.found == 1);
    let faster = *test_session
        .send_request(Request::Restart)
        .walk_to_exit()
        .get_resource::<LevelCompletion>();
    assert_eq!(faster.previous_best, Some(first.result));
    assert_eq!(faster.result.time + 60, first.result.time);
    test_session
        .send_request(Request::Restart)
        .run_commands(&build_fire_commands(30))
        .walk_to_exit();

    let records = test_session.restart_app().get_resource::<Records>().clone();
    assert_eq!(records.get_level_record("one", Difficulty::Hard), Some(faster.result));
    assert_eq!(records.get_level_record("one", Difficulty::Easy), None);
}

#[test]
fn cheats_exclude_run_from_records_even_after_load() {
    let mut test_session = start_campaign_session();
    for ghost in [true, false] {
        test_session.app.world_mut().resource_mut::<Cheats>().ghost = ghost;
        test_session.run_commands(&build_fire_commands(1));
    }
    test_session.send_request(Request::Save(Slot::Quick));
    let mut test_session = test_session.restart_app();
    assert!(
        !test_session
            .send_request(Request::Continue)
            .walk_to_exit()
            .get_resource::<LevelCompletion>()
            .is_recorded
    );
    assert_eq!(
        test_session.get_resource::<Records>().get_level_record("one", Difficulty::Hard),
        None
    );
    assert!(
        test_session
            .start_level(CORRIDOR_LEVEL)
            .walk_to_exit()
            .get_resource::<LevelCompletion>()
            .is_recorded
    );
}

#[test]
fn tomb_is_deterministic_per_seed_and_records_max_depth() {
    let descend = |test_session: &mut TestGame, seed, depth_count| {
        let (route, difficulty) = (Route::Tomb { depth: 1 }, Difficulty::Easy);
        test_session.send_request(Request::Play(Run { route, difficulty, seed }));
        (1..depth_count).for_each(|_| _ = test_session.send_request(Request::Next));
        test_session.get_resource::<Stage>().level.draft.clone()
    };
    let mut test_session = TestGame::start_session();
    let third = descend(&mut test_session, u64::MAX, 3);
    assert!(
        third.name.ends_with("depth 3")
            && third.intro.as_ref().unwrap().contains(&u64::MAX.to_string())
    );
    assert_eq!(descend(&mut TestGame::start_session(), u64::MAX, 3), third);
    assert_ne!(descend(&mut TestGame::start_session(), 5, 3).map, third.map);

    let mut test_session = test_session.restart_app();
    assert!(
        test_session
            .send_request(Request::Continue)
            .send_request(Request::Next)
            .get_level_name()
            .ends_with("depth 4")
    );
    descend(&mut test_session, 5, 2);
    let records = test_session.restart_app().get_resource::<Records>().clone();
    assert_eq!(Difficulty::ALL.map(|difficulty| records.get_max_tomb_depth(difficulty)), [4, 0, 0]);
}

#[test]
fn corrupt_records_are_reported_and_backed_up() {
    let test_session = start_campaign_session();
    let path = test_session.get_resource::<UserDirectories>().data.join("records.json");
    fs::write(&path, "{\n\"reached\": [1}").unwrap();
    let mut test_session = test_session.restart_app();
    test_session.expect_error("line 2");
    assert_eq!(test_session.start_level(CORRIDOR_LEVEL).drain_errors(), "");
    assert!(fs::read_to_string(path.with_extension("json.1.bak")).unwrap().ends_with("[1}"));
}

#[test]
fn failed_level_load_leaves_state_unchanged() {
    let mut test_session = TestGame::start_session_with_level(ARENA_LEVEL);
    let before = test_session.run_commands(&build_fire_commands(9)).compute_state_hash();
    test_session.start_level("map = '1'").expect_error("no start");
    assert_eq!(test_session.compute_state_hash(), before);
    assert_eq!(test_session.send_request(Request::Continue).get_level_name(), "Arena");
}

/// Runs in a child process, so that other tests' memory is not measured.
#[test]
#[cfg(target_os = "linux")]
fn repeated_level_changes_leak_no_memory_or_entities() {
    let Some(home_directory) = get_child_home_directory() else {
        return expect_success(&mut build_child_command(TestDirectory::new().get_root(), ""));
    };
    let mut app = Game::new().offscreen(built_in_content());
    app.insert_resource(UserDirectories::from_root(home_directory));
    let mut test_session = TestGame::from_app(app, TestDirectory::new());
    let mut measure_after = |change_count: u64| {
        for _ in 0..change_count / 4 {
            test_session
                .start_level(CORRIDOR_LEVEL)
                .run_commands(&build_fire_commands(2))
                .start_level(ARENA_LEVEL)
                .run_commands(&generate_random_commands(0, 12));
            test_session
                .send_request(Request::Restart)
                .run_commands(&build_fire_commands(2))
                .send_request(Request::Continue);
        }
        assert_eq!(test_session.drain_errors(), "");
        let status = fs::read_to_string("/proc/self/status").unwrap();
        let resident = status.split("VmRSS:").nth(1).unwrap().split_whitespace().next().unwrap();
        (test_session.app.world().entities().len(), resident.parse::<u64>().unwrap())
    };
    let (baseline, final_usage) =
        (measure_after(40), measure_after(get_env_or_default("RAYKEEP_LEVEL_CHANGES", 100)));
    println!("entities and resident KB: {baseline:?} when warm, {final_usage:?} at the end");
    assert!(
        final_usage.0 == baseline.0 && final_usage.1 < baseline.1 + 4096,
        "(entity count, resident KB) changed from {baseline:?} to {final_usage:?}"
    );
}
