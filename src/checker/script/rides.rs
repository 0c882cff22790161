//! Finds where the player can get to while a trigger with waits is running: up a lift, or through a
//! door before it closes.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use bevy::utils::{HashMap, HashSet};
use glam::{Vec2, Vec3};

use super::move_plane;
use crate::{
    checker::{
        conditions::{Condition, ConditionIndex},
        zone_graph::{ZoneGraph, ZoneKind},
    },
    content::{
        Condition as EventCondition, Consequence, Level, Opens, PlaneMove, Rules, Structure,
        Trigger,
    },
    grid::{Cell, Heights},
    navigation::{Link, PatchIndex},
    sim::Walk,
};

/// Seconds between firing a trigger and starting to run.
const REACTION_SECONDS: f32 = 0.25;
/// Maximum number of nodes of the search for one trigger's rides from one zone.
const MAX_NODE_COUNT: usize = 20_000;

/// A path that is open only while a trigger is running.
pub(in crate::checker) struct Ride {
    pub trigger_index: usize,
    /// The patch and position at which the player fires the trigger.
    pub start: (PatchIndex, Vec2),
    /// The point that the player faces in order to fire it.
    pub aim: Vec3,
    /// The positions at which the player waits for the trigger's next actions.
    pub stops: Vec<Vec2>,
    pub landing: PatchIndex,
}

/// Returns the movement of `consequence`, and whether it moves floors rather than ceilings.
pub(super) fn get_plane_move(consequence: &Consequence) -> Option<(&PlaneMove, bool)> {
    match consequence {
        Consequence::MoveFloor(movement) => Some((movement, true)),
        Consequence::MoveCeiling(movement) => Some((movement, false)),
        _ => None,
    }
}

/// Iterates over the cells whose doors, floors or ceilings `trigger` moves.
pub(in crate::checker) fn iter_moved_cells<'a>(
    level: &'a Level,
    trigger: &'a Trigger,
) -> impl Iterator<Item = Cell> {
    let tags = trigger.consequences.iter().filter_map(|consequence| match consequence {
        Consequence::OpenDoors(tag) | Consequence::CloseDoors(tag) => Some(tag),
        _ => Some(&get_plane_move(consequence)?.0.tag),
    });
    tags.flat_map(|tag| level.script.get_targets(tag).cells.iter().copied())
}

/// The doors and heights between two waits of a trigger. Other cells have their initial state.
#[derive(Clone, Default)]
struct Phase {
    open_doors: BTreeMap<Cell, bool>,
    heights: BTreeMap<Cell, Heights>,
    /// Seconds after firing at which the phase begins, and at which its movements are complete.
    start_seconds: f32,
    ready_seconds: f32,
}

/// Returns the state before `trigger` fires, followed by the state after each of its groups of actions.
fn compute_phases(level: &Level, trigger: &Trigger, door_seconds: f32) -> Vec<Phase> {
    let (mut phases, mut phase) = (vec![Phase::default()], Phase::default());
    for consequence in &trigger.consequences {
        let mut duration = 0.0;
        if let Consequence::Wait(seconds) = consequence {
            phases.push(phase.clone());
            phase.start_seconds += **seconds;
        } else if let Consequence::OpenDoors(tag) | Consequence::CloseDoors(tag) = consequence {
            let is_open = matches!(consequence, Consequence::OpenDoors(_));
            phase
                .open_doors
                .extend(level.script.get_targets(tag).cells.iter().map(|&cell| (cell, is_open)));
            duration = door_seconds;
        } else if let Some((movement, is_floor)) = get_plane_move(consequence) {
            for &cell in &level.script.get_targets(&movement.tag).cells {
                let heights =
                    phase.heights.entry(cell).or_insert(level.terrain.get_clearance(cell));
                let previous =
                    std::mem::replace(heights, move_plane(*heights, is_floor, *movement.to));
                let distance = if is_floor {
                    heights.floor - previous.floor
                } else {
                    heights.ceiling - previous.ceiling
                };
                duration = f32::max(duration, distance.abs() / *movement.speed);
            }
        }
        phase.ready_seconds = phase.ready_seconds.max(phase.start_seconds + duration);
    }
    phases.push(phase);
    phases
}

/// Returns whether `trigger` can be fired at will, and leaves everything as it was at the start.
pub(super) fn is_restoring(level: &Level, trigger: &Trigger) -> bool {
    use {Consequence::*, EventCondition::*};
    let is_geometric = |it: &Consequence| {
        matches!(
            it,
            OpenDoors(_) | CloseDoors(_) | MoveFloor(_) | MoveCeiling(_) | Wait(_) | Repaint(_)
        )
    };
    let is_restored = |phase: Phase| {
        phase.heights.iter().all(|(&cell, &heights)| heights == level.terrain.get_clearance(cell))
            && phase.open_doors.iter().all(|(&cell, &is_open)| match &level.kind(cell).structure {
                Structure::Door(door) => {
                    door.key.is_none() && is_open == (door.opens != Opens::Trigger)
                }
                _ => true,
            })
    };
    trigger.repeat
        && trigger.unless.is_empty()
        && trigger.has_delay()
        && matches!(trigger.condition, Use(_) | Shoot(_) | Enter(_) | Inside(_) | Time(_))
        && trigger.consequences.iter().all(is_geometric)
        && compute_phases(level, trigger, 0.0).pop().is_some_and(is_restored)
}

#[derive(Clone, Copy)]
struct RideNode {
    patch: PatchIndex,
    phase: usize,
    seconds: f32,
    /// Whether the path so far would be blocked once the trigger has finished.
    is_transient: bool,
    /// The index of the previous node, or of the start for a first node.
    parent: Result<usize, usize>,
}

