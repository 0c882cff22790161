//! Recording and verifying.

use super::{chunk_file::ChunkFile, *};
use crate::{
    sim::{Cheats, Health},
    store::{Replay, ReplayPlayer},
};

/// Simulates a rule change between releases: the player loses one health point at tick 400.
pub(super) fn add_diverging_rule(app: &mut App) {
    let damage_player = |now: Res<Tick>, mut player: Query<&mut Health, With<Player>>| {
        if now.0 == 400 {
            player.single_mut().lost += 1;
        }
    };
    app.add_rules(Phase::Aftermath, damage_player);
}

#[test]
fn replay_verifies_across_loads_rewinds_level_changes_and_cheats() {
    let mut test_session = TestGame::start_session();
    let path = test_session.start_recording();
    test_session
        .start_level(ARENA_LEVEL)
        .run_commands(&generate_random_commands(0, 400))
        .send_request(Request::Save(Slot::Quick));
    test_session
        .run_commands(&generate_random_commands(1, 50))
        .send_request(Request::Load(Slot::Quick))
        .run_commands(&generate_random_commands(2, 50));
    test_session.app.world_mut().resource_mut::<Cheats>().frozen = true;
    test_session.run_commands(&generate_random_commands(3, 50));
    test_session
        .start_level(&ARENA_LEVEL.replace("5000", "1").replace(">.g", ">k."))
        .run_commands(&build_fire_commands(50));
    assert_eq!(*test_session.get_resource::<Outcome>(), Outcome::Died);
    test_session.send_request(Request::Rewind).run_commands(&[Command::default(); 5]);
    // Ticks simulated on the title screen are not recorded.
    test_session.send_request(Request::Title).run_commands(&generate_random_commands(4, 50));
    let final_hash = test_session.start_level(CORRIDOR_LEVEL).walk_to_exit().compute_state_hash();
    let home_directory = test_session.quit_app();
    fs::remove_file(home_directory.resolve_path("level.toml")).unwrap();

    let (status, output_text) = run_replay_verify(&path);
    assert!(
        status == Some(0) && output_text.ends_with("ok up to tick 725 (0:12)\n"),
        "{output_text}"
    );
    let (replay, mut app) = (Replay::from_file(&path).unwrap(), Game::new().headless());
    assert_eq!(replay.count_jumps(), 5);
    let mut replay_player =
        ReplayPlayer::start_playback(replay, app.world_mut(), built_in_content()).unwrap();
    assert_eq!(replay_player.verify_replay(app.world_mut(), |_| {}), Ok(None));
    assert_eq!(sim::state_hash(app.world_mut()), final_hash);
}

#[test]
fn verify_reports_first_diverging_tick_and_components() {
    for (tick_count, snapshot) in [(700, "tick 600 (0:10)"), (450, "tick 450 (0:07)")] {
        let mut test_session = TestGame::start_session_in(
            TestDirectory::new(),
            built_in_content(),
            add_diverging_rule,
        );
        let path = test_session.start_recording();
        test_session
            .start_level(CORRIDOR_LEVEL)
            .run_commands(&build_fire_commands(tick_count))
            .send_request(Request::Restart)
            .run_commands(&build_fire_commands(9));
        let _home = test_session.quit_app();
        let (status, output_text) = run_replay_verify(&path);
        assert_eq!(status, Some(1));
        assert!(
            output_text.contains("diverges from the recording at tick 400 (0:06)"),
            "{output_text}"
        );
        assert!(
            output_text.contains(&format!("{snapshot}, these differ: health\n")),
            "{output_text}"
        );
    }
}

#[test]
fn verify_fails_on_snapshot_mismatch() {
    let (mut chunk_file, home_directory) =
        (ChunkFile::from_bytes(&build_arena_replay(310)), TestDirectory::new());
    *chunk_file.get_chunk_mut("SNAP").get_or_insert_field("state").get_or_insert_field("last_id") =
        chunk_file::Value::encode_blob(&999);
    fs::write(home_directory.resolve_path("forged"), chunk_file.to_bytes()).unwrap();
    let (status, output_text) = run_replay_verify(&home_directory.resolve_path("forged"));
    assert!(status == Some(1) && output_text.contains("these differ: last_id"), "{output_text}");
}

#[test]
fn verify_rejects_invalid_replay_with_specific_error() {
    let (valid_replay, home_directory) = (build_arena_replay(10), TestDirectory::new());
    let mut corrupt_replay = valid_replay.clone();
    corrupt_replay[valid_replay.len() / 2] ^= 1;
    for (file, expected_message) in [
        (corrupt_replay, "checksum mismatch"),
        (build_arena_save(), "not a Raykeep replay"),
        (b"raykeep replay 1\n".into(), "replay is empty"),
        ([b"raykeep replay 3", &valid_replay[16..]].concat(), "newer release"),
    ] {
        fs::write(home_directory.resolve_path("bad"), file).unwrap();
        let (status, output_text) = run_replay_verify(&home_directory.resolve_path("bad"));
        assert!(status == Some(1) && output_text.contains(expected_message), "{output_text}");
    }
    assert!(
        run_replay_verify(&home_directory.resolve_path("absent"))
            .1
            .contains("cannot read this file")
    );
}

#[test]
fn recorder_overwrites_only_replay_files() {
    let home_directory = TestDirectory::new();
    let path = home_directory.resolve_path("level.toml");
    fs::write(&path, CORRIDOR_LEVEL).unwrap();
    assert!(Recorder::create(&path).is_err_and(|error| error.message.contains("not a replay")));
    assert_eq!(fs::read_to_string(&path).unwrap(), CORRIDOR_LEVEL);
    fs::write(&path, build_arena_replay(10)).unwrap();
    assert!(Recorder::create(&path).is_ok());
}

#[test]
fn replay_verifies_on_terrain_across_load() {
    let heights =
        "ceiling_height = 4\nareas = [{ from = [5, 1], to = [7, 5], stairs.up = 'west' }]\n";
    let level =
        heights.to_owned() + &ARENA_LEVEL.replace("hound", "bat").replace("warlock", "grenadier");
    let mut commands = generate_random_commands(0, 400);
    for command in &mut commands {
        (command.pitch, command.vertical_aim_assist) = (command.turn / 2, command.interact);
    }
    let mut game = TestGame::start_session();
    let path = game.start_recording();
    game.start_level(&level).run_commands(&commands).send_request(Request::Save(Slot::Quick));
    let expected_hash = game.run_commands(&commands[..100]).compute_state_hash();
    game.send_request(Request::Load(Slot::Quick)).run_commands(&commands[..100]);
    assert_eq!(game.compute_state_hash(), expected_hash);
    let _home_directory = game.quit_app();

    let (status, output_text) = run_replay_verify(&path);
    assert!(status == Some(0) && output_text.contains("ok up to tick 600"), "{output_text}");
}
