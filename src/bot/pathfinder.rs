//! Lowest-cost path search over the navigation mesh, from the bot's position to a goal.

use std::{cmp::Reverse, collections::BinaryHeap};

use bevy::prelude::*;

use super::{
    context::BotContext,
    route::{Route, Waypoint},
    world_index::Portal,
};
use crate::{
    grid::{Cell, Tile},
    navigation::{Link, NavMesh, Obstacle, PatchIndex},
};

/// The cost of one cell of open floor.
pub(super) const STEP_COST: u32 = 100;
/// Extra costs that keep routes to the middle of a room, as a human's do.
const WALL_PROXIMITY_COST: u32 = 30;
const OFF_CENTRE_COST: u32 = 12;
const OBSTACLE_COST: u32 = 8 * STEP_COST;
const EXPLOSIVE_COST: u32 = 60 * STEP_COST;
/// The cost of a cell of damaging floor, per point of damage per second.
const DAMAGE_COST: u32 = STEP_COST / 2;
/// The cost of firing a trigger that can do harm. It exceeds that of any path that fires none.
pub(super) const HAZARD_COST: u32 = 1 << 28;

/// The moves that a search may use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MoveSet {
    /// Only moves that the player can walk back: no drops and no teleports.
    Reversible,
    All,
}

/// A patch that a search has reached by its lowest-cost path.
#[derive(Clone, Copy)]
pub(super) struct Visit<'a> {
    pub mesh: &'a NavMesh,
    pub patch: PatchIndex,
    pub cell: Cell,
    pub cost: u32,
    /// The portal that is triggered on arriving here.
    pub portal: Option<Portal>,
}

impl Visit<'_> {
    pub fn get_waypoint(&self) -> Vec2 {
        self.mesh.get_patches()[self.patch].get_waypoint()
    }
}

/// A patch, and whether the player appeared in its cell without walking in, which triggers no portal.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct NodeId(u32);

impl NodeId {
    fn new(patch: PatchIndex, is_portal_inert: bool) -> Self {
        Self(patch as u32 * 2 + u32::from(is_portal_inert))
    }

    fn get_patch(self) -> PatchIndex {
        self.0 as usize / 2
    }

    fn is_portal_inert(self) -> bool {
        self.0 % 2 == 1
    }
}

#[derive(Clone, Copy, Default)]
struct SearchNode {
    /// The search that last visited this node. The other fields are stale unless it is the current
    /// one.
    generation: u32,
    cost: u32,
    /// The node itself for a start node.
    parent: NodeId,
    /// The point at which the path enters the patch.
    entry: Vec2,
}

/// An outgoing edge of a node.
struct Edge {
    to: NodeId,
    entry: Vec2,
    cost: u32,
    is_reversible: bool,
}

/// The inputs from which a mesh was built: the obstacles, the number of push-walls that have stopped
/// and the revision of the heights.
type MeshKey = (Vec<Obstacle>, usize, u64);

/// Dijkstra's algorithm. Nodes are reset lazily, so each search costs time proportional to the
/// patches visited.
#[derive(Default)]
pub(super) struct Pathfinder {
    mesh: Option<(NavMesh, MeshKey)>,
    nodes: Vec<SearchNode>,
    generation: u32,
    /// Whether the last search was denied an edge by [`MoveSet::Reversible`].
    pub has_skipped_edges: bool,
}

impl Pathfinder {
    /// Rebuilds the mesh if the world has changed. Call it on each tick before the first search.
    pub fn refresh_mesh(&mut self, context: &BotContext) {
        let obstacles = context.index.obstacles.iter().filter_map(|&entity| {
            let (actor, pose, extent) = context.bodies.get(entity).ok()?;
            Obstacle::from_actor(&actor, pose.position, extent.get_span())
        });
        let stopped_count = context.push_walls.iter().filter(|(_, wall)| wall.stopped).count();
        let key = (obstacles.collect(), stopped_count, context.map.get_heights_revision());
        self.mesh.take_if(|(mesh, old_key)| *old_key != key || mesh.agent != context.agent);
        let (mesh, _) = self.mesh.get_or_insert_with(|| {
            (NavMesh::new(&context.map, context.agent, &key.0, |_| false), key)
        });
        self.nodes.resize(mesh.get_patches().len() * 2, SearchNode::default());
    }

