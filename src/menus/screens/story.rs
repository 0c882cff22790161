//! The screen that displays story pages. A page that does not fit is divided into parts.

use std::sync::Arc;

use bevy::prelude::*;

use super::pause::open_focus_lost_screen;
use crate::{
    hud::style::{PLAIN, QUIET},
    input::PromptFormatter,
    menus::{
        ContentBlock, HandleInput, MenuApp, MenuContext, MenuStack, Screen,
        block::IMAGE_PADDING,
        is_top_screen,
        navigation::navigate_page,
        navigation_input::MenuInput,
        page::{Page, PageStyle, Row, RowCallback, Widget},
        page_layout::{MIN_IMAGE_HEIGHT, compute_story_body_size},
        picture::PictureCache,
        schedules::{CurrentInput, RootMenu},
    },
    session::{PendingPages, ResolvedPage},
    view::Layout,
};

/// The height of a picture above long text, as a percentage of the page body.
const MIN_PICTURE_PERCENT: i32 = 60;
/// Indices of the buttons, when there are several parts.
const PREVIOUS_ROW: usize = 0;
const NEXT_ROW: usize = 1;

pub fn plugin(app: &mut App) {
    app.add_screen(build_story_page);
    app.add_systems(OnEnter(RootMenu::Pause), open_pending_pages.after(open_focus_lost_screen));
    app.add_systems(
        HandleInput,
        convert_scroll_input.before(navigate_page).run_if(is_top_screen::<StoryScreen>),
    );
}

/// Displays a sequence of pages, which is not empty.
#[derive(Clone)]
struct StoryScreen {
    pages: Arc<[ResolvedPage]>,
    page_index: usize,
    /// Clamped when the page is built, because the number of parts depends on the window size.
    part_index: usize,
    /// Runs after the last page, and on Skip.
    on_finish: RowCallback,
}

impl Screen for StoryScreen {
    /// The player may still be pressing the keys that led to the page.
    const INPUT_DELAY_SECONDS: f32 = 0.4;
    const RESUMES_ON_CLOSE: bool = true;
}

impl StoryScreen {
    /// Creates a row that moves to a position, or a disabled row if `position` is `None`.
    fn build_seek_row(&self, label: &str, position: Option<(usize, usize)>) -> Row {
        let (page_index, part_index) = position.unwrap_or_default();
        let screen = Self { page_index, part_index, ..self.clone() };
        Row::new(label, move |menu| menu.stack.update_top_screen(screen.clone()))
            .with_enabled(position.is_some())
    }

    fn build_rows(&self, part_index: usize, part_count: usize) -> Vec<Row> {
        let build_finish_row =
            |label| Row::from_widget(label, Widget::Button(self.on_finish.clone()));
        let page_index = self.page_index;
        let previous = (part_index.checked_sub(1).map(|part_index| (page_index, part_index)))
            .or(page_index.checked_sub(1).map(|page_index| (page_index, usize::MAX)));
        let next = (part_index + 1 < part_count)
            .then_some((page_index, part_index + 1))
            .or((page_index + 1 < self.pages.len()).then_some((page_index + 1, 0)));
        if previous.or(next).is_none() {
            return vec![build_finish_row("Continue")];
        }
        vec![
            self.build_seek_row("Previous", previous),
            match next {
                Some(_) => self.build_seek_row("Next", next),
                None => build_finish_row("Continue"),
            },
            build_finish_row("Skip").with_enabled(next.is_some()),
        ]
    }

    fn format_position(&self, part_index: usize, part_count: usize) -> String {
        let counters =
            [("Page", self.page_index, self.pages.len()), ("Part", part_index, part_count)];
        let labels = (counters.into_iter().filter(|&(.., count)| count > 1))
            .map(|(unit, index, count)| format!("{unit} {} of {count}", index + 1));
        labels.collect::<Vec<_>>().join(" · ")
    }
}

/// Creates a row that displays `pages`, if there are any, and then runs `on_finish`.
pub(super) fn build_story_row(
    label: &str,
    pages: &Arc<[ResolvedPage]>,
    on_finish: impl Fn(&mut MenuContext) + Send + Sync + 'static,
) -> Row {
    if pages.is_empty() {
        return Row::new(label, on_finish);
    }
    let on_finish = Arc::new(move |menu: &mut MenuContext| {
        menu.close_screen();
        on_finish(menu);
    });
    let screen = StoryScreen { pages: pages.clone(), page_index: 0, part_index: 0, on_finish };
    Row::from_screen(label, screen)
}

