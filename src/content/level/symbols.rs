//! Encodes a grid of cells as human-readable map text and a legend.

use std::{collections::HashMap, hash::Hash};

use super::{Draft, Entry, Legend};
use crate::grid::{Cell, Grid, Side};

/// Symbols that the default legend does not use.
const UNRESERVED_SYMBOLS: &str = "acdefhijkmopqrtuwxyzACEFIJKLMNOQRTVWYZ*+!?$~";
/// Placed at cell (0, 0) if the first row or column is blank, which the parser would otherwise
/// trim.
const ANCHOR_SYMBOL: char = '_';

impl Draft {
    /// Sets the map to `cells` and adds the `entry` of each distinct value to the legend. Returns
    /// `None` if there are more than 65,535 distinct values.
    pub(crate) fn with_map<K: Eq + Hash>(
        self,
        cells: &Grid<K>,
        mut entry: impl FnMut(&K) -> Entry,
    ) -> Option<Self> {
        let mut unused_symbols = iter_unreserved_symbols();
        let (mut legend, mut symbol_by_kind) = (Legend::new(), HashMap::new());
        let mut symbols = Grid::filled(cells.width(), cells.height(), ' ');
        for (cell, kind) in cells.iter() {
            symbols[cell] = *symbol_by_kind.entry(kind).or_insert_with(|| match entry(kind) {
                entry if entry.outside => ' ',
                entry if entry == Entry::default() => '.',
                entry => {
                    let preferred = entry.get_preferred_symbols();
                    let mut candidates = preferred.chars().chain(&mut unused_symbols);
                    let symbol = candidates.find(|symbol| !legend.contains_key(symbol));
                    let symbol = symbol.expect("Unicode letters should outnumber the cell kinds");
                    legend.insert(symbol, entry);
                    symbol
                }
            });
            if symbol_by_kind.len() > usize::from(u16::MAX) {
                return None;
            }
        }

        let corner = Cell::default();
        let edge_ends =
            [Cell::new(cells.width() as i32 - 1, 0), Cell::new(0, cells.height() as i32 - 1)];
        if edge_ends.iter().any(|&end| corner.through(end).all(|cell| symbols[cell] == ' ')) {
            symbols[corner] = ANCHOR_SYMBOL;
            legend.insert(ANCHOR_SYMBOL, Entry { outside: true, ..Entry::default() });
        }
        let row = |row: &[char]| row.iter().collect::<String>().trim_end().to_owned() + "\n";
        let map = symbols.values().chunks(cells.width() as usize).map(row).collect();
        Some(Self { map, legend, ..self })
    }
}

fn iter_unreserved_symbols() -> impl Iterator<Item = char> {
    UNRESERVED_SYMBOLS.chars().chain('À'..).filter(|c| c.is_ascii() || c.is_alphabetic())
}

impl Entry {
    /// Returns the most mnemonic symbol for this entry that satisfies `is_unused`.
    pub(crate) fn choose_symbol(&self, is_unused: impl Fn(char) -> bool) -> Option<char> {
        let preferred = self.get_preferred_symbols();
        let anchor = self.outside.then_some(ANCHOR_SYMBOL);
        let mut candidates =
            anchor.into_iter().chain(preferred.chars()).chain(iter_unreserved_symbols());
        candidates.find(|&symbol| is_unused(symbol))
    }

    /// Returns mnemonic symbols for this entry, best first. Default legend symbols keep their
    /// meanings, except that any digit may be any wall.
    fn get_preferred_symbols(&self) -> String {
        let preferred = match (self.key.as_deref(), self.actor.as_deref()) {
            _ if self.wall.is_some() => "#123456789%&@0HB",
            _ if self.push_wall.is_some() => "P",
            _ if self.grate.is_some() => "=|",
            _ if self.start => {
                [">", "v", "<", "^"][Side::nearest(self.facing.unwrap_or_default().0) as usize]
            }
            (Some("silver"), _) => "S",
            (Some("gold"), _) => "G",
            _ if self.door.is_some() && self.opens == Some(super::Opens::Use) => "U",
            _ if self.door.is_some() => "D",
            (_, Some("exit")) => "X",
            (_, Some(name @ ("gold_key" | "silver_key" | "barrel" | "lamp"))) => &name[..1],
            (_, Some(name)) => {
                let letters = name.chars().flat_map(|letter| [letter, letter.to_ascii_uppercase()]);
                return letters.filter(|&letter| UNRESERVED_SYMBOLS.contains(letter)).collect();
            }
            (_, None) => ",:;-",
        };
        preferred.into()
    }
}
