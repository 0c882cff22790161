//! The options screens. Each row edits [`Settings`], and changes take effect immediately.

use std::sync::Arc;

use bevy::prelude::*;

use super::{controls::ControlsScreen, pause::Confirmation};
use crate::{
    art::canvas::Canvas,
    colour::Rgb,
    hud::draw_crosshair,
    menus::{
        ContentBlock, MenuApp, MenuContext, Screen,
        page::{Page, PageStyle, Row, Selector, Widget},
        page_layout::MIN_IMAGE_HEIGHT,
    },
    platform::IS_BROWSER,
    raycast::Camera,
    store::{CrosshairColour, CrosshairShape, Resolution, Scaling, Settings},
    view::Layout,
};

const PERCENTAGE_STEPS: [f32; 11] = [0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0];
const BRIGHTNESS_STEPS: [f32; 9] = [-0.6, -0.4, -0.2, 0.0, 0.2, 0.4, 0.6, 0.8, 1.0];
const SENSITIVITIES: [f32; 23] = [
    0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.1, 1.25, 1.5, 1.75, 2.0, 2.5, 3.0,
    4.0, 6.0, 8.0, 12.0, 16.0,
];
const TURN_SPEEDS: [f32; 11] =
    [60.0, 80.0, 100.0, 120.0, 140.0, 160.0, 200.0, 240.0, 300.0, 360.0, 480.0];
const FIELDS_OF_VIEW: [f32; 12] = [
    50.0,
    55.0,
    60.0,
    Camera::CLASSIC_FIELD_OF_VIEW,
    75.0,
    80.0,
    85.0,
    90.0,
    95.0,
    100.0,
    105.0,
    110.0,
];

pub fn plugin(app: &mut App) {
    app.add_screen(build_options_page).add_screen(build_option_group_page);
}

/// Lists the option groups.
#[derive(Clone, Copy)]
pub struct OptionsScreen;

impl Screen for OptionsScreen {}

/// A screen of related options.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum OptionGroup {
    Display,
    Sound,
    Play,
    Interface,
    Comfort,
}

impl Screen for OptionGroup {}

/// Returns a mutable reference to one field of [`Settings`].
type FieldAccessor<T> = fn(&mut Settings) -> &mut T;

fn build_options_page(_: In<OptionsScreen>) -> Page {
    let groups = [
        OptionGroup::Display,
        OptionGroup::Sound,
        OptionGroup::Play,
        OptionGroup::Interface,
        OptionGroup::Comfort,
    ];
    let rows =
        groups.map(|group| Row::from_screen(format!("{group:?}"), group)).into_iter().chain([
            Row::from_screen("Controls", ControlsScreen),
            Row::from_screen("Reset options", Confirmation::ResetOptions),
        ]);
    Page::new(PageStyle::Compact, "Options", rows).with_back_row()
}

