//! Selects the story pages to display, and pauses the game for them.

use std::sync::Arc;

use bevy::prelude::*;

use super::{AfterTick, CurrentRun, FrameSet, Mode, Pilot, levels::LevelStarted};
use crate::{
    content::{Content, StoryPage, TextureAsset},
    sim::{ShowPage, Stage},
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<PendingPages>();
    app.add_systems(AfterTick, queue_requested_pages);
    let system = queue_opening_pages.run_if(on_event::<LevelStarted>());
    app.add_systems(Update, system.after(FrameSet::Requests).before(FrameSet::Ticks));
}

/// A [`StoryPage`] with its heading and picture resolved.
#[derive(Clone)]
pub(crate) struct ResolvedPage {
    pub heading: String,
    pub text: String,
    pub picture: Option<Arc<TextureAsset>>,
}

/// The pages for which the game has just paused. The menus take them.
#[derive(Resource, Default)]
pub(crate) struct PendingPages(pub Vec<ResolvedPage>);

impl PendingPages {
    /// Appends `pages`, and sets `mode` to paused if there are any.
    fn pause_for_pages(&mut self, pages: Vec<ResolvedPage>, mode: &mut ResMut<Mode>) {
        if !pages.is_empty() {
            self.0.extend(pages);
            **mode = Mode::Paused;
        }
    }
}

/// Resolves the pictures of `pages` in `content`. The default heading is the name of `stage`.
fn resolve_pages<'a>(
    pages: impl IntoIterator<Item = &'a StoryPage>,
    content: &Content,
    stage: &Stage,
) -> Vec<ResolvedPage> {
    let resolve_page = |page: &StoryPage| ResolvedPage {
        heading: match page.title.as_str() {
            "" => stage.level.draft.name.clone(),
            title => title.into(),
        },
        text: page.text.as_str().into(),
        picture: page.picture.as_deref().and_then(|name| content.textures.get(name)).cloned(),
    };
    pages.into_iter().filter(|page| !page.is_empty()).map(resolve_page).collect()
}

/// Returns the campaign's pages before the current level, followed by the level's own.
fn list_opening_pages(current_run: &CurrentRun, stage: &Stage) -> Option<Vec<ResolvedPage>> {
    let (state, content) = (current_run.get_state()?, current_run.get_campaign_content()?);
    let campaign_pages = content.story.pages_before.get(state.get_level_name()?);
    let mut pages = resolve_pages(campaign_pages.into_iter().flatten(), content, stage);
    pages.extend(resolve_pages(&stage.level.draft.before, &stage.content, stage));
    Some(pages)
}

/// Returns the completed level's own closing pages, followed by the campaign's. The pages after a
/// campaign level are deferred until the run returns from any level outside the campaign.
pub(super) fn list_closing_pages(
    current_run: &CurrentRun,
    stage: &Stage,
) -> Option<Vec<ResolvedPage>> {
    let (state, content) = (current_run.get_state()?, current_run.get_campaign_content()?);
    let is_detour_next = current_run.find_next_state().is_some_and(|it| it.return_point.is_some());
    let levels = [
        state.get_level_name().filter(|_| !state.is_listed(content)),
        state.get_campaign_level(content).filter(|_| !is_detour_next),
    ];
    let campaign_pages =
        levels.into_iter().filter_map(|name| content.story.pages_after.get(name?)).flatten();
    let mut pages = resolve_pages(&stage.level.draft.after, &stage.content, stage);
    pages.extend(resolve_pages(campaign_pages, content, stage));
    Some(pages)
}

fn queue_opening_pages(
    (current_run, stage): (CurrentRun, Res<Stage>),
    (mut pending_pages, mut mode): (ResMut<PendingPages>, ResMut<Mode>),
) {
    let pages = list_opening_pages(&current_run, &stage).unwrap_or_default();
    pending_pages.pause_for_pages(pages, &mut mode);
}

fn queue_requested_pages(
    mut requests: EventReader<ShowPage>,
    (stage, pilot): (Res<Stage>, Option<Res<Pilot>>),
    (mut pending_pages, mut mode): (ResMut<PendingPages>, ResMut<Mode>),
) {
    let pages = resolve_pages(requests.read().map(|request| &request.0), &stage.content, &stage);
    if pilot.is_none() && *mode == Mode::Playing {
        pending_pages.pause_for_pages(pages, &mut mode);
    }
}
