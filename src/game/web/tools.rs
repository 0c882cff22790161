//! Entry points that need no window.

use std::{path::PathBuf, sync::Arc};

use clap::ValueEnum;
use glam::UVec2;
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use super::{get_game, to_js_error};
use crate::{
    art::sound::Recipe,
    benchmark::{self, BenchmarkCase},
    content::{Content, Level, limits},
    diagnostic::Report,
    sim::Setup,
    store::{Replay, ReplayPlayer},
};

fn load_content() -> Arc<Content> {
    get_game().content(&[], &mut Report::default())
}

/// Returns the samples of the TOML `recipe`, or none if it is invalid.
#[wasm_bindgen(js_name = renderRecipe)]
pub fn render_recipe(recipe: &str) -> Vec<f32> {
    toml::from_str::<Recipe>(recipe).map_or_default(|recipe| recipe.render_clip().samples)
}

/// Simulates the replay at `path` as `replay --verify` does, and returns its length in ticks.
#[wasm_bindgen(js_name = verifyReplay)]
pub fn verify_replay(path: &str) -> Result<u32, JsError> {
    let (replay, mut app) = (Replay::from_file(path.as_ref())?, get_game().headless());
    let tick_count = replay.get_duration().0;
    let mut player = ReplayPlayer::start_playback(replay, app.world_mut(), load_content())?;
    match player.verify_replay(app.world_mut(), |_| {})? {
        Some(divergence) => Err(to_js_error(divergence)),
        None => Ok(tick_count),
    }
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct BenchmarkOptions {
    level: PathBuf,
    case: Option<String>,
    size: UVec2,
}

impl Default for BenchmarkOptions {
    fn default() -> Self {
        Self { level: "gatehouse".into(), case: None, size: UVec2::new(480, 300) }
    }
}

/// Returns what `bench --json` prints, given `BenchmarkOptions` as JSON.
#[wasm_bindgen(js_name = runBenchmark)]
pub fn run_benchmark(options: &str) -> Result<String, JsError> {
    let BenchmarkOptions { level, case, size } = serde_json::from_str(options)?;
    if size != size.clamp(UVec2::ONE, limits::VIEW.into()) {
        return Err(to_js_error(format!(
            "size out of range: expected [1, 1] to {:?}",
            limits::VIEW
        )));
    }
    let case = case.map(|name| BenchmarkCase::from_str(&name, false));
    let (case, content) = (case.transpose().map_err(to_js_error)?, load_content());
    let setup = match case {
        Some(case) => Setup::parse(content, &case.build_level_text()),
        None => Report::require(|report| Level::load_by_path_or_name(&level, &content, report))
            .map(|level| Setup::new(content, Arc::new(level))),
    };
    let setup = setup.map_err(to_js_error)?;
    let poses = benchmark::generate_poses(case, &setup.level);
    let mut app = get_game().build_viewer_app(setup, size);
    Ok(serde_json::to_string(&benchmark::measure_frames(app.world_mut(), case, &poses))?)
}
