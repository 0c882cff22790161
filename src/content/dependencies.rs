//! Finding the definitions that a level refers to, directly or through other definitions.

use std::{collections::BTreeSet, sync::Arc};

use super::{Actor, Content, Legend, Level, Mention, Paint, StoryPage, preset::Preset};
use crate::storage::normalise_name;

/// The models that the rules name in code.
pub(crate) const RULE_MODELS: [&str; 4] = ["spark", "dust", "glint", "explosion"];
/// The sounds that the rules, the session and the menus name in code.
const CODE_SOUNDS: [&str; 23] = [
    "door_close",
    "door_locked",
    "door_open",
    "dry_fire",
    "exit",
    "explosion",
    "footstep",
    "land",
    "lift",
    "hit_wall",
    "menu_back",
    "menu_move",
    "menu_select",
    "push_wall",
    "reload",
    "rewind",
    "save",
    "secret",
    "switch_weapon",
    "switch",
    "tally",
    "teleport",
    "wind_up",
];

/// Names of definitions, closed under reference: whatever one of them mentions is included.
#[derive(Default)]
pub(crate) struct Dependencies {
    pub actors: BTreeSet<String>,
    pub weapons: BTreeSet<String>,
    pub models: BTreeSet<String>,
    pub sounds: BTreeSet<String>,
    pub textures: BTreeSet<String>,
    /// The levels that exits name. Their own dependencies are not included.
    pub levels: BTreeSet<String>,
    /// The default symbols that are used.
    pub legend: Legend,
    /// The level's preset, whose versions of the definitions are followed too.
    preset: Option<Arc<Preset>>,
}

impl Dependencies {
    /// Returns everything that loading and playing `level` can look up in `content`.
    pub fn from_level(level: &Level, content: &Content) -> Self {
        let draft = &level.draft;
        let symbols: BTreeSet<char> = draft.map.chars().collect();
        let mut legend = content.legend.clone();
        legend.retain(|symbol, _| symbols.contains(symbol) && !draft.legend.contains_key(symbol));
        let entries = || legend.values().chain(draft.legend.values());

        let mut mentions = vec![Mention::Actor("player"), Mention::Parts(&draft.player)];
        mentions.extend(RULE_MODELS.map(Mention::Model));
        mentions.extend(CODE_SOUNDS.map(Mention::Sound));
        mentions.extend(draft.music.as_deref().map(Mention::Sound));
        mentions.extend(draft.weapons.iter().flatten().map(|name| Mention::Weapon(name)));
        mentions.extend(entries().filter_map(|entry| entry.actor.as_deref().map(Mention::Actor)));
        mentions.extend(draft.actors.iter().map(|placement| Mention::Actor(&placement.actor)));
        mentions.extend(level.script.iter_references());
        let pages = draft.before.iter().chain(&draft.after);
        mentions.extend(pages.filter_map(StoryPage::get_picture_reference));
        mentions.extend(level.player.mentions());
        mentions.extend(level.spawns.iter().flat_map(|spawn| spawn.actor.mentions()));
        let preset = draft.preset.as_ref().and_then(|name| content.presets.get(name)).cloned();
        let mut dependencies = Self { preset, ..Self::default() };
        dependencies.add_mentions(mentions, content);

        let area_paints = draft
            .areas
            .iter()
            .flat_map(|area| [&area.floor, &area.ceiling, &area.side])
            .flatten()
            .chain(&draft.side);
        let paints = (entries().flat_map(|entry| entry.iter_paints()).map(|(_, paint)| paint))
            .chain([&draft.floor, &draft.ceiling, &draft.sky])
            .chain(area_paints)
            .chain(level.list_paints());
        dependencies.textures.extend(paints.filter_map(|paint| match paint {
            Paint::Texture(name) => Some(normalise_name(name).into()),
            _ => None,
        }));
        Self { legend, ..dependencies }
    }

    /// Adds `mentions`, and transitively what their definitions in `content` mention.
    pub fn add_mentions<'a>(
        &mut self,
        mentions: impl IntoIterator<Item = Mention<'a>>,
        content: &Content,
    ) {
        // A work list rather than recursion, since a chain of drops may be 10,000 actors long.
        let (content, mut pending_actors) = (content.without_preset(), Vec::new());
        for mention in mentions {
            self.add_mention(mention, content, &mut pending_actors);
            while let Some(actor) = pending_actors.pop() {
                for mention in actor.mentions() {
                    self.add_mention(mention, content, &mut pending_actors);
                }
            }
        }
    }

    fn add_mention(
        &mut self,
        mention: Mention,
        content: &Content,
        pending_actors: &mut Vec<Actor>,
    ) {
        let insert_name =
            |names: &mut BTreeSet<String>, name: &str| names.insert(normalise_name(name).into());
        match mention {
            Mention::Model(name) => _ = insert_name(&mut self.models, name),
            Mention::Sound(name) => _ = insert_name(&mut self.sounds, name),
            Mention::Texture(name) => _ = insert_name(&mut self.textures, name),
            Mention::Level(name) => _ = self.levels.insert(name.into()),
            Mention::Actor(name) if insert_name(&mut self.actors, name) => {
                let versions = self.preset.iter().flat_map(|it| it.iter_actor_versions(name));
                let actors = content.actors.get(name).into_iter().chain(versions);
                pending_actors.extend(actors.map(|actor| Actor::clone(actor)));
            }
            Mention::Weapon(name) if insert_name(&mut self.weapons, name) => {
                let preset = self.preset.clone();
                let versions = preset.iter().flat_map(|it| it.iter_weapon_versions(name));
                let weapons = content.weapons.get(name).into_iter().chain(versions);
                for mention in weapons.flat_map(|weapon| weapon.collect_references()) {
                    self.add_mention(mention, content, pending_actors);
                }
            }
            Mention::Parts(parts) if !parts.is_empty() => {
                pending_actors.push(content.build_actor(parts))
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A sound or model that is missing from the lists would be left out of saves.
    #[test]
    fn lists_hold_every_built_in_name_that_playing_code_uses() {
        let content = crate::testing::built_in_content();
        let markers = ["Sound::", "Effect::", "InterfaceSound(", "play_sound("];
        let mut use_count = 0;
        let sources =
            walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).into_iter();
        for entry in sources.filter_entry(|entry| entry.file_name() != "tests") {
            let path = entry.unwrap().into_path();
            let source = std::fs::read_to_string(&path).unwrap_or_default();
            let code = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
            let lines =
                code.lines().filter(|line| markers.iter().any(|marker| line.contains(marker)));
            for name in lines.flat_map(|line| line.split('"').skip(1).step_by(2)) {
                if content.sounds.get(name).is_some() || content.models.get(name).is_some() {
                    assert!(
                        CODE_SOUNDS.contains(&name) || RULE_MODELS.contains(&name),
                        "{name} in {path:?}"
                    );
                    use_count += 1;
                }
            }
        }
        assert!(use_count >= CODE_SOUNDS.len());
    }
}
