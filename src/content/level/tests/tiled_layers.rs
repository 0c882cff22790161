//! Tests that Tiled's layers import as Tiled draws them.

use image::{Rgba, RgbaImage};

use super::{editor_samples::*, samples::*};
use crate::{
    content::{Level, Paint, image_codec::encode_png},
    grid::Cell,
    support::{TestDirectory, assert_contains_all},
};

/// Builds a layer with `corridor` in its five inner cells.
fn build_corridor_layer(name: &str, attributes: &str, corridor: [u32; 5]) -> String {
    let gids: Vec<_> = build_grid(0, corridor).iter().map(u32::to_string).collect();
    build_layer_xml(2, name, &gids.join(",")).replace("id=\"2\"", attributes)
}

/// Builds the corridor with `layers` above its walls.
fn build_map(layers: &str) -> String {
    build_tmx(&(build_layer_xml(1, "Walls", CORRIDOR_WALLS) + layers), START_OBJECT)
}

/// Creates the fixtures with `tiles` added to the tileset.
fn create_directory_with_tiles(tiles: &str) -> TestDirectory {
    let directory = create_fixture_directory();
    directory
        .write_file("art/set.tsx", TILESET.replace("</tileset>", &format!("{tiles}</tileset>")));
    directory
}

fn load_layers(tiles: &str, layers: &str) -> Level {
    load_valid_level(&create_directory_with_tiles(tiles), "a.tmx", build_map(layers))
}

fn get_face(level: &Level, x: i32) -> &Paint {
    level.kind(Cell::new(x, 1)).structure.faces()[0]
}

#[test]
fn layer_group_and_tileset_offsets_accumulate() {
    let layer = build_corridor_layer("Walls 2", "offsetx='16'", [3, 0, 0, 0, 0]);
    let groups =
        format!("<group offsetx='-8' offsety='8'><group offsety='-8'>{layer}</group></group>");
    assert_eq!(format_row(&load_layers("", &groups), 1), "#.#...#");

    let directory = create_fixture_directory();
    directory
        .write_file("art/moved.tsx", TILESET.replace("<image", "<tileoffset x='8' y='0'/><image"));
    let text = build_map(&build_corridor_layer("Walls 2", "offsetx='8'", [5, 0, 0, 0, 0]))
        .replace("set.tsx\"/>", "set.tsx\"/><tileset firstgid='5' source='art/moved.tsx'/>");
    assert_eq!(format_row(&load_valid_level(&directory, "a.tmx", text), 1), "#..#..#");
}

#[test]
fn offset_past_map_edge_extends_level() {
    let text = build_corridor_tmx("").replace("name=\"Walls\"", "name='Walls' offsetx='-16'");
    let level = load_valid_level(&create_fixture_directory(), "a.tmx", text);
    assert_eq!((&*format_row(&level, 1), level.start.cell()), ("#.....#", Cell::new(3, 1)));
}

#[test]
fn layer_role_comes_from_class_name_or_enclosing_group() {
    let layer = |name, attributes| build_corridor_layer(name, attributes, [0, 0, 3, 0, 0]);
    let grouped = |name| format!("<group name='Walls'><group>{}</group></group>", layer(name, ""));
    for (layers, expected) in [
        (grouped("Tile Layer 1"), "#..#..#"),
        (grouped("Floor"), "#.....#"),
        (layer("Floor (under walls)", ""), "#.....#"),
        (layer("Floor", "class='wall'"), "#..#..#"),
    ] {
        assert_eq!(format_row(&load_layers("", &layers), 1), expected, "{layers}");
    }
}

#[test]
fn tints_of_layer_and_group_multiply() {
    let layer = build_corridor_layer("Walls 2", "tintcolor='#80ff00'", [0, 4, 0, 0, 0]);
    let level = load_layers("", &format!("<group tintcolor='#ff8040ff'>{layer}</group>"));
    assert_eq!(sample_centre_colour(&level, get_face(&level, 2)), [64, 64, 0]);
}

