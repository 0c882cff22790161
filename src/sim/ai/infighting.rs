//! Enemies that attack one another, under the `infighting` rule.

use bevy::{ecs::system::SystemParam, prelude::*, utils::HashMap};
use serde::{Deserialize, Serialize};

use crate::{
    content::units::TICK_RATE,
    sim::{
        Body, BodyExtent, Boss, Chase, DamageSource, Gun, Health, Hurt, Id, Kind, Map, Melee,
        Missile, Mover, Phase, Player, Pose, Senses, SimApp, Stage, Stand, Tick, can_walk_straight,
    },
};

/// Ticks after the rival's last hit at which an actor turns back to the player.
const PROVOCATION_TICKS: u32 = 8 * TICK_RATE;

pub(super) fn plugin(app: &mut App) {
    app.register_state::<Provoked>("raykeep:provoked");
    let is_enabled = |stage: Res<Stage>| stage.content.rules.infighting;
    app.add_rules(Phase::Sense, locate_rivals.run_if(any_with_component::<Provoked>));
    app.add_rules(Phase::Decide, pursue_rivals);
    app.add_rules(Phase::Aftermath, provoke_victims.run_if(is_enabled));
}

/// Makes an enemy attack another in place of the player. It is removed when the rival dies or is
/// out of sight, when anything else hurts the actor, or at a timeout.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
pub struct Provoked {
    /// The id of the enemy to attack.
    pub rival: Id,
    until: Tick,
    /// The rival's entity and eye position, which [`Phase::Sense`] computes on each tick.
    #[serde(skip)]
    pub(in crate::sim) target: Option<(Entity, Vec3)>,
}

type CombatantFilter =
    (With<Senses>, Without<Boss>, Or<(With<Melee>, With<Gun>, With<Missile>)>, Without<Player>);

/// System parameter that decides which enemies can hurt one another. Bosses are excluded.
#[derive(SystemParam)]
pub(in crate::sim) struct Rivalry<'w, 's> {
    stage: Res<'w, Stage>,
    combatants: Query<'w, 's, (&'static Id, &'static Kind), CombatantFilter>,
    /// The kind of each combatant by id.
    kinds: Local<'s, HashMap<Id, Kind>>,
    /// The stage generation and the tick for which `kinds` was built.
    index_key: Local<'s, Option<(u64, Tick)>>,
    now: Res<'w, Tick>,
}

impl Rivalry<'_, '_> {
    /// Returns whether the attacks of the actor `attacker` can hit and provoke `victim`.
    pub fn are_rivals(&mut self, attacker: Id, victim: Entity) -> bool {
        let Ok((_, victim_kind)) = self.combatants.get(victim) else { return false };
        if !self.stage.content.rules.infighting {
            return false;
        }
        let key = (self.stage.get_generation(), *self.now);
        if self.index_key.replace(key) != Some(key) {
            self.kinds.clear();
            self.kinds.extend(self.combatants.iter().map(|(&id, kind)| (id, kind.clone())));
        }
        self.kinds.get(&attacker).is_some_and(|kind| kind != victim_kind)
    }
}

fn provoke_victims(
    mut commands: Commands,
    (mut hurt_events, mut sources): (EventReader<Hurt>, EventReader<DamageSource>),
    victims: Query<(), (With<Body>, With<Senses>)>,
    (mut rivalry, now): (Rivalry, Res<Tick>),
) {
    let to_key = |position: Vec2| position.to_array().map(f32::to_bits);
    let attackers: HashMap<_, _> =
        sources.read().map(|it| (to_key(it.position), it.cause.get_attacker())).collect();
    for &Hurt { target, from, .. } in hurt_events.read().filter(|it| victims.contains(it.target)) {
        let attacker = attackers.get(&to_key(from)).copied().flatten();
        let mut victim = commands.entity(target);
        match attacker.filter(|&attacker| rivalry.are_rivals(attacker, target)) {
            Some(rival) => {
                victim.insert(Provoked { rival, until: *now + PROVOCATION_TICKS, target: None })
            }
            None => victim.remove::<Provoked>(),
        };
    }
}

fn locate_rivals(
    mut commands: Commands,
    mut provoked_actors: Query<(Entity, &mut Provoked)>,
    actors: Query<(&Id, Entity, &Pose, BodyExtent), (With<Senses>, With<Health>)>,
    (map, now): (Res<Map>, Res<Tick>),
) {
    let eyes: HashMap<Id, (Entity, Vec3)> = (actors.iter())
        .map(|(&id, entity, pose, extent)| (id, (entity, extent.get_eye_position(pose))))
        .collect();
    for (entity, mut provoked) in &mut provoked_actors {
        let eye = actors.get(entity).ok().map(|(.., pose, extent)| extent.get_eye_position(pose));
        let target = eyes.get(&provoked.rival).copied().filter(|&(_, rival_eye)| {
            *now < provoked.until && eye.is_some_and(|eye| map.is_clear_3d(eye, rival_eye))
        });
        provoked.bypass_change_detection().target = target;
        if target.is_none() {
            commands.entity(entity).remove::<Provoked>();
        }
    }
}

/// Overrides the movement of provoked actors, which approach their rivals in a straight line.
fn pursue_rivals(
    mut actors: Query<(Mover, &Provoked, Option<&Chase>, Has<Stand>)>,
    (map, stage): (Res<Map>, Res<Stage>),
) {
    for (mut mover, provoked, chase, is_standing) in &mut actors {
        let Some((_, rival_eye)) = provoked.target else { continue };
        let (position, mobility) =
            (mover.pose.position, mover.body.get_mobility(&stage.content.rules));
        let offset = rival_eye.truncate() - position;
        mover.halt();
        mover.face(offset);
        if let Some(chase) = chase.filter(|chase| !is_standing && offset.length() > *chase.within)
            && can_walk_straight(&map, position, position + offset.normalize_or_zero(), mobility)
        {
            mover.walk(offset, chase.speed);
        }
    }
}
