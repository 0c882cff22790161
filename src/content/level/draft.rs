//! The serde schema of the native level format.

use std::fmt;

use glam::UVec2;
use serde::{Deserialize, Serialize};

use super::{FloorEffect, Legend, Stairs, TriggerDefinition};
use crate::{
    colour::Rgb,
    content::{
        Content, Difficulty, Parts, StoryPage,
        image_codec::IMAGE_FORMAT_NAMES,
        sprite_sheet::is_image_path,
        units::{Cells, Height, Seconds},
    },
    diagnostic::{Fault, InRange, suggest_name},
    grid::{Angle, Cell, Side},
};

/// An unvalidated level definition. The defaults give the classic look.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[doc(alias = "level definition")]
pub struct Draft {
    /// The level title.
    pub name: String,
    /// Message shown when the level starts.
    pub intro: Option<String>,
    /// Pages shown before the level starts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub before: Vec<StoryPage>,
    /// Pages shown after the level's tally.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<StoryPage>,
    /// Par time.
    pub par: Option<Seconds>,
    /// Name of the looping background music.
    pub music: Option<String>,
    /// Name of the preset that changes the rules, weapons and actors for this level.
    pub preset: Option<String>,
    /// Starting weapons, overriding those in the player's definition.
    pub weapons: Option<Vec<String>>,
    /// Distance at which the fog is opaque, or 0 for no fog.
    pub fog: Cells,
    /// Fog colour.
    pub fog_colour: Rgb,
    /// Ambient light colour.
    pub ambient: Rgb,
    /// Default floor surface.
    pub floor: Paint,
    /// Default ceiling surface.
    pub ceiling: Paint,
    /// Default floor height.
    pub floor_height: Height,
    /// Default ceiling height.
    pub ceiling_height: Height,
    /// Default surface of the vertical faces of floors and ceilings.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub side: Option<Paint>,
    /// The panorama seen where the ceiling is `"sky"`.
    pub sky: Paint,
    /// The map text, one symbol per cell.
    pub map: String,
    /// The player's start, as an alternative to a start symbol in `map`.
    pub start: Option<Start>,
    /// Symbols added to the default ones or replacing them.
    #[serde(skip_serializing_if = "Legend::is_empty")]
    pub legend: Legend,
    /// Rectangles that override the floor or ceiling. Later entries take precedence.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub areas: Vec<Area>,
    /// Actors placed by position, besides those on the map.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub actors: Vec<Placement>,
    /// The level's triggers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub triggers: Vec<TriggerDefinition>,
    /// Overrides for the player's components.
    #[serde(skip_serializing_if = "Parts::is_empty")]
    pub player: Parts,
}

impl Default for Draft {
    fn default() -> Self {
        Self {
            name: String::new(),
            intro: None,
            before: Vec::new(),
            after: Vec::new(),
            par: None,
            music: None,
            preset: None,
            weapons: None,
            fog: InRange(10.0),
            fog_colour: Rgb::BLACK,
            ambient: Rgb::WHITE,
            floor: Paint::Colour(Rgb::hex(0x707070)),
            ceiling: Paint::Colour(Rgb::hex(0x383838)),
            floor_height: InRange(0.0),
            ceiling_height: InRange(1.0),
            side: None,
            sky: Paint::Texture("night_sky".into()),
            map: String::new(),
            start: None,
            legend: Legend::new(),
            areas: Vec::new(),
            actors: Vec::new(),
            triggers: Vec::new(),
            player: Parts::default(),
        }
    }
}

impl Draft {
    /// Iterates over the actors' sprite image paths, each with its key path.
    pub(super) fn iter_sprite_images(&self) -> impl Iterator<Item = (Vec<String>, &str)> {
        let legend_overrides =
            self.legend.iter().map(|(symbol, entry)| ("legend", symbol.to_string(), &entry.with));
        let actor_overrides = self
            .actors
            .iter()
            .enumerate()
            .map(|(index, placement)| ("actors", index.to_string(), &placement.with));
        legend_overrides.chain(actor_overrides).filter_map(|(section, key, overrides)| {
            Some((vec![section.into(), key], overrides.get_sprite_image()?))
        })
    }
}

/// A position in cells. The centre of the first cell is `[0.5, 0.5]`.
type Point = [InRange<f32, 0, 1024>; 2];

/// Where the player starts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Start {
    /// The position.
    pub at: Point,
    /// The heading.
    #[serde(default)]
    pub facing: Facing,
}

/// An actor placed by position.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Placement {
    /// Name of the actor definition.
    pub actor: String,
    /// Position in cells.
    pub at: Point,
    /// Initial heading.
    pub facing: Option<Facing>,
    /// The easiest difficulty on which it appears.
    pub from: Option<Difficulty>,
    /// The hardest difficulty on which it appears.
    pub up_to: Option<Difficulty>,
    /// Overrides for the actor's components.
    #[serde(default, skip_serializing_if = "Parts::is_empty")]
    pub with: Parts,
    /// The name by which triggers refer to the actor.
    pub tag: Option<String>,
    /// Whether the actor is absent until a trigger spawns it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub deferred: bool,
}

