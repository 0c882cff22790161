//! Warnings for pack files that the loader ignores because of their name, extension or directory.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use super::{
    Level, Pack,
    art_assets::{MODEL_DIRECTORY, SOUND_DIRECTORY, TEXTURE_DIRECTORY},
    disk::get_extension,
    image_codec::IMAGE_FORMAT_NAMES,
    is_level_file,
    limits::{MAX_PACK_FILES, MAX_REPORTED_ERRORS},
    list_visible_entries,
    loader::{ACTOR_DIRECTORY, WEAPON_DIRECTORY},
    preset::PRESET_DIRECTORY,
    sound::is_sound_file,
    sprite_sheet::is_image_path,
};
use crate::{
    diagnostic::{Diagnostic, Report, find_closest_name},
    storage,
};

const LEVEL_DIRECTORY: &str = "levels";
const TOP_LEVEL_DEFINITIONS: [&str; 5] = ["campaign", "legend", "pack", "palette", "rules"];
/// Directory names that designers use, each with the directory from which the loader reads.
const DIRECTORY_NAMES: [(&str, &str); 16] = [
    ("assets", "assets"),
    ("levels", LEVEL_DIRECTORY),
    ("maps", LEVEL_DIRECTORY),
    ("actors", ACTOR_DIRECTORY),
    ("enemies", ACTOR_DIRECTORY),
    ("monsters", ACTOR_DIRECTORY),
    ("items", ACTOR_DIRECTORY),
    ("weapons", WEAPON_DIRECTORY),
    ("presets", PRESET_DIRECTORY),
    ("textures", TEXTURE_DIRECTORY),
    ("models", MODEL_DIRECTORY),
    ("sprites", MODEL_DIRECTORY),
    ("sounds", SOUND_DIRECTORY),
    ("audio", SOUND_DIRECTORY),
    ("music", SOUND_DIRECTORY),
    ("sfx", SOUND_DIRECTORY),
];
/// Maximum number of directories between a pack's root and a file that is examined.
const MAX_SEARCH_DEPTH: usize = 4;

/// Reports the unused files of `pack`, other than images, which a level may refer to by path.
pub(super) fn report_unused_files(pack: &Pack, report: &mut Report) {
    for directory in pack.get_directories() {
        report
            .0
            .extend(find_unused_files(directory, |path| !is_image_path(&path.to_string_lossy())));
    }
}

/// The files from which a pack's levels were loaded.
#[derive(Default)]
pub(crate) struct LevelFileSet(BTreeSet<PathBuf>);

impl LevelFileSet {
    pub fn add_level(&mut self, level: &Level) {
        self.0.extend(
            level.source_map.file_stamps.iter_paths().filter_map(storage::canonicalise_path),
        );
    }

    /// Returns a warning for each image of the pack at `directory` that neither the loader nor a
    /// level in this set reads.
    pub fn find_unused_images(&self, directory: &Path) -> Report {
        Report(find_unused_files(directory, |path| {
            is_image_path(&path.to_string_lossy())
                && storage::canonicalise_path(path).is_some_and(|path| !self.0.contains(&path))
        }))
    }
}

/// Returns whether the loader reads the file at `relative_path` in a pack's `assets/`.
pub(super) fn is_loaded_asset(relative_path: &Path) -> bool {
    let path = relative_path.to_string_lossy().replace('\\', "/");
    let is_toml = get_extension(&path) == "toml";
    match path.rsplit_once('/') {
        Some(("assets", _)) => is_toml,
        Some((ACTOR_DIRECTORY | WEAPON_DIRECTORY | PRESET_DIRECTORY, _)) => is_toml,
        Some((TEXTURE_DIRECTORY | MODEL_DIRECTORY, _)) => is_toml || is_image_path(&path),
        Some((SOUND_DIRECTORY, _)) => is_toml || is_sound_file(&path),
        _ => false,
    }
}

/// Returns whether the file at `relative_path` in a pack defines an asset that the game knows.
pub(super) fn is_definition_file(relative_path: &Path) -> bool {
    let name = relative_path.file_prefix().unwrap_or_default();
    is_loaded_asset(relative_path)
        && (relative_path.parent() != Some("assets".as_ref())
            || TOP_LEVEL_DEFINITIONS.iter().any(|&definition| definition == name))
}

/// Returns whether `directory` is a symbolic link to a directory that contains it.
fn is_link_to_ancestor(directory: &Path) -> bool {
    let parent = directory
        .parent()
        .filter(|_| directory.file_name().is_some())
        .and_then(storage::canonicalise_path);
    parent
        .zip(storage::canonicalise_path(directory))
        .is_some_and(|(parent, target)| parent.starts_with(target))
}

