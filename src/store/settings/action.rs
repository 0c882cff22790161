//! The actions that keys, buttons and sticks can be bound to.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Input, Stick, Way};
use crate::sim::Actions;

/// An input action that the player can trigger.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Reflect, Serialize, Deserialize,
)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Action {
    Forward,
    Backward,
    StrafeLeft,
    StrafeRight,
    TurnLeft,
    TurnRight,
    LookUp,
    LookDown,
    CentreView,
    Fire,
    Use,
    Reload,
    NextWeapon,
    PreviousWeapon,
    Weapon1,
    Weapon2,
    Weapon3,
    Weapon4,
    Weapon5,
    Weapon6,
    Weapon7,
    Weapon8,
    Weapon9,
    Map,
    Pause,
    QuickSave,
    QuickLoad,
    Run,
    LastWeapon,
    MapZoomIn,
    MapZoomOut,
    MapRotate,
    /// A plugin's action, by its index in [`Actions`].
    #[serde(skip)]
    Plugin(usize),
}

/// Each built-in action with its default inputs.
const DEFAULT_BINDINGS: [(Action, &[Input]); 32] = {
    use GamepadButtonType as Button;
    use Input::{Key, Mouse, Pad, Tilt, WheelDown, WheelUp};
    use KeyCode::*;
    [
        (Action::Forward, &[Key(KeyW), Key(ArrowUp), Tilt(Stick::Left, Way::Up)]),
        (Action::Backward, &[Key(KeyS), Key(ArrowDown), Tilt(Stick::Left, Way::Down)]),
        (Action::StrafeLeft, &[Key(KeyA), Tilt(Stick::Left, Way::Left)]),
        (Action::StrafeRight, &[Key(KeyD), Tilt(Stick::Left, Way::Right)]),
        (Action::TurnLeft, &[Key(ArrowLeft), Key(KeyO), Tilt(Stick::Right, Way::Left)]),
        (Action::TurnRight, &[Key(ArrowRight), Key(KeyP), Tilt(Stick::Right, Way::Right)]),
        (Action::LookUp, &[Key(KeyI), Tilt(Stick::Right, Way::Up)]),
        (Action::LookDown, &[Key(KeyK), Tilt(Stick::Right, Way::Down)]),
        (Action::CentreView, &[Key(KeyC), Pad(Button::RightThumb)]),
        (Action::Run, &[Key(ShiftLeft), Key(ShiftRight), Pad(Button::LeftTrigger2)]),
        (Action::Fire, &[Key(Space), Mouse(MouseButton::Left), Pad(Button::RightTrigger2)]),
        (Action::Use, &[Key(KeyE), Mouse(MouseButton::Right), Pad(Button::South)]),
        (Action::Reload, &[Key(KeyR), Pad(Button::West)]),
        (Action::NextWeapon, &[WheelDown, Pad(Button::RightTrigger)]),
        (Action::PreviousWeapon, &[WheelUp, Pad(Button::LeftTrigger)]),
        (Action::LastWeapon, &[Key(KeyQ), Pad(Button::North)]),
        (Action::Weapon1, &[Key(Digit1)]),
        (Action::Weapon2, &[Key(Digit2)]),
        (Action::Weapon3, &[Key(Digit3)]),
        (Action::Weapon4, &[Key(Digit4)]),
        (Action::Weapon5, &[Key(Digit5)]),
        (Action::Weapon6, &[Key(Digit6)]),
        (Action::Weapon7, &[Key(Digit7)]),
        (Action::Weapon8, &[Key(Digit8)]),
        (Action::Weapon9, &[Key(Digit9)]),
        (Action::Map, &[Key(Tab), Pad(Button::Select)]),
        (Action::MapZoomIn, &[Key(Equal), Key(NumpadAdd), Pad(Button::DPadUp)]),
        (Action::MapZoomOut, &[Key(Minus), Key(NumpadSubtract), Pad(Button::DPadDown)]),
        (Action::MapRotate, &[Key(KeyM), Mouse(MouseButton::Back), Pad(Button::DPadRight)]),
        (Action::Pause, &[Key(Escape), Mouse(MouseButton::Middle), Pad(Button::Start)]),
        (Action::QuickSave, &[Key(F5)]),
        (Action::QuickLoad, &[Key(F9)]),
    ]
};

impl Action {
    /// Iterates over the built-in actions, then `plugin_actions`.
    pub fn all(plugin_actions: &Actions) -> impl Iterator<Item = Self> + use<> {
        Self::iter_built_in().chain((0..plugin_actions.len()).map(Self::Plugin))
    }

    /// Iterates over the weapon selection actions, each with its slot number.
    pub fn weapons() -> impl Iterator<Item = (Self, u8)> {
        Self::iter_built_in()
            .filter(|action| (Self::Weapon1..=Self::Weapon9).contains(action))
            .zip(1..)
    }

    /// Returns the display name, such as "Strafe Left".
    #[doc(alias = "display_name")]
    pub fn title(self, plugin_actions: &Actions) -> String {
        match self {
            Self::Plugin(index) => super::input::to_title_case(plugin_actions[index].0),
            _ => super::input::to_title_case(&format!("{self:?}")),
        }
    }

    /// Returns the action whose serialised name is `name`, such as `strafe_left`. A plugin's
    /// action takes precedence, since the game may have gained the name after the plugin was written.
    pub(crate) fn from_name(name: &str, plugin_actions: &Actions) -> Option<Self> {
        let title = super::input::to_title_case(name);
        Self::all(plugin_actions).filter(|action| action.title(plugin_actions) == title).last()
    }

    fn iter_built_in() -> impl Iterator<Item = Self> {
        DEFAULT_BINDINGS.iter().map(|&(action, _)| action)
    }

    /// Returns whether release 0.1.0 lacks this built-in action. Settings files and plugins may
    /// already use the default inputs of such an action.
    fn is_added_since_first_release(self) -> bool {
        use Action::*;
        matches!(self, LookUp | LookDown | CentreView) || (Run..=MapRotate).contains(&self)
    }

    /// Iterates over the actions of release 0.1.0, each with its default inputs.
    pub(super) fn iter_first_release_bindings() -> impl Iterator<Item = (Self, Vec<Input>)> {
        (DEFAULT_BINDINGS.iter().filter(|(action, _)| !action.is_added_since_first_release()))
            .map(|&(action, inputs)| (action, inputs.to_vec()))
    }

    /// Returns the default inputs of a built-in action.
    pub(super) fn get_default_inputs(self) -> &'static [Input] {
        DEFAULT_BINDINGS.iter().find(|(action, _)| *action == self).map_or(&[], |entry| entry.1)
    }
}
