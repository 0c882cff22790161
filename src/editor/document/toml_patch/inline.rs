//! Patches values: scalars, arrays and inline tables.

use std::ops::Range;

use toml::{Table, Value};
use toml_edit::InlineTable;

use super::{
    Patcher, align_elements,
    format::{format_list, format_pair, format_value},
    get_span,
};
use crate::editor::document::patch::Splice;

/// Changes to the comma-separated items of an array or inline table.
#[derive(Default)]
struct ListChanges {
    /// The byte offset of the value of each removed item.
    removed_offsets: Vec<usize>,
    appended_items: Vec<String>,
}

impl Patcher<'_> {
    pub(super) fn patch_value(&mut self, node: &toml_edit::Value, old: &Value, new: &Value) {
        let mut changes = ListChanges::default();
        let value_spans: Vec<_> = match (node, old, new) {
            _ if old == new => return,
            (toml_edit::Value::InlineTable(table), Value::Table(old), Value::Table(new)) => {
                self.diff_inline_table(table, &[], [old, new], &mut changes);
                table.get_values().iter().map(|(_, value)| get_span(value)).collect()
            }
            (toml_edit::Value::Array(array), Value::Array(old), Value::Array(new)) => {
                for ((node, old), new) in array.iter().zip(old).zip(align_elements(old, new)) {
                    match new {
                        Some(new) => self.patch_value(node, old, new),
                        None => changes.removed_offsets.push(get_span(node).start),
                    }
                }
                changes.appended_items.extend(new.iter().skip(old.len()).map(format_value));
                array.iter().map(get_span).collect()
            }
            _ => return self.splices.push(Splice::new(get_span(node), format_value(new))),
        };
        if !(changes.removed_offsets.is_empty() && changes.appended_items.is_empty()) {
            self.patch_list(get_span(node), value_spans, changes);
        }
    }

    /// `prefix` is the dotted key of `table` within the enclosing braces.
    fn diff_inline_table(
        &mut self,
        table: &InlineTable,
        prefix: &[&str],
        [old, new]: [&Table; 2],
        changes: &mut ListChanges,
    ) {
        for (key, node) in table {
            let keys = [prefix, &[key]].concat();
            let dotted_table = node.as_inline_table().filter(|child| child.is_dotted());
            match (dotted_table, old.get(key), new.get(key)) {
                (None, Some(old), Some(new)) => self.patch_value(node, old, new),
                (None, ..) => changes.removed_offsets.push(get_span(node).start),
                (Some(child), Some(Value::Table(old)), Some(Value::Table(new)))
                    if !new.is_empty() =>
                {
                    self.diff_inline_table(child, &keys, [old, new], changes)
                }
                (Some(child), _, replacement) => {
                    let leaves = child.get_values().into_iter();
                    changes.removed_offsets.extend(leaves.map(|(_, leaf)| get_span(leaf).start));
                    changes.appended_items.extend(replacement.map(|it| format_pair(&keys, it)));
                }
            }
        }
        for (key, value) in new.iter().filter(|(key, _)| !table.contains_key(key)) {
            changes.appended_items.push(format_pair(&[prefix, &[key]].concat(), value));
        }
    }

    /// Applies `changes` to the list at `span`, whose items end with the values at `value_spans`.
    fn patch_list(
        &mut self,
        span: Range<usize>,
        mut value_spans: Vec<Range<usize>>,
        ListChanges { mut removed_offsets, appended_items }: ListChanges,
    ) {
        value_spans.sort_by_key(|span| span.start);
        removed_offsets.sort_unstable();
        let is_removed = |value: &Range<usize>| removed_offsets.binary_search(&value.start).is_ok();
        let last_kept_end = value_spans.iter().rfind(|value| !is_removed(value)).map(|it| it.end);
        let closing_line_start = self.find_indent_start(span.end - 1);
        if closing_line_start.is_none() {
            let Some(end) = last_kept_end else {
                let is_table = self.text[span.clone()].starts_with('{');
                return self.splices.push(Splice::new(span, format_list(appended_items, is_table)));
            };
            let last_end = value_spans.last().map_or(end, |value| value.end);
            let text: String = appended_items.iter().map(|item| format!(", {item}")).collect();
            self.splices.push(Splice::new(end..last_end, text));
            value_spans.retain(|value| value.end <= end);
        }

        let (mut offset, mut indentation) = (span.start + 1, "    ");
        for value in &value_spans {
            let start = self.skip_trivia(offset);
            offset = self.find_comma_end(value.end).unwrap_or(value.end);
            let line_start = self.find_indent_start(start);
            indentation = line_start.map_or(indentation, |it| &self.text[it..start]);
            if is_removed(value) {
                let rest = self.text[offset..].trim_start_matches([' ', '\t']);
                let range = match line_start.filter(|_| rest.starts_with(['#', '\r', '\n'])) {
                    Some(line_start) => line_start..self.find_line_end(offset),
                    None => start..self.text.len() - rest.len(),
                };
                self.splices.push(Splice::new(range, ""));
            }
        }
        if let Some(line_start) = closing_line_start.filter(|_| !appended_items.is_empty()) {
            let missing_comma = last_kept_end.filter(|&end| self.find_comma_end(end).is_none());
            self.splices.extend(missing_comma.map(|end| Splice::from_insertion(end, ",")));
            let lines =
                appended_items.iter().map(|it| format!("{indentation}{it},{}", self.newline));
            self.splices.push(Splice::from_insertion(line_start, lines.collect::<String>()));
        }
    }

    /// Returns the start of the line of `offset`, if only indentation lies between them.
    fn find_indent_start(&self, offset: usize) -> Option<usize> {
        let before = self.text[..offset].trim_end_matches([' ', '\t']);
        before.ends_with('\n').then_some(before.len())
    }

    /// Returns the offset after the comma that follows `offset`, if one does.
    fn find_comma_end(&self, offset: usize) -> Option<usize> {
        let next = self.skip_trivia(offset);
        self.text[next..].starts_with(',').then_some(next + 1)
    }

    /// Returns the first offset from `offset` that is neither whitespace nor in a comment.
    fn skip_trivia(&self, mut offset: usize) -> usize {
        loop {
            offset = self.text.len() - self.text[offset..].trim_start().len();
            if !self.text[offset..].starts_with('#') {
                return offset;
            }
            offset = self.find_line_end(offset);
        }
    }
}
