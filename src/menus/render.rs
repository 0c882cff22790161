//! Draws the current page.

use bevy::prelude::*;
use image::RgbaImage;

use super::{
    MenuStack, art,
    page::{Page, PageStyle, Row, Widget},
    page_layout::{PROMPT_BAR_HEIGHT, PageLayout, get_selector_rect, get_slider_rect},
    text::{HIGHLIGHT_STYLE, draw_paged_line, draw_paragraph, draw_prompts},
};
use crate::{
    art::canvas::{Align, Canvas, Type},
    colour::Rgb,
    hud::{
        Overlay,
        style::{ALARM, BRASS, DARK_BRASS, DIM, GILT, INK, PLAIN, QUIET},
    },
    input::{DeviceKind, DeviceState},
};

/// The large-font style of unselected rows.
const UNSELECTED_LARGE_STYLE: Type = PLAIN.fading_to(Rgb::hex(0x847e9c));
const DISABLED_STYLE: Type = Type::new(Rgb::hex(0x6a6680));

pub(super) fn draw_menu(
    mut overlay: ResMut<Overlay>,
    (menu, devices): (Res<MenuStack>, Res<DeviceState>),
    mut logo_cache: Local<(f32, RgbaImage)>,
    mut selection: Local<(Option<usize>, f32)>,
) {
    let (Some((page, page_layout)), Some(screen_state)) = (&menu.current_page, menu.screens.last())
    else {
        return;
    };
    // Long text starts at its first page when the screen opens or the selection changes.
    if selection.0 != screen_state.selected_index || selection.1 > screen_state.elapsed_seconds {
        *selection = (screen_state.selected_index, screen_state.elapsed_seconds);
    }
    let seconds = screen_state.elapsed_seconds - selection.1;
    let canvas: &mut Canvas = &mut overlay;
    if page.style == PageStyle::Title {
        if logo_cache.0 != page_layout.logo_scale {
            *logo_cache = (
                page_layout.logo_scale,
                art::render_logo(&page.heading, page_layout.logo_scale).to_image(),
            );
        }
        draw_title_backdrop(canvas, page_layout, &logo_cache.1);
    } else {
        draw_page_panel(canvas, page, page_layout, seconds);
    }
    page.blocks
        .iter()
        .zip(&page_layout.blocks)
        .for_each(|(block, &area)| block.draw_in_rect(canvas, area, seconds));
    for &(index, area) in &page_layout.rows {
        draw_row(
            canvas,
            (page, index < page_layout.large_row_count),
            &page.rows[index],
            area,
            screen_state.selected_index == Some(index),
            seconds,
        );
    }
    if let Some(bar) = page_layout.scroll_bar {
        let rows_to_offset = |row_count: usize| {
            IVec2::Y * (row_count * bar.height() as usize / page.rows.len()) as i32
        };
        let thumb = rows_to_offset(page_layout.rows.len()).max(IVec2::new(bar.width(), 4));
        canvas.fill(bar.min, bar.size(), INK);
        canvas.fill(
            bar.min + rows_to_offset(screen_state.scroll_offset),
            thumb,
            DARK_BRASS.mix(BRASS, 0.5),
        );
        canvas.bevel(
            bar.min + rows_to_offset(screen_state.scroll_offset),
            thumb,
            BRASS,
            DARK_BRASS,
        );
    }
    if let (Some(area), Some(row)) = (page_layout.hint, menu.get_selected_row()) {
        art::draw_separator(canvas, area.min, area.width());
        let style = if row.has_warning { ALARM } else { QUIET };
        draw_paragraph(
            canvas,
            IRect { min: area.min + IVec2::Y * 7, ..area },
            &row.hint,
            style,
            seconds,
        );
    }
    if let Some(row) = menu.get_selected_row() {
        let back_label = if page.style == PageStyle::Story { "Close" } else { "Back" };
        let get_back_prompt = |key| menu.can_go_back().then_some((key, back_label));
        let (select_key, secondary_prompt) = match devices.last_device {
            DeviceKind::Keyboard => ("Enter", get_back_prompt("Esc")),
            DeviceKind::Mouse => ("Click", get_back_prompt("Right click")),
            DeviceKind::Gamepad => ("A", get_back_prompt("B")),
            DeviceKind::Touch => ("Tap", page_layout.scroll_bar.map(|_| ("Drag", "Scroll"))),
        };
        let primary_prompt = match (&row.widget, devices.last_device) {
            (Widget::Selector(_), DeviceKind::Keyboard | DeviceKind::Gamepad) => ("← →", "Change"),
            _ => (select_key, "Choose"),
        };
        let prompt_list: Vec<_> = [primary_prompt].into_iter().chain(secondary_prompt).collect();
        let position = IVec2::new(canvas.size().x / 2, canvas.size().y - PROMPT_BAR_HEIGHT + 6);
        draw_prompts(canvas, position, &prompt_list);
    }
}