#[test]
fn opacity_blends_only_over_lower_tile() {
    let layers = build_corridor_layer("Floor", "", [1, 0, 0, 0, 0])
        + &build_corridor_layer("Floor 2", "opacity='0.2'", [3, 3, 0, 0, 0]);
    let level = load_layers("", &layers);
    let floors = [1, 2].map(|x| sample_centre_colour(&level, &level.kind(Cell::new(x, 1)).floor));
    assert_eq!(floors, [[204, 0, 51], BLUE]);
}

#[test]
fn transparent_tile_is_decal_and_opaque_tile_replaces_structure() {
    let directory = create_directory_with_tiles("<tile id='2'><image source='decal.png'/></tile>");
    let decal = RgbaImage::from_fn(16, 16, |x, _| Rgba([0, 0, 255, if x < 4 { 255 } else { 0 }]));
    directory.write_file("art/decal.png", encode_png(&decal));
    let layers = build_corridor_layer("Walls 2", "", [0, 2, 1, 2, 0])
        + &build_corridor_layer("Walls 3", "", [0, 3, 3, 1, 0]);
    let level = load_valid_level(&directory, "a.tmx", build_map(&layers));
    assert_eq!(format_row(&level, 1), "#.D##.#");
    let pixels = [(3, 8), (4, 8)].map(|position| get_pixel(&level, get_face(&level, 3), position));
    assert_eq!(pixels, [BLUE, RED]);
}

#[test]
fn every_flip_combination_moves_pixels_as_in_tiled() {
    let directory = create_directory_with_tiles("<tile id='2'><image source='mark.png'/></tile>");
    let mark = RgbaImage::from_fn(8, 8, |x, y| Rgba([255 * u8::from((x, y) == (1, 0)), 0, 0, 255]));
    directory.write_file("art/mark.png", encode_png(&mark));
    // The index has the horizontal, vertical and diagonal flags in bits 2, 1 and 0.
    let expected = [(1, 0), (0, 1), (1, 7), (0, 6), (6, 0), (7, 1), (6, 7), (7, 6)];
    for (flags, position) in (0..).zip(expected) {
        let gid = 3 | flags << 29 | 1 << 28;
        let text = build_map(&build_corridor_layer("Walls 2", "", [0, gid, 0, 0, 0]));
        let level = load_valid_level(&directory, "a.tmx", text);
        assert_eq!(get_pixel(&level, get_face(&level, 2), position), RED, "flags {flags}");
    }
}

#[test]
fn image_layer_is_cut_into_floor_cells_with_offset_and_repetition() {
    let directory = create_fixture_directory();
    let ground = RgbaImage::from_fn(16, 8, |x, _| Rgba([x as u8, 0, 0, 255]));
    directory.write_file("ground.png", encode_png(&ground));
    let load_floors = |attributes: &str| {
        let layer = format!(
            "<imagelayer name='Floor' {attributes}><image source='ground.png'/></imagelayer>"
        );
        let level = load_valid_level(&directory, "a.tmx", build_map(&layer));
        [1, 2, 3, 4].map(|x| match &level.kind(Cell::new(x, 1)).floor {
            paint @ Paint::Image(_) => Some(get_pixel(&level, paint, (1, 0))[0]),
            _ => None,
        })
    };
    assert_eq!(load_floors("offsetx='16' offsety='8'"), [None, Some(1), Some(9), None]);
    assert_eq!(load_floors("offsetx='3' repeatx='1' repeaty='1'"), [6, 14, 6, 14].map(Some));
}

#[test]
fn tiles_with_class_place_actors_and_doors_on_any_layer() {
    let guard =
        format!("<tile id='2' type='guard'>{}</tile>", build_properties_xml(&[("from", "hard")]));
    for name in ["Walls 2", "Things"] {
        let level = load_layers(&guard, &build_corridor_layer(name, "", [0, 2, 3, 3 | 1 << 31, 0]));
        assert_eq!(format_row(&level, 1), "#.D...#");
        let spawns = level.spawns.iter();
        let poses: Vec<_> = spawns.map(|it| (it.pose.cell().x, it.pose.angle.degrees())).collect();
        assert_eq!(poses, [(3, 0.0), (4, 180.0)]);
        assert_eq!(level.spawns[0].from, crate::content::Difficulty::Hard);
    }
}