/// Returns a warning for each misplaced file that satisfies `filter` in the pack at `directory`.
fn find_unused_files(directory: &Path, filter: impl Fn(&Path) -> bool) -> Vec<Diagnostic> {
    let Ok(root) = Pack::find_root(directory) else { return Vec::new() };
    let (mut warnings, mut stack) = (Vec::new(), vec![(root.clone(), 0)]);
    for _ in 0..2 * MAX_PACK_FILES {
        let Some((path, depth)) = stack.pop() else { break };
        let key = path.strip_prefix(&root).unwrap_or(&path).to_string_lossy().replace('\\', "/");
        if depth > 0 && (!storage::is_directory(&path) || storage::is_archive_path(&path)) {
            let to_warning = |hint| {
                Diagnostic::error(path.display(), "this file is not used").hint(hint).warning()
            };
            warnings.extend(suggest_fix(&key).filter(|_| filter(&path)).map(to_warning));
        } else if depth <= MAX_SEARCH_DEPTH
            && !is_link_to_ancestor(&path)
            && (depth != 1 || find_intended_directory(&key).is_some())
        {
            // Other directories in the root hold the designer's own files.
            let entries = list_visible_entries(&path).unwrap_or_default();
            stack.extend(entries.into_iter().rev().map(|entry| (entry, depth + 1)));
        }
    }
    warnings.truncate(MAX_REPORTED_ERRORS);
    warnings
}

/// Returns the loader's directory for the innermost component of `directory` that resembles one.
fn find_intended_directory(directory: &str) -> Option<&'static str> {
    directory.rsplit('/').find_map(|component| {
        let name = find_closest_name(component, DIRECTORY_NAMES.map(|entry| entry.0))?;
        DIRECTORY_NAMES.into_iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    })
}

/// Returns how to make the game use the file at `key`, a path relative to the pack's root. Returns
/// `None` if it is used, or is not a kind of file that the game reads.
fn suggest_fix(key: &str) -> Option<String> {
    let (directory, file_name) = key.rsplit_once('/').unwrap_or(("", key));
    let (name, extension) = (file_name.split('.').next()?, get_extension(file_name));
    let is_toml = extension == "toml";
    let is_level = is_level_file(file_name.as_ref());
    let is_top_level_definition = is_toml && TOP_LEVEL_DEFINITIONS.contains(&name);
    let is_loaded = match directory {
        LEVEL_DIRECTORY => is_level,
        _ => is_definition_file(key.as_ref()),
    };
    if is_loaded {
        return None;
    } else if let Some(fix) = suggest_format_fix(directory, file_name) {
        return Some(fix);
    }
    let intended_directory = find_intended_directory(directory);
    let expected_directory = match intended_directory {
        _ if is_top_level_definition => "assets",
        _ if is_sound_file(file_name) && !directory.is_empty() => SOUND_DIRECTORY,
        _ if is_level && !is_toml && intended_directory != Some(LEVEL_DIRECTORY) => LEVEL_DIRECTORY,
        None => return None,
        Some(expected @ (TEXTURE_DIRECTORY | MODEL_DIRECTORY)) if is_image_path(file_name) => {
            expected
        }
        Some(LEVEL_DIRECTORY) if is_level => LEVEL_DIRECTORY,
        Some(LEVEL_DIRECTORY) => return None,
        Some(_) if is_image_path(file_name) => {
            return Some(format!("move it to `{TEXTURE_DIRECTORY}` or `{MODEL_DIRECTORY}`"));
        }
        Some("assets") if is_toml => {
            let directories = format!("a file in a directory such as `{ACTOR_DIRECTORY}/`");
            return Some(match find_closest_name(name, TOP_LEVEL_DEFINITIONS) {
                Some(definition) => format!("did you mean `{definition}.toml`, or {directories}?"),
                None => format!("a definition must be {directories}"),
            });
        }
        Some(expected) if is_toml => expected,
        Some(_) => return None,
    };
    Some(format!("move it directly into the directory `{expected_directory}`"))
}

/// Returns how to convert or rename `file_name`, if it seems meant to be read from `directory`.
fn suggest_format_fix(directory: &str, file_name: &str) -> Option<String> {
    let is_definition_directory =
        matches!(directory, "assets" | ACTOR_DIRECTORY | WEAPON_DIRECTORY | PRESET_DIRECTORY);
    match (directory, &*get_extension(file_name)) {
        ("", _) => None,
        (TEXTURE_DIRECTORY | MODEL_DIRECTORY, "tif" | "tiff" | "avif" | "heic" | "dds" | "pcx") => {
            Some(format!("export the image as {IMAGE_FORMAT_NAMES}"))
        }
        (SOUND_DIRECTORY, "aac" | "aif" | "aiff" | "m4a" | "mid" | "midi" | "opus" | "wma") => {
            Some("convert the audio to WAV, Ogg Vorbis, MP3 or FLAC".into())
        }
        (_, "txt") if file_name.to_lowercase().ends_with(".toml.txt") => {
            Some("remove the .txt extension".into())
        }
        (_, "tml" | "tom" | "tmol") => Some("change the extension to .toml".into()),
        (_, "ini" | "json" | "yaml" | "yml") if is_definition_directory => {
            Some("write the definition in TOML, with the extension .toml".into())
        }
        _ => None,
    }
}