    /// Returns the result and route for the lowest-cost patch, up to `max_cost`, for which `goal`
    /// returns a result and the position at which the route ends.
    pub fn find_nearest<T>(
        &mut self,
        context: &BotContext,
        (move_set, max_cost): (MoveSet, u32),
        goal: impl FnMut(Visit) -> Option<(T, Vec2)>,
    ) -> Option<(T, Route)> {
        let (last_node, (found, end)) =
            self.search(context, (move_set, max_cost), goal, |_, _| {})?;
        Some((found, self.build_route(context, last_node, end)?))
    }

    /// Returns, for each patch, whether the player can go there and then reach a patch that satisfies
    /// `is_target`.
    pub fn find_ancestor_patches(
        &mut self,
        context: &BotContext,
        is_target: impl Fn(Visit) -> bool,
    ) -> Vec<bool> {
        let (mut edges, mut stack) = (Vec::new(), Vec::new());
        let collect_target = |visit: Visit| {
            let targets = [false, true].map(|is_inert| NodeId::new(visit.patch, is_inert));
            stack.extend(targets.into_iter().filter(|_| is_target(visit)));
            None::<()>
        };
        self.search(context, (MoveSet::All, HAZARD_COST - 1), collect_target, |from, to| {
            edges.push((to, from))
        });
        edges.sort_unstable();
        let mut is_ancestor = vec![false; self.nodes.len()];
        while let Some(node) = stack.pop() {
            if !std::mem::replace(&mut is_ancestor[node.0 as usize], true) {
                let incoming = edges[edges.partition_point(|edge| edge.0 < node)..].iter();
                stack.extend(incoming.take_while(|edge| edge.0 == node).map(|edge| edge.1));
            }
        }
        is_ancestor.chunks(2).map(|nodes| nodes.contains(&true)).collect()
    }

    fn search<T>(
        &mut self,
        context: &BotContext,
        (move_set, max_cost): (MoveSet, u32),
        mut goal: impl FnMut(Visit) -> Option<T>,
        mut on_edge: impl FnMut(NodeId, NodeId),
    ) -> Option<(NodeId, T)> {
        self.generation += 1;
        self.has_skipped_edges = false;
        let (mesh, generation) = (&self.mesh.as_ref()?.0, self.generation);
        let (mut frontier, mut edges) = (BinaryHeap::new(), Vec::new());
        let is_in_portal = context.index.portals.contains_key(&context.avatar.pose.cell());
        for (patch, entry) in mesh.find_entries(&context.map, context.position) {
            let start = NodeId::new(patch, is_in_portal);
            self.nodes[start.0 as usize] = SearchNode { generation, cost: 0, parent: start, entry };
            frontier.push(Reverse((0, start)));
        }
        while let Some(Reverse((cost, node))) = frontier.pop().filter(|next| next.0.0 <= max_cost) {
            if cost > self.nodes[node.0 as usize].cost {
                continue;
            }
            let (patch, cell) = (node.get_patch(), mesh.get_patches()[node.get_patch()].get_cell());
            let portal =
                context.index.portals.get(&cell).copied().filter(|_| !node.is_portal_inert());
            if let Some(found) = goal(Visit { mesh, patch, cell, cost, portal }) {
                return Some((node, found));
            }
            collect_edges(context, mesh, node, portal, &mut edges);
            for edge in edges.drain(..) {
                if move_set == MoveSet::Reversible && !edge.is_reversible {
                    self.has_skipped_edges = true;
                    continue;
                }
                if edge.cost < HAZARD_COST {
                    on_edge(node, edge.to);
                }
                let (next, cost) =
                    (&mut self.nodes[edge.to.0 as usize], cost.saturating_add(edge.cost));
                if next.generation != generation || cost < next.cost {
                    *next = SearchNode { generation, cost, parent: node, entry: edge.entry };
                    frontier.push(Reverse((cost, edge.to)));
                }
            }
        }
        None
    }

