//! Saving and loading.

use bevy::input::{
    ButtonState,
    keyboard::{Key, KeyboardInput},
};
use image::{Rgba, RgbaImage};
use jiff::tz::{TimeZone, offset};
use serde::{Deserialize, Serialize};

use super::*;
use crate::{
    content::Part,
    session::{Mode, ThumbnailProvider},
    sim::{Controls, Random},
    store::{GameKind, SaveSlots, SaveSummary},
};

/// A plugin component that consumes random numbers while the plugin's action is held.
#[derive(Component, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct RandomRolls {
    rolls: Vec<u8>,
}

impl Part for RandomRolls {
    const NAME: &'static str = "luck";
}

fn random_rolls_plugin(app: &mut App) {
    let roll = |mut query: Query<&mut RandomRolls>, mut rng: ResMut<Random>, controls: Controls| {
        if controls.pressed("roll") {
            query.single_mut().rolls.push(rng.random());
        }
    };
    app.register_part::<RandomRolls>()
        .register_action("roll", KeyCode::KeyL)
        .add_rules(Phase::Steer, roll);
}

#[test]
fn save_at_any_tick_resumes_deterministically_in_new_app() {
    let content = load_content(&Game::new().with_plugin(random_rolls_plugin), &[]);
    for seed in 0..get_env_or_default("RAYKEEP_SAVE_ROUNDS", 24) {
        let roll = |command: Command| Command { actions: command.interact.into(), ..command };
        let commands: Vec<_> = generate_random_commands(seed, 1200).into_iter().map(roll).collect();
        let (before, after) =
            commands.split_at(ChaCha8Rng::seed_from_u64(seed).random_range(0..900));
        let mut original =
            TestGame::start_session_in(TestDirectory::new(), content.clone(), random_rolls_plugin);
        original.start_level(&format!("{ARENA_LEVEL}luck = true")).run_commands(before);
        let hash_at_save =
            original.send_request(Request::Save(Slot::Numbered(3))).compute_state_hash();
        let hash_at_end = original.run_commands(after).compute_state_hash();
        let world = original.app.world_mut();
        assert!(!world.query::<&RandomRolls>().single(world).rolls.is_empty());

        let mut resumed =
            TestGame::start_session_in(original.quit_app(), content.clone(), random_rolls_plugin);
        assert_eq!(resumed.send_request(Request::Load(Slot::Numbered(3))).drain_errors(), "");
        assert_eq!(resumed.compute_state_hash(), hash_at_save, "seed {seed}");
        assert_eq!(resumed.run_commands(after).compute_state_hash(), hash_at_end, "seed {seed}");
    }
}

#[test]
fn save_round_trips_every_built_in_level() {
    let content = built_in_content();
    let named_routes = content.level_names().into_iter().map(|name| Route::Level(name.into()));
    for route in named_routes.chain([1, 9, u32::MAX].map(|depth| Route::Tomb { depth })) {
        let mut first = TestGame::start_session();
        // An episode's opening pages pause the game.
        first.start_route(route.clone()).app.insert_resource(crate::session::Mode::Playing);
        first
            .run_commands(&generate_random_commands(0, 12))
            .send_request(Request::Save(Slot::Quick));
        let simulate_and_restart = |target_session: &mut TestGame| {
            let continued_hash =
                target_session.run_commands(&generate_random_commands(1, 120)).compute_state_hash();
            (
                continued_hash,
                target_session.send_request(Request::Restart).compute_state_hash(),
                target_session.get_resource::<Stage>().level.draft.clone(),
            )
        };
        let expected = simulate_and_restart(&mut first);
        assert_eq!(
            simulate_and_restart(first.restart_app().send_request(Request::Continue)),
            expected,
            "{route:?}"
        );
    }
}

#[test]
fn load_without_required_plugin_reports_component_name() {
    let content = load_content(&Game::new().with_plugin(random_rolls_plugin), &[]);
    let mut modded = TestGame::start_session_in(TestDirectory::new(), content, random_rolls_plugin);
    modded.start_level(&format!("{ARENA_LEVEL}luck = true"));
    let mut unmodded = modded.restart_app();
    unmodded.send_request(Request::Continue).expect_error("`luck`");
    assert_eq!(*unmodded.get_resource::<Mode>(), Mode::Title);
}

