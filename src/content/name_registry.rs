//! Registered names, in which the game and its plugins cannot collide.
//!
//! Every name that the game has registered since 0.1.0 starts with [`BUILT_IN_PREFIX`]. Data files
//! may omit the prefix, unless a plugin registers the remainder.

use std::collections::BTreeMap;

use crate::diagnostic::Fault;

/// The prefix of built-in component, state, event and action names.
pub(crate) const BUILT_IN_PREFIX: &str = "raykeep:";

/// Returns `name` without [`BUILT_IN_PREFIX`].
pub(super) fn strip_built_in_prefix(name: &str) -> &str {
    name.strip_prefix(BUILT_IN_PREFIX).unwrap_or(name)
}

/// Values by registered name.
#[derive(Clone)]
pub(super) struct NameRegistry<T>(BTreeMap<&'static str, T>);

impl<T> Default for NameRegistry<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T> NameRegistry<T> {
    /// Registers `value`. `kind` describes it in the panic message if `name` is already registered.
    pub fn register_name(&mut self, kind: &str, name: &'static str, value: T) {
        assert!(self.0.insert(name, value).is_none(), "duplicate registration of {kind} `{name}`");
    }

    /// Returns the registered name and the value that `name` refers to in a data file.
    pub fn resolve_name(&self, name: &str) -> Option<(&'static str, &T)> {
        let entry = (self.0.get_key_value(name))
            .or_else(|| self.0.get_key_value(&*format!("{BUILT_IN_PREFIX}{name}")));
        entry.map(|(&name, value)| (name, value))
    }

    /// Returns the value that `name` refers to, or an error that calls it an unknown `kind`.
    pub fn require_name(&self, kind: &str, name: &str) -> Result<&T, Fault> {
        (self.resolve_name(name).map(|(_, value)| value))
            .ok_or_else(|| Fault::from_unknown_name(kind, name, self.iter_names()))
    }

    /// Iterates over the shortest name that refers to each value.
    pub fn iter_names(&self) -> impl Iterator<Item = &'static str> {
        self.0.keys().map(|&name| match strip_built_in_prefix(name) {
            short_name if self.0.contains_key(short_name) => name,
            short_name => short_name,
        })
    }
}
