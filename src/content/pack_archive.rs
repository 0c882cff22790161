//! Writing a pack as a zip archive to share.

use std::{collections::BTreeMap, path::Path};

use super::{
    Content, FileStamps, Level, Pack, limits::MAX_PACK_BYTES, list_level_files,
    list_visible_entries, unused_files::is_loaded_asset,
};
use crate::{
    diagnostic::{Diagnostic, Report},
    storage,
};

/// Top-level files whose names start with one of these are included.
const DOCUMENT_PREFIXES: [&str; 5] = ["readme", "license", "licence", "credits", "changelog"];

/// Writes a zip of the pack at `path` to `output`, given its definitions in `content`. It holds
/// the assets that the game reads, the levels with every file that they name, and documents
/// such as a README.
pub(crate) fn write_pack_archive(
    path: &Path,
    content: &Content,
    output: &Path,
) -> Result<(), Diagnostic> {
    let root = Pack::find_root(path)?;
    let mut sources = Pack::list_files(path)?;
    sources.retain(|file| file.strip_prefix(&root).is_ok_and(is_loaded_asset));
    sources.extend(list_visible_entries(&root)?.into_iter().filter(|file| {
        let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        DOCUMENT_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
    }));
    for level in list_level_files(&root.join("levels")) {
        let load_level = || Level::load_by_path_or_name(&level, content, &mut Report::default());
        let (_, stamps) = FileStamps::record_reads(load_level);
        sources.extend(stamps.iter_paths().map(Path::to_owned).chain([level]));
    }
    let mut files = BTreeMap::new();
    for source in sources.iter().filter(|source| storage::is_file(source)) {
        let key = source
            .strip_prefix(&root)
            .ok()
            .and_then(|relative| storage::to_entry_key(&relative.to_string_lossy()));
        let key = key.ok_or_else(|| {
            Diagnostic::error(source.display(), "a level uses this file, which is outside its pack")
                .hint("move the file into the pack, and name it by a relative path")
        })?;
        files.insert(key, source.clone());
    }
    storage::write_archive(output, &files, MAX_PACK_BYTES)
}
