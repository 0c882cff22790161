//! Converts the difference between two TOML tables into splices of the source text.
//!
//! `toml_edit` supplies the syntax tree and its spans. Its printer is not used, because it converts
//! line terminators and regroups dotted keys throughout the file.

pub mod format;
mod inline;

use std::ops::Range;

use format::{format_key, format_pair, format_value};
use toml::{Table, Value};
use toml_edit::Item;

use super::patch::{PatchedText, Splice};

/// Changes `source`, whose value is `old`, so that its value is `new`. Keys that neither table has
/// are left unchanged. Does nothing if `source` is not valid TOML.
pub fn patch_tables(source: &mut PatchedText, old: &Table, new: &Table) {
    let (newline, lacks_final_newline) = (source.get_newline(), !source.text.ends_with('\n'));
    if lacks_final_newline {
        source.apply_splices(vec![Splice::from_insertion(source.text.len(), newline)]);
    }
    if let Ok(document) = toml_edit::Document::parse(source.text.as_str()) {
        let text = source.text.as_str();
        let mut patcher = Patcher { text, newline, splices: Vec::new(), sections: Vec::new() };
        patcher.patch_table(document.as_table(), &[], 0, [old, new]);
        let splices = [patcher.splices, patcher.sections].concat();
        drop(document);
        source.apply_splices(splices);
    }
    if lacks_final_newline && let Some(text) = source.text.strip_suffix(newline) {
        source.apply_splices(vec![Splice::new(text.len()..source.text.len(), "")]);
    }
}

struct Patcher<'a> {
    /// The source, which ends with a line terminator.
    text: &'a str,
    newline: &'a str,
    splices: Vec<Splice>,
    /// Insertions that start with a header. They follow any other insertion at the same offset.
    sections: Vec<Splice>,
}

