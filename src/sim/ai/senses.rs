//! Actor perception: detection of the player by sight, noise and damage.

use std::collections::BTreeSet;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    content::{
        Mention, Part,
        units::{Cells, Degrees},
    },
    diagnostic::InRange,
    grid::{Angle, Flood, Square},
    sim::{
        Body, BodyExtent, Crowd, Fired, Hurt, Id, Map, Outcome, Phase, Player, PlayerLocator, Pose,
        ShotBlocked, SimApp, Sound, Stage, Tick,
    },
};

/// Ticks between an actor's sight checks. Checks are staggered by id.
const SIGHT_CHECK_INTERVAL: u32 = 6;
/// Distance in cells within which the player is detected outside the view cone.
const PROXIMITY_RADIUS: f32 = 1.0;
/// Sight range multiplier for alert actors.
const ALERT_RANGE_FACTOR: f32 = 1.5;

pub(super) fn plugin(app: &mut App) {
    app.register_part::<Senses>().register_state::<HeardShot>("raykeep:heard_shot");
    app.add_rules(Phase::Sense, update_sight)
        .add_rules(Phase::Aftermath, (alert_on_noise, alert_on_damage, alert_witnesses));
}

/// Detects the player. Once alert, the actor stays alert.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[doc(alias = "perception")]
pub struct Senses {
    /// The sight range, in cells.
    pub range: Cells,
    /// The full angle of the view cone.
    pub cone: Degrees,
    /// Whether the actor ignores weapon noise.
    pub ambush: bool,
    /// The sound played on becoming alert.
    pub sound: Option<String>,
    /// Whether the actor has detected the player.
    pub alert: bool,
    /// Whether the player was visible at the last sight check.
    pub sees_player: bool,
}

impl Default for Senses {
    fn default() -> Self {
        let (range, cone) = (InRange(12.0), InRange(150.0));
        Self { range, cone, ambush: false, sound: None, alert: false, sees_player: false }
    }
}

impl Part for Senses {
    const NAME: &'static str = "senses";

    fn mentions(&self) -> Vec<Mention<'_>> {
        self.sound.iter().map(|name| Mention::Sound(name)).collect()
    }
}

impl Senses {
    /// Returns whether the point at `offset` from an actor at `pose` is in its view cone.
    fn is_in_cone(&self, pose: &Pose, offset: Vec2) -> bool {
        let off_centre = f32::from(pose.angle.turn_to(Angle::of(offset)).unsigned_abs());
        off_centre <= *self.cone / 2.0 * Angle::PER_DEGREE
    }
}

/// Marks an ambusher that has heard a shot under the `ambushers_listen` rule. It detects the player
/// as an alert actor does.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
struct HeardShot {}

/// Flood fill of the cells in which the last shot was audible.
#[derive(Resource)]
pub(in crate::sim) struct NoiseFloodFill(Flood);

impl NoiseFloodFill {
    pub fn new(width: u32, height: u32) -> Self {
        Self(Flood::new(width, height))
    }
}

fn alert_actor(senses: &mut Mut<Senses>, pose: &Pose, sounds: &mut EventWriter<Sound>) {
    if !senses.alert {
        senses.alert = true;
        sounds.send_batch(senses.sound.as_ref().map(|name| Sound::at(name, pose.position)));
    }
}

fn update_sight(
    mut actors: Query<(&Id, &Pose, BodyExtent, &mut Senses, Has<HeardShot>)>,
    player: PlayerLocator,
    (map, now, outcome): (Res<Map>, Res<Tick>, Res<Outcome>),
    mut sounds: EventWriter<Sound>,
) {
    let Some(player_eye) = player.get_location().map(|player| player.get_eye_position()) else {
        return;
    };
    for (_, pose, extent, mut senses, has_heard_shot) in actors
        .iter_mut()
        .filter(|row| row.0.0 % SIGHT_CHECK_INTERVAL == now.0 % SIGHT_CHECK_INTERVAL)
    {
        let eye = extent.get_eye_position(pose);
        let offset = player_eye - eye;
        let is_searching = senses.alert || has_heard_shot;
        let range = *senses.range * if is_searching { ALERT_RANGE_FACTOR } else { 1.0 };
        let is_in_cone =
            || offset.length() < PROXIMITY_RADIUS || senses.is_in_cone(pose, offset.truncate());
        let can_see = *outcome == Outcome::Playing
            && offset.length_squared() <= range * range
            && (is_searching || is_in_cone())
            && map.is_clear_3d(eye, player_eye);
        if can_see != senses.sees_player {
            senses.sees_player = can_see;
        }
        if can_see {
            alert_actor(&mut senses, pose, &mut sounds);
        }
    }
}

