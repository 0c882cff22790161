//! Follows the checker's route through a level with triggers, and recomputes it if a step fails.

use std::collections::{BTreeMap, VecDeque};

use bevy::prelude::*;

use super::{
    checker_queries::{compute_optional_route, compute_route, find_tagged_actor, is_gone},
    context::BotContext,
    objective::{Goal, Objective, Plan},
    pathfinder::{HAZARD_COST, MoveSet, Pathfinder, STEP_COST, Visit},
    perception::Perception,
    pickup_value::is_essential,
    world_index::Portal,
};
use crate::{
    checker::{Activation, OptionalGoal, RouteSegment, SegmentGoal},
    content::{Condition as EventCondition, Consequence, units::TICK_RATE},
    grid::Cell,
    sim::{Pickup, ScriptState, Tick},
};

/// Ticks between attempts to plan a step that is out of reach.
const RETRY_INTERVAL_TICKS: u32 = 5;
/// Ticks for which a step may be out of reach before the route is recomputed, when no trigger is
/// running and when one is.
const IDLE_TIMEOUT_TICKS: u32 = TICK_RATE;
const BUSY_TIMEOUT_TICKS: u32 = 12 * TICK_RATE;
/// Distance in cells within which the end of a step counts as reached.
const ARRIVAL_DISTANCE: f32 = 0.25;
/// Maximum number of routes that are started to one optional goal.
const MAX_OPTIONAL_ATTEMPTS: u32 = 3;

#[derive(Default)]
pub(super) struct ScriptFollower {
    steps: VecDeque<RouteSegment>,
    has_computed_route: bool,
    /// The tick at which the first of `steps` began.
    step_start_tick: Tick,
    /// The trigger that must finish before the first step, because the route assumes that it has.
    awaited_trigger: Option<usize>,
    /// The tick since which the first step has been out of reach.
    blocked_since: Option<Tick>,
    /// Whether `steps` lead to an optional goal instead of an exit.
    is_optional: bool,
    /// Whether the last search found no optional goal, and no step has been completed since.
    has_no_optional_goal: bool,
    attempt_counts: BTreeMap<OptionalGoal, u32>,
}

impl ScriptFollower {
    /// Returns whether the bot must not leave its route, because a trigger is running.
    pub fn is_time_critical(&self) -> bool {
        self.awaited_trigger.is_some()
            || self.steps.front().is_some_and(|step| matches!(step.goal, SegmentGoal::Ride(_)))
    }

    /// Returns whether the first step can be postponed, and was in reach when it was last planned.
    pub fn is_ready(&self) -> bool {
        self.has_computed_route && !self.is_time_critical() && self.blocked_since.is_none()
    }

    pub fn can_postpone_step(&self) -> bool {
        self.is_ready() && !self.steps.is_empty()
    }

    pub fn is_at_last_step(&self) -> bool {
        self.steps.len() <= 1 && !self.is_optional
    }

    /// Replaces the route with one to an optional goal, unless such a route is in progress or there
    /// is no such goal. Once its steps are complete, [`Self::plan_step`] finds the exit again.
    pub fn start_optional_route(&mut self, context: &BotContext) {
        let is_in_progress = self.is_optional && !self.steps.is_empty();
        let Some(state) = context.get_script_state() else { return };
        if is_in_progress || self.has_no_optional_goal {
            return;
        }
        let is_allowed = |goal: &OptionalGoal| {
            self.attempt_counts.get(goal).is_none_or(|&count| count < MAX_OPTIONAL_ATTEMPTS)
        };
        let Some((goal, steps)) = compute_optional_route(context, state, is_allowed) else {
            self.has_no_optional_goal = true;
            return;
        };
        *self.attempt_counts.entry(goal).or_default() += 1;
        (self.steps, self.is_optional, self.step_start_tick) = (steps.into(), true, context.now);
        self.discard_completed_steps(context);
    }

    /// Returns whether an optional route has just ended, so that the next may start.
    pub fn is_between_optional_routes(&self) -> bool {
        self.is_optional && self.steps.is_empty() && !self.has_no_optional_goal
    }

    /// Returns whether the first step needs a dropped item, and has been out of reach for a while.
    pub fn has_lost_carrier(&self, context: &BotContext) -> bool {
        self.steps.front().is_some_and(|step| needs_carrier(&step.goal))
            && self.blocked_since.is_some_and(|tick| context.now > tick + IDLE_TIMEOUT_TICKS / 2)
    }

    /// Returns whether waiting may open a route.
    pub fn is_waiting(&self, context: &BotContext) -> bool {
        !self.steps.is_empty() || context.get_script_state().is_some_and(ScriptState::is_busy)
    }

