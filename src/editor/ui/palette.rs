//! The palettes of cells, textures, actors and sounds.

use std::{
    collections::{BTreeSet, HashSet},
    sync::Arc,
};

use bevy_egui::egui::{
    Align2, Color32, Painter, Rect, Response, ScrollArea, Sense, TextEdit, Ui, Vec2,
    text::LayoutJob, vec2,
};

use super::{
    EditorUi,
    plan_overlay::draw_arrowhead,
    theme,
    thumbnails::{Thumbnails, is_music},
};
use crate::{
    content::{Actor, Content, Entry, Opens, Paint},
    diagnostic::InRange,
    editor::{
        Editor,
        document::{CellType, LevelModel},
        files::AssetKind,
        state::GameRequest,
        tools::{Brush, SWITCH_TEXTURES, Surface},
    },
    grid::Side,
    sim::Glow,
};

const TILE_SIZE: Vec2 = vec2(60.0, 78.0);
const THUMBNAIL_SIDE: f32 = 48.0;
const OWN_SECTION: &str = "Your pack";
/// The sections of the actors, each with the component that puts an actor in it.
const ACTOR_SECTIONS: [(&str, &str); 3] =
    [("Enemies", "senses"), ("Items", "pickup"), ("Lights", "light")];

#[derive(Default)]
pub struct PaletteState {
    search: String,
}

struct Item {
    section: &'static str,
    label: String,
    /// `None` for a sound.
    brush: Option<Brush>,
}

impl EditorUi {
    pub(super) fn show_palette(&mut self, ui: &mut Ui, editor: &mut Editor) {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            ui.spacing_mut().button_padding.x = 4.0;
            let tabs = [
                ("Cells", None),
                ("Textures", Some(AssetKind::Texture)),
                ("Actors", Some(AssetKind::Actor)),
                ("Sounds", Some(AssetKind::Sound)),
            ];
            for (label, kind) in tabs {
                if ui.selectable_value(&mut editor.open_palette, kind, label).clicked() {
                    self.palette.search.clear();
                }
            }
        });
        ui.add(
            TextEdit::singleline(&mut self.palette.search)
                .hint_text("Search")
                .desired_width(f32::INFINITY),
        );
        if editor.open_palette == Some(AssetKind::Texture) {
            show_surface_choice(ui, editor);
        }
        let (search, model) = (self.palette.search.to_lowercase(), editor.get_model().clone());
        let mut items = list_items(&model, editor.open_palette);
        let is_match =
            |text: &str| search.split_whitespace().all(|word| text.to_lowercase().contains(word));
        // A section's name matches only if no label does.
        let has_matching_label = items.iter().any(|item| is_match(&item.label));
        items.retain(|item| is_match(if has_matching_label { &item.label } else { item.section }));
        ScrollArea::vertical()
            .id_salt(editor.open_palette)
            .auto_shrink(false)
            .drag_to_scroll(false)
            .show(ui, |ui| {
                for section in items.chunk_by(|a, b| a.section == b.section) {
                    ui.colored_label(theme::MUTED, section[0].section);
                    ui.horizontal_wrapped(|ui| {
                        ui.spacing_mut().item_spacing = Vec2::ZERO;
                        section.iter().for_each(|item| self.show_item(ui, item, editor));
                    });
                }
                let hint = match editor.open_palette {
                    _ if items.is_empty() => "Nothing matches the search.",
                    Some(AssetKind::Sound) => "Drop a sound file on the window to add it.",
                    Some(_) => "Drop an image on the window to add it.",
                    None => "",
                };
                ui.colored_label(theme::MUTED, hint);
            });
    }

    fn show_item(&mut self, ui: &mut Ui, item: &Item, editor: &mut Editor) {
        let is_selected = match &item.brush {
            Some(brush) => *brush == editor.tools.brush,
            None => editor.previewed_music.as_ref() == Some(&item.label),
        };
        let content = editor.workspace.content.clone();
        let response = add_tile(ui, &item.label, is_selected, |painter, rect| match &item.brush {
            Some(brush) => draw_brush(painter, rect, brush, &content, &mut self.thumbnails),
            None if self.thumbnails.draw_asset(painter, rect, AssetKind::Sound, &item.label) => {}
            None => {
                _ = painter.text(
                    rect.center(),
                    Align2::CENTER_CENTER,
                    if is_selected { "■" } else { "▶" },
                    theme::BODY_FONT,
                    theme::CAMERA,
                )
            }
        });
        match &item.brush {
            _ if !response.clicked() => {}
            Some(brush) => editor.tools.select_brush(brush.clone()),
            None if is_music(&content, &item.label) => {
                editor.previewed_music = (!is_selected).then(|| item.label.clone())
            }
            None => editor.game_requests.push(GameRequest::PlaySound(item.label.clone())),
        }
    }
}