fn alert_on_noise(
    mut commands: Commands,
    mut shots: EventReader<Fired>,
    mut actors: Query<(Entity, &Pose, &mut Senses, Has<HeardShot>), With<Body>>,
    player: Query<&Pose, With<Player>>,
    (map, stage, mut noise_flood): (Res<Map>, Res<Stage>, ResMut<NoiseFloodFill>),
    mut sounds: EventWriter<Sound>,
) {
    let weapons = shots.read().filter_map(|shot| stage.content.weapons.get(&shot.0));
    let noise = weapons.map(|weapon| *weapon.noise as u32).max().filter(|&noise| noise > 0);
    let (Some(noise), Ok(player)) = (noise, player.get_single()) else { return };
    let audible_cells = &mut noise_flood.0;
    audible_cells.restart_from(player.cell());
    audible_cells.expand_until(
        |flood| flood.get_frontier_distance() >= Some(noise),
        |from, to| map.can_carry_sound(from, to),
    );
    let listeners = actors.iter_mut().filter(|row| audible_cells.steps(row.1.cell()).is_some());
    for (entity, pose, mut senses, has_heard_shot) in listeners {
        if !senses.ambush {
            alert_actor(&mut senses, pose, &mut sounds);
        } else if stage.content.rules.ambushers_listen && !has_heard_shot {
            commands.entity(entity).insert(HeardShot {});
        }
    }
}

fn alert_on_damage(
    (mut hurt_events, mut blocks): (EventReader<Hurt>, EventReader<ShotBlocked>),
    mut actors: Query<(&Pose, &mut Senses), With<Body>>,
    mut sounds: EventWriter<Sound>,
) {
    for target in hurt_events.read().map(|it| it.target).chain(blocks.read().map(|it| it.target)) {
        if let Ok((pose, mut senses)) = actors.get_mut(target) {
            alert_actor(&mut senses, pose, &mut sounds);
        }
    }
}

/// Alerts the actors that have line of sight to a hurt actor within the rules' `witness_range`. A
/// hit by a silent weapon must also be in the witness's view cone.
fn alert_witnesses(
    (mut hurt_events, mut shots): (EventReader<Hurt>, EventReader<Fired>),
    mut actors: Query<(&Pose, &mut Senses)>,
    (map, crowd, stage): (Res<Map>, Res<Crowd>, Res<Stage>),
    mut sounds: EventWriter<Sound>,
) {
    let range = *stage.content.rules.witness_range;
    let weapons = shots.read().filter_map(|shot| stage.content.weapons.get(&shot.0));
    let is_silent = weapons.last().is_some_and(|weapon| weapon.is_silent());
    let victims = hurt_events.read().map(|hurt| hurt.target).filter(|_| range > 0.0);
    for victim in victims.collect::<BTreeSet<_>>() {
        let Ok((&Pose { position, .. }, _)) = actors.get(victim) else { continue };
        let bodies = crowd.within(Square { centre: position, half: range });
        let Some(body) = bodies.iter().find(|body| body.entity == victim) else { continue };
        let victim_eye = position.extend(body.span.get_eye_height());
        for body in bodies.iter().filter(|body| body.entity != victim) {
            let Ok((pose, mut senses)) = actors.get_mut(body.entity) else { continue };
            if !senses.alert
                && pose.position.distance(position) <= range
                && (!is_silent || senses.is_in_cone(pose, position - pose.position))
                && map.is_clear_3d(pose.position.extend(body.span.get_eye_height()), victim_eye)
            {
                alert_actor(&mut senses, pose, &mut sounds);
            }
        }
    }
}
