//! A layered virtual file system: the built-in files, overridden by those of a checkout or a pack.

use std::{
    borrow::Cow,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use include_dir::{Dir, include_dir};

use super::{
    ExcerptScope, FileStamps,
    art_assets::SOUND_DIRECTORY,
    disk::get_extension,
    limits::{
        MAX_CACHED_SOUND_BYTES, MAX_PACK_BYTES, MAX_PACK_FILES, MAX_SOUND_FILE_BYTES,
        MAX_STREAMED_BYTES,
    },
    read_file,
    sound::is_sound_file,
};
use crate::{
    diagnostic::{Diagnostic, Report, SourceFile},
    storage,
};

static EMBEDDED_DIRECTORIES: [(&str, Dir); 2] = [
    ("assets", include_dir!("$CARGO_MANIFEST_DIR/assets")),
    ("levels", include_dir!("$CARGO_MANIFEST_DIR/levels")),
];

/// One file of a pack.
#[derive(Clone, Debug)]
pub struct PackFile {
    /// Path relative to the pack root, such as `assets/actors/guard.toml`.
    pub key: String,
    /// 0 for a built-in file, 1 for an in-memory file, and 2 or more for each overlay directory.
    pub layer: usize,
    storage: FileStorage,
}

#[derive(Clone, Debug)]
enum FileStorage {
    BuiltIn(&'static [u8]),
    /// Read once and cached, so that a save stores the loaded contents and not a later edit.
    OnDisk(PathBuf, Arc<OnceLock<Result<Vec<u8>, Diagnostic>>>),
    /// A large sound file and its size in bytes. It is read on each use.
    Streamed(PathBuf, u64),
    InMemory(Arc<[u8]>),
}

impl PackFile {
    fn from_disk_path(path: PathBuf, root: &Path, layer: usize) -> Self {
        let key = path_to_key(path.strip_prefix(root).unwrap_or(&path));
        let is_sound = key.starts_with(SOUND_DIRECTORY) && is_sound_file(&key);
        let metadata = is_sound.then(|| storage::get_metadata(&path)).flatten();
        let storage = match metadata.map(|metadata| metadata.byte_count) {
            Some(size) if size > MAX_CACHED_SOUND_BYTES => FileStorage::Streamed(path, size),
            _ => FileStorage::OnDisk(path, Arc::default()),
        };
        Self { key, layer, storage }
    }

    /// Returns the size in bytes of a streamed sound file, or `None` for any other file.
    pub(crate) fn get_streamed_size(&self) -> Option<u64> {
        if let FileStorage::Streamed(_, size) = self.storage { Some(size) } else { None }
    }

    /// Returns the file contents.
    pub fn read_bytes(&self) -> Result<Cow<'_, [u8]>, Diagnostic> {
        match &self.storage {
            FileStorage::BuiltIn(bytes) => Ok(Cow::Borrowed(bytes)),
            FileStorage::OnDisk(path, bytes) => bytes
                .get_or_init(|| read_file(path))
                .as_deref()
                .map(Cow::Borrowed)
                .map_err(Clone::clone),
            FileStorage::Streamed(path, _) => {
                storage::read_file(path, MAX_SOUND_FILE_BYTES).map(Cow::Owned)
            }
            FileStorage::InMemory(bytes) => Ok(Cow::Borrowed(bytes)),
        }
    }

    /// Returns the file contents decoded as text.
    pub fn read_text(&self) -> Result<SourceFile, Diagnostic> {
        SourceFile::decode_bytes(&self.get_display_path(), &self.read_bytes()?)
    }

    /// Returns the path shown in diagnostics.
    pub fn get_display_path(&self) -> String {
        self.get_disk_path().map_or_else(|| self.key.clone(), |path| path.display().to_string())
    }

    /// Returns the path on disk, or `None` for a built-in or in-memory file.
    pub fn get_disk_path(&self) -> Option<&Path> {
        match &self.storage {
            FileStorage::OnDisk(path, _) | FileStorage::Streamed(path, _) => Some(path),
            _ => None,
        }
    }

    /// Returns the definition name: the file name up to the first dot.
    pub fn get_name(&self) -> &str {
        let file_name = self.key.rsplit('/').next().unwrap_or_default();
        file_name.split('.').next().unwrap_or_default()
    }

    /// Returns the file extension in lower case.
    pub fn get_extension(&self) -> String {
        get_extension(&self.key)
    }
}

/// Layers of files in `assets/` and `levels/` directories. Later layers override earlier ones.
#[derive(Clone, Debug)]
pub struct Pack {
    files: Vec<PackFile>,
    directories: Vec<PathBuf>,
    file_stamps: FileStamps,
    /// How much of it a save or replay stores.
    pub(crate) excerpt_scope: ExcerptScope,
}

impl Pack {
    /// Returns the pack of files embedded in the executable.
    pub(crate) fn load_built_in() -> Self {
        let mut files = Vec::new();
        for (subdirectory, root) in &EMBEDDED_DIRECTORIES {
            for file in root.files().chain(root.dirs().flat_map(Dir::files)) {
                let key = path_to_key(&Path::new(subdirectory).join(file.path()));
                files.push(PackFile {
                    key,
                    layer: 0,
                    storage: FileStorage::BuiltIn(file.contents()),
                });
            }
        }
        Self {
            files,
            directories: Vec::new(),
            file_stamps: FileStamps::default(),
            excerpt_scope: ExcerptScope::Level,
        }
    }

    /// Returns this pack with one layer for each of `directories`, replacing any previous on-disk
    /// layers.
    pub(crate) fn with_directories(&self, directories: &[PathBuf], report: &mut Report) -> Self {
        let files =
            self.files.iter().filter(|file| file.get_disk_path().is_none()).cloned().collect();
        let mut pack = Self {
            files,
            directories: directories.to_vec(),
            file_stamps: FileStamps::default(),
            ..*self
        };
        for (layer, directory) in (2..).zip(directories) {
            let listing =
                Self::find_root(directory).and_then(|root| Ok((Self::list_files(&root)?, root)));
            let Some((paths, root)) = report.ok(listing) else { continue };
            let stamps = FileStamps::from_paths(paths.iter().cloned());
            let asset_bytes = stamps.sum_file_sizes(&root.join("assets"));
            pack.file_stamps.extend(stamps);
            let files: Vec<PackFile> = paths
                .into_iter()
                .map(|path| PackFile::from_disk_path(path, &root, layer))
                .collect();
            let streamed_bytes =
                files.iter().filter_map(PackFile::get_streamed_size).fold(0, u64::saturating_add);
            let limit = if files.len() > MAX_PACK_FILES
                || asset_bytes.saturating_sub(streamed_bytes) > MAX_PACK_BYTES
            {
                format!("{MAX_PACK_FILES} files and {} MB of assets", MAX_PACK_BYTES >> 20)
            } else if streamed_bytes > MAX_STREAMED_BYTES {
                format!("{} MB of sound files", MAX_STREAMED_BYTES >> 20)
            } else {
                pack.files.extend(files);
                continue;
            };
            let message = format!("this pack exceeds the limit of {limit}");
            report.push(Diagnostic::error(directory.display(), message));
        }
        pack
    }

    /// Returns the file metadata recorded when the directories were scanned.
    pub(crate) fn get_file_stamps(&self) -> &FileStamps {
        &self.file_stamps
    }

    /// Adds an in-memory file at `key`, such as `assets/actors/ghost.toml`. Call it before
    /// [`Self::with_directories`].
    pub(crate) fn with_file(self, key: &str, bytes: impl AsRef<[u8]>) -> Self {
        self.with_file_in_layer(key, bytes.as_ref(), 1)
    }

    /// Adds an in-memory file in `layer`, which must not be lower than any existing layer.
    pub(crate) fn with_file_in_layer(mut self, key: &str, bytes: &[u8], layer: usize) -> Self {
        self.files.push(PackFile {
            key: storage::normalise_name(key).into(),
            layer,
            storage: FileStorage::InMemory(bytes.into()),
        });
        self
    }

    /// Adds `file` of another pack in `layer`, without reading it.
    pub(crate) fn with_pack_file(mut self, file: &PackFile, layer: usize) -> Self {
        self.files.push(PackFile { layer, ..file.clone() });
        self
    }

    /// Removes the files whose keys satisfy `is_removed`.
    pub(crate) fn without_files(mut self, is_removed: impl Fn(&str) -> bool) -> Self {
        self.files.retain(|file| !is_removed(&file.key));
        self
    }

    /// Adds `recipe` in place of the image or sound file `key`, unless another file defines its name.
    pub(crate) fn with_fallback_recipe(mut self, key: &str, recipe: &'static str) -> Self {
        let prefix = format!("{}.", key.split('.').next().unwrap_or_default());
        if !self.files.iter().any(|file| file.key.starts_with(&prefix)) {
            let held = FileStorage::BuiltIn(recipe.as_bytes());
            self.files.push(PackFile { key: prefix + "toml", layer: 1, storage: held });
        }
        self
    }

    /// Returns whether a file whose key starts with `prefix` differs from its version in `built_in`.
    pub(crate) fn is_customised(&self, prefix: &str, built_in: &Self) -> bool {
        let mut added =
            self.files.iter().filter(|file| file.layer > 0 && file.key.starts_with(prefix));
        added.any(|file| {
            built_in
                .get_file(&file.key)
                .is_none_or(|original| original.read_bytes() != file.read_bytes())
        })
    }

    /// Returns the file with this `key` in `layer`.
    pub(crate) fn find_file_in_layer(&self, key: &str, layer: usize) -> Option<&PackFile> {
        self.files.iter().rfind(|file| file.key == key && file.layer == layer)
    }

    /// Returns the overlay directories.
    pub(crate) fn get_directories(&self) -> &[PathBuf] {
        &self.directories
    }

    /// Returns all files, lowest layer first.
    pub(crate) fn get_files(&self) -> &[PackFile] {
        &self.files
    }

    /// Iterates over the files directly in `directory`, lowest layer first.
    pub(crate) fn iter_files_in<'a>(
        &'a self,
        directory: &'a str,
    ) -> impl Iterator<Item = &'a PackFile> {
        self.files.iter().filter(move |file| {
            file.key.rsplit_once('/').is_some_and(|(parent, _)| parent == directory)
        })
    }

    /// Returns the file with `key` from the highest layer.
    pub(crate) fn get_file(&self, key: &str) -> Option<&PackFile> {
        let key = storage::normalise_name(key);
        self.files.iter().rfind(|file| file.key == key)
    }
}

fn path_to_key(relative_path: &Path) -> String {
    storage::normalise_name(&relative_path.to_string_lossy()).replace('\\', "/")
}
