//! Holds the current level's sprites, and bakes them in a background task before they become
//! visible, so that no frame blocks on baking.

use bevy::prelude::*;

use crate::{content::LevelModels, sim::Stage, tasks};

/// The models of the current level. Sprites of any other model are cached in the content.
#[derive(Resource, Default, Deref)]
pub(super) struct StageModels(LevelModels);

pub(super) fn update_stage_models(stage: Res<Stage>, mut models: ResMut<StageModels>) {
    models.0 = LevelModels::new(&stage.level, &stage.content);
}

pub(super) fn prebake_sprites(models: Res<StageModels>) {
    tasks::spawn_detached(models.bake_sprites());
}
