//! The tick counter and seeded RNG. Simulation code must never use the system clock or OS entropy.

use std::ops::Add;

use bevy::prelude::*;
use rand_chacha::{ChaCha8Rng, rand_core::SeedableRng};
use serde::{Deserialize, Serialize};

use super::{Phase, SimApp};
use crate::content::units::{Seconds, TICK_RATE};

pub(super) fn plugin(app: &mut App) {
    app.register_resource::<Tick>("tick").register_resource::<Random>("random");
    app.add_rules(Phase::Begin, |mut now: ResMut<Tick>| *now = *now + 1);
}

/// A tick count since level start. As a resource, it is the current tick.
#[derive(
    Resource,
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
)]
pub struct Tick(pub u32);

impl Tick {
    /// Converts the tick count to seconds.
    pub fn seconds(self) -> f32 {
        self.0 as f32 / TICK_RATE as f32
    }

    /// Formats the tick count as minutes and seconds, as in `1:05`.
    #[doc(alias = "format_time")]
    pub fn clock(self) -> String {
        let seconds = self.0 / TICK_RATE;
        format!("{}:{:02}", seconds / 60, seconds % 60)
    }
}

impl Add<u32> for Tick {
    type Output = Self;

    fn add(self, ticks: u32) -> Self {
        Self(self.0.saturating_add(ticks))
    }
}

impl Add<Seconds> for Tick {
    type Output = Self;

    fn add(self, time: Seconds) -> Self {
        self + time.ticks()
    }
}

/// The simulation's only RNG. Sample it [in id order](super::in_order), and never for cosmetic
/// effects.
#[derive(Resource, Deref, DerefMut, Serialize, Deserialize)]
#[doc(alias = "rng")]
pub struct Random(ChaCha8Rng);

impl Random {
    pub(super) fn from_seed(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }
}

impl Default for Random {
    fn default() -> Self {
        Self::from_seed(0)
    }
}
