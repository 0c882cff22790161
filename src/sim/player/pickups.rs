//! Items that the player collects on contact.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    content::{Mention, Part, Parts, units::Points},
    grid::Terrain,
    sim::{
        Armour, ArmourPickup, Arsenal, Effect, Elevation, Health, Id, Map, Message, Phase, Player,
        PlayerLocator, Pose, PowerUp, PowerUps, SimApp, Sound, Stage, Tally, Tick, VerticalSpan,
        in_order, is_playing,
    },
};

/// Maximum per-axis distance at which a pickup is collected, in cells.
pub(crate) const PICKUP_RANGE: f32 = 0.55;
/// Half of a pickup's vertical extent, which must touch the player's body, in cells.
const PICKUP_HALF_HEIGHT: f32 = 0.25;

pub(super) fn plugin(app: &mut App) {
    app.register_part::<Pickup>().add_tick_event::<PickedUp>();
    app.add_rules(Phase::Touch, collect_pickups.run_if(is_playing));
}

/// A collectable item. It is consumed only if it has an effect on the player.
#[derive(Component, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Pickup {
    /// The hit points restored.
    pub health: Points,
    /// The rounds added, by ammunition kind.
    pub ammo: BTreeMap<String, Points>,
    /// The name of the weapon granted.
    pub weapon: Option<String>,
    /// The name of the key granted, as referenced by doors.
    pub key: Option<String>,
    /// The score awarded.
    pub score: Points,
    /// Whether the pickup counts towards the treasure tally.
    pub treasure: bool,
    /// Components inserted on the player.
    pub grants: Parts,
    /// The HUD message displayed on collection.
    pub message: Option<String>,
    /// The sound played on collection.
    pub sound: Option<String>,
}

impl Part for Pickup {
    const NAME: &'static str = "pickup";

    fn mentions(&self) -> Vec<Mention<'_>> {
        (self.ammo.keys().map(|kind| Mention::Ammo(kind)))
            .chain(self.weapon.as_deref().map(Mention::Weapon))
            .chain(self.sound.as_deref().map(Mention::Sound))
            .chain([Mention::Parts(&self.grants)])
            .collect()
    }
}

/// Sent when the player collects a pickup.
#[derive(Event, Clone, Debug)]
pub struct PickedUp(pub Pickup);

/// Returns whether a body at `position` and `span` collects a pickup whose bottom is at `item`.
pub(crate) fn can_reach_pickup(
    map: &Terrain,
    position: Vec2,
    span: VerticalSpan,
    item: Vec3,
) -> bool {
    let centre = item + Vec3::Z * PICKUP_HALF_HEIGHT;
    (item.truncate() - position).abs().max_element() < PICKUP_RANGE
        && span.get_distance(centre.z) <= PICKUP_HALF_HEIGHT
        && map.is_clear_3d(position.extend(span.get_eye_height()), centre)
}

type PickupData = (
    &'static Id,
    Entity,
    &'static Pose,
    Option<&'static Elevation>,
    (&'static Pickup, Option<&'static ArmourPickup>, Option<&'static PowerUp>),
);

fn collect_pickups(
    mut commands: Commands,
    mut player: Query<(&mut Player, &mut Health, &mut Arsenal, Option<&Armour>)>,
    locator: PlayerLocator,
    pickups: Query<PickupData>,
    (stage, map, now, mut tally): (Res<Stage>, Res<Map>, Res<Tick>, ResMut<Tally>),
    (mut picked_up_events, mut sounds): (EventWriter<PickedUp>, EventWriter<Sound>),
    (mut effects, mut messages): (EventWriter<Effect>, EventWriter<Message>),
) {
    let Ok((mut player, mut health, mut arsenal, armour)) = player.get_single_mut() else { return };
    let mut armour = armour.copied().unwrap_or_default();
    let Some(location) = locator.get_location() else { return };
    let nearby_pickups = pickups.iter().filter(|(_, _, pose, elevation, _)| {
        let item = pose.position.extend(elevation.map_or(0.0, |elevation| elevation.height));
        can_reach_pickup(&map, location.pose.position, location.span, item)
    });
    for (_, entity, pose, _, (pickup, armour_pickup, power_up)) in
        in_order(nearby_pickups, |row| row.0)
    {
        let mut has_effect = *pickup.score > 0 || pickup.treasure || !pickup.grants.is_empty();
        has_effect |= health.heal(*pickup.health);
        let armour_gain =
            armour_pickup.map_or(0, |it| armour.compute_gain(it, &stage.content.rules));
        if armour_gain > 0 {
            armour.0 += armour_gain;
            commands.entity(location.entity).insert(armour);
            has_effect = true;
        }
        if let Some(power_up) = power_up.cloned() {
            let now = *now;
            commands.entity(location.entity).add(move |mut player: EntityWorldMut| {
                PowerUps::activate_power_up(&mut player, power_up, now)
            });
            has_effect = true;
        }
        for (kind, rounds) in &pickup.ammo {
            let max_rounds =
                stage.content.rules.ammo.get(kind).map_or(0, |max_rounds| **max_rounds);
            has_effect |= arsenal.add_ammo(kind, stage.challenge().rounds(*rounds), max_rounds);
        }
        if let Some(weapon) = &pickup.weapon
            && arsenal.add_weapon(weapon)
        {
            arsenal.switch_weapon(weapon, *now, &stage.content);
            has_effect = true;
        }
        player.keys.extend(pickup.key.clone());
        if !has_effect && pickup.key.is_none() {
            continue;
        }
        player.score = player.score.saturating_add(*pickup.score);
        tally.treasure.increment_found_if(pickup.treasure);
        let granted = stage.content.build_actor(&pickup.grants);
        commands
            .entity(location.entity)
            .add(move |mut player: EntityWorldMut| granted.insert_components(&mut player));
        commands.entity(entity).despawn();
        sounds.send_batch(pickup.sound.as_ref().map(Sound::here));
        messages.send_batch(pickup.message.clone().map(Message));
        effects.send(Effect { height: PICKUP_HALF_HEIGHT, ..Effect::at("glint", pose.position) });
        picked_up_events.send(PickedUp(pickup.clone()));
    }
}
