//! Saved games: captured at one tick, and written or read as a whole file.

use std::{collections::BTreeSet, path::Path, sync::Arc};

use bevy::{prelude::*, utils::SystemTime};
use image::{DynamicImage, RgbaImage};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_bytes::ByteBuf;

use super::{
    CampaignPosition, GameKind, ReturnPoint, Run, SaveSummary,
    chunks::{Chunk, ChunkCodec, ChunkTag, ErrorMessage, FileFormat},
    embedded::{CapturedStage, StoredLevel, StoredState, encode_png_buffer, open_stage},
    stored_pack::StoredPack,
    version_1,
};
use crate::{
    content::{CAMPAIGN_KEY, Content, Level, decode_image, read_file},
    diagnostic::{Diagnostic, sanitise_text},
    sim::{Setup, Snapshot, Stage, Tick},
};

const FORMAT: FileFormat = FileFormat { name: "save", version: 2 };
const SUMMARY_TAG: ChunkTag = *b"INFO";
const THUMBNAIL_TAG: ChunkTag = *b"VIEW";
const RUN_STATE_TAG: ChunkTag = *b"GAME";
/// Maximum uncompressed size of a [`RunState`]. Bounded because its level name is copied into the
/// records.
const MAX_RUN_STATE_BYTES: u64 = 8 << 10;

/// The session state stored in a save, in addition to the simulation state.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunState {
    /// The current level, difficulty and seed.
    pub run: Run,
    /// Whether the run is still eligible to set records.
    #[serde(rename = "fair")]
    pub counts_for_records: bool,
    /// Selects the autosave slot for subsequent levels.
    #[serde(default)]
    pub kind: GameKind,
    /// The position of its level in the built-in campaign, if it is playing that.
    #[serde(default)]
    pub campaign_position: Option<CampaignPosition>,
    /// Where the campaign continues, if an exit has led to a level outside it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub return_point: Option<ReturnPoint>,
}

/// The game state captured at one tick. It can be written from any thread.
pub struct SaveGame {
    summary: SaveSummary,
    run_state: RunState,
    stage: CapturedStage,
    state: StoredState,
    /// The components and resources that this game can restore.
    registered_names: BTreeSet<&'static str>,
}

impl SaveGame {
    /// Captures the current state of `world`.
    pub fn from_world(world: &mut World, mut run_state: RunState) -> Self {
        run_state.run.route = run_state.run.route.to_portable();
        let stage = CapturedStage::capture(world);
        let summary = SaveSummary {
            level_title: stage.setup.level.draft.name.clone(),
            play_time: *world.resource::<Tick>(),
            difficulty: stage.setup.difficulty,
            seed: run_state.run.seed,
            created_at: SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default(),
            thumbnail: None,
        };
        let registered_names = Snapshot::list_registered_names(world);
        Self { summary, run_state, stage, state: StoredState::from_world(world), registered_names }
    }

    /// Returns whether `prefix`, the start of a file, is that of a save.
    pub fn has_signature(prefix: &[u8]) -> bool {
        FORMAT.matches_signature(prefix)
    }

    /// Sets the thumbnail to `image`, downscaled to fit [`SaveSummary::MAX_THUMBNAIL_SIZE`].
    pub fn with_thumbnail(mut self, image: Option<RgbaImage>) -> Self {
        let UVec2 { x, y } = SaveSummary::MAX_THUMBNAIL_SIZE;
        let shrink_to_fit = |image| match fits_thumbnail_size(&image) {
            true => image,
            false => DynamicImage::from(image).thumbnail(x, y).into_rgba8(),
        };
        self.summary.thumbnail = image.filter(|image| !image.is_empty()).map(shrink_to_fit);
        self
    }

    /// Returns whether the game that captured this save could load the one at `path`.
    pub(super) fn can_load_file(&self, path: &Path) -> bool {
        let setup = &self.stage.setup;
        let result = with_reader(path, |mut reader| {
            reader.open_stage(&setup.content, Some(setup), &mut Vec::new())?;
            reader.decode_chunk::<StoredState>(StoredState::TAG)
        });
        result.is_ok_and(|state| {
            state.state.list_names().all(|name| self.registered_names.contains(name))
        })
    }

    pub(super) fn to_bytes(&self) -> Result<Vec<u8>, ErrorMessage> {
        let (pack, level) = self.stage.build_parts();
        let mut codec = ChunkCodec::default();
        let parts = [
            FORMAT.format_signature(),
            codec.encode_chunk(SUMMARY_TAG, &self.summary)?,
            codec.encode_chunk(
                THUMBNAIL_TAG,
                &self.summary.thumbnail.as_ref().map(encode_png_buffer),
            )?,
            codec.encode_chunk(RUN_STATE_TAG, &self.run_state)?,
            codec.encode_chunk(StoredPack::TAG, &pack)?,
            codec.encode_chunk(StoredLevel::TAG, &level)?,
            codec.encode_chunk(StoredState::TAG, &self.state)?,
        ];
        Ok(parts.concat())
    }

