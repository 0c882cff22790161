//! Projectiles, which move in a straight line or an arc until they collide.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{DamageCause, DamageSource};
use crate::{
    content::{
        Mention, Part,
        units::{Points, Seconds, Speed, TICK_RATE},
    },
    diagnostic::InRange,
    grid::{EYE_HEIGHT, ImpactSurface, Square},
    sim::{
        Activity, Blast, BlastWriter, Crowd, Damage, Effect, Elevation, Id, Kind, Map, Occupant,
        Phase, Player, Pose, PowerUps, ProjectileArc, ProjectilePitch, Rivalry, ShieldQuery,
        ShotBlocked, SimApp, Sound, Tick, in_order, triggers::ShotHit,
    },
};

/// A projectile's half-width in cells, which is also the maximum substep between collision tests.
const HALF_WIDTH: f32 = 0.1;

pub(super) fn plugin(app: &mut App) {
    app.register_part::<Projectile>().add_rules(Phase::Shoot, update_projectiles);
}

/// Moves along its heading, with its centre [`EYE_HEIGHT`] above its [`Elevation`]. Enemy
/// projectiles collide with other enemies only under the `infighting` rule.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Projectile {
    /// The speed, in cells per second.
    pub speed: Speed,
    /// The damage of a direct hit, or at the blast centre.
    pub damage: Points,
    /// The blast radius in cells, or 0 for no blast.
    pub blast: InRange<f32, 0, 16>,
    /// The maximum lifetime.
    pub life: Seconds,
    /// The effect model played on impact.
    pub effect: Option<String>,
    /// The sound played on impact.
    pub sound: Option<String>,
    /// The id of the actor that launched the projectile.
    pub owner: Option<Id>,
}

impl Default for Projectile {
    fn default() -> Self {
        let (speed, damage, blast, life) = (InRange(5.0), InRange(10), InRange(0.0), InRange(20.0));
        Self { speed, damage, blast, life, effect: None, sound: None, owner: None }
    }
}

impl Part for Projectile {
    const NAME: &'static str = "projectile";

    fn mentions(&self) -> Vec<Mention<'_>> {
        let effect = self.effect.as_deref().map(Mention::Model);
        effect.into_iter().chain(self.sound.as_deref().map(Mention::Sound)).collect()
    }
}

