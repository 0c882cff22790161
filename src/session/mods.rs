//! Installed packs: listing them, installing one that is dropped on the window, and switching to one.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use bevy::prelude::*;

use super::{
    FrameSet, IoQueue, Library, LiveReload, Notice, Request, Run, requests::handle_requests,
};
use crate::{
    content::{Content, Pack, PackInfo, list_visible_entries, write_pack_archive},
    diagnostic::{Diagnostic, Report, sanitise_text},
    platform::IS_BROWSER,
    sim::Outcome,
    storage,
    store::{Records, SaveSlots, Slot, UserDirectories},
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<InstalledPacks>().init_resource::<BasePacks>().init_resource::<GameTitle>();
    app.add_event::<ModRequest>().add_event::<PackSwitched>();
    let system =
        handle_mod_requests.after(handle_requests).run_if(resource_exists::<UserDirectories>);
    app.add_systems(Update, system.in_set(FrameSet::Requests));
}

/// The packs in the mods directory as of the last [`ModRequest::Scan`], sorted by file name.
#[derive(Resource, Default, Deref)]
pub(crate) struct InstalledPacks(Vec<(PathBuf, PackInfo)>);

/// The directories that stand for the built-in game, such as the checkout under `cargo run`.
#[derive(Resource, Default)]
pub(crate) struct BasePacks(pub Vec<PathBuf>);

/// The title of the game that the [`BasePacks`] make.
#[derive(Resource, Deref)]
pub(crate) struct GameTitle(pub String);

impl GameTitle {
    pub const BUILT_IN: &str = "Raykeep";
}

impl Default for GameTitle {
    fn default() -> Self {
        Self(Self::BUILT_IN.into())
    }
}

#[derive(Event, Clone)]
pub(crate) enum ModRequest {
    /// Copies this pack into the mods directory. In a browser, also starts it.
    Install(PathBuf),
    /// Updates [`InstalledPacks`].
    Scan,
    /// Returns to the title screen with this pack, or with none, in place of the current packs.
    Start(Option<PathBuf>),
}

/// Sent when [`Library`] has been replaced by the definitions of another pack.
#[derive(Event)]
pub(super) struct PackSwitched;

/// Everything that belongs to one pack, read in the background.
struct LoadedPack {
    /// `None` for the base game.
    title: Option<String>,
    content: Arc<Content>,
    directories: UserDirectories,
    slots: SaveSlots,
    records: Records,
    /// Errors of the saves and records, which do not prevent play.
    storage_report: Report,
}

fn handle_mod_requests(
    mut requests: EventReader<ModRequest>,
    (library, base_packs, directories): (Res<Library>, Res<BasePacks>, Res<UserDirectories>),
    io_queue: Res<IoQueue>,
) {
    for request in requests.read().cloned() {
        let (library, base_packs, directories) =
            (library.0.clone(), base_packs.0.clone(), directories.clone());
        match request {
            ModRequest::Install(source) => io_queue.submit_job(
                move || install_pack(&source, &library, &directories.get_mods_directory()),
                report_installation,
            ),
            ModRequest::Scan => io_queue.submit_job(
                move || scan_packs(&directories.get_mods_directory()),
                |In(scanned), mut installed: ResMut<InstalledPacks>| *installed = scanned,
            ),
            ModRequest::Start(pack) => {
                io_queue.submit_job(
                    move || load_pack(pack, &base_packs, &library, &directories),
                    switch_pack,
                );
            }
        }
    }
}

fn scan_packs(mods_directory: &Path) -> InstalledPacks {
    let entries = list_visible_entries(mods_directory).unwrap_or_default().into_iter();
    let read_info =
        |path: PathBuf| (path.clone(), PackInfo::read_from_pack(&path, &mut Report::default()));
    InstalledPacks(entries.filter(|path| storage::is_directory(path)).map(read_info).collect())
}

/// Loads `packs` over the built-in files and components of `library`, and returns the first error.
fn load_content(packs: &[PathBuf], library: &Content) -> Result<Content, Diagnostic> {
    let mut report = Report::default();
    let content = Content::load_pack(
        &library.pack.with_directories(packs, &mut report),
        &library.vocabulary,
        &mut report,
    );
    report.errors().next().cloned().map_or(Ok(content), Err)
}

