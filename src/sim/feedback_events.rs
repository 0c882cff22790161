//! Output events for audio, visual effects and the HUD. No simulation system reads them.

use bevy::prelude::*;

use super::SimApp;
use crate::grid::{Cell, EYE_HEIGHT, Terrain};

pub(super) fn plugin(app: &mut App) {
    app.add_tick_event::<Sound>().add_tick_event::<Effect>().add_tick_event::<Message>();
}

/// A request to play a sound.
#[derive(Event, Clone, Debug, PartialEq)]
pub struct Sound {
    /// The asset name in `assets/sounds/`.
    pub name: String,
    /// The source position, or `None` for a non-positional sound.
    pub from: Option<Vec2>,
}

impl Sound {
    /// Creates a non-positional sound, played at the listener.
    pub fn here(name: impl Into<String>) -> Self {
        Self { name: name.into(), from: None }
    }

    /// Creates a positional sound at `position`.
    pub fn at(name: impl Into<String>, position: Vec2) -> Self {
        Self { name: name.into(), from: Some(position) }
    }
}

/// A request to play a model's animation once, such as a spark.
#[derive(Event, Clone, Debug, PartialEq)]
pub struct Effect {
    /// The asset name in `assets/models/`.
    pub model: String,
    /// The position on the map, in cells.
    pub position: Vec2,
    /// The height of the effect's centre above the floor at `position`, in cells.
    pub height: f32,
    /// The radius of the emitted light, in cells.
    pub glow: f32,
}

impl Effect {
    /// Creates an effect at `position`, just below eye height, that emits no light.
    pub fn at(model: impl Into<String>, position: Vec2) -> Self {
        Self { model: model.into(), position, height: 0.47, glow: 0.0 }
    }

    /// Creates an effect just below `point`, whose z is an absolute height on `map`.
    pub fn from_point(model: impl Into<String>, point: Vec3, map: &Terrain) -> Self {
        let effect = Self::at(model, point.truncate());
        let eye_height = map.get_floor_height(Cell::at(effect.position)) + EYE_HEIGHT;
        Self { height: effect.height + (point.z - eye_height), ..effect }
    }
}

/// A HUD message. An action name in braces, such as `{use}`, is replaced with its key binding.
#[derive(Event, Clone, Debug, PartialEq, Eq)]
pub struct Message(pub String);
