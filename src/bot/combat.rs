//! Combat target selection and tracking.

use std::collections::BTreeMap;

use bevy::prelude::*;
use rand_chacha::ChaCha8Rng;

use super::{
    combat_steering::CombatSteering,
    context::{BotContext, TargetItem},
    input_controller::Intent,
    perception::Perception,
};
use crate::{
    content::units::TICK_RATE,
    sim::{Doing, Tick},
};

/// Maximum distance in cells at which the bot attacks an enemy that is not alert.
const MAX_UNPROVOKED_RANGE: f32 = 10.0;
/// Ticks without a hit after which an enemy is ignored, and also the duration for which it is
/// ignored.
const ENGAGEMENT_TIMEOUT_TICKS: u32 = 5 * TICK_RATE;

/// The state of combat with the current target.
struct Engagement {
    enemy: Entity,
    health: u32,
    last_hit: Tick,
}

#[derive(Default)]
pub(super) struct CombatController {
    engagement: Option<Engagement>,
    /// Enemies that the bot failed to hit, each with the tick until which it is ignored.
    ignored_until: BTreeMap<Entity, Tick>,
    steering: CombatSteering,
}

impl CombatController {
    /// Returns the combat intent for this tick, or `None` if there is no enemy to engage.
    pub fn compute_intent(
        &mut self,
        context: &BotContext,
        perception: &Perception,
        random: &mut ChaCha8Rng,
    ) -> Option<Intent> {
        let Some(enemy) = self.select_target(context, perception) else {
            // Keep facing a recently occluded target, because it is likely to reappear.
            let engagement = self
                .engagement
                .as_ref()
                .filter(|engagement| context.now < engagement.last_hit + ENGAGEMENT_TIMEOUT_TICKS);
            let occluded_contact = perception.iter_contacts(context.now).find(|candidate| {
                Some(candidate.entity) == engagement.map(|current| current.enemy)
            });
            if occluded_contact.is_none() {
                self.engagement = None;
            }
            return occluded_contact
                .map(|contact| Intent { look_target: Some(contact.position), ..default() });
        };
        self.update_engagement(context, &enemy);
        let mut intent =
            context.plan_attack(&find_explosive_near(context, &enemy).unwrap_or(enemy))?;
        intent.motion = self.steering.compute_motion(context, perception, &intent, random);
        Some(intent)
    }

    /// Returns the nearest visible enemy, biased towards the current target, enemies in front,
    /// enemies that are aiming and enemies without a raised shield.
    fn select_target<'a>(
        &self,
        context: &'a BotContext,
        perception: &Perception,
    ) -> Option<TargetItem<'a>> {
        let visible_contacts =
            perception.iter_contacts(context.now).filter(|contact| contact.has_line_of_sight);
        let scored_enemies = visible_contacts.filter_map(|contact| {
            let enemy = context.targets.get(contact.entity).ok()?;
            let distance = enemy.pose.position.distance(context.position);
            let is_ignored =
                self.ignored_until.get(&enemy.entity).is_some_and(|&until| context.now < until);
            let is_current =
                self.engagement.as_ref().is_some_and(|engagement| engagement.enemy == enemy.entity);
            let score = distance + context.get_bearing_to(enemy.pose.position).abs() / 60.0
                - if is_current { 1.2 + distance * 0.25 } else { 0.0 }
                - if enemy.activity.doing == Doing::Aim && enemy.has_gun { 1.0 } else { 0.0 }
                + if enemy.is_alert() { 0.0 } else { 6.0 }
                + if context.is_shielded(context.position, &enemy) { distance } else { 0.0 };
            let is_relevant = enemy.is_alert() || is_current || distance < MAX_UNPROVOKED_RANGE;
            (is_relevant && (!is_ignored || distance < 1.3)).then_some((score, enemy))
        });
        scored_enemies.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, enemy)| enemy)
    }

    fn update_engagement(&mut self, context: &BotContext, enemy: &TargetItem) {
        let health = enemy.health.left();
        match &self.engagement {
            Some(engagement) if engagement.enemy == enemy.entity && engagement.health == health => {
                if context.now >= engagement.last_hit + ENGAGEMENT_TIMEOUT_TICKS {
                    self.ignored_until.insert(enemy.entity, context.now + ENGAGEMENT_TIMEOUT_TICKS);
                    self.engagement = None;
                }
            }
            _ => {
                self.engagement =
                    Some(Engagement { enemy: enemy.entity, health, last_hit: context.now })
            }
        }
    }
}

/// Returns a visible explosive whose blast would heavily damage a high-health `enemy` without
/// reaching the player.
fn find_explosive_near<'a>(context: &'a BotContext, enemy: &TargetItem) -> Option<TargetItem<'a>> {
    if context.is_crawling() || enemy.health.left() < 40 {
        return None;
    }
    let mut nearby_explosives = context.explosives.iter().filter(|(_, pose, explosive)| {
        pose.position.distance(enemy.pose.position) < *explosive.radius * 0.6
            && context.is_in_fov(pose.position)
            && context.map.is_clear(context.position, pose.position)
            && !context.is_hit_by_blast(pose.position, *explosive.radius + 0.5, context.position)
    });
    let explosive = nearby_explosives.find_map(|(entity, ..)| context.targets.get(entity).ok())?;
    context.plan_attack(&explosive)?.shot?.can_fire.then_some(explosive)
}
