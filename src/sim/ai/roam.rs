//! Movement components that do not target the player: wandering and patrolling.

use bevy::prelude::*;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::{
    content::{
        Part,
        units::{Cells, Seconds, Speed},
    },
    diagnostic::InRange,
    grid::{Angle, Cell, Square, Tile},
    sim::{Knock, Map, Mover, Phase, Player, Pose, Random, SimApp, Stage, Tick, in_order},
};

/// Headings tried per tick, so that a blocked actor does not visibly spin at a wall.
const MAX_HEADING_ATTEMPTS: usize = 8;

pub(super) fn plugin(app: &mut App) {
    app.register_part::<Wander>().register_part::<Patrol>();
    app.add_rules(Phase::Decide, (update_wander, update_patrol));
}

/// Moves straight, and picks a random heading at random intervals, when blocked, or at a ledge.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Wander {
    /// Movement speed, in cells per second.
    pub speed: Speed,
    /// The minimum and maximum interval between heading changes.
    pub every: [Seconds; 2],
    /// The minimum distance to keep from the player.
    pub shy: Cells,
    turn_at: Tick,
}

impl Default for Wander {
    fn default() -> Self {
        Self {
            speed: InRange(0.8),
            every: [InRange(2.0), InRange(4.0)],
            shy: InRange(0.6),
            turn_at: Tick(0),
        }
    }
}

impl Part for Wander {
    const NAME: &'static str = "wander";
}

/// Moves in straight lines through a loop of waypoints, opening unlocked doors.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Patrol {
    /// The waypoint cells, in order.
    pub points: Vec<Cell>,
    /// Movement speed, in cells per second.
    pub speed: Speed,
    next: usize,
}

impl Default for Patrol {
    fn default() -> Self {
        Self { points: Vec::new(), speed: InRange(1.0), next: 0 }
    }
}

impl Part for Patrol {
    const NAME: &'static str = "patrol";
}

fn update_wander(
    mut actors: Query<(Mover, &mut Wander), Without<Player>>,
    player: Query<&Pose, With<Player>>,
    (map, stage, now, mut random): (Res<Map>, Res<Stage>, Res<Tick>, ResMut<Random>),
) {
    let Ok(player) = player.get_single() else { return };
    let available_actors = actors.iter_mut().filter(|(mover, _)| !mover.activity.is_busy());
    for (mut mover, mut wander) in in_order(available_actors, |row| row.0.id) {
        let bounds = mover.body.square(&mover.pose);
        let mut must_turn = *now >= wander.turn_at || mover.body.stuck > 0;
        for _ in 0..MAX_HEADING_ATTEMPTS {
            if must_turn {
                let [min_ticks, max_ticks] = wander.every.map(Seconds::ticks);
                wander.turn_at = *now + random.random_range(min_ticks..=max_ticks.max(min_ticks));
                mover.pose.angle = Angle(random.random());
            }
            let step = mover.pose.angle.direction() * wander.speed.per_tick();
            let player_distance = (bounds.centre + step).distance(player.position);
            let is_too_close = player_distance < *wander.shy
                && player_distance < bounds.centre.distance(player.position);
            let is_ledge_ahead = map.has_heights() && {
                let ahead = Cell::at(bounds.centre + mover.pose.angle.direction() * bounds.half);
                !map.can_traverse_both_ways(
                    mover.pose.cell(),
                    ahead,
                    mover.body.get_mobility(&stage.content.rules),
                )
            };
            must_turn = is_too_close
                || is_ledge_ahead
                || !map.fits(Square { centre: bounds.centre + step, ..bounds });
            if !must_turn {
                mover.body.step = step;
                break;
            }
        }
    }
}

fn update_patrol(
    mut actors: Query<(Mover, &mut Patrol)>,
    map: Res<Map>,
    mut knocks: EventWriter<Knock>,
) {
    for (mut mover, mut patrol) in actors.iter_mut().filter(|row| !row.1.points.is_empty()) {
        let position = mover.pose.position;
        let offset =
            |patrol: &Patrol| patrol.points[patrol.next % patrol.points.len()].centre() - position;
        if offset(&patrol).length() < patrol.speed.per_tick() {
            patrol.next = (patrol.next % patrol.points.len() + 1) % patrol.points.len();
        }
        let offset = offset(&patrol);
        if offset.length() >= patrol.speed.per_tick() {
            mover.walk(offset, patrol.speed);
            let ahead = Cell::at(position + offset.clamp_length_max(1.0));
            knocks.send_batch(matches!(map.tile(ahead), Tile::Door(_)).then_some(Knock(ahead)));
        }
    }
}
