//! Tests of the LDtk importer.

use serde_json::{Value, json};

use super::{editor_samples::*, samples::*};
use crate::{
    content::{Level, Paint, Structure},
    grid::Cell,
    sim::{Health, Patrol},
    support::{TestDirectory, assert_contains_all},
};

fn load_project(project: &Value) -> Level {
    load_valid_level(&create_fixture_directory(), "a.ldtk", project.to_string())
}

fn build_project(corridor: [u32; 5], layers: &[Value], entities: &[Value]) -> Value {
    build_ldtk_project(&[build_ldtk_level("Great_hall", corridor, layers, entities)])
}

/// Builds a project with auto-layer tiles, a tile layer, and fields of most types.
pub(super) fn build_populated_project() -> Value {
    let guard = build_ldtk_entity(
        "Enemy",
        2,
        &[
            ("type", "LocalEnum.Enemy", json!("Guard")),
            ("Health_points", "Int", json!(7)),
            ("drops_actors", "Array<LocalEnum.Item>", json!(["GoldKey", null])),
            ("facing", "LocalEnum.Side", json!(null)),
            ("path", "Array<Point>", json!([{"cx": 3, "cy": 1}, {"cx": 4, "cy": 1}])),
        ],
    );
    let blue_tile = json!({"tilesetUid": 1, "x": 1, "y": 11, "w": 8, "h": 8});
    let door = build_ldtk_entity(
        "Door",
        5,
        &[("key", "String", json!("gold")), ("jamb", "Tile", blue_tile)],
    );
    let layers = [
        build_ldtk_layer(
            "Tops",
            "AutoLayer",
            "autoLayerTiles",
            [build_ldtk_tile(2, 0, 8), build_ldtk_tile(1, 12, 8)],
        ),
        build_ldtk_layer("Ceiling", "Tiles", "gridTiles", [build_ldtk_tile(3, 8, 8)]),
    ];
    let mut project = build_project([0; 5], &layers, &[guard, door]);
    project["levels"][0]["fieldInstances"] = build_ldtk_fields(&[
        ("fogColour", "Color", json!("#A0B0C0")),
        ("floor", "FilePath", json!("art/yellow.png")),
        ("player_health_points", "Float", json!(50)),
    ]);
    project
}

#[test]
fn int_grid_values_define_structures_textures_and_actors() {
    let level = load_project(&build_project([0, 2, 5, 4, 3], &[], &[]));
    assert_eq!((&*format_row(&level, 1), &*level.draft.name), ("#.D.=##", "Great hall"));
    let faces = [5, 6].map(|x| level.kind(Cell::new(x, 1)).structure.faces()[0].to_string());
    assert_eq!(faces, ["brick", "#ff0000"]);
    assert_eq!(
        (&*level.spawns[0].actor.name, level.spawns[0].pose.cell()),
        ("roast", Cell::new(3, 1))
    );
}

#[test]
fn auto_layer_tiles_texture_walls_and_floors_at_their_pixel_position() {
    let level = load_project(&build_populated_project());
    let kind = |x| level.kind(Cell::new(x, 1));
    assert_eq!(format_row(&level, 1), "#....D#");
    assert_eq!(sample_centre_colour(&level, kind(0).structure.faces()[0]), BLUE);
    assert_eq!(sample_centre_colour(&level, &kind(1).ceiling), YELLOW);
    let floors =
        [(1, 3), (1, 4), (2, 3), (2, 4)].map(|(x, u)| get_pixel(&level, &kind(x).floor, (u, 0)));
    let background = [0x10, 0x20, 0x30];
    assert_eq!(floors, [background, GREEN, GREEN, background]);
}

#[test]
fn tile_layers_apply_offsets_flips_opacity_tags_and_custom_data() {
    let mut tiles = [(3, 8), (0, 16), (2, 16), (1, 24)].map(|(id, x)| build_ldtk_tile(id, x, 8));
    (tiles[0]["f"], tiles[2]["a"]) = (json!(3), json!(0.2));
    let mut layer = build_ldtk_layer("Inner_walls", "Tiles", "gridTiles", tiles);
    layer["__pxTotalOffsetX"] = 8.into();
    let mut project = build_project([0; 5], &[layer], &[]);
    project["levels"][0]["layerInstances"][2]["__identifier"] = "Walls".into();
    let tileset = &mut project["defs"]["tilesets"][0];
    tileset["enumTags"] =
        json!([{"enumValueId": "Wood", "tileIds": [1]}, {"enumValueId": "Door", "tileIds": [1]}]);
    for data in ["key = \"gold\"", "A locked door\r\nkey: gold", r#"{"key": "gold"}"#] {
        project["defs"]["tilesets"][0]["customData"] = json!([{"tileId": 1, "data": data}]);
        let level = load_project(&project);
        assert_eq!((&*format_row(&level, 1), get_door_key(&level, 4)), ("#.##D.#", Some("gold")));
        let get_corner =
            |x| get_pixel(&level, level.kind(Cell::new(x, 1)).structure.faces()[0], (7, 7));
        assert_eq!([2, 3].map(get_corner), [[0; 3], [204, 0, 51]]);
    }
}

