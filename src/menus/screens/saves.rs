//! The save and load screens.

use bevy::prelude::*;
use jiff::tz::TimeZone;

use super::{format_difficulty, pause::Confirmation};
use crate::{
    art::canvas::Type,
    hud::style::{ALARM, GILT, QUIET},
    menus::{
        ContentBlock, MenuApp, MenuStack, Screen,
        page::{Page, PageStyle, Row},
    },
    session::{DownloadRequest, Request},
    store::{SaveId, SaveSlots, SaveSummary, Slot},
};

pub fn plugin(app: &mut App) {
    app.add_screen(build_save_page).add_screen(build_load_page).add_screen(build_download_page);
}

/// Lists the numbered slots.
#[derive(Clone, Copy)]
pub struct SaveScreen;

impl Screen for SaveScreen {}

/// Lists every save file.
#[derive(Clone, Copy)]
pub struct LoadScreen;

impl Screen for LoadScreen {}

/// Lists every save file, to download one.
#[derive(Clone, Copy)]
pub struct DownloadScreen;

impl Screen for DownloadScreen {}

fn build_save_page(_: In<SaveScreen>, save_slots: Res<SaveSlots>, stack: Res<MenuStack>) -> Page {
    let ids: Vec<SaveId> =
        (1..=Slot::NUMBERED).map(|number| Slot::Numbered(number).into()).collect();
    let page = build_slot_list_page(
        &save_slots,
        "Save game",
        &ids,
        stack.get_selected_index(),
        |SaveId { slot, .. }| match save_slots.get_summary(slot) {
            None => Row::from_event(slot.to_string(), Request::Save(slot)),
            Some(_) => Row::from_screen(slot.to_string(), Confirmation::Overwrite(slot)),
        },
    );
    Page {
        initial_index: ids.iter().position(|&id| save_slots.get_summary(id).is_none()).unwrap_or(0),
        ..page
    }
}

fn build_load_page(_: In<LoadScreen>, save_slots: Res<SaveSlots>, stack: Res<MenuStack>) -> Page {
    build_file_list_page(&save_slots, "Load game", &stack, Request::LoadFile)
}

fn build_download_page(
    _: In<DownloadScreen>,
    save_slots: Res<SaveSlots>,
    stack: Res<MenuStack>,
) -> Page {
    build_file_list_page(&save_slots, "Download a save", &stack, DownloadRequest::Save)
}

/// Builds a page with a row for each save file, which sends the event from `build_event`.
fn build_file_list_page<E: Event + Clone>(
    save_slots: &SaveSlots,
    heading: &str,
    stack: &MenuStack,
    build_event: fn(SaveId) -> E,
) -> Page {
    let list_ids = |slot: Slot| [slot.into()].into_iter().chain(save_slots.list_archived(slot));
    let ids: Vec<SaveId> = Slot::all().flat_map(list_ids).collect();
    // Unreadable saves stay enabled, so that activating one shows the full error as a notice.
    let page = build_slot_list_page(save_slots, heading, &ids, stack.get_selected_index(), |id| {
        let (label, hint) = match (id.slot, id.archive_index) {
            (Slot::Auto(_), 0) => (id.slot.to_string(), "Saved by itself as each level starts."),
            (_, 0) => (id.slot.to_string(), ""),
            _ => ("  Earlier".into(), "Kept when a later save took its place."),
        };
        Row::from_event(label, build_event(id))
            .with_hint(hint)
            .with_enabled(save_slots.get_summary(id).is_some())
    });
    let newest_slot = save_slots.find_newest().map(|(id, _)| id);
    Page { initial_index: ids.iter().position(|&id| Some(id) == newest_slot).unwrap_or(0), ..page }
}

fn build_slot_list_page(
    save_slots: &SaveSlots,
    heading: &str,
    ids: &[SaveId],
    selected_index: usize,
    build_row: impl Fn(SaveId) -> Row,
) -> Page {
    let rows = ids.iter().map(|&id| match save_slots.get_summary(id) {
        None => build_row(id).with_value("Empty"),
        Some(Ok(summary)) => build_row(id).with_value(&summary.level_title),
        Some(Err(_)) => Row { has_warning: true, ..build_row(id).with_value("Unreadable") },
    });
    let id = ids[selected_index.min(ids.len() - 1)];
    Page::new(PageStyle::Preview, heading, rows)
        .with_back_row()
        .with_blocks(build_slot_details(save_slots, id))
}

/// Builds the thumbnail and summary blocks for `slot`. Their height is constant, so that the
/// adjacent rows do not move.
pub fn build_slot_details(save_slots: &SaveSlots, id: SaveId) -> Vec<ContentBlock> {
    let make_image_block =
        |image| ContentBlock::Image(SaveSummary::MAX_THUMBNAIL_SIZE.as_ivec2(), image);
    let make_text_block = |text: &str, style: Type, line_count| {
        ContentBlock::FixedParagraph(text.into(), style, line_count)
    };
    match save_slots.get_summary(id) {
        None => vec![make_image_block(None), make_text_block("Nothing is saved here", QUIET, 3)],
        Some(Err(error)) => vec![make_image_block(None), make_text_block(&error.message, ALARM, 3)],
        Some(Ok(summary)) => {
            let progress_text = format!(
                "{} · {}",
                format_difficulty(summary.difficulty),
                summary.play_time.clock()
            );
            vec![
                make_image_block(summary.thumbnail.clone()),
                make_text_block(&summary.level_title, GILT, 1),
                make_text_block(&progress_text, QUIET, 1),
                make_text_block(&summary.format_date(TimeZone::system()), QUIET, 1),
            ]
        }
    }
}
