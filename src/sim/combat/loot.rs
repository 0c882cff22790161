//! Score and item drops awarded when an actor dies.

use std::{
    cell::LazyCell,
    collections::{BTreeMap, BTreeSet},
};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    content::{Content, Mention, Part, units::Points},
    grid::{Cell, Square},
    sim::{Died, Elevation, Map, Phase, Player, Pose, SimApp, Stage, Tally, spawn_actor},
};

/// Distance in cells from the corpse to a dropped item, so that their sprites do not overlap.
const DROP_OFFSET: f32 = 0.25;

/// Number of actors that one death drops at most.
const MAX_DROPS_PER_DEATH: usize = 64;

pub(super) fn plugin(app: &mut App) {
    app.register_part::<Bounty>().register_part::<Drops>();
    app.add_rules(Phase::Aftermath, (award_kill_scores, spawn_drops));
}

/// Makes the actor's death count as a kill in the tally.
#[derive(Component, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Bounty {
    /// The score awarded for the kill.
    pub score: Points,
}

impl Part for Bounty {
    const NAME: &'static str = "bounty";
}

/// Spawns other actors at the position of death.
#[derive(Component, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Drops {
    /// The names of the actor definitions to spawn.
    pub actors: Vec<String>,
}

impl Drops {
    /// Number of actors with `drops`, alive or dead, that a level may gain over those placed in it.
    /// Past that, no actor whose drops lead back to itself is dropped.
    pub(crate) const MAX_CYCLIC_COUNT: usize = 1000;

    /// Returns whether the drops of the actor `name` lead back to it.
    pub(crate) fn is_cyclic(name: &str, content: &Content) -> bool {
        let Some(start) = content.actors.get(name) else { return false };
        let (mut pending, mut visited) = (vec![start], BTreeSet::new());
        while let Some(actor) = pending.pop() {
            let names = actor.get::<Self>().into_iter().flat_map(Self::iter_names);
            for dropped in names.filter_map(|name| content.actors.get(name)) {
                if dropped.name == start.name {
                    return true;
                }
                pending.extend(visited.insert(&dropped.name).then_some(dropped));
            }
        }
        false
    }

    /// Iterates over the names of the actors that one death drops.
    pub(crate) fn iter_names(&self) -> impl Iterator<Item = &str> {
        self.actors.iter().take(MAX_DROPS_PER_DEATH).map(String::as_str)
    }
}

impl Part for Drops {
    const NAME: &'static str = "drops";

    fn mentions(&self) -> Vec<Mention<'_>> {
        self.actors.iter().map(|name| Mention::Actor(name)).collect()
    }
}

fn award_kill_scores(
    mut deaths: EventReader<Died>,
    bounties: Query<&Bounty>,
    mut player: Query<&mut Player>,
    mut tally: ResMut<Tally>,
) {
    for bounty in bounties.iter_many(deaths.read().map(|died| died.0)) {
        tally.kills.increment_found_if(true);
        player
            .iter_mut()
            .for_each(|mut player| player.score = player.score.saturating_add(*bounty.score));
    }
}

fn spawn_drops(
    mut commands: Commands,
    mut deaths: EventReader<Died>,
    droppers: Query<(&Drops, &Pose, Option<&Elevation>)>,
    (map, stage): (Res<Map>, Res<Stage>),
) {
    let placed_count = LazyCell::new(|| {
        let placed = stage.level.spawns_on(stage.difficulty);
        placed.filter(|spawn| spawn.actor.get::<Drops>().is_some()).count()
    });
    let (mut dropper_count, mut is_cyclic) = (droppers.iter().len(), BTreeMap::new());
    for (drops, corpse, elevation) in droppers.iter_many(deaths.read().map(|died| died.0)) {
        for (drop_index, name) in (0u16..).zip(drops.iter_names()) {
            if dropper_count
                .checked_sub(Drops::MAX_CYCLIC_COUNT)
                .is_some_and(|count| count >= *placed_count)
                && *is_cyclic.entry(name).or_insert_with(|| Drops::is_cyclic(name, &stage.content))
            {
                continue;
            }
            let definition = stage.content.actors.get(name);
            dropper_count +=
                usize::from(definition.is_some_and(|actor| actor.get::<Drops>().is_some()));
            let name = name.to_owned();
            let offset = corpse.angle.turned(drop_index.wrapping_mul(25_000) as i16).direction()
                * DROP_OFFSET;
            let drop_bounds = Square { centre: corpse.position, half: 0.1 };
            // An item stays on the corpse's floor, where the player can reach it.
            let floor = map.get_floor_height(corpse.cell());
            let position = map.slide(drop_bounds, offset, |_, to| {
                map.get_floor_height(Cell::at(to.centre)) == floor
            });
            let fall_height =
                elevation.map(|elevation| elevation.height).filter(|&height| height > floor);
            let pose = Pose { position, ..*corpse };
            commands.add(move |world: &mut World| {
                if let Some((mut item, height)) = spawn_actor(world, &name, pose).zip(fall_height) {
                    item.insert(Elevation {
                        velocity: Some(0.0),
                        ..Elevation::from_height(height)
                    });
                }
            });
        }
    }
}
