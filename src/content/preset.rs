//! Presets: named changes to the rules, weapons and actors, which a level selects with `preset`.

use std::{borrow::Cow, collections::BTreeMap, sync::Arc};

use serde::Deserialize;
use toml::Table;

use super::{
    Actor, Content, Dependencies, Difficulty, Level, Parts, Rules, Weapon,
    catalogue::Definition,
    document::{KeyPathError, deserialize_value, merge_tables},
};
use crate::{
    diagnostic::{Fault, Report},
    storage::normalise_name,
};

pub(super) const PRESET_DIRECTORY: &str = "assets/presets";

/// The schema of a preset's file.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct PresetFile {
    rules: Table,
    weapons: BTreeMap<String, Table>,
    actors: BTreeMap<String, Parts>,
    easy: Section,
    normal: Section,
    hard: Section,
}

/// The overrides for all difficulties, or for one.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Section {
    rules: Table,
    weapons: BTreeMap<String, Table>,
    actors: BTreeMap<String, Parts>,
}

/// The TOML of the rules and weapons, into which a preset's overrides are merged.
#[derive(Clone)]
pub(super) struct SourceTables<'a> {
    pub rules: Table,
    pub weapons: BTreeMap<&'a str, Cow<'a, Table>>,
}

/// The definitions that replace those of the pack.
#[derive(Clone, Debug, Default)]
struct Replacements {
    rules: Rules,
    weapons: BTreeMap<String, Arc<Weapon>>,
    actors: BTreeMap<String, Arc<Actor>>,
}

/// A validated preset.
#[derive(Debug, Default)]
pub(super) struct Preset {
    shared: Arc<Replacements>,
    /// Each entry includes the definitions of `shared` that it does not override.
    by_difficulty: [Arc<Replacements>; 3],
}

/// Identifies the preset that a [`Content`] has applied, and the content without it.
#[derive(Clone)]
pub(super) struct AppliedPreset {
    base: Arc<Content>,
    replacements: Arc<Replacements>,
}

impl Preset {
    /// Returns the actor `name` on `difficulty`, if this preset changes it.
    pub fn find_actor(&self, name: &str, difficulty: Difficulty) -> Option<&Arc<Actor>> {
        self.by_difficulty[difficulty as usize].actors.get(&*normalise_name(name))
    }

    /// Iterates over the changed versions of the actor `name`.
    pub fn iter_actor_versions(&self, name: &str) -> impl Iterator<Item = &Arc<Actor>> {
        let name = normalise_name(name).into_owned();
        self.iter_replacements().filter_map(move |it| it.actors.get(&name))
    }

    /// Iterates over the changed versions of the weapon `name`.
    pub fn iter_weapon_versions(&self, name: &str) -> impl Iterator<Item = &Arc<Weapon>> {
        let name = normalise_name(name).into_owned();
        self.iter_replacements().filter_map(move |it| it.weapons.get(&name))
    }

    fn iter_replacements(&self) -> impl Iterator<Item = &Arc<Replacements>> {
        self.by_difficulty.iter().chain([&self.shared])
    }
}

/// Removes from the preset `table` the actors and weapons that are not in `dependencies`.
pub(super) fn retain_dependencies(table: &mut Table, dependencies: &Dependencies) {
    for (key, value) in table.iter_mut() {
        let Some(child_table) = value.as_table_mut() else { continue };
        let names = match key.as_str() {
            "actors" => &dependencies.actors,
            "weapons" => &dependencies.weapons,
            "rules" => continue,
            _ => {
                retain_dependencies(child_table, dependencies);
                continue;
            }
        };
        child_table.retain(|name, _| names.contains(&*normalise_name(name)));
    }
}

impl Content {
    /// Validates the preset `definition` against the loaded actors and weapons, and adds it.
    pub(super) fn load_preset(
        &mut self,
        definition: &Definition,
        sources: &SourceTables,
        report: &mut Report,
    ) {
        // A pack that replaces the rules and most definitions may be incompatible with a built-in
        // preset. That is an error only in a level that names the preset.
        let mut built_in_report = Report::default();
        let report = if definition.file.layer == 0 { &mut built_in_report } else { report };
        let preset = definition.deserialize_with(report, |table, errors| {
            let PresetFile { rules, weapons, actors, easy, normal, hard } =
                deserialize_value(table.into(), errors)?;
            let (mut sources, initial_error_count) = (sources.clone(), errors.len());
            let base = Replacements { rules: self.rules.clone(), ..Replacements::default() };
            let shared =
                self.apply_section(Section { rules, weapons, actors }, base, &mut sources, errors);
            // Each difficulty would repeat the errors of the shared section.
            let is_shared_valid = errors.len() == initial_error_count;
            let mut sections = [easy, normal, hard];
            let by_difficulty = Difficulty::ALL.map(|difficulty| {
                let mut section = std::mem::take(&mut sections[difficulty as usize]);
                let mut section_errors = Vec::new();
                if section.actors.remove("player").is_some() {
                    let error = Fault::new("player", "the `player` cannot differ by difficulty")
                        .hint("move it to `[actors.player]`, or change the difficulty's `rules`");
                    section_errors.push(KeyPathError::new(&["actors", "player"], error));
                }
                let (base, mut sources) = (shared.clone(), sources.clone());
                let result = self.apply_section(section, base, &mut sources, &mut section_errors);
                let section_errors = section_errors.into_iter().filter(|_| is_shared_valid);
                errors.extend(section_errors.map(|it| it.with_key_prefix(&[difficulty.name()])));
                Arc::new(result)
            });
            Some(Preset { shared: Arc::new(shared), by_difficulty })
        });
        if let Some(preset) = preset.filter(|_| built_in_report.errors().next().is_none()) {
            self.presets.insert(definition.file.get_name(), preset);
        }
    }

