//! The quick-save and quick-load key bindings.

use bevy::prelude::*;

use super::{PlayerInputSet, Signals};
use crate::{
    session::{Mode, Request},
    store::{Action, Slot},
};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(
        Update,
        handle_quick_keys.in_set(PlayerInputSet).run_if(resource_equals(Mode::Playing)),
    );
}

fn handle_quick_keys(signals: Signals, mut requests: EventWriter<Request>) {
    if signals.tapped(Action::QuickSave) {
        requests.send(Request::Save(Slot::Quick));
    }
    if signals.tapped(Action::QuickLoad) {
        requests.send(Request::Load(Slot::Quick));
    }
}
