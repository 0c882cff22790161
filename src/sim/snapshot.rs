//! The serialised simulation state at one tick. Used by saves, replays and rewind.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_bytes::ByteBuf;

use super::{
    BoundedDecoder, Door, Elevation, Id, Player, Pose, PushWall, ScriptState, Setup,
    actors::MAX_ENTITIES,
    level, start,
    state::{DecodedEntry, StateRegistry},
};
use crate::grid::Grid;

/// Maximum number of distinct component sets. Bevy allocates a table for each and never frees it.
const MAX_ARCHETYPES: usize = 1024;
/// Maximum number of actor pairs that share a cell (about 2,000 actors in one cell). A tick may
/// test every pair.
const MAX_SAME_CELL_PAIRS: usize = 2_000_000;

/// All registered components and resources, keyed by name and encoded as MessagePack with named
/// fields. A component's entry is a list of `[id, value]` sorted by id.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot(BTreeMap<String, ByteBuf>);

/// An error from restoring a snapshot.
#[derive(Debug, thiserror::Error)]
pub enum SnapshotError {
    /// The snapshot contains a type that no loaded plugin registers.
    #[error("snapshot entry `{0}` requires a plugin that is not loaded")]
    UnknownType(String),
    /// An entry fails to decode or violates a simulation invariant.
    #[error("snapshot entry `{0}` is invalid: {1}")]
    Corrupt(String, String),
    /// The snapshot exceeds a size limit.
    #[error("snapshot exceeds the limit of {0} {1}")]
    LimitExceeded(usize, &'static str),
}

fn make_corrupt_error(name: &str, error: impl ToString) -> SnapshotError {
    SnapshotError::Corrupt(name.into(), error.to_string())
}

impl Snapshot {
    /// Captures the simulation state of `world`.
    pub fn capture(world: &mut World) -> Self {
        let registry = world.resource::<StateRegistry>().0.clone();
        let entries =
            registry.into_iter().map(|(name, type_fns)| (name, (type_fns.capture)(world)));
        Self(entries.filter_map(|(name, bytes)| Some((name.into(), bytes?.into()))).collect())
    }

    /// Replaces the simulation state of `world`, using the level in `setup`. On error, `world` is
    /// unchanged.
    pub fn restore(&self, world: &mut World, setup: &Setup) -> Result<(), SnapshotError> {
        let (registry, mut decoder) =
            (&world.resource::<StateRegistry>().0, BoundedDecoder::default());
        let (mut resources, mut components) = (Vec::new(), Vec::new());
        // Maps each entity to the indices in `components` of the components that it has.
        let mut entities: BTreeMap<Id, Vec<usize>> = BTreeMap::new();
        for (name, bytes) in &self.0 {
            let type_fns =
                registry.get(&**name).ok_or_else(|| SnapshotError::UnknownType(name.clone()))?;
            match (type_fns.decode)(bytes, &mut decoder)
                .map_err(|error| make_corrupt_error(name, error))?
            {
                DecodedEntry::Resource(insert) => resources.push(insert),
                DecodedEntry::Component(ids, insert_next) if ids.is_sorted_by(|a, b| a < b) => {
                    for id in ids {
                        entities.entry(id).or_default().push(components.len());
                        if entities.len() > MAX_ENTITIES {
                            return Err(SnapshotError::LimitExceeded(MAX_ENTITIES, "entities"));
                        }
                    }
                    components.push(insert_next);
                }
                DecodedEntry::Component(..) => {
                    return Err(make_corrupt_error(name, "ids are not ascending"));
                }
            }
        }
        if entities.values().collect::<BTreeSet<_>>().len() > MAX_ARCHETYPES {
            return Err(SnapshotError::LimitExceeded(
                MAX_ARCHETYPES,
                "different sets of components",
            ));
        }
        self.validate_positions(setup)?;

        start::reset_world(world, setup.clone());
        resources.into_iter().for_each(|insert| insert(world));
        for (id, component_indices) in entities {
            let mut entity = world.spawn(id);
            component_indices.into_iter().for_each(|index| components[index](&mut entity));
        }
        level::sync_map(world);
        Ok(())
    }

    /// Returns the name of every component and resource that is registered in `world`.
    pub fn list_registered_names(world: &World) -> BTreeSet<&'static str> {
        world.resource::<StateRegistry>().0.keys().copied().collect()
    }

    /// Returns the names of the components and resources that it holds.
    pub fn list_names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Returns the names of the components and resources that differ between `self` and `other`.
    pub fn diff_entries(&self, other: &Self) -> Vec<String> {
        let names: BTreeSet<&String> = self.0.keys().chain(other.0.keys()).collect();
        names.into_iter().filter(|&name| self.0.get(name) != other.0.get(name)).cloned().collect()
    }

    /// Validates invariants that simulation and rendering rely on: exactly one player, and all
    /// positions in bounds.
    fn validate_positions(&self, setup: &Setup) -> Result<(), SnapshotError> {
        let (width, height) = (setup.level.width(), setup.level.height());
        let size = UVec2::new(width, height).as_vec2();
        let is_on_map = |point: Vec2| point.cmpge(Vec2::ZERO).all() && point.cmple(size).all();
        let (mut actor_counts, mut pair_count) = (Grid::filled(width + 1, height + 1, 0u32), 0);
        let ids_with_pose = self.validate_component("pose", |pose: &Pose| {
            if let Some(actor_count) = actor_counts.get_mut(pose.cell()) {
                pair_count += *actor_count as usize;
                *actor_count += 1;
            }
            is_on_map(pose.position)
        })?;
        if pair_count > MAX_SAME_CELL_PAIRS {
            return Err(SnapshotError::LimitExceeded(
                MAX_SAME_CELL_PAIRS,
                "pairs of actors in the same cell",
            ));
        }
        self.validate_component("raykeep:body_elevation", Elevation::is_valid)?;
        self.validate_component(ScriptState::NAME, |state: &ScriptState| {
            state.is_valid(&setup.level)
        })?;
        self.validate_component("push_wall", |wall: &PushWall| wall.is_in_bounds(size))?;
        self.validate_component("door", |door: &Door| {
            is_on_map(door.cell.centre()) && (0.0..=1.0).contains(&door.progress)
        })?;
        match self.validate_component("player", |_: &Player| true)?[..] {
            [player] if ids_with_pose.contains(&player) => Ok(()),
            _ => Err(make_corrupt_error("player", "expected exactly 1 player with a pose")),
        }
    }

    /// Returns the ids of the entities with component `name`, or an error if any value fails
    /// `is_valid`.
    fn validate_component<T: DeserializeOwned>(
        &self,
        name: &str,
        mut is_valid: impl FnMut(&T) -> bool,
    ) -> Result<Vec<Id>, SnapshotError> {
        let rows = self.0.get(name).map(|bytes| rmp_serde::from_slice::<Vec<(Id, T)>>(bytes));
        let rows =
            rows.transpose().map_err(|error| make_corrupt_error(name, error))?.unwrap_or_default();
        let validate_row = |(id, value): (Id, T)| match is_valid(&value) {
            true => Ok(id),
            false => Err(make_corrupt_error(name, format!("entity {} is out of bounds", id.0))),
        };
        rows.into_iter().map(validate_row).collect()
    }
}
