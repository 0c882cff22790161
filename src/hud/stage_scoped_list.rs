//! Storage for HUD items that become invalid when the `Stage` is replaced.

use bevy::{ecs::component, prelude::*};

use crate::sim::Stage;

/// A list that is cleared on each level start, load, rewind or seek, even if no tick follows.
#[derive(Resource)]
pub(super) struct StageScopedList<T> {
    items: Vec<T>,
    stage_change_tick: Option<component::Tick>,
}

impl<T> Default for StageScopedList<T> {
    fn default() -> Self {
        Self { items: Vec::new(), stage_change_tick: None }
    }
}

impl<T> StageScopedList<T> {
    /// Returns the items added since `stage` last changed.
    pub fn get_items_mut(&mut self, stage: &Res<Stage>) -> &mut Vec<T> {
        if self.stage_change_tick.replace(stage.last_changed()) != Some(stage.last_changed()) {
            self.items.clear();
        }
        &mut self.items
    }
}
