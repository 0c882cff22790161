//! The properties of the selected cells, and of the areas that cover them.

use bevy_egui::egui::{CollapsingHeader, ComboBox, Ui};
use toml::{Table, Value};

use super::{
    add_heading, components,
    fields::{FieldChange, Form},
    list_keys,
};
use crate::{
    content::{Area, Entry},
    editor::{
        Editor,
        document::{CellType, Edit, set_key, to_table},
        operations::PlaneValue,
        rect::CellRect,
        ui::{palette::describe_entry, theme},
    },
    grid::Cell,
};

const PLANE_KEYS: [&str; 5] = ["floor", "ceiling", "side", "floor_height", "ceiling_height"];
/// The keys of a symbol that a selection of several cells keeps in an area instead.
const AREA_KEYS: [&str; 3] = ["tag", "secret", "floor_effect"];
/// The most areas that are listed for one selection.
const MAX_LISTED_AREAS: usize = 16;

/// Returns the keys, other than the plane and area keys, that apply to `entry`.
fn list_structure_keys(entry: &Entry) -> &'static [&'static str] {
    match CellType::from_entry(entry) {
        CellType::Wall => &["wall", "north", "east", "south", "west"],
        CellType::PushWall => &["push_wall", "north", "east", "south", "west"],
        CellType::Door => &["door", "opens", "key", "jamb"],
        CellType::Grate => &["grate"],
        CellType::Outside => &[],
        CellType::Floor if entry.start => &["facing"],
        CellType::Floor if entry.actor.is_some() => {
            &["actor", "facing", "from", "up_to", "deferred"]
        }
        CellType::Floor => &["lift", "teleporter"],
    }
}

pub fn show_cells(ui: &mut Ui, form: &mut Form, selected_rect: CellRect, editor: &mut Editor) {
    let model = form.model;
    let Some(rect) = selected_rect.intersect(model.get_bounds()) else {
        ui.colored_label(
            theme::MUTED,
            "The selection is beyond the map. Draw there, and the map grows.",
        );
        return;
    };
    // The fields show the first plain floor, or else the first cell that is inside the level.
    let is_plain_floor =
        |cell: &Cell| list_structure_keys(model.get_cell_entry(*cell)).contains(&"lift");
    let is_inside = |cell: &Cell| !model.get_cell_entry(*cell).outside;
    let sample = || rect.iter_cells().take(1 << 14);
    let cell =
        sample().find(is_plain_floor).or_else(|| sample().find(is_inside)).unwrap_or(rect.min);
    let (entry, size) = (model.get_cell_entry(cell), rect.get_size());
    add_heading(
        ui,
        match rect.is_single_cell() {
            true => {
                format!("{} at {cell}, symbol `{}`", describe_entry(entry), model.get_symbol(cell))
            }
            false => format!("{}×{} cells from {}", size.x, size.y, rect.min),
        },
    );
    let cell_type = CellType::from_entry(entry);
    ComboBox::from_id_salt("cell_type").selected_text(cell_type.get_name()).show_ui(ui, |ui| {
        for other in CellType::ALL {
            if ui.selectable_label(other == cell_type, other.get_name()).clicked() {
                let cells: Vec<Cell> = rect.iter_cells().collect();
                editor.apply_edit("Cell type", |edit| {
                    edit.build_cells(&cells, &other.create_entry())
                });
            }
        }
    });
    if cell_type == CellType::Outside {
        return;
    }

    let own = to_table(entry);
    let area_keys = if cell_type == CellType::Floor { &AREA_KEYS[..] } else { &AREA_KEYS[..1] };
    let keys =
        [list_structure_keys(entry), if rect.is_single_cell() { area_keys } else { &[] }].concat();
    let mut change = form.show_fields(ui, "cell", &keys, &own, &Table::new());
    if !rect.is_single_cell() {
        let index = model.find_area(rect);
        let area = index.map_or_default(|index| model.definitions.clone_element("areas", index));
        if let Some((key, value)) = form.show_fields(ui, "cell", area_keys, &area, &Table::new()) {
            editor.apply_change("Cell property", |edit| {
                let index = index.unwrap_or_else(|| edit.push_area(rect));
                edit.modify_element("areas", index, |area| set_key(area, &key, value));
            });
        }
    }
    let planes =
        PlaneValue::list_values(&model.resolve_cell(cell)).iter().flat_map(to_table).collect();
    let plane_keys =
        if cell_type == CellType::Wall { &["ceiling", "ceiling_height"][..] } else { &PLANE_KEYS };
    match form.show_fields(ui, "cell", plane_keys, &own, &planes) {
        Some((key, Some(value))) => {
            if let Ok(value) = Table::from_iter([(key, value)]).try_into::<PlaneValue>() {
                editor.apply_change("Cell property", |edit| edit.set_rect_plane(rect, &value));
            }
        }
        removal => change = change.or(removal),
    }
    if let Some(name) = &entry.actor {
        add_heading(ui, "Components");
        change = change.or(components::show_components(ui, form, name, own.get("with"))
            .map(|it| ("with".into(), it)));
    }
    if let Some(change) = change {
        editor.apply_change("Cell property", |edit| change_entries(edit, rect, entry, &change));
    }
    show_areas(ui, form, rect, editor);
}

/// Applies `change` to the cells of `rect` that are of the same kind as `sample`.
fn change_entries(edit: &mut Edit, rect: CellRect, sample: &Entry, (key, value): &FieldChange) {
    edit.modify_cells(&rect.iter_cells().collect::<Vec<_>>(), |entry| {
        let mut table = to_table(entry);
        set_key(&mut table, key, value.clone());
        if list_structure_keys(entry) == list_structure_keys(sample)
            && entry.actor == sample.actor
            && let Ok(changed) = Value::Table(table).try_into()
        {
            *entry = changed;
        }
    });
}

fn show_areas(ui: &mut Ui, form: &mut Form, rect: CellRect, editor: &mut Editor) {
    let definitions = &form.model.definitions;
    let areas = definitions
        .iter_areas()
        .rev()
        .filter(|(_, area)| CellRect::from_area(area).intersect(rect).is_some());
    for (position, (index, area)) in areas.take(MAX_LISTED_AREAS).enumerate() {
        if position == 0 {
            add_heading(ui, "Areas here, topmost first");
        }
        let title = format!(
            "{} {} to {}",
            if area.stairs.is_some() { "Stairs" } else { "Area" },
            area.from,
            area.to
        );
        CollapsingHeader::new(title).id_salt(("area", index)).show_unindented(ui, |ui| {
            let table = definitions.clone_element("areas", index);
            let change =
                form.show_fields(ui, "area", &list_keys::<Area>(&[]), &table, &Table::new());
            if let Some((key, value)) = change
                .filter(|(key, value)| value.is_some() || !["from", "to"].contains(&key.as_str()))
            {
                editor.apply_change("Area property", |edit| {
                    edit.modify_element("areas", index, |it| set_key(it, &key, value))
                });
            }
            if ui.button("Delete this area").clicked() {
                editor.apply_change("Delete area", |edit| edit.set_element("areas", index, None));
            }
        });
    }
}
