//! The screen that downloads and opens files in a browser.

use bevy::prelude::*;

use super::saves::DownloadScreen;
use crate::{
    menus::{
        MenuApp, Screen,
        page::{Page, PageStyle, Row},
    },
    platform::{Browser, IS_BROWSER},
    session::DownloadRequest,
    store::{Recorder, SaveSlots},
};

pub fn plugin(app: &mut App) {
    app.add_screen(build_files_page);
}

#[derive(Clone, Copy)]
pub struct FilesScreen;

impl Screen for FilesScreen {}

/// Returns `quit_row`, or a row that opens this screen in a browser, where a game cannot quit.
pub fn select_quit_or_files_row(quit_row: Row) -> Row {
    if IS_BROWSER { Row::from_screen("Files", FilesScreen) } else { quit_row }
}

fn build_files_page(
    _: In<FilesScreen>,
    save_slots: Res<SaveSlots>,
    recorder: Option<Res<Recorder>>,
) -> Page {
    let rows = [
        Row::new("Open a file", |_| {
            Browser::get().inspect(|browser| browser.request_file(".save,.replay,.zip"));
        })
        .with_hint("A save, a replay or a pack's zip. You can also drop one on the page."),
        Row::from_screen("Download a save", DownloadScreen)
            .with_hint("Keep a copy, or continue on another device.")
            .with_enabled(save_slots.find_newest().is_some()),
        Row::from_event("Download the replay", DownloadRequest::Replay)
            .with_hint("Everything that you have played in this tab.")
            .with_enabled(recorder.is_some_and(|recorder| recorder.has_ticks())),
    ];
    Page::new(PageStyle::Compact, "Files", rows).with_back_row()
}
