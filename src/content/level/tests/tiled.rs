//! Tests of the Tiled importer.

use super::samples::*;
use crate::{
    content::{Difficulty, Level, Opens, Paint, Structure},
    grid::Cell,
    sim::{Health, Look, Patrol},
    support::{assert_contains_all, encode_solid_png},
};

fn load_tmx_map(text: &str) -> Level {
    load_valid_level(&create_fixture_directory(), "a.tmx", text)
}

fn get_corridor_structure(level: &Level, x: i32) -> &Structure {
    &level.kind(Cell::new(x, 1)).structure
}

#[test]
fn tmx_layers_define_walls_floors_and_ceilings_from_tile_images() {
    let empty_tiles = CORRIDOR_WALLS.replace('1', "0");
    let single_tile_data =
        |tile: &str| CORRIDOR_WALLS.replace("1,0,0", "0,T,0").replace('1', "0").replace('T', tile);
    let layers = [
        build_layer_xml(1, "WALLS", CORRIDOR_WALLS),
        build_layer_xml(2, "my floor", &CORRIDOR_WALLS.replace('0', "3")),
        build_layer_xml(3, "Floor 2", &single_tile_data("4")),
        build_layer_xml(4, "Ceilings", &single_tile_data("2")),
        build_layer_xml(5, "walls_above", &empty_tiles),
    ];
    let level = load_tmx_map(&build_tmx(
        &format!("<group id=\"6\" visible=\"0\">{}</group>", layers.concat()),
        START_OBJECT,
    ));
    let (first, second) = (level.kind(Cell::new(1, 1)), level.kind(Cell::new(2, 1)));
    let paints =
        [get_corridor_structure(&level, 0).faces()[0], &first.floor, &first.ceiling, &second.floor];
    assert_eq!(paints.map(|paint| sample_centre_colour(&level, paint)), [RED, YELLOW, GREEN, BLUE]);
    assert_eq!(second.ceiling, level.draft.ceiling);
    assert!(level.images.values().all(|sheet| sheet.get_frame(0, 0).dimensions() == (8, 8)
        && sheet.get_frame(0, 0).pixels().all(|pixel| pixel.0 != [255; 4])));
}

#[test]
fn tmx_flip_flags_flip_tile_textures() {
    let [flip_horizontal, flip_vertical, flip_diagonal] = [1u32 << 31, 1 << 30, 1 << 29];
    for (flags, black_pixel) in [
        (0, (0, 0)),
        (flip_horizontal, (7, 0)),
        (flip_vertical, (0, 7)),
        (flip_diagonal | flip_horizontal, (7, 0)),
    ] {
        let level = load_tmx_map(&build_tmx(
            &build_layer_xml(1, "Walls", &CORRIDOR_WALLS.replace('1', &(4 | flags).to_string())),
            START_OBJECT,
        ));
        assert_eq!(
            level.images.values().next().unwrap().get_frame(0, 0)[black_pixel].0,
            [0, 0, 0, 255]
        );
    }
}