    /// Removes the steps that have been completed, and returns whether there were any.
    pub fn discard_completed_steps(&mut self, context: &BotContext) -> bool {
        let Some(state) = context.get_script_state() else { return false };
        let is_overdue = context.now > self.step_start_tick + BUSY_TIMEOUT_TICKS;
        self.awaited_trigger
            .take_if(|&mut index| is_overdue || !is_in_progress(context, state, index));
        let step_count = self.steps.len();
        while let Some(step) =
            self.steps.front().filter(|step| self.is_step_complete(context, state, step))
        {
            let is_ride_next =
                self.steps.get(1).is_some_and(|next| matches!(next.goal, SegmentGoal::Ride(_)));
            if let SegmentGoal::Trigger(index, _) = step.goal {
                self.awaited_trigger = (!is_ride_next).then_some(index);
            }
            (self.step_start_tick, self.blocked_since) = (context.now, None);
            self.has_no_optional_goal = false;
            self.steps.pop_front();
        }
        self.steps.len() < step_count
    }

    fn is_step_complete(
        &self,
        context: &BotContext,
        state: &ScriptState,
        step: &RouteSegment,
    ) -> bool {
        let has_arrived = context.avatar.pose.cell() == Cell::at(step.end)
            && (context.is_crawling() || context.position.distance(step.end) < ARRIVAL_DISTANCE);
        match step.goal {
            SegmentGoal::Key(ref name) => context.avatar.player.keys.contains(name),
            SegmentGoal::Weapon => context.is_armed(),
            SegmentGoal::Push(home, _) => {
                context.push_walls.iter().any(|(_, wall)| wall.home == home && wall.stopped)
            }
            SegmentGoal::Unlock(_) | SegmentGoal::Teleport(_) => true,
            SegmentGoal::Trigger(index, activation) => {
                let can_repeat = context.stage.level.script.triggers[index].repeat;
                state
                    .get_fire_tick(index)
                    .is_some_and(|tick| !can_repeat || tick > self.step_start_tick)
                    || activation == Activation::Arrive && has_arrived
            }
            SegmentGoal::Ride(_) | SegmentGoal::Visit => has_arrived,
            SegmentGoal::Consume(spawn) => is_gone(context, state, spawn),
            SegmentGoal::Exit => false,
        }
    }

    /// Plans the first step. Returns `None` while the bot has to wait, or if there is no route.
    pub fn plan_step(
        &mut self,
        context: &BotContext,
        pathfinder: &mut Pathfinder,
        perception: &Perception,
    ) -> Option<Plan> {
        let is_retry_due =
            self.blocked_since.is_none() || context.is_periodic_tick(RETRY_INTERVAL_TICKS);
        if self.awaited_trigger.is_some() || !is_retry_due {
            return None;
        }
        let state = context.get_script_state()?;
        pathfinder.refresh_mesh(context);
        let plan = self.steps.front().and_then(|step| {
            // Only a step that fires a trigger by entering its cells may enter such cells.
            let max_cost = match step.goal {
                SegmentGoal::Ride(_) => {
                    let ends_in_hazard = context.index.hazards.contains(&Cell::at(step.end));
                    (step.end.distance(context.position) as u32 * 4 + 12) * STEP_COST
                        + u32::from(ends_in_hazard) * HAZARD_COST
                }
                SegmentGoal::Trigger(_, Activation::Arrive) => 2 * HAZARD_COST - 1,
                _ => HAZARD_COST - 1,
            };
            find_step_plan(context, pathfinder, perception, step, max_cost)
        });
        if plan.is_some() {
            self.blocked_since = None;
            return plan;
        }
        let timeout = if state.is_busy() { BUSY_TIMEOUT_TICKS } else { IDLE_TIMEOUT_TICKS };
        if self.has_computed_route
            && !(self.is_optional && self.steps.is_empty())
            && context.now < *self.blocked_since.get_or_insert(context.now) + timeout
        {
            return None;
        }
        *self = Self {
            steps: compute_route(context, state).into(),
            has_computed_route: true,
            step_start_tick: context.now,
            attempt_counts: std::mem::take(&mut self.attempt_counts),
            ..default()
        };
        self.discard_completed_steps(context);
        // An `enter` trigger fires again only after the player has left its cells.
        let script = &context.stage.level.script;
        if let Some(&RouteSegment { goal: SegmentGoal::Ride(index), .. }) = self.steps.front()
            && let EventCondition::Enter(tag) = &script.triggers[index].condition
            && !state.is_running(index)
        {
            self.steps.clear();
            return pathfinder.find_nearest(context, (MoveSet::Reversible, u32::MAX), |visit| {
                visit
                    .to_goal(Objective::Travel)
                    .filter(|_| !script.get_targets(tag).contains_cell(visit.cell))
            });
        }
        // The route may cross the cells of a repeating trigger that currently has no effect.
        let step = self.steps.front().filter(|_| !self.is_time_critical())?;
        find_step_plan(context, pathfinder, perception, step, u32::MAX)
    }
}