/// A rectangle of cells with its own floor or ceiling.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Area {
    /// One corner cell.
    pub from: Cell,
    /// The opposite corner cell.
    pub to: Cell,
    /// Floor surface override.
    pub floor: Option<Paint>,
    /// Ceiling surface override.
    pub ceiling: Option<Paint>,
    /// Floor height override.
    pub floor_height: Option<Height>,
    /// Ceiling height override.
    pub ceiling_height: Option<Height>,
    /// Override of the surface of the vertical faces of the floor and ceiling.
    pub side: Option<Paint>,
    /// Raises the floor by one step per row of cells.
    pub stairs: Option<Stairs>,
    /// The name by which triggers refer to the cells.
    pub tag: Option<String>,
    /// Whether entering the area counts as finding a secret.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub secret: bool,
    /// What the floor does to bodies on it.
    pub floor_effect: Option<FloorEffect>,
}

impl Area {
    /// Iterates over the cells of this area that are on a map of `map_size` cells.
    pub(super) fn iter_cells(&self, map_size: UVec2) -> impl Iterator<Item = Cell> + use<> {
        let (a, b, last) = (self.from, self.to, map_size.as_ivec2() - 1);
        let min = Cell::new(a.x.min(b.x).max(0), a.y.min(b.y).max(0));
        min.through(Cell::new(a.x.max(b.x).min(last.x), a.y.max(b.y).min(last.y)))
    }
}

/// Maximum length of a texture name or image path in bytes. Each cell kind stores a copy.
const MAX_PAINT_NAME_BYTES: usize = 512;

/// The material of a surface: a colour, the sky, a texture or an image.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
#[doc(alias = "surface material")]
pub enum Paint {
    /// `"#rrggbb"`.
    Colour(Rgb),
    /// `"sky"`: no ceiling.
    Sky,
    /// A texture's name.
    Texture(String),
    /// An image's path, relative to the level's file.
    Image(String),
}

impl Paint {
    /// Validates this paint as the value of `key`. Image files are not checked.
    pub(super) fn find_error(&self, key: &str, content: &Content) -> Option<Fault> {
        match self {
            Self::Texture(name) => content.textures.require(name).err(),
            Self::Sky if key != "ceiling" => Some(Fault::new("sky", "only a ceiling can be `sky`")),
            _ => None,
        }
    }
}

impl TryFrom<String> for Paint {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let text = text.trim();
        Ok(match text {
            "sky" => Self::Sky,
            _ if text.len() > MAX_PAINT_NAME_BYTES => {
                return Err(format!(
                    "the texture name exceeds the limit of {MAX_PAINT_NAME_BYTES} bytes"
                ));
            }
            _ if is_image_path(text) => Self::Image(text.replace('\\', "/")),
            _ if text.starts_with('#') => Self::Colour(text.parse()?),
            _ if text.contains(['.', '/']) => {
                return Err(format!("`{text}` is not a {IMAGE_FORMAT_NAMES} image"));
            }
            _ => Self::Texture(text.into()),
        })
    }
}

impl fmt::Display for Paint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Colour(colour) => colour.fmt(f),
            Self::Sky => f.write_str("sky"),
            Self::Texture(name) | Self::Image(name) => f.write_str(name),
        }
    }
}

impl From<Paint> for String {
    fn from(paint: Paint) -> Self {
        paint.to_string()
    }
}

/// A heading, written as a compass point or in degrees.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "toml::Value", into = "toml::Value")]
pub struct Facing(pub Angle);

impl TryFrom<toml::Value> for Facing {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        match value {
            toml::Value::Integer(degrees) => Ok(Angle::from_degrees((degrees % 360) as f32)),
            toml::Value::Float(degrees) if degrees.is_finite() => {
                Ok(Angle::from_degrees((degrees % 360.0) as f32))
            }
            toml::Value::String(name) => {
                match Side::ALL.into_iter().find(|side| side.name() == name) {
                    Some(side) => Ok(side.angle()),
                    None => {
                        let hint =
                            suggest_name(&name, Side::ALL.map(Side::name)).unwrap_or_default();
                        Err(format!("unknown heading `{name}`: {hint}"))
                    }
                }
            }
            _ => Err("a heading is north, east, south, west or a number of degrees".into()),
        }
        .map(Self)
    }
}

impl From<Facing> for toml::Value {
    fn from(Facing(angle): Facing) -> Self {
        match Side::nearest(angle) {
            side if side.angle() == angle => side.name().into(),
            _ => f64::from(angle.degrees()).into(),
        }
    }
}
