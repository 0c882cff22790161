//! Opens the full-screen map, and converts actions to the gestures that move it.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{PlayerInputSet, Signals};
use crate::{
    session::{FrameSet, Mode},
    sim::Outcome,
    store::Action,
};

/// Panning speed of a key or a fully deflected stick, in HUD pixels per second.
const PAN_SPEED: f32 = 220.0;
/// Panning distance per mouse count, in HUD pixels.
const PAN_PER_MOUSE_COUNT: f32 = 0.5;
/// The zoom factor of one press or wheel notch.
const ZOOM_STEP: f32 = 1.4;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<FullMap>().add_event::<MapGesture>();
    let systems = (toggle_full_map, send_map_gestures).chain();
    app.add_systems(Update, systems.in_set(FrameSet::Input).before(PlayerInputSet));
}

/// Whether the full-screen map is open.
#[derive(Resource, Default)]
pub struct FullMap(pub bool);

/// A change to the view of the full-screen map. It is ignored while the map is closed.
#[derive(Event, Clone, Copy, Debug)]
pub enum MapGesture {
    /// Drags the map by this many HUD pixels, rightwards and downwards.
    Pan(Vec2),
    /// Multiplies the map's scale by this factor.
    Zoom(f32),
    /// Toggles `Settings::rotate_map`.
    ToggleRotation,
}

/// System parameter that reports whether the map takes inputs from the player's movement.
#[derive(SystemParam)]
pub(super) struct MapControl<'w> {
    full_map: Res<'w, FullMap>,
    signals: Signals<'w>,
}

impl MapControl<'_> {
    pub fn is_open(&self) -> bool {
        self.full_map.0
    }

    /// Returns whether Fire is down on the open map, so that movement pans it.
    pub fn is_panning(&self) -> bool {
        self.is_open()
            && (self.signals.tapped(Action::Fire) || self.signals.strength(Action::Fire) > 0.5)
    }
}

fn toggle_full_map(
    mut full_map: ResMut<FullMap>,
    signals: Signals,
    (mode, outcome): (Res<Mode>, Res<Outcome>),
) {
    match *mode {
        Mode::Playing if *outcome == Outcome::Playing => full_map.0 ^= signals.tapped(Action::Map),
        Mode::Paused => {}
        _ => full_map.0 = false,
    }
}

fn send_map_gestures(
    map_control: MapControl,
    (mode, time): (Res<Mode>, Res<Time<Real>>),
    mut gestures: EventWriter<MapGesture>,
) {
    use Action::*;
    if !map_control.is_open() || *mode != Mode::Playing {
        return;
    }
    let signals = &map_control.signals;
    let bindings = [
        (MapZoomIn, MapGesture::Zoom(ZOOM_STEP)),
        (PreviousWeapon, MapGesture::Zoom(ZOOM_STEP)),
        (MapZoomOut, MapGesture::Zoom(ZOOM_STEP.recip())),
        (NextWeapon, MapGesture::Zoom(ZOOM_STEP.recip())),
        (MapRotate, MapGesture::ToggleRotation),
    ];
    gestures.send_batch(bindings.iter().filter(|it| signals.tapped(it.0)).map(|it| it.1));
    if map_control.is_panning() {
        let get_strength = |first, second| signals.strength(first).max(signals.strength(second));
        let direction = Vec2::new(
            get_strength(StrafeRight, TurnRight) - get_strength(StrafeLeft, TurnLeft),
            get_strength(Backward, LookDown) - get_strength(Forward, LookUp),
        );
        let offset = signals.get_mouse_delta() * PAN_PER_MOUSE_COUNT
            - direction * PAN_SPEED * time.delta_seconds();
        gestures.send_batch((offset != Vec2::ZERO).then_some(MapGesture::Pan(offset)));
    }
}
