//! Debug keys for level designers. They cannot be rebound.

use bevy::prelude::*;

use super::{ControlStatus, PlayerInputSet};
use crate::{
    session::Notice,
    sim::{self, Cheats},
};

type CheatAccessor = fn(&mut Cheats) -> &mut bool;

/// Opens the inspector.
pub(crate) const INSPECTOR_KEY: KeyCode = KeyCode::F3;
const CELL_PROBE_KEY: KeyCode = KeyCode::F4;
const CHEAT_KEYS: [(KeyCode, &str, CheatAccessor); 3] = [
    (KeyCode::F6, "Walk through walls", |cheats| &mut cheats.ghost),
    (KeyCode::F7, "No damage", |cheats| &mut cheats.unhurt),
    (KeyCode::F8, "Freeze enemies", |cheats| &mut cheats.frozen),
];

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<CellProbe>();
    app.add_systems(
        Update,
        handle_designer_keys
            .in_set(PlayerInputSet)
            .run_if(|control_status: ControlStatus| control_status.is_player_in_control()),
    );
}

/// Whether the HUD shows information about the cell under the crosshair.
#[derive(Resource, Default, PartialEq)]
pub(crate) struct CellProbe(pub bool);

/// Returns whether `key` is reserved for a designer tool, regardless of its bindings.
pub(crate) fn is_designer_key(key: KeyCode) -> bool {
    [INSPECTOR_KEY, CELL_PROBE_KEY].contains(&key)
        || CHEAT_KEYS.iter().any(|binding| binding.0 == key)
}

fn handle_designer_keys(
    mut commands: Commands,
    keys: Res<ButtonInput<KeyCode>>,
    (mut cheats, mut probe): (ResMut<Cheats>, ResMut<CellProbe>),
    mut notices: EventWriter<Notice>,
) {
    probe.0 ^= keys.just_pressed(CELL_PROBE_KEY);
    for (_, name, cheat) in CHEAT_KEYS.iter().filter(|cheat| keys.just_pressed(cheat.0)) {
        let is_enabled = cheat(&mut cheats);
        *is_enabled = !*is_enabled;
        notices.send(Notice::info(format!("{name}: {}", if *is_enabled { "on" } else { "off" })));
        if !cheats.ghost {
            commands.add(sim::resolve_player_collision);
        }
    }
}
