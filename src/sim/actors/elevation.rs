//! The vertical position of actors: standing on floors, hanging from ceilings and falling.
#![allow(missing_docs, reason = "`QueryData` generates undocumented public fields")]

use bevy::{ecs::query::QueryData, prelude::*};
use serde::{Deserialize, Serialize};

use crate::{
    content::{Part, units::TICK_RATE},
    grid::{EYE_HEIGHT, HEIGHT_TOLERANCE, Heights, Square, Terrain},
    sim::{
        Body, Cheats, Died, Id, Map, Phase, Player, Pose, Projectile, SimApp, Sound, Stage,
        in_order,
    },
};

/// Maximum falling speed, in cells per second.
const TERMINAL_VELOCITY: f32 = 30.0;
/// Height of the frame in which a hanging actor's model is drawn, in cells.
const SPRITE_FRAME_HEIGHT: f32 = 1.0;

pub(super) fn plugin(app: &mut App) {
    app.register_state::<Elevation>("raykeep:body_elevation").register_part::<CeilingMount>();
    app.add_tick_event::<Landed>().add_rules(Phase::Begin, insert_missing_elevations);
    // This follows `Phase::Touch`, so that an actor is on its new floor on the tick of a teleport.
    app.add_rules(Phase::Shoot, update_elevations).add_rules(Phase::Aftermath, release_corpses);
}

/// An actor's vertical position. On a flat level only flying actors and pitched projectiles have
/// one, and its absence means height 0.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Elevation {
    /// The absolute height of the actor's origin, in cells. For a body, that is its bottom.
    pub height: f32,
    /// The upward velocity in cells per second while gravity acts, or `None` while the actor is
    /// supported. Set it to throw an actor upwards.
    pub velocity: Option<f32>,
    /// The distance by which the actor has lowered its top to take cover, in cells.
    pub crouch: f32,
}

impl Elevation {
    /// Returns the elevation of an actor that is supported at `height`.
    pub fn from_height(height: f32) -> Self {
        Self { height, ..default() }
    }

    /// Returns the absolute height at which the bottom of the actor's sprite is drawn.
    pub fn get_sprite_height(&self) -> f32 {
        self.height - self.crouch
    }

    pub(in crate::sim) fn is_valid(&self) -> bool {
        [self.height, self.velocity.unwrap_or(0.0), self.crouch].into_iter().all(f32::is_finite)
    }

    /// Applies one tick of `gravity` to a falling actor whose origin is confined to `range`.
    /// Returns the impact speed if it lands.
    fn apply_gravity(&mut self, gravity: f32, range: Heights) -> Option<f32> {
        let mut velocity = (self.velocity? - gravity / TICK_RATE as f32).max(-TERMINAL_VELOCITY);
        self.height += velocity / TICK_RATE as f32;
        if self.height > range.ceiling {
            (self.height, velocity) = (range.ceiling, velocity.min(0.0));
        }
        self.height = self.height.max(range.floor);
        let has_landed = self.height == range.floor && velocity <= 0.0;
        self.velocity = (!has_landed).then_some(velocity);
        has_landed.then_some(-velocity)
    }
}

/// Hangs the actor from the ceiling until it dies. Its body extends `body.height` downwards from
/// there. Under sky, the actor is placed as if the ceiling were one cell above the floor.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CeilingMount {}

impl Part for CeilingMount {
    const NAME: &'static str = "raykeep:ceiling_mount";
}

/// Sent when a falling body reaches the floor.
#[derive(Event, Clone, Copy, Debug)]
pub struct Landed {
    /// The entity that landed.
    pub entity: Entity,
    /// The impact speed, in cells per second.
    pub speed: f32,
}

/// The vertical interval that a body occupies, as absolute heights in cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VerticalSpan {
    /// The height of the body's bottom.
    pub bottom: f32,
    /// The height of the body's top.
    pub top: f32,
}

impl VerticalSpan {
    /// Returns whether this interval intersects `other`. Touching ends do not intersect.
    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        self.bottom < other.top && other.bottom < self.top
    }

    /// Returns the distance from `height` to this interval, or 0 if it is inside.
    pub fn get_distance(self, height: f32) -> f32 {
        (self.bottom - height).max(height - self.top).max(0.0)
    }

    /// Returns the height from which the body sees and shoots.
    #[inline]
    pub fn get_eye_height(self) -> f32 {
        self.bottom + ((self.top - self.bottom) * 2.0 / 3.0).min(EYE_HEIGHT)
    }

    /// Returns the heights at which to aim, best first: the point of the torso that is nearest to
    /// `preferred_height`, then the head, then the feet.
    pub fn get_aim_heights(self, preferred_height: f32) -> [f32; 3] {
        let interpolate = |fraction: f32| self.bottom + (self.top - self.bottom) * fraction;
        let torso = preferred_height.max(interpolate(0.3)).min(interpolate(0.7));
        [torso, interpolate(0.95), interpolate(0.05)]
    }
}

/// Query data for the vertical extent of an actor's body.
#[derive(QueryData)]
pub struct BodyExtent {
    pub body: &'static Body,
    pub elevation: Option<&'static Elevation>,
    pub is_hanging: Has<CeilingMount>,
}

