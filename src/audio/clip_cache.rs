//! Background rendering and caching of audio clips.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
};

use crate::{
    art::sound::Clip,
    content::{Content, SoundAsset},
    tasks,
};

/// The number of cached samples above which unused clips are evicted: 128 MB.
const EVICTION_THRESHOLD_SAMPLES: usize = 32_000_000;
/// The number of samples in playing clips above which another sound is dropped: 256 MB.
const MAX_PLAYING_SAMPLES: usize = 64_000_000;

/// A shared clip that is unset until its render task finishes.
pub(super) type ClipHandle = Arc<OnceLock<Clip>>;

/// Runs `render` in the background, and returns the handle that receives its result.
pub(super) fn spawn_render_task(render: impl Future<Output = Clip> + Send + 'static) -> ClipHandle {
    let handle = ClipHandle::default();
    let task_handle = handle.clone();
    tasks::spawn_detached(async move { _ = task_handle.set(render.await) });
    handle
}

type ClipEntries = BTreeMap<String, (Arc<SoundAsset>, ClipHandle)>;

/// Requested clips keyed by name, each with the asset that it was rendered from.
#[derive(Clone, Default)]
pub(super) struct ClipCache(Arc<Mutex<ClipEntries>>);

impl ClipCache {
    /// Returns the clip called `name`. Starts rendering it if it is not cached or `content` was
    /// reloaded.
    pub fn get_or_render(&self, content: &Content, name: &str) -> Option<ClipHandle> {
        let asset = content.sounds.get(name)?;
        let mut entries = self.lock_entries();
        if !entries.get(name).is_some_and(|(cached_asset, _)| Arc::ptr_eq(cached_asset, asset)) {
            let (cache, task_asset) = (self.clone(), asset.clone());
            let handle = spawn_render_task(async move {
                match cache.evict_unused_clips() {
                    ..MAX_PLAYING_SAMPLES => task_asset.render_in_background(false).await,
                    _ => Clip::EMPTY,
                }
            });
            entries.insert(name.into(), (asset.clone(), handle));
        }
        Some(entries[name].1.clone())
    }

    /// Evicts the clips that no voice holds, if the cache is full. Returns the number of samples
    /// that remain.
    fn evict_unused_clips(&self) -> usize {
        let count_samples = |entries: &ClipEntries| -> usize {
            entries.values().filter_map(|(_, clip)| clip.get()).map(|clip| clip.samples.len()).sum()
        };
        let mut entries = self.lock_entries();
        if count_samples(&entries) > EVICTION_THRESHOLD_SAMPLES {
            entries.retain(|_, (_, clip)| Arc::strong_count(clip) > 1);
        }
        count_samples(&entries)
    }

    fn lock_entries(&self) -> MutexGuard<'_, ClipEntries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
