//! The configuration that is constant during a level.

use std::sync::Arc;

use bevy::prelude::*;

use super::Carry;
use crate::{
    content::{Challenge, Content, Difficulty, Level},
    diagnostic::Report,
};

/// All inputs that determine a level's simulation, other than the per-tick commands.
#[derive(Clone)]
#[doc(alias = "level config")]
pub struct Setup {
    /// The loaded content definitions. Starting the level applies its preset to them.
    pub content: Arc<Content>,
    /// The level to simulate.
    pub level: Arc<Level>,
    /// Seeds the [`Random`](super::Random) stream.
    pub seed: u64,
    /// The difficulty setting.
    pub difficulty: Difficulty,
    /// Player state carried over from the previous level.
    pub carry: Option<Carry>,
}

impl Setup {
    /// Creates a setup with normal difficulty, seed 0 and no carry-over.
    pub fn new(content: Arc<Content>, level: Arc<Level>) -> Self {
        Self { content, level, seed: 0, difficulty: Difficulty::Normal, carry: None }
    }

    /// Parses `text` as a level file and creates a setup with the defaults of [`Setup::new`].
    pub fn parse(content: Arc<Content>, text: &str) -> Result<Self, Report> {
        let level = Report::require(|report| Level::parse(text, &content, report))?;
        Ok(Self::new(content, Arc::new(level)))
    }

    /// Returns the gameplay multipliers for `difficulty`.
    pub fn challenge(&self) -> Challenge {
        self.content.rules.challenge(self.difficulty)
    }
}

/// The active [`Setup`]. Absent until a level starts, and replaced on each level start or snapshot
/// restore.
#[derive(Resource, Deref)]
#[doc(alias = "current level")]
pub struct Stage {
    #[deref]
    setup: Setup,
    generation: u64,
}

impl Stage {
    /// Creates the stage for `setup`, with the generation that follows that of `previous`.
    pub(super) fn new(setup: Setup, previous: Option<&Self>) -> Self {
        Self { setup, generation: previous.map_or(0, Self::get_generation) + 1 }
    }

    /// Returns a counter that is incremented on each level start or snapshot restore.
    pub(crate) fn get_generation(&self) -> u64 {
        self.generation
    }
}
