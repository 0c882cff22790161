//! Damage, flinching and death. Destructible props such as barrels and lamps use the same systems.

use bevy::prelude::*;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::{
    content::{
        Mention, Part,
        units::{Fraction, Points, Seconds},
    },
    diagnostic::InRange,
    sim::{
        Activity, Armour, Body, BodyExtent, Cheats, Doing, Effect, Glow, Map, Outcome, Phase,
        Player, Pose, PowerUps, Random, SimApp, Sound, Stage, Tally, Tick,
    },
};

pub(super) fn plugin(app: &mut App) {
    app.register_part::<Health>().register_state::<Dying>("dying").register_state::<Dead>("dead");
    app.add_tick_event::<Damage>().add_tick_event::<Hurt>().add_tick_event::<Died>();
    app.add_rules(Phase::Harm, (apply_damage, mark_dead_actors));
}

/// Hit points and damage response. Removed on death, except from the player.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Health {
    /// The maximum hit points.
    pub points: Points,
    /// The hit points lost.
    pub lost: u32,
    /// Damage subtracted from each hit. A hit still deals at least 1.
    pub armour: Points,
    /// The probability that a hit causes a flinch.
    pub flinch: Fraction,
    /// The duration of a flinch.
    pub pain: Seconds,
    /// The duration of the death animation.
    pub dying: Seconds,
    /// The effect model played at a shot's hit position.
    pub hit_effect: Option<String>,
    /// The sound played when a shot hits.
    pub hit_sound: Option<String>,
    /// The sound played on a flinch, or when the player takes damage.
    pub pain_sound: Option<String>,
    /// The sound played on death.
    pub die_sound: Option<String>,
}

impl Default for Health {
    fn default() -> Self {
        Self {
            points: InRange(1),
            lost: 0,
            armour: InRange(0),
            flinch: InRange(0.0),
            pain: InRange(0.25),
            dying: InRange(0.6),
            hit_effect: None,
            hit_sound: None,
            pain_sound: None,
            die_sound: None,
        }
    }
}

impl Part for Health {
    const NAME: &'static str = "health";

    fn mentions(&self) -> Vec<Mention<'_>> {
        let sounds = [&self.hit_sound, &self.pain_sound, &self.die_sound].into_iter().flatten();
        sounds
            .map(|name| Mention::Sound(name))
            .chain(self.hit_effect.as_deref().map(Mention::Model))
            .collect()
    }
}

impl Health {
    /// Returns the remaining hit points.
    #[doc(alias = "remaining")]
    pub fn left(&self) -> u32 {
        self.points.saturating_sub(self.lost)
    }

    /// Returns the remaining fraction of `points`, from 0 to 1.
    #[doc(alias = "fraction")]
    pub fn share(&self) -> f32 {
        self.left() as f32 / (*self.points).max(1) as f32
    }

    /// Returns the damage that a hit of `amount` deals after armour.
    #[doc(alias = "damage_after_armour")]
    pub fn wound(&self, amount: u32) -> u32 {
        amount.saturating_sub(*self.armour).max(amount.min(1))
    }

    /// Restores up to `amount` hit points. Returns whether any were restored.
    pub fn heal(&mut self, amount: u32) -> bool {
        let healed = amount.min(self.lost);
        self.lost -= healed;
        healed > 0
    }
}

/// Marks an actor whose death animation is playing. It no longer collides.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Dying {}

/// Marks a corpse or debris.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Dead {}

/// A request to damage an actor. Send it before [`Phase::Harm`].
#[derive(Event, Clone, Copy, Debug)]
pub struct Damage {
    /// The entity to damage.
    pub target: Entity,
    /// The damage before armour and difficulty scaling.
    pub amount: u32,
    /// The position of the damage source.
    pub from: Vec2,
    /// The hit position, for hitscan shots.
    pub at: Option<Vec2>,
}