fn show_surface_choice(ui: &mut Ui, editor: &mut Editor) {
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.spacing_mut().button_padding.x = 4.0;
        let surfaces = [
            (Surface::Wall, "Walls", "On the plan, builds and paints walls"),
            (Surface::Floor, "Floor", "On the plan, paints floors"),
            (Surface::Ceiling, "Ceiling", "On the plan, paints ceilings"),
            (
                Surface::Side,
                "Steps",
                "On the plan, paints the vertical faces of floors and ceilings",
            ),
        ];
        for (surface, label, tooltip) in surfaces {
            ui.selectable_value(&mut editor.tools.surface, surface, label).on_hover_text(tooltip);
        }
    });
}

/// Adds a thumbnail with `label` under it. `draw_thumbnail` runs only if it is on screen.
fn add_tile(
    ui: &mut Ui,
    label: &str,
    is_selected: bool,
    draw_thumbnail: impl FnOnce(&Painter, Rect),
) -> Response {
    let (rect, response) = ui.allocate_exact_size(TILE_SIZE, Sense::click());
    if ui.is_rect_visible(rect) {
        let visuals = ui.style().interact_selectable(&response, is_selected);
        if is_selected || response.hovered() {
            ui.painter().rect_filled(rect.shrink(1.0), 3.0, visuals.bg_fill);
        }
        let centre = rect.center_top() + vec2(0.0, 4.0 + THUMBNAIL_SIDE / 2.0);
        let thumbnail_rect = Rect::from_center_size(centre, Vec2::splat(THUMBNAIL_SIDE));
        ui.painter().rect_filled(thumbnail_rect, 2.0, Color32::from_black_alpha(70));
        draw_thumbnail(ui.painter(), thumbnail_rect);
        let mut job = LayoutJob::simple(
            label.replace('_', " "),
            theme::SMALL_FONT,
            visuals.text_color(),
            TILE_SIZE.x - 3.0,
        );
        (job.wrap.max_rows, job.halign) = (2, Align2::CENTER_TOP.x());
        let galley = ui.fonts(|fonts| fonts.layout_job(job));
        ui.painter().galley(
            thumbnail_rect.center_bottom() + vec2(0.0, 1.0),
            galley,
            visuals.text_color(),
        );
    }
    response.on_hover_text(label)
}

fn draw_brush(
    painter: &Painter,
    rect: Rect,
    brush: &Brush,
    content: &Content,
    thumbnails: &mut Thumbnails,
) {
    let mut draw_actor = |name: &str| {
        let actor = content
            .actors
            .get(name)
            .filter(|_| !thumbnails.draw_asset(painter, rect, AssetKind::Actor, name));
        actor.inspect(|actor| {
            _ = painter.circle_filled(rect.center(), 7.0, get_actor_colour(actor))
        });
    };
    match brush {
        Brush::Paint(paint) => thumbnails.draw_paint(painter, rect, paint),
        Brush::Actor(name) => draw_actor(name),
        Brush::Cell(entry) => match (&entry.actor, entry.iter_paints().next()) {
            (Some(name), _) => draw_actor(name),
            _ if entry.start => draw_arrowhead(
                painter,
                rect.center(),
                entry.facing.unwrap_or_default().0,
                13.0,
                theme::SUCCESS,
            ),
            (_, Some((_, paint))) => thumbnails.draw_paint(painter, rect, paint),
            _ if entry.outside => {
                painter.line_segment([rect.left_top(), rect.right_bottom()], (1.0, theme::MUTED));
                painter.line_segment([rect.left_bottom(), rect.right_top()], (1.0, theme::MUTED));
            }
            _ => _ = thumbnails.draw_asset(painter, rect, AssetKind::Texture, "flagstones"),
        },
    }
}

/// Returns the colour that marks `actor` where it has no picture.
pub fn get_actor_colour(actor: &Actor) -> Color32 {
    match actor.get::<Glow>() {
        _ if actor.has_component("senses") => theme::ERROR,
        _ if actor.has_component("pickup") => theme::SUCCESS,
        Some(glow) => theme::to_color(glow.colour),
        None => theme::MUTED,
    }
}

