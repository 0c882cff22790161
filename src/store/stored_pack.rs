//! The `PACK` part of a save or replay: the definitions that its level needs.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use xxhash_rust::xxh3::xxh3_64;

use super::{
    chunks::{ChunkTag, ErrorMessage},
    embedded::format_load_error,
    version_1,
};
use crate::{
    content::{
        Content, ExcerptFile, ExcerptScope, Level, Pack, get_placeholder_recipe, is_gameplay_file,
        limits, parse_weapon_key,
    },
    diagnostic::{Report, sanitise_text},
};

/// Maximum size of the embedded pack. The other half of the file size limit is reserved for the
/// level and the state.
const MAX_STORED_BYTES: usize = limits::FILE_BYTES as usize / 2;

/// An excerpt of a pack, lowest layer first.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct StoredPack {
    files: Vec<StoredFile>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct StoredFile {
    key: String,
    layer: usize,
    /// `None` if the file did not fit in `MAX_STORED_BYTES`. It is then read from the installed pack.
    bytes: Option<ByteBuf>,
    /// XXH3-64 of a file whose `bytes` are left out. Version 1 has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    hash: Option<u64>,
}

impl From<ExcerptFile<'_>> for StoredFile {
    fn from(ExcerptFile { key, layer, bytes }: ExcerptFile) -> Self {
        Self { key, layer, bytes: bytes.read_contents().map(ByteBuf::from), hash: None }
    }
}

impl StoredPack {
    pub const TAG: ChunkTag = *b"PACK";

    /// Returns what `level` needs of `content` when the player holds `weapons`.
    pub fn capture<'a>(
        content: &Content,
        level: &Level,
        weapons: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let excerpt = content.build_excerpt(level, weapons);
        // Definitions always go in, and then other files from the smallest up.
        let is_definition = |index: usize| excerpt[index].key.ends_with(".toml");
        let mut indices: Vec<usize> = (0..excerpt.len()).collect();
        indices.sort_by_key(|&index| (!is_definition(index), excerpt[index].bytes.get_size()));
        let (mut is_stored, mut byte_count) = (vec![false; excerpt.len()], 0);
        for index in indices {
            byte_count += excerpt[index].bytes.get_size();
            is_stored[index] = is_definition(index) || byte_count <= MAX_STORED_BYTES;
        }
        let files = excerpt.into_iter().zip(is_stored).map(|(file, is_stored)| match is_stored {
            true => file.into(),
            false => {
                let hash = content
                    .pack
                    .find_file_in_layer(&file.key, file.layer)
                    .and_then(|file| file.read_bytes().ok());
                let hash = hash.map(|bytes| xxh3_64(&bytes));
                StoredFile { key: file.key, layer: file.layer, bytes: None, hash }
            }
        });
        Self { files: files.collect() }
    }

    /// Converts a part read from a file of format `version` to the current version.
    pub fn migrate(mut self, version: u32) -> Self {
        if version == 1 {
            self.files.iter_mut().for_each(|file| file.layer = file.layer.max(1));
            self.files.splice(..0, version_1::list_gameplay_files().map(StoredFile::from));
        }
        self
    }

    /// Returns the path of each file inside the pack.
    pub fn list_keys(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|file| file.key.as_str())
    }

    /// Returns whether `content` defines everything that `level` needs as this excerpt does.
    pub fn matches_content(&self, content: &Content, level: &Level) -> bool {
        Self::capture(content, level, self.list_keys().filter_map(parse_weapon_key)) == *self
    }

    /// Loads the stored definitions over the built-in art. A file that was left out is read from
    /// `library`, and named in `warnings` if it is missing or has changed.
    pub fn load_content(
        &self,
        library: &Content,
        warnings: &mut Vec<String>,
    ) -> Result<Arc<Content>, ErrorMessage> {
        // An excerpt also holds built-in files, which the limit of a pack does not count.
        if self.files.len() > limits::MAX_PACK_FILES + Pack::load_built_in().get_files().len() {
            return Err(format!(
                "embedded pack exceeds the limit of {} files",
                limits::MAX_PACK_FILES
            ));
        }
        let mut pack = Pack::load_built_in().without_files(is_gameplay_file);
        let mut missing_keys = Vec::new();
        for StoredFile { key, layer, bytes, hash } in &self.files {
            if let Some(bytes) = bytes {
                pack = pack.with_file_in_layer(key, bytes, *layer);
            } else if let Some(file) = library.pack.get_file(key)
                && let Ok(bytes) = file.read_bytes()
            {
                if hash.is_some_and(|hash| hash != xxh3_64(&bytes)) {
                    warnings.push(format_omission(key, "has changed in the installed pack"));
                }
                pack = pack.with_pack_file(file, *layer);
            } else {
                warnings.push(format_omission(key, "is missing from the installed pack"));
                missing_keys.push(key);
            }
        }
        let orphaned_layouts = pack.list_orphaned_layouts();
        pack = pack.without_files(|key| orphaned_layouts.iter().any(|layout| layout == key));
        for key in missing_keys.into_iter().chain(&orphaned_layouts) {
            if let Some(recipe) = get_placeholder_recipe(key) {
                pack = pack.with_fallback_recipe(key, recipe);
            }
        }
        let is_uninstalled_level =
            |key: &str| key.starts_with("levels/") && library.pack.get_file(key).is_none();
        pack.excerpt_scope = match self.list_keys().any(is_uninstalled_level) {
            true => ExcerptScope::Campaign,
            false => library.pack.excerpt_scope.min(ExcerptScope::Definitions),
        };
        Report::require(|report| {
            Some(Arc::new(Content::load_pack(&pack, &library.vocabulary, report)))
        })
        .map_err(|report| format_load_error("pack", &report))
    }
}

fn format_omission(key: &str, problem: &str) -> String {
    format!("`{}` was too large to store, and {problem}", sanitise_text(key))
}
