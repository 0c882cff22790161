//! Cell coordinates, axes, sides and a 2D array indexed by cell.

use std::ops::{Index, IndexMut};

use glam::{UVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::Angle;

/// The integer coordinates of a map cell. They may be out of bounds.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(from = "[i32; 2]", into = "[i32; 2]")]
pub struct Cell {
    /// The column, counted eastwards from 0.
    pub x: i32,
    /// The row, counted southwards from 0.
    pub y: i32,
}

impl Cell {
    /// Creates the cell at column `x` and row `y`.
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    /// Returns the cell that contains `point`.
    #[inline]
    #[doc(alias = "from_position")]
    pub fn at(point: Vec2) -> Self {
        // Without SSE4.1, `f32::floor` is a call into the C library.
        let floor =
            |value: f32| (value as i32).saturating_sub(i32::from(value < value as i32 as f32));
        Self::new(floor(point.x), floor(point.y))
    }

    /// Returns the position of the north-west corner.
    #[inline]
    pub fn corner(self) -> Vec2 {
        Vec2::new(self.x as f32, self.y as f32)
    }

    /// Returns the position of the centre.
    #[inline]
    pub fn centre(self) -> Vec2 {
        self.corner() + 0.5
    }

    /// Returns the adjacent cell on `side`.
    #[inline]
    pub fn step(self, side: Side) -> Self {
        match side {
            Side::East => Self::new(self.x + 1, self.y),
            Side::South => Self::new(self.x, self.y + 1),
            Side::West => Self::new(self.x - 1, self.y),
            Side::North => Self::new(self.x, self.y - 1),
        }
    }

    /// Returns the four orthogonally adjacent cells.
    pub fn neighbours(self) -> [Self; 4] {
        Side::ALL.map(|side| self.step(side))
    }

    /// Iterates over the rectangle from `self` to `last` inclusive, in row-major order.
    #[inline]
    #[doc(alias = "iter_rect")]
    pub fn through(self, last: Self) -> impl Iterator<Item = Self> {
        (self.y..last.y.saturating_add(1))
            .flat_map(move |y| (self.x..last.x.saturating_add(1)).map(move |x| Self::new(x, y)))
    }
}

impl From<[i32; 2]> for Cell {
    fn from([x, y]: [i32; 2]) -> Self {
        Self { x, y }
    }
}

impl From<Cell> for [i32; 2] {
    fn from(cell: Cell) -> Self {
        [cell.x, cell.y]
    }
}

impl std::fmt::Display for Cell {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "({}, {})", self.x, self.y)
    }
}

/// One of the map's two axes. As a `usize` it indexes a `Vec2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Axis {
    /// West to east.
    X,
    /// North to south.
    Y,
}

impl Axis {
    /// Returns the perpendicular axis.
    #[doc(alias = "perpendicular")]
    pub fn across(self) -> Self {
        match self {
            Self::X => Self::Y,
            Self::Y => Self::X,
        }
    }

    /// Returns the component of `vector` along this axis.
    #[inline]
    #[doc(alias = "component")]
    pub fn of(self, vector: Vec2) -> f32 {
        match self {
            Self::X => vector.x,
            Self::Y => vector.y,
        }
    }

    /// Returns the positive unit vector of this axis: east or south.
    #[inline]
    pub fn unit(self) -> Vec2 {
        match self {
            Self::X => Vec2::X,
            Self::Y => Vec2::Y,
        }
    }
}

/// A side of a cell, or the direction of a wall face's normal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "compass points")]
pub enum Side {
    East,
    South,
    West,
    North,
}

impl Side {
    /// All sides clockwise from east, in discriminant order.
    pub const ALL: [Self; 4] = [Self::East, Self::South, Self::West, Self::North];

