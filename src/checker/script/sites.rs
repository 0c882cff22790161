//! Finds the positions from which the player fires each trigger, and builds its actions and rides.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Vec2, Vec3};

use super::{Cause, Event, Role, Site, rides};
use crate::{
    checker::{
        actions::{Action, Effect, find_contact_positions},
        conditions::{Condition, ConditionIndex, ConditionTable},
        zone_graph::{ZoneGraph, ZoneIndex, resolve_spawn_pose},
    },
    content::{Content, Difficulty, Level, Spawn, Structure},
    grid::{Cell, EYE_HEIGHT, Side, Square, Tile},
    navigation::{PatchIndex, get_push_aim},
    sim::{Arsenal, Body, Pickup, VERTICAL_REACH, roles},
};

/// Maximum distance in cells from which a switch or a tagged actor counts as shootable.
const MAX_SHOT_DISTANCE: f32 = 16.0;
/// Maximum number of cells or actors of one site, and of tracked actors, to which lines of fire are
/// traced.
const MAX_TRACED_TARGET_COUNT: usize = 256;

/// A patch, the position in it at which the player acts, and the point that the player faces.
type Stance = (PatchIndex, Vec2, Vec3);

/// Returns the cells whose entry activates `site`.
pub(super) fn collect_entry_cells(level: &Level, site: Site) -> Vec<Cell> {
    match site {
        Site::Enter(tag) => level.script.get_targets(tag).cells.clone(),
        Site::Leave(tag) => {
            collect_adjacent_cells(level.script.get_targets(tag).cells.iter().copied().collect())
        }
        Site::Use(_) | Site::Shoot(_) | Site::Timer(_) => Vec::new(),
    }
}

fn collect_adjacent_cells(cells: BTreeSet<Cell>) -> Vec<Cell> {
    let neighbours: BTreeSet<Cell> = cells.iter().flat_map(|cell| cell.neighbours()).collect();
    neighbours.difference(&cells).copied().collect()
}

/// Builds the actions of a level's script, and the rides that they start.
pub(in crate::checker) struct SiteMapper<'a> {
    graph: &'a ZoneGraph<'a>,
    content: &'a Content,
    difficulty: Difficulty,
    /// The greatest range of the weapons that the player starts with or that lie in the level.
    shot_distance: f32,
    pub actions: Vec<Action>,
    /// Each ride, with the conditions that it requires if its trigger is restoring.
    pub rides: Vec<(rides::Ride, Option<Vec<ConditionIndex>>)>,
}

impl<'a> SiteMapper<'a> {
    pub fn map_script(graph: &'a ZoneGraph, content: &'a Content, difficulty: Difficulty) -> Self {
        let pickups =
            graph.level.spawns_on(difficulty).filter_map(|spawn| spawn.actor.get::<Pickup>());
        let names = pickups
            .filter_map(|pickup| pickup.weapon.clone())
            .chain(Arsenal::from_level(graph.level, content).weapons);
        let ranges = names.filter_map(|name| {
            Some(content.weapons.get(&name)?.range.map_or(f32::MAX, |range| *range))
        });
        let shot_distance = ranges.fold(1.0, f32::max).min(MAX_SHOT_DISTANCE);
        let mut mapper = Self {
            graph,
            content,
            difficulty,
            shot_distance,
            actions: Vec::new(),
            rides: Vec::new(),
        };
        for rule_index in 0..graph.script.rules.len() {
            mapper.add_rule_actions(rule_index);
        }
        for (count, (&spawn, conditions)) in graph.script.consumption_conditions.iter().enumerate()
        {
            mapper.add_consumption_actions(spawn, conditions[0], count < MAX_TRACED_TARGET_COUNT);
        }
        mapper.add_unlock_actions();
        mapper
    }

    fn add_action(
        &mut self,
        (patch, position, aim): Stance,
        requirements: &[ConditionIndex],
        effect: Effect,
    ) {
        let zone = self.graph.get_patch_zone(patch);
        self.actions.push(Action {
            zone,
            patch,
            position,
            aim,
            requirements: requirements.to_vec(),
            effect,
        });
    }

