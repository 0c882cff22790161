//! Keeps a document and its file in step: saves, outside changes, conflicts and recovery.
//!
//! All file access runs on one serial queue, and each job reports one [`FileEvent`].

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use async_channel::{Receiver, Sender};
use xxhash_rust::xxh3::xxh3_64;

use super::{
    LevelImageSource, StatusMessage,
    images::collect_image_paths,
    recovery::{Recovery, get_recovery_path},
};
use crate::{
    content::read_file,
    diagnostic::Diagnostic,
    editor::document::{Document, Encoding},
    storage::{self, Metadata},
    tasks::SerialQueue,
};

const MAX_QUEUED_JOBS: usize = 16;
/// The file in the recovery directory that holds the path of the last edited level.
pub const LAST_LEVEL_FILE: &str = "last_level.json";

pub struct LevelFile {
    pub path: PathBuf,
    pub images: LevelImageSource,
    /// Whether the editor chose `path`, so that the first save should ask for a name.
    pub needs_name: bool,
    pub is_on_disk: bool,
    /// The contents of the file, if it changed on disk while the document had unsaved changes.
    pub conflict: Option<Vec<u8>>,
    encoding: Encoding,
    /// The text as it was last opened or saved.
    saved_text: Arc<str>,
    /// The text for which the recovery file is up to date.
    recovered_text: Option<Arc<str>>,
    recovery_directory: PathBuf,
    jobs: SerialQueue<DiskState>,
    channel: (Sender<FileEvent>, Receiver<FileEvent>),
    pending_job_count: usize,
}

/// What the queue knows of the level file.
struct DiskState {
    path: PathBuf,
    /// The hash of the contents from which the document was edited.
    base_hash: Option<u64>,
    /// The metadata at the last poll.
    metadata: Option<Metadata>,
}

enum FileEvent {
    Unchanged,
    Changed(Vec<u8>),
    Removed,
    Saved { path: PathBuf, text: Arc<str>, backup: Option<PathBuf> },
    BackedUp { backup: PathBuf, disk_bytes: Vec<u8> },
    Failed(Diagnostic),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConflictChoice {
    KeepEditorVersion,
    UseDiskVersion,
}

impl DiskState {
    /// Returns the file's contents, if it exists and they are not the base.
    fn read_changed_bytes(&self) -> Result<Option<Vec<u8>>, Diagnostic> {
        let bytes = storage::has_entry(&self.path).then(|| read_file(&self.path)).transpose()?;
        Ok(bytes.filter(|bytes| Some(xxh3_64(bytes)) != self.base_hash))
    }

    fn poll_file(&mut self) -> Result<FileEvent, Diagnostic> {
        let metadata = storage::get_metadata(&self.path);
        Ok(match (std::mem::replace(&mut self.metadata, metadata), metadata) {
            (old, new) if old == new => FileEvent::Unchanged,
            (_, None) => FileEvent::Removed,
            _ => self.read_changed_bytes()?.map_or(FileEvent::Unchanged, FileEvent::Changed),
        })
    }

    fn write_file(&mut self, path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
        if read_file(path).ok().as_deref() != Some(bytes) {
            storage::write_atomically(path, bytes)?;
        }
        (self.path, self.base_hash) = (path.into(), Some(xxh3_64(bytes)));
        Ok(())
    }
}

fn write_last_level(recovery_directory: &Path, path: &Path) {
    // It only selects the level that opens next time, so a failure needs no report.
    let bytes = serde_json::to_vec(path).unwrap_or_default();
    _ = storage::write_atomically(&recovery_directory.join(LAST_LEVEL_FILE), &bytes);
}

impl LevelFile {
    /// `text` is the level as it opens, and `base_hash` is that of the file from which the document
    /// was edited. If the file differs from it, the first poll reports a change.
    pub fn new(
        path: PathBuf,
        (text, encoding): (&str, Encoding),
        base_hash: Option<u64>,
        recovery_directory: PathBuf,
    ) -> Self {
        let state = DiskState { path: path.clone(), base_hash, metadata: None };
        Self {
            images: LevelImageSource::from_level_path(&path),
            needs_name: false,
            is_on_disk: storage::is_file(&path),
            path,
            conflict: None,
            encoding,
            saved_text: text.into(),
            recovered_text: None,
            recovery_directory,
            jobs: SerialQueue::new(state, MAX_QUEUED_JOBS),
            channel: async_channel::unbounded(),
            pending_job_count: 0,
        }
    }

