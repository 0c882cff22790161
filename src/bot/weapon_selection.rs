//! Weapon selection and self-damage checks.

use bevy::prelude::*;

use super::{
    context::{BotContext, TargetItem},
    input_controller::{Intent, ShotRequest},
};
use crate::{
    content::Weapon,
    grid::Pitch,
    sim::{Arsenal, Doing, Handling, PowerUps, Projectile},
};

/// Safety margin added to a blast radius, in cells.
const BLAST_SAFETY_MARGIN: f32 = 0.35;
/// Maximum number of explosives evaluated in one chain reaction.
const MAX_CHAIN_LENGTH: usize = 32;
/// Maximum distance in cells from which the bot shoots an actor that a trigger depends on.
const MAX_DELIBERATE_SHOT_RANGE: f32 = 17.0;
/// Distance in cells from a switch's centre within which a shot is expected to hit it.
const SWITCH_RADIUS: f32 = 0.15;
/// Estimated time until a shield is lowered or flanked, in seconds.
const SHIELD_DELAY_SECONDS: f32 = 2.0;

/// The weapon chosen for a target.
#[derive(Clone, Copy, Debug)]
pub(super) struct WeaponChoice {
    pub slot: u8,
    pub is_held: bool,
    /// The maximum engagement distance, in cells.
    pub range: f32,
    /// Whether the weapon cannot hit beyond `range`.
    pub is_range_limited: bool,
    /// The blast radius, in cells.
    blast_radius: f32,
    /// The maximum lateral deviation of a shot per cell travelled.
    spread_slope: f32,
}

