//! Route following with path smoothing.

use bevy::prelude::*;

use super::context::BotContext;
use crate::grid::Cell;

/// Maximum distance for path smoothing, in cells.
const MAX_LOOKAHEAD_DISTANCE: f32 = 7.0;
/// Clearance kept at corners, in cells.
const CORNER_MARGIN: f32 = 0.17;
/// Clearance in cells that a shortcut past an off-centre waypoint must keep.
const SHORTCUT_MARGIN: f32 = 0.04;
/// Distance in cells within which a cell's centre counts as reached.
pub(super) const ARRIVAL_RADIUS: f32 = 0.12;
/// Distance in cells within which any other waypoint, such as one in a narrow gap, counts as reached.
const PRECISE_ARRIVAL_RADIUS: f32 = 0.008;
/// Distance in cells within which the bot attacks an obstacle on its route.
const OBSTACLE_ATTACK_DISTANCE: f32 = 2.2;

#[derive(Clone, Copy, Default)]
pub(super) struct Waypoint {
    pub position: Vec2,
    /// The destructible obstacle that blocks `position`.
    pub obstacle: Option<Entity>,
    /// Whether the player gets here by teleporting from the previous waypoint.
    pub is_arrival: bool,
}

/// The remaining waypoints of a path.
pub(super) struct Route {
    /// In reverse order: the destination is first and the current waypoint is last. Never empty.
    waypoints: Vec<Waypoint>,
}

/// Returns whether `position` is the centre of its cell.
pub(super) fn is_cell_centre(position: Vec2) -> bool {
    position == Cell::at(position).centre()
}

impl Route {
    /// Creates a route through `waypoints`, omitting the off-centre ones that are unnecessary.
    pub fn from_reversed_waypoints(context: &BotContext, waypoints: Vec<Waypoint>) -> Self {
        let mut kept: Vec<Waypoint> = Vec::new();
        for (index, mut waypoint) in waypoints.iter().copied().enumerate() {
            if context.is_crawling() {
                waypoint.position = Cell::at(waypoint.position).centre();
            }
            match (kept.last_mut(), waypoints.get(index + 1)) {
                (Some(next), _) if next.position == waypoint.position => {
                    next.obstacle = next.obstacle.or(waypoint.obstacle);
                    next.is_arrival |= waypoint.is_arrival;
                }
                (Some(next), Some(previous))
                    if !is_cell_centre(waypoint.position)
                        && !waypoint.is_arrival
                        && !next.is_arrival
                        && previous.position.distance(next.position) < 2.0
                        && context.is_passable(
                            previous.position,
                            next.position,
                            SHORTCUT_MARGIN,
                        ) => {}
                _ => kept.push(waypoint),
            }
        }
        Self { waypoints: kept }
    }

    pub fn get_destination(&self) -> Vec2 {
        self.waypoints[0].position
    }

    pub fn count_remaining_waypoints(&self) -> usize {
        self.waypoints.len()
    }

    /// Returns the waypoint `lookahead` places after the current one, clamped to the destination.
    pub fn get_waypoint(&self, lookahead: usize) -> Vec2 {
        self.waypoints[self.waypoints.len().saturating_sub(1 + lookahead)].position
    }

    pub fn is_finished(&self, context: &BotContext) -> bool {
        self.waypoints.len() == 1 && has_arrived(context, self.get_waypoint(0))
    }

    /// Returns whether the last crawl-mode step, which cannot be interrupted, has left the route.
    pub fn is_off_route(&self, context: &BotContext) -> bool {
        let offset = (self.get_waypoint(0) - context.avatar.pose.cell().centre()).abs();
        let has_teleported =
            matches!(self.waypoints[..], [.., Waypoint { is_arrival: true, .. }, _]);
        context.is_crawling() && offset.x + offset.y > 1.5 && !has_teleported
    }

    /// Returns the first destructible obstacle on the route, if it is near.
    pub fn find_obstacle(&self, context: &BotContext) -> Option<Entity> {
        let is_near = |waypoint: &&Waypoint| {
            waypoint.position.distance(context.position) < OBSTACLE_ATTACK_DISTANCE
        };
        let obstacles =
            self.waypoints.iter().rev().take_while(is_near).filter_map(|near| near.obstacle);
        obstacles.into_iter().find(|&obstacle| context.targets.contains(obstacle))
    }

    /// Advances to the farthest waypoint that is reachable in a straight line.
    pub fn advance_waypoint(&mut self, context: &BotContext) {
        while let [.., next, current] = self.waypoints[..] {
            let (position, current_cell) = (context.position, context.avatar.pose.cell());
            let is_passed = if next.is_arrival {
                current_cell == Cell::at(next.position)
            } else if context.is_crawling() {
                current_cell == Cell::at(current.position)
            } else {
                has_arrived(context, current.position)
                    || position.distance(current.position) < ARRIVAL_RADIUS
                        && context.is_passable(position, next.position, SHORTCUT_MARGIN)
                    || context.is_periodic_tick(3)
                        && position.distance(next.position) < MAX_LOOKAHEAD_DISTANCE
                        && context.is_passable(position, next.position, CORNER_MARGIN)
            };
            if !is_passed {
                break;
            }
            self.waypoints.pop();
        }
    }
}

fn has_arrived(context: &BotContext, waypoint: Vec2) -> bool {
    let radius = if is_cell_centre(waypoint) { ARRIVAL_RADIUS } else { PRECISE_ARRIVAL_RADIUS };
    context.position.distance(waypoint) < radius
}
