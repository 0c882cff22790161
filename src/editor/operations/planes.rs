//! Changes floors and ceilings. A rectangle becomes an area, and other shapes use symbols.

use std::collections::BTreeMap;

use toml::Table;

use crate::{
    content::{Area, Entry, Paint},
    diagnostic::InRange,
    editor::{
        document::{Edit, LevelModel, Planes, to_table, to_value},
        rect::CellRect,
    },
    grid::Cell,
};

/// The fewest cells of a rectangle that is written as an area.
const MIN_AREA_CELLS: u32 = 4;
const MAX_HEIGHT: f32 = 32.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plane {
    Floor,
    Ceiling,
}

/// One of the keys that a level, an area and a symbol all have, with its value.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PlaneValue {
    Floor(Paint),
    Ceiling(Paint),
    Side(Paint),
    FloorHeight(f32),
    CeilingHeight(f32),
}

impl PlaneValue {
    /// Returns the values of `planes`.
    pub fn list_values(planes: &Planes) -> Vec<Self> {
        let mut values = vec![
            Self::Floor(planes.floor.clone()),
            Self::Ceiling(planes.ceiling.clone()),
            Self::FloorHeight(planes.heights.floor),
            Self::CeilingHeight(planes.heights.ceiling),
        ];
        values.extend(planes.side.cloned().map(Self::Side));
        values
    }

    pub fn is_in_planes(&self, planes: &Planes) -> bool {
        match self {
            Self::Floor(paint) => planes.floor == paint,
            Self::Ceiling(paint) => planes.ceiling == paint,
            Self::Side(paint) => planes.side == Some(paint),
            Self::FloorHeight(height) => planes.heights.floor == *height,
            Self::CeilingHeight(height) => planes.heights.ceiling == *height,
        }
    }

    /// Sets the key in `entry` if `is_set`, and otherwise removes it.
    fn write_to_entry(&self, entry: &mut Entry, is_set: bool) {
        let to_height =
            |height: f32| is_set.then(|| InRange(height.clamp(-MAX_HEIGHT, MAX_HEIGHT)));
        match self {
            Self::Floor(paint) => entry.floor = is_set.then(|| paint.clone()),
            Self::Ceiling(paint) => entry.ceiling = is_set.then(|| paint.clone()),
            Self::Side(paint) => entry.side = is_set.then(|| paint.clone()),
            Self::FloorHeight(height) => entry.floor_height = to_height(*height),
            Self::CeilingHeight(height) => entry.ceiling_height = to_height(*height),
        }
    }

    fn is_overridden_by(&self, area: &Area) -> bool {
        match self {
            Self::Floor(_) => area.floor.is_some(),
            Self::Ceiling(_) => area.ceiling.is_some(),
            Self::Side(_) => area.side.is_some(),
            Self::FloorHeight(_) => area.floor_height.is_some() || area.stairs.is_some(),
            Self::CeilingHeight(_) => area.ceiling_height.is_some() || area.stairs.is_some(),
        }
    }
}

impl LevelModel {
    /// Returns the index of the last area that covers exactly `rect`.
    pub fn find_area(&self, rect: CellRect) -> Option<usize> {
        let mut areas = self.definitions.iter_areas();
        areas.rfind(|(_, area)| CellRect::from_area(area) == rect).map(|(index, _)| index)
    }
}

impl Edit {
    /// Gives each of `cells` the `value`, through its symbol unless it inherits that value.
    pub fn set_plane(&mut self, cells: &[Cell], value: &PlaneValue) {
        let Some(bounds) = CellRect::from_cells(cells.iter().copied()) else { return };
        let planes = self.model.resolve_planes(bounds);
        let (inheriting_cells, other_cells): (Vec<Cell>, Vec<Cell>) =
            cells.iter().partition(|&&cell| value.is_in_planes(&planes.get_inherited(cell)));
        // A doorway does not inherit its ceiling height.
        let is_ceiling_height = matches!(value, PlaneValue::CeilingHeight(_));
        self.modify_cells(&inheriting_cells, |entry| {
            value.write_to_entry(entry, is_ceiling_height && entry.door.is_some());
        });
        self.modify_cells(&other_cells, |entry| value.write_to_entry(entry, !entry.outside));
    }

