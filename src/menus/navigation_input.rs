//! Maps keyboard, mouse and gamepad input to menu navigation input. The mapping is fixed, so
//! invalid bindings cannot make the menus unusable.

use bevy::{prelude::*, window::PrimaryWindow};

use super::MenuStack;
use crate::{
    input::DeviceState,
    store::{Input, Stick, Way},
    view::Layout,
};

/// Auto-repeat timing of a held direction, in seconds: (initial delay, interval).
const REPEAT_DELAY_AND_INTERVAL: (f32, f32) = (0.4, 0.08);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum MenuInput {
    Move(Way),
    /// Moves the selection by this many rows, without wrapping.
    Jump(isize),
    Scroll(isize),
    Accept,
    Back,
    Erase,
    Digit(u8),
    /// The cursor moved to this overlay position.
    Hover(IVec2),
    /// The cursor moved to this overlay position with the left button held.
    Drag(IVec2),
    Click(IVec2),
}

#[derive(Resource, Default)]
pub(super) struct MenuInputQueue {
    /// This frame's menu inputs, in order.
    pub inputs: Vec<MenuInput>,

    cursor: Option<IVec2>,
    /// The auto-repeating input, and the seconds until its next repeat.
    repeat_state: Option<(Input, f32)>,
}

pub(super) fn read_menu_inputs(
    mut queue: ResMut<MenuInputQueue>,
    (devices, menu, time): (Res<DeviceState>, Res<MenuStack>, Res<Time<Real>>),
    (window, layout): (Query<&Window, With<PrimaryWindow>>, Res<Layout>),
) {
    let MenuInputQueue { inputs, cursor, repeat_state } = &mut *queue;
    inputs.clear();
    let previous_cursor =
        std::mem::replace(cursor, window.iter().find_map(|window| layout.cursor(window)));
    if let Some(position) = cursor.filter(|&position| {
        previous_cursor.is_some_and(|previous_cursor| previous_cursor != position)
    }) {
        let is_down = devices.held.contains(&Input::Mouse(MouseButton::Left));
        inputs.push(if is_down { MenuInput::Drag(position) } else { MenuInput::Hover(position) });
    }

    // A movement key that was already held when a screen opened must not auto-repeat.
    repeat_state.take_if(|(input, _)| !devices.held.contains(input) || menu.get_page().is_none());
    if let Some((input, repeat_timer)) = repeat_state {
        *repeat_timer -= time.delta_seconds().min(REPEAT_DELAY_AND_INTERVAL.1);
        if *repeat_timer <= 0.0 {
            *repeat_timer = REPEAT_DELAY_AND_INTERVAL.1;
            inputs.extend(to_menu_input(*input, None));
        }
    }
    for &input in &devices.just_pressed {
        let menu_input = to_menu_input(input, *cursor);
        inputs.extend(menu_input);
        *repeat_state = matches!(menu_input, Some(MenuInput::Move(_) | MenuInput::Erase))
            .then_some((input, REPEAT_DELAY_AND_INTERVAL.0));
    }
}

fn to_menu_input(input: Input, cursor: Option<IVec2>) -> Option<MenuInput> {
    use GamepadButtonType::*;
    use Input::{Key, Mouse, Pad};
    use KeyCode::*;
    Some(match input {
        Key(ArrowUp | KeyW) | Pad(DPadUp) => MenuInput::Move(Way::Up),
        Key(ArrowDown | KeyS) | Pad(DPadDown) => MenuInput::Move(Way::Down),
        Key(ArrowLeft | KeyA) | Pad(DPadLeft) => MenuInput::Move(Way::Left),
        Key(ArrowRight | KeyD) | Pad(DPadRight) => MenuInput::Move(Way::Right),
        Input::Tilt(Stick::Left, direction) => MenuInput::Move(direction),
        Key(PageUp) | Pad(LeftTrigger) => MenuInput::Jump(-8),
        Key(PageDown) | Pad(RightTrigger) => MenuInput::Jump(8),
        Key(Home) => MenuInput::Jump(isize::MIN),
        Key(End) => MenuInput::Jump(isize::MAX),
        Input::WheelUp => MenuInput::Scroll(-1),
        Input::WheelDown => MenuInput::Scroll(1),
        Key(Enter | NumpadEnter | Space) | Pad(South) => MenuInput::Accept,
        Key(Escape) | Pad(East) | Mouse(MouseButton::Right | MouseButton::Back) => MenuInput::Back,
        Key(Backspace | Delete) | Pad(West) => MenuInput::Erase,
        Mouse(MouseButton::Left) => MenuInput::Click(cursor.unwrap_or(IVec2::NEG_ONE)),
        Key(_) => MenuInput::Digit(input.to_string().trim_start_matches("Numpad ").parse().ok()?),
        _ => return None,
    })
}
