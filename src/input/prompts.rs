//! Expands action placeholders in level messages to the names of the bound inputs.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{DeviceKind, DeviceState, touch::get_button_label};
use crate::{
    sim::Actions,
    store::{Action, Input, Settings},
};

/// Formats input prompts for the current bindings and the most recently used device.
#[derive(SystemParam)]
pub(crate) struct PromptFormatter<'w> {
    settings: Res<'w, Settings>,
    plugin_actions: Res<'w, Actions>,
    devices: Res<'w, DeviceState>,
}

impl PromptFormatter<'_> {
    /// Expands each action placeholder in `text`: "Press {use}" becomes "Press E". Unknown
    /// placeholders are left unchanged.
    pub fn expand_placeholders(&self, text: &str) -> String {
        let mut segments = text.split('{');
        let mut expanded = segments.next().unwrap_or_default().to_owned();
        for segment in segments {
            let prompt = segment
                .split_once('}')
                .and_then(|(name, rest)| Some(self.format_placeholder(name)? + rest));
            expanded += &prompt.unwrap_or_else(|| format!("{{{segment}"));
        }
        expanded
    }

    /// Returns the line of help for the full-screen map.
    pub fn format_map_controls(&self) -> String {
        if self.devices.last_device == DeviceKind::Touch {
            return "Drag: pan · Pinch: zoom".into();
        }
        let [pan, zoom_in, zoom_out, rotate] =
            [Action::Fire, Action::MapZoomIn, Action::MapZoomOut, Action::MapRotate].map(
                |action| {
                    let inputs = self.get_preferred_inputs(action);
                    join_input_names(&inputs[..inputs.len().min(1)], "or")
                },
            );
        format!("Hold {pan} and move: pan · {zoom_in}, {zoom_out}: zoom · {rotate}: rotate")
    }

    fn format_placeholder(&self, name: &str) -> Option<String> {
        use Action::*;
        if self.devices.last_device == DeviceKind::Touch {
            return self.format_touch_placeholder(name);
        }
        Some(match name {
            "walk" => self.format_directions(&[Forward, StrafeLeft, Backward, StrafeRight]),
            "turn" if self.devices.last_device == DeviceKind::Gamepad => {
                self.format_directions(&[TurnLeft, TurnRight])
            }
            "turn" => "the mouse".into(),
            _ => {
                let inputs =
                    self.get_preferred_inputs(Action::from_name(name, &self.plugin_actions)?);
                join_input_names(&inputs[..inputs.len().min(2)], "or")
            }
        })
    }

    fn format_touch_placeholder(&self, name: &str) -> Option<String> {
        use Action::*;
        let action = match name {
            "walk" => Forward,
            "turn" => TurnLeft,
            _ => Action::from_name(name, &self.plugin_actions)?,
        };
        Some(match action {
            Forward | Backward | StrafeLeft | StrafeRight => "your left thumb".into(),
            Run => "the stick past its ring".into(),
            TurnLeft | TurnRight | LookUp | LookDown | CentreView => "your right thumb".into(),
            _ => format!("[{}]", get_button_label(action, &self.plugin_actions)),
        })
    }

    /// Returns the stick's name if all `actions` are bound to one stick, otherwise one input name
    /// per action.
    fn format_directions(&self, actions: &[Action]) -> String {
        let inputs: Vec<Input> = actions
            .iter()
            .filter_map(|&action| self.get_preferred_inputs(action).first().copied())
            .collect();
        match inputs[..] {
            [Input::Tilt(stick, _), ..]
                if inputs.iter().all(
                    |&input| matches!(input, Input::Tilt(other_stick, _) if other_stick == stick),
                ) =>
            {
                format!("the {stick:?} stick").to_lowercase()
            }
            _ => join_input_names(&inputs, "and"),
        }
    }

    /// Returns the inputs bound to `action` on the most recently used device, falling back to all
    /// devices.
    fn get_preferred_inputs(&self, action: Action) -> Vec<Input> {
        let get_bindings = |action| self.settings.inputs(action, &self.plugin_actions);
        let get_device_bindings = |action| {
            let is_on_last_device = |candidate: &Input| {
                candidate.is_on_pad() == (self.devices.last_device == DeviceKind::Gamepad)
            };
            Some(get_bindings(action).into_iter().filter(is_on_last_device).collect())
                .filter(|candidate: &Vec<_>| !candidate.is_empty())
        };
        // A gamepad has no button per weapon slot, so fall back to `NextWeapon`.
        let is_weapon = Action::weapons().any(|(weapon, _)| weapon == action);
        let get_cycle_bindings = || get_device_bindings(Action::NextWeapon).filter(|_| is_weapon);
        get_device_bindings(action)
            .or_else(get_cycle_bindings)
            .unwrap_or_else(|| get_bindings(action))
    }
}

/// Joins the names of `inputs` with `conjunction`, as in "W, A, S and D".
fn join_input_names(inputs: &[Input], conjunction: &str) -> String {
    let names: Vec<String> = inputs.iter().map(Input::to_string).collect();
    match &names[..] {
        [] => "(no key)".into(),
        [only] => only.clone(),
        [others @ .., last] => format!("{} {conjunction} {last}", others.join(", ")),
    }
}
