//! A level on one difficulty, reduced to a directed graph of zones.

use std::collections::BTreeMap;

use glam::Vec2;

use super::{
    actions::Action,
    conditions::{ConditionIndex, ConditionTable},
    multimap::Multimap,
    push_walls::PushWallAnalysis,
    reachability::SearchState,
    script::{ScriptModel, rides::Ride},
};
use crate::{
    content::{Level, Pose, Spawn},
    grid::Cell,
    navigation::{Link, NavMesh, PatchIndex},
    sim::Body,
};

/// The index of a zone in a [`ZoneGraph`].
pub(super) type ZoneIndex = usize;

pub(super) const NO_ZONE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ZoneKind {
    Floor,
    /// Ends the level, so it has no successors.
    Exit,
    /// Its only successor is the arrival zone of this destination.
    Teleporter(Cell),
    /// A point of arrival, a passage or a ride. It has no patches.
    Virtual,
}

/// A graph node: patches that have the same kind and requirements, and are mutually reachable.
pub(super) struct Zone {
    pub kind: ZoneKind,
    pub patch_count: u32,
}

/// An edge between zones that has no reverse edge: a drop, a ride, or the step onto a teleporter.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct OneWayEdge {
    pub from: ZoneIndex,
    pub to: ZoneIndex,
    /// A patch of `to` in which the player arrives.
    pub patch: PatchIndex,
}

pub(super) struct ZoneGraph<'a> {
    pub level: &'a Level,
    pub mesh: NavMesh,
    pub push_walls: PushWallAnalysis,
    pub script: ScriptModel<'a>,
    pub conditions: ConditionTable<'a>,
    pub zones: Vec<Zone>,
    /// The conditions that must be true to enter each zone.
    pub requirements: Multimap<ConditionIndex>,
    /// The sites that entering each zone activates, of those that can do harm.
    pub forced_sites: Multimap<usize>,
    pub successors: Multimap<u32>,
    pub predecessors: Multimap<u32>,
    /// Excludes the edges into exits.
    pub one_way_edges: Vec<OneWayEdge>,
    /// The zone in which the player arrives at each teleport destination.
    pub arrival_zones: BTreeMap<Cell, ZoneIndex>,
    /// Each ride, with its requirements if it is an edge rather than part of an action.
    pub rides: Vec<(Ride, Option<Vec<ConditionIndex>>)>,
    pub start_zone: ZoneIndex,
    pub start_position: Vec2,
    pub actions: Vec<Action>,
    /// The indices in `actions` of the actions that are performed in each zone.
    pub zone_actions: Multimap<u32>,
    pub patch_zones: Vec<u32>,
}

impl<'a> ZoneGraph<'a> {
    /// Returns the index of the action that stands for the `exit` actions of triggers.
    pub fn get_scripted_exit(&self) -> usize {
        self.actions.len() - 1
    }

    pub fn get_patch_zone(&self, patch: PatchIndex) -> ZoneIndex {
        self.patch_zones[patch] as usize
    }

    /// Iterates over the zone of each patch in `cell`.
    pub fn iter_cell_zones(&self, cell: Cell) -> impl Iterator<Item = ZoneIndex> {
        self.mesh.get_cell_patches(cell).map(|patch| self.get_patch_zone(patch))
    }

    /// Returns whether `values`, indexed by condition, satisfy the requirements of `zone`.
    pub fn is_open(&self, zone: ZoneIndex, values: &[bool]) -> bool {
        self.requirements[zone].iter().all(|&condition| values[condition])
    }

    /// Returns whether entering `zone` in `state` fires a trigger that can do harm.
    pub fn is_zone_live(&self, zone: ZoneIndex, state: &SearchState) -> bool {
        self.forced_sites[zone].iter().any(|&site| self.script.is_site_live(site, state))
    }

    /// Returns whether `patch` is floor that no condition or trigger affects.
    pub fn is_plain_floor(&self, patch: PatchIndex) -> bool {
        let zone = self.get_patch_zone(patch);
        self.zones[zone].kind == ZoneKind::Floor
            && self.requirements[zone].is_empty()
            && self.forced_sites[zone].is_empty()
            && !self.is_movable(patch)
    }

    fn is_movable(&self, patch: PatchIndex) -> bool {
        let groups = &self.script.cell_groups;
        !groups.is_empty()
            && self.mesh.iter_overlapped_cells(patch).any(|cell| groups.contains_key(&cell))
    }

    /// Returns whether the link between two adjacent patches depends on heights that triggers change.
    pub fn is_passage(&self, patch: PatchIndex, neighbour: PatchIndex) -> bool {
        self.get_patch_zone(patch) != self.get_patch_zone(neighbour)
            && (self.is_movable(patch) || self.is_movable(neighbour))
    }

    /// Calls `visit(link, is_reversible)` for each link that the heights allow from `patch`, other
    /// than passages.
    pub fn visit_moves(&self, patch: PatchIndex, mut visit: impl FnMut(Link, bool)) {
        let terrain = &self.level.terrain;
        let mut visit_link = |link: Link| {
            if let (true, is_reversible) = self.mesh.test_crossing(terrain, patch, link)
                && !self.is_passage(patch, link.neighbour)
            {
                visit(link, is_reversible);
            }
        };
        self.mesh.visit_links(patch, &mut visit_link);
        // A box rests on the highest floor under it, so it can cross the corner between two pits.
        if terrain.has_heights() {
            self.mesh.visit_diagonal_links(patch, |patch| self.is_plain_floor(patch), visit_link);
        }
    }
}

/// Returns the pose at which the simulation places `spawn`, outside any wall.
pub(super) fn resolve_spawn_pose(level: &Level, spawn: &Spawn) -> Pose {
    let bounds = spawn.actor.get::<Body>().map(|body| body.square(&spawn.pose));
    let position = bounds.map_or(spawn.pose.position, |bounds| level.terrain.nearest_fit(bounds));
    Pose { position, ..spawn.pose }
}
