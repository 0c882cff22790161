//! Player weapons: selection, reloading and firing.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    content::{Content, Level, Mention, Part, Weapon, units::Points},
    diagnostic::InRange,
    sim::{Controls, Phase, SimApp, Sound, Stage, Tally, Tick, is_playing},
};

pub(super) fn plugin(app: &mut App) {
    app.register_part::<Arsenal>().add_tick_event::<Fired>();
    app.add_rules(Phase::Shoot, (handle_weapon_selection, update_held_weapon).run_if(is_playing));
}

/// The player's inventory of weapons and ammunition.
#[derive(Component, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[doc(alias = "inventory")]
pub struct Arsenal {
    /// The names of the owned weapons.
    pub weapons: Vec<String>,
    /// The name of the equipped weapon.
    pub held: String,
    /// Round counts by ammunition kind, including rounds in magazines.
    pub ammo: BTreeMap<String, Points>,
    /// The state of the equipped weapon.
    pub handling: Handling,
    /// The tick at which `handling` began.
    pub since: Tick,
    /// The tick at which `handling` ends.
    pub until: Tick,
    /// Shots fired per weapon since its last reload.
    spent: BTreeMap<String, u32>,
}

/// The state of the equipped weapon.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[doc(alias = "weapon state")]
pub enum Handling {
    /// Idle and able to fire.
    #[default]
    Ready,
    /// In cooldown after a shot.
    Firing,
    /// Refilling the magazine.
    Reloading,
    /// Being equipped after a weapon switch.
    Drawing,
}

/// Sent when the player attacks. Contains the weapon's name.
#[derive(Event, Clone, Debug)]
pub struct Fired(pub String);

impl Part for Arsenal {
    const NAME: &'static str = "arsenal";

    fn mentions(&self) -> Vec<Mention<'_>> {
        let weapons = self.weapons.iter().map(|name| Mention::Weapon(name));
        weapons.chain(self.ammo.keys().map(|kind| Mention::Ammo(kind))).collect()
    }
}

impl Arsenal {
    /// Creates the initial inventory for `level`, without carry-over.
    pub(crate) fn from_level(level: &Level, content: &Content) -> Self {
        let mut arsenal = level.player.get::<Self>().cloned().unwrap_or_default();
        arsenal.weapons = level.draft.weapons.clone().unwrap_or(arsenal.weapons);
        if !arsenal.weapons.contains(&arsenal.held) {
            arsenal.held = arsenal.find_fallback_weapon(content).unwrap_or_default();
        }
        arsenal
    }

    /// Returns whether an owned weapon deals damage and has ammunition.
    pub(crate) fn can_deal_damage(&self, content: &Content) -> bool {
        let mut weapons = self.weapons.iter().filter_map(|name| content.weapons.get(name));
        weapons.any(|weapon| weapon.can_deal_damage() && self.has_ammo_for(weapon))
    }

    /// Returns the round count for the ammunition `kind`.
    pub fn rounds(&self, kind: &str) -> u32 {
        self.ammo.get(kind).map_or(0, |rounds| **rounds)
    }

    /// Returns the shots that `weapon` can fire before a reload, or `None` if it uses no
    /// ammunition.
    pub fn loaded(&self, name: &str, weapon: &Weapon) -> Option<u32> {
        let rounds = self.rounds(weapon.ammo.as_ref()?);
        let spent = self.spent.get(name).copied().unwrap_or(0);
        Some(if *weapon.magazine == 0 {
            rounds
        } else {
            rounds.min(weapon.magazine.saturating_sub(spent))
        })
    }

    /// Returns whether `weapon` has ammunition, including reserve rounds, or needs none.
    pub(crate) fn has_ammo_for(&self, weapon: &Weapon) -> bool {
        weapon.ammo.as_ref().is_none_or(|kind| self.rounds(kind) > 0)
    }

