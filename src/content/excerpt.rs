//! Extracting the part of a pack that one level needs, for storing in a save or replay.
//!
//! TOML definitions are written anew with `extends` resolved, which also drops their comments.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
};

use toml::{Table, Value};

use super::{
    Content, Dependencies, Level, Mention, Pack, PackFile,
    art_assets::{
        MODEL_DIRECTORY, SOUND_DIRECTORY, TEXTURE_DIRECTORY, iter_effective_files, load_recipes,
    },
    image_codec::strip_metadata,
    loader::{ACTOR_DIRECTORY, WEAPON_DIRECTORY},
    preset::{PRESET_DIRECTORY, retain_dependencies},
    sheet_loader::load_layouts,
    sound::{is_sound_file, strip_sound_tags},
    sprite_sheet::is_image_path,
};
use crate::{diagnostic::Report, storage::normalise_name};

const PALETTE_KEY: &str = "assets/palette.toml";
const LEGEND_KEY: &str = "assets/legend.toml";
const RULES_KEY: &str = "assets/rules.toml";
pub(crate) const CAMPAIGN_KEY: &str = "assets/campaign.toml";

/// How much of a pack an excerpt holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ExcerptScope {
    /// The definitions that the level refers to.
    #[default]
    Level,
    /// Every definition, since a plugin may name any of them in code.
    Definitions,
    /// Levels and campaign too, since the pack exists only inside a version 1 save.
    Campaign,
}

/// One file of an excerpt.
pub(crate) struct ExcerptFile<'a> {
    pub key: String,
    pub layer: usize,
    pub bytes: ExcerptBytes<'a>,
}

/// The contents of an [`ExcerptFile`], without metadata.
pub(crate) enum ExcerptBytes<'a> {
    Loaded(Cow<'a, [u8]>),
    /// A streamed sound file, which is read only if it is stored.
    Deferred(&'a PackFile),
}

impl ExcerptBytes<'_> {
    /// Returns the size in bytes. That of a deferred file includes its tags.
    pub fn get_size(&self) -> usize {
        match self {
            Self::Loaded(bytes) => bytes.len(),
            Self::Deferred(file) => file.get_streamed_size().unwrap_or_default() as usize,
        }
    }

    /// Returns the contents, or `None` if a deferred file cannot be read.
    pub fn read_contents(self) -> Option<Vec<u8>> {
        match self {
            Self::Loaded(bytes) => Some(bytes.into_owned()),
            Self::Deferred(file) => read_without_metadata(file).map(Cow::into_owned),
        }
    }
}

fn read_without_metadata(file: &PackFile) -> Option<Cow<'_, [u8]>> {
    let bytes = file.read_bytes().ok()?;
    let stripped = match &file.key {
        key if is_image_path(key) => strip_metadata(key, &bytes),
        key if is_sound_file(key) => strip_sound_tags(&bytes),
        _ => None,
    };
    Some(stripped.map_or(bytes, Cow::Owned))
}

impl<'a> ExcerptFile<'a> {
    /// Returns `table` as a TOML file. Inline tables keep the key order, which state hashes and
    /// recipes depend on.
    pub fn from_table(key: String, table: &Table) -> Self {
        let format_line =
            |(key, value): (&String, &Value)| format!("{} = {value}\n", Value::from(&**key));
        let text: String = table.iter().map(format_line).collect();
        Self { key, layer: 1, bytes: ExcerptBytes::Loaded(text.into_bytes().into()) }
    }

    fn from_pack_file(file: &'a PackFile) -> Option<Self> {
        let bytes = match file.get_streamed_size() {
            Some(_) => ExcerptBytes::Deferred(file),
            None => ExcerptBytes::Loaded(read_without_metadata(file)?),
        };
        Some(Self { key: file.key.clone(), layer: file.layer, bytes })
    }
}

/// Returns whether the file `key` affects the simulation. An excerpt holds such files even if they
/// are built in, so that a later release's balance cannot change a stored game.
pub(crate) fn is_gameplay_file(key: &str) -> bool {
    [LEGEND_KEY, RULES_KEY].contains(&key)
        || matches!(
            key.rsplit_once('/'),
            Some((ACTOR_DIRECTORY | WEAPON_DIRECTORY | PRESET_DIRECTORY, _))
        )
}

/// Returns the weapon that the file `key` of an excerpt defines.
pub(crate) fn parse_weapon_key(key: &str) -> Option<&str> {
    key.strip_prefix(WEAPON_DIRECTORY)?.strip_prefix('/')?.strip_suffix(".toml")
}

/// Returns a recipe to use in place of the missing image or sound file `key`.
pub(crate) fn get_placeholder_recipe(key: &str) -> Option<&'static str> {
    match key.rsplit_once('/')?.0 {
        TEXTURE_DIRECTORY => Some("extends = 'missing'"),
        MODEL_DIRECTORY => Some("extends = 'crate'"),
        SOUND_DIRECTORY => Some("extends = 'menu_move'\nvolume = 0"),
        _ => None,
    }
}

