//! Rooms, stairs and flood fills.

use super::PlaneValue;
use crate::{
    content::{Entry, Paint, Stairs},
    diagnostic::InRange,
    editor::{
        document::{CellType, Edit, EditResult, LevelModel, to_table, to_value},
        rect::{CellRect, translate_cell},
    },
    grid::{Angle, Axis, Cell, Side},
};

/// The headroom that the top step of a flight needs, in cells.
const MIN_STAIR_HEADROOM: f32 = 1.0;

impl Edit {
    /// Builds a room whose walls are the border of `rect`, and returns its interior. It shares the
    /// walls that it touches, and merges with the rooms that it overlaps.
    pub fn build_room(&mut self, rect: CellRect, wall: &Paint) -> EditResult<CellRect> {
        if rect.get_size().min_element() < 3 {
            return Err("A room needs at least 3×3 cells, including its walls".into());
        }
        let rect = rect.translate(self.grow_map(rect)?);
        let get_type = |cell: &Cell| self.model.get_cell_type(*cell);
        let interior = rect.expand(-1);
        let cleared_cells: Vec<Cell> =
            interior.iter_cells().filter(|cell| get_type(cell) != CellType::Floor).collect();
        let is_merging = cleared_cells.iter().any(|cell| get_type(cell) == CellType::Outside);
        let is_wall = |cell: &Cell| match get_type(cell) {
            CellType::Floor => !is_merging,
            cell_type => cell_type == CellType::Outside,
        };
        let wall_cells: Vec<Cell> = rect.iter_border().filter(is_wall).collect();
        self.build_cells(&cleared_cells, &Entry::default())?;
        self.build_walls(&wall_cells, wall)?;
        Ok(interior)
    }

    /// Builds a flight that climbs from `bottom` to `top` along the longer axis, and returns its
    /// cells. The steps are sized to reach a higher floor beyond `top`, if they can.
    pub fn build_stairs(&mut self, bottom: Cell, top: Cell) -> EditResult<CellRect> {
        if bottom == top {
            return Err("Drag from the bottom step to the top step".into());
        }
        let shift = self.grow_map(CellRect::from_corners(bottom, top))?;
        let [bottom, top] = [bottom, top].map(|cell| translate_cell(cell, shift));
        let rect = CellRect::from_corners(bottom, top);
        let up = Side::nearest(Angle::of(top.corner() - bottom.corner()));
        let step_count = rect.get_size()[usize::from(up.axis() == Axis::Y)] as f32;
        let get_floor = |cell: Cell| {
            let is_open = !self.model.get_cell_type(cell).is_solid();
            is_open.then(|| self.model.resolve_cell(cell).heights.floor)
        };
        let base = get_floor(bottom.step(up.opposite()))
            .unwrap_or_else(|| self.model.resolve_cell(bottom).heights.floor);
        let max_rise = self.model.content.rules.step_height.clamp(0.0625, 0.25);
        let landing_rise = get_floor(top.step(up)).map(|landing| (landing - base) / step_count);
        let rise = landing_rise.filter(|&rise| rise > 0.0).unwrap_or(max_rise).min(max_rise);

        let cells: Vec<Cell> = rect.iter_cells().collect();
        self.modify_cells(&cells, |entry| match CellType::from_entry(entry) {
            CellType::Wall if rect.get_size().min_element() > 1 => {}
            CellType::Wall | CellType::Outside => *entry = Entry::default(),
            _ => entry.floor_height = None,
        });
        let top_planes = self.model.resolve_cell(top);
        let top_headroom = top_planes.heights.ceiling - (base + rise * step_count);
        let headroom = (!top_planes.is_sky() && top_headroom < MIN_STAIR_HEADROOM).then(|| {
            let ceiling = self.model.resolve_cell(bottom).heights.ceiling;
            InRange((ceiling - base).clamp(MIN_STAIR_HEADROOM + rise, 64.0))
        });
        let stairs = to_value(&Stairs { up, rise: InRange(rise), headroom });
        let index = self.push_area(rect);
        self.modify_element("areas", index, |area| {
            area.extend(to_table(&PlaneValue::FloorHeight(base)));
            area.insert("stairs".into(), stairs);
        });
        Ok(rect)
    }
}

/// Returns the connected cells around `origin` that have its symbol, floor and floor height. With
/// `should_ignore_symbols`, all floor cells count as having the same symbol.
pub fn find_fill_region(
    model: &LevelModel,
    origin: Cell,
    should_ignore_symbols: bool,
) -> Vec<Cell> {
    if !model.get_bounds().contains_cell(origin) {
        return Vec::new();
    }
    let planes = model.resolve_planes(model.get_bounds());
    let get_fill_key = |cell: Cell| {
        let cell_type = model.get_cell_type(cell);
        let is_symbol_ignored = should_ignore_symbols && cell_type == CellType::Floor;
        let planes = (!cell_type.is_solid()).then(|| planes.get_resolved(cell));
        let symbol = (!is_symbol_ignored).then(|| model.get_symbol(cell));
        (symbol, planes.map(|planes| (planes.floor, planes.heights.floor)))
    };
    let (key, mut is_visited) = (get_fill_key(origin), model.symbols.map(|_| false));
    let (mut region, mut pending_cells) = (Vec::new(), vec![origin]);
    while let Some(cell) = pending_cells.pop() {
        if is_visited.get_mut(cell).is_some_and(|it| !std::mem::replace(it, true))
            && get_fill_key(cell) == key
        {
            region.push(cell);
            pending_cells.extend(cell.neighbours());
        }
    }
    region
}
