//! Enemy selection for generated levels, and the supply budget that offsets the enemies.

use serde::Deserialize;

use super::{
    map_builder::{AssetName, MapBuilder},
    rng::GeneratorRng,
};
use crate::{
    content::{Difficulty, Facing, Placement},
    grid::{Cell, Side},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum EnemyKind {
    Hound,
    Guard,
    Marksman,
    Warlock,
    Brute,
}

impl EnemyKind {
    /// Returns the actor name, the threat value, and the bullets needed for a kill, allowing for
    /// misses.
    fn get_stats(self) -> (AssetName, i32, i32) {
        match self {
            Self::Hound => ("hound", 2, 3),
            Self::Guard => ("guard", 2, 3),
            Self::Marksman => ("marksman", 3, 3),
            Self::Warlock => ("warlock", 5, 8),
            Self::Brute => ("brute", 6, 24),
        }
    }

    pub fn get_threat(self) -> i32 {
        self.get_stats().1
    }
}

/// Chooses enemies from `enemy_kinds` with a total threat of about 70% of `threat_budget` on easy,
/// 100% on normal and 130% on hard. Returns each with the minimum difficulty on which it spawns.
pub(super) fn choose_enemies(
    enemy_kinds: &[EnemyKind],
    threat_budget: i32,
    rng: &mut GeneratorRng,
) -> Vec<(EnemyKind, Difficulty)> {
    let (mut enemies, mut total_threat) = (Vec::new(), 0);
    for (min_difficulty, budget_tenths) in
        [(Difficulty::Easy, 7), (Difficulty::Normal, 10), (Difficulty::Hard, 13)]
    {
        loop {
            let remaining_threat = (threat_budget * budget_tenths + 5) / 10 - total_threat;
            let affordable: Vec<EnemyKind> = enemy_kinds
                .iter()
                .copied()
                .filter(|kind| kind.get_threat() <= remaining_threat)
                .collect();
            let Some(&enemy) = rng.choose_from_slice(&affordable) else { break };
            total_threat += enemy.get_threat();
            enemies.push((enemy, min_difficulty));
        }
    }
    enemies
}

/// The ammunition and health still to be supplied for the enemies placed so far.
#[derive(Default)]
pub(super) struct SupplyBudget {
    bullet_deficit: i32,
    health_deficit: i32,
    /// Number of ammunition pickups issued.
    ammo_pickup_count: i32,
    /// Whether the player can have the shotgun at this point, which enables shell pickups.
    pub has_shotgun: bool,
}

impl SupplyBudget {
    /// Adds `enemy` to `map` at `cell`, and adds its cost to the ammunition and health deficits.
    pub fn add_enemy<'a>(
        &mut self,
        map: &'a mut MapBuilder,
        (enemy, min_difficulty): (EnemyKind, Difficulty),
        cell: Cell,
        facing: Side,
    ) -> &'a mut Placement {
        let (actor, threat, bullet_cost) = enemy.get_stats();
        self.bullet_deficit += bullet_cost;
        self.health_deficit += 2 * threat;
        let placement = map.add_placement(cell, actor);
        placement.facing = Some(Facing(facing.angle()));
        placement.from = (min_difficulty != Difficulty::Easy).then_some(min_difficulty);
        placement
    }

    /// Returns the next pickup and subtracts it from the deficit, or `None` if both deficits are
    /// below their thresholds.
    pub fn take_next_pickup(&mut self, rng: &mut GeneratorRng) -> Option<AssetName> {
        if self.bullet_deficit >= 12 {
            self.ammo_pickup_count += 1;
            let use_shells = self.has_shotgun && self.ammo_pickup_count % 3 == 0;
            self.bullet_deficit -= if use_shells { 10 } else { 20 };
            return Some(if use_shells { "shells" } else { "bullets" });
        }
        if self.health_deficit < 15 {
            return None;
        }
        let (pickup, heal_amount) = match self.health_deficit {
            40.. => ("potion", 50),
            _ => rng.choose_from_array([("bread", 10), ("roast", 25), ("roast", 25)]),
        };
        self.health_deficit -= heal_amount;
        Some(pickup)
    }
}

pub(super) fn choose_treasure(rng: &mut GeneratorRng) -> AssetName {
    rng.choose_from_array(["coins", "coins", "coins", "goblet", "goblet", "chest"])
}
