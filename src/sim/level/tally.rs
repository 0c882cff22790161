//! The player's statistics for the current level.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    content::Actor,
    sim::{Bounty, Pickup, SimApp},
};

pub(super) fn plugin(app: &mut App) {
    app.register_resource::<Tally>("tally");
}

/// A progress counter for one tally category.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[doc(alias = "progress counter")]
pub struct Finds {
    /// The number found.
    pub found: u32,
    /// The total number in the level.
    pub total: u32,
}

impl Finds {
    /// Increments `found` if `condition` is true.
    pub(in crate::sim) fn increment_found_if(&mut self, condition: bool) {
        self.found = self.found.saturating_add(condition.into());
    }

    fn increment_total_if(&mut self, condition: bool) {
        self.total = self.total.saturating_add(condition.into());
    }
}

/// The player's statistics for the current level.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tally {
    /// Kills of actors with a [`Bounty`].
    pub kills: Finds,
    /// Push-walls activated.
    pub secrets: Finds,
    /// Treasure pickups collected.
    pub treasure: Finds,
    /// Total hit points lost.
    pub damage_taken: u32,
    /// Rounds of ammunition consumed.
    pub shots_fired: u32,
}

impl Tally {
    pub(in crate::sim) fn add_to_totals(&mut self, actor: &Actor) {
        self.kills.increment_total_if(actor.get::<Bounty>().is_some());
        self.treasure.increment_total_if(actor.get::<Pickup>().is_some_and(|item| item.treasure));
    }
}
