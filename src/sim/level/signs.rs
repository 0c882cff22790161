//! Signs, which display a message when the player steps on them.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    content::Part,
    sim::{Message, Phase, SimApp, SteppedOn},
};

pub(super) fn plugin(app: &mut App) {
    app.register_part::<Sign>().add_rules(Phase::Touch, show_sign_messages);
}

/// Shows a line of text the first time that the player steps on its cell.
#[derive(Component, Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sign {
    /// The message to display.
    pub text: String,
}

impl Part for Sign {
    const NAME: &'static str = "sign";
}

fn show_sign_messages(
    mut steps: EventReader<SteppedOn>,
    mut signs: Query<&mut Sign>,
    mut messages: EventWriter<Message>,
) {
    for &SteppedOn(entity) in steps.read() {
        let Some(text) = signs.get(entity).ok().map(|sign| sign.text.clone()) else { continue };
        // Clear all signs with the same text, so that a row of them displays one message.
        signs.iter_mut().filter(|sign| sign.text == text).for_each(|mut sign| sign.text.clear());
        messages.send_batch((!text.is_empty()).then_some(Message(text)));
    }
}
