//! Loads and cross-validates all definitions of a pack.

use std::{borrow::Cow, collections::BTreeSet, sync::Arc};

use serde::de::DeserializeOwned;

use super::{
    Actor, Campaign, Catalogue, ComponentRegistry, Figure, Legend, Mention, Pack, PackFile,
    PackInfo, Parts, Rules, SoundAsset, TextureAsset, Weapon, art_assets,
    campaign::Story,
    catalogue::{Definition, load_definitions},
    document::{KeyPathError, deserialize_value},
    file_names,
    level::{ProjectLevels, is_level_file},
    limits::{MAX_PRESETS, MAX_REPORTED_ERRORS},
    preset::{AppliedPreset, PRESET_DIRECTORY, Preset, SourceTables},
    unused_files,
};
use crate::{
    art::palette::Palette,
    diagnostic::{Diagnostic, Fault, Report},
    storage,
};

pub(super) const ACTOR_DIRECTORY: &str = "assets/actors";
pub(super) const WEAPON_DIRECTORY: &str = "assets/weapons";

/// The validated definitions of one pack. Images and sounds are generated lazily.
///
/// The content of a running level has the level's preset applied.
#[derive(Clone)]
pub struct Content {
    /// The source files.
    pub pack: Pack,
    /// Registry of the components that data files may use.
    pub vocabulary: ComponentRegistry,
    /// Global gameplay parameters.
    pub rules: Rules,
    /// The order of the levels.
    pub campaign: Campaign,
    /// The symbols that every map may use.
    pub legend: Legend,
    /// Actors by name.
    pub actors: Catalogue<Actor>,
    /// Weapons by name.
    pub weapons: Catalogue<Weapon>,
    /// Textures by name.
    pub textures: Catalogue<TextureAsset>,
    /// Models by name.
    pub models: Catalogue<Figure>,
    /// Sounds by name.
    pub sounds: Catalogue<SoundAsset>,
    pub(crate) story: Story,
    pub(super) project_levels: ProjectLevels,
    pub(super) presets: Catalogue<Preset>,
    pub(super) applied_preset: Option<AppliedPreset>,
}

impl Content {
    /// Loads every definition in `pack` and reports all errors. Invalid definitions are omitted.
    pub(crate) fn load_pack(
        pack: &Pack,
        registry: &ComponentRegistry,
        report: &mut Report,
    ) -> Self {
        Self::load_with_cache(pack, registry, None, report)
    }

    /// Loads a newer version of the pack, reusing the images and sounds whose files are unchanged.
    /// `self` must have loaded without errors.
    pub(crate) fn reload_pack(&self, pack: &Pack, report: &mut Report) -> Self {
        Self::load_with_cache(pack, &self.vocabulary, Some(self), report)
    }

