//! Tests of the cub3D importer and the format variants that it accepts.

use super::samples::*;
use crate::{
    Game,
    content::{Level, Paint, Structure},
    diagnostic::Report,
    grid::Cell,
    support::{assert_contains_all, encode_solid_png},
};

const ROOM: &str = "11111\n10001\n10N01\n10001\n11111\n";

fn load_cub_map(map: &str) -> Level {
    load_valid_level(&create_fixture_directory(), "a.cub", format!("{CUB_HEADER}{map}"))
}

fn get_start_pose(level: &Level) -> (Cell, f32) {
    (level.start.cell(), level.start.angle.degrees())
}

#[test]
fn cub_import_renders_wall_texture_per_direction_without_fog() {
    let test_directory = create_fixture_directory();
    test_directory.write_file("a.cub", format!("{CUB_HEADER}{ROOM}"));
    for (angle, expected_colour) in [("270", RED), ("90", GREEN), ("180", BLUE), ("0", YELLOW)] {
        let image = render_screenshot(&test_directory, "a.cub", angle);
        assert_eq!(
            [0, 1, 2].map(|channel| image[(40, 25)][channel] > 100),
            expected_colour.map(|value| value > 0),
            "{angle}"
        );
        assert_eq!(image[(40, 49)].0, [10, 20, 30, 255]);
        assert_eq!(image[(40, 0)].0, [40, 50, 60, 255]);
    }
}

#[test]
fn cub_import_preserves_indent_and_expands_tabs_to_four_columns() {
    assert_eq!(get_start_pose(&load_cub_map("  111\n  1W1\n  111")), (Cell::new(3, 1), 180.0));
    assert_eq!(get_start_pose(&load_cub_map("\t111\n    1S1\n  \t111")), (Cell::new(5, 1), 90.0));
}

#[test]
fn cub_import_reports_leak_only_when_reachable() {
    // Uneven row lengths, missing corners, and unreachable floor on the border.
    load_cub_map(" 111\n1E00111\n 110001 00\n   111");
    let enclosed = load_cub_map("11111\n10001\n10 N1\n10001\n11111");
    assert!(matches!(enclosed.kind(Cell::new(2, 2)).structure, Structure::Wall(_)));

    for (map, location) in [
        ("1111\n1N00\n1111", ":9:4:"),
        ("1111\n1N01\n1 11", ":9:2:"),
        ("111\n1N1\n\n111", ":9:2:"),
        ("111\n1ND\n111", ":9:3:"),
    ] {
        assert_contains_all(
            &get_load_errors(&create_fixture_directory(), "a.cub", format!("{CUB_HEADER}{map}")),
            &[location, "the map is open"],
        );
    }
}

#[test]
fn cub_import_accepts_legacy_spaced_map_with_sprite() {
    let text = format!(
        "R 99999999999999999999 -1\nS art/ghost.xpm\n{CUB_HEADER}1 1 1 1\n1 S 2 1\n1 1 1 1"
    );
    let test_directory = create_fixture_directory();
    test_directory.write_file(
        "art/ghost.xpm",
        build_xpm("black")
            .replace("\"3 2 1 1\",", "\"3 2 2 1\", \"b c white\",")
            .replace("aaa", "aba"),
    );
    let level = load_valid_level(&test_directory, "a.cub", &text);
    assert_eq!((level.width(), get_start_pose(&level)), (4, (Cell::new(1, 1), 90.0)));
    assert_eq!(
        level
            .source_map
            .locate_cell(Cell::new(2, 1))
            .map(|location| (location.line, location.column)),
        Some((11, 5))
    );
    let image = render_screenshot(&test_directory, "a.cub", "0");
    assert_eq!(image[(40, 25)].0, [255; 4], "expected the sprite's white pixel");
    assert_eq!(
        image[(23, 25)].0,
        [255, 255, 0, 255],
        "expected the wall behind the sprite's black pixel"
    );
}

#[test]
fn cub_door_opens_on_use_and_has_header_texture() {
    for (key, symbol) in [("D", "D"), ("DR", "A")] {
        let text = format!("{key} art/blue.png\n{CUB_HEADER}111111\n1E{symbol}001\n111111");
        let level = load_valid_level(&create_fixture_directory(), "a.cub", text);
        assert_eq!(
            sample_centre_colour(&level, level.kind(Cell::new(2, 1)).structure.faces()[0]),
            BLUE
        );
        let mut scene = start_scene(level);
        assert!(scene.walk(1.5).pose().position.x < 2.5);
        assert!(scene.interact().walk(2.5).pose().position.x > 3.0);
    }
}

#[test]
fn cub_import_accepts_floor_and_ceiling_textures() {
    let textured_header =
        CUB_HEADER.replace("10,20,30", "art/red.xpm").replace("40,50,60", "./art/blue.png");
    for header in [
        textured_header,
        format!("FL art/red.xpm\nCE art/blue.png\n{CUB_HEADER}"),
        format!("FT art/red.xpm\nCE art/blue.png\n{CUB_HEADER}"),
    ] {
        let level = load_valid_level(&create_fixture_directory(), "a.cub", header + ROOM);
        assert_eq!(
            [&level.draft.floor, &level.draft.ceiling]
                .map(|paint| sample_centre_colour(&level, paint)),
            [RED, BLUE]
        );
    }
}

