//! Copies, moves, rotates and clears rectangles, with their areas and actors.

use std::collections::BTreeMap;

use glam::UVec2;

use super::{PlaneValue, get_position, transform::Transform};
use crate::{
    editor::{
        document::{CellType, Edit, EditResult, LevelModel},
        rect::{CellRect, translate_cell},
    },
    grid::Cell,
};

/// A rectangle of a snapshot of a level, which may be another level than the one being edited.
#[derive(Clone)]
pub struct Clip {
    pub source: LevelModel,
    pub rect: CellRect,
    pub quarter_turn_count: u8,
}

impl Clip {
    pub fn new(source: &LevelModel, rect: CellRect) -> Self {
        Self { source: source.clone(), rect, quarter_turn_count: 0 }
    }

    /// Returns the size after rotation.
    pub fn get_size(&self) -> UVec2 {
        self.to_transform(Cell::default()).get_destination().get_size()
    }

    fn to_transform(&self, corner: Cell) -> Transform {
        Transform { source: self.rect, quarter_turn_count: self.quarter_turn_count, corner }
    }

    /// Iterates over the source and destination of each cell for a paste at `corner`. Outside cells
    /// are transparent.
    pub fn iter_cell_pairs(&self, corner: Cell) -> impl Iterator<Item = (Cell, Cell)> {
        let transform = self.to_transform(corner);
        let cells = self.rect.iter_cells().filter(|&it| !self.source.get_cell_entry(it).outside);
        cells.map(move |cell| (cell, transform.map_cell(cell)))
    }

    fn list_area_indices(&self) -> Vec<usize> {
        let areas = self.source.definitions.iter_areas();
        areas
            .filter(|(_, it)| self.rect.contains_rect(CellRect::from_area(it)))
            .map(|it| it.0)
            .collect()
    }

    fn list_actor_indices(&self) -> Vec<usize> {
        let actors = self.source.definitions.iter_actors();
        let is_inside = |at| self.rect.contains_cell(Cell::at(get_position(at)));
        actors.filter(|(_, actor)| is_inside(actor.at)).map(|(index, _)| index).collect()
    }
}

impl Edit {
    /// Adds a copy of `clip`, without any start, at `corner`. Returns the cells that it covers.
    pub fn paste_clip(&mut self, clip: &Clip, corner: Cell) -> EditResult<CellRect> {
        let shift = self.grow_map(CellRect::from_size(corner, clip.get_size()))?;
        let transform = clip.to_transform(translate_cell(corner, shift));
        let definitions = &clip.source.definitions;
        for index in clip.list_area_indices() {
            let mut area = definitions.clone_element("areas", index);
            transform.map_area(&mut area);
            self.push_element("areas", area);
        }
        self.stamp_cells(clip, transform, false);
        for index in clip.list_actor_indices() {
            let mut actor = definitions.clone_element("actors", index);
            transform.map_placement(&mut actor, &clip.source);
            self.push_element("actors", actor);
        }
        self.remove_buried_actors(transform.get_destination());
        Ok(transform.get_destination())
    }

    /// Turns the contents of `rect` and moves them to `corner`. Returns the cells that they cover.
    pub fn move_region(
        &mut self,
        rect: CellRect,
        quarter_turn_count: u8,
        corner: Cell,
    ) -> EditResult<CellRect> {
        let destination = Transform { source: rect, quarter_turn_count, corner }.get_destination();
        let shift = self.grow_map(destination)?;
        let clip = Clip { quarter_turn_count, ..Clip::new(&self.model, rect.translate(shift)) };
        let transform = clip.to_transform(translate_cell(corner, shift));
        self.vacate_cells(clip.rect, destination.translate(shift));
        for index in clip.list_area_indices() {
            self.modify_element("areas", index, |area| transform.map_area(area));
        }
        for index in clip.list_actor_indices() {
            self.modify_element("actors", index, |it| transform.map_placement(it, &clip.source));
        }
        let start = clip.source.definitions.settings.start.as_ref();
        if start.is_some_and(|start| clip.rect.contains_cell(Cell::at(get_position(start.at)))) {
            self.transform_start(transform);
        }
        self.stamp_cells(&clip, transform, true);
        self.remove_buried_actors(transform.get_destination());
        Ok(transform.get_destination())
    }

