//! Follows the campaign as a player does, through named exits and from one episode to the next.

use std::sync::Arc;

use bevy::prelude::*;

use crate::{
    bot::{PlayStyle, Trial},
    content::Content,
    diagnostic::Report,
    sim::{self, Carry, Command, NextLevel, Outcome, Player},
    store::{GameKind, Run, RunState},
};

/// Plays the levels after that of `run`, which has just ended in `world`, and returns their names
/// and results. Stops after a failure, and before repeating a level.
pub(super) fn play_later_levels(
    world: &mut World,
    run: Run,
    content: &Arc<Content>,
    play_style: PlayStyle,
    mut tick: impl FnMut(&mut World, Command),
) -> Result<Vec<(String, Trial)>, Report> {
    let mut state = RunState::from_run(run, GameKind::Campaign, content);
    let (mut played_states, mut trials) = (Vec::new(), Vec::new());
    while *world.resource::<Outcome>() == Outcome::Exited
        && let Some((next_state, carry)) = find_next_level(world, &state, content)
    {
        played_states.push(std::mem::replace(&mut state, next_state));
        if played_states.contains(&state) {
            break;
        }
        sim::start_level(world, state.run.setup(content, carry)?);
        let name = state.get_level_name().unwrap_or_default().to_owned();
        trials.push((name, Trial::run_level(world, play_style, &mut tick)));
    }
    Ok(trials)
}

/// Returns the state at the next level and the carry-over, which a new episode does not have.
fn find_next_level(
    world: &mut World,
    state: &RunState,
    content: &Content,
) -> Option<(RunState, Option<Carry>)> {
    let mut next_levels = world.query_filtered::<&NextLevel, With<Player>>();
    let exit_level = next_levels.get_single(world).ok().map(|level| level.0.as_str());
    Some(match state.find_next_state(content, exit_level) {
        Some(next_state) => (next_state, Carry::of(world)),
        None => (RunState::from_run(state.find_next_episode(content)?, state.kind, content), None),
    })
}
