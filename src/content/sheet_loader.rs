//! Loads the image files and sheet layouts of a pack's textures or models.

use std::collections::{BTreeMap, BTreeSet};

use toml::Value;

use super::{
    Pack, PackFile, SpriteSheet,
    art_assets::{MODEL_DIRECTORY, TEXTURE_DIRECTORY, iter_effective_files},
    catalogue::{Definition, load_definitions},
    document::{KeyPathError, deserialize_value},
    image_codec::decode_frames,
    limits::MAX_SHEET_ANIMATIONS,
    resolution::ResidentSheets,
    sheet_layout::{SheetLayout, is_layout_path},
    sprite_sheet::{is_image_path, parse_grid_size, parse_path_grid},
};
use crate::{
    diagnostic::{Budget, Diagnostic, Fault, Report},
    storage,
};

/// What a sheet replaces.
pub(super) struct SheetTarget<'a> {
    /// The image, or the layout that cuts it.
    pub file: &'a PackFile,
    /// Whether the sheet replaces only one animation, and keeps the model's others.
    pub is_partial: bool,
    pub animation: String,
    pub looped: Option<bool>,
    pub span: Option<f32>,
}

/// One animation of a layout file.
pub(super) struct LayoutAnimation<'a> {
    /// `None` if the file has no `animations`.
    name: Option<String>,
    layout: SheetLayout,
    pub image: Result<&'a PackFile, Fault>,
}

/// A layout file and its animations.
pub(super) struct LayoutFile<'a> {
    pub definition: Definition<'a>,
    pub animations: Vec<LayoutAnimation<'a>>,
}

/// Loads the layouts in `directory`, and finds their images without decoding them.
pub(super) fn load_layouts<'a>(
    pack: &'a Pack,
    directory: &'a str,
    report: &mut Report,
) -> Vec<LayoutFile<'a>> {
    let images = || iter_effective_files(pack, directory).filter(|file| is_image_path(&file.key));
    let by_file_name: BTreeMap<&str, &PackFile> =
        images().map(|file| (&file.key[directory.len() + 1..], file)).collect();
    let by_name: BTreeMap<&str, &PackFile> = images()
        .filter(|file| parse_animation_name(file).is_none())
        .map(|file| (file.get_name(), file))
        .collect();
    let files = iter_effective_files(pack, directory).filter(|file| is_layout_path(&file.key));
    let mut layouts = Vec::new();
    for definition in load_definitions(files, report) {
        let name = definition.file.get_name();
        let find_image = |layout: &SheetLayout| match &layout.image {
            Some(image) => (by_file_name.get(&*storage::normalise_name(image)).copied())
                .ok_or_else(|| Fault::from_unknown_name("image", image, by_file_name.keys())),
            None => by_name.get(name).copied().ok_or_else(|| {
                Fault::new("", format!("there is no image such as `{name}.png` for this layout"))
                    .hint("add one to this directory, or name another with `image`")
            }),
        };
        let animations = (split_animations(&definition, directory, report).into_iter())
            .map(|(name, layout)| LayoutAnimation { name, image: find_image(&layout), layout })
            .collect();
        layouts.push(LayoutFile { definition, animations });
    }
    layouts
}

/// Returns the layout of each animation in `definition`, with the top-level keys as defaults.
fn split_animations(
    definition: &Definition,
    directory: &str,
    report: &mut Report,
) -> Vec<(Option<String>, SheetLayout)> {
    let split = |mut defaults: toml::Table, errors: &mut Vec<KeyPathError>| {
        let layout: SheetLayout = deserialize_value(defaults.clone().into(), errors)?;
        if directory != MODEL_DIRECTORY && !layout.animations.is_empty() {
            let error = Fault::new("animations", "a texture has only one animation")
                .hint("select its frames with `cells`, `rows` or `columns` at the top of the file");
            errors.push(KeyPathError::new(&[], error));
        }
        if !errors.is_empty() {
            return None;
        }
        let animations = match defaults.remove("animations") {
            Some(Value::Table(animations)) if !animations.is_empty() => animations,
            _ => return Some(vec![(None, layout)]),
        };
        if animations.len() > MAX_SHEET_ANIMATIONS {
            let message = format!(
                "{} animations exceed the limit of {MAX_SHEET_ANIMATIONS}",
                animations.len()
            );
            errors.push(KeyPathError::new(&[], Fault::new("animations", message)));
            return None;
        }
        let merge = |(name, overrides): (String, Value)| {
            let (mut table, overrides) = (defaults.clone(), overrides.as_table()?);
            // An inherited `cells` would take precedence over these keys.
            if overrides.contains_key("rows") || overrides.contains_key("columns") {
                table.remove("cells");
            }
            table.extend(overrides.clone());
            Some((Some(name), table.try_into().ok()?))
        };
        animations.into_iter().map(merge).collect()
    };
    definition.deserialize_with(report, split).unwrap_or_default()
}

