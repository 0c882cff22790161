//! Timed multipliers for the player's damage, vulnerability and speed.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    colour::Rgb,
    content::{
        Mention, Part,
        units::{Factor, Seconds},
    },
    diagnostic::InRange,
    sim::{Body, Phase, SimApp, Sound, Tick, Walk},
};

/// Maximum number of power-ups that are active at once. A further one ends the oldest.
const MAX_ACTIVE_COUNT: usize = 8;
/// Maximum product of the active power-ups' multipliers.
const MAX_FACTOR: f32 = 16.0;

pub(super) fn plugin(app: &mut App) {
    app.register_part::<PowerUp>().register_state::<PowerUps>("raykeep:power_ups");
    app.add_rules(Phase::Begin, expire_power_ups).add_rules(Phase::Steer, apply_speed_factor);
}

/// Makes a [`Pickup`](super::Pickup) change the player's abilities for a time.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PowerUp {
    /// The name on the HUD. Collecting an active title again adds to its remaining time.
    pub title: String,
    /// The time for which it is active.
    pub duration: Seconds,
    /// Multiplies the damage of the player's weapons.
    pub damage: Factor,
    /// Multiplies the damage that the player takes.
    pub vulnerability: Factor,
    /// Multiplies the player's speed.
    pub speed: Factor,
    /// The colour of its timer on the HUD.
    pub colour: Rgb,
    /// The sound played when it expires.
    pub end_sound: Option<String>,
}

impl Default for PowerUp {
    fn default() -> Self {
        Self {
            title: String::new(),
            duration: InRange(20.0),
            damage: InRange(1.0),
            vulnerability: InRange(1.0),
            speed: InRange(1.0),
            colour: Rgb::WHITE,
            end_sound: None,
        }
    }
}

impl Part for PowerUp {
    const NAME: &'static str = "raykeep:power_up";

    fn mentions(&self) -> Vec<Mention<'_>> {
        self.end_sound.iter().map(|name| Mention::Sound(name)).collect()
    }
}

/// The player's active power-ups, oldest first, each with the tick at which it expires. It is absent
/// until the player first collects one.
#[derive(Component, Clone, Debug, Default, Deref, Serialize, Deserialize)]
pub struct PowerUps(Vec<(PowerUp, Tick)>);

/// The products of the multipliers of the active power-ups.
#[derive(Clone, Copy)]
pub struct PowerUpFactors {
    /// Multiplies the damage of the player's weapons.
    pub damage: f32,
    /// Multiplies the damage that the player takes.
    pub vulnerability: f32,
    /// Multiplies the player's speed.
    pub speed: f32,
}

impl PowerUpFactors {
    /// Returns `amount` multiplied by `damage`.
    pub fn scale_damage(self, amount: u32) -> u32 {
        (amount as f32 * self.damage).ceil() as u32
    }
}

impl PowerUps {
    /// Returns the multipliers of a player with `component`.
    pub fn combine_factors(component: Option<&Self>) -> PowerUpFactors {
        let multiply = |get_factor: fn(&PowerUp) -> Factor| {
            let active = component.into_iter().flat_map(|power_ups| &power_ups.0);
            active.fold(1.0, |product, entry| (product * *get_factor(&entry.0)).min(MAX_FACTOR))
        };
        PowerUpFactors {
            damage: multiply(|it| it.damage),
            vulnerability: multiply(|it| it.vulnerability),
            speed: multiply(|it| it.speed),
        }
    }

    /// Activates `power_up` on `player` at tick `now`.
    pub(super) fn activate_power_up(player: &mut EntityWorldMut, power_up: PowerUp, now: Tick) {
        let mut active = player.get::<Self>().cloned().unwrap_or_default().0;
        match active.iter_mut().find(|entry| entry.0.title == power_up.title) {
            Some(entry) => *entry = (power_up.clone(), entry.1 + power_up.duration),
            None => active.push((power_up.clone(), now + power_up.duration)),
        }
        active.drain(..active.len().saturating_sub(MAX_ACTIVE_COUNT));
        player.insert(Self(active));
    }
}

fn expire_power_ups(
    mut players: Query<&mut PowerUps>,
    now: Res<Tick>,
    mut sounds: EventWriter<Sound>,
) {
    for mut power_ups in &mut players {
        for (expired, _) in power_ups.0.extract_if(.., |entry| *now >= entry.1) {
            sounds.send_batch(expired.end_sound.map(Sound::here));
        }
    }
}

/// Without `Walk`, as in crawl mode, the step must end at an exact position and is not scaled here.
fn apply_speed_factor(mut players: Query<(&PowerUps, &mut Body), With<Walk>>) {
    for (power_ups, mut body) in &mut players {
        body.step *= PowerUps::combine_factors(Some(power_ups)).speed;
    }
}
