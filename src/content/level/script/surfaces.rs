//! The surfaces that cells have after `surface` actions and switches.
//!
//! Every cell kind that can result is built with the level, so that no texture is generated during
//! play.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::{Consequence, FloorEffect, Script, SurfaceChange};
use crate::{content::Level, grid::Cell};

/// The index of a trigger, and of one of its consequences.
type ConsequenceId = (usize, usize);

/// Transitions between the indices of a level's cell kinds.
#[derive(Debug, Default)]
pub(in crate::content::level) struct SurfaceVariants {
    /// The result of a `surface` action, or of turning a switch on if the id is `None`.
    pub transitions: HashMap<(u16, Option<ConsequenceId>), u16>,
}

impl Level {
    /// Returns whether `cell` changes its texture when used or shot. Any other trigger cell looks
    /// like an ordinary wall, and may be a secret.
    pub(crate) fn has_switch_texture(&self, cell: Cell) -> bool {
        let index = self.get_kind_index(cell);
        self.script.surface_variants.transitions.get(&(index, None)).is_some_and(|&it| it != index)
    }
}

/// The surface changes that are in effect.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct SurfaceState {
    /// The applied changes, oldest first and without repeats.
    changes: Vec<ConsequenceId>,
    /// The tags of the switches that are on.
    pub active_switches: BTreeSet<String>,
}

impl SurfaceState {
    pub fn apply_change(&mut self, id: ConsequenceId) {
        self.changes.retain(|&other| other != id);
        self.changes.push(id);
    }

    /// Returns whether each change is listed once and is defined in `script`.
    pub fn is_valid(&self, script: &Script) -> bool {
        let ids: BTreeSet<_> = self.iter_changes(script).map(|(id, _)| id).collect();
        ids.len() == self.changes.len()
    }

    fn iter_changes<'a>(
        &self,
        script: &'a Script,
    ) -> impl DoubleEndedIterator<Item = (ConsequenceId, &'a SurfaceChange)> {
        self.changes.iter().filter_map(|&id| {
            match script.triggers.get(id.0)?.consequences.get(id.1)? {
                Consequence::Repaint(change) => Some((id, change)),
                _ => None,
            }
        })
    }

    /// Returns the current floor effect of `cell`.
    pub fn get_floor_effect<'a>(&self, script: &'a Script, cell: Cell) -> Option<&'a FloorEffect> {
        let changed_effect = self.iter_changes(script).rev().find_map(|(_, change)| {
            let effect = change.floor_effect.as_ref()?;
            script.get_targets(&change.tag).contains_cell(cell).then_some(effect)
        });
        changed_effect.or_else(|| script.get_floor_effect(cell))
    }

    /// Returns the current kind index of each cell of `level` that a change or a switch covers.
    pub fn resolve_kind_indices(&self, level: &Level) -> BTreeMap<Cell, u16> {
        let script = &level.script;
        let changes = self.iter_changes(script).map(|(id, change)| (Some(id), &change.tag));
        let mut kind_indices = BTreeMap::new();
        for (id, tag) in changes.chain(self.active_switches.iter().map(|tag| (None, tag))) {
            for &cell in &script.get_targets(tag).cells {
                let index = kind_indices.entry(cell).or_insert(level.get_kind_index(cell));
                *index = *script.surface_variants.transitions.get(&(*index, id)).unwrap_or(index);
            }
        }
        kind_indices
    }
}
