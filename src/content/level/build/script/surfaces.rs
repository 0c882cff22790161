//! Builds every cell kind that `surface` actions and switches can produce.

use std::collections::{BTreeMap, BTreeSet};

use super::ScriptBuilder;
use crate::{
    content::{CellKind, Consequence, Content, Paint, limits::SURFACE_VARIANT_BUDGET},
    grid::Cell,
};

/// A switch that is on shows the texture whose name has this suffix, if there is one.
const ACTIVE_SWITCH_SUFFIX: &str = "_on";

fn activate_switch(mut kind: CellKind, content: &Content) -> CellKind {
    for face in kind.structure.get_faces_mut() {
        if let Paint::Texture(name) = face {
            let active_name = format!("{name}{ACTIVE_SWITCH_SUFFIX}");
            if content.textures.get(&active_name).is_some() {
                *name = active_name;
            }
        }
    }
    kind
}

impl ScriptBuilder<'_, '_> {
    pub(super) fn build_surface_variants(&mut self) -> Option<()> {
        let (script, layout, level) = (&self.script, &mut *self.input.layout, &mut *self.level);
        // As in `SurfaceVariants`, `None` identifies a switch.
        let mut ids_by_cell: BTreeMap<Cell, BTreeSet<_>> = BTreeMap::new();
        let mut changes = BTreeMap::new();
        for (trigger_index, trigger) in script.triggers.iter().enumerate() {
            let mut tags = Vec::from_iter(trigger.get_switch_tag().map(|tag| (None, tag)));
            for (index, consequence) in trigger.consequences.iter().enumerate() {
                if let Consequence::Repaint(change) = consequence {
                    changes.insert((trigger_index, index), change);
                    tags.push((Some((trigger_index, index)), &change.tag));
                }
            }
            for (id, tag) in tags {
                for &cell in &script.get_targets(tag).cells {
                    ids_by_cell.entry(cell).or_default().insert(id);
                }
            }
        }
        let groups: BTreeSet<_> =
            ids_by_cell.into_iter().map(|(cell, ids)| (layout.kind_indices[cell], ids)).collect();

        let (mut transitions, mut budget) = (Vec::new(), SURFACE_VARIANT_BUDGET);
        for (initial_index, ids) in groups {
            let (mut pending_indices, mut visited_indices) = (vec![initial_index], BTreeSet::new());
            while let Some(index) = pending_indices.pop() {
                if !visited_indices.insert(index) {
                    continue;
                }
                let result = budget.consume(ids.len());
                level.report.ok(result.map_err(|error| level.source_map.build_map_error(error)))?;
                for &id in &ids {
                    let kind = layout.cell_kinds[usize::from(index)].clone();
                    let kind = match id {
                        Some(id) => changes[&id].apply_to_kind(kind),
                        None => activate_switch(kind, level.content),
                    };
                    let next_index = level.report.ok(layout.intern_kind(kind, level.source_map))?;
                    transitions.push(((index, id), next_index));
                    // Switches are applied last, so nothing follows from their result.
                    pending_indices.extend(id.map(|_| next_index));
                }
            }
        }
        self.script.surface_variants.transitions.extend(transitions);
        Some(())
    }
}
