//! An AI player. It has read-only access to the world and produces one [`Command`] per tick.
//!
//! It knows the level layout, but must see or hear an enemy before reacting to it. Each tick it
//! updates perception, then runs combat if necessary and otherwise follows a route to its
//! objective. The resulting intent is rate-limited to human input speeds.

mod checker_queries;
mod combat;
mod combat_steering;
mod context;
mod input_controller;
mod navigation;
mod objective;
mod pathfinder;
mod perception;
mod pickup_value;
mod planner;
mod route;
mod route_steering;
mod script_follower;
#[cfg(test)]
mod tests;
mod trial;
mod walkability;
mod watchdog;
mod weapon_selection;
mod world_index;

use bevy::{ecs::system::SystemState, prelude::*};
pub use planner::PlayStyle;
use rand_chacha::{ChaCha8Rng, rand_core::SeedableRng};
pub use trial::Trial;
pub use watchdog::TrialOutcome;

use self::{
    combat::CombatController,
    context::{BotContext, WorldView},
    input_controller::InputController,
    navigation::Navigator,
    perception::Perception,
    watchdog::ProgressWatchdog,
    world_index::WorldIndex,
};
use crate::sim::{Command, Outcome, Stage};

/// Plays one level. Its RNG is seeded from the level seed, so runs are reproducible.
pub struct Bot {
    world_view: SystemState<WorldView<'static, 'static>>,
    index: WorldIndex,
    random: ChaCha8Rng,
    perception: Perception,
    combat: CombatController,
    navigator: Navigator,
    input_controller: InputController,
    watchdog: ProgressWatchdog,
}

impl Bot {
    /// Creates a bot for the level that has just started in `world`.
    pub fn new(world: &mut World, play_style: PlayStyle) -> Self {
        let world_view = SystemState::<WorldView>::new(world);
        let stage = world.resource::<Stage>();
        let mut random = ChaCha8Rng::seed_from_u64(stage.seed);
        random.set_stream(1);
        Self {
            perception: Perception::default(),
            world_view,
            index: WorldIndex::from_setup(stage),
            random,
            combat: CombatController::default(),
            navigator: Navigator::new(play_style),
            input_controller: InputController::default(),
            watchdog: ProgressWatchdog::new(&stage.level),
        }
    }

    /// Returns the command for the next tick.
    pub fn compute_command(&mut self, world: &World) -> Command {
        let world_view = self.world_view.get(world);
        self.index.add_new_actors(&world_view);
        self.index.update_hazards(&world_view);
        self.perception.add_new_targets(&world_view);
        let Some(context) = BotContext::from_world_view(&world_view, &self.index) else {
            return Command::default();
        };
        self.perception.update_contacts(&context, &mut self.random);
        let combat_intent =
            self.combat.compute_intent(&context, &self.perception, &mut self.random);
        let intent = self.navigator.compute_intent(
            &context,
            &mut self.perception,
            combat_intent,
            &mut self.random,
        );
        self.watchdog.record_progress(&context, self.navigator.has_no_objective(&context));
        self.input_controller.build_command(&context, intent, &mut self.random)
    }

    /// Returns the outcome of the run, or `None` while it is in progress.
    pub fn get_outcome(&self, world: &World) -> Option<TrialOutcome> {
        match world.resource::<Outcome>() {
            Outcome::Exited => Some(TrialOutcome::Exited),
            Outcome::Died => Some(TrialOutcome::Died),
            Outcome::Playing => self.watchdog.check_timeout(*world.resource()),
        }
    }
}
