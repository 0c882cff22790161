//! Looks up the floor and ceiling materials of segments and of individual pixels.

use fearless_simd::{Simd, mask32x16, prelude::*, u32x16};

use super::{Scene, Scenery, band::LANES, rays::FixedPositions, texels::gather_texels};
use crate::grid::{Cell, Tile};

/// If a segment's bounding box has more cells than this, a per-pixel lookup is faster.
const MAX_SCANNED_CELLS: i64 = 16;

/// Returns the ceiling and floor material indices of the rows between `endpoints`, or `None` unless
/// both are known to be uniform.
#[inline(always)]
pub fn find_uniform_materials<S: Simd>(
    scene: &Scene,
    endpoints: FixedPositions<S>,
) -> Option<[u16; 2]> {
    let unpack = |materials: u32| [materials as u16, (materials >> 16) as u16];
    let materials = &scene.scenery.cell_materials;
    if scene.scenery.has_uniform_materials {
        return Some(unpack(materials.values().first().copied().unwrap_or(0)));
    }
    let [min_cell, max_cell] = endpoints.compute_cell_bounds();
    if i64::from(max_cell.x - min_cell.x + 1) * i64::from(max_cell.y - min_cell.y + 1)
        > MAX_SCANNED_CELLS
    {
        return None;
    }
    let mut common_materials = None;
    for y in min_cell.y..max_cell.y + 1 {
        for cell in (min_cell.x..max_cell.x + 1).map(|x| Cell::new(x, y)) {
            if !matches!(scene.terrain.tile(cell), Tile::Wall)
                && let Some(&cell_materials) = materials.get(cell)
                && common_materials
                    .replace(cell_materials)
                    .is_some_and(|previous| previous != cell_materials)
            {
                return None;
            }
        }
    }
    Some(unpack(common_materials.unwrap_or(0)))
}

/// The material indices of each pixel in one row of a group.
pub struct PixelMaterials<S: Simd> {
    /// Packed as in [`Scenery::cell_materials`].
    materials: u32x16<S>,
    visible_mask: mask32x16<S>,
}

impl<S: Simd> PixelMaterials<S> {
    /// Looks up the materials at `positions`. Only the lanes in `visible_mask` are guaranteed to be
    /// in bounds.
    #[inline(always)]
    pub fn gather_materials(
        scenery: &Scenery,
        positions: FixedPositions<S>,
        visible_mask: mask32x16<S>,
    ) -> Self {
        let ([x, y], grid) = (positions.get_cells(), &scenery.cell_materials);
        Self {
            materials: gather_texels(grid.values(), (y * grid.width() as i32 + x).cast_unsigned()),
            visible_mask,
        }
    }

    /// Splits the lanes by ceiling material if `side` is 0, or by floor material if it is 1.
    #[inline(always)]
    pub fn split_by_material(&self, side: usize) -> MaterialMasks<S> {
        let materials = self.materials >> (16 * side as u32) & 0xffff;
        // Occluded pixels use a visible pixel's material, in case rounding exposes them.
        let visible_material =
            materials[self.visible_mask.to_bitmask().trailing_zeros() as usize % LANES];
        let materials =
            self.visible_mask.select(materials, u32x16::splat(materials.simd, visible_material));
        MaterialMasks { materials, remaining_lanes: (1 << LANES) - 1 }
    }
}

/// Yields each distinct material of a row once, with its lane mask.
pub struct MaterialMasks<S: Simd> {
    materials: u32x16<S>,
    /// Bit mask of the lanes that have not been yielded.
    remaining_lanes: u64,
}

impl<S: Simd> MaterialMasks<S> {
    /// Returns the next material index and the mask of the lanes that use it.
    #[inline(always)]
    pub fn pop_material(&mut self) -> Option<(u16, mask32x16<S>)> {
        let material_index =
            *self.materials.as_array().get(self.remaining_lanes.trailing_zeros() as usize)?;
        let lanes = self.materials.simd_eq(material_index);
        self.remaining_lanes &= !lanes.to_bitmask();
        Some((material_index as u16, lanes))
    }
}
