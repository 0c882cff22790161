//! Shields, which stop direct hits from the front.

use bevy::{ecs::system::SystemParam, prelude::*};
use serde::{Deserialize, Serialize};

use crate::{
    content::{
        Mention, Part,
        units::{Degrees, TICK_RATE},
    },
    diagnostic::InRange,
    grid::Angle,
    sim::{
        Activity, Body, BodyExtent, Doing, Effect, Map, Phase, Player, Pose, Senses, SimApp, Sound,
    },
};

/// Height above the bearer's top, in cells, from which a shot passes over the shield.
const OVERHEAD_CLEARANCE: f32 = 0.4;

pub(super) fn plugin(app: &mut App) {
    app.register_part::<Shield>().add_tick_event::<ShotBlocked>();
    app.add_rules(Phase::Decide, limit_turn_rates).add_rules(Phase::Harm, emit_block_feedback);
}

/// Stops hitscan shots and projectiles without a blast, unless they come from the side or from
/// above. It is lowered while the actor attacks or flinches.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Shield {
    /// The full angle that it covers.
    pub arc: Degrees,
    /// The actor's maximum turn rate, in degrees per second.
    pub turn_rate: InRange<f32, 0, 3600>,
    /// The sound of a blocked shot.
    pub sound: Option<String>,
    /// The actor's heading on the previous tick.
    heading: Option<Angle>,
}

impl Default for Shield {
    fn default() -> Self {
        Self { arc: InRange(120.0), turn_rate: InRange(70.0), sound: None, heading: None }
    }
}

impl Part for Shield {
    const NAME: &'static str = "raykeep:shield";

    fn mentions(&self) -> Vec<Mention<'_>> {
        self.sound.iter().map(|name| Mention::Sound(name)).collect()
    }
}

/// Sent in place of [`Damage`](super::Damage) when a shield stops a shot.
#[derive(Event, Clone, Copy, Debug)]
pub struct ShotBlocked {
    /// The actor with the shield.
    pub target: Entity,
    /// The point of impact, with an absolute height in z.
    pub point: Vec3,
}

type BearerData = (&'static Shield, &'static Pose, &'static Activity, BodyExtent);

/// System parameter that tests shots against shields.
#[derive(SystemParam)]
pub(crate) struct ShieldQuery<'w, 's>(Query<'w, 's, BearerData, Without<super::Projectile>>);

impl ShieldQuery<'_, '_> {
    /// Returns whether `target` has a shield that stops a shot from `origin`.
    pub fn is_shielded(&self, target: Entity, origin: Vec3) -> bool {
        self.0.get(target).is_ok_and(|(shield, pose, activity, extent)| {
            let bearing = pose.angle.turn_to(Angle::of(origin.truncate() - pose.position));
            matches!(activity.doing, Doing::Idle | Doing::Walk)
                && f32::from(bearing.unsigned_abs()) <= *shield.arc / 2.0 * Angle::PER_DEGREE
                && origin.z < extent.get_span().top + OVERHEAD_CLEARANCE
        })
    }
}

/// Turns each bearer towards the player if it sees the player, and otherwise towards the heading
/// that other systems have set, by at most its turn rate.
fn limit_turn_rates(
    mut bearers: Query<(&mut Shield, &mut Pose, Option<&Senses>), (With<Body>, Without<Player>)>,
    player: Query<&Pose, With<Player>>,
) {
    for (mut shield, mut pose, senses) in &mut bearers {
        let target_heading = match player.get_single() {
            Ok(player) if senses.is_some_and(|senses| senses.sees_player) => {
                Angle::of(player.position - pose.position)
            }
            _ => pose.angle,
        };
        let heading = shield.heading.unwrap_or(pose.angle);
        let max_turn = (*shield.turn_rate * Angle::PER_DEGREE / TICK_RATE as f32) as i16;
        let angle = heading.turned(heading.turn_to(target_heading).clamp(-max_turn, max_turn));
        pose.set_if_neq(Pose { angle, ..*pose });
        if shield.heading != Some(angle) {
            shield.heading = Some(angle);
        }
    }
}

fn emit_block_feedback(
    mut blocks: EventReader<ShotBlocked>,
    (shields, map): (Query<&Shield>, Res<Map>),
    (mut sounds, mut effects): (EventWriter<Sound>, EventWriter<Effect>),
) {
    let mut last_target = None;
    for &ShotBlocked { target, point } in blocks.read() {
        effects.send(Effect::from_point("spark", point, &map));
        // The pellets of one shot play a single sound.
        if last_target.replace(target) != Some(target)
            && let Ok(Shield { sound: Some(name), .. }) = shields.get(target)
        {
            sounds.send(Sound::at(name, point.truncate()));
        }
    }
}
