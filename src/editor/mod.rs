//! The level editor. `docs/editor.md` describes it for designers.
//!
//! ```text
//! ui ─► tools, commands ─► operations ─► document ─► preview ─► the two views
//!                                           └─► files, proof, bot_run
//! ```
//!
//! Only `ui` and `window` use egui. This file connects the editor to the game.

mod bot_run;
mod commands;
mod document;
mod files;
#[cfg(not(target_arch = "wasm32"))]
mod latency;
mod operations;
mod preview;
mod proof;
mod rect;
mod state;
#[cfg(test)]
mod tests;
mod tools;
mod transitions;
mod ui;
mod window;

use bevy::{prelude::*, window::RequestRedraw};
pub(crate) use files::{Environment, LevelSource};
#[cfg(not(target_arch = "wasm32"))]
pub(crate) use latency::measure_edit_latency;
pub(crate) use state::Editor;
pub(crate) use transitions::show_editor;
pub(crate) use window::EditorWindowPlugin;

use crate::session::{EditorActive, FrameSet, Notice, OpenEditor};

/// Opens and runs the editor. Its interface also needs [`EditorWindowPlugin`].
pub(crate) fn plugin(app: &mut App) {
    app.add_event::<OpenEditor>();
    let game_sets = (FrameSet::Input, FrameSet::Ticks, FrameSet::Draw, FrameSet::Overlay);
    app.configure_sets(Update, game_sets.run_if(not(is_editor_active)));
    app.configure_sets(Update, EditorUiSet.after(FrameSet::Overlay).run_if(is_editor_active));
    let systems = (
        transitions::handle_transitions.run_if(transitions::has_transition),
        update_editor.run_if(is_editor_active),
    );
    app.add_systems(Update, systems.chain().after(FrameSet::Input).before(FrameSet::Requests));
    app.add_systems(
        Last,
        flush_files.run_if(on_event::<AppExit>().and_then(resource_exists::<Editor>)),
    );
}

/// The systems that run one frame of the editor's interface.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct EditorUiSet;

fn is_editor_active(active: Option<Res<EditorActive>>) -> bool {
    active.is_some()
}

fn update_editor(
    (mut editor, mut active): (ResMut<Editor>, ResMut<EditorActive>),
    mut drops: ResMut<Events<FileDragAndDrop>>,
    (mut notices, mut redraws): (EventReader<Notice>, EventWriter<RequestRedraw>),
    time: Res<Time<Real>>,
) {
    // The game would install each dropped file as a pack.
    let mut has_news = !drops.is_empty();
    for event in drops.drain() {
        if let FileDragAndDrop::DroppedFile { path_buf, .. } = event {
            editor.import_file(&path_buf);
        }
    }
    if let Some(notice) = notices.read().filter(|notice| notice.is_error).last() {
        editor.status = Some(Err(notice.text.clone()));
    }
    has_news |= editor.poll_background_work(time.elapsed());
    if has_news {
        redraws.send(RequestRedraw);
    }
    *active = editor.to_active_marker();
}

fn flush_files(mut editor: ResMut<Editor>) {
    editor.flush_files();
}