/// Returns a ride to each zone that can be reached only while the trigger at `trigger_index` runs,
/// from one of `starts`: patches of one zone, each with a position and an aim point.
pub(in crate::checker) fn find_rides(
    graph: &ZoneGraph,
    rules: &Rules,
    trigger_index: usize,
    starts: &[(PatchIndex, Vec2, Vec3)],
) -> Vec<Ride> {
    let (level, patches) = (graph.level, graph.mesh.get_patches());
    let trigger = &level.script.triggers[trigger_index];
    let moved_cells: HashSet<Cell> = iter_moved_cells(level, trigger).collect();
    if !trigger.has_delay() || moved_cells.is_empty() {
        return Vec::new();
    }
    let phases = compute_phases(level, trigger, *rules.door_slide);
    let door_cells: HashMap<ConditionIndex, Cell> = (moved_cells.iter())
        .flat_map(|&cell| {
            [Condition::Released(cell), Condition::Unlocked(cell)].map(|it| (it, cell))
        })
        .filter_map(|(condition, cell)| Some((graph.conditions.find_index(condition)?, cell)))
        .collect();
    let can_move = |phase: &Phase, patch: PatchIndex, link: Link| {
        let zone = graph.get_patch_zone(link.neighbour);
        let is_met = |condition: &ConditionIndex| {
            let door_state = door_cells.get(condition).and_then(|cell| phase.open_doors.get(cell));
            *door_state.unwrap_or(&graph.conditions.initial_values[*condition])
        };
        let get_clearance =
            |cell| phase.heights.get(&cell).copied().unwrap_or(level.terrain.get_clearance(cell));
        graph.requirements[zone].iter().all(is_met)
            && graph.mesh.can_cross_with(patch, link, get_clearance)
    };
    let speed = level.player.get::<Walk>().map_or(*Walk::default().speed, |walk| *walk.speed);
    let mut nodes: Vec<RideNode> = (starts.iter().enumerate())
        .map(|(index, start)| RideNode {
            patch: start.0,
            phase: 1,
            seconds: REACTION_SECONDS,
            is_transient: false,
            parent: Err(index),
        })
        .collect();
    let start_zone = starts.first().map(|start| graph.get_patch_zone(start.0));
    let (mut queue, mut visited) = (VecDeque::from_iter(0..nodes.len()), HashSet::new());
    let (mut rides, mut landing_zones) = (Vec::new(), BTreeSet::from_iter(start_zone));
    while let Some(index) = queue.pop_front().filter(|_| nodes.len() < MAX_NODE_COUNT) {
        let (node, parent) = (nodes[index], Ok(index));
        let (zone, position) =
            (graph.get_patch_zone(node.patch), patches[node.patch].get_waypoint());
        let is_stable = || {
            !graph.mesh.iter_overlapped_cells(node.patch).any(|cell| moved_cells.contains(&cell))
        };
        if node.is_transient && is_stable() && landing_zones.insert(zone) {
            rides.push(build_ride(graph, trigger_index, starts, &nodes, index));
        }
        let is_passable =
            graph.zones[zone].kind == ZoneKind::Floor && graph.forced_sites[zone].is_empty();
        if !is_passable && Some(zone) != start_zone {
            continue;
        }
        let next_phase = phases.get(node.phase + 1);
        let mut add_node = |next: RideNode| {
            if visited.insert((next.patch, next.phase, next.is_transient)) {
                queue.push_back(nodes.len());
                nodes.push(next);
            }
        };
        // In the last phase, the ordinary edges apply to all but a player who is still on a moved cell.
        if next_phase.is_some() || !is_stable() {
            let mut visit_link = |link: Link| {
                let phase = &phases[node.phase];
                if !can_move(phase, node.patch, link) {
                    return;
                }
                let was_open = can_move(&phases[node.phase - 1], node.patch, link);
                let departure =
                    if was_open { node.seconds } else { node.seconds.max(phase.ready_seconds) };
                let seconds =
                    departure + position.distance(patches[link.neighbour].get_waypoint()) / speed;
                let is_transient =
                    node.is_transient || !can_move(&phases[phases.len() - 1], node.patch, link);
                if next_phase.is_none_or(|next_phase| seconds <= next_phase.start_seconds) {
                    add_node(RideNode {
                        patch: link.neighbour,
                        seconds,
                        is_transient,
                        parent,
                        ..node
                    });
                }
            };
            graph.mesh.visit_links(node.patch, &mut visit_link);
            let is_plain = |patch| {
                graph.is_plain_floor(patch) && !moved_cells.contains(&patches[patch].get_cell())
            };
            graph.mesh.visit_diagonal_links(node.patch, is_plain, visit_link);
        }
        if let Some(next_phase) = next_phase {
            let seconds = node.seconds.max(next_phase.start_seconds);
            add_node(RideNode { phase: node.phase + 1, seconds, parent, ..node });
        }
    }
    rides
}

fn build_ride(
    graph: &ZoneGraph,
    trigger_index: usize,
    starts: &[(PatchIndex, Vec2, Vec3)],
    nodes: &[RideNode],
    last_index: usize,
) -> Ride {
    let (mut node, mut stops) = (nodes[last_index], Vec::new());
    let start_index = loop {
        match node.parent {
            Err(start_index) => break start_index,
            Ok(parent) => {
                if nodes[parent].phase != node.phase {
                    stops.push(graph.mesh.get_patches()[node.patch].get_waypoint());
                }
                node = nodes[parent];
            }
        }
    };
    stops.reverse();
    stops.dedup();
    let (patch, position, aim) = starts[start_index];
    Ride { trigger_index, start: (patch, position), aim, stops, landing: nodes[last_index].patch }
}