#[test]
fn save_embeds_loaded_level_images_and_pack() {
    let pack = TestDirectory::new();
    let write = |path: &str, text: &str| {
        fs::create_dir_all(pack.resolve_path(path).parent().unwrap()).unwrap();
        fs::write(pack.resolve_path(path), text).unwrap();
    };
    write("assets/actors/prize.toml", "extends = 'coins'\npickup.score = 321");
    write("assets/campaign.toml", "levels = ['first', 'second']");
    write("levels/first.toml", &(CORRIDOR_LEVEL.replace("coins", "prize") + "\nfloor = 'red.png'"));
    write("levels/second.toml", &format!("name = 'Second'\n{CORRIDOR_LEVEL}"));
    let red = RgbaImage::from_pixel(4, 4, Rgba([200, 0, 0, 255]));
    red.save(pack.resolve_path("levels/red.png")).unwrap();
    let content = load_content(&Game::new(), &[pack.get_root().into()]);
    let mut designer = TestGame::start_session_in(TestDirectory::new(), content, |_| {});
    designer.start_route(Route::Level(pack.resolve_path("levels/first.toml")));
    write("assets/actors/prize.toml", "half an edit");
    designer.send_request(Request::Save(Slot::Quick));
    drop(pack);

    let mut player = designer.restart_app();
    assert_eq!(player.send_request(Request::Load(Slot::Quick)).drain_errors(), "");
    assert_eq!(*player.get_resource::<Stage>().level.images["red.png"].get_frame(0, 0), red);
    player.send_request(Request::Restart).walk_to_exit();
    assert_eq!(sim::Carry::of(player.app.world_mut()).unwrap().score(), 321);
}

#[test]
fn save_is_unaffected_by_later_level_edit() {
    let mut test_session = TestGame::start_session_with_level(ARENA_LEVEL);
    let saved_hash = test_session
        .run_commands(&generate_random_commands(0, 90))
        .send_request(Request::Save(Slot::Quick))
        .compute_state_hash();
    test_session.start_level(CORRIDOR_LEVEL).send_request(Request::Load(Slot::Quick));
    assert_eq!(
        (test_session.compute_state_hash(), test_session.get_level_name()),
        (saved_hash, "Arena")
    );
}

#[test]
fn slots_list_summaries_and_continue_loads_newest() {
    let mut test_session = TestGame::start_session();
    test_session.send_request(Request::Continue).expect_error("no saved game");
    test_session.app.insert_resource(ThumbnailProvider(|_| Some(RgbaImage::new(640, 200))));
    test_session
        .start_level(ARENA_LEVEL)
        .run_commands(&generate_random_commands(0, 30))
        .send_request(Request::Save(Slot::Numbered(8)));
    let newest_hash = test_session
        .run_commands(&generate_random_commands(0, 30))
        .send_request(Request::Save(Slot::Numbered(1)))
        .compute_state_hash();

    let mut test_session = test_session.restart_app();
    let get_summary = |slot| {
        test_session.get_resource::<SaveSlots>().get_summary(slot).cloned().map(Result::unwrap)
    };
    let times = [Slot::Auto(GameKind::Level), Slot::Quick, Slot::Numbered(8)]
        .map(|entry| get_summary(entry).map(|entry| entry.play_time));
    assert_eq!(times, [Some(Tick(0)), None, Some(Tick(30))]);
    let SaveSummary { level_title, difficulty, thumbnail, .. } =
        get_summary(Slot::Auto(GameKind::Level)).unwrap();
    assert_eq!((&*level_title, difficulty), ("Arena", Difficulty::Hard));
    assert_eq!(thumbnail.unwrap().dimensions(), (160, 50));
    assert_eq!(test_session.send_request(Request::Continue).compute_state_hash(), newest_hash);
    assert_eq!(*test_session.get_resource::<Mode>(), Mode::Playing);
    test_session.send_request(Request::Load(Slot::Quick)).expect_error("Quick save is empty");
}

#[test]
fn format_date_uses_given_time_zone() {
    let date = |seconds| {
        let (created_at, difficulty) = (Duration::from_secs(seconds), Difficulty::Easy);
        SaveSummary {
            level_title: default(),
            play_time: Tick(0),
            difficulty,
            created_at,
            seed: 0,
            thumbnail: None,
        }
        .format_date(TimeZone::fixed(offset(-5)))
    };
    assert_eq!(date(951_868_800), "2000-02-29 19:00");
    assert!(date(u64::MAX).starts_with("9999"));
}