fn build_option_group_page(
    In(group): In<OptionGroup>,
    settings: Res<Settings>,
    layout: Res<Layout>,
) -> Page {
    let mut builder = OptionRowBuilder(settings.clone());
    let rows = match group {
        OptionGroup::Display => builder.build_display_rows(&layout),
        OptionGroup::Sound => vec![
            builder
                .build_percentage_row("Master volume", |setting| &mut setting.master_volume.0)
                .with_hint("The loudness of everything."),
            builder
                .build_percentage_row("Effects", |setting| &mut setting.effects_volume.0)
                .with_hint("Shots, voices, doors and these menus."),
            builder
                .build_percentage_row("Music", |setting| &mut setting.music_volume.0)
                .with_hint("It plays more softly while the game is paused."),
            builder
                .build_toggle_row("Captions", |setting| &mut setting.captions)
                .with_hint("Shows sounds as words, with an arrow to each."),
        ],
        OptionGroup::Play => vec![
            builder
                .build_slider_row(
                    "Mouse sensitivity",
                    |setting| &mut setting.mouse_sensitivity.0,
                    &SENSITIVITIES,
                    |setting| format!("{setting}×"),
                )
                .with_hint("How far the mouse turns you."),
            builder
                .build_slider_row(
                    "Turn speed",
                    |setting| &mut setting.turn_speed.0,
                    &TURN_SPEEDS,
                    |setting| format!("{setting:.0}°"),
                )
                .with_hint("How far a key or a stick turns you in a second."),
            builder
                .build_toggle_row("Vertical look", |setting| &mut setting.vertical_look)
                .with_hint(
                    "When off, the view stays level and shots find targets above and below.",
                ),
            builder
                .build_toggle_row("Invert look", |setting| &mut setting.invert_look)
                .with_hint("Pushing the mouse or the stick forwards looks down."),
            builder
                .build_toggle_row("Aim assist", |setting| &mut setting.aim_assist)
                .with_hint("Widens distant targets a little."),
            builder
                .build_toggle_row("Always run", |setting| &mut setting.always_run)
                .with_hint("Runs where a level allows it, and walks while Run is held."),
            builder
                .build_toggle_row("Crawl movement", |setting| &mut setting.crawl)
                .with_hint("One cell a step and quarter turns, from the next level that starts."),
        ],
        OptionGroup::Interface => builder.build_interface_rows(),
        OptionGroup::Comfort => vec![
            builder
                .build_percentage_row("Bob", |setting| &mut setting.bob.0)
                .with_hint("How much walking sways the view and the weapon."),
            builder
                .build_percentage_row("Shake", |setting| &mut setting.shake.0)
                .with_hint("How much blows and blasts shake the view."),
            builder
                .build_percentage_row("Flashes", |setting| &mut setting.flashes.0)
                .with_hint("Muzzle flashes, flickering lights and the red of a wound."),
            builder
                .build_percentage_row("Scanlines", |setting| &mut setting.scanlines.0)
                .with_hint("Darkens every other line, like an old monitor."),
            builder
                .build_percentage_row("Vignette", |setting| &mut setting.vignette.0)
                .with_hint("Darkens the corners."),
        ],
    };
    let preview = (group == OptionGroup::Interface).then(|| build_crosshair_preview(&settings));
    let page = Page::new(PageStyle::List, format!("{group:?}"), rows).with_blocks(preview);
    Page { dims_view: group != OptionGroup::Display, ..page.with_back_row() }
}

/// Builds an image of the selected crosshair on backgrounds from dark to bright.
fn build_crosshair_preview(settings: &Settings) -> ContentBlock {
    const TILE_SIZE: IVec2 = IVec2::splat(MIN_IMAGE_HEIGHT);
    const BACKGROUNDS: [u32; 5] = [0x08080c, 0x803020, 0x787878, 0x78b0e0, 0xf8f0d8];
    let size = TILE_SIZE * IVec2::new(BACKGROUNDS.len() as i32, 1);
    let mut canvas = Canvas::new(size.as_uvec2());
    for (index, background) in (0..).zip(BACKGROUNDS) {
        let corner = IVec2::X * TILE_SIZE * index;
        canvas.fill(corner, TILE_SIZE, Rgb::hex(background));
        draw_crosshair(&mut canvas, corner + TILE_SIZE / 2, settings);
    }
    ContentBlock::Image(size, Some(canvas.to_image()))
}

/// Builds option rows from a copy of the current settings.
struct OptionRowBuilder(Settings);

impl OptionRowBuilder {
    fn build_display_rows(&mut self, layout: &Layout) -> Vec<Row> {
        let heights = [200, 250, 300, 400, 600, 800, 1200];
        let sizes = heights.map(|height| Resolution::Fixed(UVec2::new(height * 8 / 5, height)));
        let resolutions = [&sizes[..], &[Resolution::Native]].concat();
        let format_resolution = |setting: Resolution| {
            setting.to_string().replace('x', " × ").replace("native", "Native")
        };
        let format_scaling =
            |setting| if setting == Scaling::Whole { "Whole number" } else { "Fill window" }.into();
        let format_frame_cap =
            |setting| if setting == 0 { "None".into() } else { format!("{setting} a second") };
        let (UVec2 { x, y }, scale) = (layout.view, layout.view_scale);
        let current_size_text = format!("The view is now {x} × {y}, at a scale of {scale}.");
        let mut rows = vec![
            self.build_toggle_row("Full screen", |setting| &mut setting.full_screen)
                .with_hint("Covers the screen, with no border."),
            self.build_choice_row(
                "View resolution",
                |setting| &mut setting.resolution,
                &resolutions,
                format_resolution,
            )
            .with_hint(format!(
                "Higher is sharper, and more work for the processor.\n{current_size_text}"
            )),
            self.build_choice_row(
                "Scaling",
                |setting| &mut setting.scaling,
                &[Scaling::Fill, Scaling::Whole],
                format_scaling,
            )
            .with_hint(format!(
                "Spare room gets more of the view, or stays black.\n{current_size_text}"
            )),
            self.build_slider_row(
                "Field of view",
                |setting| &mut setting.field_of_view.0,
                &FIELDS_OF_VIEW,
                |setting| format!("{setting:.0}°"),
            )
            .with_hint("From side to side at 16:10. A wider window sees more."),
            self.build_slider_row(
                "Brightness",
                |setting| &mut setting.brightness.0,
                &BRIGHTNESS_STEPS,
                |setting| format!("{:+.0}%", setting * 100.0),
            )
            .with_hint("Lightens or darkens the shadows of the view."),
        ];
        // A browser schedules the frames itself.
        if IS_BROWSER {
            return rows;
        }
        rows.extend([
            self.build_toggle_row("Vsync", |setting| &mut setting.vsync)
                .with_hint("Waits for the display, so that the picture never tears."),
            self.build_choice_row(
                "Frame cap",
                |setting| &mut setting.frame_cap.0,
                &[0, 30, 60, 90, 120, 144, 165, 240, 360],
                format_frame_cap,
            )
            .with_hint("Fewer frames use less power. The game plays the same."),
        ]);
        rows
    }

