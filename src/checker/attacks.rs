//! Finds attacks, weapons and movement components that can never take effect.

use std::collections::{BTreeSet, HashSet};

use super::{
    actions::iter_with_drops,
    issues::{Issue, IssueKind, IssueSet},
};
use crate::{
    content::{Actor, Content, Level, Part},
    sim::{
        ArmourPickup, Arsenal, Attack, Body, Boss, Chase, Flee, Gun, Health, KeepDistance, Melee,
        Missile, Pickup, PowerUp, Projectile, Senses, Shield, Summon, Wander,
    },
};

/// The reason that something cannot work, and the suggested fix.
type Defect = (String, String);

/// Reports the defects of each distinct actor of `level`, of its drops and of the weapons.
pub(super) fn check_attacks(level: &Level, content: &Content, issues: &mut IssueSet) {
    let (mut checked_actors, mut reported_messages) = (HashSet::new(), BTreeSet::new());
    let mut report = |cell, subject: String, (reason, hint): Defect| {
        let message = format!("{subject}: {reason}");
        if reported_messages.insert(message.clone()) {
            issues.add_issue(Issue::new(IssueKind::InvalidAttack, cell, message, hint));
        }
    };
    let mut weapons: Vec<_> = (Arsenal::from_level(level, content).weapons.into_iter())
        .map(|name| (name, level.start.cell()))
        .collect();
    for spawn in &level.spawns {
        if !checked_actors.insert(std::ptr::from_ref(&*spawn.actor)) {
            continue;
        }
        for (actor, _) in iter_with_drops(&spawn.actor, content) {
            for (component, defect) in find_actor_defects(actor, &level.player, content) {
                let subject = format!("the `{component}` of `{}` cannot work", actor.name);
                report(spawn.pose.cell(), subject, defect);
            }
            let weapon = actor.get::<Pickup>().and_then(|pickup| pickup.weapon.clone());
            weapons.extend(weapon.map(|name| (name, spawn.pose.cell())));
        }
    }
    for (name, cell) in weapons {
        let defect = content.weapons.get(&name).and_then(|weapon| match &weapon.projectile {
            Some(projectile) => find_projectile_defect(projectile, content),
            None if weapon.can_deal_damage() => find_zero_key("range", *weapon.range?),
            None => find_zero_key("damage", 0.0),
        });
        if let Some(defect) = defect {
            report(cell, format!("the weapon `{name}` cannot work"), defect);
        }
    }
}

/// Returns the name and the first defect of each component of `actor` that has one.
fn find_actor_defects(
    actor: &Actor,
    player: &Actor,
    content: &Content,
) -> Vec<(&'static str, Defect)> {
    let attacks = [
        actor.get::<Melee>().map(|attack| (Melee::NAME, &**attack)),
        actor.get::<Gun>().map(|attack| (Gun::NAME, &**attack)),
        actor.get::<Missile>().map(|attack| (Missile::NAME, &**attack)),
    ];
    let max_range = attacks.iter().flatten().map(|(_, attack)| *attack.range).reduce(f32::max);
    let attack_defects = attacks.into_iter().flatten().map(|(name, attack)| {
        let defect = find_missing_prerequisite(actor)
            .or_else(|| find_attack_defect(name, attack, content))
            .or_else(|| find_range_defect(*attack.range, actor, player));
        (name, defect)
    });
    let chase_defect = actor.get::<Chase>().map(|chase| {
        let stops_out_of_range = max_range.filter(|&range| range < *chase.within).map(|range| {
            let reason =
                format!("it stops at `within` = {}, beyond its attack range", *chase.within);
            (reason, format!("set `chase.within` to at most {range}"))
        });
        (Chase::NAME, find_missing_prerequisite(actor).or(stops_out_of_range))
    });
    let component_defects = [
        chase_defect,
        actor.get::<Flee>().map(|_| (Flee::NAME, find_missing_prerequisite(actor))),
        actor.get::<KeepDistance>().map(|_| (KeepDistance::NAME, find_missing_prerequisite(actor))),
        actor.get::<Wander>().map(|_| (Wander::NAME, find_missing_component::<Body>(actor))),
        actor.get::<Shield>().map(|_| ("shield", find_missing_component::<Body>(actor))),
        actor.get::<Boss>().map(|_| ("boss", find_combatant_defect(actor))),
        actor.get::<Summon>().map(|_| ("summon", find_combatant_defect(actor))),
        actor.get::<PowerUp>().map(|_| ("power_up", find_missing_component::<Pickup>(actor))),
        actor
            .get::<ArmourPickup>()
            .map(|_| ("armour_pickup", find_missing_component::<Pickup>(actor))),
    ];
    let defects = attack_defects.chain(component_defects.into_iter().flatten());
    let mut defects: Vec<_> = defects.filter_map(|(name, defect)| Some((name, defect?))).collect();
    // One missing component disables several others.
    defects.dedup_by(|a, b| a.1 == b.1);
    defects
}

