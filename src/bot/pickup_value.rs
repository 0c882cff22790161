//! Utility scores for pickups, given the bot's current state.

use bevy::prelude::Entity;

use super::context::BotContext;
use crate::sim::Pickup;

/// The [`compute_pickup_value`] result for treasure. A thorough bot collects every pickup of at
/// least this value.
pub(super) const TREASURE_VALUE: u32 = 5;
/// The [`compute_pickup_value`] result for essential pickups.
pub(super) const MAX_DETOUR_CELLS: u32 = 40;
/// The [`compute_item_value`] result for a power-up.
const POWER_UP_VALUE: u32 = 8;

fn is_new_key(context: &BotContext, pickup: &Pickup) -> bool {
    pickup.key.as_ref().is_some_and(|key| !context.avatar.player.keys.contains(key))
}

/// Returns whether the actor `item` gives score and neither a key nor a weapon.
pub(super) fn is_treasure(context: &BotContext, item: Entity) -> bool {
    context.pickups.get(item).is_ok_and(|(_, pickup)| {
        (pickup.treasure || *pickup.score > 0) && pickup.key.is_none() && pickup.weapon.is_none()
    })
}

/// Returns whether `pickup` has a new key, or helps to arm a player who cannot deal damage.
pub(super) fn is_essential(context: &BotContext, pickup: &Pickup) -> bool {
    let is_armament = pickup.weapon.is_some() || !pickup.ammo.is_empty();
    is_new_key(context, pickup)
        || is_armament && !context.is_armed() && compute_pickup_value(context, pickup) > 0
}

/// Returns the maximum detour, in cells, that the actor `item` justifies.
pub(super) fn compute_item_value(context: &BotContext, item: Entity) -> u32 {
    let Ok((_, pickup)) = context.pickups.get(item) else { return 0 };
    let (armour_pickup, power_up) = context.bonuses.get(item).unwrap_or_default();
    let armour = context.avatar.armour.copied().unwrap_or_default();
    let armour_value = armour_pickup.map_or(0, |pickup| {
        let gain = armour.compute_gain(pickup, &context.get_content().rules);
        if gain > 0 && gain * 2 >= *pickup.points { TREASURE_VALUE + gain.min(100) / 8 } else { 0 }
    });
    let power_up_value = power_up.map_or(0, |_| POWER_UP_VALUE);
    compute_pickup_value(context, pickup).max(armour_value).max(power_up_value)
}

/// Returns the maximum detour, in cells, that `pickup` alone justifies.
fn compute_pickup_value(context: &BotContext, pickup: &Pickup) -> u32 {
    let (Some(health), Some(arsenal)) = (context.avatar.health, context.avatar.arsenal) else {
        return 0;
    };
    // The detour grows as the remaining `fraction` of a resource falls.
    let urgency = |fraction: f32| (MAX_DETOUR_CELLS as f32 * (1.0 - fraction).powi(2)) as u32;
    let ammo = pickup.ammo.iter().map(|(kind, offered_rounds)| {
        let max_rounds =
            context.get_content().rules.ammo.get(kind).map_or(0, |max_rounds| **max_rounds);
        let weapons =
            arsenal.weapons.iter().filter_map(|name| context.get_content().weapons.get(name));
        let is_usable = weapons.into_iter().any(|weapon| weapon.ammo.as_ref() == Some(kind));
        match arsenal.rounds(kind) {
            rounds if rounds + (**offered_rounds / 2).min(max_rounds / 8) >= max_rounds => 0,
            rounds if is_usable => 2 + urgency(rounds as f32 / max_rounds as f32) / 2,
            _ => 3,
        }
    });
    let heals = *pickup.health > 0 && health.lost * 2 >= *pickup.health;
    let is_new_weapon = pickup.weapon.as_ref().is_some_and(|name| !arsenal.weapons.contains(name));
    [
        (heals, 4 + urgency(health.share() - 0.2)),
        (is_new_weapon, MAX_DETOUR_CELLS),
        (is_new_key(context, pickup), 12),
        (pickup.treasure || *pickup.score > 0 || !pickup.grants.is_empty(), TREASURE_VALUE),
    ]
    .into_iter()
    .filter_map(|(applies, value)| applies.then_some(value))
    .chain(ammo)
    .max()
    .unwrap_or(0)
}