    fn add_rule_actions(&mut self, rule_index: usize) {
        let (graph, rule) = (self.graph, &self.graph.script.rules[rule_index]);
        let (Cause::Site(site_index), Role::Stateful | Role::Restoring) = (&rule.cause, rule.role)
        else {
            return;
        };
        let site = graph.script.sites[*site_index].0;
        for (stances, mut requirements) in self.find_site_stances(site, rule.role) {
            requirements.extend(&rule.requires);
            let mut zone_stances: BTreeMap<ZoneIndex, Vec<Stance>> = BTreeMap::new();
            stances.into_iter().for_each(|stance| {
                zone_stances.entry(graph.get_patch_zone(stance.0)).or_default().push(stance)
            });
            for stances in zone_stances.into_values() {
                let build_effect = |position, ride| {
                    let is_entry = matches!(site, Site::Enter(_) | Site::Leave(_));
                    let event = if is_entry {
                        Event::Enter(Cell::at(position))
                    } else {
                        Event::Activate(*site_index)
                    };
                    Effect::Script { event, marker: rule.fired, ride }
                };
                if rule.role == Role::Stateful {
                    self.add_action(stances[0], &requirements, build_effect(stances[0].1, None));
                }
                // The rules after those of the triggers only record entry.
                if rule_index != rule.trigger_index {
                    continue;
                }
                for ride in rides::find_rides(graph, &self.content.rules, rule_index, &stances) {
                    if rule.role == Role::Stateful {
                        let effect = build_effect(ride.start.1, Some(self.rides.len()));
                        self.add_action(
                            (ride.start.0, ride.start.1, ride.aim),
                            &requirements,
                            effect,
                        );
                    }
                    self.rides
                        .push((ride, (rule.role == Role::Restoring).then(|| requirements.clone())));
                }
            }
        }
    }

    /// Returns the stances that activate `site`, grouped by the conditions that they require.
    fn find_site_stances(&self, site: Site, role: Role) -> Vec<(Vec<Stance>, Vec<ConditionIndex>)> {
        let (graph, level) = (self.graph, self.graph.level);
        let (tag, requirements, max_distance) = match site {
            Site::Use(tag) => (tag, Vec::new(), None),
            Site::Shoot(tag) => (tag, vec![ConditionTable::ARMED], Some(self.shot_distance)),
            Site::Enter(_) | Site::Leave(_) => {
                return vec![(
                    self.find_cell_stances(collect_entry_cells(level, site)),
                    Vec::new(),
                )];
            }
            Site::Timer(trigger_index) if role == Role::Restoring => {
                let moved_cells =
                    rides::iter_moved_cells(level, &level.script.triggers[trigger_index]);
                return vec![(
                    self.find_cell_stances(collect_adjacent_cells(moved_cells.collect())),
                    Vec::new(),
                )];
            }
            Site::Timer(_) => {
                let entries =
                    graph.mesh.find_entries(&level.terrain, graph.start_position).into_iter();
                return vec![(
                    entries.map(|(patch, position)| (patch, position, Vec3::ZERO)).collect(),
                    Vec::new(),
                )];
            }
        };
        let targets = level.script.get_targets(tag);
        let walls = targets.cells.iter().filter(|&&cell| level.terrain.tile(cell) != Tile::Open);
        let faces = walls
            .take(MAX_TRACED_TARGET_COUNT)
            .flat_map(|&cell| Side::ALL.map(|heading| (cell, heading)));
        let wall_stances = faces.flat_map(|face| self.find_wall_stances(face, max_distance));
        let mut groups = vec![(wall_stances.collect(), requirements.clone())];
        let spawns = targets.spawn_indices.iter().map(|&index| (index, &level.spawns[index]));
        for (index, spawn) in spawns
            .filter(|entry| entry.1.is_present_on(self.difficulty))
            .take(MAX_TRACED_TARGET_COUNT)
        {
            if max_distance.is_none() || roles::is_destructible(&*spawn.actor) {
                let stances = self.find_actor_stances(
                    spawn,
                    max_distance.unwrap_or(*self.content.rules.use_reach),
                    max_distance.is_none(),
                );
                let presence = graph.conditions.find_index(Condition::Present(index));
                groups.push((stances, [&requirements[..], presence.as_slice()].concat()));
            }
        }
        groups
    }

    /// Returns a stance in each patch of `cells`, those at cell centres first.
    fn find_cell_stances(&self, cells: Vec<Cell>) -> Vec<Stance> {
        let mesh = &self.graph.mesh;
        let patches = cells.into_iter().flat_map(|cell| mesh.get_cell_patches(cell));
        let mut stances: Vec<Stance> =
            patches.map(|it| (it, mesh.get_patches()[it].get_waypoint(), Vec3::ZERO)).collect();
        stances.sort_by_key(|stance| stance.1 != Cell::at(stance.1).centre());
        stances
    }

    /// Returns the stances from which the player, looking towards `heading`, uses `wall` or, if
    /// `shot_distance` is given, shoots it.
    fn find_wall_stances(
        &self,
        (wall, heading): (Cell, Side),
        shot_distance: Option<f32>,
    ) -> Vec<Stance> {
        let (mesh, terrain) = (&self.graph.mesh, &self.graph.level.terrain);
        let front = wall.step(heading.opposite());
        if matches!(terrain.tile(front), Tile::Wall) {
            return Vec::new();
        }
        let Some(max_distance) = shot_distance else {
            let positions =
                mesh.find_push_positions(terrain, (wall, heading), *self.content.rules.use_reach);
            return positions
                .into_iter()
                .map(|(patch, it)| (patch, it, get_push_aim(wall, heading, it).extend(0.0)))
                .collect();
        };
        let face = wall.centre() - heading.direction() * 0.51;
        // A shot at a shallow angle would pass the face and hit the next wall.
        let is_facing =
            |position: Vec2| (face - position).normalize_or_zero().dot(heading.direction()) > 0.3;
        self.find_sight_stances(
            face.extend(terrain.get_floor_height(front) + EYE_HEIGHT),
            max_distance,
            is_facing,
        )
    }

