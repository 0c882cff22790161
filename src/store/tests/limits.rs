//! Tests that small files with a huge decoded size are rejected within 700 MB of memory.
#![cfg(target_os = "linux")]

use flate2::{Compress, Compression, FlushCompress};
use image::{GrayImage, ImageFormat};

use super::{
    chunk_file::{ChunkFile, Value, build_chunk},
    *,
};
use crate::{
    diagnostic::InRange,
    store::{Replay, ReplayPlayer, SaveGame},
};

/// Encodes a MessagePack array of `count` copies of `item`.
fn encode_repeated_list(item: &[u8], count: usize) -> Vec<u8> {
    [&[0xdd], &(count as u32).to_be_bytes()[..], &item.repeat(count)].concat()
}

/// Returns a chunk that decompresses to 1 GB of zeros.
fn build_decompression_bomb(tag: &str) -> Vec<u8> {
    let (mut block, mut deflater) =
        (Vec::with_capacity(4096), Compress::new(Compression::best(), false));
    deflater.compress_vec(&[0; 1 << 20], &mut block, FlushCompress::Full).unwrap();
    build_chunk(tag, &block.repeat(1024))
}

/// Returns variants of a save or replay that exceed container limits, each with the expected error
/// message.
fn build_oversized_files(valid_file: &[u8]) -> Vec<(Vec<u8>, &'static str)> {
    let mut without_pack = ChunkFile::from_bytes(valid_file);
    without_pack.chunks.retain(|(tag, _)| tag != "PACK");
    let file = without_pack.to_bytes();
    let (signature, chunk_bytes) =
        file.split_at(file.iter().position(|&byte| byte == b'\n').unwrap() + 1);
    vec![
        (
            [signature, &build_decompression_bomb("PACK"), chunk_bytes].concat(),
            "uncompressed chunks exceed the limit of 32 MB",
        ),
        ([signature, &build_chunk("VOID", &[]).repeat(300_000)].concat(), "limit of 250000 chunks"),
    ]
}

/// Returns variants of a save that exceed content limits, each with the expected error message.
fn build_oversized_saves(valid_file: &[u8]) -> Vec<(Vec<u8>, &'static str)> {
    let with_entries = |entries: Vec<(&str, Value)>| {
        let mut chunk_file = ChunkFile::from_bytes(valid_file);
        for (name, value) in entries {
            *chunk_file
                .get_chunk_mut("SNAP")
                .get_or_insert_field("state")
                .get_or_insert_field(name) = value;
        }
        chunk_file.to_bytes()
    };
    let rows = |ids: &mut dyn Iterator<Item = u32>| {
        Value::encode_blob(&ids.map(|id| (id, Value::Map(default()))).collect::<Vec<_>>())
    };
    let grants = |value: &[u8]| [b"\x91\x92\x01\x81\xa6grants\x81\xa1a", value].concat();
    let names = "body bounty chase dead drops dying exit flee gun melee sign stand".split(' ');
    let archetype_entries = names
        .zip(0..)
        .map(|(name, bit)| (name, rows(&mut (0..4096).filter(|id| id >> bit & 1 == 1))));

    let overlapping_poses: Vec<_> = (0..2001).map(|id| (id, sim::Pose::default())).collect();

    let mut png = std::io::Cursor::new(Vec::new());
    GrayImage::new(4096, 4096).write_to(&mut png, ImageFormat::Png).unwrap();
    let mut with_images = ChunkFile::from_bytes(valid_file);
    let build_image_entry = |index| {
        let mut file = Value::Map(default());
        *file.get_or_insert_field("key") =
            Value::Text(format!("assets/textures/blank_{index}.png"));
        (*file.get_or_insert_field("layer"), *file.get_or_insert_field("bytes")) =
            (Value::Unsigned(1), Value::Blob(png.get_ref().clone()));
        file
    };
    *with_images.get_chunk_mut("PACK").get_or_insert_field("files") =
        Value::List((0..40).map(build_image_entry).collect());

    vec![
        (
            with_entries(vec![(
                "health",
                Value::Blob(encode_repeated_list(b"\x92\x01\x80", 9 << 20)),
            )]),
            "2000000 values",
        ),
        (
            with_entries(vec![(
                "pickup",
                Value::Blob(grants(&encode_repeated_list(b"\x80", 30 << 20))),
            )]),
            "2000000 values",
        ),
        (with_entries(vec![("pickup", Value::Blob(grants(&[0x91; 9999])))]), "depth exceeds 64"),
        (with_entries(vec![("health", rows(&mut (0..150_001)))]), "limit of 150000 entities"),
        (with_entries(vec![("pose", Value::encode_blob(&overlapping_poses))]), "pairs of actors"),
        (with_entries(archetype_entries.collect()), "limit of 1024 different sets"),
        (with_images.to_bytes(), "megapixels"),
    ]
}

