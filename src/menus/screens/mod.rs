//! The menu screens. Each is a [`Screen`](super::Screen) type, and a system that builds its
//! [`Page`](super::Page) from the game state.

mod controls;
mod death;
mod files;
mod mods;
mod options;
mod pause;
mod results;
mod saves;
mod story;
mod title;
mod tomb;

use bevy::prelude::*;
pub(super) use title::{LevelSelectScreen, list_level_names};

use crate::{content::Difficulty, store::to_title_case};

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((
        title::plugin,
        tomb::plugin,
        pause::plugin,
        saves::plugin,
        files::plugin,
        mods::plugin,
        options::plugin,
        controls::plugin,
        death::plugin,
        results::plugin,
        story::plugin,
    ));
}

fn format_difficulty(difficulty: Difficulty) -> String {
    to_title_case(difficulty.name())
}
