//! A save or replay holds everything that play needs, and nothing else.

use std::io::Read;

use rand::Rng;

use super::{
    chunk_file::{ChunkFile, Value},
    *,
};
use crate::store::Records;

fn write_files(root: &Path, files: &[(&str, &[u8])]) {
    for (path, contents) in files {
        fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        fs::write(root.join(path), contents).unwrap();
    }
}

pub(super) fn start_pack_level(pack: &Path, level: &str) -> TestGame {
    let mut sitting = TestGame::start_session_in(
        TestDirectory::new(),
        load_content(&Game::new(), &[pack.into()]),
        |_| {},
    );
    assert_eq!(sitting.start_route(Route::Level(pack.join(level))).drain_errors(), "");
    sitting
}

/// Returns the decompressed parts of a save or replay as lossy text.
pub(super) fn decompress_parts(file: &[u8]) -> String {
    let (mut rest, mut plain) =
        (&file[file.iter().position(|&byte| byte == b'\n').unwrap() + 1..], Vec::new());
    while !rest.is_empty() {
        let end = 20 + u32::from_le_bytes(rest[4..8].try_into().unwrap()) as usize;
        flate2::read::DeflateDecoder::new(&rest[20..end]).read_to_end(&mut plain).unwrap();
        rest = &rest[end..];
    }
    String::from_utf8_lossy(&plain).into()
}

fn encode_png_with_comment(comment: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 1, 1);
    encoder.add_text_chunk("Comment".into(), comment.into()).unwrap();
    encoder.write_header().unwrap().write_image_data(&[200]).unwrap();
    bytes
}

#[test]
fn save_and_replay_omit_paths_comments_and_unused_files() {
    let root = TestDirectory::new();
    let pack = root.resolve_path("private_directory");
    let image = pack.join("art/wall.png");
    let level = format!(
        "# private comment\nname = 'Hall'\nfloor = '{image}'\nceiling = 'moss'\nmap = '''\n111111\n1>poX1\n111111\n'''\n\
         legend.p = {{ actor = 'prop', with.sprite.model = '{image}' }}",
        image = image.display()
    );
    let png = encode_png_with_comment("private author");
    write_files(&pack, &[
        ("art/wall.png", &png),
        ("assets/textures/moss.png", &png),
        ("assets/textures/private_texture.png", &png),
        ("assets/textures/private_recipe.toml", b"extends = 'brick'"),
        ("assets/sounds/private_sound.toml", b"extends = 'bite'"),
        ("assets/sounds/footstep.toml", b"extends = 'bite'\ncaption = 'Squelch'"),
        ("assets/actors/private_base.toml", b"extends = 'guard'\nsenses.sound = 'private_sound'"),
        ("assets/actors/ogre.toml", b"# private comment\nextends = 'private_base'\nsenses.sound = 'bite'\ndrops.actors = ['prize']"),
        ("assets/actors/prize.toml", b"extends = 'coins'"),
        ("assets/weapons/private_weapon.toml", b"extends = 'pistol'"),
        ("assets/legend.toml", b"extends = 'legend'\no.actor = 'ogre'\nq.actor = 'private_base'"),
        ("assets/campaign.toml", b"levels = ['hall', 'private_level']\nending = 'private ending'"),
        ("assets/todo.txt", b"private note"),
        ("levels/private_level.toml", CORRIDOR_LEVEL.as_bytes()),
        ("levels/hall.toml", level.as_bytes()),
        ("outside.toml", level.as_bytes()),
    ]);
    for level in ["levels/hall.toml", "outside.toml"] {
        let mut sitting = start_pack_level(&pack, level);
        let replay = sitting.start_recording();
        let hash = sitting
            .run_commands(&build_fire_commands(90))
            .send_request(Request::Save(Slot::Quick))
            .compute_state_hash();
        let mut sitting = sitting.restart_app();
        for path in [&replay, &sitting.get_slot_path(Slot::Quick)] {
            let text = decompress_parts(&fs::read(path).unwrap());
            assert!(
                ["Hall", "prize", "moss.png", "Squelch"].iter().all(|needed| text.contains(needed))
            );
            assert_eq!(text.find("private").map(|index| &text[index..][..14]), None, "{level}");
        }
        assert_eq!(run_replay_verify(&replay).0, Some(0));
        assert_eq!(
            (sitting.send_request(Request::Continue).compute_state_hash(), sitting.drain_errors()),
            (hash, String::new())
        );
    }
}

