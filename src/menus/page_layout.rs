//! Computes the layout of a page for an overlay of any size.

use bevy::math::{IRect, IVec2};

use super::{
    ContentBlock,
    art::{LOGO_SIZE, measure_large_text},
    page::{Page, PageStyle},
};
use crate::hud::style::PLAIN;

/// Padding between the panel's edge and its content, in pixels.
const PANEL_PADDING: i32 = 12;
/// Vertical space for the heading, in pixels: (inside the panel, above the panel).
const HEADING_EXTENTS: (i32, i32) = (23, 12);
/// Height reserved for input prompts at the bottom of the screen.
pub(super) const PROMPT_BAR_HEIGHT: i32 = 16;
const SMALL_ROW_HEIGHT: i32 = 13;
const LARGE_ROW_HEIGHT: i32 = 20;
/// Height of a row in either font on a touch screen.
pub(super) const TOUCH_ROW_HEIGHT: i32 = 26;
/// Space between the primary rows of a `Title` page and the others.
const TITLE_GROUP_GAP: i32 = 3;
pub(super) const MIN_IMAGE_HEIGHT: i32 = 50;
/// Height of a hint's separator and margins, excluding its text.
const HINT_PADDING: i32 = 10;
/// Width of the block column in a `Preview` page.
const SIDE_COLUMN_WIDTH: i32 = 166;
/// Maximum size of the picture and text of a `Story` page.
const MAX_STORY_BODY_SIZE: IVec2 = IVec2::new(330, 187);
/// Minimum horizontal space around the panel, on both sides together.
const SCREEN_MARGIN: i32 = 8;

pub(super) struct PageLayout {
    pub panel: IRect,
    /// Rectangles of the blocks that fit, in order.
    pub blocks: Vec<IRect>,
    /// The visible rows, as (index into `Page::rows`, rectangle).
    pub rows: Vec<(usize, IRect)>,
    pub column_count: usize,
    /// The number of leading rows that use the large font.
    pub large_row_count: usize,
    pub scroll_bar: Option<IRect>,
    pub hint: Option<IRect>,
    /// The logo's scale factor, or 0 for no logo.
    pub logo_scale: f32,
}

pub(super) fn make_rect(origin: IVec2, size: IVec2) -> IRect {
    IRect { min: origin, max: origin + size }
}

/// Returns the rectangle of the selector widget within `row_rect`.
pub(super) fn get_selector_rect(row_rect: IRect) -> IRect {
    IRect {
        min: row_rect.min.with_x(row_rect.max.x - (row_rect.width() / 2).min(128)),
        max: row_rect.max - IVec2::X * 8,
    }
}

/// Returns the rectangle of the slider track within `row_rect`.
pub(super) fn get_slider_rect(row_rect: IRect) -> IRect {
    let selector_rect = get_selector_rect(row_rect);
    let corner = selector_rect.min.with_y(selector_rect.center().y - 3);
    make_rect(corner, IVec2::new(selector_rect.width() - 36, 7))
}

/// Returns the space for the picture and text of a `Story` page, above one line of text and the rows.
pub(super) fn compute_story_body_size(screen_size: IVec2) -> IVec2 {
    let frame_height = HEADING_EXTENTS.0 + HEADING_EXTENTS.1 + PANEL_PADDING + PROMPT_BAR_HEIGHT;
    let footer_height = PLAIN.line_height() + 7 + SMALL_ROW_HEIGHT;
    let margins = IVec2::new(SCREEN_MARGIN + 2 * PANEL_PADDING, frame_height + footer_height);
    (screen_size - margins).clamp(IVec2::ONE, MAX_STORY_BODY_SIZE)
}

