//! File change detection by metadata.

use std::{
    cell::RefCell,
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use crate::storage::{self, Metadata};

thread_local! {
    /// Stack of the files read by each active call of [`FileStamps::record_reads`].
    static ACTIVE_RECORDINGS: RefCell<Vec<FileStamps>> = const { RefCell::new(Vec::new()) };
}

/// Metadata snapshot of a set of files. Missing files are included, to detect their creation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct FileStamps(BTreeMap<PathBuf, Option<Metadata>>);

impl FileStamps {
    /// Reads the current metadata of `paths`.
    pub fn from_paths(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        let stat_file = |path: PathBuf| (path.clone(), storage::get_metadata(&path));
        Self(paths.into_iter().map(stat_file).collect())
    }

    /// Runs `load` and records the metadata of each file that it tries to read on this thread, so
    /// that level importers need not declare their file dependencies.
    pub fn record_reads<T>(load: impl FnOnce() -> T) -> (T, Self) {
        ACTIVE_RECORDINGS.with_borrow_mut(|recordings| recordings.push(Self::default()));
        (load(), ACTIVE_RECORDINGS.with_borrow_mut(Vec::pop).unwrap_or_default())
    }

    /// Adds `path` to the active recordings. Call it before the read, so that a concurrent write is
    /// detected later.
    pub(super) fn record_path(path: &Path) {
        ACTIVE_RECORDINGS.with_borrow_mut(|recordings| {
            recordings
                .iter_mut()
                .for_each(|recording| recording.extend(Self::from_paths([path.into()])));
        });
    }

    /// Reads the current metadata of the same paths.
    pub fn restat_files(&self) -> Self {
        Self::from_paths(self.0.keys().cloned())
    }

    pub(super) fn iter_paths(&self) -> impl Iterator<Item = &Path> {
        self.0.keys().map(PathBuf::as_path)
    }

    /// Returns whether both have the same paths, with the same metadata unless `is_ignored`.
    pub fn is_equal_except(&self, other: &Self, is_ignored: impl Fn(&Path) -> bool) -> bool {
        self.0.keys().eq(other.0.keys())
            && self.0.iter().all(|(path, stamp)| other.0[path] == *stamp || is_ignored(path))
    }

    /// Returns whether the snapshot contains no files.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn extend(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// Returns the total size in bytes of the files under `directory`.
    pub(super) fn sum_file_sizes(&self, directory: &Path) -> u64 {
        let matching_files = self.0.iter().filter(|(path, _)| path.starts_with(directory));
        matching_files
            .filter_map(|(_, stamp)| Some(stamp.as_ref()?.byte_count))
            .fold(0, u64::saturating_add)
    }

    /// Returns whether `self` and `other` have identical entries at or directly in `relative_path`,
    /// which is relative to a pack root.
    pub(super) fn is_unchanged_at(&self, other: &Self, relative_path: &str) -> bool {
        let is_in_scope = |file: &(&PathBuf, _)| {
            file.0.ancestors().take(2).any(|ancestor| ancestor.ends_with(relative_path))
        };
        self.0.iter().filter(is_in_scope).eq(other.0.iter().filter(is_in_scope))
    }
}
