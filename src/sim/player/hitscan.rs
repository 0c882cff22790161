//! Hit detection for the player's shots.

use bevy::prelude::*;
use rand::RngExt;

use super::targeting::{ShotRay, TargetQuery};
use crate::{
    content::{Content, Weapon},
    grid::{Angle, Impact, ImpactSurface, Pitch, Terrain},
    sim::{
        Controls, Damage, Effect, Fired, Map, Phase, Player, PlayerLocator, PowerUps,
        ProjectileArc, Random, Senses, ShieldQuery, ShotBlocked, SimApp, Sound, Stage, Trajectory,
        ViewPitch, compute_launch_pitch, launch_along, triggers::ShotHit,
    },
};

/// Distance in cells between a surface and the effect of a shot that hits it.
const IMPACT_EFFECT_OFFSET: f32 = 0.08;

pub(super) fn plugin(app: &mut App) {
    app.add_tick_event::<Aim>().add_rules(Phase::Shoot, resolve_player_shots);
}

/// Overrides the heading of the player's shots for this tick, and enables vertical aim assist. Send
/// it before [`Phase::Shoot`].
#[derive(Event, Clone, Copy, Debug)]
pub struct Aim(pub Angle);

fn resolve_player_shots(
    mut commands: Commands,
    (mut shots, mut aims): (EventReader<Fired>, EventReader<Aim>),
    (player, view_pitch): (PlayerLocator, Query<&ViewPitch, With<Player>>),
    (targets, shields, senses, power_ups): (
        TargetQuery,
        ShieldQuery,
        Query<&Senses>,
        Query<&PowerUps>,
    ),
    (stage, map, controls, mut random): (Res<Stage>, Res<Map>, Controls, ResMut<Random>),
    (mut damage, mut effects, mut sounds): (
        EventWriter<Damage>,
        EventWriter<Effect>,
        EventWriter<Sound>,
    ),
    (mut shot_hits, mut blocks): (EventWriter<ShotHit>, EventWriter<ShotBlocked>),
) {
    let Some(shooter) = player.get_location() else { return };
    let factors = PowerUps::combine_factors(power_ups.get(shooter.entity).ok());
    let heading_override = aims.read().last().map(|aim| aim.0);
    let heading = heading_override.unwrap_or(shooter.pose.angle);
    let assist = if controls.aim_assist { *stage.content.rules.aim_assist } else { 0.0 };
    let (origin, view_pitch) =
        (shooter.get_eye_position(), ViewPitch::get_pitch(view_pitch.get_single().ok()));
    for weapon in shots.read().filter_map(|shot| stage.content.weapons.get(&shot.0)) {
        let crosshair_ray =
            ShotRay { origin, direction: heading.direction(), slope: view_pitch.get_slope() };
        let pitch = (controls.vertical_aim_assist || heading_override.is_some())
            .then(|| {
                find_assisted_pitch(crosshair_ray, weapon, assist, &targets, &map, &stage.content)
            })
            .flatten()
            .unwrap_or(view_pitch);
        for pellet in 0..*weapon.pellets {
            let angle = apply_spread(heading, weapon, pellet, &mut random);
            if let Some(projectile) = &weapon.projectile {
                launch_along(
                    &mut commands,
                    projectile,
                    Trajectory { origin, heading: angle, pitch },
                    shooter.id,
                );
                continue;
            }
            let ray = ShotRay { origin, direction: angle.direction(), slope: pitch.get_slope() };
            let (max_distance, impact) = cast_shot(ray, weapon, &map);
            if let Some((target, distance)) =
                ray.find_nearest_target(&targets, &map, max_distance, assist)
            {
                shot_hits.send(ShotHit::Actor(target));
                if shields.is_shielded(target, origin) {
                    blocks.send(ShotBlocked { target, point: ray.get_point(distance) });
                    continue;
                }
                let amount = weapon.compute_damage(
                    senses.get(target).is_ok_and(|it| !it.alert),
                    &stage.content.rules,
                );
                damage.send(Damage {
                    target,
                    amount: factors.scale_damage(amount),
                    from: origin.truncate(),
                    at: Some(ray.get_point(distance).truncate()),
                });
                if !weapon.on_hit.is_empty() {
                    let on_hit_components = stage.content.build_actor(&weapon.on_hit);
                    commands.entity(target).add(move |mut hit: EntityWorldMut| {
                        on_hit_components.insert_components(&mut hit)
                    });
                }
            } else if let Some(impact) = impact.filter(|it| it.surface != ImpactSurface::Sky) {
                shot_hits.send_batch(ShotHit::from_impact(impact, origin, ray.get_direction_3d()));
                let point = ray.get_point(max_distance - IMPACT_EFFECT_OFFSET);
                effects.send(Effect::from_point(
                    if pellet % 2 == 0 { "spark" } else { "dust" },
                    point,
                    &map,
                ));
                sounds.send_batch((pellet == 0).then(|| Sound::at("hit_wall", point.truncate())));
            }
        }
    }
}

/// Returns the horizontal distance at which a shot of `weapon` ends, and the impact, if any.
fn cast_shot(ray: ShotRay, weapon: &Weapon, map: &Terrain) -> (f32, Option<Impact>) {
    let range = weapon.range.map_or(f32::MAX, |range| ray.to_horizontal_distance(*range));
    map.cast_3d(ray.origin, ray.get_direction_3d(), range)
        .map_or((range, None), |impact| (impact.distance, Some(impact)))
}

/// Returns the pitch at which `weapon` hits a target above or below `ray`. Returns `None` if there
/// is no such target, or if a straight shot along `ray` already hits one.
fn find_assisted_pitch(
    ray: ShotRay,
    weapon: &Weapon,
    assist: f32,
    targets: &TargetQuery,
    map: &Terrain,
    content: &Content,
) -> Option<Pitch> {
    let projectile = weapon.projectile.as_ref().and_then(|name| content.actors.get(name));
    let is_straight = projectile.is_none_or(|actor| actor.get::<ProjectileArc>().is_none());
    if is_straight
        && ray.find_nearest_target(targets, map, cast_shot(ray, weapon, map).0, assist).is_some()
    {
        return None;
    }
    let range = weapon.range.map_or(f32::MAX, |range| *range);
    let spread_margin = Pitch::from_degrees((*weapon.spread / 2.0).min(45.0)).get_slope();
    let point = ray.find_assisted_point(
        targets,
        map,
        (range, assist.max(spread_margin)),
        projectile.is_none(),
    )?;
    Some(compute_launch_pitch(projectile.map(|actor| &**actor), point - ray.origin))
}

/// Returns the angle of `pellet`. Sampling is stratified, so the spread pattern has no gaps.
fn apply_spread(aim: Angle, weapon: &Weapon, pellet: u32, random: &mut Random) -> Angle {
    if *weapon.spread == 0.0 {
        return aim;
    }
    let spread_offset = (pellet as f32 + random.random::<f32>()) / *weapon.pellets as f32 - 0.5;
    aim.turned((spread_offset * *weapon.spread * Angle::PER_DEGREE) as i16)
}
