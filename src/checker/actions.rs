//! The actions that change a level's conditions or end it, derived from its actors and push-walls.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Vec2, Vec3};

use super::{
    conditions::{Condition, ConditionIndex, ConditionTable},
    script::Event,
    zone_graph::{ZoneGraph, ZoneIndex, ZoneKind, resolve_spawn_pose},
};
use crate::{
    content::{Actor, Consequence, Content, Difficulty, Level, Spawn},
    grid::{Cell, Side},
    navigation::PatchIndex,
    sim::{Arsenal, Exit, Health, Pickup, roles},
};

/// Something that the player can do at `position` in `zone` once all `requirements` are true.
pub(super) struct Action {
    pub zone: ZoneIndex,
    pub patch: PatchIndex,
    pub position: Vec2,
    /// The point that the player faces in order to use or shoot a switch.
    pub aim: Vec3,
    pub requirements: Vec<ConditionIndex>,
    pub effect: Effect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Effect {
    /// Sets a condition. It never reduces what the player can reach.
    Grant(ConditionIndex),
    /// Pushes the wall that starts in `wall`, and sets its condition `pushed`.
    Push {
        wall: Cell,
        heading: Side,
        pushed: ConditionIndex,
    },
    /// Fires `event`, which sets `marker`. The player then takes the ride with the index `ride`.
    Script {
        event: Event,
        marker: ConditionIndex,
        ride: Option<usize>,
    },
    Exit,
}

impl Effect {
    /// Returns the condition that is true once the action has been performed.
    pub fn get_condition(self) -> Option<ConditionIndex> {
        match self {
            Self::Grant(condition)
            | Self::Push { pushed: condition, .. }
            | Self::Script { marker: condition, .. } => Some(condition),
            Self::Exit => None,
        }
    }
}

/// Iterates over `actor` and its transitive drops, each with whether it is a drop.
pub(super) fn iter_with_drops<'a>(
    actor: &'a Actor,
    content: &'a Content,
) -> impl Iterator<Item = (&'a Actor, bool)> {
    let drops = roles::collect_transitive_drops(actor, content);
    [(actor, false)].into_iter().chain(drops.into_iter().map(|drop| (drop, true)))
}

/// Returns whether `actor` is an exit or drops one.
fn provides_exit(actor: &Actor, content: &Content) -> bool {
    iter_with_drops(actor, content).any(|(actor, _)| actor.get::<Exit>().is_some())
}

/// Returns the cell of an exit of `level` or of its carrier, the start cell if only a trigger ends
/// the level, or `None` for a sandbox.
pub(crate) fn locate_exit(level: &Level, content: &Content) -> Option<Cell> {
    let exit = level.spawns.iter().find(|spawn| provides_exit(&spawn.actor, content));
    let has_exit_action =
        level.script.iter_consequences().any(|it| matches!(it, Consequence::Exit(_)));
    exit.map(|exit| exit.pose.cell()).or(has_exit_action.then(|| level.start.cell()))
}

/// Returns whether the player starts `level` with a damaging weapon and ammunition for it.
pub(super) fn is_armed_at_start(level: &Level, content: &Content) -> bool {
    level.player.get::<Arsenal>().is_some()
        && Arsenal::from_level(level, content).can_deal_damage(content)
}

/// Returns one position in each zone from which the player can touch `spawn` or its drops.
pub(super) fn find_contact_positions(graph: &ZoneGraph, spawn: &Spawn) -> Vec<(PatchIndex, Vec2)> {
    let position = resolve_spawn_pose(graph.level, spawn).position;
    deduplicate_zones(graph, graph.mesh.find_pickup_positions(&graph.level.terrain, position))
}

fn deduplicate_zones(
    graph: &ZoneGraph,
    mut positions: Vec<(PatchIndex, Vec2)>,
) -> Vec<(PatchIndex, Vec2)> {
    positions.sort_by_key(|&(patch, _)| graph.get_patch_zone(patch));
    positions.dedup_by_key(|&mut (patch, _)| graph.get_patch_zone(patch));
    positions
}

/// Returns every action of the level on `difficulty`, adding their conditions to `graph`.
pub(super) fn collect_actions<'a>(
    graph: &mut ZoneGraph<'a>,
    content: &'a Content,
    difficulty: Difficulty,
) -> Vec<Action> {
    let (level, arsenal) = (graph.level, Arsenal::from_level(graph.level, content));
    let mut collector = ActionCollector {
        graph,
        content,
        arsenal,
        treasure_groups: BTreeMap::new(),
        actions: Vec::new(),
    };
    for (index, spawn) in level.spawns.iter().enumerate() {
        if spawn.is_present_on(difficulty) {
            collector.add_spawn_actions(index, spawn);
        }
    }
    collector.add_push_actions();
    collector.actions
}

struct ActionCollector<'a, 'graph> {
    graph: &'graph mut ZoneGraph<'a>,
    content: &'a Content,
    arsenal: Arsenal,
    /// Treasures that are collected from the same zones, under the same requirements,
    /// share the condition of the first one.
    treasure_groups: BTreeMap<(Vec<ZoneIndex>, Vec<ConditionIndex>), ConditionIndex>,
    actions: Vec<Action>,
}

