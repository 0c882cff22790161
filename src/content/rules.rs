//! Global gameplay parameters and difficulty settings.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::units::{Cells, Factor, Fraction, Points, Seconds, Speed};
use crate::diagnostic::InRange;

/// The difficulty setting.
#[derive(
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
    clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Difficulty {
    /// Fewer enemies, who miss more often and hurt less.
    Easy,
    /// The default balance.
    #[default]
    Normal,
    /// More enemies, who seldom miss.
    Hard,
}

impl Difficulty {
    /// All variants, from easiest to hardest.
    pub const ALL: [Self; 3] = [Self::Easy, Self::Normal, Self::Hard];

    /// Returns the name used in files and on the command line.
    pub fn name(self) -> &'static str {
        ["easy", "normal", "hard"][self as usize]
    }
}

/// The multipliers of one difficulty.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
#[doc(alias = "difficulty modifiers")]
pub struct Challenge {
    /// Multiplies enemies' chance to hit.
    pub accuracy: Factor,
    /// Multiplies the damage that the player takes.
    pub damage: Factor,
    /// Multiplies the ammunition in pickups.
    pub ammo: Factor,
}

impl Challenge {
    /// Returns `rounds` scaled by the ammunition multiplier, rounded up.
    #[doc(alias = "scale_ammo")]
    pub fn rounds(&self, rounds: Points) -> u32 {
        (*rounds as f32 * *self.ammo).ceil() as u32
    }
}

/// The contents of `assets/rules.toml`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rules {
    /// Maximum distance at which doors and push-walls can be used.
    pub use_reach: Cells,
    /// Distance from the player at which an automatic door opens.
    pub door_approach: Cells,
    /// Time for a door to open or close.
    pub door_slide: Seconds,
    /// Delay before an unoccupied door closes.
    pub door_wait: Seconds,
    /// Speed of a moving push-wall.
    pub push_speed: Speed,
    /// Distance that a push-wall moves, in cells.
    pub push_distance: InRange<u8, 1, 64>,
    /// Cells that aim assist adds to each side of a target, for each cell of distance.
    pub aim_assist: Factor,
    /// Time to switch weapons.
    pub weapon_switch: Seconds,
    /// Maximum amount that the player can carry, by ammunition type.
    pub ammo: BTreeMap<String, Points>,
    /// The maximum height that a body climbs in one step, in cells.
    #[serde(default = "get_default_step_height")]
    pub step_height: InRange<f32, 0, 64>,
    /// Downward acceleration of falling bodies, in cells per second squared.
    #[serde(default = "get_default_gravity")]
    pub gravity: InRange<f32, 1, 200>,
    /// Whether enemies' attacks can hit enemies of another kind, which then fight back.
    #[serde(default)]
    pub infighting: bool,
    /// Whether an ambusher that has heard a shot detects the player outside its view cone.
    #[serde(default)]
    pub ambushers_listen: bool,
    /// Distance within which an enemy notices that another has been hit.
    #[serde(default)]
    pub witness_range: InRange<f32, 0, 16>,
    /// Multiplies the damage that a weapon without `noise` deals to an enemy that is not alert.
    #[serde(default = "get_default_sneak_damage")]
    pub sneak_damage: Factor,
    /// Maximum armour points that the player can wear.
    #[serde(default = "get_default_max_armour")]
    pub max_armour: Points,
    /// Fraction of each hit that the player's armour absorbs.
    #[serde(default = "get_default_armour_absorption")]
    pub armour_absorption: Fraction,
    easy: Challenge,
    normal: Challenge,
    hard: Challenge,
}

// Saves from release 0.1.0, and packs that replace `rules.toml`, omit these keys.
fn get_default_step_height() -> InRange<f32, 0, 64> {
    InRange(0.25)
}

fn get_default_gravity() -> InRange<f32, 1, 200> {
    InRange(12.0)
}

fn get_default_sneak_damage() -> Factor {
    InRange(1.0)
}

fn get_default_max_armour() -> Points {
    InRange(200)
}

fn get_default_armour_absorption() -> Fraction {
    InRange(0.5)
}

impl Rules {
    /// Returns the multipliers for `difficulty`.
    #[doc(alias = "get_difficulty_modifiers")]
    pub fn challenge(&self, difficulty: Difficulty) -> Challenge {
        [self.easy, self.normal, self.hard][difficulty as usize]
    }
}