    pub fn has_unsaved_changes(&self, document: &Document) -> bool {
        *self.saved_text != **document.get_text()
    }

    pub fn get_saved_text(&self) -> Arc<str> {
        self.saved_text.clone()
    }

    pub fn encode_document(&self, document: &Document) -> Vec<u8> {
        self.encoding.encode_text(document.get_text())
    }

    fn submit_job(
        &mut self,
        job: impl FnOnce(&mut DiskState) -> Result<FileEvent, Diagnostic> + Send + 'static,
    ) {
        let sender = self.channel.0.clone();
        self.pending_job_count += 1;
        self.jobs
            .submit_job(move |it| _ = sender.try_send(job(it).unwrap_or_else(FileEvent::Failed)));
    }

    /// Makes this the level that opens when none is named.
    pub fn remember_path(&mut self) {
        let directory = self.recovery_directory.clone();
        self.submit_job(move |state| {
            write_last_level(&directory, &state.path);
            Ok(FileEvent::Unchanged)
        });
    }

    /// Saves `document` at `path`. If that is another file, it must not exist. If it is this file and
    /// has changed on disk, that causes a conflict instead.
    pub fn save_document(&mut self, document: &Document, path: PathBuf) {
        self.submit_save(document, path, false);
    }

    fn submit_save(&mut self, document: &Document, path: PathBuf, should_overwrite: bool) {
        let (text, encoding) = (document.get_text().clone(), self.encoding);
        let (images, recovery_directory) = (self.images.clone(), self.recovery_directory.clone());
        let mut image_names = Vec::new();
        for value in document.get_model().definitions.table.values() {
            collect_image_paths(value, &mut image_names);
        }
        self.submit_job(move |state| {
            let mut backup = None;
            if path != state.path && storage::has_entry(&path) {
                return Err(Diagnostic::error(path.display(), "this file already exists"));
            } else if path == state.path
                && let Some(bytes) = state.read_changed_bytes()?
            {
                if !should_overwrite {
                    return Ok(FileEvent::Changed(bytes));
                }
                backup = Some(storage::create_backup(&path)?);
            }
            if images.directory != path.with_file_name("") || !images.unsaved_files.is_empty() {
                images.copy_images(&image_names, &path)?;
            }
            let old_recovery_path = get_recovery_path(&recovery_directory, &state.path);
            state.write_file(&path, &encoding.encode_text(&text))?;
            if storage::has_entry(&old_recovery_path) {
                storage::remove_file(&old_recovery_path)?;
            }
            write_last_level(&recovery_directory, &path);
            Ok(FileEvent::Saved { path, text, backup })
        });
    }

    /// Ends the conflict. The version that is not chosen is written beside the level as a backup.
    pub fn resolve_conflict(&mut self, document: &Document, choice: ConflictChoice) {
        let Some(disk_bytes) = self.conflict.take() else { return };
        if choice == ConflictChoice::KeepEditorVersion {
            return self.submit_save(document, self.path.clone(), true);
        }
        let bytes = self.encode_document(document);
        self.submit_job(move |state| {
            let backup = storage::find_unused_backup_path(&state.path);
            storage::write_atomically(&backup, &bytes)?;
            Ok(FileEvent::BackedUp { backup, disk_bytes })
        });
    }

