//! Grows and crops the map.

use glam::IVec2;
use toml::Value;

use super::transform::Transform;
use crate::{
    content::limits::MAP_SIDE,
    editor::{
        document::{Edit, EditResult},
        rect::{CellRect, to_vector, translate_cell},
    },
    grid::{Cell, Grid},
};

impl Edit {
    /// Grows the map until it contains `rect`, and returns the displacement of every cell.
    pub fn grow_map(&mut self, rect: CellRect) -> EditResult<IVec2> {
        let bounds = self.model.get_bounds();
        if bounds.contains_rect(rect) {
            return Ok(IVec2::ZERO);
        }
        let bounds = if self.model.symbols.width() == 0 { rect } else { bounds.union(rect) };
        self.set_bounds(bounds).map(|()| -to_vector(bounds.min))
    }

    /// Makes `bounds` the map. What lies beyond it is removed, and new cells are outside.
    pub fn resize_map(&mut self, bounds: CellRect) -> EditResult {
        self.set_bounds(bounds)?;
        let bounds = self.model.get_bounds();
        let is_blank =
            |first: Cell| first.through(bounds.max).all(|it| self.model.get_symbol(it) == ' ');
        if is_blank(Cell::new(0, bounds.max.y)) || is_blank(Cell::new(bounds.max.x, 0)) {
            self.set_anchor(bounds.max);
        }
        Ok(())
    }

    fn set_bounds(&mut self, bounds: CellRect) -> EditResult {
        let size = bounds.get_size();
        if bounds.intersect(bounds).is_none() || size.max_element() > MAP_SIDE {
            return Err(format!("A map has from 1×1 to {MAP_SIDE}×{MAP_SIDE} cells"));
        }
        let old_bounds = self.model.get_bounds();
        let moved_anchors = [(old_bounds.min, bounds.min), (old_bounds.max, bounds.max)];
        for (old_corner, new_corner) in moved_anchors {
            let is_growing = bounds.contains_rect(old_bounds);
            // Growth along one axis must not cancel an earlier resize along the other.
            let is_obsolete = !is_growing
                || old_corner == old_bounds.min
                || old_corner.x != new_corner.x && old_corner.y != new_corner.y;
            if is_obsolete && self.model.get_cell_entry(old_corner).outside {
                self.set_symbol(old_corner, ' ');
            }
        }
        self.remove_actors(|cell| old_bounds.contains_cell(cell) && !bounds.contains_cell(cell));
        let areas = self.model.definitions.iter_areas().rev();
        let cropped_areas = areas.filter(|(_, area)| {
            let rect = CellRect::from_area(area);
            rect.intersect(old_bounds).is_some() && rect.intersect(bounds).is_none()
        });
        for index in cropped_areas.map(|(index, _)| index).collect::<Vec<_>>() {
            self.set_element("areas", index, None);
        }
        let offset = to_vector(bounds.min);
        let get_symbol = |cell| self.model.get_symbol(translate_cell(cell, offset));
        self.set_symbols(Grid::from_fn(size.x, size.y, get_symbol));
        if offset != IVec2::ZERO {
            self.shift_definitions(-offset);
        }
        Ok(())
    }

    fn shift_definitions(&mut self, shift: IVec2) {
        self.origin_shift += shift;
        let (transform, model) = (Transform::from_offset(shift), self.model.clone());
        let definitions = &model.definitions;
        for (index, _) in definitions.iter_areas() {
            self.modify_element("areas", index, |area| transform.map_area(area));
        }
        for (index, _) in definitions.iter_actors() {
            self.modify_element("actors", index, |actor| transform.map_placement(actor, &model));
        }
        for (index, trigger) in definitions.get_elements("triggers").iter().enumerate() {
            if trigger.is_table() {
                self.modify_element("triggers", index, |trigger| transform.map_patrols(trigger));
            }
        }
        for (&symbol, entry) in definitions.legend.iter().filter(|(_, it)| !it.with.is_empty()) {
            let mut entry = entry.clone();
            transform.map_entry(&mut entry, &model);
            self.set_legend_entry(symbol, entry);
        }
        self.transform_start(transform);
    }

    /// Transforms the `start` key, if the level has one.
    pub(super) fn transform_start(&mut self, transform: Transform) {
        if let Some(Value::Table(mut start)) = self.model.definitions.table.get("start").cloned() {
            transform.map_placement(&mut start, &self.model);
            self.set_setting("start", Some(start.into()));
        }
    }
}
