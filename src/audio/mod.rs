//! Audio playback: spatialised sound effects and music.
//!
//! The systems here control one long-lived [`Mixer`], from which the audio device pulls samples.
//! Sounds are not entities, so they cannot leak entities.

mod clip_cache;
mod cpal_backend;
mod device;
mod effects;
mod mixer;
mod music;
mod music_player;
mod music_stream;
mod playhead;
mod resampler;
mod spatial;
#[cfg(test)]
mod tests;
mod voices;

use bevy::prelude::*;
pub use device::{AudioBackend, AudioDevice, AudioStream, StreamStatus};
pub use mixer::{Mixer, MixerOutput};
pub use resampler::Resampler;

use crate::{
    platform::Browser,
    session::{FrameSet, Mode},
    sim::Outcome,
    store::Settings,
};

/// Music gain while the game is paused or the level-end sound plays.
const MUSIC_DUCKING_GAIN: f32 = 0.35;

/// Sends the game's sounds to the [`Mixer`]. It does not require an audio device.
pub struct SoundPlugin;

impl Plugin for SoundPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<Mixer>().add_plugins((effects::plugin, music::plugin, device::plugin));
        app.add_systems(Update, set_volumes.after(FrameSet::Ticks));
    }
}

/// Connects the [`Mixer`] to the audio device, if there is one. Add it after Bevy's plugins.
pub(crate) struct AudioOutputPlugin;

impl Plugin for AudioOutputPlugin {
    fn build(&self, app: &mut App) {
        let Some(browser) = Browser::get() else {
            app.insert_resource(AudioDevice::new(cpal_backend::CpalBackend));
            return;
        };
        // cpal's Web Audio host queues only two blocks, so any long frame would interrupt it.
        let (mixer, mut output) = (app.world().resource::<Mixer>().clone(), None);
        browser.open_audio_output(mixer::SAMPLE_RATE, move |frame_count| {
            output.get_or_insert_with(|| mixer.decoder()).take(2 * frame_count).collect()
        });
    }
}

/// Run condition: no clip is rendered or queued until a [`MixerOutput`] exists.
fn has_output(mixer: Res<Mixer>) -> bool {
    mixer.lock_state().has_output
}

fn set_volumes(mixer: Res<Mixer>, settings: Res<Settings>, mode: Res<Mode>, outcome: Res<Outcome>) {
    // Squaring makes equal slider steps approximately equal in perceived loudness.
    let gain = |volume: f32| (*settings.master_volume * volume).powi(2);
    let is_paused = *mode == Mode::Paused;
    let is_level_over = *mode == Mode::Playing && *outcome != Outcome::Playing;
    let ducking_gain = if is_paused || is_level_over { MUSIC_DUCKING_GAIN } else { 1.0 };
    let mut state = mixer.lock_state();
    state.effects.volume = gain(*settings.effects_volume);
    state.effects.is_paused = is_paused;
    state.interface.volume = state.effects.volume;
    state.music.volume = gain(*settings.music_volume) * ducking_gain;
}
