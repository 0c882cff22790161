//! Fuzz tests: mutated levels, definitions and packs never cause a panic, whether rejected or simulated.
//!
//! `RAYKEEP_FUZZ=100` multiplies the number of cases by 100.

use std::{fs, sync::Arc};

use image::RgbaImage;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{
    Game,
    art::sound,
    checker::{check_level, render_map},
    content::{Content, Difficulty, Level, Pack, art_assets, encode_png},
    diagnostic::Report,
    sim::{Command, Setup},
    storage,
    support::{
        TestDirectory,
        docs::{GUIDE, REFERENCE, TRIGGER_GUIDE, iter_code_blocks, parse_example_path},
        fuzz::run_fuzz_cases,
        scale_case_count,
    },
    testing::{Scene, built_in_content},
};

const STORY_GUIDE: &str = include_str!("../../../docs/story.md");
const HEIGHT_GUIDE: &str = include_str!("../../../docs/heights.md");
const CORRIDOR_MAP: &str = "map = '''\n111111111\n1>.n.D.X1\n1.nP..n.1\n111111111\n'''";

/// Renders each diagnostic and, if there are no errors, checks `level` and simulates it for 1.5
/// seconds. Returns whether it was simulated.
fn check_and_simulate(
    level: &str,
    content: Arc<Content>,
    mut report: Report,
    should_render: bool,
) -> bool {
    let level = Level::parse(level, &content, &mut report);
    report.0.iter().for_each(|diagnostic| {
        assert!(diagnostic.render_for_terminal().contains(&diagnostic.path))
    });
    let Some(level) = level.filter(|_| report.errors().count() == 0) else { return false };
    let check_result = check_level(&level, &content);
    if should_render {
        render_map(&level, &content, &check_result, Difficulty::Hard);
    }
    let command =
        Command { forward: Command::FULL, fire: true, interact: true, ..Command::default() };
    Scene::start(&Game::new(), Setup::new(content, Arc::new(level))).hold(command, 1.5);
    true
}

/// Returns the path and text of each example in `pages` whose path starts with `prefix`.
fn collect_examples(pages: &[&str], prefix: &str) -> Vec<(String, String)> {
    let blocks = pages.iter().copied().flat_map(iter_code_blocks);
    let examples = blocks.filter(|(_, text)| text.starts_with(&format!("# {prefix}")));
    examples.map(|(_, text)| (parse_example_path(text).into(), text.into())).collect()
}

/// Returns the path and text of each built-in file in `directories`.
fn collect_built_in_files(directories: &[&str]) -> Vec<(String, String)> {
    let pack = Pack::load_built_in();
    let files = pack.get_files().iter().filter(|file| {
        file.key.rsplit_once('/').is_some_and(|(directory, _)| directories.contains(&directory))
    });
    files.map(|file| (file.key.clone(), file.read_text().unwrap().text)).collect()
}

/// Loads the built-in pack with `text` at `path`. Unless that is the palette, it reuses the
/// built-in art, for speed.
fn load_with_file(path: &str, text: &str) -> (Arc<Content>, Report) {
    let (built_in, mut report) = (built_in_content(), Report::default());
    let pack = built_in.pack.clone().with_file(path, text);
    let content = match path {
        "assets/palette.toml" => Content::load_pack(&pack, &built_in.vocabulary, &mut report),
        _ => built_in.reload_pack(&pack, &mut report),
    };
    (Arc::new(content), report)
}

#[test]
fn mutated_levels_do_not_panic() {
    let samples = collect_examples(&[GUIDE, REFERENCE], "levels/");
    run_fuzz_cases(800, &samples, |seed, _, text| {
        check_and_simulate(text, built_in_content(), Report::default(), seed % 100 == 0)
    });
}

#[test]
fn mutated_definitions_do_not_panic() {
    let samples = collect_built_in_files(&["assets", "assets/actors", "assets/weapons"]);
    run_fuzz_cases(50, &samples, |_, path, text| {
        let (content, report) = load_with_file(path, text);
        let name = path.rsplit('/').next().unwrap().trim_end_matches(".toml");
        let usage_toml = match path.split('/').nth(1) {
            Some("actors") => format!("legend.n = {{ actor = '{name}', facing = 'west' }}"),
            Some("weapons") => format!("weapons = ['{name}']"),
            _ => String::new(),
        };
        let level = format!("{CORRIDOR_MAP}\n{usage_toml}");
        check_and_simulate(&level, content, report, false)
    });
}

#[test]
fn mutated_triggers_heights_and_pages_do_not_panic() {
    let samples = collect_examples(&[TRIGGER_GUIDE, HEIGHT_GUIDE, STORY_GUIDE], "levels/");
    run_fuzz_cases(300, &samples, |seed, _, text| {
        check_and_simulate(text, built_in_content(), Report::default(), seed % 100 == 0)
    });
}

