//! Runs a level's [`Script`](crate::content::Script): triggers, moving floors and ceilings, and
//! floor effects. See `docs/triggers.md`.
//!
//! Events are tested at the end of a tick, and actions run at the start of the next. Each trigger
//! is tested once and runs its actions at most once per tick, so a cycle of triggers cannot hang.

mod actions;
mod detection;
mod events;
mod execution;
mod floor_effects;
mod movers;
#[cfg(test)]
mod name_tests;
mod state;
mod tagged_actors;

use bevy::prelude::*;
pub(super) use detection::ShotHit;
pub use state::ScriptState;
pub use tagged_actors::SpawnIndex;
pub(super) use tagged_actors::spawn_initial_actors;

use super::{Map, Phase, SimApp, Stage, Tally, Tick, actors::allocate_id, is_playing};
use crate::content::{Consequence, Script, units::TICK_RATE};

/// Number of hits per second into which continuous damage is divided.
const DAMAGE_PULSE_RATE: u32 = 3;

pub(super) fn plugin(app: &mut App) {
    app.register_state::<ScriptState>(ScriptState::NAME);
    app.register_state::<SpawnIndex>("raykeep:spawn_index");
    app.add_tick_event::<ShotHit>().add_tick_event::<execution::Teleported>();
    app.add_plugins((events::plugin, actions::plugin));
    let has_triggers = |stage: Res<Stage>| !stage.level.script.is_empty();
    let can_have_floor_effects = |stage: Res<Stage>| stage.level.script.can_have_floor_effects();
    app.add_rules(Phase::Begin, execution::run_actions.run_if(has_triggers.and_then(is_playing)));
    app.add_rules(
        Phase::Doors,
        (
            movers::move_planes.run_if(has_triggers),
            floor_effects::apply_floor_effects.run_if(can_have_floor_effects),
        ),
    );
    app.add_rules(
        Phase::Aftermath,
        detection::fire_triggers.run_if(has_triggers.and_then(is_playing)),
    );
}

/// Spawns the [`ScriptState`], unless `script` has no triggers.
pub(super) fn start_script(world: &mut World, script: &Script) {
    if !script.is_empty() {
        let id = allocate_id(world);
        world.spawn((id, ScriptState::default()));
        let secrets = script.iter_consequences().filter(|it| **it == Consequence::CountSecret);
        world.resource_mut::<Tally>().secrets.total += secrets.count() as u32;
    }
}

pub(super) fn sync_heights_to_map(states: Query<&ScriptState>, mut map: ResMut<Map>) {
    states.iter().for_each(|state| state.planes.apply_heights(&mut map));
}

/// Returns the damage to deal at `now` so that each second totals `damage_per_second`.
fn get_damage_pulse(damage_per_second: u32, now: Tick) -> Option<u32> {
    let interval = TICK_RATE / DAMAGE_PULSE_RATE;
    let pulse_index = now.0 / interval % DAMAGE_PULSE_RATE;
    let amount = (damage_per_second + pulse_index) / DAMAGE_PULSE_RATE;
    (now.0.is_multiple_of(interval) && amount > 0).then_some(amount)
}
