//! The contents of each cell, filled from the layers and then from objects such as doors.

use std::collections::HashMap;

use glam::UVec2;
use toml::{Table, Value};

use super::{
    build_error,
    classes::LayerRole,
    context::ImportContext,
    limits::create_count_budget,
    textures::{StackId, Stamp, TextureBuilder},
};
use crate::{
    content::{
        Draft, Entry, Paint,
        document::merge_tables,
        level::{layout::flood_fill_exterior, source_map::NamedSpan},
    },
    diagnostic::{Budget, Fault},
    grid::{Cell, Grid},
};

/// Maximum number of distinct structures and surface settings, including overwritten ones.
const MAX_TABLES: u64 = 200_000;
/// Maximum number of distinct cells in the result.
const MAX_CELL_KINDS: usize = 65_536;

/// Identifies a validated table of legend keys. The default is the empty table.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct TableId(u32);

const OUTSIDE: TableId = TableId(1);

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct CellState {
    /// The wall, door, push-wall or grate.
    structure: TableId,
    /// The floor, ceiling and heights.
    surfaces: TableId,
    /// By [`LayerRole`]. A non-empty stack replaces the paint that the tables give its surface.
    stacks: [StackId; 3],
}

/// Methods take editor coordinates unless they say otherwise, and ignore cells out of bounds.
pub(super) struct CellGrid {
    /// Editor coordinates of the level's cell (0, 0).
    pub origin_cell: Cell,
    cells: Grid<CellState>,
    tables: Vec<Table>,
    /// By the table's text.
    table_ids: HashMap<String, TableId>,
    merged_ids: HashMap<(TableId, TableId), TableId>,
    table_budget: Budget,
}

impl CellGrid {
    pub fn new(origin_cell: Cell, size: UVec2) -> Self {
        Self {
            origin_cell,
            cells: Grid::filled(size.x, size.y, CellState::default()),
            tables: vec![Table::new(), toml::toml! { outside = true }],
            table_ids: HashMap::from([(String::new(), TableId::default())]),
            merged_ids: HashMap::new(),
            table_budget: create_count_budget(MAX_TABLES, "distinct sets of cell properties"),
        }
    }

    pub fn to_level_cell(&self, cell: Cell) -> Cell {
        Cell::new(cell.x - self.origin_cell.x, cell.y - self.origin_cell.y)
    }

    pub fn contains_cell(&self, cell: Cell) -> bool {
        self.cells.get(self.to_level_cell(cell)).is_some()
    }

