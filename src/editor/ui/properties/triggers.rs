//! The list of triggers, and the event and actions of the selected one.

use bevy_egui::egui::{Button, Ui};
use toml::{Table, Value, toml};

use super::{
    add_heading,
    fields::{Form, add_remove_button, show_name_list},
    schema::choose_field_kind,
};
use crate::editor::{
    Editor,
    document::{format_value, set_key},
    tools::Tool,
    ui::theme,
};

/// Returns the parameter of a new event or action called `name`, which refers to `tag`.
fn create_parameter(name: &str, tag: &str) -> Value {
    match name {
        "move_floor" | "move_ceiling" => toml! { tag = tag to = 1 }.into(),
        "health_below" => toml! { tag = tag share = 0.5 }.into(),
        "modify" => toml! { tag = tag with = {} }.into(),
        "surface" => toml! { tag = tag }.into(),
        "page" => toml! { title = "Title" text = "Text" }.into(),
        "wait" | "time" => 1.into(),
        "secret" | "exit" => true.into(),
        "message" | "objective" => "Text".into(),
        "flag" | "set" | "clear" => "flag".into(),
        "sound" => "switch".into(),
        "music" => "music_boss".into(),
        _ => tag.into(),
    }
}

/// Returns the keys that the table parameter of the event or action `name` may omit, each with its
/// default if it has one.
fn list_optional_keys(name: &str) -> (&'static [&'static str], Table) {
    match name {
        "move_floor" | "move_ceiling" => (&["speed", "crush"], toml! { speed = 1.5 crush = 0 }),
        "surface" => (&["wall", "floor", "ceiling", "side", "floor_effect"], Table::new()),
        "page" => (&["picture"], Table::new()),
        _ => (&[], Table::new()),
    }
}

/// Returns the name and the parameter of an event or action.
fn split_step(step: &Value) -> Option<(&str, &Value)> {
    step.as_table()?.iter().next().map(|(name, parameter)| (name.as_str(), parameter))
}

fn summarise_step(step: &Value) -> String {
    split_step(step).map_or_default(|(name, parameter)| {
        let subject = parameter.get("tag").unwrap_or(parameter);
        format!("{name} {}", subject.as_str().map_or_else(|| format_value(subject), str::to_owned))
    })
}

fn create_step(name: &str, tag: &str) -> Value {
    Table::from_iter([(name.into(), create_parameter(name, tag))]).into()
}

pub fn show_triggers(ui: &mut Ui, form: &mut Form, editor: &mut Editor) {
    form.is_trigger = true;
    let triggers = form.model.definitions.get_elements("triggers");
    ui.horizontal(|ui| {
        if ui.button("Link a switch").on_hover_text("Click a switch, and then its target").clicked()
        {
            editor.tools.select_tool(Tool::Link);
        }
        if ui.button("Add a timer").clicked() {
            let trigger = toml! { when = { time = 1 } actions = [{ message = "Text" }] };
            editor.selected_trigger =
                editor.apply_edit("Add trigger", |edit| Ok(edit.push_element("triggers", trigger)));
        }
    });
    for (index, trigger) in triggers.iter().enumerate() {
        let actions = trigger.get("actions").and_then(Value::as_array).into_iter().flatten();
        let actions: Vec<String> = actions.take(3).map(summarise_step).collect();
        let summary = format!(
            "{} → {}",
            trigger.get("when").map_or_default(summarise_step),
            actions.join(", ")
        );
        let is_selected = editor.selected_trigger == Some(index);
        if ui.add(Button::new(summary).selected(is_selected).truncate()).clicked() {
            editor.selected_trigger = (!is_selected).then_some(index);
        }
        if let Some(old) = trigger.as_table().filter(|_| is_selected) {
            let mut new = old.clone();
            ui.push_id(index, |ui| show_trigger(ui, form, &mut new));
            if ui.button("Delete this trigger").clicked() {
                editor.selected_trigger = None;
                editor.apply_change("Delete trigger", |edit| {
                    edit.set_element("triggers", index, None)
                });
            } else if new != *old {
                editor.apply_change("Trigger property", |edit| {
                    edit.set_element("triggers", index, Some(new))
                });
            }
            ui.separator();
        }
    }
    if triggers.is_empty() {
        ui.colored_label(theme::MUTED, "This level has no triggers.");
    }
}

