//! Maps inputs to actions with leafwing-input-manager.
//!
//! Its buttons miss a press that is released within one frame, and merge presses in consecutive
//! frames. Each action is therefore mapped twice: to an analogue value and to a just-pressed flag.

use bevy::{ecs::system::SystemParam, prelude::*};
use leafwing_input_manager::{
    clashing_inputs::BasicInputs, plugin::InputManagerSystem, prelude::*,
    user_input::updating::CentralInputStore,
};
use serde::Serialize;

use super::{
    devices::{DeviceState, get_stick_axes, get_stick_deflection},
    pointer::PointerMotion,
    touch::TouchState,
};
use crate::{
    sim::Actions,
    store::{Action, Input, Settings},
};

/// Inner and outer dead zone radii. Stick deflection is 0 below the first and 1 above the second.
const STICK_DEAD_ZONE: (f32, f32) = (0.22, 0.92);

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(InputManagerPlugin::<MappedAction>::default());
    app.init_resource::<InputMap<MappedAction>>().init_resource::<ActionState<MappedAction>>();
    app.insert_resource(ClashStrategy::PressAll);
    app.add_systems(
        PreUpdate,
        (rebuild_input_map.run_if(resource_changed::<Settings>), store_pressed_inputs)
            .chain()
            .after(InputManagerSystem::Tick)
            .after(InputManagerSystem::Unify)
            .before(InputManagerSystem::Update),
    );
}

/// System parameter for reading this frame's input state by action.
#[derive(SystemParam)]
#[doc(alias = "action state")]
pub struct Signals<'w> {
    state: Res<'w, ActionState<MappedAction>>,
    pointer_motion: Res<'w, PointerMotion>,
    touch: Res<'w, TouchState>,
}

impl Signals<'_> {
    /// Returns whether an input bound to `action` was pressed in this frame, even if already
    /// released.
    #[doc(alias = "just_pressed")]
    pub fn tapped(&self, action: Action) -> bool {
        self.state.pressed(&MappedAction::JustPressed(action)) || self.touch.is_tapped(action)
    }

    /// Returns the analogue value of `action`, from 0 to 1.
    #[doc(alias = "value")]
    pub fn strength(&self, action: Action) -> f32 {
        let value = self.state.value(&MappedAction::AnalogValue(action));
        value.max(self.touch.get_strength(action)).min(1.0)
    }

    /// Returns this frame's mouse or finger motion in counts, positive rightwards and downwards.
    pub(super) fn get_mouse_delta(&self) -> Vec2 {
        self.pointer_motion.delta + self.touch.look_delta
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect)]
enum MappedAction {
    JustPressed(Action),
    AnalogValue(Action),
}

impl Actionlike for MappedAction {
    fn input_control_kind(&self) -> InputControlKind {
        match self {
            Self::JustPressed(_) => InputControlKind::Button,
            Self::AnalogValue(_) => InputControlKind::Axis,
        }
    }
}

/// A virtual button that is pressed only in the frame in which its input was pressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect, Serialize)]
struct TapInput(Input);

impl UserInput for TapInput {
    fn kind(&self) -> InputControlKind {
        InputControlKind::Button
    }

    fn decompose(&self) -> BasicInputs {
        BasicInputs::Simple(Box::new(*self))
    }
}

impl Buttonlike for TapInput {
    fn pressed(&self, store: &CentralInputStore, _: Gamepad) -> bool {
        store.pressed(self)
    }
}

/// A virtual axis with the analogue value of its input, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect, Serialize)]
struct AnalogInput(Input);

impl UserInput for AnalogInput {
    fn kind(&self) -> InputControlKind {
        InputControlKind::Axis
    }

    fn decompose(&self) -> BasicInputs {
        BasicInputs::None
    }
}

impl Axislike for AnalogInput {
    fn value(&self, store: &CentralInputStore, gamepad: Gamepad) -> f32 {
        match self.0 {
            Input::Key(key) => key.pressed(store, gamepad).into(),
            Input::Mouse(button) => button.pressed(store, gamepad).into(),
            Input::Pad(button) => button.pressed(store, gamepad).into(),
            Input::WheelUp | Input::WheelDown => 0.0,
            Input::Tilt(stick, direction) => {
                let position = Vec2::from(
                    get_stick_axes(stick).map(|axis| store.value(&GamepadAxis::new(gamepad, axis))),
                );
                // The dead zone is radial, so that diagonals also reach full speed.
                let (inner_radius, outer_radius) = STICK_DEAD_ZONE;
                let deflection = ((position.length() - inner_radius)
                    / (outer_radius - inner_radius))
                    .clamp(0.0, 1.0);
                get_stick_deflection(position.normalize_or_zero() * deflection, direction)
            }
        }
    }
}

fn rebuild_input_map(
    (settings, plugin_actions): (Res<Settings>, Res<Actions>),
    mut input_map: ResMut<InputMap<MappedAction>>,
    mut state: ResMut<ActionState<MappedAction>>,
) {
    // Reset the state, because an action with no bindings would keep its last value.
    *state = ActionState::default();
    *input_map = InputMap::default();
    for action in Action::all(&plugin_actions) {
        for input in settings.inputs(action, &plugin_actions) {
            input_map.insert(MappedAction::JustPressed(action), TapInput(input));
            input_map.insert_axis(MappedAction::AnalogValue(action), AnalogInput(input));
        }
    }
}

fn store_pressed_inputs(
    devices: Res<DeviceState>,
    mut store: ResMut<CentralInputStore>,
    mut input_map: ResMut<InputMap<MappedAction>>,
) {
    devices.just_pressed.iter().for_each(|&input| store.update_buttonlike(TapInput(input), true));
    match devices.active_gamepad {
        Some(gamepad) => input_map.set_gamepad(gamepad),
        None => input_map.clear_gamepad(),
    };
}
