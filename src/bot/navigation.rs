//! Plan execution: route following and obstacle handling.

use bevy::prelude::*;
use rand_chacha::ChaCha8Rng;

use super::{
    context::BotContext,
    input_controller::Intent,
    objective::{Goal, Objective, Plan},
    pathfinder::{MoveSet, STEP_COST, Visit},
    perception::Perception,
    pickup_value::{MAX_DETOUR_CELLS, is_treasure},
    planner::{Planner, PlayStyle},
    route::ARRIVAL_RADIUS,
    route_steering::{adjust_pickup_approach, steer_to_waypoint},
};
use crate::{
    checker::Activation,
    content::units::TICK_RATE,
    grid::{Cell, Side, Tile},
    navigation::get_push_aim,
};

/// Ticks between searches for a detour.
const REPLAN_INTERVAL_TICKS: u32 = 30;
/// Ticks without route progress after which the bot attacks a blocking actor.
const ATTACK_BLOCKER_DELAY_TICKS: u32 = 2 * TICK_RATE;
/// Ticks without route progress after which a waypoint that is too high causes replanning.
const FALL_DETECTION_TICKS: u32 = 3 * TICK_RATE;
/// Ticks without route progress after which the bot abandons its objective.
const STALL_TIMEOUT_TICKS: u32 = 6 * TICK_RATE;
/// Below this health fraction, the bot detours for pickups during combat, by up to
/// `MAX_COMBAT_DETOUR_CELLS`.
const LOW_HEALTH_FRACTION: f32 = 0.45;
const MAX_COMBAT_DETOUR_CELLS: u32 = 8;
/// Distance in cells from the planned position within which the bot turns to a wall or switch.
const PUSH_POSITION_TOLERANCE: f32 = 0.4;
/// Distance in cells moved in one tick above which the player has been teleported.
const MIN_TELEPORT_DISTANCE: f32 = 0.9;
/// Maximum angle in degrees between the heading and a switch at which the bot presses Use.
const USE_BEARING_TOLERANCE: f32 = 6.0;

pub(super) struct Navigator {
    planner: Planner,
    plan: Option<Plan>,
    /// The objective to resume after a detour or combat, and its destination.
    main_objective: Option<Goal>,
    is_detour: bool,
    /// The minimum remaining route length so far, and the ticks since it last decreased.
    min_waypoint_count: usize,
    stalled_ticks: u32,
    /// Whether the last planning attempt found no objective.
    is_idle: bool,
    last_position: Vec2,
}

impl Navigator {
    pub fn new(play_style: PlayStyle) -> Self {
        let planner = Planner::new(play_style);
        let (plan, main_objective) = (None, None);
        Self {
            planner,
            plan,
            main_objective,
            is_detour: false,
            min_waypoint_count: 0,
            stalled_ticks: 0,
            is_idle: false,
            last_position: Vec2::ZERO,
        }
    }

    /// Returns whether the bot has nothing to do and nothing to wait for.
    pub fn has_no_objective(&self, context: &BotContext) -> bool {
        self.is_idle && !self.planner.script_follower.is_waiting(context)
    }

    /// Returns the destination cell of the main objective.
    pub fn get_destination(&self) -> Option<Cell> {
        self.main_objective.map(|(_, destination)| Cell::at(destination))
    }

    /// Returns the intent for this tick, combining route following with `combat_intent`.
    pub fn compute_intent(
        &mut self,
        context: &BotContext,
        perception: &mut Perception,
        combat_intent: Option<Intent>,
        random: &mut ChaCha8Rng,
    ) -> Intent {
        if self.planner.script_follower.discard_completed_steps(context) {
            (self.plan, self.main_objective, self.is_idle) = (None, None, false);
        }
        let has_teleported = std::mem::replace(&mut self.last_position, context.position)
            .distance(context.position)
            > MIN_TELEPORT_DISTANCE;
        if has_teleported
            || self.plan.as_ref().is_some_and(|(planned, _)| planned.is_complete(context))
        {
            self.plan = None;
        }
        let Some(combat_intent) = combat_intent else {
            self.update_plan(context, perception, random);
            let mut intent = self.follow_plan(context, perception).unwrap_or_default();
            if context.is_approaching_blast(intent.motion) {
                intent.motion = Vec2::ZERO;
            }
            return Intent { reload: intent.shot.is_none() && context.should_reload(), ..intent };
        };
        let is_unarmed = combat_intent.shot.is_some_and(|shot| shot.weapon.is_range_limited);
        if context.is_crawling()
            || context.get_health_fraction() >= LOW_HEALTH_FRACTION && !is_unarmed
        {
            self.plan = None;
        } else if !self.is_short_detour() {
            let detour = context
                .is_periodic_tick(REPLAN_INTERVAL_TICKS)
                .then(|| self.planner.plan_detour(context, MAX_COMBAT_DETOUR_CELLS))
                .flatten();
            self.set_plan(detour, true);
        }
        match self.follow_plan(context, perception) {
            // Using a door or shooting an obstacle needs the look direction as well as the
            // movement.
            Some(planned) if planned.interact || planned.shot.is_some() => planned,
            Some(planned)
                if !perception
                    .is_in_melee_range(context, context.position + planned.motion * 0.7) =>
            {
                Intent { motion: planned.motion.normalize_or_zero(), ..combat_intent }
            }
            _ => combat_intent,
        }
    }

