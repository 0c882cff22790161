//! Converts map text to cells and terrain.

use std::collections::{BTreeMap, HashMap, btree_map};

use super::{CellKind, Draft, Entry, Paint, SourceMap, Structure};
use crate::{
    content::limits::MAP_SIDE,
    diagnostic::{Diagnostic, Report},
    grid::{Axis, Cell, Flood, Grid, Panel, Side, Terrain, Tile},
};

/// Index of the cell kind used for all cells outside the level.
pub(super) const OUTSIDE_KIND_INDEX: u16 = 0;
/// Maximum total cells covered by a level's areas, counting overlaps once per area.
const MAX_AREA_CELLS: u64 = 16 * MAP_SIDE as u64 * MAP_SIDE as u64;
/// Maximum number of leaks reported individually. A map with no outer wall has thousands.
const MAX_REPORTED_LEAKS: usize = 20;

/// Map text with its surrounding blank lines and common indentation removed.
pub(crate) struct MapRows<'a> {
    pub leading_blank_lines: usize,
    pub indent: usize,
    text: &'a str,
}

impl<'a> MapRows<'a> {
    pub fn from_text(map: &'a str) -> Self {
        let is_blank = |line: &&str| line.trim().is_empty();
        let measure_indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
        let indent = map.lines().filter(|line| !is_blank(line)).map(measure_indent).min();
        let leading_blank_lines = map.lines().take_while(is_blank).count();
        Self { leading_blank_lines, indent: indent.unwrap_or(0), text: map.trim_end() }
    }

    fn iter(&self) -> impl Iterator<Item = &'a str> + Clone {
        let lines = self.text.lines().skip(self.leading_blank_lines);
        lines.map(|line| line.trim_end().get(self.indent..).unwrap_or_default())
    }

    /// Returns the grid of symbols, padding short rows with spaces.
    pub fn parse_symbols(&self, source_map: &SourceMap) -> Result<Grid<char>, Diagnostic> {
        let height = self.iter().count();
        let width = self.iter().map(|row| row.chars().count()).max().unwrap_or(0);
        if width == 0 {
            let hint = "add `map = '''`, then one line of symbols for each row, then `'''`";
            return Err(source_map.build_map_error("this level has no map").hint(hint));
        }
        check_map_size(width, height).map_err(|message| source_map.build_map_error(message))?;
        let mut symbols = Grid::filled(width as u32, height as u32, ' ');
        for (y, row) in (0..).zip(self.iter()) {
            (0..).zip(row.chars()).for_each(|(x, symbol)| symbols[Cell::new(x, y)] = symbol);
        }
        Ok(symbols)
    }
}

/// Returns an error if `width` or `height` exceeds [`MAP_SIDE`].
pub(super) fn check_map_size(width: usize, height: usize) -> Result<(), String> {
    if width.max(height) > MAP_SIDE as usize {
        return Err(format!(
            "the map is {width}x{height} cells, and the limit is {MAP_SIDE}x{MAP_SIDE}"
        ));
    }
    Ok(())
}

/// Flood-fills the blank cells of `grid` that are connected to its border.
pub(super) fn flood_fill_exterior<T>(grid: &Grid<T>, is_blank: impl Fn(Cell) -> bool) -> Flood {
    let mut flood = Flood::new(grid.width(), grid.height());
    let is_on_edge = |cell: Cell| cell.neighbours().iter().any(|&next| grid.get(next).is_none());
    grid.cells()
        .filter(|&cell| is_on_edge(cell) && is_blank(cell))
        .for_each(|cell| flood.reach(cell, 0));
    flood.spread(|_, to| grid.get(to).is_some() && is_blank(to));
    flood
}

/// The distinct cell kinds of a level, and each cell's index into them.
pub(super) struct CellLayout {
    pub kind_indices: Grid<u16>,
    pub cell_kinds: Vec<CellKind>,
    index_by_kind: HashMap<CellKind, u16>,
}

