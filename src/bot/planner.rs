//! Objective selection: nearby pickups first, then objectives that lead to the exit.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::{
    context::BotContext,
    objective::{Goal, Objective, Plan},
    pathfinder::{HAZARD_COST, MoveSet, Pathfinder, STEP_COST, Visit},
    perception::Perception,
    pickup_value::{TREASURE_VALUE, compute_item_value, is_essential, is_treasure},
    script_follower::{ScriptFollower, find_consumption_goal},
    world_index::Portal,
};
use crate::{
    checker::{self, RouteSegment, SegmentGoal},
    content::units::TICK_RATE,
    grid::{Cell, Side, Square},
    sim::{Bounty, Tick},
};

/// Distance in cells within which detours are sought first, which bounds the cost per pickup.
const SHORT_DETOUR_CELLS: u32 = 4;
/// Maximum number of enemies to which one search traces lines of fire, and of routes to one enemy.
const MAX_DISTANT_TARGET_COUNT: usize = 256;
const MAX_DISTANT_SHOT_ATTEMPTS: u32 = 12;
/// Ticks that a direct run may spend on detours for treasure in each period. Without a bound, a
/// floor that is covered in treasure would be collected whole.
const TREASURE_BUDGET_TICKS: u32 = 20 * TICK_RATE;
const TREASURE_BUDGET_PERIOD_TICKS: u32 = 80 * TICK_RATE;

/// Selects how much of a level the bot completes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PlayStyle {
    /// Heads for the exit, collecting only useful pickups near the route.
    #[default]
    Direct,
    /// Explores every room and secret and kills every enemy before exiting.
    Thorough,
}

#[derive(Default)]
pub(super) struct Planner {
    pub pathfinder: Pathfinder,
    play_style: PlayStyle,
    /// Targets of abandoned objectives, which planning skips.
    failed_targets: BTreeSet<Entity>,
    /// The number of routes that [`Self::plan_distant_kill`] has planned to each enemy.
    shot_attempt_counts: BTreeMap<Entity, u32>,
    /// Ticks spent on detours for treasure.
    pub treasure_ticks: u32,
    /// The checker's route. Pushes and drops in another order can block the exit permanently.
    solution: Option<Vec<RouteSegment>>,
    /// Replaces `solution` on a level with triggers.
    pub script_follower: ScriptFollower,
}

impl Planner {
    pub fn new(play_style: PlayStyle) -> Self {
        Self { play_style, ..default() }
    }

    pub fn abandon_objective(
        &mut self,
        context: &BotContext,
        objective: Objective,
        perception: &mut Perception,
    ) {
        match objective {
            // Essential pickups are required for progress, so they are always retried.
            Objective::CollectPickup(item)
                if context.pickups.get(item).is_ok_and(|found| is_essential(context, found.1)) => {}
            Objective::CollectPickup(target) | Objective::PushWall(target, _) => {
                _ = self.failed_targets.insert(target)
            }
            Objective::KillTarget(target) => perception.remove_target(target),
            _ => {}
        }
    }

    /// Plans a route to the nearest pickup within `max_distance` cells whose value covers the path
    /// cost.
    pub fn plan_detour(&mut self, context: &BotContext, max_distance: u32) -> Option<Plan> {
        if self.script_follower.is_time_critical() {
            return None;
        }
        let Tick(elapsed_ticks) = context.now;
        // The budget grows in large increments, because each return to the route costs a search.
        let period_count = elapsed_ticks / TREASURE_BUDGET_PERIOD_TICKS + 1;
        let skips_treasure = self.play_style == PlayStyle::Direct
            && self.treasure_ticks > TREASURE_BUDGET_TICKS * period_count;
        let is_skipped = |item| {
            self.failed_targets.contains(&item) || skips_treasure && is_treasure(context, item)
        };
        [SHORT_DETOUR_CELLS, max_distance].into_iter().find_map(|max_distance| {
            let compute_max_cost = |item| match is_skipped(item) {
                true => 0,
                false => compute_item_value(context, item).min(max_distance) * STEP_COST,
            };
            let items =
                context.index.iter_pickups_near(context.avatar.pose.cell(), max_distance as i32);
            let max_costs = items.filter_map(|item| {
                let (pose, _) = context.pickups.get(item).ok()?;
                let min_cost = pose.position.distance(context.position) as u32 * STEP_COST;
                Some(compute_max_cost(item)).filter(|&max_cost| min_cost < max_cost)
            });
            let limits = (MoveSet::Reversible, max_costs.max()?);
            self.pathfinder.refresh_mesh(context);
            self.pathfinder.find_nearest(context, limits, |visit| {
                visit.find_pickup_goal(context, |item, _| {
                    !is_skipped(item)
                        && !context.is_tagged(item)
                        && visit.cost < compute_item_value(context, item) * STEP_COST
                })
            })
        })
    }

