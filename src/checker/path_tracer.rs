//! Breadth-first search over the patches that are open in a search state.

use std::collections::BTreeMap;

use glam::Vec2;

use super::{
    RouteSegment, SegmentGoal,
    conditions::Condition,
    reachability::SearchState,
    route::{append_ride_segments, build_trigger_goal},
    zone_graph::{ZoneGraph, ZoneKind},
};
use crate::{grid::Cell, navigation::PatchIndex};

/// Maximum number of patches visited by one tracer. A maze with thousands of keys could
/// otherwise require billions.
const MAX_VISITED_PATCH_COUNT: usize = 4 << 20;

/// A step of a breadth-first search over patches.
#[derive(Clone, Copy)]
struct PathNode {
    patch: PatchIndex,
    /// The point at which the player enters `patch`.
    entry: Vec2,
    /// The index of the previous node.
    parent: Option<u32>,
    is_teleported: bool,
    /// The index of the ride by which the player gets here.
    ride: Option<u32>,
}

pub(super) struct PathTracer<'a> {
    graph: &'a ZoneGraph<'a>,
    /// The nodes of the current search, in visit order.
    nodes: Vec<PathNode>,
    /// Whether each patch has been entered on foot, and by teleporting.
    is_visited: Vec<[bool; 2]>,
    /// The indices of the rides that are edges, by the patch at which they start.
    ride_starts: BTreeMap<PatchIndex, Vec<usize>>,
    total_node_count: usize,
}

impl<'a> PathTracer<'a> {
    pub fn new(graph: &'a ZoneGraph) -> Self {
        let is_visited = vec![[false; 2]; graph.mesh.get_patches().len()];
        let mut ride_starts: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (index, (ride, _)) in
            graph.rides.iter().enumerate().filter(|(_, entry)| entry.1.is_some())
        {
            ride_starts.entry(ride.start.0).or_default().push(index);
        }
        Self { graph, nodes: Vec::new(), is_visited, ride_starts, total_node_count: 0 }
    }

    /// Finds a path from one of `starts` to `goal`. Appends to `segments` for each teleport
    /// and ride, and returns the waypoints after the last one.
    pub fn trace_path(
        &mut self,
        state: &SearchState,
        starts: &[(PatchIndex, Vec2)],
        goal: PatchIndex,
        segments: &mut Vec<RouteSegment>,
    ) -> Vec<Vec2> {
        let last_node = self.search_patches(state, starts, goal, |_| false);
        let get_parent = |node: &PathNode| Some(self.nodes[node.parent? as usize]);
        let path: Vec<PathNode> = std::iter::successors(last_node, get_parent).collect();
        let (patches, mut waypoints) = (self.graph.mesh.get_patches(), Vec::new());
        for node in path.into_iter().rev() {
            if let Some(&end) = waypoints.last().filter(|_| node.is_teleported) {
                let goal = SegmentGoal::Teleport(Cell::at(node.entry));
                segments.push(RouteSegment {
                    end,
                    goal,
                    waypoints: std::mem::take(&mut waypoints),
                });
            }
            if let Some(ride) = node.ride {
                let (ride, _) = &self.graph.rides[ride as usize];
                waypoints.push(ride.start.1);
                let goal = build_trigger_goal(self.graph, ride.trigger_index, ride.aim);
                segments.push(RouteSegment {
                    end: ride.start.1,
                    goal,
                    waypoints: std::mem::take(&mut waypoints),
                });
                append_ride_segments(self.graph, ride, segments);
            }
            let waypoint = patches[node.patch].get_waypoint();
            // The crossing between two cell centres is on the line that joins them.
            if waypoints.last().is_none_or(|&last| (last + waypoint) / 2.0 != node.entry) {
                waypoints.push(node.entry);
            }
            waypoints.push(waypoint);
        }
        waypoints
    }

