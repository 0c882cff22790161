//! Zip archives, read in place as directories.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    ffi::OsString,
    io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
};

use zip::{ZipArchive, ZipWriter, write::SimpleFileOptions};

use super::{EntryKind, Metadata, native, normalise_name, read_file, writing::build_write_error};
use crate::diagnostic::Diagnostic;

/// The most bytes read to find and parse an archive's index, which bounds its memory.
const MAX_INDEX_BYTES: u64 = 16 << 20;
/// The most bytes in all of an archive's files after decompression.
const MAX_ARCHIVE_BYTES: u64 = 2 << 30;
const MAX_OPEN_ARCHIVES: usize = 8;
/// The comment of an archive that [`write_archive`] wrote.
const SIGNATURE: &str = "Raykeep pack";

/// Recently used archives, newest first, so that each file access does not parse the index again.
static OPEN_ARCHIVES: Mutex<VecDeque<Arc<Archive>>> = Mutex::new(VecDeque::new());

pub(super) struct Archive {
    pub path: PathBuf,
    /// The metadata of the archive's file when it was opened.
    metadata: Metadata,
    /// Each file's index in `zip` and its size, by [`to_entry_key`].
    entries: BTreeMap<String, (usize, u64)>,
    zip: Mutex<ZipArchive<BudgetedReader>>,
}

/// Returns whether `path` is a regular file whose name ends in `.zip`.
pub(crate) fn is_archive_path(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip"))
        && native::get_metadata(path).is_ok_and(|metadata| metadata.kind == EntryKind::File)
}

/// Returns whether [`write_archive`] wrote the file at `path`.
pub(crate) fn is_own_archive(path: &Path) -> bool {
    let has_signature = |archive: Arc<Archive>| {
        archive.zip.lock().is_ok_and(|zip| zip.comment() == SIGNATURE.as_bytes())
    };
    is_archive_path(path) && Archive::open(path).is_ok_and(has_signature)
}

/// Returns whether both archives hold the same files, judged by their sizes and checksums.
pub(crate) fn is_same_archive(first: &Path, second: &Path) -> bool {
    let list_checksums = |path: &Path| {
        let archive = Archive::open(path).ok()?;
        let zip = archive.zip.lock().ok()?;
        let describe_entry = |(key, &(index, byte_count)): (&String, _)| {
            Some((key.clone(), byte_count, zip.by_index_data(index).ok()?.crc32()))
        };
        archive.entries.iter().map(describe_entry).collect::<Option<Vec<(String, u64, u32)>>>()
    };
    list_checksums(first).is_some_and(|checksums| Some(checksums) == list_checksums(second))
}

/// Atomically writes a zip archive to `path`. `sources` maps each path in it to a file of at most
/// `max_file_bytes`, which are read one at a time. The same files always give the same bytes.
pub(crate) fn write_archive(
    path: &Path,
    sources: &BTreeMap<String, PathBuf>,
    max_file_bytes: u64,
) -> Result<(), Diagnostic> {
    let result = native::replace_file(path, |file| {
        let mut writer = ZipWriter::new(BufWriter::new(file));
        writer.set_comment(SIGNATURE)?;
        for (key, source) in sources {
            let bytes = read_file(source, max_file_bytes)
                .map_err(|error| io::Error::other(error.to_string()))?;
            writer.start_file(key, SimpleFileOptions::default())?;
            writer.write_all(&bytes)?;
        }
        writer.finish()?.flush()
    });
    result.map_err(|error| build_write_error(path, &error))
}

/// Returns `path` in NFC with `/` separators and no dot segments, or `None` if it leaves the root.
pub(crate) fn to_entry_key(path: &str) -> Option<String> {
    let mut segments = Vec::new();
    for segment in path.split(['/', '\\']) {
        match segment {
            "" | "." => {}
            ".." => _ = segments.pop()?,
            _ => segments.push(segment),
        }
    }
    Some(normalise_name(&segments.join("/")).into())
}

impl Archive {
    /// Returns the archive at `path`, which is read again if its file has changed.
    pub fn open(path: &Path) -> io::Result<Arc<Self>> {
        let metadata = native::get_metadata(path)?;
        let mut archives = OPEN_ARCHIVES.lock().unwrap_or_else(PoisonError::into_inner);
        let index = archives.iter().position(|archive| archive.path == path);
        let archive = match index.and_then(|index| archives.remove(index)) {
            Some(archive) if archive.metadata == metadata => archive,
            _ => Arc::new(Self::read_index(path, metadata)?),
        };
        archives.push_front(archive.clone());
        archives.truncate(MAX_OPEN_ARCHIVES);
        Ok(archive)
    }