    fn is_short_detour(&self) -> bool {
        let is_near = |(_, route): &Plan| {
            route.count_remaining_waypoints() <= MAX_COMBAT_DETOUR_CELLS as usize
        };
        self.is_detour && self.plan.as_ref().is_some_and(is_near)
    }

    fn set_plan(&mut self, plan: Option<Plan>, is_detour: bool) {
        (self.plan, self.is_detour, self.min_waypoint_count, self.stalled_ticks) =
            (plan, is_detour, usize::MAX, 0);
    }

    fn update_plan(
        &mut self,
        context: &BotContext,
        perception: &Perception,
        random: &mut ChaCha8Rng,
    ) {
        let is_due =
            self.plan.is_none() && !self.is_idle || context.is_periodic_tick(REPLAN_INTERVAL_TICKS);
        // A lift or a timed door opens a route only briefly.
        if !is_due && !self.planner.script_follower.is_time_critical() {
            return;
        }
        if is_due
            && (self.plan.is_none() || !self.is_detour)
            && let Some(detour) = self.planner.plan_detour(context, MAX_DETOUR_CELLS)
        {
            self.set_plan(Some(detour), true);
        } else if self.plan.is_none() {
            // With triggers, the route to an interrupted objective may have become unsafe.
            let can_resume = context.get_script_state().is_none();
            let resumed = self
                .main_objective
                .filter(|(objective, _)| can_resume && !objective.is_complete(context));
            let plan = resumed
                .and_then(|goal| self.planner.plan_resumption(context, goal))
                .or_else(|| self.planner.plan_main_objective(context, perception, random));
            self.main_objective =
                plan.as_ref().map(|(objective, route)| (*objective, route.get_destination()));
            self.set_plan(plan, false);
        }
        self.is_idle = self.plan.is_none();
    }

