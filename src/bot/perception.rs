//! The bot's perception: actors detected by sight or sound.

use std::collections::BTreeMap;

use bevy::prelude::*;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::{
    context::{BotContext, TargetItem, WorldView},
    pickup_value::is_essential,
};
use crate::{
    grid::Cell,
    sim::{Drops, Exit, Pickup, Tick, roles},
};

/// Ticks between sight checks.
const SIGHT_CHECK_INTERVAL: u32 = 4;
/// Range of the delay, in ticks, between detecting an enemy and reacting to it.
const REACTION_TICKS: std::ops::Range<u32> = 14..26;
/// Ticks for which a contact is retained after it was last detected.
const CONTACT_TIMEOUT_TICKS: u32 = 50;
/// Maximum hearing range, and sight range without fog, in cells.
const MAX_PERCEPTION_RANGE: f32 = 20.0;
/// Distance in cells within which an enemy is detected outside the field of view.
const PROXIMITY_RADIUS: f32 = 1.2;

/// An enemy that the bot is tracking.
pub(super) struct Contact {
    pub entity: Entity,
    /// The position at the last detection.
    pub position: Vec2,
    /// Whether the enemy was unoccluded at the last sight check.
    pub has_line_of_sight: bool,
    last_detected_at: Tick,
    reacts_at: Tick,
}

#[derive(Default)]
pub(super) struct Perception {
    contacts: Vec<Contact>,
    /// Each target's spawn cell, or the cell in which it was last detected.
    last_known_cells: BTreeMap<Entity, Cell>,
    /// Source positions of the sounds emitted since the last sight check.
    sound_positions: Vec<Vec2>,
}

impl Perception {
    /// Records the spawn cells of the enemies and containers that have appeared since the last call.
    pub fn add_new_targets(&mut self, world_view: &WorldView) {
        for (actor, pose) in &world_view.new_actors {
            if roles::is_destructible(&actor)
                && (roles::is_enemy(&actor) || actor.contains::<Drops>())
            {
                self.last_known_cells.insert(actor.id(), pose.cell());
            }
        }
    }

    /// Returns the contacts whose reaction delay has elapsed at `now`.
    pub fn iter_contacts(&self, now: Tick) -> impl Iterator<Item = &Contact> {
        self.contacts.iter().filter(move |contact| now >= contact.reacts_at)
    }

    /// Maps last known cells to the enemies and containers that satisfy `predicate`.
    pub fn map_target_cells(
        &self,
        context: &BotContext,
        predicate: impl Fn(&TargetItem) -> bool,
    ) -> BTreeMap<Cell, Entity> {
        let targets = self.last_known_cells.iter().filter(|&(&entity, _)| {
            context.targets.get(entity).is_ok_and(|target| predicate(&target))
        });
        targets.map(|(&entity, &cell)| (cell, entity)).collect()
    }

    /// Returns whether `position` is in or near the melee range of a tracked enemy.
    pub fn is_in_melee_range(&self, context: &BotContext, position: Vec2) -> bool {
        let mut enemies = self
            .iter_contacts(context.now)
            .filter_map(|candidate| context.targets.get(candidate.entity).ok());
        enemies.any(|enemy| {
            enemy.melee.is_some_and(|candidate| {
                enemy.pose.position.distance(position) < *candidate.range + 1.8
            })
        })
    }

    pub fn remove_target(&mut self, target: Entity) {
        self.last_known_cells.remove(&target);
    }

    pub fn update_contacts(&mut self, context: &BotContext, random: &mut ChaCha8Rng) {
        self.sound_positions
            .extend(context.sounds.iter_current_update_events().filter_map(|sound| sound.from));
        self.contacts.retain(|candidate| {
            context.now < candidate.last_detected_at + CONTACT_TIMEOUT_TICKS
                && context.targets.contains(candidate.entity)
        });
        if !context.is_periodic_tick(SIGHT_CHECK_INTERVAL) {
            return;
        }
        let fog = *context.stage.level.draft.fog;
        let sight_range =
            if fog > 0.0 { fog.min(MAX_PERCEPTION_RANGE) } else { MAX_PERCEPTION_RANGE };
        self.contacts.iter_mut().for_each(|contact| contact.has_line_of_sight = false);
        for target in &context.targets {
            let (entity, position) = (target.entity, target.pose.position);
            let distance = position.distance(context.position);
            if distance > MAX_PERCEPTION_RANGE
                || !target.is_hostile() && !target.carries_essential(context)
                || context.find_aim_point(context.position, &target).is_none()
            {
                continue;
            }
            let contact_index = self.contacts.iter().position(|contact| contact.entity == entity);
            let is_detected = contact_index.is_some()
                || distance < PROXIMITY_RADIUS
                || distance < sight_range && context.is_in_fov(position)
                || self.sound_positions.iter().any(|noise| noise.distance(position) < 0.5);
            if is_detected {
                let reacts_at = match contact_index {
                    Some(index) => self.contacts.swap_remove(index).reacts_at,
                    None => context.now + random.random_range(REACTION_TICKS),
                };
                let last_detected_at = context.now;
                self.contacts.push(Contact {
                    entity,
                    position,
                    has_line_of_sight: true,
                    last_detected_at,
                    reacts_at,
                });
                self.last_known_cells.insert(entity, target.pose.cell());
            }
        }
        self.sound_positions.clear();
    }
}

impl TargetItem<'_> {
    /// Returns whether killing this actor and those that it drops yields an essential pickup or an
    /// exit.
    pub fn carries_essential(&self, context: &BotContext) -> bool {
        let drops = roles::collect_transitive_drops(&self.components, context.get_content());
        context.is_armed()
            && drops.into_iter().any(|actor| {
                actor.get::<Exit>().is_some()
                    || actor.get::<Pickup>().is_some_and(|pickup| is_essential(context, pickup))
            })
    }
}
