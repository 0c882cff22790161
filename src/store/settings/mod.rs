//! The player's settings and input bindings.

mod action;
mod crosshair;
mod file;
mod input;
mod migration;

use std::{
    collections::{BTreeMap, HashSet},
    fmt,
};

pub use action::Action;
use bevy::prelude::*;
pub use crosshair::{CrosshairColour, CrosshairShape};
pub(crate) use file::SettingsFile;
pub(crate) use input::to_title_case;
pub use input::{Input, Stick, Way};
use serde::{Deserialize, Serialize, de::IntoDeserializer};

use crate::{
    content::{limits, units::Fraction},
    diagnostic::InRange,
    raycast::Camera,
    sim::Actions,
};

/// All user settings. Changes take effect immediately.
#[derive(Resource, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The file format's version. Files are migrated as they are read.
    version: InRange<u32, 1, { migration::CURRENT_VERSION as i64 }>,
    /// Whether the window is in full-screen mode.
    pub full_screen: bool,
    /// Whether vertical synchronisation is enabled.
    pub vsync: bool,
    /// The maximum frame rate in frames per second, or 0 for no limit.
    pub frame_cap: InRange<u32, 0, 1000>,
    /// The size of the 3D view.
    pub resolution: Resolution,
    /// How the view is fitted to the window.
    pub scaling: Scaling,
    /// The horizontal field of view in degrees, at a 16:10 aspect ratio.
    pub field_of_view: InRange<f32, 50, 110>,
    /// How far dark and middle tones are raised, or lowered if it is negative.
    pub brightness: InRange<f32, -1, 1>,
    /// The crosshair's shape.
    pub crosshair: CrosshairShape,
    /// The crosshair's colour.
    pub crosshair_colour: CrosshairColour,
    /// Whether the map and the minimap turn so that the player faces up.
    pub rotate_map: bool,
    /// Whether the minimap is visible.
    pub minimap: bool,
    /// Whether the hit area of distant targets is slightly widened.
    pub aim_assist: bool,
    /// Whether sounds are also shown as text.
    pub captions: bool,
    /// The amplitude of view and weapon bobbing while walking.
    pub bob: Fraction,
    /// The amplitude of screen shake from hits and explosions.
    pub shake: Fraction,
    /// The intensity of muzzle flashes, light flicker and screen flashes.
    pub flashes: Fraction,
    /// The strength of the scanline effect, which darkens alternate rows.
    pub scanlines: Fraction,
    /// The strength of the vignette, which darkens the corners.
    pub vignette: Fraction,
    /// The volume of all audio.
    pub master_volume: Fraction,
    /// The volume of sound effects.
    pub effects_volume: Fraction,
    /// The volume of music.
    pub music_volume: Fraction,
    /// Whether new levels use grid-based movement: one cell per step, and 90-degree turns.
    pub crawl: bool,
    /// Whether the player runs by default, and walks while [`Action::Run`] is held.
    pub always_run: bool,
    /// The multiplier applied to mouse rotation.
    pub mouse_sensitivity: InRange<f32, 0, 40>,
    /// The turn rate for a key or a fully deflected stick, in degrees per second.
    pub turn_speed: InRange<f32, 30, 720>,
    /// Whether the player can look up and down. If not, shots are aimed vertically for the player.
    pub vertical_look: bool,
    /// Whether all inputs pitch the view in the opposite direction.
    pub invert_look: bool,
    /// The inputs bound to each built-in action. Actions omitted from the file keep their defaults.
    /// An action added since release 0.1.0 has an entry only once it has been rebound.
    #[serde(deserialize_with = "deserialize_controls_with_defaults")]
    controls: BTreeMap<Action, Vec<Input>>,
    /// The inputs bound to plugin actions, by action name. Entries persist while the plugin is not
    /// installed.
    #[serde(deserialize_with = "deserialize_bindings", skip_serializing_if = "BTreeMap::is_empty")]
    plugin_controls: BTreeMap<String, Vec<Input>>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            version: InRange(migration::CURRENT_VERSION),
            full_screen: false,
            vsync: true,
            frame_cap: InRange(0),
            resolution: Resolution::Fixed(UVec2::new(480, 300)),
            scaling: Scaling::Fill,
            field_of_view: InRange(80.0),
            brightness: InRange(0.0),
            crosshair: CrosshairShape::Cross,
            crosshair_colour: CrosshairColour::White,
            rotate_map: false,
            minimap: true,
            aim_assist: true,
            captions: false,
            bob: InRange(1.0),
            shake: InRange(1.0),
            flashes: InRange(1.0),
            scanlines: InRange(0.0),
            vignette: InRange(0.0),
            master_volume: InRange(0.8),
            effects_volume: InRange(1.0),
            music_volume: InRange(0.6),
            crawl: false,
            always_run: false,
            mouse_sensitivity: InRange(1.0),
            turn_speed: InRange(160.0),
            vertical_look: true,
            invert_look: false,
            controls: Action::iter_first_release_bindings().collect(),
            plugin_controls: BTreeMap::new(),
        }
    }
}

impl Settings {
    /// Creates the settings of `shot`, `bench` and previews, whose field of view is fixed.
    pub(crate) fn create_for_viewer() -> Self {
        Self { field_of_view: InRange(Camera::CLASSIC_FIELD_OF_VIEW), ..default() }
    }