impl PageLayout {
    /// Lays out `page` in `screen_size`. If space is insufficient, it uses the small font, then
    /// omits the hint and blocks, and then scrolls the rows.
    pub fn new(
        page: &Page,
        screen_size: IVec2,
        selected_index: usize,
        scroll_offset: usize,
        is_touch: bool,
    ) -> Self {
        let is_title = page.style == PageStyle::Title;
        let width = compute_panel_width(page).min(screen_size.x - SCREEN_MARGIN);
        let inner_width = width - 2 * PANEL_PADDING;
        let has_side_column = page.style == PageStyle::Preview;
        let (block_width, row_width) = match has_side_column {
            true if inner_width < 2 * SIDE_COLUMN_WIDTH - 60 => (0, inner_width),
            true => (SIDE_COLUMN_WIDTH, inner_width - SIDE_COLUMN_WIDTH - 10),
            false => (inner_width, inner_width),
        };
        let column_count = match page.style {
            PageStyle::Keypad => 3,
            PageStyle::Story => page.rows.len(),
            _ => 1,
        };
        let line_count = page.rows.len().div_ceil(column_count) as i32;

        let (logo_scale, primary_row_count) =
            if is_title { fit_title(page, screen_size, is_touch) } else { (0.0, 0) };
        let (top_padding, top_margin) =
            if is_title { (0, (LOGO_SIZE.y * logo_scale) as i32 + 4) } else { HEADING_EXTENTS };
        let bottom_padding = if is_title { 0 } else { PANEL_PADDING - 2 };
        let mut available_height =
            screen_size.y - top_margin - top_padding - bottom_padding - PROMPT_BAR_HEIGHT;

        let max_blocks_height = if has_side_column {
            available_height
        } else {
            available_height - line_count.min(4) * SMALL_ROW_HEIGHT
        };
        let heights = fit_block_heights(&page.blocks, block_width, max_blocks_height);
        let blocks_height: i32 = heights.iter().sum();
        let rows_offset = if has_side_column || heights.is_empty() { 0 } else { blocks_height + 4 };
        available_height -= rows_offset;
        let hint_height = Some(compute_hint_height(page, inner_width))
            .filter(|hint_height| {
                available_height - hint_height
                    >= (line_count.min(5) * SMALL_ROW_HEIGHT).max(blocks_height - rows_offset)
            })
            .unwrap_or(0);
        let primary_extra_height = compute_primary_extra_height(primary_row_count);
        available_height -= hint_height + primary_extra_height;
        let uses_large_font = !matches!(
            page.style,
            PageStyle::List | PageStyle::Preview | PageStyle::Story | PageStyle::Title
        ) && line_count * LARGE_ROW_HEIGHT <= available_height
            && page
                .rows
                .iter()
                .all(|row| measure_large_text(&row.label) <= row_width / column_count as i32);
        let row_height = if uses_large_font { LARGE_ROW_HEIGHT } else { SMALL_ROW_HEIGHT };
        // A list scrolls to make room for taller rows. Other pages take the height that is free.
        let row_height = match page.style {
            _ if !is_touch => row_height,
            PageStyle::List | PageStyle::Preview => TOUCH_ROW_HEIGHT,
            _ => (available_height / line_count.max(1)).clamp(row_height, TOUCH_ROW_HEIGHT),
        };
        let visible_line_count = (available_height / row_height).max(1).min(line_count);

        let body_height = (rows_offset + primary_extra_height + visible_line_count * row_height)
            .max(blocks_height);
        let size = IVec2::new(width, top_padding + body_height + hint_height + bottom_padding);
        let free_height = (screen_size.y - PROMPT_BAR_HEIGHT - top_margin - size.y).max(0);
        let vertical_offset =
            if page.style == PageStyle::Toast { free_height * 5 / 6 } else { free_height / 2 };
        let panel =
            make_rect(IVec2::new((screen_size.x - width) / 2, top_margin + vertical_offset), size);
        let content_origin = panel.min + IVec2::new(PANEL_PADDING, top_padding);

        let mut cursor = content_origin + IVec2::X * (inner_width - block_width);
        let mut allocate_block = |height: i32| {
            cursor.y += height;
            make_rect(cursor - IVec2::Y * height, IVec2::new(block_width, height))
        };
        let (selected_line, max_first_line) =
            ((selected_index / column_count) as i32, line_count - visible_line_count);
        let first_line = ((scroll_offset / column_count) as i32)
            .min(max_first_line)
            .min(selected_line)
            .max(selected_line + 1 - visible_line_count)
            .max(0);
        let has_scroll_bar = max_first_line > 0 && !is_title;
        let cell_size = IVec2::new(
            (row_width - i32::from(has_scroll_bar) * 8) / column_count as i32,
            row_height,
        );
        let rows = (first_line as usize * column_count..page.rows.len())
            .take(visible_line_count as usize * column_count);
        let rows = rows.map(|index| {
            let grid_position = IVec2::new(
                (index % column_count) as i32,
                (index / column_count) as i32 - first_line,
            );
            let growth = LARGE_ROW_HEIGHT - SMALL_ROW_HEIGHT;
            let (extra_offset, extra_height) = match index < primary_row_count {
                true => (index as i32 * growth, growth),
                false => (primary_extra_height, 0),
            };
            let origin = content_origin + IVec2::Y * (rows_offset + extra_offset);
            let size = cell_size + IVec2::Y * (extra_height - 1);
            (index, make_rect(origin + grid_position * cell_size, size))
        });
        let scroll_bar = make_rect(
            content_origin + IVec2::new(row_width - 5, rows_offset),
            IVec2::new(5, visible_line_count * row_height),
        );
        Self {
            panel,
            blocks: heights.into_iter().map(&mut allocate_block).collect(),
            rows: rows.collect(),
            column_count,
            large_row_count: if uses_large_font { page.rows.len() } else { primary_row_count },
            scroll_bar: has_scroll_bar.then_some(scroll_bar),
            hint: (hint_height > 0).then(|| {
                make_rect(
                    content_origin + IVec2::Y * (body_height + 4),
                    IVec2::new(inner_width, hint_height - 4),
                )
            }),
            logo_scale,
        }
    }
}

