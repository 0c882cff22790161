//! Builds a [`ZoneGraph`]: labels the patches of the mesh, and connects the zones.

use std::collections::{BTreeMap, BTreeSet};

use bevy::utils::HashSet;
use glam::{Vec2, Vec3};

use super::{
    actions::{self, Action, Effect},
    conditions::{Condition, ConditionIndex, ConditionTable},
    multimap::Multimap,
    push_walls::PushWallAnalysis,
    script::{self, Passage, ScriptModel, rides, sites::SiteMapper},
    zone_graph::{NO_ZONE, OneWayEdge, Zone, ZoneGraph, ZoneIndex, ZoneKind, resolve_spawn_pose},
};
use crate::{
    content::{Content, Difficulty, Level, Opens, Spawn, Structure},
    grid::{Cell, Grid},
    navigation::{Agent, NavMesh, Obstacle, PatchIndex},
    sim::{Body, CeilingMount, Exit, compute_rest_span},
};

impl<'a> ZoneGraph<'a> {
    /// Builds the graph for a player who starts at `start_position`, or else at the level's start.
    pub fn new(
        level: &'a Level,
        content: &'a Content,
        difficulty: Difficulty,
        start_position: Option<Vec2>,
    ) -> Self {
        let body = level.player.get::<Body>().cloned().unwrap_or_default();
        let agent = Agent::new(&body, &content.rules, level.player.has_component("crawl"));
        let starts_armed = actions::is_armed_at_start(level, content);
        let mut conditions = ConditionTable::new(starts_armed);
        let mut push_walls = PushWallAnalysis::new(level, content, difficulty, &mut conditions);
        let script = ScriptModel::new(level, difficulty, &mut conditions);
        let obstacles: Vec<Obstacle> = (level.spawns.iter().enumerate())
            .filter(|(_, spawn)| spawn.is_present_on(difficulty))
            .filter_map(|(index, spawn)| {
                let scripted_spawn =
                    script.consumption_conditions.contains_key(&index).then_some(index);
                Some(Obstacle { scripted_spawn, ..build_obstacle(level, spawn)? })
            })
            .filter(|it| it.scripted_spawn.is_some() || !(starts_armed && it.is_destructible))
            .collect();
        let triggers = level.script.triggers.iter();
        let moved_cells: HashSet<Cell> =
            triggers.flat_map(|it| rides::iter_moved_cells(level, it)).collect();
        let may_change =
            |cell| push_walls.get_vacancy_condition(cell).is_some() || moved_cells.contains(&cell);
        let mesh = NavMesh::new(&level.terrain, agent, &obstacles, may_change);
        push_walls.find_safe_pushes(level, &mesh, |cell| {
            moved_cells.contains(&cell) || script.cell_sites.contains_key(&cell)
        });
        let mut graph = Self {
            level,
            patch_zones: vec![NO_ZONE; mesh.get_patches().len()],
            mesh,
            push_walls,
            script,
            conditions,
            zones: Vec::new(),
            requirements: Multimap::new(),
            forced_sites: Multimap::new(),
            successors: Multimap::new(),
            predecessors: Multimap::new(),
            one_way_edges: Vec::new(),
            arrival_zones: BTreeMap::new(),
            rides: Vec::new(),
            start_zone: 0,
            start_position: start_position
                .unwrap_or(level.terrain.nearest_fit(body.square(&level.start))),
            actions: Vec::new(),
            zone_actions: Multimap::new(),
        };
        graph.label_zones(&map_zone_kinds(level, difficulty));
        let SiteMapper { actions: script_actions, rides, .. } =
            SiteMapper::map_script(&graph, content, difficulty);
        graph.rides = rides;
        graph.connect_zones();
        graph.actions = actions::collect_actions(&mut graph, content, difficulty);
        graph.actions.extend(script_actions);
        let pairs =
            graph.actions.iter().zip(0..).map(|(action, index)| (action.zone as u32, index));
        graph.zone_actions = Multimap::from_pairs(graph.zones.len(), pairs);
        // The last action stands for the `exit` actions of triggers, and is not in any zone's list.
        graph.actions.push(Action {
            zone: graph.start_zone,
            patch: 0,
            position: Vec2::ZERO,
            aim: Vec3::ZERO,
            requirements: vec![ConditionTable::EXITED],
            effect: Effect::Exit,
        });
        graph
    }

