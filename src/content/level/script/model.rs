//! The closed set of conditions and consequences in which every event and action describes itself.
//! The simulation executes this description, and the checker and the bot read it.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::{
    content::{
        CellKind, Paint, Parts, Structure,
        units::{Factor, Fraction, Height, Points, Seconds, Speed},
    },
    diagnostic::InRange,
};

/// What an event requires. Each `String` is a tag unless stated otherwise.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Condition {
    /// The player uses a tagged wall, door, grate or actor.
    Use(String),
    /// The player's shot hits a tagged wall, door or actor.
    Shoot(String),
    /// The player moves into the tagged cells from outside them, or starts in them.
    Enter(String),
    /// The player moves out of the tagged cells.
    Leave(String),
    /// The player is in a tagged cell.
    Inside(String),
    /// Every tagged actor with `health` on this difficulty has spawned, and is dead or removed.
    Death(String),
    /// A tagged item has been collected.
    Pickup(String),
    /// A tagged actor is dead or has less than `share` of its health.
    HealthBelow {
        /// The actors' tag.
        tag: String,
        /// The threshold, as a fraction of full health.
        share: Fraction,
    },
    /// This time has elapsed since the level started, or since the trigger last fired.
    Time(Seconds),
    /// The flag with this name is set.
    Flag(String),
    /// None of the above. The checker cannot predict the event.
    Unknown,
}

impl Condition {
    /// Returns whether the condition describes an instant, as opposed to a lasting state.
    pub fn is_momentary(&self) -> bool {
        matches!(self, Self::Use(_) | Self::Shoot(_) | Self::Enter(_) | Self::Leave(_))
    }
}

/// What an action changes. Each `String` is a tag unless stated otherwise.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Consequence {
    /// Unlocks the tagged doors and holds them open.
    OpenDoors(String),
    /// Holds the tagged doors shut. Each closes once its doorway is unoccupied.
    CloseDoors(String),
    /// Starts moving floors.
    MoveFloor(PlaneMove),
    /// Starts moving ceilings.
    MoveCeiling(PlaneMove),
    /// Moves the player to the only tagged cell.
    Teleport(String),
    /// Spawns the tagged deferred actors that are absent or dead.
    Spawn(String),
    /// Despawns the tagged actors.
    Remove(String),
    /// Merges `with` into the components of the living tagged actors.
    Modify {
        /// The actors' tag.
        tag: String,
        /// The component overrides.
        with: Parts,
    },
    /// Sets the flag with this name.
    SetFlag(String),
    /// Clears the flag with this name.
    ClearFlag(String),
    /// Delays the trigger's remaining actions.
    Wait(Seconds),
    /// Changes textures or the floor effect.
    Repaint(SurfaceChange),
    /// Counts a secret, the first time that the trigger fires.
    CountSecret,
    /// Completes the level. The level with this name follows, if one is given.
    Exit(Option<String>),
    /// None of the above. The checker cannot predict the result.
    Unknown,
}

/// A movement of floors or ceilings to an absolute height.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlaneMove {
    /// The cells' tag.
    pub tag: String,
    /// The target height. A floor stops at its ceiling, and a ceiling at its floor.
    pub to: Height,
    /// The speed, in cells per second.
    #[serde(default = "get_default_speed")]
    pub speed: Speed,
    /// Damage per second to a body that blocks the movement.
    #[serde(default)]
    pub crush: Points,
}

impl PlaneMove {
    /// The value of `speed` if a level omits it.
    pub const DEFAULT_SPEED: Speed = InRange(1.5);

    /// Returns a movement of the cells with `tag` to the height `to`, at the default speed.
    pub fn new(tag: impl Into<String>, to: Height) -> Self {
        Self { tag: tag.into(), to, speed: Self::DEFAULT_SPEED, crush: InRange(0) }
    }
}

fn get_default_speed() -> Speed {
    PlaneMove::DEFAULT_SPEED
}

/// New surfaces for tagged cells. `None` leaves a surface unchanged.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SurfaceChange {
    /// The cells' tag.
    pub tag: String,
    /// The surface of a wall, push-wall, door panel or grate.
    pub wall: Option<Paint>,
    /// The floor surface.
    pub floor: Option<Paint>,
    /// The ceiling surface. Sky is never replaced.
    pub ceiling: Option<Paint>,
    /// The surface of the vertical faces of the floor and ceiling.
    pub side: Option<Paint>,
    /// The floor effect.
    pub floor_effect: Option<FloorEffect>,
}

impl SurfaceChange {
    /// Iterates over the `(key, paint)` pairs of the surfaces that are set.
    pub(in crate::content) fn iter_paints(&self) -> impl Iterator<Item = (&'static str, &Paint)> {
        let Self { wall, floor, ceiling, side, .. } = self;
        [("wall", wall), ("floor", floor), ("ceiling", ceiling), ("side", side)]
            .into_iter()
            .filter_map(|(key, paint)| Some((key, paint.as_ref()?)))
    }

    /// Returns `kind` with the surfaces that are set replaced.
    pub(in crate::content) fn apply_to_kind(&self, mut kind: CellKind) -> CellKind {
        if let Some(paint) = &self.wall {
            kind.structure.get_faces_mut().fill(paint.clone());
        }
        kind.floor = self.floor.clone().unwrap_or(kind.floor);
        if kind.ceiling != Paint::Sky {
            kind.ceiling = self.ceiling.clone().unwrap_or(kind.ceiling);
        }
        kind.side = self.side.clone().or(kind.side);
        kind
    }
}

impl Structure {
    pub(in crate::content) fn get_faces_mut(&mut self) -> &mut [Paint] {
        match self {
            Self::Outside | Self::Floor => &mut [],
            Self::Wall(faces) | Self::PushWall(faces) => faces,
            Self::Door(door) => std::slice::from_mut(&mut door.panel),
            Self::Grate(paint) => std::slice::from_mut(paint),
        }
    }
}

/// What a floor does to the bodies that stand on it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FloorEffect {
    /// Damage per second to the player.
    pub damage: Points,
    /// The factor applied to walking speed.
    pub speed: Factor,
    /// The velocity added to the east and to the south, in cells per second.
    pub push: [InRange<f32, -30, 30>; 2],
}

impl Default for FloorEffect {
    fn default() -> Self {
        Self { damage: InRange(0), speed: InRange(1.0), push: [InRange(0.0); 2] }
    }
}

impl FloorEffect {
    /// Returns `push` as a vector.
    pub fn get_push_velocity(&self) -> Vec2 {
        Vec2::from(self.push.map(|speed| *speed))
    }
}
