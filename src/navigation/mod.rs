//! The positions that the player can occupy and the moves between them. The checker and the bot
//! share this model, and it applies the movement code's own collision and height tests.

mod interaction;
mod mesh;
mod subdivision;

use glam::Vec2;
pub(crate) use interaction::get_push_aim;
pub(crate) use mesh::{Link, NavMesh, PatchIndex};

use crate::{
    content::Rules,
    grid::{Mobility, Square},
    sim::{
        Body, VerticalSpan,
        roles::{self, ComponentSet},
    },
};

/// The movement properties of the player.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Agent {
    /// Half of the body's width, in cells.
    pub half_width: f32,
    pub mobility: Mobility,
    /// Whether other bodies block the agent.
    pub is_solid: bool,
    /// Whether the agent moves only between the centres of adjacent cells.
    pub is_crawling: bool,
}

impl Agent {
    pub fn new(body: &Body, rules: &Rules, is_crawling: bool) -> Self {
        let mobility = body.get_mobility(rules);
        Self { half_width: body.half(), mobility, is_solid: body.solid, is_crawling }
    }

    /// Returns the agent's bounding box at `centre`.
    pub fn get_bounds_at(&self, centre: Vec2) -> Square {
        Square { centre, half: self.half_width }
    }
}

/// A solid body that never moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Obstacle {
    pub bounds: Square,
    pub span: VerticalSpan,
    pub is_destructible: bool,
    /// The index of the spawn, if triggers can add the obstacle or take it away.
    pub scripted_spawn: Option<usize>,
}

impl Obstacle {
    /// Returns the obstacle that `actor` forms at `position` and `span`, or
    /// `None` if it is not solid or can move.
    pub fn from_actor(
        actor: &impl ComponentSet,
        position: Vec2,
        span: VerticalSpan,
    ) -> Option<Self> {
        let body = actor.get_part::<Body>().filter(|_| roles::is_obstacle(actor))?;
        Some(Self {
            bounds: Square { centre: position, half: body.half() },
            span,
            is_destructible: roles::is_destructible(actor),
            scripted_spawn: None,
        })
    }
}
