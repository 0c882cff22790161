//! Derives the height at which each wall and roof ends when it is seen against the sky.

use super::UNBOUNDED;
use crate::{
    grid::{Cell, Terrain, Tile},
    raycast::Scenery,
};

/// Returns the height to which the neighbours of `cell` raise its roof, or `-UNBOUNDED` if none
/// does. The roof is at the greater of this height and the cell's own ceiling.
///
/// A wall rises to the ceiling of each adjacent roofed cell, so that a building is closed. Unless
/// its own ceiling is sky, it also rises to the ceiling height of each adjacent sky cell. The roof
/// of any other cell is level with the highest adjacent ceiling, so that a doorway has a lintel.
pub fn compute_min_roof_height(terrain: &Terrain, scenery: &Scenery, cell: Cell) -> f32 {
    let (tile, is_own_sky) = (terrain.tile(cell), scenery.has_sky_ceiling(cell));
    let mut height = -UNBOUNDED;
    if !scenery.has_sky || is_own_sky && !matches!(tile, Tile::Wall | Tile::Block(_)) {
        return height;
    }
    for neighbour in Cell::new(cell.x - 1, cell.y - 1).through(Cell::new(cell.x + 1, cell.y + 1)) {
        let is_ignored = neighbour == cell
            || terrain.tiles().get(neighbour).is_none()
            || tile == Tile::Wall && terrain.tile(neighbour) == Tile::Wall
            || is_own_sky && scenery.has_sky_ceiling(neighbour);
        if !is_ignored {
            height = height.max(terrain.get_heights(neighbour).ceiling);
        }
    }
    height
}
