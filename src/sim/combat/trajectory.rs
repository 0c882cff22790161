//! Launching projectiles, and aiming those that arc.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    content::{Actor, Part},
    diagnostic::InRange,
    grid::{Angle, EYE_HEIGHT, Pitch, Square},
    sim::{Crowd, Elevation, Id, Map, Pose, Projectile, SimApp, spawn_actor},
};

pub(super) fn plugin(app: &mut App) {
    app.register_part::<ProjectileArc>()
        .register_state::<ProjectilePitch>("raykeep:projectile_pitch");
}

/// Makes a [`Projectile`] fall in flight. Enemies aim it above the player to compensate.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProjectileArc {
    /// The downward acceleration, in cells per second squared.
    pub gravity: InRange<f32, 0, 200>,
}

impl Default for ProjectileArc {
    fn default() -> Self {
        Self { gravity: InRange(4.0) }
    }
}

impl Part for ProjectileArc {
    const NAME: &'static str = "raykeep:projectile_arc";
}

/// The pitch at which a projectile was launched. It is absent for a level launch.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProjectilePitch(pub Pitch);

/// The initial position and direction of a projectile.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trajectory {
    /// The position of the projectile's centre, with an absolute height in z.
    pub origin: Vec3,
    /// The horizontal direction.
    pub heading: Angle,
    /// The vertical direction.
    pub pitch: Pitch,
}

/// Spawns the actor `name` at `aim`, as a projectile that will not hit its `owner`. It is launched
/// level, from the eye height of `owner` if that is nearby, and otherwise from that of the floor.
#[doc(alias = "spawn_projectile")]
pub fn launch(commands: &mut Commands, name: &str, aim: Pose, owner: Id) {
    let name = name.to_owned();
    commands.add(move |world: &mut World| {
        let nearby_bodies =
            world.resource::<Crowd>().within(Square { centre: aim.position, half: 1.0 });
        let height = match nearby_bodies.iter().find(|body| body.id == owner) {
            Some(body) => body.span.get_eye_height(),
            None => world.resource::<Map>().get_floor_height(aim.cell()) + EYE_HEIGHT,
        };
        let trajectory = Trajectory {
            origin: aim.position.extend(height),
            heading: aim.angle,
            pitch: default(),
        };
        spawn_projectile(world, &name, trajectory, owner);
    });
}

/// Spawns the actor `name` on `trajectory`, as a projectile that will not hit its `owner`.
pub fn launch_along(commands: &mut Commands, name: &str, trajectory: Trajectory, owner: Id) {
    let name = name.to_owned();
    commands.add(move |world: &mut World| spawn_projectile(world, &name, trajectory, owner));
}

fn spawn_projectile(world: &mut World, name: &str, trajectory: Trajectory, owner: Id) {
    let Trajectory { origin, heading, pitch } = trajectory;
    let pose = Pose { position: origin.truncate(), angle: heading };
    let Some(mut spawned) = spawn_actor(world, name, pose) else { return };
    let Some(mut projectile) = spawned.get_mut::<Projectile>() else { return };
    projectile.owner = Some(owner);
    if pitch != Pitch::default() {
        spawned.insert(ProjectilePitch(pitch));
    }
    if pitch != Pitch::default() || origin.z != EYE_HEIGHT || spawned.contains::<Elevation>() {
        spawned.insert(Elevation::from_height(origin.z - EYE_HEIGHT));
    }
}

/// Returns the pitch at which the actor `projectile`, or a straight shot if it is `None`, passes
/// through the point at `offset` from its origin. An arc takes the lower of its two solutions, or
/// the pitch of maximum range if the point is too far.
pub fn compute_launch_pitch(projectile: Option<&Actor>, offset: Vec3) -> Pitch {
    let (distance, rise) = (offset.truncate().length(), offset.z);
    let ballistics = projectile.and_then(|actor| {
        Some((*actor.get::<Projectile>()?.speed, *actor.get::<ProjectileArc>()?.gravity))
    });
    let direction = match ballistics {
        Some((speed, gravity)) if gravity > 0.0 && distance > 0.0 => {
            let speed_squared = speed * speed;
            let drop_term = gravity * distance * distance + 2.0 * rise * speed_squared;
            let discriminant = speed_squared * speed_squared - gravity * drop_term;
            if discriminant < 0.0 {
                Vec2::new(distance, rise + offset.length())
            } else {
                // This form of the smaller root avoids cancellation when `gravity` is small.
                Vec2::new(distance * (speed_squared + discriminant.sqrt()), drop_term)
            }
        }
        _ => Vec2::new(distance, rise),
    };
    Pitch(Angle::of(direction).0 as i16)
}
