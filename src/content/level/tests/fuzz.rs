//! Fuzz tests: corrupt cub3D, Tiled and LDtk files must not cause a panic. `RAYKEEP_FUZZ=100`
//! multiplies the case count by 100.

use std::{panic, sync::Arc};

use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;

use serde_json::{Value, json};

use super::{
    editor_samples::*,
    ldtk::build_populated_project,
    samples::*,
    tiled_json::{build_door_template, build_populated_tmj},
};
use crate::{
    checker::check_level, content::Level, diagnostic::Report, support::scale_case_count,
    testing::built_in_content,
};

const BOUNDARY_NUMBERS: &str = "0 1 -1 2 3 0.5 16 255 256 1024 4096 65535 2147483647 -2147483648 4294967295 3758096387 1e39 nan inf";
const MUTATION_TOKENS: &str = "\n|\r|\t| |N|S|D|2|x|é|\u{feff}|\0|,|.|/|\\|\"|'|=|<|>|/>|<!--|&#49;|#|_|F |S |</data>|<chunk/>|<data/>|<group>|\
    <layer width='1' height='1'/>| gid='5'| type='door'| rotation='45'|<polygon points=''/>|<image/>|<properties><property name='a' type='class'/></properties>";

fn mutate_text(text: &str, rng: &mut ChaCha8Rng) -> String {
    let mut text = text.to_owned();
    for _ in 0..rng.random_range(1..4) {
        let offset = text.floor_char_boundary(rng.random_range(0..=text.len()));
        let find_from = |offset: usize, predicate: fn(char) -> bool| {
            text[offset..].find(predicate).map_or(text.len(), |n| offset + n)
        };
        let choose_token = |tokens: &'static str, separator, rng: &mut ChaCha8Rng| {
            *tokens.split(separator).collect::<Vec<_>>().choose(rng).unwrap()
        };
        let (digits, line) =
            (find_from(offset, |c| c.is_ascii_digit()), find_from(offset, |c| c == '\n'));
        let line = line..find_from((line + 1).min(text.len()), |c| c == '\n');
        let (range, replacement) = match rng.random_range(0..7) {
            0..3 => (
                digits..find_from(digits, |c| !c.is_ascii_digit()),
                choose_token(BOUNDARY_NUMBERS, ' ', rng).into(),
            ),
            3 => (offset..offset, choose_token(MUTATION_TOKENS, '|', rng).into()),
            4 => (
                offset..text.ceil_char_boundary((offset + 1).min(text.len())),
                choose_token(MUTATION_TOKENS, '|', rng).into(),
            ),
            5 => (line.clone(), text[line].repeat(2)),
            _ => (line, String::new()),
        };
        text.replace_range(range, &replacement);
    }
    text
}

/// Replaces one value, so that the result is valid JSON. One call in four corrupts the text instead.
fn mutate_json(text: &str, rng: &mut ChaCha8Rng) -> String {
    fn list_pointers(value: &Value, pointer: String) -> Vec<String> {
        let children: Vec<_> = match value {
            Value::Object(members) => members.iter().map(|(key, it)| (key.clone(), it)).collect(),
            // The first items of a layer's data stand for all.
            Value::Array(items) => {
                (0..6).zip(items).map(|(index, it)| (index.to_string(), it)).collect()
            }
            _ => Vec::new(),
        };
        let nested = children
            .into_iter()
            .flat_map(|(key, it)| list_pointers(it, format!("{pointer}/{key}")));
        nested.chain([pointer.clone()]).collect()
    }
    if rng.random_ratio(1, 4) {
        return mutate_text(text, rng);
    }
    let mut root: Value = serde_json::from_str(text).unwrap();
    let pointers = list_pointers(&root, String::new());
    let number = *BOUNDARY_NUMBERS.split(' ').collect::<Vec<_>>().choose(rng).unwrap();
    let replacement = match rng.random_range(0..4) {
        0 => {
            [json!(null), json!([]), json!({}), json!(""), json!(true)].choose(rng).unwrap().clone()
        }
        1 => root.pointer(pointers.choose(rng).unwrap()).unwrap().clone(),
        _ => serde_json::from_str(number).unwrap_or(number.into()),
    };
    *root.pointer_mut(pointers.choose(rng).unwrap()).unwrap() = replacement;
    root.to_string()
}

