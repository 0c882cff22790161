//! The title screen, the menus and the end-of-level screens.
//!
//! The UI is immediate-mode: each frame rebuilds the top [`Screen`] as a [`Page`] of rows and
//! computes its `PageLayout`. All devices map to the same `MenuInput` values, so every page
//! supports every device.

mod art;
mod block;
mod context;
mod navigation;
mod navigation_input;
mod page;
mod page_layout;
mod pausing;
mod picture;
mod previews;
mod render;
mod replay;
mod schedules;
mod screens;
mod stack;
#[cfg(test)]
mod tests;
mod text;
mod touch_input;

use bevy::prelude::*;
pub use block::ContentBlock;
pub use page::{Page, Row};

pub(crate) use previews::ViewerFactory;
pub use stack::MenuStack;

use self::{
    context::MenuContext,
    schedules::{HandleInput, MenuApp},
    stack::{Screen, is_top_screen},
};
use crate::{hud::HudSet, input::PlayerInputSet, session::FrameSet};

/// Handles menu input and draws the menus on the HUD overlay.
pub(crate) struct MenusPlugin;

impl Plugin for MenusPlugin {
    fn build(&self, app: &mut App) {
        use MenuSet::*;
        app.init_resource::<MenuStack>()
            .init_resource::<navigation_input::MenuInputQueue>()
            .init_resource::<replay::IdleTimer>();
        app.configure_sets(
            Update,
            (ReadInput, RawInput, Navigate, React)
                .chain()
                .in_set(FrameSet::Input)
                .after(PlayerInputSet),
        );
        let input_systems = (
            navigation_input::read_menu_inputs,
            touch_input::read_gestures,
            replay::handle_playback_input,
            pausing::handle_pause_input,
            stack::advance_screen_timers,
        );
        let draw_systems =
            (schedules::run_page_schedule, replay::draw_playback_bar, render::draw_menu);
        app.add_systems(
            Update,
            (
                input_systems.chain().in_set(ReadInput),
                schedules::run_input_schedule.in_set(Navigate),
                draw_systems.chain().in_set(HudSet::Menus),
            ),
        );
        app.add_plugins((schedules::plugin, previews::plugin, screens::plugin));
        app.add_systems(HandleInput, navigation::navigate_page);
    }
}

/// The menus' system sets within [`FrameSet::Input`], in execution order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum MenuSet {
    /// Maps device input to `MenuInput` values, and pauses or resumes the game.
    ReadInput,
    /// Screens that read the devices directly. They clear the `MenuInputQueue` to skip navigation.
    RawInput,
    /// Runs [`HandleInput`] for each `MenuInput`.
    Navigate,
    /// Updates what depends on the resulting screen and selection.
    React,
}
