//! The pause menu, and confirmation dialogs for destructive actions.

use bevy::prelude::*;

use super::{
    files::select_quit_or_files_row,
    options::OptionsScreen,
    saves::{self, LoadScreen, SaveScreen},
    tomb::TombStatus,
};
use crate::{
    hud::style::{PLAIN, QUIET},
    input::DeviceState,
    menus::{
        ContentBlock, MenuApp, MenuContext, MenuSet, MenuStack, Screen, is_top_screen,
        navigation_input::{MenuInput, MenuInputQueue},
        page::{Page, PageStyle, Row},
        schedules::{OpenRootScreen, RootMenu},
    },
    session::{Playback, Request},
    store::{Input, SaveSlots, Slot},
};

pub fn plugin(app: &mut App) {
    app.add_screen(build_pause_page)
        .add_screen(build_focus_lost_page)
        .add_screen(build_confirmation_page);
    app.add_root_screen(RootMenu::Pause, PauseScreen);
    app.add_systems(OnEnter(RootMenu::Pause), open_focus_lost_screen.after(OpenRootScreen));
    app.add_systems(
        Update,
        resume_on_click.in_set(MenuSet::RawInput).run_if(is_top_screen::<FocusLostScreen>),
    );
}

/// The pause menu.
#[derive(Clone, Copy)]
struct PauseScreen;

impl Screen for PauseScreen {
    const RESUMES_ON_CLOSE: bool = true;
}

/// Covers the pause menu after the window loses focus.
#[derive(Clone, Copy)]
struct FocusLostScreen;

impl Screen for FocusLostScreen {}

/// A screen that asks before a destructive action.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Confirmation {
    Overwrite(Slot),
    Restart,
    Leave,
    Quit,
    ResetOptions,
    ResetControls,
}

impl Screen for Confirmation {}

fn build_pause_page(
    _: In<PauseScreen>,
    playback: Option<Res<Playback>>,
    tomb_status: TombStatus,
) -> Page {
    let (resume_row, options_row) =
        (Row::new("Resume", |menu| menu.resume_game()), Row::from_screen("Options", OptionsScreen));
    let rows = match playback.is_some() {
        true => vec![
            resume_row,
            options_row,
            Row::from_event("Leave for title", Request::Title),
            select_quit_or_files_row(Row::from_event("Quit", AppExit::Success)),
        ],
        false => vec![
            resume_row,
            Row::from_screen("Save game", SaveScreen),
            Row::from_screen("Load game", LoadScreen),
            options_row,
            Row::from_screen("Restart level", Confirmation::Restart),
            Row::from_screen("Leave for title", Confirmation::Leave),
            select_quit_or_files_row(Row::from_screen("Quit", Confirmation::Quit)),
        ],
    };
    Page::new(PageStyle::Compact, "Paused", rows).with_blocks(tomb_status.build_block())
}

pub(super) fn open_focus_lost_screen(mut stack: ResMut<MenuStack>, devices: Res<DeviceState>) {
    if devices.is_window_inactive() {
        stack.push_screen(FocusLostScreen);
    }
}

fn resume_on_click(
    mut menu: MenuContext,
    devices: Res<DeviceState>,
    mut queue: ResMut<MenuInputQueue>,
) {
    let is_resume_input = |input: &Input| {
        use GamepadButtonType::South;
        use KeyCode::*;
        matches!(
            input,
            Input::Mouse(_) | Input::Key(Enter | NumpadEnter | Space) | Input::Pad(South)
        )
    };
    let has_click = queue.inputs.iter().any(|input| matches!(input, MenuInput::Click(_)));
    if has_click || devices.just_pressed.iter().any(is_resume_input) {
        menu.resume_game();
        queue.inputs.clear();
    }
}

/// Builds a small page that leaves the view visible, for designers who edit in another window.
fn build_focus_lost_page(_: In<FocusLostScreen>) -> Page {
    Page::new(PageStyle::Toast, "Paused", [])
        .with_blocks([ContentBlock::Paragraph("Click to play on".into(), PLAIN)])
}

fn build_confirmation_page(In(confirmation): In<Confirmation>, save_slots: Res<SaveSlots>) -> Page {
    const UNSAVED_WARNING: &str = "Anything since your last save will be lost.";
    let (heading, confirm, warning) = match confirmation {
        Confirmation::Overwrite(_) => ("Overwrite?", "Overwrite", "This save will be lost."),
        Confirmation::Restart => ("Restart?", "Restart", UNSAVED_WARNING),
        Confirmation::Leave => ("Leave?", "Leave", UNSAVED_WARNING),
        Confirmation::Quit => ("Quit?", "Quit", UNSAVED_WARNING),
        Confirmation::ResetOptions => {
            ("Reset?", "Reset", "Every option but the controls goes back to its default.")
        }
        Confirmation::ResetControls => {
            ("Reset?", "Reset", "Every action gets its default keys and buttons.")
        }
    };
    let confirm = Row::new(confirm, move |menu| {
        menu.close_screen();
        match confirmation {
            Confirmation::Overwrite(slot) => menu.send_event(Request::Save(slot)),
            Confirmation::Restart => menu.send_event(Request::Restart),
            Confirmation::Leave => menu.send_event(Request::Title),
            Confirmation::Quit => menu.send_event(AppExit::Success),
            Confirmation::ResetOptions => menu.settings.reset_options(),
            Confirmation::ResetControls => menu.settings.reset_controls(),
        }
    });
    let page = Page::new(
        PageStyle::Compact,
        heading,
        [Row::new("Cancel", |menu| menu.close_screen()), confirm],
    );
    match confirmation {
        Confirmation::Overwrite(slot) => page
            .with_blocks([ContentBlock::Paragraph(warning.into(), QUIET)])
            .with_blocks(saves::build_slot_details(&save_slots, slot.into())),
        _ => page.with_blocks([ContentBlock::Paragraph(warning.into(), PLAIN)]),
    }
}
