//! The components of an actor or of the player, including those that plugins register.

use bevy_egui::egui::{RichText, Ui, collapsing_header::CollapsingState};
use toml::{Table, Value};

use super::{
    fields::{Form, add_remove_button, show_name_list},
    schema::STATE_KEYS,
};
use crate::{
    content::Parts,
    editor::{
        document::{get_child_table, set_key},
        ui::theme,
    },
};

/// Shows the components of the actor `name` with `overrides`. After a change, returns the new
/// overrides, which are `None` if there are none left.
pub fn show_components(
    ui: &mut Ui,
    form: &mut Form,
    name: &str,
    overrides: Option<&Value>,
) -> Option<Option<Value>> {
    let (content, old) =
        (&form.model.content, overrides.and_then(Value::as_table).cloned().unwrap_or_default());
    let (registry, base) = (&content.vocabulary, content.actors.get(name)?);
    let (actor, mut new) = (base.with_valid_overrides(&Parts(old.clone()), content), old.clone());
    // The spelling of a component's name in the overrides, or else its shortest.
    let get_key = |registered_name: &str| {
        let mut names =
            old.keys().map(String::as_str).chain(registry.iter_names().map(|it| it as &str));
        names
            .find(|name| registry.resolve_name(name) == registered_name)
            .unwrap_or(registered_name)
            .to_owned()
    };
    for (registered_name, value) in actor.iter_component_values() {
        let key = get_key(registered_name);
        let state = CollapsingState::load_with_default_open(
            ui.ctx(),
            ui.id().with(&key),
            old.contains_key(&key),
        );
        let mut is_removed = false;
        let header = state.show_header(ui, |ui| {
            ui.label(RichText::new(&key).color(if old.contains_key(&key) {
                theme::TEXT
            } else {
                theme::MUTED
            }));
            is_removed = add_remove_button(ui, "Remove this component");
        });
        header.body_unindented(|ui| match registry.list_field_names(registered_name) {
            Some(keys) => {
                let keys: Vec<&str> =
                    keys.iter().copied().filter(|key| !STATE_KEYS.contains(key)).collect();
                let [own, all] = [old.get(&key), Some(&value)]
                    .map(|it| it.and_then(Value::as_table).cloned().unwrap_or_default());
                if let Some((field, value)) = form.show_fields(ui, &key, &keys, &own, &all) {
                    let component = get_child_table(&mut new, &key);
                    set_key(component, &field, value);
                    if component.is_empty() && base.has_component(registered_name) {
                        new.remove(&key);
                    }
                }
            }
            None => {
                let inherited = Table::from_iter([(key.clone(), value.clone())]);
                form.show_fields(ui, &key, &[&key], &old, &inherited)
                    .into_iter()
                    .for_each(|(key, value)| set_key(&mut new, &key, value));
            }
        });
        if is_removed {
            set_key(&mut new, &key, base.has_component(registered_name).then_some(false.into()));
        }
    }
    let list_absent = || {
        registry
            .iter_names()
            .filter(|name| !actor.has_component(registry.resolve_name(name)))
            .collect()
    };
    if let Some(name) = show_name_list(ui, "Add a component", 170.0, list_absent, |_, _| {}) {
        let empty_value =
            if registry.list_field_names(name).is_some() { Table::new().into() } else { "".into() };
        let registered_name = registry.resolve_name(name);
        set_key(
            &mut new,
            &get_key(registered_name),
            (!base.has_component(registered_name)).then_some(empty_value),
        );
    }
    (new != old).then(|| (!new.is_empty()).then(|| new.into()))
}
