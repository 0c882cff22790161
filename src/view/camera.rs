//! Computes the camera: pose interpolation, pending mouse input, view bob, screen shake and the
//! dip on landing.

use std::f32::consts::TAU;

use bevy::prelude::*;

use super::{
    Lens, Moment, Prepare, height_history::HeightHistory, interpolated_level::InterpolatedLevel,
    pose_history::PoseHistory,
};
use crate::{
    grid::{EYE_HEIGHT, Pitch},
    raycast::Camera,
    session::{AfterTick, Mode, PendingInput, Pilot},
    sim::{
        Activity, Blast, BodyExtent, Doing, Elevation, Hurt, Landed, Outcome, Player, Pose, Stage,
        Tick, ViewPitch, Walk,
    },
    store::Settings,
};

/// Distance walked per bob cycle, in cells.
const BOB_PERIOD_CELLS: f32 = 2.2;
/// Maximum horizon offsets, as fractions of the view height.
const BOB_AMPLITUDE: f32 = 0.008;
const SHAKE_AMPLITUDE: f32 = 0.035;
const DEATH_HORIZON_OFFSET: f32 = 0.22;
/// Depth of the dip on landing, in cells per unit of impact speed, and its maximum.
const DIP_DEPTH_PER_SPEED: f32 = 0.025;
const MAX_DIP_DEPTH: f32 = 0.25;
/// Time from the landing to the lowest point of the dip, in seconds.
const DIP_PEAK_SECONDS: f32 = 0.08;
/// Duration of the dip, as a multiple of `DIP_PEAK_SECONDS`.
const DIP_DURATION: f32 = 12.0;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<HorizonOffset>().init_resource::<Sway>().init_resource::<CameraMotion>();
    app.init_resource::<EyeHeight>();
    app.add_systems(AfterTick, update_camera_motion).add_systems(
        Prepare,
        reset_camera_motion.run_if(resource_changed::<Stage>).before(update_camera),
    );
}

/// Walking bob of the view and the weapon in this frame: x from -1 to 1 sideways, and y from 0 to 1
/// downwards. It is zero while the player is stationary.
#[derive(Resource, Clone, Copy, Debug, Default, Deref)]
#[doc(alias = "ViewBob")]
pub struct Sway(Vec2);

/// The absolute height of the camera in this frame, in cells. It is reset before each run of
/// [`Compose`](super::Compose), and is drawn between the floor and ceiling of the camera's cell.
#[derive(Resource, Clone, Copy, Debug, PartialEq)]
pub struct EyeHeight(pub f32);

impl Default for EyeHeight {
    fn default() -> Self {
        Self(EYE_HEIGHT)
    }
}

/// The part of the horizon offset caused by pitch, bob, shake and the death animation. The
/// crosshair ignores it.
#[derive(Resource, Default)]
pub(crate) struct HorizonOffset(pub f32);

/// Pitch, bob and shake state at the previous and the latest tick.
#[derive(Resource, Default)]
pub(super) struct CameraMotion([MotionSample; 2]);

impl CameraMotion {
    /// Interpolates from the previous tick's pitch to `pitch` by `fraction`.
    fn interpolate_pitch(&self, pitch: Pitch, fraction: f32) -> Pitch {
        match self.0 {
            [previous @ MotionSample { position: Some(_), .. }, latest]
                if latest.pitch == pitch =>
            {
                Pitch(f32::from(previous.pitch.0).lerp(f32::from(pitch.0), fraction) as i16)
            }
            _ => pitch,
        }
    }
}

#[derive(Clone, Copy, Default)]
struct MotionSample {
    pitch: Pitch,
    position: Option<Vec2>,
    distance_walked: f32,
    bob_weight: f32,
    shake_strength: f32,
    /// The tick and impact speed of the last landing.
    landing: Option<(Tick, f32)>,
}

fn reset_camera_motion(mut camera_motion: ResMut<CameraMotion>) {
    *camera_motion = CameraMotion::default();
}

fn update_camera_motion(
    mut camera_motion: ResMut<CameraMotion>,
    player: Query<(Entity, &Pose, Option<&ViewPitch>), With<Player>>,
    (mut hurt_events, mut blasts): (EventReader<Hurt>, EventReader<Blast>),
    (mut landed_events, now): (EventReader<Landed>, Res<Tick>),
) {
    let Ok((entity, pose, pitch)) = player.get_single() else { return };
    let previous = camera_motion.0[1];
    let step_distance = previous
        .position
        .map_or(0.0, |previous_position| previous_position.distance(pose.position))
        .min(0.1);
    let damage_shake = hurt_events
        .read()
        .filter(|hurt_event| hurt_event.target == entity)
        .map(|hurt_event| 0.3 + hurt_event.amount as f32 / 40.0);
    let blast_shake = blasts
        .read()
        .map(|blast| 1.0 - blast.centre.distance(pose.position) / (blast.radius * 4.0));
    let landing = landed_events.read().filter(|landed| landed.entity == entity).last();
    let next = MotionSample {
        pitch: ViewPitch::get_pitch(pitch),
        landing: landing.map(|landed| (*now, landed.speed)).or(previous.landing),
        position: Some(pose.position),
        distance_walked: previous.distance_walked + step_distance,
        bob_weight: (previous.bob_weight + if step_distance > 0.005 { 0.12 } else { -0.12 })
            .clamp(0.0, 1.0),
        shake_strength: damage_shake
            .chain(blast_shake)
            .fold((previous.shake_strength - 0.05).max(0.0), f32::max)
            .min(1.0),
    };
    camera_motion.0 = [previous, next];
}

