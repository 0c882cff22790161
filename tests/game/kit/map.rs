//! `raykeep map`.

use image::RgbaImage;

use crate::support::{ROOM_LEVEL, TestDirectory, assert_contains_all};

const START_COLOUR: [u8; 4] = [0x68, 0xe8, 0x78, 255];
const ERROR_COLOUR: [u8; 4] = [0xe8, 0x48, 0x40, 255];

/// Runs `raykeep map` on a corridor made of `row`, and returns the image and stderr.
fn render_corridor_map(row: &str) -> (RgbaImage, String) {
    let wall = "1".repeat(row.len());
    let directory =
        TestDirectory::with_file("level.toml", format!("map = '''\n{wall}\n{row}\n{wall}\n'''"));
    let output = directory.run_cli(&["map", "level.toml", "-o", "map.png"]);
    assert_eq!(output.exit_code, Some(0), "{output:?}");
    (image::open(directory.resolve_path("map.png")).unwrap().into_rgba8(), output.stderr)
}

/// Returns whether cell `x` of the corridor contains a pixel of `colour`.
fn cell_contains_colour(map_image: &RgbaImage, x: u32, colour: [u8; 4]) -> bool {
    let cell = image::imageops::crop_imm(map_image, 60 + x * 48, 60 + 48, 48, 48).to_image();
    cell.pixels().any(|pixel| pixel.0 == colour)
}

#[test]
fn map_draws_route_from_start_to_exit_only() {
    let (map_image, stderr) = render_corridor_map("1>....X..1");
    assert_eq!(stderr, "");
    assert!(
        (1..6).all(|x| cell_contains_colour(&map_image, x, START_COLOUR))
            && !cell_contains_colour(&map_image, 8, START_COLOUR)
    );
    assert!(!cell_contains_colour(&map_image, 6, ERROR_COLOUR));
}

#[test]
fn map_marks_unreachable_exit() {
    let (map_image, stderr) = render_corridor_map("1>..1.X..1");
    assert_contains_all(&stderr, &["the exit cannot be reached"]);
    assert!(
        cell_contains_colour(&map_image, 6, ERROR_COLOUR)
            && !cell_contains_colour(&map_image, 3, START_COLOUR)
    );
}

#[test]
fn map_rejects_level_file_as_output_path() {
    let directory = TestDirectory::with_file("room.toml", ROOM_LEVEL);
    assert_eq!(directory.run_cli(&["map", "room.toml", "-o", "room.toml"]).exit_code, Some(1));
    assert_eq!(std::fs::read_to_string(directory.resolve_path("room.toml")).unwrap(), ROOM_LEVEL);
}

#[test]
fn map_marks_ledges_but_not_steps() {
    const LEDGE_COLOUR: [u8; 4] = [0xff, 0x90, 0x30, 255];
    let level = "map = '''\n1111111\n1>ac.X1\n1111111\n'''\nceiling_height = 2\n\
        legend.a.floor_height = 0.25\nlegend.c.floor_height = 0.5";
    let directory = TestDirectory::with_file("level.toml", level);
    assert_eq!(directory.run_cli(&["map", "level.toml", "-o", "map.png"]).exit_code, Some(0));
    let map_image = image::open(directory.resolve_path("map.png")).unwrap().into_rgba8();
    let ledge_columns = (1..6).filter(|&x| cell_contains_colour(&map_image, x, LEDGE_COLOUR));
    assert_eq!(ledge_columns.collect::<Vec<_>>(), [3]);
}