    fn find_actor_stances(&self, spawn: &Spawn, max_distance: f32, is_use: bool) -> Vec<Stance> {
        let (terrain, position) =
            (&self.graph.level.terrain, resolve_spawn_pose(self.graph.level, spawn).position);
        let floor = terrain.get_floor_height(Cell::at(position));
        let aim_height = spawn
            .actor
            .get::<Body>()
            .map_or(EYE_HEIGHT, |body| (*body.height / 2.0).min(EYE_HEIGHT));
        self.find_sight_stances(position.extend(floor + aim_height), max_distance, |stance| {
            stance != position
                && (!is_use
                    || (terrain.get_floor_height(Cell::at(stance)) - floor).abs() < VERTICAL_REACH)
        })
    }

    /// Returns, for each zone, the nearest stance within `max_distance` cells that satisfies `filter`
    /// and has a line of sight to `target`.
    fn find_sight_stances(
        &self,
        target: Vec3,
        max_distance: f32,
        filter: impl Fn(Vec2) -> bool,
    ) -> Vec<Stance> {
        let (mesh, terrain) = (&self.graph.mesh, &self.graph.level.terrain);
        let area = Square { centre: target.truncate(), half: max_distance };
        let mut nearest: BTreeMap<ZoneIndex, (f32, Stance)> = BTreeMap::new();
        for index in area.cells().flat_map(|cell| mesh.get_cell_patches(cell)) {
            let (patch, zone) = (&mesh.get_patches()[index], self.graph.get_patch_zone(index));
            let (position, offset) = (patch.get_waypoint(), patch.get_waypoint() - area.centre);
            let is_aligned =
                || position == patch.get_cell().centre() && offset.abs().min_element() < 0.1;
            let eye = position.extend(patch.clearance.floor + EYE_HEIGHT);
            if offset.length() < nearest.get(&zone).map_or(max_distance, |entry| entry.0)
                && (!mesh.agent.is_crawling || is_aligned())
                && (target.z - eye.z).abs() < offset.length()
                && filter(position)
                && terrain.is_clear_3d(eye, target)
            {
                nearest.insert(zone, (offset.length(), (index, position, target)));
            }
        }
        nearest.into_values().map(|entry| entry.1).collect()
    }

    fn add_consumption_actions(
        &mut self,
        spawn_index: usize,
        marker: ConditionIndex,
        is_traced: bool,
    ) {
        let (graph, spawn) = (self.graph, &self.graph.level.spawns[spawn_index]);
        let is_pickup = spawn.actor.get::<Pickup>().is_some();
        if !spawn.is_present_on(self.difficulty)
            || !is_pickup && !roles::is_destructible(&*spawn.actor)
        {
            return;
        }
        let mut requirements =
            Vec::from_iter(graph.conditions.find_index(Condition::Present(spawn_index)));
        let positions = find_contact_positions(graph, spawn).into_iter();
        let mut stances: Vec<Stance> =
            positions.map(|(patch, position)| (patch, position, Vec3::ZERO)).collect();
        if !is_pickup {
            requirements.push(ConditionTable::ARMED);
            let max_distance =
                if is_traced { self.shot_distance } else { self.shot_distance.min(1.5) };
            stances.extend(self.find_actor_stances(spawn, max_distance, false));
            stances.sort_by_key(|stance| graph.get_patch_zone(stance.0));
            stances.dedup_by_key(|stance| graph.get_patch_zone(stance.0));
        }
        let effect = Effect::Script { event: Event::Consume(spawn_index), marker, ride: None };
        stances.into_iter().for_each(|stance| self.add_action(stance, &requirements, effect));
    }

    /// Lets the key of each locked door that a trigger can also unlock open it from either side.
    fn add_unlock_actions(&mut self) {
        let table = &self.graph.conditions;
        for (index, &condition) in table.conditions.iter().enumerate() {
            if let Condition::Unlocked(cell) = condition
                && let Structure::Door(door) = &self.graph.level.kind(cell).structure
                && let Some(has_key) =
                    door.key.as_deref().and_then(|key| table.find_index(Condition::HasKey(key)))
            {
                for stance in self.find_cell_stances(cell.neighbours().into()) {
                    self.add_action(stance, &[has_key], Effect::Grant(index));
                }
            }
        }
    }
}
