//! What caused the damage of a tick. [`Damage`](super::Damage) itself holds only a position.

use bevy::prelude::*;

use crate::sim::{Id, Kind};

/// Sent with the `Damage` and `Blast` events of this tick that originate at `position`.
#[derive(Event, Clone, Debug)]
pub(crate) struct DamageSource {
    pub position: Vec2,
    pub cause: DamageCause,
}

#[derive(Clone, Debug)]
pub(crate) enum DamageCause {
    /// This actor's melee or hitscan attack.
    Attack(Id),
    Projectile {
        kind: Kind,
        owner: Option<Id>,
    },
    /// This actor's `Explosive` component.
    Explosion(Id),
    Floor,
    Crusher,
}

impl DamageCause {
    /// Returns the id of the actor that struck, shot or launched the hit.
    pub fn get_attacker(&self) -> Option<Id> {
        match *self {
            Self::Attack(id) => Some(id),
            Self::Projectile { owner, .. } => owner,
            _ => None,
        }
    }
}
