//! The states of the search, the moves between them, and what is reachable from a state.

use super::{
    actions::Effect,
    conditions::ConditionIndex,
    flood_fill::ZoneFloodFill,
    script::{Event, Firing, ScriptModel},
    zone_graph::{ZoneGraph, ZoneIndex},
};
use crate::grid::{Cell, Heights, Terrain};

pub(super) const UNREACHED: u32 = u32::MAX;

/// A node of the search.
#[derive(Clone, Debug)]
pub(super) struct SearchState {
    /// The zone that the player occupies.
    pub zone: ZoneIndex,
    /// The value of each condition.
    pub values: Vec<bool>,
    /// The clearance of each height group.
    pub heights: Vec<Heights>,
}

/// One performance of an action.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Move {
    /// The index in [`ZoneGraph::actions`].
    pub action: usize,
    /// For a push, the cell in which the wall stops.
    pub rest_cell: Option<Cell>,
}

impl SearchState {
    /// Returns the state after the triggers that fire when the level starts.
    pub fn from_level_start(graph: &ZoneGraph) -> Self {
        let mut state = Self::from_terrain(graph, &graph.level.terrain);
        for event in [None, Some(Event::Enter(Cell::at(graph.start_position)))] {
            let firing = ScriptModel::fire_event(graph, &mut state, event, false);
            state.zone =
                firing.destinations.last().map_or(state.zone, |cell| graph.arrival_zones[cell]);
        }
        state
    }

    /// Returns the state with the initial conditions and the heights of `terrain`.
    pub fn from_terrain(graph: &ZoneGraph, terrain: &Terrain) -> Self {
        let heights: Vec<Heights> = graph
            .script
            .groups
            .iter()
            .map(|group| terrain.get_clearance(group.example_cell))
            .collect();
        let mut values = graph.conditions.initial_values.clone();
        for group in 0..heights.len() {
            ScriptModel::evaluate_passages(graph, group, &heights)
                .for_each(|(index, is_open)| values[index] = is_open);
        }
        Self { zone: graph.start_zone, values, heights }
    }

    /// Moves the player to the zone of `player_move`, and applies its effect. Returns what a scripted
    /// move changed.
    pub fn apply_move(&mut self, graph: &ZoneGraph, player_move: Move) -> Firing {
        let action = &graph.actions[player_move.action];
        self.zone = action.zone;
        if let Effect::Script { event, ride, .. } = action.effect {
            let firing = ScriptModel::fire_event(graph, self, Some(event), false);
            self.zone = iter_landing_zones(graph, ride, &firing).last().unwrap_or(self.zone);
            return firing;
        }
        for condition in iter_granted_conditions(graph, action.effect) {
            self.values[condition] = true;
        }
        let get_vacancy = |cell| graph.push_walls.get_vacancy_condition(cell);
        if let Some(vacancy) = player_move.rest_cell.and_then(get_vacancy) {
            self.values[vacancy] = false;
        }
        Firing::default()
    }
}

/// Iterates over the zones to which `ride`, and then the teleports of `firing`, take the player.
pub(super) fn iter_landing_zones(
    graph: &ZoneGraph,
    ride: Option<usize>,
    firing: &Firing,
) -> impl Iterator<Item = ZoneIndex> {
    let landing = ride.map(|ride| graph.get_patch_zone(graph.rides[ride].0.landing));
    landing.into_iter().chain(firing.destinations.iter().map(|cell| graph.arrival_zones[cell]))
}

/// Iterates over the conditions that `effect` sets to true.
pub(super) fn iter_granted_conditions(
    graph: &ZoneGraph,
    effect: Effect,
) -> impl Iterator<Item = ConditionIndex> + use<> {
    let vacancy = match effect {
        Effect::Push { wall, .. } => graph.push_walls.get_vacancy_condition(wall),
        Effect::Grant(_) | Effect::Script { .. } | Effect::Exit => None,
    };
    effect.get_condition().into_iter().chain(vacancy)
}

/// The direction in which a flood fill follows edges.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Forward,
    Backward,
}

/// The result of a flood fill over the zone graph.
pub(super) struct Reachability {
    pub initial_state: SearchState,
    /// The state after all of `performed_moves`, with the player back in the initial zone.
    pub final_state: SearchState,
    /// The actions that were performed without branching, in order.
    pub performed_moves: Vec<Move>,
    /// The remaining moves available from `final_state`, nearest first.
    pub moves: Vec<Move>,
    /// Pushes that were skipped because the same wall had a safe push.
    pub skipped_pushes: Vec<Move>,
    /// The first exit action that became available.
    pub exit: Option<usize>,
    /// For each direction, the zone from which each zone was first reached. The backward list is
    /// empty if no backward fill was needed.
    pub parents: [Vec<u32>; 2],
}

impl Reachability {
    /// Computes the zones that are guaranteed to be reachable from `state`.
    pub fn compute_guaranteed(graph: &ZoneGraph, state: &SearchState) -> Self {
        ZoneFloodFill::new(graph, state, false).run_to_completion()
    }

    /// Computes an upper bound on what is reachable from `state`, by treating pushed walls as
    /// removed and every zone as one from which the player can return.
    pub fn compute_optimistic(graph: &ZoneGraph, state: &SearchState) -> Self {
        ZoneFloodFill::new(graph, state, true).run_to_completion()
    }

    pub fn contains_zone(&self, zone: ZoneIndex) -> bool {
        self.get_parent(Direction::Forward, zone).is_some()
    }

    /// Returns the zone from which the fill in `direction` reached `zone`. The initial zone is its
    /// own parent.
    pub fn get_parent(&self, direction: Direction, zone: ZoneIndex) -> Option<ZoneIndex> {
        let parent = *self.parents[direction as usize].get(zone)?;
        (parent != UNREACHED).then_some(parent as usize)
    }
}
