//! Incrementally maintained lookups, so that planning does not scan every actor.

use std::collections::{BTreeMap, BTreeSet};

use bevy::{ecs::entity::EntityHashSet, prelude::*};

use super::context::WorldView;
use crate::{
    checker,
    grid::{Cell, Grid, Square},
    sim::{Exit, Pickup, Setup, SpawnIndex, roles},
};

/// What happens when the player enters a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Portal {
    Exit,
    Teleporter(Cell),
}

pub(super) struct WorldIndex {
    pub portals: BTreeMap<Cell, Portal>,
    /// The actors that were obstacles when they spawned, including those since destroyed.
    pub obstacles: EntityHashSet,
    pub doors: BTreeMap<Cell, Entity>,
    /// The latest entity of each tagged actor, by spawn index.
    pub tagged_actors: BTreeMap<usize, Entity>,
    /// The cells whose entry would now fire a trigger that can do harm.
    pub hazards: BTreeSet<Cell>,
    /// The index and the sorted cells of each trigger that can make hazards, and whether it does now.
    forced_triggers: Vec<(usize, Vec<Cell>, bool)>,
    /// The pickups that have been in each cell, including those since collected or moved.
    pickups: BTreeSet<(Cell, Entity)>,
    /// Whether each cell is in or next to a cell of `pickups`.
    is_near_pickup: Grid<bool>,
}

impl WorldIndex {
    pub fn from_setup(setup: &Setup) -> Self {
        let teleporters = setup.level.spawns_on(setup.difficulty).filter_map(|spawn| {
            Some((spawn.pose.cell(), Portal::Teleporter(spawn.actor.leads_to()?)))
        });
        let scripted_teleporters = checker::iter_teleporters(&setup.level)
            .map(|(cell, to)| (cell, Portal::Teleporter(to)));
        let forced_triggers =
            checker::find_forced_triggers(&setup.level, setup.difficulty).into_iter();
        Self {
            portals: scripted_teleporters.chain(teleporters).collect(),
            doors: BTreeMap::new(),
            tagged_actors: BTreeMap::new(),
            hazards: BTreeSet::new(),
            forced_triggers: forced_triggers.map(|(index, cells)| (index, cells, false)).collect(),
            obstacles: default(),
            pickups: BTreeSet::new(),
            is_near_pickup: Grid::filled(setup.level.width(), setup.level.height(), false),
        }
    }

    /// Adds the actors that have spawned, and the pickups that have moved, since the last call.
    pub fn add_new_actors(&mut self, world_view: &WorldView) {
        self.doors.extend(world_view.new_doors.iter().map(|(entity, door)| (door.cell, entity)));
        for (actor, pose) in world_view.new_actors.iter().chain(&world_view.moved_pickups) {
            self.tagged_actors.extend(actor.get::<SpawnIndex>().map(|index| (index.0, actor.id())));
            if actor.contains::<Exit>() {
                self.portals.insert(pose.cell(), Portal::Exit);
            }
            if roles::is_obstacle(&actor) {
                self.obstacles.insert(actor.id());
            }
            if actor.contains::<Pickup>() {
                self.pickups.insert((pose.cell(), actor.id()));
                for cell in (Square { centre: pose.cell().centre(), half: 1.0 }).cells() {
                    self.is_near_pickup.get_mut(cell).into_iter().for_each(|flag| *flag = true);
                }
            }
        }
    }

    /// Updates `hazards`. A trigger makes none while the player is in its cells.
    pub fn update_hazards(&mut self, world_view: &WorldView) {
        let (Some(state), Ok(player)) =
            (world_view.get_script_state(), world_view.player_query.get_single())
        else {
            return;
        };
        let mut has_changed = false;
        for (index, cells, is_live) in &mut self.forced_triggers {
            let trigger = &world_view.stage.level.script.triggers[*index];
            let can_fire = (trigger.repeat || !state.has_fired(*index))
                && trigger.requires.iter().all(|flag| state.is_flag_set(flag))
                && !trigger.unless.iter().any(|flag| state.is_flag_set(flag))
                && cells.binary_search(&player.pose.cell()).is_err();
            has_changed |= std::mem::replace(is_live, can_fire) != can_fire;
        }
        if has_changed {
            let live_triggers = self.forced_triggers.iter().filter(|entry| entry.2);
            self.hazards = live_triggers.flat_map(|entry| entry.1.iter().copied()).collect();
        }
    }

    /// Returns whether entering `cell` ends the level, teleports the player or fires a harmful trigger.
    pub fn is_trigger_cell(&self, cell: Cell) -> bool {
        self.portals.contains_key(&cell) || self.hazards.contains(&cell)
    }

    /// Iterates over the pickups that have been within `radius` columns and rows of `cell`.
    pub fn iter_pickups_near(&self, cell: Cell, radius: i32) -> impl Iterator<Item = Entity> {
        let may_have_pickups = radius > 1 || self.is_near_pickup.get(cell) == Some(&true);
        let columns = (cell.x - radius..=cell.x + radius).filter(move |_| may_have_pickups);
        columns.flat_map(move |x| {
            let get_bound = |y| (Cell::new(x, y), Entity::from_raw(0));
            let entries =
                self.pickups.range(get_bound(cell.y - radius)..get_bound(cell.y + radius + 1));
            entries.map(|entry| entry.1)
        })
    }
}
