//! Debug flags, which are simulation state so that replays reproduce them.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::SimApp;

pub(super) fn plugin(app: &mut App) {
    app.register_resource::<Cheats>("cheats");
}

/// Debug flags for level designers.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cheats {
    /// Disables collision for the player.
    #[doc(alias = "noclip")]
    pub ghost: bool,
    /// Makes the player invulnerable.
    #[doc(alias = "invulnerable")]
    pub unhurt: bool,
    /// Disables sensing, attacks and movement for all other actors.
    pub frozen: bool,
}