/// Loads `level_file` repeatedly, each time with one file replaced by a mutated entry of
/// `samples`.
fn fuzz_level_loader(
    case_count: u64,
    level_file: (&str, &str),
    samples: &[(&str, String)],
    mutate: fn(&str, &mut ChaCha8Rng) -> String,
) {
    let (test_directory, content, mut loaded_count) =
        (create_fixture_directory(), built_in_content(), 0);
    samples.iter().for_each(|(file, text)| _ = test_directory.write_file(file, text));
    for seed in 0..scale_case_count(case_count) {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let (file, original) = samples.choose(&mut rng).unwrap();
        let text = mutate(original, &mut rng);
        test_directory.write_file(level_file.0, level_file.1).write_file(file, &text);
        let run_case = || {
            let mut report = Report::default();
            let level = Level::load_by_path_or_name(
                &test_directory.resolve_path(level_file.0),
                &content,
                &mut report,
            );
            report.0.iter().for_each(|diagnostic| {
                assert!(diagnostic.render_for_terminal().contains(&diagnostic.path))
            });
            assert_eq!(level.is_none(), report.errors().count() > 0, "{report}");
            let level = Arc::new(level?);
            Some((check_level(&level, &content), level.draft.to_toml()))
        };
        let outcome = panic::catch_unwind(panic::AssertUnwindSafe(run_case));
        loaded_count +=
            u64::from(outcome.unwrap_or_else(|_| panic!("seed {seed}, {file}:\n{text}")).is_some());
        test_directory.write_file(file, original);
    }
    assert!(
        (scale_case_count(case_count) / 10..scale_case_count(case_count)).contains(&loaded_count),
        "{loaded_count} loaded"
    );
}

#[test]
fn cub_import_does_not_panic_on_mutated_files() {
    let ragged_map = format!(
        "R 1 2\nS art/red.xpm\nD art/green.xpm\n{CUB_HEADER}  11111\n111 0211\n1N0D00e1\n11111111\n"
    );
    let spaced_map = format!("{CUB_HEADER}1 1 1 1\n1 S 2 1\n1 1 1 1");
    fuzz_level_loader(
        1000,
        ("a.cub", &ragged_map),
        &[
            ("a.cub", ragged_map.clone()),
            ("a.cub", spaced_map),
            ("art/red.xpm", build_xpm("light grey")),
        ],
        mutate_text,
    );
}

#[test]
fn tmx_import_does_not_panic_on_mutated_files() {
    let guard = build_properties_xml(&[("path", "3"), ("health.points", "5"), ("facing", "90")]);
    let populated_map = build_corridor_tmx(&format!(
        r#"<object id="2" type="guard" x="20" y="12">{guard}</object>
        <object id="3" x="20" y="12" rotation="0"><polyline points="0,0 8,0 16,0"/></object>
        <object id="4" gid="2" x="40" y="16" width="8" height="8"/>
        <object id="5" gid="3" x="24" y="16" width="8" height="8"/>"#
    ));
    let animated_tiles = r#"<tile id="0"><animation><frame tileid="2" duration="100"/><frame tileid="3" duration="900"/></animation></tile>
        <tile id="2" x="1" y="1" width="3" height="3"><image source="blue.png" trans="0000ff" width="5" height="7"/></tile>
        </tileset>"#;
    let mut samples = vec![
        ("a.tmx", build_infinite_tmx()),
        ("art/set.tsx", TILESET.replace("</tileset>", animated_tiles)),
    ];
    samples.extend(
        build_encoded_variants()
            .into_iter()
            .chain([(); 3].map(|()| populated_map.clone()))
            .map(|text| ("a.tmx", text)),
    );
    fuzz_level_loader(1500, ("a.tmx", &populated_map), &samples, mutate_text);
}

#[test]
fn tmj_import_does_not_panic_on_mutated_files() {
    let mut map = build_populated_tmj();
    let floor = json!({
        "type": "imagelayer", "name": "Floor", "image": "art/blue.png", "repeatx": true,
        "offsetx": 3, "offsety": 8, "opacity": 0.5, "tintcolor": "#80ff00"
    });
    let grate = json!({"type": "grate", "x": 24, "y": 8, "width": 16, "height": 8, "rotation": 0});
    let prop = json!({"gid": 3, "x": 8, "y": 16, "width": 8, "height": 12});
    let objects = json!({"type": "objectgroup", "objects": [grate, prop]});
    let group = json!({"type": "group", "offsetx": 0, "layers": [floor, objects]});
    map["layers"].as_array_mut().unwrap().push(group);
    let member = json!({"name": "points", "type": "int", "propertyType": "Points", "value": 1});
    let project = json!({"propertyTypes": [
        {"name": "Health", "members": [member]},
        {"name": "Points", "values": ["1", "2"], "valuesAsFlags": false}
    ]});
    let map = map.to_string();
    let samples = [
        ("a.tmj", map.clone()),
        ("a.tmj", map.clone()),
        ("art/set.tsj", build_tsj().to_string()),
        ("art/door.tj", build_door_template().to_string()),
        ("game.tiled-project", project.to_string()),
    ];
    fuzz_level_loader(1000, ("a.tmj", &map), &samples, mutate_json);
}

#[test]
fn ldtk_import_does_not_panic_on_mutated_files() {
    let project = build_populated_project().to_string();
    fuzz_level_loader(1000, ("a.ldtk", &project), &[("a.ldtk", project.clone())], mutate_json);
}
