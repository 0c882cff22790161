//! Sound effect voices, and voice stealing when a limit is reached.

use std::sync::Arc;

use bevy::prelude::*;

use super::{clip_cache::ClipHandle, playhead::Playhead, spatial::SpatialParams};

const MAX_VOICES: usize = 24;
/// Per-clip voice limit, so that many identical enemy sounds cannot displace the player's weapon.
const MAX_VOICES_PER_CLIP: usize = 4;

/// One playing instance of a sound effect.
pub(super) struct Voice {
    clip: ClipHandle,
    playhead: Playhead,
    speed: f64,
    source: Option<Vec2>,
    spatial_params: SpatialParams,
    /// Gains at the end of the previous block. The next block ramps from them to avoid clicks.
    previous_gains: Option<Vec2>,
    /// The previous output sample of the low-pass filter.
    lowpass_state: f32,
    /// Whether the voice fades out during the next block.
    is_stopping: bool,
}

impl Voice {
    pub fn new(
        clip: ClipHandle,
        speed: f64,
        source: Option<Vec2>,
        spatial_params: SpatialParams,
    ) -> Self {
        let playhead = Playhead::default();
        Self {
            clip,
            playhead,
            speed,
            source,
            spatial_params,
            previous_gains: None,
            lowpass_state: 0.0,
            is_stopping: false,
        }
    }

    /// Returns the unplayed fraction of the clip: 1 before the start and 0 at the end.
    fn get_remaining_fraction(&self) -> f32 {
        self.clip.get().map_or(1.0, |clip| 1.0 - self.playhead.get_progress(clip))
    }

    /// Returns the voice-stealing priority: peak gain times the remaining fraction.
    fn get_priority(&self) -> f32 {
        self.spatial_params.gains.max_element() * self.get_remaining_fraction()
    }

    fn mix_into(&mut self, block: &mut [Vec2], volume: f32, is_paused: bool) {
        let Some(clip) = self.clip.get() else { return };
        let target_gains = if is_paused || self.is_stopping {
            Vec2::ZERO
        } else {
            self.spatial_params.gains * volume
        };
        let mut gains = self.previous_gains.replace(target_gains).unwrap_or(target_gains);
        if is_paused && gains == Vec2::ZERO {
            return;
        }
        let gain_step = (target_gains - gains) / block.len() as f32;
        for frame in block {
            self.lowpass_state += (self.playhead.next_sample(clip, self.speed)
                - self.lowpass_state)
                * self.spatial_params.lowpass_coefficient;
            gains += gain_step;
            *frame += gains * self.lowpass_state;
        }
    }
}

/// An audio bus: a group of voices with a shared volume.
#[derive(Default)]
pub(super) struct EffectBus {
    pub volume: f32,
    /// Whether playback of all voices is paused.
    pub is_paused: bool,
    voices: Vec<Voice>,
}

impl EffectBus {
    /// Starts `new_voice`. At a voice limit, stops the voice with the lowest priority, or drops
    /// `new_voice` if its own is lowest.
    pub fn start_voice(&mut self, new_voice: Voice) {
        // Stopped voices are removed only when the device pulls samples, so bound the list in case
        // it is disconnected.
        if self.voices.len() >= 2 * MAX_VOICES {
            return;
        }
        let mut steal_candidates: Vec<_> =
            self.voices.iter_mut().filter(|voice| !voice.is_stopping).collect();
        let is_same_clip = |voice: &&mut Voice| Arc::ptr_eq(&voice.clip, &new_voice.clip);
        let is_clip_limit_reached =
            steal_candidates.iter().filter(|voice| is_same_clip(voice)).count()
                >= MAX_VOICES_PER_CLIP;
        if is_clip_limit_reached {
            steal_candidates.retain(is_same_clip);
        }
        if is_clip_limit_reached || steal_candidates.len() >= MAX_VOICES {
            match steal_candidates
                .into_iter()
                .min_by(|a, b| a.get_priority().total_cmp(&b.get_priority()))
            {
                Some(lowest_priority)
                    if lowest_priority.get_priority() < new_voice.get_priority() =>
                {
                    lowest_priority.is_stopping = true
                }
                _ => return,
            }
        }
        self.voices.push(new_voice);
    }

    pub fn stop_all(&mut self) {
        self.voices.iter_mut().for_each(|voice| voice.is_stopping = true);
    }

    /// Removes every voice immediately, without a fade.
    pub fn clear_voices(&mut self) {
        self.voices.clear();
    }

    /// Recomputes the spatial parameters of each voice that has a source position.
    pub fn update_spatial_params(&mut self, mut spatialise: impl FnMut(Vec2) -> SpatialParams) {
        for voice in &mut self.voices {
            voice.spatial_params = voice.source.map_or(voice.spatial_params, &mut spatialise);
        }
    }

    #[cfg(test)]
    pub fn count_active(&self) -> usize {
        self.voices.iter().filter(|voice| !voice.is_stopping).count()
    }

    pub fn mix_into(&mut self, block: &mut [Vec2]) {
        self.voices.retain_mut(|voice| {
            voice.mix_into(block, self.volume, self.is_paused);
            !voice.is_stopping && voice.get_remaining_fraction() > 0.0
        });
    }
}
