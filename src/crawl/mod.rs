//! Crawl mode: grid-based movement with quarter turns, as in a dungeon crawler.
//!
//! A level enables it with `player = { crawl = true }`, and a player with the `crawl` setting. It
//! uses only the public plugin API.

mod aim;
mod camera;
mod steps;
#[cfg(test)]
mod tests;
mod turns;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    content::{
        Part,
        units::{Seconds, Speed},
    },
    diagnostic::InRange,
    session::{FrameSet, Pilot},
    sim::{Phase, Player, SimApp, Tick, Walk, is_playing},
    store::Settings,
    view::Compose,
};

/// Registers the `crawl` component, its rules and its camera.
pub fn plugin(app: &mut App) {
    app.register_part::<Crawl>().add_rules(Phase::Begin, remove_walk_component);
    app.add_rules(
        Phase::Steer,
        (turns::update_turn, steps::update_step, aim::aim_at_nearest_target).run_if(is_playing),
    );
    app.add_systems(Compose, camera::configure_lens);
    app.add_systems(Update, apply_crawl_setting.after(FrameSet::Requests).before(FrameSet::Ticks));
}

/// Moves the player from cell to cell. Replaces [`Walk`].
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Crawl {
    /// Movement speed during a step.
    pub speed: Speed,
    /// Duration of a quarter turn.
    pub turn: Seconds,
    stepping: steps::StepState,
    turning: turns::TurnState,
}

impl Default for Crawl {
    fn default() -> Self {
        Self { speed: InRange(3.0), turn: InRange(0.27), stepping: default(), turning: default() }
    }
}

impl Part for Crawl {
    const NAME: &'static str = "crawl";
}

fn remove_walk_component(
    mut commands: Commands,
    entities: Query<Entity, (With<Crawl>, With<Walk>)>,
) {
    for entity in &entities {
        commands.entity(entity).remove::<Walk>();
    }
}

/// Applies the `crawl` setting at tick 0 only. After that the component is simulation state, so a
/// save or a replay keeps the mode that it was recorded in.
fn apply_crawl_setting(
    mut commands: Commands,
    player: Query<Entity, (With<Player>, Without<Crawl>)>,
    (settings, pilot, now): (Option<Res<Settings>>, Option<Res<Pilot>>, Res<Tick>),
) {
    let is_enabled = settings.is_some_and(|settings| settings.crawl) && pilot.is_none();
    if let Ok(player) = player.get_single()
        && is_enabled
        && *now == Tick(0)
    {
        commands.entity(player).insert(Crawl::default());
    }
}
