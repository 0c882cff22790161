//! Tests that art within the limits fits in memory, and that recipes count against the limits.
#![cfg(target_os = "linux")]

use super::limits::{assert_check_fails, assert_check_passes};
use crate::support::{ROOM_LEVEL, TestDirectory, encode_solid_png};

#[test]
fn largest_level_images_textures_and_models_fit_in_1_gb_together() {
    let mut level = "map = '''\n1123411\n1>abcd1\n1....X1\n1567811\n'''\n[legend]\n".to_owned();
    let (pack, png) = (TestDirectory::new(), encode_solid_png(4096, 4096, [7; 3]));
    for (index, symbol) in (1..).zip("abcd".chars()) {
        for directory in ["levels", "assets/textures", "assets/models"] {
            pack.write_file(&format!("{directory}/{symbol}.png"), &png);
        }
        level += &format!("{index}.wall = '{symbol}.png'\n{}.wall = '{symbol}'\n", index + 4);
        level += &format!("{symbol} = {{ actor = 'prop', with.sprite.model = '{symbol}' }}\n");
    }
    pack.write_file("levels/hall.toml", level);
    let output =
        pack.run_cli_in_shell("ulimit -d 1000000", &["shot", "levels/hall.toml", "-o", "view.png"]);
    assert_eq!(output.exit_code, Some(0), "{output:?}");
}

#[test]
fn recipes_and_images_share_pixel_limit() {
    let frames = format!("[{}]", "{},".repeat(28));
    let model = format!("camera.size = [512, 512]\nanimations.idle.frames = {frames}");
    let texture = "size = [512, 512]\nframes = 28\nlayers.base.ramp = 'iron'";
    for (kind, recipe) in [("texture", texture), ("model", &model)] {
        let pack = TestDirectory::with_file("levels/a.toml", ROOM_LEVEL);
        for index in 0..9 {
            pack.write_file(&format!("assets/{kind}s/{index}.toml"), recipe);
        }
        assert_check_passes(&pack, ".");
        let message = format!("{kind} images and recipes exceed the limit of 64 megapixels");
        pack.write_file(&format!("assets/{kind}s/extra.png"), encode_solid_png(1024, 1025, [7; 3]));
        assert_check_fails(&pack, ".", &message);
        std::fs::remove_file(pack.resolve_path(format!("assets/{kind}s/extra.png"))).unwrap();
        assert_check_fails(
            pack.write_file(&format!("assets/{kind}s/9.toml"), recipe),
            ".",
            &message,
        );
    }
}

#[test]
fn tiny_frames_count_as_32_by_32_pixels() {
    let (pack, png) =
        (TestDirectory::with_file("levels/a.toml", ROOM_LEVEL), encode_solid_png(4096, 8, [7; 3]));
    for index in 0..3 {
        pack.write_file(&format!("assets/models/{index}.4096x8.png"), &png);
    }
    assert_check_fails(&pack, ".", "limit of 64 megapixels");
}
