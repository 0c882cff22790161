//! Rectangles of cells.

use crate::grid::Cell;

/// The cells from `min` to `max`, inclusive.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rect {
    pub min: Cell,
    pub max: Cell,
}

impl Rect {
    pub fn from_size(min: Cell, width: i32, height: i32) -> Self {
        Self { min, max: Cell::new(min.x + width - 1, min.y + height - 1) }
    }

    /// Returns the smallest rectangle that contains `a` and `b`.
    pub fn from_corners(a: Cell, b: Cell) -> Self {
        let min = Cell::new(a.x.min(b.x), a.y.min(b.y));
        Self { min, max: Cell::new(a.x.max(b.x), a.y.max(b.y)) }
    }

    pub fn get_width(self) -> i32 {
        self.max.x - self.min.x + 1
    }

    pub fn get_height(self) -> i32 {
        self.max.y - self.min.y + 1
    }

    pub fn get_shorter_side(self) -> i32 {
        self.get_width().min(self.get_height())
    }

    pub fn get_centre(self) -> Cell {
        Cell::new(self.min.x.midpoint(self.max.x), self.min.y.midpoint(self.max.y))
    }

    /// Shrinks each side by `margin` cells. A negative `margin` expands the rectangle.
    pub fn shrink_by(self, margin: i32) -> Self {
        let min = Cell::new(self.min.x + margin, self.min.y + margin);
        Self { min, max: Cell::new(self.max.x - margin, self.max.y - margin) }
    }

    pub fn contains_cell(self, cell: Cell) -> bool {
        (self.min.x..=self.max.x).contains(&cell.x) && (self.min.y..=self.max.y).contains(&cell.y)
    }

    /// Returns the corners clockwise from the north-west.
    pub fn get_corners(self) -> [Cell; 4] {
        let Self { min, max } = self;
        [min, Cell::new(max.x, min.y), max, Cell::new(min.x, max.y)]
    }

    pub fn iter_cells(self) -> impl Iterator<Item = Cell> {
        self.min.through(self.max)
    }
}

/// Returns the Manhattan distance between `a` and `b`, in cells.
pub(super) fn compute_manhattan_distance(a: Cell, b: Cell) -> i32 {
    (a.x - b.x).abs() + (a.y - b.y).abs()
}
