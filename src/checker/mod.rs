//! Static analysis of levels: proves that the exit is reachable and reports likely design errors.
//!
//! The navigation mesh is reduced to a directed graph of zones (`zone_graph`). Zones require
//! boolean `conditions`, such as holding a key, and `actions` set them. One linear-time flood fill
//! (`flood_fill`) performs every action that can do no harm. Only irreversible moves are searched
//! (`search`). Triggers are compiled to rules over the same conditions (`script`).
//!
//! To add a mechanic to the proof, add its `Condition`, require it in the zones that it opens
//! (`ZoneGraph::collect_patch_requirements`), and add the `Action` that sets it.

mod actions;
mod ammo;
mod analysis;
mod attacks;
mod conditions;
mod dependencies;
mod drop_cycles;
mod exit_levels;
mod failure;
mod flood_fill;
mod issues;
mod map_image;
mod multimap;
mod optional_routes;
mod path_tracer;
mod patrols;
mod push_walls;
mod reachability;
mod route;
mod script;
mod search;
mod static_checks;
mod tally;
#[cfg(test)]
mod tests;
mod traps;
mod zone_builder;
mod zone_graph;

use std::sync::Arc;

pub(crate) use actions::locate_exit;
use analysis::{LevelAnalysis, LevelSummary};
pub(crate) use conditions::Condition;
use glam::Vec2;
use issues::IssueSet;
pub(crate) use map_image::render_map;
pub(crate) use optional_routes::OptionalGoal;
use reachability::SearchState;
pub(crate) use route::{Activation, RouteSegment, SegmentGoal};
pub(crate) use script::{find_forced_triggers, iter_teleporters};

use crate::{
    content::{Content, Difficulty, Level},
    diagnostic::Report,
    grid::Terrain,
    sim::Setup,
};

/// The checker's diagnostics and routes for one level.
#[derive(Clone)]
pub(crate) struct CheckResult {
    /// The warnings, plus an error unless the level can be finished, sorted by row and then column.
    pub report: Report,
    summaries: [Arc<LevelSummary>; 3],
}

/// Checks `level` on every difficulty, using the simulation's rules.
pub(crate) fn check_level(level: &Level, content: &Content) -> CheckResult {
    let preset = level.draft.preset.as_deref();
    let contents = Difficulty::ALL.map(|difficulty| content.with_preset(preset, Some(difficulty)));
    let (content, mut issues) = (&*contents[Difficulty::Normal as usize], IssueSet::default());
    static_checks::check_doors_and_teleporters(level, content, &mut issues);
    static_checks::check_campaign_exit(level, content, &mut issues);
    patrols::check_patrols(level, content, &mut issues);
    attacks::check_attacks(level, content, &mut issues);
    let mut cache: Option<(LevelAnalysis, Arc<LevelSummary>)> = None;
    let summaries = Difficulty::ALL.map(|difficulty| {
        let content = &*contents[difficulty as usize];
        cache.take_if(|(analysis, _)| !analysis.is_valid_for(difficulty, content));
        let (analysis, summary) = &*cache.get_or_insert_with(|| {
            let (analysis, summary) = LevelAnalysis::analyse_level(level, content, difficulty);
            (analysis, Arc::new(summary))
        });
        let spawns = tally::classify_spawns(analysis, summary, content, difficulty);
        let spawn_issues = (spawns.iter())
            .filter_map(|&spawn| tally::find_spawn_issue(analysis, summary, content, spawn));
        (analysis.issues.iter().cloned())
            .chain(tally::find_secret_issues(analysis, summary))
            .chain(tally::find_trigger_issues(analysis))
            .chain(spawn_issues)
            .chain(ammo::find_ammo_issue(level, content, difficulty, &spawns))
            .for_each(|issue| issues.add_issue_for_difficulty(difficulty, issue));
        summary.clone()
    });
    let mut report = issues.to_report(level);
    report.0.extend(drop_cycles::find_drop_cycles(level, content));
    report.0.extend(exit_levels::find_unknown_levels(level, content));
    CheckResult { report, summaries }
}

/// The state of a level that is being played.
pub(crate) struct Progress<'a> {
    pub position: Vec2,
    pub terrain: &'a Terrain,
    /// Returns the current value of a condition, or `None` to leave it at its initial value.
    pub evaluate_condition: &'a dyn Fn(Condition) -> Option<bool>,
}

/// Returns a route to an exit of `level` on `difficulty`, from `progress` or else from the start. It
/// is empty if there is no exit or none was proved reachable.
pub(crate) fn find_route(
    level: &Level,
    content: &Content,
    difficulty: Difficulty,
    progress: Option<Progress>,
) -> Vec<RouteSegment> {
    let (graph, start) = build_search_input(level, content, difficulty, progress);
    analysis::prove_exit(&graph, &start).unwrap_or_default()
}

/// Returns a goal that satisfies `is_allowed` and that the exit may not depend on, and a route to it
/// from `progress`. `targets` are the positions of actors to reach.
pub(crate) fn find_optional_route(
    setup: &Setup,
    progress: Progress,
    targets: &[Vec2],
    is_allowed: impl Fn(&OptionalGoal) -> bool,
) -> Option<(OptionalGoal, Vec<RouteSegment>)> {
    let (graph, start) =
        build_search_input(&setup.level, &setup.content, setup.difficulty, Some(progress));
    optional_routes::search_optional_route(&graph, &start, targets, is_allowed)
}

fn build_search_input<'a>(
    level: &'a Level,
    content: &'a Content,
    difficulty: Difficulty,
    progress: Option<Progress>,
) -> (zone_graph::ZoneGraph<'a>, SearchState) {
    let graph = zone_graph::ZoneGraph::new(
        level,
        content,
        difficulty,
        progress.as_ref().map(|it| it.position),
    );
    let start = progress.map_or_else(
        || SearchState::from_level_start(&graph),
        |progress| {
            let mut state = SearchState::from_terrain(&graph, progress.terrain);
            for (value, &condition) in state.values.iter_mut().zip(&graph.conditions.conditions) {
                *value = (progress.evaluate_condition)(condition).unwrap_or(*value);
            }
            script::ScriptModel::fire_event(&graph, &mut state, None, false);
            state
        },
    );
    (graph, start)
}
