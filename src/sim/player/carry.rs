//! Player state that persists between levels.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    content::{Content, units::Points},
    sim::{Armour, Arsenal, Health, Player},
};

/// The health, armour, weapons, ammunition and score carried to the next level. Keys and power-ups
/// are excluded.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Carry {
    health: u32,
    score: u32,
    weapons: Vec<String>,
    held: String,
    ammo: BTreeMap<String, Points>,
    #[serde(skip_serializing_if = "Option::is_none")]
    armour: Option<Armour>,
}

impl Carry {
    /// Captures the carry-over state of the player in `world`.
    pub fn of(world: &mut World) -> Option<Self> {
        let mut query = world.query::<(&Player, &Health, &Arsenal, Option<&Armour>)>();
        let (player, health, arsenal, armour) = query.get_single(world).ok()?;
        Some(Self {
            health: health.left(),
            score: player.score,
            weapons: arsenal.weapons.clone(),
            held: arsenal.held.clone(),
            ammo: arsenal.ammo.clone(),
            armour: armour.copied(),
        })
    }

    /// Returns the score accumulated in previous levels.
    pub fn score(&self) -> u32 {
        self.score
    }

    /// Returns the names of the weapons carried.
    pub(crate) fn list_weapons(&self) -> impl Iterator<Item = &str> {
        self.weapons.iter().map(String::as_str)
    }

    /// Applies this state to `entity`. Weapons and ammunition never drop below the level's initial
    /// values, so the level stays completable.
    pub(super) fn apply_to_player(&self, entity: &mut EntityWorldMut, content: &Content) {
        if let Some(mut player) = entity.get_mut::<Player>() {
            player.score = self.score;
        }
        if let Some(armour) = self.armour {
            entity.insert(armour);
        }
        if let Some(mut health) = entity.get_mut::<Health>() {
            health.lost = health.points.saturating_sub(self.health.max(1));
        }
        if let Some(mut arsenal) = entity.get_mut::<Arsenal>() {
            // A save may list any number of weapons and `add_weapon` is O(n), so skip undefined
            // names.
            let defined_weapons =
                self.weapons.iter().filter(|weapon| content.weapons.get(weapon).is_some());
            defined_weapons.for_each(|weapon| _ = arsenal.add_weapon(weapon));
            if arsenal.weapons.contains(&self.held) {
                arsenal.held.clone_from(&self.held);
            }
            for (kind, rounds) in &self.ammo {
                arsenal.add_ammo(kind, **rounds, **rounds);
            }
        }
    }
}