    fn build_interface_rows(&mut self) -> Vec<Row> {
        vec![
            self.build_choice_row(
                "Crosshair",
                |setting| &mut setting.crosshair,
                &CrosshairShape::ALL,
                |setting| format!("{setting:?}"),
            )
            .with_hint("Every shape has a dark outline."),
            self.build_choice_row(
                "Crosshair colour",
                |setting| &mut setting.crosshair_colour,
                &CrosshairColour::ALL,
                |setting| format!("{setting:?}"),
            )
            .with_hint("The colour inside the outline."),
            self.build_toggle_row("Minimap", |setting| &mut setting.minimap)
                .with_hint("Shows your surroundings in the corner."),
            self.build_toggle_row("Rotate map", |setting| &mut setting.rotate_map)
                .with_hint("Turns the map and the minimap so that you face up."),
        ]
    }

    fn build_toggle_row(&mut self, label: &str, field: FieldAccessor<bool>) -> Row {
        self.build_choice_row(label, field, &[false, true], |is_enabled| {
            if is_enabled { "On" } else { "Off" }.into()
        })
    }

    fn build_percentage_row(&mut self, label: &str, field: FieldAccessor<f32>) -> Row {
        self.build_slider_row(label, field, &PERCENTAGE_STEPS, |setting| {
            if setting == 0.0 { "Off".into() } else { format!("{:.0}%", setting * 100.0) }
        })
    }

    /// Builds a selector row. If the current value is not in `choices`, the next increment selects
    /// the first choice.
    fn build_choice_row<T>(
        &mut self,
        label: &str,
        field: FieldAccessor<T>,
        choices: &[T],
        format_value: fn(T) -> String,
    ) -> Row
    where
        T: Copy + PartialEq + Send + Sync + 'static,
    {
        let value = *field(&mut self.0);
        let selected_index =
            choices.iter().position(|&choice| choice == value).unwrap_or(choices.len() - 1);
        Row::from_widget(label, Widget::Selector(build_selector(field, choices, selected_index)))
            .with_value(format_value(value))
    }

    fn build_slider_row(
        &mut self,
        label: &str,
        field: FieldAccessor<f32>,
        choices: &[f32],
        format_value: fn(f32) -> String,
    ) -> Row {
        let value = *field(&mut self.0);
        let selected_index =
            choices.partition_point(|&choice| choice < value).min(choices.len() - 1);
        Row::from_widget(
            label,
            Widget::Selector(Selector {
                is_slider: true,
                ..build_selector(field, choices, selected_index)
            }),
        )
        .with_value(format_value(value))
    }
}

fn build_selector<T: Copy + Send + Sync + 'static>(
    field: FieldAccessor<T>,
    choices: &[T],
    selected_index: usize,
) -> Selector {
    let values = choices.to_vec();
    let on_select =
        move |menu: &mut MenuContext, index: usize| *field(&mut menu.settings) = values[index];
    Selector {
        selected_index,
        option_count: choices.len(),
        is_slider: false,
        on_select: Arc::new(on_select),
    }
}
