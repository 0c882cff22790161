//! The editor's state, apart from that of its interface.

use std::sync::Arc;

use bevy::{prelude::Resource, utils::Duration};
use glam::IVec2;

use super::{
    bot_run::{BotReport, spawn_bot_run},
    commands::Clipboard,
    document::{Document, Edit, EditResult, LevelModel},
    files::{
        AssetKind, Environment, LevelFile, LevelSource, OpenedLevel, StatusMessage, Workspace,
        open_level,
    },
    operations::Selection,
    preview::{FlyCamera, PlanCamera, Preview, ViewOptions},
    proof::{LevelSnapshot, Proof},
    tools::ToolState,
};
use crate::{
    content::{Difficulty, Level, Pack, Pose},
    diagnostic::Report,
    grid::EYE_HEIGHT,
    menus::ViewerFactory,
    session::{EditorActive, Run},
    tasks::BackgroundTask,
};

const LEVEL_POLL_INTERVAL: Duration = Duration::from_millis(100);
const PACK_POLL_INTERVAL: Duration = Duration::from_millis(500);
/// Time without an edit after which the checker starts. In a browser it shares the only thread.
const PROOF_DEBOUNCE_DELAY: Duration = Duration::from_millis(150);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlaytestStart {
    Camera,
    LevelStart,
}

/// Something that the editor needs the game to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GameRequest {
    Play(PlaytestStart),
    RunBot,
    PlaySound(String),
    Close,
}

/// The times, since start-up, of the last poll of the level and of the pack, and of the last edit.
#[derive(Default)]
struct Timestamps {
    level_poll: Duration,
    pack_poll: Duration,
    /// `None` until the first poll after an edit.
    edit: Option<Duration>,
}

/// It stays while its level is played, so that the history survives a playtest.
#[derive(Resource)]
pub(crate) struct Editor {
    pub(super) environment: Environment,
    pub(super) workspace: Workspace,
    pub(super) file: LevelFile,
    pub(super) document: Document,
    pub(super) preview: Preview,
    pub(super) proof: Proof,
    pub(super) bot_task: Option<BackgroundTask<Result<BotReport, Report>>>,
    pub(super) bot_report: Option<BotReport>,
    pub(super) selection: Option<Selection>,
    /// The index of the trigger whose links are highlighted.
    pub(super) selected_trigger: Option<usize>,
    pub(super) tools: ToolState,
    pub(super) clipboard: Option<Clipboard>,
    /// `None` until the plan has been fitted to its view.
    pub(super) plan_camera: Option<PlanCamera>,
    pub(super) fly_camera: FlyCamera,
    pub(super) view_options: ViewOptions,
    /// The difficulty of playtests and of the bot.
    pub(super) difficulty: Difficulty,
    /// The palette that is open, which decides what a dropped image becomes.
    pub(super) open_palette: Option<AssetKind>,
    pub(super) previewed_music: Option<String>,
    pub(super) status: Option<StatusMessage>,
    pub(super) game_requests: Vec<GameRequest>,
    timestamps: Timestamps,
}

impl Editor {
    pub fn open(source: &LevelSource, environment: Environment) -> Result<Self, Report> {
        Ok(Self::from_opened_level(open_level(source, &environment)?, environment))
    }

    pub(super) fn from_opened_level(level: OpenedLevel, environment: Environment) -> Self {
        let OpenedLevel { workspace, file, document, message } = level;
        let preview = Preview::new(document.get_model(), &file.images, ViewOptions::default());
        let centre =
            Pose { position: document.get_model().get_bounds().get_centre(), ..Pose::default() };
        let pose = preview.actors.iter().find(|it| it.is_start).map_or(centre, |start| start.pose);
        Self {
            fly_camera: FlyCamera::from_pose(
                pose,
                preview.get_heights(pose.cell()).floor + EYE_HEIGHT,
            ),
            environment,
            workspace,
            file,
            document,
            preview,
            proof: Proof::default(),
            bot_task: None,
            bot_report: None,
            selection: None,
            selected_trigger: None,
            tools: ToolState::default(),
            clipboard: None,
            plan_camera: None,
            view_options: ViewOptions::default(),
            difficulty: Difficulty::default(),
            open_palette: None,
            previewed_music: None,
            status: message.map(|message| Ok(message.into())),
            game_requests: Vec::new(),
            timestamps: Timestamps::default(),
        }
    }

    /// Opens another level. Unsaved work on this one stays in its recovery file.
    pub(super) fn switch_level(&mut self, source: &LevelSource) -> Result<(), Report> {
        self.flush_files();
        let level = open_level(source, &self.environment)?;
        if level.file.path != self.file.path
            || level.document.get_text() != self.document.get_text()
        {
            let editor = Self::from_opened_level(level, self.environment.clone());
            let previous = std::mem::replace(self, editor);
            if previous.file.has_unsaved_changes(&previous.document) && self.status.is_none() {
                self.status = Some(Ok(
                    "Your unsaved work on the previous level is kept, under File, Open".into(),
                ));
            }
            (self.clipboard, self.difficulty) = (previous.clipboard, previous.difficulty);
            self.file.remember_path();
        }
        Ok(())
    }