fn load_pack(
    pack: Option<PathBuf>,
    base_packs: &[PathBuf],
    library: &Content,
    directories: &UserDirectories,
) -> Result<LoadedPack, Diagnostic> {
    let content = Arc::new(load_content(&[base_packs, pack.as_slice()].concat(), library)?);
    let mut storage_report = Report::default();
    let directories = directories.open_for_packs(pack.as_slice(), &mut storage_report);
    Ok(LoadedPack {
        title: pack.map(|pack| PackInfo::read_from_pack(&pack, &mut Report::default()).title),
        content,
        slots: SaveSlots::scan_directory(&directories),
        records: storage_report.ok(Records::read_from_disk(&directories)).unwrap_or_default(),
        directories,
        storage_report,
    })
}

fn switch_pack(
    In(result): In<Result<LoadedPack, Diagnostic>>,
    mut commands: Commands,
    (live_reload, game_title): (Option<Res<LiveReload>>, Res<GameTitle>),
    (mut requests, mut switches): (EventWriter<Request>, EventWriter<PackSwitched>),
    mut notices: EventWriter<Notice>,
) {
    let pack = match result {
        Ok(pack) => pack,
        Err(error) => {
            notices.send(Notice::error(format!("Not started: {error}")));
            return;
        }
    };
    if live_reload.is_some() {
        commands.insert_resource(LiveReload::new(
            pack.content.clone(),
            pack.content.pack.get_directories().into(),
        ));
    }
    commands.insert_resource(Library(pack.content));
    commands.insert_resource(pack.directories);
    commands.insert_resource(pack.slots);
    commands.insert_resource(pack.records);
    requests.send(Request::Title);
    switches.send(PackSwitched);
    let title = sanitise_text(pack.title.as_ref().unwrap_or(&game_title.0));
    notices.send(Notice::info(format!("Now playing {title}")));
    notices.send_batch(pack.storage_report.errors().map(Notice::error));
}

/// Copies the pack at `source` into `mods_directory` as a zip, if its definitions have no errors.
/// A different version that was installed under the same name is kept as a backup. Returns its path.
fn install_pack(
    source: &Path,
    library: &Content,
    mods_directory: &Path,
) -> Result<PathBuf, Diagnostic> {
    Pack::find_root(source)?;
    let content = load_content(&[source.into()], library)?;
    let mut target = mods_directory.join(source.file_name().unwrap_or_default());
    // A hidden file, so that a scan does not list it.
    let staged = mods_directory.join(".installing.zip");
    if storage::is_archive_path(source) {
        storage::copy_atomically(source, &staged)?;
    } else {
        target.add_extension("zip");
        write_pack_archive(source, &content, &staged)?;
    }
    if storage::has_entry(&target) && !storage::is_same_archive(&staged, &target) {
        storage::create_backup(&target)?;
    }
    storage::move_entry(&staged, &target)?;
    Ok(target)
}

fn report_installation(
    In(result): In<Result<PathBuf, Diagnostic>>,
    (run, outcome): (Option<Res<Run>>, Res<Outcome>),
    (mut notices, mut requests): (EventWriter<Notice>, EventWriter<Request>),
    mut mod_requests: EventWriter<ModRequest>,
) {
    mod_requests.send(ModRequest::Scan);
    match result {
        Ok(pack) if IS_BROWSER => {
            // Switching packs ends the run.
            if run.is_some() && *outcome == Outcome::Playing {
                requests.send(Request::Save(Slot::Quick));
            }
            mod_requests.send(ModRequest::Start(Some(pack)));
        }
        Ok(pack) => {
            let title =
                sanitise_text(PackInfo::read_from_pack(&pack, &mut Report::default()).title);
            let text = format!("Installed {title}. Start it from Mods on the title screen");
            notices.send(Notice::info(text));
        }
        Err(error) => _ = notices.send(Notice::error(format!("Not installed: {error}"))),
    }
}
