//! A weapon's definition.

use serde::Deserialize;

use super::{
    Mention, Parts, Rules,
    units::{Cells, Count, Degrees, Points, Seconds},
};
use crate::diagnostic::InRange;

/// One of the player's weapons.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Weapon {
    /// Display name.
    pub title: String,
    /// The number key that selects it.
    pub slot: InRange<u8, 1, 9>,
    /// Name of the first-person model.
    pub model: String,
    /// The time between shots.
    pub cooldown: Seconds,
    /// Damage per pellet.
    #[serde(default)]
    pub damage: Points,
    /// Maximum range, or `None` for unlimited.
    pub range: Option<Cells>,
    /// Number of rays per shot.
    #[serde(default = "default_pellet_count")]
    pub pellets: Count,
    /// Total spread angle of the pellets.
    #[serde(default)]
    pub spread: Degrees,
    /// Name of the projectile actor spawned instead of each hitscan ray.
    pub projectile: Option<String>,
    /// Ammunition type. Each shot consumes one round.
    pub ammo: Option<String>,
    /// Shots between reloads, or 0 for none.
    #[serde(default)]
    pub magazine: Points,
    /// Reload duration.
    #[serde(default)]
    pub reload: Seconds,
    /// Muzzle flash duration.
    #[serde(default)]
    pub flash: Seconds,
    /// First-person animation played on firing.
    #[serde(default)]
    pub motion: Motion,
    /// Name of the firing sound.
    pub sound: Option<String>,
    /// Distance through open space within which a shot alerts enemies.
    #[serde(default)]
    pub noise: Cells,
    /// Components inserted into each entity that a ray hits.
    #[serde(default)]
    pub on_hit: Parts,
}

/// The first-person animation of a weapon when it fires.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Motion {
    /// Recoil towards the player.
    #[default]
    Kick,
    /// Thrust towards the target.
    Lunge,
}

fn default_pellet_count() -> Count {
    InRange(1)
}

impl Weapon {
    /// Returns whether the weapon has damage, a projectile or `on_hit` components.
    pub(crate) fn can_deal_damage(&self) -> bool {
        *self.damage > 0 || self.projectile.is_some() || !self.on_hit.is_empty()
    }

    /// Returns whether firing alerts no enemy.
    pub(crate) fn is_silent(&self) -> bool {
        *self.noise == 0.0
    }

    /// Returns the damage of one pellet, before armour and power-ups.
    pub(crate) fn compute_damage(&self, is_target_unaware: bool, rules: &Rules) -> u32 {
        let factor = if is_target_unaware && self.is_silent() { *rules.sneak_damage } else { 1.0 };
        (*self.damage as f32 * factor).ceil() as u32
    }

    pub(super) fn collect_references(&self) -> Vec<Mention<'_>> {
        [Mention::Model(&self.model), Mention::Parts(&self.on_hit)]
            .into_iter()
            .chain(self.projectile.as_deref().map(Mention::Actor))
            .chain(self.ammo.as_deref().map(Mention::Ammo))
            .chain(self.sound.as_deref().map(Mention::Sound))
            .collect()
    }
}
