//! Warnings for pack files whose names hide one another or name an animation that is never played.

use std::collections::BTreeMap;

use super::{
    Content, PackFile, art_assets::MODEL_DIRECTORY, is_level_file, sheet_layout::is_layout_path,
    sheet_loader::parse_animation_name, sprite_sheet::is_image_path, unused_files::is_loaded_asset,
};
use crate::diagnostic::{Diagnostic, Report, suggest_name};

/// The animations that the game plays.
const ANIMATION_NAMES: [&str; 7] = ["idle", "walk", "aim", "attack", "pain", "die", "flash"];

/// Reports each file that a later file of the same pack replaces.
pub(super) fn report_duplicate_names(content: &Content, report: &mut Report) {
    let mut files_by_name = BTreeMap::new();
    for file in content.pack.get_files().iter().filter(|file| file.get_disk_path().is_some()) {
        let Some((directory, _)) = file.key.rsplit_once('/') else { continue };
        let is_level = directory == "levels" && is_level_file(file.key.as_ref());
        if !is_level && !is_loaded_asset(file.key.as_ref()) {
            continue;
        }
        // An image, layout or sound file complements the recipe of its name, and each animation of a model
        // has a file of its own.
        let is_toml = !is_level && file.get_extension() == "toml";
        let animation =
            parse_animation_name(file).filter(|_| directory == MODEL_DIRECTORY && !is_toml);
        let key =
            (file.layer, directory, file.get_name(), is_toml, is_layout_path(&file.key), animation);
        if let Some(replaced) = files_by_name.insert(key, file) {
            let message = format!(
                "this file is not used, because `{}` also defines `{}`",
                file.key,
                file.get_name()
            );
            let hint =
                "a name is the file name up to its first dot: rename or remove one of the files";
            report
                .push(Diagnostic::error(replaced.get_display_path(), message).hint(hint).warning());
        }
    }
}

/// Reports each animation of a pack's sprite sheets and model recipes that the game never plays.
pub(super) fn report_unknown_animations(content: &Content, report: &mut Report) {
    let files =
        content.pack.iter_files_in(MODEL_DIRECTORY).filter(|file| file.get_disk_path().is_some());
    for file in files {
        let Some(figure) = content.models.get(file.get_name()) else { continue };
        let names = figure.iter_animations().map(|(name, _)| name);
        let unknown_names = names.filter(|name| !ANIMATION_NAMES.contains(name));
        report.0.extend(unknown_names.filter_map(|name| build_animation_warning(file, name)));
    }
}

/// Returns the warning for the unknown animation `name`, if `file` defines it.
fn build_animation_warning(file: &PackFile, name: &str) -> Option<Diagnostic> {
    let location = if is_image_path(&file.key) {
        (parse_animation_name(file)? == name).then_some(None)?
    } else {
        let source = file.read_text().ok().filter(|_| file.get_extension() == "toml")?;
        let table_offset = source.text.find("animations")?;
        let offset = table_offset + source.text[table_offset..].find(name)?;
        Some(source.locate_span(offset..offset + name.len()))
    };
    let message = format!("the game never plays an animation named `{name}`");
    let warning = Diagnostic::error(file.get_display_path(), message).at(location).warning();
    Some(warning.hint(suggest_name(name, ANIMATION_NAMES)?))
}
