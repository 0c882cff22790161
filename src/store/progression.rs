//! Which level follows the current one, through episodes and exits that name a level.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{GameKind, Route, Run, RunState};
use crate::content::Content;

/// The campaign level that a run left for a level outside the campaign. It continues after this one.
#[derive(Resource, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReturnPoint(String);

impl RunState {
    /// Returns the state of a run that starts at the level of `run`.
    pub fn from_run(run: Run, kind: GameKind, content: &Content) -> Self {
        Self {
            run: run.with_canonical_level_name(content),
            counts_for_records: true,
            kind,
            campaign_position: None,
            return_point: None,
        }
    }

    /// Returns the name or path of the current level, or `None` in the Tomb.
    pub fn get_level_name(&self) -> Option<&str> {
        match &self.run.route {
            Route::Level(level) => level.to_str(),
            Route::Tomb { .. } => None,
        }
    }

    /// Returns whether the campaign of `content` lists the current level.
    pub fn is_listed(&self, content: &Content) -> bool {
        self.get_level_name().is_some_and(|name| content.find_episode_index(name).is_some())
    }

    /// Returns the campaign level that the run is in, or else the one that it left by a named exit.
    pub fn get_campaign_level(&self, content: &Content) -> Option<&str> {
        let listed_level = self.get_level_name().filter(|_| self.is_listed(content));
        listed_level.or(self.return_point.as_ref().map(|point| point.0.as_str()))
    }

    /// Returns the index of the episode that the run is in.
    pub fn find_episode_index(&self, content: &Content) -> Option<usize> {
        content.find_episode_index(self.get_campaign_level(content)?)
    }

    /// Returns the state at the next level, or `None` after the last one of an episode.
    /// `exit_level` is the level that the exit named. It is ignored in the Tomb, and if `content`
    /// has no such level.
    pub fn find_next_state(&self, content: &Content, exit_level: Option<&str>) -> Option<Self> {
        let exit_level = exit_level.filter(|_| self.get_level_name().is_some());
        let campaign_level = self.get_campaign_level(content);
        if let Some(level) = exit_level.and_then(|name| content.resolve_level_name(name)) {
            let return_point = campaign_level
                .filter(|_| content.find_episode_index(&level).is_none())
                .map(|name| ReturnPoint(name.into()));
            return Some(Self { run: self.run.with_level(&level), return_point, ..self.clone() });
        }
        let run = match (campaign_level, self.campaign_position) {
            (Some(level), _) => self.run.with_level(level).next(content)?,
            (None, Some(position)) => {
                self.run.with_level(position.find_next_level(&content.campaign.levels)?)
            }
            (None, None) => self.run.next(content)?,
        };
        Some(Self { run, return_point: None, ..self.clone() })
    }

    /// Returns a run at the first level of the following episode, if there is one.
    pub fn find_next_episode(&self, content: &Content) -> Option<Run> {
        let levels = content.get_episode_levels(self.find_episode_index(content)? + 1);
        Some(self.run.with_level(levels.first()?))
    }
}
