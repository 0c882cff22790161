//! Enemy attacks. Each requires line of sight, has a wind-up that a flinch interrupts, and ends
//! with a cooldown.

use bevy::prelude::*;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::{DamageCause, DamageSource};
use crate::{
    content::{
        Mention, Part,
        units::{Cells, Count, Degrees, Fraction, Points, Seconds},
    },
    diagnostic::InRange,
    grid::{Angle, Square},
    sim::{
        Activity, BodyExtent, Crowd, Damage, Doing, Effect, Id, Map, Phase, Player, PlayerLocator,
        Pose, Provoked, Random, Rivalry, Senses, SimApp, Sound, Stage, Tick, Trajectory,
        compute_launch_pitch, in_order, is_playing, launch_along,
    },
};

/// Extra distance in cells beyond `range` at which a melee strike still hits, so that evading it
/// requires a prompt retreat.
const MELEE_RANGE_MARGIN: f32 = 0.25;
/// Distance in cells between the points at which a missed shot is tested against other bodies.
const BYSTANDER_SAMPLE_SPACING: f32 = 0.25;

pub(super) fn plugin(app: &mut App) {
    app.register_part::<Melee>().register_part::<Gun>().register_part::<Missile>();
    app.add_rules(
        Phase::Attack,
        (update_attacks::<Melee>, update_attacks::<Gun>, update_attacks::<Missile>)
            .run_if(is_playing),
    );
}

/// Timing and damage parameters of one attack.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Attack {
    /// The maximum player distance at which the attack starts.
    pub range: Cells,
    /// The delay before the first strike.
    pub wind_up: Seconds,
    /// The number of consecutive strikes.
    pub strikes: Count,
    /// The duration of each strike.
    pub interval: Seconds,
    /// The minimum cooldown between attacks. A random extra of up to 50% is added.
    pub delay: Seconds,
    /// The damage of each melee strike or gunshot.
    pub damage: Points,
    /// A gunshot's hit probability at distance 0. It falls to half of that at `range`.
    pub accuracy: Fraction,
    /// The actor definition that a missile attack spawns.
    pub projectile: Option<String>,
    /// The total angle across which a missile attack's strikes are distributed.
    pub spread: Degrees,
    /// The sound of each strike.
    pub sound: Option<String>,
    ready_at: Tick,
    strikes_left: u32,
}

impl Default for Attack {
    fn default() -> Self {
        Self {
            range: InRange(1.0),
            wind_up: InRange(0.5),
            strikes: InRange(1),
            interval: InRange(0.25),
            delay: InRange(1.0),
            damage: InRange(10),
            accuracy: InRange(1.0),
            projectile: None,
            spread: InRange(0.0),
            sound: None,
            ready_at: Tick(0),
            strikes_left: 0,
        }
    }
}

impl Attack {
    /// Returns whether the attack has ended and cannot start again at tick `now`.
    pub(in crate::sim) fn is_cooling_down(&self, now: Tick) -> bool {
        self.strikes_left == 0 && now < self.ready_at
    }
}

/// The hit detection method of an attack.
enum AttackKind {
    Melee,
    Hitscan,
    Projectile,
}

trait AttackComponent: Component + std::ops::DerefMut<Target = Attack> {
    const KIND: AttackKind;
}

