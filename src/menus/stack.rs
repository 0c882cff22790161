//! The stack of open screens.

use std::any::Any;

use bevy::prelude::*;

use super::{Page, Row, page_layout::PageLayout};

/// A type that identifies a menu screen, and holds its parameters. Register it with
/// [`add_screen`](super::MenuApp::add_screen).
pub(super) trait Screen: Clone + Send + Sync + 'static {
    /// Time from opening the screen until it is displayed.
    const DISPLAY_DELAY_SECONDS: f32 = 0.0;
    /// Time from displaying the screen until it accepts input.
    const INPUT_DELAY_SECONDS: f32 = 0.0;
    /// Whether "Back" resumes the game when this is the root screen.
    const RESUMES_ON_CLOSE: bool = false;
    /// Whether the page changes with time, so that the game must not become idle.
    const HAS_COUNTDOWN: bool = false;
}

/// The stack of open menu screens.
#[derive(Resource, Default)]
pub struct MenuStack {
    /// Ordered from the root screen to the top screen.
    pub(super) screens: Vec<ScreenState>,
    pub(super) current_page: Option<(Page, PageLayout)>,
}

/// One open screen and its navigation state.
pub(super) struct ScreenState {
    /// A value of a [`Screen`] type.
    screen: Box<dyn Any + Send + Sync>,
    display_delay_seconds: f32,
    input_delay_seconds: f32,
    resumes_on_close: bool,
    has_countdown: bool,
    /// Index of the selected row, or `None` until the page supplies its initial index.
    pub selected_index: Option<usize>,
    /// Index of the first visible row.
    pub scroll_offset: usize,
    /// Time since the screen was opened.
    pub elapsed_seconds: f32,
}

impl MenuStack {
    /// Returns the displayed page, if any.
    pub fn get_page(&self) -> Option<&Page> {
        self.current_page.as_ref().map(|(page, _)| page)
    }

    /// Returns the selected row of the displayed page.
    pub fn get_selected_row(&self) -> Option<&Row> {
        self.get_page()?.rows.get(self.screens.last()?.selected_index?)
    }

    /// Returns the overlay rectangle of the row with `label`, or `None` if it is not visible.
    #[cfg(any(test, target_arch = "wasm32"))]
    pub fn get_row_rect(&self, label: &str) -> Option<IRect> {
        let (page, page_layout) = self.current_page.as_ref()?;
        page_layout
            .rows
            .iter()
            .find(|&&(index, _)| page.rows[index].label == label)
            .map(|row| row.1)
    }

    /// Returns whether no screen is open.
    pub(crate) fn is_empty(&self) -> bool {
        self.screens.is_empty()
    }

    /// Returns whether the top screen shows a countdown, and so needs redrawing without input.
    pub(crate) fn is_counting_down(&self) -> bool {
        self.screens.last().is_some_and(|top| top.has_countdown)
    }

    /// Returns the top screen if it is an `S`.
    pub(super) fn get_top_screen<S: Screen>(&self) -> Option<&S> {
        self.screens.last()?.screen.downcast_ref()
    }

    /// Returns the index of the top screen's selected row, or 0 before its first page is built.
    pub(super) fn get_selected_index(&self) -> usize {
        self.screens.last().and_then(|top| top.selected_index).unwrap_or(0)
    }

    /// Returns the time since the top screen was opened.
    pub(super) fn get_elapsed_seconds(&self) -> f32 {
        self.screens.last().map_or(0.0, |top| top.elapsed_seconds)
    }

    /// Returns whether a screen is open and its display delay has elapsed.
    pub(super) fn is_displayed(&self) -> bool {
        self.screens.last().is_some_and(|top| top.elapsed_seconds >= top.display_delay_seconds)
    }

    /// Returns whether a screen is open and both of its delays have elapsed.
    pub(super) fn is_accepting_input(&self) -> bool {
        self.screens.last().is_some_and(|top| {
            top.elapsed_seconds >= top.display_delay_seconds + top.input_delay_seconds
        })
    }

    /// Returns whether "Back" has an effect on the top screen.
    pub(super) fn can_go_back(&self) -> bool {
        self.screens.len() > 1 || self.screens.last().is_some_and(|top| top.resumes_on_close)
    }

    /// Opens `screen` above the others.
    pub(super) fn push_screen<S: Screen>(&mut self, screen: S) {
        self.screens.push(ScreenState {
            screen: Box::new(screen),
            display_delay_seconds: S::DISPLAY_DELAY_SECONDS,
            input_delay_seconds: S::INPUT_DELAY_SECONDS,
            resumes_on_close: S::RESUMES_ON_CLOSE,
            has_countdown: S::HAS_COUNTDOWN,
            selected_index: None,
            scroll_offset: 0,
            elapsed_seconds: 0.0,
        });
    }

    /// Replaces the parameters of the top screen if it is an `S`, keeping its navigation state.
    pub(super) fn update_top_screen<S: Screen>(&mut self, screen: S) {
        if let Some(top) = self.screens.last_mut().and_then(|top| top.screen.downcast_mut()) {
            *top = screen;
        }
    }
}

/// A run condition that is true while the top screen is an `S`.
pub(super) fn is_top_screen<S: Screen>(stack: Res<MenuStack>) -> bool {
    stack.get_top_screen::<S>().is_some()
}

pub(super) fn advance_screen_timers(mut stack: ResMut<MenuStack>, time: Res<Time<Real>>) {
    for screen_state in &mut stack.screens {
        screen_state.elapsed_seconds += time.delta_seconds();
    }
}
