//! Version 1 saves, replays and records, and the unversioned settings, level and pack formats.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use bevy::prelude::*;

use super::{
    super::{
        chunk_file::{ChunkFile, Value},
        load_content,
    },
    script::{add_roll_plugin, get_scripted_command},
};
use crate::{
    Game,
    content::Difficulty,
    session::Request,
    sim::{self, Actions, Cheats, Setup, Stage, Tally, Tick},
    store::{
        Action, GameKind, Input, Records, Replay, ReplayPlayer, Route, Run, SaveSummary, Settings,
        Slot, Stick, Way,
    },
    support::{TestDirectory, TestGame},
    testing::built_in_content,
};

const SAVES: [&str; 8] = [
    "arena_start.save",
    "arena_fight.save",
    "cheats.save",
    "crawl.save",
    "campaign.save",
    "tomb.save",
    "pack.save",
    "plugin.save",
];
/// Every component and resource that release 0.1.0 registers.
const REGISTERED_NAMES: &str = "activity arsenal body bounty chase cheats crawl dead door drops \
    dying exit explored explosive flee gun health keep_distance kind last_id light melee missile \
    orders outcome patrol pickup player pose projectile push_wall random senses sign sprite stand \
    tally tick walk wander";

fn get_fixture_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/game/released/files").join(name)
}

/// Returns the game that recorded the file `name`.
fn build_game(name: &str) -> Game {
    if name.starts_with("plugin") { Game::new().with_plugin(add_roll_plugin) } else { Game::new() }
}

/// Returns `game` with every gameplay definition changed, as a later release might have it.
fn rebalance_game(game: Game) -> Game {
    game.with_file("assets/rules.toml", "extends = 'rules'\ndoor_slide = 2\nhard.damage = 5")
        .with_file("assets/legend.toml", "extends = 'legend'\nn = { actor = 'hound' }")
        .with_file("assets/actors/guard.toml", "extends = 'guard'\nhealth.points = 7")
        .with_file("assets/actors/player.toml", "extends = 'player'\nwalk.speed = 9")
        .with_file("assets/weapons/pistol.toml", "extends = 'pistol'\ncooldown = 0.1")
}

impl TestGame {
    /// Starts `game` with the fixture `name` as `stored_path` in its user directories.
    fn start_with_file(game: &Game, name: &str, stored_path: &str) -> Self {
        let home = TestDirectory::with_file(stored_path, fs::read(get_fixture_path(name)).unwrap());
        let mut test_game = Self::new(game, load_content(game, &[]), home);
        test_game.set_frame_time(default()).run_frames(1);
        test_game
    }

    fn load_save(game: &Game, name: &str) -> Self {
        let mut game = Self::start_with_file(game, name, "data/saves/1.save");
        game.run_request(Request::Load(Slot::Numbered(1)));
        game
    }

    fn run_request(&mut self, request: Request) -> &mut World {
        self.send_request(request).app.world_mut()
    }
}

/// Plays the script, and asserts the hashes that `hashes.json` lists under `name` and `key`.
#[track_caller]
fn assert_script_hashes(world: &mut World, name: &str, key: &str) {
    let mut hashes = vec![sim::state_hash(world)];
    for tick in 0..900 {
        sim::tick(world, get_scripted_command(tick, name.starts_with("plugin")));
        hashes.extend((tick % 300 == 299).then(|| sim::state_hash(world)));
    }
    let actual: Vec<String> = hashes.iter().map(|hash| format!("{hash:016x}")).collect();
    let expected: serde_json::Value =
        serde_json::from_str(include_str!("../../../../tests/game/released/files/hashes.json"))
            .unwrap();
    assert_eq!(serde_json::json!(actual), expected[name][key], "{name}, {key}");
}

fn assert_saves_continue(modify_game: fn(Game) -> Game) {
    for name in SAVES {
        let mut game = TestGame::load_save(&modify_game(build_game(name)), name);
        assert_script_hashes(game.app.world_mut(), name, "continued");
        assert_script_hashes(game.run_request(Request::Restart), name, "restarted");
    }
}

fn read_state_part(path: &Path) -> Value {
    ChunkFile::from_bytes(&fs::read(path).unwrap()).get_chunk_mut("SNAP").clone()
}

#[test]
fn saves_hold_every_registered_name() {
    let mut names = BTreeSet::new();
    for name in SAVES {
        let Value::Map(state) =
            read_state_part(&get_fixture_path(name)).get_or_insert_field("state").clone()
        else {
            panic!("{name} has no state")
        };
        names.extend(state.into_keys());
    }
    let expected = REGISTERED_NAMES.split(' ').chain(["last_roll", "roll_count"]);
    assert_eq!(names, expected.map(String::from).collect());
}

