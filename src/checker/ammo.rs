//! Checks that the reachable ammunition suffices to kill the reachable enemies.

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use super::{
    issues::{Issue, IssueKind},
    tally::Access,
};
use crate::{
    content::{Actor, Content, Difficulty, Level, Spawn, Weapon},
    sim::{Arsenal, Health, Pickup, Projectile, roles},
};

/// The enemies, rounds and weapons of a set of actors.
#[derive(Clone, Default)]
struct Totals<'a> {
    /// An example and the number of enemies, by hit points and armour.
    enemies: BTreeMap<(u32, u32), (&'a Health, f64)>,
    rounds: BTreeMap<&'a str, f64>,
    weapons: BTreeSet<&'a str>,
}

impl<'a> Totals<'a> {
    fn add_enemies(&mut self, other: &Self) {
        for (&key, &(health, count)) in &other.enemies {
            self.enemies.entry(key).or_insert((health, 0.0)).1 += count;
        }
    }

    fn add_totals(&mut self, other: &Self) {
        self.add_enemies(other);
        other
            .rounds
            .iter()
            .for_each(|(kind, count)| *self.rounds.entry(kind).or_default() += count);
        self.weapons.extend(&other.weapons);
    }
}

/// Computes the totals of actors together with their transitive drops.
struct TotalsCache<'a> {
    content: &'a Content,
    difficulty: Difficulty,
    totals: BTreeMap<*const Actor, Rc<Totals<'a>>>,
}

impl<'a> TotalsCache<'a> {
    /// Returns the totals of `actor`, which is `depth` generations of drops below a spawn.
    fn compute_totals(&mut self, actor: &'a Actor, depth: usize) -> Rc<Totals<'a>> {
        if let Some(totals) = self.totals.get(&std::ptr::from_ref(actor)) {
            return totals.clone();
        }
        // The empty entry ends the recursion if `actor` drops itself.
        self.totals.insert(actor, Rc::default());
        let (rules, mut totals) = (&self.content.rules, Totals::default());
        if let Some(health) = get_enemy_health(actor) {
            totals.enemies.insert((health.left(), *health.armour), (health, 1.0));
        }
        if let Some(pickup) = actor.get::<Pickup>() {
            totals.weapons.extend(pickup.weapon.as_deref());
            for (kind, &rounds) in &pickup.ammo {
                let capacity = rules.ammo.get(kind).map_or(0, |capacity| **capacity);
                let rounds = rules.challenge(self.difficulty).rounds(rounds).min(capacity);
                totals.rounds.insert(kind, rounds.into());
            }
        }
        if depth < roles::MAX_FOLLOWED_DROP_COUNT {
            for drop in roles::iter_drops(actor, self.content) {
                totals.add_totals(&self.compute_totals(drop, depth + 1));
            }
        }
        self.totals.insert(actor, Rc::new(totals));
        self.totals[&std::ptr::from_ref(actor)].clone()
    }
}

fn get_enemy_health(actor: &Actor) -> Option<&Health> {
    actor.get::<Health>().filter(|_| roles::is_enemy(actor) && roles::is_destructible(actor))
}

/// Returns an issue if the ammunition that the player starts with or can collect from `spawns`
/// cannot kill their enemies.
pub(super) fn find_ammo_issue(
    level: &Level,
    content: &Content,
    difficulty: Difficulty,
    spawns: &[(&Spawn, Access)],
) -> Option<Issue> {
    let arsenal = Arsenal::from_level(level, content);
    let mut supply = Totals {
        weapons: arsenal.weapons.iter().map(String::as_str).collect(),
        rounds: arsenal.ammo.iter().map(|(kind, count)| (&**kind, f64::from(**count))).collect(),
        enemies: BTreeMap::new(),
    };
    let mut cache = TotalsCache { content, difficulty, totals: BTreeMap::new() };
    for &(spawn, access) in spawns {
        match access {
            Access::Contact => supply.add_totals(&cache.compute_totals(&spawn.actor, 0)),
            Access::LineOfFire => supply.add_enemies(&cache.compute_totals(&spawn.actor, 0)),
            Access::None => {}
        }
    }
    let weapons: Vec<&Weapon> = supply
        .weapons
        .iter()
        .filter_map(|name| content.weapons.get(name))
        .map(|gun| &**gun)
        .collect();
    // Skip the check if no weapon uses ammunition (a deliberate melee level), or if a ranged weapon
    // needs none.
    if weapons.iter().all(|weapon| weapon.ammo.is_none())
        || weapons.iter().any(|weapon| weapon.ammo.is_none() && weapon.range.is_none())
    {
        return None;
    }

    // Returns the number of enemies with `health` that the supply kills without `excluded` rounds.
    let count_kills = |health: &Health, excluded: &Totals| -> f64 {
        let count_kills_with = |(&kind, rounds): (&&str, &f64)| {
            let guns = weapons.iter().filter(|weapon| weapon.ammo.as_deref() == Some(kind));
            let max_damage =
                guns.map(|weapon| compute_max_damage(weapon, health, content)).max().unwrap_or(0);
            (rounds - excluded.rounds.get(kind).unwrap_or(&0.0))
                / (f64::from(health.left().max(1)) / f64::from(max_damage)).ceil()
        };
        supply.rounds.iter().map(count_kills_with).sum()
    };
    let build_issue = |cell, hint: String| {
        let hint = format!("even if every shot hits, {hint}: add ammunition, or remove enemies");
        Issue::new(IssueKind::InsufficientAmmo, cell, "insufficient ammunition", hint)
    };
    let required_fraction: f64 = (supply.enemies.values())
        .map(|&(health, count)| count / count_kills(health, &Totals::default()))
        .sum();
    if required_fraction > 1.0001 {
        let percentage = (100.0 / required_fraction) as u32;
        let hint = format!("the ammunition kills only {percentage}% of the enemies");
        return Some(build_issue(level.start.cell(), hint));
    }
    // The rounds that an enemy drops cannot be used to kill it.
    spawns.iter().filter(|entry| entry.1 == Access::Contact).find_map(|&(spawn, _)| {
        let health = get_enemy_health(&spawn.actor)?;
        (count_kills(health, &cache.compute_totals(&spawn.actor, 0)) < 0.9999).then(|| {
            let hint = format!(
                "this `{}` cannot be killed without the rounds that it drops",
                spawn.actor.name
            );
            build_issue(spawn.pose.cell(), hint)
        })
    })
}

/// Returns the maximum damage that one round from `weapon` deals to `health`.
fn compute_max_damage(weapon: &Weapon, health: &Health, content: &Content) -> u32 {
    let missile = weapon.projectile.as_ref().and_then(|name| content.actors.get(name));
    let damage = missile
        .and_then(|actor| actor.get::<Projectile>())
        .map_or(weapon.damage, |projectile| projectile.damage);
    health.wound(*damage) * *weapon.pellets
}
