//! The legend, which maps each map symbol to a cell definition.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Facing, FloorEffect, Paint};
use crate::{
    content::{Content, Difficulty, Mention, Parts, document::KeyPathError, units::Height},
    diagnostic::Fault,
};

/// Maximum length of a key name in bytes. Each door stores a copy.
const MAX_KEY_NAME_BYTES: usize = 64;

/// Cell definitions by symbol.
pub type Legend = BTreeMap<char, Entry>;

/// The definition of one symbol. An entry with no keys is plain floor.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[doc(alias = "legend entry")]
pub struct Entry {
    /// Makes the cell a wall with this surface.
    pub wall: Option<Paint>,
    /// Makes the cell a push-wall, which slides when used, with this surface.
    pub push_wall: Option<Paint>,
    /// Overrides the surface of the wall's east face.
    pub east: Option<Paint>,
    /// Overrides the surface of the wall's south face.
    pub south: Option<Paint>,
    /// Overrides the surface of the wall's west face.
    pub west: Option<Paint>,
    /// Overrides the surface of the wall's north face.
    pub north: Option<Paint>,
    /// Makes the cell a door with this panel surface.
    pub door: Option<Paint>,
    /// The trigger that opens the door.
    pub opens: Option<Opens>,
    /// The key that the door needs.
    pub key: Option<String>,
    /// The surface of the door jambs.
    pub jamb: Option<Paint>,
    /// A thin wall that can be seen and shot through.
    pub grate: Option<Paint>,
    /// Marks the cell as outside the level, like a space.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub outside: bool,
    /// The cell's floor.
    pub floor: Option<Paint>,
    /// The cell's ceiling.
    pub ceiling: Option<Paint>,
    /// The cell's floor height.
    pub floor_height: Option<Height>,
    /// The cell's ceiling height.
    pub ceiling_height: Option<Height>,
    /// The surface of the vertical faces of the cell's floor and ceiling.
    pub side: Option<Paint>,
    /// The player starts here.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub start: bool,
    /// Name of the actor spawned in the cell.
    pub actor: Option<String>,
    /// The heading of the actor or the player.
    pub facing: Option<Facing>,
    /// The easiest difficulty on which the actor appears.
    pub from: Option<Difficulty>,
    /// The hardest difficulty on which the actor appears.
    pub up_to: Option<Difficulty>,
    /// Overrides for the actor's components.
    #[serde(skip_serializing_if = "Parts::is_empty")]
    pub with: Parts,
    /// The name by which triggers refer to the cell and its actor.
    pub tag: Option<String>,
    /// Whether the actor is absent until a trigger spawns it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub deferred: bool,
    /// Makes each connected group of these cells a lift that ascends to this height.
    pub lift: Option<Height>,
    /// Links the two cells with this symbol as teleporters.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub teleporter: bool,
    /// Makes each connected group of these cells a secret area.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub secret: bool,
    /// What the floor does to bodies on it.
    pub floor_effect: Option<FloorEffect>,
}

/// The trigger that opens a door.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Opens {
    /// Opens when the player approaches.
    #[default]
    Approach,
    /// Opens and closes with the Use action.
    Use,
    /// Opens only by a trigger's `open` action.
    Trigger,
}

/// The definition of a door.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "door definition")]
pub struct Doorway {
    /// The panel surface.
    pub panel: Paint,
    /// The jamb surface.
    pub jamb: Paint,
    /// The trigger that opens the door.
    pub opens: Opens,
    /// Name of the required key.
    pub key: Option<String>,
}

/// The static geometry of a cell. Faces are in the order of [`crate::grid::Side::ALL`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Structure {
    /// Outside the level.
    Outside,
    /// Open floor.
    Floor,
    /// A wall with these faces.
    Wall([Paint; 4]),
    /// A push-wall with these faces.
    PushWall([Paint; 4]),
    /// A door.
    Door(Doorway),
    /// A thin wall that can be seen through.
    Grate(Paint),
}

/// The static properties of a cell.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CellKind {
    /// The cell's geometry.
    pub structure: Structure,
    /// The floor surface.
    pub floor: Paint,
    /// The ceiling surface.
    pub ceiling: Paint,
    /// The surface of the vertical faces of the floor and ceiling. If `None`, each uses its own.
    pub side: Option<Paint>,
}

