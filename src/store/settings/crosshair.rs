//! The crosshair settings.

use serde::{Deserialize, Serialize};

/// The shape of the crosshair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the names say it all")]
pub enum CrosshairShape {
    Cross,
    Dot,
    Circle,
    Chevron,
    Off,
}

impl CrosshairShape {
    pub(crate) const ALL: [Self; 5] =
        [Self::Cross, Self::Dot, Self::Circle, Self::Chevron, Self::Off];
}

/// The colour of the crosshair, inside its dark outline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the names say it all")]
pub enum CrosshairColour {
    White,
    Yellow,
    Green,
    Cyan,
    Pink,
}

impl CrosshairColour {
    pub(crate) const ALL: [Self; 5] =
        [Self::White, Self::Yellow, Self::Green, Self::Cyan, Self::Pink];
}