    /// Plans a route to `destination` for an `objective` that was interrupted.
    pub fn plan_resumption(
        &mut self,
        context: &BotContext,
        (objective, destination): Goal,
    ) -> Option<Plan> {
        self.pathfinder.refresh_mesh(context);
        self.pathfinder.find_nearest(context, (MoveSet::All, u32::MAX), |visit| {
            let is_destination = visit.cell == Cell::at(destination)
                && visit.mesh.find_patch(destination) == Some(visit.patch)
                && visit.portal.is_some() == (objective == Objective::ReachExit);
            is_destination.then_some((objective, destination))
        })
    }

    /// Plans the next objective required to finish the level.
    pub fn plan_main_objective(
        &mut self,
        context: &BotContext,
        perception: &Perception,
        random: &mut ChaCha8Rng,
    ) -> Option<Plan> {
        if context.get_script_state().is_some() {
            return self.plan_scripted_objective(context, perception, random);
        }
        self.pathfinder.refresh_mesh(context);
        let find_exit_goal = |visit: Visit| {
            (visit.portal == Some(Portal::Exit))
                .then(|| (Objective::ReachExit, visit.get_waypoint()))
        };
        let carriers =
            perception.map_target_cells(context, |target| target.carries_essential(context));
        let find_essential_goal = |visit: Visit| {
            (visit.find_pickup_goal(context, |_, pickup| is_essential(context, pickup)))
                .or_else(|| visit.to_goal(Objective::KillTarget(*carriers.get(&visit.cell)?)))
        };
        let no_limits = (MoveSet::All, u32::MAX);
        let plan = (self.plan_level_clearing(context, perception))
            .or_else(|| self.pathfinder.find_nearest(context, no_limits, find_exit_goal))
            .or_else(|| plan_round_trip(&mut self.pathfinder, context, find_essential_goal))
            .or_else(|| self.plan_solution_step(context))
            .or_else(|| {
                let pushes = self.collect_pushes(context);
                plan_round_trip(&mut self.pathfinder, context, |visit| {
                    find_push_goal(context, visit, &pushes)
                })
            })
            .or_else(|| self.plan_random_walk(context, random))
            .or_else(|| self.pathfinder.find_nearest(context, no_limits, find_essential_goal));
        if plan.is_none() {
            self.failed_targets.clear();
        }
        plan
    }

    fn plan_scripted_objective(
        &mut self,
        context: &BotContext,
        perception: &Perception,
        random: &mut ChaCha8Rng,
    ) -> Option<Plan> {
        let (is_thorough, was_ready) =
            (self.play_style == PlayStyle::Thorough, self.script_follower.is_ready());
        if is_thorough && was_ready {
            self.pathfinder.refresh_mesh(context);
            if let Some(plan) = self.plan_level_clearing(context, perception) {
                return Some(plan);
            }
            self.script_follower.start_optional_route(context);
            if self.script_follower.is_between_optional_routes() {
                return None;
            }
        }
        let plan = self.script_follower.plan_step(context, &mut self.pathfinder, perception);
        // Clearing takes priority over the first step of a new route too.
        if is_thorough && !was_ready && plan.is_some() && self.script_follower.can_postpone_step() {
            return self.plan_scripted_objective(context, perception, random);
        }
        plan.or_else(|| {
            self.script_follower
                .has_lost_carrier(context)
                .then(|| self.plan_random_walk(context, random))?
        })
    }

