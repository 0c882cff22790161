//! Tests in which child processes are killed, or run out of disk space, while writing.
#![cfg(unix)]

use std::{
    io::{BufRead, BufReader},
    process::{Child, Stdio},
    time::SystemTime,
};

use super::*;
use crate::store::{Replay, ReplayPlayer, SaveGame, SaveSlots, SaveSummary};

/// Starts a session in the arena level that stores its files in the parent's `home_directory`.
fn start_child_session(home_directory: &Path) -> TestGame {
    let mut test_session =
        TestGame::start_session_in(TestDirectory::new(), built_in_content(), |_| {});
    test_session.app.insert_resource(UserDirectories::from_root(home_directory));
    test_session.start_level(ARENA_LEVEL);
    test_session
}

/// Spawns `command`, and blocks until it prints its readiness marker.
fn spawn_and_wait_until_ready(command: &mut process::Command) -> Child {
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.as_mut().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains("child ready")));
    child
}

fn kill_child(mut child: Child) {
    assert!(child.try_wait().unwrap().is_none(), "the child process exited before it was killed");
    child.kill().and_then(|()| child.wait()).unwrap();
}

#[test]
fn save_stays_loadable_after_200_kills_during_write() {
    if let Some(home_directory) = get_child_home_directory() {
        let mut test_session = start_child_session(&home_directory);
        // The first save also prepares the level's art, which can outlast the parent's delay.
        test_session.send_request(Request::Save(Slot::Quick));
        println!("child ready");
        // Run far longer than the parent's delay, but terminate eventually if the parent has
        // exited.
        for _ in 0..10_000 {
            test_session
                .run_commands(&build_fire_commands(1))
                .app
                .world_mut()
                .send_event_batch([Slot::Quick; 4].map(Request::Save));
        }
        return;
    }
    let home_directory = TestDirectory::new();
    let path = Slot::Quick.path(&UserDirectories::from_root(home_directory.get_root()));
    start_child_session(home_directory.get_root()).send_request(Request::Save(Slot::Quick));
    let (mut app, mut rng) = (Game::new().headless(), ChaCha8Rng::seed_from_u64(0));
    let mut timestamps = Vec::new();
    for _ in 0..200 {
        let child_process = spawn_and_wait_until_ready(
            build_child_command(home_directory.get_root(), "")
                .env("TMPDIR", home_directory.get_root()),
        );
        thread::sleep(Duration::from_micros(rng.random_range(0..15_000)));
        kill_child(child_process);
        SaveGame::load_from_file(&path, app.world_mut(), &built_in_content()).unwrap();
        timestamps.push(SaveSummary::from_file(&path).unwrap().created_at);
    }
    timestamps.dedup();
    let files = || fs::read_dir(path.parent().unwrap()).unwrap().map(|entry| entry.unwrap().path());
    assert!(timestamps.len() > 1, "expected at least one completed save before a kill");

    let yesterday = SystemTime::now() - Duration::from_secs(86_400);
    files().for_each(|file| fs::File::open(file).unwrap().set_modified(yesterday).unwrap());
    SaveSlots::scan_directory(&UserDirectories::from_root(home_directory.get_root()));
    assert!(
        files().all(|file| file.extension().unwrap() == "save"),
        "stale temporary files must be removed at startup"
    );
}

#[test]
fn killed_recording_verifies_up_to_last_complete_chunk() {
    if let Some(home_directory) = get_child_home_directory() {
        let mut test_session = start_child_session(&home_directory);
        test_session
            .app
            .insert_resource(Recorder::create(&home_directory.join("killed.replay")).unwrap());
        while Replay::from_file(&home_directory.join("killed.replay"))
            .map_or(0, |replay| replay.get_duration().0)
            < 300
        {
            test_session.run_commands(&generate_random_commands(0, 60));
        }
        println!("child ready");
        (0..1000).for_each(|seed| {
            _ = test_session
                .run_commands(&generate_random_commands(seed, 400))
                .send_request(Request::Restart)
        });
        return;
    }
    let home_directory = TestDirectory::new();
    for delay_ms in [0, 7, 23] {
        let child_process = spawn_and_wait_until_ready(
            build_child_command(home_directory.get_root(), "")
                .env("TMPDIR", home_directory.get_root()),
        );
        thread::sleep(Duration::from_millis(delay_ms));
        kill_child(child_process);
        let (status, output_text) =
            run_replay_verify(&home_directory.resolve_path("killed.replay"));
        assert!(status == Some(0) && output_text.contains("is truncated"), "{output_text}");
    }
}

#[test]
fn truncated_replay_verifies_remaining_chunks() {
    let (replay_bytes, home_directory) = (build_arena_replay(130), TestDirectory::new());
    let (path, mut app, mut lengths) =
        (home_directory.resolve_path("cut"), Game::new().headless(), Vec::new());
    for end in (0..replay_bytes.len()).step_by(37).chain([replay_bytes.len()]) {
        fs::write(&path, &replay_bytes[..end]).unwrap();
        let Ok(replay) = Replay::from_file(&path) else {
            assert!(lengths.is_empty(), "replay failed to open although a shorter prefix opened");
            continue;
        };
        assert_eq!(replay.is_finished(), end == replay_bytes.len());
        lengths.push(replay.get_duration().0);
        let mut replay_player =
            ReplayPlayer::start_playback(replay, app.world_mut(), built_in_content()).unwrap();
        assert_eq!(replay_player.verify_replay(app.world_mut(), |_| {}), Ok(None));
    }
    lengths.dedup();
    assert_eq!(lengths, [0, 60, 120, 130, 190]);
}

#[test]
fn full_disk_reports_error_and_preserves_old_save() {
    if let Some(home_directory) = get_child_home_directory() {
        let mut test_session = start_child_session(&home_directory);
        test_session.expect_error("level.save: cannot write this file");
        test_session
            .send_request(Request::Save(Slot::Quick))
            .expect_error("quick.save: cannot write this file");
        assert!(test_session.get_resource::<SaveSlots>().get_summary(Slot::Quick).is_none());
        test_session.start_recording();
        while test_session.app.world().contains_resource::<Recorder>() {
            test_session.run_commands(&build_fire_commands(12));
        }
        return test_session.expect_error("Recording has stopped");
    }
    let mut test_session = TestGame::start_session_with_level(CORRIDOR_LEVEL);
    let path = test_session.send_request(Request::Save(Slot::Quick)).get_slot_path(Slot::Quick);
    let old_contents = fs::read(&path).unwrap();
    // Limit files to 1 KB, and ignore SIGXFSZ so that an oversized write returns an error.
    expect_success(&mut build_child_command(
        test_session.home.get_root(),
        "trap '' XFSZ; ulimit -f 2",
    ));
    assert_eq!(fs::read(&path).unwrap(), old_contents);
    assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 2);
}

#[test]
fn unwritable_directory_reports_error_and_game_continues() {
    let mut test_session = TestGame::start_session();
    fs::write(&test_session.get_resource::<UserDirectories>().data, "in the way").unwrap();
    let errors = test_session.start_level(CORRIDOR_LEVEL).drain_errors();
    assert!(errors.contains("Not saved") && errors.contains("Records not saved"), "{errors}");
    test_session.walk_to_exit();
}
