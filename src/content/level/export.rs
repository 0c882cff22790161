//! Exports any level as a native file plus its images.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use rayon::prelude::*;
use toml::Value;

use super::{
    Draft, Level, LevelImages,
    files::build_not_found_error,
    image_store::{generate_unique_name, sanitise_file_stem},
};
use crate::{
    content::{Content, SpriteSheet},
    diagnostic::Report,
};

impl Level {
    /// Returns the TOML text to write at `path`, and the image files that it refers to, in a sibling
    /// directory.
    pub(crate) fn export_files(&self, path: &Path) -> (String, Vec<(PathBuf, Vec<u8>)>) {
        let image_directory = format!("{}_images", sanitise_file_stem(path));
        let (draft, sheets) = self.rename_images(&format!("{image_directory}/"));
        let images = (sheets.into_par_iter()).map(|(name, sheet)| {
            (path.with_file_name(&image_directory).join(name), sheet.encode_file().bytes.to_vec())
        });
        (draft.to_toml(), images.collect())
    }

    /// Renames the images if a path leads outside the level's directory. Image paths are stored in
    /// saves and replays, also as part of the hashed state, and must not reveal the user's.
    pub(super) fn without_external_paths(
        self,
        content: &Content,
        report: &mut Report,
    ) -> Option<Self> {
        let is_external = |path: &String| Path::new(path).has_root() || path.contains("..");
        if !self.images.keys().any(is_external) {
            return Some(self);
        }
        let (draft, sheets) = self.rename_images("");
        let get_image = |name: &str| {
            sheets
                .get(name)
                .map(|sheet| SpriteSheet::clone(sheet))
                .ok_or_else(|| build_not_found_error(name))
        };
        // Its warnings are already in `report`.
        let rebuilt = Report::require(|report| {
            Self::from_draft(draft, self.source_map, &get_image, content, report)
        });
        rebuilt.map_err(|errors| report.0.extend(errors.0)).ok()
    }

    /// Returns the draft with each image path replaced by `prefix` and a plain file name, and the
    /// images by those file names.
    fn rename_images(&self, prefix: &str) -> (Draft, LevelImages) {
        let (mut sheets, mut new_paths) = (LevelImages::new(), BTreeMap::new());
        for (old_path, sheet) in &self.images {
            let name = generate_unique_name(old_path.as_ref(), sheet, &sheets);
            new_paths.insert(old_path.as_str(), format!("{prefix}{name}"));
            sheets.insert(name, sheet.clone());
        }
        let mut draft_value =
            Value::try_from(&self.draft).expect("`Draft` should serialize to a TOML table");
        rename_image_paths(&mut draft_value, &new_paths);
        (
            draft_value
                .try_into()
                .expect("`Draft` should deserialize after its image paths are renamed"),
            sheets,
        )
    }
}

fn rename_image_paths(value: &mut Value, new_paths: &BTreeMap<&str, String>) {
    match value {
        Value::Table(table) => {
            table.iter_mut().for_each(|(_, child)| rename_image_paths(child, new_paths))
        }
        Value::Array(items) => {
            items.iter_mut().for_each(|item| rename_image_paths(item, new_paths))
        }
        Value::String(text) => {
            if let Some(name) = new_paths.get(text.as_str()) {
                text.clone_from(name);
            }
        }
        _ => {}
    }
}
