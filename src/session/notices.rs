//! Events that show a message or play a UI sound.

use std::fmt::Display;

use bevy::prelude::*;

pub(super) fn plugin(app: &mut App) {
    app.add_event::<Notice>().add_event::<InterfaceSound>();
}

/// A system notification shown to the player, such as a file write error.
#[derive(Event, Clone, Debug, PartialEq, Eq)]
#[doc(alias = "notification")]
pub struct Notice {
    /// The message text.
    pub text: String,
    /// Whether the message reports an error.
    pub is_error: bool,
}

impl Notice {
    /// Creates an informational notice.
    pub fn info(text: impl Display) -> Self {
        Self { text: text.to_string(), is_error: false }
    }

    /// Creates an error notice.
    pub fn error(text: impl Display) -> Self {
        Self { text: text.to_string(), is_error: true }
    }
}

/// Plays the named UI sound. It is not spatialised, and plays while the game is paused.
#[derive(Event, Clone, Debug, PartialEq, Eq)]
pub struct InterfaceSound(pub String);