impl Patcher<'_> {
    /// Patches a table that is written as lines. The first `header_length` keys of its `path` are
    /// those of its section's header, and the others are a dotted prefix.
    fn patch_table(
        &mut self,
        table: &toml_edit::Table,
        path: &[&str],
        header_length: usize,
        [old, new]: [&Table; 2],
    ) {
        for (key, _) in old.iter().filter(|(key, _)| !new.contains_key(*key)) {
            table.get(key).inspect(|item| self.remove_item(item));
        }
        for (key, new_value) in new.iter().filter(|&(key, value)| old.get(key) != Some(value)) {
            let child_path = [path, &[key]].concat();
            if let Some((item, old_value)) = table.get(key).zip(old.get(key)) {
                if self.patch_item(item, &child_path, header_length, [old_value, new_value]) {
                    continue;
                }
                self.remove_item(item);
            }
            self.insert_pair(table, &child_path, header_length, new_value);
        }
    }

    /// Returns false, having changed nothing, if the syntax of `item` cannot express `new`.
    fn patch_item(
        &mut self,
        item: &Item,
        path: &[&str],
        header_length: usize,
        [old, new]: [&Value; 2],
    ) -> bool {
        match (item, old, new) {
            (Item::Value(node), ..) => self.patch_value(node, old, new),
            (Item::Table(table), Value::Table(old), Value::Table(new))
                if !new.is_empty() || has_header(table) =>
            {
                let header_length = if table.is_dotted() { header_length } else { path.len() };
                self.patch_table(table, path, header_length, [old, new]);
            }
            (Item::ArrayOfTables(tables), Value::Array(old), Value::Array(new))
                if is_array_of_tables(new) =>
            {
                for ((table, old), new) in tables.iter().zip(old).zip(align_elements(old, new)) {
                    match (old, new) {
                        (Value::Table(old), Some(Value::Table(new))) => {
                            self.patch_table(table, path, path.len(), [old, new])
                        }
                        _ => self.remove_table(table),
                    }
                }
                let offset = self.find_line_end(find_item_end(item));
                self.insert_array_sections(offset, path, new.get(old.len()..).unwrap_or_default());
            }
            _ => return false,
        }
        true
    }

    /// Adds the last key of `path` to `table`.
    fn insert_pair(
        &mut self,
        table: &toml_edit::Table,
        path: &[&str],
        header_length: usize,
        value: &Value,
    ) {
        let (newline, keys) = (self.newline, &path[header_length..]);
        let mut value_ends: Vec<_> =
            table.get_values().iter().map(|(_, value)| get_span(value).end).collect();
        let line = match (path, value) {
            (["legend"], Value::Table(entries)) => {
                return self.insert_section(self.text.len(), "[legend]", entries);
            }
            (["triggers"], Value::Array(items)) if is_array_of_tables(items) => {
                return self.insert_array_sections(self.text.len(), path, items);
            }
            ([key], Value::Array(items)) if is_array_of_tables(items) => {
                let lines = items.iter().map(|it| format!("    {},{newline}", format_value(it)));
                format!("{key} = [{newline}{}]{newline}", lines.collect::<String>())
            }
            _ => {
                // A level's settings precede its map.
                if let Some(map) = table.get("map").and_then(Item::span).filter(|_| path.len() == 1)
                    && value_ends.iter().any(|&end| end < map.start)
                {
                    value_ends.retain(|&end| end < map.start);
                }
                format_pair(keys, value) + newline
            }
        };
        let header_start = table.span().filter(|_| has_header(table)).map(|span| span.start);
        match value_ends.into_iter().max().or(header_start) {
            _ if path.len() == 1 && table.get_values().is_empty() => {
                self.splices.push(Splice::from_insertion(0, line))
            }
            Some(end) => self.splices.push(Splice::from_insertion(self.find_line_end(end), line)),
            // Only its sub-tables have headers. Its own may follow theirs, and only once.
            None => {
                let offset = self.find_line_end(find_table_end(table));
                let header = format!("{newline}[{}]{newline}", format_key(&path[..header_length]));
                if !self.sections.iter().any(|it| it.range.start == offset && it.text == header) {
                    self.sections.push(Splice::from_insertion(offset, header));
                }
                self.sections.push(Splice::from_insertion(offset, line));
            }
        }
    }

    fn insert_array_sections(&mut self, offset: usize, path: &[&str], items: &[Value]) {
        for table in items.iter().filter_map(Value::as_table) {
            self.insert_section(offset, &format!("[[{}]]", format_key(path)), table);
        }
    }

    fn insert_section(&mut self, offset: usize, header: &str, table: &Table) {
        let pairs = table.iter().map(|(key, value)| format_pair(&[key], value));
        let lines = [String::new(), header.into()].into_iter().chain(pairs);
        let text: String = lines.map(|line| line + self.newline).collect();
        self.sections.push(Splice::from_insertion(offset, text));
    }

    /// Removes the lines of `item`. Comments on lines of their own stay.
    fn remove_item(&mut self, item: &Item) {
        match item {
            Item::Value(value) => {
                let Range { start, end } = get_span(value);
                let lines = self.find_line_start(start)..self.find_line_end(end);
                self.splices.push(Splice::new(lines, ""));
            }
            Item::Table(table) => self.remove_table(table),
            Item::ArrayOfTables(tables) => tables.iter().for_each(|it| self.remove_table(it)),
            Item::None => {}
        }
    }

    fn remove_table(&mut self, table: &toml_edit::Table) {
        if let Some(span) = table.span().filter(|_| has_header(table)) {
            let before = &self.text[..self.find_line_start(span.start)];
            let without_blank_line =
                before.strip_suffix(self.newline).filter(|it| it.ends_with('\n'));
            let start = without_blank_line.unwrap_or(before).len();
            self.splices.push(Splice::new(start..self.find_line_end(span.start), ""));
        }
        table.iter().for_each(|(_, item)| self.remove_item(item));
    }

    fn find_line_start(&self, offset: usize) -> usize {
        self.text[..offset].rfind('\n').map_or(0, |index| index + 1)
    }

    /// Returns the offset after the terminator of the line that contains `offset`.
    fn find_line_end(&self, offset: usize) -> usize {
        self.text[offset..].find('\n').map_or(self.text.len(), |index| offset + index + 1)
    }
}

fn get_span(value: &toml_edit::Value) -> Range<usize> {
    value.span().expect("a parsed value should have a span")
}

fn has_header(table: &toml_edit::Table) -> bool {
    !table.is_implicit() && !table.is_dotted()
}

fn is_array_of_tables(items: &[Value]) -> bool {
    !items.is_empty() && items.iter().all(Value::is_table)
}

/// Returns an offset in the last line of `item`.
fn find_item_end(item: &Item) -> usize {
    match item {
        Item::Value(value) => get_span(value).end,
        Item::Table(table) => find_table_end(table),
        Item::ArrayOfTables(tables) => tables.iter().map(find_table_end).max().unwrap_or(0),
        Item::None => 0,
    }
}

fn find_table_end(table: &toml_edit::Table) -> usize {
    let header_start = table.span().map_or(0, |span| span.start);
    table.iter().map(|(_, item)| find_item_end(item)).fold(header_start, usize::max)
}

/// Returns the element of `new` that each element of `old` becomes, or `None` for a removed one.
/// If `new` is longer, its remaining elements are appended.
fn align_elements<'a>(old: &[Value], new: &'a [Value]) -> Vec<Option<&'a Value>> {
    let mut removal_count = old.len().saturating_sub(new.len());
    let mut remaining = new.iter().peekable();
    let align_element = |element| {
        let counterpart = remaining.next_if(|&next| removal_count == 0 || next == element);
        removal_count -= usize::from(counterpart.is_none());
        counterpart
    };
    old.iter().map(align_element).collect()
}
