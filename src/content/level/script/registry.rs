//! The interface through which the game and its plugins define trigger events and actions.

use std::sync::Arc;

use bevy::ecs::world::World;
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use super::{Condition, Consequence};
use crate::{
    content::{
        Mention,
        document::{KeyPathError, deserialize_value},
        name_registry::NameRegistry,
    },
    diagnostic::Fault,
};

/// An event that a trigger's `when` can name. It is deserialized from the value of that key.
pub trait TriggerEvent: DeserializeOwned + Send + Sync + 'static {
    /// The event's name in level files.
    const NAME: &'static str;

    /// Returns what the event requires. The checker assumes that a player who can meet this
    /// condition can cause the event.
    fn get_condition(&self) -> Condition;

    /// Returns whether the event holds on this tick. `is_condition_met` is false for
    /// [`Condition::Unknown`].
    fn is_active(&self, _world: &World, is_condition_met: bool) -> bool {
        is_condition_met
    }

    /// Returns the tags that it uses besides that of its condition, so that the loader validates
    /// them.
    fn list_tags(&self) -> Vec<&str> {
        Vec::new()
    }
}

/// An action that a trigger's `actions` can name. It is deserialized from the value of that key.
pub trait TriggerAction: DeserializeOwned + Send + Sync + 'static {
    /// The action's name in level files.
    const NAME: &'static str;

    /// Returns the changes that the simulation applies for this action, and that the checker
    /// follows. Include [`Consequence::Unknown`] if [`run_action`](Self::run_action) can change
    /// where the player can go.
    fn list_consequences(&self) -> Vec<Consequence> {
        Vec::new()
    }

    /// Runs after the consequences are applied, at the start of a tick.
    fn run_action(&self, _world: &mut World) {}

    /// Returns the tags that it uses besides those of its consequences, so that the loader
    /// validates them.
    fn list_tags(&self) -> Vec<&str> {
        Vec::new()
    }

    /// Returns the sounds, actors and other definitions that it refers to, so that the loader
    /// validates them and saves include them.
    fn list_references(&self) -> Vec<Mention<'_>> {
        Vec::new()
    }
}

/// A type-erased [`TriggerEvent`].
pub(crate) trait AnyEvent: Send + Sync {
    fn get_condition(&self) -> Condition;
    fn is_active(&self, world: &World, is_condition_met: bool) -> bool;
    fn list_tags(&self) -> Vec<&str>;
}

impl<T: TriggerEvent> AnyEvent for T {
    fn get_condition(&self) -> Condition {
        TriggerEvent::get_condition(self)
    }

    fn is_active(&self, world: &World, is_condition_met: bool) -> bool {
        TriggerEvent::is_active(self, world, is_condition_met)
    }

    fn list_tags(&self) -> Vec<&str> {
        TriggerEvent::list_tags(self)
    }
}

/// A type-erased [`TriggerAction`].
pub(crate) trait AnyAction: Send + Sync {
    fn list_consequences(&self) -> Vec<Consequence>;
    fn run_action(&self, world: &mut World);
    fn list_tags(&self) -> Vec<&str>;
    fn list_references(&self) -> Vec<Mention<'_>>;
}

impl<T: TriggerAction> AnyAction for T {
    fn list_consequences(&self) -> Vec<Consequence> {
        TriggerAction::list_consequences(self)
    }

    fn run_action(&self, world: &mut World) {
        TriggerAction::run_action(self, world)
    }

    fn list_tags(&self) -> Vec<&str> {
        TriggerAction::list_tags(self)
    }

    fn list_references(&self) -> Vec<Mention<'_>> {
        TriggerAction::list_references(self)
    }
}

type Deserializer<T> = fn(Value, &mut Vec<KeyPathError>) -> Option<Arc<T>>;

/// Deserializers, by name, of the events and actions that level files may use.
#[derive(Clone, Default)]
pub(crate) struct TriggerRegistry {
    events: NameRegistry<Deserializer<dyn AnyEvent>>,
    actions: NameRegistry<Deserializer<dyn AnyAction>>,
}

impl TriggerRegistry {
    pub fn register_event<T: TriggerEvent>(&mut self) {
        self.events.register_name("trigger event", T::NAME, |value, errors| {
            Some(Arc::new(deserialize_value::<T>(value, errors)?))
        });
    }

    pub fn register_action<T: TriggerAction>(&mut self) {
        self.actions.register_name("trigger action", T::NAME, |value, errors| {
            Some(Arc::new(deserialize_value::<T>(value, errors)?))
        });
    }

    pub fn iter_event_names(&self) -> impl Iterator<Item = &'static str> {
        self.events.iter_names()
    }

    pub fn iter_action_names(&self) -> impl Iterator<Item = &'static str> {
        self.actions.iter_names()
    }

    /// Iterates over the names of the events, then of the actions.
    #[cfg(test)]
    pub fn iter_names(&self) -> impl Iterator<Item = &'static str> {
        self.events.iter_names().chain(self.actions.iter_names())
    }

    pub(in crate::content) fn deserialize_event(
        &self,
        table: &Table,
        errors: &mut Vec<KeyPathError>,
    ) -> Option<Arc<dyn AnyEvent>> {
        deserialize_entry(&self.events, "event", table, errors)
    }

    pub(in crate::content) fn deserialize_action(
        &self,
        table: &Table,
        errors: &mut Vec<KeyPathError>,
    ) -> Option<Arc<dyn AnyAction>> {
        deserialize_entry(&self.actions, "action", table, errors)
    }
}

/// Deserializes the only entry of `table`, whose key names a `kind` of item in `registry`.
fn deserialize_entry<T: ?Sized>(
    registry: &NameRegistry<Deserializer<T>>,
    kind: &str,
    table: &Table,
    errors: &mut Vec<KeyPathError>,
) -> Option<Arc<T>> {
    let Some((name, value)) = table.iter().next().filter(|_| table.len() == 1) else {
        let message = format!("an {kind} is a table with 1 key, and this has {}", table.len());
        let hint = "write each in its own braces, as in { open = \"gate\" } or \
                    { move_floor = { tag = \"lift\", to = 1 } }";
        errors.push(KeyPathError::new(&[], Fault::new("", message).hint(hint)));
        return None;
    };
    let mut entry_errors = Vec::new();
    let entry = match registry.require_name(kind, name) {
        Ok(deserialize) => deserialize(value.clone(), &mut entry_errors),
        Err(error) => {
            entry_errors.push(KeyPathError::new(&[], error));
            None
        }
    };
    errors.extend(entry_errors.into_iter().map(|error| error.with_key_prefix(&[name])));
    entry
}
