//! `raykeep bot`.

mod campaign;
mod level_source;
mod summary;

use std::path::PathBuf;

use bevy::prelude::*;
use indicatif::ProgressBar;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::json;

use self::level_source::LevelSource;
use super::{
    CommandResult,
    context::{CommandContext, print_line},
};
use crate::{
    bot::{PlayStyle, Trial, TrialOutcome},
    content::Difficulty,
    diagnostic::Report,
    sim::{self, Command, Setup},
    store::{Recorder, Route, Run},
};

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    course: level_source::Args,
    /// The random seed for the level and the bot
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Play this many seeds, counting up from --seed, and show the means
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    runs: u32,
    /// One difficulty, or a comma-separated list
    #[arg(long, value_enum, value_delimiter = ',', default_value = "normal")]
    difficulty: Vec<Difficulty>,
    /// Clear every room and secret before leaving
    #[arg(long)]
    thorough: bool,
    /// Record the run to a replay file
    #[arg(long, value_name = "FILE", conflicts_with = "runs")]
    record: Option<PathBuf>,
    /// Print one JSON object for each level played
    #[arg(long)]
    json: bool,
}

/// The result of one bot run of one level.
#[derive(Serialize)]
struct LevelResult {
    level: String,
    /// The level's index in the played sequence.
    #[serde(skip)]
    level_index: usize,
    seed: u64,
    difficulty: Difficulty,
    #[serde(flatten)]
    trial: Trial,
}

pub(super) fn run_command(args: Args, context: &CommandContext) -> CommandResult {
    let level_source = LevelSource::from_args(&args.course, context)?;
    let play_style = if args.thorough { PlayStyle::Thorough } else { PlayStyle::Direct };
    let seeds = || (0..args.runs).map(|run| args.seed.wrapping_add(run.into()));
    let difficulties =
        Difficulty::ALL.into_iter().filter(|difficulty| args.difficulty.contains(difficulty));
    let runs: Vec<_> =
        difficulties.flat_map(|difficulty| seeds().map(move |seed| (difficulty, seed))).collect();

    let mut results = Vec::new();
    if let Some(path) = &args.record {
        let mut recorder = Recorder::create(path)?;
        let mut app = context.game.headless();
        for &run in &runs {
            let tick = |world: &mut World, command| recorder.tick(world, command);
            results.extend(play_levels(app.world_mut(), &level_source, run, play_style, tick)?);
        }
        recorder.finish(app.world_mut())?;
    } else {
        let progress = ProgressBar::new(runs.len() as u64);
        let run_results = runs.par_iter().map(|&run| {
            let run_results = play_levels(
                context.game.headless().world_mut(),
                &level_source,
                run,
                play_style,
                sim::tick,
            );
            progress.inc(1);
            run_results
        });
        let run_results: Result<Vec<_>, _> = run_results.collect();
        progress.finish_and_clear();
        results.extend(run_results?.into_iter().flatten());
    }

    match args.json {
        true => results.iter().for_each(|result| print_line(json!(result))),
        false => summary::format_summary(&results).into_iter().for_each(print_line),
    }
    let all_finished = results.iter().all(|result| result.trial.outcome == TrialOutcome::Exited);
    if all_finished { Ok(()) } else { Err(Report::default()) }
}

fn play_levels(
    world: &mut World,
    level_source: &LevelSource,
    (difficulty, seed): (Difficulty, u64),
    play_style: PlayStyle,
    mut tick: impl FnMut(&mut World, Command),
) -> Result<Vec<LevelResult>, Report> {
    let (names, levels): (Vec<String>, Vec<Setup>) =
        level_source.load_levels(seed)?.into_iter().unzip();
    let levels = levels.into_iter().map(|level| Setup { seed, difficulty, ..level });
    let mut trials: Vec<_> =
        names.into_iter().zip(Trial::run_levels(world, levels, play_style, &mut tick)).collect();
    if let LevelSource::Campaign(first_level, setup) = level_source {
        let run = Run { route: Route::Level(first_level.clone()), difficulty, seed };
        trials.extend(campaign::play_later_levels(world, run, &setup.content, play_style, tick)?);
    }
    let to_result =
        |(level_index, (level, trial))| LevelResult { level, level_index, seed, difficulty, trial };
    Ok(trials.into_iter().enumerate().map(to_result).collect())
}
