//! Timed paging of text that is too long for its area.

use std::borrow::Cow;

use super::{Type, font::iter_clusters};

/// Display duration of a page, in addition to its reading time.
const BASE_PAGE_SECONDS: f32 = 2.0;

/// The wrapped lines that are displayed together.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct TextPage<'a> {
    pub lines: Vec<&'a str>,
    pub has_next_page: bool,
}

impl<'a> TextPage<'a> {
    /// The assumed reading speed.
    pub const CHARACTERS_PER_SECOND: f32 = 16.0;

    /// Iterates over the lines. If a page follows, the last line has an ellipsis, which can exceed
    /// the wrapping width.
    pub fn iter_marked_lines(&self) -> impl Iterator<Item = Cow<'a, str>> {
        (1..).zip(&self.lines).map(|(number, &line)| {
            let is_marked = self.has_next_page && number == self.lines.len();
            if is_marked { format!("{line}…").into() } else { line.into() }
        })
    }

    fn compute_display_seconds(&self) -> f32 {
        let cluster_count: usize = self.lines.iter().map(|line| iter_clusters(line).count()).sum();
        BASE_PAGE_SECONDS + cluster_count as f32 / Self::CHARACTERS_PER_SECOND
    }
}

impl Type {
    /// Wraps `text` to `width` pixels in pages of `line_count` lines, and returns the page that is
    /// displayed `seconds` after the start. Returns `None` before the start and after the end.
    pub(crate) fn find_page(
        self,
        text: &str,
        width: i32,
        line_count: usize,
        seconds: f32,
    ) -> Option<TextPage<'_>> {
        self.seek_page(text, width, line_count, seconds).ok().filter(|_| seconds >= 0.0)
    }

    /// Like [`Self::find_page`], but starts again after the last page.
    pub(crate) fn get_looping_page(
        self,
        text: &str,
        width: i32,
        line_count: usize,
        seconds: f32,
    ) -> TextPage<'_> {
        self.seek_page(text, width, line_count, seconds)
            .or_else(|total| self.seek_page(text, width, line_count, seconds % total))
            .unwrap_or_default()
    }

    /// Returns the page at `seconds`, or the total duration if that is shorter. Text after the
    /// page is not laid out.
    fn seek_page(
        self,
        text: &str,
        width: i32,
        line_count: usize,
        seconds: f32,
    ) -> Result<TextPage<'_>, f32> {
        let (mut lines, mut end_seconds) = (self.wrap(text, width).peekable(), 0.0);
        while lines.peek().is_some() {
            let page_lines = lines.by_ref().take(line_count.max(1)).collect();
            let page = TextPage { lines: page_lines, has_next_page: lines.peek().is_some() };
            end_seconds += page.compute_display_seconds();
            if seconds < end_seconds {
                return Ok(page);
            }
        }
        Err(end_seconds)
    }
}
