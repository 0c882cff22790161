//! The current position in a playthrough, and level progression.

use std::{
    hash::{BuildHasher, RandomState},
    path::{Path, PathBuf},
    sync::Arc,
};

use bevy::{prelude::*, utils::SystemTime};
use jiff::{Timestamp, tz::TimeZone};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    content::{
        CAMPAIGN_KEY, Content, Difficulty, Level, Pack, append_level_selector, split_level_selector,
    },
    diagnostic::Report,
    generator,
    sim::{Carry, Setup},
    storage,
};

/// Identifies the current level, and determines the next one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Route {
    /// A level by name or path. If the campaign has it, the campaign's next level follows.
    Level(PathBuf),
    /// The endless Tomb, generated from the run's seed.
    Tomb {
        /// The depth, starting at 1.
        depth: u32,
    },
}

impl Route {
    /// Returns the route as a save stores it. A level's directory is replaced by a 16-bit hash,
    /// which tells the user's files apart and does not reveal the path.
    pub(super) fn to_portable(&self) -> Self {
        let Self::Level(path) = self else { return self.clone() };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let path = path.to_string_lossy();
        Self::Level(match Path::new(&*path).has_root() {
            true => format!("{:04x}/{name}", xxh3_64(path.as_bytes()) as u16).into(),
            false => path.into_owned().into(),
        })
    }
}

/// A level's position in the built-in campaign, by which a save goes on if a later release has
/// renamed or removed the level.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CampaignPosition {
    index: usize,
    later_level_count: usize,
}

impl CampaignPosition {
    /// Returns the position of `route` in the campaign of `content`, if that is the built-in one.
    pub(crate) fn find(route: &Route, content: &Content) -> Option<Self> {
        let is_built_in = !content.pack.is_customised(CAMPAIGN_KEY, &Pack::load_built_in());
        Self::find_in_levels(route, &content.campaign.levels).filter(|_| is_built_in)
    }

    /// Returns the position of `route` among the names in `levels`.
    pub(crate) fn find_in_levels(route: &Route, levels: &[impl AsRef<str>]) -> Option<Self> {
        let Route::Level(level) = route else { return None };
        let index = levels.iter().position(|name| level == name.as_ref())?;
        Some(Self { index, later_level_count: levels.len() - index - 1 })
    }

    /// Returns the level of `levels` to play next. Counting from both ends and taking the earlier
    /// skips no level, whether this one was renamed or removed.
    pub(crate) fn find_next_level(self, levels: &[String]) -> Option<&String> {
        levels.get(
            self.index.saturating_add(1).min(levels.len().saturating_sub(self.later_level_count)),
        )
    }
}

/// The playthrough in progress.
#[derive(Resource, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    /// The current level.
    pub route: Route,
    /// The difficulty of every level in the run.
    pub difficulty: Difficulty,
    /// The random seed for each level. In the Tomb, players can share it to reproduce the levels.
    pub seed: u64,
}

impl Run {
    /// Returns a random six-digit seed, short enough for players to share.
    pub(crate) fn generate_seed() -> u64 {
        // In a browser, `RandomState` has no source of entropy.
        100_000 + RandomState::new().hash_one(SystemTime::now()) % 900_000
    }

    /// Returns the seed of the daily Tomb at `time`: the UTC date as a number, such as 20270107.
    pub(crate) fn get_daily_seed(time: Timestamp) -> u64 {
        let date = TimeZone::UTC.to_datetime(time).date();
        date.year() as u64 * 10_000 + date.month() as u64 * 100 + date.day() as u64
    }

    /// Returns the run advanced by one level, or `None` if this is the last level of an episode.
    /// It does not follow an exit that names a level.
    #[doc(alias = "next_level")]
    pub fn next(&self, content: &Content) -> Option<Self> {
        let route = match &self.route {
            Route::Level(level) => {
                let level = canonicalise_level_name(level, content);
                let levels =
                    content.get_episode_levels(content.find_episode_index(level.to_str()?)?);
                let mut remaining = levels.iter().skip_while(|name| level != **name);
                Route::Level(remaining.nth(1)?.into())
            }
            Route::Tomb { depth } => Route::Tomb { depth: depth.saturating_add(1) },
        };
        Some(Self { route, ..self.clone() })
    }

    /// Returns the run at the level named `level`.
    pub(crate) fn with_level(&self, level: &str) -> Self {
        Self { route: Route::Level(level.into()), ..self.clone() }
    }

    /// Returns the run with its level path in a canonical form that is independent of the working
    /// directory.
    pub(crate) fn with_canonical_level_name(mut self, content: &Content) -> Self {
        if let Route::Level(level) = &mut self.route {
            *level = canonicalise_level_name(level, content);
        }
        self
    }

    /// Loads the current level, and returns its setup with the player state `carry`.
    #[doc(alias = "load_level")]
    pub fn setup(&self, content: &Arc<Content>, carry: Option<Carry>) -> Result<Setup, Report> {
        let level = Report::require(|report| match &self.route {
            Route::Level(level) => Level::load_by_path_or_name(level, content, report),
            &Route::Tomb { depth } => Level::parse(
                &generator::generate_tomb_level(self.seed, depth).to_toml(),
                content,
                report,
            ),
        })?;
        let Self { seed, difficulty, .. } = *self;
        Ok(Setup { content: content.clone(), level: Arc::new(level), seed, difficulty, carry })
    }
}

/// Returns the level's name if `level` is a file of the pack, or else its canonical path.
fn canonicalise_level_name(level: &Path, content: &Content) -> PathBuf {
    let resolve_name = |name: &Path| match name.to_str() {
        Some(name) => content.canonicalise_level_name(name).into(),
        None => name.to_owned(),
    };
    let (file, selector) = split_level_selector(level);
    let Some(canonical_path) =
        storage::canonicalise_path(&file).filter(|path| storage::is_file(path))
    else {
        return resolve_name(level);
    };
    let is_same_file =
        |path: &Path| storage::canonicalise_path(path).is_some_and(|path| path == canonical_path);
    let mut names = content.iter_level_files().map(|file| file.get_name());
    let name = names.find(|name| {
        content
            .find_level_file(name)
            .and_then(|file| file.get_disk_path())
            .is_some_and(is_same_file)
    });
    let name = name.map_or(&*canonical_path, Path::new);
    resolve_name(&selector.map_or(name.into(), |selector| append_level_selector(name, selector)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn daily_seed_is_utc_date() {
        let get_seed = |time: &str| Run::get_daily_seed(time.parse().unwrap());
        assert_eq!(get_seed("2027-01-07T23:59:59Z"), 20270107);
        assert_eq!(get_seed("2027-01-07T19:00:00-05:00"), 20270108);
    }
}
