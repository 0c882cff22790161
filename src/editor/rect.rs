//! A rectangle of cells.

use glam::{IVec2, UVec2, Vec2};

use crate::{content::Area, grid::Cell};

/// The cells from `min` to `max` inclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CellRect {
    pub min: Cell,
    pub max: Cell,
}

pub fn to_vector(cell: Cell) -> IVec2 {
    IVec2::new(cell.x, cell.y)
}

pub fn to_cell(vector: IVec2) -> Cell {
    Cell::new(vector.x, vector.y)
}

pub fn translate_cell(cell: Cell, offset: IVec2) -> Cell {
    to_cell(to_vector(cell).saturating_add(offset))
}

impl CellRect {
    pub fn from_corners(first: Cell, second: Cell) -> Self {
        let (first, second) = (to_vector(first), to_vector(second));
        Self { min: to_cell(first.min(second)), max: to_cell(first.max(second)) }
    }

    pub fn from_cell(cell: Cell) -> Self {
        Self { min: cell, max: cell }
    }

    pub fn from_area(area: &Area) -> Self {
        Self::from_corners(area.from, area.to)
    }

    /// Returns the rectangle of `size` cells at `min`. It has no cells if `size` has a zero.
    pub fn from_size(min: Cell, size: UVec2) -> Self {
        Self { min, max: translate_cell(min, size.as_ivec2() - 1) }
    }

    /// Returns the bounding rectangle of `cells`, or `None` if there are none.
    pub fn from_cells(cells: impl IntoIterator<Item = Cell>) -> Option<Self> {
        cells.into_iter().map(Self::from_cell).reduce(Self::union)
    }

    pub fn get_size(self) -> UVec2 {
        let size = to_vector(self.max).saturating_sub(to_vector(self.min));
        size.saturating_add(IVec2::ONE).as_uvec2()
    }

    pub fn get_centre(self) -> Vec2 {
        (self.min.centre() + self.max.centre()) / 2.0
    }

    pub fn is_single_cell(self) -> bool {
        self.min == self.max
    }

    pub fn contains_cell(self, cell: Cell) -> bool {
        (self.min.x..=self.max.x).contains(&cell.x) && (self.min.y..=self.max.y).contains(&cell.y)
    }

    pub fn contains_rect(self, other: Self) -> bool {
        self.contains_cell(other.min) && self.contains_cell(other.max)
    }

    pub fn intersect(self, other: Self) -> Option<Self> {
        let min = to_vector(self.min).max(to_vector(other.min));
        let max = to_vector(self.max).min(to_vector(other.max));
        min.cmple(max).all().then(|| Self { min: to_cell(min), max: to_cell(max) })
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            min: to_cell(to_vector(self.min).min(to_vector(other.min))),
            max: to_cell(to_vector(self.max).max(to_vector(other.max))),
        }
    }

    /// Returns the rectangle with `margin` more cells on each side.
    pub fn expand(self, margin: i32) -> Self {
        let margin = IVec2::splat(margin);
        Self { min: translate_cell(self.min, -margin), max: translate_cell(self.max, margin) }
    }

    pub fn translate(self, offset: IVec2) -> Self {
        Self { min: translate_cell(self.min, offset), max: translate_cell(self.max, offset) }
    }

    /// Returns `cell` relative to `min`.
    pub fn to_local(self, cell: Cell) -> Cell {
        Cell::new(cell.x - self.min.x, cell.y - self.min.y)
    }

    /// Iterates over the cells in row-major order.
    pub fn iter_cells(self) -> impl Iterator<Item = Cell> {
        self.min.through(self.max)
    }

    /// Iterates over the cells of the outermost rows and columns.
    pub fn iter_border(self) -> impl Iterator<Item = Cell> {
        self.iter_cells().filter(move |&cell| !self.expand(-1).contains_cell(cell))
    }
}
