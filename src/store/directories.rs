//! The directories that hold the user's files.

use std::path::{Path, PathBuf};

use bevy::prelude::*;

/// The directories for the user's files. An app without this resource persists nothing, so tests
/// cannot modify real saves by accident.
#[derive(Resource, Clone, Debug, PartialEq, Eq)]
pub struct UserDirectories {
    /// The directory for settings.
    pub config: PathBuf,
    /// The directory for saves and records.
    pub data: PathBuf,
    /// The data directory of the built-in game, which also holds those of packs.
    pub(super) shared_data: PathBuf,
}

impl UserDirectories {
    /// Returns the platform's standard directories, or `./raykeep/` if the user has no home
    /// directory.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn from_platform() -> Self {
        directories::ProjectDirs::from("", "", "raykeep").map_or_else(
            || Self::from_root("raykeep"),
            |project_directories| Self {
                config: project_directories.config_dir().into(),
                data: project_directories.data_dir().into(),
                shared_data: project_directories.data_dir().into(),
            },
        )
    }

    /// Returns the directories that the page keeps in IndexedDB.
    #[cfg(target_arch = "wasm32")]
    pub fn from_platform() -> Self {
        Self::from_root("/home")
    }

    /// Returns the directories `config/` and `data/` under `root`.
    pub fn from_root(root: impl AsRef<Path>) -> Self {
        let data = root.as_ref().join("data");
        Self { config: root.as_ref().join("config"), shared_data: data.clone(), data }
    }

    /// Returns the directory of the editor's recovery files.
    pub(crate) fn get_editor_directory(&self) -> PathBuf {
        self.shared_data.join("editor")
    }

    /// Returns the directory of installed packs.
    pub(crate) fn get_mods_directory(&self) -> PathBuf {
        self.shared_data.join("mods")
    }
}
