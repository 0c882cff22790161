//! The rebinding screens: the action list, one action's bindings, and input capture.

use bevy::prelude::*;

use super::pause::Confirmation;
use crate::{
    hud::style::{PLAIN, QUIET},
    input::{DeviceState, is_designer_key},
    menus::{
        ContentBlock, MenuApp, MenuContext, MenuSet, MenuStack, Screen,
        navigation_input::MenuInputQueue,
        page::{Page, PageStyle, Row},
    },
    sim::Actions,
    store::{Action, Input, Settings},
};

/// Timeout for input capture. Every button is bindable, so gamepad and mouse users cancel by
/// waiting.
const CAPTURE_TIMEOUT_SECONDS: f32 = 5.0;

pub fn plugin(app: &mut App) {
    app.add_screen(build_controls_page)
        .add_screen(build_bindings_page)
        .add_screen(build_capture_page);
    app.add_systems(Update, capture_binding.in_set(MenuSet::RawInput));
}

/// Lists the actions.
#[derive(Clone, Copy)]
pub struct ControlsScreen;

impl Screen for ControlsScreen {}

/// Lists the bindings of one action.
#[derive(Clone, Copy)]
struct ActionBindingsScreen(Action);

impl Screen for ActionBindingsScreen {}

/// Waits for an input to bind to the action.
#[derive(Clone, Copy)]
struct CaptureBindingScreen(Action);

impl Screen for CaptureBindingScreen {
    const HAS_COUNTDOWN: bool = true;
}

fn build_controls_page(
    _: In<ControlsScreen>,
    settings: Res<Settings>,
    plugin_actions: Res<Actions>,
) -> Page {
    let plugin_actions = &*plugin_actions;
    let rows = Action::all(plugin_actions).map(|action| {
        let inputs = settings.inputs(action, plugin_actions);
        let names: Vec<String> = inputs.iter().map(Input::to_string).collect();
        let conflicts: Vec<String> = inputs
            .iter()
            .filter_map(|&input| describe_conflict(&settings, plugin_actions, action, input))
            .collect();
        let row = Row::from_screen(action.title(plugin_actions), ActionBindingsScreen(action));
        match (names.join(", "), conflicts.join(" ")) {
            (names, _) if names.is_empty() => {
                row.with_value("-").with_hint("Nothing is bound to this.")
            }
            (names, conflicts) if conflicts.is_empty() => row
                .with_value(names)
                .with_hint("Keys go by position, and are named as on a US keyboard."),
            (names, conflicts) => Row {
                has_warning: true,
                ..row.with_value(format!("! {names}")).with_hint(conflicts)
            },
        }
    });
    let reset = Row::from_screen("Reset controls", Confirmation::ResetControls);
    Page::new(PageStyle::List, "Controls", rows.chain([reset])).with_back_row()
}

/// Returns a message that lists the bindings of `input` other than `action`, if there are any.
fn describe_conflict(
    settings: &Settings,
    plugin_actions: &Actions,
    action: Action,
    input: Input,
) -> Option<String> {
    let other_actions = settings.find_bound_actions(input, plugin_actions).into_iter();
    let mut other_actions: Vec<String> = other_actions
        .filter(|&other_action| other_action != action)
        .map(|other_action| other_action.title(plugin_actions))
        .collect();
    if matches!(input, Input::Key(key) if is_designer_key(key)) {
        other_actions.push("a designer's switch".into());
    }
    (!other_actions.is_empty())
        .then(|| format!("{input} is also bound to {}.", other_actions.join(" and ")))
}

fn build_bindings_page(
    In(ActionBindingsScreen(action)): In<ActionBindingsScreen>,
    (settings, plugin_actions): (Res<Settings>, Res<Actions>),
) -> Page {
    let plugin_actions = &*plugin_actions;
    let binding_rows = settings.inputs(action, plugin_actions).into_iter().map(|input| {
        let remove = move |menu: &mut MenuContext| {
            update_bindings(menu, action, |inputs| {
                inputs.retain(|&bound_input| bound_input != input)
            })
        };
        let row = Row::new(input.to_string(), remove);
        match describe_conflict(&settings, plugin_actions, action, input) {
            Some(conflict) => {
                Row { has_warning: true, ..row.with_value("! Remove").with_hint(conflict) }
            }
            None => row.with_value("Remove"),
        }
    });
    let add = Row::from_screen("Add", CaptureBindingScreen(action))
        .with_hint("A key, a button, the wheel or a stick.");
    let defaults = Settings::default().inputs(action, plugin_actions);
    let reset = Row::new("Reset", move |menu| {
        update_bindings(menu, action, |inputs| inputs.clone_from(&defaults))
    });
    Page::new(
        PageStyle::List,
        action.title(plugin_actions),
        [add].into_iter().chain(binding_rows).chain([reset]),
    )
    .with_back_row()
}

fn build_capture_page(
    In(CaptureBindingScreen(action)): In<CaptureBindingScreen>,
    (stack, plugin_actions): (Res<MenuStack>, Res<Actions>),
) -> Page {
    let remaining_seconds = (CAPTURE_TIMEOUT_SECONDS - stack.get_elapsed_seconds()).ceil().max(1.0);
    Page::new(PageStyle::Compact, action.title(&plugin_actions), []).with_blocks([
        ContentBlock::Paragraph(
            "Press a key or a button, turn the wheel or push a stick.".into(),
            PLAIN,
        ),
        ContentBlock::Paragraph(format!("Cancelling in {remaining_seconds}"), QUIET),
    ])
}

fn capture_binding(
    mut menu: MenuContext,
    devices: Res<DeviceState>,
    mut queue: ResMut<MenuInputQueue>,
) {
    let Some(&CaptureBindingScreen(action)) = menu.stack.get_top_screen() else { return };
    queue.inputs.clear();
    let input = devices.just_pressed.iter().copied().find(|input| input.has_name());
    let is_cancel = input == Some(Input::Key(KeyCode::Escape)) && action != Action::Pause;
    match input.filter(|_| !is_cancel) {
        Some(input) => {
            update_bindings(&mut menu, action, |inputs| inputs.push(input));
            menu.play_sound("menu_select");
        }
        None if is_cancel || menu.stack.get_elapsed_seconds() > CAPTURE_TIMEOUT_SECONDS => {
            menu.play_sound("menu_back")
        }
        None => return,
    }
    menu.close_screen();
}

fn update_bindings(menu: &mut MenuContext, action: Action, update: impl FnOnce(&mut Vec<Input>)) {
    let mut inputs = menu.settings.inputs(action, &menu.plugin_actions);
    update(&mut inputs);
    menu.settings.bind(action, inputs, &menu.plugin_actions);
}
