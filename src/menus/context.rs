//! The operations available to a row's callback and to a screen's input systems.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::MenuStack;
use crate::{
    session::{InterfaceSound, Mode},
    sim::Actions,
    store::Settings,
};

/// The state that menu input can change. For any other effect, send an event and handle it in a
/// system.
#[derive(SystemParam)]
pub(super) struct MenuContext<'w, 's> {
    pub stack: ResMut<'w, MenuStack>,
    pub settings: ResMut<'w, Settings>,
    pub plugin_actions: Res<'w, Actions>,
    mode: ResMut<'w, Mode>,
    sounds: EventWriter<'w, InterfaceSound>,
    commands: Commands<'w, 's>,
}

impl MenuContext<'_, '_> {
    /// Closes the top screen. On the root screen, resumes the game if it is paused, and otherwise
    /// does nothing.
    pub fn close_screen(&mut self) {
        if self.stack.screens.len() > 1 {
            self.stack.screens.pop();
        } else if self.stack.can_go_back() {
            self.resume_game();
        }
    }

    pub fn resume_game(&mut self) {
        *self.mode = Mode::Playing;
    }

    pub fn play_sound(&mut self, name: &str) {
        self.sounds.send(InterfaceSound(name.into()));
    }

    /// Sends `event`. Systems that run after `FrameSet::Input` receive it in this frame.
    pub fn send_event(&mut self, event: impl Event) {
        self.commands.add(|world: &mut World| _ = world.send_event(event));
    }
}