#[test]
fn quick_save_key_stores_thumbnail_and_quick_load_restores_state() {
    let home_directory = TestDirectory::new();
    fs::write(home_directory.resolve_path("arena.toml"), ARENA_LEVEL).unwrap();
    let mut test_session = TestGame::new(&Game::new(), built_in_content(), home_directory);
    let tap = |test_session: &mut TestGame, key_code| {
        for state in [ButtonState::Pressed, ButtonState::Released] {
            let (logical_key, window) = (Key::Dead(None), Entity::PLACEHOLDER);
            let event = KeyboardInput { key_code, logical_key, state, window };
            test_session.app.world_mut().send_event(event);
        }
        test_session.run_frame(Duration::ZERO).compute_state_hash()
    };
    test_session
        .start_route(Route::Level(test_session.home.resolve_path("arena.toml")))
        .run_commands(&generate_random_commands(0, 24));
    let saved_hash = tap(&mut test_session, KeyCode::F5);
    assert_ne!(
        test_session.run_commands(&generate_random_commands(0, 24)).compute_state_hash(),
        saved_hash
    );
    assert_eq!(tap(&mut test_session, KeyCode::F9), saved_hash);

    let read_thumbnail = |slot| {
        SaveSummary::from_file(&test_session.get_slot_path(slot)).unwrap().thumbnail.unwrap()
    };
    assert_ne!(read_thumbnail(Slot::Auto(GameKind::Level)), read_thumbnail(Slot::Quick));
}

#[test]
fn load_in_same_frame_as_save_reads_new_save() {
    let mut test_session = TestGame::start_session_with_level(ARENA_LEVEL);
    let expected_hash = test_session
        .send_request(Request::Save(Slot::Quick))
        .run_commands(&generate_random_commands(0, 30))
        .compute_state_hash();
    test_session.app.world_mut().send_event(Request::Save(Slot::Quick));
    assert_eq!(
        test_session.send_request(Request::Load(Slot::Quick)).compute_state_hash(),
        expected_hash
    );
}

#[test]
fn exit_flushes_pending_saves() {
    let mut test_session = TestGame::start_session_with_level(ARENA_LEVEL);
    test_session.app.world_mut().send_event_batch(Slot::all().map(Request::Save));
    test_session.app.update();
    let TestGame { app, home: home_directory, .. } = test_session;
    drop(app);
    let slots = SaveSlots::scan_directory(&UserDirectories::from_root(home_directory.get_root()));
    assert!(Slot::all().all(|slot| matches!(slots.get_summary(slot), Some(Ok(_)))));
}

#[test]
fn save_is_rejected_when_player_is_dead() {
    let mut test_session = TestGame::start_session_in(
        TestDirectory::new(),
        built_in_content(),
        kill_player_at_tick::<9>,
    );
    test_session
        .send_request(Request::Save(Slot::Quick))
        .expect_error("only while you are playing");
    test_session
        .start_level(ARENA_LEVEL)
        .send_request(Request::Save(Slot::Quick))
        .run_commands(&build_fire_commands(10));
    test_session
        .send_request(Request::Save(Slot::Quick))
        .expect_error("only while you are playing");
    assert_eq!(
        *test_session.send_request(Request::Load(Slot::Quick)).get_resource::<Outcome>(),
        Outcome::Playing
    );
}

#[test]
fn load_rejects_corrupt_or_newer_save_without_state_change() {
    let valid_save = build_arena_save();
    let mut corrupt_save = valid_save.clone();
    corrupt_save[valid_save.len() - 9] ^= 4;
    let mut test_session = TestGame::start_session_with_level(CORRIDOR_LEVEL);
    let (path, before) = (
        test_session.get_slot_path(Slot::Quick),
        test_session.run_commands(&build_fire_commands(9)).compute_state_hash(),
    );
    for (file, expected_message) in [
        (&corrupt_save[..], "checksum mismatch"),
        (&valid_save[..valid_save.len() - 1], "is truncated"),
        (&valid_save[..15], "corrupt file: missing"),
        (b"", "not a Raykeep save"),
        (b"raykeep replay 1\n", "not a Raykeep save"),
        (&[b"raykeep save 3", &valid_save[14..]].concat(), "newer release"),
    ] {
        fs::write(&path, file).unwrap();
        test_session.send_request(Request::Load(Slot::Quick)).expect_error(expected_message);
        assert_eq!(
            (test_session.compute_state_hash(), fs::read(&path).unwrap()),
            (before, file.into())
        );
        let slot_entry = SaveSlots::scan_directory(test_session.get_resource())
            .get_summary(Slot::Quick)
            .cloned()
            .unwrap();
        assert!(slot_entry.unwrap_err().message.contains(expected_message));
    }

    let newer_save = fs::read(&path).unwrap();
    test_session.send_request(Request::Save(Slot::Quick));
    assert_eq!(fs::read(path.with_extension("save.1.bak")).unwrap(), newer_save);
}
