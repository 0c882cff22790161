//! Draws small-font text within a limited area.

use bevy::prelude::*;

use crate::{
    art::canvas::{Align, Canvas, Type},
    colour::Rgb,
    hud::style::{BRASS, PLAIN, QUIET},
};

/// The small-font style for highlighted text.
pub(super) const HIGHLIGHT_STYLE: Type =
    Type::new(Rgb::hex(0xfff0b0)).fading_to(Rgb::hex(0xf0c238));

/// Draws `text` wrapped and centred in `area`. If it does not fit, draws the page that is due after
/// `seconds`.
pub(super) fn draw_paragraph(
    canvas: &mut Canvas,
    area: IRect,
    text: &str,
    style: Type,
    seconds: f32,
) {
    let line_count = ((area.height() + 4) / style.line_height()).max(1) as usize;
    let page = style.get_looping_page(text, area.width(), line_count, seconds);
    for (row, line) in (0..).zip(page.iter_marked_lines()) {
        let position = area.center().with_y(area.min.y + row * style.line_height());
        canvas.text(position, &line, style.aligned(Align::Centre));
    }
}

/// Draws one line of `text`. If it is wider than `max_width`, draws the part that is due after
/// `seconds`.
pub(super) fn draw_paged_line(
    canvas: &mut Canvas,
    position: IVec2,
    text: &str,
    style: Type,
    max_width: i32,
    seconds: f32,
) {
    let has_overflow = style.wrap(text, max_width).nth(1).is_some();
    let width = max_width - if has_overflow { style.width("…") + 1 } else { 0 };
    for line in style.get_looping_page(text, width, 1, seconds).iter_marked_lines() {
        canvas.text(position, &line, style);
    }
}

/// Draws (input, action) `prompts` in one line, centred horizontally on `position`.
pub(super) fn draw_prompts(canvas: &mut Canvas, position: IVec2, prompts: &[(&str, &str)]) {
    const GAP: i32 = 12;
    let measure_prompt =
        |&(input, action): &(&str, &str)| PLAIN.width(input) + 5 + PLAIN.width(action) + GAP;
    let mut cursor =
        position - IVec2::X * ((prompts.iter().map(measure_prompt).sum::<i32>() - GAP) / 2);
    for prompt @ (input, action) in prompts {
        canvas.text(cursor, input, Type::new(BRASS));
        canvas.text(cursor + IVec2::X * (PLAIN.width(input) + 5), action, QUIET);
        cursor.x += measure_prompt(prompt);
    }
}
