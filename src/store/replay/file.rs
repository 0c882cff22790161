//! Parses a replay file and indexes its keyframes.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use super::{
    DONE_TAG, FORMAT, JUMP_TAG, MAX_REPLAY_BYTES, MAX_REPLAY_TICKS, RecordedTick, ReplayHeader,
};
use crate::{
    content::units::TICK_RATE,
    diagnostic::{Diagnostic, sanitise_text},
    sim::Tick,
    storage,
    store::{
        chunks::{Chunk, ChunkCodec, ChunkIndex, ErrorMessage},
        embedded::{StoredLevel, StoredState},
        stored_pack::StoredPack,
    },
};

/// Maximum number of ticks between keyframes, which bounds the seek time.
const MAX_KEYFRAME_INTERVAL_TICKS: usize = 60 * TICK_RATE as usize;
/// Maximum uncompressed size of one batch of ticks, in bytes.
const MAX_BATCH_BYTES: u64 = 16 << 10;

/// A replay file with verified checksums. Snapshots are decoded lazily.
pub struct Replay {
    path: PathBuf,
    bytes: Vec<u8>,
    /// The format version of the file.
    pub(super) version: u32,
    pub(super) header: ReplayHeader,
    pub(super) ticks: Vec<RecordedTick>,
    /// Sorted by tick. The first is a jump at tick 0.
    pub(super) keyframes: Vec<Keyframe>,
    is_finished: bool,
}

/// The chunks of a snapshot and of its pack and level.
#[derive(Clone)]
pub(super) struct Keyframe {
    /// The number of ticks before this keyframe.
    pub tick_index: usize,
    pub state_chunk: Chunk,
    pub pack_chunk: Chunk,
    pub level_chunk: Chunk,
}

impl Keyframe {
    pub fn is_jump(&self) -> bool {
        self.state_chunk.tag == JUMP_TAG
    }
}

impl Replay {
    /// Reads the file at `path`, up to its last complete chunk.
    pub fn from_file(path: &Path) -> Result<Self, Diagnostic> {
        let bytes = storage::read_file(path, MAX_REPLAY_BYTES)?;
        Self::parse_bytes(path, bytes).map_err(|message| Diagnostic::error(path.display(), message))
    }

    /// Returns whether `prefix`, the start of a file, is that of a replay.
    pub fn has_signature(prefix: &[u8]) -> bool {
        FORMAT.matches_signature(prefix)
    }

    fn parse_bytes(path: &Path, bytes: Vec<u8>) -> Result<Self, ErrorMessage> {
        let (mut header, mut pack_chunk, mut level_chunk, mut is_finished) =
            (None, None, None, false);
        let (mut ticks, mut keyframes) = (Vec::<RecordedTick>::new(), Vec::<Keyframe>::new());
        let order_error = || "corrupt file: chunks are out of order".to_owned();
        let ChunkIndex { version, chunks: parts, .. } = FORMAT.index_chunks(&bytes)?;
        for chunk in parts {
            let last_keyframe = keyframes.last();
            match chunk.tag {
                ReplayHeader::TAG => header = Some(chunk),
                StoredPack::TAG => pack_chunk = Some(chunk),
                StoredLevel::TAG => level_chunk = Some(chunk),
                DONE_TAG => is_finished = true,
                RecordedTick::TAG => {
                    ticks.extend(
                        ChunkCodec::new(MAX_BATCH_BYTES)
                            .decode_chunk::<Vec<RecordedTick>>(&chunk, &bytes)?,
                    );
                    if last_keyframe.is_none_or(|last_keyframe| {
                        ticks.len() - last_keyframe.tick_index > MAX_KEYFRAME_INTERVAL_TICKS
                    }) {
                        return Err(order_error());
                    } else if ticks.len() > MAX_REPLAY_TICKS as usize {
                        return Err("replay duration exceeds the limit of 24 hours".into());
                    }
                }
                JUMP_TAG | StoredState::TAG => {
                    let (pack_chunk, level_chunk) =
                        pack_chunk.clone().zip(level_chunk.clone()).ok_or_else(order_error)?;
                    let new_keyframe = Keyframe {
                        tick_index: ticks.len(),
                        state_chunk: chunk,
                        pack_chunk,
                        level_chunk,
                    };
                    // Two keyframes may share a tick only if the first is a snapshot and the second
                    // is a jump.
                    let follows_ticks = last_keyframe.is_some_and(|last_keyframe| {
                        last_keyframe.tick_index < new_keyframe.tick_index
                    });
                    if !(follows_ticks
                        || new_keyframe.is_jump() && !last_keyframe.is_some_and(Keyframe::is_jump))
                    {
                        return Err(order_error());
                    }
                    keyframes.push(new_keyframe);
                }
                // Skip unknown chunks, for forward compatibility.
                _ => {}
            }
        }
        let header = header
            .filter(|_| !keyframes.is_empty())
            .ok_or("replay is empty: missing header or initial snapshot")?;
        let header = ChunkCodec::default().decode_chunk(&header, &bytes)?;
        Ok(Self { path: path.into(), bytes, version, header, ticks, keyframes, is_finished })
    }

    /// Returns the total number of ticks, across all levels.
    pub fn get_duration(&self) -> Tick {
        Tick(self.ticks.len() as u32)
    }

    /// Returns the number of state jumps after the start: level changes, loads, rewinds and
    /// designer edits.
    #[cfg(test)]
    pub fn count_jumps(&self) -> usize {
        self.keyframes.iter().filter(|keyframe| keyframe.is_jump()).count() - 1
    }

    /// Returns whether the recording ended normally, as opposed to being truncated.
    pub fn is_finished(&self) -> bool {
        self.is_finished
    }

    /// Returns the version of the game that recorded this replay.
    pub fn get_game_version(&self) -> String {
        sanitise_text(&self.header.game_version)
    }

    pub(super) fn decode_chunk<T: DeserializeOwned>(
        &self,
        chunk: &Chunk,
    ) -> Result<T, ErrorMessage> {
        ChunkCodec::default().decode_chunk(chunk, &self.bytes)
    }

    pub(super) fn build_error(&self, message: ErrorMessage) -> Diagnostic {
        Diagnostic::error(self.path.display(), message)
    }
}
