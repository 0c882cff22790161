//! Moving floors and ceilings. Standing bodies follow their floor by the rules of elevation.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{ScriptState, execution::ActionExecutor, get_damage_pulse};
use crate::{
    content::{
        PlaneMove,
        units::{Height, Points, Speed},
    },
    diagnostic::InRange,
    grid::{Cell, Heights, Square, Terrain, Tile},
    sim::{Body, Crowd, Damage, DamageCause, DamageSource, Id, Map, Occupant, Sound, Tick},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Plane {
    Floor,
    Ceiling,
}

/// The floors and ceilings that have moved or are moving.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct PlaneState {
    /// The floor and ceiling of each cell that has moved, since snapshots do not store terrain.
    heights: BTreeMap<Cell, (Height, Height)>,
    /// Oldest first. Each plane of a cell is in at most one.
    motions: Vec<Motion>,
}

/// Planes that move together, and that all pause while a body blocks one of them.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Motion {
    plane: Plane,
    target_height: Height,
    speed: Speed,
    crush_damage: Points,
    /// The cells that have yet to arrive, sorted.
    cells: Vec<Cell>,
}

impl PlaneState {
    pub fn has_motions(&self) -> bool {
        !self.motions.is_empty()
    }

    pub fn is_moving(&self, cell: Cell) -> bool {
        self.motions.iter().any(|motion| motion.cells.binary_search(&cell).is_ok())
    }

    pub fn apply_heights(&self, map: &mut Terrain) {
        for (&cell, &(floor, ceiling)) in &self.heights {
            map.set_heights(cell, Heights { floor: *floor, ceiling: *ceiling });
        }
    }
}

impl ActionExecutor<'_> {
    /// Starts `movement`, which replaces any earlier one of the same planes.
    pub(super) fn start_motion(&mut self, plane: Plane, movement: &PlaneMove) {
        let (targets, map) =
            (self.level.script.get_targets(&movement.tag), self.world.resource::<Map>());
        let cells =
            targets.cells.iter().copied().filter(|&it| map.tile(it) != Tile::Wall).collect();
        let PlaneMove { to: target_height, speed, crush: crush_damage, .. } = *movement;
        let motion = Motion { plane, target_height, speed, crush_damage, cells };
        let moving_cell = motion
            .cells
            .iter()
            .find(|&&it| motion.get_next_heights(map, it) != map.get_heights(it));
        self.world.send_event_batch(moving_cell.map(|cell| Sound::at("lift", cell.centre())));
        let motions = &mut self.get_state_mut().into_inner().planes.motions;
        for other in motions.iter_mut().filter(|other| other.plane == plane) {
            other.cells.retain(|&cell| !targets.contains_cell(cell));
        }
        motions.push(motion);
    }
}

impl Motion {
    /// Returns the heights of `cell` after one tick of this motion.
    fn get_next_heights(&self, map: &Terrain, cell: Cell) -> Heights {
        let (heights, step) = (map.get_heights(cell), self.speed.per_tick());
        let approach_target = |height: f32| self.target_height.clamp(height - step, height + step);
        match self.plane {
            Plane::Floor => {
                let floor = approach_target(heights.floor).min(map.get_clearance(cell).ceiling);
                Heights { floor, ceiling: heights.ceiling.max(floor) }
            }
            Plane::Ceiling => {
                Heights { ceiling: approach_target(heights.ceiling).max(heights.floor), ..heights }
            }
        }
    }

    /// Returns whether one tick of this motion would leave a body of `height` at `square` without
    /// headroom, and with less than it has now.
    fn would_crush(&self, map: &Terrain, square: Square, height: f32) -> bool {
        let current = map.get_clearance_under(square);
        let get_next_clearance = |cell: Cell| match self.cells.binary_search(&cell) {
            Ok(_) if map.is_sky(cell) => {
                Heights { ceiling: f32::INFINITY, ..self.get_next_heights(map, cell) }
            }
            Ok(_) => self.get_next_heights(map, cell),
            Err(_) => map.get_clearance(cell),
        };
        let cells =
            Cell::at(square.centre - square.half).through(Cell::at(square.centre + square.half));
        let next = cells.map(get_next_clearance).reduce(Heights::intersect).unwrap_or(current);
        !next.has_headroom(height) && next.ceiling - next.floor < current.ceiling - current.floor
    }

    fn find_blockers(
        &self,
        map: &Terrain,
        crowd: &Crowd,
        bodies: &Query<&Body>,
    ) -> BTreeMap<Id, Occupant> {
        let mut blockers = BTreeMap::new();
        for &cell in &self.cells {
            // The margin includes bodies that only touch the cell.
            crowd.any_within(Square { half: 0.51, ..Square::of(cell) }, |occupant| {
                let is_crushed = |body: &Body| self.would_crush(map, occupant.square, *body.height);
                if occupant.solid && bodies.get(occupant.entity).is_ok_and(is_crushed) {
                    blockers.insert(occupant.id, *occupant);
                }
                false
            });
        }
        blockers
    }
}

pub(super) fn move_planes(
    mut states: Query<&mut ScriptState>,
    bodies: Query<&Body>,
    (mut map, crowd, now): (ResMut<Map>, Res<Crowd>, Res<Tick>),
    (mut damage, mut sources): (EventWriter<Damage>, EventWriter<DamageSource>),
) {
    let Some(state) = states.iter_mut().find(|state| !state.planes.motions.is_empty()) else {
        return;
    };
    let PlaneState { heights, motions } = &mut state.into_inner().planes;
    for motion in motions.iter_mut() {
        let blockers = motion.find_blockers(&map, &crowd, &bodies);
        if !blockers.is_empty() {
            if let Some(amount) = get_damage_pulse(*motion.crush_damage, *now) {
                damage.send_batch(blockers.values().map(|blocker| Damage {
                    target: blocker.entity,
                    amount,
                    from: blocker.square.centre,
                    at: None,
                }));
                sources.send_batch(blockers.values().map(|blocker| DamageSource {
                    position: blocker.square.centre,
                    cause: DamageCause::Crusher,
                }));
            }
            continue;
        }
        let mut cells = std::mem::take(&mut motion.cells);
        cells.retain(|&cell| {
            let next = motion.get_next_heights(&map, cell);
            let has_moved = next != map.get_heights(cell);
            if has_moved {
                map.set_heights(cell, next);
                heights.insert(cell, (InRange(next.floor), InRange(next.ceiling)));
            }
            has_moved
        });
        motion.cells = cells;
    }
    motions.retain(|motion| !motion.cells.is_empty());
}
