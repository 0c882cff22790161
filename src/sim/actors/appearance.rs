//! Appearance and animation state components, which the renderer reads.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    colour::Rgb,
    content::{
        Mention, Part,
        units::{Factor, Fraction},
    },
    diagnostic::InRange,
    sim::{Phase, SimApp, Tick},
};

pub(super) fn plugin(app: &mut App) {
    app.register_part::<Look>().register_part::<Glow>().register_state::<Activity>("activity");
    app.add_rules(Phase::Decide, expire_activities);
}

/// Renders the actor as a sprite.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[doc(alias = "sprite")]
pub struct Look {
    /// The asset name in `assets/models/`.
    pub model: String,
    /// Scale factor applied to the model's size.
    #[serde(default = "get_unit_factor")]
    pub scale: Factor,
    /// The height of the sprite's bottom edge above the floor, in cells.
    #[serde(default)]
    pub lift: Fraction,
    /// Whether the sprite ignores lighting and fog while the actor is alive.
    #[serde(default)]
    pub bright: bool,
}

fn get_unit_factor() -> Factor {
    InRange(1.0)
}

impl Part for Look {
    const NAME: &'static str = "sprite";

    fn mentions(&self) -> Vec<Mention<'_>> {
        vec![Mention::Model(&self.model)]
    }
}

/// A point light, active while the actor is alive.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[doc(alias = "point light")]
pub struct Glow {
    /// The light's colour.
    pub colour: Rgb,
    /// The distance at which the light falls to zero, in cells.
    pub radius: InRange<f32, 0, 32>,
    /// The intensity at the centre, where 1 is full brightness.
    pub intensity: Factor,
    /// The fraction of the intensity that flickers.
    pub flicker: Fraction,
}

impl Default for Glow {
    fn default() -> Self {
        Self {
            colour: Rgb::WHITE,
            radius: InRange(4.0),
            intensity: get_unit_factor(),
            flicker: InRange(0.0),
        }
    }
}

impl Part for Glow {
    const NAME: &'static str = "light";
}

/// An actor's animation state. Each variant has an animation of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[doc(alias = "animation state")]
pub enum Doing {
    /// Stationary.
    Idle,
    /// Moving.
    Walk,
    /// Winding up an attack.
    Aim,
    /// Striking or shooting.
    Attack,
    /// Flinching.
    Pain,
    /// Dying, breaking or dead.
    Die,
}

impl Doing {
    /// Returns the animation name for this state.
    pub fn animation(self) -> &'static str {
        ["idle", "walk", "aim", "attack", "pain", "die"][self as usize]
    }
}

/// An actor's current animation state, with its start and end ticks.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Activity {
    /// The current state.
    pub doing: Doing,
    /// The tick at which the state began.
    pub since: Tick,
    /// The tick at which an attack stage or a flinch ends.
    pub until: Tick,
}

impl Activity {
    /// Creates an activity in state `doing`, from tick `since` to tick `until`.
    pub fn new(doing: Doing, since: Tick, until: Tick) -> Self {
        Self { doing, since, until }
    }

    pub(super) fn new_idle(now: Tick) -> Self {
        Self::new(Doing::Idle, now, now)
    }

    /// Returns whether the state prevents walking and starting an attack.
    pub fn is_busy(&self) -> bool {
        !matches!(self.doing, Doing::Idle | Doing::Walk)
    }
}

fn expire_activities(mut actors: Query<&mut Activity>, now: Res<Tick>) {
    for mut activity in &mut actors {
        if activity.is_busy() && activity.doing != Doing::Die && *now >= activity.until {
            *activity = Activity::new_idle(*now);
        }
    }
}
