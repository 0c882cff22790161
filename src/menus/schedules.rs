//! The menus' state, their two schedules, and the registration of screens.
//!
//! A frame can have several inputs, and each applies to the page that the previous one left. So
//! [`BuildPage`] and [`HandleInput`] run once per input, as `FixedUpdate` runs once per step.

use bevy::{
    ecs::schedule::{ExecutorKind, ScheduleLabel},
    prelude::*,
};

use super::{
    MenuStack, Page, Screen, is_top_screen,
    navigation_input::{MenuInput, MenuInputQueue},
    page_layout::PageLayout,
};
use crate::{
    input::{DeviceKind, DeviceState},
    session::{self, LevelStatus, Mode},
    view::Layout,
};

pub(super) fn plugin(app: &mut App) {
    app.add_computed_state::<RootMenu>().init_resource::<CurrentInput>();
    for label in [BuildPage.intern(), HandleInput.intern()] {
        app.edit_schedule(label, |schedule| {
            _ = schedule.set_executor_kind(ExecutorKind::SingleThreaded)
        });
    }
}

/// The state that selects the bottom screen of the stack. It is absent during play.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum RootMenu {
    Title,
    Pause,
    Death,
    Tally,
}

impl ComputedStates for RootMenu {
    type SourceStates = (Mode, LevelStatus);

    fn compute(sources: (Mode, LevelStatus)) -> Option<Self> {
        match sources {
            (Mode::Title, _) => Some(Self::Title),
            (Mode::Paused, _) => Some(Self::Pause),
            (Mode::Playing, LevelStatus::InProgress) => None,
            (Mode::Playing, LevelStatus::Died) => Some(Self::Death),
            (Mode::Playing, LevelStatus::Exited) => Some(Self::Tally),
        }
    }
}

/// The schedule that builds the top screen's page.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct BuildPage;

/// The schedule that handles the [`CurrentInput`].
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct HandleInput;

/// The input of this run of [`HandleInput`]. A system takes it to hide it from later systems.
#[derive(Resource, Default, Deref, DerefMut)]
pub(super) struct CurrentInput(Option<MenuInput>);

/// Registers menu screens.
pub(super) trait MenuApp {
    /// Runs the system `build_page` on each frame in which the top screen is an `S`. The system
    /// takes the screen as `In<S>`.
    fn add_screen<S: Screen, M>(&mut self, build_page: impl IntoSystem<S, Page, M>) -> &mut Self;

    /// Opens `screen` on entering `state`, and closes every screen on exiting it.
    fn add_root_screen(&mut self, state: RootMenu, screen: impl Screen) -> &mut Self;
}

impl MenuApp for App {
    fn add_screen<S: Screen, M>(&mut self, build_page: impl IntoSystem<S, Page, M>) -> &mut Self {
        let clone_screen = |stack: Res<MenuStack>| {
            stack.get_top_screen::<S>().expect("the run condition checks the type").clone()
        };
        let system = clone_screen.pipe(build_page).pipe(set_current_page);
        self.add_systems(BuildPage, system.run_if(is_top_screen::<S>))
    }

    fn add_root_screen(&mut self, state: RootMenu, screen: impl Screen) -> &mut Self {
        let open_screen = move |mut stack: ResMut<MenuStack>| stack.push_screen(screen.clone());
        self.add_systems(OnEnter(state), open_screen.in_set(OpenRootScreen))
            .add_systems(OnExit(state), |mut stack: ResMut<MenuStack>| stack.screens.clear())
    }
}

/// The system of an `OnEnter(RootMenu)` schedule that opens the root screen.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct OpenRootScreen;

/// Lays out and stores `page`, unless it was built before its selected row was known.
fn set_current_page(
    In(page): In<Page>,
    stack: ResMut<MenuStack>,
    layout: Res<Layout>,
    devices: Res<DeviceState>,
) {
    let MenuStack { screens, current_page } = stack.into_inner();
    let Some(top) = screens.last_mut() else { return };
    let selected_index =
        top.selected_index.unwrap_or(page.initial_index).min(page.rows.len().saturating_sub(1));
    if top.selected_index.replace(selected_index) == Some(selected_index) {
        let (size, is_touch) = (layout.hud.as_ivec2(), devices.last_device == DeviceKind::Touch);
        let page_layout = PageLayout::new(&page, size, selected_index, top.scroll_offset, is_touch);
        top.scroll_offset = page_layout.rows.first().map_or(0, |&(index, _)| index);
        *current_page = Some((page, page_layout));
    }
}

/// Rebuilds the displayed page from the current game state.
pub(super) fn run_page_schedule(world: &mut World) {
    session::apply_state_transitions(world);
    world.resource_mut::<MenuStack>().current_page = None;
    // A page can depend on the selected row, which the first run may only determine.
    for _ in 0..2 {
        let stack = world.resource::<MenuStack>();
        if stack.is_displayed() && stack.current_page.is_none() {
            world.run_schedule(BuildPage);
        }
    }
}

/// Runs [`HandleInput`] for each of this frame's inputs.
pub(super) fn run_input_schedule(world: &mut World) {
    for menu_input in std::mem::take(&mut world.resource_mut::<MenuInputQueue>().inputs) {
        run_page_schedule(world);
        if world.resource::<MenuStack>().is_accepting_input() {
            world.insert_resource(CurrentInput(Some(menu_input)));
            world.run_schedule(HandleInput);
        }
    }
}
