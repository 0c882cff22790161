//! Replays: the command and state hash of each tick, with periodic snapshots.

mod divergence;
mod file;
mod player;
mod recorder;

pub use divergence::format_tick;
pub use file::Replay;
pub use player::{Divergence, ReplayPlayer};
pub use recorder::Recorder;
use serde::{Deserialize, Serialize};

use super::chunks::{ChunkTag, FileFormat};
use crate::{content::units::TICK_RATE, sim::Command};

const FORMAT: FileFormat = FileFormat { name: "replay", version: 2 };
/// Tag of a snapshot that playback must restore. A `SNAP` snapshot holds a state that simulation
/// reproduces.
const JUMP_TAG: ChunkTag = *b"JUMP";
/// Tag of the final chunk, present only if the recording ended normally.
const DONE_TAG: ChunkTag = *b"DONE";
/// Recording stops at this size, at `MAX_REPLAY_TICKS` or at the chunk limit, so that the file is
/// always readable.
const MAX_REPLAY_BYTES: u64 = 256 << 20;
const MAX_REPLAY_TICKS: u32 = 24 * 60 * 60 * TICK_RATE;

#[derive(Serialize, Deserialize)]
struct ReplayHeader {
    /// The version of the game that recorded the replay.
    #[serde(rename = "release")]
    game_version: String,
    /// The name of each bit of [`Command::actions`], lowest first.
    actions: Vec<String>,
}

impl ReplayHeader {
    const TAG: ChunkTag = *b"HEAD";
}

/// The input and resulting state hash of one tick.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct RecordedTick {
    command: Command,
    /// The low 32 bits of the state hash after the tick.
    hash: u32,
}

impl RecordedTick {
    const TAG: ChunkTag = *b"TICK";
}