#[test]
fn mutated_actor_overrides_do_not_panic() {
    let actors = collect_built_in_files(&["assets/actors"]);
    let is_fighter = |text: &str| text.contains("health") && !text.contains("extends");
    let samples: Vec<_> = (actors.into_iter())
        .filter(|(path, text)| {
            is_fighter(text) || path.contains("elixir") || path.contains("armour")
        })
        .collect();
    run_fuzz_cases(300, &samples, |_, path, text| {
        let name = path.rsplit('/').next().unwrap().trim_end_matches(".toml");
        let Ok(mut table) = text.parse::<toml::Table>() else { return false };
        table.remove("extends");
        let overrides = toml::Value::Table(table);
        let level = format!(
            "{CORRIDOR_MAP}\nlegend.n = {{ actor = '{name}', facing = 'west', with = {overrides} }}"
        );
        check_and_simulate(&level, built_in_content(), Report::default(), false)
    });
}

#[test]
fn mutated_presets_do_not_panic() {
    run_fuzz_cases(30, &collect_built_in_files(&["assets/presets"]), |_, path, text| {
        let (content, report) = load_with_file(path, text);
        let level = format!("preset = 'campaign'\n{CORRIDOR_MAP}\nlegend.n.actor = 'guard'");
        check_and_simulate(&level, content, report, false)
    });
}

#[test]
fn mutated_campaigns_do_not_panic() {
    let mut samples = collect_built_in_files(&["assets"]);
    samples.retain(|(path, _)| path == "assets/campaign.toml");
    run_fuzz_cases(30, &samples, |_, path, text| {
        let (content, report) = load_with_file(path, text);
        check_and_simulate(&format!("{CORRIDOR_MAP}\nlegend.n = {{}}"), content, report, false)
    });
}

#[test]
fn mutated_music_does_not_panic() {
    let text = "tempo = 120\nreverb = 0.3\nvoices.lead = { wave = 'pluck', steps = 2 }\n\
        patterns.a = 'A4 - C5 E5'\npatterns.b = 'a a+12 a-5'\n\
        [[sections]]\nlead = 'a b'\n[[sections]]\ntranspose = 7\nvolume = 0.5\nlead = 'b-12'\n";
    run_fuzz_cases(1000, &[("music.toml".into(), text.into())], |seed, _, text| {
        let recipe = toml::from_str::<sound::Recipe>(text).ok();
        let Some(recipe) = recipe.filter(|it| it.validate_parameters().is_ok()) else {
            return false;
        };
        let stream = recipe.open_stream((seed % 8) as f32).into_iter().flatten();
        assert!(stream.take(2000).all(|sample| sample.abs() <= 1.0));
        true
    });
}

#[test]
fn mutated_sheet_layouts_do_not_panic() {
    let layout = "cell = 2\nmargin = 3\nspacing = [1, 1]\ncolour_key = '#00ffff'\nfps = 5\nspan = 0.5\n\
        [animations]\nidle = { rows = [0], transpose = true }\n\
        walk = { columns = [1, 2], rows = [0, 2, 1], fps = 12 }\n\
        aim = { cells = [[1], [2], [3], [14]], flip = true }\n";
    let image = encode_png(&RgbaImage::from_pixel(20, 14, [200; 4].into()));
    let pack =
        Pack::load_built_in().without_files(|_| true).with_file("assets/models/imp.png", image);
    let samples = [("assets/models/imp.sheet.toml".into(), layout.into())];
    run_fuzz_cases(1000, &samples, |_, path, text| {
        let (pack, mut report) = (pack.clone().with_file(path, text), Report::default());
        let models = art_assets::load_models(&pack, &Arc::default(), None, &mut report);
        for (_, animation) in models.iter().flat_map(|(_, model)| model.iter_animations()) {
            assert!(!animation.image(animation.frames - 1, animation.views - 1).is_empty());
        }
        report.errors().count() == 0
    });
}

#[test]
fn mutated_zips_are_rejected_or_read() {
    let directory = TestDirectory::with_file("source.toml", "speed = 2\n".repeat(20));
    let sources = ["assets/actors/a.toml", "levels/b.toml"]
        .map(|key| (key.to_owned(), directory.resolve_path("source.toml")));
    storage::write_archive(&directory.resolve_path("pack.zip"), &sources.into(), 1024).unwrap();
    let original = fs::read(directory.resolve_path("pack.zip")).unwrap();
    let (case_count, mut read_count) = (scale_case_count(500), 0);
    for seed in 0..case_count {
        let (mut rng, mut bytes) = (ChaCha8Rng::seed_from_u64(seed), original.clone());
        for _ in 0..rng.random_range(1..4) {
            bytes[rng.random_range(0..original.len())] =
                [0, 0xff, rng.random()][rng.random_range(0..3)];
        }
        let name = format!("{seed}.zip");
        let path = directory.write_file(&name, bytes).resolve_path(&name);
        _ = Pack::list_files(&path);
        if let Ok(contents) = storage::read_file(&path.join("levels/b.toml"), 1024) {
            assert_eq!(contents, "speed = 2\n".repeat(20).as_bytes(), "seed {seed}");
            read_count += 1;
        }
    }
    assert!((1..case_count).contains(&read_count), "{read_count} archives were read");
}
