//! Floors that damage, slow or push the bodies that stand on them.

use bevy::prelude::*;

use super::{ScriptState, get_damage_pulse};
use crate::{
    content::units::TICK_RATE,
    grid::HEIGHT_TOLERANCE,
    sim::{
        Body, Damage, DamageCause, DamageSource, Elevation, Map, Outcome, Player, Pose, Stage,
        Tick, Walk,
    },
};

type StandingBodyData = (
    (Entity, &'static Pose, &'static mut Body, Option<&'static Elevation>),
    (Has<Player>, Has<Walk>),
);

pub(super) fn apply_floor_effects(
    mut bodies: Query<StandingBodyData>,
    states: Query<&ScriptState>,
    (stage, map, now, outcome): (Res<Stage>, Res<Map>, Res<Tick>, Res<Outcome>),
    (mut damage, mut sources): (EventWriter<Damage>, EventWriter<DamageSource>),
) {
    let (script, state) = (&stage.level.script, states.iter().next());
    for ((entity, pose, mut body, elevation), (is_player, can_walk)) in &mut bodies {
        let cell = pose.cell();
        let effect = match state {
            Some(state) => state.get_floor_effect(script, cell),
            None => script.get_floor_effect(cell),
        };
        let Some(effect) = effect.filter(|_| !body.fixed && body.hover.is_none()) else { continue };
        let Elevation { height, velocity, .. } = elevation.copied().unwrap_or_default();
        // The floor may have moved on this tick, so the height is that of the supporting cell.
        let height = match velocity {
            Some(_) => height,
            None => map.get_clearance_under(body.square(pose)).floor,
        };
        if height > map.get_floor_height(cell) + HEIGHT_TOLERANCE {
            continue;
        }
        // Without `Walk`, as in crawl mode, the player's step must end at an exact position.
        if !is_player || can_walk && *outcome == Outcome::Playing {
            body.step = body.step * *effect.speed + effect.get_push_velocity() / TICK_RATE as f32;
        }
        if let Some(amount) = get_damage_pulse(*effect.damage, *now).filter(|_| is_player) {
            damage.send(Damage { target: entity, amount, from: pose.position, at: None });
            sources.send(DamageSource { position: pose.position, cause: DamageCause::Floor });
        }
    }
}