impl Entry {
    /// Returns the structure that this entry defines, or an error if its keys conflict.
    pub(crate) fn build_structure(&self) -> Result<Structure, Fault> {
        if self.key.as_ref().is_some_and(|key| key.len() > MAX_KEY_NAME_BYTES) {
            return Err(Fault::new(
                "key",
                format!("the `key` name exceeds the limit of {MAX_KEY_NAME_BYTES} bytes"),
            ));
        }
        if self.opens == Some(Opens::Trigger) && (self.tag.is_none() || self.key.is_some()) {
            let message = "`opens = \"trigger\"` requires `tag`, and excludes `key`";
            return Err(Fault::new("opens", message).hint("an `open` action names the door's tag"));
        }
        let sides = [&self.east, &self.south, &self.west, &self.north];
        let faces = |default_paint: &Paint| {
            sides.map(|side| side.as_ref().unwrap_or(default_paint).clone())
        };
        let door = |panel: &Paint| Doorway {
            panel: panel.clone(),
            jamb: self.jamb.clone().unwrap_or(Paint::Texture("jamb".into())),
            opens: self.opens.unwrap_or_default(),
            key: self.key.clone(),
        };
        let candidates = [
            ("wall", self.wall.as_ref().map(faces).map(Structure::Wall)),
            ("push_wall", self.push_wall.as_ref().map(faces).map(Structure::PushWall)),
            ("door", self.door.as_ref().map(door).map(Structure::Door)),
            ("grate", self.grate.clone().map(Structure::Grate)),
            ("outside", self.outside.then_some(Structure::Outside)),
            ("start", self.start.then_some(Structure::Floor)),
            ("actor", self.actor.as_ref().map(|_| Structure::Floor)),
        ];
        let mut present =
            candidates.into_iter().filter_map(|(key, candidate)| Some((key, candidate?)));
        let (key, structure) = present.next().unwrap_or(("floor", Structure::Floor));
        if let Some((conflicting_key, _)) = present.next() {
            return Err(Fault::new(
                conflicting_key,
                format!("a cell cannot have both `{key}` and `{conflicting_key}`"),
            ));
        }
        const WALL_KEYS: &[&str] = &["wall", "push_wall"];
        const FLOOR_KEYS: &[&str] = &["floor", "start", "actor"];
        let floor_only_keys = [("lift", self.lift.is_some()), ("teleporter", self.teleporter)];
        if let Some((floor_key, _)) =
            floor_only_keys.iter().find(|(_, is_set)| *is_set && !FLOOR_KEYS.contains(&key))
        {
            let message = format!("a cell cannot have both `{key}` and `{floor_key}`");
            return Err(Fault::new(*floor_key, message));
        }
        let dependent_keys: [(&str, bool, &[&str]); 12] = [
            ("deferred", self.deferred, &["actor"]),
            ("east", self.east.is_some(), WALL_KEYS),
            ("south", self.south.is_some(), WALL_KEYS),
            ("west", self.west.is_some(), WALL_KEYS),
            ("north", self.north.is_some(), WALL_KEYS),
            ("opens", self.opens.is_some(), &["door"]),
            ("key", self.key.is_some(), &["door"]),
            ("jamb", self.jamb.is_some(), &["door"]),
            ("facing", self.facing.is_some(), &["actor", "start"]),
            ("from", self.from.is_some(), &["actor"]),
            ("up_to", self.up_to.is_some(), &["actor"]),
            ("with", !self.with.is_empty(), &["actor"]),
        ];
        match dependent_keys
            .iter()
            .find(|(_, is_set, required_keys)| *is_set && !required_keys.contains(&key))
        {
            Some((dependent_key, _, required_keys)) => {
                let error = Fault::new(
                    *dependent_key,
                    format!("`{dependent_key}` requires `{}`", required_keys[0]),
                );
                Err(error
                    .hint(format!("add `{} = ...`, or remove `{dependent_key}`", required_keys[0])))
            }
            None => Ok(structure),
        }
    }

    /// Validates this entry as the definition of `symbol` in a pack's default legend.
    pub(in crate::content) fn validate_default_symbol(
        &self,
        symbol: char,
        content: &Content,
    ) -> Vec<KeyPathError> {
        let paint_errors = self.iter_paints().filter_map(|(key, paint)| match paint {
            Paint::Image(path) => {
                Some(Fault::new(path, "a default symbol cannot name an image file"))
            }
            _ => paint.find_error(key, content),
        });
        let errors = paint_errors
            .chain(self.build_structure().err())
            .map(|error| KeyPathError::new(&[], error));
        let errors = errors
            .chain(content.find_unresolved_references(self.actor.as_deref().map(Mention::Actor)));
        errors.map(|error| error.with_key_prefix(&[&symbol.to_string()])).collect()
    }

    /// Iterates over the `(key, paint)` pairs of the surfaces that are set.
    pub(crate) fn iter_paints(&self) -> impl Iterator<Item = (&'static str, &Paint)> {
        [
            ("wall", &self.wall),
            ("push_wall", &self.push_wall),
            ("east", &self.east),
            ("south", &self.south),
            ("west", &self.west),
            ("north", &self.north),
            ("door", &self.door),
            ("jamb", &self.jamb),
            ("grate", &self.grate),
            ("floor", &self.floor),
            ("ceiling", &self.ceiling),
            ("side", &self.side),
        ]
        .into_iter()
        .filter_map(|(key, paint)| Some((key, paint.as_ref()?)))
    }
}