    /// Returns the cells from `min` to `max` inclusive that are in bounds.
    pub fn clip_rectangle(&self, [min, max]: [Cell; 2]) -> impl Iterator<Item = Cell> + use<> {
        let (first, size) = (self.origin_cell, self.cells.size().as_ivec2());
        let last = Cell::new(max.x.min(first.x + size.x - 1), max.y.min(first.y + size.y - 1));
        let first = Cell::new(min.x.max(first.x), min.y.max(first.y));
        (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| Cell::new(x, y)))
    }

    fn get_state_mut(&mut self, cell: Cell) -> Option<&mut CellState> {
        self.cells.get_mut(self.to_level_cell(cell))
    }

    /// Returns the keys of the structure in `cell`, if there is one.
    pub fn get_structure(&self, cell: Cell) -> Option<&Table> {
        let state = self.cells.get(self.to_level_cell(cell))?;
        Some(self.get_table(state.structure)).filter(|table| !table.is_empty())
    }

    pub fn is_floor(&self, cell: Cell) -> bool {
        self.contains_cell(cell) && self.get_structure(cell).is_none()
    }

    fn get_table(&self, id: TableId) -> &Table {
        &self.tables[id.0 as usize]
    }

    fn intern_table(&mut self, table: Table) -> Result<TableId, Fault> {
        let text = table.to_string();
        if let Some(&id) = self.table_ids.get(&text) {
            return Ok(id);
        }
        self.table_budget.consume(1)?;
        let id = TableId(self.tables.len() as u32);
        self.tables.push(table);
        self.table_ids.insert(text, id);
        Ok(id)
    }

    /// Validates `table` as a legend entry. Returns `None` after reporting an error.
    pub fn add_table(
        &mut self,
        table: Table,
        span: &NamedSpan,
        context: &mut ImportContext,
    ) -> Option<TableId> {
        let entry: Entry = context.deserialize_table(table, span)?;
        let validate_paint = |(key, paint): (_, &Paint)| paint.find_error(key, context.content);
        let error =
            entry.build_structure().err().or_else(|| entry.iter_paints().find_map(validate_paint));
        let table = Table::try_from(entry).expect("an entry serializes to a table");
        let id = error.map_or_else(|| self.intern_table(table), Err);
        id.map_err(|error| context.report_error(span, error)).ok()
    }

    /// Replaces the structure of `cell`. Its tiles remain, unless it is or becomes a grate, which
    /// they would make opaque.
    pub fn set_structure(&mut self, cell: Cell, structure: TableId) {
        let tables = [self.get_structure(cell), Some(self.get_table(structure))];
        if tables.into_iter().flatten().any(|table| table.contains_key("grate")) {
            self.clear_stack(cell, LayerRole::Walls);
        }
        if let Some(state) = self.get_state_mut(cell) {
            state.structure = structure;
        }
    }

    /// Overrides the floor, ceiling and heights of `cell` with the keys in `surfaces`.
    pub fn merge_surfaces(&mut self, cell: Cell, surfaces: TableId) -> Result<(), Fault> {
        let level_cell = self.to_level_cell(cell);
        let Some(state) = self.cells.get(level_cell).filter(|_| surfaces != TableId::default())
        else {
            return Ok(());
        };
        let key = (state.surfaces, surfaces);
        if !self.merged_ids.contains_key(&key) {
            self.table_budget.consume(1)?;
            let mut merged = self.get_table(key.0).clone();
            merge_tables(&mut merged, self.get_table(surfaces).clone());
            let id = self.intern_table(merged)?;
            self.merged_ids.insert(key, id);
        }
        self.cells[level_cell].surfaces = self.merged_ids[&key];
        for role in [LayerRole::Floor, LayerRole::Ceiling] {
            if self.get_table(surfaces).contains_key(role.get_keyword()) {
                self.clear_stack(cell, role);
            }
        }
        Ok(())
    }

    pub fn clear_stack(&mut self, cell: Cell, role: LayerRole) {
        if let Some(state) = self.get_state_mut(cell) {
            state.stacks[role as usize] = StackId::default();
        }
    }

    pub fn push_stamp(
        &mut self,
        cell: Cell,
        role: LayerRole,
        stamp: Stamp,
        textures: &mut TextureBuilder,
    ) -> Result<(), Fault> {
        if let Some(state) = self.get_state_mut(cell) {
            let stack = &mut state.stacks[role as usize];
            *stack = textures.push_stamp(*stack, stamp)?;
        }
        Ok(())
    }

    /// Marks the empty cells connected to the border as outside. Does nothing if `start`, in level
    /// coordinates, is among them: then a wall is missing, which level validation reports.
    pub fn mark_exterior(&mut self, start: Cell) {
        let is_empty = |cell| self.cells[cell] == CellState::default();
        let exterior = flood_fill_exterior(&self.cells, is_empty);
        if exterior.steps(start).is_none() {
            exterior.reached().iter().for_each(|&cell| self.cells[cell].structure = OUTSIDE);
        }
    }

    /// Renders the visible textures, and returns `draft` with its map and legend.
    pub fn write_map(&self, draft: Draft, context: &mut ImportContext) -> Result<Draft, Fault> {
        let build_limit_error = || {
            let message = format!("the map exceeds the limit of {MAX_CELL_KINDS} distinct cells");
            build_error(message, "use fewer combinations of tiles")
        };
        let mut entries = Vec::new();
        let (mut indices_by_state, mut indices_by_text) = (HashMap::new(), HashMap::new());
        let mut indices = Grid::filled(self.cells.width(), self.cells.height(), 0u32);
        for (cell, state) in self.cells.iter() {
            if !indices_by_state.contains_key(state) {
                let table = self.build_cell_table(state, &draft, context)?;
                let index = *indices_by_text.entry(table.to_string()).or_insert_with(|| {
                    entries.push(table);
                    entries.len() as u32 - 1
                });
                if entries.len() > MAX_CELL_KINDS {
                    return Err(build_limit_error());
                }
                indices_by_state.insert(*state, index);
            }
            indices[cell] = indices_by_state[state];
        }
        let parse_entry = |&index: &u32| {
            std::mem::take(&mut entries[index as usize])
                .try_into()
                .expect("`add_table` validated every key")
        };
        draft.with_map(&indices, parse_entry).ok_or_else(build_limit_error)
    }

    fn build_cell_table(
        &self,
        state: &CellState,
        draft: &Draft,
        context: &mut ImportContext,
    ) -> Result<Table, Fault> {
        let mut table = self.get_table(state.structure).clone();
        let structure_key =
            ["wall", "door", "push_wall", "grate"].into_iter().find(|&key| table.contains_key(key));
        let mut surfaces = self.get_table(state.surfaces).clone();
        if structure_key == Some("door") {
            let has_ceiling_tile = !state.stacks[LayerRole::Ceiling as usize].is_empty();
            lower_door_ceiling(&mut surfaces, has_ceiling_tile, draft);
        }
        surfaces.into_iter().for_each(|(key, value)| _ = table.entry(key).or_insert(value));
        for (role, stack) in LayerRole::ALL.into_iter().zip(state.stacks) {
            let key = match role {
                LayerRole::Walls => structure_key,
                // The floor and ceiling of a wall's cell are never visible.
                _ => (structure_key != Some("wall")).then(|| role.get_keyword()),
            };
            if let Some(key) = key.filter(|_| !stack.is_empty()) {
                let background = context.map.background.filter(|_| key != "grate");
                let path = context.textures.render_stack(stack, None, background)?;
                table.insert(key.into(), path.into());
            }
        }
        Ok(table)
    }
}

/// Limits the opening of a door under a roof to one cell, as an area of a native level does. A
/// legend entry with the room's `ceiling_height` would make the door as tall as the room.
fn lower_door_ceiling(surfaces: &mut Table, has_ceiling_tile: bool, draft: &Draft) {
    let is_sky = surfaces.get("ceiling").map(|ceiling| ceiling.as_str() == Some("sky"));
    let is_roofed = has_ceiling_tile || !is_sky.unwrap_or(draft.ceiling == Paint::Sky);
    let floor_height = surfaces.get("floor_height").and_then(Value::as_float);
    let max_height = floor_height.unwrap_or((*draft.floor_height).into()) + 1.0;
    if is_roofed && let Some(Value::Float(height)) = surfaces.get_mut("ceiling_height") {
        *height = height.min(max_height);
    }
}
