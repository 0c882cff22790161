//! Finding packs and their files in storage. A pack may be a directory or a zip archive.

use std::path::{Path, PathBuf};

use super::{
    Pack, is_level_file, limits::MAX_PACK_FILES, list_levels_in_file,
    unused_files::is_definition_file,
};
use crate::{diagnostic::Diagnostic, storage};

const SUBDIRECTORIES: [&str; 2] = ["assets", "levels"];
pub(crate) const PACK_LAYOUT_HINT: &str =
    "a pack is a directory or zip archive that contains `assets/` or `levels/`";

impl Pack {
    /// Returns the directory that holds the `assets/` or `levels/` of the pack at `path`: `path`
    /// itself, or else its only subdirectory, as zipping or unzipping a pack often makes.
    pub(crate) fn find_root(path: &Path) -> Result<PathBuf, Diagnostic> {
        let is_root =
            |path: &Path| SUBDIRECTORIES.iter().any(|name| storage::is_directory(&path.join(name)));
        if is_root(path) {
            return Ok(path.into());
        }
        let entries =
            if storage::is_directory(path) { list_visible_entries(path)? } else { Vec::new() };
        let is_significant = |entry: &&PathBuf| is_level_file(entry) || is_subdirectory(entry);
        match entries.iter().filter(is_significant).collect::<Vec<_>>()[..] {
            [only] if is_root(only) => Ok(only.clone()),
            _ => {
                Err(Diagnostic::error(path.display(), "this is not a pack").hint(PACK_LAYOUT_HINT))
            }
        }
    }

    /// Returns whether `path` is a pack.
    pub(crate) fn is_pack_directory(path: &Path) -> bool {
        Self::find_root(path).is_ok()
    }

    /// Returns the root of the pack whose `levels/` directory contains `level_path`.
    pub(crate) fn find_enclosing_pack(level_path: &Path) -> Option<PathBuf> {
        let find_pack_root = |level_path: &Path| {
            let pack =
                level_path.parent().filter(|directory| directory.ends_with("levels"))?.parent()?;
            Some(if pack.is_empty() { ".".into() } else { pack.to_owned() })
        };
        // Prefer the path as given to the absolute path, for shorter diagnostics.
        level_path.extension()?;
        find_pack_root(level_path).or_else(|| find_pack_root(&storage::make_absolute(level_path)?))
    }

    /// Returns the root of the pack that loads `path` as an asset.
    pub(crate) fn find_asset_pack(path: &Path) -> Option<PathBuf> {
        let is_assets = |directory: &&Path| directory.ends_with("assets");
        let find_root = |path: &Path| {
            let root = path.ancestors().take(3).find(is_assets)?.parent()?;
            let is_asset = is_definition_file(path.strip_prefix(root).ok()?);
            is_asset.then(|| if root.is_empty() { ".".into() } else { root.to_owned() })
        };
        find_root(path).or_else(|| find_root(&storage::make_absolute(path)?))
    }

    /// Returns the files of the pack at `path`, down to two levels below its root. It stops one file
    /// past `MAX_PACK_FILES`, which is enough to detect that the limit is exceeded.
    pub(crate) fn list_files(path: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
        let (root, mut files) = (Self::find_root(path)?, Vec::new());
        let directories = SUBDIRECTORIES.iter().map(|name| root.join(name));
        for directory in directories.filter(|directory| storage::is_directory(directory)) {
            for entry in list_visible_entries(&directory)? {
                match is_subdirectory(&entry) {
                    true => files.extend(
                        list_visible_entries(&entry)?
                            .into_iter()
                            .filter(|file| !is_subdirectory(file)),
                    ),
                    false => files.push(entry),
                }
                if files.len() > MAX_PACK_FILES {
                    files.truncate(MAX_PACK_FILES + 1);
                    return Ok(files);
                }
            }
        }
        Ok(files)
    }
}

/// Returns a path for each level in the files directly in `directory`, sorted by file name.
pub(crate) fn list_level_files(directory: &Path) -> Vec<PathBuf> {
    let mut entries = list_visible_entries(directory).unwrap_or_default();
    entries.retain(|entry| is_level_file(entry) && !storage::is_directory(entry));
    entries.iter().flat_map(|entry| list_levels_in_file(entry)).collect()
}

/// Returns the entries of `directory`, without hidden files, editors' backups and macOS metadata.
pub(crate) fn list_visible_entries(directory: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    let mut entries = storage::list_directory(directory)?;
    entries.retain(|entry| {
        let name = entry.file_name().unwrap_or_default().to_string_lossy();
        !name.starts_with(['.', '#', '~']) && name != "__MACOSX"
    });
    Ok(entries)
}

/// An archive inside a pack is a stray file, and is not searched.
fn is_subdirectory(path: &Path) -> bool {
    storage::is_directory(path) && !storage::is_archive_path(path)
}
