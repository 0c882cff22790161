//! Actors that spawn other actors during a fight.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    content::{
        Actor, Mention, Part, Parts,
        units::{Count, Seconds, TICK_RATE},
    },
    diagnostic::InRange,
    grid::{Angle, Cell, Mobility, Terrain, Tile},
    sim::{
        Activity, Body, Bounty, Crowd, Damage, Dead, Effect, Health, Id, Map, Phase, Player, Pose,
        Senses, SimApp, Sound, Stage, Tally, Tick, can_walk_straight, in_order, is_playing,
        spawn_actor,
    },
};

/// Maximum distance from the summoner to a summoned actor along each axis, in cells.
const SPAWN_RADIUS: i32 = 3;
/// Minimum distance from the player to a summoned actor, in cells.
const MIN_PLAYER_DISTANCE: f32 = 2.5;
/// Ticks after which a summoned actor's corpse is removed, which bounds the entity count.
const CORPSE_LIFETIME_TICKS: u32 = 20 * TICK_RATE;

pub(super) fn plugin(app: &mut App) {
    app.register_part::<Summon>().register_state::<Summoned>("raykeep:summoned");
    app.add_rules(Phase::Attack, summon_actors.run_if(is_playing));
    app.add_rules(Phase::Shoot, (kill_orphaned_actors, remove_expired_corpses));
}

/// Spawns actors nearby at intervals, while this actor sees the player.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Summon {
    /// The names of the actor definitions that one summons spawns.
    pub actors: Vec<String>,
    /// The minimum interval between summons.
    pub every: Seconds,
    /// The maximum number of summoned actors that are alive at once.
    pub limit: Count,
    /// Overrides that are merged into the components of each summoned actor.
    pub with: Parts,
    /// The effect model played at each summoned actor.
    pub effect: Option<String>,
    /// The sound of each summons.
    pub sound: Option<String>,
    ready_at: Tick,
}

impl Default for Summon {
    fn default() -> Self {
        Self {
            actors: Vec::new(),
            every: InRange(15.0),
            limit: InRange(4),
            with: Parts::default(),
            effect: None,
            sound: None,
            ready_at: Tick(0),
        }
    }
}

impl Summon {
    pub(super) fn reset_cooldown(&mut self) {
        self.ready_at = Tick(0);
    }
}

impl Part for Summon {
    const NAME: &'static str = "raykeep:summon";

    fn mentions(&self) -> Vec<Mention<'_>> {
        (self.actors.iter().map(|name| Mention::Actor(name)))
            .chain(self.effect.as_deref().map(Mention::Model))
            .chain(self.sound.as_deref().map(Mention::Sound))
            .chain([Mention::Parts(&self.with)])
            .collect()
    }
}

/// Holds the id of the actor that summoned this one. A summoned actor does not count as a kill,
/// cannot summon, and dies with its summoner.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Summoned(pub Id);

