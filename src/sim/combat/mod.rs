//! Attacks, projectiles, explosions, damage and death.

mod attacks;
mod blasts;
mod bosses;
mod damage_source;
mod health;
mod loot;
mod projectiles;
mod shields;
mod summons;
mod trajectory;

pub use attacks::{Attack, Gun, Melee, Missile};
use bevy::prelude::*;
pub use blasts::{Blast, BlastWriter, Explosive};
pub use bosses::{ActiveBoss, Boss, BossPhase, BossPhaseStarted};
pub(crate) use damage_source::{DamageCause, DamageSource};
pub use health::{Damage, Dead, Died, Dying, Health, Hurt};
pub use loot::{Bounty, Drops};
pub use projectiles::Projectile;
pub(crate) use shields::ShieldQuery;
pub use shields::{Shield, ShotBlocked};
pub use summons::{Summon, Summoned};
pub use trajectory::{
    ProjectileArc, ProjectilePitch, Trajectory, compute_launch_pitch, launch, launch_along,
};

use super::SimApp;

pub(super) fn plugin(app: &mut App) {
    app.add_tick_event::<DamageSource>();
    app.add_plugins((
        attacks::plugin,
        trajectory::plugin,
        projectiles::plugin,
        blasts::plugin,
        health::plugin,
        loot::plugin,
        shields::plugin,
        summons::plugin,
        bosses::plugin,
    ));
}