#[test]
fn oversized_files_report_exceeded_limit_within_memory_cap() {
    let Some(home_directory) = get_child_home_directory() else {
        // Without `MALLOC_ARENA_MAX`, each thread reserves 64 MB of unused address space.
        let limits = "ulimit -v 716800; export MALLOC_ARENA_MAX=1 RAYON_NUM_THREADS=2";
        return expect_success(&mut build_child_command(TestDirectory::new().get_root(), limits));
    };
    let (path, mut app, content) =
        (home_directory.join("huge"), Game::new().headless(), built_in_content());
    let mut assert_rejected = |is_save: bool, limit: &str| {
        let world = app.world_mut();
        let error = match is_save {
            true => SaveGame::load_from_file(&path, world, &content).err(),
            false => Replay::from_file(&path)
                .and_then(|value| ReplayPlayer::start_playback(value, world, content.clone()))
                .err(),
        };
        assert!(
            error.as_ref().is_some_and(|value| value.message.contains(limit)),
            "{limit}: {error:?}"
        );
    };
    let save = build_arena_save();
    let saves = [build_oversized_files(&save), build_oversized_saves(&save)].concat();
    for (is_save, files, megabytes) in
        [(true, saves, 32), (false, build_oversized_files(&build_arena_replay(9)), 256)]
    {
        for (file, limit) in files {
            fs::write(&path, file).unwrap();
            assert_rejected(is_save, limit);
        }
        fs::File::create(&path).unwrap().set_len((megabytes << 20) + 1).unwrap();
        assert_rejected(is_save, &format!("limit of {megabytes} MB"));
    }
}

/// One damage event per pair of explosion and body would require gigabytes of memory.
#[test]
fn save_with_excessive_explosions_and_weapons_loads_and_simulates() {
    let floor = format!("1{}1\n", "b".repeat(40)).repeat(40).replacen('b', ">", 1);
    let mut test_session = TestGame::start_session_with_level(&format!(
        "map = '''\n{0}\n{floor}{0}'''",
        "1".repeat(42)
    ));
    let world = test_session.app.world_mut();
    for id in 0..60_000 {
        let position = Vec2::new((id % 40 + 1) as f32, (id / 40 % 40 + 1) as f32);
        let explosive =
            sim::Explosive { radius: InRange(16.0), damage: InRange(1), fuse: InRange(0.0) };
        let dying = sim::Activity::new(sim::Doing::Die, Tick(0), Tick(0));
        world.spawn((sim::Id(10_000 + id), sim::Pose { position, ..default() }, explosive, dying));
    }
    world.resource_mut::<sim::Cheats>().unhurt = true;
    let path = test_session.send_request(Request::Save(Slot::Quick)).get_slot_path(Slot::Quick);
    let mut chunk_file = ChunkFile::from_bytes(&fs::read(&path).unwrap());
    *chunk_file.get_chunk_mut("SNAP").get_or_insert_field("carry") = Value::Map(default());
    *chunk_file.get_chunk_mut("SNAP").get_or_insert_field("carry").get_or_insert_field("weapons") =
        Value::List((0..300_000).map(|index| Value::Text(index.to_string())).collect());
    fs::write(&path, chunk_file.to_bytes()).unwrap();

    assert_eq!(
        test_session
            .send_request(Request::Load(Slot::Quick))
            .run_commands(&build_fire_commands(1))
            .drain_errors(),
        ""
    );
    assert!((1..=500_000).contains(&test_session.get_resource::<Events<Damage>>().len()));
    let world = test_session.send_request(Request::Restart).app.world_mut();
    assert!(world.query::<&sim::Arsenal>().single(world).weapons.len() < 9);
}