macro_rules! style {
    ($(#[$doc:meta])* $style:ident, $name:literal, $delivery:ident) => {
        $(#[$doc])*
        #[derive(Component, Clone, Debug, Deref, DerefMut, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $style(Attack);

        impl AttackComponent for $style {
            const KIND: AttackKind = AttackKind::$delivery;
        }

        impl Part for $style {
            const NAME: &'static str = $name;

            fn mentions(&self) -> Vec<Mention<'_>> {
                let sound = self.sound.as_deref().map(Mention::Sound);
                sound.into_iter().chain(self.projectile.as_deref().map(Mention::Actor)).collect()
            }
        }
    };
}

style!(
    /// A melee attack, which hits if the player is still in range when the wind-up ends.
    Melee,
    "melee",
    Melee
);
style!(
    /// A hitscan attack, which requires line of sight and hits with probability `accuracy`.
    Gun,
    "gun",
    Hitscan
);
style!(
    /// A projectile attack, which the player can dodge.
    Missile,
    "missile",
    Projectile
);

type AttackerData<S> = (
    &'static Id,
    &'static mut S,
    &'static mut Activity,
    &'static mut Pose,
    BodyExtent,
    (&'static Senses, Option<&'static Provoked>),
);

fn update_attacks<S: AttackComponent>(
    mut commands: Commands,
    mut actors: Query<AttackerData<S>, Without<Player>>,
    (player, crowd, mut rivalry): (PlayerLocator, Res<Crowd>, Rivalry),
    mut sources: EventWriter<DamageSource>,
    (stage, map, now, mut random): (Res<Stage>, Res<Map>, Res<Tick>, ResMut<Random>),
    (mut damage, mut sounds, mut effects): (
        EventWriter<Damage>,
        EventWriter<Sound>,
        EventWriter<Effect>,
    ),
) {
    let Some(player) = player.get_location() else { return };
    let get_target = |provoked: Option<&Provoked>| {
        provoked.and_then(|it| it.target).unwrap_or((player.entity, player.get_eye_position()))
    };
    let now = *now;
    let due_attackers =
        actors.iter_mut().filter(|(_, attack, activity, pose, extent, (senses, provoked))| {
            match attack.strikes_left {
                0 => {
                    (senses.sees_player || provoked.is_some())
                        && !activity.is_busy()
                        && now >= attack.ready_at
                        && extent.get_eye_position(pose).distance(get_target(*provoked).1)
                            <= *attack.range
                }
                _ => now >= activity.until || activity.doing == Doing::Pain,
            }
        });
    for (&id, mut attack, mut activity, mut pose, extent, (_, provoked)) in
        in_order(due_attackers, |row| row.0)
    {
        let (from, eye) = (pose.position, extent.get_eye_position(&pose));
        let (target, target_eye) = get_target(provoked);
        let (offset, is_clear) = (target_eye - eye, map.is_clear_3d(eye, target_eye));
        pose.angle = Angle::of(offset.truncate());
        if attack.strikes_left == 0 {
            if is_clear {
                attack.strikes_left = *attack.strikes;
                *activity = Activity::new(Doing::Aim, now, now + attack.wind_up);
                sounds.send(Sound::at("wind_up", from));
            }
            continue;
        }

        let delay_ticks = attack.delay.ticks();
        attack.ready_at =
            now + attack.interval + delay_ticks + random.random_range(0..=delay_ticks / 2);
        if !matches!(activity.doing, Doing::Aim | Doing::Attack) || !is_clear {
            attack.strikes_left = 0;
            continue;
        }
        attack.strikes_left -= 1;
        *activity = Activity::new(Doing::Attack, now, now + attack.interval.ticks().max(1));
        sounds.send_batch(attack.sound.as_ref().map(|name| Sound::at(name, from)));
        let victim = match S::KIND {
            AttackKind::Melee => {
                (offset.length() <= *attack.range + MELEE_RANGE_MARGIN).then_some(target)
            }
            AttackKind::Hitscan => {
                effects.send(Effect {
                    glow: 3.5,
                    ..Effect::from_point(
                        "spark",
                        eye + pose.angle.direction().extend(0.0) * 0.3,
                        &map,
                    )
                });
                let falloff = 1.0 - 0.5 * (offset.length() / *attack.range).min(1.0);
                let hit_chance = *attack.accuracy * *stage.challenge().accuracy * falloff;
                match random.random::<f32>() < hit_chance {
                    true => Some(target),
                    false if !stage.content.rules.infighting => None,
                    false => find_bystander(&crowd, eye, offset, |it| {
                        it != target && rivalry.are_rivals(id, it)
                    }),
                }
            }
            AttackKind::Projectile => {
                let spread_offset =
                    (attack.strikes_left as f32 + 0.5) / *attack.strikes as f32 - 0.5;
                let angle =
                    pose.angle.turned((spread_offset * *attack.spread * Angle::PER_DEGREE) as i16);
                if let Some(projectile) = &attack.projectile {
                    let definition = stage.content.actors.get(projectile).map(|actor| &**actor);
                    let trajectory = Trajectory {
                        origin: eye,
                        heading: angle,
                        pitch: compute_launch_pitch(definition, offset),
                    };
                    launch_along(&mut commands, projectile, trajectory, id);
                }
                None
            }
        };
        if let Some(target) = victim {
            damage.send(Damage { target, amount: *attack.damage, from, at: None });
            sources.send(DamageSource { position: from, cause: DamageCause::Attack(id) });
        }
    }
}

/// Returns the first body that satisfies `can_hit` on the segment from `origin` to `origin + offset`.
fn find_bystander(
    crowd: &Crowd,
    origin: Vec3,
    offset: Vec3,
    mut can_hit: impl FnMut(Entity) -> bool,
) -> Option<Entity> {
    let sample_count = (offset.length() / BYSTANDER_SAMPLE_SPACING) as u32;
    (1..sample_count).find_map(|index| {
        let point = origin + offset * (index as f32 / sample_count as f32);
        let bodies = crowd.within(Square { centre: point.truncate(), half: 0.01 }).into_iter();
        bodies
            .filter(|body| body.span.get_distance(point.z) == 0.0)
            .map(|body| body.entity)
            .find(|&entity| can_hit(entity))
    })
}
