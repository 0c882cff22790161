//! Writing files so that a failure or a crash loses nothing.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use super::{has_entry, list_directory, native};
use crate::diagnostic::Diagnostic;

/// Writes `bytes` to `path` and creates its directory. After a failure or a crash, the file is
/// either complete or unchanged. On return it is synced to disk.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    native::replace_file(path, |file| file.write_all(bytes))
        .map_err(|error| build_write_error(path, &error))
}

/// Copies `source` to `target`, with the guarantees of [`write_atomically`].
pub(crate) fn copy_atomically(source: &Path, target: &Path) -> Result<(), Diagnostic> {
    native::copy_file(source, target).map_err(|error| build_write_error(target, &error))
}

/// Renames the file or directory `source` to `target`, replacing any file there.
pub(crate) fn move_entry(source: &Path, target: &Path) -> Result<(), Diagnostic> {
    native::rename_entry(source, target).map_err(|error| build_write_error(target, &error))
}

/// Removes the file at `path`.
pub(crate) fn remove_file(path: &Path) -> Result<(), Diagnostic> {
    native::remove_file(path).map_err(|error| build_write_error(path, &error))
}

/// Fails if [`write_atomically`] could not create `path`. Leaves any file there unchanged.
pub(crate) fn check_writable(path: &Path) -> Result<(), Diagnostic> {
    native::check_writable(path).map_err(|error| build_write_error(path, &error))
}

/// Copies `path` to the first unused name of `NAME.1.bak`, `NAME.2.bak` and so on, and returns it.
pub(crate) fn create_backup(path: &Path) -> Result<PathBuf, Diagnostic> {
    let backup = find_unused_backup_path(path);
    copy_atomically(path, &backup).map(|()| backup)
}

/// Returns the path that [`create_backup`] would write.
pub(crate) fn find_unused_backup_path(path: &Path) -> PathBuf {
    let mut candidates = (1u64..).map(|number| path.with_added_extension(format!("{number}.bak")));
    candidates.find(|candidate| !has_entry(candidate)).expect("the range is unbounded")
}

/// Removes the hidden `.NAME.XXXXXX` files that interrupted writes left in `directory`.
pub(crate) fn remove_stale_temporary_files(directory: &Path) {
    /// A younger file may belong to another running game.
    const MIN_AGE: Duration = Duration::from_secs(3600);
    for path in list_directory(directory).unwrap_or_default() {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_temporary = name.starts_with('.')
            && name.rsplit_once(".save.").is_some_and(|(_, suffix)| suffix.len() == 6);
        if is_temporary && native::get_age(&path) > Some(MIN_AGE) {
            // The file is harmless, so a failure needs no report.
            _ = native::remove_file(&path);
        }
    }
}

/// A file that grows by appending, so that a crash leaves a prefix of it.
pub(crate) struct AppendFile {
    path: PathBuf,
    handle: native::FileHandle,
}

impl AppendFile {
    /// Atomically replaces the file at `path` with `initial_bytes`, and opens it.
    pub fn create(path: &Path, initial_bytes: &[u8]) -> Result<Self, Diagnostic> {
        write_atomically(path, initial_bytes)?;
        let handle =
            native::open_for_appending(path).map_err(|error| build_write_error(path, &error))?;
        Ok(Self { path: path.into(), handle })
    }

    pub fn append_bytes(&mut self, bytes: &[u8]) -> Result<(), Diagnostic> {
        self.handle.write_all(bytes).map_err(|error| build_write_error(&self.path, &error))
    }

    pub fn sync_to_disk(&self) -> Result<(), Diagnostic> {
        self.handle.sync_all().map_err(|error| build_write_error(&self.path, &error))
    }
}

pub(super) fn build_write_error(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(path.display(), format!("cannot write this file: {error}"))
}