    /// Restores the save at `path` into `world`, which is unchanged on failure. `library` is the
    /// installed definitions. Also returns a warning for each pack file that is missing or changed.
    pub fn load_from_file(
        path: &Path,
        world: &mut World,
        library: &Arc<Content>,
    ) -> Result<(RunState, Vec<String>), Diagnostic> {
        with_reader(path, |mut reader| {
            let mut run_state = reader.read_run_state()?;
            if reader.version == 1
                && !reader.read_pack_keys()?.iter().any(|key| key == CAMPAIGN_KEY)
            {
                run_state.campaign_position = CampaignPosition::find_in_levels(
                    &run_state.run.route,
                    &version_1::CAMPAIGN_LEVELS,
                );
            }
            let state: StoredState = reader.decode_chunk(StoredState::TAG)?;
            let (playing, mut warnings) =
                (world.get_resource::<Stage>().map(|stage| &**stage), Vec::new());
            let (content, level) = reader.open_stage(library, playing, &mut warnings)?;
            state.restore_into(world, content, level).map(|()| (run_state, warnings))
        })
    }
}

/// Returns the paths of the pack files in the save at `path`, or none unless it is of version 1.
pub(super) fn list_version_1_keys(path: &Path) -> Vec<String> {
    with_reader(
        path,
        |reader| if reader.version == 1 { reader.read_pack_keys() } else { Ok(Vec::new()) },
    )
    .unwrap_or_default()
}

impl SaveSummary {
    /// Verifies the checksums of the save at `path`, and decodes only its summary and thumbnail.
    pub fn from_file(path: &Path) -> Result<Self, Diagnostic> {
        with_reader(path, |mut reader| {
            reader.find_chunk(StoredState::TAG)?;
            let summary: Self = reader.decode_chunk(SUMMARY_TAG)?;
            let image = reader.decode_chunk::<Option<ByteBuf>>(THUMBNAIL_TAG)?;
            let image = image.and_then(|png| decode_image("view.png", &png).ok());
            Ok(Self {
                level_title: sanitise_text(summary.level_title),
                seed: reader.read_run_state()?.run.seed,
                thumbnail: image.filter(fits_thumbnail_size),
                ..summary
            })
        })
    }
}

fn fits_thumbnail_size(image: &RgbaImage) -> bool {
    UVec2::from(image.dimensions()).cmple(SaveSummary::MAX_THUMBNAIL_SIZE).all()
}

struct SaveReader {
    version: u32,
    bytes: Vec<u8>,
    chunks: Vec<Chunk>,
    codec: ChunkCodec,
}

impl SaveReader {
    fn find_chunk(&self, tag: ChunkTag) -> Result<Chunk, ErrorMessage> {
        let chunk = self.chunks.iter().find(|chunk| chunk.tag == tag).cloned();
        chunk.ok_or_else(|| format!("corrupt file: missing {} chunk", tag.escape_ascii()))
    }

    fn read_run_state(&self) -> Result<RunState, ErrorMessage> {
        ChunkCodec::new(MAX_RUN_STATE_BYTES)
            .decode_chunk(&self.find_chunk(RUN_STATE_TAG)?, &self.bytes)
    }

    fn read_pack_keys(&self) -> Result<Vec<String>, ErrorMessage> {
        let pack: StoredPack =
            ChunkCodec::default().decode_chunk(&self.find_chunk(StoredPack::TAG)?, &self.bytes)?;
        Ok(pack.list_keys().map(String::from).collect())
    }

    fn open_stage(
        &mut self,
        library: &Arc<Content>,
        playing: Option<&Setup>,
        warnings: &mut Vec<String>,
    ) -> Result<(Arc<Content>, Arc<Level>), ErrorMessage> {
        let pack = self.decode_chunk::<StoredPack>(StoredPack::TAG)?.migrate(self.version);
        open_stage((&pack, &self.decode_chunk(StoredLevel::TAG)?), library, playing, warnings)
    }

    fn decode_chunk<T: DeserializeOwned>(&mut self, tag: ChunkTag) -> Result<T, ErrorMessage> {
        self.codec.decode_chunk(&self.find_chunk(tag)?, &self.bytes)
    }
}

fn with_reader<T>(
    path: &Path,
    read: impl FnOnce(SaveReader) -> Result<T, ErrorMessage>,
) -> Result<T, Diagnostic> {
    let bytes = read_file(path)?;
    let result =
        FORMAT.index_chunks(&bytes).and_then(|chunk_index| match chunk_index.is_truncated {
            true => Err("corrupt file: the last chunk is truncated".into()),
            false => read(SaveReader {
                version: chunk_index.version,
                bytes,
                chunks: chunk_index.chunks,
                codec: default(),
            }),
        });
    result.map_err(|message| Diagnostic::error(path.display(), message))
}