#[test]
fn heights_come_from_map_layers_tiles_and_rectangles_in_that_order() {
    let tile = format!("<tile id='2'>{}</tile>", build_properties_xml(&[("floorHeight", "0.5")]));
    let layer_properties = build_properties_xml(&[
        ("floor_height", "0.25"),
        ("ceiling_height", "3"),
        ("side", "#806040"),
    ]);
    let layers = build_corridor_layer("Floor", "", [0, 1, 3, 3, 1])
        .replace("<data", &format!("{layer_properties}<data"))
        + &build_corridor_layer("Doors", "", [0, 0, 0, 0, 2])
        + &format!(
            "<objectgroup><object x='32' y='8' width='8' height='8'>{}</object></objectgroup>",
            build_properties_xml(&[("floor_height", "-1")])
        );
    let map_properties = build_properties_xml(&[("ceiling_height", "2")]);
    let text = build_map(&layers).replace("<tileset", &format!("{map_properties}<tileset"));
    let level = load_valid_level(&create_directory_with_tiles(&tile), "a.tmx", text);
    // The last cell is a door, whose opening is one cell high.
    let expected = [(0.0, 2.0), (0.25, 3.0), (0.5, 3.0), (-1.0, 3.0), (0.25, 1.25)];
    assert_eq!(list_heights(&level), expected);
    assert_eq!(level.kind(Cell::new(4, 1)).side.as_ref().unwrap().to_string(), "#806040");
}

#[test]
fn features_without_equivalent_get_warning_that_names_them() {
    let layer = |name, attributes| build_corridor_layer(name, attributes, [0, 0, 3, 0, 0]);
    let image_layer = "<imagelayer name='Sketch'><image source='art/blue.png'/></imagelayer>";
    let misspelt_key =
        format!("<tile id='2' type='door'>{}</tile>", build_properties_xml(&[("kye", "gold")]));
    let large_tiles = "<tileset firstgid='3' name='big' tilewidth='20' tileheight='20'>\
        <image source='art/sheet.png' width='20' height='20'/></tileset>";
    for (tiles, layers, expected) in [
        ("", layer("Walls 2", "offsetx='3'"), "offset of [3, 0] pixels is rounded"),
        ("", layer("Walls 2", "mode='multiply'"), "blend mode `multiply`"),
        ("", layer("Walls 2", "parallaxx='0.5'"), "parallax"),
        ("", layer("Floor under walls", ""), "contains both `wall` and `floor`"),
        ("", layer("Decoration", ""), "layer `Decoration`: the layer name matches no role"),
        ("", image_layer.into(), "layer `Sketch`: this image layer is not a floor"),
        ("", layer("Walls 2", "") + large_tiles, "`big` are larger than a cell"),
        ("<tile id='2' type='grate'/>", layer("Floor", ""), "`grate` has no effect"),
        ("<tile id='2' type='dor'/>", layer("Walls 2", ""), "unknown class `dor`"),
        (&misspelt_key, layer("Walls 2", ""), "cell (3, 1): unknown property `kye`"),
    ] {
        let directory = create_directory_with_tiles(tiles);
        let (level, report) = write_and_load_level(&directory, "a.tmx", build_map(&layers));
        assert!(level.is_some() && report.0.len() == 1, "{report}");
        assert_contains_all(&report.to_string(), &[expected]);
    }
    let foreign = build_properties_xml(&[("footstep", "gravel")]);
    let hidden_image = image_layer.replace("name=", "visible='0' name=");
    load_layers(&format!("<tile id='0' type='cliff'>{foreign}</tile>"), &hidden_image);
}
