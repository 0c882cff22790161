//! Reads and writes `settings.toml`, which players may also edit by hand.

use std::path::PathBuf;

use super::{Settings, migration::migrate_settings};
use crate::{
    content::{read_text, read_toml},
    diagnostic::{Diagnostic, Report},
    storage,
    store::UserDirectories,
};

const HEADER: &str = "\
# Raykeep's options. Edits take effect when you come back to the game's window.
# Delete an option to get its default back, but keep `version` and `field_of_view`.
# docs/playing.md describes each one.

";

/// The path of `settings.toml`, and its contents at the last read or write.
pub struct SettingsFile {
    path: PathBuf,
    last_contents: Option<Result<String, Diagnostic>>,
    /// Whether overwriting `last_contents` loses no data, such as a comment or an invalid line.
    is_safe_to_overwrite: bool,
}

impl SettingsFile {
    /// Creates a handle to the settings file in `directories`. The file need not exist.
    pub fn new(directories: &UserDirectories) -> Self {
        Self {
            path: directories.config.join("settings.toml"),
            last_contents: None,
            is_safe_to_overwrite: true,
        }
    }

    /// Returns the settings if the file has changed since the last access and is valid TOML. An
    /// invalid entry is added to `report` and takes its default value.
    pub fn read_if_changed(&mut self, report: &mut Report) -> Option<Settings> {
        let text = self.read_contents();
        if text == self.last_contents {
            return None;
        }
        (self.last_contents, self.is_safe_to_overwrite) = (text.clone(), false);
        let text = report.ok(text?)?;
        let mut settings: Settings = read_toml(&self.path, &text, report)?;
        migrate_settings(&mut settings, &self.path, &text, report);
        self.is_safe_to_overwrite = text.lines().eq(to_toml(&settings).lines());
        Some(settings)
    }

    /// Writes `settings` to the file. If that would lose data, first creates a backup and returns
    /// its path.
    pub fn write_settings(&mut self, settings: &Settings) -> Result<Option<PathBuf>, Diagnostic> {
        let (old_contents, new_contents) = (self.read_contents(), to_toml(settings));
        let needs_backup = storage::is_file(&self.path)
            && !(self.is_safe_to_overwrite && old_contents == self.last_contents);
        let backup_path = needs_backup.then(|| storage::create_backup(&self.path)).transpose()?;
        (self.last_contents, self.is_safe_to_overwrite) = (old_contents, true);
        storage::write_atomically(&self.path, new_contents.as_bytes())?;
        self.last_contents = Some(Ok(new_contents));
        Ok(backup_path)
    }

    fn read_contents(&self) -> Option<Result<String, Diagnostic>> {
        storage::has_entry(&self.path).then(|| read_text(&self.path).map(|source| source.text))
    }
}

fn to_toml(settings: &Settings) -> String {
    HEADER.to_owned() + &toml::to_string(settings).expect("`Settings` always serialises to TOML")
}
