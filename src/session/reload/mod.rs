//! Live reload: applies edited files to the running game. Files with errors leave it unchanged.

mod level_swap;
mod watcher;

use std::{path::PathBuf, sync::Arc};

use async_channel::{Receiver, Sender, unbounded};
use bevy::prelude::*;
use watcher::{FileWatcher, ReloadEvent, WatchTarget};

use super::{FrameSet, Library, Mode, Notice, Pilot, Playtest, Request, Run};
use crate::{content::Content, diagnostic::Report, sim::Stage, tasks};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<ErrorList>();
    let systems =
        (update_watch_target, handle_reload_events).chain().run_if(resource_exists::<LiveReload>);
    app.add_systems(Update, systems.after(FrameSet::Input).before(FrameSet::Requests));
    app.add_systems(OnExit(Mode::Title), cancel_pending_run.run_if(resource_exists::<LiveReload>));
}

/// While this resource exists, the packs and the current level are reloaded when their files
/// change.
#[derive(Resource)]
pub struct LiveReload {
    target_sender: Sender<WatchTarget>,
    event_receiver: Receiver<ReloadEvent>,
    watched_run: Option<Run>,
    pending_run: Option<Run>,
}

/// The errors that prevented the last reload. Empty if it succeeded.
#[derive(Resource, Default, Deref)]
pub struct ErrorList(Report);

impl LiveReload {
    /// Starts watching the pack `directories`. `content` is the currently loaded content, which
    /// must have no errors.
    pub fn new(content: Arc<Content>, directories: Vec<PathBuf>) -> Self {
        let ((target_sender, target_receiver), (event_sender, event_receiver)) =
            (unbounded(), unbounded());
        let watcher = FileWatcher::new(content, directories, event_sender);
        tasks::spawn_detached(watcher.run_poll_loop(target_receiver));
        Self { target_sender, event_receiver, watched_run: None, pending_run: None }
    }

    /// Sets a `run` to start as soon as its files load without errors.
    pub fn with_pending_run(self, run: Option<Run>) -> Self {
        Self { pending_run: run, ..self }
    }
}

fn cancel_pending_run(mut reload: ResMut<LiveReload>) {
    reload.pending_run = None;
}

fn update_watch_target(
    mut reload: ResMut<LiveReload>,
    (run, stage): (Option<Res<Run>>, Option<Res<Stage>>),
    (mode, pilot, playtest): (Res<Mode>, Option<Res<Pilot>>, Option<Res<Playtest>>),
) {
    let is_playtest =
        playtest.zip(stage.as_deref()).is_some_and(|(it, stage)| it.is_on_stage(stage));
    let active_run =
        run.as_deref().filter(|_| *mode != Mode::Title && pilot.is_none() && !is_playtest);
    let target_run = reload.pending_run.as_ref().or(active_run);
    if target_run != reload.watched_run.as_ref() {
        let files = active_run.and(stage).map(|stage| stage.level.source_map.file_stamps.clone());
        let (run, is_pending) = (target_run.cloned(), reload.pending_run.is_some());
        reload.watched_run.clone_from(&run);
        _ = reload.target_sender.try_send(WatchTarget {
            run,
            file_stamps: files.unwrap_or_default(),
            is_pending,
        });
    }
}

fn handle_reload_events(
    mut commands: Commands,
    (reload, mut errors, mut library): (Res<LiveReload>, ResMut<ErrorList>, ResMut<Library>),
    (mut requests, mut notices): (EventWriter<Request>, EventWriter<Notice>),
) {
    while let Ok(event) = reload.event_receiver.try_recv() {
        match event {
            ReloadEvent::Failed(report) => errors.0 = report,
            ReloadEvent::Loaded(content, level) => {
                (errors.0, library.0) = (Report::default(), content);
                let Some((run, setup)) = level else { continue };
                if reload.pending_run.as_ref() == Some(&run) {
                    requests.send(Request::Play(run));
                } else if reload.watched_run.as_ref() == Some(&run) {
                    commands.add(|world: &mut World| level_swap::swap_level(world, setup));
                }
            }
            ReloadEvent::Checked(report) => _ = notices.send(summarise_report(&report)),
        }
    }
}

/// Returns a one-line notice with the most severe diagnostic in `report`.
fn summarise_report(report: &Report) -> Notice {
    let mut text = "Reloaded".to_owned();
    if let Some(primary_diagnostic) = report.errors().next().or(report.0.first()) {
        let location = primary_diagnostic
            .place
            .as_ref()
            .map(|source_location| format!(" ({source_location})"));
        text += &format!(", but {}{}", primary_diagnostic.message, location.unwrap_or_default());
    }
    if report.0.len() > 1 {
        text += &format!(". `raykeep check` lists {} more", report.0.len() - 1);
    }
    Notice { text, is_error: report.errors().next().is_some() }
}