    /// In thorough mode, plans a route to the nearest unexplored cell, pickup, enemy or push-wall
    /// from which the player can return or reach an exit.
    fn plan_level_clearing(
        &mut self,
        context: &BotContext,
        perception: &Perception,
    ) -> Option<Plan> {
        if self.play_style != PlayStyle::Thorough {
            return None;
        }
        let (pushes, targets) =
            (self.collect_pushes(context), perception.map_target_cells(context, |_| true));
        let is_finishing = self.script_follower.is_at_last_step();
        let find_goal = |visit: Visit| {
            let is_unexplored = !context.explored.contains(visit.cell);
            (targets
                .get(&visit.cell)
                .and_then(|&target| visit.to_goal(Objective::KillTarget(target))))
            .or_else(|| {
                visit.find_pickup_goal(context, |item, _| {
                    compute_item_value(context, item) >= TREASURE_VALUE
                        && !self.failed_targets.contains(&item)
                        && (is_finishing || !context.is_tagged(item))
                })
            })
            .or_else(|| find_push_goal(context, visit, &pushes))
            .or_else(|| visit.to_goal(Objective::Explore(visit.cell)).filter(|_| is_unexplored))
        };
        plan_round_trip(&mut self.pathfinder, context, find_goal)
            .or_else(|| {
                let is_exit = |visit: Visit| visit.portal == Some(Portal::Exit);
                plan_before_target(&mut self.pathfinder, context, is_exit, find_goal)
            })
            .or_else(|| self.plan_distant_kill(context))
    }

    /// Plans a route to a line of fire on an enemy that has left its last known cell, or whose cell
    /// is out of reach.
    fn plan_distant_kill(&mut self, context: &BotContext) -> Option<Plan> {
        let enemies = context.targets.iter().filter(|target| {
            target.components.contains::<Bounty>()
                && self.shot_attempt_counts.get(&target.entity) < Some(&MAX_DISTANT_SHOT_ATTEMPTS)
        });
        let enemies: Vec<Entity> =
            enemies.map(|target| target.entity).take(MAX_DISTANT_TARGET_COUNT).collect();
        enemies.first()?;
        let plan =
            self.pathfinder.find_nearest(context, (MoveSet::Reversible, u32::MAX), |visit| {
                enemies.iter().find_map(|&enemy| find_consumption_goal(context, visit, enemy))
            })?;
        if let Objective::ShootFromDistance(enemy) = plan.0 {
            *self.shot_attempt_counts.entry(enemy).or_default() += 1;
        }
        Some(plan)
    }

