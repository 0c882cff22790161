//! Walkability queries against the current map and bodies.

use bevy::prelude::*;

use super::context::BotContext;
use crate::{
    grid::{Cell, Square, Tile},
    sim::{Occupant, VerticalSpan},
};

/// Maximum distance in cells between collision samples along a segment.
const MAX_SAMPLE_SPACING: f32 = 0.2;
/// Increase of a segment's margin per cell travelled, so that it can start next to an obstacle.
const MARGIN_GROWTH_RATE: f32 = 0.17;

impl BotContext<'_> {
    /// Returns whether `cell` is open floor or a door that the player can open.
    pub fn is_cell_open(&self, cell: Cell) -> bool {
        match self.map.tile(cell) {
            Tile::Open => true,
            Tile::Door(_) => self.get_door(cell).is_some_and(|door| {
                !door.is_held_shut()
                    && door.key.as_ref().is_none_or(|key| self.avatar.player.keys.contains(key))
            }),
            _ => false,
        }
    }

    /// Returns whether the bot enters `cell` only if its route requires that.
    fn is_avoided(&self, cell: Cell) -> bool {
        self.index.is_trigger_cell(cell) || self.get_floor_damage(cell) > 0
    }

    pub fn is_static(&self, occupant: &Occupant) -> bool {
        self.index.obstacles.contains(&occupant.entity)
    }

    /// Returns a solid body that satisfies `predicate` and would block the player in `area`.
    pub fn find_obstacle(
        &self,
        area: Square,
        predicate: impl Fn(&Occupant) -> bool,
    ) -> Option<Entity> {
        let mut found = None;
        self.crowd.any_within(area, |other| {
            let bottom = self.map.get_clearance_under(self.agent.get_bounds_at(area.centre)).floor;
            let span = VerticalSpan { bottom, top: bottom + self.agent.mobility.height };
            let is_blocking = self.agent.is_solid && other.solid && other.span.overlaps(span);
            found = (is_blocking && other.entity != self.avatar.entity && predicate(other))
                .then_some(other.entity);
            found.is_some()
        });
        found
    }

    /// Returns whether the player can walk straight from `from` to `to` and back, keeping `margin`
    /// cells from walls, static bodies and portals. Openable doors and moving actors are ignored.
    pub fn is_passable(&self, from: Vec2, to: Vec2, margin: f32) -> bool {
        let end_cells = [Cell::at(from), Cell::at(to)];
        let is_portal = |cell| self.index.portals.contains_key(&cell);
        let is_allowed =
            |cell| self.is_cell_open(cell) && (!self.is_avoided(cell) || end_cells.contains(&cell));
        // A portal triggers only when it is entered, so a route may have to leave it and return.
        let stays_in_portal = end_cells[0] == end_cells[1] && is_portal(end_cells[0]);
        !stays_in_portal
            && self.is_walk_reversible(from, to)
            && sample_segment(from, to, margin).all(|(point, distance)| {
                let bounds = self.get_bounds_at(point, margin.min(distance * MARGIN_GROWTH_RATE));
                bounds.cells().all(is_allowed)
                    && self.find_obstacle(bounds, |other| self.is_static(other)).is_none()
            })
    }

    /// Returns whether the player can currently move by `step` without colliding, falling or
    /// entering a portal.
    pub fn can_move_by(&self, step: Vec2) -> bool {
        let end = self.position + step;
        self.is_walk_reversible(self.position, end)
            && sample_segment(self.position, end, MAX_SAMPLE_SPACING).all(|(point, _)| {
                let (bounds, cell) = (self.get_bounds_at(point, 0.0), Cell::at(point));
                self.map.fits(bounds)
                    && (cell == self.avatar.pose.cell() || !self.is_avoided(cell))
                    && self.find_obstacle(bounds, |_| true).is_none()
            })
    }

    /// Returns whether the heights allow a walk from `from` to `to` in both directions, on which the
    /// player's centre is never beyond the edge of a ledge.
    fn is_walk_reversible(&self, from: Vec2, to: Vec2) -> bool {
        if !self.map.has_heights() {
            return true;
        }
        let get_clearance = |point| self.map.get_clearance_under(self.agent.get_bounds_at(point));
        let (mobility, mut previous) = (self.agent.mobility, get_clearance(from));
        sample_segment(from, to, MAX_SAMPLE_SPACING).all(|(point, _)| {
            let current = get_clearance(point);
            let previous = std::mem::replace(&mut previous, current);
            mobility.can_enter(previous.floor, current)
                && mobility.can_enter(current.floor, previous)
                && mobility.can_enter(self.map.get_floor_height(Cell::at(point)), current)
        })
    }
}

/// Returns sample points at most `spacing` apart after `from`, up to and including `to`, each with
/// its distance from `from`.
fn sample_segment(from: Vec2, to: Vec2, spacing: f32) -> impl Iterator<Item = (Vec2, f32)> {
    let length = from.distance(to);
    let sample_count = (length / spacing) as u32 + 1;
    (1..=sample_count).map(move |sample| {
        let fraction = sample as f32 / sample_count as f32;
        (from.lerp(to, fraction), length * fraction)
    })
}
