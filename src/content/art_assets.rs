//! Loads a pack's textures, models and sounds from recipes and from the files that override them.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    Catalogue, Content, Figure, Pack, PackFile, SoundAsset, TextureAsset,
    catalogue::{Definition, load_definitions},
    limits::{
        MAX_RESIDENT_BAKED_PIXELS, MAX_RESIDENT_PIXELS, MODEL_PIXEL_BUDGET, TEXTURE_PIXEL_BUDGET,
    },
    resolution::{FrameDimensions, SharedMaxSide},
    sheet_layout::is_layout_path,
    sheet_loader::load_sheets,
    sound::is_sound_file,
    texture::TextureSource,
};
use crate::{
    art::{model::Model, palette::Palette, sound, texture},
    diagnostic::{Budget, Diagnostic, Report},
};

pub(super) const TEXTURE_DIRECTORY: &str = "assets/textures";
pub(super) const MODEL_DIRECTORY: &str = "assets/models";
pub(super) const SOUND_DIRECTORY: &str = "assets/sounds";

/// Returns `previous` if no file in `directory` has changed since it was loaded.
fn get_if_unchanged<'a>(
    previous: Option<&'a Content>,
    pack: &Pack,
    directory: &str,
) -> Option<&'a Content> {
    previous
        .filter(|old| old.pack.get_file_stamps().is_unchanged_at(pack.get_file_stamps(), directory))
}

pub(super) fn load_textures(
    pack: &Pack,
    palette: &Arc<Palette>,
    previous: Option<&Content>,
    report: &mut Report,
) -> Catalogue<TextureAsset> {
    if let Some(old) = get_if_unchanged(previous, pack, TEXTURE_DIRECTORY) {
        return old.textures.clone();
    }
    let mut textures = Catalogue::new("texture", pack.iter_files_in(TEXTURE_DIRECTORY));
    for index in 0..texture::PATTERN_COUNT {
        textures.insert(
            &format!("pattern_{index}"),
            TextureAsset::new(TextureSource::Pattern(index), palette, None),
        );
    }
    let mut recipe_art = RecipeArt::new(TEXTURE_PIXEL_BUDGET);
    for definition in load_recipes(pack, TEXTURE_DIRECTORY, report) {
        let file = definition.file;
        textures.insert_from_recipe(definition, previous.map(|old| &old.textures), |definition| {
            let recipe = definition
                .deserialize_validated(report, |candidate: &texture::Recipe| {
                    candidate.validate_parameters(palette)
                })?;
            let source = TextureSource::Recipe(Box::new(recipe), recipe_art.get_max_side(file));
            Some(TextureAsset::new(source, palette, None))
        });
        let frames = textures.get(file.get_name()).and_then(|asset| asset.get_recipe_dimensions());
        recipe_art.add_frames(file, frames, report);
    }
    for (target, sheet) in
        load_sheets(pack, TEXTURE_DIRECTORY, recipe_art.finish(MAX_RESIDENT_PIXELS), report)
    {
        let name = target.file.get_name();
        let old = textures.get(name).map(Arc::as_ref);
        textures.insert(name, TextureAsset::new(TextureSource::File(sheet), palette, old));
    }
    textures
}

pub(super) fn load_models(
    pack: &Pack,
    palette: &Arc<Palette>,
    previous: Option<&Content>,
    report: &mut Report,
) -> Catalogue<Figure> {
    if let Some(old) = get_if_unchanged(previous, pack, MODEL_DIRECTORY) {
        return old.models.clone();
    }
    let mut models = Catalogue::new("model", pack.iter_files_in(MODEL_DIRECTORY));
    let mut recipe_art = RecipeArt::new(MODEL_PIXEL_BUDGET);
    for definition in load_recipes(pack, MODEL_DIRECTORY, report) {
        let file = definition.file;
        models.insert_from_recipe(definition, previous.map(|old| &old.models), |definition| {
            let model = definition.deserialize_validated(report, |model: &Model| {
                model.validate_definition(palette)
            })?;
            Some(Figure::from_model(model, palette, &recipe_art.get_max_side(file)))
        });
        let frames =
            models.get(file.get_name()).into_iter().flat_map(|figure| figure.iter_dimensions());
        recipe_art.add_frames(file, frames, report);
    }
    let sheets =
        load_sheets(pack, MODEL_DIRECTORY, recipe_art.finish(MAX_RESIDENT_BAKED_PIXELS), report);
    for file_sheets in sheets.chunk_by(|a, b| std::ptr::eq(a.0.file, b.0.file)) {
        let first_target = &file_sheets[0].0;
        let name = first_target.file.get_name();
        let old = models.get(name).map(Arc::as_ref);
        let mut figure = old
            .filter(|_| first_target.is_partial)
            .cloned()
            .unwrap_or_else(|| Figure::new_empty(old));
        for (target, sheet) in file_sheets {
            figure.span = target.span.unwrap_or(figure.span);
            figure.insert_sheet(&target.animation, sheet.clone(), target.looped, old);
        }
        models.insert(name, figure);
    }
    models
}

