//! Converts an `Intent` into a [`Command`], limited to human turn rate and accuracy.

use bevy::prelude::*;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::{context::BotContext, weapon_selection::WeaponChoice};
use crate::{
    content::units::TICK_RATE,
    grid::{Angle, Pitch, Side},
    sim::{Command, Doing, Handling, PowerUps, ViewPitch},
};

/// Maximum turn rate, in degrees per tick.
const MAX_TURN_RATE: f32 = 360.0 / TICK_RATE as f32;
/// Maximum change in turn rate per tick.
const MAX_TURN_ACCELERATION: f32 = 0.7;
/// Proportional gains: the fraction of the remaining angle turned per tick, when aiming and when
/// walking.
const AIM_GAIN: f32 = 0.24;
const WALK_GAIN: f32 = 0.085;
/// Maximum aim error in degrees, and the ticks between resamples of the error.
const MAX_AIM_ERROR: f32 = 3.2;
const AIM_ERROR_INTERVAL_TICKS: u32 = 24;
/// Interpolation factor per tick from the current motion to the requested motion.
const MOTION_SMOOTHING: f32 = 0.22;

/// The bot's requested actions for one tick.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Intent {
    /// The movement vector in map space, of length at most 1.
    pub motion: Vec2,
    /// The point to turn towards.
    pub look_target: Option<Vec2>,
    /// Set when the bot should fire at `look_target`.
    pub shot: Option<ShotRequest>,
    pub interact: bool,
    pub reload: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct ShotRequest {
    pub weapon: WeaponChoice,
    /// `None` for a switch.
    pub target: Option<Entity>,
    /// The pitch at which the crosshair is on the target.
    pub pitch: Pitch,
    /// Half the target's width, in cells.
    pub radius: f32,
    /// Whether the target is in range and firing would be safe.
    pub can_fire: bool,
    /// Whether the target's shield would stop the shot.
    pub is_blocked: bool,
}

#[derive(Default)]
pub(super) struct InputController {
    motion: Vec2,
    /// The current turn rate, in degrees per tick.
    turn_rate: f32,
    /// The current aim error and the value that it is interpolating towards, in degrees.
    aim_error: f32,
    target_aim_error: f32,
}

impl InputController {
    pub fn build_command(
        &mut self,
        context: &BotContext,
        intent: Intent,
        random: &mut ChaCha8Rng,
    ) -> Command {
        if context.is_periodic_tick(AIM_ERROR_INTERVAL_TICKS) {
            self.target_aim_error = random.random_range(-MAX_AIM_ERROR..MAX_AIM_ERROR);
        }
        self.aim_error = self.aim_error.lerp(self.target_aim_error, 0.12);
        let aim_error =
            if intent.shot.is_some() && !context.is_crawling() { self.aim_error } else { 0.0 };
        let bearing =
            intent.look_target.map_or(0.0, |point| context.get_bearing_to(point) + aim_error);
        let (turn, motion) = match context.is_crawling() {
            true => compute_crawl_input(context, &intent, bearing),
            false => {
                let (turn, motion) = self.compute_walk_input(&intent, bearing);
                // Steering is tuned for walking speed, which a power-up must not exceed.
                (turn, motion / PowerUps::combine_factors(context.avatar.power_ups).speed.max(1.0))
            }
        };
        let turn = (turn * Angle::PER_DEGREE) as i16;
        let forward = context.avatar.pose.angle.direction();
        let local_motion =
            Vec2::new(forward.dot(motion), forward.perp_dot(motion)) * f32::from(Command::FULL);
        let mut command = Command {
            forward: local_motion.x.round() as i8,
            strafe: local_motion.y.round() as i8,
            turn,
            interact: intent.interact,
            reload: intent.reload,
            aim_assist: true,
            pitch: compute_pitch_input(context, &intent),
            vertical_aim_assist: true,
            ..default()
        };
        if let (Some(shot), Some(point), Some(arsenal)) =
            (intent.shot, intent.look_target, context.avatar.arsenal)
        {
            let tolerance = match context.is_crawling() {
                true => 45.5,
                false => {
                    1.0 + (shot.radius / point.distance(context.position)).to_degrees().min(30.0)
                }
            };
            command.fire = shot.weapon.is_held && shot.can_fire && bearing.abs() < tolerance;
            if !shot.weapon.is_held && arsenal.handling != Handling::Drawing {
                command.slot = shot.weapon.slot;
            }
        }
        command
    }

    fn compute_walk_input(&mut self, intent: &Intent, bearing: f32) -> (f32, Vec2) {
        let gain = if intent.shot.is_some() { AIM_GAIN } else { WALK_GAIN };
        // Limit the turn rate so that deceleration does not overshoot the target.
        let max_rate = MAX_TURN_RATE.min((1.6 * MAX_TURN_ACCELERATION * bearing.abs()).sqrt());
        let desired_rate = (bearing * gain).clamp(-max_rate, max_rate);
        self.turn_rate +=
            (desired_rate - self.turn_rate).clamp(-MAX_TURN_ACCELERATION, MAX_TURN_ACCELERATION);
        self.motion = self.motion.lerp(intent.motion, MOTION_SMOOTHING);
        // The simulation applies rotation before movement, so counter-rotate the motion vector.
        (self.turn_rate, Angle::from_degrees(-self.turn_rate).direction().rotate(self.motion))
    }
}

/// Returns the change of pitch towards the target of `intent`, or towards the horizon if it has none.
fn compute_pitch_input(context: &BotContext, intent: &Intent) -> i16 {
    let target_pitch = intent.shot.map_or(0, |shot| shot.pitch.0);
    let error = f32::from(target_pitch) - f32::from(ViewPitch::get_pitch(context.avatar.pitch).0);
    let max_change = MAX_TURN_RATE * Angle::PER_DEGREE;
    (error.abs() * AIM_GAIN).ceil().min(max_change).copysign(error) as i16
}

/// Returns the turn and motion for crawl mode. Requests a 90° turn only after the previous one
/// completes.
fn compute_crawl_input(context: &BotContext, intent: &Intent, bearing: f32) -> (f32, Vec2) {
    let pose = context.avatar.pose;
    let is_axis_aligned = Side::nearest(pose.angle).angle() == pose.angle;
    let is_still =
        pose.position == pose.cell().centre() || context.avatar.activity.doing != Doing::Walk;
    let must_turn = bearing.abs() > 45.4;
    let turn = if is_axis_aligned && must_turn { MAX_TURN_RATE.copysign(bearing) } else { 0.0 };
    // On a route, hold the input for continuous movement. In combat, wait for each step to
    // complete.
    let should_step = is_axis_aligned
        && (is_still || intent.shot.is_none())
        && !must_turn
        && intent.motion.length() > 0.1;
    (turn, Side::nearest(Angle::of(intent.motion)).direction() * f32::from(should_step))
}
