//! Writing a save to a slot without losing what the slot held.

use std::path::Path;

use super::{SaveGame, SaveId, SaveSummary, Slot, UserDirectories};
use crate::{diagnostic::Diagnostic, storage};

impl SaveGame {
    /// Writes the save to `slot`. An automatic or quick save first moves to the slot's archive.
    /// A file that this game cannot load is backed up before it is replaced.
    ///
    /// Every step is an atomic write, so a crash leaves at worst a duplicate.
    pub fn write_to_slot(
        self,
        slot: Slot,
        directories: &UserDirectories,
    ) -> Result<(), Diagnostic> {
        let path = slot.path(directories);
        let bytes = self.to_bytes().map_err(|reason| Diagnostic::error(path.display(), reason))?;
        match SaveSummary::from_file(&path) {
            Ok(previous) if slot.get_archive_size() > 0 => {
                let archive_path =
                    select_archive_file(slot, &previous, directories).get_path(directories);
                self.back_up_unloadable(&archive_path)?;
                storage::copy_atomically(&path, &archive_path)
                    .map_err(|error| Diagnostic { path: path.display().to_string(), ..error })?;
            }
            _ => self.back_up_unloadable(&path)?,
        }
        storage::write_atomically(&path, &bytes)
    }

    fn back_up_unloadable(&self, path: &Path) -> Result<(), Diagnostic> {
        if storage::is_file(path) && !self.can_load_file(path) {
            storage::create_backup(path)?;
        }
        Ok(())
    }
}

/// Returns the archive file of `slot` to receive `previous`: an unused one, or else the oldest that
/// a later save of the same run supersedes, or else the oldest.
fn select_archive_file(
    slot: Slot,
    previous: &SaveSummary,
    directories: &UserDirectories,
) -> SaveId {
    let mut archived = Vec::new();
    for id in slot.list_save_ids().skip(1) {
        match SaveSummary::from_file(&id.get_path(directories)) {
            Ok(summary) => archived.push((id, summary)),
            Err(_) => return id,
        }
    }
    let is_last_of_run = |summary: &SaveSummary| {
        let mut others = archived.iter().map(|(_, other)| other).chain([previous]);
        !others.any(|other| other.is_same_run(summary) && other.created_at > summary.created_at)
    };
    let evicted =
        archived.iter().min_by_key(|(_, summary)| (is_last_of_run(summary), summary.created_at));
    evicted.expect("the archive has at least one file").0
}