    fn follow_plan(&mut self, context: &BotContext, perception: &mut Perception) -> Option<Intent> {
        let (objective, route) = self.plan.as_mut()?;
        let objective = *objective;
        if let Objective::CollectPickup(item) = objective {
            self.planner.treasure_ticks += u32::from(is_treasure(context, item));
        }
        route.advance_waypoint(context);
        // A fall, such as from a blast, leaves the current waypoint out of reach.
        let rise = context.map.get_floor_height(Cell::at(route.get_waypoint(0)))
            - context.avatar.extent.get_span().bottom;
        let has_fallen =
            self.stalled_ticks > FALL_DETECTION_TICKS && rise > context.agent.mobility.step_height;
        if has_fallen || route.is_off_route(context) {
            self.plan = None;
            return None;
        }
        self.stalled_ticks = if route.count_remaining_waypoints() < self.min_waypoint_count {
            0
        } else {
            self.stalled_ticks + 1
        };
        self.min_waypoint_count = self.min_waypoint_count.min(route.count_remaining_waypoints());
        let is_complete = route.is_finished(context)
            && !matches!(
                objective,
                Objective::PushWall(..) | Objective::Activate(_) | Objective::ShootFromDistance(_)
            );
        if is_complete || self.stalled_ticks > STALL_TIMEOUT_TICKS {
            self.planner.abandon_objective(context, objective, perception);
            self.main_objective =
                self.main_objective.filter(|main_objective| main_objective.0 != objective);
            self.plan = None;
            return None;
        }
        match objective {
            Objective::PushWall(wall, heading) if route.count_remaining_waypoints() == 1 => {
                let (_, wall) = context.push_walls.get(wall).ok()?;
                let offset = route.get_destination() - context.position;
                if offset.length() < PUSH_POSITION_TOLERANCE || wall.heading.is_some() {
                    let aim = get_push_aim(wall.home, heading, context.position);
                    let interact = wall.heading.is_none()
                        && context.find_use_target().is_some_and(|used| {
                            (used.cell, used.face) == (wall.home, heading.opposite())
                        });
                    let motion = if context.is_crawling() {
                        Vec2::ZERO
                    } else {
                        offset.clamp_length_max(0.3)
                    };
                    return Some(Intent { motion, look_target: Some(aim), interact, ..default() });
                }
            }
            Objective::Activate(activation)
                if route.count_remaining_waypoints() == 1
                    && route.get_destination().distance(context.position)
                        < PUSH_POSITION_TOLERANCE =>
            {
                let offset = route.get_destination() - context.position;
                let motion = if context.is_crawling() { Vec2::ZERO } else { offset };
                return match activation {
                    Activation::Use(aim) => {
                        let interact = context.get_bearing_to(aim).abs() < USE_BEARING_TOLERANCE;
                        Some(Intent { motion, look_target: Some(aim), interact, ..default() })
                    }
                    Activation::Shoot(aim) => {
                        Some(Intent { motion, ..context.plan_point_shot(aim)? })
                    }
                    Activation::Arrive => None,
                };
            }
            Objective::ShootFromDistance(entity) if route.is_finished(context) => {
                let target = context.targets.get(entity).ok()?;
                let Some(aim) = context.find_aim_point(context.position, &target) else {
                    (self.plan, self.main_objective) = (None, None);
                    return None;
                };
                let mut intent = context.plan_attack(&target)?;
                // The preferred weapon for a prop is a melee one, which may be out of range here.
                let weapon = intent.shot?.weapon;
                if weapon.is_range_limited
                    && target.pose.position.distance(context.position) >= weapon.range
                {
                    intent = context.plan_point_shot(aim).unwrap_or(intent);
                }
                intent.shot.as_mut()?.can_fire = true;
                return Some(intent);
            }
            _ => {}
        }
        let (goal, next_waypoint) = (route.get_waypoint(0), route.get_waypoint(1));
        let probe_position = context.position + (goal - context.position).clamp_length_max(0.6);
        let blocking_actor = (self.stalled_ticks > ATTACK_BLOCKER_DELAY_TICKS).then(|| {
            context.find_obstacle(context.get_bounds_at(probe_position, 0.2), |candidate| {
                context.targets.contains(candidate.entity)
            })
        });
        let mut intent = steer_to_waypoint(context, goal, next_waypoint);
        if matches!(objective, Objective::CollectPickup(_))
            && route.count_remaining_waypoints() == 1
        {
            intent = adjust_pickup_approach(context, goal, intent);
        }
        let blocker = route.find_obstacle(context).or(blocking_actor.flatten());
        if let Some(blocker) = blocker.and_then(|candidate| context.targets.get(candidate).ok())
            && context.find_aim_point(context.position, &blocker).is_some()
            && let Some(attack) = context.plan_attack(&blocker)
        {
            let can_fire = attack.shot.is_some_and(|shot| shot.can_fire);
            if !can_fire
                && context.explosives.contains(blocker.entity)
                && objective != Objective::ShootFromDistance(blocker.entity)
            {
                self.plan_safe_shot(context, blocker.entity);
            }
            intent = Intent { motion: if can_fire { Vec2::ZERO } else { intent.motion }, ..attack };
        }
        Some(intent)
    }

    /// Plans a route to a cell from which `explosive_entity` can be shot safely, or else to the
    /// farthest cell with a line of fire.
    fn plan_safe_shot(&mut self, context: &BotContext, explosive_entity: Entity) {
        let Ok((_, pose, explosive)) = context.explosives.get(explosive_entity) else { return };
        let (centre, pathfinder) = (pose.position, &mut self.planner.pathfinder);
        let Ok(target) = context.targets.get(explosive_entity) else { return };
        let find_firing_goal = |visit: Visit| {
            let position = visit.get_waypoint();
            let has_line_of_fire = position == visit.cell.centre()
                && !visit.mesh.get_patches()[visit.patch].is_obstructed
                && context.map.tile(visit.cell) == Tile::Open
                // The bot stops anywhere within `ARRIVAL_RADIUS`, so a grazing line is not enough.
                && Side::ALL.into_iter().all(|side| {
                    context.find_aim_point(position + side.direction() * ARRIVAL_RADIUS, &target).is_some()
                })
                && (!context.is_crawling() || (position - centre).abs().min_element() < 0.2);
            visit
                .to_goal(Objective::ShootFromDistance(explosive_entity))
                .filter(|_| has_line_of_fire)
        };
        let mut farthest: Option<Goal> = None;
        pathfinder.refresh_mesh(context);
        let safe_plan =
            pathfinder.find_nearest(context, (MoveSet::Reversible, 20 * STEP_COST), |visit| {
                let goal = find_firing_goal(visit)?;
                if farthest
                    .is_none_or(|farthest| goal.1.distance(centre) > farthest.1.distance(centre))
                {
                    farthest = Some(goal);
                }
                (!context.is_hit_by_blast(centre, *explosive.radius + 0.2, goal.1)).then_some(goal)
            });
        let plan = safe_plan.or_else(|| self.planner.plan_resumption(context, farthest?));
        self.set_plan(plan, true);
    }
}
