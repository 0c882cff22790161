//! Tiled JSON and LDtk fixtures, and helpers that summarise an imported corridor.

use serde_json::{Value, json};

use crate::{
    content::{Level, Paint, Structure},
    grid::Cell,
};

/// Returns one symbol per cell of row `y`.
pub fn format_row(level: &Level, y: i32) -> String {
    let get_symbol = |x| match level.kind(Cell::new(x as i32, y)).structure {
        Structure::Outside => ' ',
        Structure::Floor => '.',
        Structure::Wall(_) => '#',
        Structure::PushWall(_) => 'P',
        Structure::Door(_) => 'D',
        Structure::Grate(_) => '=',
    };
    (0..level.width()).map(get_symbol).collect()
}

#[track_caller]
pub fn get_door_key(level: &Level, x: i32) -> Option<&str> {
    let Structure::Door(door) = &level.kind(Cell::new(x, 1)).structure else {
        panic!("expected a door in column {x}:\n{}", level.draft.to_toml());
    };
    door.key.as_deref()
}

#[track_caller]
pub fn get_pixel(level: &Level, paint: &Paint, position: (u32, u32)) -> [u8; 3] {
    let [red, green, blue, _] = level.images[&paint.to_string()].get_frame(0, 0)[position].0;
    [red, green, blue]
}

/// Returns the floor and ceiling heights of the five cells of the corridor.
pub fn list_heights(level: &Level) -> [(f32, f32); 5] {
    let heights = [1, 2, 3, 4, 5].map(|x| level.terrain.get_heights(Cell::new(x, 1)));
    heights.map(|heights| (heights.floor, heights.ceiling))
}

/// Returns the 21 values of a 7x3 grid with `border` around `corridor`.
pub fn build_grid(border: u32, corridor: [u32; 5]) -> Vec<u32> {
    [&[border; 8][..], &corridor, &[border; 8]].concat()
}

/// The JSON equivalent of `TILESET`.
pub fn build_tsj() -> Value {
    let door = json!({"id": 1, "type": "Door", "properties": [{"name": "Opens", "type": "string", "value": "Use"}]});
    json!({
        "type": "tileset", "name": "set", "image": "sheet.png", "tilewidth": 8, "tileheight": 8,
        "spacing": 2, "margin": 1, "tilecount": 4, "columns": 2, "tiles": [door]
    })
}

/// The JSON equivalent of `build_corridor_tmx`. It refers to `art/set.tsj`.
pub fn build_tmj(objects: &[Value]) -> Value {
    let start = json!({"id": 1, "type": "start", "x": 12, "y": 12, "point": true});
    let walls = json!({"type": "tilelayer", "name": "Walls", "width": 7, "height": 3, "data": build_grid(1, [0; 5])});
    let objects = [&[start], objects].concat();
    json!({
        "type": "map", "orientation": "orthogonal", "infinite": false, "width": 7, "height": 3,
        "tilewidth": 8, "tileheight": 8, "tilesets": [{"firstgid": 1, "source": "art/set.tsj"}],
        "layers": [walls, {"type": "objectgroup", "name": "Things", "objects": objects}]
    })
}

/// Builds a 7x3 LDtk layer of 8-pixel cells, with `content` under `key`.
pub fn build_ldtk_layer(name: &str, kind: &str, key: &str, content: impl Into<Value>) -> Value {
    json!({
        "__identifier": name, "__type": kind, "__cWid": 7, "__cHei": 3, "__gridSize": 8,
        "__opacity": 1, "__pxTotalOffsetX": 0, "__pxTotalOffsetY": 0, "__tilesetDefUid": 1,
        "layerDefUid": if kind == "IntGrid" { 1 } else { 2 }, key: content.into()
    })
}

/// Builds an LDtk tile at the pixel `(x, y)`. IDs 0 to 3 are red, green, blue and yellow.
pub fn build_ldtk_tile(id: u32, x: i32, y: i32) -> Value {
    json!({"px": [x, y], "src": [1 + id % 2 * 10, 1 + id / 2 * 10], "f": 0, "t": id, "a": 1})
}

pub fn build_ldtk_fields(fields: &[(&str, &str, Value)]) -> Value {
    let build_field = |(name, kind, value): &(&str, &str, Value)| json!({"__identifier": name, "__type": kind, "__value": value, "defUid": 7});
    fields.iter().map(build_field).collect()
}

/// Builds an entity in column `x` of the corridor, with its pivot at the bottom centre.
pub fn build_ldtk_entity(name: &str, x: i32, fields: &[(&str, &str, Value)]) -> Value {
    json!({
        "__identifier": name, "iid": format!("entity-{x}"), "defUid": 1, "px": [x * 8 + 4, 16],
        "__pivot": [0.5, 1], "width": 8, "height": 8, "__tile": null,
        "fieldInstances": build_ldtk_fields(fields)
    })
}

/// Builds a level with a start, `entities`, `layers` and an IntGrid of `corridor`, top first.
pub fn build_ldtk_level(
    name: &str,
    corridor: [u32; 5],
    layers: &[Value],
    entities: &[Value],
) -> Value {
    let entities = [&[build_ldtk_entity("Player", 1, &[])], entities].concat();
    let top = build_ldtk_layer("Entities", "Entities", "entityInstances", entities);
    let bottom = build_ldtk_layer("Collisions", "IntGrid", "intGridCsv", build_grid(1, corridor));
    let layers = [&[top], layers, &[bottom]].concat();
    json!({
        "identifier": name, "pxWid": 56, "pxHei": 24, "__bgColor": "#102030",
        "externalRelPath": null, "fieldInstances": [], "layerInstances": layers
    })
}

/// Builds a project whose IntGrid values 1 to 5 are a red wall, a door, `brick`, a grate and `roast`.
pub fn build_ldtk_project(levels: &[Value]) -> Value {
    let names = [None, Some("door"), Some("Brick"), Some("grate"), Some("roast")];
    let build_value =
        |(value, name)| json!({"value": value, "identifier": name, "color": "#FF0000"});
    let values: Vec<_> = (1..).zip(names).map(build_value).collect();
    let tileset = json!({
        "uid": 1, "identifier": "Set", "relPath": "art/sheet.png", "tileGridSize": 8, "__cWid": 2,
        "spacing": 2, "padding": 1, "customData": [], "enumTags": []
    });
    let definitions = json!({
        "layers": [{"uid": 1, "intGridValues": values}, {"uid": 2}], "tilesets": [tileset],
        "entities": [{"uid": 1, "fieldDefs": [{"uid": 7, "editorDisplayMode": "PointPath"}]}]
    });
    json!({"jsonVersion": "1.5.3", "defaultGridSize": 8, "defs": definitions, "levels": levels})
}

/// Returns `json` as editors, formatters and Windows tools save it.
pub fn list_json_spellings(json: &Value) -> [Vec<u8>; 4] {
    let pretty = format!("{json:#}");
    let utf16 = format!("\u{feff}{pretty}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows = format!("\u{feff}\r\n{}\r\n", pretty.replace('\n', "\r\n"));
    let backslashes = pretty.replace("art/", "art\\\\");
    [json.to_string().replace('/', "\\/").into(), windows.into(), backslashes.into(), utf16]
}
