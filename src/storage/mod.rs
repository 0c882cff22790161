//! The game's only interface to files.
//!
//! Reading treats a zip archive as a directory, as in `pack.zip/levels/hall.toml`, and finds a name
//! in either Unicode form. Every write is atomic. `native` is the one module that calls the
//! operating system, and `web.rs` replaces it in a browser.

mod archive;
#[cfg_attr(target_arch = "wasm32", path = "web.rs")]
mod native;
mod writing;

use std::{
    borrow::Cow,
    io::{self, Read},
    path::{Component, Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use archive::Archive;
pub(crate) use archive::{
    is_archive_path, is_own_archive, is_same_archive, to_entry_key, write_archive,
};
pub(crate) use native::make_absolute;
use unicode_normalization::UnicodeNormalization;
pub(crate) use writing::{
    AppendFile, check_writable, copy_atomically, create_backup, find_unused_backup_path,
    move_entry, remove_file, remove_stale_temporary_files, write_atomically,
};

use crate::diagnostic::Diagnostic;

/// The most entries that [`list_directory`] returns, so that a wrong path cannot exhaust memory.
const MAX_DIRECTORY_ENTRIES: usize = 100_000;

/// The type of a directory entry, after following symbolic links.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EntryKind {
    File,
    /// A directory or a zip archive.
    Directory,
    /// A pipe or device, which might never end.
    Special,
}

/// The properties of an entry. Two values differ if the file was changed in between.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Metadata {
    pub kind: EntryKind,
    pub byte_count: u64,
    /// Time since the Unix epoch.
    modified: Option<Duration>,
    /// Time since the Unix epoch. Renaming another file over this one changes it.
    created: Option<Duration>,
}

enum Location {
    Native(PathBuf, Metadata),
    /// An archive, and a `/`-separated path inside it, which is empty for its root.
    Archived(Arc<Archive>, String),
}

/// Returns `name` in Unicode Normalization Form C. macOS and its zip tool write Form D.
pub(crate) fn normalise_name(name: &str) -> Cow<'_, str> {
    if name.is_ascii() { name.into() } else { name.nfc().collect() }
}

fn resolve_path(path: &Path) -> io::Result<Location> {
    let error = match native::get_metadata(path) {
        Ok(metadata) => return Ok(Location::Native(path.into(), metadata)),
        Err(error) => error,
    };
    let (mut resolved, mut components) = (PathBuf::new(), path.components());
    while let Some(component) = components.next() {
        let Some(child) = find_child(&resolved, component) else { return Err(error) };
        resolved = child;
        if is_archive_path(&resolved) && !components.as_path().is_empty() {
            let key = to_entry_key(&components.as_path().to_string_lossy());
            return Ok(Location::Archived(Archive::open(&resolved)?, key.ok_or(error)?));
        }
    }
    native::get_metadata(&resolved).map(|metadata| Location::Native(resolved, metadata))
}

/// Returns the existing entry of `directory` that `component` names in either Unicode form.
fn find_child(directory: &Path, component: Component) -> Option<PathBuf> {
    let exact = directory.join(component);
    if matches!(component, Component::Prefix(_)) || native::get_metadata(&exact).is_ok() {
        return Some(exact);
    }
    let name = component.as_os_str().to_str()?;
    let forms = [name.nfc().collect::<String>(), name.nfd().collect()];
    forms
        .map(|form| directory.join(form))
        .into_iter()
        .find(|path| native::get_metadata(path).is_ok())
}

/// Returns the properties of the entry at `path`, or `None` if it cannot be reached.
pub(crate) fn get_metadata(path: &Path) -> Option<Metadata> {
    match resolve_path(path).ok()? {
        Location::Native(path, metadata) if is_archive_path(&path) => {
            Some(Metadata { kind: EntryKind::Directory, ..metadata })
        }
        Location::Native(_, metadata) => Some(metadata),
        Location::Archived(archive, key) => archive.get_metadata(&key),
    }
}

/// Returns whether anything is at `path`, even a broken symbolic link.
pub(crate) fn has_entry(path: &Path) -> bool {
    native::has_entry(path) || get_metadata(path).is_some()
}

pub(crate) fn is_file(path: &Path) -> bool {
    get_metadata(path).is_some_and(|metadata| metadata.kind == EntryKind::File)
}

pub(crate) fn is_directory(path: &Path) -> bool {
    get_metadata(path).is_some_and(|metadata| metadata.kind == EntryKind::Directory)
}

/// Returns the one absolute path of the entry at `path`, or `None` if there is no such entry.
pub(crate) fn canonicalise_path(path: &Path) -> Option<PathBuf> {
    match resolve_path(path).ok()? {
        Location::Native(path, _) => native::canonicalise_path(&path),
        Location::Archived(archive, key) => {
            archive.get_metadata(&key)?;
            Some(native::canonicalise_path(&archive.path)?.join(key))
        }
    }
}

/// Returns the paths of the entries in the directory at `path`, sorted by name.
pub(crate) fn list_directory(path: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    let names = resolve_path(path).and_then(|location| match location {
        Location::Native(path, _) if is_archive_path(&path) => {
            Ok(Archive::open(&path)?.list_names(""))
        }
        Location::Native(path, _) => native::list_names(&path, MAX_DIRECTORY_ENTRIES + 1),
        Location::Archived(archive, key) => Ok(archive.list_names(&key)),
    });
    let noun = if is_archive_path(path) { "zip archive" } else { "directory" };
    let mut names = names.map_err(|error| {
        Diagnostic::error(path.display(), format!("cannot read this {noun}: {error}"))
    })?;
    if names.len() > MAX_DIRECTORY_ENTRIES {
        let message = format!("this directory exceeds the limit of {MAX_DIRECTORY_ENTRIES} files");
        return Err(Diagnostic::error(path.display(), message));
    }
    names.sort();
    Ok(names.into_iter().map(|name| path.join(name)).collect())
}

/// Returns the contents of the regular file at `path`. Fails without reading if it has more than
/// `max_bytes`.
pub(crate) fn read_file(path: &Path, max_bytes: u64) -> Result<Vec<u8>, Diagnostic> {
    let fail = |message: String| Diagnostic::error(path.display(), message);
    let to_diagnostic = |error: io::Error| fail(format!("cannot read this file: {error}"));
    let location = resolve_path(path).map_err(to_diagnostic)?;
    let metadata = match &location {
        Location::Native(_, metadata) => Some(*metadata),
        Location::Archived(archive, key) => archive.get_metadata(key),
    };
    let Metadata { kind, byte_count, .. } =
        metadata.ok_or_else(|| to_diagnostic(io::ErrorKind::NotFound.into()))?;
    if kind != EntryKind::File {
        return Err(fail("this is not a regular file".into()));
    } else if byte_count > max_bytes {
        return Err(fail(format!("this file exceeds the limit of {} MB", max_bytes >> 20)));
    }
    match location {
        // Some of the system's files report a length of 0 and never end.
        Location::Native(path, _) => read_prefix(&path, byte_count),
        Location::Archived(archive, key) => archive.read_entry(&key),
    }
    .map_err(to_diagnostic)
}

/// Returns the first `byte_count` bytes of the file at `path`, or all of a shorter one.
pub(crate) fn read_prefix(path: &Path, byte_count: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(byte_count as usize);
    native::open_file(path)?.take(byte_count).read_to_end(&mut bytes).map(|_| bytes)
}
