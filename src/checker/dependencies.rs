//! Selects, from the actions that a flood fill performed, those that a goal depends on.

use super::{
    conditions::ConditionIndex,
    reachability::{Direction, Move, Reachability, iter_granted_conditions},
    zone_graph::{ZoneGraph, ZoneIndex},
};

/// The set of conditions that a goal depends on. It is extended from the goal backwards in time.
pub(super) struct Dependencies<'a> {
    graph: &'a ZoneGraph<'a>,
    is_required: Vec<bool>,
    /// For each direction, whether the path to each zone in the current fill has been traversed.
    is_traversed: [Vec<bool>; 2],
}

impl<'a> Dependencies<'a> {
    pub fn new(graph: &'a ZoneGraph) -> Self {
        let is_required = vec![false; graph.conditions.conditions.len()];
        Self { graph, is_required, is_traversed: [(); 2].map(|_| vec![false; graph.zones.len()]) }
    }

    /// Adds `conditions`, and those that lead to them through triggers.
    pub fn require_conditions(&mut self, conditions: &[ConditionIndex]) {
        let mut stack = conditions.to_vec();
        while let Some(condition) = stack.pop() {
            if !std::mem::replace(&mut self.is_required[condition], true) {
                stack.extend(self.graph.script.causes.get(&condition).into_iter().flatten());
            }
        }
    }

    /// Adds the conditions of the path between `zone` and the initial zone of `reachability`.
    pub fn require_path(
        &mut self,
        reachability: &Reachability,
        direction: Direction,
        zone: ZoneIndex,
    ) {
        let mut next_zone = Some(zone);
        while let Some(zone) =
            next_zone.filter(|&zone| !self.is_traversed[direction as usize][zone])
        {
            self.is_traversed[direction as usize][zone] = true;
            self.require_conditions(&self.graph.requirements[zone]);
            next_zone = reachability.get_parent(direction, zone);
        }
    }

    /// Adds the conditions that are needed to reach and perform `action`.
    pub fn require_action(&mut self, reachability: &Reachability, action: usize) {
        let action = &self.graph.actions[action];
        self.require_conditions(&action.requirements);
        self.require_path(reachability, Direction::Forward, action.zone);
    }

    /// Returns whether `action` sets a required condition.
    pub fn is_action_required(&self, action: usize) -> bool {
        iter_granted_conditions(self.graph, self.graph.actions[action].effect)
            .any(|condition| self.is_required[condition])
    }

    /// Returns, in order, the performed moves of `reachability` that set required conditions, and
    /// adds their own dependencies. Later calls must refer to an earlier fill.
    pub fn select_required_moves(&mut self, reachability: &Reachability) -> Vec<Move> {
        let mut moves = Vec::new();
        for &player_move in reachability.performed_moves.iter().rev() {
            if self.is_action_required(player_move.action) {
                self.require_action(reachability, player_move.action);
                let zone = self.graph.actions[player_move.action].zone;
                self.require_path(reachability, Direction::Backward, zone);
                moves.push(player_move);
            }
        }
        self.is_traversed.iter_mut().for_each(|is_traversed| is_traversed.fill(false));
        moves.reverse();
        moves
    }
}