#[test]
fn tmx_import_accepts_image_collection_animated_and_sky_tiles() {
    let test_directory = create_fixture_directory();
    test_directory.write_file("art/set.tsx", r#"<tileset name="set" tilewidth="8" tileheight="8" tilecount="3" columns="0">
        <tile id="0"><image source="blue.png" width="5" height="7"/><animation><frame tileid="0" duration="375"/><frame tileid="1" duration="125"/></animation></tile>
        <tile id="1"><image source="red.png" width="5" height="7"/></tile>
        <tile id="7" class="Sky"><image source="red.png" width="5" height="7"/></tile></tileset>"#);
    let layers = build_layer_xml(1, "Walls", CORRIDOR_WALLS)
        + &build_layer_xml(2, "Ceiling", &CORRIDOR_WALLS.replace('0', "8"));
    let level = load_valid_level(
        test_directory.write_file("art/red.png", encode_solid_png(5, 7, RED)),
        "a.tmx",
        build_tmx(&layers, START_OBJECT),
    );
    let red_channels: Vec<u8> = level.images["set_0.4x1.png"]
        .get_front_frames()
        .iter()
        .map(|frame| frame[(0, 0)][0])
        .collect();
    assert_eq!(red_channels, [0, 0, 0, 255]);
    assert_eq!(level.kind(Cell::new(1, 1)).ceiling, Paint::Sky);
}

#[test]
fn tmx_import_produces_same_level_for_every_encoding() {
    let (test_directory, text) = (create_fixture_directory(), build_corridor_tmx(""));
    let expected = load_valid_level(&test_directory, "a.tmx", &text);
    test_directory
        .write_file("art é/my set.tsx", TILESET.replace("sheet.png", "..\\art\\sheet.png"));
    let variants = [
        build_infinite_tmx(),
        format!("\u{feff}{}", text.replace('\n', " \r\n")),
        text.replace("art/set.tsx", "art é\\my set.tsx"),
        text.replace("<map", "<!DOCTYPE map SYSTEM \"map.dtd\">\n<!-- <map> -->\n<map").replace("\"start\"", "'START'"),
        text.replace("<tileset", "<properties><property name=\"ambient\" type=\"color\" value=\"\"/></properties><tileset"),
    ];
    for text in build_encoded_variants().into_iter().chain(variants) {
        let level = load_valid_level(&test_directory, "a.TMX", &text);
        assert_eq!((&level.draft, &level.images), (&expected.draft, &expected.images));
    }
}

#[test]
fn tmx_objects_define_start_and_actors_with_overrides() {
    let guard =
        build_properties_xml(&[("Health.Points", "7"), ("facing", "North"), ("from", "hard")]);
    let objects = format!(
        r#"<object id="2" class="Guard" x="16" y="8" width="8" height="8">{guard}</object>
        <object id="3" name="Gold Key" x="30" y="8.5" rotation="90"/>
        <object id="4" gid="4" x="32" y="16" width="8" height="8"/>
        <object id="5" name="note" x="1" y="1"><text>Mind the gap</text></object>"#
    );
    let level = load_tmx_map(&build_corridor_tmx(&objects));
    let actual = level.spawns.iter().map(|spawn| {
        (&*spawn.actor.name, spawn.pose.position.to_array(), spawn.pose.angle.degrees(), spawn.from)
    });
    let expected = [
        ("guard", [2.5, 1.5], 270.0, Difficulty::Hard),
        ("gold_key", [3.75, 1.5], 90.0, Difficulty::Easy),
        ("prop", [4.5, 1.5], 0.0, Difficulty::Easy),
    ];
    assert_eq!(actual.collect::<Vec<_>>(), expected);
    assert_eq!(*level.spawns[0].actor.get::<Health>().unwrap().points, 7);
    let sprite_paint = Paint::Image(level.spawns[2].actor.get::<Look>().unwrap().model.clone());
    assert_eq!(sample_centre_colour(&level, &sprite_paint), YELLOW);
}

#[test]
fn tmx_tiles_and_objects_define_doors_and_push_walls() {
    let objects = format!(
        r#"{START_OBJECT}<object id="2" type="door" x="28" y="12">{}</object><object id="3" type="PushWall" x="44" y="12"/>"#,
        build_properties_xml(&[("key", "Gold")])
    );
    let level = load_tmx_map(&build_tmx(
        &build_layer_xml(1, "Walls", &CORRIDOR_WALLS.replace("0,0,0,0,0", "0,2,0,0,3")),
        &objects,
    ));
    let (Structure::Door(tile), Structure::Door(object), Structure::PushWall(faces)) = (
        get_corridor_structure(&level, 2),
        get_corridor_structure(&level, 3),
        get_corridor_structure(&level, 5),
    ) else {
        panic!("{}", level.draft.to_toml());
    };
    assert_eq!((tile.opens, sample_centre_colour(&level, &tile.panel)), (Opens::Use, GREEN));
    assert_eq!(
        (object.key.as_deref(), object.panel.to_string()),
        (Some("gold"), "door_gold".into())
    );
    assert_eq!(sample_centre_colour(&level, &faces[0]), BLUE);
}

#[test]
fn tmx_patrol_resolves_path_by_id_name_or_own_shape() {
    let line = r#"x="28" y="12"><polyline points="0,0 8,0 16,1"/></object>"#;
    let path = format!(r#"<object id="9" name="Beat" {line}"#);
    let guard = |children: &str| {
        format!(r#"<object id="2" type="guard" x="28" y="12">{children}</object>{path}"#)
    };
    let referenced_by_id =
        guard(r#"<properties><property name="path" type="object" value="9"/></properties>"#);
    for objects in [
        referenced_by_id,
        guard(&build_properties_xml(&[("path", "beat")])),
        format!(r#"<object id="2" type="guard" {line}"#),
    ] {
        let level = load_tmx_map(&build_corridor_tmx(&objects));
        assert_eq!(
            level.spawns[0].actor.get::<Patrol>().unwrap().points,
            [3, 4, 5, 4].map(|x| Cell::new(x, 1))
        );
    }
}

#[test]
fn tmx_import_applies_templates_and_map_properties() {
    let test_directory = create_fixture_directory();
    test_directory.write_file(
        "art/dog.tx",
        r#"<template><object type="hound" width="8" height="8"/></template>"#,
    );
    let settings = build_properties_xml(&[
        ("Name", "1984"),
        ("fog", "3"),
        ("weapons", "Knife, shotgun"),
        ("floor", "art\\blue.png"),
    ]);
    let text = build_corridor_tmx(r#"<object id="2" template="art/dog.tx" x="32" y="8"/>"#);
    let level = load_valid_level(
        &test_directory,
        "a.tmx",
        text.replace("<tileset", &format!("{settings}<tileset")),
    );
    assert_eq!(
        (&*level.spawns[0].actor.name, level.spawns[0].pose.cell()),
        ("hound", Cell::new(4, 1))
    );
    assert_eq!(
        (&*level.draft.name, *level.draft.fog, sample_centre_colour(&level, &level.draft.floor)),
        ("1984", 3.0, BLUE)
    );
    assert_eq!(level.draft.weapons.unwrap(), ["knife", "shotgun"]);
}

#[test]
fn tmx_errors_identify_layer_and_cell_or_object() {
    let objects = format!(
        "<object id=\"2\" type=\"gaurd\" x=\"20\" y=\"12\"/>\n<object id=\"3\" type=\"hound\" x=\"4\" y=\"4\"/>\n\
        <object id=\"4\" type=\"lamp\" x=\"1e30\" y=\"4\"/>\n<object id=\"5\" name=\"Bob\" type=\"guard\" x=\"20\" y=\"12\">{}</object>",
        build_properties_xml(&[("helth.points", "1")])
    );
    let text = build_corridor_tmx(&objects).replace("0,0,1,\n1,1,1", "0,0,0,\n1,9,1");
    assert_contains_all(
        &get_load_errors(&create_fixture_directory(), "a.tmx", text),
        &[
            ":13:1: object 2 `gaurd`: unknown class `gaurd` (did you mean `guard`?)",
            ":14:1: object 3 `hound`: the hound is in cell (0, 0), which is not floor",
            "object 4 `lamp`: this object is outside the map",
            "object 5 `Bob`: unknown component `helth`",
            ":4:2: layer `Walls`, cell (1, 2): the tileset `set` has no tile 8",
            "layer `Walls`, cell (6, 1): the map is open",
        ],
    );
    let unsealed_map = build_infinite_tmx().replace("0,0,1,", "0,0,0,");
    assert_contains_all(
        &get_load_errors(&create_fixture_directory(), "a.tmx", unsealed_map),
        &["cell (-14, 101): the map is open"],
    );
}

#[test]
fn tmx_import_rejects_invalid_map_with_specific_error() {
    let text = build_corridor_tmx("");
    for (text, expected_message) in [
        (text.replace(START_OBJECT, ""), "the map has no start"),
        (build_corridor_tmx(&START_OBJECT.replace("12\" y", "20\" y")), "more than one start"),
        (text.replace("Walls", "Tile Layer 1"), "no layer of walls"),
        (text.replace("orthogonal", "isometric"), "needs an orthogonal grid"),
        (text.replace("art/set", "gone"), "gone.tsx: cannot read this file"),
        (text.replace("1,0,0,", "1,0,"), "20 tiles for 21 cells"),
        (text.replace("</map>", ""), "`<map>` is never closed"),
        ("map".into(), "not a Tiled XML or JSON file"),
    ] {
        assert_contains_all(
            &get_load_errors(&create_fixture_directory(), "a.tmx", text),
            &[expected_message],
        );
    }
}