    fn load_with_cache(
        pack: &Pack,
        registry: &ComponentRegistry,
        previous: Option<&Self>,
        report: &mut Report,
    ) -> Self {
        unused_files::report_unused_files(pack, report);
        let top_level_definitions = load_definitions(pack.iter_files_in("assets"), report);
        let palette: Arc<Palette> =
            Arc::new(load_top_level_definition(&top_level_definitions, "palette", report));
        let previous = previous.filter(|old| {
            old.pack
                .get_file_stamps()
                .is_unchanged_at(pack.get_file_stamps(), "assets/palette.toml")
        });
        let (mut art_report, mut model_report) = (Report::default(), Report::default());
        let ((textures, sounds), models) = rayon::join(
            || {
                let textures = art_assets::load_textures(pack, &palette, previous, &mut art_report);
                (textures, art_assets::load_sounds(pack, previous, &mut art_report))
            },
            || art_assets::load_models(pack, &palette, previous, &mut model_report),
        );
        report.0.extend(art_report.0.into_iter().chain(model_report.0));
        let mut content = Self {
            pack: pack.clone(),
            vocabulary: registry.clone(),
            rules: load_top_level_definition(&top_level_definitions, "rules", report),
            campaign: Campaign::default(),
            story: Story::default(),
            legend: load_top_level_definition(&top_level_definitions, "legend", report),
            actors: Catalogue::new("actor", pack.iter_files_in(ACTOR_DIRECTORY)),
            weapons: Catalogue::new("weapon", pack.iter_files_in(WEAPON_DIRECTORY)),
            textures,
            models,
            sounds,
            project_levels: ProjectLevels::new(),
            presets: Catalogue::new("preset", pack.iter_files_in(PRESET_DIRECTORY)),
            applied_preset: None,
        };
        content.load_project_levels();
        for directory in pack.get_directories() {
            PackInfo::read_from_pack(directory, report);
        }
        let weapons = load_definitions(pack.iter_files_in(WEAPON_DIRECTORY), report);
        content.load_actors_and_weapons(pack, &weapons, report);
        content.load_presets(pack, &top_level_definitions, &weapons, report);
        file_names::report_duplicate_names(&content, report);
        file_names::report_unknown_animations(&content, report);
        for file in
            top_level_definitions.iter().filter(|definition| definition.file.get_name() == "legend")
        {
            let symbols = content.legend.iter();
            let errors = symbols
                .flat_map(|(&symbol, entry)| entry.validate_default_symbol(symbol, &content));
            file.report_errors(errors, report);
        }
        for file in top_level_definitions
            .iter()
            .filter(|definition| definition.file.get_name() == "campaign")
        {
            file.deserialize_with(report, |table, errors| {
                let campaign_file = deserialize_value(table.into(), errors)?;
                let is_complete = errors.is_empty();
                // A skipped key would cause further errors, such as a missing `levels`.
                errors.extend(
                    content
                        .load_campaign(campaign_file)
                        .into_iter()
                        .filter(|error| is_complete || !error.keys.is_empty()),
                );
                Some(())
            });
        }
        content
    }

    fn load_presets(
        &mut self,
        pack: &Pack,
        top_level_definitions: &[Definition],
        weapons: &[Definition],
        report: &mut Report,
    ) {
        let rules = top_level_definitions.iter().find(|it| it.file.get_name() == "rules");
        let sources = SourceTables {
            rules: rules.map(|rules| rules.table.clone()).unwrap_or_default(),
            weapons: weapons
                .iter()
                .map(|it| (it.file.get_name(), Cow::Borrowed(&it.table)))
                .collect(),
        };
        let presets = load_definitions(pack.iter_files_in(PRESET_DIRECTORY), report);
        if let Some(excess) = presets.get(MAX_PRESETS) {
            let message = format!("the number of presets exceeds the limit of {MAX_PRESETS}");
            return report.push(Diagnostic::error(excess.file.get_display_path(), message));
        }
        // A preset would repeat the errors of the definitions that it changes.
        let (is_base_valid, mut preset_report) =
            (report.errors().next().is_none(), Report::default());
        presets.iter().for_each(|preset| self.load_preset(preset, &sources, &mut preset_report));
        report.0.extend(preset_report.0.into_iter().filter(|_| is_base_valid));
    }

    /// Loads actors and weapons before validating either, because they refer to each other.
    fn load_actors_and_weapons(
        &mut self,
        pack: &Pack,
        weapons: &[Definition],
        report: &mut Report,
    ) {
        let actors = load_definitions(pack.iter_files_in(ACTOR_DIRECTORY), report);
        for definition in &actors {
            let name = definition.file.get_name();
            let actor = definition.deserialize_with(report, |table, errors| {
                Some(Actor::from_name(name).with_overrides(&Parts(table), &self.vocabulary, errors))
            });
            self.actors.insert(name, actor.unwrap_or_default());
        }
        for definition in weapons {
            if let Some(weapon) = definition.deserialize_validated(report, |_: &Weapon| Ok(())) {
                self.weapons.insert(definition.file.get_name(), weapon);
            }
        }
        for definition in &actors {
            let actor = self.actors.get(definition.file.get_name());
            definition.report_errors(
                actor.into_iter().flat_map(|actor| actor.validate_references(self)),
                report,
            );
        }
        for definition in weapons {
            let weapon = self.weapons.get(definition.file.get_name());
            definition.report_errors(
                self.find_unresolved_references(
                    weapon.iter().flat_map(|weapon| weapon.collect_references()),
                ),
                report,
            );
        }
    }