/// Returns a short name for the cell that `entry` defines.
pub fn describe_entry(entry: &Entry) -> String {
    let cell_type = CellType::from_entry(entry);
    match entry {
        Entry { start: true, facing, .. } => {
            format!("Start {}", Side::nearest(facing.unwrap_or_default().0).name())
        }
        Entry { actor: Some(name), .. } => name.clone(),
        Entry { wall: Some(paint), .. } => paint.to_string(),
        Entry { key: Some(key), .. } => format!("{key} door"),
        Entry { opens: Some(Opens::Use), .. } => "Door, by use".into(),
        Entry { opens: Some(Opens::Trigger), .. } => "Door, linked".into(),
        Entry { lift: Some(_), .. } => "Lift".into(),
        Entry { teleporter: true, .. } => "Teleporter".into(),
        Entry { push_wall: Some(_), .. } => "Secret wall".into(),
        Entry { floor_height: Some(height), .. } if cell_type == CellType::Floor => {
            format!("Floor at {}", **height)
        }
        Entry { floor: Some(paint), .. } if cell_type == CellType::Floor => paint.to_string(),
        _ => cell_type.get_name().into(),
    }
}

fn list_items(model: &LevelModel, kind: Option<AssetKind>) -> Vec<Item> {
    let content = &model.content;
    let own_files = content
        .pack
        .get_files()
        .iter()
        .filter(|file| file.layer > 0 && file.key.starts_with("assets/"));
    let own_names: HashSet<_> =
        own_files.map(|file| (file.key.split('/').nth(1), file.get_name())).collect();
    let get_section = |directory: &str, name: &str, section: &'static str| {
        if own_names.contains(&(Some(directory), name)) { OWN_SECTION } else { section }
    };
    let mut items: Vec<Item> = match kind {
        None => return list_cell_items(model),
        Some(AssetKind::Texture) => {
            let legend_paints = model
                .definitions
                .legend
                .values()
                .flat_map(Entry::iter_paints)
                .map(|(_, paint)| paint.clone());
            let images: BTreeSet<Paint> =
                legend_paints.filter(|it| matches!(it, Paint::Image(_))).collect();
            let textures = content.textures.iter().map(|(name, _)| Paint::Texture(name.into()));
            let to_item = |paint: Paint| {
                let label = paint.to_string();
                let section = if matches!(paint, Paint::Image(_)) {
                    OWN_SECTION
                } else {
                    get_section("textures", &label, "Textures")
                };
                Item { section, label, brush: Some(Brush::Paint(paint)) }
            };
            images.into_iter().chain(textures).chain([Paint::Sky]).map(to_item).collect()
        }
        Some(AssetKind::Actor) => {
            let placeable = content
                .actors
                .iter()
                .filter(|(name, actor)| *name != "player" && !actor.has_component("projectile"));
            let to_item = |(name, actor): (&str, &Arc<Actor>)| {
                let section =
                    ACTOR_SECTIONS.iter().find(|(_, component)| actor.has_component(component));
                let section = get_section("actors", name, section.map_or("Other", |it| it.0));
                Item { section, label: name.into(), brush: Some(Brush::Actor(name.into())) }
            };
            placeable.map(to_item).collect()
        }
        Some(AssetKind::Sound) => {
            let to_item = |name: &str| {
                let section = get_section(
                    "sounds",
                    name,
                    if is_music(content, name) { "Music" } else { "Sounds" },
                );
                Item { section, label: name.into(), brush: None }
            };
            content.sounds.iter().map(|(name, _)| to_item(name)).collect()
        }
    };
    items.sort_by_key(|item| (item.section != OWN_SECTION, item.section));
    items
}

fn list_cell_items(model: &LevelModel) -> Vec<Item> {
    let to_item = |section, label, entry: Entry| Item {
        section,
        label,
        brush: Some(Brush::Cell(entry.into())),
    };
    let texture = |name: &str| Some(Paint::Texture(name.into()));
    let switches = SWITCH_TEXTURES.map(|name| Entry { wall: texture(name), ..Entry::default() });
    let lift_height = InRange((*model.definitions.settings.floor_height + 1.0).min(32.0));
    let extras = [
        CellType::Outside.create_entry(),
        CellType::Grate.create_entry(),
        Entry { lift: Some(lift_height), floor: texture("lift"), ..Entry::default() },
    ];
    let entries = model.content.legend.values().cloned().chain(switches.clone()).chain(extras);
    let mut items: Vec<Item> = entries
        .map(|entry| {
            let section = match CellType::from_entry(&entry) {
                _ if entry.start || entry.actor.is_some() => "Start, exit and items",
                CellType::Wall if !switches.contains(&entry) => "Walls",
                CellType::Floor | CellType::Outside if entry.lift.is_none() => "Basics",
                _ => "Doors and switches",
            };
            to_item(section, describe_entry(&entry), entry)
        })
        .collect();
    items.sort_by_key(|item| item.section);
    for (symbol, entry) in &model.definitions.legend {
        items.push(to_item(
            "This level's symbols",
            format!("{symbol} {}", describe_entry(entry)),
            entry.clone(),
        ));
    }
    items
}
