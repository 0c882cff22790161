//! The vertical geometry of a level, packed so that one SIMD gather reads sixteen cells.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Simd, f32x16, prelude::*, u32x16};

use super::skyline::compute_min_roof_height;
use crate::{
    grid::{Cell, Grid, Heights, Terrain, Tile},
    raycast::{Scenery, camera::clamp, texels::gather_runs},
};

/// A finite substitute for an infinite height, which never produces NaN.
pub const UNBOUNDED: f32 = 1e9;

/// Floors, ceilings and the eye are clamped to this magnitude, in cells.
pub const MAX_HEIGHT: f32 = 1024.0;

/// The bits of [`CellGeometry::attributes`] that index [`Scenery::material_sets`].
pub const MATERIAL_SET_MASK: u32 = 0xffff;
/// Attribute of a wall cell.
pub const WALL_FLAG: u32 = 1 << 16;
/// Attribute of a cell that contains a door, a grate or a push-wall.
pub const PANEL_FLAG: u32 = 1 << 17;
/// Attribute of the out-of-bounds cells that surround the map.
pub const BORDER_FLAG: u32 = 1 << 18;
/// Attribute of a ray that passes above the roof of its cell.
pub const ROOF_FLAG: u32 = 1 << 19;

/// Base-2 logarithm of the side length of a chunk, in cells.
pub const CHUNK_SHIFT: u32 = 4;

/// A cell that is solid below `floor`, and between `ceiling` and `roof`. A wall's floor and ceiling
/// are `-UNBOUNDED`. A sky cell's ceiling and roof are `UNBOUNDED`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct CellGeometry {
    pub floor: f32,
    pub ceiling: f32,
    pub roof: f32,
    /// A material set index and flags.
    pub attributes: u32,
}

impl CellGeometry {
    const BORDER: Self = Self {
        floor: -UNBOUNDED,
        ceiling: -UNBOUNDED,
        roof: -UNBOUNDED,
        attributes: WALL_FLAG | BORDER_FLAG,
    };

    pub fn has_flag(&self, flag: u32) -> bool {
        self.attributes & flag != 0
    }

    /// Returns the height of the cell's highest surface, excluding panels.
    pub fn get_top(&self) -> f32 {
        if self.ceiling == UNBOUNDED { self.floor } else { self.roof }
    }
}

/// The [`CellGeometry`] of sixteen cells.
#[derive(Clone, Copy)]
pub struct GeometryPacket<S: Simd> {
    pub floor: f32x16<S>,
    pub ceiling: f32x16<S>,
    pub roof: f32x16<S>,
    pub attributes: u32x16<S>,
}

/// A summary of a square of cells, which lets a ray cross it in one step.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
struct Chunk {
    /// The height of the highest surface.
    max_height: f32,
    /// 1 if all cells are equal and have no panel, otherwise 0.
    is_uniform: u32,
}

/// The geometry that the renderer traverses. It is derived from a [`Terrain`] and its [`Scenery`].
#[derive(Clone, Debug)]
pub struct Heightmap {
    /// The map and a border of one cell, so cell (0, 0) is at (1, 1).
    cells: Vec<CellGeometry>,
    stride: u32,
    /// The result of [`compute_min_roof_height`] for the initial terrain. It is constant, so that a
    /// moving cell does not alter its neighbours.
    min_roof_heights: Grid<f32>,
    /// Summaries of `cells` in row-major order, followed by padding for [`gather_runs`].
    chunks: Vec<Chunk>,
    chunk_stride: u32,
    /// An upper bound on the height of every surface that can be seen against the sky.
    pub(super) max_height: f32,
}

impl Heightmap {
    /// Builds the heightmap of `terrain` in its initial state.
    pub fn new(terrain: &Terrain, scenery: &Scenery) -> Self {
        let tiles = terrain.tiles();
        let size = tiles.size() + 2;
        let chunk_counts = (size >> CHUNK_SHIFT) + 1;
        let mut heightmap = Self {
            cells: vec![CellGeometry::BORDER; size.element_product() as usize],
            stride: size.x,
            min_roof_heights: Grid::from_fn(tiles.width(), tiles.height(), |cell| {
                compute_min_roof_height(terrain, scenery, cell)
            }),
            chunks: vec![Chunk::default(); chunk_counts.element_product() as usize + 1],
            chunk_stride: chunk_counts.x,
            max_height: -UNBOUNDED,
        };
        tiles.cells().for_each(|cell| heightmap.write_cell(terrain, scenery, cell));
        for y in 0..chunk_counts.y {
            (0..chunk_counts.x).for_each(|x| heightmap.summarise_chunk([x, y]));
        }
        heightmap
    }

    /// Reads the heights and the tile of `cell` from `terrain` again, in constant time. A door's
    /// progress needs no update. Does nothing if `cell` is out of bounds.
    pub fn update_cell(&mut self, terrain: &Terrain, scenery: &Scenery, cell: Cell) {
        if self.min_roof_heights.get(cell).is_some() {
            self.write_cell(terrain, scenery, cell);
            self.summarise_chunk([cell.x, cell.y].map(|value| (value as u32 + 1) >> CHUNK_SHIFT));
        }
    }

