//! The interface of `native.rs`, on the in-memory file system in `web/page/files.js`.
//!
//! The page copies changes to IndexedDB afterwards, and reports a failure to do so itself.

use std::{
    ffi::OsString,
    io::{self, Cursor, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use super::{EntryKind, Metadata, to_entry_key};

mod host {
    use wasm_bindgen::prelude::*;

    #[wasm_bindgen(raw_module = "./host.js")]
    extern "C" {
        #[wasm_bindgen(js_name = isDirectory)]
        pub fn is_directory(path: &str) -> bool;
        #[wasm_bindgen(js_name = getFileSize)]
        pub fn get_file_size(path: &str) -> Option<u32>;
        #[wasm_bindgen(js_name = getModifiedTime)]
        pub fn get_modified_time_ms(path: &str) -> Option<f64>;
        #[wasm_bindgen(js_name = listNames)]
        pub fn list_names(directory: &str) -> Vec<String>;
        #[wasm_bindgen(js_name = readFile)]
        pub fn read_file(path: &str, offset: f64, buffer: &mut [u8]) -> usize;
        #[wasm_bindgen(js_name = writeFile)]
        pub fn write_file(path: &str, bytes: &[u8]);
        #[wasm_bindgen(js_name = appendFile)]
        pub fn append_file(path: &str, bytes: &[u8]);
        #[wasm_bindgen(js_name = copyFile)]
        pub fn copy_file(source: &str, target: &str);
        #[wasm_bindgen(js_name = removeFile)]
        pub fn remove_file(path: &str);
        #[wasm_bindgen(js_name = renameEntry)]
        pub fn rename_entry(source: &str, target: &str);
    }
}

/// An open file. It reads from `offset`, and writes at the end.
pub(super) struct FileHandle {
    key: String,
    offset: u64,
}

impl FileHandle {
    pub fn sync_all(&self) -> io::Result<()> {
        Ok(())
    }

    fn get_size(&self) -> io::Result<u64> {
        Ok(host::get_file_size(&self.key).ok_or(io::ErrorKind::NotFound)?.into())
    }
}

impl Read for FileHandle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let byte_count = host::read_file(&self.key, self.offset as f64, buffer);
        self.offset += byte_count as u64;
        Ok(byte_count)
    }
}

impl Seek for FileHandle {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        let offset = match position {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::Current(delta) => self.offset.checked_add_signed(delta),
            SeekFrom::End(delta) => self.get_size()?.checked_add_signed(delta),
        };
        self.offset = offset.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.offset)
    }
}

impl Write for FileHandle {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.get_size()?;
        host::append_file(&self.key, bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Returns `path` in absolute, normalised form. The working directory is the root.
fn to_key(path: &Path) -> io::Result<String> {
    let key = to_entry_key(&path.to_string_lossy()).filter(|_| !path.is_empty());
    Ok(format!("/{}", key.ok_or(io::ErrorKind::NotFound)?))
}

/// Returns the key of `path`, if a file can be created there.
fn to_writable_key(path: &Path) -> io::Result<String> {
    let key = to_key(path)?;
    (!host::is_directory(&key)).ok_or(io::ErrorKind::IsADirectory)?;
    Ok(key)
}

pub(super) fn get_metadata(path: &Path) -> io::Result<Metadata> {
    let key = to_key(path)?;
    let (kind, byte_count) = match host::get_file_size(&key) {
        Some(byte_count) => (EntryKind::File, byte_count.into()),
        None if host::is_directory(&key) => (EntryKind::Directory, 0),
        None => return Err(io::ErrorKind::NotFound.into()),
    };
    let modified = host::get_modified_time_ms(&key).map(|time| Duration::from_millis(time as u64));
    Ok(Metadata { kind, byte_count, modified, created: None })
}

/// Returns `None`. Ages only identify the temporary files of interrupted writes, and there are none.
pub(super) fn get_age(_path: &Path) -> Option<Duration> {
    None
}

pub(super) fn has_entry(path: &Path) -> bool {
    get_metadata(path).is_ok()
}

pub(super) fn canonicalise_path(path: &Path) -> Option<PathBuf> {
    make_absolute(path).filter(|path| has_entry(path))
}

pub(crate) fn make_absolute(path: &Path) -> Option<PathBuf> {
    to_key(path).ok().map(PathBuf::from)
}

pub(super) fn list_names(directory: &Path, max_count: usize) -> io::Result<Vec<OsString>> {
    (get_metadata(directory)?.kind == EntryKind::Directory).ok_or(io::ErrorKind::NotADirectory)?;
    let names = host::list_names(&to_key(directory)?);
    Ok(names.into_iter().take(max_count).map(OsString::from).collect())
}

pub(super) fn open_file(path: &Path) -> io::Result<FileHandle> {
    let handle = FileHandle { key: to_key(path)?, offset: 0 };
    handle.get_size().map(|_| handle)
}

pub(super) fn open_for_appending(path: &Path) -> io::Result<FileHandle> {
    open_file(path)
}

pub(super) fn rename_entry(source: &Path, target: &Path) -> io::Result<()> {
    get_metadata(source)?;
    host::rename_entry(&to_key(source)?, &to_writable_key(target)?);
    Ok(())
}

pub(super) fn remove_file(path: &Path) -> io::Result<()> {
    open_file(path).map(|file| host::remove_file(&file.key))
}

pub(super) fn replace_file(
    path: &Path,
    write_contents: impl FnOnce(&mut Cursor<Vec<u8>>) -> io::Result<()>,
) -> io::Result<()> {
    let (key, mut contents) = (to_writable_key(path)?, Cursor::default());
    write_contents(&mut contents)?;
    host::write_file(&key, contents.get_ref());
    Ok(())
}

pub(super) fn copy_file(source: &Path, target: &Path) -> io::Result<()> {
    host::copy_file(&open_file(source)?.key, &to_writable_key(target)?);
    Ok(())
}

pub(super) fn check_writable(path: &Path) -> io::Result<()> {
    to_writable_key(path).map(drop)
}