fn find_missing_component<T: Part>(actor: &Actor) -> Option<Defect> {
    let name = T::NAME;
    let build_defect = || {
        (format!("`{}` has no `{name}`", actor.name), format!("add `{name} = {{}}` to the actor"))
    };
    actor.get::<T>().is_none().then(build_defect)
}

/// Returns the defect that stops `actor` from detecting the player.
fn find_missing_prerequisite(actor: &Actor) -> Option<Defect> {
    find_missing_component::<Body>(actor).or_else(|| find_missing_component::<Senses>(actor))
}

/// Returns the defect that stops `actor` from detecting the player or from being killed.
fn find_combatant_defect(actor: &Actor) -> Option<Defect> {
    find_missing_prerequisite(actor).or_else(|| find_missing_component::<Health>(actor))
}

fn find_zero_key(key: &str, value: f32) -> Option<Defect> {
    (value == 0.0).then(|| (format!("`{key}` is 0"), format!("set `{key}` above 0")))
}

fn find_attack_defect(name: &str, attack: &Attack, content: &Content) -> Option<Defect> {
    let defect = match (name, &attack.projectile) {
        (Missile::NAME, Some(projectile)) => find_projectile_defect(projectile, content),
        (Missile::NAME, None) => Some((
            "it has no `projectile`".into(),
            "name the actor that it launches, as in `projectile = \"fireball\"`".into(),
        )),
        (Gun::NAME, None) => find_zero_key("accuracy", *attack.accuracy),
        (_, None) => None,
        (_, Some(_)) => Some((
            "only a `missile` launches its `projectile`".into(),
            format!("rename `{name}` to `missile`, or remove `projectile`"),
        )),
    };
    let damage = (name != Missile::NAME).then_some(*attack.damage as f32);
    defect
        .or_else(|| find_zero_key("damage", damage?))
        .or_else(|| find_zero_key("strikes", *attack.strikes as f32))
}

/// Returns the defect of an attack that starts only if the player is within `range` cells.
fn find_range_defect(range: f32, actor: &Actor, player: &Actor) -> Option<Defect> {
    let bodies = [actor.get::<Body>()?, player.get::<Body>()?];
    let min_distance = bodies[0].half() + bodies[1].half();
    if range < min_distance && bodies.iter().all(|body| body.solid) {
        let reason = format!("`range` is {range}, but bodies keep the player {min_distance} away");
        return Some((reason, format!("set `range` above {min_distance}")));
    }
    find_zero_key("senses.range", *actor.get::<Senses>()?.range)
}

fn find_projectile_defect(name: &str, content: &Content) -> Option<Defect> {
    let actor = content.actors.get(name)?;
    let Some(projectile) = actor.get::<Projectile>() else {
        return find_missing_component::<Projectile>(actor);
    };
    find_zero_key("projectile.life", *projectile.life)
}