    /// Returns the conditions that must be true to enter each patch.
    fn collect_patch_requirements(&mut self) -> Multimap<ConditionIndex> {
        let (mut requirements, mut conditions) = (Multimap::new(), Vec::new());
        let table = &mut self.conditions;
        for (index, patch) in self.mesh.get_patches().iter().enumerate() {
            if patch.is_obstructed {
                conditions.extend(self.mesh.iter_patch_obstacles(index).map(|obstacle| {
                    let absence = obstacle.scripted_spawn.map(Condition::Absent);
                    table.intern_condition(absence.unwrap_or(Condition::Armed), false)
                }));
                conditions.sort_unstable();
                conditions.dedup();
            }
            for cell in self.mesh.iter_overlapped_cells(index) {
                conditions.extend(self.push_walls.get_vacancy_condition(cell));
                let Structure::Door(door) = &self.level.kind(cell).structure else { continue };
                if let Some(key) = &door.key {
                    let has_key = table.intern_condition(Condition::HasKey(key), false);
                    conditions.push(table.find_index(Condition::Unlocked(cell)).unwrap_or(has_key));
                }
                conditions.extend(match door.opens {
                    Opens::Trigger => {
                        Some(table.intern_condition(Condition::Released(cell), false))
                    }
                    _ => table.find_index(Condition::Released(cell)),
                });
            }
            requirements.push_list(conditions.drain(..));
        }
        requirements
    }

    fn label_zones(&mut self, cell_kinds: &Grid<ZoneKind>) {
        let requirements = self.collect_patch_requirements();
        let get_cell = |patch: PatchIndex| self.mesh.get_patches()[patch].get_cell();
        let iter_groups = |patch| {
            let cells = self.mesh.iter_overlapped_cells(patch);
            cells.filter_map(|cell| self.script.cell_groups.get(&cell))
        };
        let iter_forced_sites = |patch| {
            let sites = self.script.cell_sites.get(&get_cell(patch)).into_iter().flatten();
            sites.copied().filter(|&site| self.script.is_site_forced(site))
        };
        let is_alike = |patch, other| {
            requirements[patch].iter().eq(&requirements[other])
                && cell_kinds[get_cell(patch)] == cell_kinds[get_cell(other)]
                && (self.script.rules.is_empty()
                    || iter_groups(patch).eq(iter_groups(other))
                        && iter_forced_sites(patch).eq(iter_forced_sites(other)))
        };
        let mut stack = Vec::new();
        for first_patch in 0..self.patch_zones.len() {
            if self.patch_zones[first_patch] != NO_ZONE {
                continue;
            }
            let (label, mut patch_count) = (self.zones.len() as u32, 0);
            self.patch_zones[first_patch] = label;
            stack.push(first_patch);
            while let Some(patch) = stack.pop() {
                patch_count += 1;
                self.mesh.visit_links(patch, |link| {
                    if self.patch_zones[link.neighbour] == NO_ZONE
                        && is_alike(patch, link.neighbour)
                        && self.mesh.test_crossing(&self.level.terrain, patch, link) == (true, true)
                    {
                        self.patch_zones[link.neighbour] = label;
                        stack.push(link.neighbour);
                    }
                });
            }
            self.zones.push(Zone { kind: cell_kinds[get_cell(first_patch)], patch_count });
            self.requirements.push_list(requirements[first_patch].iter().copied());
            self.forced_sites.push_list(iter_forced_sites(first_patch));
        }
    }

    fn add_virtual_zone(&mut self, requirements: &[ConditionIndex]) -> ZoneIndex {
        self.zones.push(Zone { kind: ZoneKind::Virtual, patch_count: 0 });
        self.requirements.push_list(requirements.iter().copied());
        self.forced_sites.push_list([]);
        self.zones.len() - 1
    }

