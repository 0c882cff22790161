//! The saved state of a level's triggers.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::movers::PlaneState;
use crate::{
    content::{FloorEffect, Level, Script, SurfaceState},
    grid::Cell,
    sim::Tick,
};

/// The state of a level's triggers. One entity has it, and none on a level without triggers.
///
/// A trigger is identified by its index in [`Script::triggers`].
#[derive(Component, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ScriptState {
    pub(super) flags: BTreeSet<String>,
    /// The tick on which each trigger last fired.
    pub(super) fire_ticks: BTreeMap<usize, Tick>,
    /// The triggers that have actions left to run.
    pub(super) runs: BTreeMap<usize, TriggerRun>,
    /// The repeating triggers that cannot fire until their event has stopped holding.
    pub(super) latched_triggers: BTreeSet<usize>,
    /// The player's cell when events were last tested.
    pub(super) player_cell: Option<Cell>,
    /// The spawn indices of the deferred actors that have spawned.
    pub(super) spawned_actors: BTreeSet<usize>,
    /// The spawn indices of the actors that an action has despawned.
    pub(super) removed_actors: BTreeSet<usize>,
    pub(super) planes: PlaneState,
    pub(super) surfaces: SurfaceState,
    pub(super) objective: String,
    pub(super) music: Option<String>,
}

/// The progress of one firing of a trigger.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct TriggerRun {
    pub next_step: usize,
    pub resume_tick: Tick,
    pub is_first_run: bool,
}

impl ScriptState {
    pub(in crate::sim) const NAME: &str = "raykeep:script_state";

    /// Returns whether the flag `name` is set.
    pub fn is_flag_set(&self, name: &str) -> bool {
        self.flags.contains(name)
    }

    /// Returns whether the trigger at `trigger_index` has fired at least once.
    pub fn has_fired(&self, trigger_index: usize) -> bool {
        self.fire_ticks.contains_key(&trigger_index)
    }

    /// Returns the tick on which the trigger at `trigger_index` last fired.
    pub(crate) fn get_fire_tick(&self, trigger_index: usize) -> Option<Tick> {
        self.fire_ticks.get(&trigger_index).copied()
    }

    /// Returns whether the deferred actor at `spawn_index` has spawned at least once.
    pub(crate) fn has_spawned(&self, spawn_index: usize) -> bool {
        self.spawned_actors.contains(&spawn_index)
    }

    /// Returns whether an action has despawned the actor at `spawn_index`.
    pub(crate) fn was_removed(&self, spawn_index: usize) -> bool {
        self.removed_actors.contains(&spawn_index)
    }

    /// Returns whether any trigger is running, or any floor or ceiling is moving.
    pub(crate) fn is_busy(&self) -> bool {
        !self.runs.is_empty() || self.planes.has_motions()
    }

    /// Returns whether the trigger at `trigger_index` has fired and has actions left to run.
    pub fn is_running(&self, trigger_index: usize) -> bool {
        self.runs.contains_key(&trigger_index)
    }

    /// Returns whether the floor or the ceiling of `cell` has yet to reach its target height.
    pub fn is_moving(&self, cell: Cell) -> bool {
        self.planes.is_moving(cell)
    }

    /// Returns the current floor effect of `cell`.
    pub fn get_floor_effect<'a>(&self, script: &'a Script, cell: Cell) -> Option<&'a FloorEffect> {
        self.surfaces.get_floor_effect(script, cell)
    }

    /// Returns the text of the last `objective` action, which is empty if there is no objective.
    pub fn get_objective(&self) -> &str {
        &self.objective
    }

    /// Returns the track that the last `music` action named.
    pub fn get_music(&self) -> Option<&str> {
        self.music.as_deref()
    }

    pub(crate) fn get_surfaces(&self) -> &SurfaceState {
        &self.surfaces
    }

    /// Returns whether this state, read from a snapshot, is consistent with `level`.
    pub(in crate::sim) fn is_valid(&self, level: &Level) -> bool {
        self.runs.keys().all(|&index| index < level.script.triggers.len())
            && self.surfaces.is_valid(&level.script)
    }

    /// Returns the state in `world`, if its level has triggers.
    pub(super) fn find_mut(world: &mut World) -> Option<Mut<'_, Self>> {
        world.query::<&mut Self>().iter_mut(world).next()
    }
}
