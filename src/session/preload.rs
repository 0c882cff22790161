//! Loads the level that will be needed next in the background, so that no frame waits for it.

use std::sync::Arc;

use async_channel::{Receiver, TryRecvError};
use bevy::prelude::*;

use super::Run;
use crate::{
    content::{Content, Level, LevelModels, paint_textures},
    raycast::Scenery,
    sim::Setup,
    tasks,
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Preloader>();
}

/// What a preloaded level is for.
#[derive(PartialEq)]
pub(super) enum PreloadKey {
    Run(Run),
    /// The index of a keyframe of the replay being played.
    Keyframe(usize),
}

pub(super) enum PreloadStatus {
    Loading,
    Loaded(Setup),
    /// It failed, or was not requested. Loading it directly reports any error.
    Unavailable,
}

struct Job {
    key: PreloadKey,
    /// The installed definitions when the job started. A live reload makes its result stale.
    library: Arc<Content>,
    receiver: Receiver<(Setup, Scenery, LevelModels)>,
}

/// Holds at most one preloaded level.
#[derive(Resource, Default)]
pub(crate) struct Preloader {
    job: Option<Job>,
    /// The scenery of the last level that was taken, until the view takes it.
    scenery: Option<(Arc<Level>, Scenery)>,
    /// Keeps the sprites of that level until the view holds them too.
    models: LevelModels,
}

impl Preloader {
    /// Returns whether the level for `key` was requested with `library`, and is not yet taken.
    pub(super) fn has_job(&self, key: &PreloadKey, library: &Arc<Content>) -> bool {
        self.job.as_ref().is_some_and(|job| job.key == *key && Arc::ptr_eq(&job.library, library))
    }

    /// Starts loading the level of `run`, unless that has started.
    pub(super) fn preload_run(&mut self, run: Run, library: &Arc<Content>) {
        let (key, content) = (PreloadKey::Run(run.clone()), library.clone());
        if !self.has_job(&key, library) {
            self.start_job(key, library, move || run.setup(&content, None).ok());
        }
    }

    /// Replaces the current job with one that calls `load`, and then prepares the level's art.
    pub(super) fn start_job(
        &mut self,
        key: PreloadKey,
        library: &Arc<Content>,
        load: impl FnOnce() -> Option<Setup> + Send + 'static,
    ) {
        let (sender, receiver) = async_channel::bounded(1);
        self.job = Some(Job { key, library: library.clone(), receiver });
        tasks::spawn_detached(async move {
            let Some(setup) = load() else { return };
            paint_textures(&setup.level, &setup.content).await;
            let scenery = setup.level.build_scenery(&setup.content);
            let content = setup.content.resolve_for_level(&setup.level, setup.difficulty);
            let models = LevelModels::new(&setup.level, &content);
            let baking = models.bake_sprites();
            if sender.try_send((setup, scenery, models)).is_ok() {
                baking.await;
            }
        });
    }

    /// Takes the level for `key`, if it has loaded.
    pub(super) fn take_level(&mut self, key: &PreloadKey, library: &Arc<Content>) -> PreloadStatus {
        let job = self.job.as_ref().filter(|_| self.has_job(key, library));
        match job.map(|job| job.receiver.try_recv()) {
            Some(Ok((setup, scenery, models))) => {
                self.models = models;
                (self.job, self.scenery) = (None, Some((setup.level.clone(), scenery)));
                PreloadStatus::Loaded(setup)
            }
            Some(Err(TryRecvError::Empty)) => PreloadStatus::Loading,
            Some(Err(TryRecvError::Closed)) | None => PreloadStatus::Unavailable,
        }
    }

    /// Blocks until the current job, if there is one, has loaded its level or failed.
    #[cfg(test)]
    pub fn wait_for_job(&self) {
        while self
            .job
            .as_ref()
            .is_some_and(|job| job.receiver.is_empty() && !job.receiver.is_closed())
        {
            std::thread::yield_now();
        }
    }

    /// Takes the scenery that was built for `level`, if there is one.
    pub fn take_scenery(&mut self, level: &Arc<Level>) -> Option<Scenery> {
        let (preloaded_level, scenery) = self.scenery.take()?;
        Arc::ptr_eq(&preloaded_level, level).then_some(scenery)
    }
}
