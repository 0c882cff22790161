//! The campaign: the order of the levels, its episodes, and the pages between levels.

mod file;

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use serde::Deserialize;

#[cfg(test)]
pub(super) use self::file::{CampaignFile, EpisodeEntry, PageEntry};
use super::{Content, StoryPage};
use crate::storage;

/// The levels and the ending in `assets/campaign.toml`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Campaign {
    /// Level names in play order, through all episodes.
    pub levels: Vec<String>,
    /// Text shown after the last level of each episode that has no ending of its own.
    #[serde(default)]
    pub ending: String,
}

/// The rest of `assets/campaign.toml`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Story {
    /// In file order. A flat list of levels is one episode with no title. None is empty.
    pub episodes: Vec<Episode>,
    /// The levels that the menus hide until the player has reached them.
    pub secret_levels: BTreeSet<String>,
    /// The pages that precede each level, by level name.
    pub pages_before: BTreeMap<String, Vec<StoryPage>>,
    /// The pages that follow each level, by level name.
    pub pages_after: BTreeMap<String, Vec<StoryPage>>,
}

/// A sequence of levels that is started from New game and has its own ending.
#[derive(Clone, Debug)]
pub(crate) struct Episode {
    pub title: String,
    pub description: String,
    pub ending: String,
    /// Indices into [`Campaign::levels`].
    pub level_range: Range<usize>,
}

impl Content {
    /// Returns the index of the episode that lists `level`.
    pub(crate) fn find_episode_index(&self, level: &str) -> Option<usize> {
        let level_index = self.campaign.levels.iter().position(|name| name == level)?;
        self.story.episodes.iter().position(|episode| episode.level_range.contains(&level_index))
    }

    /// Returns the names of the levels of the episode at `episode_index`, or none if it is out of
    /// range.
    pub(crate) fn get_episode_levels(&self, episode_index: usize) -> &[String] {
        let episode = self.story.episodes.get(episode_index);
        episode.and_then(|it| self.campaign.levels.get(it.level_range.clone())).unwrap_or_default()
    }

    /// Returns the entry of [`Self::level_names`] that an exit means by `name`.
    pub(crate) fn resolve_level_name(&self, name: &str) -> Option<String> {
        let name = self.canonicalise_level_name(&storage::normalise_name(name));
        self.level_names().contains(name.as_str()).then_some(name)
    }
}
