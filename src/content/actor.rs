//! An actor's definition: a list of named components.

use std::{any::Any, collections::BTreeMap, fmt, sync::Arc};

use bevy::ecs::world::EntityWorldMut;
use toml::Value;

use super::{
    ComponentRegistry, Content, Mention, Part, Parts,
    document::{KeyPathError, merge_tables},
    limits::MAX_ACTOR_VALUES,
    name_registry::strip_built_in_prefix,
    part::AnyPart,
    toml_size,
};
use crate::{diagnostic::Fault, grid::Cell};

/// The components that an actor starts with.
#[derive(Clone, Default)]
#[doc(alias = "prefab")]
pub struct Actor {
    /// The name of its definition.
    pub name: Arc<str>,
    /// Reference-counted, so that overriding one component does not copy the others.
    components: BTreeMap<String, Arc<ComponentEntry>>,
    /// Number of TOML values in the components.
    pub(super) value_count: usize,
}

/// A component's TOML value and its deserialized form, which is `None` if invalid or disabled.
struct ComponentEntry {
    value: Value,
    component: Option<Box<dyn AnyPart>>,
}

impl Actor {
    /// Returns the initial value of the component of type `T`.
    pub fn get<T: Part>(&self) -> Option<&T> {
        (self.components.get(T::NAME)?.component.as_deref()? as &dyn Any).downcast_ref()
    }

    /// Returns whether the actor has the component `name`.
    pub(crate) fn has_component(&self, name: &str) -> bool {
        self.components.get(name).is_some_and(|entry| entry.component.is_some())
    }

    /// Returns the cell that the player is moved to on stepping on this actor.
    #[doc(alias = "teleport_destination")]
    pub fn leads_to(&self) -> Option<Cell> {
        self.iter_components().find_map(|component| component.get_destination())
    }

    /// Iterates over the assets and definitions that the components refer to.
    #[doc(alias = "references")]
    pub fn mentions(&self) -> impl Iterator<Item = Mention<'_>> {
        self.iter_components().flat_map(|component| component.collect_references())
    }

    /// Iterates over the registered name and the value of each component that is not disabled. The
    /// value of a valid component includes its defaults.
    pub(crate) fn iter_component_values(&self) -> impl Iterator<Item = (&str, Value)> {
        let enabled = self.components.iter().filter(|(_, it)| it.value != Value::Boolean(false));
        enabled.map(|(name, entry)| {
            let value = entry.component.as_ref().and_then(|component| component.to_value());
            (name.as_str(), value.unwrap_or_else(|| entry.value.clone()))
        })
    }

    /// Like [`Self::with_overrides`], but omits an invalid component without reporting it.
    pub(crate) fn with_valid_overrides(&self, overrides: &Parts, content: &Content) -> Self {
        self.with_overrides(overrides, &content.vocabulary, &mut Vec::new())
    }

    /// Inserts a clone of each component into `entity`.
    pub(crate) fn insert_components(&self, entity: &mut EntityWorldMut) {
        self.iter_components().for_each(|component| component.insert_into(entity));
    }

    pub(super) fn from_name(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Returns this actor with `overrides` merged into its components.
    pub(super) fn with_overrides(
        &self,
        overrides: &Parts,
        registry: &ComponentRegistry,
        errors: &mut Vec<KeyPathError>,
    ) -> Self {
        let mut actor = Self {
            value_count: self.value_count + toml_size::count_table_values(&overrides.0),
            ..self.clone()
        };
        if actor.value_count > MAX_ACTOR_VALUES {
            let message = format!("this actor exceeds the limit of {MAX_ACTOR_VALUES} values");
            errors.push(KeyPathError::new(&[], Fault::new("", message)));
            return self.clone();
        }
        for (name, value) in &overrides.0 {
            let registered_name = registry.components.resolve_name(name).map_or(&**name, |it| it.0);
            let inherited = actor.components.get(registered_name).map(|entry| entry.value.clone());
            let value = merge_values(inherited, value);
            let component = registry.deserialize_component(name, &value, errors);
            let entry = Arc::new(ComponentEntry { value, component });
            actor.components.insert(registered_name.into(), entry);
        }
        actor
    }

    /// Merges `overrides` into the current components of `entity`, which was spawned from `self`.
    pub(crate) fn modify_entity(
        &self,
        entity: &mut EntityWorldMut,
        overrides: &Parts,
        registry: &ComponentRegistry,
    ) {
        for (name, value) in &overrides.0 {
            let Some((name, component_fns)) = registry.components.resolve_name(name) else {
                continue;
            };
            let current = (component_fns.serialize)(entity)
                .or_else(|| Some(self.components.get(name)?.value.clone()));
            // `overrides` was validated against `self` when the level was loaded.
            let merged = merge_values(current, value);
            match registry.deserialize_component(name, &merged, &mut Vec::new()) {
                Some(component) => component.insert_into(entity),
                None if merged == Value::Boolean(false) => (component_fns.remove)(entity),
                None => {}
            }
        }
    }

    /// Returns an error for each name that a component refers to and `content` does not define.
    pub(super) fn validate_references(&self, content: &Content) -> Vec<KeyPathError> {
        let mut errors = Vec::new();
        for (name, entry) in &self.components {
            let missing = content.find_unresolved_references(
                entry.component.iter().flat_map(|component| component.collect_references()),
            );
            errors.extend(
                missing
                    .into_iter()
                    .map(|error| error.with_key_prefix(&[strip_built_in_prefix(name)])),
            );
        }
        errors
    }

    fn iter_components(&self) -> impl Iterator<Item = &dyn AnyPart> {
        self.components.values().filter_map(|entry| entry.component.as_deref())
    }
}

/// Returns `value` merged into `base` if both are tables, and `value` otherwise.
fn merge_values(base: Option<Value>, value: &Value) -> Value {
    match (base, value) {
        (Some(Value::Table(mut table)), Value::Table(overrides)) => {
            merge_tables(&mut table, overrides.clone());
            table.into()
        }
        _ => value.clone(),
    }
}

impl PartialEq for Actor {
    fn eq(&self, other: &Self) -> bool {
        let [own_components, other_components] = [self, other]
            .map(|actor| actor.components.iter().map(|(name, entry)| (name, &entry.value)));
        self.name == other.name && own_components.eq(other_components)
    }
}

impl fmt::Debug for Actor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {:?}", self.name, self.components.keys())
    }
}