fn show_trigger(ui: &mut Ui, form: &mut Form, trigger: &mut Table) {
    let registry = &form.model.content.vocabulary.triggers;
    let (event_names, action_names): (Vec<_>, Vec<_>) =
        (registry.iter_event_names().collect(), registry.iter_action_names().collect());
    add_heading(ui, "When");
    trigger
        .get_mut("when")
        .into_iter()
        .for_each(|when| show_step(ui, form, when, &event_names, |_| {}));
    add_heading(ui, "Actions");
    if let Some(Value::Array(actions)) = trigger.get_mut("actions") {
        let (mut removed_index, mut raised_index) = (None, None);
        for (index, action) in actions.iter_mut().enumerate() {
            ui.push_id(index, |ui| {
                show_step(ui, form, action, &action_names, |ui| {
                    removed_index = add_remove_button(ui, "Remove this action")
                        .then_some(index)
                        .or(removed_index);
                    if index > 0
                        && ui
                            .add(Button::new("↑").frame(false))
                            .on_hover_text("Run this action earlier")
                            .clicked()
                    {
                        raised_index = Some(index);
                    }
                });
            });
        }
        removed_index.inspect(|&index| _ = actions.remove(index));
        raised_index.inspect(|&index| actions.swap(index - 1, index));
        if let Some(name) = show_name_list(ui, "Add an action", 150.0, || action_names, |_, _| {}) {
            actions.push(create_step(name, form.model.list_tags().first().unwrap_or(&"")));
        }
    }
    if let Some((key, value)) =
        form.show_fields(ui, "trigger", &["repeat", "requires", "unless"], trigger, &Table::new())
    {
        set_key(trigger, &key, value);
    }
}

/// Shows an event or action, whose name is one of `names`. `add_buttons` ends its first row.
fn show_step(
    ui: &mut Ui,
    form: &mut Form,
    step: &mut Value,
    names: &[&'static str],
    add_buttons: impl FnOnce(&mut Ui),
) {
    let old = step.clone();
    let Some((name, parameter)) = split_step(&old) else { return };
    let (optional_keys, defaults) = list_optional_keys(name);
    let table = parameter.as_table().filter(|_| create_parameter(name, "").is_table());
    ui.horizontal(|ui| {
        if let Some(new_name) =
            show_name_list(ui, name, 104.0, || names.into(), |_, _| {}).filter(|it| *it != name)
        {
            let tags = form.model.list_tags();
            let tag =
                parameter.get("tag").unwrap_or(parameter).as_str().filter(|it| tags.contains(it));
            *step = create_step(new_name, tag.or(tags.first().copied()).unwrap_or_default());
        }
        let (kind, width) =
            (choose_field_kind(name, Some(parameter), true), ui.available_width() - 40.0);
        if let Some(value) = table
            .is_none()
            .then(|| form.show_value(ui, name, kind, Some(parameter), width))
            .flatten()
        {
            *step = Table::from_iter([(name.into(), value)]).into();
        }
        add_buttons(ui);
    });
    if let Some(table) = table {
        let own_keys = table.keys().map(String::as_str).filter(|key| !optional_keys.contains(key));
        let keys: Vec<&str> = own_keys.chain(optional_keys.iter().copied()).collect();
        let change = form.show_fields(ui, name, &keys, table, &defaults);
        let change =
            change.filter(|(key, value)| value.is_some() || optional_keys.contains(&key.as_str()));
        if let Some(((key, value), Value::Table(table))) = change.zip(step.get_mut(name)) {
            set_key(table, &key, value);
        }
    }
}
