//! Touch input: a floating stick on the left, drag to look on the right, buttons, and gestures for
//! the menus. A finger keeps the role that it had when it touched the screen.

mod buttons;

use bevy::{input::touch::TouchPhase, prelude::*, window::PrimaryWindow};
pub(crate) use buttons::{TouchButton, TouchLayout, get_button_label};

use super::{
    ControlStatus, DeviceState, FullMap, MapGesture,
    devices::{get_stick_deflection, update_last_device},
};
use crate::{
    sim::Actions,
    store::{Action, Way},
    view::Layout,
};

/// A finger that lands left of this fraction of the screen's width moves the stick.
const STICK_AREA_WIDTH: f32 = 0.42;
/// The fraction of the stick's radius within which it has no effect.
const STICK_DEAD_ZONE: f32 = 0.15;
/// A finger this many radii from the centre of the stick also holds Run.
const STICK_RUN_OFFSET: f32 = 1.5;
/// A button also takes a touch that is this many times its radius from its centre.
const BUTTON_HIT_FACTOR: f32 = 1.15;
/// The distance that a tap may move, in units of [`TouchLayout::get_scale`].
const MAX_TAP_DISTANCE: f32 = 10.0;
/// Mouse counts equivalent to a drag of one unit of [`TouchLayout::get_scale`].
const COUNTS_PER_UNIT: f32 = 4.0;
/// The buttons of the full-screen map.
const MAP_ACTIONS: [Action; 3] = [Action::Pause, Action::Map, Action::MapRotate];

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<TouchState>().init_resource::<Layout>();
    app.add_systems(PreUpdate, read_touches.after(update_last_device));
}

/// A finger's action on a menu, with positions in HUD pixels.
#[derive(Clone, Copy)]
pub(crate) enum Gesture {
    Press(Vec2),
    /// A finger has moved too far for a tap. It is repeated for each later movement.
    Drag {
        start: Vec2,
        position: Vec2,
    },
    Tap(Vec2),
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Stick,
    Look,
    Map,
    Button(Action),
    Menu { is_dragging: bool },
}

struct Finger {
    id: u64,
    role: Role,
    start: Vec2,
    position: Vec2,
}

/// The fingers on the screen, and what they did in this frame.
#[derive(Resource, Default)]
pub(crate) struct TouchState {
    /// The buttons that can be pressed now.
    pub buttons: Vec<TouchButton>,
    pub gestures: Vec<Gesture>,
    /// The drag that turns the view, in mouse counts.
    pub look_delta: Vec2,
    fingers: Vec<Finger>,
    tapped_actions: Vec<Action>,
    map_gestures: Vec<MapGesture>,
    /// The stick's offset as a fraction of its radius, with y upwards.
    stick_offset: Vec2,
}

impl TouchState {
    pub(super) fn is_tapped(&self, action: Action) -> bool {
        self.tapped_actions.contains(&action)
    }

    /// Returns the analogue value of `action`, from 0 to 1.
    pub fn get_strength(&self, action: Action) -> f32 {
        let direction = match action {
            Action::Forward => Way::Up,
            Action::Backward => Way::Down,
            Action::StrafeLeft => Way::Left,
            Action::StrafeRight => Way::Right,
            Action::Run => return (self.stick_offset.length() > STICK_RUN_OFFSET).into(),
            _ => return self.find_finger(Role::Button(action)).is_some().into(),
        };
        let deflection = (self.stick_offset.length() - STICK_DEAD_ZONE) / (1.0 - STICK_DEAD_ZONE);
        let position = self.stick_offset.normalize_or_zero() * deflection.clamp(0.0, 1.0);
        get_stick_deflection(position, direction)
    }

    /// Returns the stick's centre and the position of the finger on it, if there is one.
    pub fn get_stick(&self) -> Option<(Vec2, Vec2)> {
        self.find_finger(Role::Stick).map(|finger| (finger.start, finger.position))
    }

    fn find_finger(&self, role: Role) -> Option<&Finger> {
        self.fingers.iter().find(|finger| finger.role == role)
    }

