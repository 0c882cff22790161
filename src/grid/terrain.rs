//! The current collision geometry: walls, door panels and push-wall positions.

use glam::Vec2;

use super::{Axis, Cell, Grid, Square, heights::HeightField, occupancy::CoarseOccupancy};

/// The collision geometry of one cell.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tile {
    /// An empty cell.
    #[default]
    Open,
    /// A wall that fills the cell.
    Wall,
    /// A sliding door on the cell's midline.
    Door(Panel),
    /// A thin wall along this axis on the cell's midline. It blocks movement, but not line of
    /// sight, light or shots.
    Grate(Axis),
    /// All or part of a push-wall.
    Block(Block),
}

impl Tile {
    /// Returns whether sound propagates through this tile.
    pub fn carries_sound(self) -> bool {
        match self {
            Self::Open | Self::Grate(_) => true,
            Self::Door(panel) => panel.progress > 0.0,
            Self::Wall | Self::Block(_) => false,
        }
    }
}

/// The sliding panel of a door.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Panel {
    /// The axis along which the panel lies and slides.
    #[doc(alias = "axis")]
    pub along: Axis,
    /// The open fraction, from 0 (closed) to 1 (open).
    pub progress: f32,
}

impl Panel {
    /// Returns whether the doorway is open at `offset` (0 to 1) along the panel. Raycasts,
    /// collision and maps all use this test, so they are consistent.
    #[inline]
    pub fn is_open_at(self, offset: f32) -> bool {
        offset < self.progress || self.progress >= 1.0
    }
}

/// A push-wall's position relative to one of the at most two cells that it overlaps.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias = "push-wall")]
pub struct Block {
    axis: Axis,
    /// Signed distance in cells from this cell to the push-wall's initial cell.
    origin_offset: i8,
    /// Displacement from this cell along `axis`, between -1 and 1.
    offset: f32,
}

impl Block {
    /// Returns the push-wall's bounding box. `cell` is the cell that contains this tile.
    #[inline]
    #[doc(alias = "bounding_box")]
    pub fn square(self, cell: Cell) -> Square {
        Square { centre: cell.centre() + self.axis.unit() * self.offset, half: 0.5 }
    }

    /// Returns the push-wall's initial cell, which determines its textures. `cell` is the cell that
    /// contains this tile.
    #[doc(alias = "origin_cell")]
    pub fn home(self, cell: Cell) -> Cell {
        Cell::at(cell.centre() + self.axis.unit() * f32::from(self.origin_offset))
    }
}

/// The tiles and heights of a level. Out-of-bounds cells are walls.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Terrain {
    tiles: Grid<Tile>,
    pub(super) occupancy: CoarseOccupancy,
    pub(super) height_field: HeightField,
}

impl Terrain {
    /// Creates flat terrain from `tiles`.
    pub fn new(tiles: Grid<Tile>) -> Self {
        Self {
            occupancy: CoarseOccupancy::from_tiles(&tiles),
            tiles,
            height_field: HeightField::default(),
        }
    }

    /// Returns the tile grid.
    pub fn tiles(&self) -> &Grid<Tile> {
        &self.tiles
    }

    /// Returns the tile at `cell`, or [`Tile::Wall`] if it is out of bounds.
    #[inline]
    pub fn tile(&self, cell: Cell) -> Tile {
        self.tiles.get(cell).copied().unwrap_or(Tile::Wall)
    }

    /// Sets the tile at `cell`. Does nothing if it is out of bounds.
    pub fn set(&mut self, cell: Cell, tile: Tile) {
        if let Some(slot) = self.tiles.get_mut(cell) {
            self.occupancy.update_tile(cell, std::mem::replace(slot, tile), tile);
        }
    }

    /// Sets the open fraction of the door at `cell`, if there is one.
    pub(crate) fn set_door_progress(&mut self, cell: Cell, progress: f32) {
        if let Some(Tile::Door(panel)) = self.tiles.get_mut(cell) {
            panel.progress = progress;
        }
    }

    /// Moves the push-wall that started at `origin_cell` from displacement `from` to displacement
    /// `to`. Both must lie on the same axis.
    pub(crate) fn move_block(&mut self, origin_cell: Cell, from: Vec2, to: Vec2) {
        let covered_cells = |displacement: Vec2| {
            Cell::at(origin_cell.corner() + displacement)
                .through(Cell::at(origin_cell.corner() + displacement.ceil()))
        };
        covered_cells(from).for_each(|cell| self.set(cell, Tile::Open));
        let axis = if to.y == 0.0 { Axis::X } else { Axis::Y };
        for cell in covered_cells(to) {
            let origin_offset = axis.of(origin_cell.corner() - cell.corner());
            let block = Block {
                axis,
                origin_offset: origin_offset as i8,
                offset: origin_offset + axis.of(to),
            };
            self.set(cell, Tile::Block(block));
        }
    }
}
