//! The vertical motion of flying bodies.

use bevy::prelude::*;

use crate::{
    content::units::TICK_RATE,
    grid::{Cell, Heights, Square, Terrain, Tile},
    sim::{Body, Elevation, Map, Phase, Player, Pose, Senses, SimApp},
};

/// Speed at which a flying body climbs and descends, in cells per second.
const VERTICAL_SPEED: f32 = 2.5;
/// Distance ahead of a flying body at which it starts to climb over a step, in cells.
const LOOKAHEAD_DISTANCE: f32 = 0.4;

pub(super) fn plugin(app: &mut App) {
    app.add_rules(Phase::Move, update_flight_heights);
}

/// Moves each flying body towards its hover height above the floor, or above the player's feet if
/// it sees the player and that is higher.
fn update_flight_heights(
    mut actors: Query<(&Pose, &Body, &mut Elevation, Option<&Senses>, Has<Player>)>,
    map: Res<Map>,
) {
    let player_height = actors.iter().find(|row| row.4).map_or(0.0, |row| row.2.height);
    for (pose, body, mut elevation, senses, _) in &mut actors {
        let Some(hover_height) = body.hover.filter(|_| elevation.velocity.is_none()) else {
            continue;
        };
        let current = map.get_clearance_under(body.square(pose));
        let clearance = find_clearance_ahead(&map, body.square(pose), body, current);
        let base_height = match senses {
            Some(senses) if senses.sees_player => clearance.floor.max(player_height),
            _ => clearance.floor,
        };
        let target_height = (base_height + *hover_height)
            .min(clearance.ceiling - *body.height)
            .max(clearance.floor);
        let max_change = VERTICAL_SPEED / TICK_RATE as f32;
        let height =
            target_height.clamp(elevation.height - max_change, elevation.height + max_change);
        let next = Elevation { height, ..*elevation };
        elevation.set_if_neq(next);
    }
}

/// Returns the part of the `current` clearance through which `body`, at `bounds`, can continue in
/// the direction of its step.
fn find_clearance_ahead(map: &Terrain, bounds: Square, body: &Body, current: Heights) -> Heights {
    let direction = body.step.normalize_or_zero();
    let swept_bounds = Square { centre: bounds.centre + direction * LOOKAHEAD_DISTANCE, ..bounds };
    let leading_cell = Cell::at(swept_bounds.centre + direction * bounds.half);
    // The box may touch cells beside an opening, in which case the cell straight ahead decides.
    let candidates = [
        map.fits(swept_bounds).then(|| map.get_clearance_under(swept_bounds)),
        (map.tile(leading_cell) != Tile::Wall).then(|| map.get_clearance(leading_cell)),
    ];
    (candidates.into_iter().flatten())
        .map(|ahead| ahead.intersect(current))
        .find(|clearance| clearance.has_headroom(*body.height))
        .unwrap_or(current)
}