    /// Removes the contents of `rect`, with the areas and actors that lie within it.
    pub fn clear_region(&mut self, rect: CellRect) {
        for index in Clip::new(&self.model, rect).list_area_indices().into_iter().rev() {
            self.set_element("areas", index, None);
        }
        self.remove_actors(|cell| rect.contains_cell(cell));
        let entry = self.model.get_cell_entry(rect.min);
        match rect.is_single_cell() && (entry.actor.is_some() || entry.start) {
            true => self.modify_cells(&[rect.min], |entry| {
                let heights = (entry.floor_height, entry.ceiling_height);
                *entry = CellType::Floor.create_entry();
                (entry.floor_height, entry.ceiling_height) = heights;
            }),
            false => self.vacate_cells(rect, rect),
        }
    }

    /// Fills `rect` with what surrounds it: its most frequent kind of neighbour. A single door or
    /// switch is replaced by a wall beside it.
    fn vacate_cells(&mut self, rect: CellRect, destination: CellRect) {
        let mut counts = BTreeMap::<char, usize>::new();
        let plain_floor = self.intern_entry(&CellType::Floor.create_entry());
        let is_surrounding = |cell: &Cell| destination == rect || !destination.contains_cell(*cell);
        for cell in rect.expand(1).iter_border().filter(is_surrounding) {
            let entry = self.model.get_cell_entry(cell);
            let symbol = match CellType::from_entry(entry) {
                CellType::Outside => ' ',
                CellType::Wall if entry.tag.is_none() => self.model.get_symbol(cell),
                _ => plain_floor,
            };
            *counts.entry(symbol).or_default() += 1;
        }
        let entry = self.model.get_cell_entry(rect.min);
        let is_fixture = rect.is_single_cell()
            && CellType::from_entry(entry) != CellType::Floor
            && (entry.wall.is_none() || entry.tag.is_some());
        let get_priority = |&(symbol, count): &(char, usize)| {
            (is_fixture && self.model.get_entry(symbol).wall.is_some(), count)
        };
        let symbol = counts.into_iter().max_by_key(get_priority).map_or(' ', |(symbol, _)| symbol);
        rect.iter_cells().for_each(|cell| self.set_symbol(cell, symbol));
    }

    /// Writes the symbols of `clip`, and then gives each cell the planes that it had in the source.
    fn stamp_cells(&mut self, clip: &Clip, transform: Transform, should_keep_start: bool) {
        let mut new_symbols = BTreeMap::new();
        for (from, to) in clip.iter_cell_pairs(transform.corner) {
            let symbol = clip.source.get_symbol(from);
            let new_symbol = *new_symbols.entry(symbol).or_insert_with(|| {
                let mut entry = clip.source.get_entry(symbol).clone();
                transform.map_entry(&mut entry, &clip.source);
                if entry.start && !should_keep_start {
                    (entry.start, entry.facing) = (false, None);
                }
                if *self.model.get_entry(symbol) == entry {
                    symbol
                } else {
                    self.intern_entry(&entry)
                }
            });
            self.set_symbol(to, new_symbol);
        }

        let source_planes = clip.source.resolve_planes(clip.rect);
        let planes = self.model.resolve_planes(transform.get_destination());
        let mut corrections: Vec<(PlaneValue, Vec<Cell>)> = Vec::new();
        for (from, to) in clip.iter_cell_pairs(transform.corner) {
            let (expected, actual) = (source_planes.get_resolved(from), planes.get_resolved(to));
            // Indoors, the planes of a wall are invisible.
            let is_hidden = clip.source.get_cell_type(from).is_solid() && !expected.is_sky();
            if is_hidden || expected == actual {
                continue;
            }
            for value in PlaneValue::list_values(&expected) {
                match corrections.iter_mut().find(|(other, _)| *other == value) {
                    _ if value.is_in_planes(&actual) => {}
                    Some((_, cells)) => cells.push(to),
                    None => corrections.push((value, vec![to])),
                }
            }
        }
        corrections.iter().for_each(|(value, cells)| self.set_plane(cells, value));
    }

    fn remove_buried_actors(&mut self, rect: CellRect) {
        let model = self.model.clone();
        self.remove_actors(|it| {
            rect.contains_cell(it) && model.get_cell_type(it) != CellType::Floor
        });
    }
}
