//! Moves bodies horizontally: collision with walls, steps, ceilings and other bodies.

use bevy::prelude::*;

use crate::{
    content::units::TICK_RATE,
    grid::{HEIGHT_TOLERANCE, Heights, Mobility, Square, Terrain},
    sim::{
        Activity, Body, Cheats, Crowd, Doing, Elevation, Id, Map, Occupant, Phase, Player, Pose,
        SimApp, Stage, Tick, VerticalSpan, in_order,
    },
};

/// Ticks without movement after which an actor ignores collisions with other actors, to prevent
/// deadlock.
const STUCK_TIMEOUT_TICKS: u32 = TICK_RATE;
/// Distance from the player, in cells, within which stuck actors still collide with each other.
const MELEE_DISTANCE: f32 = 2.5;

pub(super) fn plugin(app: &mut App) {
    app.add_rules(Phase::Move, move_bodies);
}

type MovingBodyData = (
    (Entity, &'static Id, &'static mut Pose, Option<&'static mut Elevation>),
    (&'static mut Body, &'static mut Activity),
);

fn move_bodies(
    mut bodies: Query<MovingBodyData>,
    mut crowd: ResMut<Crowd>,
    (map, stage, now, cheats): (Res<Map>, Res<Stage>, Res<Tick>, Res<Cheats>),
    player: Query<Entity, With<Player>>,
) {
    let player = player.get_single().ok();
    let player_position = player.and_then(|entity| Some(bodies.get(entity).ok()?.0.2.position));
    let moving = bodies
        .iter()
        .filter(|(_, (body, activity))| body.step != Vec2::ZERO || activity.doing == Doing::Walk);
    // Sorting whole query rows would copy ten times as many bytes.
    for (id, entity) in in_order(moving.map(|((entity, &id, ..), _)| (id, entity)), |row| &row.0) {
        let Ok(((_, _, mut pose, elevation), (mut body, mut activity))) = bodies.get_mut(entity)
        else {
            continue;
        };
        let is_player = Some(entity) == player;
        let (from, step) = (body.square(&pose), std::mem::take(&mut body.step));
        let ignores_actors = body.stuck > STUCK_TIMEOUT_TICKS
            && !is_player
            && player_position.is_none_or(|player_position| {
                player_position.distance(from.centre) > MELEE_DISTANCE
            });
        let blocks = |other: &Occupant, before: Square, after: Square| {
            let is_ignored = ignores_actors && !other.fixed && Some(other.entity) != player;
            other.square.blocks_move(before, after) && !is_ignored
        };
        let mobility = body.get_mobility(&stage.content.rules);
        let mut current = elevation.as_deref().copied();
        let mut is_crowded = false;
        let to = if is_player && cheats.ghost {
            let size = map.tiles().size().as_vec2();
            (from.centre + step).clamp(Vec2::splat(0.01), size - 0.01)
        } else {
            map.slide(from, step, |before, after| {
                let next = match current
                    .map(|current| step_onto(&map, [before, after], current, mobility))
                {
                    Some(None) => return false,
                    next => next.flatten(),
                };
                let bottom = next.map_or(0.0, |next| next.height);
                let span = VerticalSpan { bottom, top: bottom + mobility.height };
                let is_blocked = body.solid
                    && crowd.any_within(after, |other| {
                        let is_obstacle =
                            other.id != id && other.solid && other.span.overlaps(span);
                        is_crowded |= is_obstacle;
                        is_obstacle && blocks(other, before, after)
                    });
                if !is_blocked {
                    current = next;
                }
                !is_blocked
            })
        };
        let has_moved = to.distance_squared(from.centre) > step.length_squared() / 16.0;
        body.stuck = match step != Vec2::ZERO && (!has_moved || ignores_actors && is_crowded) {
            true => body.stuck.saturating_add(1),
            false => 0,
        };
        if to != from.centre {
            pose.position = to;
            let rise = elevation.zip(current).map_or(0.0, |(mut elevation, current)| {
                let rise = current.height - elevation.height;
                elevation.set_if_neq(current);
                rise
            });
            crowd.update_position(id, from.centre, to, rise);
        }
        let doing = if to == from.centre { Doing::Idle } else { Doing::Walk };
        if !activity.is_busy() && activity.doing != doing {
            *activity = Activity::new(doing, *now, *now);
        }
    }
}

/// Returns the elevation of a body after it moves horizontally from `origin` to `destination`, or
/// `None` if a floor or ceiling is in the way.
#[inline]
fn step_onto(
    map: &Terrain,
    [origin, destination]: [Square; 2],
    mut elevation: Elevation,
    mobility: Mobility,
) -> Option<Elevation> {
    if origin.get_cell_range() == destination.get_cell_range() {
        return Some(elevation);
    }
    let is_airborne = elevation.velocity.is_some() || mobility.step_height.is_infinite();
    if !is_airborne {
        // The floor may have moved, or a rule may have teleported the body, since the last tick.
        elevation.height = map.get_clearance_under(origin).floor;
    }
    let clearance @ Heights { floor, .. } = map.get_clearance_under(destination);
    // An airborne body cannot step up. Otherwise it could run across a pit of one cell.
    let step_height = if is_airborne { 0.0 } else { mobility.step_height };
    if !(Mobility { step_height, ..mobility }).can_enter(elevation.height, clearance) {
        None
    } else if elevation.height - floor <= step_height + HEIGHT_TOLERANCE {
        Some(Elevation { height: floor, ..elevation })
    } else if is_airborne {
        Some(elevation)
    } else {
        Some(Elevation { velocity: Some(0.0), ..elevation })
    }
}