    /// If `fixed_role` is set, a finger that misses the buttons takes it.
    fn add_finger(
        &mut self,
        id: u64,
        position: Vec2,
        layout: TouchLayout,
        fixed_role: Option<Role>,
    ) {
        let is_hit = |button: &&TouchButton| {
            button.centre.distance(position) <= button.radius * BUTTON_HIT_FACTOR
        };
        let role = if let Some(button) = self.buttons.iter().find(is_hit) {
            self.tapped_actions.push(button.action);
            Role::Button(button.action)
        } else if let Some(role) = fixed_role {
            self.gestures.extend((role != Role::Map).then_some(Gesture::Press(position)));
            role
        } else if position.x < layout.0.x * STICK_AREA_WIDTH && self.get_stick().is_none() {
            Role::Stick
        } else {
            Role::Look
        };
        self.fingers.push(Finger { id, role, start: position, position });
    }

    fn move_finger(&mut self, id: u64, position: Vec2, layout: TouchLayout) {
        let other_finger = self.fingers.iter().find(|it| it.role == Role::Map && it.id != id);
        let pinch_anchor = other_finger.map(|finger| finger.position);
        let Some(finger) = self.fingers.iter_mut().find(|finger| finger.id == id) else { return };
        let delta = position - std::mem::replace(&mut finger.position, position);
        match &mut finger.role {
            // The thumb that fires also aims.
            Role::Look | Role::Button(Action::Fire) => {
                self.look_delta += delta / layout.get_scale() * COUNTS_PER_UNIT
            }
            Role::Map => {
                self.map_gestures.push(pinch_anchor.map_or(MapGesture::Pan(delta), |anchor| {
                    let [before, after] =
                        [position - delta, position].map(|it| it.distance(anchor).max(1.0));
                    MapGesture::Zoom(after / before)
                }))
            }
            Role::Menu { is_dragging } => {
                let start = finger.start;
                *is_dragging |= start.distance(position) > MAX_TAP_DISTANCE * layout.get_scale();
                self.gestures.extend(is_dragging.then_some(Gesture::Drag { start, position }));
            }
            Role::Stick | Role::Button(_) => {}
        }
    }

    fn remove_finger(&mut self, id: u64) -> Option<Finger> {
        self.fingers.extract_if(.., |finger| finger.id == id).next()
    }
}

fn read_touches(
    mut events: EventReader<TouchInput>,
    mut state: ResMut<TouchState>,
    (window, layout): (Query<&Window, With<PrimaryWindow>>, Res<Layout>),
    (control_status, devices, plugin_actions): (ControlStatus, Res<DeviceState>, Res<Actions>),
    (full_map, mut map_gestures): (Res<FullMap>, EventWriter<MapGesture>),
) {
    let touch_layout = TouchLayout(layout.hud.as_vec2());
    let is_in_control = control_status.is_player_in_control();
    state.gestures.clear();
    state.tapped_actions.clear();
    state.look_delta = Vec2::ZERO;
    let (buttons, fixed_role) = match (is_in_control, full_map.0) {
        (true, false) => (touch_layout.list_buttons(&plugin_actions), None),
        (true, true) => (touch_layout.list_top_buttons(MAP_ACTIONS), Some(Role::Map)),
        (false, _) => (
            touch_layout
                .list_top_buttons(control_status.is_watching_replay().then_some(Action::Pause)),
            Some(Role::Menu { is_dragging: false }),
        ),
    };
    state.buttons = buttons;
    // A window that loses focus may never receive the end of a touch.
    if devices.is_window_inactive() {
        state.fingers.clear();
    }

    let scale_factor = window.get_single().map_or(1.0, Window::scale_factor);
    for &TouchInput { phase, id, position, .. } in events.read() {
        let position = layout.to_hud_position(position * scale_factor);
        match phase {
            TouchPhase::Started => state.add_finger(id, position, touch_layout, fixed_role),
            TouchPhase::Moved => state.move_finger(id, position, touch_layout),
            TouchPhase::Canceled => _ = state.remove_finger(id),
            TouchPhase::Ended => {
                if let Some(Finger { role: Role::Menu { is_dragging: false }, start, .. }) =
                    state.remove_finger(id)
                {
                    state.gestures.push(Gesture::Tap(start));
                }
            }
        }
    }
    map_gestures.send_batch(state.map_gestures.drain(..));
    state.stick_offset = state.get_stick().map_or_default(|(centre, position)| {
        (position - centre) * Vec2::new(1.0, -1.0) / touch_layout.get_stick_radius()
    });
}