/// Sent when an actor has taken damage.
#[derive(Event, Clone, Copy, Debug)]
pub struct Hurt {
    /// The damaged entity.
    pub target: Entity,
    /// The hit points lost.
    pub amount: u32,
    /// The position of the damage source.
    pub from: Vec2,
}

/// Sent when an actor other than the player starts dying.
#[derive(Event, Clone, Copy, Debug)]
pub struct Died(pub Entity);

type VictimData =
    (&'static mut Health, &'static mut Activity, &'static Pose, Option<BodyExtent>, Has<Player>);

fn apply_damage(
    mut commands: Commands,
    mut damage: EventReader<Damage>,
    (mut actors, mut armours, power_ups): (Query<VictimData>, Query<&mut Armour>, Query<&PowerUps>),
    (stage, map, cheats, now): (Res<Stage>, Res<Map>, Res<Cheats>, Res<Tick>),
    (mut random, mut outcome, mut tally): (ResMut<Random>, ResMut<Outcome>, ResMut<Tally>),
    (mut hurt_events, mut deaths): (EventWriter<Hurt>, EventWriter<Died>),
    (mut sounds, mut effects): (EventWriter<Sound>, EventWriter<Effect>),
) {
    let mut last_hit = None;
    for &Damage { target, mut amount, from, at: hit_position } in damage.read() {
        let Ok((mut health, mut activity, pose, extent, is_player)) = actors.get_mut(target) else {
            continue;
        };
        if activity.doing == Doing::Die
            || is_player && (cheats.unhurt || *outcome != Outcome::Playing)
        {
            continue;
        }
        if is_player {
            let vulnerability = PowerUps::combine_factors(power_ups.get(target).ok()).vulnerability;
            if vulnerability == 0.0 {
                continue;
            }
            amount = (amount as f32 * *stage.challenge().damage * vulnerability).ceil() as u32;
            if let Ok(mut armour) = armours.get_mut(target) {
                amount = armour.absorb_damage(amount, &stage.content.rules);
            }
        }
        let amount = health.wound(amount).min(health.left());
        health.lost += amount;
        hurt_events.send(Hurt { target, amount, from });
        tally.damage_taken = tally.damage_taken.saturating_add(if is_player { amount } else { 0 });

        let sound_position = (!is_player).then_some(pose.position);
        let mut play_sound = |name: &Option<String>| {
            sounds.send_batch(name.clone().map(|name| Sound { name, from: sound_position }));
        };
        // Consecutive hits on one target, such as shotgun pellets, play a single hit sound.
        let is_first_hit = last_hit.replace(target) != Some(target);
        if let Some(hit_position) = hit_position {
            effects.send_batch(health.hit_effect.as_ref().map(|name| match extent {
                Some(extent) => Effect::from_point(
                    name,
                    hit_position.extend(extent.get_span().get_eye_height()),
                    &map,
                ),
                None => Effect::at(name, hit_position),
            }));
            if is_first_hit {
                play_sound(&health.hit_sound);
            }
        }
        if health.left() == 0 {
            play_sound(&health.die_sound);
            *activity = Activity::new(Doing::Die, *now, *now + health.dying);
            if is_player {
                *outcome = Outcome::Died;
            } else {
                commands.entity(target).remove::<(Health, Body, Glow)>().insert(Dying {});
                deaths.send(Died(target));
            }
        } else if is_player {
            play_sound(&health.pain_sound);
        } else if activity.doing != Doing::Pain && random.random::<f32>() < *health.flinch {
            play_sound(&health.pain_sound);
            *activity = Activity::new(Doing::Pain, *now, *now + health.pain.ticks().max(2));
        }
    }
}

fn mark_dead_actors(
    mut commands: Commands,
    dying: Query<(Entity, &Activity), With<Dying>>,
    now: Res<Tick>,
) {
    for (entity, _) in dying.iter().filter(|(_, activity)| *now >= activity.until) {
        commands.entity(entity).remove::<Dying>().insert(Dead {});
    }
}
