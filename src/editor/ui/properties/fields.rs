//! Widgets that edit the keys of a TOML table.

use bevy_egui::egui::{
    Align, Button, DragValue, Id, Key, Label, Layout, PopupCloseBehavior, RichText, ScrollArea,
    Sense, TextEdit, Ui, Vec2, popup_below_widget, vec2,
};
use toml::{Table, Value};

use super::schema::{FieldKind, NameList, choose_field_kind, get_example};
use crate::{
    colour::Rgb,
    content::Paint,
    editor::{
        document::{LevelModel, format_value, to_value},
        files::AssetKind,
        ui::{theme, thumbnails::Thumbnails},
    },
};

const LABEL_WIDTH: f32 = 104.0;
const RESET_BUTTON_WIDTH: f32 = 22.0;
const ROW_HEIGHT: f32 = 20.0;

pub struct Form<'a> {
    pub model: &'a LevelModel,
    pub thumbnails: &'a mut Thumbnails,
    /// Whether the keys are those of a trigger, in which a tag is chosen instead of declared.
    pub is_trigger: bool,
}

/// A key, and its new value or `None` to remove it.
pub type FieldChange = (String, Option<Value>);

impl Form<'_> {
    /// Shows a row for each of `keys`, with its value in `own` or else in `inherited`.
    pub fn show_fields(
        &mut self,
        ui: &mut Ui,
        id: &str,
        keys: &[&str],
        own: &Table,
        inherited: &Table,
    ) -> Option<FieldChange> {
        let mut change = None;
        for &key in keys {
            ui.push_id((id, key), |ui| {
                ui.horizontal(|ui| {
                    let colour = if own.contains_key(key) { theme::TEXT } else { theme::MUTED };
                    ui.allocate_ui_with_layout(
                        vec2(LABEL_WIDTH, ROW_HEIGHT),
                        Layout::left_to_right(Align::Center),
                        |ui| {
                            ui.set_width(LABEL_WIDTH);
                            ui.add(Label::new(RichText::new(key).color(colour)).truncate());
                        },
                    );
                    let (value, width) = (
                        own.get(key).or(inherited.get(key)),
                        ui.available_width() - RESET_BUTTON_WIDTH,
                    );
                    // The default's type decides whether a whole number may become fractional.
                    let example = inherited.get(key).filter(|it| it.is_float()).or(value);
                    let kind = choose_field_kind(key, example, self.is_trigger);
                    if let Some(new) = self.show_value(ui, key, kind, value, width) {
                        let is_cleared = new.as_str() == Some("")
                            || new == Value::Boolean(false) && !inherited.contains_key(key);
                        change = Some((key.to_owned(), (!is_cleared).then_some(new)));
                    }
                    if own.contains_key(key) && add_remove_button(ui, "Use the default") {
                        change = Some((key.to_owned(), None));
                    }
                });
            });
        }
        change
    }

    /// Shows a widget `width` points wide, and returns the value that it was changed to.
    pub fn show_value(
        &mut self,
        ui: &mut Ui,
        key: &str,
        kind: FieldKind,
        value: Option<&Value>,
        width: f32,
    ) -> Option<Value> {
        let (text, size) =
            (value.and_then(Value::as_str).unwrap_or_default(), vec2(width.max(24.0), ROW_HEIGHT));
        let show_widget = |ui: &mut Ui| {
            ui.set_width(size.x);
            match kind {
                FieldKind::Flag => {
                    let mut is_set = value.and_then(Value::as_bool).unwrap_or_default();
                    ui.checkbox(&mut is_set, "").changed().then_some(is_set.into())
                }
                FieldKind::Number { range, step } => show_number(ui, value, range, step),
                FieldKind::Text => {
                    show_text(ui, text.into(), get_example(key), |text| Some(text.into()))
                }
                FieldKind::Raw => show_text(
                    ui,
                    value.map_or_default(|it| format_value(&to_value(it))),
                    get_example(key),
                    parse_raw_value,
                ),
                FieldKind::Colour => {
                    let picked = show_colour(ui, text.parse().unwrap_or(Rgb::WHITE));
                    picked.or(show_text(ui, text.into(), "#rrggbb", |text| {
                        text.parse::<Rgb>().ok().map(|_| text.into())
                    }))
                }
                FieldKind::Paint => {
                    let picked = match Paint::try_from(text.to_owned()) {
                        Ok(Paint::Colour(colour)) => show_colour(ui, colour),
                        Ok(paint) if !text.is_empty() => {
                            let (rect, _) =
                                ui.allocate_exact_size(Vec2::splat(ROW_HEIGHT), Sense::hover());
                            self.thumbnails.draw_paint(ui.painter(), rect, &paint);
                            None
                        }
                        _ => None,
                    };
                    let extras: &[&str] =
                        if key == "ceiling" { &["sky", "#808080"] } else { &["#808080"] };
                    picked.or(self.show_choice(
                        ui,
                        text,
                        (Some(AssetKind::Texture), NameList::Textures),
                        extras,
                    ))
                }
                FieldKind::Choice(asset_kind, names) => {
                    self.show_choice(ui, text, (asset_kind, names), &[])
                }
            }
        };
        ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), show_widget).inner
    }

    /// Shows a button that opens a searchable list of `extras` and `names`.
    fn show_choice(
        &mut self,
        ui: &mut Ui,
        current: &str,
        (asset_kind, names): (Option<AssetKind>, NameList),
        extras: &[&str],
    ) -> Option<Value> {
        let names = || [extras, &names.list_names(self.model)].concat();
        let draw_thumbnail = |ui: &mut Ui, name: &str| {
            if let Some(kind) = asset_kind {
                let (rect, _) = ui.allocate_exact_size(Vec2::splat(ROW_HEIGHT), Sense::hover());
                self.thumbnails.draw_asset(ui.painter(), rect, kind, name);
            }
        };
        show_name_list(ui, current, ui.available_width(), names, draw_thumbnail).map(Value::from)
    }
}

