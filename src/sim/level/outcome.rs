//! The outcome of a level, and the exit that completes it.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    content::{Mention, Part},
    sim::{Phase, Player, SimApp, Sound, SteppedOn},
};

pub(super) fn plugin(app: &mut App) {
    app.register_resource::<Outcome>("outcome")
        .register_part::<Exit>()
        .register_part::<NextLevel>();
    app.add_rules(Phase::Touch, check_exit_reached);
}

/// The completion state of the level.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// The level is in progress.
    #[default]
    Playing,
    /// The player died.
    Died,
    /// The player reached the exit.
    Exited,
}

/// Run condition that is true while the outcome is [`Outcome::Playing`].
pub fn is_playing(outcome: Res<Outcome>) -> bool {
    *outcome == Outcome::Playing
}

/// Ends the level when the player steps on its cell.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exit {}

impl Part for Exit {
    const NAME: &'static str = "exit";
}

/// The name of a level to play next, in place of the campaign's next one. An [`Exit`] passes it to
/// the player, whose value the session reads when the level ends.
#[derive(Component, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct NextLevel(pub String);

impl Part for NextLevel {
    const NAME: &'static str = "raykeep:next_level";

    fn mentions(&self) -> Vec<Mention<'_>> {
        vec![Mention::Level(&self.0)]
    }
}

/// Completes the level if it is in progress. `next_level` names the level that follows.
pub fn exit_level(world: &mut World, next_level: Option<&str>) {
    if *world.resource::<Outcome>() != Outcome::Playing {
        return;
    }
    *world.resource_mut::<Outcome>() = Outcome::Exited;
    world.send_event(Sound::here("exit"));
    if let Some(name) = next_level
        && let Ok(player) = world.query_filtered::<Entity, With<Player>>().get_single(world)
    {
        world.entity_mut(player).insert(NextLevel(name.into()));
    }
}

fn check_exit_reached(
    mut steps: EventReader<SteppedOn>,
    exits: Query<Option<&NextLevel>, With<Exit>>,
    mut commands: Commands,
) {
    if let Some(next_level) = steps.read().find_map(|step| exits.get(step.0).ok()) {
        let name = next_level.map(|level| level.0.clone());
        commands.add(move |world: &mut World| exit_level(world, name.as_deref()));
    }
}