impl BodyExtentItem<'_> {
    /// Returns the vertical interval that the body occupies.
    #[inline]
    pub fn get_span(&self) -> VerticalSpan {
        let Elevation { height, crouch, .. } = self.elevation.copied().unwrap_or_default();
        let bottom =
            if self.is_hanging { height + SPRITE_FRAME_HEIGHT - *self.body.height } else { height };
        VerticalSpan { bottom, top: bottom + (*self.body.height - crouch).max(0.0) }
    }

    /// Returns the position of the eye of the actor at `pose`.
    #[inline]
    pub fn get_eye_position(&self, pose: &Pose) -> Vec3 {
        pose.position.extend(self.get_span().get_eye_height())
    }
}

/// Returns the range of heights of the origin of an actor at `pose`.
#[inline]
fn get_origin_range(map: &Terrain, pose: &Pose, body: Option<&Body>) -> Heights {
    let clearance = map
        .get_clearance_under(Square { centre: pose.position, half: body.map_or(0.0, Body::half) });
    Heights { ceiling: clearance.ceiling - body.map_or(0.0, |body| *body.height), ..clearance }
}

/// Returns the elevation of an actor that is at rest at `pose`.
pub(crate) fn get_rest_elevation(
    map: &Terrain,
    pose: &Pose,
    body: Option<&Body>,
    is_hanging: bool,
) -> Elevation {
    let ceiling = map.get_clearance(pose.cell()).ceiling;
    if is_hanging && ceiling.is_finite() {
        return Elevation::from_height(ceiling - SPRITE_FRAME_HEIGHT);
    }
    let range = get_origin_range(map, pose, body);
    let hover_height = body.and_then(|body| body.hover).map_or(0.0, |height| *height);
    Elevation::from_height((range.floor + hover_height).min(range.ceiling).max(range.floor))
}

/// Returns the vertical interval that `body` occupies when it is at rest at `pose`.
pub(crate) fn compute_rest_span(
    map: &Terrain,
    pose: &Pose,
    body: &Body,
    is_hanging: bool,
) -> VerticalSpan {
    let elevation = get_rest_elevation(map, pose, Some(body), is_hanging);
    BodyExtentItem { body, elevation: Some(&elevation), is_hanging }.get_span()
}

/// Returns whether an actor with `body` needs an [`Elevation`] on `map`.
pub(super) fn needs_elevation(map: &Terrain, body: Option<&Body>) -> bool {
    map.has_heights()
        || body
            .is_some_and(|body| body.hover.is_some() || !Heights::FLAT.has_headroom(*body.height))
}

/// Handles a level that gains heights, and an actor that gains flight, during play.
fn insert_missing_elevations(
    mut commands: Commands,
    actors: Query<(Entity, &Pose, Option<&Body>), (With<Id>, Without<Elevation>)>,
    map: Res<Map>,
) {
    for (entity, ..) in actors.iter().filter(|(_, _, body)| needs_elevation(&map, *body)) {
        commands.entity(entity).insert(Elevation::default());
    }
}

type ElevatedActorData = (
    (&'static Id, Entity, &'static mut Pose, &'static mut Elevation),
    (Option<&'static Body>, Has<CeilingMount>, Has<Player>),
);

/// Applies gravity, and keeps every actor between its floor and its ceiling, whichever rule moved
/// the actor or the terrain.
fn update_elevations(
    mut actors: Query<ElevatedActorData, Without<Projectile>>,
    (map, stage, cheats): (Res<Map>, Res<Stage>, Res<Cheats>),
    (mut landed_events, mut sounds): (EventWriter<Landed>, EventWriter<Sound>),
) {
    let gravity = *stage.content.rules.gravity;
    let mut landings = Vec::new();
    for ((&id, entity, mut pose, mut elevation), (body, is_hanging, is_player)) in &mut actors {
        if is_hanging {
            elevation.set_if_neq(get_rest_elevation(&map, &pose, body, true));
            continue;
        }
        let mut range = get_origin_range(&map, &pose, body);
        if let Some(body) = body
            && range.floor > range.ceiling + HEIGHT_TOLERANCE
            && !(is_player && cheats.ghost)
        {
            let position = map.find_nearby_headroom(body.square(&pose), *body.height);
            pose.set_if_neq(Pose { position, ..*pose });
            range = get_origin_range(&map, &pose, Some(body));
        }
        let mut next = *elevation;
        if next.velocity.is_some() {
            let speed = next.apply_gravity(gravity, range).filter(|_| body.is_some());
            let sound_position = (!is_player).then_some(pose.position);
            landings.extend(speed.map(|speed| (id, Landed { entity, speed }, sound_position)));
        } else if body.is_some_and(|body| body.hover.is_some()) {
            next.height = next.height.min(range.ceiling).max(range.floor);
        } else {
            next.height = range.floor;
        }
        elevation.set_if_neq(next);
    }
    for (_, landed, sound_position) in in_order(landings, |row| &row.0) {
        landed_events.send(landed);
        sounds.send(Sound { name: "land".into(), from: sound_position });
    }
}

/// Lets corpses and debris fall: they no longer fly, hang, or rest on the edge of a ledge.
fn release_corpses(
    mut commands: Commands,
    mut deaths: EventReader<Died>,
    mut elevations: Query<&mut Elevation>,
) {
    for &Died(entity) in deaths.read() {
        if let Ok(mut elevation) = elevations.get_mut(entity) {
            elevation.velocity.get_or_insert(0.0);
            elevation.crouch = 0.0;
            commands.entity(entity).remove::<CeilingMount>();
        }
    }
}