    /// Returns `result` with the overrides of `section`, which are also merged into `sources`.
    fn apply_section(
        &mut self,
        section: Section,
        mut result: Replacements,
        sources: &mut SourceTables,
        errors: &mut Vec<KeyPathError>,
    ) -> Replacements {
        let mut add_errors = |keys: &[&str], new_errors: Vec<KeyPathError>| {
            errors.extend(new_errors.into_iter().map(|error| error.with_key_prefix(keys)));
        };
        if !section.rules.is_empty() {
            merge_tables(&mut sources.rules, section.rules);
            let mut rule_errors = Vec::new();
            let rules = deserialize_value(sources.rules.clone().into(), &mut rule_errors);
            result.rules = rules.unwrap_or(result.rules);
            add_errors(&["rules"], rule_errors);
        }
        // References are validated against the preset's kinds of ammunition.
        std::mem::swap(&mut self.rules, &mut result.rules);
        for (key, overrides) in section.weapons {
            let (name, mut weapon_errors) = (normalise_name(&key), Vec::new());
            match (self.weapons.require(&name), sources.weapons.get_mut(&*name)) {
                (Ok(_), Some(table)) => {
                    merge_tables(table.to_mut(), overrides);
                    let value = Table::clone(table).into();
                    if let Some(weapon) = deserialize_value::<Weapon>(value, &mut weapon_errors) {
                        let references = weapon.collect_references();
                        weapon_errors.extend(self.find_unresolved_references(references));
                        result.weapons.insert(name.into(), Arc::new(weapon));
                    }
                }
                (found, _) => {
                    weapon_errors.extend(found.err().map(|it| KeyPathError::new(&[], it)))
                }
            }
            add_errors(&["weapons", &key], weapon_errors);
        }
        for (key, overrides) in section.actors {
            let (name, mut actor_errors) = (normalise_name(&key), Vec::new());
            match result.actors.get(&*name).map_or_else(|| self.actors.require(&name), Ok) {
                Ok(base) => {
                    let actor =
                        base.with_overrides(&overrides, &self.vocabulary, &mut actor_errors);
                    actor_errors.extend(actor.validate_references(self));
                    result.actors.insert(name.into(), Arc::new(actor));
                }
                Err(error) => actor_errors.push(KeyPathError::new(&[], error)),
            }
            add_errors(&["actors", &key], actor_errors);
        }
        std::mem::swap(&mut self.rules, &mut result.rules);
        result
    }

    /// Returns the definitions as the pack has them, without any preset.
    pub(super) fn without_preset(&self) -> &Self {
        self.applied_preset.as_ref().map_or(self, |applied| &applied.base)
    }

    /// Returns the definitions under the preset `name`, on `difficulty` or else with only the
    /// changes that all difficulties share.
    pub(crate) fn with_preset(
        &self,
        name: Option<&str>,
        difficulty: Option<Difficulty>,
    ) -> Cow<'_, Self> {
        let base = self.without_preset();
        match self.find_replacements(name, difficulty) {
            Some(replacements) => Cow::Owned(base.with_replacements(replacements)),
            None => Cow::Borrowed(base),
        }
    }

    /// Returns the definitions with which `level` is played on `difficulty`. It returns `self` if
    /// that already has them.
    pub(crate) fn resolve_for_level(
        self: &Arc<Self>,
        level: &Level,
        difficulty: Difficulty,
    ) -> Arc<Self> {
        let applied = self.applied_preset.as_ref();
        let base = applied.map_or(self, |applied| &applied.base);
        match self.find_replacements(level.draft.preset.as_deref(), Some(difficulty)) {
            None => base.clone(),
            Some(it) if applied.is_some_and(|old| Arc::ptr_eq(&old.replacements, it)) => {
                self.clone()
            }
            Some(replacements) => {
                let mut content = base.with_replacements(replacements);
                let (base, replacements) = (base.clone(), replacements.clone());
                content.applied_preset = Some(AppliedPreset { base, replacements });
                Arc::new(content)
            }
        }
    }

    fn find_replacements(
        &self,
        name: Option<&str>,
        difficulty: Option<Difficulty>,
    ) -> Option<&Arc<Replacements>> {
        let preset = self.presets.get(name?)?;
        Some(difficulty.map_or(&preset.shared, |it| &preset.by_difficulty[it as usize]))
    }

    fn with_replacements(&self, replacements: &Replacements) -> Self {
        let mut content = Self { rules: replacements.rules.clone(), ..self.clone() };
        content.actors.replace_entries(&replacements.actors);
        content.weapons.replace_entries(&replacements.weapons);
        content
    }
}
