//! Updates the player's records when a level starts or is completed.

use std::sync::Arc;

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{
    AfterTick, CurrentRun, FrameSet, IoQueue, Notice, ResolvedPage, Route,
    current_run::RecordEligibility, levels::LevelStarted, requests::handle_requests,
    story::list_closing_pages,
};
use crate::{
    diagnostic::{Diagnostic, sanitise_text},
    sim::{Carry, Cheats, Outcome, Player, Stage, Tally, Tick},
    store::{LevelRecord, Records, RunState, UserDirectories},
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Records>()
        .init_resource::<LevelCompletion>()
        .init_resource::<ClosingPages>();
    app.add_systems(PreStartup, load_records.run_if(resource_exists::<UserDirectories>));
    app.add_systems(Update, record_level_starts.in_set(FrameSet::Requests).after(handle_requests));
    app.add_systems(AfterTick, (detect_cheats, record_level_completion).chain());
}

/// The result of the last completed level, for the tally screen.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LevelCompletion {
    /// The statistics on the tick of the exit. [`Tick`] keeps advancing afterwards.
    pub result: LevelRecord,
    /// The level's record before this completion.
    pub previous_best: Option<LevelRecord>,
    /// Whether the result was stored in [`Records`]. False after cheats, in a replay, and in the
    /// Tomb, which records only depth.
    pub is_recorded: bool,
    /// Whether another level follows.
    pub has_next_level: bool,
    /// Whether it is the last level of an episode.
    pub ends_campaign: bool,
}

/// The pages that follow the tally of the last completed level.
#[derive(Resource, Default)]
pub(crate) struct ClosingPages(pub Arc<[ResolvedPage]>);

/// Write access to [`Records`] that also updates their file.
#[derive(SystemParam)]
struct RecordWriter<'w> {
    records: ResMut<'w, Records>,
    directories: Option<Res<'w, UserDirectories>>,
    io_queue: Res<'w, IoQueue>,
}

impl RecordWriter<'_> {
    /// Applies `update` to [`Records`], and writes the file if they changed.
    fn update_records(&mut self, update: impl FnOnce(&mut Records)) {
        let mut records = self.records.clone();
        update(&mut records);
        if self.records.set_if_neq(records.clone())
            && let Some(directories) = self.directories.as_deref().cloned()
        {
            self.io_queue
                .submit_job(move || records.merge_to_disk(&directories), report_write_error);
        }
    }
}

fn report_write_error(In(result): In<Result<(), Diagnostic>>, mut notices: EventWriter<Notice>) {
    if let Err(error) = result {
        notices.send(Notice::error(format!("Records not saved: {error}")));
    }
}

fn load_records(
    mut records: ResMut<Records>,
    directories: Res<UserDirectories>,
    mut notices: EventWriter<Notice>,
) {
    match Records::read_from_disk(&directories) {
        Ok(loaded_records) => *records = loaded_records,
        Err(error) => drop(notices.send(Notice::error(error))),
    }
}

fn detect_cheats(cheats: Res<Cheats>, mut eligibility: ResMut<RecordEligibility>) {
    eligibility.0 &= *cheats == Cheats::default();
}

/// Records the level as reached. A campaign level is always unlocked, but a Tomb depth requires
/// record eligibility.
fn record_level_starts(mut level_starts: EventReader<LevelStarted>, mut writer: RecordWriter) {
    for LevelStarted(run_state) in level_starts.read() {
        if run_state.counts_for_records || matches!(run_state.run.route, Route::Level(_)) {
            writer.update_records(|records| records.record_level_start(&run_state.run));
        }
    }
}

fn record_level_completion(
    (current_run, stage): (CurrentRun, Res<Stage>),
    (outcome, current_tick, tally, player): (Res<Outcome>, Res<Tick>, Res<Tally>, Query<&Player>),
    (mut writer, mut completion): (RecordWriter, ResMut<LevelCompletion>),
    (mut closing_pages, mut notices): (ResMut<ClosingPages>, EventWriter<Notice>),
    mut recorded_generation: Local<u64>,
) {
    if *outcome != Outcome::Exited || *recorded_generation == stage.get_generation() {
        return;
    }
    *recorded_generation = stage.get_generation();
    let initial_score = stage.carry.as_ref().map_or(0, Carry::score);
    let level_score =
        player.get_single().map_or(0, |player| player.score.saturating_sub(initial_score));
    let result = LevelRecord::new(*current_tick, level_score, &tally);
    *completion = LevelCompletion { result, ..default() };
    let Some(RunState { run, counts_for_records, .. }) = current_run.get_state() else { return };
    if let Some((name, content)) =
        current_run.get_exit_level().zip(current_run.get_campaign_content())
        && content.resolve_level_name(name).is_none()
    {
        let name = sanitise_text(name);
        notices.send(Notice::error(format!("The exit names the unknown level `{name}`")));
    }
    closing_pages.0 = list_closing_pages(&current_run, &stage).unwrap_or_default().into();
    completion.has_next_level = current_run.find_next_state().is_some();
    completion.ends_campaign = current_run.is_in_campaign() && !completion.has_next_level;
    if let Route::Level(level) = &run.route {
        let level = level.to_string_lossy();
        completion.previous_best = writer.records.get_level_record(&level, run.difficulty);
        completion.is_recorded = counts_for_records;
        if counts_for_records {
            writer.update_records(|records| {
                records.record_level_completion(&level, run.difficulty, result)
            });
        }
    }
}
