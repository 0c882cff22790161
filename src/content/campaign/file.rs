//! The schema of `assets/campaign.toml`, and its validation.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::{Campaign, Episode, Story};
use crate::{
    content::{Content, PageText, StoryPage, document::KeyPathError, limits::MAX_REPORTED_ERRORS},
    diagnostic::Fault,
    storage,
};

/// Bounds the campaign's length once each project in it is replaced with its levels.
const MAX_CAMPAIGN_LEVELS: usize = 1_000_000;
const MAX_EPISODES: usize = 100;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(in crate::content) struct CampaignFile {
    levels: Option<Vec<String>>,
    ending: String,
    episodes: Vec<EpisodeEntry>,
    pages: Vec<PageEntry>,
    secret_levels: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::content) struct EpisodeEntry {
    title: String,
    levels: Vec<String>,
    #[serde(default)]
    description: String,
    ending: Option<String>,
    #[serde(default)]
    pages: Vec<PageEntry>,
}

/// A [`StoryPage`], and the level that it precedes or follows.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(in crate::content) struct PageEntry {
    before: Option<String>,
    after: Option<String>,
    title: PageText,
    text: PageText,
    picture: Option<String>,
}

impl Content {
    /// Sets `campaign` and `story` from `file`, and returns the errors in it. The textures and the
    /// project levels must be loaded.
    pub(in crate::content) fn load_campaign(&mut self, file: CampaignFile) -> Vec<KeyPathError> {
        let mut builder = CampaignBuilder {
            content: self,
            level_names: self.level_names(),
            levels: Vec::new(),
            story: Story::default(),
            errors: Vec::new(),
        };
        let ending = file.ending.clone();
        builder.add_file(file);
        let CampaignBuilder { levels, story, errors, .. } = builder;
        (self.campaign, self.story) = (Campaign { levels, ending }, story);
        errors
    }
}

struct CampaignBuilder<'a> {
    content: &'a Content,
    level_names: BTreeSet<&'a str>,
    levels: Vec<String>,
    story: Story,
    errors: Vec<KeyPathError>,
}

impl CampaignBuilder<'_> {
    fn add_file(&mut self, mut file: CampaignFile) {
        match (file.levels, file.episodes.len()) {
            (None, 0) => self.add_error(&[], "the campaign has neither `levels` nor `episodes`"),
            (Some(levels), 0) => {
                let episode = EpisodeEntry {
                    title: String::new(),
                    levels,
                    description: String::new(),
                    ending: None,
                    pages: Vec::new(),
                };
                self.add_episode(&episode, &file.ending, &[]);
            }
            (Some(_), _) => self.add_error(
                &["levels"],
                "a campaign with `episodes` lists its `levels` in them, not at the top level",
            ),
            (None, 1..=MAX_EPISODES) => self.add_episodes(&file.episodes, &file.ending),
            (None, _) => self.add_error(
                &["episodes"],
                format!("the campaign exceeds the limit of {MAX_EPISODES} episodes"),
            ),
        }
        self.add_pages(file.pages, 0, &["pages"]);
        // An episode's pages follow the campaign's. After an error in the episodes, the indices
        // may not match, but the pack is then rejected.
        for (index, entry) in file.episodes.drain(..).enumerate().take(MAX_EPISODES) {
            self.add_pages(entry.pages, index, &["episodes", &index.to_string(), "pages"]);
        }
        for name in &file.secret_levels {
            if self.story.secret_levels.len() < self.level_names.len() {
                let names = self.expand_name(name, &["secret_levels"]);
                self.story.secret_levels.extend(names);
            }
        }
    }

    fn add_episodes(&mut self, entries: &[EpisodeEntry], default_ending: &str) {
        let mut listed_levels = BTreeSet::new();
        for (index, entry) in entries.iter().enumerate() {
            let (keys, first_index) = (["episodes", &index.to_string()], self.levels.len());
            if entry.levels.is_empty() {
                self.add_error(
                    &[keys[0], keys[1], "levels"],
                    "an episode needs at least one level",
                );
            }
            self.add_episode(entry, default_ending, &keys);
            // A level's name determines its episode.
            let mut levels = self.levels[first_index..].iter();
            if let Some(name) = levels.find(|&name| !listed_levels.insert(name.clone())) {
                let error = Fault::new(name, format!("the level `{name}` is listed twice"));
                self.errors.push(KeyPathError::new(&["levels"], error).with_key_prefix(&keys));
            }
        }
    }

    fn add_episode(&mut self, entry: &EpisodeEntry, default_ending: &str, keys: &[&str]) {
        let (first_index, keys) = (self.levels.len(), [keys, &["levels"]].concat());
        for name in &entry.levels {
            if self.levels.len() < MAX_CAMPAIGN_LEVELS {
                let names = self.expand_name(name, &keys);
                self.levels.extend(names);
            }
        }
        if first_index < self.levels.len() {
            self.story.episodes.push(Episode {
                title: entry.title.clone(),
                description: entry.description.clone(),
                ending: entry.ending.as_deref().unwrap_or(default_ending).into(),
                level_range: first_index..self.levels.len(),
            });
        }
    }

    /// Adds `entries`, which are at `keys`. One that names no level precedes the episode at
    /// `episode_index`.
    fn add_pages(&mut self, entries: Vec<PageEntry>, episode_index: usize, keys: &[&str]) {
        for (index, entry) in entries.into_iter().enumerate() {
            if self.errors.len() >= MAX_REPORTED_ERRORS {
                break;
            }
            let PageEntry { before, after, title, text, picture } = entry;
            let (page, index) = (StoryPage { title, text, picture }, index.to_string());
            let get_keys = |key| [keys, &[index.as_str(), key]].concat();
            let errors = self.content.find_unresolved_references(page.get_picture_reference());
            let locate_error = |error: KeyPathError| error.with_key_prefix(&get_keys("picture"));
            self.errors.extend(errors.into_iter().map(locate_error));
            let (level, pages) = match (before, after) {
                (Some(_), Some(_)) => {
                    self.add_error(&get_keys("after"), "a page has `before` or `after`, not both");
                    continue;
                }
                (Some(name), None) => (
                    self.expand_name(&name, &get_keys("before")).into_iter().next(),
                    &mut self.story.pages_before,
                ),
                (None, Some(name)) => {
                    (self.expand_name(&name, &get_keys("after")).pop(), &mut self.story.pages_after)
                }
                (None, None) => {
                    let episode = self.story.episodes.get(episode_index);
                    let level = episode.map(|it| self.levels[it.level_range.start].clone());
                    (level, &mut self.story.pages_before)
                }
            };
            if let Some(level) = level {
                pages.entry(level).or_default().push(page);
            }
        }
    }

    /// Returns the levels that `name` stands for, and reports an unknown one at `keys`.
    fn expand_name(&mut self, name: &str, keys: &[&str]) -> Vec<String> {
        let names = self.content.expand_level_name(&storage::normalise_name(name));
        if let [name] = &names[..]
            && self.errors.len() < MAX_REPORTED_ERRORS
            && !self.level_names.contains(name.as_str())
            && !self.content.is_in_invalid_project(name)
        {
            let error = Fault::from_unknown_name("level", name, &self.level_names);
            self.errors.push(KeyPathError::new(keys, error));
        }
        names
    }

    fn add_error(&mut self, keys: &[&str], message: impl Into<String>) {
        let subject = keys.last().copied().unwrap_or_default();
        self.errors.push(KeyPathError::new(keys, Fault::new(subject, message)));
    }
}
