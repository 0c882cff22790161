//! The properties of the selection, of the level and of its triggers.

mod cells;
mod components;
mod fields;
mod schema;
mod triggers;

use bevy_egui::egui::{RichText, ScrollArea, Ui};
use fields::Form;
use toml::Table;

use super::{EditorUi, theme};
use crate::{
    content::{Draft, Placement, list_field_names},
    editor::{
        Editor,
        document::{COLLECTION_KEYS, set_key, to_table},
        operations::Selection,
    },
};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Tab {
    Selection,
    #[default]
    Level,
    Triggers,
}

#[derive(Default)]
pub struct PropertiesState {
    tab: Tab,
    /// The selection and the trigger of the last frame. A change opens its tab.
    shown: (Option<Selection>, Option<usize>),
}

fn add_heading(ui: &mut Ui, text: impl Into<String>) {
    ui.add_space(4.0);
    ui.label(RichText::new(text).color(theme::ACCENT));
}

/// Returns the keys of `T` that are not among `excluded`.
fn list_keys<T: serde::de::DeserializeOwned>(excluded: &[&str]) -> Vec<&'static str> {
    list_field_names::<T>()
        .unwrap_or_default()
        .iter()
        .copied()
        .filter(|key| !excluded.contains(key))
        .collect()
}

impl EditorUi {
    pub(super) fn show_properties(&mut self, ui: &mut Ui, editor: &mut Editor) {
        let state = &mut self.properties;
        let (old_selection, old_trigger) =
            std::mem::replace(&mut state.shown, (editor.selection, editor.selected_trigger));
        if editor.selected_trigger.is_some() && editor.selected_trigger != old_trigger {
            state.tab = Tab::Triggers;
        } else if editor.selection.is_some() && editor.selection != old_selection {
            state.tab = Tab::Selection;
        }
        ui.horizontal(|ui| {
            for (tab, label) in
                [(Tab::Selection, "Selection"), (Tab::Level, "Level"), (Tab::Triggers, "Triggers")]
            {
                ui.selectable_value(&mut state.tab, tab, label);
            }
        });
        ui.separator();
        let model = editor.get_model().clone();
        let form = &mut Form { model: &model, thumbnails: &mut self.thumbnails, is_trigger: false };
        ScrollArea::vertical()
            .id_salt(state.tab as u8)
            .auto_shrink(false)
            .drag_to_scroll(false)
            .show(ui, |ui| match (state.tab, editor.selection) {
                (Tab::Level, _) => show_level(ui, form, editor),
                (Tab::Triggers, _) => triggers::show_triggers(ui, form, editor),
                (Tab::Selection, Some(Selection::Cells(rect))) => {
                    cells::show_cells(ui, form, rect, editor)
                }
                (Tab::Selection, Some(Selection::Actor(index))) => {
                    show_actor(ui, form, index, editor)
                }
                (Tab::Selection, None) => {
                    _ = ui.colored_label(
                        theme::MUTED,
                        "Click a cell or an actor with the Select tool.",
                    )
                }
            });
    }
}

fn show_level(ui: &mut Ui, form: &mut Form, editor: &mut Editor) {
    let table = &form.model.definitions.table;
    let keys = list_keys::<Draft>(&[&COLLECTION_KEYS[..], &["player", "start"]].concat());
    let start_key = table.contains_key("start").then_some("start");
    let keys: Vec<&str> = keys.into_iter().chain(start_key).collect();
    if let Some((key, value)) =
        form.show_fields(ui, "level", &keys, table, &to_table(&Draft::default()))
    {
        editor.apply_change("Level property", |edit| edit.set_setting(&key, value));
    }
    add_heading(ui, "The player");
    if let Some(overrides) = components::show_components(ui, form, "player", table.get("player")) {
        editor.apply_change("Player property", |edit| edit.set_setting("player", overrides));
    }
}

fn show_actor(ui: &mut Ui, form: &mut Form, index: usize, editor: &mut Editor) {
    let placement = form.model.definitions.clone_element("actors", index);
    let name = placement.get("actor").and_then(toml::Value::as_str).unwrap_or_default();
    add_heading(ui, name);
    let change = form.show_fields(
        ui,
        "actor",
        &list_keys::<Placement>(&["with"]),
        &placement,
        &Table::new(),
    );
    add_heading(ui, "Components");
    let overrides = components::show_components(ui, form, name, placement.get("with"));
    let is_required = |key: &str| ["actor", "at"].contains(&key);
    for (key, value) in change.into_iter().chain(overrides.map(|it| ("with".into(), it))) {
        if value.is_some() || !is_required(&key) {
            editor.apply_change("Actor property", |edit| {
                edit.modify_element("actors", index, |it| set_key(it, &key, value))
            });
        }
    }
}
