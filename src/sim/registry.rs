//! The registration API through which built-in and third-party plugins extend the simulation.

use bevy::{ecs::schedule::SystemConfigs, prelude::*};
use serde::{Serialize, de::DeserializeOwned};

use super::{Actions, Phase, TickSchedule, state};
use crate::content::{ComponentRegistry, Part, TriggerAction, TriggerEvent};

/// Extends the simulation. See `docs/plugins.md`.
pub trait SimApp {
    /// Registers a component that data files can reference. It is validated, saved, replayed and
    /// hashed.
    #[doc(alias = "register_component")]
    fn register_part<T: Part>(&mut self) -> &mut Self;

    /// Registers a component that is saved, replayed and hashed, but that data files cannot
    /// reference.
    fn register_state<T>(&mut self, name: &'static str) -> &mut Self
    where
        T: Component + Serialize + DeserializeOwned;

    /// Adds a resource that is saved, replayed and hashed, and reset when a level starts.
    fn register_resource<T>(&mut self, name: &'static str) -> &mut Self
    where
        T: Resource + Default + Serialize + DeserializeOwned;

    /// Registers an event that is cleared at the start of each tick, so snapshots need not store
    /// it.
    fn add_tick_event<E: Event>(&mut self) -> &mut Self;

    /// Registers a rebindable input action, which systems read through
    /// [`Controls`](super::Controls). At most 32 can be registered.
    fn register_action(&mut self, name: &'static str, key: KeyCode) -> &mut Self;

    /// Registers an event that a trigger's `when` can name.
    fn register_trigger_event<T: TriggerEvent>(&mut self) -> &mut Self;

    /// Registers an action that a trigger's `actions` can name.
    fn register_trigger_action<T: TriggerAction>(&mut self) -> &mut Self;

    /// Adds `systems` to every tick, chained in order, after all systems already in `phase`.
    #[doc(alias = "add_systems")]
    fn add_rules<M>(&mut self, phase: Phase, systems: impl IntoSystemConfigs<M>) -> &mut Self;
}

#[derive(Resource, Default)]
struct SimRegistry {
    components: ComponentRegistry,
    event_clearers: Vec<fn(&mut World)>,
    rule_set_phases: Vec<Phase>,
}

/// The system set of one `add_rules` call, indexed so that all systems are totally ordered.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
struct RuleSet(usize);

impl SimApp for App {
    fn register_part<T: Part>(&mut self) -> &mut Self {
        get_sim_registry(self).components.register_component::<T>();
        self.register_state::<T>(T::NAME)
    }

    fn register_state<T>(&mut self, name: &'static str) -> &mut Self
    where
        T: Component + Serialize + DeserializeOwned,
    {
        state::register_component_type::<T>(self, name);
        self
    }

    fn register_resource<T>(&mut self, name: &'static str) -> &mut Self
    where
        T: Resource + Default + Serialize + DeserializeOwned,
    {
        state::register_resource_type::<T>(self, name);
        self.init_resource::<T>()
    }

    fn add_tick_event<E: Event>(&mut self) -> &mut Self {
        get_sim_registry(self)
            .event_clearers
            .push(|world| world.resource_mut::<Events<E>>().clear());
        self.init_resource::<Events<E>>()
    }

    fn register_action(&mut self, name: &'static str, key: KeyCode) -> &mut Self {
        self.world_mut().get_resource_or_insert_with(Actions::default).register_action(name, key);
        self
    }

    fn register_trigger_event<T: TriggerEvent>(&mut self) -> &mut Self {
        get_sim_registry(self).components.triggers.register_event::<T>();
        self
    }

    fn register_trigger_action<T: TriggerAction>(&mut self) -> &mut Self {
        get_sim_registry(self).components.triggers.register_action::<T>();
        self
    }

    fn add_rules<M>(&mut self, phase: Phase, systems: impl IntoSystemConfigs<M>) -> &mut Self {
        let phases = &mut get_sim_registry(self).into_inner().rule_set_phases;
        let previous = phases.iter().rposition(|&other_phase| other_phase == phase);
        let mut systems: SystemConfigs =
            systems.chain().in_set(RuleSet(phases.len())).in_set(phase);
        phases.push(phase);
        if let Some(previous) = previous {
            systems = systems.after(RuleSet(previous));
        }
        self.add_systems(TickSchedule, systems)
    }
}

fn get_sim_registry(app: &mut App) -> Mut<'_, SimRegistry> {
    app.world_mut().get_resource_or_insert_with(SimRegistry::default)
}

/// Returns the registry of components that data files can reference in `world`.
pub fn get_component_registry(world: &World) -> &ComponentRegistry {
    &world.resource::<SimRegistry>().components
}

pub(super) fn clear_tick_events(world: &mut World) {
    for index in 0..world.resource::<SimRegistry>().event_clearers.len() {
        (world.resource::<SimRegistry>().event_clearers[index])(world);
    }
}
