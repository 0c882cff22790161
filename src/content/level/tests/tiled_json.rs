//! Tests of Tiled's JSON formats.

use serde_json::{Value, json};

use super::{editor_samples::*, samples::*};
use crate::support::{TestDirectory, assert_contains_all};

pub(super) fn build_door_template() -> Value {
    let object = json!({"gid": 2, "width": 8, "height": 8, "properties": [{"name": "key", "value": "gold"}]});
    json!({"type": "template", "tileset": {"firstgid": 1, "source": "set.tsj"}, "object": object})
}

fn create_json_directory() -> TestDirectory {
    let directory = create_fixture_directory();
    directory.write_file("art/door.tj", build_door_template().to_string());
    directory.write_file("art/set.tsj", build_tsj().to_string());
    directory
}

/// Builds a map with a template, a path, and properties of the types class, list and object.
pub(super) fn build_populated_tmj() -> Value {
    let items = json!([{"type": "string", "value": "coins"}]);
    let properties = json!([
        {"name": "health", "type": "class", "propertytype": "Health", "value": {"points": 7}},
        {"name": "drops.actors", "type": "list", "value": items},
        {"name": "path", "type": "object", "value": 4}
    ]);
    build_tmj(&[
        json!({"id": 2, "template": "art/door.tj", "x": 40, "y": 16}),
        json!({"id": 3, "class": "guard", "x": 20, "y": 12, "properties": properties}),
        json!({"id": 4, "x": 20, "y": 12, "polyline": [{"x": 0, "y": 0}, {"x": 16.5, "y": 0}]}),
        json!({"id": 5, "x": 0, "y": 0, "text": {"text": "A note"}}),
    ])
}

#[test]
fn tmj_equals_tmx_in_every_encoding_and_spelling() {
    let directory = create_json_directory();
    let properties =
        build_properties_xml(&[("health.points", "7"), ("drops.actors", "coins"), ("path", "4")]);
    let objects = format!(
        "<object gid='2' x='40' y='16'>{}</object><object type='guard' x='20' y='12'>{properties}</object>\
         <object id='4' x='20' y='12'><polyline points='0,0 16.5,0'/></object>",
        build_properties_xml(&[("key", "gold")])
    );
    let expected = load_valid_level(&directory, "a.tmx", build_corridor_tmx(&objects));
    assert_eq!((get_door_key(&expected, 5), expected.spawns.len()), (Some("gold"), 1));

    let (map, gids) = (build_populated_tmj(), build_grid(1, [0; 5]));
    let mut variants = [(); 4].map(|()| map.clone());
    let bytes: Vec<u8> = gids.iter().flat_map(|gid| gid.to_le_bytes()).collect();
    variants[0]["layers"][0] = json!({
        "type": "tilelayer", "name": "Walls", "width": 7, "height": 3, "encoding": "base64",
        "compression": "zlib", "data": encode_base64(&compress_zlib(&bytes))
    });
    variants[1]["infinite"] = true.into();
    let chunk = json!({"x": 0, "y": 0, "width": 7.0, "height": 3, "data": gids});
    let layer = json!({"type": "tilelayer", "name": "Layer 1", "chunks": [chunk]});
    variants[1]["layers"][0] = json!({"type": "group", "name": "Walls", "layers": [layer]});
    variants[2]["tilesets"][0]["source"] = "art/set.tsx".into();
    variants[3]["tilesets"][0] = build_tsj();
    variants[3]["tilesets"][0]["firstgid"] = 1.into();
    variants[3]["tilesets"][0]["image"] = "art/sheet.png".into();
    let variants = variants.map(|variant| variant.to_string().into_bytes());
    for text in variants.into_iter().chain(list_json_spellings(&map)) {
        let level = load_valid_level(&directory, "a.tmj", text);
        assert_eq!((&level.draft, &level.images), (&expected.draft, &expected.images));
    }
}

#[test]
fn tmj_errors_name_line_and_cause() {
    let directory = create_json_directory();
    let text = format!("{:#}", build_tmj(&[json!({"id": 2, "type": "gaurd", "x": 20, "y": 12})]));
    let find_line = |pattern| text[..text.find(pattern).unwrap()].lines().count();
    let deep_groups = r#"{"type": "group", "layers": ["#.repeat(50) + &"]}".repeat(50);
    for (text, expected) in [
        (text.clone(), format!("a.tmj:{}:9: object 2 `gaurd`", find_line("\"id\": 2") - 1)),
        (
            text.replace("true", "true,"),
            format!("a.tmj:{}:9: not valid JSON", find_line("true") + 1),
        ),
        (text[..200].into(), "the file may be truncated".into()),
        (
            text.replace("\"tilewidth\": 8", "\"tilewidth\": \"wide\""),
            "`tilewidth` of this map is `wide`".into(),
        ),
        (build_tsj().to_string(), "expected a Tiled `map`, found `tileset`".into()),
        (format!("{{\"layers\": [{deep_groups}]}}"), "limit of 40".into()),
        (format!("{{\"layers\": [{}0]}}", "0,".repeat(400_000)), "limit of 400000".into()),
    ] {
        assert_contains_all(&get_load_errors(&directory, "a.tmj", text), &[&expected]);
    }
}
