//! Expands `lift`, `teleporter` and `secret` into ordinary tags and triggers.

use std::{borrow::Cow, collections::BTreeMap};

use toml::{Table, toml};

use super::{LocatedDefinition, ScriptBuilder};
use crate::{
    content::{
        Entry, PlaneMove, TagTargets,
        limits::{MAX_TRIGGERS, TAGGED_CELL_BUDGET},
        units::Height,
    },
    diagnostic::Fault,
    grid::Cell,
};

/// Seconds for which a lift waits before it ascends, at the top, and after it has descended.
const LIFT_DELAYS: [f64; 3] = [0.3, 2.0, 0.3];

fn add_definition(definitions: &mut Vec<LocatedDefinition>, keys: [&str; 3], table: Table) {
    let definition = table.try_into().expect("a shorthand should expand to a valid trigger");
    definitions.push((keys.map(String::from).into(), Cow::Owned(definition)));
}

fn build_secret(tag: String) -> Table {
    toml! { when = { "raykeep:enter" = tag }
    actions = [{ "raykeep:secret" = true }] }
}

impl ScriptBuilder<'_, '_> {
    /// Appends to `definitions`, stopping soon after their count exceeds [`MAX_TRIGGERS`].
    pub(super) fn expand_shorthands(
        &mut self,
        definitions: &mut Vec<LocatedDefinition>,
    ) -> Option<()> {
        let symbol_table = self.input.symbol_table;
        for (symbol, groups) in self.find_shorthand_groups() {
            let (entry, symbol) = (symbol_table[&symbol].0, symbol.to_string());
            if entry.teleporter {
                self.expand_teleporter(&symbol, groups.concat(), definitions);
            }
            for cells in groups.into_iter().filter(|_| entry.lift.is_some() || entry.secret) {
                if definitions.len() > MAX_TRIGGERS {
                    return Some(());
                }
                let tag = self.add_generated_tag(&symbol, cells);
                if let Some(table) = entry.lift.and_then(|top| self.build_lift(&tag, top)) {
                    add_definition(definitions, ["legend", &symbol, "lift"], table);
                }
                if entry.secret {
                    add_definition(definitions, ["legend", &symbol, "secret"], build_secret(tag));
                }
            }
        }

        let (draft, mut cell_budget) = (self.level.draft, TAGGED_CELL_BUDGET);
        let areas = draft.areas.iter().enumerate().filter(|(_, area)| area.secret);
        for (index, area) in areas.take(MAX_TRIGGERS + 1) {
            let keys = ["areas", &index.to_string(), "secret"];
            let cells: Vec<Cell> = area.iter_cells(self.input.symbols.size()).collect();
            if let Err(error) = cell_budget.consume(cells.len()) {
                self.level.report_error_at(&keys, Fault::new("secret", error));
                return None;
            }
            let tag = self.add_generated_tag("area", cells);
            add_definition(definitions, keys, build_secret(tag));
        }
        Some(())
    }

    /// Returns the connected groups of cells of each symbol that has a shorthand key.
    fn find_shorthand_groups(&self) -> BTreeMap<char, Vec<Vec<Cell>>> {
        let has_shorthand =
            |entry: &Entry| entry.lift.is_some() || entry.teleporter || entry.secret;
        let mut groups: BTreeMap<char, Vec<_>> = (self.input.symbol_table.iter())
            .filter(|(_, (entry, _))| has_shorthand(entry))
            .map(|(&symbol, _)| (symbol, Vec::new()))
            .collect();
        if groups.is_empty() {
            return groups;
        }
        let symbols = self.input.symbols;
        let mut is_visited = symbols.map(|_| false);
        for (first_cell, symbol) in symbols.iter() {
            let Some(groups) = groups.get_mut(symbol) else { continue };
            let (mut pending_cells, mut cells) = (vec![first_cell], Vec::new());
            while let Some(cell) = pending_cells.pop() {
                if symbols.get(cell) == Some(symbol)
                    && !std::mem::replace(&mut is_visited[cell], true)
                {
                    cells.push(cell);
                    pending_cells.extend(cell.neighbours());
                }
            }
            groups.extend((!cells.is_empty()).then_some(cells));
        }
        groups.retain(|_, groups| !groups.is_empty());
        groups
    }

    /// Gives `cells` an unused tag, such as `L@3,4`, and returns it.
    fn add_generated_tag(&mut self, label: &str, mut cells: Vec<Cell>) -> String {
        cells.sort_unstable();
        let Cell { x, y } = cells.first().copied().unwrap_or_default();
        let mut tag = format!("{label}@{x},{y}");
        while self.script.tags.contains_key(&tag) {
            tag += &format!("#{}", self.script.tags.len());
        }
        self.script.tags.insert(tag.clone(), TagTargets { cells, spawn_indices: Vec::new() });
        tag
    }

    fn expand_teleporter(
        &mut self,
        symbol: &str,
        cells: Vec<Cell>,
        definitions: &mut Vec<LocatedDefinition>,
    ) {
        let keys = ["legend", symbol, "teleporter"];
        let [first_cell, second_cell] = cells[..] else {
            let message =
                format!("a `teleporter` links 2 cells, and `{symbol}` is in {}", cells.len());
            let error = Fault::new("teleporter", message).hint("give each pair its own symbol");
            return self.level.report_error_at(&keys, error);
        };
        let tags = [first_cell, second_cell].map(|cell| self.add_generated_tag(symbol, vec![cell]));
        for (source, destination) in [(&*tags[0], &*tags[1]), (&*tags[1], &*tags[0])] {
            let table = toml! { when = { "raykeep:enter" = source }
            actions = [{ "raykeep:teleport" = destination }]
            repeat = true };
            add_definition(definitions, keys, table);
        }
    }

    fn build_lift(&mut self, tag: &str, top: Height) -> Option<Table> {
        let (cells, terrain) = (&self.script.get_targets(tag).cells, &*self.input.terrain);
        let bottom = terrain.get_floor_height(cells[0]);
        let error = cells.iter().find_map(|&cell| {
            let (clearance, top) = (terrain.get_clearance(cell), *top);
            let (message, hint) = if clearance.floor != bottom {
                let message = format!("this lift has floors at {bottom} and {}", clearance.floor);
                (message, "set `floor_height` on its symbol")
            } else if top <= bottom {
                let message = format!("`lift` {top} is not above this floor's height, {bottom}");
                (message, "`floor_height` is the lower stop, and `lift` is the upper one")
            } else if top >= clearance.ceiling {
                let message = format!("`lift` {top} reaches the ceiling, at {}", clearance.ceiling);
                (message, "both heights are absolute: raise `ceiling_height`")
            } else {
                return None;
            };
            Some(self.level.source_map.build_cell_error(cell, message).hint(hint))
        });
        if let Some(error) = error {
            self.level.report.push(error);
            return None;
        }
        let travel_seconds = f64::from((*top - bottom) / *PlaneMove::DEFAULT_SPEED);
        let (top, bottom) = (f64::from(*top), f64::from(bottom));
        let [start_delay, top_delay, bottom_delay] = LIFT_DELAYS;
        let (top_delay, bottom_delay) = (travel_seconds + top_delay, travel_seconds + bottom_delay);
        Some(toml! { when = { "raykeep:inside" = tag }
        repeat = true
        actions = [
            { "raykeep:wait" = start_delay },
            { "raykeep:move_floor" = { tag = tag, to = top } },
            { "raykeep:wait" = top_delay },
            { "raykeep:move_floor" = { tag = tag, to = bottom } },
            { "raykeep:wait" = bottom_delay },
        ] })
    }
}
