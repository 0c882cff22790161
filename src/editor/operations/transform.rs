//! Translates and rotates the coordinates and headings in a level's definitions.

use glam::{IVec2, Vec2};
use serde::{Serialize, de::DeserializeOwned};
use toml::{Table, Value};

use crate::{
    content::{Entry, Facing},
    diagnostic::InRange,
    editor::{
        document::{LevelModel, to_value},
        rect::CellRect,
    },
    grid::{Angle, Cell, Side},
};

/// Turns the rectangle `source` clockwise, and puts its north-west cell at `corner`.
#[derive(Clone, Copy)]
pub struct Transform {
    pub source: CellRect,
    pub quarter_turn_count: u8,
    pub corner: Cell,
}

/// Replaces the value of `key` with the result of `map_value`, if it is a valid `T`.
fn map_key<T: Serialize + DeserializeOwned + PartialEq + Clone>(
    table: &mut Table,
    key: &str,
    map_value: impl FnOnce(T) -> T,
) {
    if let Some(value) = table.get_mut(key)
        && let Ok(old) = value.clone().try_into::<T>()
        && let new = map_value(old.clone())
        && new != old
    {
        *value = to_value(&new);
    }
}

impl Transform {
    pub fn from_offset(offset: IVec2) -> Self {
        let source = CellRect::from_cell(Cell::default());
        Self { source, quarter_turn_count: 0, corner: source.translate(offset).min }
    }

    pub fn get_destination(self) -> CellRect {
        CellRect::from_corners(self.map_cell(self.source.min), self.map_cell(self.source.max))
    }

    fn map_position(self, position: Vec2) -> Vec2 {
        let mut size = self.source.get_size().as_vec2();
        let mut local = position - self.source.min.corner();
        for _ in 0..self.quarter_turn_count {
            (local, size) = (Vec2::new(size.y - local.y, local.x), Vec2::new(size.y, size.x));
        }
        local + self.corner.corner()
    }

    pub fn map_cell(self, cell: Cell) -> Cell {
        Cell::at(self.map_position(cell.centre()))
    }

    fn map_angle(self, angle: Angle) -> Angle {
        (0..self.quarter_turn_count).fold(angle, |angle, _| angle.turned(Angle::QUARTER))
    }

    fn map_push(self, push: Vec2) -> Vec2 {
        (0..self.quarter_turn_count).fold(push, |push, _| push.perp())
    }

    /// Transforms an element of `areas`.
    pub fn map_area(self, area: &mut Table) {
        for key in ["from", "to"] {
            map_key(area, key, |cell| self.map_cell(cell));
        }
        if let Some(Value::Table(stairs)) = area.get_mut("stairs") {
            map_key(stairs, "up", |up: Side| Side::nearest(self.map_angle(up.angle())));
        }
        if let Some(Value::Table(effect)) = area.get_mut("floor_effect") {
            map_key(effect, "push", |push| self.map_push(push));
        }
    }

    /// Transforms an element of `actors`, or the value of `start`.
    pub fn map_placement(self, placement: &mut Table, model: &LevelModel) {
        map_key(placement, "at", |position| self.map_position(position));
        let name = placement.get("actor").and_then(Value::as_str);
        if self.quarter_turn_count > 0 && name.is_none_or(|name| model.is_directional(name)) {
            placement.entry("facing").or_insert(to_value(&Facing::default()));
        }
        map_key(placement, "facing", |Facing(angle)| Facing(self.map_angle(angle)));
        self.map_patrols(placement);
    }

    /// Transforms the points of every `patrol` table in `table`, at any depth.
    pub fn map_patrols(self, table: &mut Table) {
        for (key, value) in table {
            match value {
                Value::Table(patrol) if key == "patrol" => {
                    map_key(patrol, "points", |points: Vec<Cell>| {
                        points.into_iter().map(|cell| self.map_cell(cell)).collect()
                    })
                }
                Value::Table(child) => self.map_patrols(child),
                Value::Array(items) => items
                    .iter_mut()
                    .filter_map(Value::as_table_mut)
                    .for_each(|it| self.map_patrols(it)),
                _ => {}
            }
        }
    }

    pub fn map_entry(self, entry: &mut Entry, model: &LevelModel) {
        self.map_patrols(&mut entry.with.0);
        if self.quarter_turn_count == 0 {
            return;
        }
        let is_directional = entry.actor.as_ref().is_some_and(|name| model.is_directional(name));
        if entry.start || is_directional || entry.facing.is_some() {
            entry.facing = Some(Facing(self.map_angle(entry.facing.unwrap_or_default().0)));
        }
        let Entry { east, south, west, north, .. } = entry;
        let mut faces = [east.take(), south.take(), west.take(), north.take()];
        faces.rotate_right(usize::from(self.quarter_turn_count % 4));
        [*east, *south, *west, *north] = faces;
        if let Some(effect) = &mut entry.floor_effect {
            effect.push = self.map_push(effect.get_push_velocity()).to_array().map(InRange);
        }
    }
}
