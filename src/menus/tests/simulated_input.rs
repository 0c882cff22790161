//! Simulates keyboard, mouse, gamepad and window input by sending Bevy input events.

use bevy::{
    input::{
        ButtonState,
        gamepad::*,
        keyboard::{Key, KeyboardFocusLost, KeyboardInput},
        mouse::{MouseButtonInput, MouseMotion, MouseScrollUnit, MouseWheel},
    },
    prelude::*,
    window::WindowFocused,
};

use crate::{
    menus::MenuStack,
    store::{Input, Stick, Way},
    support::TestGame,
    view::Layout,
};

const TEST_GAMEPAD: Gamepad = Gamepad { id: 3 };

#[derive(Clone, Copy, Debug)]
pub enum Device {
    Keyboard,
    Mouse,
    Pad,
}

pub fn parse_input(name: &str) -> Input {
    name.to_owned().try_into().unwrap()
}

impl TestGame {
    pub fn connect_gamepad(&mut self) -> &mut Self {
        let connection = GamepadConnection::Connected(GamepadInfo { name: "Pad".into() });
        self.send_event(GamepadEvent::from(GamepadConnectionEvent::new(TEST_GAMEPAD, connection)))
    }

    pub fn set_pressed(&mut self, name: &str, is_pressed: bool) -> &mut Self {
        let state = if is_pressed { ButtonState::Pressed } else { ButtonState::Released };
        let (window, amount) = (Entity::PLACEHOLDER, f32::from(is_pressed));
        let make_wheel_event =
            |y: f32| MouseWheel { unit: MouseScrollUnit::Line, x: 0.0, y: y * amount, window };
        match parse_input(name) {
            Input::Key(key_code) => self.send_event(KeyboardInput {
                key_code,
                logical_key: Key::Dead(None),
                state,
                window,
            }),
            Input::Mouse(button) => self.send_event(MouseButtonInput { button, state, window }),
            Input::WheelUp => self.send_event(make_wheel_event(1.0)),
            Input::WheelDown => self.send_event(make_wheel_event(-1.0)),
            Input::Pad(button) => self.send_event(GamepadEvent::from(
                GamepadButtonChangedEvent::new(TEST_GAMEPAD, button, amount),
            )),
            Input::Tilt(stick, direction) => self.set_stick_position(
                stick,
                [Vec2::Y, Vec2::NEG_Y, Vec2::NEG_X, Vec2::X][direction as usize] * amount,
            ),
        }
    }

    /// Presses and releases each input in the comma-separated list `names`.
    pub fn tap_inputs(&mut self, names: &str) -> &mut Self {
        for name in names.split(',') {
            self.set_pressed(name, true).run_frames(1).set_pressed(name, false).run_frames(1);
        }
        self
    }

    pub fn set_stick_position(&mut self, stick: Stick, position: Vec2) -> &mut Self {
        use GamepadAxisType::*;
        let axes = if stick == Stick::Left {
            [LeftStickX, LeftStickY]
        } else {
            [RightStickX, RightStickY]
        };
        for (axis, value) in axes.into_iter().zip(position.to_array()) {
            self.send_event(GamepadEvent::from(GamepadAxisChangedEvent::new(
                TEST_GAMEPAD,
                axis,
                value,
            )));
        }
        self
    }

    pub fn disconnect_gamepad(&mut self) -> &mut Self {
        self.send_event(GamepadEvent::from(GamepadConnectionEvent::new(
            TEST_GAMEPAD,
            GamepadConnection::Disconnected,
        )))
    }

    pub fn move_mouse(&mut self, delta_x: f32) -> &mut Self {
        self.send_event(MouseMotion { delta: Vec2::X * delta_x })
    }

    pub fn set_focus(&mut self, focused: bool) -> &mut Self {
        self.app.world_mut().send_event_batch((!focused).then_some(KeyboardFocusLost));
        self.send_event(WindowFocused { window: Entity::PLACEHOLDER, focused }).run_frames(1)
    }

    pub fn get_window_mut(&mut self) -> Mut<'_, Window> {
        let world = self.app.world_mut();
        world.query::<&mut Window>().single_mut(world)
    }

    /// Moves the cursor to `overlay_position`, in overlay pixels.
    pub fn move_cursor_to(&mut self, overlay_position: IVec2) -> &mut Self {
        let layout = *self.get_resource::<Layout>();
        let position = layout.corner.as_ivec2() + overlay_position * layout.hud_scale as i32;
        self.get_window_mut().set_physical_cursor_position(Some(position.as_dvec2()));
        self.send_event(CursorMoved {
            window: Entity::PLACEHOLDER,
            position: position.as_vec2(),
            delta: None,
        })
        .run_frames(1)
    }

    pub fn get_row_rect(&self, label: &str) -> IRect {
        self.get_resource::<MenuStack>()
            .get_row_rect(label)
            .unwrap_or_else(|| panic!("row `{label}` is not visible"))
    }

    /// Selects the row with `label`, using only `device`.
    pub fn select_row(&mut self, device: Device, label: &str) -> &mut Self {
        for _ in 0..64 {
            match (device, self.get_resource::<MenuStack>().get_row_rect(label)) {
                (Device::Mouse, Some(row)) => return self.move_cursor_to(row.center()),
                (Device::Mouse, None) => self.tap_inputs("Wheel Down"),
                _ if self.get_selected_row().label == label => return self,
                (Device::Keyboard, _) => self.tap_inputs("Arrow Down"),
                (Device::Pad, _) => {
                    self.tap_inputs(&Input::Tilt(Stick::Left, Way::Down).to_string())
                }
            };
        }
        panic!("page `{}` has no row labelled `{label}`", self.get_heading());
    }

    /// Activates the rows with `labels` in order, using only `device`.
    pub fn activate_rows_with(&mut self, device: Device, labels: &[&str]) -> &mut Self {
        for label in labels {
            self.select_row(device, label)
                .tap_inputs(["Enter", "Mouse Left", "Pad A"][device as usize]);
        }
        self
    }

    pub fn activate_rows(&mut self, labels: &[&str]) -> &mut Self {
        self.activate_rows_with(Device::Keyboard, labels)
    }
}
