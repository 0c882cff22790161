//! The operating system's file system.

use std::{
    ffi::OsString,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use atomic_write_file::AtomicWriteFile;

use super::{EntryKind, Metadata};

pub(super) type FileHandle = File;

pub(super) fn get_metadata(path: &Path) -> io::Result<Metadata> {
    let metadata = fs::metadata(path)?;
    let kind = match metadata.file_type() {
        file_type if file_type.is_file() => EntryKind::File,
        file_type if file_type.is_dir() => EntryKind::Directory,
        _ => EntryKind::Special,
    };
    let [modified, created] = [metadata.modified(), metadata.created()]
        .map(|time| time.ok()?.duration_since(SystemTime::UNIX_EPOCH).ok());
    Ok(Metadata { kind, byte_count: metadata.len(), modified, created })
}

/// Returns the time since the file at `path` was modified.
pub(super) fn get_age(path: &Path) -> Option<Duration> {
    fs::metadata(path).ok()?.modified().ok()?.elapsed().ok()
}

pub(super) fn has_entry(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

pub(super) fn canonicalise_path(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok()
}

/// Returns `path` joined to the working directory, without following symbolic links.
pub(crate) fn make_absolute(path: &Path) -> Option<PathBuf> {
    std::path::absolute(path).ok()
}

pub(super) fn list_names(directory: &Path, max_count: usize) -> io::Result<Vec<OsString>> {
    fs::read_dir(directory)?.take(max_count).map(|entry| Ok(entry?.file_name())).collect()
}

pub(super) fn open_file(path: &Path) -> io::Result<FileHandle> {
    File::open(path)
}

pub(super) fn open_for_appending(path: &Path) -> io::Result<FileHandle> {
    File::options().append(true).open(path)
}

pub(super) fn rename_entry(source: &Path, target: &Path) -> io::Result<()> {
    fs::rename(source, target)
}

pub(super) fn remove_file(path: &Path) -> io::Result<()> {
    fs::remove_file(path)
}

/// Writes a temporary file, syncs it, renames it to `path` and syncs the directory.
pub(super) fn replace_file(
    path: &Path,
    write_contents: impl FnOnce(&mut FileHandle) -> io::Result<()>,
) -> io::Result<()> {
    let mut file = open_replacement(path)?;
    write_contents(file.as_file_mut())?;
    file.commit()
}

/// Does what [`replace_file`] does, with the contents and permissions of `source`.
pub(super) fn copy_file(source: &Path, target: &Path) -> io::Result<()> {
    let mut source = File::open(source)?;
    replace_file(target, |file| {
        io::copy(&mut source, file)?;
        file.set_permissions(source.metadata()?.permissions())
    })
}

pub(super) fn check_writable(path: &Path) -> io::Result<()> {
    open_replacement(path)?.discard()
}

fn open_replacement(path: &Path) -> io::Result<AtomicWriteFile> {
    // Renaming would replace a link or a device, rather than write to it.
    let target = path.canonicalize().unwrap_or_else(|_| path.into());
    if target.exists() && !target.is_file() {
        return Err(io::Error::other("path is not a regular file"));
    }
    target.parent().map_or(Ok(()), fs::create_dir_all)?;
    AtomicWriteFile::open(target)
}
