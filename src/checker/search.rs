//! Depth-first search over orderings of irreversible moves, within a fixed budget.

use std::{
    collections::HashSet,
    hash::{DefaultHasher, Hash, Hasher},
};

use super::{
    conditions::Condition,
    dependencies::Dependencies,
    reachability::{Move, Reachability, SearchState},
    zone_graph::ZoneGraph,
};

/// Remaining work, counted in flood-filled zones instead of time so that results are deterministic.
pub(super) struct SearchBudget {
    remaining_cost: usize,
    state_cost: usize,
    is_exhausted: bool,
}

impl SearchBudget {
    /// Creates the budget for an analysis whose failure to finish is a warning.
    pub fn for_warnings(graph: &ZoneGraph) -> Self {
        Self::new(graph, if graph.script.rules.is_empty() { 2_000_000 } else { 8_000_000 }, 2)
    }

    /// Creates the budget for the proof that the exit is reachable.
    pub fn for_proof(graph: &ZoneGraph) -> Self {
        Self::new(graph, 8_000_000, 8)
    }

    /// Creates a budget of `base_cost` zones, plus `min_state_count` states of any size.
    fn new(graph: &ZoneGraph, base_cost: usize, min_state_count: usize) -> Self {
        let state_cost = graph.zones.len() + graph.actions.len() + 32;
        let remaining_cost = base_cost + min_state_count * state_cost;
        Self { remaining_cost, state_cost, is_exhausted: false }
    }

    /// Returns whether a call to [`Self::try_consume`] has failed.
    pub fn is_exhausted(&self) -> bool {
        self.is_exhausted
    }

    /// Returns the number of states that remain to be expanded.
    pub fn count_remaining_states(&self) -> usize {
        self.remaining_cost / self.state_cost
    }

    /// Deducts the cost of expanding one state. Returns `false` if too little remains.
    pub fn try_consume(&mut self) -> bool {
        self.is_exhausted |= self.remaining_cost < self.state_cost;
        self.remaining_cost = self.remaining_cost.saturating_sub(self.state_cost);
        !self.is_exhausted
    }
}

/// The result of a search.
pub(super) enum SearchResult {
    /// This sequence of moves leads to a goal state.
    Solved(Vec<Move>),
    Unsolvable,
    /// The budget was exhausted before the search finished.
    BudgetExhausted,
}

/// The visitor's decision on how the search continues from a state.
pub(super) enum SearchControl {
    /// Try these moves, in order. An empty list prunes the state.
    Expand(Vec<Move>),
    /// End the search: this is a goal state.
    Stop,
}

/// Calls `visit` on each state reachable from `start`, depth first, until it returns `Stop`.
pub(super) fn search_states(
    graph: &ZoneGraph,
    start: &SearchState,
    budget: &mut SearchBudget,
    mut visit: impl FnMut(&Reachability) -> SearchControl,
) -> SearchResult {
    // Each stack frame holds a state, its moves, and the number of moves already tried.
    let mut stack: Vec<(SearchState, Vec<Move>, usize)> = Vec::new();
    let (mut state, mut visited) = (start.clone(), HashSet::new());
    while budget.try_consume() {
        let reachability = Reachability::compute_guaranteed(graph, &state);
        if visited.insert(hash_state(graph, &reachability)) {
            match visit(&reachability) {
                SearchControl::Expand(moves) => stack.push((reachability.final_state, moves, 0)),
                SearchControl::Stop => {
                    let moves = stack.iter().map(|(_, moves, tried_count)| moves[tried_count - 1]);
                    return SearchResult::Solved(moves.collect());
                }
            }
        }
        while stack.pop_if(|(_, moves, tried_count)| *tried_count == moves.len()).is_some() {}
        let Some((parent, moves, tried_count)) = stack.last_mut() else {
            return SearchResult::Unsolvable;
        };
        state = parent.clone();
        state.apply_move(graph, moves[*tried_count]);
        *tried_count += 1;
    }
    SearchResult::BudgetExhausted
}

/// Returns the moves of `reachability` that can affect what the player reaches.
pub(super) fn select_progress_moves(graph: &ZoneGraph, reachability: &Reachability) -> Vec<Move> {
    let is_treasure = |player_move: &Move| {
        let condition = graph.actions[player_move.action].effect.get_condition();
        condition.is_some_and(|index| {
            matches!(graph.conditions.conditions[index], Condition::Collected(_))
        })
    };
    reachability.moves.iter().copied().filter(|player_move| !is_treasure(player_move)).collect()
}

/// Searches for a sequence of moves from `start` to an exit.
pub(super) fn search_for_exit(
    graph: &ZoneGraph,
    start: &SearchState,
    budget: &mut SearchBudget,
) -> SearchResult {
    search_states(graph, start, budget, |reachability| {
        if reachability.exit.is_some() {
            return SearchControl::Stop;
        }
        let mut moves = select_progress_moves(graph, reachability);
        if moves.is_empty() {
            return SearchControl::Expand(moves);
        }
        let optimistic = Reachability::compute_optimistic(graph, &reachability.final_state);
        let Some(exit) = optimistic.exit else { return SearchControl::Expand(Vec::new()) };
        // Try first the moves that the optimistic solution depends on.
        let mut dependencies = Dependencies::new(graph);
        dependencies.require_action(&optimistic, exit);
        dependencies.select_required_moves(&optimistic);
        moves.sort_by_key(|player_move| !dependencies.is_action_required(player_move.action));
        SearchControl::Expand(moves)
    })
}

/// Hashes the reachable zones, the conditions and the heights, ignoring the player's exact zone.
fn hash_state(graph: &ZoneGraph, reachability: &Reachability) -> u64 {
    let zones = (0..graph.zones.len()).map(|zone| reachability.contains_zone(zone));
    let values = reachability.final_state.values.iter().copied();
    let mut hasher = DefaultHasher::new();
    zones.chain(values).map(u8::from).collect::<Vec<u8>>().hash(&mut hasher);
    let heights = reachability.final_state.heights.iter();
    heights.for_each(|it| [it.floor, it.ceiling].map(f32::to_bits).hash(&mut hasher));
    hasher.finish()
}
