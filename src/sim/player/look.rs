//! Vertical look.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    grid::Pitch,
    sim::{Controls, Phase, Player, SimApp, is_playing},
};

pub(super) fn plugin(app: &mut App) {
    app.register_state::<ViewPitch>("raykeep:view_pitch");
    app.add_rules(Phase::Steer, apply_pitch_input.run_if(is_playing));
}

/// The pitch of the player's view and shots. It is absent until the player first looks up or down.
#[derive(Component, Clone, Copy, Debug, Default, Deref, PartialEq, Eq, Serialize, Deserialize)]
pub struct ViewPitch(pub Pitch);

impl ViewPitch {
    /// Returns the pitch of a player with `component`, within [`Pitch::MAX`].
    pub fn get_pitch(component: Option<&Self>) -> Pitch {
        component.copied().unwrap_or_default().add_clamped(0)
    }
}

fn apply_pitch_input(
    mut commands: Commands,
    player: Query<(Entity, Option<&ViewPitch>), With<Player>>,
    controls: Controls,
) {
    if let Ok((entity, view_pitch)) = player.get_single()
        && controls.pitch != 0
    {
        let pitch = ViewPitch::get_pitch(view_pitch).add_clamped(controls.pitch);
        commands.entity(entity).insert(ViewPitch(pitch));
    }
}
