//! Tests of the shapes of Tiled's objects, and of the properties that they inherit.

use serde_json::json;

use super::{editor_samples::*, samples::*};
use crate::{
    content::Level,
    grid::Cell,
    sim::{Health, Look},
    support::{TestDirectory, assert_contains_all},
};

fn load_objects(directory: &TestDirectory, objects: &str) -> Level {
    load_valid_level(directory, "a.tmx", build_corridor_tmx(objects))
}

#[test]
fn structure_objects_fill_cells_that_they_cover() {
    let directory = create_fixture_directory();
    for (object, expected) in [
        ("type='grate' x='16' y='8' width='24' height='8'>", "#.===.#"),
        ("type='grate' x='17' y='9' width='22' height='1'>", "#.===.#"),
        ("type='grate' x='16' y='16' width='8' height='24' rotation='-90'>", "#.===.#"),
        ("type='grate' gid='3' x='24' y='16' width='16' height='8'>", "#..==.#"),
        ("type='door' x='20' y='8' width='8' height='8'>", "#..D..#"),
        ("type='wall' x='16' y='8' width='24' height='8'><ellipse/>", "#.###.#"),
        ("type='wall' x='24' y='8'><polygon points='0,0 22,0 0,8'/>", "#..#..#"),
        ("type='grate' x='26' y='10'><polyline points='0,0 16,2'/>", "#..===#"),
    ] {
        let level = load_objects(&directory, &format!("<object {object}</object>"));
        assert_eq!(format_row(&level, 1), expected, "{object}");
    }
}

#[test]
fn rectangles_on_wall_layer_suffice_as_walls() {
    let rectangles = [(0, 0, 56, 8), (0, 16, 56, 8), (0, 0, 8, 24), (48, 0, 8, 24)]
        .map(|(x, y, w, h)| format!("<object x='{x}' y='{y}' width='{w}' height='{h}'/>"));
    let text = build_tmx(
        &format!("<objectgroup name='Walls'>{}</objectgroup>", rectangles.concat()),
        START_OBJECT,
    );
    for text in [text.replace("infinite=\"0\"", "infinite='1'"), text] {
        let level = load_valid_level(&create_fixture_directory(), "a.tmx", text);
        assert_eq!([0, 1, 2].map(|y| format_row(&level, y)), ["#######", "#.....#", "#######"]);
    }
}

#[test]
fn actor_rectangle_over_several_cells_gets_warning() {
    let text =
        build_corridor_tmx("<object id='2' type='exit' x='16' y='8' width='24' height='8'/>");
    let (level, report) = write_and_load_level(&create_fixture_directory(), "a.tmx", text);
    assert_eq!(level.unwrap().spawns[0].pose.cell(), Cell::new(3, 1));
    assert_contains_all(&report.to_string(), &["object 2 `exit`: this object covers 3 cells"]);
}

#[test]
fn resized_prop_is_scaled_and_stretched() {
    let object = "<object gid='3' x='20' y='20' width='8' height='16'/>";
    let level = load_objects(&create_fixture_directory(), object);
    let look = level.spawns[0].actor.get::<Look>().unwrap();
    assert_eq!(
        (*look.scale, level.images[&look.model].get_frame(0, 0).dimensions()),
        (2.0, (8, 16))
    );
}

#[test]
fn properties_override_in_order_class_tile_template_object() {
    let directory = create_fixture_directory();
    let key = |value| build_properties_xml(&[("key", value)]);
    let member = json!({"name": "key", "type": "string", "value": "class"});
    let project =
        json!({"propertyTypes": [{"name": "door", "type": "class", "members": [member]}]});
    directory.write_file("game.tiled-project", project.to_string());
    let tile = format!("<tile id='2'>{}</tile></tileset>", key("tile"));
    directory.write_file("art/set.tsx", TILESET.replace("</tileset>", &tile));
    let template = format!(
        "<template><tileset firstgid='7' source='set.tsx'/><object class='grate' gid='9'>{}</object></template>",
        key("template")
    );
    directory.write_file("art/door.tx", template);
    for (attributes, properties, expected) in [
        ("gid='1'", String::new(), Some("class")),
        ("gid='3'", String::new(), Some("tile")),
        ("template='art/door.tx'", String::new(), Some("template")),
        ("template='art/door.tx'", key("object"), Some("object")),
        ("gid='3'", key(""), None),
    ] {
        let object =
            format!("<object class='door' {attributes} x='24' y='16'>{properties}</object>");
        // The project is found in a directory above the map's.
        let text = build_corridor_tmx(&object).replace("art/", "../art/");
        let level = load_valid_level(&directory, "maps/a.tmx", text);
        assert_eq!(get_door_key(&level, 3), expected, "{object}");
    }
}

