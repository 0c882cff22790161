//! Routes to goals that the exit does not depend on, for a bot that clears the whole level.

use glam::Vec2;

use super::{
    RouteSegment, SegmentGoal,
    actions::Effect,
    conditions::{Condition, ConditionTable},
    reachability::{Direction, Move, Reachability, SearchState},
    route::RouteBuilder,
    script::Event,
    search::{SearchBudget, SearchResult, search_for_exit},
    zone_graph::ZoneGraph,
};
use crate::{grid::Cell, navigation::PatchIndex};

/// Identifies an optional goal from one search to the next.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum OptionalGoal {
    /// Fire the rule with this index.
    Fire(usize),
    /// Kill or collect the actor with this spawn index.
    Consume(usize),
    CollectKey(String),
    /// Push the wall in this cell.
    Push(Cell),
    /// Reach an actor in this cell.
    Visit(Cell),
}

/// A way to attain an [`OptionalGoal`].
#[derive(Clone, Copy)]
enum Approach {
    Perform(Move),
    Visit(PatchIndex, Vec2),
}

/// Returns a goal that satisfies `is_allowed`, and a route to it from `start` after which the exit
/// is still reachable. The goals are unfired triggers, keys, push-walls and the actors at `targets`.
/// Those from which the player can return come first.
pub(super) fn search_optional_route(
    graph: &ZoneGraph,
    start: &SearchState,
    targets: &[Vec2],
    is_allowed: impl Fn(&OptionalGoal) -> bool,
) -> Option<(OptionalGoal, Vec<RouteSegment>)> {
    let reachability = Reachability::compute_guaranteed(graph, start);
    let to_candidate = |&player_move: &Move| {
        Some((identify_goal(graph, player_move)?, Approach::Perform(player_move)))
    };
    let mut visits = Vec::new();
    for &target in targets {
        let positions = graph.mesh.find_pickup_positions(&graph.level.terrain, target);
        visits.extend(
            positions.into_iter().map(|(patch, position)| (Cell::at(target), patch, position)),
        );
    }
    let target_zones: Vec<_> = visits.iter().map(|visit| graph.get_patch_zone(visit.1)).collect();
    let visit_candidates = |is_returnable: bool| {
        let reachability = &reachability;
        let selected = visits.iter().zip(&target_zones).filter(move |&(_, &zone)| {
            reachability.contains_zone(zone)
                && reachability.get_parent(Direction::Backward, zone).is_some() == is_returnable
        });
        selected.map(|(&(cell, patch, position), _)| {
            (OptionalGoal::Visit(cell), Approach::Visit(patch, position))
        })
    };
    let safe_candidates =
        reachability.performed_moves.iter().filter_map(to_candidate).chain(visit_candidates(true));
    let irreversible_candidates =
        reachability.moves.iter().filter_map(to_candidate).chain(visit_candidates(false));

    let (bound, mut budget) =
        (Reachability::compute_optimistic(graph, start), SearchBudget::for_proof(graph));
    let mut preserves_goals = |state: &SearchState| {
        let next_bound = Reachability::compute_optimistic(graph, state);
        let is_lost = |(index, condition): (usize, &Condition)| {
            matches!(condition, Condition::Fired(_) | Condition::Pushed(_))
                && bound.final_state.values[index]
                && !next_bound.final_state.values[index]
        };
        !graph.conditions.conditions.iter().enumerate().any(is_lost)
            && (target_zones.iter())
                .all(|&zone| next_bound.contains_zone(zone) || !bound.contains_zone(zone))
            && matches!(search_for_exit(graph, state, &mut budget), SearchResult::Solved(_))
    };
    let mut builder = RouteBuilder::new(graph, start);
    let candidates = (safe_candidates.map(|candidate| (candidate, true)))
        .chain(irreversible_candidates.map(|candidate| (candidate, false)));
    for ((goal, approach), is_safe) in candidates.filter(|it| is_allowed(&it.0.0)) {
        builder.restart_from(start);
        let is_traced = match approach {
            Approach::Perform(player_move) => {
                let requirements = &graph.actions[player_move.action].requirements;
                requirements.iter().all(|&index| start.values[index])
                    && builder.append_move(player_move)
            }
            Approach::Visit(patch, position) => {
                builder.append_path(patch, position, SegmentGoal::Visit)
            }
        };
        if is_traced
            && !builder.state.values[ConditionTable::EXITED]
            && (is_safe || preserves_goals(&builder.state))
        {
            return Some((goal, builder.segments));
        }
    }
    None
}

fn identify_goal(graph: &ZoneGraph, player_move: Move) -> Option<OptionalGoal> {
    let effect = graph.actions[player_move.action].effect;
    if let Effect::Script { event: Event::Consume(spawn), .. } = effect {
        return Some(OptionalGoal::Consume(spawn));
    }
    match graph.conditions.conditions[effect.get_condition()?] {
        Condition::Fired(rule) => Some(OptionalGoal::Fire(rule)),
        Condition::HasKey(name) => Some(OptionalGoal::CollectKey(name.into())),
        Condition::Pushed(wall) => Some(OptionalGoal::Push(wall)),
        _ => None,
    }
}
