//! The data embedded in a save or replay to make it self-contained: pack files, level and state.

use std::{collections::BTreeMap, sync::Arc};

use bevy::prelude::*;
use image::RgbaImage;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::{
    chunks::{ChunkTag, ErrorMessage},
    stored_pack::StoredPack,
};
use crate::{
    content::{Content, Difficulty, Level, SpriteSheet, encode_png, limits},
    diagnostic::{Diagnostic, Report},
    sim::{Carry, Setup, Snapshot, Stage},
};

/// Maximum size of a level's stored images. The pack may take half of a file, and the map and the
/// state need the rest.
const MAX_STORED_IMAGE_BYTES: usize = 12 << 20;

/// What a save or replay stores of the level being played, before it is encoded.
pub(super) struct CapturedStage {
    pub setup: Setup,
    /// The player's weapons, which may come from earlier levels.
    held: Option<Carry>,
}

impl CapturedStage {
    pub fn capture(world: &mut World) -> Self {
        Self { setup: Setup::clone(world.resource::<Stage>()), held: Carry::of(world) }
    }

    /// Returns the `PACK` and `LEVL` parts. Too slow to call during a frame.
    pub fn build_parts(&self) -> (StoredPack, StoredLevel) {
        let Setup { content, level, carry, .. } = &self.setup;
        let weapons = self.held.iter().chain(carry).flat_map(Carry::list_weapons);
        (StoredPack::capture(content, level, weapons), StoredLevel::from_level(level))
    }
}

/// Returns the definitions and level that `pack` and `level` describe. Those of `playing`, or the
/// installed `library`, are reused with their baked art if they match.
pub(super) fn open_stage(
    (pack, level): (&StoredPack, &StoredLevel),
    library: &Arc<Content>,
    playing: Option<&Setup>,
    warnings: &mut Vec<String>,
) -> Result<(Arc<Content>, Arc<Level>), ErrorMessage> {
    let playing_content =
        playing.map(|setup| &setup.content).filter(|content| !Arc::ptr_eq(content, library));
    for content in playing_content.into_iter().chain([library]) {
        if let Ok(level) = level.load_level(content, playing)
            && pack.matches_content(content, &level)
        {
            return Ok((content.clone(), level));
        }
    }
    let content = pack.load_content(library, warnings)?;
    level.load_level(&content, None).map(|level| (content, level))
}

/// A level serialised as native TOML, with the images that it references.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredLevel {
    text: String,
    images: BTreeMap<String, StoredImage>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct StoredImage {
    /// A PNG, JPEG, GIF or WebP file.
    #[serde(rename = "png")]
    file: ByteBuf,
    #[serde(rename = "frames")]
    column_count: u32,
    #[serde(rename = "views")]
    row_count: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    fps: Option<f32>,
}

impl StoredImage {
    fn from_sheet(sheet: &SpriteSheet) -> Self {
        let file = sheet.encode_file();
        let (column_count, row_count) = file.grid.into();
        Self { file: file.bytes.to_vec().into(), column_count, row_count, fps: sheet.fps }
    }

    fn decode_sheet(&self) -> Result<SpriteSheet, Diagnostic> {
        let name = format!("image.{}x{}.png", self.column_count, self.row_count);
        let mut sheet = SpriteSheet::decode_file(&name, &self.file)?;
        sheet.fps = self.fps.filter(|fps| fps.is_normal() && *fps > 0.0);
        Ok(sheet)
    }
}

impl StoredLevel {
    pub const TAG: ChunkTag = *b"LEVL";

    /// Stores `level`, halving its largest images until all fit in `MAX_STORED_IMAGE_BYTES`.
    pub fn from_level(level: &Level) -> Self {
        let mut sheets: Vec<SpriteSheet> =
            level.images.values().map(|sheet| SpriteSheet::clone(sheet)).collect();
        let mut images: Vec<StoredImage> = sheets.iter().map(StoredImage::from_sheet).collect();
        for max_side in (0..limits::IMAGE_SIDE.ilog2()).rev().map(|exponent| 1 << exponent) {
            if images.iter().map(|image| image.file.len()).sum::<usize>() <= MAX_STORED_IMAGE_BYTES
            {
                break;
            }
            for (sheet, image) in sheets.iter_mut().zip(&mut images) {
                if sheet.get_original_size().max_element() > max_side {
                    sheet.reduce_frames(max_side);
                    *image = StoredImage::from_sheet(&sheet.clone().without_source());
                }
            }
        }
        Self {
            text: level.draft.to_toml(),
            images: level.images.keys().cloned().zip(images).collect(),
        }
    }

    /// Parses the stored level. Reuses the active level, with its scenery, if it matches.
    fn load_level(
        &self,
        content: &Arc<Content>,
        playing: Option<&Setup>,
    ) -> Result<Arc<Level>, ErrorMessage> {
        let decode_image = |path: &str| {
            let missing_image_error =
                || Diagnostic::error(path, "image is missing from the embedded level");
            self.images.get(path).ok_or_else(missing_image_error)?.decode_sheet()
        };
        if let Some(stage) = playing
            && Arc::ptr_eq(&stage.content, content)
            && stage.level.draft.to_toml() == self.text
            && (self.images.is_empty() || Self::from_level(&stage.level).images == self.images)
        {
            return Ok(stage.level.clone());
        }
        Report::require(|report| {
            Level::parse_with_images(&self.text, &decode_image, content, report)
        })
        .map(Arc::new)
        .map_err(|report| format_load_error("level", &report))
    }
}

/// A simulation snapshot, with the parameters required to restart its level.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredState {
    seed: u64,
    difficulty: Difficulty,
    carry: Option<Carry>,
    pub state: Snapshot,
}

impl StoredState {
    pub const TAG: ChunkTag = *b"SNAP";

    pub fn from_world(world: &mut World) -> Self {
        let Setup { seed, difficulty, carry, .. } = Setup::clone(world.resource::<Stage>());
        Self { seed, difficulty, carry, state: Snapshot::capture(world) }
    }

    /// Restores the snapshot into `world`, which is unchanged on failure.
    pub fn restore_into(
        self,
        world: &mut World,
        content: Arc<Content>,
        level: Arc<Level>,
    ) -> Result<(), ErrorMessage> {
        let Self { seed, difficulty, carry, state } = self;
        let setup = Setup { content, level, seed, difficulty, carry };
        state.restore(world, &setup).map_err(|error| error.to_string())
    }
}

pub(super) fn encode_png_buffer(image: &RgbaImage) -> ByteBuf {
    encode_png(image).into()
}

pub(super) fn format_load_error(subject: &str, report: &Report) -> ErrorMessage {
    let first_error = report.errors().next().map(ToString::to_string).unwrap_or_default();
    format!(
        "embedded {subject} is corrupt, or requires a plugin or pack that is not installed: {first_error}"
    )
}