/// Returns the heights of the blocks that fit in `available_height`. An image shrinks first, then
/// paragraphs, before any block is omitted.
fn fit_block_heights(blocks: &[ContentBlock], width: i32, available_height: i32) -> Vec<i32> {
    let mut heights: Vec<i32> = blocks.iter().map(|block| block.compute_height(width)).collect();
    let excess = (heights.iter().sum::<i32>() - available_height).max(0);
    if let Some(image_index) =
        blocks.iter().position(|block| matches!(block, ContentBlock::Image(..)))
    {
        let remaining_height = heights[image_index] - excess;
        heights[image_index] =
            if remaining_height < MIN_IMAGE_HEIGHT { 0 } else { remaining_height };
    }
    // A paragraph with fewer lines has more pages.
    for (index, block) in blocks.iter().enumerate() {
        if let ContentBlock::Paragraph(_, style) = block {
            while heights.iter().sum::<i32>() > available_height
                && heights[index] > 2 * style.line_height()
            {
                heights[index] -= style.line_height();
            }
        }
    }
    while !heights.is_empty() && (heights.iter().sum::<i32>() > available_height || width == 0) {
        heights.pop();
    }
    heights
}

/// Returns the height of the longest hint, so that the panel size is independent of the selection.
fn compute_hint_height(page: &Page, width: i32) -> i32 {
    let line_counts =
        page.rows.iter().map(|row| PLAIN.wrap(&row.hint, width).take(3).count() as i32);
    line_counts
        .max()
        .filter(|&max_line_count| max_line_count > 0)
        .map_or(0, |max_line_count| HINT_PADDING + max_line_count * PLAIN.line_height())
}

fn compute_panel_width(page: &Page) -> i32 {
    let base_width = match page.style {
        PageStyle::Title | PageStyle::Toast => 200,
        PageStyle::Compact => 236,
        PageStyle::Keypad => 290,
        PageStyle::Summary | PageStyle::List => 320,
        PageStyle::Story => MAX_STORY_BODY_SIZE.x + 2 * PANEL_PADDING,
        PageStyle::Preview => 384,
    };
    base_width.max(measure_large_text(&page.heading).saturating_add(90)).min(400)
}

/// Returns the height that `primary_row_count` large-font rows add to a small-font `Title` page.
fn compute_primary_extra_height(primary_row_count: usize) -> i32 {
    match primary_row_count as i32 {
        0 => 0,
        row_count => row_count * (LARGE_ROW_HEIGHT - SMALL_ROW_HEIGHT) + TITLE_GROUP_GAP,
    }
}

/// Returns the largest logo scale that leaves space for the rows of a `Title` page, and the number
/// of rows in the large font, which is 0 if they would leave no space for the logo.
fn fit_title(page: &Page, screen_size: IVec2, is_touch: bool) -> (f32, usize) {
    let fit_logo = |primary_row_count, row_height: i32| {
        let rows_height =
            page.rows.len() as i32 * row_height + compute_primary_extra_height(primary_row_count);
        let scale = ((screen_size.y - PROMPT_BAR_HEIGHT - rows_height - 8) as f32 / LOGO_SIZE.y)
            .min(screen_size.x as f32 / LOGO_SIZE.x)
            .min(screen_size.y as f32 / 290.0)
            .min(1.6);
        (scale >= 0.4).then_some((scale, primary_row_count))
    };
    (fit_logo(page.primary_row_count, LARGE_ROW_HEIGHT).filter(|_| is_touch))
        .or_else(|| fit_logo(page.primary_row_count, SMALL_ROW_HEIGHT))
        .or_else(|| fit_logo(0, SMALL_ROW_HEIGHT))
        .unwrap_or_default()
}

#[test]
fn title_with_ten_rows_keeps_logo_and_large_font() {
    let rows = (0..10).map(|_| super::Row::new("Select level", |_| {}));
    let page = Page { primary_row_count: 4, ..Page::new(PageStyle::Title, "", rows) };
    for screen_size in [[400, 250], [480, 300], [640, 360]].map(IVec2::from) {
        let layout = PageLayout::new(&page, screen_size, 9, 0, false);
        assert_eq!((layout.rows.len(), layout.large_row_count), (10, 4));
        assert!(layout.logo_scale > 0.0);
        assert!(layout.rows.is_sorted_by(|upper, lower| upper.1.max.y < lower.1.min.y));
        assert!(layout.rows[9].1.max.y <= screen_size.y - PROMPT_BAR_HEIGHT);
    }
}
