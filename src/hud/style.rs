//! Colours, text styles and panel borders shared by the HUD and menus.

use glam::IVec2;

use crate::{
    art::canvas::{Canvas, Type},
    colour::Rgb,
};

/// Colour of outlines and dark backgrounds.
#[doc(alias = "OUTLINE_COLOUR")]
pub const INK: Rgb = Rgb::hex(0x0c0a14);
/// Background colour of panels.
#[doc(alias = "PANEL_COLOUR")]
pub const IRON: Rgb = Rgb::hex(0x1e1c2a);
/// Colour of empty or disabled elements.
#[doc(alias = "DISABLED_COLOUR")]
pub const DIM: Rgb = Rgb::hex(0x4a475e);
/// Accent colour, for borders and selected items.
#[doc(alias = "ACCENT_COLOUR")]
pub const BRASS: Rgb = Rgb::hex(0xd8a848);
/// Dark accent colour, for the shaded side of borders.
#[doc(alias = "DARK_ACCENT_COLOUR")]
pub const DARK_BRASS: Rgb = Rgb::hex(0x6e4a22);
/// Colour of health and danger indicators.
#[doc(alias = "DANGER_COLOUR")]
pub const BLOOD: Rgb = Rgb::hex(0xe04038);

/// Style of body text.
#[doc(alias = "BODY_TEXT")]
pub const PLAIN: Type = Type::new(Rgb::hex(0xf0e6cc));
/// Style of labels and secondary text.
#[doc(alias = "SECONDARY_TEXT")]
pub const QUIET: Type = Type::new(Rgb::hex(0x9c96ac));
/// Style of numbers and headings.
#[doc(alias = "HEADING_TEXT")]
pub const GILT: Type = Type::new(Rgb::hex(0xfff0b0)).fading_to(Rgb::hex(0xc88430)).bold();
/// Style of warnings.
#[doc(alias = "WARNING_TEXT")]
pub const ALARM: Type = Type::new(Rgb::hex(0xffb098)).fading_to(BLOOD);

/// Draws a translucent panel of `size` pixels at `corner`, with a border.
#[doc(alias = "draw_panel")]
pub fn plate(canvas: &mut Canvas, corner: IVec2, size: IVec2) {
    canvas.veil(corner + 2, size - 4, IRON, 0.88);
    rim(canvas, corner, size);
}

/// Draws only the two-pixel border of a panel of `size` pixels at `corner`.
#[doc(alias = "draw_border")]
pub fn rim(canvas: &mut Canvas, corner: IVec2, size: IVec2) {
    canvas.bevel(corner, size, INK, INK);
    canvas.bevel(corner + 1, size - 2, BRASS.mix(DARK_BRASS, 0.35), DARK_BRASS);
    for rivet in [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE] {
        canvas.fill(corner + 1 + rivet * (size - 4), IVec2::splat(2), BRASS);
    }
}
