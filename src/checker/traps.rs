//! Finds the irreversible moves after which the player cannot finish: pushes, drops,
//! teleports and triggers.

use std::collections::HashSet;

use super::{
    actions::Effect,
    conditions::{Condition, ConditionTable},
    dependencies::Dependencies,
    issues::{Issue, IssueKind},
    path_tracer::PathTracer,
    reachability::{Direction, Move, Reachability, SearchState},
    script::{Event, Firing},
    search::{SearchBudget, SearchResult, search_for_exit},
    zone_graph::{OneWayEdge, ZoneGraph, ZoneIndex, ZoneKind},
};
use crate::{
    grid::{Cell, Tile},
    navigation::PatchIndex,
};

pub(super) struct TrapDetector<'a> {
    graph: &'a ZoneGraph<'a>,
    pub budget: SearchBudget,
    pub issues: Vec<Issue>,
    tracer: Option<PathTracer<'a>>,
    /// Whether the level has an exit that is known to be reachable.
    is_solvable: bool,
    /// The one-way edges that are traps in every state, if they can be reached.
    dead_end_edges: Vec<OneWayEdge>,
    /// The one-way edges that are traps in some states at most, and have not been tested.
    suspect_edges: Vec<OneWayEdge>,
    tested_moves: HashSet<Move>,
    /// Whether each zone is behind a one-way edge that has been reported.
    is_reported: Vec<bool>,
}

impl<'a> TrapDetector<'a> {
    /// Creates a detector for a level whose exit is reachable or, if `is_solvable` is false, for a
    /// sandbox. In a sandbox, a dead end is a zone with no path to the largest reachable zone.
    pub fn new(graph: &'a ZoneGraph, is_solvable: bool) -> Self {
        let mut detector = Self {
            graph,
            budget: SearchBudget::for_warnings(graph),
            issues: Vec::new(),
            tracer: None,
            is_solvable,
            dead_end_edges: Vec::new(),
            suspect_edges: Vec::new(),
            tested_moves: HashSet::new(),
            is_reported: vec![false; graph.zones.len()],
        };
        if !graph.one_way_edges.is_empty() {
            detector.classify_edges();
        }
        detector
    }

    fn classify_edges(&mut self) {
        let (graph, start) = (self.graph, SearchState::from_level_start(self.graph));
        let optimistic = Reachability::compute_optimistic(graph, &start);
        let exits = graph.actions[..graph.get_scripted_exit()]
            .iter()
            .filter(|action| action.effect == Effect::Exit);
        let largest_zone = (0..graph.zones.len())
            .filter(|&zone| !self.is_solvable && optimistic.contains_zone(zone))
            .max_by_key(|&zone| graph.zones[zone].patch_count);
        let goals = exits.clone().map(|action| action.zone).chain(largest_zone);
        let may_finish = find_ancestor_zones(graph, &optimistic.final_state.values, goals);
        let free_exits = exits.filter(|action| action.requirements.is_empty());
        let safe_zones = free_exits.map(|action| action.zone).chain([start.zone]);
        let is_safe = find_ancestor_zones(graph, &start.values, safe_zones);
        for &edge in graph
            .one_way_edges
            .iter()
            .filter(|edge| may_finish[edge.from] || !graph.script.rules.is_empty())
        {
            // Triggers can take the player out of a zone that has no edge out.
            if !may_finish[edge.to] && graph.script.rules.is_empty() {
                self.dead_end_edges.push(edge);
            } else if self.is_solvable && !is_safe[edge.to] {
                self.suspect_edges.push(edge);
            }
        }
    }