impl CellLayout {
    pub fn new(
        symbols: &Grid<char>,
        symbol_table: &BTreeMap<char, (&Entry, Structure)>,
        draft: &Draft,
        source_map: &SourceMap,
    ) -> Result<Self, Diagnostic> {
        let mut layout = Self {
            kind_indices: Grid::default(),
            cell_kinds: vec![],
            index_by_kind: HashMap::new(),
        };
        let kind = |entry: &Entry, structure: &Structure| CellKind {
            structure: structure.clone(),
            floor: entry.floor.as_ref().unwrap_or(&draft.floor).clone(),
            ceiling: entry.ceiling.as_ref().unwrap_or(&draft.ceiling).clone(),
            side: entry.side.clone().or(draft.side.clone()),
        };
        layout.intern_kind(kind(&Entry::default(), &Structure::Outside), source_map)?;
        let mut by_symbol = BTreeMap::new();
        for (symbol, (entry, structure)) in symbol_table {
            by_symbol.insert(*symbol, layout.intern_kind(kind(entry, structure), source_map)?);
        }
        layout.kind_indices =
            symbols.map(|symbol| by_symbol.get(symbol).copied().unwrap_or(OUTSIDE_KIND_INDEX));

        let mut covered_cell_count = 0;
        for area in &draft.areas {
            let mut overridden_kinds = BTreeMap::new();
            for cell in area.iter_cells(symbols.size()) {
                covered_cell_count += 1;
                let Some((entry, _)) = symbol_table.get(&symbols[cell]) else { continue };
                let key = (layout.kind_indices[cell], symbols[cell]);
                if let btree_map::Entry::Vacant(slot) = overridden_kinds.entry(key) {
                    let mut kind = layout.cell_kinds[usize::from(key.0)].clone();
                    // A symbol's own floor or ceiling takes precedence over an area's.
                    kind.floor = entry.floor.clone().or(area.floor.clone()).unwrap_or(kind.floor);
                    kind.ceiling =
                        entry.ceiling.clone().or(area.ceiling.clone()).unwrap_or(kind.ceiling);
                    kind.side = entry.side.clone().or(area.side.clone()).or(kind.side);
                    slot.insert(layout.intern_kind(kind, source_map)?);
                }
                layout.kind_indices[cell] = overridden_kinds[&key];
            }
            if covered_cell_count > MAX_AREA_CELLS {
                let message =
                    format!("the areas cover more than the limit of {MAX_AREA_CELLS} cells");
                return Err(source_map.build_map_error(message));
            }
        }
        Ok(layout)
    }

    pub fn intern_kind(
        &mut self,
        kind: CellKind,
        source_map: &SourceMap,
    ) -> Result<u16, Diagnostic> {
        let next_index = u16::try_from(self.cell_kinds.len()).map_err(|_| {
            source_map.build_map_error("the map exceeds the limit of 65536 distinct cell kinds")
        })?;
        Ok(*self.index_by_kind.entry(kind).or_insert_with_key(|kind| {
            self.cell_kinds.push(kind.clone());
            next_index
        }))
    }

    pub fn get_structure(&self, cell: Cell) -> &Structure {
        &self.cell_kinds
            [usize::from(self.kind_indices.get(cell).copied().unwrap_or(OUTSIDE_KIND_INDEX))]
        .structure
    }

    pub fn build_terrain(&self) -> Terrain {
        let (width, height) = (self.kind_indices.width(), self.kind_indices.height());
        let mut push_walls = Vec::new();
        let infer_axis = |cell| infer_panel_axis(cell, |cell| self.get_structure(cell));
        let mut terrain =
            Terrain::new(Grid::from_fn(width, height, |cell| match self.get_structure(cell) {
                Structure::Floor => Tile::Open,
                Structure::Outside | Structure::Wall(_) => Tile::Wall,
                Structure::Door(_) => Tile::Door(Panel { along: infer_axis(cell), progress: 0.0 }),
                Structure::Grate(_) => Tile::Grate(infer_axis(cell)),
                Structure::PushWall(_) => {
                    push_walls.push(cell);
                    Tile::Open
                }
            }));
        for push_wall_cell in push_walls {
            terrain.move_block(push_wall_cell, glam::Vec2::ZERO, glam::Vec2::ZERO);
        }
        let is_sky = |&index: &u16| self.cell_kinds[usize::from(index)].ceiling == Paint::Sky;
        terrain.with_sky(self.kind_indices.map(is_sky))
    }

    /// Reports each floor cell that is reachable from `start` and adjacent to the outside.
    pub fn check_sealed(&self, start: Cell, source_map: &SourceMap, report: &mut Report) {
        let mut flood = Flood::new(self.kind_indices.width(), self.kind_indices.height());
        let mut leaks = Vec::new();
        flood.restart_from(start);
        flood.spread(|from, to| match self.get_structure(to) {
            Structure::Floor | Structure::Door(_) => true,
            Structure::PushWall(_) => {
                let beyond = Cell::new(2 * to.x - from.x, 2 * to.y - from.y);
                *self.get_structure(beyond) == Structure::Floor
            }
            Structure::Wall(_) | Structure::Grate(_) => false,
            Structure::Outside => {
                leaks.push(from);
                false
            }
        });
        leaks.dedup();
        for (reported_count, &cell) in (1..).zip(leaks.iter().take(MAX_REPORTED_LEAKS)) {
            let mut message = "the map is open: this floor touches the outside".to_owned();
            if reported_count == MAX_REPORTED_LEAKS && leaks.len() > reported_count {
                message += &format!(", as do {} more cells", leaks.len() - reported_count);
            }
            report
                .push(source_map.build_cell_error(cell, message).hint("close the gap with a wall"));
        }
    }
}

/// Returns the axis of a door or grate in `cell`, inferred from the adjacent walls.
pub(crate) fn infer_panel_axis<'a>(
    cell: Cell,
    get_structure: impl Fn(Cell) -> &'a Structure,
) -> Axis {
    let get_support_weight = |side: Side| match get_structure(cell.step(side)) {
        Structure::Floor => 0,
        Structure::Door(_) | Structure::Grate(_) => 2,
        _ => 3,
    };
    let x_support = get_support_weight(Side::West) + get_support_weight(Side::East);
    if x_support >= get_support_weight(Side::North) + get_support_weight(Side::South) {
        Axis::X
    } else {
        Axis::Y
    }
}