/// Replaces the pause menu with the pages that the game paused for.
fn open_pending_pages(mut stack: ResMut<MenuStack>, mut pending_pages: ResMut<PendingPages>) {
    if !pending_pages.0.is_empty() {
        stack.screens.clear();
        stack.push_screen(StoryScreen {
            pages: std::mem::take(&mut pending_pages.0).into(),
            page_index: 0,
            part_index: 0,
            on_finish: Arc::new(|menu| menu.resume_game()),
        });
    }
}

/// Makes the wheel, Page Up, Page Down and the shoulder buttons activate Previous and Next.
fn convert_scroll_input(mut stack: ResMut<MenuStack>, mut input: ResMut<CurrentInput>) {
    let Some(MenuInput::Scroll(delta) | MenuInput::Jump(delta)) = **input else { return };
    let (row_index, label) =
        if delta < 0 { (PREVIOUS_ROW, "Previous") } else { (NEXT_ROW, "Next") };
    // Scrolling past the last page must not close it.
    let has_row = stack.get_page().is_some_and(|page| page.rows.iter().any(|it| it.label == label));
    **input = stack.screens.last_mut().filter(|_| has_row).map(|screen_state| {
        screen_state.selected_index = Some(row_index);
        MenuInput::Accept
    });
}

fn build_story_page(
    In(screen): In<StoryScreen>,
    (layout, prompts): (Res<Layout>, PromptFormatter),
    mut picture_cache: Local<PictureCache>,
) -> Page {
    let story_page = &screen.pages[screen.page_index];
    let (body_size, line_height) =
        (compute_story_body_size(layout.hud.as_ivec2()), PLAIN.line_height());
    let text = prompts.expand_placeholders(&story_page.text);
    let lines: Vec<&str> = PLAIN.wrap(&text, body_size.x).collect();

    let max_picture_height = (body_size.y - lines.len() as i32 * line_height)
        .max(body_size.y * MIN_PICTURE_PERCENT / 100);
    let picture = story_page.picture.as_ref().filter(|_| max_picture_height >= MIN_IMAGE_HEIGHT);
    let max_picture_size = IVec2::new(body_size.x - 4, max_picture_height - IMAGE_PADDING);
    let picture_block = picture.map(|texture| {
        let image = picture_cache.get_scaled_picture(texture, max_picture_size.max(IVec2::ONE));
        // The layout omits an image block that is shorter than `MIN_IMAGE_HEIGHT`.
        let size = UVec2::from(image.dimensions()).as_ivec2();
        ContentBlock::Image(size.max(IVec2::Y * (MIN_IMAGE_HEIGHT - IMAGE_PADDING)), Some(image))
    });
    let picture_height = picture_block.as_ref().map_or(0, |it| it.compute_height(body_size.x));
    let count_lines = |height: i32| (height / line_height).max(1) as usize;
    let parts =
        split_parts(&lines, count_lines(body_size.y - picture_height), count_lines(body_size.y));

    let part_index = screen.part_index.min(parts.len() - 1);
    let (picture_block, text_height) = match part_index {
        0 => (picture_block, body_size.y - picture_height),
        _ => (None, body_size.y),
    };
    let position = screen.format_position(part_index, parts.len());
    let text_block = ContentBlock::Lines {
        lines: parts[part_index].iter().map(|&line| line.into()).collect(),
        // The buttons stay under the cursor from one part to the next.
        min_height: if position.is_empty() { 0 } else { text_height },
    };
    let rows = screen.build_rows(part_index, parts.len());
    Page { initial_index: NEXT_ROW, ..Page::new(PageStyle::Story, &story_page.heading, rows) }
        .with_blocks(picture_block)
        .with_blocks([text_block, ContentBlock::Paragraph(position, QUIET)])
}

/// Divides `lines` into a part of at most `first_line_count` lines, and parts of at most
/// `line_count`. No later part starts with a blank line.
fn split_parts<'a, 'b>(
    lines: &'a [&'b str],
    first_line_count: usize,
    line_count: usize,
) -> Vec<&'a [&'b str]> {
    let (first_part, mut remaining) = lines.split_at(first_line_count.min(lines.len()));
    let mut parts = vec![first_part];
    while let Some(start) = remaining.iter().position(|line| !line.trim().is_empty()) {
        let end = remaining.len().min(start + line_count);
        parts.push(&remaining[start..end]);
        remaining = &remaining[end..];
    }
    parts
}
