//! Predicates that classify an actor by its components. They accept definitions and entities alike.

use std::collections::BTreeSet;

use bevy::ecs::world::EntityRef;

use crate::{
    content::{Actor, Content, Part, units::Speed},
    sim::{
        Body, Bounty, Chase, Drops, Flee, Gun, Health, KeepDistance, Melee, Missile, Patrol,
        Senses, Stand, Wander,
    },
};

/// Maximum number of entries of one `drops` list that are followed, and of distinct actors that
/// [`collect_transitive_drops`] returns.
pub const MAX_FOLLOWED_DROP_COUNT: usize = 64;

/// The components of an actor definition or of a spawned actor.
pub trait ComponentSet {
    fn get_part<T: Part>(&self) -> Option<&T>;

    fn has_part<T: Part>(&self) -> bool {
        self.get_part::<T>().is_some()
    }
}

impl ComponentSet for Actor {
    fn get_part<T: Part>(&self) -> Option<&T> {
        self.get()
    }
}

impl ComponentSet for EntityRef<'_> {
    fn get_part<T: Part>(&self) -> Option<&T> {
        self.get()
    }
}

/// Returns whether `actor` counts as a kill in the tally or has an attack.
pub fn is_enemy(actor: &impl ComponentSet) -> bool {
    actor.has_part::<Bounty>() || actor.has_part::<Melee>() || has_ranged_attack(actor)
}

pub fn has_ranged_attack(actor: &impl ComponentSet) -> bool {
    actor.has_part::<Gun>() || actor.has_part::<Missile>()
}

/// Returns whether a weapon can destroy `actor`.
pub fn is_destructible(actor: &impl ComponentSet) -> bool {
    actor.has_part::<Health>() && actor.has_part::<Body>()
}

/// Returns whether `actor` moves before it has detected the player.
pub fn is_roaming(actor: &impl ComponentSet) -> bool {
    let is_wandering = actor.get_part::<Wander>().is_some_and(|wander| *wander.speed > 0.0);
    let is_patrolling = (actor.get_part::<Patrol>())
        .is_some_and(|patrol| *patrol.speed > 0.0 && !patrol.points.is_empty());
    (is_wandering || is_patrolling) && !actor.has_part::<Stand>()
}

/// Returns whether `actor` has a solid body that is fixed or that no built-in component moves.
pub fn is_obstacle(actor: &impl ComponentSet) -> bool {
    let can_pursue = || {
        let speeds = [
            actor.get_part::<Chase>().map(|chase| chase.speed),
            actor.get_part::<KeepDistance>().map(|keep_distance| keep_distance.speed),
            actor.get_part::<Flee>().map(|flee| flee.speed),
        ];
        speeds.into_iter().flatten().any(|speed: Speed| *speed > 0.0)
            && actor.has_part::<Senses>()
            && !actor.has_part::<Stand>()
    };
    (actor.get_part::<Body>())
        .is_some_and(|body| body.solid && (body.fixed || !is_roaming(actor) && !can_pursue()))
}

/// Iterates over the actors that `actor` drops directly when it is destroyed.
pub fn iter_drops<'a, 'b, A: ComponentSet>(
    actor: &'b A,
    content: &'a Content,
) -> impl Iterator<Item = &'a Actor> + use<'a, 'b, A> {
    let drops = actor.get_part::<Drops>().filter(|_| is_destructible(actor));
    let names = drops.into_iter().flat_map(|drops| &drops.actors).take(MAX_FOLLOWED_DROP_COUNT);
    names.filter_map(|name| content.actors.get(name).map(|dropped| &**dropped))
}

/// Returns the distinct actors that appear when `actor` and everything that it drops are destroyed.
pub fn collect_transitive_drops<'a>(
    actor: &impl ComponentSet,
    content: &'a Content,
) -> Vec<&'a Actor> {
    let mut names = BTreeSet::new();
    let mut is_new =
        |drop: &&'a Actor| names.len() < MAX_FOLLOWED_DROP_COUNT && names.insert(&*drop.name);
    let mut drops: Vec<&Actor> = iter_drops(actor, content).filter(&mut is_new).collect();
    let mut parent_index = 0;
    while let Some(&parent) = drops.get(parent_index) {
        drops.extend(iter_drops(parent, content).filter(&mut is_new));
        parent_index += 1;
    }
    drops
}
