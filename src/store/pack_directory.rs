//! The data directory of a set of packs, which keeps their saves and records apart from others'.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use xxhash_rust::xxh3::xxh3_64;

use super::{Records, Slot, UserDirectories, save::list_version_1_keys};
use crate::{
    content::{Pack, PackFile, read_file, sanitise_file_stem},
    diagnostic::{Diagnostic, Report},
    storage,
};

/// The file that lists the paths of a directory's packs, by which a moved pack is recognised.
const PATH_LIST_NAME: &str = "packs.json";
const MAX_NAMED_PACKS: usize = 2;

impl UserDirectories {
    /// Returns the directories to use while playing `packs`: `packs/NAME-HASH` under the data
    /// directory. On first use, it takes over the directory of a pack of that name which has moved
    /// away, or else copies the packs' version 1 saves and records from the shared directory.
    pub fn open_for_packs(&self, packs: &[PathBuf], report: &mut Report) -> Self {
        let shared = Self { data: self.shared_data.clone(), ..self.clone() };
        if packs.is_empty() {
            return shared;
        }
        let packs: Vec<PathBuf> = packs
            .iter()
            .map(|pack| storage::canonicalise_path(pack).unwrap_or(pack.clone()))
            .collect();
        let names: Vec<String> = (packs.iter().rev().take(MAX_NAMED_PACKS))
            .map(|pack| sanitise_file_stem(pack).chars().take(24).collect())
            .collect();
        let prefix = names.join("+") + "-";
        let path_bytes: Vec<&[u8]> =
            packs.iter().map(|pack| pack.as_os_str().as_encoded_bytes()).collect();
        let hash = xxh3_64(&path_bytes.join(&0)) as u32;
        let parent = shared.data.join("packs");
        let directories = Self { data: parent.join(format!("{prefix}{hash:08x}")), ..self.clone() };
        if !storage::has_entry(&directories.data) {
            let is_adopted = find_orphaned_directory(&parent, &prefix)
                .is_some_and(|orphan| storage::move_entry(&orphan, &directories.data).is_ok());
            if !is_adopted {
                report.ok(shared.copy_shared_data(&packs, &directories));
            }
            // A path that is not Unicode is not listed, so its directory is never taken over.
            let list = serde_json::to_vec(&packs).unwrap_or_default();
            report.ok(storage::write_atomically(&directories.data.join(PATH_LIST_NAME), &list));
        }
        directories
    }

    /// Copies the saves and records that `packs` left in this directory to `target`.
    fn copy_shared_data(&self, packs: &[PathBuf], target: &Self) -> Result<(), Diagnostic> {
        let pack = Pack::load_built_in().with_directories(packs, &mut Report::default());
        let (built_in, own): (Vec<&PackFile>, Vec<&PackFile>) =
            pack.get_files().iter().partition(|file| file.layer == 0);
        let own_keys: BTreeSet<&str> = own.iter().map(|file| file.key.as_str()).collect();
        for id in Slot::all().flat_map(Slot::list_save_ids) {
            let keys = list_version_1_keys(&id.get_path(self));
            // The pack may have been edited since, so a majority of the files is enough.
            if 2 * keys.iter().filter(|key| own_keys.contains(key.as_str())).count() > keys.len() {
                storage::copy_atomically(&id.get_path(self), &id.get_path(target))?;
            }
        }
        let has_level = |files: &[&PackFile], name: &str| {
            files.iter().any(|file| file.key.starts_with("levels/") && file.get_name() == name)
        };
        let mut records = Records::read_from_disk(self).unwrap_or_default();
        records.retain_levels(|name| has_level(&own, name) && !has_level(&built_in, name));
        records.merge_to_disk(target)
    }
}

/// Returns a directory in `parent` whose name starts with `prefix`, and whose packs are gone.
fn find_orphaned_directory(parent: &Path, prefix: &str) -> Option<PathBuf> {
    let has_prefix = |path: &PathBuf| {
        path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(prefix))
    };
    storage::list_directory(parent).ok()?.into_iter().filter(has_prefix).find(|directory| {
        let list = read_file(&directory.join(PATH_LIST_NAME)).unwrap_or_default();
        serde_json::from_slice::<Vec<PathBuf>>(&list)
            .is_ok_and(|packs| packs.iter().any(|pack| !storage::has_entry(pack)))
    })
}
