//! Music playback, with crossfades between tracks.

use std::sync::Arc;

use bevy::prelude::*;

use super::{
    clip_cache::{ClipHandle, spawn_render_task},
    mixer::SAMPLE_RATE,
    music_stream::MusicStream,
    playhead::Playhead,
};
use crate::{art::sound::Recipe, content::SoundAsset, diagnostic::Diagnostic};

const CROSSFADE_SECONDS: f32 = 1.2;

/// Plays the selected track, and the previous ones until they have faded out.
#[derive(Default)]
pub(super) struct MusicPlayer {
    pub volume: f32,
    selected_track: Option<Track>,
    fading_tracks: Vec<Track>,
}

impl MusicPlayer {
    /// Crossfades to `selection`, a sound and its name, or to silence.
    pub fn select_track(&mut self, selection: Option<(&str, &Arc<SoundAsset>)>) {
        self.fading_tracks.extend(self.selected_track.take());
        self.selected_track = selection.map(|(name, asset)| {
            if let Some(index) = self.fading_tracks.iter().position(|track| track.plays(asset)) {
                return Track { asset: asset.clone(), ..self.fading_tracks.remove(index) };
            }
            // After a content reload, an edited recipe continues from the current position.
            let previous_version = self.fading_tracks.iter().rfind(|track| track.name == name);
            Track::new(name, asset, previous_version.map_or(0.0, |track| track.position))
        });
        self.fading_tracks.retain(|track| track.fade > 0.0);
    }

    /// Takes the error of the selected track, if its file cannot be opened.
    pub fn take_error(&mut self) -> Option<Diagnostic> {
        match &self.selected_track.as_ref()?.source {
            TrackSource::Stream(stream, _) => stream.errors.try_recv().ok(),
            TrackSource::Clip(..) => None,
        }
    }

    /// Returns whether the selected track has samples to play.
    #[cfg(test)]
    pub fn is_ready(&self) -> bool {
        self.selected_track.as_ref().is_some_and(|track| track.source.has_samples())
    }

    pub fn mix_into(&mut self, block: &mut [Vec2]) {
        if let Some(track) = &mut self.selected_track {
            track.mix_into(block, 1.0, self.volume);
        }
        for track in &mut self.fading_tracks {
            track.mix_into(block, -1.0, self.volume);
        }
    }
}

struct Track {
    name: String,
    asset: Arc<SoundAsset>,
    source: TrackSource,
    /// Seconds from the start of the sound, counted over all repetitions.
    position: f64,
    /// Fade level, from 0 (silent) to 1.
    fade: f32,
    /// The gain at the end of the last block.
    previous_gain: f32,
}

impl Track {
    /// Starts to render or decode `asset`. A recipe begins at `position`, and a file at its start.
    fn new(name: &str, asset: &Arc<SoundAsset>, position: f64) -> Self {
        let task_asset = asset.clone();
        let source = if let Some(file) = asset.get_file() {
            TrackSource::Stream(MusicStream::spawn_decoder(file.clone()), default())
        } else if asset.get_recipe().is_some_and(Recipe::has_sections) {
            let stream = MusicStream::spawn_synthesiser(task_asset, position as f32);
            TrackSource::Stream(stream, default())
        } else {
            let clip =
                spawn_render_task(async move { task_asset.render_in_background(true).await });
            TrackSource::Clip(clip, Playhead::from_seconds(position))
        };
        let asset = asset.clone();
        Self { name: name.into(), asset, source, position, fade: 0.0, previous_gain: 0.0 }
    }

    /// Returns whether `asset` is this track's sound, or an equal recipe from other content, such
    /// as a save's.
    fn plays(&self, asset: &Arc<SoundAsset>) -> bool {
        Arc::ptr_eq(&self.asset, asset)
            || asset.get_recipe().is_some_and(|recipe| self.asset.get_recipe() == Some(recipe))
    }

    /// Adds the track to `block`, while fading in (`fade_direction` 1) or out (-1).
    fn mix_into(&mut self, block: &mut [Vec2], fade_direction: f32, volume: f32) {
        if self.fade == 0.0 && !self.source.has_samples() {
            return;
        }
        let block_duration = block.len() as f32 / SAMPLE_RATE as f32;
        self.position += f64::from(block_duration);
        self.fade =
            (self.fade + fade_direction * block_duration / CROSSFADE_SECONDS).clamp(0.0, 1.0);
        // Equal-power gains keep the loudness of two unrelated tracks constant.
        let end_gain = self.fade.sqrt() * volume;
        let gain_step = (end_gain - self.previous_gain) / block.len() as f32;
        for frame in block {
            self.previous_gain += gain_step;
            *frame += self.previous_gain * self.source.next_frame().unwrap_or_default();
        }
        self.previous_gain = end_gain;
    }
}

enum TrackSource {
    Clip(ClipHandle, Playhead),
    /// A stream, and the unplayed frames of its last block.
    Stream(MusicStream, std::vec::IntoIter<Vec2>),
}

impl TrackSource {
    fn has_samples(&self) -> bool {
        match self {
            Self::Clip(clip, _) => clip.get().is_some(),
            Self::Stream(stream, _) => !stream.blocks.is_empty(),
        }
    }

    fn next_frame(&mut self) -> Option<Vec2> {
        match self {
            Self::Clip(clip, playhead) => {
                clip.get().map(|clip| Vec2::splat(playhead.next_looping_sample(clip)))
            }
            // If the stream falls behind, the track pauses and loses no frames.
            Self::Stream(stream, frames) => frames.next().or_else(|| {
                *frames = stream.blocks.try_recv().ok()?.into_iter();
                frames.next()
            }),
        }
    }
}
