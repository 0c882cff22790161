//! The search results for one level on one difficulty.

use std::collections::BTreeMap;

use super::{
    RouteSegment,
    actions::{self, Effect},
    conditions::{Condition, ConditionTable},
    failure::{self, MOVE_ORDER_HINT},
    issues::{Issue, IssueKind},
    reachability::{Reachability, SearchState},
    route,
    search::{self, SearchBudget, SearchControl, SearchResult},
    tally,
    traps::TrapDetector,
    zone_graph::ZoneGraph,
};
use crate::{
    content::{Actor, Content, Difficulty, Level},
    grid::{Cell, Grid},
    sim::{Body, Exit, Pickup, roles},
};

/// The results that the map image and the bot use.
pub(super) struct LevelSummary {
    pub route: Vec<RouteSegment>,
    /// Whether each cell is reachable by some sequence of player actions.
    reachable_cells: Grid<bool>,
    /// Maps each cell in which a pushed wall can stop to that wall's initial cell.
    pub wall_by_rest_cell: BTreeMap<Cell, Cell>,
}

impl LevelSummary {
    pub fn is_reachable(&self, cell: Cell) -> bool {
        self.reachable_cells.get(cell) == Some(&true)
    }
}

/// The union of everything that some sequence of player actions attains.
pub(super) struct Coverage {
    /// Whether each zone is reachable.
    pub zones: Vec<bool>,
    /// Whether each condition can become true.
    pub values: Vec<bool>,
}

impl Coverage {
    fn add_reachability(&mut self, graph: &ZoneGraph, reachability: &Reachability) {
        for (zone, is_reachable) in self.zones.iter_mut().enumerate() {
            *is_reachable |= reachability.contains_zone(zone);
        }
        for (value, &is_true) in self.values.iter_mut().zip(&reachability.final_state.values) {
            *value |= is_true;
        }
        let effects = reachability.moves.iter().map(|entry| graph.actions[entry.action].effect);
        effects.filter_map(Effect::get_condition).for_each(|index| self.values[index] = true);
    }

    fn contains_reachability(&self, graph: &ZoneGraph, reachability: &Reachability) -> bool {
        // Only these conditions and the zones that have patches appear in findings.
        let is_reported = |&index: &usize| {
            use Condition::*;
            matches!(
                graph.conditions.conditions[index],
                Armed | Pushed(_) | Collected(_) | Fired(_)
            )
        };
        let mut indices = (0..self.values.len()).filter(is_reported);
        (0..self.zones.len()).all(|zone| {
            self.zones[zone]
                || !reachability.contains_zone(zone)
                || graph.zones[zone].patch_count == 0
        }) && indices.all(|index| self.values[index] || !reachability.final_state.values[index])
    }
}

pub(super) struct LevelAnalysis<'a> {
    pub graph: ZoneGraph<'a>,
    pub coverage: Coverage,
    /// Issues concerning the exit, traps and the order of moves.
    pub issues: Vec<Issue>,
    difficulty: Difficulty,
}

impl<'a> LevelAnalysis<'a> {
    pub fn analyse_level(
        level: &'a Level,
        content: &'a Content,
        difficulty: Difficulty,
    ) -> (Self, LevelSummary) {
        let graph = ZoneGraph::new(level, content, difficulty, None);
        let exit_cell = actions::locate_exit(level, content);
        let proof = match exit_cell {
            Some(_) => prove_exit(&graph, &SearchState::from_level_start(&graph)),
            None => Ok(Vec::new()),
        };
        let mut traps = proof.is_ok().then(|| TrapDetector::new(&graph, exit_cell.is_some()));
        let mut resting_walls = Grid::filled(level.width(), level.height(), None);
        let (coverage, mut is_complete) = compute_coverage(&graph, |reachability| {
            let Reachability { performed_moves, moves, skipped_pushes, .. } = reachability;
            for push in performed_moves.iter().chain(moves).chain(skipped_pushes) {
                if let Effect::Push { wall, .. } = graph.actions[push.action].effect
                    && let Some(rest_cell) = push.rest_cell
                {
                    resting_walls[rest_cell] = Some(wall);
                }
            }
            traps.iter_mut().for_each(|traps| traps.test_moves(reachability));
            traps.as_ref().is_some_and(TrapDetector::can_find_issues)
        });
        let wall_by_rest_cell =
            resting_walls.iter().filter_map(|(cell, &wall)| Some((cell, wall?))).collect();
        let mut issues = Vec::new();
        if let Some((cell, failure)) = exit_cell.zip(proof.as_ref().err()) {
            issues.push(failure::build_exit_issue(&graph, &coverage, cell, failure));
        }
        if let Some(traps) = traps {
            is_complete &= !traps.budget.is_exhausted();
            issues = traps.issues;
            // A trap explains most conflicts, so they are reported once no trap is left.
            if is_complete && issues.is_empty() {
                let mut budget = SearchBudget::for_warnings(&graph);
                issues.extend(tally::find_conflict(
                    &graph,
                    &coverage,
                    exit_cell.is_some(),
                    &mut budget,
                ));
                is_complete = !budget.is_exhausted();
            }
            if let Some(cell) = exit_cell.filter(|_| !is_complete) {
                let message = "the exit is reachable, but the search for traps exceeded its \
                    budget: too many pushes, drops, teleports or triggers";
                issues.push(Issue::new(
                    IssueKind::AnalysisIncomplete,
                    cell,
                    message,
                    MOVE_ORDER_HINT,
                ));
            }
        }
        let reachable_cells = Grid::from_fn(level.width(), level.height(), |cell| {
            graph.iter_cell_zones(cell).any(|zone| coverage.zones[zone])
        });
        let summary =
            LevelSummary { route: proof.unwrap_or_default(), reachable_cells, wall_by_rest_cell };
        (Self { graph, coverage, issues, difficulty }, summary)
    }