    fn read_index(path: &Path, metadata: Metadata) -> io::Result<Self> {
        let budget = Arc::new(AtomicU64::new(MAX_INDEX_BYTES));
        let file = BufReader::new(native::open_file(path)?);
        let zip = ZipArchive::new(BudgetedReader { file, remaining_bytes: budget.clone() })?;
        budget.store(u64::MAX, Ordering::Relaxed);
        let (mut entries, mut total_bytes) = (BTreeMap::new(), 0u64);
        for index in 0..zip.len() {
            let entry = zip.by_index_data(index)?;
            // macOS writes UTF-8 names without the flag that says so.
            let name = match str::from_utf8(entry.name_raw()) {
                Ok(name) => name.into(),
                Err(_) => entry.name()?,
            };
            total_bytes = total_bytes.saturating_add(entry.size());
            if let Some(key) =
                to_entry_key(&name).filter(|key| !key.is_empty() && !name.ends_with(['/', '\\']))
            {
                entries.insert(key, (index, entry.size()));
            }
        }
        if total_bytes > MAX_ARCHIVE_BYTES {
            return Err(io::Error::other(format!(
                "its files exceed the limit of {} MB",
                MAX_ARCHIVE_BYTES >> 20
            )));
        }
        Ok(Self { path: path.into(), metadata, entries, zip: zip.into() })
    }

    pub fn get_metadata(&self, key: &str) -> Option<Metadata> {
        match self.entries.get(key) {
            Some(&(_, byte_count)) => Some(Metadata { byte_count, ..self.metadata }),
            None => self
                .iter_descendants(key)
                .next()
                .map(|_| Metadata { kind: EntryKind::Directory, ..self.metadata }),
        }
    }

    /// Returns the names of the files and directories directly in the directory `key`.
    pub fn list_names(&self, key: &str) -> Vec<OsString> {
        let names: BTreeSet<&str> =
            self.iter_descendants(key).filter_map(|path| path.split('/').next()).collect();
        names.into_iter().map(OsString::from).collect()
    }

    /// Returns the path of each file under the directory `key`, relative to it.
    fn iter_descendants(&self, key: &str) -> impl Iterator<Item = &str> {
        let prefix = if key.is_empty() { String::new() } else { format!("{key}/") };
        self.entries.range(prefix.clone()..).map_while(move |(path, _)| path.strip_prefix(&prefix))
    }

    /// Returns the contents of the file `key`, reading no more than its declared size.
    pub fn read_entry(&self, key: &str) -> io::Result<Vec<u8>> {
        let &(index, byte_count) = self.entries.get(key).ok_or(io::ErrorKind::NotFound)?;
        let mut zip = self.zip.lock().unwrap_or_else(PoisonError::into_inner);
        let mut bytes = Vec::with_capacity(byte_count as usize);
        // Reading past the end is what verifies the checksum.
        zip.by_index(index)?.take(byte_count + 1).read_to_end(&mut bytes)?;
        (bytes.len() as u64 == byte_count).ok_or_else(|| {
            io::Error::other("its size differs from the one in the archive's index")
        })?;
        Ok(bytes)
    }
}

/// A file whose reads fail once they add up to more than `remaining_bytes`.
struct BudgetedReader {
    file: BufReader<native::FileHandle>,
    remaining_bytes: Arc<AtomicU64>,
}

impl Read for BudgetedReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let byte_count = self.file.read(buffer)?;
        let spend = |remaining: u64| remaining.checked_sub(byte_count as u64);
        match self.remaining_bytes.try_update(Ordering::Relaxed, Ordering::Relaxed, spend) {
            Ok(_) => Ok(byte_count),
            Err(_) => Err(io::Error::other(format!(
                "its index is missing, or over the limit of {} MB",
                MAX_INDEX_BYTES >> 20
            ))),
        }
    }
}

impl Seek for BudgetedReader {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.file.seek(position)
    }

    fn stream_position(&mut self) -> io::Result<u64> {
        self.file.stream_position()
    }
}
