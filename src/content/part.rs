//! Components that data files can name.

use std::{any::Any, fmt};

use bevy::ecs::{component::Component, world::EntityWorldMut};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use toml::{Table, Value};

use super::{
    TriggerRegistry,
    document::{KeyPathError, deserialize_value},
    name_registry::NameRegistry,
    sprite_sheet::is_image_path,
};
use crate::grid::Cell;

/// A component that actors can be given by name in data files.
///
/// Its fields are both its parameters and its state: all of them are saved and hashed. Give state
/// fields `#[serde(default)]` so that files can leave them out.
#[doc(alias = "data-driven component")]
pub trait Part: Component + Clone + Serialize + DeserializeOwned {
    /// The component's name in data files and saves.
    const NAME: &'static str;

    /// Returns the sounds, actors and other names that it refers to, so that the loader validates
    /// them.
    #[doc(alias = "references")]
    fn mentions(&self) -> Vec<Mention<'_>> {
        Vec::new()
    }

    /// Returns the cell that the player is moved to on entering this actor's cell. The checker and
    /// the bot include this link in pathfinding.
    #[doc(alias = "teleport_destination")]
    fn leads_to(&self) -> Option<Cell> {
        None
    }
}

/// A reference from a definition to another item, which must exist.
#[derive(Clone, Copy, Debug)]
#[doc(alias = "asset reference")]
pub enum Mention<'a> {
    /// An actor's name.
    Actor(&'a str),
    /// A weapon's name.
    Weapon(&'a str),
    /// A kind of ammunition.
    Ammo(&'a str),
    /// A model's name.
    Model(&'a str),
    /// A sound's name.
    Sound(&'a str),
    /// A texture's name.
    Texture(&'a str),
    /// A level's name. `raykeep check` validates it, and the loader does not.
    Level(&'a str),
    /// Components to insert into an entity later.
    Parts(&'a Parts),
}

/// A TOML table of components by name, with their parameters. `name = false` removes a component.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
#[doc(alias = "component table")]
pub struct Parts(pub Table);

impl Parts {
    /// Returns whether the table has no components.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns the override that sets an actor's sprite to the image at `path`, relative to the
    /// level.
    pub(super) fn from_sprite_image(path: &str) -> Self {
        Self(toml::toml! { sprite = { model = path } })
    }

    /// Returns the sprite's image path, if its `model` is an image file instead of a model name.
    pub(super) fn get_sprite_image(&self) -> Option<&str> {
        self.0.get("sprite")?.get("model")?.as_str().filter(|model| is_image_path(model))
    }
}

/// A type-erased [`Part`].
pub(super) trait AnyPart: Any + Send + Sync {
    fn insert_into(&self, entity: &mut EntityWorldMut);
    fn collect_references(&self) -> Vec<Mention<'_>>;
    fn get_destination(&self) -> Option<Cell>;
    fn to_value(&self) -> Option<Value>;
}

impl<T: Part> AnyPart for T {
    fn insert_into(&self, entity: &mut EntityWorldMut) {
        entity.insert(self.clone());
    }

    fn collect_references(&self) -> Vec<Mention<'_>> {
        Part::mentions(self)
    }

    fn get_destination(&self) -> Option<Cell> {
        Part::leads_to(self)
    }

    fn to_value(&self) -> Option<Value> {
        Value::try_from(self).ok()
    }
}

/// The type-erased operations on one type of [`Part`].
#[derive(Clone, Copy)]
pub(super) struct ComponentFns {
    deserialize: fn(Value, &mut Vec<KeyPathError>) -> Option<Box<dyn AnyPart>>,
    /// Returns the entity's current value, if it has one that TOML can represent.
    pub serialize: fn(&EntityWorldMut) -> Option<Value>,
    pub remove: fn(&mut EntityWorldMut),
    list_field_names: fn() -> Option<&'static [&'static str]>,
}

/// The components, trigger events and trigger actions that data files may use, by name.
#[derive(Clone, Default)]
pub struct ComponentRegistry {
    pub(super) components: NameRegistry<ComponentFns>,
    pub(crate) triggers: TriggerRegistry,
}

impl ComponentRegistry {
    pub(crate) fn register_component<T: Part>(&mut self) {
        let component_fns = ComponentFns {
            deserialize: |value, errors| Some(Box::new(deserialize_value::<T>(value, errors)?)),
            serialize: |entity| Value::try_from(entity.get::<T>()?).ok(),
            remove: |entity| _ = entity.remove::<T>(),
            list_field_names: super::list_field_names::<T>,
        };
        self.components.register_name("component", T::NAME, component_fns);
    }

    /// Iterates over the component names, as data files write them.
    pub fn iter_names(&self) -> impl Iterator<Item = &'static str> {
        self.components.iter_names()
    }

    /// Returns the keys of the component `name`, or `None` if it is unknown or not a struct.
    pub(crate) fn list_field_names(&self, name: &str) -> Option<&'static [&'static str]> {
        (self.components.resolve_name(name)?.1.list_field_names)()
    }

    /// Returns the name under which the component `name` is registered.
    pub(crate) fn resolve_name<'a>(&self, name: &'a str) -> &'a str {
        self.components.resolve_name(name).map_or(name, |(registered_name, _)| registered_name)
    }

    /// Deserializes the component `name` from `value`. Returns `None` if it is invalid or disabled.
    pub(super) fn deserialize_component(
        &self,
        name: &str,
        value: &Value,
        errors: &mut Vec<KeyPathError>,
    ) -> Option<Box<dyn AnyPart>> {
        let component_fns = self.components.require_name("component", name);
        let ComponentFns { deserialize, .. } =
            component_fns.map_err(|error| errors.push(KeyPathError::new(&[name], error))).ok()?;
        let mut component_errors = Vec::new();
        let component = match value {
            Value::Boolean(false) => None,
            Value::Boolean(true) => deserialize(Table::new().into(), &mut component_errors),
            _ => deserialize(value.clone(), &mut component_errors),
        };
        errors.extend(component_errors.into_iter().map(|error| error.with_key_prefix(&[name])));
        component
    }
}

impl fmt::Debug for ComponentRegistry {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list().entries(self.iter_names()).finish()
    }
}