    pub(super) fn get_model(&self) -> &LevelModel {
        self.document.get_model()
    }

    pub(super) fn to_active_marker(&self) -> EditorActive {
        EditorActive {
            content: self.workspace.content.clone(),
            music: self.previewed_music.clone(),
        }
    }

    /// Applies `operation` as an undoable step named `label`. If it fails, shows its error and
    /// returns `None`.
    pub(super) fn apply_edit<T>(
        &mut self,
        label: &'static str,
        operation: impl FnOnce(&mut Edit) -> EditResult<T>,
    ) -> Option<T> {
        let result = self.document.apply_edit(label, operation);
        self.status = result.as_ref().err().cloned().map(Err);
        self.follow_document();
        result.ok()
    }

    /// Like [`Self::apply_edit`], for an operation that cannot fail.
    pub(super) fn apply_change(&mut self, label: &'static str, operation: impl FnOnce(&mut Edit)) {
        self.apply_edit(label, |edit| {
            operation(edit);
            Ok(())
        });
    }

    /// Updates the preview, the cameras and the selection after a change to the document.
    pub(super) fn follow_document(&mut self) {
        let shift = self.document.take_origin_shift();
        if shift != IVec2::ZERO {
            self.plan_camera.iter_mut().for_each(|camera| camera.centre += shift.as_vec2());
            self.fly_camera.position += shift.as_vec2().extend(0.0);
            self.selection = self.selection.map(|selection| selection.translate(shift));
            self.tools.translate_cells(shift);
            self.bot_report = None;
        }
        let (model, revision) = (self.document.get_model(), self.preview.revision);
        self.preview.update_level(model, &self.file.images, self.view_options);
        if self.preview.revision != revision {
            self.timestamps.edit = None;
        }
        self.selection.take_if(
            |it| matches!(*it, Selection::Actor(index) if index >= model.definitions.actors.len()),
        );
    }

    fn take_snapshot(&self) -> LevelSnapshot {
        LevelSnapshot::new(&self.document, &self.file.path, &self.file.images)
    }

    /// Collects the results of background jobs and starts those that are due. Returns whether
    /// anything visible has changed.
    pub(super) fn poll_background_work(&mut self, now: Duration) -> bool {
        let is_due = |last: &mut Duration, interval| {
            now - *last >= interval && {
                *last = now;
                true
            }
        };
        let (revision, had_conflict) = (self.preview.revision, self.file.conflict.is_some());
        let should_poll = is_due(&mut self.timestamps.level_poll, LEVEL_POLL_INTERVAL);
        let message = self.file.update_document(&mut self.document, should_poll);
        let mut has_news = message.is_some() || had_conflict != self.file.conflict.is_some();
        self.status = message.or(self.status.take());
        self.workspace.pack = Pack::find_enclosing_pack(&self.file.path);
        self.workspace.update_content(is_due(&mut self.timestamps.pack_poll, PACK_POLL_INTERVAL));
        self.follow_workspace();

        has_news |= self.proof.poll_result();
        let is_settled = now - *self.timestamps.edit.get_or_insert(now) >= PROOF_DEBOUNCE_DELAY;
        if is_settled && !self.proof.is_current(&self.document) {
            self.proof.start_check(self.take_snapshot());
        }
        if let Some(result) = self.bot_task.as_ref().and_then(BackgroundTask::poll_result) {
            (self.bot_task, has_news) = (None, true);
            match result {
                Ok(Ok(report)) => self.bot_report = Some(report),
                Ok(Err(report)) => self.show_errors("The bot cannot play this level", &report),
                Err(_) => self.status = Some(Err("The bot failed on this level".into())),
            }
        }
        has_news || self.preview.revision != revision
    }

    pub(super) fn follow_workspace(&mut self) {
        if !Arc::ptr_eq(&self.workspace.content, &self.get_model().content) {
            self.document.set_content(self.workspace.content.clone());
        }
        self.follow_document();
    }

    /// Blocks until pending saves and the recovery file are written.
    pub(super) fn flush_files(&mut self) {
        self.status = self.file.flush_jobs(&mut self.document).or(self.status.take());
        self.follow_document();
    }

    pub(super) fn show_errors(&mut self, summary: &str, report: &Report) {
        let cause = report.errors().next().map_or("", |error| &error.message);
        self.status = Some(Err(format!("{summary}: {cause}")));
    }

    pub(super) fn start_bot(&mut self, factory: ViewerFactory) {
        if self.bot_task.is_none() {
            let parameters = (self.difficulty, Run::generate_seed());
            self.bot_task = Some(spawn_bot_run(self.take_snapshot(), parameters, factory));
        }
    }

    /// Builds the level from the unsaved text, or shows why it does not load.
    pub(super) fn build_playable_level(&mut self) -> Option<Level> {
        let snapshot = self.take_snapshot();
        let result = Report::require(|report| snapshot.build_level(report));
        result
            .inspect_err(|report| self.show_errors("This level cannot be played yet", report))
            .ok()
    }
}