    fn connect_zones(&mut self) {
        let mut edges: Vec<(ZoneIndex, ZoneIndex)> = Vec::new();
        self.connect_arrivals(&mut edges);
        self.connect_neighbours(&mut edges);
        self.connect_passages(&mut edges);
        for index in 0..self.rides.len() {
            let (ride, Some(requirements)) = &self.rides[index] else { continue };
            let (from, to) =
                (self.get_departure_zone(ride.start.0), self.get_patch_zone(ride.landing));
            let patch = ride.landing;
            let ride_zone = self.add_virtual_zone(&requirements.clone());
            edges.extend(
                from.map(|from| [(from, ride_zone), (ride_zone, to)]).into_iter().flatten(),
            );
            self.one_way_edges.extend(from.map(|from| OneWayEdge { from, to: ride_zone, patch }));
        }
        self.one_way_edges.sort_unstable();
        self.one_way_edges.dedup_by_key(|edge| (edge.from, edge.to));

        let pairs = edges.iter().map(|&(from, to)| (from as u32, to as u32));
        let unsorted_successors = Multimap::from_pairs(self.zones.len(), pairs);
        let (mut pairs, mut successors) = (Vec::new(), Vec::new());
        for zone in 0..self.zones.len() {
            successors.extend_from_slice(&unsorted_successors[zone]);
            successors.sort_unstable();
            successors.dedup();
            pairs.extend(successors.iter().map(|&successor| (successor, zone as u32)));
            self.successors.push_list(successors.drain(..));
        }
        self.predecessors = Multimap::from_pairs(self.zones.len(), pairs.into_iter());
    }

    /// Returns the zone in which a player who appears at `entries` starts, and adds its edges.
    fn add_entry_zone(
        &mut self,
        entries: Vec<(PatchIndex, Vec2)>,
        is_teleport: bool,
        edges: &mut Vec<(ZoneIndex, ZoneIndex)>,
    ) -> ZoneIndex {
        let mut zones: BTreeSet<ZoneIndex> =
            entries.into_iter().map(|entry| self.get_patch_zone(entry.0)).collect();
        // Arriving on a teleporter does not trigger it.
        zones.retain(|&zone| {
            !is_teleport || !matches!(self.zones[zone].kind, ZoneKind::Teleporter(_))
        });
        let entry_zone = match zones.first() {
            Some(&zone) if zones.len() == 1 => return zone,
            _ => self.add_virtual_zone(&[]),
        };
        edges.extend(zones.into_iter().map(|zone| (entry_zone, zone)));
        entry_zone
    }

    /// Connects the start, and each teleporter and its destination.
    fn connect_arrivals(&mut self, edges: &mut Vec<(ZoneIndex, ZoneIndex)>) {
        let terrain = &self.level.terrain;
        let get_destination = |zone: &Zone| match zone.kind {
            ZoneKind::Teleporter(destination) => Some(destination),
            _ => None,
        };
        let teleporters: Vec<_> = self
            .zones
            .iter()
            .enumerate()
            .filter_map(|(index, zone)| Some((index, get_destination(zone)?)))
            .collect();
        let scripted_destinations = self.script.rules.iter().filter_map(|rule| rule.teleport);
        let destinations: BTreeSet<Cell> =
            teleporters.iter().map(|entry| entry.1).chain(scripted_destinations).collect();
        for destination in destinations {
            let zone = self.add_entry_zone(
                self.mesh.find_arrival_entries(terrain, destination),
                true,
                edges,
            );
            self.arrival_zones.insert(destination, zone);
        }
        edges.extend(
            teleporters
                .into_iter()
                .map(|(zone, destination)| (zone, self.arrival_zones[&destination])),
        );
        self.start_zone =
            self.add_entry_zone(self.mesh.find_entries(terrain, self.start_position), false, edges);
    }

