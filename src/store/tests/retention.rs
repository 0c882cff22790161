//! Nothing that the player stored is lost: rotation, backups, recordings and packs' directories.

use serde::{Deserialize, Serialize};

use super::*;
use crate::{
    content::Part,
    store::{GameKind, Records, SaveSlots},
};

fn start_tomb_run(sitting: &mut TestGame, seed: u64, depth: u32) {
    let run = Run { route: Route::Tomb { depth: 1 }, difficulty: Difficulty::Easy, seed };
    sitting.send_request(Request::Play(run));
    (1..depth).for_each(|_| _ = sitting.send_request(Request::Next));
}

/// Loads each earlier save of `slot`, newest first, and returns what `inspect` finds in each.
fn inspect_archive<T>(sitting: &mut TestGame, slot: Slot, inspect: fn(&TestGame) -> T) -> Vec<T> {
    let ids = sitting.get_resource::<SaveSlots>().list_archived(slot);
    ids.into_iter().map(|id| inspect(sitting.send_request(Request::LoadFile(id)))).collect()
}

#[test]
fn quick_save_keeps_five_earlier_saves() {
    let mut sitting = TestGame::start_session_with_level(ARENA_LEVEL);
    (0..8).for_each(|_| {
        _ = sitting.run_commands(&build_fire_commands(1)).send_request(Request::Save(Slot::Quick))
    });
    let mut sitting = sitting.restart_app();
    assert_eq!(
        inspect_archive(&mut sitting, Slot::Quick, |game| game.get_resource::<Tick>().0),
        [7, 6, 5, 4, 3]
    );
    assert_eq!(*sitting.send_request(Request::Continue).get_resource::<Tick>(), Tick(8));
}

#[test]
fn autosave_keeps_last_save_of_earlier_run_through_long_run() {
    let mut sitting = TestGame::start_session();
    start_tomb_run(&mut sitting, 1, 3);
    start_tomb_run(&mut sitting, 2, 9);
    let runs = inspect_archive(&mut sitting, Slot::Auto(GameKind::Tomb), |game| {
        game.get_resource::<Run>().clone()
    });
    let depths: Vec<_> = runs.into_iter().map(|run| (run.seed, run.route)).collect();
    let expected = [(2, 8), (2, 7), (2, 6), (2, 5), (1, 3)];
    assert_eq!(depths, expected.map(|(seed, depth)| (seed, Route::Tomb { depth })));
}

#[derive(Component, Clone, Serialize, Deserialize)]
struct Charm {}

impl Part for Charm {
    const NAME: &'static str = "charm";
}

fn add_charm_plugin(app: &mut App) {
    app.register_part::<Charm>();
}

#[test]
fn save_that_needs_missing_plugin_is_backed_up_before_replacement() {
    let content = load_content(&Game::new().with_plugin(add_charm_plugin), &[]);
    // The component is in the state, or only in the level.
    for key in [
        "legend.z = { actor = 'coins', with.charm = true }",
        "legend.z = { actor = 'coins', with.charm = true, from = 'hard' }",
    ] {
        for slot in [Slot::Numbered(2), Slot::Quick] {
            let mut modded =
                TestGame::start_session_in(TestDirectory::new(), content.clone(), add_charm_plugin);
            fs::write(
                modded.home.resolve_path("hall.toml"),
                format!("map = '''\n11111\n1>zX1\n11111\n'''\n{key}"),
            )
            .unwrap();
            let route = Route::Level(modded.home.resolve_path("hall.toml"));
            modded.send_request(Request::Play(Run {
                route,
                difficulty: Difficulty::Easy,
                seed: 0,
            }));
            let path = modded.send_request(Request::Save(slot)).get_slot_path(slot);
            let original = fs::read(&path).unwrap();

            let mut plain = modded.restart_app();
            for seed in 1..8 {
                start_tomb_run(&mut plain, seed, 1);
                plain.send_request(Request::Save(slot));
            }
            let files =
                fs::read_dir(path.parent().unwrap()).unwrap().map(|entry| entry.unwrap().path());
            let backups = files.filter(|file| file.extension().unwrap() == "bak");
            assert!(backups.map(|file| fs::read(file).unwrap()).eq([original]), "{slot}, {key}");
        }
    }
}

#[test]
fn recorder_keeps_existing_replay_until_ticks_are_played() {
    let mut sitting = TestGame::start_session();
    let (path, original) = (sitting.home.resolve_path("play.replay"), build_arena_replay(10));
    fs::write(&path, &original).unwrap();
    sitting.start_recording();
    assert_eq!(fs::read(&path).unwrap(), original);
    sitting.start_level("map = '1'").expect_error("no start");
    let home = sitting.quit_app();
    assert_eq!(fs::read(&path).unwrap(), original);
    assert!(Recorder::create(&home.resolve_path("play.replay/inside.replay")).is_err());
}

fn create_pack(path: PathBuf) -> Vec<PathBuf> {
    fs::create_dir_all(path.join("levels")).unwrap();
    vec![path]
}

#[test]
fn each_pack_has_own_directory_that_follows_a_move() {
    let home = TestDirectory::new();
    let shared = UserDirectories::from_root(home.get_root());
    let open = |packs: &[PathBuf]| {
        Report::require(|report| Some(shared.open_for_packs(packs, report))).unwrap()
    };
    let [first, second] = ["a/pack", "b/pack"].map(|path| create_pack(home.resolve_path(path)));
    let directories = [open(&[]), open(&first), open(&second)];
    assert_eq!((&directories[0], &directories[1]), (&shared, &open(&first)));
    assert!(directories[1].data != shared.data && directories[1].data != directories[2].data);
    assert_eq!(directories[1].config, shared.config);

    fs::write(directories[1].data.join("marker"), "").unwrap();
    fs::rename(home.resolve_path("a"), home.resolve_path("moved")).unwrap();
    assert!(open(&[home.resolve_path("moved/pack")]).data.join("marker").exists());
}

#[test]
fn pack_directory_receives_version_1_saves_and_records_of_that_pack() {
    let (home, fixtures) = (
        TestDirectory::new(),
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/game/released/files"),
    );
    let (shared, slots) =
        (UserDirectories::from_root(home.get_root()), [Slot::Quick, Slot::Numbered(1)]);
    fs::create_dir_all(shared.data.join("saves")).unwrap();
    fs::copy(fixtures.join("pack.save"), slots[0].path(&shared)).unwrap();
    fs::copy(fixtures.join("campaign.save"), slots[1].path(&shared)).unwrap();
    fs::write(shared.data.join("records.json"), r#"{"reached": ["vault", "ramparts"]}"#).unwrap();

    let own = shared.open_for_packs(&[fixtures.join("pack")], &mut Report::default());
    assert_eq!(slots.map(|slot| slot.path(&own).exists()), [true, false]);
    assert_eq!(slots.map(|slot| slot.path(&shared).exists()), [true, true]);
    let records = Records::read_from_disk(&own).unwrap();
    assert_eq!(["vault", "ramparts"].map(|level| records.has_reached(level)), [true, false]);
}