    /// Returns the inputs bound to `action`.
    #[doc(alias = "get_bindings")]
    pub fn inputs(&self, action: Action, plugin_actions: &Actions) -> Vec<Input> {
        let Action::Plugin(index) = action else {
            let get_defaults = || self.list_unused_defaults(action, plugin_actions);
            return self.controls.get(&action).cloned().unwrap_or_else(get_defaults);
        };
        let (name, key) = plugin_actions[index];
        self.plugin_controls.get(name).cloned().unwrap_or_else(|| vec![Input::Key(key)])
    }

    /// Returns the default inputs of `action` that no stored binding or plugin action uses.
    fn list_unused_defaults(&self, action: Action, plugin_actions: &Actions) -> Vec<Input> {
        let is_used = |input: Input| {
            self.controls
                .values()
                .chain(self.plugin_controls.values())
                .any(|it| it.contains(&input))
                || plugin_actions.iter().any(|&(name, key)| {
                    input == Input::Key(key) && !self.plugin_controls.contains_key(name)
                })
        };
        action.get_default_inputs().iter().copied().filter(|&input| !is_used(input)).collect()
    }

    /// Replaces the inputs bound to `action` with `inputs`.
    pub fn bind(&mut self, action: Action, inputs: Vec<Input>, plugin_actions: &Actions) {
        let inputs = deduplicate_inputs(inputs);
        match action {
            Action::Plugin(index) => {
                self.plugin_controls.insert(plugin_actions[index].0.into(), inputs)
            }
            _ => self.controls.insert(action, inputs),
        };
    }

    /// Returns every action bound to `input`. More than one is a conflict.
    pub(crate) fn find_bound_actions(&self, input: Input, plugin_actions: &Actions) -> Vec<Action> {
        Action::all(plugin_actions)
            .filter(|&action| self.inputs(action, plugin_actions).contains(&input))
            .collect()
    }

    /// Resets all settings except the input bindings to their defaults.
    pub(crate) fn reset_options(&mut self) {
        let Self { controls, plugin_controls, .. } = std::mem::take(self);
        *self = Self { controls, plugin_controls, ..default() };
    }

    /// Resets all input bindings to their defaults.
    pub(crate) fn reset_controls(&mut self) {
        Self { controls: self.controls, plugin_controls: self.plugin_controls, .. } = default();
    }
}

fn deserialize_controls_with_defaults<'de, D: serde::Deserializer<'de>>(
    deserializer: D,
) -> Result<BTreeMap<Action, Vec<Input>>, D::Error> {
    let mut controls = Settings::default().controls;
    controls.append(&mut deserialize_bindings(deserializer)?);
    Ok(controls)
}

fn deserialize_bindings<'de, D: serde::Deserializer<'de>, Key: Deserialize<'de> + Ord>(
    deserializer: D,
) -> Result<BTreeMap<Key, Vec<Input>>, D::Error> {
    let entries = BTreeMap::<StringKey<Key>, Vec<Input>>::deserialize(deserializer)?;
    Ok(entries
        .into_iter()
        .map(|(StringKey(key), inputs)| (key, deduplicate_inputs(inputs)))
        .collect())
}

/// A map key that is deserialised through a `String`. Otherwise an error in its value could be
/// attributed only to the whole table, and every binding in the table would be discarded.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct StringKey<Key>(Key);

impl<'de, Key: Deserialize<'de>> Deserialize<'de> for StringKey<Key> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Key::deserialize(String::deserialize(deserializer)?.into_deserializer()).map(Self)
    }
}

fn deduplicate_inputs(mut inputs: Vec<Input>) -> Vec<Input> {
    let mut seen = HashSet::new();
    inputs.retain(|&input| seen.insert(input));
    inputs
}

/// The size of the 3D view in its own pixels, written `"480x300"` or `"native"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Resolution {
    /// A fixed size, upscaled by the largest integer factor that fits the window.
    Fixed(UVec2),
    /// One view pixel per screen pixel.
    Native,
}

impl TryFrom<String> for Resolution {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let (min_size, max_size) = (UVec2::new(160, 100), UVec2::from(limits::VIEW));
        let parse_dimension = |text: &str| text.trim().parse().ok();
        (text.split_once(['x', 'X']))
            .and_then(|(width, height)| {
                Some(UVec2::new(parse_dimension(width)?, parse_dimension(height)?))
            })
            .filter(|&size| size == size.clamp(min_size, max_size))
            .map(Self::Fixed)
            .or(text.eq_ignore_ascii_case("native").then_some(Self::Native))
            .ok_or_else(|| {
                let (min_size, max_size) = (Self::Fixed(min_size), Self::Fixed(max_size));
                format!(
                    "`{text}` is not a resolution: expected `native`, \
                     or a size from {min_size} to {max_size}"
                )
            })
    }
}

impl fmt::Display for Resolution {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Fixed(size) => write!(f, "{}x{}", size.x, size.y),
            Self::Native => f.write_str("native"),
        }
    }
}

impl From<Resolution> for String {
    fn from(resolution: Resolution) -> Self {
        resolution.to_string()
    }
}

/// How the window area that remains after integer upscaling is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scaling {
    /// The remaining area is black.
    #[doc(alias = "integer scaling")]
    Whole,
    /// The view's resolution is increased to fill the remaining area.
    Fill,
}
