//! Timeouts that terminate a run in which the bot makes no progress.

use std::fmt;

use serde::Serialize;

use super::context::BotContext;
use crate::{
    content::{Level, units::TICK_RATE},
    grid::Grid,
    sim::{Hurt, Tick},
};

/// Ticks without an objective after which the run ends with `NoWay`.
const NO_OBJECTIVE_TIMEOUT_TICKS: u32 = 10 * TICK_RATE;
/// Ticks without progress after which the run ends with `Stuck`, plus a backtracking margin per
/// visited cell.
const NO_PROGRESS_TIMEOUT_TICKS: u32 = 90 * TICK_RATE;

/// The result with which a run terminated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TrialOutcome {
    /// The bot reached the exit.
    Exited,
    /// The player died.
    Died,
    /// No exit was reachable, nor any key or push-wall that could open a route to one.
    NoWay,
    /// The bot had an objective but timed out before reaching it.
    Stuck,
}

impl fmt::Display for TrialOutcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(["reached the exit", "died", "found no way on", "got stuck"][*self as usize])
    }
}

/// Tracks progress, defined as entering a new cell or damaging another actor.
pub(super) struct ProgressWatchdog {
    visited: Grid<bool>,
    visited_count: u32,
    last_progress_tick: Tick,
    last_objective_tick: Tick,
}

impl ProgressWatchdog {
    pub fn new(level: &Level) -> Self {
        let visited = Grid::filled(level.width(), level.height(), false);
        Self {
            visited,
            visited_count: 0,
            last_progress_tick: Tick(0),
            last_objective_tick: Tick(0),
        }
    }

    pub fn record_progress(&mut self, context: &BotContext, has_no_objective: bool) {
        let visited = self.visited.get_mut(context.avatar.pose.cell());
        let is_new = visited.is_some_and(|visited| !std::mem::replace(visited, true));
        self.visited_count += u32::from(is_new);
        let mut hurt_events = context.hurt_events.iter_current_update_events();
        // Summoned actors are replaced without end, so damaging them is not progress.
        let is_progress = |hurt: &Hurt| {
            hurt.target != context.avatar.entity
                && hurt.amount > 0
                && !context.summoned_actors.contains(hurt.target)
        };
        if is_new || hurt_events.any(is_progress) {
            self.last_progress_tick = context.now;
        }
        if !has_no_objective {
            self.last_objective_tick = context.now;
        }
    }

    /// Returns the failure outcome if a timeout has expired at `now`.
    pub fn check_timeout(&self, now: Tick) -> Option<TrialOutcome> {
        let is_stalled = now
            > self.last_progress_tick
                + NO_PROGRESS_TIMEOUT_TICKS
                + self.visited_count * TICK_RATE / 2;
        let has_no_objective = now > self.last_objective_tick + NO_OBJECTIVE_TIMEOUT_TICKS
            && now > self.last_progress_tick + NO_OBJECTIVE_TIMEOUT_TICKS;
        has_no_objective
            .then_some(TrialOutcome::NoWay)
            .or(is_stalled.then_some(TrialOutcome::Stuck))
    }
}