    /// Returns whether every path from the level's start to `goal` that is open in `state` passes
    /// through a cell that satisfies `is_target`.
    pub fn is_unavoidable(
        &mut self,
        state: &SearchState,
        is_target: impl Fn(Cell) -> bool,
        goal: PatchIndex,
    ) -> bool {
        let starts =
            self.graph.mesh.find_entries(&self.graph.level.terrain, self.graph.start_position);
        self.search_patches(state, &starts, goal, is_target).is_none()
            && self.search_patches(state, &starts, goal, |_| false).is_some()
    }

    fn search_patches(
        &mut self,
        state: &SearchState,
        starts: &[(PatchIndex, Vec2)],
        goal: PatchIndex,
        is_excluded: impl Fn(Cell) -> bool,
    ) -> Option<PathNode> {
        self.total_node_count += self.nodes.len();
        self.nodes.drain(..).for_each(|node| self.is_visited[node.patch] = [false; 2]);
        if self.total_node_count > MAX_VISITED_PATCH_COUNT {
            return None;
        }
        for &(patch, entry) in starts {
            self.add_node(
                state,
                PathNode { patch, entry, parent: None, is_teleported: false, ride: None },
            );
        }
        let (graph, mut index) = (self.graph, 0);
        let is_level_start = starts.iter().any(|start| start.1 == graph.start_position);
        let start_zones: Vec<_> =
            starts.iter().map(|start| graph.get_patch_zone(start.0)).collect();
        while let Some(&node) = self.nodes.get(index) {
            let (zone, parent) = (graph.get_patch_zone(node.patch), Some(index as u32));
            index += 1;
            match graph.zones[zone].kind {
                _ if node.patch == goal => return Some(node),
                ZoneKind::Exit => {}
                _ if is_excluded(graph.mesh.get_patches()[node.patch].get_cell()) => {}
                _ if zone != graph.get_patch_zone(goal)
                    && !start_zones.contains(&zone)
                    && graph.is_zone_live(zone, state) => {}
                ZoneKind::Teleporter(destination)
                    if !node.is_teleported && (node.parent.is_some() || is_level_start) =>
                {
                    for (patch, entry) in
                        graph.mesh.find_arrival_entries(&graph.level.terrain, destination)
                    {
                        self.add_node(
                            state,
                            PathNode { patch, entry, parent, is_teleported: true, ride: None },
                        );
                    }
                }
                _ => self.expand_node(state, node.patch, parent),
            }
        }
        None
    }

    fn expand_node(&mut self, state: &SearchState, from: PatchIndex, parent: Option<u32>) {
        let graph = self.graph;
        let build_node =
            |patch, entry| PathNode { patch, entry, parent, is_teleported: false, ride: None };
        graph.visit_moves(from, |link, _| {
            self.add_node(state, build_node(link.neighbour, link.crossing))
        });
        if !graph.script.groups.is_empty() {
            graph.mesh.visit_links(from, |link| {
                let passage = graph.conditions.find_index(Condition::Passage(from, link.neighbour));
                if passage.is_some_and(|condition| state.values[condition]) {
                    self.add_node(state, build_node(link.neighbour, link.crossing));
                }
            });
        }
        for index in self.ride_starts.get(&from).cloned().unwrap_or_default() {
            let (ride, requirements) = &graph.rides[index];
            if requirements.iter().flatten().all(|&condition| state.values[condition]) {
                let node =
                    build_node(ride.landing, graph.mesh.get_patches()[ride.landing].get_waypoint());
                self.add_node(state, PathNode { ride: Some(index as u32), ..node });
            }
        }
    }

    fn add_node(&mut self, state: &SearchState, node: PathNode) {
        let is_visited = &mut self.is_visited[node.patch][usize::from(node.is_teleported)];
        // A door can close while the player is in its cell.
        let is_open = node.parent.is_none()
            || self.graph.is_open(self.graph.get_patch_zone(node.patch), &state.values);
        if !*is_visited && is_open {
            *is_visited = true;
            self.nodes.push(node);
        }
    }
}
