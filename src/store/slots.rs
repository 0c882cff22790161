//! Save slots, and the summaries that the menus display for them.

use std::{cmp::Reverse, collections::BTreeMap, fmt, path::PathBuf};

use bevy::{prelude::*, utils::Duration};
use image::RgbaImage;
use jiff::{Timestamp, tz::TimeZone};
use serde::{Deserialize, Serialize};

use super::UserDirectories;
use crate::{content::Difficulty, diagnostic::Diagnostic, sim::Tick, storage};

/// The number of earlier saves that each automatic or quick slot keeps.
const ARCHIVE_SIZE: u8 = 5;
const SAVE_DIRECTORY: &str = "saves";

/// The game mode. Each mode has a separate autosave slot, so that modes do not overwrite each
/// other's.
#[derive(
    Resource,
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
)]
#[serde(rename_all = "lowercase")]
#[doc(alias = "game mode")]
pub enum GameKind {
    /// Started with the New game menu item.
    #[default]
    Campaign,
    /// The endless Tomb.
    Tomb,
    /// Started from the level list or the command line.
    Level,
}

/// Identifies one save file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[doc(alias = "save slot")]
pub enum Slot {
    /// Written as each level starts.
    Auto(GameKind),
    /// Written by the quick-save key.
    Quick,
    /// Chosen in the menu, from 1 to [`Slot::NUMBERED`].
    Numbered(u8),
}

impl Slot {
    /// The number of numbered slots.
    pub const NUMBERED: u8 = 8;

    /// Iterates over all slots in menu order.
    pub fn all() -> impl Iterator<Item = Self> {
        let autosaves = [GameKind::Campaign, GameKind::Tomb, GameKind::Level].map(Self::Auto);
        autosaves.into_iter().chain([Self::Quick]).chain((1..=Self::NUMBERED).map(Self::Numbered))
    }

    /// Returns the path of its latest save.
    pub fn path(self, directories: &UserDirectories) -> PathBuf {
        SaveId::from(self).get_path(directories)
    }

    /// Returns the number of earlier saves that it keeps.
    pub(super) fn get_archive_size(self) -> u8 {
        if matches!(self, Self::Numbered(_)) { 0 } else { ARCHIVE_SIZE }
    }

    /// Returns its latest save, then each file of its archive.
    pub(super) fn list_save_ids(self) -> impl Iterator<Item = SaveId> {
        (0..=self.get_archive_size()).map(move |archive_index| SaveId { slot: self, archive_index })
    }
}

/// One save file: the latest save of a slot, or an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SaveId {
    /// The slot that it was written to.
    pub slot: Slot,
    /// 0 for the latest save. Other indices are not in order of age.
    pub archive_index: u8,
}

impl From<Slot> for SaveId {
    fn from(slot: Slot) -> Self {
        Self { slot, archive_index: 0 }
    }
}

impl SaveId {
    /// Returns the path of its file.
    pub fn get_path(self, directories: &UserDirectories) -> PathBuf {
        let name = match self.slot {
            Slot::Auto(GameKind::Campaign) => "auto".into(),
            Slot::Auto(GameKind::Tomb) => "tomb".into(),
            Slot::Auto(GameKind::Level) => "level".into(),
            Slot::Quick => "quick".into(),
            Slot::Numbered(number) => number.to_string(),
        };
        directories.data.join(SAVE_DIRECTORY).join(match self.archive_index {
            0 => format!("{name}.save"),
            index => format!("{name}.{index}.save"),
        })
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Auto(GameKind::Campaign) => f.write_str("Campaign"),
            Self::Auto(GameKind::Tomb) => f.write_str("Tomb"),
            Self::Auto(GameKind::Level) => f.write_str("Chosen level"),
            Self::Quick => f.write_str("Quick save"),
            Self::Numbered(number) => write!(f, "Slot {number}"),
        }
    }
}

/// The metadata of a save, readable without loading the game state.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SaveSummary {
    /// The level's title.
    #[serde(rename = "level")]
    pub level_title: String,
    /// The time played in the level.
    #[serde(rename = "time")]
    pub play_time: Tick,
    /// The difficulty of the saved game.
    pub difficulty: Difficulty,
    /// The creation time, as a duration since the Unix epoch.
    #[serde(rename = "made")]
    pub created_at: Duration,
    /// The seed of its run.
    #[serde(skip)]
    pub seed: u64,
    /// A screenshot, no larger than [`SaveSummary::MAX_THUMBNAIL_SIZE`].
    #[serde(skip)]
    pub thumbnail: Option<RgbaImage>,
}

impl SaveSummary {
    /// Maximum width and height of a thumbnail, in pixels.
    pub const MAX_THUMBNAIL_SIZE: UVec2 = UVec2::new(160, 100);

    /// Returns whether both saves come from one run.
    pub(super) fn is_same_run(&self, other: &Self) -> bool {
        (self.seed, self.difficulty) == (other.seed, other.difficulty)
    }

    /// Formats the creation time in the time zone `zone`, such as `2031-04-09 17:05`.
    pub fn format_date(&self, zone: TimeZone) -> String {
        let created_at =
            Timestamp::UNIX_EPOCH.checked_add(self.created_at).unwrap_or(Timestamp::MAX);
        zone.to_datetime(created_at).strftime("%F %R").to_string()
    }
}

/// The summary or read error of each non-empty slot. The session keeps it up to date.
#[derive(Resource, Clone, Debug, Default)]
pub struct SaveSlots(BTreeMap<SaveId, Result<SaveSummary, Diagnostic>>);

impl SaveSlots {
    /// Reads the summary of every save, and removes temporary files that crashes left.
    pub fn scan_directory(directories: &UserDirectories) -> Self {
        storage::remove_stale_temporary_files(&directories.data.join(SAVE_DIRECTORY));
        Self(Slot::all().flat_map(|slot| Self::read_slot(slot, directories).0).collect())
    }

    /// Does what [`SaveSlots::scan_directory`] does for the files of one `slot`.
    pub(crate) fn read_slot(slot: Slot, directories: &UserDirectories) -> Self {
        let paths = slot.list_save_ids().map(|id| (id, id.get_path(directories)));
        let existing = paths.filter(|(_, path)| storage::has_entry(path));
        Self(existing.map(|(id, path)| (id, SaveSummary::from_file(&path))).collect())
    }

    /// Replaces the entries that `updated` has.
    pub(crate) fn merge_entries(&mut self, updated: Self) {
        self.0.extend(updated.0);
    }

    /// Returns the summary of a save, or why it cannot be read. `None` if there is no such file.
    pub fn get_summary(&self, id: impl Into<SaveId>) -> Option<&Result<SaveSummary, Diagnostic>> {
        self.0.get(&id.into())
    }

    /// Returns the earlier saves of `slot`, newest first.
    pub fn list_archived(&self, slot: Slot) -> Vec<SaveId> {
        let mut ids: Vec<SaveId> =
            slot.list_save_ids().skip(1).filter(|id| self.0.contains_key(id)).collect();
        ids.sort_by_key(|id| Reverse(self.0[id].as_ref().ok().map(|summary| summary.created_at)));
        ids
    }

    /// Returns the latest readable save, which Continue loads.
    pub fn find_newest(&self) -> Option<(SaveId, &SaveSummary)> {
        let readable = self.0.iter().filter_map(|(&id, entry)| Some((id, entry.as_ref().ok()?)));
        readable.max_by_key(|(id, summary)| (summary.created_at, Reverse(*id)))
    }
}
