//! The player's armour, which absorbs part of each hit until it is used up.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    content::{Part, Rules, units::Points},
    sim::SimApp,
};

pub(super) fn plugin(app: &mut App) {
    app.register_state::<Armour>("raykeep:armour").register_part::<ArmourPickup>();
}

/// The player's armour points. It is absent until the player first has some.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Armour(pub u32);

impl Armour {
    /// Spends one point for each point of `amount` that it absorbs, and returns the remainder.
    pub(in crate::sim) fn absorb_damage(&mut self, amount: u32, rules: &Rules) -> u32 {
        let absorbed = ((amount as f32 * *rules.armour_absorption) as u32).min(self.0).min(amount);
        self.0 -= absorbed;
        amount - absorbed
    }

    /// Returns the points that `pickup` would add, given the rules' `max_armour`.
    pub(crate) fn compute_gain(self, pickup: &ArmourPickup, rules: &Rules) -> u32 {
        rules.max_armour.saturating_sub(self.0).min(*pickup.points)
    }
}

/// Makes a [`Pickup`](super::Pickup) add to the player's [`Armour`].
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ArmourPickup {
    /// The armour points added.
    pub points: Points,
}

impl Part for ArmourPickup {
    const NAME: &'static str = "raykeep:armour_pickup";
}