/// Returns whether the trigger at `index` has yet to finish changing where the player can go.
fn is_in_progress(context: &BotContext, state: &ScriptState, index: usize) -> bool {
    let script = &context.stage.level.script;
    script.triggers[index].consequences.iter().any(|consequence| match consequence {
        Consequence::MoveFloor(movement) | Consequence::MoveCeiling(movement) => {
            state.is_running(index)
                || script.get_targets(&movement.tag).cells.iter().any(|&cell| state.is_moving(cell))
        }
        Consequence::Wait(_) | Consequence::Repaint(_) | Consequence::CountSecret => false,
        _ => state.is_running(index),
    })
}

/// Returns whether an actor may have to be killed for what `goal` needs.
fn needs_carrier(goal: &SegmentGoal) -> bool {
    matches!(goal, SegmentGoal::Key(_) | SegmentGoal::Weapon | SegmentGoal::Exit)
}

fn find_step_plan(
    context: &BotContext,
    pathfinder: &mut Pathfinder,
    perception: &Perception,
    step: &RouteSegment,
    max_cost: u32,
) -> Option<Plan> {
    let carriers = perception.map_target_cells(context, |target| {
        needs_carrier(&step.goal) && target.carries_essential(context)
    });
    let find_carrier_goal =
        |visit: Visit| visit.to_goal(Objective::KillTarget(*carriers.get(&visit.cell)?));
    let find_end_goal = |visit: Visit, objective| {
        let is_end = visit.cell == Cell::at(step.end)
            && visit.mesh.find_patch(step.end).is_none_or(|patch| patch == visit.patch);
        is_end.then_some((objective, step.end))
    };
    let wall = context
        .push_walls
        .iter()
        .find(|(_, wall)| matches!(step.goal, SegmentGoal::Push(home, _) if home == wall.home));
    let find_goal = |visit: Visit| match step.goal {
        SegmentGoal::Key(ref name) => {
            visit.find_pickup_goal(context, |_, pickup| pickup.key.as_ref() == Some(name))
        }
        SegmentGoal::Weapon => visit.find_pickup_goal(context, |_, pickup: &Pickup| {
            pickup.key.is_none() && is_essential(context, pickup)
        }),
        SegmentGoal::Push(_, heading) => {
            find_end_goal(visit, Objective::PushWall(wall?.0, heading))
        }
        SegmentGoal::Trigger(_, Activation::Arrive) | SegmentGoal::Ride(_) | SegmentGoal::Visit => {
            find_end_goal(visit, Objective::Travel)
        }
        SegmentGoal::Trigger(_, activation) => {
            find_end_goal(visit, Objective::Activate(activation))
        }
        SegmentGoal::Consume(spawn) => {
            find_consumption_goal(context, visit, find_tagged_actor(context, spawn)?)
        }
        SegmentGoal::Exit => (visit.portal == Some(Portal::Exit))
            .then(|| (Objective::ReachExit, visit.get_waypoint())),
        SegmentGoal::Unlock(_) | SegmentGoal::Teleport(_) => None,
    };
    pathfinder.find_nearest(context, (MoveSet::All, max_cost), find_goal).or_else(|| {
        carriers.first_key_value()?;
        pathfinder.find_nearest(context, (MoveSet::All, max_cost), find_carrier_goal)
    })
}

/// Returns a goal for collecting `actor` or for shooting it, if that is possible from `visit`.
pub(super) fn find_consumption_goal(
    context: &BotContext,
    visit: Visit,
    actor: Entity,
) -> Option<Goal> {
    let Ok(target) = context.targets.get(actor) else {
        let (_, position) = visit.find_pickup_goal(context, |item, _| item == actor)?;
        return Some((Objective::Travel, position));
    };
    let (position, patch) = (visit.get_waypoint(), &visit.mesh.get_patches()[visit.patch]);
    let offset = target.pose.position - position;
    let blast_radius =
        context.explosives.get(actor).map_or(0.0, |(.., explosive)| *explosive.radius + 0.5);
    let can_hit = !patch.is_obstructed
        && (blast_radius..context.get_max_weapon_range()).contains(&offset.length())
        && (!context.is_crawling()
            || position == visit.cell.centre() && offset.abs().min_element() < 0.2)
        && context.find_aim_point(position, &target).is_some();
    visit.to_goal(Objective::ShootFromDistance(actor)).filter(|_| can_hit)
}