    /// Returns whether this analysis remains valid with the actors that the harder `difficulty`
    /// adds.
    pub fn is_valid_for(&self, difficulty: Difficulty, content: &Content) -> bool {
        let starts_armed = self.graph.conditions.initial_values[ConditionTable::ARMED];
        let has_pushes = !self.graph.push_walls.get_pushes().is_empty();
        let level = self.graph.level;
        let mut differing_spawns = (level.spawns.iter()).filter(|spawn| {
            spawn.is_present_on(self.difficulty) != spawn.is_present_on(difficulty)
        });
        if level.draft.preset.is_some() {
            return false;
        } else if !level.script.is_empty() {
            return differing_spawns.next().is_none();
        }
        let affects_search = |actor: &Actor| {
            let is_blocking =
                roles::is_obstacle(actor) && !(starts_armed && roles::is_destructible(actor));
            let is_relevant_pickup = |pickup: &Pickup| {
                pickup.key.is_some() || pickup.treasure || !starts_armed || has_pushes
            };
            is_blocking
                || has_pushes && actor.get::<Body>().is_some()
                || actor.get::<Exit>().is_some()
                || actor.leads_to().is_some()
                || actor.get::<Pickup>().is_some_and(is_relevant_pickup)
        };
        differing_spawns
            .flat_map(|spawn| actions::iter_with_drops(&spawn.actor, content))
            .all(|(actor, _)| !affects_search(actor))
    }

    /// Returns whether some sequence of player actions makes `condition` true.
    pub fn can_attain(&self, condition: Condition<'a>) -> bool {
        self.graph.conditions.find_index(condition).is_some_and(|index| self.coverage.values[index])
    }
}

/// Returns a route from `start` to an exit, or the result of the search that found none.
pub(super) fn prove_exit(
    graph: &ZoneGraph,
    start: &SearchState,
) -> Result<Vec<RouteSegment>, SearchResult> {
    match search::search_for_exit(graph, start, &mut SearchBudget::for_proof(graph)) {
        SearchResult::Solved(moves) => Ok(route::build_route(graph, start, moves)),
        failure => Err(failure),
    }
}

/// Calls `visit` on each state that is needed to compute the coverage. Also returns whether the
/// search finished; if not, the coverage is an upper bound. A search that cannot finish within its
/// budget continues only while `visit` returns `true`.
fn compute_coverage(
    graph: &ZoneGraph,
    mut visit: impl FnMut(&Reachability) -> bool,
) -> (Coverage, bool) {
    let (start, mut budget) =
        (SearchState::from_level_start(graph), SearchBudget::for_warnings(graph));
    let mut coverage =
        Coverage { zones: vec![false; graph.zones.len()], values: start.values.clone() };
    let (max_state_count, mut scheduled_state_count) = (budget.count_remaining_states(), 1);
    let result = search::search_states(graph, &start, &mut budget, |reachability| {
        let needs_more_states = visit(reachability);
        coverage.add_reachability(graph, reachability);
        let mut moves = search::select_progress_moves(graph, reachability);
        let compute_bound = || Reachability::compute_optimistic(graph, &reachability.final_state);
        if !moves.is_empty() && coverage.contains_reachability(graph, &compute_bound()) {
            moves.clear();
        }
        scheduled_state_count += moves.len();
        match scheduled_state_count > max_state_count && !needs_more_states {
            true => SearchControl::Stop,
            false => SearchControl::Expand(moves),
        }
    });
    let is_complete = matches!(result, SearchResult::Unsolvable);
    if !is_complete {
        coverage.add_reachability(graph, &Reachability::compute_optimistic(graph, &start));
    }
    (coverage, is_complete)
}
