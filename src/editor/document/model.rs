//! A level as the editor sees it. Unlike a `Level`, it exists for any text: invalid parts are
//! skipped.

use std::{
    ops::Range,
    sync::{Arc, LazyLock},
};

use serde::{Deserialize, de::DeserializeOwned};
use toml::{Table, Value, de::DeTable};

use crate::{
    content::{
        Area, Content, Draft, Entry, Legend, MapRows, Paint, Placement, SourceMap,
        deserialize_leniently, exceeds_parse_memory,
    },
    editor::rect::CellRect,
    grid::{Cell, Grid},
};

pub static OUTSIDE_ENTRY: LazyLock<Entry> =
    LazyLock::new(|| Entry { outside: true, ..Entry::default() });
/// Stands for a symbol that no legend defines.
pub static UNKNOWN_ENTRY: LazyLock<Entry> =
    LazyLock::new(|| Entry { wall: Some(Paint::Texture("missing".into())), ..Entry::default() });

/// The top-level keys that are not settings.
pub const COLLECTION_KEYS: [&str; 5] = ["map", "legend", "areas", "actors", "triggers"];

/// The result of parsing a level's text.
#[derive(Default)]
pub struct ParsedSource {
    /// Every key except `map`.
    pub table: Table,
    pub symbols: Grid<char>,
    /// The byte range of the value of `map`, if the key exists.
    pub map_span: Option<Range<usize>>,
    /// Whether the other fields represent the whole text, so that it can be patched.
    pub is_complete: bool,
}

impl ParsedSource {
    pub fn from_text(text: &str) -> Self {
        if exceeds_parse_memory(text) {
            return Self::default();
        }
        Self::parse_with(text, |map_text| match map_text.trim() {
            "" => Some(Grid::default()),
            _ => MapRows::from_text(map_text).parse_symbols(&SourceMap::default()).ok(),
        })
    }

    /// Like [`Self::from_text`] for a text that is within the limits, but leaves `symbols` empty.
    pub fn from_patched_text(text: &str) -> Self {
        Self::parse_with(text, |_| Some(Grid::default()))
    }

    fn parse_with(text: &str, parse_map: fn(&str) -> Option<Grid<char>>) -> Self {
        let (mut root, errors) = DeTable::parse_recoverable(text);
        let map = root.get_mut().remove("map");
        let map_text = map.as_ref().map_or(Some(""), |map| map.get_ref().as_str());
        let symbols = map_text.and_then(parse_map);
        let table = Table::deserialize(toml::de::Deserializer::from(root)).ok();
        Self {
            is_complete: errors.is_empty() && table.is_some() && symbols.is_some(),
            table: table.unwrap_or_default(),
            symbols: symbols.unwrap_or_default(),
            map_span: map.map(|map| map.span()),
        }
    }
}

/// Every key of a level except `map`. The typed fields are derived from `table`.
#[derive(Clone)]
pub struct Definitions {
    pub table: Table,
    /// The keys that are not among [`COLLECTION_KEYS`].
    pub settings: Draft,
    /// The level's own symbols.
    pub legend: Legend,
    /// The elements of `areas` and `actors`, with `None` for an invalid one.
    pub areas: Vec<Option<Area>>,
    pub actors: Vec<Option<Placement>>,
}

impl Definitions {
    fn from_table(table: Table) -> Self {
        let entries = table.get("legend").and_then(Value::as_table).into_iter().flatten();
        let legend = entries
            .filter_map(|(key, value)| Some((key.parse().ok()?, deserialize_leniently(value)?)));
        Self {
            settings: deserialize_settings(&table),
            legend: legend.collect(),
            areas: deserialize_elements(&table, "areas"),
            actors: deserialize_elements(&table, "actors"),
            table,
        }
    }

    /// Returns the elements of the top-level array `key`.
    pub fn get_elements(&self, key: &str) -> &[Value] {
        get_elements(&self.table, key)
    }

    /// Returns a copy of the table at `index` of the top-level array `key`, or an empty table.
    pub fn clone_element(&self, key: &str, index: usize) -> Table {
        self.get_elements(key).get(index).and_then(Value::as_table).cloned().unwrap_or_default()
    }

    /// Iterates over the valid areas and their indices.
    pub fn iter_areas(&self) -> impl DoubleEndedIterator<Item = (usize, &Area)> {
        self.areas.iter().enumerate().filter_map(|(index, area)| Some((index, area.as_ref()?)))
    }

