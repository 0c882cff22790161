//! Recovery files, which hold a level's unsaved text until it is saved.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::LevelImageSource;
use crate::{diagnostic::Diagnostic, storage};

const EXTENSION: &str = "recovery";
/// A level's text and its imported images are each below this size.
const MAX_FILE_BYTES: u64 = 512 << 20;

#[derive(Serialize, Deserialize)]
pub struct Recovery {
    pub level_path: PathBuf,
    pub text: String,
    /// The hash of the level file from which `text` was edited, or `None` if it did not exist.
    pub base_hash: Option<u64>,
    pub images: LevelImageSource,
}

pub fn get_recovery_path(directory: &Path, level_path: &Path) -> PathBuf {
    let hash = xxh3_64(level_path.as_os_str().as_encoded_bytes());
    directory.join(format!("{hash:016x}.{EXTENSION}"))
}

impl Recovery {
    /// Returns `None` if there is no file at `path`. A damaged one is kept as a backup.
    pub fn read_from_disk(path: &Path) -> Option<Self> {
        let recovery = rmp_serde::from_slice(&storage::read_file(path, MAX_FILE_BYTES).ok()?).ok();
        if recovery.is_none() {
            _ = storage::create_backup(path).and_then(|_| storage::remove_file(path));
        }
        recovery
    }

    pub fn write_to_disk(&self, path: &Path) -> Result<(), Diagnostic> {
        let bytes = rmp_serde::to_vec_named(self).map_err(|error| {
            Diagnostic::error(path.display(), format!("cannot encode the recovery file: {error}"))
        })?;
        storage::write_atomically(path, &bytes)
    }
}

/// Returns the paths of the levels that have a recovery file in `directory`.
pub fn list_recoverable_levels(directory: &Path) -> Vec<PathBuf> {
    let paths = storage::list_directory(directory).unwrap_or_default().into_iter();
    let recovery_paths = paths.filter(|path| path.extension().is_some_and(|it| it == EXTENSION));
    recovery_paths.filter_map(|path| Some(Recovery::read_from_disk(&path)?.level_path)).collect()
}