/// Returns `walk` for `guard.walk.4x8.png`, and `None` for a file that replaces a whole model.
pub(super) fn parse_animation_name(file: &PackFile) -> Option<&str> {
    let (stem, _extension) = file.key.rsplit_once('.')?;
    stem.split('.').nth(1).filter(|segment| parse_grid_size(segment).is_none())
}

/// Returns the sheets in `directory` in the order in which they override each other. Stops at the
/// first that exceeds `budget`.
pub(super) fn load_sheets<'a>(
    pack: &'a Pack,
    directory: &'a str,
    mut budget: Budget,
    report: &mut Report,
) -> Vec<(SheetTarget<'a>, SpriteSheet)> {
    let is_sprite = directory == MODEL_DIRECTORY;
    let layouts = load_layouts(pack, directory, report);
    // Grouped by image, so that each is decoded once.
    let mut cuts: BTreeMap<&str, (&PackFile, Vec<(&Definition, &LayoutAnimation)>)> =
        BTreeMap::new();
    let mut claimed_keys = BTreeSet::new();
    for LayoutFile { definition, animations } in &layouts {
        for animation in animations {
            match &animation.image {
                Ok(image) => {
                    cuts.entry(&image.key)
                        .or_insert((image, Vec::new()))
                        .1
                        .push((definition, animation));
                    if image.get_name() == definition.file.get_name() {
                        claimed_keys.insert(&image.key);
                    }
                }
                Err(error) => {
                    definition.report_errors([KeyPathError::new(&[], error.clone())], report)
                }
            }
        }
    }

    let (mut targets, mut resident) = (Vec::new(), ResidentSheets::new());
    let mut add_sheet = |target: SheetTarget<'a>, sheet: SpriteSheet| {
        let path = target.file.get_display_path();
        budget
            .consume(sheet.count_budget_pixels())
            .map_err(|error| Diagnostic::error(path, error))?;
        resident.insert_sheet(targets.len(), sheet);
        targets.push(target);
        Ok(())
    };
    let mut load_all = |report: &mut Report| {
        let images = iter_effective_files(pack, directory).filter(|file| is_image_path(&file.key));
        for file in images.filter(|file| !claimed_keys.contains(&file.key)) {
            let decoded = (file.read_bytes())
                .and_then(|bytes| SpriteSheet::decode_file(&file.get_display_path(), &bytes));
            let Some(mut sheet) = report.ok(decoded).map(SpriteSheet::without_source) else {
                continue;
            };
            if is_sprite {
                sheet.apply_sprite_colour_key();
            }
            let name = parse_animation_name(file).filter(|_| is_sprite);
            let (is_partial, animation) = (name.is_some(), name.unwrap_or("idle").into());
            add_sheet(
                SheetTarget { file, is_partial, animation, looped: None, span: None },
                sheet,
            )?;
        }
        for (file, animations) in cuts.values() {
            let decoded =
                file.read_bytes().and_then(|bytes| decode_frames(&file.get_display_path(), &bytes));
            // The loop above has reported the error of an image that is also used on its own.
            let Some(image) = (match claimed_keys.contains(&file.key) {
                true => report.ok(decoded),
                false => decoded.ok(),
            }) else {
                continue;
            };
            for (definition, LayoutAnimation { name, layout, .. }) in animations {
                match layout.cut_frames(&image, parse_path_grid(&file.key), is_sprite) {
                    Ok(sheet) => {
                        let target = SheetTarget {
                            file: definition.file,
                            is_partial: false,
                            animation: name.as_deref().unwrap_or("idle").into(),
                            looped: layout.looped,
                            span: layout.span.map(|span| *span),
                        };
                        add_sheet(target, sheet)?;
                    }
                    Err(error) => {
                        let keys =
                            name.as_ref().map_or(Vec::new(), |name| vec!["animations", name]);
                        definition.report_errors([KeyPathError::new(&keys, error)], report);
                    }
                }
            }
        }
        Ok(())
    };
    let result = load_all(report);
    report.ok(result);
    let mut sheets: Vec<_> = targets.into_iter().zip(resident.sheets.into_values()).collect();
    sheets.sort_by_key(|(SheetTarget { file, is_partial, .. }, _)| {
        (file.layer, *is_partial, is_layout_path(&file.key), &file.key)
    });
    sheets
}

impl Pack {
    /// Returns the keys of the layouts that refer to a missing image.
    pub(crate) fn list_orphaned_layouts(&self) -> Vec<String> {
        let layouts = [TEXTURE_DIRECTORY, MODEL_DIRECTORY]
            .map(|directory| load_layouts(self, directory, &mut Report::default()));
        (layouts.iter().flatten())
            .filter(|layout| layout.animations.iter().any(|animation| animation.image.is_err()))
            .map(|layout| layout.definition.file.key.clone())
            .collect()
    }
}
