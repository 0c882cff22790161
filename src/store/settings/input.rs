//! Keyboard, mouse and gamepad inputs, and their human-readable names.

use std::{fmt, sync::LazyLock};

use bevy::{
    prelude::*,
    reflect::{TypeInfo, Typed},
};
use serde::{
    Deserialize, Serialize,
    de::value::{Error, StrDeserializer},
};

use crate::diagnostic::suggest_name;

/// A physical input that can be bound to an action.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Input {
    /// A key, identified by its physical position and named after the US layout.
    Key(KeyCode),
    /// A mouse button.
    Mouse(MouseButton),
    /// One mouse wheel step up.
    WheelUp,
    /// One mouse wheel step down.
    WheelDown,
    /// A gamepad's button or trigger.
    #[doc(alias = "gamepad button")]
    Pad(GamepadButtonType),
    /// A gamepad stick deflected in one direction.
    #[doc(alias = "stick direction")]
    Tilt(Stick, Way),
}

/// One of a gamepad's sticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect)]
pub enum Stick {
    /// The left analogue stick.
    Left,
    /// The right analogue stick.
    Right,
}

/// A direction of stick deflection or menu navigation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect)]
#[allow(missing_docs, reason = "the names say it all")]
#[doc(alias = "direction")]
pub enum Way {
    Up,
    Down,
    Left,
    Right,
}

impl Way {
    /// All four directions.
    pub const ALL: [Self; 4] = [Self::Up, Self::Down, Self::Left, Self::Right];
}

/// Display names of gamepad buttons, in the Xbox layout.
const GAMEPAD_BUTTON_NAMES: [(GamepadButtonType, &str); 12] = [
    (GamepadButtonType::South, "A"),
    (GamepadButtonType::East, "B"),
    (GamepadButtonType::West, "X"),
    (GamepadButtonType::North, "Y"),
    (GamepadButtonType::LeftTrigger, "LB"),
    (GamepadButtonType::RightTrigger, "RB"),
    (GamepadButtonType::LeftTrigger2, "LT"),
    (GamepadButtonType::RightTrigger2, "RT"),
    (GamepadButtonType::DPadUp, "Up"),
    (GamepadButtonType::DPadDown, "Down"),
    (GamepadButtonType::DPadLeft, "Left"),
    (GamepadButtonType::DPadRight, "Right"),
];

/// Lookup table of every named input and its name.
static INPUT_NAMES: LazyLock<Vec<(Input, String)>> = LazyLock::new(|| {
    (iter_unit_variants().map(Input::Key))
        .chain(iter_unit_variants().chain((6..=32).map(MouseButton::Other)).map(Input::Mouse))
        .chain([Input::WheelUp, Input::WheelDown])
        .chain(iter_unit_variants().map(Input::Pad))
        .chain(
            Input::iter_stick_directions().map(|(stick, direction)| Input::Tilt(stick, direction)),
        )
        .map(|input| (input, input.to_string()))
        .collect()
});

impl Input {
    /// Iterates over every combination of stick and direction.
    pub(crate) fn iter_stick_directions() -> impl Iterator<Item = (Stick, Way)> {
        [Stick::Left, Stick::Right]
            .into_iter()
            .flat_map(|stick| Way::ALL.map(|direction| (stick, direction)))
    }

    /// Returns whether this is a gamepad button or stick input.
    pub fn is_on_pad(self) -> bool {
        matches!(self, Self::Pad(_) | Self::Tilt(..))
    }

    /// Returns whether this input can be written to the settings file. Unidentified keys have no
    /// name.
    pub(crate) fn has_name(self) -> bool {
        INPUT_NAMES.iter().any(|&(input, _)| input == self)
    }
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = |value: &dyn fmt::Debug| to_title_case(&format!("{value:?}"));
        match self {
            Self::Key(key) => {
                f.write_str(name(key).trim_start_matches("Key ").trim_start_matches("Digit "))
            }
            Self::Mouse(MouseButton::Other(number)) => write!(f, "Mouse {number}"),
            Self::Mouse(button) => write!(f, "Mouse {button:?}"),
            Self::WheelUp | Self::WheelDown => f.write_str(&name(self)),
            Self::Pad(button) => {
                match GAMEPAD_BUTTON_NAMES.iter().find(|(candidate, _)| candidate == button) {
                    Some((_, label)) => write!(f, "Pad {label}"),
                    None => write!(f, "Pad {}", name(button)),
                }
            }
            Self::Tilt(stick, direction) => write!(f, "{stick:?} Stick {direction:?}"),
        }
    }
}

impl TryFrom<String> for Input {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let entry = INPUT_NAMES.iter().find(|(_, name)| name.eq_ignore_ascii_case(text.trim()));
        entry.map(|&(input, _)| input).ok_or_else(|| {
            let hint = suggest_name(&text, INPUT_NAMES.iter().map(|(_, name)| name.to_lowercase()))
                .unwrap_or_else(|| "bind it in the Controls menu to see its name".into());
            format!("`{text}` is not a valid key or button name: {hint}")
        })
    }
}

impl From<Input> for String {
    fn from(input: Input) -> Self {
        input.to_string()
    }
}

/// Iterates over the unit variants of the enum `T`.
fn iter_unit_variants<T: Typed + Deserialize<'static>>() -> impl Iterator<Item = T> {
    let TypeInfo::Enum(info) = T::type_info() else { unreachable!("`T` must be an enum") };
    let variant = |name: &&str| T::deserialize(StrDeserializer::<Error>::new(name)).ok();
    info.variant_names().iter().filter_map(variant)
}

/// Converts `ArrowUp` or `arrow_up` to "Arrow Up", and `Weapon1` to "Weapon 1". `F1` is unchanged.
pub(crate) fn to_title_case(name: &str) -> String {
    let mut text = String::new();
    let mut previous = '_';
    for character in name.chars() {
        let starts_word = matches!(previous, '_' | '-' | ' ')
            || previous.is_lowercase() && !character.is_lowercase();
        match character {
            '_' | '-' | ' ' => {}
            _ if starts_word => text.extend([' ', character.to_ascii_uppercase()]),
            _ => text.push(character),
        }
        previous = character;
    }
    text.trim_start().into()
}
