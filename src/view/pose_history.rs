//! Stores each actor's previous pose, for interpolation between ticks.

use bevy::prelude::*;

use crate::{
    session::AfterTick,
    sim::{Hurt, Pose, Tick},
};

/// Movement of more cells than this in one tick is a teleport, and is not interpolated.
pub(super) const MAX_INTERPOLATED_DISTANCE: f32 = 0.9;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(AfterTick, (record_poses, record_hurt_ticks).chain());
}

#[derive(Component)]
pub(super) struct PoseHistory {
    previous: Pose,
    latest: Pose,
    pub last_hurt_tick: Option<Tick>,
}

impl PoseHistory {
    /// Interpolates from the previous tick's pose to `pose` by `fraction`.
    pub fn interpolate_pose(history: Option<&Self>, pose: &Pose, fraction: f32) -> Pose {
        let Some(&Self { previous, .. }) = history.filter(|history| history.latest == *pose) else {
            return *pose;
        };
        let turn = f32::from(previous.angle.turn_to(pose.angle)) * fraction;
        Pose {
            position: previous.position.lerp(pose.position, fraction),
            angle: previous.angle.turned(turn as i16),
        }
    }
}

fn record_poses(
    mut commands: Commands,
    mut actors: Query<(Entity, &Pose, Option<&mut PoseHistory>)>,
) {
    for (entity, &pose, history) in &mut actors {
        let Some(mut history) = history else {
            commands.entity(entity).insert(PoseHistory {
                previous: pose,
                latest: pose,
                last_hurt_tick: None,
            });
            continue;
        };
        let is_continuous = history.latest.position.distance_squared(pose.position)
            < MAX_INTERPOLATED_DISTANCE * MAX_INTERPOLATED_DISTANCE;
        history.previous = if is_continuous { history.latest } else { pose };
        history.latest = pose;
    }
}

fn record_hurt_ticks(
    mut hurt_events: EventReader<Hurt>,
    mut histories: Query<&mut PoseHistory>,
    now: Res<Tick>,
) {
    for hurt_event in hurt_events.read() {
        if let Ok(mut history) = histories.get_mut(hurt_event.target) {
            history.last_hurt_tick = Some(*now);
        }
    }
}
