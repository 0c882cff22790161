//! A background task that detects file changes and reloads content, so that no frame blocks on
//! disk I/O.
//!
//! It polls, which works with every editor's save method, on network drives and in containers.

use std::{path::PathBuf, sync::Arc};

use async_channel::{Receiver, RecvError, Sender};
use bevy::{
    tasks::futures_lite::FutureExt,
    utils::{Duration, Instant},
};

use crate::{
    checker,
    content::{Content, FileStamps, Pack},
    diagnostic::Report,
    sim::Setup,
    store::Run,
    tasks,
};

const MIN_POLL_INTERVAL: Duration = Duration::from_millis(80);
/// Time for which file stamps must be stable before a reload, because one save may take several
/// writes.
const DEBOUNCE_DELAY: Duration = Duration::from_millis(30);

/// The level to watch in addition to the packs.
#[derive(Default)]
pub(super) struct WatchTarget {
    pub run: Option<Run>,
    /// The stamps of the level's source files. Empty if they are unknown.
    pub file_stamps: FileStamps,
    /// Whether the level has not yet loaded successfully.
    pub is_pending: bool,
}

pub(super) enum ReloadEvent {
    Failed(Report),
    Loaded(Arc<Content>, Option<(Run, Setup)>),
    /// The checker's diagnostics for the level just loaded.
    Checked(Report),
}

pub(super) struct FileWatcher {
    /// The most recent content that loaded without errors.
    last_valid_content: Arc<Content>,
    directories: Vec<PathBuf>,
    pack_stamps: FileStamps,
    target: WatchTarget,
    has_errors: bool,
    event_sender: Sender<ReloadEvent>,
}

impl FileWatcher {
    pub fn new(
        last_valid_content: Arc<Content>,
        directories: Vec<PathBuf>,
        event_sender: Sender<ReloadEvent>,
    ) -> Self {
        let (pack_stamps, target) =
            (last_valid_content.pack.get_file_stamps().clone(), WatchTarget::default());
        Self {
            last_valid_content,
            directories,
            pack_stamps,
            target,
            has_errors: false,
            event_sender,
        }
    }

    /// Polls for changes until the sender of `target_receiver` is dropped.
    pub async fn run_poll_loop(mut self, target_receiver: Receiver<WatchTarget>) {
        let mut poll_interval = MIN_POLL_INTERVAL;
        loop {
            let next_target = async { Some(target_receiver.recv().await) };
            let timeout = async move {
                tasks::sleep(poll_interval).await;
                None
            };
            match next_target.or(timeout).await {
                Some(Ok(target)) => self.set_target(target),
                Some(Err(RecvError)) => return,
                None => {
                    let scan_start = Instant::now();
                    let stamps = self.read_stamps();
                    // Scale the interval with the scan time, which limits polling to about 5% of
                    // one core.
                    poll_interval = MIN_POLL_INTERVAL.max(scan_start.elapsed() * 20);
                    if (&stamps.0, &stamps.1) != (&self.pack_stamps, &self.target.file_stamps) {
                        tasks::sleep(DEBOUNCE_DELAY).await;
                        if self.read_stamps() == stamps {
                            self.reload_files();
                        }
                    }
                }
            }
        }
    }

    fn read_stamps(&self) -> (FileStamps, FileStamps) {
        let pack_paths =
            self.directories.iter().flat_map(|directory| Pack::list_files(directory)).flatten();
        (FileStamps::from_paths(pack_paths), self.target.file_stamps.restat_files())
    }

    fn set_target(&mut self, target: WatchTarget) {
        self.target = target;
        if self.target.is_pending || self.has_errors {
            self.reload_files();
        } else if self.target.file_stamps.is_empty() {
            // A level restored from a save has no file stamps, so load it once to discover its
            // source files.
            _ = self.load_level();
        }
    }

    fn reload_files(&mut self) {
        self.target.file_stamps = self.target.file_stamps.restat_files();
        let load_result = self.load_packs().and_then(|()| self.load_level());
        self.has_errors = load_result.is_err();
        match load_result {
            Err(errors) => _ = self.event_sender.try_send(ReloadEvent::Failed(errors)),
            Ok(setup) => {
                let level = self.target.run.clone().zip(setup.clone());
                _ = self
                    .event_sender
                    .try_send(ReloadEvent::Loaded(self.last_valid_content.clone(), level));
                if let Some(Setup { level, content, .. }) = setup {
                    _ = self.event_sender.try_send(ReloadEvent::Checked(
                        checker::check_level(&level, &content).report,
                    ));
                }
            }
        }
    }

    fn load_packs(&mut self) -> Result<(), Report> {
        self.last_valid_content = Report::require(|report| {
            let pack = self.last_valid_content.pack.with_directories(&self.directories, report);
            self.pack_stamps = pack.get_file_stamps().clone();
            Some(match &self.pack_stamps == self.last_valid_content.pack.get_file_stamps() {
                true => self.last_valid_content.clone(),
                false => Arc::new(self.last_valid_content.reload_pack(&pack, report)),
            })
        })?;
        Ok(())
    }

    fn load_level(&mut self) -> Result<Option<Setup>, Report> {
        let load = || self.target.run.as_ref().map(|run| run.setup(&self.last_valid_content, None));
        let (setup, file_stamps) = FileStamps::record_reads(load);
        self.target.file_stamps = file_stamps;
        setup.transpose()
    }
}
