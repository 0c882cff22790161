//! The action that returns to the previously held weapon. It becomes a `Command::cycle` offset, so
//! the simulation and replays need no state for it.

use bevy::prelude::*;

use super::{ControlStatus, Signals};
use crate::{
    session::{AfterTick, PendingInput},
    sim::{Arsenal, Player, Stage},
    store::Action,
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<WeaponHistory>().add_systems(AfterTick, record_held_weapon);
}

/// The names of the last two weapons that the player has held.
#[derive(Resource, Default)]
pub(super) struct WeaponHistory {
    current: String,
    previous: String,
}

fn record_held_weapon(
    mut history: ResMut<WeaponHistory>,
    arsenal: Query<&Arsenal, With<Player>>,
    control_status: ControlStatus,
) {
    if let Ok(arsenal) = arsenal.get_single()
        && arsenal.held != history.current
        && control_status.is_player_in_control()
    {
        history.previous = std::mem::replace(&mut history.current, arsenal.held.clone());
    }
}

pub(super) fn select_last_weapon(
    (signals, control_status): (Signals, ControlStatus),
    (history, stage): (Res<WeaponHistory>, Option<Res<Stage>>),
    arsenal: Query<&Arsenal, With<Player>>,
    mut pending_input: ResMut<PendingInput>,
) {
    if signals.tapped(Action::LastWeapon)
        && control_status.is_player_in_control()
        && let (Some(stage), Ok(arsenal)) = (stage, arsenal.get_single())
    {
        let weapons = arsenal.get_weapons_by_slot(&stage.content);
        let find_index = |name: &str| weapons.iter().position(|weapon| weapon.0 == name);
        if let Some((from, to)) = find_index(&arsenal.held).zip(find_index(&history.previous)) {
            pending_input.pressed.cycle = i8::try_from(to as isize - from as isize).unwrap_or(0);
        }
    }
}