    /// Tests the irreversible moves that are available in `reachability` and not yet tested.
    pub fn test_moves(&mut self, reachability: &Reachability) {
        let graph = self.graph;
        let is_reached = |edge: &mut OneWayEdge| {
            reachability.contains_zone(edge.from)
                && graph.is_open(edge.to, &reachability.final_state.values)
        };
        for edge in self.dead_end_edges.extract_if(.., is_reached).collect::<Vec<_>>() {
            self.report_edge(edge, true);
        }
        for edge in self.suspect_edges.extract_if(.., is_reached).collect::<Vec<_>>() {
            if !self.is_reported[edge.to] && self.is_edge_trap(reachability, edge) {
                self.report_edge(edge, false);
            }
        }
        for &player_move in &reachability.moves {
            if let Effect::Script { ride: None, .. } = graph.actions[player_move.action].effect
                && self.is_solvable
                && self.tested_moves.insert(player_move)
                && let Some(trigger) = self.find_trapping_trigger(reachability, player_move)
                && self.issues.iter().all(|issue| issue.trigger != Some(trigger))
            {
                let cell = Cell::at(graph.actions[player_move.action].position);
                let hint = "it can fire before the player has everything that the exit needs: add `requires`, or a way to undo it";
                let issue = Issue::new(
                    IssueKind::Trap,
                    cell,
                    "this trigger can lock the player out of the exit",
                    hint,
                );
                self.issues.push(issue.at_trigger(trigger));
            }
        }
        for &push in reachability.moves.iter().chain(&reachability.skipped_pushes) {
            if let Effect::Push { wall, heading, pushed } = graph.actions[push.action].effect
                && let Some(rest_cell) = push.rest_cell
                && self.is_solvable
                && !self.budget.is_exhausted()
                && self.tested_moves.insert(push)
                && self.is_push_trap(reachability, push, pushed)
            {
                let message = format!("pushing this wall {} can trap the player", heading.name());
                let hint =
                    format!("after the wall stops in cell {rest_cell}, the exit is unreachable");
                self.issues.push(Issue::new(IssueKind::Trap, wall, message, hint));
            }
        }
    }

    /// Returns whether a further call to [`Self::test_moves`] can find an issue.
    pub fn can_find_issues(&self) -> bool {
        !self.budget.is_exhausted() || !self.dead_end_edges.is_empty()
    }

    fn is_edge_trap(&mut self, reachability: &Reachability, edge: OneWayEdge) -> bool {
        if !self.budget.try_consume() {
            return false;
        }
        let mut dependencies = Dependencies::new(self.graph);
        dependencies.require_path(reachability, Direction::Forward, edge.from);
        dependencies.require_path(reachability, Direction::Forward, edge.to);
        let state = self.apply_required_moves(reachability, dependencies, edge.from);
        let next_state = SearchState { zone: edge.to, ..state.clone() };
        self.is_trap(reachability, edge.patch, [state, next_state])
    }

    fn is_push_trap(&mut self, reachability: &Reachability, push: Move, pushed: usize) -> bool {
        self.simulate_move(reachability, push).is_some_and(|(states, _)| {
            !states[0].values[pushed]
                && self.is_trap(reachability, self.graph.actions[push.action].patch, states)
        })
    }

    /// Returns the index of the trigger by which the scripted `player_move` traps the player, if it does.
    fn find_trapping_trigger(
        &mut self,
        reachability: &Reachability,
        player_move: Move,
    ) -> Option<usize> {
        let (states, firing) = self.simulate_move(reachability, player_move)?;
        let patch = self.graph.actions[player_move.action].patch;
        firing.harmful_trigger.filter(|_| self.is_trap(reachability, patch, states))
    }

    /// Returns the states before and after `player_move`, for a player who has done only what it needs.
    fn simulate_move(
        &mut self,
        reachability: &Reachability,
        player_move: Move,
    ) -> Option<([SearchState; 2], Firing)> {
        self.budget.try_consume().then_some(())?;
        let (graph, mut dependencies) = (self.graph, Dependencies::new(self.graph));
        dependencies.require_action(reachability, player_move.action);
        let firing = reachability.final_state.clone().apply_move(graph, player_move);
        let is_firing =
            |index: &usize| matches!(graph.conditions.conditions[*index], Condition::Fired(_));
        dependencies.require_conditions(&Vec::from_iter(
            firing.toggled_conditions.into_iter().filter(is_firing),
        ));
        let state = self.apply_required_moves(
            reachability,
            dependencies,
            graph.actions[player_move.action].zone,
        );
        let mut next_state = state.clone();
        let firing = next_state.apply_move(graph, player_move);
        Some(([state, next_state], firing))
    }

    /// Returns the state of a player in `zone` who has performed only the moves in `dependencies`.
    fn apply_required_moves(
        &self,
        reachability: &Reachability,
        mut dependencies: Dependencies,
        zone: ZoneIndex,
    ) -> SearchState {
        let mut state = reachability.initial_state.clone();
        for player_move in dependencies.select_required_moves(reachability) {
            state.apply_move(self.graph, player_move);
        }
        SearchState { zone, ..state }
    }

