//! The editor's font, colours and spacing.

use bevy_egui::egui::{
    Color32, Context, FontData, FontDefinitions, FontFamily, FontId, Frame, Margin, Rounding,
    Shadow, Stroke, TextStyle, Visuals, vec2,
};

pub const BACKGROUND: Color32 = Color32::from_rgb(0x0d, 0x0e, 0x11);
pub const PANEL: Color32 = Color32::from_rgb(0x1e, 0x20, 0x26);
pub const TEXT: Color32 = Color32::from_rgb(0xd8, 0xd6, 0xd0);
pub const MUTED: Color32 = Color32::from_rgb(0x8e, 0x92, 0x9c);
/// The selection and the current tool.
pub const ACCENT: Color32 = Color32::from_rgb(0xf0, 0xc0, 0x50);
pub const ERROR: Color32 = Color32::from_rgb(0xff, 0x6c, 0x60);
pub const WARNING: Color32 = Color32::from_rgb(0xff, 0xa8, 0x40);
pub const SUCCESS: Color32 = Color32::from_rgb(0x78, 0xd8, 0x88);
pub const LINK: Color32 = Color32::from_rgb(0xe0, 0x88, 0xff);
/// The camera and the bot's route.
pub const CAMERA: Color32 = Color32::from_rgb(0x60, 0xc8, 0xff);

pub const SMALL_FONT: FontId = FontId::monospace(10.0);
pub const BODY_FONT: FontId = FontId::monospace(12.0);

/// Sets the font and the style. Call it before the first frame.
pub fn install_theme(context: &Context) {
    // One font keeps the browser's download small, and the text view needs it to be monospaced.
    let mut fonts = FontDefinitions::empty();
    fonts
        .font_data
        .insert("Hack".into(), FontData::from_static(epaint_default_fonts::HACK_REGULAR));
    for family in [FontFamily::Proportional, FontFamily::Monospace] {
        fonts.families.insert(family, vec!["Hack".into()]);
    }
    context.set_fonts(fonts);
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.all_styles_mut(|style| {
        style.text_styles = [
            (TextStyle::Small, SMALL_FONT),
            (TextStyle::Body, BODY_FONT),
            (TextStyle::Button, BODY_FONT),
            (TextStyle::Monospace, BODY_FONT),
            (TextStyle::Heading, FontId::monospace(14.0)),
        ]
        .into();
        style.spacing.item_spacing = vec2(5.0, 4.0);
        style.spacing.button_padding = vec2(6.0, 3.0);
        style.spacing.interact_size = vec2(32.0, 20.0);
        style.spacing.window_margin = Margin::same(12.0);
        style.spacing.indent = 12.0;
        style.spacing.tooltip_width = 380.0;
        style.interaction.selectable_labels = false;
        style.interaction.tooltip_delay = 0.35;
        style.animation_time = 0.0;
        style.visuals = create_visuals();
    });
}

fn create_visuals() -> Visuals {
    let mut visuals = Visuals::dark();
    let (line, widgets) =
        (Stroke::new(1.0_f32, Color32::from_rgb(0x38, 0x3c, 0x46)), &mut visuals.widgets);
    let fills = [
        (&mut widgets.inactive, Color32::from_rgb(0x2e, 0x31, 0x3a), TEXT),
        (&mut widgets.hovered, Color32::from_rgb(0x3e, 0x42, 0x4e), Color32::WHITE),
        (&mut widgets.active, Color32::from_rgb(0x50, 0x55, 0x64), Color32::WHITE),
        (&mut widgets.open, Color32::from_rgb(0x3e, 0x42, 0x4e), Color32::WHITE),
    ];
    for (widget, fill, text) in fills {
        (widget.bg_fill, widget.weak_bg_fill, widget.fg_stroke.color) = (fill, fill, text);
        (widget.rounding, widget.expansion, widget.bg_stroke) =
            (Rounding::same(3.0), 0.0, Stroke::NONE);
    }
    (widgets.noninteractive.fg_stroke.color, widgets.noninteractive.bg_stroke) = (TEXT, line);
    visuals.selection.bg_fill = Color32::from_rgb(0x56, 0x46, 0x20);
    visuals.selection.stroke = Stroke::new(1.0_f32, ACCENT);
    (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) =
        (PANEL, PANEL, BACKGROUND);
    (visuals.window_stroke, visuals.popup_shadow) = (line, Shadow::NONE);
    // A blinking cursor would keep the window from going idle.
    visuals.text_cursor.blink = false;
    visuals
}

pub fn create_panel_frame() -> Frame {
    Frame::none().fill(PANEL).inner_margin(Margin::symmetric(8.0, 4.0))
}

pub fn to_color(colour: crate::colour::Rgb) -> Color32 {
    let [red, green, blue] = colour.0;
    Color32::from_rgb(red, green, blue)
}
