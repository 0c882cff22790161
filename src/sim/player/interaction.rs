//! The Use action.

use bevy::prelude::*;

use crate::{
    grid::{Cell, EYE_HEIGHT, ImpactSurface, RayWalk, Side, Terrain, Tile},
    sim::{Controls, Map, Phase, Player, Pose, SimApp, Stage, is_playing},
};

/// The height difference, in cells, at which a door's floor is too far from the player's to open it.
pub(crate) const VERTICAL_REACH: f32 = 1.0;

pub(super) fn plugin(app: &mut App) {
    app.add_tick_event::<Used>().add_rules(Phase::Steer, handle_use_input.run_if(is_playing));
}

/// Sent when the player presses Use on a wall, door, grate or push-wall in range.
#[derive(Event, Clone, Copy, Debug)]
pub struct Used {
    /// The target cell.
    pub cell: Cell,
    /// The face of `cell` that is towards the player.
    pub face: Side,
}

impl Used {
    /// Returns the Use target for an actor at `pose`, within `max_distance` cells.
    #[doc(alias = "find_target")]
    pub fn by(pose: Pose, map: &Terrain, max_distance: f32) -> Option<Self> {
        // Test cells rather than surfaces; otherwise an open door could not be closed.
        let direction = pose.angle.direction();
        let crossing = RayWalk::new(pose.position, direction)
            .within(max_distance)
            .find(|crossing| map.tile(crossing.cell) != Tile::Open)?;
        let floor = map.get_floor_height(pose.cell());
        let eye = pose.position.extend(floor + EYE_HEIGHT);
        let is_occluded =
            map.cast_3d(eye, direction.extend(0.0), crossing.distance).is_some_and(|impact| {
                impact.surface != ImpactSurface::Wall && impact.distance < crossing.distance
            });
        // A wall has no floor of its own, so it is within reach at every height.
        let is_within_reach = map.tile(crossing.cell) == Tile::Wall
            || (map.get_floor_height(crossing.cell) - floor).abs() < VERTICAL_REACH;
        (is_within_reach && !is_occluded)
            .then_some(Self { cell: crossing.cell, face: crossing.face })
    }
}

fn handle_use_input(
    player: Query<&Pose, With<Player>>,
    (controls, map, stage): (Controls, Res<Map>, Res<Stage>),
    mut uses: EventWriter<Used>,
) {
    let Some(pose) = player.get_single().ok().filter(|_| controls.interact) else { return };
    uses.send_batch(Used::by(*pose, &map, *stage.content.rules.use_reach));
}
