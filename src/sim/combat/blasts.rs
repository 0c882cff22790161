//! Explosions, and actors that explode on death.

use bevy::{
    ecs::{event::EventId, system::SystemParam},
    prelude::*,
};
use serde::{Deserialize, Serialize};

use super::{DamageCause, DamageSource};
use crate::{
    content::{
        Part,
        units::{Points, Seconds},
    },
    diagnostic::InRange,
    grid::{Cell, EYE_HEIGHT, Square},
    sim::{
        Activity, Crowd, Damage, Doing, Effect, Elevation, Id, Map, Phase, Pose, SimApp, Sound,
        Tick, in_order,
    },
};

/// Maximum number of blast-body pairs processed per tick. Further pairs deal no damage, which
/// bounds tick time.
const MAX_BLAST_HITS_PER_TICK: usize = 500_000;

pub(super) fn plugin(app: &mut App) {
    app.register_part::<Explosive>().add_tick_event::<Blast>().add_tick_event::<BlastHeight>();
    app.add_rules(Phase::Shoot, detonate_explosives).add_rules(Phase::Harm, apply_blast_damage);
}

/// Explodes `fuse` seconds after death, which may trigger other explosives.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Explosive {
    /// The blast radius, in cells.
    pub radius: InRange<f32, 0, 16>,
    /// The damage at the blast centre.
    pub damage: Points,
    /// The delay between death and the explosion.
    pub fuse: Seconds,
}

impl Default for Explosive {
    fn default() -> Self {
        Self { radius: InRange(2.0), damage: InRange(100), fuse: InRange(0.15) }
    }
}

impl Part for Explosive {
    const NAME: &'static str = "explosive";
}

/// Area damage with linear falloff, applied to every body not occluded by terrain. Its centre is at
/// eye height above the floor, unless it is sent with [`BlastWriter`].
#[derive(Event, Clone, Copy, Debug)]
pub struct Blast {
    /// The centre position.
    pub centre: Vec2,
    /// The distance at which damage falls to 0, in cells.
    pub radius: f32,
    /// The damage at `centre`.
    pub damage: u32,
    /// The id of an actor that is excluded from the damage.
    pub spares: Option<Id>,
}

/// The absolute height of the centre of the [`Blast`] with this event id.
#[derive(Event)]
struct BlastHeight(EventId<Blast>, f32);

/// System parameter for sending a [`Blast`] at any height.
#[derive(SystemParam)]
pub struct BlastWriter<'w> {
    blasts: EventWriter<'w, Blast>,
    heights: EventWriter<'w, BlastHeight>,
}

impl BlastWriter<'_> {
    /// Sends `blast`, centred at the absolute `height` in cells.
    pub fn send_at_height(&mut self, blast: Blast, height: f32) {
        self.heights.send(BlastHeight(self.blasts.send(blast), height));
    }
}

fn detonate_explosives(
    mut commands: Commands,
    explosives: Query<(&Id, Entity, &Explosive, &Activity, &Pose, Option<&Elevation>)>,
    (map, now): (Res<Map>, Res<Tick>),
    mut sources: EventWriter<DamageSource>,
    (mut blasts, mut effects, mut sounds): (BlastWriter, EventWriter<Effect>, EventWriter<Sound>),
) {
    let due_explosives = (explosives.iter()).filter(|(_, _, candidate, activity, ..)| {
        activity.doing == Doing::Die && *now >= activity.since + candidate.fuse
    });
    for (&id, entity, explosive, _, pose, elevation) in in_order(due_explosives, |row| row.0) {
        let (centre, radius) = (pose.position, *explosive.radius);
        let height = elevation.map_or(0.0, |elevation| elevation.height) + EYE_HEIGHT;
        blasts.send_at_height(
            Blast { centre, radius, damage: *explosive.damage, spares: None },
            height,
        );
        effects.send(Effect {
            glow: radius * 3.0,
            ..Effect::from_point("explosion", centre.extend(height), &map)
        });
        sources.send(DamageSource { position: centre, cause: DamageCause::Explosion(id) });
        sounds.send(Sound::at("explosion", centre));
        commands.entity(entity).remove::<Explosive>();
    }
}

fn apply_blast_damage(
    (mut blasts, mut heights): (EventReader<Blast>, EventReader<BlastHeight>),
    (crowd, map): (Res<Crowd>, Res<Map>),
    mut damage: EventWriter<Damage>,
) {
    let heights: Vec<&BlastHeight> = heights.read().collect();
    let hits = blasts.read_with_id().flat_map(|(blast, event_id)| {
        let height = match heights.binary_search_by_key(&event_id.id, |height| height.0.id) {
            Ok(index) => heights[index].1,
            Err(_) => map.get_floor_height(Cell::at(blast.centre)) + EYE_HEIGHT,
        };
        let bodies = crowd.within(Square { centre: blast.centre, half: blast.radius });
        bodies.into_iter().map(move |body| (blast, height, body))
    });
    for (blast, height, body) in hits.take(MAX_BLAST_HITS_PER_TICK) {
        let horizontal_distance =
            (body.square.centre.distance(blast.centre) - body.square.half).max(0.0);
        let distance = Vec2::new(horizontal_distance, body.span.get_distance(height)).length();
        let amount = (blast.damage as f32 * (1.0 - distance / blast.radius)).ceil() as u32;
        let is_exposed = |body_height| {
            map.is_clear_3d(blast.centre.extend(height), body.square.centre.extend(body_height))
        };
        if amount > 0
            && blast.spares != Some(body.id)
            && body.span.get_aim_heights(height).into_iter().any(is_exposed)
        {
            damage.send(Damage { target: body.entity, amount, from: blast.centre, at: None });
        }
    }
}
