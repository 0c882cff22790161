//! Starts sound effects and updates their spatialisation as the player moves.

use bevy::prelude::*;

use super::{
    Mixer,
    clip_cache::ClipCache,
    has_output,
    spatial::{MAX_AUDIBLE_DISTANCE, SpatialParams, Spatialiser},
    voices::Voice,
};
use crate::{
    grid::Flood,
    session::{AfterTick, EditorActive, FrameSet, InterfaceSound, Library, Mode},
    sim::{Map, Player, Pose, Sound, Stage},
};

/// Maximum number of sounds started per tick. The nearest have priority.
const MAX_SOUNDS_PER_TICK: usize = 8;
/// Range of the playback speed variation, so that repeated sounds are not identical.
const PLAYBACK_SPEED_VARIATION: f64 = 0.05;

pub(super) fn plugin(app: &mut App) {
    app.add_event::<InterfaceSound>().init_resource::<EffectsState>();
    let has_level_changed = resource_exists_and_changed::<Stage>
        .or_else(resource_equals(Mode::Title).and_then(resource_changed::<Mode>));
    app.add_systems(
        Update,
        (
            stop_level_sounds
                .after(FrameSet::Requests)
                .before(FrameSet::Ticks)
                .run_if(has_level_changed),
            play_interface_sounds.after(FrameSet::Ticks).run_if(has_output),
        ),
    );
    app.add_systems(
        AfterTick,
        update_level_sounds.run_if(has_output).run_if(resource_equals(Mode::Playing)),
    );
}

#[derive(Resource, Default)]
struct EffectsState {
    clip_cache: ClipCache,
    flood: Flood,
    /// Number of sounds started, which indexes the speed variation sequence.
    started_count: u32,
}

/// Stops all level sounds when the level is exited, restarted or rewound.
fn stop_level_sounds(
    mixer: Res<Mixer>,
    stage: Option<Res<Stage>>,
    mut state: ResMut<EffectsState>,
) {
    mixer.lock_state().effects.stop_all();
    if let Some(stage) = stage {
        state.flood = Flood::new(stage.level.width(), stage.level.height());
    }
}

fn play_interface_sounds(
    mut sounds: EventReader<InterfaceSound>,
    (library, editor): (Res<Library>, Option<Res<EditorActive>>),
    mixer: Res<Mixer>,
    state: Res<EffectsState>,
) {
    let content = editor.as_ref().map_or(&library.0, |editor| &editor.content);
    for clip in sounds.read().filter_map(|sound| state.clip_cache.get_or_render(content, &sound.0))
    {
        mixer.lock_state().interface.start_voice(Voice::new(
            clip,
            1.0,
            None,
            SpatialParams::NON_SPATIAL,
        ));
    }
}

fn update_level_sounds(
    sounds: Res<Events<Sound>>,
    player: Query<&Pose, With<Player>>,
    (map, stage): (Res<Map>, Res<Stage>),
    mixer: Res<Mixer>,
    mut state: ResMut<EffectsState>,
) {
    let Ok(&pose) = player.get_single() else { return };
    let EffectsState { clip_cache, flood, started_count } = &mut *state;
    let mut spatialiser = Spatialiser::new(pose, &map, flood);
    mixer
        .lock_state()
        .effects
        .update_spatial_params(|source| spatialiser.spatialise_source(source));

    let distance = |sound: &Sound| sound.from.map_or(0.0, |from| from.distance(pose.position));
    let mut audible_sounds: Vec<&Sound> = sounds
        .iter_current_update_events()
        .filter(|sound| distance(sound) < MAX_AUDIBLE_DISTANCE)
        .collect();
    audible_sounds.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    for sound in audible_sounds.into_iter().take(MAX_SOUNDS_PER_TICK) {
        let Some(clip) = clip_cache.get_or_render(&stage.content, &sound.name) else { continue };
        *started_count = started_count.wrapping_add(1);
        // Golden-ratio multiples form a non-repeating low-discrepancy sequence.
        let speed = 1.0
            + PLAYBACK_SPEED_VARIATION * ((f64::from(*started_count) * 0.618_034).fract() - 0.5);
        let spatial_params = sound
            .from
            .map_or(SpatialParams::NON_SPATIAL, |from| spatialiser.spatialise_source(from));
        mixer.lock_state().effects.start_voice(Voice::new(clip, speed, sound.from, spatial_params));
    }
}
