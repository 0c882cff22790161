//! A coarse occupancy grid that lets long rays skip empty space.

use glam::Vec2;

use super::{Cell, Grid, RayWalk, Tile};

/// Side length of a chunk, in cells.
pub(super) const CHUNK_SIDE: u32 = 16;

/// The number of non-open tiles in each complete chunk.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct CoarseOccupancy(Grid<u16>);

impl CoarseOccupancy {
    pub fn from_tiles(tiles: &Grid<Tile>) -> Self {
        let mut occupancy =
            Self(Grid::filled(tiles.width() / CHUNK_SIDE, tiles.height() / CHUNK_SIDE, 0));
        tiles.iter().for_each(|(cell, &tile)| occupancy.update_tile(cell, Tile::Open, tile));
        occupancy
    }

    /// Updates the count after `cell` changes from `old_tile` to `new_tile`.
    #[inline]
    pub fn update_tile(&mut self, cell: Cell, old_tile: Tile, new_tile: Tile) {
        let occupied_count = |tile| u16::from(!matches!(tile, Tile::Open));
        if let Some(count) =
            self.0.get_mut(Cell::new(cell.x / CHUNK_SIDE as i32, cell.y / CHUNK_SIDE as i32))
        {
            *count = *count + occupied_count(new_tile) - occupied_count(old_tile);
        }
    }

    /// Returns the distance along the ray to the first chunk that is not empty.
    pub fn compute_empty_distance(&self, origin: Vec2, direction: Vec2) -> f32 {
        let mut traversal = RayWalk::new(origin / CHUNK_SIDE as f32, direction / CHUNK_SIDE as f32);
        let mut distance = 0.0;
        while self.0.get(traversal.cell) == Some(&0) {
            distance = traversal.cross().distance;
        }
        distance
    }
}