impl<'a> ActionCollector<'a, '_> {
    fn add_actions(
        &mut self,
        positions: &[(PatchIndex, Vec2)],
        requirements: &[ConditionIndex],
        effect: Effect,
    ) {
        self.actions.extend(positions.iter().map(|&(patch, position)| Action {
            zone: self.graph.get_patch_zone(patch),
            patch,
            position,
            aim: Vec3::ZERO,
            requirements: requirements.to_vec(),
            effect,
        }));
    }

    fn add_spawn_actions(&mut self, spawn_index: usize, spawn: &'a Spawn) {
        let player = &self.graph.level.player;
        let can_collect = player.get::<Health>().is_some() && player.get::<Arsenal>().is_some();
        let mut contact_positions = None;
        for (actor, is_dropped) in iter_with_drops(&spawn.actor, self.content) {
            let mut requirements = Vec::from_iter(is_dropped.then_some(ConditionTable::ARMED));
            let find_condition = |condition| self.graph.conditions.find_index(condition);
            let is_consumed = is_dropped || actor.get::<Pickup>().is_some();
            let consumption =
                find_condition(Condition::Consumed(spawn_index)).filter(|_| is_consumed);
            requirements.extend(consumption.or(find_condition(Condition::Present(spawn_index))));
            if actor.get::<Exit>().is_some() {
                let positions = self.find_exit_positions(
                    spawn,
                    is_dropped || self.graph.level.script.is_deferred(spawn_index),
                );
                self.add_actions(&positions, &requirements, Effect::Exit);
            }
            let Some(pickup) = actor.get::<Pickup>().filter(|_| can_collect) else { continue };
            let positions: &[_] =
                contact_positions.get_or_insert_with(|| find_contact_positions(self.graph, spawn));
            for (condition, prerequisite) in self.collect_grants(pickup) {
                let requirements = [&requirements[..], prerequisite.as_slice()].concat();
                self.add_actions(positions, &requirements, Effect::Grant(condition));
            }
            if !pickup.treasure {
                continue;
            }
            let zones = positions.iter().map(|&(patch, _)| self.graph.get_patch_zone(patch));
            let group = (zones.collect(), requirements.clone());
            if !self.treasure_groups.contains_key(&group) {
                let condition = Condition::Collected(spawn_index);
                let condition = self.graph.conditions.intern_condition(condition, false);
                self.treasure_groups.insert(group, condition);
                self.add_actions(positions, &requirements, Effect::Grant(condition));
            }
        }
    }

    /// Returns one position in each zone of the cell of `spawn`. `appears_later` is set for an exit that
    /// is dropped or spawned.
    fn find_exit_positions(&self, spawn: &Spawn, appears_later: bool) -> Vec<(PatchIndex, Vec2)> {
        let graph = &*self.graph;
        let patches = graph.mesh.get_cell_patches(spawn.pose.cell()).filter(|&patch| {
            appears_later || graph.zones[graph.get_patch_zone(patch)].kind == ZoneKind::Exit
        });
        let positions =
            patches.map(|patch| (patch, graph.mesh.get_patches()[patch].get_waypoint()));
        deduplicate_zones(graph, positions.collect())
    }

    /// Returns the conditions that `pickup` sets, each with the condition that this depends on.
    fn collect_grants(
        &mut self,
        pickup: &'a Pickup,
    ) -> BTreeSet<(ConditionIndex, Option<ConditionIndex>)> {
        let (table, arsenal) = (&mut self.graph.conditions, &self.arsenal);
        let starts_armed = table.initial_values[ConditionTable::ARMED];
        let mut intern = |condition| {
            let initial_value = match condition {
                Condition::HasWeapon(name) => arsenal.weapons.iter().any(|owned| owned == name),
                Condition::HasAmmo(kind) => arsenal.rounds(kind) > 0,
                _ => false,
            };
            table.intern_condition(condition, initial_value)
        };
        let mut grants = BTreeSet::new();
        grants.extend(pickup.key.as_deref().map(|key| (intern(Condition::HasKey(key)), None)));
        if starts_armed {
            return grants;
        }
        // The player becomes armed on collecting the second of a weapon and its ammunition.
        for (name, weapon) in self.content.weapons.iter().filter(|entry| entry.1.can_deal_damage())
        {
            let ammo_kind = weapon.ammo.as_deref();
            if pickup.weapon.as_deref() == Some(name) {
                let has_ammo = ammo_kind.map(|kind| intern(Condition::HasAmmo(kind)));
                grants.insert((intern(Condition::HasWeapon(name)), None));
                grants.insert((ConditionTable::ARMED, has_ammo));
            }
            let is_supplied = |kind: &&str| pickup.ammo.get(*kind).is_some_and(|count| **count > 0);
            if let Some(kind) = ammo_kind.filter(is_supplied) {
                grants.insert((intern(Condition::HasAmmo(kind)), None));
                grants.insert((ConditionTable::ARMED, Some(intern(Condition::HasWeapon(name)))));
            }
        }
        grants
    }

    fn add_push_actions(&mut self) {
        let (terrain, use_reach) = (&self.graph.level.terrain, *self.content.rules.use_reach);
        for (wall, heading) in self.graph.push_walls.get_pushes().to_vec() {
            let pushed = self.graph.conditions.intern_condition(Condition::Pushed(wall), false);
            let positions =
                self.graph.mesh.find_push_positions(terrain, (wall, heading), use_reach);
            // A wall can start to move only if the cells in front of it and behind it are vacant.
            let requirements: Vec<_> = [wall.step(heading.opposite()), wall.step(heading)]
                .into_iter()
                .filter_map(|cell| self.graph.push_walls.get_vacancy_condition(cell))
                .collect();
            let positions = deduplicate_zones(self.graph, positions);
            self.add_actions(&positions, &requirements, Effect::Push { wall, heading, pushed });
        }
    }
}
