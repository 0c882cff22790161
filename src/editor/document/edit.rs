//! A transaction on a level: the primitive changes from which every operation is built.

use std::{collections::BTreeSet, sync::Arc};

use glam::IVec2;
use toml::{Table, Value};

use super::{
    CellType, Definitions, LevelModel,
    model::{OUTSIDE_ENTRY, deserialize_settings},
    to_table,
};
use crate::{
    content::{Entry, deserialize_leniently},
    grid::{Cell, Grid},
};

/// The result of an operation. The error is a message for the designer, and discards the edit.
pub type EditResult<T = ()> = Result<T, String>;

pub struct Edit {
    /// The level with the changes so far.
    pub model: LevelModel,
    /// The displacement of every cell so far.
    pub origin_shift: IVec2,
    /// The symbols that the editor has added to the legend. Only these are removed when unused.
    pub(super) generated_symbols: BTreeSet<char>,
    /// The generated symbols that may have become unused.
    released_symbols: BTreeSet<char>,
}

/// Sets `key` to `value`, or removes it.
pub fn set_key(table: &mut Table, key: &str, value: Option<Value>) {
    match value {
        Some(value) => table.insert(key.into(), value),
        None => table.remove(key),
    };
}

/// Returns the table under `key`, replacing any other value with an empty one.
pub fn get_child_table<'a>(table: &'a mut Table, key: &str) -> &'a mut Table {
    if !table.get(key).is_some_and(Value::is_table) {
        table.insert(key.into(), Table::new().into());
    }
    table[key].as_table_mut().expect("`key` should hold a table")
}

impl Edit {
    pub(super) fn new(model: LevelModel, generated_symbols: BTreeSet<char>) -> Self {
        Self {
            model,
            origin_shift: IVec2::ZERO,
            generated_symbols,
            released_symbols: BTreeSet::new(),
        }
    }

    fn get_definitions_mut(&mut self) -> &mut Definitions {
        Arc::make_mut(&mut self.model.definitions)
    }

    /// Sets or removes a top-level key that is not a collection.
    pub fn set_setting(&mut self, key: &str, value: Option<Value>) {
        let definitions = self.get_definitions_mut();
        set_key(&mut definitions.table, key, value);
        definitions.settings = deserialize_settings(&definitions.table);
    }

    /// Replaces the element at `index` of the top-level array `key`, or removes it if `element` is
    /// `None`. An index past the end appends.
    pub fn set_element(&mut self, key: &str, index: usize, element: Option<Table>) {
        let Definitions { table, areas, actors, .. } = self.get_definitions_mut();
        if !table.get(key).is_some_and(Value::is_array) {
            table.insert(key.into(), Value::Array(Vec::new()));
        }
        let elements = table[key].as_array_mut().expect("`key` should hold an array");
        let range = index.min(elements.len())..(index + 1).min(elements.len());
        let element = element.map(Value::Table);
        match key {
            "areas" => _ = areas.splice(range.clone(), element.iter().map(deserialize_leniently)),
            "actors" => _ = actors.splice(range.clone(), element.iter().map(deserialize_leniently)),
            _ => {}
        }
        elements.splice(range, element);
        if elements.is_empty() {
            table.remove(key);
        }
    }

    /// Appends `element` to the top-level array `key`, and returns its index.
    pub fn push_element(&mut self, key: &str, element: Table) -> usize {
        let index = self.model.definitions.get_elements(key).len();
        self.set_element(key, index, Some(element));
        index
    }

    pub fn modify_element(&mut self, key: &str, index: usize, modify: impl FnOnce(&mut Table)) {
        let mut element = self.model.definitions.clone_element(key, index);
        modify(&mut element);
        self.set_element(key, index, Some(element));
    }

    /// Defines `symbol` in the level's legend, changing only the keys that differ.
    pub fn set_legend_entry(&mut self, symbol: char, entry: Entry) {
        let definitions = self.get_definitions_mut();
        let new_keys = to_table(&entry);
        let old_keys = definitions.legend.insert(symbol, entry).map_or_default(|it| to_table(&it));
        let legend = get_child_table(&mut definitions.table, "legend");
        let table = get_child_table(legend, &symbol.to_string());
        for key in old_keys.keys().chain(new_keys.keys()) {
            if old_keys.get(key) != new_keys.get(key) {
                set_key(table, key, new_keys.get(key).cloned());
            }
        }
    }

    /// Sets the symbol of `cell`, unless it is out of bounds.
    pub fn set_symbol(&mut self, cell: Cell, symbol: char) {
        if let Some(&old) = self.model.symbols.get(cell).filter(|&&old| old != symbol) {
            Arc::make_mut(&mut self.model.symbols)[cell] = symbol;
            if self.generated_symbols.contains(&old) {
                self.released_symbols.insert(old);
            }
        }
    }

