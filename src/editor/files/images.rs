//! The image files that a level names by relative path.

use std::{
    collections::BTreeMap,
    path::{Component, Path, PathBuf},
    sync::Arc,
};

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use toml::Value;

use crate::{
    content::{SpriteSheet, is_image_path, read_file},
    diagnostic::Diagnostic,
    storage,
};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct LevelImageSource {
    /// The directory to which the paths are relative.
    pub directory: PathBuf,
    /// The images of an imported level that is not saved yet, by path.
    pub unsaved_files: Arc<BTreeMap<String, ByteBuf>>,
}

impl LevelImageSource {
    pub fn from_level_path(path: &Path) -> Self {
        Self { directory: path.with_file_name(""), ..Self::default() }
    }

    fn read_bytes(&self, name: &str) -> Result<Vec<u8>, Diagnostic> {
        match self.unsaved_files.get(name) {
            Some(bytes) => Ok(bytes.to_vec()),
            None => read_file(&self.directory.join(name)),
        }
    }

    pub fn load_image(&self, name: &str) -> Result<SpriteSheet, Diagnostic> {
        SpriteSheet::decode_file(name, &self.read_bytes(&name.replace('\\', "/"))?)
    }

    /// Copies the images in `names` to the directory of `level_path`. Skips one that cannot be read,
    /// or that would lie outside that directory, which the checker then reports.
    pub fn copy_images(&self, names: &[String], level_path: &Path) -> Result<(), Diagnostic> {
        for name in names {
            let target = level_path.with_file_name("").join(name);
            let is_inside =
                Path::new(name).components().all(|it| matches!(it, Component::Normal(_)));
            let Some(bytes) = is_inside.then(|| self.read_bytes(name).ok()).flatten() else {
                continue;
            };
            if !storage::has_entry(&target) {
                storage::write_atomically(&target, &bytes)?;
            } else if read_file(&target)? != bytes {
                let message = "the level's image would replace this file, which differs";
                return Err(Diagnostic::error(target.display(), message));
            }
        }
        Ok(())
    }
}

/// Appends each image path in `value` to `paths`.
pub fn collect_image_paths(value: &Value, paths: &mut Vec<String>) {
    match value {
        Value::String(text) if is_image_path(text) => paths.push(text.replace('\\', "/")),
        Value::Array(items) => items.iter().for_each(|item| collect_image_paths(item, paths)),
        Value::Table(table) => table.values().for_each(|item| collect_image_paths(item, paths)),
        _ => {}
    }
}
