//! Music track selection.

use bevy::prelude::*;

use super::{Mixer, has_output};
use crate::{
    session::{EditorActive, FrameSet, Library, Mode, Notice},
    sim::{ActiveBoss, ScriptState, Stage},
};

const TITLE_MUSIC: &str = "music_title";

pub(super) fn plugin(app: &mut App) {
    app.add_event::<Notice>();
    app.add_systems(Update, select_music_track.after(FrameSet::Ticks).run_if(has_output));
}

fn select_music_track(
    mode: Res<Mode>,
    stage: Option<Res<Stage>>,
    (script_state, active_boss): (Query<&ScriptState>, ActiveBoss),
    (library, editor): (Res<Library>, Option<Res<EditorActive>>),
    mixer: Res<Mixer>,
    mut notices: EventWriter<Notice>,
) {
    let (name, content) = match stage.as_deref() {
        _ if let Some(editor) = &editor => (editor.music.as_deref(), &editor.content),
        Some(stage) if *mode != Mode::Title => {
            let scripted_track = script_state.iter().find_map(ScriptState::get_music);
            let boss_track = active_boss.find_boss().and_then(|(boss, _)| boss.music.as_deref());
            (boss_track.or(scripted_track).or(stage.level.draft.music.as_deref()), &stage.content)
        }
        _ => (Some(TITLE_MUSIC), &library.0),
    };
    let asset = name.and_then(|name| content.sounds.get(name));
    let mut state = mixer.lock_state();
    state.music.select_track(name.zip(asset));
    if let Some(error) = state.music.take_error() {
        notices.send(Notice { text: error.to_string(), is_error: true });
    }
}
