//! Parses the symbols of a `.cub` map into cell types.

use std::collections::{BTreeMap, BTreeSet};

use super::lines::Line;
use crate::{
    content::{
        MapTextLayout, SourceMap,
        level::layout::{check_map_size, flood_fill_exterior},
        limits::MAX_REPORTED_ERRORS,
    },
    diagnostic::{Diagnostic, Report, SourceFile},
    grid::{Cell, Flood, Grid, Side},
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum CellType {
    Outside,
    Floor,
    Wall,
    Door,
    Sprite,
    Start(Side),
}

impl CellType {
    fn from_symbol(symbol: char) -> Option<Self> {
        Some(match symbol {
            '0' => Self::Floor,
            // An enclosed space is solid. Exterior spaces are reclassified by a later flood fill.
            '1' | ' ' => Self::Wall,
            '2' => Self::Sprite,
            'D' | 'A' => Self::Door,
            'N' => Self::Start(Side::North),
            'S' => Self::Start(Side::South),
            'E' => Self::Start(Side::East),
            'W' => Self::Start(Side::West),
            _ => return None,
        })
    }
}

pub(super) struct CubMap {
    symbols: Grid<char>,
    pub text_layout: MapTextLayout,
}

impl CubMap {
    /// Parses `rows` into a grid. Any other line between them becomes a row of spaces.
    pub fn parse_rows(rows: &[Line], source: &SourceFile) -> Result<Self, Diagnostic> {
        let (Some(first), Some(last)) = (rows.first(), rows.last()) else {
            let error = Diagnostic::error(&source.path, "this file has no map");
            return Err(
                error.hint("end it with rows of 1 for walls, 0 for floor and one of N S E W")
            );
        };
        // The legacy format separates cells with spaces, so every second column is blank.
        let indent = (first.text.len() - first.text.trim_start().len()) % 2;
        let is_spaced = |row: &Line| row.text.chars().skip(1 - indent).step_by(2).all(|c| c == ' ');
        let (indent, stride) = if rows.iter().all(is_spaced) { (indent, 2) } else { (0, 1) };
        let cells = |row_index: usize| rows[row_index].text.chars().skip(indent).step_by(stride);

        let width = (0..rows.len()).map(|row_index| cells(row_index).count()).max().unwrap_or(0);
        let height = last.number - first.number + 1;
        check_map_size(width, height)
            .map_err(|message| Diagnostic::error(&source.path, message))?;
        let mut symbols = Grid::filled(width as u32, height as u32, ' ');
        for (row_index, row) in rows.iter().enumerate() {
            let y = (row.number - first.number) as i32;
            (0..).zip(cells(row_index)).for_each(|(x, symbol)| symbols[Cell::new(x, y)] = symbol);
        }
        Ok(Self {
            symbols,
            text_layout: MapTextLayout { line: first.number, column: indent + 1, stride },
        })
    }

    /// Returns the type of each cell. Unless `has_sprite` is set (an `S` line), `2` may be a second
    /// wall type.
    pub fn classify_cells(
        &self,
        has_sprite: bool,
        source_map: &SourceMap,
        report: &mut Report,
    ) -> Option<Grid<CellType>> {
        let symbols = &self.symbols;
        let mut cell_types =
            symbols.map(|&symbol| CellType::from_symbol(symbol).unwrap_or(CellType::Floor));
        for &cell in flood_fill_exterior(symbols, |cell| symbols[cell] == ' ').reached() {
            cell_types[cell] = CellType::Outside;
        }
        let start = find_unique_start(&mut cell_types, source_map, report)?;

        let is_unknown = |symbol: char| CellType::from_symbol(symbol).is_none();
        let mut wall_symbols = self.find_boundary_symbols(&cell_types, start);
        wall_symbols.retain(|&symbol| is_unknown(symbol) || symbol == '2' && !has_sprite);
        let mut first_occurrences = BTreeMap::new();
        for (cell, &symbol) in symbols.iter() {
            if wall_symbols.contains(&symbol) {
                cell_types[cell] = CellType::Wall;
            } else if !is_unknown(symbol) {
                continue;
            }
            if first_occurrences.len() < MAX_REPORTED_ERRORS {
                first_occurrences.entry(symbol).or_insert(cell);
            }
        }
        for (symbol, cell) in first_occurrences {
            let interpretation = if wall_symbols.contains(&symbol) {
                "a wall, since it closes the map"
            } else {
                "floor"
            };
            let message = format!(
                "unknown symbol `{}`, which is treated as {interpretation}",
                symbol.escape_debug()
            );
            let hint = "the symbols are 0 floor, 1 wall, 2 sprite, D or A door, and N S E W";
            report.push(source_map.build_cell_error(cell, message).hint(hint).warning());
        }
        Some(cell_types)
    }

    /// Returns the symbols of the cells that are reachable from `start` and adjacent to the
    /// outside.
    fn find_boundary_symbols(&self, cell_types: &Grid<CellType>, start: Cell) -> BTreeSet<char> {
        let (mut flood, mut boundary_symbols) =
            (Flood::new(cell_types.width(), cell_types.height()), BTreeSet::new());
        flood.restart_from(start);
        flood.spread(|from, to| match cell_types.get(to) {
            None | Some(CellType::Outside) => {
                boundary_symbols.insert(self.symbols[from]);
                false
            }
            Some(&cell_type) => cell_type != CellType::Wall,
        });
        boundary_symbols
    }
}

/// Returns the first start cell. Duplicates are reported and replaced with floor.
fn find_unique_start(
    cell_types: &mut Grid<CellType>,
    source_map: &SourceMap,
    report: &mut Report,
) -> Option<Cell> {
    let starts: Vec<Cell> =
        cell_types.cells().filter(|&cell| matches!(cell_types[cell], CellType::Start(_))).collect();
    let Some((&start, duplicates)) = starts.split_first() else {
        let error = source_map.build_map_error("the map has no start");
        return report.ok(Err(error.hint("put one of N S E W where the player begins")));
    };
    for &duplicate in duplicates.iter().take(MAX_REPORTED_ERRORS) {
        let error = source_map.build_cell_error(duplicate, "the map has more than one start");
        report.push(error.hint(format!("the first is in cell {start}")));
    }
    duplicates.iter().for_each(|&duplicate| cell_types[duplicate] = CellType::Floor);
    Some(start)
}
