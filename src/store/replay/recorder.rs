//! Records a replay to a file during play.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use bevy::prelude::*;
use serde::Serialize;

use super::{
    DONE_TAG, FORMAT, JUMP_TAG, MAX_REPLAY_BYTES, MAX_REPLAY_TICKS, RecordedTick, ReplayHeader,
};
use crate::{
    content::units::TICK_RATE,
    diagnostic::Diagnostic,
    sim::{self, Actions, Command, Outcome, Stage},
    storage,
    store::{
        chunks::{ChunkCodec, ChunkTag, MAX_CHUNK_COUNT},
        embedded::{CapturedStage, StoredLevel, StoredState},
        stored_pack::StoredPack,
    },
    tasks::SerialQueue,
};

/// Ticks per write, and therefore the maximum number lost if the process is killed.
const TICKS_PER_BATCH: usize = TICK_RATE as usize;
/// Number of ticks between periodic snapshots.
const SNAPSHOT_INTERVAL_TICKS: u32 = 5 * TICK_RATE;
/// Capacity of the write queue. Recording blocks when it is full.
const MAX_QUEUED_MESSAGES: usize = 64;

/// Records a replay to a file. Call [`Recorder::tick`] instead of [`sim::tick`]. Any other state
/// change between ticks, such as a level change or a load, is detected and stored as a snapshot.
///
/// When inserted as a resource, it records every tick of the session.
#[derive(Resource)]
pub struct Recorder {
    path: PathBuf,
    /// Its state is `None` once the file is closed or a write has failed.
    write_queue: SerialQueue<Option<ReplayWriter>>,
    write_error: Arc<OnceLock<Diagnostic>>,
    batch: Vec<RecordedTick>,
    ticks_since_snapshot: u32,
    /// The state fingerprint after the previous tick.
    last_fingerprint: Option<StateFingerprint>,
}

#[derive(Clone, Copy, PartialEq)]
struct StateFingerprint {
    stage_serial: u64,
    hash: u64,
    outcome: Outcome,
}

impl StateFingerprint {
    fn from_world(world: &mut World) -> Self {
        let (stage_serial, outcome) =
            (world.resource::<Stage>().get_generation(), *world.resource());
        Self { stage_serial, outcome, hash: sim::state_hash(world) }
    }
}

enum WriterMessage {
    Header(ReplayHeader),
    Jump(Box<CapturedStage>, StoredState),
    Snapshot(StoredState),
    Ticks(Vec<RecordedTick>),
    Done,
}

impl Recorder {
    /// Prepares to record to `path`. An earlier replay there is replaced once the first ticks are
    /// written, and any other kind of file is an error.
    pub fn create(path: &Path) -> Result<Self, Diagnostic> {
        let is_replay = |prefix: Vec<u8>| prefix.is_empty() || FORMAT.matches_signature(&prefix);
        if storage::has_entry(path)
            && !(storage::is_file(path) && storage::read_prefix(path, 64).is_ok_and(is_replay))
        {
            let error = Diagnostic::error(path.display(), "output file exists and is not a replay");
            return Err(error.hint("choose a different path for the recording"));
        }
        storage::check_writable(path)?;
        let sink = Sink::Buffer(FORMAT.format_signature());
        let writer = ReplayWriter {
            path: path.into(),
            sink,
            byte_count: 0,
            chunk_count: 0,
            tick_count: 0,
            last_stage_chunks: default(),
        };
        Ok(Self {
            path: path.into(),
            write_queue: SerialQueue::new(Some(writer), MAX_QUEUED_MESSAGES),
            write_error: default(),
            batch: Vec::new(),
            ticks_since_snapshot: 0,
            last_fingerprint: None,
        })
    }

    /// Runs one tick, and records it.
    pub fn tick(&mut self, world: &mut World, command: Command) {
        if self.last_fingerprint.is_none() {
            let actions =
                world.resource::<Actions>().iter().map(|action| action.0.into()).collect();
            self.send_message(WriterMessage::Header(ReplayHeader {
                game_version: env!("CARGO_PKG_VERSION").into(),
                actions,
            }));
        }
        let before = StateFingerprint::from_world(world);
        if self.last_fingerprint != Some(before) {
            self.send_message(WriterMessage::Jump(
                Box::new(CapturedStage::capture(world)),
                StoredState::from_world(world),
            ));
            self.ticks_since_snapshot = 0;
        }
        sim::tick(world, command);
        let after = StateFingerprint::from_world(world);
        self.last_fingerprint = Some(after);
        self.batch.push(RecordedTick { command, hash: after.hash as u32 });
        self.ticks_since_snapshot += 1;
        // A jump follows the end of a level, so snapshot now to let verification compare the final
        // state.
        if self.ticks_since_snapshot == SNAPSHOT_INTERVAL_TICKS || after.outcome != before.outcome {
            self.send_message(WriterMessage::Snapshot(StoredState::from_world(world)));
            self.ticks_since_snapshot = 0;
        } else if self.batch.len() == TICKS_PER_BATCH {
            self.flush_batch();
        }
    }

    /// Returns whether a write has failed. [`Recorder::finish`] returns the error.
    pub(crate) fn has_failed(&self) -> bool {
        self.write_error.get().is_some()
    }

    /// Writes a snapshot, unless the current tick has one. Call it before replacing the game state,
    /// so that verification can report differences in the last few seconds too.
    pub(crate) fn write_checkpoint(&mut self, world: &mut World) {
        if self.ticks_since_snapshot > 0
            && self.last_fingerprint == Some(StateFingerprint::from_world(world))
        {
            self.send_message(WriterMessage::Snapshot(StoredState::from_world(world)));
            self.ticks_since_snapshot = 0;
        }
    }

