//! File reading. All file contents that `content` loads from disk go through this module.

use std::path::Path;

use super::{FileStamps, limits::FILE_BYTES};
use crate::{
    diagnostic::{Diagnostic, SourceFile},
    storage,
};

/// Reads a regular file of at most [`FILE_BYTES`] bytes.
pub fn read_file(path: &Path) -> Result<Vec<u8>, Diagnostic> {
    FileStamps::record_path(path);
    storage::read_file(path, FILE_BYTES)
}

/// Reads and decodes a regular text file of at most [`FILE_BYTES`] bytes.
pub fn read_text(path: &Path) -> Result<SourceFile, Diagnostic> {
    SourceFile::decode_bytes(&path.display().to_string(), &read_file(path)?)
}

/// Returns the extension of `path` in lower case, because some editors save `MAP.TOML`.
pub(super) fn get_extension(path: impl AsRef<Path>) -> String {
    path.as_ref().extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