    fn build_route(&self, context: &BotContext, last_node: NodeId, end: Vec2) -> Option<Route> {
        let (mesh, _) = self.mesh.as_ref()?;
        let get_parent =
            |&node: &NodeId| Some(self.nodes[node.0 as usize].parent).filter(|&from| from != node);
        let mut waypoints = vec![Waypoint { position: end, ..default() }];
        for node in std::iter::successors(Some(last_node), get_parent) {
            let (patch, entry) =
                (&mesh.get_patches()[node.get_patch()], self.nodes[node.0 as usize].entry);
            let position = patch.get_waypoint();
            let obstacle =
                patch.is_obstructed.then(|| find_destructible(context, position)).flatten();
            waypoints.push(Waypoint { position, obstacle, is_arrival: false });
            let parent = get_parent(&node).map(|parent| &mesh.get_patches()[parent.get_patch()]);
            let is_arrival = node.is_portal_inert()
                && parent.is_some_and(|parent| parent.get_cell() != patch.get_cell());
            let is_between_centres =
                patch.is_whole_cell() && parent.is_some_and(|parent| parent.is_whole_cell());
            if is_arrival || !is_between_centres && entry != context.position {
                waypoints.push(Waypoint { position: entry, obstacle: None, is_arrival });
            }
        }
        Some(Route::from_reversed_waypoints(context, waypoints))
    }
}

/// Returns a destructible obstacle that blocks the player at or near `position`.
fn find_destructible(context: &BotContext, position: Vec2) -> Option<Entity> {
    context.find_obstacle(context.get_bounds_at(position, 0.01), |other| {
        context.is_static(other) && context.targets.contains(other.entity)
    })
}

/// Appends to `edges` the moves from `node`, at which `portal` is triggered.
fn collect_edges(
    context: &BotContext,
    mesh: &NavMesh,
    node: NodeId,
    portal: Option<Portal>,
    edges: &mut Vec<Edge>,
) {
    let (index, patches) = (node.get_patch(), mesh.get_patches());
    let is_open = |patch| {
        mesh.iter_overlapped_cells(patch).all(|cell| context.is_cell_open(cell))
            && (!patches[patch].is_obstructed || context.is_armed())
    };
    match portal {
        None => {}
        Some(Portal::Exit) => return,
        Some(Portal::Teleporter(destination)) => {
            let entries = mesh.find_arrival_entries(&context.map, destination).into_iter();
            return edges.extend(entries.filter(|entry| is_open(entry.0)).map(|(patch, entry)| {
                Edge { to: NodeId::new(patch, true), entry, cost: STEP_COST, is_reversible: false }
            }));
        }
    }
    let (from, cell) = (patches[index].get_waypoint(), patches[index].get_cell());
    let is_near_wall = !cell.neighbours().into_iter().all(|side| context.is_cell_open(side));
    let mut add_edge = |link: Link| {
        let (can_cross, is_reversible) = mesh.test_crossing(&context.map, index, link);
        if !can_cross || !is_open(link.neighbour) {
            return;
        }
        let next = &patches[link.neighbour];
        let (to, is_same_cell) = (next.get_waypoint(), next.get_cell() == cell);
        let mut cost = (from.distance(to) * STEP_COST as f32) as u32;
        if !is_same_cell {
            cost += u32::from(is_near_wall) * WALL_PROXIMITY_COST
                + context.get_floor_damage(next.get_cell()).min(1000) * DAMAGE_COST
                + u32::from(context.map.tile(next.get_cell()) != Tile::Open) * STEP_COST;
        }
        cost += u32::from(to != next.get_cell().centre()) * OFF_CENTRE_COST;
        let obstacle = next.is_obstructed.then(|| find_destructible(context, to)).flatten();
        let is_new = |&entity: &Entity| {
            !patches[index].is_obstructed || find_destructible(context, from) != Some(entity)
        };
        cost += obstacle.filter(is_new).map_or(0, |entity| {
            if context.explosives.contains(entity) { EXPLOSIVE_COST } else { OBSTACLE_COST }
        });
        let hazards = &context.index.hazards;
        let is_hazard = hazards.contains(&next.get_cell()) && !hazards.contains(&cell);
        cost += u32::from(is_hazard) * HAZARD_COST;
        let is_reversible = is_reversible && !is_hazard;
        let to = NodeId::new(link.neighbour, is_same_cell && node.is_portal_inert());
        edges.push(Edge { to, entry: link.crossing, cost, is_reversible });
    };
    mesh.visit_links(index, &mut add_edge);
    let is_plain_floor = |patch: PatchIndex| {
        let cell = patches[patch].get_cell();
        context.map.tile(cell) == Tile::Open
            && !context.index.is_trigger_cell(cell)
            && context.get_floor_damage(cell) == 0
    };
    mesh.visit_diagonal_links(index, is_plain_floor, add_edge);
}