impl Content {
    /// Returns the files that `level` needs when the player holds `weapons`, lowest layer first.
    /// Art that is the same as the built-in art is left out.
    pub(crate) fn build_excerpt<'a>(
        &self,
        level: &Level,
        weapons: impl IntoIterator<Item = &'a str>,
    ) -> Vec<ExcerptFile<'_>> {
        let mut dependencies = Dependencies::from_level(level, self);
        dependencies.add_mentions(weapons.into_iter().map(Mention::Weapon), self);
        let is_whole = self.pack.excerpt_scope > ExcerptScope::Level;
        let legend = if is_whole { &self.legend } else { &dependencies.legend };
        let legend = Table::try_from(legend).expect("a legend is a TOML table");
        let mut files = vec![ExcerptFile::from_table(LEGEND_KEY.into(), &legend)];

        for (directory, names) in
            [(ACTOR_DIRECTORY, &dependencies.actors), (WEAPON_DIRECTORY, &dependencies.weapons)]
        {
            let tables = resolve_definitions(&self.pack, directory);
            let needed = tables.filter(|(name, _)| is_whole || names.contains(*name));
            files
                .extend(needed.map(|(name, table)| build_definition_file(directory, name, &table)));
        }
        let preset_name = level.draft.preset.as_deref().map(normalise_name);
        for (name, mut table) in resolve_definitions(&self.pack, PRESET_DIRECTORY) {
            if !is_whole {
                retain_dependencies(&mut table, &dependencies);
            }
            if is_whole || preset_name.as_deref() == Some(name) {
                files.push(build_definition_file(PRESET_DIRECTORY, name, &table));
            }
        }
        let built_in = Pack::load_built_in();
        let has_palette = self.pack.is_customised(PALETTE_KEY, &built_in);
        let has_campaign = self.pack.excerpt_scope == ExcerptScope::Campaign;
        for (name, table) in resolve_definitions(&self.pack, "assets") {
            if name == "rules"
                || name == "palette" && has_palette
                || name == "campaign" && has_campaign
            {
                files.push(build_definition_file("assets", name, &table));
            }
        }

        let Dependencies { textures, models, sounds, .. } = &dependencies;
        for (directory, names) in
            [(TEXTURE_DIRECTORY, textures), (MODEL_DIRECTORY, models), (SOUND_DIRECTORY, sounds)]
        {
            let is_needed = |name: &str| is_whole || names.contains(name);
            if self.pack.is_customised(directory, &built_in) {
                files.extend(self.list_custom_recipes(
                    directory,
                    &built_in,
                    has_palette,
                    is_needed,
                ));
                let mut layout_images = BTreeSet::new();
                for layout in load_layouts(&self.pack, directory, &mut Report::default()) {
                    let (file, table) = (layout.definition.file, &layout.definition.table);
                    if is_needed(file.get_name()) {
                        files.push(ExcerptFile {
                            layer: file.layer,
                            ..ExcerptFile::from_table(file.key.clone(), table)
                        });
                        let images =
                            layout.animations.into_iter().flat_map(|animation| animation.image);
                        layout_images.extend(images.map(|image| &image.key));
                    }
                }
                let media = iter_effective_files(&self.pack, directory)
                    .filter(|file| is_needed(file.get_name()) || layout_images.contains(&file.key))
                    .filter(|file| file.layer > 0)
                    .filter(|file| match directory {
                        SOUND_DIRECTORY => is_sound_file(&file.key),
                        _ => is_image_path(&file.key),
                    });
                files.extend(media.filter_map(ExcerptFile::from_pack_file));
            }
        }
        let is_level =
            |file: &&PackFile| has_campaign && file.layer > 0 && file.key.starts_with("levels/");
        files.extend(
            self.pack.get_files().iter().filter(is_level).filter_map(ExcerptFile::from_pack_file),
        );
        files.sort_by_key(|file| file.layer);
        files
    }

    /// Returns the needed recipes in `directory` that differ from those in `built_in`.
    fn list_custom_recipes(
        &self,
        directory: &str,
        built_in: &Pack,
        has_palette: bool,
        is_needed: impl Fn(&str) -> bool,
    ) -> Vec<ExcerptFile<'static>> {
        let originals: BTreeMap<_, _> = resolve_definitions(built_in, directory).collect();
        let recipes: Vec<_> = resolve_definitions(&self.pack, directory)
            .filter(|(name, table)| originals.get(name) != Some(table))
            .collect();
        // Built-in recipes extend each other and use the palette, so one replacement may be valid
        // only together with the others.
        let replaced: BTreeSet<&str> = recipes
            .iter()
            .map(|(name, _)| *name)
            .filter(|name| originals.contains_key(name))
            .collect();
        let needs_replaced = has_palette || replaced.iter().any(|name| is_needed(name));
        (recipes.iter())
            .filter(|(name, _)| is_needed(name) || needs_replaced && replaced.contains(name))
            .map(|(name, table)| build_definition_file(directory, name, table))
            .collect()
    }
}

fn build_definition_file(directory: &str, name: &str, table: &Table) -> ExcerptFile<'static> {
    ExcerptFile::from_table(format!("{directory}/{name}.toml"), table)
}

/// Returns each definition in `directory` by name, with `extends` resolved.
fn resolve_definitions<'a>(
    pack: &'a Pack,
    directory: &'a str,
) -> impl Iterator<Item = (&'a str, Table)> {
    // Any error was reported when the pack was loaded.
    let resolved = load_recipes(pack, directory, &mut Report::default());
    resolved.into_iter().map(|definition| (definition.file.get_name(), definition.table))
}