    /// Gives the cells of `rect` the `value`. The floor of an actor's symbol, such as the exit's,
    /// and the height of a doorway stay as they are in a rectangle that becomes an area.
    pub fn set_rect_plane(&mut self, rect: CellRect, value: &PlaneValue) {
        let Some(rect) = rect.intersect(self.model.get_bounds()) else { return };
        let cells: Vec<Cell> = rect.iter_cells().collect();
        if rect.get_size().element_product() < MIN_AREA_CELLS {
            return self.set_plane(&cells, value);
        }
        self.modify_cells(&cells, |entry| match value {
            PlaneValue::Floor(_) if entry.actor.is_some() => {}
            PlaneValue::CeilingHeight(_) if entry.door.is_some() => {}
            _ => value.write_to_entry(entry, false),
        });
        let planes = self.model.resolve_planes(rect);
        if cells.iter().all(|&cell| value.is_in_planes(&planes.get_inherited(cell))) {
            return;
        }
        let last_relevant_area = self.model.definitions.iter_areas().rfind(|(_, area)| {
            let area_rect = CellRect::from_area(area);
            area_rect == rect || value.is_overridden_by(area) && area_rect.intersect(rect).is_some()
        });
        let is_paint = !matches!(value, PlaneValue::FloorHeight(_) | PlaneValue::CeilingHeight(_));
        let index = last_relevant_area
            .filter(|(_, area)| CellRect::from_area(area) == rect)
            .filter(|(_, area)| is_paint || area.stairs.is_none())
            .map(|(index, _)| index);
        let index = index.unwrap_or_else(|| self.push_area(rect));
        self.modify_element("areas", index, |area| area.extend(to_table(value)));
    }

    /// Appends an area with no keys but its corners, and returns its index.
    pub fn push_area(&mut self, rect: CellRect) -> usize {
        let corners = [("from".into(), to_value(&rect.min)), ("to".into(), to_value(&rect.max))];
        self.push_element("areas", Table::from_iter(corners))
    }

    /// Moves the floors or ceilings in `rect` up by `distance`. Neither passes the other. Walls are
    /// affected only if `rect` has nothing else.
    pub fn raise_plane(&mut self, rect: CellRect, plane: Plane, distance: f32) {
        let Some(rect) = rect.intersect(self.model.get_bounds()) else { return };
        let is_open = |cell: &Cell| !self.model.get_cell_type(*cell).is_solid();
        let has_open_cell = rect.iter_cells().any(|cell| is_open(&cell));
        let planes = self.model.resolve_planes(rect);
        let mut cells_by_height = BTreeMap::<u32, Vec<Cell>>::new();
        for cell in rect.iter_cells().filter(|cell| !has_open_cell || is_open(cell)) {
            let planes = planes.get_resolved(cell);
            let (floor, ceiling) = (planes.heights.floor, planes.heights.ceiling);
            let height = match plane {
                Plane::Floor if planes.is_sky() => floor + distance,
                Plane::Floor => (floor + distance).min(ceiling),
                Plane::Ceiling => (ceiling + distance).max(floor),
            };
            let height = height.clamp(-MAX_HEIGHT, MAX_HEIGHT);
            cells_by_height.entry(height.to_bits()).or_default().push(cell);
        }
        let is_uniform = cells_by_height.len() == 1;
        for (bits, cells) in cells_by_height {
            let value = match plane {
                Plane::Floor => PlaneValue::FloorHeight(f32::from_bits(bits)),
                Plane::Ceiling => PlaneValue::CeilingHeight(f32::from_bits(bits)),
            };
            match is_uniform && cells.len() >= MIN_AREA_CELLS as usize {
                true => self.set_rect_plane(rect, &value),
                false => self.set_plane(&cells, &value),
            }
        }
    }
}
