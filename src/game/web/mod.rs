//! The entry points that a web page calls in place of the command line. See `web/page/main.js`.

mod events;
mod status;
mod tools;

use std::{collections::BTreeMap, path::PathBuf, process::ExitCode, sync::OnceLock};

use bevy::prelude::*;
use serde::Deserialize;
use wasm_bindgen::prelude::*;

use super::{Game, link::parse_link};
use crate::{
    diagnostic::{Report, sanitise_text},
    session::{BasePacks, GameTitle, Notice, Request},
    store::Recorder,
};

/// The recording of the whole session. It is outside `/home`, so it ends with the tab.
const RECORDING_PATH: &str = "/tmp/session.replay";

static GAME: OnceLock<Game> = OnceLock::new();

#[wasm_bindgen(raw_module = "./host.js")]
extern "C" {
    #[wasm_bindgen(js_name = reportPanic)]
    fn report_panic(message: &str);
}

impl Game {
    /// Makes this the game that the page starts.
    pub fn run(self) -> ExitCode {
        std::panic::set_hook(Box::new(|panic| report_panic(&panic.to_string())));
        GAME.get_or_init(|| self);
        ExitCode::SUCCESS
    }
}

fn get_game() -> &'static Game {
    GAME.get().expect("`main` must call `Game::run`")
}

fn to_js_error(error: impl ToString) -> JsError {
    JsError::new(&error.to_string())
}

#[derive(Deserialize)]
struct LaunchOptions {
    title: String,
    /// The zip of a published game.
    pack: Option<PathBuf>,
    /// The parameters in the page's address.
    link: BTreeMap<String, String>,
}

/// Runs the game, given `LaunchOptions` as JSON. On success winit leaves it by throwing.
#[wasm_bindgen(js_name = startGame)]
pub fn start_game(options: &str) -> Result<(), JsError> {
    let LaunchOptions { title, pack, link } = serde_json::from_str(options)?;
    let packs = Vec::from_iter(pack);
    let content =
        Report::require(|report| Some(get_game().content(&packs, report))).map_err(to_js_error)?;
    let linked_run = parse_link(&link, &content);
    let mut app = get_game().build_windowed_app(content)?;
    app.add_plugins((events::plugin, status::plugin))
        .insert_resource(GameTitle(sanitise_text(title)))
        .insert_resource(BasePacks(packs))
        .insert_resource(Recorder::create(RECORDING_PATH.as_ref())?);
    match linked_run {
        Ok(run) => _ = app.world_mut().send_event_batch(run.map(Request::Play)),
        Err(error) => _ = app.world_mut().send_event(Notice::error(error)),
    }
    app.run();
    Ok(())
}