type ProjectileData = (
    (&'static Id, Entity, &'static Projectile, &'static Activity),
    (&'static mut Pose, Option<&'static mut Elevation>),
    (Option<&'static ProjectilePitch>, Option<&'static ProjectileArc>),
);

fn update_projectiles(
    mut commands: Commands,
    mut projectiles: Query<ProjectileData>,
    player: Query<(&Id, Option<&PowerUps>), With<Player>>,
    (map, crowd, now): (Res<Map>, Res<Crowd>, Res<Tick>),
    (mut damage, mut blasts): (EventWriter<Damage>, BlastWriter),
    (mut effects, mut sounds, kinds, mut sources): (
        EventWriter<Effect>,
        EventWriter<Sound>,
        Query<&Kind>,
        EventWriter<DamageSource>,
    ),
    (mut shot_hits, mut blocks, shields, mut rivalry): (
        EventWriter<ShotHit>,
        EventWriter<ShotBlocked>,
        ShieldQuery,
        Rivalry,
    ),
) {
    let (player, power_ups) = player.get_single().ok().map(|(&id, it)| (id, it)).unzip();
    let player_factors = PowerUps::combine_factors(power_ups.flatten());
    for ((&id, entity, projectile, activity), (mut pose, mut elevation), (pitch, arc)) in
        in_order(&mut projectiles, |row| row.0.0)
    {
        let is_player_owned = projectile.owner == player;
        let mut collides_with = |other: &Occupant| {
            let is_valid_target = is_player_owned
                || other.fixed
                || Some(other.id) == player
                || projectile.owner.is_some_and(|owner| rivalry.are_rivals(owner, other.entity));
            other.solid && is_valid_target && other.id != id && Some(other.id) != projectile.owner
        };
        let fall_per_tick = elevation.as_mut().zip(arc).map_or(0.0, |(elevation, arc)| {
            let velocity_change = -*arc.gravity / TICK_RATE as f32;
            let velocity = elevation.velocity.unwrap_or(0.0);
            elevation.velocity = Some(velocity + velocity_change);
            // The mean velocity over the tick gives an exact parabola.
            -(velocity + velocity_change / 2.0) / TICK_RATE as f32
        });
        let pitch_direction = pitch.map_or(Vec2::X, |pitch| pitch.0.get_direction());
        let direction = (pose.angle.direction() * pitch_direction.x).extend(pitch_direction.y);
        let max_step_length = projectile.speed.per_tick() + fall_per_tick.abs();
        let substep_count = u32::from((max_step_length / HALF_WIDTH) as u8) + 1;
        let step = (direction * projectile.speed.per_tick() - Vec3::Z * fall_per_tick)
            / substep_count as f32;
        let nose_offset =
            if arc.is_some() { step.normalize_or_zero() } else { direction } * HALF_WIDTH;
        let mut centre = pose
            .position
            .extend(elevation.as_ref().map_or(0.0, |elevation| elevation.height) + EYE_HEIGHT);
        let (mut hit_body, mut impact) = (None, None);
        let is_expired = *now >= activity.since + projectile.life;
        for _ in 0..substep_count {
            hit_body = (crowd
                .within(Square { centre: centre.truncate(), half: HALF_WIDTH })
                .into_iter())
            .find(|other| collides_with(other) && other.span.get_distance(centre.z) < HALF_WIDTH);
            let nose = centre + step + nose_offset;
            impact = map.cast_3d(centre, nose - centre, 1.0);
            if is_expired || hit_body.is_some() || impact.is_some() {
                break;
            }
            centre += step;
        }
        pose.position = centre.truncate();
        if let Some(elevation) = &mut elevation {
            elevation.height = centre.z - EYE_HEIGHT;
        }
        if !is_expired && hit_body.is_none() && impact.is_none() {
            continue;
        }
        commands.entity(entity).despawn();
        if hit_body.is_none() && impact.is_some_and(|impact| impact.surface == ImpactSurface::Sky) {
            continue;
        }
        if is_player_owned {
            let wall_hit =
                impact.and_then(|it| ShotHit::from_impact(it, centre, step + nose_offset));
            shot_hits.send_batch(hit_body.map(|body| ShotHit::Actor(body.entity)).or(wall_hit));
        }
        let mut send_source = |position| {
            sources.send_batch(kinds.get(entity).ok().map(|kind| {
                let cause = DamageCause::Projectile { kind: kind.clone(), owner: projectile.owner };
                DamageSource { position, cause }
            }));
        };
        let enemy_owner = projectile.owner.filter(|_| !is_player_owned);
        let amount = match is_player_owned {
            true => player_factors.scale_damage(*projectile.damage),
            false => *projectile.damage,
        };
        if *projectile.blast > 0.0 {
            let blast = Blast {
                centre: pose.position,
                radius: *projectile.blast,
                damage: amount,
                spares: enemy_owner,
            };
            blasts.send_at_height(blast, centre.z);
            send_source(blast.centre);
        } else if let Some(hit_body) = hit_body {
            let from = pose.position - pose.angle.direction();
            let target = hit_body.entity;
            if shields.is_shielded(target, centre - direction) {
                blocks.send(ShotBlocked { target, point: centre });
            } else {
                damage.send(Damage { target, amount, from, at: None });
                send_source(from);
            }
        }
        let glow = 2.0 + *projectile.blast * 2.0;
        effects.send_batch(
            projectile
                .effect
                .as_ref()
                .map(|name| Effect { glow, ..Effect::from_point(name, centre, &map) }),
        );
        sounds.send_batch(projectile.sound.as_ref().map(|name| Sound::at(name, pose.position)));
    }
}
