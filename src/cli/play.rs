//! `raykeep play`.

use std::path::PathBuf;

use super::{
    CommandResult,
    context::{CommandContext, print_diagnostics},
};
use crate::{
    content::{Difficulty, Level, Pack, is_level_file, split_level_selector},
    diagnostic::Report,
    session::{BasePacks, LiveReload, Notice, Request, Route, Run},
    storage,
    store::{Recorder, UserDirectories},
};

#[derive(clap::Args, Default)]
pub(super) struct Args {
    /// A level file, a built-in name, or a pack whose title screen to open
    #[arg(group = "route")]
    level: Option<PathBuf>,
    /// Play the endless Tomb, generated from the seed
    #[arg(long, group = "route")]
    tomb: bool,
    /// The level's random seed [default: a new one each time]
    #[arg(long, requires = "route")]
    seed: Option<u64>,
    /// Play today's Tomb, which is the same for everyone until midnight UTC
    #[arg(long, group = "route", conflicts_with = "seed")]
    daily: bool,
    /// The difficulty [default: normal]
    #[arg(long, requires = "route")]
    difficulty: Option<Difficulty>,
    /// Record the whole session to a replay file
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
}

pub(super) fn run_command(args: Args, context: &CommandContext) -> CommandResult {
    let mut report = Report::default();
    let mut content = context.load_content(args.level.as_deref(), &mut report);
    let (directories, is_content_valid) =
        (content.pack.get_directories().to_vec(), report.errors().count() == 0);
    let level = args.level.filter(|level| !storage::is_directory(level));
    level.iter().for_each(|level| _ = Level::load_by_path_or_name(level, &content, &mut report));
    // A file with errors can be fixed through live reload, so only a nonexistent level or pack is
    // fatal.
    let exists = |level: &PathBuf| {
        let (file, _) = split_level_selector(level);
        let is_editor_file = file.extension().is_some_and(|it| it == "json" || it == "ldtkl");
        storage::is_file(&file) && (is_level_file(&file) || is_editor_file)
            || content.find_level_file(&level.to_string_lossy()).is_some()
    };
    if !(level.iter().all(exists)
        && directories.iter().all(|directory| Pack::is_pack_directory(directory)))
    {
        return Err(report);
    }
    print_diagnostics(&report);
    if !is_content_valid {
        content = Report::require(|report| Some(context.game.content(&[], report)))?;
    }

    let mut app = context.game.build_windowed_app(content.clone())?;
    let mut storage_report = Report::default();
    let packs = context.exclude_checkout(&directories);
    app.insert_resource(BasePacks(context.checkout.iter().cloned().collect()));
    app.insert_resource(
        UserDirectories::from_platform().open_for_packs(&packs, &mut storage_report),
    );
    app.world_mut().send_event_batch(storage_report.errors().map(Notice::error));
    if let Some(path) = &args.record {
        app.insert_resource(Recorder::create(path)?);
    }
    let route =
        level.map(Route::Level).or((args.tomb || args.daily).then_some(Route::Tomb { depth: 1 }));
    let mut run = route.map(|route| Run {
        route,
        difficulty: args.difficulty.unwrap_or_default(),
        seed: (args.daily.then(|| Run::get_daily_seed(jiff::Timestamp::now())).or(args.seed))
            .unwrap_or_else(Run::generate_seed),
    });
    let initial_run = run.take_if(|_| report.errors().count() == 0);
    app.world_mut().send_event_batch(initial_run.map(Request::Play));
    app.insert_resource(LiveReload::new(content, directories).with_pending_run(run));
    app.run();
    Ok(())
}