    /// Returns the zone whose edges include the moves from `patch`, if the player can walk from it.
    fn get_departure_zone(&self, patch: PatchIndex) -> Option<ZoneIndex> {
        let zone = self.get_patch_zone(patch);
        match self.zones[zone].kind {
            ZoneKind::Floor => Some(zone),
            ZoneKind::Teleporter(_) => {
                self.arrival_zones.get(&self.mesh.get_patches()[patch].get_cell()).copied()
            }
            ZoneKind::Exit | ZoneKind::Virtual => None,
        }
    }

    fn connect_neighbours(&mut self, edges: &mut Vec<(ZoneIndex, ZoneIndex)>) {
        let mut one_way_edges = Vec::new();
        for patch in 0..self.patch_zones.len() {
            let Some(from) = self.get_departure_zone(patch) else { continue };
            self.visit_moves(patch, |link, is_reversible| {
                let to = self.get_patch_zone(link.neighbour);
                if to == self.get_patch_zone(patch) {
                    return;
                }
                edges.push((from, to));
                let kind = self.zones[to].kind;
                if kind != ZoneKind::Exit && (!is_reversible || kind != ZoneKind::Floor) {
                    one_way_edges.push(OneWayEdge { from, to, patch: link.neighbour });
                }
            });
        }
        self.one_way_edges = one_way_edges;
    }

    /// Adds a virtual zone and a condition for each link that moving floors or ceilings affect.
    fn connect_passages(&mut self, edges: &mut Vec<(ZoneIndex, ZoneIndex)>) {
        let mut links = Vec::new();
        for patch in (0..self.patch_zones.len()).filter(|_| !self.script.groups.is_empty()) {
            self.mesh.visit_links(patch, |link| {
                links.extend(self.is_passage(patch, link.neighbour).then_some((patch, link)));
            });
        }
        for (patch, link) in links {
            let Some(from) = self.get_departure_zone(patch) else { continue };
            let (is_open, is_reversible) =
                self.mesh.test_crossing(&self.level.terrain, patch, link);
            let condition = self
                .conditions
                .intern_condition(Condition::Passage(patch, link.neighbour), is_open);
            let zone = self.add_virtual_zone(&[condition]);
            edges.extend([(from, zone), (zone, self.get_patch_zone(link.neighbour))]);
            self.one_way_edges.extend((is_open && !is_reversible).then_some(OneWayEdge {
                from,
                to: zone,
                patch: link.neighbour,
            }));
            let cells = self
                .mesh
                .iter_overlapped_cells(patch)
                .chain(self.mesh.iter_overlapped_cells(link.neighbour));
            for group in cells
                .filter_map(|cell| self.script.cell_groups.get(&cell).copied())
                .collect::<BTreeSet<_>>()
            {
                self.script.groups[group].passages.push(Passage { patch, link, condition });
            }
        }
        for rule in &self.script.rules {
            for passage in
                rule.plane_writes.iter().flat_map(|write| &self.script.groups[write.group].passages)
            {
                self.script.causes.entry(passage.condition).or_default().push(rule.fired);
            }
        }
    }
}

fn build_obstacle(level: &Level, spawn: &Spawn) -> Option<Obstacle> {
    let pose = resolve_spawn_pose(level, spawn);
    let is_hanging = spawn.actor.get::<CeilingMount>().is_some();
    let span = compute_rest_span(&level.terrain, &pose, spawn.actor.get()?, is_hanging);
    Obstacle::from_actor(&*spawn.actor, pose.position, span)
}

/// Returns the kind of the zones in each cell. An exit takes precedence over a teleporter.
fn map_zone_kinds(level: &Level, difficulty: Difficulty) -> Grid<ZoneKind> {
    let mut kinds = Grid::filled(level.width(), level.height(), ZoneKind::Floor);
    script::iter_teleporters(level).for_each(|(cell, to)| kinds[cell] = ZoneKind::Teleporter(to));
    for spawn in level.spawns_on(difficulty) {
        let kind = &mut kinds[spawn.pose.cell()];
        if spawn.actor.get::<Exit>().is_some() {
            *kind = ZoneKind::Exit;
        } else if let Some(destination) = spawn.actor.leads_to().filter(|_| *kind != ZoneKind::Exit)
        {
            *kind = ZoneKind::Teleporter(destination);
        }
    }
    kinds
}
