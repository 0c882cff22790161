//! Converts a solution into a route of waypoints, omitting actions that the exit does not depend on.

use glam::{Vec2, Vec3};

use super::{
    actions::{Action, Effect},
    conditions::Condition,
    dependencies::Dependencies,
    path_tracer::PathTracer,
    reachability::{Move, Reachability, SearchState},
    script::{Cause, Event, Site, rides::Ride},
    search::SearchBudget,
    zone_graph::ZoneGraph,
};
use crate::{
    grid::{Cell, Side},
    navigation::PatchIndex,
};

/// One segment of a route: a path followed by an action.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RouteSegment {
    /// The position at which the action is performed.
    pub end: Vec2,
    pub goal: SegmentGoal,
    /// The path to `end`, on which the player can walk straight from each point to the next. Empty
    /// for the later segments of a route that is millions of cells long.
    pub waypoints: Vec<Vec2>,
}

/// The action that ends a route segment.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum SegmentGoal {
    /// Pick up the named key, first killing its carrier if it has one.
    Key(String),
    /// Pick up the first weapon, or its ammunition.
    Weapon,
    /// Push the wall in this cell towards this side.
    Push(Cell, Side),
    /// Bring the key to the door in this cell, which a trigger could also unlock.
    Unlock(Cell),
    /// Teleport to this cell.
    Teleport(Cell),
    /// Fire the trigger with this index.
    Trigger(usize, Activation),
    /// Go on to the segment's end as soon as the running trigger with this index allows.
    Ride(usize),
    /// Kill or collect the actor with this spawn index.
    Consume(usize),
    /// Go to the segment's end. Only an optional route has it.
    Visit,
    /// Exit the level, first killing the exit's carrier if it has one.
    Exit,
}

/// How the player fires a trigger.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Activation {
    /// Face this point and press Use.
    Use(Vec2),
    /// Shoot at this point.
    Shoot(Vec3),
    /// Arrive at the segment's end.
    Arrive,
}

/// Builds the route from `start` for the solution `moves`, after removing redundant moves.
pub(super) fn build_route(
    graph: &ZoneGraph,
    start: &SearchState,
    mut moves: Vec<Move>,
) -> Vec<RouteSegment> {
    let mut budget = SearchBudget::for_warnings(graph);
    for index in (0..moves.len()).rev() {
        let reduced_moves = [&moves[..index], &moves[index + 1..]].concat();
        if !moves.iter().all(|_| budget.try_consume()) {
            break;
        } else if replay_moves(graph, start, &reduced_moves).is_some() {
            moves = reduced_moves;
        }
    }
    let Some((stages, exit)) = replay_moves(graph, start, &moves) else { return Vec::new() };
    moves.push(Move { action: exit, rest_cell: None });
    let (mut dependencies, mut required_moves) = (Dependencies::new(graph), Vec::new());
    for (reachability, &last_move) in stages.iter().zip(&moves).rev() {
        dependencies.require_action(reachability, last_move.action);
        // The triggers that the move fires may depend on earlier moves.
        let firing = reachability.final_state.clone().apply_move(graph, last_move);
        dependencies.require_conditions(&firing.toggled_conditions);
        required_moves.push(last_move);
        required_moves.extend(dependencies.select_required_moves(reachability).into_iter().rev());
    }

    let mut builder = RouteBuilder::new(graph, start);
    for player_move in
        required_moves.into_iter().rev().filter(|it| it.action != graph.get_scripted_exit())
    {
        builder.append_move(player_move);
    }
    builder.segments
}

/// Builds a route move by move.
pub(super) struct RouteBuilder<'a> {
    graph: &'a ZoneGraph<'a>,
    tracer: PathTracer<'a>,
    /// The patches from which the next path can start, with the player's position.
    starts: Vec<(PatchIndex, Vec2)>,
    /// The state at the end of `segments`.
    pub state: SearchState,
    pub segments: Vec<RouteSegment>,
}

impl<'a> RouteBuilder<'a> {
    pub fn new(graph: &'a ZoneGraph, start: &SearchState) -> Self {
        let (tracer, state) = (PathTracer::new(graph), start.clone());
        let starts = graph.mesh.find_entries(&graph.level.terrain, graph.start_position);
        Self { graph, tracer, starts, state, segments: Vec::new() }
    }

    /// Discards the route. The tracer's budget is not restored.
    pub fn restart_from(&mut self, start: &SearchState) {
        let graph = self.graph;
        self.starts = graph.mesh.find_entries(&graph.level.terrain, graph.start_position);
        self.state.clone_from(start);
        self.segments.clear();
    }