#[test]
fn project_supplies_nested_defaults_enums_and_map_defaults() {
    let directory = create_fixture_directory();
    let class = |name, member| json!({"name": name, "type": "class", "members": [member]});
    let types = [
        class(
            "guard",
            json!({"name": "health", "type": "class", "propertyType": "Health", "value": {}}),
        ),
        class("Health", json!({"name": "points", "type": "int", "value": 7})),
        class("Cellar", json!({"name": "floor", "type": "file", "value": "art/blue.png"})),
        json!({"name": "Key", "type": "enum", "storageType": "int", "values": ["Silver", "Gold"]}),
    ];
    directory.write_file("game.tiled-project", json!({"propertyTypes": types}).to_string());
    let objects = "<object type='guard' x='20' y='12'/><object type='door' x='28' y='12'>\
        <properties><property name='key' type='int' propertytype='Key' value='1'/></properties></object>";
    let text = build_corridor_tmx(objects).replace("<map", "<map class='Cellar'");
    let level = load_valid_level(&directory, "a.tmx", text);
    assert_eq!(*level.spawns[0].actor.get::<Health>().unwrap().points, 7);
    assert_eq!(get_door_key(&level, 3), Some("gold"));
    assert_eq!(sample_centre_colour(&level, &level.draft.floor), BLUE);
}

#[test]
fn object_types_file_supplies_defaults_and_invalid_project_warns() {
    let directory = create_fixture_directory();
    let types = "<objecttypes><objecttype name='door'><property name='key' type='string' default='gold'/></objecttype></objecttypes>";
    directory.write_file("art/types.xml", types);
    directory.write_file("game.tiled-project", r#"{"objectTypesFile": "art/types.xml"}"#);
    let door = "<object type='door' x='28' y='12'/>";
    assert_eq!(get_door_key(&load_objects(&directory, door), 3), Some("gold"));

    directory.write_file("game.tiled-project", "{\n\"folders\": [");
    let (level, report) = write_and_load_level(&directory, "a.tmx", build_corridor_tmx(door));
    assert_eq!(get_door_key(&level.unwrap(), 3), None);
    assert_contains_all(&report.to_string(), &["game.tiled-project:2:", "defaults are ignored"]);
}

#[test]
fn file_property_is_relative_to_file_that_contains_it() {
    let directory = create_fixture_directory();
    let face = "<properties><property name='east' type='file' value='blue.png'/></properties>";
    let tile = format!("<tile id='0'>{face}</tile></tileset>");
    directory.write_file("art/set.tsx", TILESET.replace("</tileset>", &tile));
    directory.write_file(
        "art/a.tx",
        format!("<template><object type='push_wall'>{face}</object></template>"),
    );
    let level = load_objects(&directory, "<object template='art/a.tx' x='28' y='12'/>");
    for x in [0, 3] {
        let east_face = level.kind(Cell::new(x, 1)).structure.faces()[0];
        assert_eq!(sample_centre_colour(&level, east_face), BLUE);
    }
}

#[test]
fn property_values_convert_to_declared_types() {
    let properties =
        build_properties_xml(&[("drops.actors", "gold_key, Coins"), ("health.points", "7.0")]);
    let intro = "<properties><property name='intro'>A &amp; B\nC</property></properties><tileset";
    let text =
        build_corridor_tmx(&format!("<object type='guard' x='28' y='12'>{properties}</object>"));
    let text = text.replace("<tileset", intro).replace('\n', "\r\n");
    let draft = load_valid_level(&create_fixture_directory(), "a.tmx", text).draft;
    let expected =
        toml::toml! { drops = { actors = ["gold_key", "coins"] } health = { points = 7 } };
    assert_eq!((&draft.actors[0].with.0, draft.intro.as_deref()), (&expected, Some("A & B\nC")));
}
