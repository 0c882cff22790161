//! Writes files into a directory without overwriting existing ones.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::CommandResult;
use crate::{content::read_file, diagnostic::Diagnostic, storage};

/// A path relative to the output directory, and the file's contents.
pub(super) type FileEntry = (PathBuf, Vec<u8>);

/// Writes `files` under `directory`, skipping identical ones. Writes nothing if any existing file
/// has different contents.
pub(super) fn write_new_files(directory: &Path, files: &[FileEntry]) -> CommandResult {
    let error = (find_missing_files(directory, files)?.par_iter())
        .find_map_first(|(path, bytes)| storage::write_atomically(path, bytes).err());
    Ok(error.map_or(Ok(()), Err)?)
}

/// Returns the full path and contents of each of `files` that does not exist yet, or an error if an
/// existing file has different contents.
pub(super) fn find_missing_files<'a>(
    directory: &Path,
    files: &'a [FileEntry],
) -> Result<Vec<(PathBuf, &'a Vec<u8>)>, Diagnostic> {
    let full_paths = files.iter().map(|(path, bytes)| (directory.join(path), bytes));
    let (existing, missing): (Vec<_>, Vec<_>) =
        full_paths.partition(|(path, _)| storage::has_entry(path));
    let mut conflicts =
        existing.iter().filter(|(path, bytes)| read_file(path).as_ref() != Ok(bytes));
    if let Some((path, _)) = conflicts.next() {
        let message = match conflicts.count() {
            0 => "output file exists already".into(),
            other_count => format!("this output file and {other_count} others exist already"),
        };
        let hint = "no files were written: choose a different output directory";
        return Err(Diagnostic::error(path.display(), message).hint(hint));
    }
    Ok(missing)
}
