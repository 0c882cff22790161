//! The content and behaviour of a menu page, independent of its layout.

use std::sync::Arc;

use bevy::prelude::*;

use super::{ContentBlock, MenuContext, Screen};

/// The callback that runs when a row is activated.
pub(super) type RowCallback = Arc<dyn Fn(&mut MenuContext) + Send + Sync>;

/// The content of one menu screen.
pub struct Page {
    /// The page title.
    pub heading: String,
    /// Non-interactive content, displayed above or beside the rows.
    pub blocks: Vec<ContentBlock>,
    /// The selectable rows.
    pub rows: Vec<Row>,
    pub(super) style: PageStyle,
    /// Index of the initially selected row.
    pub(super) initial_index: usize,
    /// Whether the view behind the page is darkened.
    pub(super) dims_view: bool,
    /// The number of leading rows of a `Title` page that use the large font.
    pub(super) primary_row_count: usize,
}

/// The layout style of a page.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PageStyle {
    /// Rows below the logo.
    Title,
    /// A short list of rows in the large font.
    Compact,
    /// Large-font rows below wide blocks, over an almost opaque backdrop.
    Summary,
    /// Rows with a label and a value.
    List,
    /// Like `List`, with the blocks beside the rows.
    Preview,
    /// Rows in a three-column grid.
    Keypad,
    /// Rows side by side below wide blocks, over an almost opaque backdrop.
    Story,
    /// A small text panel that does not dim the view.
    Toast,
}

/// A selectable menu item.
pub struct Row {
    /// The item's display name.
    pub label: String,
    /// The item's formatted value.
    pub value: String,
    /// Help text displayed while the row is selected.
    pub hint: String,
    /// Whether the row is displayed as a warning, which `hint` explains.
    pub has_warning: bool,
    pub(super) widget: Widget,
}

#[derive(Clone)]
pub(super) enum Widget {
    Disabled,
    Button(RowCallback),
    Selector(Selector),
}

/// A widget that selects one of `option_count` discrete values.
#[derive(Clone)]
pub(super) struct Selector {
    pub selected_index: usize,
    pub option_count: usize,
    /// A slider clamps at its ends. Other selectors wrap around.
    pub is_slider: bool,
    pub on_select: Arc<dyn Fn(&mut MenuContext, usize) + Send + Sync>,
}

impl Page {
    pub(super) fn new(
        style: PageStyle,
        heading: impl Into<String>,
        rows: impl IntoIterator<Item = Row>,
    ) -> Self {
        Self {
            heading: heading.into(),
            blocks: Vec::new(),
            rows: rows.into_iter().collect(),
            style,
            initial_index: 0,
            dims_view: true,
            primary_row_count: 0,
        }
    }

    pub(super) fn with_blocks(mut self, blocks: impl IntoIterator<Item = ContentBlock>) -> Self {
        self.blocks.extend(blocks);
        self
    }

    /// Appends a "Back" row, for mouse users.
    pub(super) fn with_back_row(mut self) -> Self {
        self.rows.push(Row::new("Back", |menu| menu.close_screen()));
        self
    }
}

impl Row {
    pub(super) fn new(
        label: impl Into<String>,
        callback: impl Fn(&mut MenuContext) + Send + Sync + 'static,
    ) -> Self {
        Self::from_widget(label, Widget::Button(Arc::new(callback)))
    }

    pub(super) fn from_widget(label: impl Into<String>, widget: Widget) -> Self {
        Self {
            label: label.into(),
            value: String::new(),
            hint: String::new(),
            has_warning: false,
            widget,
        }
    }

    /// Creates a row that opens `screen`.
    pub(super) fn from_screen(label: impl Into<String>, screen: impl Screen) -> Self {
        Self::new(label, move |menu| menu.stack.push_screen(screen.clone()))
    }

    /// Creates a row that sends `event`, such as a `Request`.
    pub(super) fn from_event(label: impl Into<String>, event: impl Event + Clone) -> Self {
        Self::new(label, move |menu| menu.send_event(event.clone()))
    }

    pub(super) fn with_value(self, value: impl Into<String>) -> Self {
        Self { value: value.into(), ..self }
    }

    pub(super) fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: hint.into(), ..self }
    }

    pub(super) fn with_enabled(self, is_enabled: bool) -> Self {
        if is_enabled { self } else { Self { widget: Widget::Disabled, ..self } }
    }
}