/// Returns how far the eye is lowered `seconds` after a landing at `speed`, in cells. It is the
/// impulse response of a critically damped spring.
fn compute_dip(seconds: f32, speed: f32) -> f32 {
    let time = seconds / DIP_PEAK_SECONDS;
    let depth = (speed * DIP_DEPTH_PER_SPEED).min(MAX_DIP_DEPTH);
    if time < DIP_DURATION { depth * time * (1.0 - time).exp() } else { 0.0 }
}

type PlayerViewData = (
    (&'static Pose, Option<&'static PoseHistory>, Option<&'static ViewPitch>),
    (Option<&'static Elevation>, Option<&'static HeightHistory>, Option<BodyExtent>),
    (&'static Activity, Has<Walk>),
);

pub(super) fn update_camera(
    mut eye_height: ResMut<EyeHeight>,
    (mut lens, mut sway, mut horizon_offset): (ResMut<Lens>, ResMut<Sway>, ResMut<HorizonOffset>),
    player: Query<PlayerViewData, With<Player>>,
    (moment, camera_motion, interpolated_level, settings): (
        Res<Moment>,
        Res<CameraMotion>,
        Res<InterpolatedLevel>,
        Res<Settings>,
    ),
    (pending_input, mode, outcome, pilot): (
        Res<PendingInput>,
        Res<Mode>,
        Res<Outcome>,
        Option<Res<Pilot>>,
    ),
) {
    let Ok((
        (pose, pose_history, pitch),
        (elevation, height_history, body),
        (activity, turns_freely),
    )) = player.get_single()
    else {
        return;
    };
    let mut camera_pose = PoseHistory::interpolate_pose(pose_history, pose, moment.fraction);
    let (latest_pitch, latest_eye_height) =
        (ViewPitch::get_pitch(pitch), body.map(|body| body.get_span().get_eye_height()));
    let mut pitch = camera_motion.interpolate_pitch(latest_pitch, moment.fraction);
    // Applies pending mouse input now, to avoid one tick of latency.
    if turns_freely && pilot.is_none() && *mode != Mode::Title && *outcome == Outcome::Playing {
        camera_pose.angle = pose.angle.turned(pending_input.turn_delta as i64 as i16);
        pitch = match pending_input.pitch_delta as i16 {
            0 => latest_pitch,
            delta => latest_pitch.add_clamped(delta),
        };
    }

    let [previous, current] = camera_motion.0;
    let interpolate =
        |value: fn(MotionSample) -> f32| value(previous).lerp(value(current), moment.fraction);
    let phase = interpolate(|sample| sample.distance_walked) / BOB_PERIOD_CELLS * TAU;
    sway.0 = Vec2::new(phase.sin(), phase.sin().powi(2))
        * interpolate(|sample| sample.bob_weight)
        * *settings.bob;
    let shake = interpolate(|sample| sample.shake_strength).powi(2)
        * (moment.seconds * 70.0).sin()
        * *settings.shake;
    let death_progress = if activity.doing == Doing::Die {
        (moment.since(activity.since) * 1.5).min(1.0)
    } else {
        0.0
    };

    let latest_height = elevation.map_or(0.0, Elevation::get_sprite_height);
    let height_offset =
        HeightHistory::interpolate_height(height_history, elevation, moment.fraction)
            - latest_height;
    let dip = current.landing.map_or(0.0, |(tick, speed)| compute_dip(moment.since(tick), speed));
    eye_height.0 = latest_eye_height.unwrap_or(latest_height + EYE_HEIGHT) + height_offset
        - dip * *settings.bob;

    let mut camera = Camera {
        field_of_view: *settings.field_of_view,
        ..Camera::new(camera_pose.position, camera_pose.angle.direction())
    };
    horizon_offset.0 = sway.y * BOB_AMPLITUDE + shake * SHAKE_AMPLITUDE
        - death_progress * death_progress * DEATH_HORIZON_OFFSET
        + camera.compute_horizon_offset(pitch);
    camera.horizon = horizon_offset.0;
    *lens = Lens { camera, atmosphere: interpolated_level.atmosphere, ..default() };
}
