//! Reads a level file and the files that it refers to, from disk or from a pack.

use std::{
    collections::BTreeSet,
    path::{Component, Path, PathBuf},
};

use crate::{
    content::{Pack, SpriteSheet, list_visible_entries, read_file},
    diagnostic::{Diagnostic, SourceFile},
};

pub(super) struct LevelFiles<'a> {
    /// Path of the level file.
    pub level_path: &'a Path,
    /// The pack that embeds the level, or `None` if the level is on disk.
    pack: Option<&'a Pack>,
}

impl<'a> LevelFiles<'a> {
    pub fn new(level_path: &'a Path, pack: Option<&'a Pack>) -> Self {
        Self { level_path, pack }
    }

    /// Returns the same storage with another level file.
    pub fn with_level_path(&self, level_path: &'a Path) -> Self {
        Self { level_path, ..*self }
    }

    pub fn get_directory(&self) -> &Path {
        self.level_path.parent().unwrap_or(self.level_path)
    }

    /// Returns the file stem, used as the title of a level that specifies none.
    pub fn get_default_title(&self) -> String {
        self.level_path.file_stem().unwrap_or_default().to_string_lossy().into()
    }

    pub fn read_bytes(&self, path: &Path) -> Result<Vec<u8>, Diagnostic> {
        let Some(pack) = self.pack else { return read_file(path) };
        let file = pack
            .get_file(&to_pack_key(path))
            .ok_or_else(|| build_not_found_error(&path.to_string_lossy()))?;
        Ok(file.read_bytes()?.into())
    }

    /// Returns the names of the entries in `directory`, sorted. An unreadable one has none.
    pub fn list_file_names(&self, directory: &Path) -> Vec<PathBuf> {
        let paths = match self.pack {
            None => list_visible_entries(&Path::new(".").join(directory)).unwrap_or_default(),
            Some(pack) => {
                let key = to_pack_key(directory);
                pack.iter_files_in(&key).map(|file| PathBuf::from(&file.key)).collect()
            }
        };
        let names: BTreeSet<_> = paths.iter().filter_map(|path| path.file_name()).collect();
        names.into_iter().map(PathBuf::from).collect()
    }

    pub fn read_text(&self, path: &Path) -> Result<SourceFile, Diagnostic> {
        SourceFile::decode_bytes(&path.display().to_string(), &self.read_bytes(path)?)
    }

    /// Loads the image at `name`, relative to the level's directory.
    pub fn load_image(&self, name: &str) -> Result<SpriteSheet, Diagnostic> {
        let path = self.get_directory().join(name.replace('\\', "/"));
        SpriteSheet::decode_file(&path.display().to_string(), &self.read_bytes(&path)?)
    }
}

fn to_pack_key(path: &Path) -> String {
    let mut key = Vec::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = key.pop(),
            _ => key.push(component.as_os_str().to_string_lossy()),
        }
    }
    key.join("/")
}

pub(super) fn build_not_found_error(path: &str) -> Diagnostic {
    Diagnostic::error(path, "no such file")
}
