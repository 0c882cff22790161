//! Maps the names of layers, tiles and objects to their meaning.

use std::collections::HashMap;

use super::{
    build_error,
    context::ImportContext,
    model::{Layer, LayerContent, Tile},
};
use crate::content::Content;

/// The surface that a layer's tiles texture.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum LayerRole {
    Walls,
    Floor,
    Ceiling,
}

impl LayerRole {
    /// In descending precedence.
    pub(super) const ALL: [Self; 3] = [Self::Walls, Self::Floor, Self::Ceiling];

    /// Returns the word that selects this role in a name.
    pub fn get_keyword(self) -> &'static str {
        ["wall", "floor", "ceiling"][self as usize]
    }

    /// Returns the roles whose keyword occurs in `name`. Text after an opening parenthesis counts
    /// only if the text before it has no keyword.
    pub fn find_in_name(name: &str) -> Vec<Self> {
        let find_roles = |text: &str| {
            let text = normalise_name(text);
            Vec::from_iter(Self::ALL.into_iter().filter(|role| text.contains(role.get_keyword())))
        };
        let roles = find_roles(name.split(['(', '[']).next().unwrap_or_default());
        if roles.is_empty() { find_roles(name) } else { roles }
    }
}

/// What a tile or an object creates.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class<'c> {
    Start,
    /// The actor with this name.
    Actor(&'c str),
    /// The structure with this key in a legend entry.
    Structure(&'static str),
    /// A region that sets its cells' surfaces. The role is the surface that its tile textures.
    Area(LayerRole),
    Sky,
}

impl Class<'_> {
    pub const WALL: Self = Self::Structure("wall");
    pub const PUSH_WALL: Self = Self::Structure("push_wall");
    pub const DOOR: Self = Self::Structure("door");
    pub const GRATE: Self = Self::Structure("grate");
    /// The class of a tile object that has no other.
    pub const PROP: Self = Self::Actor("prop");

    pub fn get_name(&self) -> &str {
        match self {
            Self::Start => "start",
            Self::Actor(name) => name,
            Self::Structure(key) => key,
            Self::Area(role) => role.get_keyword(),
            Self::Sky => "sky",
        }
    }

    pub fn is_actor_or_start(self) -> bool {
        matches!(self, Self::Actor(_) | Self::Start)
    }
}

/// Returns every class by its normalised name.
pub(super) fn build_class_table<'c>(content: &'c Content) -> HashMap<String, Class<'c>> {
    // A later entry replaces an earlier one, so a pack can name an actor `wall` or `sky`.
    let classes =
        [Class::WALL, Class::Sky, Class::Area(LayerRole::Floor), Class::Area(LayerRole::Ceiling)]
            .into_iter()
            .chain(content.actors.iter().map(|(name, _)| Class::Actor(name)))
            .chain([Class::DOOR, Class::PUSH_WALL, Class::GRATE, Class::Start]);
    let entries = classes.map(|class| (normalise_name(class.get_name()), class));
    [("area".into(), Class::Area(LayerRole::Floor))].into_iter().chain(entries).collect()
}

impl<'a> ImportContext<'a, '_> {
    pub fn find_class(&self, name: &str) -> Option<Class<'a>> {
        self.classes.get(&normalise_name(name)).copied()
    }

    /// Returns the first known class name of `tile`, or else its first, or else the empty string.
    pub fn get_tile_class_name<'t>(&self, tile: &'t Tile) -> &'t str {
        let known = tile.classes.iter().find(|name| self.find_class(name).is_some());
        known.or(tile.classes.first()).map_or("", String::as_str)
    }

    /// Returns the names of all classes, sorted.
    pub fn list_class_names(&self) -> Vec<&str> {
        let mut names: Vec<_> = self.classes.values().map(Class::get_name).collect();
        names.sort_unstable();
        names
    }

    /// Returns the role of the first name of `layer` that has one, and warns if it has several.
    pub fn resolve_layer_role(&mut self, layer: &Layer) -> Option<LayerRole> {
        let mut candidates = layer.names.iter().map(|name| (name, LayerRole::find_in_name(name)));
        let (name, roles) = candidates.find(|(_, roles)| !roles.is_empty())?;
        if let [used, ignored, ..] = roles[..]
            && !matches!(layer.content, LayerContent::Objects(_))
        {
            let (used, ignored) = (used.get_keyword(), ignored.get_keyword());
            let message = format!(
                "the name `{name}` contains both `{used}` and `{ignored}`, so `{used}` applies"
            );
            let hint = "remove one word, or put it in parentheses at the end";
            self.report_warning(&layer.span, build_error(message, hint));
        }
        Some(roles[0])
    }
}

/// Normalises `name` for comparison, so that `PushWall`, `push wall` and `push_wall` are equal.
pub fn normalise_name(name: &str) -> String {
    name.chars().take(200).filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Returns whether `name` is within a typing error of one of `known_names`. Any other name may be
/// meant for another game that shares the tileset.
pub(super) fn is_misspelling(name: &str, known_names: &[&str]) -> bool {
    let name = normalise_name(name);
    let max_distance = if name.len() < 7 { 1 } else { 2 };
    let is_similar =
        |known: &str| strsim::osa_distance(&name, &normalise_name(known)) <= max_distance;
    known_names.iter().any(|known| known.len().abs_diff(name.len()) <= 4 && is_similar(known))
}