    /// Replaces the whole map.
    pub fn set_symbols(&mut self, symbols: Grid<char>) {
        self.model.symbols = Arc::new(symbols);
        self.released_symbols.extend(&self.generated_symbols);
    }

    fn find_symbol(&self, entry: &Entry) -> Option<char> {
        self.model.iter_legend().find(|(_, other)| *other == entry).map(|(symbol, _)| symbol)
    }

    /// Returns a symbol for `entry`, adding one to the legend if it has none.
    pub fn intern_entry(&mut self, entry: &Entry) -> char {
        if *entry == *OUTSIDE_ENTRY { ' ' } else { self.intern_visible_symbol(entry) }
    }

    /// Like [`Self::intern_entry`], but never returns a space.
    fn intern_visible_symbol(&mut self, entry: &Entry) -> char {
        if let Some(symbol) = self.find_symbol(entry) {
            return symbol;
        }
        let legend_table = self.model.definitions.table.get("legend");
        let is_unused = |symbol: char| {
            self.model.find_entry(symbol).is_none()
                && legend_table.is_none_or(|legend| legend.get(symbol.to_string()).is_none())
                && !self.model.symbols.values().contains(&symbol)
        };
        let symbol = entry.choose_symbol(is_unused).unwrap_or(' ');
        self.set_legend_entry(symbol, entry.clone());
        self.generated_symbols.insert(symbol);
        self.released_symbols.insert(symbol);
        symbol
    }

    /// Marks `cell` as outside with a visible symbol, which the parser does not trim.
    pub fn set_anchor(&mut self, cell: Cell) {
        let symbol = self.intern_visible_symbol(&OUTSIDE_ENTRY);
        self.set_symbol(cell, symbol);
    }

    /// Applies `modify` to the entry of each of `cells`, which must be distinct. A level's symbol
    /// that is used nowhere else is redefined, so that the map keeps it.
    pub fn modify_cells(&mut self, cells: &[Cell], modify: impl Fn(&mut Entry)) {
        let mut groups = std::collections::BTreeMap::<char, Vec<Cell>>::new();
        for &cell in cells {
            if let Some(&symbol) = self.model.symbols.get(cell) {
                groups.entry(symbol).or_default().push(cell);
            }
        }
        for (symbol, cells) in groups {
            let old = self.model.get_entry(symbol);
            let mut new = old.clone();
            modify(&mut new);
            if new == *old {
                continue;
            }
            let is_only_use = || {
                self.model.symbols.values().iter().filter(|&&it| it == symbol).count()
                    == cells.len()
            };
            let is_same_kind =
                CellType::from_entry(old) == CellType::from_entry(&new) && old.actor == new.actor;
            // The two cells of a teleporter must keep one symbol.
            let should_redefine = old.teleporter && new.teleporter
                || is_same_kind && self.find_symbol(&new).is_none() && is_only_use();
            if should_redefine && self.model.definitions.legend.contains_key(&symbol) {
                self.set_legend_entry(symbol, new);
            } else {
                let symbol = self.intern_entry(&new);
                cells.into_iter().for_each(|cell| self.set_symbol(cell, symbol));
            }
        }
    }

    /// Makes the map equal to what the parser will read from its text, and removes the generated
    /// symbols that are no longer used.
    pub(super) fn normalise_level(&mut self) {
        let symbols = self.model.symbols.clone();
        let (width, height) = (symbols.width() as i32, symbols.height() as i32);
        let is_row_used = |&y: &i32| (0..width).any(|x| symbols[Cell::new(x, y)] != ' ');
        let is_column_used = |&x: &i32| (0..height).any(|y| symbols[Cell::new(x, y)] != ' ');
        let last_column = (0..width).rfind(is_column_used).unwrap_or(0);
        let last_row = (0..height).rfind(is_row_used).unwrap_or(0);
        if width > 0 && (last_column + 1, last_row + 1) != (width, height) {
            let (width, height) = (last_column as u32 + 1, last_row as u32 + 1);
            self.set_symbols(Grid::from_fn(width, height, |cell| symbols[cell]));
        }
        if width > 0 && !(is_row_used(&0) && is_column_used(&0)) {
            self.set_anchor(Cell::default());
        }
        for symbol in std::mem::take(&mut self.released_symbols) {
            if self.model.definitions.legend.contains_key(&symbol)
                && !self.model.symbols.values().contains(&symbol)
            {
                let definitions = self.get_definitions_mut();
                definitions.legend.remove(&symbol);
                get_child_table(&mut definitions.table, "legend").remove(&symbol.to_string());
            }
        }
    }
}
