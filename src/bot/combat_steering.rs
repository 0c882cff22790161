//! Combat steering: scores each candidate movement direction and selects the highest.

use bevy::prelude::*;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::{
    context::BotContext,
    input_controller::{Intent, ShotRequest},
    perception::Perception,
};
use crate::{
    grid::{Angle, Side},
    sim::{Handling, Tick},
};

/// Ticks between direction updates.
const REPLAN_INTERVAL_TICKS: u32 = 8;
/// Ticks from a projectile's launch until the bot reacts to it.
const PROJECTILE_REACTION_TICKS: u32 = 14;
/// Distance to keep beyond an enemy's melee range, in cells.
const MELEE_SAFETY_MARGIN: f32 = 1.6;
/// Distance in cells to which the bot approaches a raised shield, to flank it or provoke a strike.
const SHIELD_BAIT_DISTANCE: f32 = 1.0;

#[derive(Default)]
pub(super) struct CombatSteering {
    direction: Vec2,
    /// 1 to circle-strafe right, -1 to circle-strafe left, and 0 for neither.
    strafe_sign: f32,
    strafe_end_tick: Tick,
}

impl CombatSteering {
    pub fn compute_motion(
        &mut self,
        context: &BotContext,
        perception: &Perception,
        intent: &Intent,
        random: &mut ChaCha8Rng,
    ) -> Vec2 {
        let (Some(target), Some(shot)) = (intent.look_target, intent.shot) else {
            return Vec2::ZERO;
        };
        if context.now >= self.strafe_end_tick {
            self.strafe_sign = [-1.0, 0.0, 1.0][random.random_range(0..3)];
            self.strafe_end_tick = context.now + random.random_range(35..80);
        }
        if context.is_periodic_tick(REPLAN_INTERVAL_TICKS) {
            let (base_angle, direction_count, probe_distance) = match context.is_crawling() {
                true => (Side::East.angle(), 4, 1.0),
                false => (Angle::of(target - context.position), 8, 0.7),
            };
            let get_direction = |direction| {
                base_angle.turned((direction * (65536 / direction_count)) as i16).direction()
            };
            let open_directions = (0..direction_count)
                .map(get_direction)
                .filter(|&direction| context.can_move_by(direction * probe_distance));
            let scored = open_directions.chain([Vec2::ZERO]).map(|direction| {
                (
                    self.score_direction(context, perception, direction, target, shot)
                        - compute_projectile_threat(context, direction),
                    direction,
                )
            });
            self.direction =
                scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(Vec2::ZERO, |best| best.1);
        }
        self.direction
    }

    fn score_direction(
        &self,
        context: &BotContext,
        perception: &Perception,
        direction: Vec2,
        target: Vec2,
        shot: ShotRequest,
    ) -> f32 {
        let next_position = context.position + direction * 0.7;
        let is_reloading =
            context.avatar.arsenal.is_some_and(|item| item.handling == Handling::Reloading);
        let range = match shot.is_blocked {
            true => SHIELD_BAIT_DISTANCE,
            false => shot.weapon.range - if shot.weapon.is_range_limited { 0.3 } else { 0.0 },
        };
        let mut score = -2.0 * (next_position.distance(target) - range).max(0.0);
        let has_line_of_fire = shot
            .target
            .and_then(|target| context.targets.get(target).ok())
            .is_some_and(|target| context.find_aim_point(next_position, &target).is_some());
        if has_line_of_fire != is_reloading {
            score += 1.5;
        }
        for enemy in perception
            .iter_contacts(context.now)
            .filter_map(|item| context.targets.get(item.entity).ok())
        {
            if shot.is_blocked && shot.target == Some(enemy.entity) {
                continue;
            }
            let melee_range = enemy.melee.map_or(0.0, |melee| *melee.range);
            let margin = if shot.weapon.is_range_limited { 0.2 } else { MELEE_SAFETY_MARGIN };
            let melee_penalty =
                (melee_range + margin - next_position.distance(enemy.pose.position)).max(0.0);
            // Penalise line of sight to ranged enemies other than the target.
            let position = enemy.pose.position;
            if enemy.is_ranged() && enemy.is_alert() && position != target {
                let is_exposed =
                    |next_position| context.find_aim_point(next_position, &enemy).is_some();
                let lookahead_position = context
                    .can_move_by(direction * 1.5)
                    .then(|| context.position + direction * 1.5);
                score -= 0.6 * f32::from(is_exposed(next_position))
                    + 0.5 * f32::from(lookahead_position.is_none_or(is_exposed));
            }
            // Penalise melee proximity more when there is no space to retreat.
            score -= melee_penalty
                * if direction != Vec2::ZERO && context.can_move_by(direction * 2.0) {
                    2.0
                } else {
                    3.0
                };
        }
        if context.is_crawling() {
            return score + if direction == Vec2::ZERO && shot.can_fire { 0.5 } else { 0.0 };
        }
        let lateral_motion = (target - context.position).normalize_or_zero().perp_dot(direction);
        // If the shot is unsafe, such as with an explosive in the line of fire, strafe either way
        // to clear it.
        let strafe_score = if shot.can_fire {
            lateral_motion * self.strafe_sign * 0.5
        } else {
            lateral_motion.abs() * 0.6
        };
        score + strafe_score + 0.3 * direction.dot(self.direction)
            - 0.25 * direction.length_squared()
    }
}

/// Returns a penalty for how closely visible projectiles would pass a player moving in `direction`.
fn compute_projectile_threat(context: &BotContext, direction: Vec2) -> f32 {
    let velocity = direction * context.avatar.walk.map_or(2.5, |walk| *walk.speed);
    let visible_projectiles = context.projectiles.iter().filter(|(pose, projectile, activity)| {
        projectile.owner != Some(*context.avatar.id)
            && context.now >= activity.since + PROJECTILE_REACTION_TICKS
            && context.is_in_fov(pose.position)
            && context.map.is_clear(context.position, pose.position)
    });
    visible_projectiles
        .map(|(pose, projectile, _)| {
            let offset = pose.position - context.position;
            let relative_velocity = pose.angle.direction() * *projectile.speed - velocity;
            let seconds = (-offset.dot(relative_velocity)
                / relative_velocity.length_squared().max(0.01))
            .clamp(0.0, 1.0);
            let miss_distance = (offset + relative_velocity * seconds).length();
            8.0 * (context.avatar.body.half() + 0.45 - miss_distance).max(0.0)
        })
        .sum()
}
