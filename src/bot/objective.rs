//! The goals that the bot pursues, and the positions at which it fulfils them.

use bevy::prelude::*;

use super::{
    context::BotContext, pathfinder::Visit, pickup_value::compute_item_value, route::Route,
};
use crate::{
    checker::Activation,
    grid::{Cell, Side},
    sim::Pickup,
};

/// The goal of a route.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Objective {
    ReachExit,
    CollectPickup(Entity),
    /// Move to this entity's last known cell and kill it.
    KillTarget(Entity),
    /// Push this wall in this direction.
    PushWall(Entity, Side),
    Explore(Cell),
    /// Move to the route's destination, to search for an actor or to pass a one-way drop.
    Travel,
    /// Use or shoot a switch from the route's destination.
    Activate(Activation),
    /// Shoot this entity from the route's destination, such as one outside its blast radius.
    ShootFromDistance(Entity),
}

/// An objective and the route to it.
pub(super) type Plan = (Objective, Route);

/// An objective and the position at which it is fulfilled.
pub(super) type Goal = (Objective, Vec2);

impl Objective {
    pub fn is_complete(self, context: &BotContext) -> bool {
        match self {
            Self::ReachExit | Self::Travel | Self::Activate(_) => false,
            Self::CollectPickup(item) => compute_item_value(context, item) == 0,
            Self::KillTarget(target) | Self::ShootFromDistance(target) => {
                !context.targets.contains(target)
            }
            Self::PushWall(wall, _) => {
                context.push_walls.get(wall).ok().is_none_or(|(_, wall)| wall.stopped)
            }
            Self::Explore(cell) => context.explored.contains(cell),
        }
    }
}

impl Visit<'_> {
    /// Returns a goal for `objective` at this patch, unless arriving here triggers a portal.
    pub fn to_goal(self, objective: Objective) -> Option<Goal> {
        self.portal.is_none().then(|| (objective, self.get_waypoint()))
    }

    /// Returns a goal for a pickup that satisfies `predicate` and can be collected from this patch.
    pub fn find_pickup_goal(
        self,
        context: &BotContext,
        predicate: impl Fn(Entity, &Pickup) -> bool,
    ) -> Option<Goal> {
        context.index.iter_pickups_near(self.cell, 1).find_map(|item| {
            let (pose, _) =
                context.pickups.get(item).ok().filter(|found| predicate(item, found.1))?;
            let positions = self.mesh.find_pickup_positions(&context.map, pose.position);
            self.select_position(positions, Objective::CollectPickup(item))
        })
    }

    /// Returns a goal for pushing `wall`, which is in `home`, if that is possible from this patch.
    pub fn find_push_goal(
        self,
        context: &BotContext,
        wall: Entity,
        (home, heading): (Cell, Side),
    ) -> Option<Goal> {
        let use_reach = *context.get_content().rules.use_reach;
        let positions = self.mesh.find_push_positions(&context.map, (home, heading), use_reach);
        self.select_position(positions, Objective::PushWall(wall, heading))
    }

    fn select_position(self, positions: Vec<(usize, Vec2)>, objective: Objective) -> Option<Goal> {
        let (_, position) = positions.into_iter().find(|&(patch, _)| patch == self.patch)?;
        self.portal.is_none().then_some((objective, position))
    }
}
