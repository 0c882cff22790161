//! The run in progress, and its position in a campaign.

use std::sync::Arc;

use bevy::{ecs::system::SystemParam, prelude::*};

use crate::{
    content::Content,
    sim::{NextLevel, Player, Stage},
    store::{CampaignPosition, GameKind, ReturnPoint, Route, Run, RunState},
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<RecordEligibility>();
}

/// The content definitions used to start new levels.
#[derive(Resource, Clone, Deref)]
#[doc(alias = "content")]
pub struct Library(pub Arc<Content>);

/// Whether the run is eligible for records, which requires that no cheat was enabled.
#[derive(Resource, Default)]
pub(super) struct RecordEligibility(pub bool);

/// Read access to the run in progress. There is none on the title screen or during a replay.
#[derive(SystemParam)]
pub(crate) struct CurrentRun<'w, 's> {
    run: Option<Res<'w, Run>>,
    kind: Option<Res<'w, GameKind>>,
    campaign_position: Option<Res<'w, CampaignPosition>>,
    return_point: Option<Res<'w, ReturnPoint>>,
    next_levels: Query<'w, 's, &'static NextLevel, With<Player>>,
    eligibility: Res<'w, RecordEligibility>,
    library: Option<Res<'w, Library>>,
    stage: Option<Res<'w, Stage>>,
}

impl CurrentRun<'_, '_> {
    /// Returns the session state that a save stores.
    pub fn get_state(&self) -> Option<RunState> {
        Some(RunState {
            run: self.run.as_deref()?.clone(),
            counts_for_records: self.eligibility.0,
            kind: *self.kind.as_deref()?,
            campaign_position: self.campaign_position.as_deref().copied(),
            return_point: self.return_point.as_deref().cloned(),
        })
    }

    /// Returns the content whose campaign the run follows: the [`Library`], unless the run came
    /// from a save whose pack is not installed.
    pub fn get_campaign_content(&self) -> Option<&Arc<Content>> {
        let library = self.library.as_deref()?;
        let is_level_missing = match &self.run.as_ref()?.route {
            Route::Level(name) => library.find_level_file(&name.to_string_lossy()).is_none(),
            Route::Tomb { .. } => false,
        };
        Some(
            match is_level_missing
                && self.campaign_position.is_none()
                && self.return_point.is_none()
            {
                true => &self.stage.as_deref()?.content,
                false => &library.0,
            },
        )
    }

    /// Returns the level that the player's exit named.
    pub fn get_exit_level(&self) -> Option<&str> {
        self.next_levels.get_single().ok().map(|level| level.0.as_str())
    }

    /// Returns the state at the next level, or `None` after the last one.
    pub fn find_next_state(&self) -> Option<RunState> {
        self.get_state()?.find_next_state(self.get_campaign_content()?, self.get_exit_level())
    }

    /// Returns whether the run is in an episode, or was in the campaign when it was saved.
    pub fn is_in_campaign(&self) -> bool {
        let find_episode_index =
            || self.get_state()?.find_episode_index(self.get_campaign_content()?);
        self.campaign_position.is_some() || find_episode_index().is_some()
    }
}