    /// Returns the checker's route, without the segments that the player has completed.
    fn iter_remaining_solution<'a>(
        &'a mut self,
        context: &'a BotContext,
        unpushed_walls: &'a BTreeMap<Cell, Entity>,
    ) -> impl Iterator<Item = &'a RouteSegment> {
        let solution = self.solution.get_or_insert_with(|| {
            checker::find_route(
                &context.stage.level,
                context.get_content(),
                context.stage.difficulty,
                None,
            )
        });
        solution.iter().filter(|segment| match &segment.goal {
            SegmentGoal::Key(name) => !context.avatar.player.keys.contains(name),
            SegmentGoal::Weapon => !context.is_armed(),
            SegmentGoal::Push(wall, _) => unpushed_walls.contains_key(wall),
            SegmentGoal::Exit => true,
            _ => false,
        })
    }

    /// Plans the next step of the checker's route, if it is a push or lies beyond a one-way edge.
    fn plan_solution_step(&mut self, context: &BotContext) -> Option<Plan> {
        let walls = map_unpushed_walls(context);
        let segment = self.iter_remaining_solution(context, &walls).next()?;
        let (goal, end_cell) = (segment.goal.clone(), Cell::at(segment.end));
        let no_limits = (MoveSet::All, u32::MAX);
        if let SegmentGoal::Push(home, heading) = goal {
            let wall = Some(walls[&home]).filter(|wall| !self.failed_targets.contains(wall))?;
            let pushes = BTreeMap::from([(home, (wall, Some(heading)))]);
            return (self.pathfinder)
                .find_nearest(context, no_limits, |visit| find_push_goal(context, visit, &pushes));
        }
        let find_goal =
            |visit: Visit| visit.to_goal(Objective::Travel).filter(|_| visit.cell == end_cell);
        match plan_round_trip(&mut self.pathfinder, context, find_goal) {
            Some(_) => None,
            None => self.pathfinder.find_nearest(context, no_limits, find_goal),
        }
    }

    /// Returns the walls that can be pushed now without departing from the checker's route.
    fn collect_pushes(&mut self, context: &BotContext) -> PushMap {
        let walls = map_unpushed_walls(context);
        let mut pushes: PushMap = walls.iter().map(|(&home, &wall)| (home, (wall, None))).collect();
        if !pushes.is_empty() {
            let mut is_next = true;
            for segment in self.iter_remaining_solution(context, &walls) {
                if let SegmentGoal::Push(home, heading) = segment.goal {
                    match std::mem::take(&mut is_next) {
                        true => pushes.insert(home, (walls[&home], Some(heading))),
                        false => pushes.remove(&home),
                    };
                }
            }
        }
        pushes.retain(|_, (wall, _)| !self.failed_targets.contains(wall));
        pushes
    }

    /// Plans a route to a random cell, if an actor that the bot has lost carries an essential item.
    fn plan_random_walk(&mut self, context: &BotContext, random: &mut ChaCha8Rng) -> Option<Plan> {
        context.targets.iter().find(|target| target.carries_essential(context))?;
        let (mut destination, mut visited_count) = (None, 0);
        self.pathfinder.find_nearest(context, (MoveSet::Reversible, u32::MAX), |visit| {
            visited_count += 1;
            if random.random_range(0..visited_count) == 0 {
                destination = visit.to_goal(Objective::Travel).or(destination);
            }
            None::<Goal>
        });
        self.plan_resumption(context, destination?)
    }
}

/// Maps a wall's cell to its entity and the heading in which it must be pushed, if there is one.
type PushMap = BTreeMap<Cell, (Entity, Option<Side>)>;

fn map_unpushed_walls(context: &BotContext) -> BTreeMap<Cell, Entity> {
    let unpushed = context.push_walls.iter().filter(|(_, wall)| wall.heading.is_none());
    unpushed.map(|(entity, wall)| (wall.home, entity)).collect()
}

fn find_push_goal(context: &BotContext, visit: Visit, pushes: &PushMap) -> Option<Goal> {
    pushes.first_key_value()?;
    Square { centre: visit.cell.centre(), half: 2.0 }.cells().find_map(|home| {
        let &(wall, required_heading) = pushes.get(&home)?;
        let can_push = |&heading: &Side| {
            required_heading.is_none_or(|required| required == heading)
                && context.map.can_push_into(home, home.step(heading))
        };
        let mut headings = Side::ALL.into_iter().filter(can_push);
        headings.find_map(|heading| visit.find_push_goal(context, wall, (home, heading)))
    })
}

/// Plans a route to the nearest goal from which the player can return to the current position.
fn plan_round_trip(
    pathfinder: &mut Pathfinder,
    context: &BotContext,
    find_goal: impl Fn(Visit) -> Option<Goal>,
) -> Option<Plan> {
    (pathfinder.find_nearest(context, (MoveSet::Reversible, u32::MAX), &find_goal)).or_else(|| {
        pathfinder.has_skipped_edges.then_some(())?;
        plan_before_target(pathfinder, context, |visit| visit.cost == 0, find_goal)
    })
}

/// Plans a route to the nearest goal from which a patch that satisfies `is_target` is reachable.
fn plan_before_target(
    pathfinder: &mut Pathfinder,
    context: &BotContext,
    is_target: impl Fn(Visit) -> bool,
    find_goal: impl Fn(Visit) -> Option<Goal>,
) -> Option<Plan> {
    let is_ancestor = pathfinder.find_ancestor_patches(context, is_target);
    pathfinder.find_nearest(context, (MoveSet::All, HAZARD_COST - 1), |visit| {
        is_ancestor[visit.patch].then(|| find_goal(visit))?
    })
}
