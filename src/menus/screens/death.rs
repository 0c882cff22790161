//! The death screen.

use bevy::prelude::*;

use super::{results::INPUT_GRACE_SECONDS, saves::LoadScreen, tomb::TombStatus};
use crate::{
    hud::style::PLAIN,
    input::{DeviceState, Signals},
    menus::{
        ContentBlock, MenuApp, MenuSet, MenuStack, Screen,
        navigation_input::{MenuInput, MenuInputQueue},
        page::{Page, PageStyle, Row},
        schedules::RootMenu,
    },
    session::{DeathCause, Request, RewindBuffer},
    sim::Stage,
    store::{Action, Input},
};

/// Time for which Fire must have been released before one of its inputs can activate a row.
const FIRE_RELEASE_SECONDS: f32 = 0.6;

pub fn plugin(app: &mut App) {
    app.add_screen(build_death_page).add_root_screen(RootMenu::Death, DeathScreen::default());
    app.add_systems(Update, discard_fire_input.in_set(MenuSet::RawInput));
}

/// Opens when the player dies.
#[derive(Clone, Copy, Default)]
struct DeathScreen {
    /// The screen's elapsed time when Fire was last down.
    last_fire_seconds: f32,
    /// Whether the pointer or the selection has moved since then.
    has_navigated: bool,
}

impl Screen for DeathScreen {
    const DISPLAY_DELAY_SECONDS: f32 = 1.0;
    const INPUT_DELAY_SECONDS: f32 = INPUT_GRACE_SECONDS;
}

fn build_death_page(
    _: In<DeathScreen>,
    (rewind_buffer, death_cause, stage): (Res<RewindBuffer>, Res<DeathCause>, Res<Stage>),
    tomb_status: TombStatus,
) -> Page {
    let rewind_row = rewind_buffer.is_available().then(|| {
        Row::from_event("Rewind", Request::Rewind).with_hint("Take back the last ten seconds.")
    });
    let rows = rewind_row.into_iter().chain([
        Row::from_event("Retry", Request::Restart)
            .with_hint("Start this level again, with what you brought to it."),
        Row::from_screen("Load game", LoadScreen).with_hint("Go back to a save."),
        Row::from_event("Leave for title", Request::Title),
    ]);
    let description = death_cause.get_description(&stage);
    Page::new(PageStyle::Compact, "You have fallen", rows)
        .with_blocks(description.map(|text| ContentBlock::Paragraph(text.into(), PLAIN)))
        .with_blocks(tomb_status.build_block())
}

/// Keeps the inputs that are bound to Fire from activating a row. Except for Space, such an input
/// may be its device's only way to do so, and is accepted after a pause and a deliberate move.
fn discard_fire_input(
    (mut stack, mut queue): (ResMut<MenuStack>, ResMut<MenuInputQueue>),
    (signals, devices): (Signals, Res<DeviceState>),
) {
    let Some(mut screen) = stack.get_top_screen::<DeathScreen>().copied() else { return };
    let now = stack.get_elapsed_seconds();
    let is_move = |input: &MenuInput| matches!(input, MenuInput::Move(_) | MenuInput::Hover(_));
    screen.has_navigated |= stack.is_displayed() && queue.inputs.iter().any(is_move);
    let is_deliberate = screen.has_navigated
        && now - screen.last_fire_seconds >= FIRE_RELEASE_SECONDS
        && !devices.just_pressed.contains(&Input::Key(KeyCode::Space));
    if signals.tapped(Action::Fire) && !is_deliberate {
        queue.inputs.retain(|input| !matches!(input, MenuInput::Accept | MenuInput::Click(_)));
    }
    if signals.tapped(Action::Fire) || signals.strength(Action::Fire) > 0.5 {
        screen = DeathScreen { last_fire_seconds: now, has_navigated: false };
    }
    stack.update_top_screen(screen);
}