    /// Appends the segments that lead to `end` in `patch`. Returns whether a path was traced.
    pub fn append_path(&mut self, patch: PatchIndex, end: Vec2, goal: SegmentGoal) -> bool {
        let mut waypoints =
            self.tracer.trace_path(&self.state, &self.starts, patch, &mut self.segments);
        let is_traced = !waypoints.is_empty();
        waypoints.extend(is_traced.then_some(end));
        waypoints.dedup();
        // One pickup can set several conditions.
        let is_repeated = |last: &RouteSegment| {
            goal == SegmentGoal::Weapon && (last.end, &last.goal) == (end, &goal)
        };
        if !self.segments.last().is_some_and(is_repeated) {
            self.segments.push(RouteSegment { end, goal, waypoints });
        }
        (self.starts, self.state.zone) = (vec![(patch, end)], self.graph.get_patch_zone(patch));
        is_traced
    }

    /// Appends the segments that perform `player_move`. Returns whether a path was traced.
    pub fn append_move(&mut self, player_move: Move) -> bool {
        let (graph, action) = (self.graph, &self.graph.actions[player_move.action]);
        let is_traced =
            self.append_path(action.patch, action.position, to_segment_goal(graph, action));
        if let Effect::Script { ride: Some(ride), .. } = action.effect {
            let (ride, _) = &graph.rides[ride];
            append_ride_segments(graph, ride, &mut self.segments);
            self.starts =
                vec![(ride.landing, graph.mesh.get_patches()[ride.landing].get_waypoint())];
        }
        if let Some(&destination) = self.state.apply_move(graph, player_move).destinations.last() {
            self.starts = graph.mesh.find_arrival_entries(&graph.level.terrain, destination);
        }
        is_traced
    }
}

/// Applies `moves` from `start`. Returns the reachability before each move and after the last,
/// and the exit action, or `None` if the moves do not lead to an exit.
fn replay_moves(
    graph: &ZoneGraph,
    start: &SearchState,
    moves: &[Move],
) -> Option<(Vec<Reachability>, usize)> {
    let mut stages = vec![Reachability::compute_guaranteed(graph, start)];
    for &next_move in moves {
        let last_stage = stages.last().filter(|stage| stage.moves.contains(&next_move))?;
        let mut state = last_stage.final_state.clone();
        state.apply_move(graph, next_move);
        stages.push(Reachability::compute_guaranteed(graph, &state));
    }
    let exit = stages.last()?.exit?;
    Some((stages, exit))
}

/// Appends a segment for each stop of `ride` and for its landing.
pub(super) fn append_ride_segments(
    graph: &ZoneGraph,
    ride: &Ride,
    segments: &mut Vec<RouteSegment>,
) {
    let mut position = ride.start.1;
    for &end in ride.stops.iter().chain([&graph.mesh.get_patches()[ride.landing].get_waypoint()]) {
        let waypoints = vec![std::mem::replace(&mut position, end), end];
        segments.push(RouteSegment { end, goal: SegmentGoal::Ride(ride.trigger_index), waypoints });
    }
}

/// Returns the goal of firing the rule with the index `rule` while facing `aim`.
pub(super) fn build_trigger_goal(graph: &ZoneGraph, rule: usize, aim: Vec3) -> SegmentGoal {
    let rule = &graph.script.rules[rule];
    let site =
        if let Cause::Site(site) = rule.cause { Some(graph.script.sites[site].0) } else { None };
    let activation = match site {
        Some(Site::Use(_)) => Activation::Use(aim.truncate()),
        Some(Site::Shoot(_)) => Activation::Shoot(aim),
        _ => Activation::Arrive,
    };
    SegmentGoal::Trigger(rule.trigger_index, activation)
}

fn to_segment_goal(graph: &ZoneGraph, action: &Action) -> SegmentGoal {
    match action.effect {
        Effect::Script { event: Event::Consume(spawn), .. } => SegmentGoal::Consume(spawn),
        Effect::Script { marker, .. } => match graph.conditions.conditions[marker] {
            Condition::Fired(rule) => build_trigger_goal(graph, rule, action.aim),
            _ => unreachable!("the marker of a site's action should be `Condition::Fired`"),
        },
        Effect::Grant(condition) => match graph.conditions.conditions[condition] {
            Condition::HasKey(name) => SegmentGoal::Key(name.into()),
            Condition::Unlocked(cell) => SegmentGoal::Unlock(cell),
            _ => SegmentGoal::Weapon,
        },
        Effect::Push { wall, heading, .. } => SegmentGoal::Push(wall, heading),
        Effect::Exit => SegmentGoal::Exit,
    }
}
