//! Images and sprite sheets survive saves and replays.

use image::{Rgba, RgbaImage};
use rand::{Rng, SeedableRng};

use super::{
    contents::{decompress_parts, start_pack_level},
    *,
};
use crate::{content::encode_png, sim::Setup};

const JPEG: &[u8] = include_bytes!("../../content/tests/samples/rotated.jpg");
const GIF: &[u8] = include_bytes!("../../content/tests/samples/animated.gif");

fn encode_noise(side: u32) -> Vec<u8> {
    let mut image = RgbaImage::new(side, side);
    rand_chacha::ChaCha8Rng::seed_from_u64(1).fill_bytes(&mut image);
    encode_png(&image)
}

/// Saves `game`, and loads the save in a new session in which its pack is not installed.
fn load_without_pack(mut game: TestGame) -> TestGame {
    game.send_request(Request::Save(Slot::Quick));
    let mut game = game.restart_app();
    game.send_request(Request::Load(Slot::Quick));
    game
}

#[test]
fn save_and_replay_keep_images_and_layouts_without_metadata() {
    let level = "floor = 'floor.gif'\nceiling = 'photo'\nmap = '''\n111111\n1>pqX2\n111111\n'''\n[legend]\n\
        2.wall = 'wall.jpg'\np = { actor = 'prop', with.sprite.model = 'imp' }\n\
        q = { actor = 'prop', with.sprite.model = 'totem.1x3.png' }";
    let totem = RgbaImage::from_fn(2, 3, |x, _| Rgba([255, 255 * x as u8, 255, 255]));
    let pack = TestDirectory::with_file("levels/hall.toml", level);
    pack.write_file("levels/floor.gif", GIF)
        .write_file("levels/wall.jpg", JPEG)
        .write_file("levels/totem.1x3.png", encode_png(&totem))
        .write_file("assets/textures/photo.jpg", JPEG)
        .write_file("assets/models/atlas.jpg", JPEG)
        .write_file(
            "assets/models/private.sheet.toml",
            "image = 'atlas.jpg'\ncell = [16, 8]\ncells = [0]",
        )
        .write_file(
            "assets/models/imp.sheet.toml",
            "# private\nextends = 'private'\ncells = [3, 1]",
        );
    let mut game = start_pack_level(pack.get_root(), "levels/hall.toml");
    let describe_art = |game: &TestGame| {
        let Setup { content, level, .. } = &**game.get_resource::<Stage>();
        let render = |model, frame, view| {
            level.find_figure(model, content).unwrap().nearest("idle").unwrap().image(frame, view)
        };
        let sheets = ["floor.gif", "wall.jpg"].map(|path| level.images[path].clone());
        (
            sheets,
            content.textures.get("photo").unwrap().render_frames(),
            render("imp", 1, 0),
            render("totem.1x3.png", 0, 3),
        )
    };
    let (expected, replay) = (describe_art(&game), game.start_recording());
    assert_eq!(expected.3.pixels().map(|pixel| pixel[3]).collect::<Vec<_>>(), [255, 0]);
    game.run_commands(&build_fire_commands(5));
    drop(pack);

    let mut game = load_without_pack(game);
    assert_eq!(game.drain_errors(), "");
    assert!(describe_art(&game) == expected);
    for path in [&replay, &game.get_slot_path(Slot::Quick)] {
        assert!(!decompress_parts(&fs::read(path).unwrap()).contains("private"));
    }
    assert_eq!(run_replay_verify(&replay).0, Some(0));
}

#[test]
fn save_reduces_level_images_that_do_not_fit() {
    let pack = TestDirectory::with_file(
        "levels/hall.toml",
        format!("floor = 'noise.png'\nceiling = 'small.png'\n{CORRIDOR_LEVEL}"),
    );
    pack.write_file("levels/noise.png", encode_noise(2048))
        .write_file("levels/small.png", encode_noise(64));
    let mut game = load_without_pack(start_pack_level(pack.get_root(), "levels/hall.toml"));
    assert_eq!(game.drain_errors(), "");
    let images = &game.get_resource::<Stage>().level.images;
    assert_eq!(
        ["noise.png", "small.png"].map(|path| images[path].get_frame(0, 0).width()),
        [1024, 64]
    );
}

#[test]
fn save_uses_placeholder_for_layout_whose_image_is_missing() {
    let level = "map = '''\n11111\n1>pX1\n11111\n'''\nlegend.p = { actor = 'prop', with.sprite.model = 'imp' }";
    let pack = TestDirectory::with_file("levels/hall.toml", level);
    pack.write_file("assets/models/imp.png", encode_noise(2100))
        .write_file("assets/models/imp.sheet.toml", "cell = 8\ncells = [0]");
    let game = load_without_pack(start_pack_level(pack.get_root(), "levels/hall.toml"));
    let models = &game.get_resource::<Stage>().content.models;
    let [actual, expected] =
        ["imp", "crate"].map(|name| models.get(name).unwrap().render_portrait());
    assert!(actual == expected);
}