    /// Rebuilds the in-bounds cells from `min` to `max` as [`Self::new`] would. The range must
    /// include the neighbours of every changed cell.
    pub fn rebuild_region(&mut self, terrain: &Terrain, scenery: &Scenery, min: Cell, max: Cell) {
        for cell in min.through(max) {
            self.min_roof_heights[cell] = compute_min_roof_height(terrain, scenery, cell);
        }
        min.through(max).for_each(|cell| self.write_cell(terrain, scenery, cell));
        let [first, last] = [min, max]
            .map(|cell| Cell::new((cell.x + 1) >> CHUNK_SHIFT, (cell.y + 1) >> CHUNK_SHIFT));
        first
            .through(last)
            .for_each(|chunk| self.summarise_chunk([chunk.x as u32, chunk.y as u32]));
    }

    fn write_cell(&mut self, terrain: &Terrain, scenery: &Scenery, cell: Cell) {
        let (tile, Heights { floor, ceiling }) = (terrain.tile(cell), terrain.get_heights(cell));
        let [floor, ceiling, roof] = [floor, ceiling, self.get_roof_height(terrain, cell)]
            .map(|height| clamp(height, -MAX_HEIGHT, MAX_HEIGHT));
        let material_set = scenery.get_material_set_index(cell);
        let has_panel = !matches!(tile, Tile::Open | Tile::Wall);
        let attributes = material_set | if has_panel { PANEL_FLAG } else { 0 };
        let geometry = if tile == Tile::Wall {
            let has_top = scenery.material_sets[material_set as usize].wall_top.is_some();
            let roof = if has_top { roof } else { -UNBOUNDED };
            CellGeometry { roof, attributes: attributes | WALL_FLAG, ..CellGeometry::BORDER }
        } else if scenery.has_sky_ceiling(cell) {
            CellGeometry { floor, ceiling: UNBOUNDED, roof: UNBOUNDED, attributes }
        } else {
            CellGeometry { floor, ceiling, roof, attributes }
        };
        self.max_height = self.max_height.max(geometry.get_top());
        if has_panel {
            self.max_height = self.max_height.max(self.get_panel_top(terrain, cell));
        }
        let index = self.get_index(cell);
        self.cells[index as usize] = geometry;
    }

    fn summarise_chunk(&mut self, [x, y]: [u32; 2]) {
        let [left, top, side] = [x, y, 1].map(|value| (value << CHUNK_SHIFT) as usize);
        let rows = self.cells.chunks(self.stride as usize).skip(top).take(side);
        let mut cells = rows.flat_map(|row| row.iter().skip(left).take(side)).peekable();
        let first = cells.peek().map_or(CellGeometry::BORDER, |&&cell| cell);
        let mut chunk = Chunk { max_height: -UNBOUNDED, is_uniform: 1 };
        for cell in cells {
            // A ray must stop at each panel and at the border.
            let is_special = cell.has_flag(PANEL_FLAG | BORDER_FLAG);
            let top = if is_special { UNBOUNDED } else { cell.get_top() };
            chunk.max_height = chunk.max_height.max(top);
            chunk.is_uniform &= u32::from(*cell == first && !is_special);
        }
        self.chunks[(y * self.chunk_stride + x) as usize] = chunk;
    }

    fn get_roof_height(&self, terrain: &Terrain, cell: Cell) -> f32 {
        let min_height = self.min_roof_heights.get(cell).copied().unwrap_or(-UNBOUNDED);
        min_height.max(terrain.get_heights(cell).ceiling)
    }

    /// Returns the height at which the door, grate or push-wall in `cell` ends under sky.
    pub(crate) fn get_panel_top(&self, terrain: &Terrain, cell: Cell) -> f32 {
        match terrain.tile(cell) {
            Tile::Block(block) => self.get_roof_height(terrain, block.home(cell)),
            _ => terrain.get_heights(cell).ceiling,
        }
    }

    /// Returns the difference between the indices of vertically adjacent cells.
    #[inline]
    pub(super) fn get_stride(&self) -> u32 {
        self.stride
    }

    /// Returns the index of `cell`, or that of a border cell if it is out of bounds.
    #[inline]
    pub(super) fn get_index(&self, cell: Cell) -> u32 {
        match self.min_roof_heights.get(cell) {
            Some(_) => (cell.y as u32 + 1) * self.stride + cell.x as u32 + 1,
            None => 0,
        }
    }

    /// Returns the cell at `index`. It is the inverse of [`Self::get_index`].
    #[inline]
    pub(super) fn get_cell(&self, index: u32) -> Cell {
        Cell::new((index % self.stride) as i32 - 1, (index / self.stride) as i32 - 1)
    }

    #[inline]
    pub(crate) fn get_geometry(&self, cell: Cell) -> &CellGeometry {
        &self.cells[self.get_index(cell) as usize]
    }

    /// Returns the geometry of the cells at `indices`.
    #[inline(always)]
    pub(super) fn gather_geometry<S: Simd>(&self, indices: u32x16<S>) -> GeometryPacket<S> {
        let [floor, ceiling, roof, attributes] =
            gather_runs::<S, 4>(bytemuck::cast_slice(&self.cells), indices << 2);
        let (floor, ceiling, roof) = (floor.bitcast(), ceiling.bitcast(), roof.bitcast());
        GeometryPacket { floor, ceiling, roof, attributes }
    }

    /// Returns the `max_height` and `is_uniform` fields of the chunks at `x` and `y`.
    #[inline(always)]
    pub(super) fn gather_chunks<S: Simd>(&self, [x, y]: [u32x16<S>; 2]) -> (f32x16<S>, u32x16<S>) {
        let [max_height, is_uniform] = gather_runs::<S, 2>(
            bytemuck::cast_slice(&self.chunks),
            (y * self.chunk_stride + x) << 1,
        );
        (max_height.bitcast(), is_uniform)
    }
}
