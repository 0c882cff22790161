//! Collision bodies: axis-aligned boxes that slide along walls and block each other. The player has
//! one too.
#![allow(missing_docs, reason = "`QueryData` generates undocumented public fields")]

use bevy::{ecs::query::QueryData, prelude::*};
use serde::{Deserialize, Serialize};

use crate::{
    content::{
        Part, Rules,
        units::{Fraction, Speed},
    },
    diagnostic::InRange,
    grid::{Angle, Mobility, Square},
    sim::{Activity, Id, Pose, SimApp},
};

pub(super) fn plugin(app: &mut App) {
    app.register_part::<Body>();
}

/// An axis-aligned collision box. It is removed on death.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[doc(alias = "collider")]
pub struct Body {
    /// The box width, in cells.
    pub size: Fraction,
    /// Whether the body blocks other bodies.
    pub solid: bool,
    /// Whether the body is static. Static bodies never move, and pathfinding avoids them.
    pub fixed: bool,
    /// Consecutive ticks for which movement has been blocked.
    pub stuck: u32,
    /// The displacement requested for this tick, in cells.
    #[serde(skip)]
    pub step: Vec2,
    /// The box height, which is the headroom that the body needs, in cells.
    #[serde(skip_serializing_if = "is_default_height")]
    pub height: InRange<f32, 0, 32>,
    /// If set, the body flies, at this height above the floor, in cells.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hover: Option<InRange<f32, 0, 32>>,
}

impl Default for Body {
    fn default() -> Self {
        Self {
            size: InRange(0.5),
            solid: true,
            fixed: false,
            stuck: 0,
            step: Vec2::ZERO,
            height: InRange(Self::DEFAULT_HEIGHT),
            hover: None,
        }
    }
}

fn is_default_height(height: &InRange<f32, 0, 32>) -> bool {
    **height == Body::DEFAULT_HEIGHT
}

impl Part for Body {
    const NAME: &'static str = "body";
}

impl Body {
    /// Maximum box width in cells, so that every body fits through a door.
    pub(super) const MAX_WIDTH: f32 = 0.9;
    /// The value of `height` if a definition omits it.
    pub const DEFAULT_HEIGHT: f32 = 0.75;

    /// Returns the parameters of [`Terrain::can_traverse`](crate::grid::Terrain::can_traverse) for
    /// this body.
    pub fn get_mobility(&self, rules: &Rules) -> Mobility {
        let step_height = if self.hover.is_some() { f32::INFINITY } else { *rules.step_height };
        Mobility { height: *self.height, step_height }
    }

    /// Returns the half-width of the box, in cells.
    #[doc(alias = "half_width")]
    pub fn half(&self) -> f32 {
        self.size.clamp(0.05, Self::MAX_WIDTH) / 2.0
    }

    /// Returns the bounding box at `pose`.
    #[doc(alias = "bounding_box")]
    pub fn square(&self, pose: &Pose) -> Square {
        Square { centre: pose.position, half: self.half() }
    }
}

/// Query data for steering a living actor.
#[derive(QueryData)]
#[query_data(mutable)]
pub struct Mover {
    pub id: &'static Id,
    pub pose: &'static mut Pose,
    pub body: &'static mut Body,
    pub activity: &'static Activity,
}

impl MoverItem<'_> {
    /// Faces `direction` and requests a step at `speed` for this tick. Does nothing if
    /// [`Activity::is_busy`].
    pub fn walk(&mut self, direction: Vec2, speed: Speed) {
        if !self.activity.is_busy() {
            self.face(direction);
            self.body.step = direction.normalize_or_zero() * speed.per_tick();
        }
    }

    /// Rotates the actor to face `direction`, unless it is zero.
    pub fn face(&mut self, direction: Vec2) {
        if direction != Vec2::ZERO {
            let rotated_pose = Pose { angle: Angle::of(direction), ..*self.pose };
            self.pose.set_if_neq(rotated_pose);
        }
    }

    /// Cancels the step requested for this tick.
    pub fn halt(&mut self) {
        self.body.bypass_change_detection().step = Vec2::ZERO;
    }
}
