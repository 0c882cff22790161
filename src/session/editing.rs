//! What the rest of the game knows of the level editor.

use std::{path::PathBuf, sync::Arc};

use bevy::{ecs::system::RunSystemOnce, prelude::*};

use super::control;
use crate::{
    content::{Content, Level},
    sim::{self, Setup, Stage},
    store::{GameKind, Route, Run, RunState},
};

/// Opens the editor on the level that was edited last.
#[derive(Event, Clone)]
pub(crate) struct OpenEditor;

/// Exists while the editor covers the game.
#[derive(Resource)]
pub(crate) struct EditorActive {
    /// The definitions of the edited level, from which sounds are played.
    pub content: Arc<Content>,
    /// The name of the music that is being previewed.
    pub music: Option<String>,
}

/// The level that the editor started last. It has unsaved changes, so live reload ignores it.
#[derive(Resource)]
pub(crate) struct Playtest(Arc<Level>);

impl Playtest {
    pub fn is_on_stage(&self, stage: &Stage) -> bool {
        Arc::ptr_eq(&self.0, &stage.level)
    }
}

/// Starts `setup`, the level that is saved at `path`, with no autosave and no records.
pub(crate) fn start_playtest(world: &mut World, setup: Setup, path: PathBuf) {
    let run = Run { route: Route::Level(path), difficulty: setup.difficulty, seed: setup.seed };
    let run_state = RunState::from_run(run, GameKind::Level, &setup.content);
    world.insert_resource(Playtest(setup.level.clone()));
    sim::start_level(world, setup);
    world.run_system_once_with(
        RunState { counts_for_records: false, ..run_state },
        control::resume_run,
    );
}