pub(super) fn load_sounds(
    pack: &Pack,
    previous: Option<&Content>,
    report: &mut Report,
) -> Catalogue<SoundAsset> {
    if let Some(old) = get_if_unchanged(previous, pack, SOUND_DIRECTORY) {
        return old.sounds.clone();
    }
    let mut sounds = Catalogue::new("sound", pack.iter_files_in(SOUND_DIRECTORY));
    for definition in load_definitions(pack.iter_files_in(SOUND_DIRECTORY), report) {
        sounds.insert_from_recipe(definition, previous.map(|old| &old.sounds), |definition| {
            definition
                .deserialize_validated(report, sound::Recipe::validate_parameters)
                .map(|recipe| SoundAsset::from_recipe(recipe, &definition.table))
        });
    }
    for file in iter_effective_files(pack, SOUND_DIRECTORY).filter(|file| is_sound_file(&file.key))
    {
        let old = sounds.get(file.get_name()).map(Arc::as_ref);
        if let Some(sound) = report.ok(SoundAsset::from_file(file, old)) {
            sounds.insert(file.get_name(), sound);
        }
    }
    sounds
}

/// Iterates over the files in `directory` that no recipe in a higher layer overrides.
pub(super) fn iter_effective_files<'a>(
    pack: &'a Pack,
    directory: &'a str,
) -> impl Iterator<Item = &'a PackFile> {
    let recipes = pack.iter_files_in(directory).filter(|file| is_recipe(file));
    let recipe_layer: BTreeMap<&str, usize> =
        recipes.map(|file| (file.get_name(), file.layer)).collect();
    pack.iter_files_in(directory).filter(move |file| {
        recipe_layer.get(file.get_name()).is_none_or(|&recipe_layer| recipe_layer <= file.layer)
    })
}

fn is_recipe(file: &PackFile) -> bool {
    file.get_extension() == "toml" && !is_layout_path(&file.key)
}

/// Resolves the TOML definitions in `directory`, other than sheet layouts.
pub(super) fn load_recipes<'a>(
    pack: &'a Pack,
    directory: &'a str,
    report: &mut Report,
) -> Vec<Definition<'a>> {
    load_definitions(pack.iter_files_in(directory).filter(|file| is_recipe(file)), report)
}

/// Counts the frames that the recipes of one directory paint or bake.
struct RecipeArt {
    budget: Budget,
    frames: Vec<FrameDimensions>,
    max_side: SharedMaxSide,
}

impl RecipeArt {
    fn new(budget: Budget) -> Self {
        Self { budget, frames: Vec::new(), max_side: SharedMaxSide::default() }
    }

    /// Returns the resolution limit for the recipe in `file`. A built-in recipe has none.
    fn get_max_side(&self, file: &PackFile) -> SharedMaxSide {
        if file.layer == 0 { SharedMaxSide::default() } else { self.max_side.clone() }
    }

    /// Adds the frames of the recipe in `file`. A built-in recipe does not count against the limit.
    fn add_frames(
        &mut self,
        file: &PackFile,
        frames: impl IntoIterator<Item = FrameDimensions>,
        report: &mut Report,
    ) {
        for frames in frames.into_iter().filter(|_| file.layer > 0) {
            self.frames.push(frames);
            if !self.budget.is_exceeded() {
                let result = self.budget.consume(frames.count_budget_pixels());
                report
                    .ok(result.map_err(|error| Diagnostic::error(file.get_display_path(), error)));
            }
        }
    }

    /// Fits the recipes in `max_resident_pixels`, and returns what remains of the budget.
    fn finish(self, max_resident_pixels: u64) -> Budget {
        self.max_side.fit_frames(&self.frames, max_resident_pixels);
        self.budget
    }
}
