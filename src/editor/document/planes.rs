//! Resolves the floors and ceilings of cells from the level, its areas and its legend.

use super::LevelModel;
use crate::{
    content::{Entry, Paint},
    editor::rect::CellRect,
    grid::{Cell, Grid, Heights},
};

/// The floor and ceiling of one cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Planes<'a> {
    pub floor: &'a Paint,
    pub ceiling: &'a Paint,
    pub side: Option<&'a Paint>,
    pub heights: Heights,
}

impl<'a> Planes<'a> {
    /// Returns these planes with the keys of `entry` applied.
    pub fn with_entry(self, entry: &'a Entry) -> Self {
        let ceiling = entry.ceiling.as_ref().unwrap_or(self.ceiling);
        Self {
            floor: entry.floor.as_ref().unwrap_or(self.floor),
            ceiling,
            side: entry.side.as_ref().or(self.side),
            heights: entry.apply_heights(self.heights, matches!(ceiling, Paint::Sky)),
        }
    }

    pub fn is_sky(&self) -> bool {
        matches!(self.ceiling, Paint::Sky)
    }
}

/// The planes of the cells of a rectangle.
pub struct PlaneGrid<'a> {
    model: &'a LevelModel,
    rect: CellRect,
    inherited: Grid<Planes<'a>>,
}

impl<'a> PlaneGrid<'a> {
    /// Returns the planes that the level and its areas give `cell`, which must be in the rectangle.
    pub fn get_inherited(&self, cell: Cell) -> Planes<'a> {
        self.inherited[self.rect.to_local(cell)]
    }

    /// Like [`Self::get_inherited`], with the keys of the cell's symbol applied.
    pub fn get_resolved(&self, cell: Cell) -> Planes<'a> {
        self.get_inherited(cell).with_entry(self.model.get_cell_entry(cell))
    }
}

impl LevelModel {
    /// Resolves the planes in `rect`, in time linear in its size and in the number of areas.
    pub fn resolve_planes(&self, rect: CellRect) -> PlaneGrid<'_> {
        let (settings, size) = (&self.definitions.settings, rect.get_size());
        let level_planes = Planes {
            floor: &settings.floor,
            ceiling: &settings.ceiling,
            side: settings.side.as_ref(),
            heights: Heights { floor: *settings.floor_height, ceiling: *settings.ceiling_height },
        };
        let mut inherited = Grid::filled(size.x, size.y, level_planes);
        for (_, area) in self.definitions.iter_areas() {
            let Some(overlap) = CellRect::from_area(area).intersect(rect) else { continue };
            for cell in overlap.iter_cells() {
                let planes = &mut inherited[rect.to_local(cell)];
                *planes = Planes {
                    floor: area.floor.as_ref().unwrap_or(planes.floor),
                    ceiling: area.ceiling.as_ref().unwrap_or(planes.ceiling),
                    side: area.side.as_ref().or(planes.side),
                    heights: area.apply_heights(cell, planes.heights),
                };
            }
        }
        PlaneGrid { model: self, rect, inherited }
    }

    pub fn resolve_cell(&self, cell: Cell) -> Planes<'_> {
        self.resolve_planes(CellRect::from_cell(cell)).get_resolved(cell)
    }
}
