//! The player's high scores and progress, stored as JSON.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Route, Run, UserDirectories};
use crate::{
    content::{Difficulty, read_text},
    diagnostic::Diagnostic,
    sim::{Finds, Tally, Tick},
    storage,
};

const FORMAT_VERSION: u32 = 1;

/// The player's progress and best results across all games.
#[derive(Resource, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Records {
    version: u32,
    #[serde(rename = "reached")]
    reached_levels: BTreeSet<String>,
    #[serde(rename = "deepest")]
    max_tomb_depths: BTreeMap<Difficulty, u32>,
    levels: BTreeMap<String, BTreeMap<Difficulty, LevelRecord>>,
}

/// The best value of each statistic for one level. The values may come from different runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct LevelRecord {
    /// The shortest completion time.
    pub time: Tick,
    /// The highest score earned within the level.
    pub score: u32,
    /// The highest kill count.
    pub kills: Finds,
    /// The highest number of secrets found.
    pub secrets: Finds,
    /// The highest number of treasures found.
    pub treasure: Finds,
}

impl LevelRecord {
    /// Creates a record from the statistics of one level completion.
    pub fn new(time: Tick, score: u32, tally: &Tally) -> Self {
        Self { time, score, kills: tally.kills, secrets: tally.secrets, treasure: tally.treasure }
    }

    fn merge_best(self, other: Self) -> Self {
        let max_found = |old: Finds, new: Finds| if old.found > new.found { old } else { new };
        Self {
            time: self.time.min(other.time),
            score: self.score.max(other.score),
            kills: max_found(self.kills, other.kills),
            secrets: max_found(self.secrets, other.secrets),
            treasure: max_found(self.treasure, other.treasure),
        }
    }
}

impl Default for Records {
    fn default() -> Self {
        Self {
            version: FORMAT_VERSION,
            reached_levels: default(),
            max_tomb_depths: default(),
            levels: default(),
        }
    }
}

impl Records {
    /// Returns the record for `level` on `difficulty`, or `None` if it has not been completed.
    pub fn get_level_record(&self, level: &str, difficulty: Difficulty) -> Option<LevelRecord> {
        self.levels.get(level)?.get(&difficulty).copied()
    }

    /// Returns whether `level` has ever been started.
    pub fn has_reached(&self, level: &str) -> bool {
        self.reached_levels.contains(level)
    }

    /// Returns the maximum Tomb depth started on `difficulty`, or 0.
    pub fn get_max_tomb_depth(&self, difficulty: Difficulty) -> u32 {
        self.max_tomb_depths.get(&difficulty).copied().unwrap_or(0)
    }

    /// Records that the current level of `run` was started.
    pub fn record_level_start(&mut self, run: &Run) {
        match &run.route {
            Route::Level(level) => drop(self.reached_levels.insert(level.to_string_lossy().into())),
            Route::Tomb { depth } => {
                self.max_tomb_depths
                    .insert(run.difficulty, self.get_max_tomb_depth(run.difficulty).max(*depth));
            }
        }
    }

    /// Merges `result` into the record for `level` on `difficulty`.
    pub fn record_level_completion(
        &mut self,
        level: &str,
        difficulty: Difficulty,
        result: LevelRecord,
    ) {
        let level_records = self.levels.entry(level.into()).or_default();
        level_records
            .entry(difficulty)
            .and_modify(|record| *record = record.merge_best(result))
            .or_insert(result);
    }

    /// Keeps only the levels whose names satisfy `is_kept`, and drops the Tomb's depths.
    pub(super) fn retain_levels(&mut self, is_kept: impl Fn(&str) -> bool) {
        self.reached_levels.retain(|name| is_kept(name));
        self.levels.retain(|name, _| is_kept(name));
        self.max_tomb_depths.clear();
    }

    /// Returns `route` with the full path that a save left out, if that level was ever started here.
    pub(crate) fn restore_route(&self, route: Route) -> Route {
        let mut known_routes = self.reached_levels.iter().map(|level| Route::Level(level.into()));
        known_routes.find(|known| known.to_portable() == route).unwrap_or(route)
    }

    /// Reads the records file. Returns empty records if it does not exist.
    pub fn read_from_disk(directories: &UserDirectories) -> Result<Self, Diagnostic> {
        let path = get_records_path(directories);
        if !storage::has_entry(&path) {
            return Ok(Self::default());
        }
        let to_error = |message: String| Diagnostic::error(path.display(), message);
        match serde_json::from_str::<Self>(&read_text(&path)?.text) {
            Ok(records) if records.version <= FORMAT_VERSION => Ok(records),
            Ok(_) => {
                Err(to_error("unsupported records file version: written by a newer release".into()))
            }
            Err(error) => Err(to_error(format!("corrupt records file: {error}"))),
        }
    }

    /// Merges these records into the records file, which another process may also have updated.
    pub fn merge_to_disk(&self, directories: &UserDirectories) -> Result<(), Diagnostic> {
        let path = get_records_path(directories);
        let mut merged = Self::read_from_disk(directories)
            .or_else(|_| storage::create_backup(&path).map(|_| Self::default()))?;
        merged.reached_levels.extend(self.reached_levels.iter().cloned());
        for (&difficulty, &depth) in &self.max_tomb_depths {
            merged
                .max_tomb_depths
                .insert(difficulty, merged.get_max_tomb_depth(difficulty).max(depth));
        }
        for (level, level_records) in &self.levels {
            level_records.iter().for_each(|(&difficulty, &record)| {
                merged.record_level_completion(level, difficulty, record)
            });
        }
        storage::write_atomically(
            &path,
            &serde_json::to_vec_pretty(&merged).expect("`Records` always serialises to JSON"),
        )
    }
}

fn get_records_path(directories: &UserDirectories) -> PathBuf {
    directories.data.join("records.json")
}