#[test]
fn fields_of_entities_and_levels_become_properties() {
    let mut project = build_populated_project();
    let level = load_project(&project);
    let guard = &level.spawns[0];
    assert_eq!((&*guard.actor.name, guard.pose.position.to_array()), ("guard", [2.5, 1.5]));
    assert_eq!(
        [&*guard.actor, &level.player].map(|it| *it.get::<Health>().unwrap().points),
        [7, 50]
    );
    assert_eq!(level.draft.actors[0].with.0["drops"]["actors"], vec!["gold_key"].into());
    assert_eq!(get_door_key(&level, 5), Some("gold"));
    let Structure::Door(door) = &level.kind(Cell::new(5, 1)).structure else { unreachable!() };
    assert_eq!(
        [&door.jamb, &level.draft.floor].map(|it| sample_centre_colour(&level, it)),
        [BLUE, YELLOW]
    );
    assert_eq!(level.draft.fog_colour.to_string(), "#a0b0c0");

    for (mode, expected) in [("PointPath", &[2, 3, 4, 3][..]), ("PointPathLoop", &[2, 3, 4])] {
        project["defs"]["entities"][0]["fieldDefs"][0]["editorDisplayMode"] = mode.into();
        let level = load_project(&project);
        let points = &level.spawns[0].actor.get::<Patrol>().unwrap().points;
        assert_eq!(points.iter().map(|cell| cell.x).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn heights_come_from_level_layer_tile_and_area_entity() {
    let mut area = build_ldtk_entity(
        "Area",
        4,
        &[("floor_height", "Float", json!(-1)), ("ceiling", "String", json!("sky"))],
    );
    (area["width"], area["px"]) = (json!(16), json!([40, 16]));
    let tiles = [build_ldtk_tile(0, 16, 8), build_ldtk_tile(2, 24, 8), build_ldtk_tile(2, 32, 8)];
    let mut project =
        build_project([0; 5], &[build_ldtk_layer("Floor", "Tiles", "gridTiles", tiles)], &[area]);
    project["levels"][0]["fieldInstances"] =
        build_ldtk_fields(&[("ceiling_height", "Int", json!(2))]);
    project["defs"]["layers"][1]["doc"] = "floor_height = 0.25".into();
    project["defs"]["tilesets"][0]["customData"] =
        json!([{"tileId": 2, "data": "floor_height = 0.5"}]);
    let level = load_project(&project);
    assert_eq!(list_heights(&level), [0.0, 0.25, 0.5, -1.0, -1.0].map(|floor| (floor, 2.0)));
    assert_eq!(level.kind(Cell::new(5, 1)).ceiling, Paint::Sky);
}

#[test]
fn external_levels_worlds_and_json_spellings_give_same_level() {
    let (directory, project) = (create_fixture_directory(), build_populated_project());
    let expected = load_project(&project);
    let (mut external, mut with_world) = (project.clone(), project.clone());
    external["levels"][0]["layerInstances"] = Value::Null;
    external["levels"][0]["externalRelPath"] = "a/Great_hall.ldtkl".into();
    with_world["worlds"] = json!([{"identifier": "World", "levels": project["levels"]}]);
    with_world["levels"] = json!([]);
    directory.write_file("a.ldtk", external.to_string());
    let level =
        load_valid_level(&directory, "a/Great_hall.ldtkl", project["levels"][0].to_string());
    assert_eq!(level.draft, expected.draft);
    let variants = [external, with_world].map(|variant| variant.to_string().into_bytes());
    for text in variants.into_iter().chain(list_json_spellings(&project)) {
        let level = load_valid_level(&directory, "a.ldtk", text);
        assert_eq!((&level.draft, &level.images), (&expected.draft, &expected.images));
    }
}

#[test]
fn errors_name_entity_or_layer_with_line() {
    let directory = create_fixture_directory();
    let text = format!("{:#}", build_project([0; 5], &[], &[build_ldtk_entity("Gaurd", 3, &[])]));
    let entity_line = text[..text.find("Gaurd").unwrap()].lines().count() - 1;
    let entity_error = format!("a.ldtk:{entity_line}:13: entity `Gaurd` at (3, 1): unknown class");
    let valid = text.replace("Gaurd", "Guard");
    let many_levels = vec![json!({"identifier": "A", "pxWid": 8, "pxHei": 8}); 1001];
    for (text, expected) in [
        (text.clone(), &*entity_error),
        (
            build_project([0, 9, 0, 0, 0], &[], &[]).to_string(),
            "layer `Collisions`: cell (2, 1) has the undefined value 9",
        ),
        (valid.replace("\"__cWid\": 7", "\"__cWid\": 8"), "21 values for 24 cells"),
        (valid.replace("\"pxWid\": 56", "\"pxWid\": 8200"), "1024x1024"),
        (valid.replace("\"width\": 8", "\"width\": []"), "unexpected JSON value"),
        (valid.replace("1.5.3", "0.9.3"), "LDtk 0.9.3"),
        (valid.replace("Player", "Lamp"), "the map has no start"),
        (build_ldtk_project(&many_levels).to_string(), "limit of 1000 levels"),
    ] {
        assert_contains_all(&get_load_errors(&directory, "a.ldtk", text), &[expected]);
    }
}

/// Creates a pack whose project `keep` has the levels `Yard` and `Cellar`, in separate files.
fn create_pack(campaign_levels: &str) -> TestDirectory {
    let directory = TestDirectory::with_file(
        "pack/assets/campaign.toml",
        format!("levels = {campaign_levels}"),
    );
    let headers = ["Yard", "Cellar"].map(|name| {
        let mut level = build_ldtk_level(name, [0; 5], &[], &[build_ldtk_entity("Exit", 5, &[])]);
        directory.write_file(&format!("pack/levels/keep/{name}.ldtkl"), level.to_string());
        level["externalRelPath"] = format!("keep/{name}.ldtkl").into();
        level["layerInstances"] = Value::Null;
        level
    });
    directory.write_file("pack/levels/keep.ldtk", build_ldtk_project(&headers).to_string());
    directory
}

#[test]
fn campaign_plays_levels_of_project_in_order_or_by_selector() {
    for (campaign, expected) in [
        ("['keep']", ["keep#yard", "keep#cellar"]),
        ("['keep#Cellar', 'keep#yard']", ["keep#cellar", "keep#yard"]),
    ] {
        let (directory, mut report) = (create_pack(campaign), Default::default());
        let content = crate::Game::new().content(&[directory.resolve_path("pack")], &mut report);
        assert_eq!(
            (&content.campaign.levels, &*report.to_string()),
            (&expected.map(String::from).to_vec(), "")
        );
        assert!(
            content.level_names().contains("keep#yard") && !content.level_names().contains("keep")
        );
    }
    let output = create_pack("['keep#celar']").run_cli(&["check", "pack"]);
    assert_contains_all(&output.stderr, &["unknown level `keep#celar`", "`keep#cellar`"]);
}

#[test]
fn commands_select_levels_by_path_or_name_also_in_zip() {
    let directory = create_pack("['keep']");
    let run_command = |args: &[&str]| {
        let output = directory.run_cli(args);
        assert_eq!(output.exit_code, Some(0), "{args:?}: {output:?}");
        output.stdout
    };
    run_command(&["pack", "pack", "-o", "pack.zip"]);
    for path in ["pack/levels/keep.ldtk", "pack", "pack.zip"] {
        assert_contains_all(
            &run_command(&["check", path]),
            &["keep.ldtk#yard: ok", "keep.ldtk#cellar: ok"],
        );
    }
    for (level, expected) in [
        ("pack/levels/keep.ldtk", "Yard"),
        ("pack/levels/keep.ldtk#Cellar", "Cellar"),
        ("keep#cellar", "Cellar"),
    ] {
        run_command(&["--pack", "pack.zip", "convert", level, "-o", "out.toml", "--force"]);
        let text = std::fs::read(directory.resolve_path("out.toml")).unwrap();
        assert_eq!(load_valid_level(&directory, "out.toml", text).draft.name, expected);
    }
    run_command(&["bot", "pack/levels/keep.ldtk#cellar", "--record", "a.replay"]);
    run_command(&["replay", "a.replay", "--verify"]);
}