#[test]
fn saves_continue_and_restart_with_released_hashes() {
    assert_saves_continue(|game| game);
}

#[test]
fn saves_ignore_rebalanced_definitions() {
    assert_saves_continue(rebalance_game);
}

/// A renamed field would silently load as its default, so the named encodings are compared.
#[test]
fn saves_keep_every_value_when_saved_again() {
    for name in SAVES.into_iter().chain(["first.save"]) {
        let mut game = TestGame::load_save(&build_game(name), name);
        game.run_request(Request::Save(Slot::Numbered(2)));
        let saved_again = read_state_part(&game.home.resolve_path("data/saves/2.save"));
        assert!(saved_again == read_state_part(&get_fixture_path(name)), "{name}");
    }
}

#[test]
fn saves_restore_run_and_summary() {
    let route = |name: &str| Route::Level(name.into());
    for (name, route, difficulty, seed, kind, tick) in [
        ("first.save", route("arena"), Difficulty::Hard, 7, GameKind::Campaign, 103),
        ("cheats.save", route("arena"), Difficulty::Hard, 7, GameKind::Level, 1316),
        ("campaign.save", route("ramparts"), Difficulty::Easy, 123_456, GameKind::Campaign, 90),
        ("tomb.save", Route::Tomb { depth: 3 }, Difficulty::Normal, 654_321, GameKind::Tomb, 60),
        ("pack.save", route("yard"), Difficulty::Hard, 7, GameKind::Campaign, 245),
    ] {
        let summary = SaveSummary::from_file(&get_fixture_path(name)).unwrap();
        assert_eq!((summary.play_time, summary.difficulty), (Tick(tick), difficulty), "{name}");
        assert!(summary.thumbnail.is_some());
        let game = TestGame::load_save(&Game::new(), name);
        let world = game.app.world();
        assert_eq!(*world.resource::<Run>(), Run { route, difficulty, seed });
        assert_eq!((*world.resource::<GameKind>(), *world.resource::<Tick>()), (kind, Tick(tick)));
        assert_eq!(world.resource::<Stage>().level.draft.name, summary.level_title);
        let is_on = name == "cheats.save";
        assert_eq!(
            *world.resource::<Cheats>(),
            Cheats { ghost: is_on, unhurt: is_on, frozen: is_on }
        );
        assert_eq!(
            world.resource::<Tally>().secrets.found,
            u32::from(summary.level_title == "Arena")
        );
    }
}

#[test]
fn campaign_save_goes_on_in_changed_campaign() {
    const ROOM: &str = "map = '''\n1111\n1>X1\n1111\n'''";
    // The save is in the second level of eight, `ramparts`.
    let later = "'banquet', 'cellars', 'cistern', 'ossuary', 'castellan'";
    for (levels, expected) in [
        ("'gatehouse', 'ramparts', 'gallery'", "gallery"),
        ("'gatehouse', 'ramparts', 'added', 'gallery'", "added"),
        ("'added', 'gatehouse', 'ramparts', 'gallery'", "gallery"),
        ("'gatehouse', 'added', 'gallery'", "gallery"),
        ("'gatehouse', 'gallery'", "gallery"),
    ] {
        let game = Game::new()
            .with_file("levels/added.toml", ROOM)
            .with_file("assets/campaign.toml", format!("levels = [{levels}, {later}]"));
        let mut game = TestGame::load_save(&game, "campaign.save");
        let world = game.run_request(Request::Next);
        assert_eq!(world.resource::<Run>().route, Route::Level(expected.into()), "{levels}");
        assert!(world.resource::<Stage>().carry.as_ref().unwrap().score() > 0);
    }
}

#[test]
fn campaign_save_goes_on_into_first_added_built_in_level() {
    let mut game = TestGame::load_save(&Game::new(), "campaign.save");
    let world = game.run_request(Request::Next);
    assert_eq!(world.resource::<Run>().route, Route::Level("barracks".into()));
    assert!(world.resource::<Stage>().carry.as_ref().unwrap().score() > 0);
    // Both the carried weapons and the level's preset apply to the player.
    let mut players = world.query_filtered::<&sim::Arsenal, With<sim::Running>>();
    assert!(players.single(world).weapons.iter().any(|weapon| weapon == "chaingun"));
}

#[test]
fn pack_save_goes_on_through_stored_campaign_after_saving_again() {
    let mut game = TestGame::load_save(&Game::new(), "pack.save");
    game.run_request(Request::Save(Slot::Numbered(2)));
    game.run_request(Request::Play(Run {
        route: Route::Tomb { depth: 1 },
        difficulty: default(),
        seed: 0,
    }));
    game.run_request(Request::Load(Slot::Numbered(2)));
    for expected in ["vault", "gatehouse"] {
        assert_eq!(
            game.run_request(Request::Next).resource::<Run>().route,
            Route::Level(expected.into())
        );
    }
}

