//! Writes changed symbols into the `map` string, preserving its indentation and line terminators.

use std::ops::Range;

use super::patch::Splice;
use crate::{content::MapRows, grid::Grid};

/// Returns the splices that change the map literal at `span` of `text` from `old` to `new`.
pub fn compute_map_splices(
    text: &str,
    span: Range<usize>,
    newline: &str,
    [old, new]: [&Grid<char>; 2],
) -> Vec<Splice> {
    splice_changed_rows(text, span.clone(), newline, [old, new])
        .unwrap_or_else(|| vec![Splice::new(span, format_literal(new, newline))])
}

fn get_row(symbols: &Grid<char>, y: usize) -> &[char] {
    &symbols.values()[y * symbols.width() as usize..][..symbols.width() as usize]
}

fn format_row(symbols: &Grid<char>, y: usize) -> String {
    get_row(symbols, y).iter().collect::<String>().trim_end().into()
}

/// Returns whether `text` means itself between two `delimiter`s.
fn is_verbatim(text: &str, delimiter: &str) -> bool {
    !text.contains(delimiter) && (delimiter == "'''" || !text.contains('\\'))
}

/// Returns `None` unless the literal is a multi-line string that needs no escapes before or after.
fn splice_changed_rows(
    text: &str,
    span: Range<usize>,
    newline: &str,
    [old, new]: [&Grid<char>; 2],
) -> Option<Vec<Splice>> {
    let delimiter = ["'''", "\"\"\""].into_iter().find(|it| text[span.clone()].starts_with(it))?;
    let body = &text[span.start + 3..span.end - 3];
    let (old_height, new_height) = (old.height() as usize, new.height() as usize);
    if !is_verbatim(body, delimiter) || old_height.min(new_height) == 0 {
        return None;
    }
    let MapRows { leading_blank_lines, indent, .. } = MapRows::from_text(body);
    let mut offset = span.start + 3;
    let lines = body.split_inclusive('\n').map(|line| {
        offset += line.len();
        (offset - line.len(), line.trim_end_matches(['\r', '\n']))
    });
    let lines: Vec<_> = lines.skip(leading_blank_lines).take(old_height).collect();
    let indentation = &lines.first()?.1[..indent];
    let indent_row = |row: String| if row.is_empty() { row } else { format!("{indentation}{row}") };

    let mut splices = Vec::new();
    for (y, &(start, line)) in lines.iter().enumerate().take(new_height) {
        if get_row(old, y) != get_row(new, y) {
            splices.push(match line.trim_end().len() {
                0 => Splice::from_insertion(start, indent_row(format_row(new, y))),
                length => Splice::new(start + indent..start + length, format_row(new, y)),
            });
        }
    }
    let get_line_end = |y: usize| lines.get(y).map(|(start, line)| start + line.len());
    let added_rows = (old_height..new_height).map(|y| indent_row(format_row(new, y)));
    splices.push(Splice::new(
        get_line_end(old_height.min(new_height) - 1)?..get_line_end(old_height - 1)?,
        added_rows.map(|row| format!("{newline}{row}")).collect::<String>(),
    ));
    splices.iter().all(|splice| is_verbatim(&splice.text, delimiter)).then_some(splices)
}

fn format_literal(symbols: &Grid<char>, newline: &str) -> String {
    let rows = (0..symbols.height() as usize).map(|y| format_row(symbols, y) + newline);
    let body: String = rows.collect();
    match is_verbatim(&body, "'''") {
        true => format!("'''{newline}{body}'''"),
        false => format!("\"\"\"{newline}{}\"\"\"", body.replace('\\', r"\\").replace('"', "\\\"")),
    }
}
