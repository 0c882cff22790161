//! Opens a save, replay or pack that is dropped on the window, and offers files as downloads.

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use jiff::{Timestamp, tz::TimeZone};

use super::{FrameSet, ModRequest, Notice, flush_io_jobs, recording, saving, start_playback};
use crate::{
    content::read_file,
    diagnostic::Diagnostic,
    platform::Browser,
    storage,
    store::{Recorder, Replay, SaveGame, SaveId, UserDirectories},
};

pub(super) fn plugin(app: &mut App) {
    app.add_event::<FileDragAndDrop>().add_event::<DownloadRequest>();
    let systems = (open_dropped_files, handle_download_requests)
        .before(super::requests::handle_requests)
        .run_if(resource_exists::<UserDirectories>);
    app.add_systems(Update, systems.in_set(FrameSet::Requests));
}

/// Offers a file as a browser download.
#[derive(Event, Clone, Copy)]
pub(crate) enum DownloadRequest {
    Save(SaveId),
    /// The recording so far, which continues afterwards.
    Replay,
}

fn open_dropped_files(mut drops: EventReader<FileDragAndDrop>, mut commands: Commands) {
    for event in drops.read() {
        if let FileDragAndDrop::DroppedFile { path_buf, .. } = event {
            let path = path_buf.clone();
            commands.add(|world: &mut World| open_file(world, path));
        }
    }
}

/// Identifies the file by its signature, since a download may have been renamed.
fn open_file(world: &mut World, path: PathBuf) {
    let prefix = storage::is_file(&path).then(|| storage::read_prefix(&path, 64).ok());
    let prefix = prefix.flatten().unwrap_or_default();
    let has_extension = |expected| path.extension().is_some_and(|extension| extension == expected);
    recording::write_checkpoint(world);
    if SaveGame::has_signature(&prefix) || has_extension("save") {
        saving::load_file(world, &path, Path::new(path.file_name().unwrap_or_default()).display());
    } else if Replay::has_signature(&prefix) || has_extension("replay") {
        let result = Replay::from_file(&path).and_then(|replay| start_playback(world, replay));
        world.send_event_batch(
            result.err().map(|error| Notice::error(format!("Not opened: {error}"))),
        );
    } else {
        world.send_event(ModRequest::Install(path));
    }
}

fn handle_download_requests(mut requests: EventReader<DownloadRequest>, mut commands: Commands) {
    for &request in requests.read() {
        commands.add(move |world: &mut World| {
            let notice = match download_file(world, request) {
                Ok(name) => Notice::info(format!("Downloaded {name}")),
                Err(error) => Notice::error(format!("Not downloaded: {error}")),
            };
            world.send_event(notice);
        });
    }
}

/// Returns the name of the download.
fn download_file(world: &mut World, request: DownloadRequest) -> Result<String, Diagnostic> {
    let (bytes, extension) = match request {
        DownloadRequest::Save(id) => {
            flush_io_jobs(world);
            (read_file(&id.get_path(world.resource()))?, "save")
        }
        DownloadRequest::Replay => {
            let recorder = world.remove_resource::<Recorder>();
            let mut recorder =
                recorder.ok_or_else(|| Diagnostic::error("replay", "recording has stopped"))?;
            let bytes = recorder.export_bytes(world);
            world.insert_resource(recorder);
            (bytes?, "replay")
        }
    };
    let now = TimeZone::system().to_datetime(Timestamp::now());
    let name = format!("raykeep-{}.{extension}", now.strftime("%F-%H%M%S"));
    Browser::get().inspect(|browser| browser.download_file(&name, &bytes));
    Ok(name)
}
