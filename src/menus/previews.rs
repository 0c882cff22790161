//! Level thumbnails, rendered in a background task when a level is selected in the list.

use std::{collections::BTreeMap, sync::Arc};

use bevy::prelude::*;
use image::RgbaImage;

use super::{
    MenuSet, MenuStack,
    screens::{LevelSelectScreen, list_level_names},
};
use crate::{
    content::Content,
    session::Library,
    sim::Setup,
    store::{Route, Run},
    tasks::BackgroundTask,
    view,
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<PreviewCache>().add_systems(Update, update_previews.in_set(MenuSet::React));
}

/// Builds a headless app that can draw the start of a level, with the game's plugins.
#[derive(Resource, Clone)]
pub(crate) struct ViewerFactory(pub Arc<dyn Fn(Setup) -> App + Send + Sync>);

/// A level's title and initial view, or `None` if the level failed to load.
type LevelPreview = Option<(String, RgbaImage)>;

#[derive(Resource, Default)]
pub(super) struct PreviewCache {
    completed: BTreeMap<String, LevelPreview>,
    pending_job: Option<(String, BackgroundTask<LevelPreview>)>,
}

impl PreviewCache {
    pub fn get_preview(&self, level_name: &str) -> Option<&(String, RgbaImage)> {
        self.completed.get(level_name)?.as_ref()
    }
}

fn update_previews(
    mut previews: ResMut<PreviewCache>,
    menu: Res<MenuStack>,
    (library, viewer_factory): (Res<Library>, Res<ViewerFactory>),
) {
    if library.is_changed() {
        *previews = default();
    }
    if let Some((name, task)) = &previews.pending_job
        && let Some(result) = task.poll_result()
    {
        let name = name.clone();
        previews.completed.insert(name, result.ok().flatten());
        previews.pending_job = None;
    }
    if menu.get_top_screen::<LevelSelectScreen>().is_none() {
        return;
    }
    let names = list_level_names(&library);
    if let Some(&name) = names.get(menu.get_selected_index()).or(names.last())
        && previews.pending_job.is_none()
        && !previews.completed.contains_key(name)
    {
        let (level_name, content, factory) =
            (name.to_owned(), library.0.clone(), viewer_factory.clone());
        let task = BackgroundTask::spawn(move || render_preview(&level_name, &content, &factory));
        previews.pending_job = Some((name.into(), task));
    }
}

fn render_preview(
    level_name: &str,
    content: &Arc<Content>,
    factory: &ViewerFactory,
) -> LevelPreview {
    let run = Run { route: Route::Level(level_name.into()), difficulty: default(), seed: 0 };
    let setup = run.setup(content, None).ok()?;
    let (title, mut app) = (setup.level.draft.name.clone(), factory.0(setup));
    Some((title, view::render_thumbnail(app.world_mut())?))
}
