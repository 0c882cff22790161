//! A level's triggers, tags and floor effects. See `docs/triggers.md`.

mod model;
mod registry;
mod surfaces;

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    sync::Arc,
};

pub use model::{Condition, Consequence, FloorEffect, PlaneMove, SurfaceChange};
pub(crate) use registry::TriggerRegistry;
use registry::{AnyAction, AnyEvent};
pub use registry::{TriggerAction, TriggerEvent};
use serde::{Deserialize, Serialize};
pub(crate) use surfaces::SurfaceState;
pub(super) use surfaces::SurfaceVariants;

use super::Level;
use crate::{
    content::{Actor, Mention, document::KeyPathError},
    diagnostic::{Diagnostic, Fault},
    grid::{Cell, Grid},
};

/// An unvalidated trigger, as written in a level file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TriggerDefinition {
    /// The event's name and parameters.
    pub when: toml::Table,
    /// The name and parameters of each action, in execution order.
    pub actions: Vec<toml::Table>,
    /// Whether the trigger can fire more than once.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub repeat: bool,
    /// Flags that must be set.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub requires: Vec<String>,
    /// Flags that must be clear.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unless: Vec<String>,
}

/// A validated trigger.
#[derive(Clone)]
pub struct Trigger {
    /// What its event requires.
    pub condition: Condition,
    /// What its actions change, in execution order.
    pub consequences: Vec<Consequence>,
    /// Whether it can fire more than once.
    pub repeat: bool,
    /// Flags that must be set.
    pub requires: Vec<String>,
    /// Flags that must be clear.
    pub unless: Vec<String>,
    pub(crate) event: Arc<dyn AnyEvent>,
    pub(crate) steps: Vec<TriggerStep>,
    /// The key path of its definition in the level file.
    pub(super) key_path: Vec<String>,
}

/// One unit of a trigger's execution.
#[derive(Clone)]
pub(crate) enum TriggerStep {
    /// Applies the consequence at this index.
    Apply(usize),
    Run(Arc<dyn AnyAction>),
}

impl Trigger {
    /// Returns whether its actions take more than one tick.
    pub(crate) fn has_delay(&self) -> bool {
        self.consequences.iter().any(|it| matches!(it, Consequence::Wait(time) if time.ticks() > 0))
    }

    /// Returns the tag whose walls show whether this trigger has fired.
    pub(crate) fn get_switch_tag(&self) -> Option<&str> {
        match &self.condition {
            Condition::Use(tag) | Condition::Shoot(tag) => Some(tag),
            _ => None,
        }
    }
}

/// Ignores parameters that are not part of the condition or the consequences, such as a message.
impl PartialEq for Trigger {
    fn eq(&self, other: &Self) -> bool {
        (&self.condition, &self.consequences) == (&other.condition, &other.consequences)
            && (&self.requires, &self.unless) == (&other.requires, &other.unless)
            && (self.repeat, self.steps.len()) == (other.repeat, other.steps.len())
    }
}

impl fmt::Debug for Trigger {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?} -> {:?}", self.condition, self.consequences)
    }
}

/// The cells and actors that have one tag.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TagTargets {
    /// The cells, sorted.
    pub cells: Vec<Cell>,
    /// The actors, as ascending indices into [`Level::spawns`].
    pub spawn_indices: Vec<usize>,
}

impl TagTargets {
    /// Returns whether `cell` has the tag.
    pub fn contains_cell(&self, cell: Cell) -> bool {
        self.cells.binary_search(&cell).is_ok()
    }
}

/// A level's triggers, including those that legend shorthands expand to, and its floor effects.
#[derive(Debug, Default)]
pub struct Script {
    /// The triggers, in execution order.
    pub triggers: Vec<Trigger>,
    /// The names of the flags. All are clear when the level starts.
    pub flags: BTreeSet<String>,
    pub(super) tags: BTreeMap<String, TagTargets>,
    /// Whether each tagged actor is deferred, by spawn index.
    pub(super) tagged_spawns: BTreeMap<usize, bool>,
    pub(super) floor_effects: Vec<FloorEffect>,
    /// Each cell's index into `floor_effects`. Empty if there are none.
    pub(super) floor_effect_indices: Grid<Option<u32>>,
    pub(super) surface_variants: SurfaceVariants,
    /// The definitions that result from each `Consequence::Modify`.
    pub(super) modified_actors: Vec<Actor>,
}

impl Script {
    /// Returns whether there are no triggers.
    pub fn is_empty(&self) -> bool {
        self.triggers.is_empty()
    }

    /// Returns the cells and actors that have `tag`, which are none if it is undefined.
    pub fn get_targets(&self, tag: &str) -> &TagTargets {
        static NO_TARGETS: TagTargets = TagTargets { cells: Vec::new(), spawn_indices: Vec::new() };
        self.tags.get(tag).unwrap_or(&NO_TARGETS)
    }

    /// Returns whether the actor at `spawn_index` is absent until a trigger spawns it.
    pub fn is_deferred(&self, spawn_index: usize) -> bool {
        self.tagged_spawns.get(&spawn_index) == Some(&true)
    }

    pub(crate) fn is_tagged(&self, spawn_index: usize) -> bool {
        self.tagged_spawns.contains_key(&spawn_index)
    }

    /// Returns the floor effect that `cell` has when the level starts.
    pub fn get_floor_effect(&self, cell: Cell) -> Option<&FloorEffect> {
        Some(&self.floor_effects[(*self.floor_effect_indices.get(cell)?)? as usize])
    }

    /// Returns whether any floor can have an effect.
    pub(crate) fn can_have_floor_effects(&self) -> bool {
        !self.floor_effects.is_empty() || !self.is_empty()
    }

    /// Iterates over the consequences of every trigger.
    pub fn iter_consequences(&self) -> impl Iterator<Item = &Consequence> {
        self.triggers.iter().flat_map(|trigger| &trigger.consequences)
    }

    /// Iterates over the definitions that the actions refer to.
    pub(crate) fn iter_references(&self) -> impl Iterator<Item = Mention<'_>> {
        let steps = self.triggers.iter().flat_map(|trigger| &trigger.steps);
        let action_references = steps.flat_map(|step| match step {
            TriggerStep::Run(action) => action.list_references(),
            TriggerStep::Apply(_) => Vec::new(),
        });
        action_references.chain(self.modified_actors.iter().flat_map(Actor::mentions))
    }

    /// Returns whether simulation state of `self` is also valid for `other`.
    pub(super) fn has_same_logic(&self, other: &Self) -> bool {
        (&self.triggers, &self.tags) == (&other.triggers, &other.tags)
            && self.tagged_spawns == other.tagged_spawns
    }
}

impl Level {
    /// Builds an error at the definition of the trigger at `trigger_index`.
    pub(crate) fn build_trigger_diagnostic(
        &self,
        trigger_index: usize,
        message: impl Into<String>,
    ) -> Diagnostic {
        let keys = self.script.triggers[trigger_index].key_path.clone();
        self.source_map.build_diagnostic(&KeyPathError { keys, error: Fault::new("when", message) })
    }
}