/// Shows a button labelled `current` that opens a searchable list, and returns the chosen name.
pub fn show_name_list<'a>(
    ui: &mut Ui,
    current: &str,
    width: f32,
    list_names: impl FnOnce() -> Vec<&'a str>,
    mut add_thumbnail: impl FnMut(&mut Ui, &str),
) -> Option<&'a str> {
    let size = vec2(width, ROW_HEIGHT);
    let button = Button::new(current).shortcut_text("▾").truncate().min_size(size);
    let response = ui.allocate_ui(size, |ui| ui.add(button)).inner;
    let (popup_id, search_id) = (response.id.with("popup"), Id::new("name_search"));
    if response.clicked() {
        ui.memory_mut(|memory| memory.toggle_popup(popup_id));
        ui.data_mut(|data| data.remove::<String>(search_id));
    }
    let show_list = |ui: &mut Ui| {
        ui.set_min_width(190.0);
        let (mut names, mut chosen) = (list_names(), None);
        if names.len() > 12 {
            let mut search: String = ui.data(|data| data.get_temp(search_id)).unwrap_or_default();
            ui.add(TextEdit::singleline(&mut search).hint_text("Search").desired_width(190.0))
                .request_focus();
            names.retain(|name| name.to_lowercase().contains(&search.to_lowercase()));
            chosen = names.first().copied().filter(|_| ui.input(|it| it.key_pressed(Key::Enter)));
            ui.data_mut(|data| data.insert_temp(search_id, search));
        }
        let height = (names.len() as f32 * (ROW_HEIGHT + ui.spacing().item_spacing.y)).min(280.0);
        ScrollArea::vertical()
            .min_scrolled_height(height)
            .max_height(height)
            .auto_shrink(false)
            .show_rows(ui, ROW_HEIGHT, names.len(), |ui, rows| {
                for &name in &names[rows] {
                    ui.horizontal(|ui| {
                        add_thumbnail(ui, name);
                        chosen = ui
                            .selectable_label(name == current, name)
                            .clicked()
                            .then_some(name)
                            .or(chosen);
                    });
                }
            });
        chosen.inspect(|_| ui.memory_mut(|memory| memory.close_popup()))
    };
    popup_below_widget(ui, popup_id, &response, PopupCloseBehavior::CloseOnClickOutside, show_list)
        .flatten()
}

/// Returns whether the button was clicked.
pub fn add_remove_button(ui: &mut Ui, tooltip: &str) -> bool {
    ui.add(
        Button::new(RichText::new("×").color(theme::MUTED))
            .frame(false)
            .min_size(vec2(14.0, ROW_HEIGHT)),
    )
    .on_hover_text(tooltip)
    .clicked()
}

fn show_number(
    ui: &mut Ui,
    value: Option<&Value>,
    [min, max]: [f64; 2],
    step: f64,
) -> Option<Value> {
    let old = value
        .and_then(|it| it.as_float().or(it.as_integer().map(|it| it as f64)))
        .unwrap_or_default();
    let (mut number, is_unset) = (old, value.is_none());
    let format_number = |number: f64, _| {
        if is_unset && number == old { "-".into() } else { (number as f32).to_string() }
    };
    let widget = DragValue::new(&mut number)
        .speed(step / 4.0)
        .range(min..=max)
        .clamp_existing_to_range(false)
        .max_decimals(4);
    let response = ui.add_sized(
        vec2(ui.available_width().min(80.0), ROW_HEIGHT),
        widget.custom_formatter(format_number),
    );
    // A typed number is exact, unless the key takes only whole ones.
    let number =
        if response.dragged() || step == 1.0 { (number / step).round() * step } else { number };
    (response.changed() && number != old).then(|| to_value(&number))
}

fn show_colour(ui: &mut Ui, Rgb(mut channels): Rgb) -> Option<Value> {
    ui.spacing_mut().interact_size.x = ROW_HEIGHT;
    ui.color_edit_button_srgb(&mut channels).changed().then(|| Rgb(channels).to_string().into())
}

/// Shows a text field. What is typed takes effect whenever `parse` accepts it.
fn show_text(
    ui: &mut Ui,
    current: String,
    hint: &str,
    parse: impl Fn(&str) -> Option<Value>,
) -> Option<Value> {
    let id = ui.id().with("text");
    let typed = ui
        .memory(|it| it.has_focus(id))
        .then(|| ui.data(|data| data.get_temp::<String>(id)))
        .flatten();
    let colour = typed.as_ref().filter(|text| parse(text).is_none()).map(|_| theme::ERROR);
    let mut text = typed.unwrap_or(current);
    let field = TextEdit::singleline(&mut text)
        .id(id)
        .hint_text(hint)
        .text_color_opt(colour)
        .desired_width(f32::INFINITY);
    let value = ui.add(field).changed().then(|| parse(&text)).flatten();
    ui.data_mut(|data| data.insert_temp(id, text));
    value
}

/// Parses a TOML value. A bare word is a string, and no text is the empty string.
fn parse_raw_value(text: &str) -> Option<Value> {
    let is_word =
        !text.trim_start().starts_with(|it: char| it.is_ascii_digit() || "[{\"'-+".contains(it));
    text.trim().parse().ok().or(is_word.then(|| text.trim().into()))
}