    /// Applies the results of finished jobs to `document`, and returns the last message. If no job
    /// is pending, updates the recovery file, and polls the level file if `should_poll`.
    pub fn update_document(
        &mut self,
        document: &mut Document,
        should_poll: bool,
    ) -> Option<StatusMessage> {
        let mut message = None;
        while let Ok(event) = self.channel.1.try_recv() {
            self.pending_job_count -= 1;
            message = self.handle_event(event, document).or(message);
        }
        if self.pending_job_count == 0 {
            self.update_recovery_file(document);
            if should_poll {
                self.submit_job(DiskState::poll_file);
            }
        }
        message
    }

    /// Blocks until every job has finished and the recovery file is up to date.
    pub fn flush_jobs(&mut self, document: &mut Document) -> Option<StatusMessage> {
        self.jobs.flush_jobs();
        let message = self.update_document(document, false);
        self.jobs.flush_jobs();
        self.update_document(document, false).or(message)
    }

    fn update_recovery_file(&mut self, document: &Document) {
        let text = document.get_text().clone();
        if self.recovered_text.replace(text.clone()).is_some_and(|old| Arc::ptr_eq(&old, &text)) {
            return;
        }
        let (is_needed, images) = (self.has_unsaved_changes(document), self.images.clone());
        let path = get_recovery_path(&self.recovery_directory, &self.path);
        self.submit_job(move |state| {
            if is_needed {
                let (level_path, base_hash) = (state.path.clone(), state.base_hash);
                Recovery { level_path, text: text.to_string(), base_hash, images }
                    .write_to_disk(&path)?;
            } else if storage::has_entry(&path) {
                storage::remove_file(&path)?;
            }
            Ok(FileEvent::Unchanged)
        });
    }

    fn handle_event(&mut self, event: FileEvent, document: &mut Document) -> Option<StatusMessage> {
        Some(match event {
            FileEvent::Unchanged => return None,
            FileEvent::Failed(error) => Err(error.to_string()),
            FileEvent::Removed => {
                self.is_on_disk = false;
                Err("The level's file was removed. Save to write it again".into())
            }
            FileEvent::Changed(bytes) => {
                self.is_on_disk = true;
                let is_same = bytes == self.encode_document(document);
                if self.has_unsaved_changes(document) && !is_same {
                    self.conflict = Some(bytes);
                    return None;
                }
                self.load_bytes(bytes, document)
                    .map(|()| "Reloaded the file, which changed on disk".into())
            }
            FileEvent::BackedUp { backup, disk_bytes } => (self.load_bytes(disk_bytes, document))
                .map(|()| format!("Reloaded. The editor's version is in {}", backup.display())),
            FileEvent::Saved { path, text, backup } => {
                self.images = LevelImageSource::from_level_path(&path);
                (self.path, self.saved_text, self.recovered_text) = (path, text, None);
                (self.needs_name, self.is_on_disk, self.conflict) = (false, true, None);
                Ok(match backup {
                    Some(backup) => format!("Saved. The other version is in {}", backup.display()),
                    None => format!("Saved {}", self.path.display()),
                })
            }
        })
    }

    /// Makes `bytes`, the contents of the file, the saved and the current text.
    fn load_bytes(&mut self, bytes: Vec<u8>, document: &mut Document) -> Result<(), String> {
        let decoded = Encoding::decode_bytes(&self.path.to_string_lossy(), &bytes);
        let hash = xxh3_64(&bytes);
        self.conflict = decoded.is_err().then_some(bytes);
        let (text, encoding) = decoded.map_err(|error| error.to_string())?;
        document.history.close_step();
        document.replace_text("Reload", &text);
        document.history.close_step();
        (self.saved_text, self.encoding, self.recovered_text) = (text.into(), encoding, None);
        self.submit_job(move |state| {
            state.base_hash = Some(hash);
            Ok(FileEvent::Unchanged)
        });
        Ok(())
    }
}