    /// Returns the owned weapons sorted by slot.
    pub(crate) fn get_weapons_by_slot<'a>(
        &'a self,
        content: &'a Content,
    ) -> Vec<(&'a str, &'a Weapon)> {
        let resolve_weapon =
            |name: &'a String| Some((name.as_str(), &**content.weapons.get(name)?));
        let mut weapons: Vec<_> = self.weapons.iter().filter_map(resolve_weapon).collect();
        weapons.sort_by_key(|(_, weapon)| weapon.slot);
        weapons
    }

    /// Adds the weapon `name`. Returns whether it was not already owned.
    pub(super) fn add_weapon(&mut self, name: &str) -> bool {
        let is_new = !self.weapons.iter().any(|owned| owned == name);
        self.weapons.extend(is_new.then(|| name.to_owned()));
        is_new
    }

    /// Adds `rounds` of `kind`, up to `max_rounds`. Returns whether the count increased.
    pub(super) fn add_ammo(&mut self, kind: &str, rounds: u32, max_rounds: u32) -> bool {
        let before = self.rounds(kind);
        let after = before.saturating_add(rounds).min(max_rounds).max(before);
        self.ammo.insert(kind.into(), InRange(after));
        after > before
    }

    pub(super) fn switch_weapon(&mut self, name: &str, now: Tick, content: &Content) {
        // Switching must not shorten a cooldown.
        let cooldown_end = if self.handling == Handling::Reloading { now } else { self.until };
        self.held = name.into();
        self.set_handling(
            Handling::Drawing,
            now,
            cooldown_end.max(now + content.rules.weapon_switch),
        );
    }

    fn set_handling(&mut self, handling: Handling, since: Tick, until: Tick) {
        (self.handling, self.since, self.until) = (handling, since, until);
    }

    /// Returns the weapon to select automatically. Avoids projectile weapons, which can damage the
    /// player, if another is usable.
    fn find_fallback_weapon(&self, content: &Content) -> Option<String> {
        let weapons = self.get_weapons_by_slot(content).into_iter();
        let best = weapons.max_by_key(|(_, candidate)| {
            (self.has_ammo_for(candidate), candidate.projectile.is_none(), candidate.slot)
        });
        best.map(|(name, _)| name.into())
    }
}

fn handle_weapon_selection(
    mut arsenal: Query<&mut Arsenal>,
    (controls, stage, now): (Controls, Res<Stage>, Res<Tick>),
    mut sounds: EventWriter<Sound>,
) {
    let Ok(mut arsenal) = arsenal.get_single_mut() else { return };
    if controls.slot == 0 && controls.cycle == 0 {
        return;
    }
    let mut choices = arsenal.get_weapons_by_slot(&stage.content);
    choices.retain(|(_, weapon)| controls.slot == 0 || *weapon.slot == controls.slot);
    let held_index =
        choices.iter().position(|&(name, _)| name == arsenal.held).map_or(-1, |index| index as i32);
    // Repeated presses of a slot key cycle through the weapons in that slot.
    let steps = if controls.slot == 0 { i32::from(controls.cycle) } else { 1 };
    let selected_index = (held_index + steps).checked_rem_euclid(choices.len() as i32);
    if let Some(name) = selected_index
        .filter(|&index| index != held_index)
        .map(|index| choices[index as usize].0.to_owned())
    {
        arsenal.switch_weapon(&name, *now, &stage.content);
        sounds.send(Sound::here("switch_weapon"));
    }
}

fn update_held_weapon(
    mut arsenal: Query<&mut Arsenal>,
    (controls, stage, now, mut tally): (Controls, Res<Stage>, Res<Tick>, ResMut<Tally>),
    (mut shots, mut sounds): (EventWriter<Fired>, EventWriter<Sound>),
) {
    let Ok(mut arsenal) = arsenal.get_single_mut() else { return };
    let Some(weapon) = stage.content.weapons.get(&arsenal.held) else { return };
    let (now, name) = (*now, arsenal.held.clone());
    if arsenal.handling != Handling::Ready && now >= arsenal.until {
        if arsenal.handling == Handling::Reloading {
            arsenal.spent.remove(&name);
        }
        arsenal.set_handling(Handling::Ready, now, now);
    }
    let loaded = arsenal.loaded(&name, weapon);
    let has_reserve_ammo = weapon.ammo.as_ref().map(|kind| arsenal.rounds(kind)) > loaded;
    let can_reload = has_reserve_ammo && arsenal.spent.contains_key(&name);
    let is_ready = arsenal.handling == Handling::Ready;
    if can_reload
        && arsenal.handling != Handling::Reloading
        && (controls.reload || is_ready && loaded == Some(0))
    {
        let until = arsenal.until.max(now + weapon.reload);
        arsenal.set_handling(Handling::Reloading, now, until);
        sounds.send(Sound::here("reload"));
    } else if is_ready && controls.fire && loaded == Some(0) {
        sounds.send(Sound::here("dry_fire"));
        let next = arsenal.find_fallback_weapon(&stage.content).unwrap_or(name);
        arsenal.switch_weapon(&next, now, &stage.content);
    } else if is_ready && controls.fire {
        if let Some(rounds) = weapon.ammo.as_ref().and_then(|kind| arsenal.ammo.get_mut(kind)) {
            rounds.0 -= 1;
            let spent = arsenal.spent.entry(name.clone()).or_default();
            *spent = spent.saturating_add(1);
            tally.shots_fired = tally.shots_fired.saturating_add(1);
        }
        arsenal.set_handling(Handling::Firing, now, now + weapon.cooldown);
        sounds.send_batch(weapon.sound.as_ref().map(Sound::here));
        shots.send(Fired(name));
    }
}
