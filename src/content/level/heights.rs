//! Resolves each cell's floor and ceiling heights from the level, its areas and its legend.

use serde::{Deserialize, Serialize};

use super::{Area, Draft, Entry, SourceMap};
use crate::{
    content::units::Height,
    diagnostic::{Diagnostic, InRange},
    grid::{Cell, Grid, Heights, Side, Terrain, Tile},
};

/// Maximum magnitude of a floor or ceiling height, in cells.
const MAX_HEIGHT: f32 = 32.0;
/// Maximum height of a roofed doorway whose symbol does not set `ceiling_height`, in cells.
const DEFAULT_DOOR_HEIGHT: f32 = 1.0;

/// Makes an area a flight of stairs, with one step per row of cells.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stairs {
    /// The direction in which the stairs ascend.
    pub up: Side,
    /// The height of each step, in cells. The first is this far above the floor height.
    #[serde(default = "get_default_rise")]
    pub rise: InRange<f32, 0, 32>,
    /// If set, the ceiling is this far above each step, in cells.
    pub headroom: Option<InRange<f32, 0, 64>>,
}

fn get_default_rise() -> InRange<f32, 0, 32> {
    InRange(0.25)
}

impl Area {
    /// Returns the heights of `cell` in this area, given those that it would otherwise have.
    pub(crate) fn apply_heights(&self, cell: Cell, inherited: Heights) -> Heights {
        let heights = override_heights(inherited, self.floor_height, self.ceiling_height);
        let Some(stairs) = self.stairs else { return heights };
        let project = |cell: Cell| cell.corner().dot(stairs.up.direction());
        let step_number = project(cell) - project(self.from).min(project(self.to)) + 1.0;
        let floor = heights.floor + step_number * *stairs.rise;
        let ceiling = stairs.headroom.map_or(heights.ceiling, |headroom| floor + *headroom);
        Heights { floor, ceiling }
    }

    fn has_heights(&self) -> bool {
        self.floor_height.is_some() || self.ceiling_height.is_some() || self.stairs.is_some()
    }
}

impl Entry {
    /// Returns the heights of a cell with this entry, given those that its areas and level give it.
    pub(crate) fn apply_heights(&self, inherited: Heights, is_sky: bool) -> Heights {
        let mut heights = override_heights(inherited, self.floor_height, self.ceiling_height);
        if self.door.is_some() && self.ceiling_height.is_none() && !is_sky {
            heights.ceiling = heights.ceiling.min(heights.floor + DEFAULT_DOOR_HEIGHT);
        }
        heights
    }
}

fn override_heights(heights: Heights, floor: Option<Height>, ceiling: Option<Height>) -> Heights {
    Heights {
        floor: floor.map_or(heights.floor, |height| *height),
        ceiling: ceiling.map_or(heights.ceiling, |height| *height),
    }
}

/// Sets the heights of every cell of `terrain`. A symbol takes precedence over an area, and an area
/// over the level.
pub(super) fn apply_heights<'a>(
    terrain: &mut Terrain,
    draft: &Draft,
    get_entry: impl Fn(Cell) -> Option<&'a Entry>,
    source_map: &SourceMap,
) -> Result<(), Diagnostic> {
    let level_heights = Heights { floor: *draft.floor_height, ceiling: *draft.ceiling_height };
    let mut area_heights: Grid<Heights> = terrain.tiles().map(|_| level_heights);
    for area in draft.areas.iter().filter(|area| area.has_heights()) {
        for cell in area.iter_cells(area_heights.size()) {
            area_heights[cell] = area.apply_heights(cell, area_heights[cell]);
        }
    }
    for (cell, &inherited) in area_heights.iter() {
        let Heights { floor, ceiling } = get_entry(cell)
            .map_or(inherited, |entry| entry.apply_heights(inherited, terrain.is_sky(cell)));
        if floor.max(ceiling) > MAX_HEIGHT {
            let message = format!(
                "the stairs reach height {} in this cell, and the limit is {MAX_HEIGHT}",
                floor.max(ceiling)
            );
            return Err(source_map.build_cell_error(cell, message));
        }
        if floor > ceiling && terrain.tile(cell) != Tile::Wall && !terrain.is_sky(cell) {
            let message =
                format!("`floor_height` {floor} is above `ceiling_height` {ceiling} in this cell");
            let hint = "both heights are absolute: raise `ceiling_height` too";
            return Err(source_map.build_cell_error(cell, message).hint(hint));
        }
        terrain.set_heights(cell, Heights { floor, ceiling });
    }
    Ok(())
}