/// Dims the demo with a gradient that is darkest behind the rows, then draws `logo` and the
/// version.
fn draw_title_backdrop(canvas: &mut Canvas, page_layout: &PageLayout, logo: &RgbaImage) {
    let size = canvas.size();
    for x in (0..size.x).step_by(4) {
        let edge_distance = ((x + 2 - size.x / 2).abs() as f32 - 60.0) / 130.0;
        let opacity = 0.15 + 0.79 * (1.0 - edge_distance.clamp(0.0, 1.0).powi(2));
        canvas.veil(IVec2::X * x, IVec2::new(4, size.y), INK, opacity);
    }
    let origin = IVec2::new(
        (size.x - logo.width() as i32) / 2,
        page_layout.panel.min.y - logo.height() as i32 - 2,
    );
    canvas.image(origin, logo);
    let version = concat!("v", env!("CARGO_PKG_VERSION"));
    canvas.text(size - IVec2::new(5, PROMPT_BAR_HEIGHT - 6), version, QUIET.aligned(Align::Right));
}

fn draw_page_panel(canvas: &mut Canvas, page: &Page, page_layout: &PageLayout, seconds: f32) {
    if page.dims_view && page.style != PageStyle::Toast {
        canvas.veil(
            IVec2::ZERO,
            canvas.size(),
            INK,
            if matches!(page.style, PageStyle::Summary | PageStyle::Story) { 0.94 } else { 0.75 },
        );
    }
    if !page.rows.is_empty() {
        canvas.veil(IVec2::Y * (canvas.size().y - PROMPT_BAR_HEIGHT + 2), canvas.size(), INK, 0.9);
    }
    art::draw_panel(canvas, page_layout.panel.min, page_layout.panel.size());
    let top = page_layout.panel.min + IVec2::new(page_layout.panel.width() / 2, -11);
    let max_width = page_layout.panel.width() - 60;
    let width = (art::measure_large_text(&page.heading) + 26).min(max_width + 26);
    art::draw_ribbon(canvas, top - IVec2::X * (width / 2), IVec2::new(width, 25));
    if art::measure_large_text(&page.heading) <= max_width {
        art::draw_large_text(canvas, top + IVec2::Y * 5, &page.heading, GILT);
    } else {
        draw_paged_line(
            canvas,
            top + IVec2::Y * 9,
            &page.heading,
            GILT.aligned(Align::Centre),
            max_width,
            seconds,
        );
    }
}

fn draw_row(
    canvas: &mut Canvas,
    (page, uses_large_font): (&Page, bool),
    row: &Row,
    area: IRect,
    is_selected: bool,
    seconds: f32,
) {
    let seconds = if is_selected { seconds } else { 0.0 };
    if matches!(page.style, PageStyle::Keypad | PageStyle::Story) {
        canvas.fill(area.min + IVec2::X, area.size() - IVec2::X * 2, DIM.mix(INK, 0.55));
        canvas.bevel(area.min + IVec2::X, area.size() - IVec2::X * 2, DIM, INK);
    }
    if is_selected {
        art::draw_highlight(canvas, area.min, area.size() + IVec2::Y);
    }
    let style = match row.widget {
        Widget::Disabled if is_selected => QUIET,
        Widget::Disabled => DISABLED_STYLE,
        _ if is_selected && uses_large_font => GILT,
        _ if is_selected => HIGHLIGHT_STYLE,
        _ if uses_large_font => UNSELECTED_LARGE_STYLE,
        _ => PLAIN,
    };
    let y = area.center().y - if uses_large_font { 6 } else { 3 };
    let (left, centre_x, right) = (area.min.x + 10, area.center().x, area.max.x - 8);
    if uses_large_font {
        return art::draw_large_text(canvas, IVec2::new(centre_x, y - 1), &row.label, style);
    } else if !matches!(page.style, PageStyle::List | PageStyle::Preview) {
        return draw_paged_line(
            canvas,
            IVec2::new(centre_x, y),
            &row.label,
            style.aligned(Align::Centre),
            area.width(),
            seconds,
        );
    }
    let value_style = if is_selected {
        PLAIN
    } else if row.has_warning {
        ALARM
    } else {
        QUIET
    };
    let (selector_rect, right_aligned_style) =
        (get_selector_rect(area), value_style.aligned(Align::Right));
    let mut max_width = selector_rect.min.x - left - 4;
    match &row.widget {
        Widget::Selector(selector) if selector.is_slider => {
            let track = get_slider_rect(area);
            art::draw_progress_bar(
                canvas,
                track.min,
                track.size(),
                selector.selected_index as f32 / (selector.option_count - 1) as f32,
            );
            canvas.text(IVec2::new(right, y), &row.value, right_aligned_style);
        }
        Widget::Selector(_) => {
            let arrow_style = Type::new(if is_selected { BRASS } else { DIM });
            canvas.text(selector_rect.min.with_y(y), "◀", arrow_style);
            canvas.text(IVec2::new(right, y), "▶", arrow_style.aligned(Align::Right));
            draw_paged_line(
                canvas,
                selector_rect.center().with_y(y),
                &row.value,
                value_style.aligned(Align::Centre),
                selector_rect.width() - 12,
                seconds,
            );
        }
        _ => {
            // The label has priority, but leaves the value up to a third of the row.
            let row_width = right - left;
            let value_width = (row_width - style.width(&row.label) - 10)
                .max(value_style.width(&row.value).min(row_width / 3));
            max_width = row_width - if row.value.is_empty() { 0 } else { value_width + 10 };
            draw_paged_line(
                canvas,
                IVec2::new(right, y),
                &row.value,
                right_aligned_style,
                value_width,
                seconds,
            );
        }
    }
    draw_paged_line(canvas, IVec2::new(left, y), &row.label, style, max_width, seconds);
}
