//! Collects the cells and actors that have each tag, and each cell's floor effect.

use std::collections::BTreeMap;

use super::ScriptBuilder;
use crate::{
    content::limits::{MAX_SCRIPT_NAME_BYTES, TAGGED_CELL_BUDGET},
    diagnostic::Fault,
    grid::Cell,
};

/// Returns an error if `name`, which is a `kind` of name, is empty or too long.
pub(super) fn validate_name(kind: &str, name: &str) -> Result<(), Fault> {
    match name.len() {
        1..=MAX_SCRIPT_NAME_BYTES => Ok(()),
        length => Err(Fault::new(
            name,
            format!("a {kind} has 1 to {MAX_SCRIPT_NAME_BYTES} bytes, and this has {length}"),
        )),
    }
}

impl ScriptBuilder<'_, '_> {
    pub(super) fn collect_tags(&mut self) -> Option<()> {
        let (draft, symbols) = (self.level.draft, self.input.symbols);
        let mut tagged_symbols = BTreeMap::new();
        for (&symbol, (entry, _)) in self.input.symbol_table {
            let tag = self.declare_tag(["legend", &symbol.to_string()], &entry.tag, entry.deferred);
            tagged_symbols.extend(tag.map(|tag| (symbol, tag)));
        }
        if !tagged_symbols.is_empty() {
            for (cell, symbol) in symbols.iter() {
                if let Some(tag) = tagged_symbols.get(symbol) {
                    self.get_cells_mut(tag).push(cell);
                }
            }
        }
        let mut cell_budget = TAGGED_CELL_BUDGET;
        for (index, area) in draft.areas.iter().enumerate().filter(|(_, it)| it.tag.is_some()) {
            let keys = ["areas", &index.to_string()];
            let Some(tag) = self.declare_tag(keys, &area.tag, false) else { continue };
            if let Err(error) = cell_budget.consume(area.iter_cells(symbols.size()).count()) {
                self.level.report_error_at(&keys, Fault::new("tag", error));
                return None;
            }
            self.get_cells_mut(tag).extend(area.iter_cells(symbols.size()));
        }
        for (index, placement) in draft.actors.iter().enumerate() {
            if placement.tag.is_some() || placement.deferred {
                self.declare_tag(
                    ["actors", &index.to_string()],
                    &placement.tag,
                    placement.deferred,
                );
            }
        }
        for (spawn_index, tag, is_deferred) in std::mem::take(&mut self.level.spawn_tags) {
            self.script.tags.entry(tag).or_default().spawn_indices.push(spawn_index);
            self.script.tagged_spawns.insert(spawn_index, is_deferred);
        }
        for targets in self.script.tags.values_mut() {
            targets.cells.sort_unstable();
            targets.cells.dedup();
        }
        Some(())
    }

    /// Validates the `tag` and `deferred` keys of the table at `keys`, and returns a valid tag.
    fn declare_tag<'t>(
        &mut self,
        keys: [&str; 2],
        tag: &'t Option<String>,
        is_deferred: bool,
    ) -> Option<&'t str> {
        let result = match tag {
            Some(tag) => validate_name("tag", tag).map(|()| tag),
            None if is_deferred => Err(Fault::new("deferred", "`deferred` requires `tag`")
                .hint("add `tag = ...`, and name that tag in a `spawn` action")),
            None => return None,
        };
        let tag = result.map_err(|error| self.level.report_error_at(&keys, error)).ok()?;
        self.script.tags.entry(tag.clone()).or_default();
        Some(tag)
    }

    fn get_cells_mut(&mut self, tag: &str) -> &mut Vec<Cell> {
        &mut self.script.tags.get_mut(tag).expect("`tag` should be declared").cells
    }

    /// A symbol's effect takes precedence over an area's, and a later area's over an earlier one's.
    pub(super) fn collect_floor_effects(&mut self) {
        let (symbols, effects) = (self.input.symbols, &mut self.script.floor_effects);
        let mut add_effect = |effect| {
            effects.push(effect);
            effects.len() as u32 - 1
        };
        let area_indices: Vec<_> = (self.level.draft.areas.iter())
            .filter_map(|area| Some((area, add_effect(area.floor_effect?))))
            .collect();
        let symbol_indices: BTreeMap<char, u32> = (self.input.symbol_table.iter())
            .filter_map(|(&symbol, (entry, _))| Some((symbol, add_effect(entry.floor_effect?))))
            .collect();
        if effects.is_empty() {
            return;
        }
        let mut indices = symbols.map(|_| None);
        for (area, index) in area_indices {
            area.iter_cells(symbols.size()).for_each(|cell| indices[cell] = Some(index));
        }
        for (cell, symbol) in symbols.iter() {
            indices[cell] = symbol_indices.get(symbol).copied().or(indices[cell]);
        }
        self.script.floor_effect_indices = indices;
    }
}