    /// Returns the names of the pack's levels.
    pub fn level_names(&self) -> BTreeSet<&str> {
        let mut names: BTreeSet<_> = self.iter_level_files().map(PackFile::get_name).collect();
        for (project, levels) in self.project_levels.iter().filter(|(_, it)| it.len() > 1) {
            names.remove(project.as_str());
            names.extend(levels.iter().map(String::as_str));
        }
        names
    }

    /// Returns the highest-layer level file named `name`.
    pub(crate) fn find_level_file(&self, name: &str) -> Option<&PackFile> {
        let name = storage::normalise_name(name);
        let (name, _) = self.split_level_name(&name);
        self.iter_level_files().filter(|file| file.get_name() == name).last()
    }

    /// Iterates over the pack's level files, lowest layer first.
    pub(crate) fn iter_level_files(&self) -> impl Iterator<Item = &PackFile> {
        self.pack.iter_files_in("levels").filter(|file| is_level_file(file.key.as_ref()))
    }

    /// Deserializes `parts` into components that can be inserted into an entity.
    pub(crate) fn build_actor(&self, parts: &Parts) -> Actor {
        // Errors were already reported when the containing definition was loaded.
        Actor::default().with_overrides(parts, &self.vocabulary, &mut Vec::new())
    }

    /// Returns an error for each of `references` that names an undefined item.
    pub(super) fn find_unresolved_references<'a>(
        &self,
        references: impl IntoIterator<Item = Mention<'a>>,
    ) -> Vec<KeyPathError> {
        let mut errors = Vec::new();
        for reference in references {
            if errors.len() >= MAX_REPORTED_ERRORS {
                break;
            }
            let error = match reference {
                Mention::Actor(name) => self.actors.require(name).err(),
                Mention::Weapon(name) => self.weapons.require(name).err(),
                Mention::Model(name) => self.models.require(name).err(),
                Mention::Sound(name) => self.sounds.require(name).err(),
                Mention::Texture(name) => self.textures.require(name).err(),
                // A save holds no other level, so only the checker validates these.
                Mention::Level(_) => None,
                Mention::Ammo(name) => (!self.rules.ammo.contains_key(name))
                    .then(|| Fault::from_unknown_name("ammunition", name, self.rules.ammo.keys())),
                Mention::Parts(parts) => {
                    let mut nested_errors = Vec::new();
                    let nested = Actor::default().with_overrides(
                        parts,
                        &self.vocabulary,
                        &mut nested_errors,
                    );
                    // The parent key is unknown here, so drop the key path and locate each error by
                    // name.
                    let component_errors =
                        nested_errors.into_iter().chain(nested.validate_references(self));
                    errors.extend(
                        component_errors.map(|key_error| KeyPathError::new(&[], key_error.error)),
                    );
                    None
                }
            };
            errors.extend(error.map(|error| KeyPathError::new(&[], error)));
        }
        errors
    }
}

/// Deserializes `assets/{name}.toml`, falling back to `T::default()`.
fn load_top_level_definition<T: DeserializeOwned + Default>(
    files: &[Definition],
    name: &str,
    report: &mut Report,
) -> T {
    let file = files.iter().find(|definition| definition.file.get_name() == name);
    file.and_then(|file| {
        file.deserialize_with(report, |table, errors| deserialize_value(table.into(), errors))
    })
    .unwrap_or_default()
}
