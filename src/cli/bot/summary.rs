//! Formats the bot's results as a table, followed by a list of failed runs.

use std::collections::BTreeMap;

use super::LevelResult;
use crate::{
    bot::{Trial, TrialOutcome},
    content::units::TICK_RATE,
    diagnostic::sanitise_text,
    sim::{Finds, Tick},
};

/// Maximum number of failures listed individually.
const MAX_LISTED_FAILURE_COUNT: usize = 10;
const COLUMN_HEADERS: [&str; 12] = [
    "level",
    "difficulty",
    "finished",
    "time",
    "damage",
    "health",
    "kills",
    "secrets",
    "treasure",
    "shots",
    "low ammunition",
    "ammunition left",
];

/// Returns one table row per level and difficulty, followed by the failure lines.
pub(super) fn format_summary(results: &[LevelResult]) -> Vec<String> {
    let mut groups: BTreeMap<_, Vec<&LevelResult>> = BTreeMap::new();
    for result in results {
        groups
            .entry((result.difficulty, result.level_index, &result.level))
            .or_default()
            .push(result);
    }
    let mut rows = vec![COLUMN_HEADERS.map(String::from)];
    rows.extend(groups.values().map(|group| format_row(group)));
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: Vec<usize> = (0..COLUMN_HEADERS.len()).filter_map(width).collect();
    let padded = rows.iter().map(|row| {
        let cells = row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}  "));
        cells.collect::<String>().trim_end().to_owned()
    });
    padded.chain(format_failures(results)).collect()
}

/// Formats the mean statistics of `group`, including unfinished runs.
fn format_row(group: &[&LevelResult]) -> [String; COLUMN_HEADERS.len()] {
    let mean = |value: &dyn Fn(&Trial) -> f64| {
        group.iter().map(|result| value(&result.trial)).sum::<f64>() / group.len() as f64
    };
    let format_mean =
        |value: &dyn Fn(&Trial) -> u32| format!("{:.0}", mean(&|item| value(item).into()));
    let count = |count: fn(&Trial) -> Finds| {
        format!(
            "{}/{}",
            format_mean(&|item| count(item).found),
            format_mean(&|item| count(item).total)
        )
    };
    let finished_count =
        group.iter().filter(|result| result.trial.outcome == TrialOutcome::Exited).count();
    let mut ammo_kinds: Vec<&String> =
        group.iter().flat_map(|item| item.trial.ammo.keys()).collect();
    ammo_kinds.sort_unstable();
    ammo_kinds.dedup();
    let ammo = ammo_kinds.into_iter().map(|kind| {
        format!(
            "{} {}",
            format_mean(&|item| item.ammo.get(kind).copied().unwrap_or(0)),
            sanitise_text(kind)
        )
    });
    [
        sanitise_text(&group[0].level),
        group[0].difficulty.name().into(),
        format!("{finished_count}/{}", group.len()),
        format_duration(mean(&|item| item.seconds.into())),
        format_mean(&|item| item.tally.damage_taken),
        format_mean(&|item| item.health),
        count(|item| item.tally.kills),
        count(|item| item.tally.secrets),
        count(|item| item.tally.treasure),
        format_mean(&|item| item.tally.shots_fired),
        format!("{:.0}%", 100.0 * mean(&|item| item.low_ammo_share.into())),
        ammo.collect::<Vec<_>>().join(", "),
    ]
}

/// Formats the failed runs. Deaths sort last, because rarer outcomes more probably indicate a level
/// defect.
fn format_failures(results: &[LevelResult]) -> Vec<String> {
    let mut failed: Vec<_> =
        results.iter().filter(|item| item.trial.outcome != TrialOutcome::Exited).collect();
    failed.sort_by_key(|result| std::cmp::Reverse(result.trial.outcome));
    let mut lines = vec![String::new(); failed.len().min(1)];
    for LevelResult { level, seed, difficulty, trial, .. } in
        failed.iter().take(MAX_LISTED_FAILURE_COUNT)
    {
        let cause = trial.cause.as_ref().map(|cause| format!(": {cause}")).unwrap_or_default();
        lines.push(sanitise_text(format!(
            "{level}, {}, seed {seed}: {} at {} after {}{cause}",
            difficulty.name(),
            trial.outcome,
            trial.end_cell,
            format_duration(trial.seconds.into()),
        )));
    }
    if failed.len() > MAX_LISTED_FAILURE_COUNT {
        let groups = failed.chunk_by(|a, b| a.trial.outcome == b.trial.outcome);
        let totals: Vec<_> =
            groups.map(|item| format!("{} {}", item.len(), item[0].trial.outcome)).collect();
        lines.push(format!("in all: {}", totals.join(", ")));
    }
    lines
}

fn format_duration(seconds: f64) -> String {
    Tick(seconds.round() as u32 * TICK_RATE).clock()
}
