//! Saving and loading during a session.

use std::{fmt::Display, path::Path};

use bevy::{ecs::system::RunSystemOnce, prelude::*};
use image::RgbaImage;

use super::{
    CurrentRun, FrameSet, InterfaceSound, IoQueue, Library, Notice, control, flush_io_jobs,
};
use crate::{
    diagnostic::{Diagnostic, sanitise_text},
    sim::Outcome,
    storage,
    store::{Records, SaveGame, SaveId, SaveSlots, Slot, UserDirectories},
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<SaveSlots>().init_resource::<PendingSaves>();
    app.add_systems(PreStartup, load_slot_summaries.run_if(resource_exists::<UserDirectories>));
    app.add_systems(Update, write_pending_saves.after(FrameSet::Draw).before(FrameSet::Overlay));
}

/// A callback that returns a thumbnail of the last rendered view, for a save file.
#[derive(Resource, Clone, Copy)]
pub struct ThumbnailProvider(pub fn(&mut World) -> Option<RgbaImage>);

/// Saves captured in this frame. They are written after rendering, because a new level has no
/// thumbnail before that.
#[derive(Resource, Default)]
struct PendingSaves(Vec<(Slot, SaveGame)>);

fn load_slot_summaries(mut slots: ResMut<SaveSlots>, directories: Res<UserDirectories>) {
    *slots = SaveSlots::scan_directory(&directories);
}

pub(super) fn save_game(world: &mut World, slot: Slot) {
    // Saving after death would overwrite the save that the player needs to load.
    let is_playing = *world.resource::<Outcome>() == Outcome::Playing;
    let run_state = world.run_system_once(|current_run: CurrentRun| current_run.get_state());
    let Some(run_state) = run_state.filter(|_| is_playing) else {
        world.send_event(Notice::error("You can save only while you are playing a level"));
        return;
    };
    if world.contains_resource::<UserDirectories>() {
        let save = SaveGame::from_world(world, run_state);
        world.resource_mut::<PendingSaves>().0.push((slot, save));
    }
}

/// An exclusive system, because a thumbnail is a raycast of the whole world.
fn write_pending_saves(world: &mut World) {
    for (slot, save) in std::mem::take(&mut world.resource_mut::<PendingSaves>().0) {
        let thumbnail = world
            .get_resource::<ThumbnailProvider>()
            .copied()
            .and_then(|provider| provider.0(world));
        let directories = world.resource::<UserDirectories>().clone();
        let job = move || {
            let result = save.with_thumbnail(thumbnail).write_to_slot(slot, &directories);
            (slot, result.map(|()| SaveSlots::read_slot(slot, &directories)))
        };
        world.resource::<IoQueue>().submit_job(job, handle_write_result);
    }
}

fn handle_write_result(
    In((slot, result)): In<(Slot, Result<SaveSlots, Diagnostic>)>,
    mut slots: ResMut<SaveSlots>,
    mut notices: EventWriter<Notice>,
    mut sounds: EventWriter<InterfaceSound>,
) {
    match result {
        Ok(updated_slots) => {
            slots.merge_entries(updated_slots);
            if !matches!(slot, Slot::Auto(_)) {
                notices.send(Notice::info(format!("Saved: {slot}")));
                sounds.send(InterfaceSound("save".into()));
            }
        }
        Err(error) => _ = notices.send(Notice::error(format!("Not saved: {error}"))),
    }
}

/// Loads the save `id`, or the newest save if `id` is `None`. Pending saves are written first, so
/// that it reads them.
pub(super) fn load_game(world: &mut World, id: Option<SaveId>) {
    write_pending_saves(world);
    flush_io_jobs(world);
    let Some(id) = id.or_else(|| Some(world.resource::<SaveSlots>().find_newest()?.0)) else {
        world.send_event(Notice::error("There is no saved game to continue"));
        return;
    };
    let slot = id.slot;
    let path = world.get_resource::<UserDirectories>().map(|directories| id.get_path(directories));
    match path.filter(|path| storage::has_entry(path)) {
        Some(path) => load_file(world, &path, slot),
        None => _ = world.send_event(Notice::error(format!("{slot} is empty"))),
    }
}

/// Loads the save at `path`, which notices call `label`.
pub(super) fn load_file(world: &mut World, path: &Path, label: impl Display) {
    let library = world.resource::<Library>().0.clone();
    let notice = match SaveGame::load_from_file(path, world, &library) {
        Ok((mut run_state, warnings)) => {
            run_state.run.route = world.resource::<Records>().restore_route(run_state.run.route);
            world.run_system_once_with(run_state, control::resume_run);
            world.send_event_batch(warnings.into_iter().map(Notice::error));
            Notice::info(format!("Loaded: {}", sanitise_text(label)))
        }
        Err(error) => Notice::error(format!("Not loaded: {error}")),
    };
    world.send_event(notice);
}
