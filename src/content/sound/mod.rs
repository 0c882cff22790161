//! Sounds: synthesised from a recipe, or decoded on demand from a file that replaces it.

mod containers;
mod decoder;
mod loop_points;
mod looping;
mod tag_removal;
#[cfg(test)]
mod tests;
mod verification;

use decoder::{DecodeError, FrameDecoder};
use looping::LoopingFrames;
use rayon::prelude::*;
pub(super) use tag_removal::strip_sound_tags;
use toml::Table;

use super::{Content, PackFile, limits::MAX_EFFECT_SAMPLES};
use crate::{
    art::sound::{Clip, Recipe, SAMPLE_RATE},
    diagnostic::{Diagnostic, Report},
    platform::{Browser, IS_BROWSER},
};

const AUDIO_EXTENSIONS: [&str; 4] = ["flac", "mp3", "ogg", "wav"];

/// A named sound.
pub struct SoundAsset {
    /// Closed caption text.
    pub caption: Option<String>,
    source: SoundSource,
    /// In a browser, the table of a recipe, which a worker parses again.
    recipe_table: Option<Table>,
}

enum SoundSource {
    Recipe(Box<Recipe>),
    File(SoundFile),
}

/// A WAV, Ogg Vorbis, MP3 or FLAC file, identified by its contents.
#[derive(Clone)]
pub(crate) struct SoundFile(PackFile);

impl SoundFile {
    /// Returns whether the file is too large to be kept in memory.
    pub fn is_streamed(&self) -> bool {
        self.0.get_streamed_size().is_some()
    }

    /// Reads the file and returns its frames, repeated between its loop points.
    pub fn open_looping(&self) -> Result<LoopingFrames, Diagnostic> {
        self.open_decoder().map(LoopingFrames::new)
    }

    fn open_decoder(&self) -> Result<FrameDecoder, Diagnostic> {
        FrameDecoder::new(self.0.read_bytes()?.into_owned().into())
            .map_err(|error| self.build_error(&error))
    }

    fn build_error(&self, error: &DecodeError) -> Diagnostic {
        Diagnostic::error(self.0.get_display_path(), format!("cannot read this sound: {error}"))
    }

    /// Decodes up to [`MAX_EFFECT_SAMPLES`] frames to mono.
    fn decode_clip(&self) -> Result<Clip, Diagnostic> {
        let decoder = self.open_decoder()?;
        let sample_rate = decoder.sample_rate;
        let frames = decoder.take(MAX_EFFECT_SAMPLES);
        let mut samples: Vec<f32> = frames.map(|frame| frame.x.midpoint(frame.y)).collect();
        samples.shrink_to_fit();
        Ok(Clip { samples, sample_rate })
    }
}

impl SoundAsset {
    pub(super) fn from_recipe(recipe: Recipe, table: &Table) -> Self {
        Self {
            caption: recipe.caption.clone(),
            source: SoundSource::Recipe(Box::new(recipe)),
            recipe_table: IS_BROWSER.then(|| table.clone()),
        }
    }

    /// Creates the sound of `file`, with the caption of the `overridden` recipe. It validates the
    /// header, except of a streamed file, which is not read until it plays.
    pub(super) fn from_file(
        file: &PackFile,
        overridden: Option<&Self>,
    ) -> Result<Self, Diagnostic> {
        let sound_file = SoundFile(file.clone());
        if file.get_streamed_size().is_none() {
            sound_file.open_decoder()?;
        }
        Ok(Self {
            caption: overridden.and_then(|previous| previous.caption.clone()),
            source: SoundSource::File(sound_file),
            recipe_table: None,
        })
    }

    /// Returns the audio file, or `None` for a recipe.
    pub(crate) fn get_file(&self) -> Option<&SoundFile> {
        if let SoundSource::File(file) = &self.source { Some(file) } else { None }
    }

    /// Does what [`Self::render_clip`] does, for a background task. In a browser, where tasks share
    /// the main thread, a worker synthesises the sound.
    pub(crate) async fn render_in_background(&self, is_music: bool) -> Clip {
        let Some((browser, table)) = Browser::get().zip(self.recipe_table.as_ref()) else {
            return self.render_clip();
        };
        let samples = browser.synthesise_sound(table.to_string(), is_music).await;
        Clip { samples, sample_rate: SAMPLE_RATE }
    }

    /// Returns the recipe, or `None` for an audio file.
    pub(crate) fn get_recipe(&self) -> Option<&Recipe> {
        if let SoundSource::Recipe(recipe) = &self.source { Some(recipe) } else { None }
    }

    /// Synthesises or decodes the samples, which can take longer than a frame. An unreadable file
    /// is logged and gives no samples.
    pub(crate) fn render_clip(&self) -> Clip {
        match &self.source {
            SoundSource::Recipe(recipe) => recipe.render_clip(),
            SoundSource::File(file) => file.decode_clip().unwrap_or_else(|error| {
                bevy::log::warn!("{error}");
                Clip::EMPTY
            }),
        }
    }
}

impl Content {
    /// Decodes every sound file to its end, and reports damage and invalid loop points.
    pub(crate) fn verify_sound_files(&self, report: &mut Report) {
        let files: Vec<_> = self.sounds.iter().filter_map(|(_, sound)| sound.get_file()).collect();
        // Each file is in memory while it is verified, so limit how many run in parallel.
        for batch in files.chunks(4) {
            report.0.par_extend(batch.par_iter().filter_map(|file| file.verify_contents().err()));
        }
    }
}

/// Returns whether `path` has the extension of a supported sound format.
pub(crate) fn is_sound_file(path: &str) -> bool {
    AUDIO_EXTENSIONS.contains(&super::disk::get_extension(path).as_str())
}