    /// Returns whether the exit is reachable from the first of `states` but not from the second, for
    /// a player who has collected the pickups and entered the cells that lie on every
    /// path to `patch`.
    fn is_trap(
        &mut self,
        reachability: &Reachability,
        patch: PatchIndex,
        mut states: [SearchState; 2],
    ) -> bool {
        let graph = self.graph;
        let mut search = |state: &_| search_for_exit(graph, state, &mut self.budget);
        if !matches!(search(&states[1]), SearchResult::Unsolvable) {
            return false;
        }
        let tracer = self.tracer.get_or_insert_with(|| PathTracer::new(graph));
        for &player_move in &reachability.performed_moves {
            let action = &graph.actions[player_move.action];
            let is_on_path = |cell: Cell| match action.effect {
                Effect::Script { event: Event::Enter(entered), .. } => {
                    graph.script.cell_sites.get(&cell) == graph.script.cell_sites.get(&entered)
                }
                _ => cell == Cell::at(action.position),
            };
            let is_automatic = match action.effect {
                Effect::Grant(condition) => {
                    !matches!(graph.conditions.conditions[condition], Condition::Collected(_))
                }
                Effect::Script { event: Event::Enter(_), .. } => true,
                Effect::Script { event: Event::Consume(_), .. } => {
                    !action.requirements.contains(&ConditionTable::ARMED)
                }
                _ => false,
            };
            if is_automatic
                && action
                    .requirements
                    .iter()
                    .all(|&index| index != ConditionTable::ARMED && states[0].values[index])
                && action.effect.get_condition().is_some_and(|index| !states[0].values[index])
                && tracer.is_unavoidable(&reachability.final_state, is_on_path, patch)
            {
                for state in &mut states {
                    let zone = state.zone;
                    state.apply_move(graph, player_move);
                    state.zone = zone;
                }
            }
        }
        matches!(search(&states[1]), SearchResult::Unsolvable)
            && matches!(search(&states[0]), SearchResult::Solved(_))
    }

    fn report_edge(&mut self, edge: OneWayEdge, is_dead_end: bool) {
        if std::mem::replace(&mut self.is_reported[edge.to], true) {
            return;
        }
        // A pit can consist of several zones. Report only its first entrance.
        let mut stack = Vec::from_iter(is_dead_end.then_some(edge.to));
        while let Some(zone) = stack.pop() {
            let successors = self.graph.successors[zone].iter().map(|&zone| zone as usize);
            stack.extend(
                successors.filter(|&zone| !std::mem::replace(&mut self.is_reported[zone], true)),
            );
        }
        let step_height = self.graph.mesh.agent.mobility.step_height;
        let stairs_hint = format!("add steps out of it that each rise by at most {step_height}");
        let is_ride = self.graph.rides.iter().any(|(ride, _)| ride.landing == edge.patch)
            && self.graph.zones[edge.to].kind == ZoneKind::Virtual;
        let (message, hint) = match self.graph.zones[edge.to].kind {
            _ if is_ride => (
                "a lift or timed door that leads to this cell can trap the player",
                "add a way back, such as a switch on this side".into(),
            ),
            // A destination that is not floor has a finding of its own.
            ZoneKind::Teleporter(destination)
                if !self.is_solvable
                    || self.graph.level.terrain.tile(destination) != Tile::Open =>
            {
                return;
            }
            ZoneKind::Teleporter(destination) => (
                "this teleporter can trap the player",
                format!("from cell {destination}, the exit may be unreachable"),
            ),
            _ if is_dead_end || self.graph.successors[edge.to].is_empty() => {
                ("this pit has no way out", stairs_hint)
            }
            _ => (
                "dropping into this cell can trap the player",
                format!("the exit depends on something that is left behind: {stairs_hint}"),
            ),
        };
        let cell = self.graph.mesh.get_patches()[edge.patch].get_cell();
        self.issues.push(Issue::new(IssueKind::Trap, cell, message, hint));
    }
}

/// Returns, for each zone, whether it has a path to one of `goals` that is open under `values`.
pub(super) fn find_ancestor_zones(
    graph: &ZoneGraph,
    values: &[bool],
    goals: impl Iterator<Item = ZoneIndex>,
) -> Vec<bool> {
    let mut is_ancestor = vec![false; graph.zones.len()];
    let mut stack: Vec<ZoneIndex> = goals.collect();
    while let Some(zone) = stack.pop() {
        if !is_ancestor[zone] && graph.is_open(zone, values) {
            is_ancestor[zone] = true;
            stack.extend(graph.predecessors[zone].iter().map(|&zone| zone as usize));
        }
    }
    is_ancestor
}
