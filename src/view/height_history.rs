//! Smooths each actor's height over steps, and interpolates it between ticks.
//!
//! The simulation moves a body up or down a step within one tick. The view keeps the difference as
//! an offset, which a critically damped spring returns to zero.

use bevy::prelude::*;

use super::pose_history::MAX_INTERPOLATED_DISTANCE;
use crate::{
    content::units::TICK_RATE,
    session::AfterTick,
    sim::{Body, Elevation, Map, Pose, Projectile},
};

/// Angular frequency of the spring, in radians per second.
const SPRING_FREQUENCY: f32 = 20.0;
/// Maximum distance from a drawn height to the simulated one, in cells. It is less than the eye
/// height, so the eye stays above the floor.
const MAX_STEP_OFFSET: f32 = 0.4;
/// An offset below this, in cells, is rounded to zero.
const MIN_STEP_OFFSET: f32 = 1e-4;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(AfterTick, record_heights);
}

#[derive(Component)]
pub(super) struct HeightHistory {
    /// The simulated state after the latest tick.
    position: Vec2,
    elevation: Elevation,
    /// The drawn height at the previous tick.
    previous_height: f32,
    /// The drawn height minus the simulated height at the latest tick, and its rate of change.
    step_offset: f32,
    step_velocity: f32,
}

impl HeightHistory {
    fn new(position: Vec2, elevation: Elevation) -> Self {
        let previous_height = elevation.get_sprite_height();
        Self { position, elevation, previous_height, step_offset: 0.0, step_velocity: 0.0 }
    }

    /// Returns the drawn height of an actor at `fraction` of the way from the previous tick.
    pub fn interpolate_height(
        history: Option<&Self>,
        elevation: Option<&Elevation>,
        fraction: f32,
    ) -> f32 {
        let height = elevation.map_or(0.0, Elevation::get_sprite_height);
        match history.filter(|history| Some(&history.elevation) == elevation) {
            Some(history) => history.previous_height.lerp(height + history.step_offset, fraction),
            None => height,
        }
    }

    /// `floor_rise` is the part of the change in height that is due to a moving floor. It is `None`
    /// for an actor that does not climb steps.
    fn record_tick(&mut self, position: Vec2, elevation: Elevation, floor_rise: Option<f32>) {
        if position.distance_squared(self.position) >= MAX_INTERPOLATED_DISTANCE.powi(2) {
            *self = Self::new(position, elevation);
            return;
        }
        let (mut offset, velocity) = (self.step_offset, self.step_velocity);
        self.previous_height = self.elevation.get_sprite_height() + offset;
        if let Some(floor_rise) = floor_rise
            && self.elevation.velocity.is_none()
            && elevation.velocity.is_none()
        {
            offset -=
                elevation.get_sprite_height() - self.elevation.get_sprite_height() - floor_rise;
        }
        (self.position, self.elevation) = (position, elevation);
        if offset.abs() < MIN_STEP_OFFSET {
            (self.step_offset, self.step_velocity) = (0.0, 0.0);
            return;
        }
        let seconds = 1.0 / TICK_RATE as f32;
        let decay = (-SPRING_FREQUENCY * seconds).exp();
        let drift = (velocity + SPRING_FREQUENCY * offset) * seconds;
        self.step_offset = ((offset + drift) * decay).clamp(-MAX_STEP_OFFSET, MAX_STEP_OFFSET);
        self.step_velocity = (velocity - SPRING_FREQUENCY * drift) * decay;
    }
}

fn record_heights(
    mut commands: Commands,
    mut actors: Query<(
        Entity,
        &Pose,
        &Elevation,
        Option<&mut HeightHistory>,
        Option<&Body>,
        Has<Projectile>,
    )>,
    map: Res<Map>,
    mut heights_revision: Local<u64>,
) {
    let has_terrain_moved =
        std::mem::replace(&mut *heights_revision, map.get_heights_revision()) != *heights_revision;
    for (entity, pose, &elevation, history, body, is_projectile) in &mut actors {
        match history {
            Some(mut history) => {
                let get_floor_rise = |body: &Body| {
                    if !has_terrain_moved {
                        return 0.0;
                    }
                    let square = body.square(&Pose { position: history.position, ..*pose });
                    let rise = map.get_clearance_under(square).floor - history.elevation.height;
                    // A flying or fixed body climbs no steps, so all of its rise is continuous.
                    if body.hover.is_some() || body.fixed {
                        elevation.height - history.elevation.height
                    } else {
                        rise
                    }
                };
                let floor_rise = body.filter(|_| !is_projectile).map(get_floor_rise);
                history.record_tick(pose.position, elevation, floor_rise)
            }
            None => {
                _ = commands.entity(entity).insert(HeightHistory::new(pose.position, elevation))
            }
        }
    }
}