impl BotContext<'_> {
    /// Returns an intent that aims at `target` with the best weapon, or `None` if no weapon is
    /// usable.
    pub fn plan_attack(&self, target: &TargetItem) -> Option<Intent> {
        let (weapon, point) = (self.choose_weapon(target)?, target.pose.position);
        let in_range = !weapon.is_range_limited || point.distance(self.position) < weapon.range;
        // In crawl mode, auto-aim applies only to non-static targets.
        let is_misaligned = self.is_crawling()
            && target.body.fixed
            && (point - self.position).abs().min_element() > target.body.half();
        let is_blocked = weapon.blast_radius == 0.0 && self.is_shielded(self.position, target);
        let can_fire =
            in_range && !is_misaligned && !is_blocked && self.is_safe_to_fire(weapon, point);
        let eye_height = self.get_eye_position(self.position).z;
        let aim_height =
            self.find_aim_point(self.position, target).map_or(eye_height, |point| point.z);
        let pitch =
            Pitch::from_slope((aim_height - eye_height) / point.distance(self.position).max(0.1));
        let shot = ShotRequest {
            weapon,
            target: Some(target.entity),
            radius: target.body.half(),
            pitch,
            can_fire,
            is_blocked,
        };
        Some(Intent { look_target: Some(point), shot: Some(shot), ..default() })
    }

    /// Iterates over the owned weapons that deal damage and have ammunition, with their names.
    fn iter_usable_weapons(&self) -> impl Iterator<Item = (&String, &Weapon)> {
        self.avatar.arsenal.into_iter().flat_map(|arsenal| {
            let weapons = arsenal
                .weapons
                .iter()
                .filter_map(|name| Some((name, &**self.get_content().weapons.get(name)?)));
            weapons.filter(|(_, weapon)| weapon.can_deal_damage() && arsenal.has_ammo_for(weapon))
        })
    }

    /// Returns the greatest distance, in cells, from which the bot shoots a stationary target.
    pub fn get_max_weapon_range(&self) -> f32 {
        let ranges = self
            .iter_usable_weapons()
            .map(|(_, weapon)| weapon.range.map_or(f32::MAX, |range| *range));
        ranges.fold(0.0, f32::max).min(MAX_DELIBERATE_SHOT_RANGE)
    }

    /// Returns an intent that shoots at `aim`, or `None` if no weapon has the range.
    pub fn plan_point_shot(&self, aim: Vec3) -> Option<Intent> {
        let (offset, held) =
            (aim - self.get_eye_position(self.position), &self.avatar.arsenal?.held);
        let distance = offset.truncate().length().max(0.1);
        let weapons = self
            .iter_usable_weapons()
            .filter(|(_, weapon)| weapon.range.is_none_or(|range| *range >= distance));
        let (name, weapon) =
            weapons.min_by_key(|&(name, weapon)| (weapon.projectile.is_some(), name != held))?;
        let weapon = WeaponChoice {
            slot: *weapon.slot,
            is_held: name == held,
            range: distance,
            is_range_limited: false,
            blast_radius: 0.0,
            spread_slope: 0.0,
        };
        let pitch = Pitch::from_slope(offset.z / distance);
        let shot = ShotRequest {
            weapon,
            target: None,
            radius: SWITCH_RADIUS,
            pitch,
            can_fire: true,
            is_blocked: false,
        };
        Some(Intent { look_target: Some(aim.truncate()), shot: Some(shot), ..default() })
    }

    /// Returns whether the magazine is low enough to reload outside combat.
    pub fn should_reload(&self) -> bool {
        self.avatar.arsenal.is_some_and(|arsenal| {
            let Some(weapon) = self.get_content().weapons.get(&arsenal.held) else { return false };
            let (Some(loaded), Some(kind)) = (arsenal.loaded(&arsenal.held, weapon), &weapon.ammo)
            else {
                return false;
            };
            arsenal.handling == Handling::Ready
                && loaded * 3 < *weapon.magazine * 2
                && loaded < arsenal.rounds(kind)
        })
    }

    /// Returns whether a blast at `centre`, or a chain reaction that it triggers, would reach
    /// `position`.
    pub fn is_hit_by_blast(&self, centre: Vec2, radius: f32, position: Vec2) -> bool {
        let reaches = |(centre, radius): (Vec2, f32), point: Vec2| {
            centre.distance(point) < radius + BLAST_SAFETY_MARGIN
                && self.map.is_clear(centre, point)
        };
        let (mut blasts, mut next) = (vec![(centre, radius)], 0);
        while let Some(&blast) = blasts.get(next).filter(|_| next < MAX_CHAIN_LENGTH) {
            if reaches(blast, position) {
                return true;
            }
            for (_, pose, explosive) in
                self.explosives.iter().filter(|explosive| reaches(blast, explosive.1.position))
            {
                let chained_blast = (pose.position, *explosive.radius);
                blasts.extend((!blasts.contains(&chained_blast)).then_some(chained_blast));
            }
            next += 1;
        }
        false
    }

    /// Returns whether `motion` leads into the blast of an explosive whose fuse is burning.
    pub fn is_approaching_blast(&self, motion: Vec2) -> bool {
        self.explosives.iter().any(|(entity, pose, explosive)| {
            motion.dot(pose.position - self.position) > 0.0
                && self.activities.get(entity).is_ok_and(|activity| activity.doing == Doing::Die)
                && self.is_hit_by_blast(pose.position, *explosive.radius + 1.0, self.position)
        })
    }

    /// Returns whether a shot at `point` cannot cause blast damage to the player, whether it hits
    /// or misses.
    fn is_safe_to_fire(&self, weapon: WeaponChoice, point: Vec2) -> bool {
        let direction = (point - self.position).normalize_or_zero();
        let is_explosive_in_line = self.explosives.iter().any(|(_, pose, explosive)| {
            let offset = pose.position - self.position;
            let forward_distance = offset.dot(direction);
            let max_range = if weapon.is_range_limited { weapon.range + 0.5 } else { f32::MAX };
            (0.0..max_range).contains(&forward_distance)
                && offset.perp_dot(direction).abs() < 0.35 + forward_distance * weapon.spread_slope
                && self.map.is_clear(self.position, pose.position)
                && self.is_hit_by_blast(pose.position, *explosive.radius, self.position)
        });
        !is_explosive_in_line
            && (weapon.blast_radius == 0.0 || self.is_blast_safe(weapon.blast_radius, point))
    }

    fn is_blast_safe(&self, blast_radius: f32, point: Vec2) -> bool {
        let flight = (point - self.position).clamp_length_max(blast_radius + 1.5);
        !self.is_hit_by_blast(point, blast_radius + 1.0, self.position) && self.can_move_by(flight)
    }

    fn choose_weapon(&self, target: &TargetItem) -> Option<WeaponChoice> {
        let arsenal = self.avatar.arsenal?;
        let weapons = arsenal.weapons.iter().filter_map(|name| {
            let weapon = self
                .get_content()
                .weapons
                .get(name)
                .filter(|candidate| arsenal.has_ammo_for(candidate))?;
            self.score_weapon(arsenal, name, weapon, target)
        });
        weapons.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, choice)| choice)
    }

    /// Returns the estimated seconds to kill `target`, plus a penalty for scarce ammunition, and
    /// the matching choice.
    fn score_weapon(
        &self,
        arsenal: &Arsenal,
        name: &str,
        weapon: &Weapon,
        target: &TargetItem,
    ) -> Option<(f32, WeaponChoice)> {
        let point = target.pose.position;
        let (distance, width) = (point.distance(self.position), target.body.half() * 2.0);
        let projectile = (weapon.projectile.as_ref())
            .and_then(|name| self.get_content().actors.get(name)?.get::<Projectile>());
        let blast_radius = projectile.map_or(0.0, |projectile| *projectile.blast);
        if blast_radius > 0.0 && !self.is_blast_safe(blast_radius, point) {
            return None;
        }
        let spread_radians = weapon.spread.to_radians();
        let pellets = *weapon.pellets as f32 * (width / (spread_radians * distance)).min(1.0);
        let is_unaware = target.senses.is_some_and(|senses| !senses.alert);
        let damage = match projectile {
            Some(projectile) => *projectile.damage,
            None => weapon.compute_damage(is_unaware, &self.get_content().rules),
        };
        let factors = PowerUps::combine_factors(self.avatar.power_ups);
        let damage = target.health.wound(factors.scale_damage(damage));
        let shots = (target.health.left() as f32 / (damage as f32 * pellets).max(0.01)).ceil();
        let max_range = weapon.range.map(|range| *range + width / 2.0 - 0.1);
        let is_held = name == arsenal.held;

        let mut seconds =
            shots * *weapon.cooldown + if is_held { 0.0 } else { 0.45 + shots * 0.02 };
        if let (Some(kind), Some(loaded)) = (&weapon.ammo, arsenal.loaded(name, weapon)) {
            seconds += shots * 3.0 / (arsenal.rounds(kind) + 2) as f32;
            seconds += if loaded == 0 { *weapon.reload } else { 0.0 };
        }
        if blast_radius == 0.0 && self.is_shielded(self.position, target) {
            seconds += SHIELD_DELAY_SECONDS;
        }
        if let Some(max_range) = max_range {
            // Penalise short-range weapons against dangerous targets; prefer them for props, to
            // save ammunition.
            seconds += match target.is_hostile() || self.explosives.contains(target.entity) {
                true => 2.0 + seconds + (distance - max_range).max(0.0),
                false => -0.5,
            };
        }
        // Hysteresis: favour the equipped weapon to avoid frequent switching.
        seconds *= if is_held { 0.85 } else { 1.0 };
        let range = max_range.unwrap_or((1.6 * width / spread_radians).clamp(3.5, 13.0));
        let (slot, is_range_limited, spread_slope) =
            (*weapon.slot, max_range.is_some(), 0.1 + spread_radians / 2.0);
        Some((
            seconds,
            WeaponChoice { slot, is_held, range, is_range_limited, blast_radius, spread_slope },
        ))
    }
}