#[test]
fn replays_ignore_rebalanced_definitions() {
    for name in ["arena.replay", "campaign.replay", "pack.replay", "plugin.replay"] {
        let game = rebalance_game(build_game(name));
        let (mut app, replay) =
            (game.headless(), Replay::from_file(&get_fixture_path(name)).unwrap());
        let mut player =
            ReplayPlayer::start_playback(replay, app.world_mut(), load_content(&game, &[]))
                .unwrap();
        assert_eq!(player.verify_replay(app.world_mut(), |_| {}), Ok(None), "{name}");
        assert_eq!(player.get_position(), player.get_replay().get_duration());
    }
}

#[test]
fn replay_restores_every_command_field() {
    let (game, replay) =
        (build_game("plugin"), Replay::from_file(&get_fixture_path("plugin.replay")));
    let mut app = game.headless();
    let mut player =
        ReplayPlayer::start_playback(replay.unwrap(), app.world_mut(), load_content(&game, &[]))
            .unwrap();
    for tick in 0..320 {
        let command = player.next_command(app.world_mut()).unwrap().unwrap();
        assert_eq!(command, get_scripted_command(tick, true));
        sim::tick(app.world_mut(), command);
    }
}

#[test]
fn pack_plays_with_released_hashes() {
    let content = load_content(&Game::new(), &[get_fixture_path("pack")]);
    assert_eq!(content.campaign.ending, "The vault is empty.");
    for level in ["yard", "vault"] {
        let run = Run { route: Route::Level(level.into()), difficulty: Difficulty::Hard, seed: 7 };
        let (mut app, setup): (App, Setup) =
            (Game::new().headless(), run.setup(&content, None).unwrap());
        sim::start_level(app.world_mut(), setup);
        assert_script_hashes(app.world_mut(), &format!("pack/levels/{level}"), "restarted");
    }
}

/// Packs and version 1 files refer to built-in definitions by name.
#[test]
fn built_in_names_still_exist() {
    let content = built_in_content();
    let names: BTreeSet<_> =
        content.pack.get_files().iter().filter_map(|file| file.key.split('.').next()).collect();
    for name in include_str!("../../../../tests/game/released/files/built_in_names.txt").lines() {
        assert!(names.contains(name), "{name} is gone");
    }
}

#[test]
fn records_are_read_whole() {
    for name in ["first_records.json", "records.json"] {
        let game = TestGame::start_with_file(&Game::new(), name, "data/records.json");
        let records = game.app.world().resource::<Records>();
        assert!(records.has_reached("gatehouse"));
        let expected: serde_json::Value =
            serde_json::from_slice(&fs::read(get_fixture_path(name)).unwrap()).unwrap();
        assert_eq!(serde_json::to_value(records).unwrap(), expected);
    }
}

#[test]
fn settings_keep_every_kind_of_binding() {
    let game =
        TestGame::start_with_file(&build_game("plugin"), "settings.toml", "config/settings.toml");
    let (settings, actions) =
        (game.app.world().resource::<Settings>(), game.app.world().resource::<Actions>());
    let keys = [KeyCode::KeyQ, KeyCode::Digit0, KeyCode::ShiftLeft].map(Input::Key);
    assert_eq!(
        settings.inputs(Action::Plugin(0), actions),
        [&keys[..], &[Input::WheelUp, Input::WheelDown]].concat()
    );
    assert_eq!(settings.inputs(Action::Use, actions)[5], Input::Mouse(MouseButton::Other(9)));
    assert_eq!(
        settings.inputs(Action::Map, actions)[7],
        Input::Pad(GamepadButtonType::LeftTrigger2)
    );
    assert_eq!(
        settings.inputs(Action::QuickSave, actions)[6],
        Input::Tilt(Stick::Right, Way::Left)
    );

    // Written again, every key has its stored value. Sensitivity has a migration and its own test.
    let actual: toml::Table = toml::to_string(settings).unwrap().parse().unwrap();
    let expected: toml::Table =
        include_str!("../../../../tests/game/released/files/settings.toml").parse().unwrap();
    for (key, value) in expected.iter().filter(|(key, _)| *key != "mouse_sensitivity") {
        match value.as_table() {
            Some(bindings) => {
                bindings.iter().for_each(|(name, inputs)| assert_eq!(actual[key][name], *inputs))
            }
            None => assert_eq!(actual[key], *value, "{key}"),
        }
    }
}
