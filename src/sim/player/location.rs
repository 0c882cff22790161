//! Read access to the player's position in three dimensions.

use bevy::{ecs::system::SystemParam, prelude::*};

use crate::sim::{Body, BodyExtent, Id, Player, Pose, VerticalSpan};

/// The player's identity, pose and vertical extent.
#[derive(Clone, Copy, Debug)]
pub struct PlayerLocation {
    /// The player's entity.
    pub entity: Entity,
    /// The player's stable id.
    pub id: Id,
    /// The player's position and heading.
    pub pose: Pose,
    /// The vertical extent of the player's body.
    pub span: VerticalSpan,
}

impl PlayerLocation {
    /// Returns the position of the player's eye.
    #[inline]
    pub fn get_eye_position(&self) -> Vec3 {
        self.pose.position.extend(self.span.get_eye_height())
    }
}

type PlayerData = (Entity, &'static Id, &'static Pose, Option<BodyExtent>);

/// System parameter that locates the player. Other queries in the same system that write `Pose`,
/// `Body` or `Elevation` need `Without<Player>`.
#[derive(SystemParam)]
pub struct PlayerLocator<'w, 's>(Query<'w, 's, PlayerData, With<Player>>);

impl PlayerLocator<'_, '_> {
    /// Returns the player's location, or `None` if no level has started.
    pub fn get_location(&self) -> Option<PlayerLocation> {
        let (entity, &id, &pose, extent) = self.0.get_single().ok()?;
        let default_span = VerticalSpan { bottom: 0.0, top: Body::DEFAULT_HEIGHT };
        let span = extent.map_or(default_span, |extent| extent.get_span());
        Some(PlayerLocation { entity, id, pose, span })
    }
}