    /// Returns whether any tick has been recorded.
    pub(crate) fn has_ticks(&self) -> bool {
        self.last_fingerprint.is_some()
    }

    /// Returns the recording so far as a complete file. Recording continues.
    pub(crate) fn export_bytes(&mut self, world: &mut World) -> Result<Vec<u8>, Diagnostic> {
        self.write_checkpoint(world);
        self.flush_batch();
        self.write_queue.flush_jobs();
        let mut bytes = storage::read_file(&self.path, MAX_REPLAY_BYTES)?;
        let end_marker = ChunkCodec::default().encode_chunk(DONE_TAG, &());
        bytes.extend(end_marker.map_err(|error| Diagnostic::error(self.path.display(), error))?);
        Ok(bytes)
    }

    /// Writes a final snapshot, and blocks until the file is synced to disk.
    pub fn finish(mut self, world: &mut World) -> Result<(), Diagnostic> {
        self.write_checkpoint(world);
        self.close_writer()
    }

    fn close_writer(&mut self) -> Result<(), Diagnostic> {
        self.send_message(WriterMessage::Done);
        self.write_queue.flush_jobs();
        self.write_error.get().cloned().map_or(Ok(()), Err)
    }

    fn flush_batch(&mut self) {
        if !self.batch.is_empty() {
            let ticks = std::mem::take(&mut self.batch);
            self.submit_write(WriterMessage::Ticks(ticks));
        }
    }

    fn send_message(&mut self, message: WriterMessage) {
        self.flush_batch();
        self.submit_write(message);
    }

    fn submit_write(&self, message: WriterMessage) {
        let write_error = self.write_error.clone();
        self.write_queue.submit_job(move |open_writer| {
            let Some(mut writer) = open_writer.take() else { return };
            let is_last_message = matches!(message, WriterMessage::Done);
            match writer.write_message(message) {
                Ok(()) => *open_writer = (!is_last_message).then_some(writer),
                Err(error) => _ = write_error.set(error),
            }
        });
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        let _ = self.close_writer();
    }
}

/// Compresses and writes chunks on the I/O task pool.
struct ReplayWriter {
    path: PathBuf,
    sink: Sink,
    byte_count: u64,
    chunk_count: usize,
    tick_count: u32,
    /// The last pack and level chunks written. They are written again only when they change.
    last_stage_chunks: [Vec<u8>; 2],
}

/// The destination of encoded parts.
enum Sink {
    /// Memory, until there are ticks to store, so that a failed start leaves an earlier replay.
    Buffer(Vec<u8>),
    File(storage::AppendFile),
}

impl ReplayWriter {
    fn write_message(&mut self, message: WriterMessage) -> Result<(), Diagnostic> {
        let chunk = match message {
            WriterMessage::Header(header) => self.encode_chunk(ReplayHeader::TAG, &header)?,
            WriterMessage::Jump(stage, state) => {
                let (pack, level) = stage.build_parts();
                let pack = self.encode_chunk(StoredPack::TAG, &pack)?;
                let level = self.encode_chunk(StoredLevel::TAG, &level)?;
                for (index, chunk) in [pack, level].into_iter().enumerate() {
                    if self.last_stage_chunks[index] != chunk {
                        self.append_chunk(&chunk)?;
                        self.last_stage_chunks[index] = chunk;
                    }
                }
                self.encode_chunk(JUMP_TAG, &state)?
            }
            WriterMessage::Snapshot(state) => self.encode_chunk(StoredState::TAG, &state)?,
            WriterMessage::Ticks(ticks) => {
                self.tick_count += ticks.len() as u32;
                self.append_chunk(&self.encode_chunk(RecordedTick::TAG, &ticks)?)?;
                return self.create_file();
            }
            WriterMessage::Done => return self.finish_file(),
        };
        self.append_chunk(&chunk)
    }

    /// Appends the end marker, and syncs the file to disk.
    fn finish_file(&mut self) -> Result<(), Diagnostic> {
        self.append_chunk(&self.encode_chunk(DONE_TAG, &())?)?;
        match &self.sink {
            Sink::File(file) => file.sync_to_disk(),
            Sink::Buffer(_) => Ok(()),
        }
    }

    fn encode_chunk(&self, tag: ChunkTag, value: &impl Serialize) -> Result<Vec<u8>, Diagnostic> {
        let chunk = ChunkCodec::default().encode_chunk(tag, value);
        chunk.map_err(|error_message| Diagnostic::error(self.path.display(), error_message))
    }

    fn append_chunk(&mut self, chunk: &[u8]) -> Result<(), Diagnostic> {
        self.byte_count += chunk.len() as u64;
        self.chunk_count += 1;
        let file_size = self.byte_count + FORMAT.format_signature().len() as u64;
        if file_size > MAX_REPLAY_BYTES
            || self.chunk_count > MAX_CHUNK_COUNT
            || self.tick_count > MAX_REPLAY_TICKS
        {
            let error_message =
                format!("replay reached the limit of 24 hours or {} MB", MAX_REPLAY_BYTES >> 20);
            return Err(Diagnostic::error(self.path.display(), error_message));
        }
        match &mut self.sink {
            Sink::Buffer(buffer) => buffer.extend(chunk),
            Sink::File(file) => file.append_bytes(chunk)?,
        }
        Ok(())
    }

    /// Replaces the file at `path` with the buffered parts, unless that is done already.
    fn create_file(&mut self) -> Result<(), Diagnostic> {
        if let Sink::Buffer(buffer) = &self.sink {
            self.sink = Sink::File(storage::AppendFile::create(&self.path, buffer)?);
        }
        Ok(())
    }
}
