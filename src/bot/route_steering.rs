//! Computes the movement and look direction for following a route.

use bevy::prelude::*;

use super::{context::BotContext, input_controller::Intent, route::is_cell_centre};
use crate::{
    grid::{Angle, Cell, Tile},
    sim::Used,
};

/// Distance in cells from a pickup at which the bot starts turning towards open space.
const PICKUP_APPROACH_DISTANCE: f32 = 1.7;

/// Returns an intent that moves to `goal`, avoids other actors, and turns towards `next_waypoint`.
pub(super) fn steer_to_waypoint(context: &BotContext, goal: Vec2, next_waypoint: Vec2) -> Intent {
    let direction = goal - context.position;
    let (distance, heading) = (direction.length(), direction.normalize_or_zero());
    let interact = context.find_use_target().is_some_and(|Used { cell, .. }| {
        let is_ahead = (cell.centre() - context.position).normalize_or_zero().dot(heading) > 0.7;

        matches!(context.map.tile(cell), Tile::Door(panel) if panel.progress < 1.0)
            && is_ahead
            && context.is_on_path(cell, goal, next_waypoint)
            && context.doors.iter().any(|door| door.cell == cell && door.is_shutting())
    });
    if context.is_crawling() {
        let step = goal - context.avatar.pose.cell().centre();
        let look_target = (step != Vec2::ZERO).then_some(context.position + step);
        return Intent { motion: step, look_target, interact, ..default() };
    }
    let look_target =
        if distance < 1.5 { goal.lerp(next_waypoint, 1.0 - distance / 1.5) } else { goal };
    let probe = |direction: Vec2| {
        context.get_bounds_at(context.position + direction * distance.min(0.55), 0.0)
    };
    let is_crowded =
        context.find_obstacle(probe(heading), |other| !context.is_static(other)).is_some();
    let avoidance_directions = [35.0, -35.0, 70.0, -70.0]
        .map(|degrees| Angle::from_degrees(degrees).direction().rotate(heading));
    let avoidance = is_crowded.then(|| {
        avoidance_directions.into_iter().find(|&direction| context.can_move_by(direction * 0.55))
    });
    // Reduce speed while the heading error is large, to avoid moving backwards.
    let heading_error =
        context.get_bearing_to(goal).abs().min(context.get_bearing_to(look_target).abs() + 30.0);
    // An off-centre waypoint may be in a gap that is barely wider than the player.
    let min_speed = match (is_cell_centre(goal), goal == next_waypoint) {
        (false, _) => 0.02,
        (true, true) => 0.3,
        (true, false) => 0.6,
    };
    let speed = (1.6 - heading_error / 75.0).clamp(0.25, 1.0).min(min_speed + distance * 2.0);
    let look_target = (look_target.distance(context.position) > 0.3).then_some(look_target);
    Intent {
        motion: avoidance.flatten().unwrap_or(heading) * speed,
        look_target,
        interact,
        ..default()
    }
}

impl BotContext<'_> {
    /// Returns the cell and face that Use would currently target.
    pub fn find_use_target(&self) -> Option<Used> {
        let use_range = *self.get_content().rules.use_reach - 0.05;
        Used::by(*self.avatar.pose, &self.map, use_range)
    }

    fn is_on_path(&self, cell: Cell, goal: Vec2, next_waypoint: Vec2) -> bool {
        let along = (goal - self.position).clamp_length_max(cell.centre().distance(self.position));
        [self.position + along, next_waypoint].iter().any(|&point| Cell::at(point) == cell)
    }
}

/// Adjusts `base_intent` to strafe onto an `item` next to a wall while facing open space.
pub(super) fn adjust_pickup_approach(
    context: &BotContext,
    item: Vec2,
    base_intent: Intent,
) -> Intent {
    let offset = item - context.position;
    let depth = |direction: Vec2| {
        context.map.cast(item, direction, 7.0, |_| {}).map_or(7.0, |hit| hit.distance)
    };
    if context.is_crawling()
        || !is_cell_centre(item)
        || offset.length() > PICKUP_APPROACH_DISTANCE
        || depth(offset.normalize_or(Vec2::X)) > 2.0
    {
        return base_intent;
    }
    let views = (0..16).map(|index| Angle(index * 4096).direction());
    let scored_views = views.map(|view| {
        (depth(view) - context.get_bearing_to(context.position + view).abs() / 40.0, view)
    });
    let look_target =
        scored_views.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, view)| context.position + view);
    Intent { motion: base_intent.motion.normalize_or_zero() * 0.85, look_target, ..base_intent }
}