#[test]
fn save_and_replay_hold_only_reached_part_of_preset() {
    let root = TestDirectory::new();
    let pack = root.resolve_path("pack");
    let level = "preset = 'siege'\nweapons = ['pistol']\nplayer.arsenal.ammo.bullets = 9\n\
        legend.g.actor = 'guard'\nmap = '''\n111111\n1>.gX1\n111111\n'''";
    let sections = ["easy", "normal", "hard"]
        .map(|it| format!("{it}.actors.guard.drops.actors = ['prize']\n"));
    let preset =
        format!("extends = 'campaign'\nactors.private_actor.light = {{}}\n{}", sections.concat());
    write_files(
        &pack,
        &[
            ("assets/presets/siege.toml", preset.as_bytes()),
            ("assets/presets/private_preset.toml", b""),
            ("assets/actors/private_actor.toml", b"extends = 'guard'"),
            ("assets/actors/prize.toml", b"extends = 'coins'"),
            ("levels/hall.toml", level.as_bytes()),
        ],
    );
    let mut sitting = start_pack_level(&pack, "levels/hall.toml");
    let replay = sitting.start_recording();
    sitting.run_commands(&build_fire_commands(90)).send_request(Request::Save(Slot::Quick));
    let hash = sitting.compute_state_hash();
    let mut sitting = sitting.restart_app();
    fs::remove_dir_all(&pack).unwrap();
    let text = decompress_parts(&fs::read(&replay).unwrap());
    assert!(
        text.contains("actors/prize") && !text.contains("private") && !text.contains("chaplain")
    );
    assert_eq!(run_replay_verify(&replay).0, Some(0));
    assert_eq!(sitting.send_request(Request::Continue).compute_state_hash(), hash);
    assert!(sitting.get_resource::<Stage>().content.rules.infighting);
}

#[test]
fn save_of_level_outside_pack_keeps_its_records_entry() {
    let sitting = TestGame::start_session_with_level(CORRIDOR_LEVEL);
    let route = sitting.get_resource::<Run>().route.clone();
    let mut sitting = sitting.restart_app();
    assert_eq!(
        sitting.send_request(Request::Continue).walk_to_exit().get_resource::<Run>().route,
        route
    );
    let Route::Level(path) = route else { unreachable!() };
    assert!(
        sitting
            .get_resource::<Records>()
            .get_level_record(path.to_str().unwrap(), Difficulty::Hard)
            .is_some()
    );
}

#[test]
fn save_takes_built_in_definitions_from_its_own_file() {
    let mut sitting = TestGame::start_session_with_level(CORRIDOR_LEVEL);
    let path = sitting.send_request(Request::Save(Slot::Quick)).get_slot_path(Slot::Quick);
    let mut save = ChunkFile::from_bytes(&fs::read(&path).unwrap());
    let Value::List(files) = save.get_chunk_mut("PACK").get_or_insert_field("files") else {
        panic!("no file list")
    };
    let key = Value::Text("assets/actors/coins.toml".into());
    let coins =
        files.iter_mut().find_map(|file| (*file.get_or_insert_field("key") == key).then_some(file));
    *coins.unwrap().get_or_insert_field("bytes") = Value::Blob(b"pickup.score = 77".into());
    fs::write(&path, save.to_bytes()).unwrap();
    sitting.send_request(Request::Load(Slot::Quick)).send_request(Request::Restart).walk_to_exit();
    assert_eq!(sim::Carry::of(sitting.app.world_mut()).unwrap().score(), 77);
}

#[test]
fn save_keeps_weapon_carried_from_earlier_level() {
    let pack = TestDirectory::new();
    write_files(
        pack.get_root(),
        &[
            ("assets/weapons/crossbow.toml", b"extends = 'pistol'\ndamage = 99"),
            ("assets/campaign.toml", b"levels = ['one', 'two']"),
            ("levels/one.toml", format!("weapons = ['crossbow']\n{CORRIDOR_LEVEL}").as_bytes()),
            ("levels/two.toml", CORRIDOR_LEVEL.as_bytes()),
        ],
    );
    let mut sitting = start_pack_level(pack.get_root(), "levels/one.toml");
    sitting.walk_to_exit().send_request(Request::Next);
    let mut sitting = sitting.restart_app();
    assert_eq!(
        *sitting
            .send_request(Request::Continue)
            .get_resource::<Stage>()
            .content
            .weapons
            .get("crossbow")
            .unwrap()
            .damage,
        99
    );
}

#[test]
fn load_names_omitted_file_that_is_missing_or_changed() {
    let build_wav = |seed| {
        let mut samples = vec![0; 17 << 20];
        ChaCha8Rng::seed_from_u64(seed).fill_bytes(&mut samples);
        let length = samples.len() as u32;
        let format = b"WAVEfmt \x10\0\0\0\x01\0\x01\0\xc0\x5d\0\0\x80\xbb\0\0\x02\0\x10\0data";
        [&b"RIFF"[..], &(length + 36).to_le_bytes(), format, &length.to_le_bytes(), &samples]
            .concat()
    };
    let (pack, key) = (TestDirectory::new(), "assets/sounds/overture.wav");
    let level = format!("music = 'overture'\n{CORRIDOR_LEVEL}");
    write_files(pack.get_root(), &[(key, &build_wav(1)), ("levels/hall.toml", level.as_bytes())]);
    let mut home = start_pack_level(pack.get_root(), "levels/hall.toml").quit_app();
    for (seed, expected) in [(Some(1), ""), (Some(2), "has changed"), (None, "is missing")] {
        seed.inspect(|&seed| write_files(pack.get_root(), &[(key, &build_wav(seed))]));
        let packs = Vec::from_iter(seed.map(|_| pack.get_root().to_owned()));
        let mut sitting =
            TestGame::start_session_in(home, load_content(&Game::new(), &packs), |_| {});
        let errors = sitting.send_request(Request::Continue).walk_to_exit().drain_errors();
        assert_eq!(errors.contains(key), !expected.is_empty(), "{errors}");
        assert!(errors.contains(expected), "{errors}");
        home = sitting.quit_app();
    }
}
