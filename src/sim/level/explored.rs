//! The set of cells that the player has seen, for the automap. It is simulation state, so saves
//! include it.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    grid::{Cell, Crossing, Pitch, RayWalk},
    sim::{Map, Phase, PlayerLocator, SimApp, Tick},
};

/// Rays cast per tick, which is enough to cover the view within 0.5 s.
const RAYS_PER_TICK: u32 = 4;
/// Maximum ray length, in cells.
const MAX_RAY_DISTANCE: f32 = 24.0;

pub(super) fn plugin(app: &mut App) {
    app.register_resource::<Explored>("explored")
        .add_rules(Phase::Aftermath, update_explored_cells);
}

/// A bit set of the cells that the player has seen.
#[derive(Resource, Default, Serialize, Deserialize)]
pub struct Explored {
    width: u32,
    #[serde(with = "serde_bytes")]
    bits: Vec<u8>,
}

impl Explored {
    /// Returns whether the player has seen `cell`.
    pub fn contains(&self, cell: Cell) -> bool {
        self.locate_bit(cell).is_some_and(|(byte, mask)| self.bits[byte] & mask != 0)
    }

    fn locate_bit(&self, cell: Cell) -> Option<(usize, u8)> {
        let x = u32::try_from(cell.x).ok().filter(|&x| x < self.width)?;
        let index = usize::try_from(cell.y).ok()? * self.width as usize + x as usize;
        (index / 8 < self.bits.len()).then_some((index / 8, 1 << (index % 8)))
    }
}

fn update_explored_cells(
    mut explored: ResMut<Explored>,
    player: PlayerLocator,
    map: Res<Map>,
    now: Res<Tick>,
) {
    let Some(location) = player.get_location() else { return };
    let (pose, eye) = (location.pose, location.get_eye_position());
    if explored.width == 0 {
        let bits = vec![0; map.tiles().values().len().div_ceil(8)];
        *explored = Explored { width: map.tiles().width(), bits };
    }
    let mut mark_explored = |cell: Cell| {
        if let Some((byte, mask)) = explored.locate_bit(cell).filter(|_| !explored.contains(cell)) {
            explored.bits[byte] |= mask;
        }
    };
    pose.cell().neighbours().into_iter().chain([pose.cell()]).for_each(&mut mark_explored);
    for ray in 0..RAYS_PER_TICK {
        // Golden-ratio increments distribute the angles evenly. Even rays cover 360°, odd rays the
        // forward 90°.
        let angle_sample =
            now.0.wrapping_mul(RAYS_PER_TICK).wrapping_add(ray).wrapping_mul(40_503) as i16;
        let offset = if ray % 2 == 0 { angle_sample } else { angle_sample / 4 };
        let direction = pose.angle.turned(offset).direction();
        let hit_distance = map
            .cast(pose.position, direction, MAX_RAY_DISTANCE, |_| {})
            .map_or(MAX_RAY_DISTANCE, |hit| hit.distance);
        // The range of slopes that no floor or ceiling has occluded.
        let (mut min_slope, mut max_slope) = (f32::NEG_INFINITY, Pitch::MAX.get_slope());
        let mut previous_cell = pose.cell();
        for Crossing { cell, distance, .. } in
            RayWalk::new(pose.position, direction).within(hit_distance)
        {
            mark_explored(cell);
            if map.has_heights() {
                let opening = map.get_clearance(previous_cell).intersect(map.get_clearance(cell));
                min_slope = min_slope.max((opening.floor - eye.z) / distance);
                max_slope = max_slope.min((opening.ceiling - eye.z) / distance);
                if min_slope >= max_slope {
                    break;
                }
            }
            previous_cell = cell;
        }
    }
}