fn summon_actors(
    mut commands: Commands,
    mut summoners: Query<(&Id, &mut Summon, &Pose, &Senses), With<Health>>,
    (summoned, player): (Query<&Summoned, With<Health>>, Query<&Pose, With<Player>>),
    (stage, map, crowd, now): (Res<Stage>, Res<Map>, Res<Crowd>, Res<Tick>),
    (mut sounds, mut effects): (EventWriter<Sound>, EventWriter<Effect>),
) {
    let due_summoners =
        summoners.iter_mut().filter(|row| row.3.sees_player && *now >= row.1.ready_at);
    let due_summoners = in_order(due_summoners, |row| row.0);
    let (Ok(player), false) = (player.get_single(), due_summoners.is_empty()) else { return };
    let (mut alive_counts, mut used_cells) = (BTreeMap::<Id, u32>::new(), BTreeSet::new());
    summoned.iter().for_each(|summoned| *alive_counts.entry(summoned.0).or_default() += 1);
    for (&id, mut summon, pose, _) in due_summoners {
        summon.ready_at = *now + summon.every;
        let free_count = summon.limit.saturating_sub(alive_counts.get(&id).copied().unwrap_or(0));
        let mut has_summoned = false;
        for name in summon.actors.iter().take(free_count as usize) {
            let body = stage.content.actors.get(name).and_then(|actor| actor.get::<Body>());
            let mobility = body.cloned().unwrap_or_default().get_mobility(&stage.content.rules);
            let is_vacant = |cell: Cell| {
                cell.centre().distance(player.position) >= MIN_PLAYER_DISTANCE
                    && !used_cells.contains(&cell)
                    && !crowd.is_occupied(cell)
            };
            let Some(cell) = find_spawn_cell(&map, pose.position, mobility, is_vacant) else {
                continue;
            };
            used_cells.insert(cell);
            has_summoned = true;
            let position = cell.centre();
            effects.send_batch(summon.effect.as_ref().map(|model| Effect::at(model, position)));
            let pose = Pose { position, angle: Angle::of(player.position - position) };
            let (name, overrides) = (name.clone(), summon.with.clone());
            commands
                .add(move |world: &mut World| spawn_summoned(world, &name, pose, &overrides, id));
        }
        let sound = summon.sound.as_ref().filter(|_| has_summoned);
        sounds.send_batch(sound.map(|name| Sound::at(name, pose.position)));
    }
}

/// Returns the nearest cell that satisfies `is_vacant`, and from which a body with `mobility` can
/// move to `origin` and back in a straight line.
fn find_spawn_cell(
    map: &Terrain,
    origin: Vec2,
    mobility: Mobility,
    is_vacant: impl Fn(Cell) -> bool,
) -> Option<Cell> {
    let (Cell { x, y }, radius) = (Cell::at(origin), SPAWN_RADIUS);
    let get_distance = |cell: &Cell| cell.centre().distance_squared(origin);
    (Cell::new(x - radius, y - radius).through(Cell::new(x + radius, y + radius)))
        .filter(|&cell| {
            map.tile(cell) == Tile::Open
                && can_walk_straight(map, origin, cell.centre(), mobility)
                && is_vacant(cell)
        })
        .min_by(|a, b| get_distance(a).total_cmp(&get_distance(b)))
}

fn spawn_summoned(world: &mut World, name: &str, pose: Pose, overrides: &Parts, summoner: Id) {
    let (content, kills) =
        (world.resource::<Stage>().content.clone(), world.resource::<Tally>().kills);
    let Some(mut actor) = spawn_actor(world, name, pose) else { return };
    Actor::default().modify_entity(&mut actor, overrides, &content.vocabulary);
    actor.remove::<(Bounty, Summon)>().insert(Summoned(summoner));
    if let Some(mut senses) = actor.get_mut::<Senses>() {
        senses.alert = true;
    }
    world.resource_mut::<Tally>().kills = kills;
}

fn kill_orphaned_actors(
    summoned: Query<(&Id, Entity, &Summoned, &Pose), With<Health>>,
    summoners: Query<&Id, (With<Summon>, With<Health>)>,
    mut damage: EventWriter<Damage>,
) {
    let summoner_ids: BTreeSet<&Id> = summoners.iter().collect();
    let orphans = summoned.iter().filter(|row| !summoner_ids.contains(&row.2.0));
    for (_, target, _, pose) in in_order(orphans, |row| row.0) {
        damage.send(Damage { target, amount: u32::MAX, from: pose.position, at: None });
    }
}

fn remove_expired_corpses(
    mut commands: Commands,
    corpses: Query<(Entity, &Activity), (With<Summoned>, With<Dead>)>,
    now: Res<Tick>,
) {
    for (entity, activity) in &corpses {
        if *now >= activity.until + CORPSE_LIFETIME_TICKS {
            commands.entity(entity).despawn();
        }
    }
}
