//! A spatial index of bodies, which avoids all-pairs collision tests.

use bevy::prelude::*;

use crate::{
    grid::{Cell, Grid, Square},
    sim::{Body, BodyExtent, Id, Phase, Pose, SimApp, VerticalSpan},
};

const NULL_INDEX: u32 = u32::MAX;

pub(super) fn plugin(app: &mut App) {
    app.add_rules(Phase::Begin, index_bodies);
}

/// A body's entry in the [`Crowd`] spatial index.
#[derive(Clone, Copy, Debug)]
pub struct Occupant {
    /// The entity that owns the body.
    pub entity: Entity,
    /// The stable id. Iteration order is unspecified, so use this to break ties.
    pub id: Id,
    /// The bounding box.
    pub square: Square,
    /// The vertical extent.
    pub span: VerticalSpan,
    /// Whether the body blocks other bodies.
    pub solid: bool,
    /// Whether the body is static.
    pub fixed: bool,
    /// Index of the next entry in the same cell's linked list.
    next: u32,
}

/// A uniform-grid spatial index of all bodies, keyed by the cell that contains each centre.
#[derive(Resource)]
#[doc(alias = "spatial hash")]
pub struct Crowd {
    heads: Grid<u32>,
    occupants: Vec<Occupant>,
}

impl Crowd {
    pub(in crate::sim) fn new(width: u32, height: u32) -> Self {
        Self { heads: Grid::filled(width, height, NULL_INDEX), occupants: Vec::new() }
    }

    /// Returns the bodies that overlap `area`, sorted by id.
    #[doc(alias = "query_overlaps")]
    pub fn within(&self, area: Square) -> Vec<Occupant> {
        let mut found = Vec::new();
        self.any_within(area, |occupant| {
            found.push(*occupant);
            false
        });
        found.sort_unstable_by_key(|occupant| occupant.id);
        found
    }

    /// Returns whether any body that overlaps `area` satisfies `predicate`.
    #[inline]
    pub fn any_within(&self, area: Square, mut predicate: impl FnMut(&Occupant) -> bool) -> bool {
        let search_radius = area.half + Body::MAX_WIDTH / 2.0;
        let (min_cell, max_cell) =
            (Cell::at(area.centre - search_radius), Cell::at(area.centre + search_radius));
        for y in min_cell.y.max(0)..=max_cell.y.min(self.heads.height() as i32 - 1) {
            for x in min_cell.x.max(0)..=max_cell.x.min(self.heads.width() as i32 - 1) {
                let mut index = self.heads[Cell::new(x, y)];
                while let Some(occupant) = self.occupants.get(index as usize) {
                    if occupant.square.overlaps(area) && predicate(occupant) {
                        return true;
                    }
                    index = occupant.next;
                }
            }
        }
        false
    }

    /// Returns whether any solid body overlaps `cell`.
    pub fn is_occupied(&self, cell: Cell) -> bool {
        let area = Square { half: 0.51, ..Square::of(cell) };
        self.any_within(area, |other| other.solid && other.square.cells().any(|c| c == cell))
    }

    /// Moves the body with `id` from `from` to `to`, and upwards by `rise` cells.
    pub(super) fn update_position(&mut self, id: Id, from: Vec2, to: Vec2, rise: f32) {
        let Some(&(mut index)) = self.heads.get(Cell::at(from)) else { return };
        let mut previous = NULL_INDEX;
        while self.occupants.get(index as usize).is_some_and(|occupant| occupant.id != id) {
            (previous, index) = (index, self.occupants[index as usize].next);
        }
        let Some(occupant) = self.occupants.get_mut(index as usize) else { return };
        occupant.square.centre = to;
        occupant.span.bottom += rise;
        occupant.span.top += rise;
        if Cell::at(from) != Cell::at(to) {
            let next_index = occupant.next;
            match self.occupants.get_mut(previous as usize) {
                Some(previous) => previous.next = next_index,
                None => self.heads[Cell::at(from)] = next_index,
            }
            self.link_into_cell(index);
        }
    }

    fn link_into_cell(&mut self, index: u32) {
        let occupant = &mut self.occupants[index as usize];
        if let Some(head) = self.heads.get_mut(Cell::at(occupant.square.centre)) {
            occupant.next = std::mem::replace(head, index);
        }
    }
}

fn index_bodies(crowd: ResMut<Crowd>, bodies: Query<(Entity, &Id, &Pose, BodyExtent)>) {
    let crowd = crowd.into_inner();
    for occupant in crowd.occupants.drain(..) {
        if let Some(head) = crowd.heads.get_mut(Cell::at(occupant.square.centre)) {
            *head = NULL_INDEX;
        }
    }
    for (entity, &id, pose, extent) in &bodies {
        let (body, span) = (extent.body, extent.get_span());
        let (square, solid, fixed) = (body.square(pose), body.solid, body.fixed);
        crowd.occupants.push(Occupant { entity, id, square, span, solid, fixed, next: NULL_INDEX });
        crowd.link_into_cell(crowd.occupants.len() as u32 - 1);
    }
}
