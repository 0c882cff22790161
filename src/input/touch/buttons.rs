//! The positions of the on-screen controls, in HUD pixels.

use bevy::prelude::*;

use crate::{sim::Actions, store::Action};

/// The shorter side of the screen for which the lengths below are given, about that of a phone in
/// logical pixels.
const REFERENCE_SIDE: f32 = 360.0;
const STICK_RADIUS: f32 = 44.0;
/// Where the stick is drawn while it is not touched, from the bottom-left corner.
const STICK_REST_OFFSET: Vec2 = Vec2::new(92.0, -118.0);
/// Each button near the right thumb, with its offset from the bottom-right corner and its radius.
const THUMB_BUTTONS: [(Action, Vec2, f32); 4] = [
    (Action::Fire, Vec2::new(-72.0, -122.0), 38.0),
    (Action::Use, Vec2::new(-156.0, -98.0), 28.0),
    (Action::Reload, Vec2::new(-140.0, -172.0), 25.0),
    (Action::NextWeapon, Vec2::new(-62.0, -200.0), 25.0),
];
const TOP_BUTTON_RADIUS: f32 = 22.0;
/// Width that the minimap takes in the top-right corner, which does not scale with the controls.
const MINIMAP_CLEARANCE: f32 = 86.0;

/// A round on-screen button.
#[derive(Clone, Copy)]
pub(crate) struct TouchButton {
    pub action: Action,
    pub centre: Vec2,
    pub radius: f32,
}

/// The geometry of the controls on a HUD of this size.
#[derive(Clone, Copy)]
pub(crate) struct TouchLayout(pub Vec2);

impl TouchLayout {
    /// Returns the HUD pixels in one unit of the reference screen.
    pub fn get_scale(self) -> f32 {
        self.0.min_element() / REFERENCE_SIDE
    }

    pub fn get_stick_radius(self) -> f32 {
        STICK_RADIUS * self.get_scale()
    }

    pub fn get_stick_rest_position(self) -> Vec2 {
        self.0.with_x(0.0) + STICK_REST_OFFSET * self.get_scale()
    }

    /// Returns the buttons for play. Plugins' actions continue the top row to the left.
    pub fn list_buttons(self, plugin_actions: &Actions) -> Vec<TouchButton> {
        let scale = self.get_scale();
        let thumb_buttons = THUMB_BUTTONS.map(|(action, offset, radius)| TouchButton {
            action,
            centre: self.0 + offset * scale,
            radius: radius * scale,
        });
        let top_actions = [Action::Pause, Action::Map]
            .into_iter()
            .chain((0..plugin_actions.len()).map(Action::Plugin));
        thumb_buttons.into_iter().chain(self.list_top_buttons(top_actions)).collect()
    }

    /// Returns a button for each of `actions`, from right to left along the top edge.
    pub fn list_top_buttons(self, actions: impl IntoIterator<Item = Action>) -> Vec<TouchButton> {
        let radius = TOP_BUTTON_RADIUS * self.get_scale();
        let buttons = (0_u8..).zip(actions).map(|(index, action)| {
            let x = self.0.x - MINIMAP_CLEARANCE - radius * (1.2 + 2.3 * f32::from(index));
            TouchButton { action, centre: Vec2::new(x, radius * 1.2), radius }
        });
        buttons.collect()
    }
}

/// Returns the label of the button that performs `action`, or of the one that leads to it.
pub fn get_button_label(action: Action, plugin_actions: &Actions) -> String {
    match action {
        Action::Pause | Action::QuickSave | Action::QuickLoad => "Menu".into(),
        Action::MapRotate => "Turn".into(),
        Action::NextWeapon | Action::PreviousWeapon | Action::LastWeapon => "Swap".into(),
        _ if Action::weapons().any(|(weapon, _)| weapon == action) => "Swap".into(),
        _ => action.title(plugin_actions),
    }
}