    /// Returns the lowercase name used in files and messages.
    pub fn name(self) -> &'static str {
        ["east", "south", "west", "north"][self as usize]
    }

    /// Returns the side nearest to `angle`.
    pub fn nearest(angle: Angle) -> Self {
        Self::ALL[usize::from(angle.turned(Angle::QUARTER / 2).0 / Angle::QUARTER as u16)]
    }

    /// Returns the angle of this direction.
    pub fn angle(self) -> Angle {
        Angle(self as u16 * Angle::QUARTER as u16)
    }

    /// Returns the unit vector of this direction.
    #[inline]
    pub fn direction(self) -> Vec2 {
        Cell::default().step(self).corner()
    }

    /// Returns the opposite side.
    pub fn opposite(self) -> Self {
        Self::ALL[(self as usize + 2) % 4]
    }

    /// Returns the axis parallel to this direction.
    #[inline]
    pub fn axis(self) -> Axis {
        match self {
            Self::East | Self::West => Axis::X,
            Self::South | Self::North => Axis::Y,
        }
    }
}

/// A row-major 2D array indexed by [`Cell`]. Out-of-bounds indexing panics; [`Grid::get`] returns
/// `None`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Grid<T> {
    width: u32,
    height: u32,
    values: Vec<T>,
}

impl<T> Grid<T> {
    /// Creates a grid with `value` in every cell.
    pub fn filled(width: u32, height: u32, value: T) -> Self
    where
        T: Clone,
    {
        Self { width, height, values: vec![value; width as usize * height as usize] }
    }

    /// Creates a grid by calling `make_value` for each cell in row-major order.
    pub fn from_fn(width: u32, height: u32, make_value: impl FnMut(Cell) -> T) -> Self {
        let mut values = Vec::with_capacity(width as usize * height as usize);
        values.extend(iter_rectangle(width, height).map(make_value));
        Self { width, height, values }
    }

    /// Returns a grid of the same size with `map_value` applied to each element.
    pub fn map<U>(&self, map_value: impl FnMut(&T) -> U) -> Grid<U> {
        Grid {
            width: self.width,
            height: self.height,
            values: self.values.iter().map(map_value).collect(),
        }
    }

    /// Returns the number of columns.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Returns the number of rows.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Returns the width and height in cells.
    pub fn size(&self) -> UVec2 {
        UVec2::new(self.width, self.height)
    }

    /// Returns the value at `cell`, or `None` if it is out of bounds.
    #[inline]
    pub fn get(&self, cell: Cell) -> Option<&T> {
        self.values.get(self.get_linear_index(cell)?)
    }

    /// Returns the value at `cell` mutably, or `None` if it is out of bounds.
    #[inline]
    pub fn get_mut(&mut self, cell: Cell) -> Option<&mut T> {
        self.get_linear_index(cell).map(|index| &mut self.values[index])
    }

    /// Iterates over all cells in row-major order.
    pub fn cells(&self) -> impl Iterator<Item = Cell> + use<T> {
        iter_rectangle(self.width, self.height)
    }

    /// Iterates over `(cell, value)` pairs in row-major order.
    pub fn iter(&self) -> impl Iterator<Item = (Cell, &T)> {
        self.cells().zip(&self.values)
    }

    /// Returns all values in row-major order.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    #[inline]
    fn get_linear_index(&self, cell: Cell) -> Option<usize> {
        ((cell.x as u32) < self.width && (cell.y as u32) < self.height)
            .then(|| cell.y as usize * self.width as usize + cell.x as usize)
    }
}

fn iter_rectangle(width: u32, height: u32) -> impl Iterator<Item = Cell> {
    Cell::default().through(Cell::new(width as i32 - 1, height as i32 - 1))
}

impl<T> Index<Cell> for Grid<T> {
    type Output = T;

    #[inline]
    fn index(&self, cell: Cell) -> &T {
        self.get(cell).expect("cell index out of bounds")
    }
}

impl<T> IndexMut<Cell> for Grid<T> {
    #[inline]
    fn index_mut(&mut self, cell: Cell) -> &mut T {
        self.get_mut(cell).expect("cell index out of bounds")
    }
}
