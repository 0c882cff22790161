//! Checks that each top-level module imports only from modules earlier in `LAYERS`.

use std::{fs, path::Path};

const LAYERS: &[&str] = &[
    "grid",
    "colour",
    "diagnostic",
    "platform",
    "storage",
    "art",
    "raycast",
    "tasks",
    "content",
    "sim",
    "navigation",
    "checker",
    "generator",
    "store",
    "bot",
    "session",
    "view",
    "input",
    "audio",
    "hud",
    "menus",
    "editor",
    "crawl",
    "benchmark",
    "game",
    "cli",
    "testing",
];
/// Layers before this one must not depend on Bevy.
const FIRST_BEVY_LAYER: &str = "tasks";

fn get_layer_index(module: &str) -> usize {
    // The crate root re-exports `Game`.
    let module = if module == "Game" { "game" } else { module };
    let index = LAYERS.iter().position(|&layer| layer == module);
    index.unwrap_or_else(|| panic!("module `{module}` is missing from LAYERS"))
}

fn parse_identifier(text: &str) -> &str {
    text.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap()
}

/// Returns the top-level modules named in `rest`, the source text after a crate-root path prefix.
fn parse_imported_modules(rest: &str) -> Vec<&str> {
    let (mut modules, mut depth) = (vec![parse_identifier(rest)], 0);
    for (offset, character) in rest.char_indices() {
        depth += i32::from(character == '{') - i32::from(character == '}');
        match (character, depth) {
            (_, 0) => break,
            ('{' | ',', 1) => modules.push(parse_identifier(&rest[offset + 1..])),
            _ => {}
        }
    }
    modules.retain(|name| !name.is_empty());
    modules
}

/// Returns the imports in `source` that violate the layer order. `path` is relative to `src/`.
fn find_layer_violations(path: &Path, source: &str) -> Vec<String> {
    let layer = parse_identifier(path.to_str().unwrap());
    // Unit tests may use any layer.
    let source = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let code: String = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let depth = path.components().count() - usize::from(path.ends_with("mod.rs"));
    let root_prefix = "super::".repeat(depth);
    let paths = ["crate::", &root_prefix].into_iter().flat_map(|root| code.split(root).skip(1));
    let higher_layers = paths
        .flat_map(parse_imported_modules)
        .filter(|module| get_layer_index(module) > get_layer_index(layer));
    let bevy = (code.contains("bevy::")
        && get_layer_index(layer) < get_layer_index(FIRST_BEVY_LAYER))
    .then_some("bevy");
    higher_layers.chain(bevy).map(|module| format!("{} imports {module}", path.display())).collect()
}

#[test]
fn modules_import_only_from_lower_layers() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut violations = Vec::new();
    // Tests and their helpers may use any layer.
    let is_production_code = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        !(name.ends_with("tests.rs") || matches!(&*name, "tests" | "support" | "prelude.rs"))
    };
    for file in walkdir::WalkDir::new(&src).into_iter().filter_entry(is_production_code) {
        let file = file.unwrap().into_path();
        let path = file.strip_prefix(&src).unwrap();
        let is_root = path == "lib.rs" || path == "main.rs";
        if path.extension().is_some_and(|extension| extension == "rs") && !is_root {
            violations.extend(find_layer_violations(path, &fs::read_to_string(&file).unwrap()));
        }
    }
    assert!(violations.is_empty(), "{violations:#?}");
}

#[test]
fn layer_check_detects_every_import_form() {
    for (path, source, module) in [
        ("sim/stage.rs", "use crate::{grid::{Cell, Grid}, view::Film};", "view"),
        ("sim/stage.rs", "fn f() { crate::hud::draw() }", "hud"),
        ("sim/stage.rs", "use super::super::store::Run;", "store"),
        ("sim/mod.rs", "use super::Game;", "Game"),
        ("raycast/sky.rs", "use bevy::prelude::*;", "bevy"),
    ] {
        assert_eq!(
            find_layer_violations(Path::new(path), source),
            [format!("{path} imports {module}")]
        );
    }
}