#[test]
fn cub_import_warns_once_per_unknown_key_or_symbol() {
    let text = format!(
        "# mine\nG a.xpm\nG b.xpm\n3 ./c.xpm\n{CUB_HEADER}DARK 1\n1111111\n1Nee0n7\n1111111"
    );
    let (level, report) = write_and_load_level(&create_fixture_directory(), "a.cub", text);
    let level = level.unwrap();
    assert_eq!(report.0.len(), 6, "{report}");
    assert_contains_all(
        &report.to_string(),
        &[
            ":2:1: unknown key `G`",
            "key `3`",
            "key `DARK`",
            ":14:3: unknown symbol `e`",
            "`7`, which is treated as a wall",
        ],
    );
    assert_eq!((level.height(), &level.kind(Cell::new(5, 1)).structure), (3, &Structure::Floor));
}

#[test]
fn cub_import_reports_all_errors_with_locations() {
    let header = CUB_HEADER.replace("10,20,30", "10, 256,30").replace("40,50,60", "40,5o,60");
    let errors = get_load_errors(
        &create_fixture_directory(),
        "a.cub",
        format!("{header}NO b.xpm\n1111\n1NS0\n1111"),
    );
    assert_contains_all(
        &errors,
        &[
            ":5:7: the `F` colour is out of range",
            ":6:6: the `C` colour is malformed",
            ":8:1: `NO` is given twice",
            ":10:3: the map has more than one start",
            ":10:4: the map is open",
        ],
    );

    for colour in ["", "1,2", "1,2,3,", "1,,3", "1 2 3", "-1,2,3", "1,2.5,3", "red", "1,2,3 4"] {
        assert_contains_all(
            &get_load_errors(
                &create_fixture_directory(),
                "a.cub",
                CUB_HEADER.replace("10,20,30", colour) + ROOM,
            ),
            &["`F` colour"],
        );
    }
    for (text, expected_message) in
        [("", "no map"), (CUB_HEADER, "no map"), ("111\n101\n111", "no start")]
    {
        assert_contains_all(
            &get_load_errors(&create_fixture_directory(), "a.cub", text),
            &[expected_message],
        );
    }
}

#[test]
fn cub_texture_lookup_searches_four_parents_then_uses_placeholder() {
    let (test_directory, text) = (create_fixture_directory(), format!("{CUB_HEADER}{ROOM}"));
    assert_eq!(load_valid_level(&test_directory, "1/2/3/4/a.cub", &text).images.len(), 4);
    let (level, report) = write_and_load_level(&test_directory, "1/2/3/4/5/a.cub", &text);
    assert!(matches!(level.unwrap().kind(Cell::default()).structure.faces()[0], Paint::Texture(_)));
    assert_contains_all(&report.to_string(), &[":1:4: cannot find the image `./art/red.xpm`"]);

    test_directory
        .write_file("art/red.xpm", "")
        .write_file("art/green.xpm", build_xpm("no_such colour"));
    let (level, report) = write_and_load_level(
        test_directory.write_file("art/blue.png", encode_solid_png(4097, 1, BLUE)),
        "a.cub",
        &text,
    );
    assert_eq!((level.unwrap().images.len(), report.0.len()), (1, 3));
    assert_contains_all(&report.to_string(), &["it is not a PNG", "nosuchcolour", "4096x4096"]);
}

#[test]
fn xpm_decoder_accepts_exporter_variants() {
    let baseline = build_xpm("#FF0000");
    let variants = [
        baseline.replace('\n', "\r\n"),
        format!("\u{feff}{baseline}"),
        baseline.replace("wall[]", "my wall (1)[]"),
        baseline.replace("\"\n}", "\",\n}").replace("{\n", "{\n/* \"columns\" rows */\n"),
        baseline.replace("\"3 2 1 1\",", "\"3 2 2 1 \",\n\"  c #None\","),
        build_xpm("#FFFF00000000 m black"),
        build_xpm("Red 1"),
    ];
    let test_directory = create_fixture_directory();
    for text in variants {
        let level = load_valid_level(
            test_directory.write_file("art/red.xpm", &text),
            "a.cub",
            format!("{CUB_HEADER}{ROOM}"),
        );
        assert_eq!(
            sample_centre_colour(&level, level.kind(Cell::default()).structure.faces()[1]),
            RED,
            "{text}"
        );
    }
}

#[test]
fn cub_import_ignores_encoding_and_whitespace_differences() {
    let (test_directory, text) = (create_fixture_directory(), format!("{CUB_HEADER}{ROOM}"));
    let expected = load_valid_level(&test_directory, "a.cub", &text);
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    test_directory.write_file("mes cartes/é è/red.xpm", build_xpm("red"));
    let variants: [Vec<u8>; 9] = [
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        format!("\u{feff}{text}").into(),
        utf16,
        text.replace('\n', " \t\n").into(),
        text.replace('/', "\\").trim_end().into(),
        text.replace(' ', "\t").replace(',', " , ").replace("NO", "  NO").into(),
        text.replace("./art/red", "é è/red").replace("F ", "F").into(),
        format!("\n\n{ROOM}{CUB_HEADER}").into(),
    ];
    for bytes in variants {
        let level = load_valid_level(&test_directory, "mes cartes/a.CUB", &bytes);
        assert_eq!((&level.draft, &level.images), (&expected.draft, &expected.images));
    }
}

#[test]
fn cub_import_loads_embedded_level() {
    let game = Game::new()
        .with_file("levels/yard.cub", format!("{CUB_HEADER}{ROOM}"))
        .with_file("art/red.xpm", build_xpm("red"));
    let mut report = Report::default();
    let level =
        Level::load_by_path_or_name("yard".as_ref(), &game.content(&[], &mut report), &mut report)
            .unwrap();
    assert_eq!(level.images.keys().collect::<Vec<_>>(), ["red.png"]);
}
