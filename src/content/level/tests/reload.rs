//! Tests of hot reloading for imported levels and the files that they refer to.

use super::{editor_samples::*, samples::*};
use crate::{
    grid::Cell,
    sim::Stage,
    support::{TestGame, encode_solid_png},
};

fn get_wall_colour(game: &mut TestGame) -> [u8; 3] {
    let level = &game.app.world().resource::<Stage>().level;
    sample_centre_colour(level, level.kind(Cell::default()).structure.faces()[1])
}

#[test]
fn hot_reload_loads_cub_texture_when_created() {
    let test_directory = create_fixture_directory();
    test_directory
        .write_file("maps/a.cub", CUB_HEADER.replace("red.xpm", "new.png") + "111\n1N1\n111");
    let mut game = TestGame::watch_level(test_directory, "maps/a.cub");
    game.home.write_file("art/new.png", encode_solid_png(2, 2, YELLOW));
    game.wait_until(|game| get_wall_colour(game) == YELLOW);
}

#[test]
fn hot_reload_watches_tmx_map_tileset_and_image() {
    let test_directory = create_fixture_directory();
    test_directory.write_file("a.tmx", build_corridor_tmx(""));
    let mut game = TestGame::watch_level(test_directory, "a.tmx");
    game.home.write_file(
        "a.tmx",
        build_corridor_tmx("").replace(CORRIDOR_WALLS, &CORRIDOR_WALLS.replace('1', "3")),
    );
    game.wait_until(|game| get_wall_colour(game) == BLUE);
    game.home.write_file("art/set.tsx", "<tileset");
    game.wait_until(|game| game.format_errors().contains("set.tsx"));
    game.home
        .write_file("art/sheet.png", encode_solid_png(20, 20, GREEN))
        .write_file("art/set.tsx", TILESET);
    game.wait_until(|game| get_wall_colour(game) == GREEN);
}

#[test]
fn hot_reload_watches_tmj_map_and_project_defaults() {
    let build_project = |image: &str| {
        let member = serde_json::json!({"name": "south", "type": "file", "value": image});
        serde_json::json!({"propertyTypes": [{"name": "Inner", "members": [member]}]}).to_string()
    };
    let (test_directory, mut map) = (create_fixture_directory(), build_tmj(&[]));
    test_directory.write_file("a.tmj", map.to_string());
    test_directory.write_file("art/set.tsj", build_tsj().to_string());
    test_directory.write_file("game.tiled-project", build_project("art/blue.png"));
    let mut game = TestGame::watch_level(test_directory, "a.tmj");
    map["layers"][0]["class"] = "Inner".into();
    game.home.write_file("a.tmj", map.to_string());
    game.wait_until(|game| get_wall_colour(game) == BLUE);
    game.home.write_file("game.tiled-project", build_project("art/yellow.png"));
    game.wait_until(|game| get_wall_colour(game) == YELLOW);
}

#[test]
fn hot_reload_watches_selected_ldtk_level_and_its_project() {
    let build_level = |layers: &[_]| build_ldtk_level("Second", [0; 5], layers, &[]);
    let mut header = build_level(&[]);
    (header["layerInstances"], header["externalRelPath"]) = (().into(), "a/Second.ldtkl".into());
    let project = build_ldtk_project(&[build_ldtk_level("First", [0; 5], &[], &[]), header]);
    let test_directory = create_fixture_directory();
    test_directory.write_file("a.ldtk", project.to_string());
    test_directory.write_file("a/Second.ldtkl", build_level(&[]).to_string());
    let mut game = TestGame::watch_level(test_directory, "a.ldtk#second");
    game.home.write_file("a.ldtk", project.to_string().replace("#FF0000", "#00FF00"));
    game.wait_until(|game| get_wall_colour(game) == GREEN);
    let layer = build_ldtk_layer("Tops", "AutoLayer", "autoLayerTiles", [build_ldtk_tile(2, 0, 0)]);
    game.home.write_file("a/Second.ldtkl", build_level(&[layer]).to_string());
    game.wait_until(|game| get_wall_colour(game) == BLUE);
}