    /// Iterates over the valid placed actors and their indices.
    pub fn iter_actors(&self) -> impl DoubleEndedIterator<Item = (usize, &Placement)> {
        self.actors.iter().enumerate().filter_map(|(index, actor)| Some((index, actor.as_ref()?)))
    }
}

fn get_elements<'a>(table: &'a Table, key: &str) -> &'a [Value] {
    table.get(key).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

fn deserialize_elements<T: DeserializeOwned>(table: &Table, key: &str) -> Vec<Option<T>> {
    get_elements(table, key).iter().map(deserialize_leniently).collect()
}

pub fn deserialize_settings(table: &Table) -> Draft {
    let settings = table.iter().filter(|(key, _)| !COLLECTION_KEYS.contains(&key.as_str()));
    let settings = settings.map(|(key, value)| (key.clone(), value.clone())).collect();
    deserialize_leniently(&Value::Table(settings)).unwrap_or_default()
}

/// An immutable snapshot of a level. Clones share their data.
#[derive(Clone)]
pub struct LevelModel {
    pub symbols: Arc<Grid<char>>,
    pub definitions: Arc<Definitions>,
    pub content: Arc<Content>,
}

impl LevelModel {
    pub fn new(table: Table, symbols: Grid<char>, content: Arc<Content>) -> Self {
        let definitions = Arc::new(Definitions::from_table(table));
        Self { symbols: Arc::new(symbols), definitions, content }
    }

    pub fn get_bounds(&self) -> CellRect {
        CellRect::from_size(Cell::default(), self.symbols.size())
    }

    /// Returns the symbol in `cell`, or a space if it is out of bounds.
    pub fn get_symbol(&self, cell: Cell) -> char {
        self.symbols.get(cell).copied().unwrap_or(' ')
    }

    /// Returns the definition of `symbol`, unless it is unknown.
    pub fn find_entry(&self, symbol: char) -> Option<&Entry> {
        match symbol {
            ' ' => Some(&OUTSIDE_ENTRY),
            _ => self.definitions.legend.get(&symbol).or_else(|| self.content.legend.get(&symbol)),
        }
    }

    pub fn get_entry(&self, symbol: char) -> &Entry {
        self.find_entry(symbol).unwrap_or(&UNKNOWN_ENTRY)
    }

    pub fn get_cell_entry(&self, cell: Cell) -> &Entry {
        self.get_entry(self.get_symbol(cell))
    }

    pub fn get_cell_type(&self, cell: Cell) -> CellType {
        CellType::from_entry(self.get_cell_entry(cell))
    }

    /// Iterates over the default symbols that the level does not replace, and then over its own.
    pub fn iter_legend(&self) -> impl Iterator<Item = (char, &Entry)> {
        let own = &self.definitions.legend;
        let defaults = self.content.legend.iter().filter(|(symbol, _)| !own.contains_key(symbol));
        defaults.chain(own).map(|(&symbol, entry)| (symbol, entry))
    }
}

/// The kind of structure that a legend entry defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellType {
    Floor,
    Wall,
    Door,
    Grate,
    PushWall,
    Outside,
}

impl CellType {
    pub const ALL: [Self; 6] =
        [Self::Floor, Self::Wall, Self::Door, Self::Grate, Self::PushWall, Self::Outside];

    pub fn from_entry(entry: &Entry) -> Self {
        match entry {
            Entry { wall: Some(_), .. } => Self::Wall,
            Entry { push_wall: Some(_), .. } => Self::PushWall,
            Entry { door: Some(_), .. } => Self::Door,
            Entry { grate: Some(_), .. } => Self::Grate,
            Entry { outside: true, .. } => Self::Outside,
            _ => Self::Floor,
        }
    }

    pub fn get_name(self) -> &'static str {
        ["Floor", "Wall", "Door", "Grate", "Push-wall", "Outside"][self as usize]
    }

    /// Returns whether the cell's floor is never visible.
    pub fn is_solid(self) -> bool {
        matches!(self, Self::Wall | Self::Outside)
    }

    /// Returns an entry of this type with the built-in texture for it.
    pub fn create_entry(self) -> Entry {
        let (mut entry, texture) =
            (Entry::default(), |name: &str| Some(Paint::Texture(name.into())));
        match self {
            Self::Floor => {}
            Self::Wall => entry.wall = texture("stone"),
            Self::Door => entry.door = texture("door_wood"),
            Self::Grate => entry.grate = texture("grate"),
            Self::PushWall => entry.push_wall = texture("stone_cracked"),
            Self::Outside => entry.outside = true,
        }
        entry
    }
}
