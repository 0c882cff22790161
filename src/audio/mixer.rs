//! The audio mixer: a single infinite source that the audio device plays.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bevy::prelude::*;

use super::{music_player::MusicPlayer, voices::EffectBus};

/// Output sample rate in Hz.
pub(super) const SAMPLE_RATE: u32 = 48_000;
/// Stereo frames per mixed block: about 5 ms.
const BLOCK_FRAMES: usize = 256;
/// Maximum output amplitude.
const LIMITER_CEILING: f32 = 0.95;
/// Fraction of the gain reduction that the limiter releases per frame: about 85% in 0.2 s.
const LIMITER_RELEASE_RATE: f32 = 0.0002;

/// A handle to the state of all playing audio. Clones share the state.
#[derive(Resource, Clone, Default)]
pub struct Mixer(Arc<Mutex<MixerState>>);

#[derive(Default)]
pub(super) struct MixerState {
    /// Whether an [`MixerOutput`] exists.
    pub has_output: bool,
    pub effects: EffectBus,
    pub interface: EffectBus,
    pub music: MusicPlayer,
}

impl Mixer {
    /// Returns the number of active level sound effects.
    #[cfg(test)]
    pub fn count_voices(&self) -> usize {
        self.lock_state().effects.count_active()
    }

    pub(super) fn lock_state(&self) -> MutexGuard<'_, MixerState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Creates the consumer of the samples. Sounds are queued only until it is dropped.
    pub fn decoder(&self) -> MixerOutput {
        self.lock_state().has_output = true;
        MixerOutput {
            mixer: self.clone(),
            block: [Vec2::ZERO; BLOCK_FRAMES],
            sample_index: 2 * BLOCK_FRAMES,
            limiter_gain: 1.0,
        }
    }
}

/// An infinite stream of the [`Mixer`]'s samples, interleaved left then right.
pub struct MixerOutput {
    mixer: Mixer,
    block: [Vec2; BLOCK_FRAMES],
    /// Index of the next interleaved sample in `block`.
    sample_index: usize,
    /// Limiter gain. It is below 1 while the limiter attenuates a peak.
    limiter_gain: f32,
}

impl MixerOutput {
    fn mix_next_block(&mut self) {
        (self.block, self.sample_index) = ([Vec2::ZERO; BLOCK_FRAMES], 0);
        let mut state = self.mixer.lock_state();
        state.effects.mix_into(&mut self.block);
        state.interface.mix_into(&mut self.block);
        state.music.mix_into(&mut self.block);
        drop(state);
        for frame in &mut self.block {
            self.limiter_gain += (1.0 - self.limiter_gain) * LIMITER_RELEASE_RATE;
            self.limiter_gain = self.limiter_gain.min(LIMITER_CEILING / frame.abs().max_element());
            *frame *= self.limiter_gain;
        }
    }
}

impl Iterator for MixerOutput {
    type Item = f32;

    fn next(&mut self) -> Option<f32> {
        if self.sample_index == 2 * BLOCK_FRAMES {
            self.mix_next_block();
        }
        let sample = self.block[self.sample_index / 2][self.sample_index % 2];
        self.sample_index += 1;
        Some(sample)
    }
}

impl Drop for MixerOutput {
    /// Discards the active voices, which would otherwise resume when a device is next opened.
    fn drop(&mut self) {
        let mut state = self.mixer.lock_state();
        state.has_output = false;
        state.effects.clear_voices();
        state.interface.clear_voices();
    }
}
