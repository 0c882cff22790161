//! Builds cells and paints their walls.

use std::collections::HashSet;

use glam::IVec2;

use super::PlaneValue;
use crate::{
    content::{Entry, Paint},
    editor::{
        document::{CellType, Edit, EditResult},
        rect::{CellRect, translate_cell},
    },
    grid::{Cell, Side},
};

/// The most cells whose floors [`Edit::build_cells`] levels with their neighbours.
const MAX_LEVELLED_CELLS: usize = 16;

impl Edit {
    /// Gives `cells` the symbol of `entry`. A start replaces the previous one.
    pub fn build_cells(&mut self, cells: &[Cell], entry: &Entry) -> EditResult {
        let cells = if entry.start { &cells[..cells.len().min(1)] } else { cells };
        let Some(rect) = CellRect::from_cells(cells.iter().copied()) else { return Ok(()) };
        let shift = if entry.outside { IVec2::ZERO } else { self.grow_map(rect)? };
        let cells: Vec<Cell> = cells.iter().map(|&cell| translate_cell(cell, shift)).collect();
        if entry.start {
            self.remove_start();
        }
        let cell_type = CellType::from_entry(entry);
        let should_level = cells.len() <= MAX_LEVELLED_CELLS
            && !cell_type.is_solid()
            && entry.floor_height.is_none();
        let floor_heights: Vec<_> = (cells.iter().filter(|_| should_level))
            .filter_map(|&cell| Some((cell, self.find_level_height(cell, entry)?)))
            .collect();
        let symbol = self.intern_entry(entry);
        cells.iter().for_each(|&cell| self.set_symbol(cell, symbol));
        for (cell, height) in floor_heights {
            self.level_floor(cell, height);
        }
        if cell_type != CellType::Floor {
            self.remove_actors_in(&cells, rect.translate(shift));
        }
        Ok(())
    }

    fn remove_actors_in(&mut self, cells: &[Cell], bounds: CellRect) {
        let cell_set = std::cell::LazyCell::new(|| cells.iter().collect::<HashSet<_>>());
        self.remove_actors(|cell| bounds.contains_cell(cell) && cell_set.contains(&cell));
    }

    /// Returns the floor height that `entry` should have in `cell`: an opening in a wall is level
    /// with its lowest neighbour, and anything but plain floor keeps the height of a floor.
    fn find_level_height(&self, cell: Cell, entry: &Entry) -> Option<f32> {
        let is_open = |cell: &Cell| !self.model.get_cell_type(*cell).is_solid();
        let get_height = |cell: Cell| self.model.resolve_cell(cell).heights.floor;
        match is_open(&cell) {
            true => (*entry != Entry::default()).then(|| get_height(cell)),
            false => cell.neighbours().into_iter().filter(is_open).map(get_height).reduce(f32::min),
        }
    }

    /// Sets the floor of `cell` to `height`, and raises its ceiling if that leaves no headroom.
    fn level_floor(&mut self, cell: Cell, height: f32) {
        if self.model.resolve_cell(cell).heights.floor != height {
            self.set_plane(&[cell], &PlaneValue::FloorHeight(height));
            let planes = self.model.resolve_cell(cell);
            if !planes.is_sky() && planes.heights.ceiling < height + 1.0 {
                self.set_plane(&[cell], &PlaneValue::CeilingHeight(height + 1.0));
            }
        }
    }

    fn remove_start(&mut self) {
        let legend = self.model.iter_legend().filter(|(_, entry)| entry.start);
        let symbols: Vec<char> = legend.map(|(symbol, _)| symbol).collect();
        let starts = self.model.symbols.iter().filter(|(_, symbol)| symbols.contains(symbol));
        let cells: Vec<Cell> = starts.map(|(cell, _)| cell).collect();
        self.modify_cells(&cells, |entry| (entry.start, entry.facing) = (false, None));
        self.set_setting("start", None);
    }

    /// Paints every face of the walls, doors, grates and push-walls among `cells`.
    pub fn paint_walls(&mut self, cells: &[Cell], paint: &Paint) {
        self.modify_cells(cells, |entry| {
            let Entry { wall, push_wall, door, grate, .. } = entry;
            [wall, push_wall, door, grate].into_iter().flatten().for_each(|it| *it = paint.clone());
            (entry.east, entry.south, entry.west, entry.north) = (None, None, None, None);
        });
    }

    /// Paints the `side` face of the wall in `cell`, or all of it if no other face is exposed.
    pub fn paint_face(&mut self, cell: Cell, side: Side, paint: &Paint) {
        let is_exposed = |other: Side| !self.model.get_cell_type(cell.step(other)).is_solid();
        let has_faces =
            matches!(self.model.get_cell_type(cell), CellType::Wall | CellType::PushWall);
        if !has_faces || !Side::ALL.into_iter().any(|other| other != side && is_exposed(other)) {
            return self.paint_walls(&[cell], paint);
        }
        self.modify_cells(&[cell], |entry| {
            let is_default = entry.wall.as_ref().or(entry.push_wall.as_ref()) == Some(paint);
            let faces = [&mut entry.east, &mut entry.south, &mut entry.west, &mut entry.north];
            *faces[side as usize] = (!is_default).then(|| paint.clone());
        });
    }

    /// Makes the floor and outside cells among `cells` walls of `paint`, and paints the others.
    pub fn build_walls(&mut self, cells: &[Cell], paint: &Paint) -> EditResult {
        let (empty_cells, wall_cells): (Vec<Cell>, Vec<Cell>) = cells.iter().partition(|&&cell| {
            matches!(self.model.get_cell_type(cell), CellType::Floor | CellType::Outside)
        });
        self.paint_walls(&wall_cells, paint);
        self.build_cells(&empty_cells, &Entry { wall: Some(paint.clone()), ..Entry::default() })
    }
}
