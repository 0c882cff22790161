//! Stores the images that an importer loads, under paths that are valid in a native level.

use std::{cell::RefCell, collections::BTreeMap, path::Path};

use image::RgbaImage;

use super::{Draft, Level, LevelFiles, SourceMap};
use crate::{
    content::{Content, SpriteSheet, image_codec, limits::LEVEL_PIXEL_BUDGET},
    diagnostic::{Budget, Diagnostic, Report},
};

pub(super) struct ImageStore<'a> {
    pub files: &'a LevelFiles<'a>,
    sheets: BTreeMap<String, SpriteSheet>,
    budget: Budget,
}

impl<'a> ImageStore<'a> {
    pub fn new(files: &'a LevelFiles) -> Self {
        Self { files, sheets: BTreeMap::new(), budget: LEVEL_PIXEL_BUDGET }
    }

    /// Decodes `bytes`, read from `path`, and counts its pixels against the level's limit.
    pub fn decode_image(&mut self, path: &Path, bytes: &[u8]) -> Result<RgbaImage, Diagnostic> {
        self.reserve_pixels(path, 1)?;
        let decoded = image_codec::decode_image(&path.display().to_string(), bytes)?;
        self.reserve_pixels(path, decoded.len() as u64 / 4 - 1)?;
        Ok(decoded)
    }

    /// Counts `pixel_count` against the level's limit before an image is created from the file at
    /// `path`.
    pub fn reserve_pixels(&mut self, path: &Path, pixel_count: u64) -> Result<(), Diagnostic> {
        self.budget.consume(pixel_count).map_err(|error| Diagnostic::error(path.display(), error))
    }

    /// Stores `sheet` and returns the path that a draft uses to refer to it.
    pub fn add_sheet(&mut self, source_path: &Path, sheet: SpriteSheet) -> String {
        let name = generate_unique_name(source_path, &sheet, &self.sheets);
        self.sheets.insert(name.clone(), sheet);
        name
    }

    /// Builds `draft`, resolving its images from this store and then from the level's directory.
    pub(crate) fn build_level(
        self,
        draft: Draft,
        source_map: SourceMap,
        content: &Content,
        report: &mut Report,
    ) -> Option<Level> {
        let sheets = RefCell::new(self.sheets);
        let load_image = |name: &str| {
            sheets.borrow_mut().remove(name).map_or_else(|| self.files.load_image(name), Ok)
        };
        Level::from_draft(draft, source_map, &load_image, content, report)
    }
}

/// Returns a portable file name for `sheet`, derived from `source_path` and not in
/// `used_names`.
pub(super) fn generate_unique_name<T>(
    source_path: &Path,
    sheet: &SpriteSheet,
    used_names: &BTreeMap<String, T>,
) -> String {
    let stem = sanitise_file_stem(source_path);
    let suffix = sheet.format_file_suffix();
    let numbered = (used_names.len() + 1..).map(|number| format!("{stem}_{number}.{suffix}"));
    let mut names = [format!("{stem}.{suffix}")].into_iter().chain(numbered);
    names
        .find(|name| !used_names.contains_key(name))
        .expect("the sequence of numbered names is unbounded")
}

/// Returns the file name up to the first dot, restricted to lower-case letters, digits and
/// underscores.
pub(crate) fn sanitise_file_stem(file: &Path) -> String {
    let stem = file.file_prefix().unwrap_or("image".as_ref()).to_string_lossy().to_lowercase();
    stem.chars().take(60).map(|c| if c.is_alphanumeric() { c } else { '_' }).collect()
}
